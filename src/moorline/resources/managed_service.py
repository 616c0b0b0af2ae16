"""A ManagedService's Services, for the operator and for the command line's preview alike."""

from dataclasses import dataclass, field, replace

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.layer import Layer
from moorline.engine.compose.merge import merge_layers
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.ownership import owner_reference
from moorline.engine.service.fields import SELECTOR
from moorline.engine.service.record import FOLLOW_LAYER, ManagedBy, managing_resource, record_or_none
from moorline.engine.service.types import SERVICE, Service, as_service
from moorline.manifest.documents import Document
from moorline.meta.errors import InvalidInput
from moorline.meta.kinds import MANAGED_SERVICE, STATEFUL_SET
from moorline.meta.names import fit_name
from moorline.meta.objects import is_owned_by
from moorline.meta.paths import Json, KubeObject, covers, get_nested
from moorline.meta.store import key_of
from moorline.resources import indexes
from moorline.resources.follow import follow_layers, followed_by
from moorline.resources.lookup import (
    Lookup,
    NotFound,
    Unresolved,
    layer_at,
    name_of,
    namespace_of,
    problem_at,
    subject_of,
)
from moorline.resources.moves import POD_NAME_LABEL, Move, ServiceRequest, plan_move, successors_of, without_node_ports
from moorline.resources.override.own_pins import OwnPins
from moorline.resources.precedence import precedence_key
from moorline.resources.status import ManagedEntry, Retiring
from moorline.resources.templates import checked_paths, upper_layers

NAME_CONFLICT = "NameConflict"
_MOST_REPLICAS = 2000


@dataclass(frozen=True, slots=True)
class DesiredState:
    """All that one ManagedService asks for."""

    services: list[ServiceRequest]
    # Services that the resource made and no longer wants: those to delete at once, and those to let go of.
    obsolete: list[Service]
    released: list[Service]
    followed: Service | None = None
    moves: list[Move] = field(default_factory=list)  # the old Services of a rename, which are deleted later


def desired_state(resource: Document, objects: Lookup) -> DesiredState:
    """Raises InvalidInput, or its kind Unresolved, when the Services cannot be known."""
    spec, namespace, managed_by = resource.body.get("spec") or {}, namespace_of(resource), ManagedBy.of(resource.body)
    stored = objects.stored(MANAGED_SERVICE, namespace, name_of(resource))
    options = PlanOptions(
        managed_by,
        allow_replace=spec.get("replace") == "IfRequired",
        adopt=bool(spec.get("adopt")),
        cede=checked_paths(resource, ("spec", "cede")),
    )
    pods = _pods_by_service(resource, objects)
    followed = followed_by(resource, objects, set(pods))
    layers = [*follow_layers(resource, followed), *upper_layers(resource, objects)]
    if spec.get("perPod"):
        _check_shareable(resource, merge_layers(*layers), len(pods))

    services = []
    for name, pod in pods.items():
        live = objects.stored(SERVICE, namespace, name)
        own_options = _plan_options(resource, stored, name, live, options, objects)
        metadata: Json = {"name": name, "namespace": namespace}
        if stored and _deletion_policy(spec, live, own_options) == "Delete":
            metadata["ownerReferences"] = [owner_reference(stored, live)]
        own = [*layers, layer_at(resource, (), {"metadata": metadata}, "owner")]
        if pod:
            own.append(_pod_layer(resource, layers, pod))
        services.append(ServiceRequest(merge_layers(*own), own_options, live))

    made = (as_service(found.body) for found in objects.by_index(SERVICE, namespace, indexes.managed_by(managed_by)))
    unwanted = [s for s in made if s["metadata"]["name"] not in pods and not _returns_to_rival(resource, s, objects)]
    may_delete = spec.get("deletionPolicy") != "Orphan"
    obsolete = [s for s in unwanted if may_delete and (is_owned_by(s, stored) or _is_restored(s, stored))]
    released = [s for s in unwanted if s not in obsolete and (is_owned_by(s, stored) or not _is_dormant(resource, s))]
    moves = [move for old in obsolete if (move := _move_from(old, resource, stored, services, objects))]
    moves += filter(None, (_orphans_move(old, resource, stored, services, objects) for old in released))
    if held := {number for move in moves for number in move.node_ports}:
        services = [without_node_ports(request, held) for request in services]
    staying = {move.name for move in moves}
    obsolete = [service for service in obsolete if service["metadata"]["name"] not in staying]
    released = [service for service in released if service["metadata"]["name"] not in staying]
    return DesiredState(services, obsolete, released, as_service(followed.body) if followed else None, moves)


