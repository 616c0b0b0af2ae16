"""Carrying a rename through: the old Services follow failovers while they stay, and go when their time has come."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from moorline.engine.plan.ownership import owner_reference
from moorline.engine.service.fields import SELECTOR, type_of
from moorline.engine.service.types import SERVICE, Service
from moorline.meta.kinds import ENDPOINT_SLICE, MANAGED_SERVICE
from moorline.meta.labels import SERVICE_NAME_LABEL
from moorline.meta.objects import OwnerReference, is_owned_by
from moorline.meta.paths import Json, get_nested
from moorline.meta.store import key_of
from moorline.operator.common.apply_policy import declaration_of
from moorline.operator.common.context import Context
from moorline.operator.common.freshness import confirm_owner
from moorline.operator.common.waits import awaiting_deletion
from moorline.operator.managed_service import retirement
from moorline.operator.managed_service.decisions import Mirror, stale_endpoints
from moorline.operator.runtime.cache import CacheReader
from moorline.operator.runtime.conditions import ReconcileResult
from moorline.operator.runtime.errors import StaleCache
from moorline.resources.moves import Move, ServiceRequest
from moorline.resources.override.own_pins import pinned_paths
from moorline.resources.status import ManagedEntry

_NAMES_PER_LIST = 50


@dataclass(frozen=True, slots=True)
class Successor:
    """A wanted Service that is as declared, and has its address."""

    service: Service
    request: ServiceRequest
    has_new_selector: bool  # its EndpointSlices may still be those of the last one


@dataclass(slots=True)
class Progress:
    """How far a resource's moves have got."""

    results: list[ReconcileResult] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)  # for the Retiring condition
    requeue_times: list[float] = field(default_factory=list)
    deleted: list[Move] = field(default_factory=list)


async def keep_following(
    context: Context, resource: Json, move: Move, entry: ManagedEntry, reader: CacheReader
) -> ReconcileResult | None:
    """Left on its last selector, the old Service would send its clients to a primary that has been demoted.

    Returns a result only when something is wrong.
    """
    # Until it has its owner again, an entry without a uid is all that says that the Service was restored.
    if not (move.is_orphaned or is_owned_by(move.old, resource)):
        del entry["uid"]
    await _correct_owner(context, resource, move, reader)
    entry["uid"] = move.old["metadata"]["uid"]
    namespace, old = key_of(resource)[0], _as_now(move, reader) or move.old
    followed = reader.stored(SERVICE, namespace, entry["follows"]) if entry.get("follows") else None
    if followed is None or move.is_terminating or "ExternalName" in (type_of(followed["spec"]), type_of(old["spec"])):
        return None
    if SELECTOR in pinned_paths(old):
        return None
    if not (selector := followed["spec"].get("selector") or None):
        entry["mirrors"] = entry["follows"]
    if selector != (old["spec"].get("selector") or None):
        await context.applier.set_selector(resource, old, selector, reader)
    return None if selector else stale_endpoints(Mirror(old, followed), reader)


