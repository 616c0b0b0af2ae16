"""The Service that a ManagedService follows, and what it takes from it."""

from moorline.engine.compose.layer import Layer
from moorline.engine.service import ports
from moorline.engine.service.fields import type_of
from moorline.engine.service.record import FOLLOW_LAYER, NOBODY, ManagedBy, managing_resource
from moorline.engine.service.types import SERVICE, ServicePort, as_service
from moorline.manifest.documents import Document
from moorline.meta.errors import InvalidInput
from moorline.meta.kinds import MANAGED_SERVICE
from moorline.meta.labels import selector_text
from moorline.meta.paths import KubeObject, get_nested
from moorline.resources.lookup import Lookup, NotFound, Unresolved, layer_at, name_of, namespace_of, problem_at


def followed_by(resource: Document, objects: Lookup, own_names: set[str]) -> Document | None:
    follow, namespace = get_nested(resource.body, "spec", "follow"), namespace_of(resource)
    if not follow and get_nested(resource.body, "spec", "followPorts"):
        raise InvalidInput(
            [problem_at(resource, ("spec", "followPorts"), "needs spec.follow; add that, or remove this")]
        )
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
            if name_of(candidate) not in own_names
            and managing_resource(as_service(candidate.body)) != ManagedBy.of(resource.body)
        ]
        wanted = f"labelled {selector_text(labels)}"
    if not found:
        message = f"no Service {wanted} was found in namespace {namespace}"
        raise NotFound("FollowedNotFound", problem_at(resource, keys, message), "create it, or correct the reference")
    if len(found) > 1:
        message = f"{len(found)} Services are {wanted} ({', '.join(map(name_of, found[:5]))}); add a label, or use name"
        raise Unresolved("FollowedAmbiguous", problem_at(resource, keys, message))
    if _leads_back(resource, name_of(found[0]), objects):
        message = f"Service {name_of(found[0])} comes from this resource, directly or through others; follow another"
        raise InvalidInput([problem_at(resource, keys, message)])
    return found[0]


def _leads_back(resource: Document, first: str, objects: Lookup) -> bool:
    """Followers in a circle would mirror each other's endpoints without end."""
    namespace, names = namespace_of(resource), [first]
    for name in names:
        managed_by = managing_resource(objects.stored(SERVICE, namespace, name)) or NOBODY
        if managed_by == ManagedBy.of(resource.body):
            return True
        kind, manager_name = managed_by
        if kind == MANAGED_SERVICE.name and (other := objects.get(MANAGED_SERVICE, namespace, manager_name)):
            follow = get_nested(other.body, "spec", "follow") or {}
            labelled = objects.find(SERVICE, namespace, follow["matchLabels"]) if follow.get("matchLabels") else ()
            mirrored = (entry.get("mirrors") for entry in get_nested(other.body, "status", "services") or ())
            names += set(filter(None, (follow.get("name"), *map(name_of, labelled), *mirrored))).difference(names)
    return False


def follow_layers(resource: Document, followed: Document | None) -> list[Layer]:
    if followed is None:
        return []
    spec = as_service(followed.body).get("spec") or {}
    if type_of(spec) == "ExternalName":
        message = f"Service {name_of(followed)} is an ExternalName, and has no endpoints to follow; name another"
        raise Unresolved("FollowedIsExternalName", problem_at(resource, ("spec", "follow"), message))
    chosen = _chosen_ports(resource, followed, spec.get("ports") or [])
    listed = [{key: value for key, value in port.items() if key != "nodePort"} for port in chosen]
    for port in listed:
        # Stated, so that a template can renumber the port and still reach the pods.
        port["targetPort"] = port.get("targetPort") or port.get("port")
        port["protocol"] = port.get("protocol") or "TCP"
    return [layer_at(followed, (), {"spec": {"selector": spec.get("selector"), "ports": listed}}, FOLLOW_LAYER)]


def _chosen_ports(resource: Document, followed: Document, theirs: list[ServicePort]) -> list[ServicePort]:
    mentions = [ports.from_label(label) for label in get_nested(resource.body, "spec", "followPorts") or ()]
    for index, mention in enumerate(mentions):
        if not any(ports.is_named_by(port, mention) for port in theirs):
            known = ", ".join(map(ports.label, theirs)) or "none"
            message = f"Service {name_of(followed)} has no port {ports.label(mention)}; it has {known}"
            raise Unresolved("FollowedPortNotFound", problem_at(resource, ("spec", "followPorts", index), message))
    return [port for port in theirs if not mentions or any(ports.is_named_by(port, each) for each in mentions)]


def followed_labels(resource: KubeObject) -> str:
    """Empty unless it follows by labels. A failover can move those to another Service."""
    return selector_text(labels) if (labels := get_nested(resource, "spec", "follow", "matchLabels")) else ""
