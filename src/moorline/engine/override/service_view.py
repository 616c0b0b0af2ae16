"""A Service addressed by the paths that an override holds."""

from collections.abc import Mapping
from typing import Any

from moorline.engine.override.record import Pin, Pins, is_whole_port
from moorline.engine.service import ports
from moorline.engine.service.normalize import writable_copy
from moorline.engine.service.types import Service, ServicePort, ServiceSpec
from moorline.meta.paths import PORTS, Path, as_json, clone, get_nested, set_nested


class ServiceView:
    """A copy of a Service. Its ports go by their owner's labels, even where a pin has renamed them."""

    def __init__(self, service: Service, pins: Mapping[Path, Pin]) -> None:
        self._service = writable_copy(service)
        listed = self._service["spec"].pop("ports", None) or []
        present = set(map(ports.label, listed))
        absent: Pins = {p: pin for p, pin in pins.items() if len(p) == 4 and p[:2] == PORTS and p[2] not in present}
        self._ports: dict[str, ServicePort | None] = {_owners_label(port, absent): port for port in listed}
        self._node_ports = {label: get_nested(port, "nodePort") for label, port in self._ports.items()}

    @property
    def labels(self) -> list[str]:
        return [label for label, port in self._ports.items() if port]

    @property
    def controlling_fields(self) -> ServiceSpec:
        """The spec but for its ports, which is all that a field's condition reads."""
        spec: ServiceSpec = self._service.setdefault("spec", {})
        return spec

    def follow(self, earlier: "ServiceView", pins: Mapping[Path, Pin]) -> None:
        """A port that has been renamed or renumbered since `earlier` takes the label that it had there."""
        new = [label for label in self.labels if label not in earlier.labels]
        gone = [label for label in earlier.labels if label not in self.labels and (*PORTS, label) not in pins]
        now, then = ([view.get((*PORTS, label)) for label in each] for view, each in ((self, new), (earlier, gone)))
        moves = {label: gone[at] for label, at in zip(new, ports.match(now, then), strict=True) if at is not None}
        self._ports = {moves.get(label, label): port for label, port in self._ports.items()}

    def has_place_for(self, path: Path) -> bool:
        return not (path[:2] == PORTS and len(path) == 4) or bool(self._ports.get(path[2]))

    def get(self, path: Path) -> Any:
        return get_nested(self._ports, *path[2:]) if path[:2] == PORTS else get_nested(self._service, *path)

    def put(self, path: Path, value: Any) -> None:
        value = clone(value)
        if is_whole_port(path):
            self._ports[path[2]] = value and self._whole_port(path, value)
        elif path[:2] != PORTS:
            set_nested(self._service, path, value)
        elif (port := self._ports.get(path[2])) is not None:
            as_json(port)[path[3]] = value
            if value is None:
                del as_json(port)[path[3]]

    def _whole_port(self, path: Path, port: ServicePort) -> ServicePort:
        whole = ports.with_defaults({"port": port["port"]})
        if number := self._node_ports.get(path[2]):
            whole["nodePort"] = number
        return whole | port

    def service(self) -> Service:
        service: Service = clone(self._service)
        set_nested(service, PORTS, [clone(port) for port in self._ports.values() if port] or None)
        return {"metadata": {}, "spec": {}} | service


def _owners_label(port: ServicePort, pins: Mapping[Path, Pin]) -> str:
    """`pins` are on the fields of ports whose label no port has now."""
    for path, pin in pins.items():
        if port.get(path[3]) in pin.applied:
            is_renumbered = path[3] in ("port", "protocol") and "/" in path[2] and not port.get("name")
            if path[3] == "name" or is_renumbered:
                return path[2]
    return ports.label(port)
