"""When the old Service of a rename goes, and what it leads to until then. No I/O."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import cast

from moorline.engine.service.fields import SELECTOR, type_of
from moorline.engine.service.record import FOLLOW_LAYER, record_or_none
from moorline.engine.service.types import Service
from moorline.meta.labels import SERVICE_NAME_LABEL
from moorline.meta.paths import Json, get_nested
from moorline.operator.common.service_status import service_entry, without_empty
from moorline.operator.common.waits import awaiting_deletion
from moorline.operator.runtime.conditions import Awaited, ReconcileResult, requeued_by, timestamp
from moorline.resources.moves import Move
from moorline.resources.schemas import duration_seconds
from moorline.resources.status import ManagedEntry, Retiring, WaitEntry, seconds_since

RETIRING = "Retiring"
AWAITING_ENDPOINTS = "AwaitingEndpoints"
# Kubernetes' own EndpointSlices are not watched, so they are read this often: at first, and when there is no hurry.
POLL_SECONDS = 1.0
SLOW_POLL_SECONDS = 10.0


@dataclass(frozen=True, slots=True)
class Step:
    """What to do about one old Service now."""

    retiring: Retiring  # for its status entry
    message: str  # for the Retiring condition
    delete: bool = False
    requeue_after: float | None = None


def next_step(move: Move, now: datetime, *, is_served: bool) -> Step:
    """`is_served` says that every successor has its address and ready endpoints now."""
    successor, subject = move.successors[0], f"service/{move.name}"
    if move.is_terminating:
        return Step(Retiring(successor=successor), awaiting_deletion(move.old).message + _notes(move))
    since = move.serving_since if seconds_since(move.serving_since, now) is not None else ""
    if not (since or is_served):
        return Step(Retiring(successor=successor), f"{subject} {move.condition}{_notes(move)}")
    since, period = since or timestamp(now), duration_seconds(move.retire_after)
    left = period - (seconds_since(since, now) or 0) if period else 0
    retiring = Retiring(successor=successor, since=since, until=_after(since, period))
    if not is_served:
        return Step(
            retiring,
            f"{subject} is not {move.fate} while service/{successor} does not serve{_notes(move)}",
        )
    message = f"{subject} is {move.fate} at {retiring['until']}, since service/{successor} serves{_notes(move)}"
    return Step(retiring, message, delete=left <= 0, requeue_after=min(left, SLOW_POLL_SECONDS) if left > 0 else None)


def _after(since: str, seconds: float) -> str:
    try:
        return timestamp(datetime.fromisoformat(since) + timedelta(seconds=seconds))
    except OverflowError:
        return since  # Someone has edited the status.


def _notes(move: Move) -> str:
    numbers = ", ".join(map(str, sorted(move.node_ports)))
    pins = f"; once it has gone, service/{move.successors[0]} gets node port {numbers}" if numbers else ""
    return pins + move.alarm


def held_back(move: Move, successor: str) -> ReconcileResult:
    """For a successor that cannot be written while the old Service exists."""
    if move.is_terminating:
        return awaiting_deletion(move.old)
    return ReconcileResult("stalled", "HeldByOldService", f"service/{successor}: {move.refusal}")


def needs_endpoints(service: Service) -> bool:
    return type_of(service["spec"]) != "ExternalName"


def ports_not_served(new: Service, old: Service, slices: Sequence[Json]) -> list[str] | None:
    """None if the new Service serves, and empty if it has no ready endpoint at all.

    A port that has no endpoint on the old Service either is no reason to wait.
    """
    served = _served_ports(new, slices)
    if not served:
        return []
    unserved_before = {port.get("name") or "" for port in old["spec"].get("ports", ())} - _served_ports(old, slices)
    wanted = (port.get("name") or "" for port in new["spec"].get("ports", ()))
    return [name for name in wanted if name not in served | unserved_before] or None


def _served_ports(service: Service, slices: Iterable[Json]) -> set[str]:
    """By name. A named targetPort that no pod has leaves its port out of the slices."""
    ready = [
        each
        for each in slices
        if _is_slice_of(service, each)
        and any(get_nested(endpoint, "conditions", "ready") is not False for endpoint in each.get("endpoints") or ())
    ]
    if ready and not service["spec"].get("ports"):
        return {""}
    return {port.get("name") or "" for each in ready for port in each.get("ports") or ()}


def _is_slice_of(service: Service, endpoint_slice: Json) -> bool:
    """The slices of an earlier Service of this name stay until the garbage collector gets to them."""
    metadata, ours = endpoint_slice["metadata"], service["metadata"]
    owners = [owner["uid"] for owner in metadata.get("ownerReferences") or () if owner["kind"] == "Service"]
    is_named = get_nested(metadata, "labels", SERVICE_NAME_LABEL) == ours["name"]
    return is_named and (not owners or ours["uid"] in owners)


def awaiting_endpoints(name: str, old_name: str, declaration: str, ports: Sequence[str]) -> ReconcileResult:
    which = f" for port {', '.join(ports)}" if any(ports) else ""
    message = f"service/{name} has no ready endpoint{which}, so the old service/{old_name} stays"
    way_out = "Check its selector, its ports and its pods. Or change the name back, or delete the old Service yourself"
    return ReconcileResult("reconciling", AWAITING_ENDPOINTS, message, awaited=Awaited(name, way_out, declaration))


def with_next_poll(result: ReconcileResult, times: Iterable[float], waits: Iterable[WaitEntry]) -> ReconcileResult:
    """`times` are those of the Steps."""
    polls = (
        SLOW_POLL_SECONDS if w.get("timedOut") else POLL_SECONDS for w in waits if w.get("reason") == AWAITING_ENDPOINTS
    )
    return requeued_by(result, *times, *polls)


def retiring_warning(messages: Sequence[str] | None, retiring: Sequence[ManagedEntry]) -> dict[str, str]:
    """The Retiring condition. `messages` is None if the reconcile did not get as far as the old Services."""
    if messages is None:
        why = "is not deleted while the resource is suspended or cannot be reconciled"
        messages = [f"service/{entry['name']} {why}" for entry in retiring]
    more = f" (and {len(messages) - 1} more)" if len(messages) > 1 else ""
    return {RETIRING: messages[0] + more} if messages else {}


def retiring_entry(move: Move, previous: ManagedEntry, followed: Service | None, labels: str = "") -> ManagedEntry:
    """The old Service stays with the `follow` that it had. `labels` are those by which `followed` was found."""
    follows = previous.get("follows") or previous.get("mirrors")
    if not follows and followed and not previous.get("retiring"):
        # Its entry is from before entries named the followed Service.
        record, selector = record_or_none(move.old), get_nested(move.old, *SELECTOR)
        if record and record.declared.get(SELECTOR) == FOLLOW_LAYER and selector == get_nested(followed, *SELECTOR):
            follows = followed["metadata"]["name"]
    is_same = get_nested(previous, "retiring", "successor") == move.successors[0]
    if followed and labels and labels == previous.get("followsLabels"):
        follows = followed["metadata"]["name"]
    is_by_labels = followed is not None and follows == followed["metadata"]["name"] and not previous.get("retiring")
    entry: ManagedEntry = {
        **cast(ManagedEntry, service_entry(move.old)),
        "follows": follows or "",
        "followsLabels": previous.get("followsLabels", labels if is_by_labels else ""),
        "orphaned": move.is_orphaned,
        "mirrors": previous.get("mirrors", ""),
        "retiring": previous["retiring"] if is_same else Retiring(successor=move.successors[0]),
    }
    return without_empty(entry)
