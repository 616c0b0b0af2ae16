"""The status fields that the API server drops, because its CRDs are older than the operator. No I/O."""

from collections.abc import Collection, Iterator
from typing import Any

from moorline.kube.clock import Clock
from moorline.meta.kinds import Kind
from moorline.meta.paths import KubeObject

# The operator may not read CRDs, so only a write shows that they have been upgraded.
_TRY_AGAIN_SECONDS = 60.0


def _fields(value: Any, path: str = "status") -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _fields(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            if item is not None:
                yield f"{path}.{key}"
                yield from _fields(item, f"{path}.{key}")


def _without(value: Any, fields: Collection[str], path: str = "status") -> Any:
    if isinstance(value, list):
        return [_without(item, fields, f"{path}[]") for item in value]
    if isinstance(value, dict):
        return {k: _without(item, fields, f"{path}.{k}") for k, item in value.items() if f"{path}.{k}" not in fields}
    return value


class PrunedFields:
    """Learns from the replies to status writes."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._known: dict[Kind, tuple[set[str], float]] = {}  # the fields, and when one was last dropped

    def __bool__(self) -> bool:
        return bool(self._known)

    def is_futile(self, kind: Kind, stored: KubeObject, status: KubeObject) -> bool:
        """Whether the server would drop all that writing `status` changes."""
        if kind not in self._known:
            return False
        fields, seen = self._known[kind]
        return self._clock.monotonic() - seen < _TRY_AGAIN_SECONDS and _without(status, fields) == stored

    def note_write(self, kind: Kind, sent: KubeObject, stored: KubeObject) -> list[str]:
        """Returns the outermost fields that were dropped."""
        if sent == stored and kind not in self._known:
            return []
        kept = set(_fields(stored))
        if kind in self._known and self._known[kind][0] & kept:
            del self._known[kind]  # The CRD has been upgraded.
        if dropped := set(_fields(sent)) - kept:
            earlier = self._known[kind][0] if kind in self._known else set()
            self._known[kind] = earlier | dropped, self._clock.monotonic()
        return sorted(field for field in dropped if field.rpartition(".")[0].removesuffix("[]") not in dropped)
