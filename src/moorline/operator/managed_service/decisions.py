"""What a ManagedService's status says of each Service, and which endpoints are mirrored. No I/O."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import cast

from moorline.engine.service.consequences import assess
from moorline.engine.service.fields import SELECTOR
from moorline.engine.service.normalize import writable_copy
from moorline.engine.service.record import FOLLOW_LAYER, RECORD_PATH, ManagedBy, managing_resource, record_or_none
from moorline.engine.service.types import SERVICE, Service, as_service
from moorline.meta.labels import SERVICE_NAME_LABEL
from moorline.meta.objects import condition
from moorline.meta.paths import Json, KubeObject, covers, get_nested, set_nested
from moorline.meta.store import key_of
from moorline.operator.common.apply_policy import ApplyResult
from moorline.operator.common.obsolete import is_established
from moorline.operator.common.ready_pods import PodCheck
from moorline.operator.common.service_status import service_entry, without_empty
from moorline.operator.runtime.conditions import ReconcileResult
from moorline.resources import endpoint_mirror
from moorline.resources.lookup import Lookup
from moorline.resources.moves import ServiceRequest
from moorline.resources.override.own_pins import pinned_paths
from moorline.resources.status import ManagedEntry


@dataclass(frozen=True, slots=True)
class Mirror:
    """Give `follower` the endpoints of `followed`, or with None, remove the mirrored ones."""

    follower: Service
    followed: Service | None


@dataclass(frozen=True, slots=True)
class SliceChanges:
    """The writes of EndpointSlices that a Mirror takes."""

    delete: list[Json]
    put: list[tuple[Json, Json | None]]  # the wanted slice, and the live one
    addresses: list[str]  # where the follower leads afterwards


def stored_entries(resource: KubeObject) -> dict[str, ManagedEntry]:
    return {entry["name"]: entry for entry in get_nested(resource, "status", "services") or () if "name" in entry}


def entry_after(
    request: ServiceRequest,
    applied: ApplyResult,
    previous: ManagedEntry,
    pods: PodCheck,
    followed: Service | None = None,
    labels: str = "",
) -> ManagedEntry | None:
    """None leaves the previous entry: the Service has gone, is someone else's, or is being replaced."""
    service, record = applied.service, record_or_none(applied.service)
    if service is None or record is None or record.managed_by != request.options.managed_by or record.checkpoint:
        return None
    entry: ManagedEntry = {
        **cast(ManagedEntry, service_entry(service)),
        "failedReplacement": applied.failed_replacement or "",
        "awaitsPods": pods.awaits_pods(service, previous, "spec.selector" in applied.changed or not previous),
        "adopted": record.adopted,
        "mirrors": previous.get("mirrors", ""),
    }
    entry["follows"], entry["followsLabels"] = _selector_source(request, applied, previous, followed, labels)
    return without_empty(entry)


def _selector_source(
    request: ServiceRequest, applied: ApplyResult, previous: ManagedEntry, followed: Service | None, labels: str
) -> tuple[str, str]:
    """Noted with a write of the Service, so that an upgrade of the operator writes no status."""
    is_held_up = applied.result.state == "stalled" and "spec.selector" not in applied.changed
    if is_held_up or not (applied.changed or previous.get("follows")):
        return previous.get("follows", ""), previous.get("followsLabels", "")
    return (followed["metadata"]["name"], labels) if followed and _takes_selector(request, followed) else ("", "")


def is_failover(request: ServiceRequest, previous: ManagedEntry, followed: Service, labels: str) -> bool:
    """An edit of `follow` is none: its selector alone could put other pods behind the old ports and ranges."""
    if follows := previous.get("follows"):
        return follows == followed["metadata"]["name"] or (bool(labels) and labels == previous.get("followsLabels"))
    # The entry does not say what was followed, so the selector must at least not go ahead of a restriction.
    return not any(
        risk.code == "widens-access" for risk in assess(as_service(request.desired.service), request.live).risks
    )


def _takes_selector(request: ServiceRequest, followed: Service) -> bool:
    if covers(request.options.cede, SELECTOR):
        return False
    declared = request.desired.fields.get(SELECTOR)
    return declared.layer.name == FOLLOW_LAYER if declared else not followed["spec"].get("selector")


