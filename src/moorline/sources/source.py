"""What a source is: a pure function from a resource, and the objects that it refers to, to Services."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from moorline.engine.errors import InvalidInput, Problem
from moorline.engine.kinds import SERVICE, Kind
from moorline.engine.layer import Keys, Layer
from moorline.engine.paths import Json, dig
from moorline.engine.selectors import has_labels
from moorline.sources.documents import Document


class Lookup(Protocol):
    """The objects around a resource: the user's files over the cluster, or the operator's caches.

    The caller notes what was asked for. The command line fetches that and runs the source again; the
    operator runs it again whenever an answer changes. What comes back must not be modified.
    """

    def get(self, kind: Kind, namespace: str, name: str) -> Document | None: ...

    def stored(self, kind: Kind, namespace: str, name: str) -> Json | None:
        """The cluster's copy alone, with its uid and status. None offline."""

    def find(self, kind: Kind, namespace: str | None, labels: Mapping[str, str] | None = None) -> list[Document]:
        """By name order. `namespace` None means all."""

    def tagged(self, kind: Kind, namespace: str, tag: str) -> list[Document]:
        """Objects that `sources.tags` gives this tag."""


@dataclass(frozen=True, slots=True)
class Declaration:
    """One Service, in the resource's namespace. `settings.declare_service` makes one."""

    name: str
    layers: tuple[Layer, ...]
    # Some versions of the upstream operator do not make it, so its absence there is no fault.
    optional: bool = False
    # It stands in for what another resource of the same input declares under this name.
    supersedes: bool = False


@dataclass(frozen=True, slots=True)
class Removal:
    """A Service that the setting at `keys` says must go. It supersedes another resource's declaration."""

    name: str
    keys: Keys


@dataclass(frozen=True, slots=True)
class Carrier:
    """An object between a resource and its Services, which owns them: a Gateway's DataPlane."""

    kind: Kind
    # Its name, labels and spec, or None when the resource needs none.
    wanted: Callable[[Document, Lookup], Json | None]
    # Those that the resource owns, whoever made them.
    existing: Callable[[Document, Lookup], list[Json]]
    # The part of its spec that is put back after outside edits, with the server's defaults filled in.
    essence: Callable[[Json], Any]


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    roots: tuple[Kind, ...]  # the kinds that `declare` is called for
    reads: tuple[Kind, ...]  # the other kinds that it looks up
    # A Problem that it yields is a warning. For an error it raises InvalidInput.
    declare: Callable[[Document, Lookup], Iterable[Declaration | Removal | Problem]]
    # The live Services that belong to a resource, whoever made them.
    services_of: Callable[[Document, Lookup], list[Json]]
    # The annotation that, set to "true", tells an operator to leave a resource alone.
    paused_by: str = ""
    carrier: Carrier | None = None
    # Those of the roots that ask for an edit of another root, and so keep no Service themselves.
    requests: tuple[Kind, ...] = ()


class Unresolved(InvalidInput):
    """A reference finds no object, or several. `reason` is for a status condition."""

    def __init__(self, reason: str, problem: Problem) -> None:
        super().__init__([problem])
        self.reason = reason


def name_of(document: Document) -> str:
    return str(dig(document.body, "metadata", "name") or "")


def namespace_of(document: Document) -> str:
    return str(dig(document.body, "metadata", "namespace") or "")


def subject_of(document: Document) -> str:
    return f"{document.body.get('kind')}/{name_of(document)}"


def spell_keys(keys: Keys) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")


def problem_at(document: Document, keys: Keys, message: str) -> Problem:
    return Problem(message, spell_keys(keys), document.source, document.line_of(keys), subject_of(document))


def layer_at(document: Document, keys: Keys, body: Any, name: str, protect: Sequence[str] = ()) -> Layer:
    """A layer whose body stands at `keys` in a document, so that its values know their lines."""
    return Layer(body, name, protect, document.source, lambda inner: document.line_of((*keys, *inner)))


def labelled_services(objects: Lookup, namespace: str, labels: Mapping[str, str]) -> list[Json]:
    """Live Services only: `find` also gives those that the user's files would create."""
    found = (objects.stored(SERVICE, namespace, name_of(each)) for each in objects.find(SERVICE, namespace, labels))
    return [service for service in found if service and has_labels(service, labels)]
