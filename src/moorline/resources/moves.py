"""What a rename means for a ManagedService's old Services: which ones stay for now, and what they hold back."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.layer import port_values
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.pins import Pins
from moorline.engine.service import ports
from moorline.engine.service.allocations import allocations, balancer_addresses
from moorline.engine.service.fields import type_of
from moorline.engine.service.normalize import awaits_cleanup
from moorline.engine.service.record import record_or_none
from moorline.engine.service.types import Allocation, Service
from moorline.meta.paths import PORTS, covers, get_nested
from moorline.resources.restrictions import has_lost_source_ranges, undeclared_restrictions
from moorline.resources.status import Retiring

POD_NAME_LABEL = "statefulset.kubernetes.io/pod-name"


@dataclass(frozen=True, slots=True)
class ServiceRequest:
    """One Service that the operator manages, with the options to plan it by."""

    desired: Desired
    options: PlanOptions
    live: Service | None


@dataclass(frozen=True, slots=True)
class Move:
    """An old Service, which stays until its successors serve, and then for `retire_after`."""

    old: Service
    successors: tuple[str, ...]
    retire_after: str = ""  # a duration
    serving_since: str = ""  # from the status: when these successors first served
    node_ports: frozenset[int] = frozenset()  # pins that the successors go without until it has gone
    withheld: tuple[str, ...] = ()  # in words, what a successor can only be created with, once it has gone
    would_widen_access: bool = False  # `withheld` names paths that restrict it, and that the successors lack
    is_orphaned: bool = False  # it is let go in the end, and not deleted

    @property
    def fate(self) -> str:
        return "let go" if self.is_orphaned else "deleted"

    @property
    def alarm(self) -> str:
        """It has no declaration left to be repaired from."""
        return "; someone has removed its source ranges, so it is open" if has_lost_source_ranges(self.old) else ""

    @property
    def name(self) -> str:
        return self.old["metadata"]["name"]

    @property
    def is_terminating(self) -> bool:
        return bool(self.old["metadata"].get("deletionTimestamp"))

    @property
    def condition(self) -> str:
        """What has to happen before the old Service is deleted."""
        others = f" and {len(self.successors) - 1} more have" if len(self.successors) > 1 else " has"
        then = f", and then for {self.retire_after}" if self.retire_after else ""
        return f"stays until service/{self.successors[0]}{others} an address and ready endpoints{then}"

    @property
    def refusal(self) -> str:
        """Why the successors are not written, if something is `withheld`."""
        namespace = self.old["metadata"]["namespace"]
        if self.would_widen_access:
            return (
                f"would let in more than the old service/{self.name}, which has {' and '.join(self.withheld)} from "
                "an override or another writer. Set that in the template: to the same value to keep the restriction, "
                "or to a wider one, which is not ceded, to lift it"
            )
        return (
            f"asks for {' and '.join(self.withheld)}, which the old service/{self.name} holds. Deleting the old "
            f"Service hands it over, and stops traffic until the new one serves: `kubectl -n {namespace} delete "
            f"service {self.name}`. To move without downtime, ask for another or for none"
        )


def successors_of(old: Service, wanted: Sequence[ServiceRequest], *, per_pod: bool) -> list[ServiceRequest]:
    """Empty after a scale-down. One pod's Service is succeeded by the same pod's, and any other by all."""
    ordinal = _ordinal(old["metadata"]["name"])
    is_one_pods = ordinal.isdecimal() and ordinal == _ordinal(get_nested(old, "spec", "selector", POD_NAME_LABEL) or "")
    return [request for request in wanted if not (per_pod and is_one_pods) or _ordinal(request.desired.name) == ordinal]


def _ordinal(name: str) -> str:
    return name.rpartition("-")[2]


def plan_move(
    old: Service, successors: Sequence[ServiceRequest], retire_after: str, stored: Retiring, pins: Pins | None = None
) -> Move | None:
    """None if the old Service is deleted first, to hand over a cluster IP or another pin that only a create can set."""
    held, names = allocations(old["spec"]), tuple(request.desired.name for request in successors)
    asked = {value for request in successors for value in request.desired.requested_allocations() & held}
    fixed = {value for request in successors for value in _set_only_on_create(request) & held}
    is_terminating = old["metadata"].get("deletionTimestamp")
    if fixed and not (retire_after or is_terminating or _has_balancer(old)):
        return None
    since = stored.get("since", "") if stored.get("successor") == names[0] else ""
    # One that has served before is being made again, and the old one may have been closed on purpose since.
    to_create = (request for request in successors if request.live is None and not (is_terminating or since))
    found = (undeclared_restrictions(old, request.desired, request.options.cede, pins) for request in to_create)
    if paths := sorted({path for each in found for path in each}):
        return Move(old, names, retire_after, withheld=tuple(paths), would_widen_access=True)
    withheld = [f"node port {value}" if isinstance(value, int) else f"the cluster IP {value}" for value in fixed]
    withheld += (address for request in successors for address in _balancer_addresses_held(old, request))
    node_ports = frozenset(value for value in asked - fixed if isinstance(value, int))
    return Move(old, names, retire_after, since, node_ports, tuple(sorted(set(withheld))))


def _has_balancer(service: Service) -> bool:
    """Under another type too: in the middle of a replacement, or by its annotations."""
    checkpoint = record.checkpoint if (record := record_or_none(service)) else None
    if "LoadBalancer" in (type_of(service["spec"]), get_nested(checkpoint, "spec", "type")) or awaits_cleanup(service):
        return True
    # Late, since the table of providers is slow to import and most Services do not need it.
    from moorline.engine.loadbalancer.cleanup import still_served_by

    return still_served_by(service) is not None


def _set_only_on_create(request: ServiceRequest) -> set[Allocation]:
    """A ceded node port is one of these, since no update would set it."""
    found, cede = allocations(request.desired.controlling_fields()), request.options.cede
    for port in map(port_values, request.desired.ports) if request.live is None else ():
        if port.get("nodePort") and covers(cede, (*PORTS, ports.label(port), "nodePort")):
            found.add(port["nodePort"])
    return found


def _balancer_addresses_held(old: Service, request: ServiceRequest) -> Iterator[str]:
    new, held = request.desired.service, balancer_addresses(old)
    if not held or type_of(new["spec"]) != "LoadBalancer":
        return
    # Late, since the table of providers is slow to import and most Services do not need it.
    from moorline.engine.loadbalancer.addresses import request_under, requested_addresses
    from moorline.engine.loadbalancer.detection import possible_providers

    if set(held) <= set(balancer_addresses(request.live)):
        return  # The provider lets them share it.
    yield from (f"the load balancer address {ip}" for ip in requested_addresses(new) if ip in held)
    for provider in possible_providers(new):
        ours, theirs = request_under(provider, new), request_under(provider, old)
        shared = [*(name for _, name in ours.names & theirs.names), *set(ours.ips) & set(theirs.ips)]
        yield from (f"the load balancer address {address}" for address in shared)


def without_node_ports(request: ServiceRequest, numbers: Collection[int]) -> ServiceRequest:
    kept = [
        {name: entry for name, entry in port.items() if name != "nodePort" or entry.value not in numbers}
        for port in request.desired.ports
    ]
    return replace(request, desired=replace(request.desired, ports=kept))
