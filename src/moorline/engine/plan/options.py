"""The options under which a plan is made."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from moorline.engine.plan.pins import Pins
from moorline.engine.service.record import APPLY, LIBRARY, ManagedBy, Record
from moorline.engine.service.types import Allocation, ServiceSpec
from moorline.meta.kinds import MANAGED_SERVICE
from moorline.meta.paths import Path


@dataclass(frozen=True, slots=True)
class PlanOptions:
    """Who is writing, and what they have allowed."""

    managed_by: ManagedBy = LIBRARY
    allow_replace: bool = False
    adopt: bool = False
    cede: tuple[Path, ...] = ()
    allow_external_ips: bool = True
    # The operator resource that the record names is known to be gone, or to have lost its claim.
    managing_resource_is_gone: bool = False
    # The operator knows the Service for its own, even if a writer has wiped the record.
    known_as_ours: bool = False
    # The spec of an earlier Service of this name, whose allocations a create claims again.
    previous_spec: ServiceSpec | None = None
    # Undeclared allocations that the server has said are taken.
    unavailable: frozenset[Allocation] = frozenset()
    # Node ports that the create before this plan had to leave out, by the port's label.
    deferred_node_ports: Mapping[str, int] = field(default_factory=dict)
    # The server's version, where the plan depends on it. None stands for a recent one.
    server: tuple[int, int] | None = None
    # The ServiceOverrides. None plans as if there were none.
    pins: Pins | None = None
    # What a create goes without, since the server has refused it: pinned numbers, and the pins on these paths.
    taken_pins: frozenset[Allocation] = frozenset()
    refused_pins: tuple[Path, ...] = ()
    # The overrides of which a write gets no pin that is not in effect already, since the server may have refused one.
    refused_overrides: tuple[str, ...] = ()

    @property
    def is_operator(self) -> bool:
        return self.managed_by.is_operator

    def wrote(self, record: Record) -> bool:
        """The command line and the library continue each other's records."""
        return record.managed_by == self.managed_by or not (self.is_operator or record.managed_by.is_operator)

    def how_to_allow(self, name: str) -> str:
        """How this writer's user turns on `adopt` or `allow_replace`."""
        if self.managed_by == APPLY:
            return "pass --" + name.replace("_", "-")
        if self.managed_by == LIBRARY:
            return f"pass {name}=True"
        if self.managed_by.kind != MANAGED_SERVICE.name:
            return "delete the Service"
        return "set spec.adopt: true" if name == "adopt" else "set spec.replace: IfRequired"