def _move_from(
    old: Service, resource: Document, stored: Json | None, wanted: list[ServiceRequest], objects: Lookup
) -> Move | None:
    spec, entry = resource.body.get("spec") or {}, status_entry(stored, old["metadata"]["name"])
    # With a ceded selector, only its name shows that it is the Service of a pod that has gone.
    is_ceded = covers(wanted[0].options.cede, SELECTOR) if wanted else False
    if (is_ceded and _is_dormant(resource, old)) or not (
        successors := successors_of(old, wanted, per_pod=bool(spec.get("perPod")))
    ):
        return None
    retire_after = str(spec.get("retireAfter") or "")
    return plan_move(old, successors, retire_after, entry.get("retiring") or Retiring(), OwnPins(objects))


def _orphans_move(
    old: Service, resource: Document, stored: Json | None, wanted: list[ServiceRequest], objects: Lookup
) -> Move | None:
    """None lets it go as soon as its successors exist. It keeps its node ports, so they cannot wait for those."""
    move = _move_from(old, resource, stored, wanted, objects)
    if move is None or not (move.retire_after or move.would_widen_access):
        return None
    return replace(move, is_orphaned=True, node_ports=frozenset())


def _is_restored(service: Service, stored: Json | None) -> bool:
    """A retiring Service comes out of a dump without its owner reference, and its entry without a uid."""
    entry = status_entry(stored, service["metadata"]["name"])
    return "retiring" in entry and not (entry.get("uid") or entry.get("orphaned"))


def _returns_to_rival(resource: Document, service: Service, objects: Lookup) -> bool:
    """Whether it was taken over from a younger resource that still wants it."""
    name, uid = service["metadata"]["name"], service["metadata"].get("uid")
    stored = (objects.stored(MANAGED_SERVICE, *key_of(rival.body)) for rival in _rivals(resource, name, objects))
    return any(status_entry(rival, name).get("uid") == uid for rival in stored)


def _is_dormant(resource: Document, service: Service) -> bool:
    """A pod's Service that outlives a scale-down keeps its record, so that a scale-up finds it to be ours."""
    name = service["metadata"]["name"]
    suffix = "-" + name.rpartition("-")[2]
    is_per_pod = get_nested(resource.body, "spec", "perPod") and suffix[1:].isdecimal()
    return bool(is_per_pod) and name == fit_name(_stem(resource), suffix)


def _stem(resource: Document) -> str:
    return str(get_nested(resource.body, "spec", "serviceName") or name_of(resource))


def status_entry(resource: KubeObject | None, service_name: str) -> ManagedEntry:
    entries: list[ManagedEntry] = get_nested(resource, "status", "services") or []
    return next((entry for entry in entries if entry.get("name") == service_name), ManagedEntry())


def _pods_by_service(resource: Document, objects: Lookup) -> dict[str, Json | None]:
    """Each Service's name, with its pod's labels under perPod."""
    stem = _stem(resource)
    set_name = get_nested(resource.body, "spec", "perPod", "statefulSet")
    if not set_name:
        return {fit_name(stem): None}
    keys = ("spec", "perPod", "statefulSet")
    found = objects.get(STATEFUL_SET, namespace_of(resource), set_name)
    if found is None:
        message = f"StatefulSet {set_name} was not found"
        raise NotFound("StatefulSetNotFound", problem_at(resource, keys, message), "create it, or correct the name")
    first, count = get_nested(found.body, "spec", "ordinals", "start") or 0, get_nested(found.body, "spec", "replicas")
    count = 1 if count is None else count
    labels = get_nested(found.body, "spec", "selector", "matchLabels") or {}
    if type(first) is not int or type(count) is not int or count > _MOST_REPLICAS or not isinstance(labels, dict):
        message = f"StatefulSet {set_name} needs a valid selector and at most {_MOST_REPLICAS} replicas"
        raise InvalidInput([problem_at(resource, keys, message)])
    return {fit_name(stem, f"-{i}"): labels | {POD_NAME_LABEL: f"{set_name}-{i}"} for i in range(first, first + count)}


