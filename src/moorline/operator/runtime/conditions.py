"""Conditions as kstatus reads them: Ready unless Suspended, and the others only while true."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from moorline.meta.objects import Condition
from moorline.meta.paths import KubeObject, get_nested

LONGEST_MESSAGE = 4_000
_ORDER = ("ready", "paused", "reconciling", "stalled")
# What is missing may be on its way, as when a chart holds a database and a follower of that database's Service.
_MAY_YET_APPEAR = ("FollowedNotFound", "ProfileNotFound", "StatefulSetNotFound")


@dataclass(frozen=True, slots=True)
class Awaited:
    """Marks a result as a wait for someone else, which has a time limit."""

    service: str
    way_out: str  # what the user can do once the limit has passed
    declaration: str = ""  # a hash. The wait starts again when it changes.
    is_new: bool = False  # it starts now, whatever was awaited before
    is_background: bool = False  # the resource can be Ready until the limit


@dataclass(frozen=True, slots=True)
class ReconcileResult:
    """The state that a reconcile reached, and whether to run again even if nothing changes."""

    state: Literal["ready", "paused", "reconciling", "stalled"]
    reason: str
    message: str
    requeue_after: float | None = None
    retry: bool = False  # with the queue's backoff
    awaited: Awaited | None = None


def worst(results: Iterable[ReconcileResult], otherwise: ReconcileResult) -> ReconcileResult:
    """The first result in the worst state, with the earliest requeue of any."""
    listed = list(results) or [otherwise]
    state = max((result.state for result in listed), key=_ORDER.index)
    chosen = [result for result in listed if result.state == state]
    more = f" (and {len(chosen) - 1} more)" if len(chosen) > 1 else ""
    requeue_after = min((result.requeue_after for result in listed if result.requeue_after is not None), default=None)
    return ReconcileResult(
        state, chosen[0].reason, chosen[0].message + more, requeue_after, any(result.retry for result in listed)
    )


def timestamp(moment: datetime) -> str:
    """A time in UTC, as the API server writes it."""
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def conditions(resource: KubeObject, result: ReconcileResult, warnings: Mapping[str, str], now: str) -> list[Condition]:
    """`warnings` are further conditions, by type, that are present only while true."""
    # kstatus takes a Ready that is false or unknown for work in progress, which a paused resource would never finish.
    first = "Suspended" if result.state == "paused" else "Ready"
    wanted = [(first, result.state in ("ready", "paused"), result.reason, result.message)]
    # kstatus goes by the first of these two. With Stalled alone, Helm and Flux give up at once.
    if result.state == "reconciling" or result.reason in _MAY_YET_APPEAR:
        wanted.append(("Reconciling", True, result.reason, result.message))
    if result.state == "stalled":
        wanted.append(("Stalled", True, result.reason, result.message))
    wanted += ((name, True, name, message) for name, message in warnings.items())
    earlier = {(c.get("type"), c.get("status")): c for c in get_nested(resource, "status", "conditions") or ()}
    return [
        {
            "type": name,
            "status": str(holds),
            "reason": reason,
            "message": message[:LONGEST_MESSAGE],
            "observedGeneration": resource["metadata"]["generation"],
            "lastTransitionTime": earlier.get((name, str(holds)), {}).get("lastTransitionTime", now),
        }
        for name, holds, reason, message in wanted
    ]


def requeued_by(result: ReconcileResult, *seconds: float | None) -> ReconcileResult:
    """The result, to be reconciled again at the earliest of its own time and these."""
    times = (each for each in (result.requeue_after, *seconds) if each is not None)
    return replace(result, requeue_after=min(times, default=None))
