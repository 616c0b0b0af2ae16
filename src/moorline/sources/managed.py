"""A ManagedService's Services, for the operator and for the command line's preview alike."""

from dataclasses import dataclass, replace

from moorline.engine.compose import compose
from moorline.engine.desired import Desired
from moorline.engine.errors import InvalidInput
from moorline.engine.fields import SELECTOR, type_of
from moorline.engine.kinds import MANAGED_SERVICE, SERVICE, STATEFUL_SET
from moorline.engine.layer import Layer
from moorline.engine.names import fit_name
from moorline.engine.paths import Json, dig
from moorline.engine.record import operator_keeper, record_or_none
from moorline.engine.rules import Rules
from moorline.engine.selectors import selector_text
from moorline.sources import tags
from moorline.sources.documents import Document
from moorline.sources.seniority import seniority
from moorline.sources.source import Lookup, Unresolved, layer_at, name_of, namespace_of, problem_at, subject_of
from moorline.sources.templates import checked_paths, upper_layers

POD_NAME_LABEL = "statefulset.kubernetes.io/pod-name"
NAME_CONFLICT = "NameConflict"
FOLLOW_LAYER = "follow"
_MOST_REPLICAS = 2000


@dataclass(frozen=True, slots=True)
class Kept:
    """One Service that the operator keeps, and on what terms."""

    desired: Desired
    rules: Rules
    live: Json | None


@dataclass(frozen=True, slots=True)
class Keeping:
    services: list[Kept]
    # Services that the resource made and no longer wants: those to delete, and those to let go of.
    obsolete: list[Json]
    released: list[Json]
    followed: Json | None = None


def keeping_of(resource: Document, objects: Lookup) -> Keeping:
    """Raises InvalidInput, or its kind Unresolved, when the Services cannot be known."""
    spec, namespace, keeper = resource.body.get("spec") or {}, namespace_of(resource), subject_of(resource)
    stored = objects.stored(MANAGED_SERVICE, namespace, name_of(resource))
    rules = Rules(
        keeper,
        allow_replace=spec.get("replace") == "IfRequired",
        adopt=bool(spec.get("adopt")),
        cede=checked_paths(resource, ("spec", "cede")),
    )
    pods = _pods_by_service(resource, objects)
    followed = _followed(resource, objects, set(pods))
    layers = [*_follow_layers(resource, followed), *upper_layers(resource, objects)]
    if spec.get("perPod"):
        _check_shareable(resource, compose(*layers, server_judges=True), len(pods))

    services = []
    for name, pod in pods.items():
        live = objects.stored(SERVICE, namespace, name)
        own_rules = _terms(resource, stored, name, live, rules, objects)
        metadata: Json = {"name": name, "namespace": namespace}
        if stored and _deletion_policy(spec, live, own_rules) == "Delete":
            metadata["ownerReferences"] = [owner_reference(stored, live)]
        own = [*layers, layer_at(resource, (), {"metadata": metadata}, "owner")]
        if pod:
            own.append(_pod_layer(resource, layers, pod))
        services.append(Kept(compose(*own, server_judges=True), own_rules, live))

    made = (found.body for found in objects.tagged(SERVICE, namespace, tags.kept_by(keeper)))
    unwanted = [service for service in made if service["metadata"]["name"] not in pods]
    may_delete = spec.get("deletionPolicy") != "Orphan"
    obsolete = [service for service in unwanted if may_delete and is_owned_by(service, stored)]
    released = [service for service in unwanted if service not in obsolete]
    return Keeping(services, obsolete, released, followed.body if followed else None)


def is_owned_by(obj: Json | None, owner: Json | None) -> bool:
    uid = dig(owner, "metadata", "uid")
    return bool(uid) and any(entry.get("uid") == uid for entry in dig(obj, "metadata", "ownerReferences") or ())


