"""The EndpointSlices that give a follower the endpoints of a selector-less Service."""

from collections.abc import Iterator

from moorline.engine.service import ports
from moorline.engine.service.allocations import family_of
from moorline.engine.service.types import Service, ServicePort
from moorline.meta.kinds import ENDPOINT_SLICE, ENDPOINTS
from moorline.meta.labels import SERVICE_NAME_LABEL
from moorline.meta.names import stable_hash
from moorline.meta.paths import Json, get_nested
from moorline.meta.store import key_of
from moorline.resources.lookup import Lookup

MANAGED_BY_LABEL = "endpointslice.kubernetes.io/managed-by"
US = "moorline.dev"
# Their slices only repeat a selector or an Endpoints object.
KUBERNETES_MANAGERS = ("endpointslice-controller.k8s.io", "endpointslicemirroring-controller.k8s.io")

_SKIP_MIRROR = "endpointslice.kubernetes.io/skip-mirror"
_SLICE_SIZE = 1000


def own_slices(follower: Service, objects: Lookup) -> dict[str, Json]:
    namespace, name = key_of(follower)
    found = objects.find(ENDPOINT_SLICE, namespace, {SERVICE_NAME_LABEL: name, MANAGED_BY_LABEL: US})
    return {key_of(document.body)[1]: document.body for document in found}


def wanted_slices(follower: Service, followed: Service, objects: Lookup) -> dict[str, Json]:
    namespace, name = key_of(follower)
    owner = {
        "apiVersion": "v1",
        "kind": "Service",
        "name": name,
        "uid": follower["metadata"]["uid"],
        "controller": True,
    }
    wanted = {}
    for origin, family, endpoints, slice_ports in _endpoint_groups(followed, objects):
        slice_name = f"{name}-{stable_hash(f'{origin}/{family}')}"
        labels = {SERVICE_NAME_LABEL: name, MANAGED_BY_LABEL: US}
        wanted[slice_name] = {
            "apiVersion": ENDPOINT_SLICE.api_version(),
            "kind": ENDPOINT_SLICE.name,
            "metadata": {"name": slice_name, "namespace": namespace, "labels": labels, "ownerReferences": [owner]},
            "addressType": family,
            "endpoints": endpoints,
            "ports": _ports_for(follower, followed, slice_ports),
        }
    return wanted


def is_same_slice(live: Json, wanted: Json) -> bool:
    same_content = all((live.get(key) or []) == wanted[key] for key in ("endpoints", "ports"))
    return same_content and live["metadata"].get("ownerReferences") == wanted["metadata"]["ownerReferences"]


def has_endpoints_of_its_own(follower: Service, objects: Lookup) -> bool:
    """Kubernetes leaves them behind when a Service loses its selector, and they would still get traffic."""
    return bool(get_nested(objects.stored(ENDPOINTS, *key_of(follower)), "subsets"))


def _endpoint_groups(followed: Service, objects: Lookup) -> Iterator[tuple[str, str, list[Json], list[Json]]]:
    """Endpoints is read itself, and not its mirror, which is later and may be switched off."""
    namespace, name = key_of(followed)
    classic = objects.stored(ENDPOINTS, namespace, name)
    if get_nested(classic, "metadata", "labels", _SKIP_MIRROR) != "true":
        for index, subset in enumerate(get_nested(classic, "subsets") or ()):
            by_family: dict[str, list[Json]] = {}
            for key, is_ready in (("addresses", True), ("notReadyAddresses", False)):
                for address in subset.get(key, ()):
                    extras = {k: address[k] for k in ("hostname", "nodeName", "targetRef") if k in address}
                    endpoint = {"addresses": [address["ip"]], "conditions": {"ready": is_ready}, **extras}
                    by_family.setdefault(family_of(address["ip"]), []).append(endpoint)
            for family, endpoints in by_family.items():
                for start in range(0, len(endpoints), _SLICE_SIZE):
                    yield f"{index}/{start}", family, endpoints[start : start + _SLICE_SIZE], subset.get("ports", [])
    for document in objects.find(ENDPOINT_SLICE, namespace, {SERVICE_NAME_LABEL: name}):
        body = document.body
        if get_nested(body, "metadata", "labels", MANAGED_BY_LABEL) not in KUBERNETES_MANAGERS:
            endpoints = [{k: v for k, v in e.items() if k != "deprecatedTopology"} for e in body.get("endpoints") or ()]
            yield key_of(body)[1], body["addressType"], endpoints, body.get("ports") or []


def _ports_for(follower: Service, followed: Service, slice_ports: list[Json]) -> list[Json]:
    """A slice's ports pair with its Service's by name, so they follow a template's renames and additions."""
    ours, theirs = follower["spec"].get("ports", []), followed["spec"].get("ports", [])
    found = []
    for port, index in zip(ours, _counterparts(ours, theirs), strict=True):
        number = port.get("targetPort")
        if index is not None and (number == theirs[index].get("targetPort") or isinstance(number, str)):
            number = _endpoint_port(theirs[index], theirs, slice_ports)
        if isinstance(number, int):
            extras = {"appProtocol": port["appProtocol"]} if "appProtocol" in port else {}
            found.append({"name": port.get("name", ""), "protocol": ports.key(port)[1], "port": number, **extras})
    return found


def _counterparts(ours: list[ServicePort], theirs: list[ServicePort]) -> list[int | None]:
    """A port that has both a new name and a new number still has the target port that it was given."""
    matches = ports.match(ours, theirs)
    for place, port in enumerate(ours):
        if matches[place] is None:
            target = port.get("targetPort")
            alike = (i for i, other in enumerate(theirs) if _target(other) == _target(port))
            matches[place] = next((i for i in alike if i not in matches or isinstance(target, str)), None)
    return matches


def _target(port: ServicePort) -> tuple[object, str]:
    return port.get("targetPort"), ports.key(port)[1]


def _endpoint_port(port: ServicePort, theirs: list[ServicePort], slice_ports: list[Json]) -> int | None:
    """By name. Where the followed port was renamed and its endpoints were not, by what it points at."""
    names = {other.get("name", "") for other in theirs}
    protocol, target = ports.key(port)[1], port.get("targetPort")
    named = (each for each in slice_ports if each.get("name", "") == port.get("name", ""))
    unclaimed = (
        each
        for each in slice_ports
        if each.get("name", "") not in names and each.get("protocol", ports.DEFAULT_PROTOCOL) == protocol
        if target in (each.get("port"), each.get("name"))
    )
    return (next(named, None) or next(unclaimed, {})).get("port")
