"""Which of the input's resources have to be stored before its Services are written."""

from collections.abc import Collection, Mapping, Sequence

from moorline.engine.compose.desired import Desired
from moorline.engine.override.apply import pin
from moorline.engine.override.model import OverrideOptions
from moorline.engine.override.outage import critical_types
from moorline.engine.service.fields import TYPE, type_of
from moorline.engine.service.types import Service
from moorline.manifest.documents import Document
from moorline.meta.errors import MoorlineError
from moorline.meta.kinds import SERVICE_OVERRIDE, SERVICE_PROFILE, Kind
from moorline.meta.paths import Path, get_nested
from moorline.meta.store import Key
from moorline.resources.lookup import Lookup, name_of, namespace_of, subject_of
from moorline.resources.override.matching import layers_or_error, overrides_for
from moorline.resources.override.own_pins import pinned_paths
from moorline.workflows.preview.pinned_services import is_target


def stored_later(
    services: Sequence[Desired], live: Mapping[Key, Service], overrides: Sequence[Document], objects: Lookup
) -> set[Key]:
    """The overrides that wait for the Services, each as its namespace and subject.

    An edit that ends a pin gives the owner's value back, so the newly declared one has to be on record by then. It
    does not wait if a Service needs its other pins from the first moment, unless a critical value moves to a Service.
    """
    found = set()
    for override in overrides:
        ends_pin = must_wait = is_needed = False
        for desired in (each for each in services if is_target(each, override)):
            stored = live.get((desired.namespace, desired.name))
            ended, added = _changed_pins(override, stored, objects) if stored else (set(), set())
            ends_pin |= bool(ended)
            must_wait |= bool(critical_types(ended & desired.fields.keys() - {TYPE}))
            is_needed |= bool(critical_types(added)) or _is_newly_exposed(desired, stored)
        if must_wait or (ends_pin and not is_needed):
            found.add((namespace_of(override), subject_of(override)))
    return found


def _changed_pins(override: Document, live: Service, objects: Lookup) -> tuple[set[Path], set[Path]]:
    """The pins that the override's edit ends on a Service, and those that it adds."""
    subject, matches = subject_of(override), overrides_for(live, namespace_of(override), objects)
    outcome = pin(live, live, [each.input for each in matches], OverrideOptions()).outcomes.get(subject)
    before = {path for each in matches if each.input.name == subject for path in each.record.pinned}
    after = set(outcome.pinned if outcome else ())
    return before - after, after - before


def _is_newly_exposed(desired: Desired, live: Service | None) -> bool:
    if live is None:
        return True
    may_change = type_of(live["spec"]) != "LoadBalancer" and TYPE not in pinned_paths(live)
    return may_change and type_of(desired.controlling_fields()) == "LoadBalancer"


def needed_by(
    services: Sequence[Desired], resources: Sequence[tuple[Kind, Document]], later: Collection[Key]
) -> list[int]:
    """The places of the overrides that select these Services, after those of their profiles."""
    overrides = {
        index: document
        for index, (kind, document) in enumerate(resources)
        if kind == SERVICE_OVERRIDE and (namespace_of(document), subject_of(document)) not in later
        if any(is_target(desired, document) for desired in services)
    }
    used = {name for each in overrides.values() for name in get_nested(each.body, "spec", "profiles") or ()}
    profiles = (i for i, (kind, each) in enumerate(resources) if kind == SERVICE_PROFILE and name_of(each) in used)
    return [*profiles, *overrides]


class UncomposedOverrides:
    """The input's overrides whose pins are unknown, as when a profile is missing."""

    def __init__(self, overrides: Sequence[Document], objects: Lookup) -> None:
        self.errors = [
            (each, error) for each in overrides if each.source and (error := layers_or_error(each, objects)[1])
        ]

    def refusal(self, desired: Desired) -> MoorlineError | None:
        """Why this Service must not be written."""
        for override, error in self.errors:
            if is_target(desired, override):
                lacks = f"service/{desired.name} would lack the pins of {subject_of(override)}"
                return MoorlineError(f"is not written, since {lacks}: {error}")
        return None