def owner_reference(owner: Json, owned: Json | None = None) -> Json:
    """As the controller, unless the object has another one: the server allows a single controller."""
    reference = {key: owner[key] for key in ("apiVersion", "kind")}
    reference |= {key: owner["metadata"][key] for key in ("name", "uid")}
    others = dig(owned, "metadata", "ownerReferences") or ()
    if not any(entry.get("controller") and entry.get("uid") != reference["uid"] for entry in others):
        reference["controller"] = True
    return reference


def status_entry(resource: Json | None, service_name: str) -> Json:
    entries = dig(resource, "status", "services") or ()
    return next((entry for entry in entries if entry.get("name") == service_name), {})


def _pods_by_service(resource: Document, objects: Lookup) -> dict[str, Json | None]:
    """Each Service's name, with its pod's labels under perPod."""
    stem = dig(resource.body, "spec", "serviceName") or name_of(resource)
    set_name = dig(resource.body, "spec", "perPod", "statefulSet")
    if not set_name:
        return {fit_name(stem): None}
    keys = ("spec", "perPod", "statefulSet")
    found = objects.get(STATEFUL_SET, namespace_of(resource), set_name)
    if found is None:
        message = f"StatefulSet {set_name} was not found; create it, or correct the name"
        raise Unresolved("StatefulSetNotFound", problem_at(resource, keys, message))
    first, count = dig(found.body, "spec", "ordinals", "start") or 0, dig(found.body, "spec", "replicas")
    count = 1 if count is None else count
    labels = dig(found.body, "spec", "selector", "matchLabels") or {}
    if type(first) is not int or type(count) is not int or count > _MOST_REPLICAS or not isinstance(labels, dict):
        message = f"StatefulSet {set_name} needs a valid selector and at most {_MOST_REPLICAS} replicas"
        raise InvalidInput([problem_at(resource, keys, message)])
    return {fit_name(stem, f"-{i}"): labels | {POD_NAME_LABEL: f"{set_name}-{i}"} for i in range(first, first + count)}


def _pod_layer(resource: Document, below: list[Layer], pod_labels: Json) -> Layer:
    """A followed selector is left out: with a role in it, only one pod's Service would ever have an endpoint."""
    chosen = compose(*below, server_judges=True).fields.get(SELECTOR)
    if chosen and chosen.layer.name != FOLLOW_LAYER:
        pod_labels = chosen.value | {POD_NAME_LABEL: pod_labels[POD_NAME_LABEL]}
    return layer_at(resource, ("spec", "perPod"), {"spec": {"selector": pod_labels}}, "perPod")


def _check_shareable(resource: Document, shared: Desired, replicas: int) -> None:
    if replicas > 1 and (pinned := shared.pinned()):
        message = f"{replicas} Services cannot share {', '.join(sorted(map(str, pinned)))}; leave it to be allocated"
        raise InvalidInput([problem_at(resource, ("spec", "perPod"), message)])


def _followed(resource: Document, objects: Lookup, own_names: set[str]) -> Document | None:
    follow, namespace = dig(resource.body, "spec", "follow"), namespace_of(resource)
    if not follow:
        return None
    keys = ("spec", "follow")
    if name := follow.get("name"):
        if name in own_names:
            message = f"a Service cannot follow itself; set spec.serviceName to something other than {name}"
            raise InvalidInput([problem_at(resource, keys, message)])
        found = list(filter(None, [objects.get(SERVICE, namespace, name)]))
        wanted = f"named {name}"
    else:
        labels = follow.get("matchLabels") or {}
        found = [
            candidate
            for candidate in objects.find(SERVICE, namespace, labels)
            if name_of(candidate) not in own_names and operator_keeper(candidate.body) != subject_of(resource)
        ]
        wanted = f"labelled {selector_text(labels)}"
    if not found:
        message = f"namespace {namespace} has no Service {wanted}; create it, or correct the reference"
        raise Unresolved("FollowedNotFound", problem_at(resource, keys, message))
    if len(found) > 1:
        message = f"{len(found)} Services are {wanted} ({', '.join(map(name_of, found[:5]))}); add a label, or use name"
        raise Unresolved("FollowedAmbiguous", problem_at(resource, keys, message))
    return found[0]