def with_followed_selector(request: ServiceRequest, applied: ApplyResult, followed: Service | None) -> Service | None:
    """What to write to a follower that a failover has not reached, because it cannot be written as declared."""
    service = applied.service
    # After ChangedByAdmission the selector has been sent, and would only be changed again.
    if applied.result.state == "ready" or applied.result.reason == "ChangedByAdmission":
        return None
    if not (service and followed and _takes_selector(request, followed) and is_established(request, service)):
        return None
    record, selector = record_or_none(service), followed["spec"].get("selector") or None
    if record is None or selector == (service["spec"].get("selector") or None) or SELECTOR in pinned_paths(service):
        return None
    # The record has to say whose the selector is, or a later write would not remove it.
    declared = {path: layer for path, layer in record.declared.items() if path != SELECTOR}
    if selector:
        declared = record.declared | {SELECTOR: FOLLOW_LAYER}
    elif SELECTOR not in record.declared:
        return None  # It is another writer's.
    changed = writable_copy(service)
    set_nested(changed, SELECTOR, selector)
    set_nested(changed, RECORD_PATH, replace(record, declared=declared).encode())
    return changed


def with_first_cause(resource: KubeObject, applied: ApplyResult, previous: ManagedEntry) -> ReconcileResult:
    """A restart forgets why a replacement was rolled back, and the status still says it."""
    stored = condition(resource, "Stalled")
    is_known = applied.failed_replacement and applied.failed_replacement == previous.get("failedReplacement")
    is_known = is_known and applied.result.reason == "ReplacementFailed"
    message = re.sub(r" \(and \d+ more\)$", "", stored.get("message", ""))
    if (
        is_known
        and stored.get("reason") == applied.result.reason
        and message.startswith(f"service/{previous['name']}:")
    ):
        return replace(applied.result, message=message)
    return applied.result


def mirror_after(applied: ApplyResult, followed: Service | None, previous: ManagedEntry) -> Mirror | None:
    """None leaves the EndpointSlices alone. While the Service is Stalled, `last_mirrors` sees to them."""
    service, was_mirrored = applied.service, bool(previous.get("mirrors"))
    if service is None or (was_mirrored and applied.result.state == "stalled"):
        return None
    if followed and not followed["spec"].get("selector") and not service["spec"].get("selector"):
        return Mirror(service, None if service["spec"]["type"] == "ExternalName" else followed)
    return Mirror(service, None) if was_mirrored else None


def last_mirrors(resource: Json, entries: Iterable[ManagedEntry], objects: Lookup) -> Iterator[Mirror]:
    """A broken declaration leaves its Services as they were, and a failover must still reach them."""
    namespace = key_of(resource)[0]
    for entry in entries:
        if not entry.get("mirrors"):
            continue
        follower, followed = (objects.stored(SERVICE, namespace, name) for name in (entry["name"], entry["mirrors"]))
        if follower is None or managing_resource(follower) != ManagedBy.of(resource):
            continue
        if follower["spec"].get("selector"):
            yield Mirror(follower, None)
        elif followed:
            yield Mirror(follower, followed)


def slice_changes(mirror: Mirror, objects: Lookup) -> SliceChanges:
    wanted = endpoint_mirror.wanted_slices(mirror.follower, mirror.followed, objects) if mirror.followed else {}
    live = endpoint_mirror.own_slices(mirror.follower, objects)
    return SliceChanges(
        [body for name, body in live.items() if name not in wanted],
        [
            (body, live.get(name))
            for name, body in wanted.items()
            if name not in live or not endpoint_mirror.is_same_slice(live[name], body)
        ],
        [address for body in wanted.values() for endpoint in body["endpoints"] for address in endpoint["addresses"]],
    )


def stale_endpoints(mirror: Mirror, objects: Lookup) -> ReconcileResult | None:
    """Stalled, if endpoints from the follower's old selector still get traffic."""
    if not (mirror.followed and endpoint_mirror.has_endpoints_of_its_own(mirror.follower, objects)):
        return None
    namespace, name = key_of(mirror.follower)
    message = (
        f"service/{name} still has endpoints from before it followed {key_of(mirror.followed)[1]}; remove them with "
        f"`kubectl -n {namespace} delete endpoints {name}` and `kubectl -n {namespace} delete endpointslices "
        f"-l {SERVICE_NAME_LABEL}={name},{endpoint_mirror.MANAGED_BY_LABEL}!={endpoint_mirror.US}`"
    )
    return ReconcileResult("stalled", "StaleEndpoints", message)
