"""Objects of one kind, indexed so that no look-up has to scan them."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from moorline.meta.labels import has_labels
from moorline.meta.paths import Json, KubeObject, get_nested

Key = tuple[str, str]  # namespace ("" for none) and name
IndexKey = tuple[str, ...]
Indexer = Callable[[Json], Iterable[str]]

EVERYWHERE: IndexKey = ("all",)


def key_of(obj: KubeObject) -> Key:
    return obj["metadata"].get("namespace", ""), obj["metadata"]["name"]


def by_name(namespace: str, name: str) -> IndexKey:
    return ("name", namespace, name)


def by_index_value(namespace: str, value: str) -> IndexKey:
    return ("value", namespace, value)


def by_labels(namespace: str | None, labels: Mapping[str, str]) -> list[IndexKey]:
    """Index keys that each hold every match. `namespace` None means all of them."""
    if namespace is None:
        return [EVERYWHERE]
    return [("label", namespace, *pair) for pair in labels.items()] or [("namespace", namespace)]


class Store:
    """Like client-go's Indexer: objects by namespace and name, by label, and by the values that `indexer` gives."""

    def __init__(self, indexer: Indexer | None = None) -> None:
        self.objects: dict[Key, Json] = {}
        self._indexer = indexer
        self._index: dict[IndexKey, set[Key]] = {}

    def index_keys(self, obj: Json) -> Iterator[IndexKey]:
        """Every index key under which a look-up could have seen this object."""
        yield EVERYWHERE
        yield by_name(*key_of(obj))
        yield from self._secondary_keys(obj)

    def _secondary_keys(self, obj: Json) -> Iterator[IndexKey]:
        namespace = obj["metadata"].get("namespace", "")
        yield ("namespace", namespace)
        labels = get_nested(obj, "metadata", "labels")
        for key, value in labels.items() if isinstance(labels, dict) else ():
            if isinstance(value, str):
                yield ("label", namespace, key, value)
        for value in self._indexer(obj) if self._indexer else ():
            yield by_index_value(namespace, value)

    def put(self, obj: Json) -> Json | None:
        """Returns the object that it replaces."""
        key = key_of(obj)
        old = self.remove(key)
        self.objects[key] = obj
        for index_key in self._secondary_keys(obj):
            self._index.setdefault(index_key, set()).add(key)
        return old

    def remove(self, key: Key) -> Json | None:
        old = self.objects.pop(key, None)
        for index_key in set(self._secondary_keys(old)) if old else ():
            keys = self._index.get(index_key, set())
            keys.discard(key)
            if not keys:
                self._index.pop(index_key, None)
        return old

    def under(self, index_key: IndexKey) -> list[Json]:
        keys = self.objects if index_key == EVERYWHERE else self._index.get(index_key, ())
        return [self.objects[key] for key in sorted(keys)]

    def has_any(self, namespace: str) -> bool:
        return ("namespace", namespace) in self._index

    def narrowest(self, namespace: str | None, labels: Mapping[str, str]) -> IndexKey:
        return min(by_labels(namespace, labels), key=lambda index_key: len(self._index.get(index_key, ())))

    def find(self, namespace: str | None, labels: Mapping[str, str]) -> list[Json]:
        return [obj for obj in self.under(self.narrowest(namespace, labels)) if not labels or has_labels(obj, labels)]