def _follow_layers(resource: Document, followed: Document | None) -> list[Layer]:
    if followed is None:
        return []
    spec = followed.body.get("spec") or {}
    if type_of(spec) == "ExternalName":
        message = f"Service {name_of(followed)} is an ExternalName, and has no endpoints to follow; name another"
        raise Unresolved("FollowedIsExternalName", problem_at(resource, ("spec", "follow"), message))
    listed = [{key: value for key, value in port.items() if key != "nodePort"} for port in spec.get("ports") or ()]
    for port in listed:
        # Stated, so that a template can renumber the port and still reach the pods.
        port["targetPort"] = port.get("targetPort") or port.get("port")
        port["protocol"] = port.get("protocol") or "TCP"
    return [layer_at(followed, (), {"spec": {"selector": spec.get("selector"), "ports": listed}}, FOLLOW_LAYER)]


def _terms(
    resource: Document, stored: Json | None, name: str, live: Json | None, rules: Rules, objects: Lookup
) -> Rules:
    holder = operator_keeper(live)
    for rival in _rivals(resource, name, objects):
        if _rank(rival.body, holder, objects) < _rank(resource.body, holder, objects):
            message = f"the older {subject_of(rival)} also claims Service {name}; choose another name"
            raise Unresolved(NAME_CONFLICT, problem_at(resource, ("spec", "serviceName"), message))
        if holder == subject_of(rival):
            return replace(rules, keeper_is_gone=True, known_as_ours=True)
    if holder and holder != rules.keeper and holder.startswith(f"{MANAGED_SERVICE.name}/"):
        is_there = objects.stored(MANAGED_SERVICE, namespace_of(resource), holder.partition("/")[2])
        rules = replace(rules, keeper_is_gone=not is_there)
    entry = status_entry(stored, name)
    if live and (is_owned_by(live, stored) or entry.get("uid") == live["metadata"].get("uid")):
        return replace(rules, adopt=True) if entry.get("adopted") else replace(rules, known_as_ours=True)
    return rules


def _rivals(resource: Document, name: str, objects: Lookup) -> list[Document]:
    namespace, (prefix, _, ordinal) = namespace_of(resource), name.rpartition("-")
    candidates = objects.tagged(MANAGED_SERVICE, namespace, tags.claims(name))
    if ordinal.isdecimal():
        candidates += objects.tagged(MANAGED_SERVICE, namespace, tags.claims_ordinals(prefix))
    return [
        other
        for other in candidates
        if name_of(other) != name_of(resource)
        and not dig(other.body, "metadata", "deletionTimestamp")
        and _claims(other, name, objects)
    ]


def _claims(resource: Document, name: str, objects: Lookup) -> bool:
    try:
        return name in _pods_by_service(resource, objects)
    except InvalidInput:
        return bool(status_entry(resource.body, name))


def _rank(resource: Json, holder: str | None, objects: Lookup) -> tuple[str, bool, bool, int, str]:
    metadata = resource["metadata"]
    stored = objects.stored(MANAGED_SERVICE, metadata["namespace"], metadata["name"])
    return seniority(
        stored or {"metadata": {"name": metadata["name"]}},
        NAME_CONFLICT,
        holds=holder == f"{MANAGED_SERVICE.name}/{metadata['name']}",
    )


def _deletion_policy(spec: Json, live: Json | None, rules: Rules) -> str:
    if policy := spec.get("deletionPolicy"):
        return str(policy)
    record = record_or_none(live)
    is_adopted = record.adopted if record and record.keeper == rules.keeper else live and not rules.known_as_ours
    return "Orphan" if is_adopted else "Delete"
