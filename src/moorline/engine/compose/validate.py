"""Checks that need more than one field."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.layer import Value, port_values
from moorline.engine.service import ports
from moorline.engine.service.allocations import family_of
from moorline.engine.service.fields import (
    CLUSTER_IP,
    CLUSTER_IPS,
    FAMILIES,
    FAMILY_POLICY,
    FIELDS,
    HEADLESS,
    HEALTH_PORT,
    PORT_FIELDS,
    field_at,
    first_unknown,
    suggestion_for,
    type_of,
)
from moorline.engine.service.types import ServiceSpec
from moorline.meta.errors import Problem
from moorline.meta.paths import PORTS, Path


def across_fields(desired: Desired) -> list[Problem]:
    return [*_port_problems(desired), *_address_problems(desired)]


def unknown_fields(desired: Desired) -> dict[Path, Value]:
    if all(path in FIELDS or path[0] != "spec" for path in desired.fields) and all(
        port.keys() <= PORT_FIELDS.keys() for port in desired.ports
    ):
        return {}
    found = ((first_unknown(path), entry) for path, entry in desired.values() if not field_at(path))
    return {path: entry for path, entry in found if path}


def near_misses(desired: Desired) -> list[Problem]:
    return [unknown_field(path, entry) for path, entry in unknown_fields(desired).items() if suggestion_for(path)]


def unknown_field(path: Path, entry: Value, who: str = "Moorline") -> Problem:
    known = suggestion_for(path)
    hint = f"did you mean {known}?" if known else "remove it, or check its indentation"
    return entry.problem(path, f"{who} knows no such field; {hint}")


def _port_problems(desired: Desired) -> Iterator[Problem]:
    owners: dict[tuple[object, ...], str] = {}
    for port in desired.ports:
        values = port_values(port)
        newest = max(port.values(), key=lambda entry: entry.rank)
        if "port" not in port:
            path = (*PORTS, values["name"]) if "name" in port else PORTS
            others = ", ".join(ports.label(port_values(other)) for other in desired.ports if "port" in other)
            hint = f"give it one, or use the name of a port that exists ({others})" if others else "give it one"
            yield newest.problem(path, f"has no port number; {hint}")
            continue
        label = ports.label(values)
        if "name" not in port and len(desired.ports) > 1:
            yield newest.problem((*PORTS, label), "needs a name, because the Service has several ports")
        for name in ("port", "nodePort"):
            if name in port:
                claim = (name, values[name], ports.key(values)[1])
                if owners.setdefault(claim, label) != label:
                    message = f"{claim[1]}/{claim[2]} is also the {name} of {owners[claim]}; change one of them"
                    yield port[name].problem((*PORTS, label, name), message)
        if (health := desired.fields.get(HEALTH_PORT)) and health.value == values.get("nodePort"):
            yield health.problem(HEALTH_PORT, f"{health.value} is also the nodePort of {label}; change one of them")


def _address_problems(desired: Desired) -> Iterator[Problem]:
    ip, ips, families, policy = map(desired.fields.get, (CLUSTER_IP, CLUSTER_IPS, FAMILIES, FAMILY_POLICY))
    if ip and ips and ips.value[0] != ip.value:
        yield ips.problem(CLUSTER_IPS, f"must start with the clusterIP, {ip.value}; correct it or remove it")
    addresses = ips.value if ips else [ip.value] if ip else []
    implied = [family_of(address) for address in addresses if address != HEADLESS]
    if ips and len(ips.value) == 2 and len(set(implied)) < 2:
        yield ips.problem(CLUSTER_IPS, "two entries must be one IPv4 and one IPv6 address")
    if families and len(set(families.value)) < len(families.value):
        yield families.problem(FAMILIES, "repeats a family; list each once")
    elif families and any(a != b for a, b in zip(families.value, implied, strict=False)):
        yield families.problem(FAMILIES, f"does not fit the declared address; write [{', '.join(implied)}]")
    if policy and policy.value == "SingleStack" and max(len(addresses), len(families.value if families else ())) > 1:
        yield policy.problem(FAMILY_POLICY, "two IP families need PreferDualStack or RequireDualStack")


def incomplete(spec: ServiceSpec) -> str | None:
    """Why a whole spec could not be stored. Only now is it known what other writers add to a declaration."""
    listed = spec.get("ports") or ()
    if type_of(spec) == "ExternalName":
        if not spec.get("externalName"):
            return "spec.externalName: type ExternalName needs it; give the DNS name to point at"
    elif not listed and HEADLESS not in (spec.get("clusterIP"), *spec.get("clusterIPs", ())):
        return "spec.ports: a Service needs at least one port, unless it is headless or an ExternalName"
    # The server would take this, and silently keep only the first family.
    if spec.get("ipFamilyPolicy") == "SingleStack" and len(spec.get("ipFamilies", ())) > 1:
        return "spec.ipFamilyPolicy: two IP families need PreferDualStack or RequireDualStack; declare one of them"
    if len(listed) < 2:
        return None
    for name in ("port", "nodePort"):
        claims = [(port.get(name), ports.key(port)[1]) for port in listed]
        for claim, count in _repeated([claim for claim in claims if claim[0]]):
            if count > 1:
                both = " and ".join(ports.label(p) for p, c in zip(listed, claims, strict=True) if c == claim)
                return (
                    f"spec.ports: {both} would share {name} {claim[0]}/{claim[1]}, and one is another writer's; "
                    "choose another number, or remove that port with `$patch: delete`"
                )
    for name, count in _repeated([port.get("name", "") for port in listed]):
        if name and count > 1:
            return f"spec.ports: two ports would have the name {name}; choose another for one of them"
    if unnamed := next((port for port in listed if not port.get("name")), None):
        return (
            f"spec.ports[{ports.label(unnamed)}]: needs a name, because with another writer's ports the Service "
            "has several; declare it with a name, or remove a port with `$patch: delete`"
        )
    return None


def _repeated(values: list[Any]) -> Iterable[tuple[Any, int]]:
    """Each value with its count, or nothing if all differ, which is far quicker to see."""
    return Counter(values).items() if len(set(values)) < len(values) else ()


def changed_role(old: ServiceSpec, new: ServiceSpec) -> str | None:
    """The server frees a number only after a write, so it cannot pass between a port and the health check."""
    for one, other in ((old, new), (new, old)):
        number = one.get("healthCheckNodePort")
        for port in other.get("ports", ()) if number else ():
            if port.get("nodePort") == number:
                return (
                    f"spec.healthCheckNodePort: node port {number} cannot pass between it and port "
                    f"{ports.label(port)} in one write; choose another, or free it first and claim it afterwards"
                )
    return None
