"""The declared ports, laid over the live ones."""

from collections.abc import Sequence
from typing import cast

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.layer import DeclaredPort, port_values
from moorline.engine.service import ports
from moorline.engine.service.fields import PORT_FIELDS
from moorline.engine.service.normalize import yield_node_ports
from moorline.engine.service.record import Record
from moorline.engine.service.types import ServicePort
from moorline.meta.paths import PORTS, Json, Path, as_json, clone, covers


def _place(port: ServicePort) -> Path:
    return (*PORTS, ports.label(port))


class PortMerge:
    """The three-way merge of ports. `over` gives the new list,
    and fills `declared` and `dropped` for the record and for checking the reply."""

    def __init__(self, desired: Desired, record: Record, cede: Sequence[Path]) -> None:
        self._desired, self._record, self._cede = desired, record, cede
        self.declared: dict[Path, str] = {}
        self.dropped: set[Path] = set()
        self._releasing: list[ServicePort] = []

    def _is_ceded(self, port: ServicePort, *name: str) -> bool:
        return bool(self._cede) and covers(self._cede, (*_place(port), *name))

    def over(self, live: list[ServicePort]) -> list[ServicePort]:
        declared = [port_values(port) for port in self._desired.ports]
        matches = ports.match(declared, live)
        recorded = dict(zip(ports.match(self._record.ports, live), self._record.ports, strict=True))
        ours: list[tuple[ServicePort, int | None]] = []
        pinned: list[ServicePort] = []
        unpinned: list[ServicePort] = []
        for entry, values, index in zip(self._desired.ports, declared, matches, strict=True):
            if index is not None:
                port = self._merge(entry, values, live[index], recorded.get(index))
            elif self._is_ceded(values):
                continue
            else:
                self._own(entry, values, values)
                port = clone(values)
            ours.append((port, index))
            if index is not None and self._asks_for_release(values, live[index]):
                self._releasing.append(port)
            (pinned if (*_place(values), "nodePort") in self.declared else unpinned).append(port)
        if any("nodePort" in port for port in unpinned):
            yield_node_ports([pinned, *([port] for port in unpinned)])

        # A directive takes every port that it names, by name or by number: sparing one would only last until a repeat.
        mentions = self._desired.deleted_ports
        unwanted = {*recorded, *(i for m in mentions for i, port in enumerate(live) if ports.is_named_by(port, m))}
        # Our ports take the declared order, in the places that they held; other writers' ports keep theirs.
        runs: list[list[ServicePort]] = [[]]
        for port, index in ours:
            runs[-1].append(port)
            if index is not None:
                runs.append([])
        result: list[ServicePort] = []
        for index, port in enumerate(live):
            if index in matches:
                result += runs.pop(0)
            elif index in unwanted and not self._is_ceded(port):
                self.dropped.add(_place(port))
            else:
                result.append(port)
        return result + runs[0]

    def release_node_ports(self) -> None:
        """Take the node port from each port of the new list that declares it null."""
        for port in self._releasing:
            if port.pop("nodePort", None):
                self.dropped.add((*_place(port), "nodePort"))

    def _asks_for_release(self, declared: ServicePort, live: ServicePort) -> bool:
        is_asked = ports.label(declared) in self._desired.released_ports and "nodePort" not in declared
        return is_asked and not (self._is_ceded(declared, "nodePort") or self._is_ceded(live, "nodePort"))

    def _own(self, entry: DeclaredPort, values: ServicePort, live: ServicePort) -> Json:
        """The declared values that are not ceded, under either the port's new label or its live one."""
        own, place = as_json(values), _place(values)
        if self._cede:
            own = {k: value for k, value in own.items() if not (self._is_ceded(values, k) or self._is_ceded(live, k))}
        for name in own:
            self.declared[(*place, name)] = entry[name].layer.name
        return own

    def _merge(
        self, entry: DeclaredPort, values: ServicePort, live: ServicePort, recorded: ServicePort | None
    ) -> ServicePort:
        own, port = self._own(entry, values, live), as_json(live.copy())

        def is_left_to_us(name: str) -> bool:
            return name not in own and not (self._is_ceded(values, name) or self._is_ceded(live, name))

        def was_declared(name: str) -> bool:
            return recorded is not None and (*_place(recorded), name) in self._record.declared

        for name in live:
            if name not in ("nodePort", "protocol") and is_left_to_us(name) and was_declared(name):
                del port[name]
                self.dropped.add((*_place(values), name))
        # The protocol is half of a port's identity, so leaving it out means TCP and not "whatever is there".
        if is_left_to_us("protocol"):
            port["protocol"] = ports.DEFAULT_PROTOCOL
        for name, value in own.items():
            # The server omits some false and zero values. For a field that we do not know, one write settles it.
            if name in PORT_FIELDS or value not in (False, 0) or name in live or not was_declared(name):
                port[name] = clone(value)
        if is_left_to_us("targetPort"):
            was_default = port.get("targetPort") in (live["port"], recorded and recorded["port"])
            if "targetPort" not in port or (port["port"] != live["port"] and was_default):
                port["targetPort"] = port["port"]
        return cast(ServicePort, port)
