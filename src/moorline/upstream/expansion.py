"""What `expand` finds. Apart from it, so that an input with no such resource imports no source."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from moorline.engine.service.types import Service
from moorline.manifest.documents import Document
from moorline.meta.errors import Problem
from moorline.meta.store import Key

if TYPE_CHECKING:
    from moorline.upstream.source import Declaration


@dataclass(frozen=True, slots=True)
class ObsoleteService:
    """A live Service whose entry went or was disabled. `why` names the setting or the resource."""

    service: Service
    why: str


@dataclass(slots=True)
class Expansion:
    """The Services that the input's upstream resources declare, and the live ones that they no longer do."""

    services: list[tuple[Document, "Declaration"]] = field(default_factory=list)
    obsolete: dict[Key, ObsoleteService] = field(default_factory=dict)
    disabled: set[Key] = field(default_factory=set)
    foreign: set[int] = field(default_factory=set)  # the ids of the documents that are another controller's
    # The built-in layers of those that are skipped on a guess, by which a record shows that a Service was made for one.
    maybe_ours: set[str] = field(default_factory=set)
    warnings: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
