"""The difference between two Services, for people and for the wire."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from moorline.engine.service import ports
from moorline.engine.service.fields import FIELDS
from moorline.engine.service.record import RECORD_PATH
from moorline.engine.service.types import Service, ServicePort
from moorline.meta.paths import (
    ANNOTATIONS,
    FINALIZERS,
    LABELS,
    OWNERS,
    PORTS,
    Json,
    KubeObject,
    Path,
    format_path,
    get_nested,
    list_key,
)
from moorline.meta.validation import show

_WHOLE = 1 << 30


@dataclass(frozen=True, slots=True)
class Change:
    """One path's change. None means unset, which differs from "" and []."""

    path: str
    old: Any
    new: Any

    @property
    def op(self) -> Literal["add", "change", "remove"]:
        return "add" if self.old is None else "remove" if self.new is None else "change"

    def to_json(self) -> Json:
        values = {key: value for key, value in (("from", self.old), ("to", self.new)) if value is not None}
        return {"path": self.path, "op": self.op, **values}

    def __str__(self) -> str:
        return f"{self.path}: {show_value(self.old)} -> {show_value(self.new)}"


def show_value(value: Any) -> str:
    return "(unset)" if value is None else show(value, _WHOLE)


def changes_between(before: Service, after: Service) -> list[Change]:
    """Every difference in labels, annotations, finalizers, owners and spec, but for Moorline's record."""
    return [Change(format_path(path), old, new) for path, old, new in differences(before, after)]


def differences(before: Service, after: Service) -> Iterator[tuple[Path, Any, Any]]:
    for group in (LABELS, ANNOTATIONS):
        for found in _in_maps(group, get_nested(before, *group) or {}, get_nested(after, *group) or {}):
            if found[0] != RECORD_PATH:
                yield found
    for group in (FINALIZERS, OWNERS):
        old, new = get_nested(before, *group) or (), get_nested(after, *group) or ()
        if old != new:
            yield from _in_maps(group, *({list_key(item): item for item in side} for side in (old, new)))
    yield from _in_maps(("spec",), before.get("spec") or {}, after.get("spec") or {})


def _in_maps(parent: Path, before: KubeObject, after: KubeObject) -> Iterator[tuple[Path, Any, Any]]:
    if before == after:
        return
    for key in {**after, **before}:
        path, old, new = (*parent, key), before.get(key), after.get(key)
        if old == new:
            continue
        if path == PORTS:
            yield from _in_ports(old or [], new or [])
        elif _merges_by_key(path, old, new):
            yield from _in_maps(path, old or {}, new or {})
        else:
            yield path, old, new


def _merges_by_key(path: Path, old: Any, new: Any) -> bool:
    are_maps = isinstance(old, dict | None) and isinstance(new, dict | None) and bool(old or new)
    return are_maps and path[0] == "spec" and path[:2] != PORTS and path not in FIELDS


def _in_ports(before: list[ServicePort], after: list[ServicePort]) -> Iterator[tuple[Path, Any, Any]]:
    matches = ports.match(after, before)
    for index, port in enumerate(before):
        if index not in matches:
            yield (*PORTS, ports.label(port)), port, None
    for port, match in zip(after, matches, strict=True):
        if match is None:
            yield (*PORTS, ports.label(port)), None, port
        else:
            yield from _in_maps((*PORTS, ports.label(port)), before[match], port)
    survivors = [index for index in matches if index is not None]
    if survivors != sorted(survivors):
        yield PORTS, [ports.label(port) for port in before], [ports.label(port) for port in after]
