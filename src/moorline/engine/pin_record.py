"""What an override remembers of each path that it holds, and a Service addressed by those paths."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from moorline.engine import ports
from moorline.engine.fields import CLUSTER_IPS, FAMILIES, field_at
from moorline.engine.paths import ANNOTATIONS, LABELS, PORTS, Json, Path, clone, dig, parse, put, spell
from moorline.engine.target import writable_copy

_HELD_KEPT = 4


@dataclass(frozen=True, slots=True)
class Pin:
    """None means absent. `held` has several values while one pin is giving way to the next."""

    held: tuple[Any, ...]
    owner: Any
    implied: bool = False  # not pinned, but ruled out by a type or policy that is
    resends: int = 0
    resent_by: str = ""


Pins = dict[Path, Pin]


def is_whole_port(path: Path) -> bool:
    return len(path) == 3 and path[:2] == PORTS


def is_allocation(path: Path) -> bool:
    known = field_at(path)
    return bool(known and known.allocated)


def satisfies(path: Path, actual: Any, pinned: Any) -> bool:
    """Allows for what the server adds: the rest of a port, and a second IP family."""
    if actual and pinned and is_whole_port(path):
        return all(actual.get(key) == value for key, value in pinned.items())
    if actual and pinned and path in (CLUSTER_IPS, FAMILIES):
        return bool(actual[: len(pinned)] == pinned)
    return bool(actual == pinned)


def merged(earlier: Pins, later: Pins) -> Pins:
    """A record that knows the values of both for ours."""
    both = earlier | later
    for path in earlier.keys() & later.keys():
        held = [*later[path].held, *(value for value in earlier[path].held if value not in later[path].held)]
        # The oldest stays, since it is the one in effect while its successors keep being refused.
        both[path] = replace(later[path], held=(*held[: _HELD_KEPT - 1], *held[_HELD_KEPT - 1 :][-1:]))
    return both


def encode(pins: Pins) -> list[Json]:
    """Values are JSON text, so that the CRD's schema need not know their types and no null is dropped."""

    def text(value: Any) -> str:
        return json.dumps(value, sort_keys=True, separators=(",", ":"))

    entries = []
    for path, pin in sorted(pins.items()):
        extras = {"implied": pin.implied, "resends": pin.resends, "resentBy": pin.resent_by}
        entry = {"path": spell(path), "held": list(map(text, pin.held)), "owner": text(pin.owner)}
        entries.append(entry | {key: value for key, value in extras.items() if value})
    return entries


def decode(entries: Iterable[Json] | None) -> Pins:
    """A damaged entry is passed over, so nothing is restored on its account."""
    pins: Pins = {}
    for entry in entries or ():
        try:
            path, owner, held = parse(entry["path"]), json.loads(entry["owner"]), tuple(map(json.loads, entry["held"]))
        except (KeyError, TypeError, ValueError, RecursionError):
            continue
        if held and all(_fits(path, value) for value in (owner, *held)):
            pins[path] = Pin(
                held, owner, bool(entry.get("implied")), entry.get("resends", 0), entry.get("resentBy", "")
            )
    return pins


def _fits(path: Path, value: Any) -> bool:
    if path[:2] in (LABELS, ANNOTATIONS):
        return len(path) == 3 and isinstance(value, str | None)
    if path[0] != "spec" or len(path) < 2 or (path[:2] == PORTS and len(path) not in (3, 4)):
        return False
    if value is None:
        return True
    if is_whole_port(path):
        return isinstance(value, dict) and isinstance(value.get("port"), int)
    known = field_at(path)
    return not (known and known.check(value))


class Sheet:
    """A copy of a Service. Its ports go by their owner's labels, even where a pin has renamed them."""

    def __init__(self, service: Json, pins: Mapping[Path, Pin]) -> None:
        self._service = writable_copy(service)
        listed = self._service["spec"].pop("ports", None) or []
        self._ports: dict[str, Json | None] = {_owners_label(port, listed, pins): port for port in listed}
        self._initial = clone(self._ports)

    @property
    def labels(self) -> list[str]:
        return [label for label, port in self._ports.items() if port]

    @property
    def switches(self) -> Json:
        """The spec but for its ports, which is all that a field's condition reads."""
        spec: Json = self._service.setdefault("spec", {})
        return spec

    def has_place_for(self, path: Path) -> bool:
        return not (path[:2] == PORTS and len(path) == 4) or bool(self._ports.get(path[2]))

    def get(self, path: Path) -> Any:
        return dig(self._ports, *path[2:]) if path[:2] == PORTS else dig(self._service, *path)

    def put(self, path: Path, value: Any) -> None:
        value = clone(value)
        if is_whole_port(path):
            self._ports[path[2]] = value and self._whole_port(path, value)
        elif path[:2] != PORTS:
            put(self._service, path, value)
        elif (port := self._ports.get(path[2])) is not None:
            port[path[3]] = value
            if value is None:
                del port[path[3]]

    def _whole_port(self, path: Path, port: Json) -> Json:
        initial = clone(self._initial.get(path[2])) or {}
        kept = {"nodePort": initial["nodePort"]} if "nodePort" in initial else {}
        return {"protocol": "TCP", "targetPort": port["port"], **kept, **port}

    def service(self) -> Json:
        service: Json = clone(self._service)
        put(service, PORTS, [clone(port) for port in self._ports.values() if port] or None)
        return {"metadata": {}, "spec": {}} | service


def _owners_label(port: Json, listed: list[Json], pins: Mapping[Path, Pin]) -> str:
    present = set(map(ports.label, listed))
    for path, pin in pins.items():
        if len(path) == 4 and path[:2] == PORTS and path[2] not in present and port.get(path[3]) in pin.held:
            is_renumbered = path[3] in ("port", "protocol") and "/" in path[2] and not port.get("name")
            if path[3] == "name" or is_renumbered:
                return path[2]
    return ports.label(port)
