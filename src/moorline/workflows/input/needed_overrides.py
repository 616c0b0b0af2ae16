"""Which of the input's resources have to be stored before a new Service is created."""

from collections.abc import Sequence

from moorline.engine.compose.desired import Desired
from moorline.manifest.documents import Document
from moorline.meta.kinds import SERVICE_OVERRIDE, SERVICE_PROFILE, Kind
from moorline.meta.paths import get_nested
from moorline.resources.lookup import name_of
from moorline.workflows.preview.pinned_services import is_target


def needed_by(services: Sequence[Desired], resources: Sequence[tuple[Kind, Document]]) -> list[int]:
    """The places of the overrides that select these Services, after those of their profiles."""
    overrides = {
        index: document
        for index, (kind, document) in enumerate(resources)
        if kind == SERVICE_OVERRIDE and any(is_target(desired, document) for desired in services)
    }
    used = {name for each in overrides.values() for name in get_nested(each.body, "spec", "profiles") or ()}
    profiles = (i for i, (kind, each) in enumerate(resources) if kind == SERVICE_PROFILE and name_of(each) in used)
    return [*profiles, *overrides]
