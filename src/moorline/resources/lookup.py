"""How pure code reads the objects around a resource, and names places in them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.layer import Layer
from moorline.engine.compose.merge import merge_layers
from moorline.engine.service.types import SERVICE, Service
from moorline.manifest.documents import Document
from moorline.meta.errors import InvalidInput, Problem
from moorline.meta.kinds import Body, Kind
from moorline.meta.labels import has_labels
from moorline.meta.paths import Keys, get_nested
from moorline.meta.store import Key


class Lookup(Protocol):
    """The objects around a resource: the user's files over the cluster, or the operator's caches.

    The caller notes what was asked for. The command line fetches that and runs the source again; the
    operator runs it again whenever an answer changes. What comes back must not be modified.
    """

    @property
    def own_service(self) -> Key | None:
        """The Service in front of the operator's webhook, where that is known."""

    def get(self, kind: Kind, namespace: str, name: str) -> Document | None: ...

    def stored(self, kind: Kind[Body], namespace: str, name: str) -> Body | None:
        """The cluster's copy alone, with its uid and status. None offline."""

    def find(self, kind: Kind, namespace: str | None, labels: Mapping[str, str] | None = None) -> list[Document]:
        """By name order. `namespace` None means all."""

    def by_index(self, kind: Kind, namespace: str, value: str) -> list[Document]:
        """The objects to which `resources.indexes` gives this value."""


class Unresolved(InvalidInput):
    """A reference finds no object that will do, or several. `reason` is for a status condition."""

    def __init__(self, reason: str, problem: Problem) -> None:
        super().__init__([problem])
        self.reason = reason


class NotFound(Unresolved):
    """A reference finds nothing. `problem` says what is missing, and `hint` how to supply it."""

    def __init__(self, reason: str, problem: Problem, hint: str) -> None:
        super().__init__(reason, replace(problem, message=f"{problem.message}; {hint}", code="not-found"))
        self._without_hint = problem

    def with_hint(self, hint: str) -> "NotFound":
        return NotFound(self.reason, self._without_hint, hint)


def name_of(document: Document) -> str:
    return str(get_nested(document.body, "metadata", "name") or "")


def namespace_of(document: Document) -> str:
    return str(get_nested(document.body, "metadata", "namespace") or "")


def subject_of(document: Document) -> str:
    return f"{document.body.get('kind')}/{name_of(document)}"


def format_keys(keys: Keys) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")


def problem_at(document: Document, keys: Keys, message: str) -> Problem:
    subject = subject_of(document) if document.body.get("kind") else ""
    return Problem(message, format_keys(keys), document.source, document.line_of(keys), subject)


def layer_at(document: Document, keys: Keys, body: Any, name: str, protect: Sequence[str] = ()) -> Layer:
    """A layer whose body stands at `keys` in a document, so that its values know their lines."""
    return Layer(body, name, protect, document.source, lambda inner: document.line_of((*keys, *inner)))


def labelled_services(objects: Lookup, namespace: str, labels: Mapping[str, str]) -> list[Service]:
    """Live Services only: `find` also gives those that the user's files would create."""
    found = (objects.stored(SERVICE, namespace, name_of(each)) for each in objects.find(SERVICE, namespace, labels))
    return [service for service in found if service and has_labels(service, labels)]


def desired_of(root: Document, layers: Sequence[Layer]) -> Desired:
    desired = merge_layers(*layers)
    desired.namespace = namespace_of(root)
    return desired
