"""The command line's Lookup: the user's files, over whatever has been read from the cluster."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple, cast

from moorline.manifest.documents import Document
from moorline.meta.kinds import Body, Kind
from moorline.meta.paths import Json, KubeObject, as_json
from moorline.meta.store import Key, Store, by_index_value, key_of
from moorline.resources.indexes import INDEXERS


class Query(NamedTuple):
    """One object by name, or with no name, all of a kind in a namespace (None: in every one)."""

    kind: Kind
    namespace: str | None
    name: str | None = None


class _Stores(dict[Kind, Store]):
    def __missing__(self, kind: Kind) -> Store:
        return self.setdefault(kind, Store(INDEXERS.get(kind)))


class Catalog:
    """A Lookup that notes in `pending` what it was asked for and has not been filled with."""

    def __init__(self) -> None:
        self.own_service: Key | None = None
        self.pending: set[Query] = set()
        self.unread: set[Kind] = set()  # RBAC hides some or all objects of these kinds
        self.optional: set[Query] = set()  # pending only for `peek`, so that a refusal is no error
        self._filled: set[Query] = set()
        self._documents: dict[Kind, dict[Key, Document]] = defaultdict(dict)
        self._files, self._cluster = _Stores(), _Stores()

    def add(self, kind: Kind, document: Document) -> None:
        self._documents[kind][key_of(document.body)] = document
        self._files[kind].put(document.body)

    def fill(self, query: Query, found: Iterable[KubeObject]) -> None:
        for obj in found:
            self._cluster[query.kind].put(as_json(obj))
        self._filled.add(query)
        self.pending.discard(query)

    def was_read(self, kind: Kind, namespace: str | None, name: str | None = None) -> bool:
        namespace = namespace if kind.namespaced else None
        return not self._filled.isdisjoint((Query(kind, namespace, name), Query(kind, namespace), Query(kind, None)))

    def _ask(self, kind: Kind, namespace: str | None, name: str | None = None) -> None:
        if not self.was_read(kind, namespace, name):
            self.pending.add(query := Query(kind, namespace if kind.namespaced else None, name))
            self.optional.discard(query)

    def peek(self, kind: Kind, namespace: str, name: str) -> Document | None:
        """Like `get`, for an object that the command can do without if the user may not read it."""
        query = Query(kind, namespace if kind.namespaced else None, name)
        is_needed = query in self.pending and query not in self.optional
        found = self.get(kind, namespace, name)
        if query in self.pending and not is_needed:
            self.optional.add(query)
        return found

    def get(self, kind: Kind, namespace: str, name: str) -> Document | None:
        if document := self._documents[kind].get((namespace if kind.namespaced else "", name)):
            return document
        stored = self.stored(kind, namespace, name)
        return Document(stored) if stored else None

    def stored(self, kind: Kind[Body], namespace: str, name: str) -> Body | None:
        self._ask(kind, namespace, name)
        return cast("Body | None", self._cluster[kind].objects.get((namespace if kind.namespaced else "", name)))

    def find(self, kind: Kind, namespace: str | None, labels: Mapping[str, str] | None = None) -> list[Document]:
        self._ask(kind, namespace)
        if self._has_none(kind):
            return []
        where = namespace if kind.namespaced else None
        return self._overlaid(
            kind, *(stores[kind].find(where, labels or {}) for stores in (self._files, self._cluster))
        )

    def by_index(self, kind: Kind, namespace: str, value: str) -> list[Document]:
        self._ask(kind, namespace)
        if self._has_none(kind):
            return []
        return self._overlaid(
            kind, *(stores[kind].under(by_index_value(namespace, value)) for stores in (self._files, self._cluster))
        )

    def _has_none(self, kind: Kind) -> bool:
        return not (self._files[kind].objects or self._cluster[kind].objects)

    def _overlaid(self, kind: Kind, from_files: list[Json], from_cluster: list[Json]) -> list[Document]:
        documents = self._documents[kind]
        found = [documents[key_of(body)] for body in from_files]
        found += (Document(body) for body in from_cluster if key_of(body) not in documents)
        return sorted(found, key=lambda document: key_of(document.body))
