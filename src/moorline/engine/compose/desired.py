"""The Service that a stack of layers asks for."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import cast

from moorline.engine.compose.layer import DeclaredPort, Origin, Value, port_values
from moorline.engine.service import ports
from moorline.engine.service.allocations import allocations
from moorline.engine.service.fields import FIELDS, has_optional_node_ports
from moorline.engine.service.record import Record
from moorline.engine.service.types import Allocation, ServicePort, ServiceSpec
from moorline.meta.paths import PORTS, Json, Path, clone, format_path, set_nested

_ALLOCATED = frozenset(path for path, known in FIELDS.items() if known.allocated)


@dataclass(slots=True)
class Desired:
    """What `compose` returns. Public: `name`, `namespace`, `service` and `origins`."""

    name: str = ""
    namespace: str = ""
    fields: dict[Path, Value] = field(default_factory=dict, repr=False)
    ports: list[DeclaredPort] = field(default_factory=list, repr=False)
    deleted_ports: list[ServicePort] = field(default_factory=list, repr=False)
    # The operator's record on the dumped Service that this was read from. A create stores it in place of a new one.
    copied_record: Record | None = field(default=None, repr=False)
    # The labels of the ports whose last word on `nodePort` is null. It is released where the server allocates none.
    released_ports: set[str] = field(default_factory=set, repr=False)

    @property
    def service(self) -> Json:
        """The manifest, holding only what the layers declared."""
        metadata = {key: value for key, value in (("name", self.name), ("namespace", self.namespace)) if value}
        service: Json = {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {}}
        for path, entry in self.fields.items():
            if entry.value is not None:
                set_nested(service, path, clone(entry.value))
        if self.ports:
            service["spec"]["ports"] = [clone(port_values(port)) for port in self.ports]
        if self.released_ports and has_optional_node_ports(service["spec"]):
            for port in service["spec"].get("ports", ()):
                if ports.label(port) in self.released_ports:
                    port.setdefault("nodePort", None)
        return service

    @property
    def origins(self) -> dict[str, Origin]:
        """For each declared path, the layer that gave its value."""
        return {format_path(path): entry.origin for path, entry in self.values()}

    def values(self) -> Iterator[tuple[Path, Value]]:
        yield from self.fields.items()
        for port in self.ports:
            label = ports.label(port_values(port))
            for name, entry in port.items():
                yield (*PORTS, label, name), entry

    def requested_allocations(self) -> set[Allocation]:
        """The addresses and node ports that the layers ask for by value."""
        if not any("nodePort" in port for port in self.ports) and _ALLOCATED.isdisjoint(self.fields):
            return set()
        return allocations(self.controlling_fields() | {"ports": [port_values(port) for port in self.ports]})

    def controlling_fields(self) -> ServiceSpec:
        """The top level of the spec, which is all that a field's condition reads."""
        return cast(ServiceSpec, {path[1]: entry.value for path, entry in self.fields.items() if len(path) == 2})