def _pod_layer(resource: Document, below: list[Layer], pod_labels: Json) -> Layer:
    """A followed selector is left out: with a role in it, only one pod's Service would ever have an endpoint."""
    chosen = merge_layers(*below).fields.get(SELECTOR)
    if chosen and chosen.layer.name != FOLLOW_LAYER:
        pod_labels = chosen.value | {POD_NAME_LABEL: pod_labels[POD_NAME_LABEL]}
    return layer_at(resource, ("spec", "perPod"), {"spec": {"selector": pod_labels}}, "perPod")


def _check_shareable(resource: Document, shared: Desired, replicas: int) -> None:
    if replicas > 1 and (pinned := shared.requested_allocations()):
        message = f"{replicas} Services cannot share {', '.join(sorted(map(str, pinned)))}; leave it to be allocated"
        raise InvalidInput([problem_at(resource, ("spec", "perPod"), message)])


def _plan_options(
    resource: Document, stored: Json | None, name: str, live: Service | None, options: PlanOptions, objects: Lookup
) -> PlanOptions:
    holder = managing_resource(live)
    for rival in _rivals(resource, name, objects):
        if _rank(rival.body, holder, objects) < _rank(resource.body, holder, objects):
            message = f"the older {subject_of(rival)} also claims Service {name}; choose another name"
            raise Unresolved(NAME_CONFLICT, problem_at(resource, ("spec", "serviceName"), message))
        if holder == ManagedBy.of(rival.body):
            return replace(options, managing_resource_is_gone=True, known_as_ours=True)
    entry = status_entry(stored, name)
    was_ours = live and (is_owned_by(live, stored) or entry.get("uid") == live["metadata"].get("uid"))
    if holder and holder != options.managed_by and holder.kind == MANAGED_SERVICE.name:
        is_there = objects.stored(MANAGED_SERVICE, namespace_of(resource), holder.name)
        if was_ours:  # The holder is no rival, so it has gone or has given the name up.
            return replace(options, managing_resource_is_gone=True, known_as_ours=True)
        options = replace(options, managing_resource_is_gone=not is_there)
    if was_ours:
        return replace(options, adopt=True) if entry.get("adopted") else replace(options, known_as_ours=True)
    return options


def _rivals(resource: Document, name: str, objects: Lookup) -> list[Document]:
    namespace, (prefix, _, ordinal) = namespace_of(resource), name.rpartition("-")
    candidates = objects.by_index(MANAGED_SERVICE, namespace, indexes.claims(name))
    if ordinal.isdecimal():
        candidates += objects.by_index(MANAGED_SERVICE, namespace, indexes.claims_ordinals(prefix))
    return [
        other
        for other in candidates
        if name_of(other) != name_of(resource)
        and not get_nested(other.body, "metadata", "deletionTimestamp")
        and _claims(other, name, objects)
    ]


def _claims(resource: Document, name: str, objects: Lookup) -> bool:
    try:
        return name in _pods_by_service(resource, objects)
    except InvalidInput:
        return bool(status_entry(resource.body, name))


def _rank(resource: KubeObject, holder: ManagedBy | None, objects: Lookup) -> tuple[str, bool, bool, int, str]:
    metadata = resource["metadata"]
    stored = objects.stored(MANAGED_SERVICE, metadata["namespace"], metadata["name"])
    return precedence_key(
        stored or {"metadata": {"name": metadata["name"]}},
        NAME_CONFLICT,
        holds=holder == ManagedBy(MANAGED_SERVICE.name, metadata["name"]),
    )


def _deletion_policy(spec: Json, live: Service | None, options: PlanOptions) -> str:
    if policy := spec.get("deletionPolicy"):
        return str(policy)
    record = record_or_none(live)
    is_continued = record and (record.managed_by == options.managed_by or options.known_as_ours)
    is_adopted = record.adopted if record and is_continued else live and not options.known_as_ours
    return "Orphan" if is_adopted else "Delete"