async def advance(
    context: Context,
    resource: Json,
    moves: Sequence[Move],
    successors: Mapping[str, Successor],
    entries: Mapping[str, ManagedEntry],
    reader: CacheReader,
) -> Progress:
    """Deletes the old Services that are due, and updates the entries of the others."""
    progress = Progress()
    pairs = [
        (move, name) for move in moves if not move.is_terminating for name in move.successors if name in successors
    ]
    slices = await _read_slices(context, key_of(resource)[0], pairs, successors)
    serving, waits = set(), {}
    for move, name in pairs:
        if (ports := _ports_not_served(successors[name], move, slices)) is None:
            serving.add((move.name, name))
        else:
            waits[name] = retirement.awaiting_endpoints(
                name, move.name, declaration_of(successors[name].request), ports
            )
    progress.results += waits.values()
    for move in moves:
        is_served = all((move.name, name) in serving for name in move.successors)
        step = retirement.next_step(move, context.clock.now(), is_served=is_served)
        entries[move.name]["retiring"] = step.retiring
        progress.messages.append(step.message)
        progress.requeue_times += [] if step.requeue_after is None else [step.requeue_after]
        progress.deleted += [move] if step.delete else []
        if move.is_terminating and not move.withheld:
            progress.results.append(awaiting_deletion(move.old, is_background=not move.node_ports))
    for name in dict.fromkeys(name for move in progress.deleted for name in move.successors):
        await _confirm_unchanged(context, successors[name].service)
    for move in progress.deleted:
        if move.is_orphaned and (old := _as_now(move, reader)):
            await confirm_owner(context.client, MANAGED_SERVICE, resource)
            await context.applier.release(resource, old, reader)
    due = (_as_now(move, reader) for move in progress.deleted if not move.is_orphaned)
    await context.applier.delete(MANAGED_SERVICE, resource, list(filter(None, due)), reader)
    return progress


def _as_now(move: Move, reader: CacheReader) -> Service | None:
    """This reconcile may have given it a new selector or owner."""
    old = reader.stored(SERVICE, *key_of(move.old))
    return old if old and old["metadata"]["uid"] == move.old["metadata"]["uid"] else None


async def _correct_owner(context: Context, resource: Json, move: Move, reader: CacheReader) -> None:
    """A restore drops the owner reference, and `deletionPolicy` can change in the middle of a move."""
    old = move.old
    if move.is_terminating or is_owned_by(old, resource) != move.is_orphaned:
        return
    await confirm_owner(context.client, MANAGED_SERVICE, resource)
    if move.is_orphaned:
        await context.applier.release(resource, old, reader, keep_record=True)
        return
    ours = owner_reference(resource, old)
    others = [each for each in old["metadata"].get("ownerReferences", ()) if not _names_same_owner(each, ours)]
    metadata = {"resourceVersion": old["metadata"]["resourceVersion"], "ownerReferences": [*others, ours]}
    reader.wrote(SERVICE, await context.client.write("PATCH", SERVICE, *key_of(old), {"metadata": metadata}))


def _names_same_owner(one: OwnerReference, other: OwnerReference) -> bool:
    return (one["kind"], one["name"]) == (other["kind"], other["name"])


async def _read_slices(
    context: Context, namespace: str, pairs: Sequence[tuple[Move, str]], successors: Mapping[str, Successor]
) -> dict[str, list[Json]]:
    """By live reads: the cache leaves out Kubernetes' own EndpointSlices, which are many and change often."""
    needed = ((name, move.name) for move, name in pairs if retirement.needs_endpoints(successors[name].service))
    found: dict[str, list[Json]] = {name: [] for both in needed for name in both}
    names = list(found)
    for start in range(0, len(names), _NAMES_PER_LIST):
        selector = f"{SERVICE_NAME_LABEL} in ({','.join(names[start : start + _NAMES_PER_LIST])})"
        for each in await context.client.list_all(ENDPOINT_SLICE, namespace, labelSelector=selector):
            found[each["metadata"]["labels"][SERVICE_NAME_LABEL]].append(each)
    return found


def _ports_not_served(successor: Successor, move: Move, slices: Mapping[str, list[Json]]) -> list[str] | None:
    if not retirement.needs_endpoints(new := successor.service):
        return None
    of_new = [] if successor.has_new_selector else slices[key_of(new)[1]]
    return retirement.ports_not_served(new, move.old, [*of_new, *slices[move.name]])


async def _confirm_unchanged(context: Context, cached: Service) -> None:
    """The cache may not show yet that the new Service has lost its address, or has been deleted."""
    live = await context.client.get(SERVICE, *key_of(cached))
    if get_nested(live, "metadata", "resourceVersion") != cached["metadata"]["resourceVersion"]:
        raise StaleCache(f"service/{key_of(cached)[1]} has changed")
