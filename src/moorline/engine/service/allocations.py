"""Cluster IPs and IP families, which the server treats as one value spread over four fields."""

from collections.abc import Collection, Mapping
from typing import Any

from moorline.engine.service import ports
from moorline.engine.service.fields import (
    CLUSTER_IP,
    CLUSTER_IPS,
    FAMILIES,
    FAMILY_POLICY,
    HEADLESS,
    HEALTH_PORT,
    ON_NODES,
    type_of,
    unmet_requirement,
)
from moorline.engine.service.types import Allocation, Service, ServiceSpec
from moorline.meta.paths import Path, as_json, clone, get_nested
from moorline.meta.validation import as_address


def family_of(address: str) -> str:
    return "IPv6" if ":" in address else "IPv4"


def cluster_ips(spec: ServiceSpec) -> list[str]:
    return list(spec.get("clusterIPs") or filter(None, [spec.get("clusterIP")]))


def normalize_addresses(
    spec: ServiceSpec, live: ServiceSpec, declared: Mapping[Path, Any], dropped: Collection[Path]
) -> None:
    """Make the address fields of `spec` agree with each other, keeping each live address that still fits.

    A declared list is a prefix: under a dual-stack policy the server adds the second family itself.
    """
    if type_of(spec) == "ExternalName":
        return
    allocated = cluster_ips(live)
    wanted = list(declared.get(CLUSTER_IPS) or filter(None, [declared.get(CLUSTER_IP)]))
    stays_headless = type_of(spec) == "ClusterIP" and CLUSTER_IP not in dropped and CLUSTER_IPS not in dropped
    headless = wanted == [HEADLESS] or (not wanted and allocated == [HEADLESS] and stays_headless)

    by_family = {family_of(address): address for address in allocated if address != HEADLESS}
    live_families = live.get("ipFamilies") or list(by_family)
    asked = list(declared.get(FAMILIES, ()))
    for address in wanted if not headless else ():
        family = family_of(address)
        asked.append(family)
        current = by_family.get(family)
        if current != address and (current is None or as_address(current) != as_address(address)):
            by_family[family] = address
    asked = list(dict.fromkeys(asked))
    families = list(dict.fromkeys([*asked, *live_families]))
    if spec.get("ipFamilyPolicy") == "SingleStack":
        families = families[: max(len(asked), 1)]

    addresses = [HEADLESS] if headless else []
    for family in families if not headless else ():
        # A second address cannot be claimed while the first is left to the server.
        if family not in by_family:
            break
        addresses.append(by_family[family])

    for name, value, present in (
        ("clusterIP", addresses[0] if addresses else None, True),
        ("clusterIPs", addresses, "clusterIPs" in live or CLUSTER_IPS in declared),
        ("ipFamilies", families, "ipFamilies" in live or FAMILIES in declared),
    ):
        if value and present:
            as_json(spec)[name] = value
        else:
            as_json(spec).pop(name, None)


def single_stack_variants(spec: ServiceSpec, declared: Mapping[Path, Any]) -> list[ServiceSpec]:
    """Ever larger changes, all in undeclared fields, that suit a cluster that lacks one of the spec's families."""
    families = spec.get("ipFamilies", [])
    asked = max(len(declared.get(FAMILIES, ())), len(declared.get(CLUSTER_IPS, ())))
    if asked > 1 or declared.get(FAMILY_POLICY) == "RequireDualStack" or not families:
        return []
    first_only = spec | {"ipFamilies": families[:1]}
    if spec.get("ipFamilyPolicy") == "RequireDualStack":
        first_only["ipFamilyPolicy"] = "SingleStack"
    variants = [] if first_only == spec else [first_only]
    if FAMILIES not in declared and cluster_ips(spec) in ([], [HEADLESS]):
        no_families = first_only.copy()
        del no_families["ipFamilies"]
        variants.append(no_families)
    return variants


def allocations(spec: ServiceSpec) -> set[Allocation]:
    """Every address and node port that a spec holds."""
    numbers = [port.get("nodePort") for port in spec.get("ports", ())]
    allocated = (*cluster_ips(spec), *numbers, spec.get("healthCheckNodePort"))
    return {value for value in allocated if value and value != HEADLESS}


def drop_allocations(spec: ServiceSpec, values: Collection[Allocation]) -> None:
    """Leave these addresses and node ports for the server to allocate afresh."""
    addresses = cluster_ips(spec)
    if addresses and addresses[0] in values:
        spec.pop("clusterIP", None)
        spec.pop("clusterIPs", None)
    elif len(addresses) == 2 and addresses[1] in values:
        spec["clusterIPs"] = addresses[:1]
    for holder, name in (
        (spec, "healthCheckNodePort"),
        *((port, "nodePort") for port in spec.get("ports", ())),
    ):
        if holder.get(name) in values:
            del as_json(holder)[name]


def reclaim(spec: ServiceSpec, previous_spec: ServiceSpec, unavailable: Collection[Allocation] = ()) -> None:
    """Give a spec that is about to be created the allocations of an earlier one, where they fit."""
    _reclaim_addresses(spec, previous_spec, unavailable)
    previous_spec = clone(previous_spec)
    drop_allocations(previous_spec, {*unavailable, *allocations(spec)})
    if previous_spec.get("healthCheckNodePort") and not unmet_requirement(HEALTH_PORT, None, spec):
        spec.setdefault("healthCheckNodePort", previous_spec["healthCheckNodePort"])
    if ON_NODES.holds(spec):
        for port, number in ports.previous_node_ports(spec, previous_spec):
            if number:
                port.setdefault("nodePort", number)


def _reclaim_addresses(spec: ServiceSpec, previous_spec: ServiceSpec, unavailable: Collection[Allocation]) -> None:
    """Each family gets its earlier address, in the order of families that the spec asks for now."""
    asked = cluster_ips(spec)
    if HEADLESS in asked or type_of(spec) == "ExternalName":
        return
    earlier = {family_of(address): address for address in cluster_ips(previous_spec) if address != HEADLESS}
    families = list(dict.fromkeys([*map(family_of, asked), *(spec.get("ipFamilies") or ()), *earlier]))
    is_dual = spec.get("ipFamilyPolicy") in ("PreferDualStack", "RequireDualStack")
    addresses = asked.copy()
    for family in families[len(asked) : 2 if is_dual else 1]:
        # A second address cannot be claimed while the first is left to the server.
        if family not in earlier or earlier[family] in unavailable:
            break
        addresses.append(earlier[family])
    if addresses != asked:
        spec["clusterIP"], spec["clusterIPs"] = addresses[0], addresses


def defer_shared_node_ports(spec: ServiceSpec) -> dict[str, int]:
    """Take out the node ports that a create cannot have, and return them by the port's label.

    A TCP and a UDP port may share a node port. An update takes that for any two ports. A create takes it only if their
    `port` is the same too, and otherwise answers that the number is already allocated.
    """
    first_user: dict[int, int] = {}
    return {
        ports.label(port): port.pop("nodePort")
        for port in spec.get("ports", ())
        if port.get("nodePort") and first_user.setdefault(port["nodePort"], port["port"]) != port["port"]
    }


def balancer_addresses(service: Service | None) -> list[str]:
    ingress = get_nested(service, "status", "loadBalancer", "ingress") or ()
    return [address for entry in ingress if (address := entry.get("ip") or entry.get("hostname"))]
