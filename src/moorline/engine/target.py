"""The live Service as it should be once the declaration has been laid over it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from moorline.engine import ports
from moorline.engine.addresses import settle_addresses
from moorline.engine.desired import Desired
from moorline.engine.fields import (
    CLUSTER_IP,
    CONDITIONAL,
    FIELDS,
    ON_NODES,
    RANGES_ANNOTATION,
    TYPE,
    default_of,
    field_at,
    type_of,
    unmet_condition,
)
from moorline.engine.layer import plain
from moorline.engine.paths import ANNOTATIONS, PORTS, Json, Path, clone, covers, dig, get, put, spell
from moorline.engine.record import Record

PENDING_LAYER = "pending removal"

# What cloud controllers hold on a Service until its load balancer is gone.
_CLEANUP_FINALIZERS = (
    "service.kubernetes.io/load-balancer-cleanup",
    "service.k8s.aws/resources",
    "service.eks.amazonaws.com/resources",
    "gke.networking.io/l4-",
)
_WRITABLE_METADATA = ("labels", "annotations", "finalizers", "ownerReferences")


def awaits_cleanup(service: Json) -> bool:
    finalizers = dig(service, "metadata", "finalizers") or ()
    return type_of(service["spec"]) != "LoadBalancer" and any(f.startswith(_CLEANUP_FINALIZERS) for f in finalizers)


def writable_copy(service: Json) -> Json:
    metadata = service.get("metadata") or {}
    kept = {key: metadata[key] for key in _WRITABLE_METADATA if metadata.get(key)}
    return {"metadata": clone(kept), "spec": clone(service.get("spec") or {})}


def clear_forbidden(service: Json, was: Json) -> None:
    """Remove what the spec no longer allows and the earlier spec `was` did, whoever set it."""
    spec = service["spec"]
    for path, known in CONDITIONAL.items():
        # An idle loadBalancerIP stays: it is the way back to the same address.
        if known.tolerated and path[1] == "loadBalancerIP":
            continue
        value = dig(service, *path)
        if value is not None and unmet_condition(path, value, spec):
            to_external_name = type_of(was) != type_of(spec) == "ExternalName"
            if not unmet_condition(path, value, was) or (to_external_name and not known.tolerated):
                put(service, path, None)
    if not ON_NODES.holds(spec):
        for port in spec.get("ports", ()):
            port.pop("nodePort", None)


@dataclass(slots=True)
class Target:
    service: Json
    declared: dict[Path, str] = field(default_factory=dict)  # path -> layer, for the next record
    dropped: set[Path] = field(default_factory=set)
    pending: list[Path] = field(default_factory=list)
    refusal: str | None = None


def lay_over(desired: Desired, live: Json, record: Record, cede: Sequence[Path] = ()) -> Target:
    target = Target(writable_copy(live))
    service, spec, live_spec = target.service, target.service["spec"], live.get("spec") or {}
    wanted: dict[Path, Any] = {}
    for path, held in desired.fields.items():
        if not (cede and covers(cede, path)):
            wanted[path] = held.value
            if held.value is not None:
                target.declared[path] = held.layer.name
    target.dropped = {
        path for path in record.declared if path not in wanted and path[:2] != PORTS and not covers(cede, path)
    }

    for path in target.dropped:
        if not (path in FIELDS and FIELDS[path].allocated):
            put(service, path, None)
    for path, value in wanted.items():
        if not _is_stored_as_unset(path, value, live, record):
            put(service, path, clone(value))
    _merge_ports(target, desired, record, cede)

    if not covers(cede, TYPE):
        target.refusal = _forbidden_by_live_type(target, desired, spec)
    _fill_resets(target)
    clear_forbidden(service, live_spec)
    for path in [p for p, value in wanted.items() if value is not None and _is_forbidden(p, value, spec)]:
        put(service, path, None)
        del wanted[path], target.declared[path]
    for path, value in wanted.items():
        if path in CONDITIONAL and CONDITIONAL[path].tolerated:
            put(service, path, value)
    settle_addresses(spec, live_spec, wanted, target.dropped)
    if awaits_cleanup(service):
        _hold_annotations(target, live)
    return target


def _fill_resets(target: Target) -> None:
    spec = target.service["spec"]
    # In the table's order, since a default can depend on the type and on being headless.
    for path in FIELDS:
        if path in target.dropped and get(target.service, path) is None:
            headless_ends = CLUSTER_IP in target.dropped
            put(target.service, path, default_of(path, spec | {"clusterIP": None} if headless_ends else spec))


def _is_stored_as_unset(path: Path, value: Any, live: Json, record: Record) -> bool:
    """The server omits some false and zero values. For a field that we do not know, one write settles it."""
    if value not in (False, 0) or get(live, path) is not None:
        return False
    return path == ("spec", "publishNotReadyAddresses") or (path not in FIELDS and path in record.declared)


def _is_forbidden(path: Path, value: Any, spec: Json) -> bool:
    known = field_at(path)
    return bool(known and not known.tolerated and unmet_condition(path, value, spec))


def _forbidden_by_live_type(target: Target, desired: Desired, spec: Json) -> str | None:
    if TYPE in desired.fields or type_of(spec) == "ClusterIP":
        return None
    for path, held in desired.values():
        if path in target.declared and _is_forbidden(path, held.value, spec):
            return f"{spell(path)}: another writer made the type {type_of(spec)}, which forbids it; declare spec.type"
    return None


def _hold_annotations(target: Target, live: Json) -> None:
    """A cloud controller needs its annotations to find the load balancer that it is taking down."""
    for key, value in (dig(live, *ANNOTATIONS) or {}).items():
        path = (*ANNOTATIONS, key)
        if path != RANGES_ANNOTATION and get(target.service, path) is None:
            put(target.service, path, value)
            target.pending.append(path)
            target.dropped.discard(path)
            target.declared[path] = PENDING_LAYER


def _merge_ports(target: Target, desired: Desired, record: Record, cede: Sequence[Path]) -> None:
    if covers(cede, PORTS):
        return
    spec = target.service["spec"]
    live: list[Json] = spec.get("ports", [])
    wanted = [plain(port) for port in desired.ports]
    matches = ports.match(wanted, live)
    recorded = dict(zip(ports.match(record.ports, live), record.ports, strict=True))

    merged: list[Json | None] = []
    for held, values, index in zip(desired.ports, wanted, matches, strict=True):
        at = (*PORTS, ports.label(values))
        own = {name: value for name, value in values.items() if not (cede and covers(cede, (*at, name)))}
        target.declared |= {(*at, name): held[name].layer.name for name in own}
        if index is None:
            merged.append(None if covers(cede, at) else clone(values))
        elif covers(cede, at):
            merged.append(live[index])
        else:
            merged.append(_merge_port(target, own, live[index], recorded.get(index), record, at, cede))

    # Our ports take the declared order, in the places that they held; other writers' ports keep theirs.
    ours = iter([port for port, index in zip(merged, matches, strict=True) if port and index is not None])
    result: list[Json] = []
    for index, port in enumerate(live):
        if index in matches:
            result.append(next(ours))
        elif covers(cede, (*PORTS, ports.label(port))) or not (
            index in recorded or any(ports.is_named_by(port, mention) for mention in desired.deleted_ports)
        ):
            result.append(port)
        else:
            target.dropped.add((*PORTS, ports.label(port)))
    place = len(result)
    for new, index in zip(reversed(merged), reversed(matches), strict=True):
        if index is not None:
            place = next(i for i, port in enumerate(result) if port is new)
        elif new is not None:
            result.insert(place, new)

    _yield_node_ports(target, [port for port in merged if port])
    put(target.service, PORTS, result or None)


def _merge_port(
    target: Target,
    own: Json,
    live: Json,
    recorded: Json | None,
    record: Record,
    at: Path,
    cede: Sequence[Path],
) -> Json:
    port = dict(live)
    # The protocol is half of a port's identity, so leaving it out means TCP and not "whatever is there".
    if not covers(cede, (*at, "protocol")):
        port["protocol"] = "TCP"
    was_at = (*PORTS, ports.label(recorded)) if recorded else at
    for name in live:
        declared_before = recorded is not None and (*was_at, name) in record.declared
        if declared_before and name not in (*own, "nodePort", "protocol") and not covers(cede, (*at, name)):
            del port[name]
            target.dropped.add((*at, name))
    port.update(clone(own))
    if "targetPort" not in own and not covers(cede, (*at, "targetPort")):
        defaults = (None, live.get("port"), recorded["port"] if recorded else None)
        if "targetPort" not in port or (port["port"] != live.get("port") and port["targetPort"] in defaults):
            port["targetPort"] = port["port"]
    return port


def _yield_node_ports(target: Target, ours: list[Json]) -> None:
    """A port of ours gives up an undeclared node port when the declaration pins it on another."""
    pinned = [port for port in ours if (*PORTS, ports.label(port), "nodePort") in target.declared]
    claims = {(port.get("nodePort"), ports.key(port)[1]) for port in pinned}
    for port in ours:
        if port.get("nodePort") and not any(port is other for other in pinned):
            claim = (port["nodePort"], ports.key(port)[1])
            if claim in claims:
                del port["nodePort"]
            claims.add(claim)
