"""For the operator: what an Expose request does to its stored Cluster, and how far the Services have followed."""

from typing import Any

from moorline.engine.loadbalancer.addresses import address_shortfall
from moorline.engine.service.record import ManagedBy, managing_resource
from moorline.engine.service.types import SERVICE
from moorline.manifest.documents import Document
from moorline.meta.objects import is_owned_by
from moorline.meta.paths import Json, get_nested
from moorline.resources.lookup import Lookup, desired_of, name_of, namespace_of, subject_of
from moorline.upstream.derive import derive, operators_plan
from moorline.upstream.kubeblocks import expose as expose
from moorline.upstream.kubeblocks.source import SOURCE, entry_services
from moorline.upstream.setting import values_of
from moorline.upstream.source import Declaration


def entries_after(request: Document, objects: Lookup) -> list[Json] | None:
    """The Cluster's `spec.services` with the request carried out, or None if they already say so.

    Raises InvalidInput for a request that would leave the Cluster invalid, and Unresolved for a missing object.
    """
    cluster = expose.cluster_of(request, objects)
    entries = expose.entries_of(cluster)
    before = values_of(entries)
    for step in expose.steps_of(request):
        expose.carry_out(step, entries, cluster, objects)
        for service in entry_services(request, cluster, entries[step.key], objects) if step.enables else ():
            desired_of(request, service.layers)
    after = values_of(entries)
    if after.keys() == before.keys() and _is_within(after, before):
        return None
    listed = [{key: value for key, value in entry.items() if value != {}} for entry in after.values()]
    derive(SOURCE, Document(cluster.body | {"spec": cluster.body["spec"] | {"services": listed}}), objects)
    return listed


def _is_within(wanted: Any, stored: Any, key: str = "") -> bool:
    """Equal, but for the fields that the server may have filled in."""
    if isinstance(wanted, dict) and isinstance(stored, dict) and key not in ("annotations", "selector"):
        return all(_is_within(item, stored.get(name), name) for name, item in wanted.items())
    return bool(wanted == stored or (key == "ports" and _with_protocols(wanted) == _with_protocols(stored)))


def _with_protocols(ports: list[Json] | None) -> list[Json]:
    return [{"protocol": "TCP"} | port for port in ports or ()]


def awaited(request: Document, objects: Lookup, server: tuple[int, int]) -> list[str | None]:
    """For each of the request's Services, what is still missing, or None."""
    cluster = expose.cluster_of(request, objects)
    entries = expose.entries_of(cluster)
    wanted = {service.name for service in derive(SOURCE, cluster, objects).services}
    unwanted = [each for each in SOURCE.services_of(cluster, objects) if each["metadata"]["name"] not in wanted]
    found: list[str | None] = []
    for step in expose.steps_of(request):
        if step.enables:
            services = entry_services(cluster, cluster, entries[step.key], objects)
            missing = [_shortfall(cluster, service, objects, server) for service in services]
        else:
            # With its entry gone, a Service under another serviceName is known only as one that is left over.
            missing = [
                f"service/{each['metadata']['name']} is still there"
                for each in unwanted
                if each["metadata"]["name"] == f"{name_of(cluster)}-{step.key}"
                or (managing_resource(each) == ManagedBy.of(cluster.body) and is_owned_by(each, cluster.body))
            ]
        found.append(next(filter(None, missing), None))
    return found


def _shortfall(cluster: Document, service: Declaration, objects: Lookup, server: tuple[int, int]) -> str | None:
    live, subject = objects.stored(SERVICE, namespace_of(cluster), service.name), f"service/{service.name}"
    is_managed = live is not None and managing_resource(live) == ManagedBy.of(cluster.body)
    if live is None or not is_managed or operators_plan(desired_of(cluster, service.layers), live, server).differs:
        return f"{subject} is not yet as asked; if that lasts, the Events of {subject_of(cluster)} say why"
    shortfall = address_shortfall(live)
    return f"{subject}: {shortfall}" if shortfall else None


def is_behind_another(request: Document, objects: Lookup) -> bool:
    """Whether an earlier request for the same Cluster has yet to make its edit."""
    spec = request.body["spec"]
    if spec.get("force") is True and spec.get("enqueueOnForce") is not True:
        return False
    for peer in expose.requests_for(expose.cluster_reference(request).text(), namespace_of(request), objects):
        if peer.body["metadata"]["uid"] == request.body["metadata"]["uid"]:
            break
        is_leaving = get_nested(peer.body, "metadata", "deletionTimestamp")
        if get_nested(peer.body, "status", "phase") in (None, "Pending") and not is_leaving:
            return True
    return False
