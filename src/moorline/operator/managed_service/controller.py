"""The ManagedService controller."""

from dataclasses import dataclass, field
from functools import partial

from moorline.engine.service.record import ManagedBy
from moorline.engine.service.types import SERVICE, Service
from moorline.manifest.documents import Document
from moorline.meta.errors import MoorlineError
from moorline.meta.kinds import MANAGED_SERVICE
from moorline.meta.objects import is_owned_by
from moorline.meta.paths import Json, get_nested
from moorline.meta.store import key_of
from moorline.operator.common.apply_policy import ApplyResult
from moorline.operator.common.context import Context
from moorline.operator.common.freshness import confirm_owner
from moorline.operator.common.obsolete import is_established
from moorline.operator.common.ready_pods import PodCheck
from moorline.operator.common.replacements import halfway_services, is_halfway
from moorline.operator.common.service_status import previous_spec_of, summary_of
from moorline.operator.common.waits import awaiting_deletion
from moorline.operator.managed_service.decisions import (
    entry_after,
    is_failover,
    last_mirrors,
    mirror_after,
    stored_entries,
    with_first_cause,
    with_followed_selector,
)
from moorline.operator.managed_service.endpoint_mirror import mirror_endpoints
from moorline.operator.managed_service.move import Progress, Successor, advance, keep_following
from moorline.operator.managed_service.retirement import (
    RETIRING,
    held_back,
    retiring_entry,
    retiring_warning,
    with_next_poll,
)
from moorline.operator.runtime.cache import CacheReader
from moorline.operator.runtime.conditions import ReconcileResult
from moorline.operator.runtime.errors import StaleCache, is_stale_read, result_for
from moorline.resources.follow import followed_labels
from moorline.resources.managed_service import DesiredState, desired_state
from moorline.resources.moves import Move, ServiceRequest
from moorline.resources.status import ManagedEntry, ManagedServiceStatus

_NO_REPLICAS = ReconcileResult("ready", "AsDeclared", "the StatefulSet has no replicas, so there is no Service")


class ManagedServiceReconciler:
    kind = MANAGED_SERVICE

    def __init__(self, context: Context) -> None:
        self._context = context

    async def reconcile(self, resource: Json, reader: CacheReader) -> ReconcileResult | None:
        if resource["metadata"].get("deletionTimestamp"):
            return None
        context, is_suspended = self._context, bool(get_nested(resource, "spec", "suspend"))
        run = _Reconcile(context, resource, reader, PodCheck(reader), stored_entries(resource))
        if is_suspended:
            run.results.append(_suspended(resource, reader))
        else:
            await run.to_end()
        limited = context.waits.limit(resource, run.results, is_complete=is_suspended or run.progress is not None)
        result = limited.worst(_NO_REPLICAS)
        if run.progress:
            result = with_next_poll(result, run.progress.requeue_times, limited.waits)

        entries = sorted(run.entries.values(), key=lambda entry: "retiring" in entry)
        retiring = [entry for entry in entries if "retiring" in entry]
        summary = summary_of([entry for entry in entries if "retiring" not in entry] or entries)
        fields = ManagedServiceStatus(services=entries, summary=summary, waits=limited.waits)
        warnings = run.pods.warnings | retiring_warning(run.progress.messages if run.progress else None, retiring)
        stored = await context.status_writer.report(self.kind, resource, reader, result, fields, warnings)
        if run.progress:
            context.status_writer.announce(resource, stored, RETIRING)
        if not is_suspended:
            for mirror in last_mirrors(resource, retiring if result.state == "ready" else entries, reader):
                await mirror_endpoints(context, resource, mirror, reader)
        return result


def _suspended(resource: Json, reader: CacheReader) -> ReconcileResult:
    message = "spec.suspend is true, so the Service is left as it is"
    if halfway := halfway_services(ManagedBy.of(resource), key_of(resource)[0], reader):
        message += f"; service/{key_of(halfway[0])[1]} is in the middle of a replacement, and may serve no traffic"
        return ReconcileResult("stalled", "Suspended", f"{message}. Set spec.suspend to false to finish it")
    return ReconcileResult("paused", "Suspended", message)


@dataclass(slots=True)
class _Reconcile:
    """One reconcile. `entries` is updated as it goes, so that the status is true even if an error ends it."""

    context: Context
    resource: Json
    reader: CacheReader
    pods: PodCheck
    entries: dict[str, ManagedEntry]  # by Service; one that has gone keeps its last
    results: list[ReconcileResult] = field(default_factory=list)
    successors: dict[str, Successor] = field(default_factory=dict)
    progress: Progress | None = None  # set once every Service has been seen to

    async def to_end(self) -> None:
        for step in (self._apply_all, self._limit_replacements):
            try:
                await step()
            except MoorlineError as error:
                if is_stale_read(error):
                    raise
                self.results.insert(0, result_for(error))

    async def _limit_replacements(self) -> None:
        self.results += await self.context.replacements.limit(self.resource, self.results, self.reader)

    async def _apply_all(self) -> None:
        progress = await self._pass()
        if progress.deleted:
            # Again, to claim the node ports that the old Services held, and to report on what is left of them.
            namespace = key_of(self.resource)[0]
            heirs = [(namespace, name) for move in progress.deleted if move.node_ports for name in move.successors]
            self.results, self.successors, self.pods = [], {}, PodCheck(self.reader)
            with self.context.applier.handing_over(heirs):
                progress = await self._pass()
        if progress.deleted:
            raise StaleCache("more old Services have been deleted")
        self.results += progress.results
        self.progress = progress

    async def _pass(self) -> Progress:
        context, resource, reader = self.context, self.resource, self.reader
        state = await self._desired_state()
        for move in state.moves:
            previous = self.entries.get(move.name, {})
            self.entries[move.name] = entry = retiring_entry(move, previous, state.followed, followed_labels(resource))
            self.results += filter(None, [await keep_following(context, resource, move, entry, reader)])
        names, staying = [request.desired.name for request in state.services], [move.name for move in state.moves]
        self.entries = {
            name: entry for name, entry in self.entries.items() if "retiring" not in entry or name in (*staying, *names)
        }
        blockers = {name: move for move in state.moves if move.withheld for name in move.successors}
        apply_one = partial(self._apply, followed=state.followed, blockers=blockers)
        # An old Service that hands a pin over must not go while another keeps its successor from being created.
        obsolete = [] if blockers else state.obsolete
        is_done = await context.applier.apply_set(
            MANAGED_SERVICE, resource, state.services, obsolete, reader, apply_one
        )
        await self._release(state.released, is_done=is_done)
        if is_done:
            self.entries = {name: self.entries[name] for name in (*names, *staying) if name in self.entries}
        progress = await advance(context, resource, state.moves, self.successors, self.entries, reader)
        for service in filter(None, (reader.stored(SERVICE, *key_of(each)) for each in state.obsolete)):
            if service["metadata"].get("deletionTimestamp"):
                progress.results.append(waiting := awaiting_deletion(service, is_background=True))
                progress.messages.append(waiting.message)
        return progress

    async def _desired_state(self) -> DesiredState:
        """A Service that is renamed in the middle of a replacement is first put back, so that it serves."""
        state = desired_state(Document(self.resource), self.reader)
        if not (halfway := list(filter(is_halfway, (*state.released, *(move.old for move in state.moves))))):
            return state
        for service in halfway:
            why = "it was renamed before its replacement had finished"
            await self.context.replacements.roll_back(self.resource, service, why, self.reader)
        state = desired_state(Document(self.resource), self.reader)
        if any(map(is_halfway, state.released)):
            raise StaleCache("the cache does not show the rollback yet")
        return state

    async def _release(self, services: list[Service], *, is_done: bool) -> None:
        """Until the wanted Services exist, these only lose their owner, so that the name can still be changed back."""
        if services := [service for service in services if is_done or is_owned_by(service, self.resource)]:
            await confirm_owner(self.context.client, MANAGED_SERVICE, self.resource)
        for service in services:
            await self.context.applier.release(self.resource, service, self.reader, keep_record=not is_done)

    async def _follow(self, request: ServiceRequest, applied: ApplyResult, followed: Service | None) -> ApplyResult:
        """Left on its last selector, a follower would send its clients to a primary that has been demoted."""
        if (changed := with_followed_selector(request, applied, followed)) is None:
            return applied
        previous = self.entries.get(request.desired.name, {})
        if not (followed and is_failover(request, previous, followed, followed_labels(self.resource))):
            return applied
        return await self.context.applier.write_followed_selector(
            MANAGED_SERVICE, self.resource, request, applied, changed, self.reader
        )

    async def _apply(self, request: ServiceRequest, followed: Service | None, blockers: dict[str, Move]) -> bool:
        """Whether the Service is established, with nothing Stalled."""
        name = request.desired.name
        previous = self.entries.get(name, ManagedEntry())
        if "retiring" in previous:
            # It has its name back.
            self.entries[name] = previous = previous.copy()
            del previous["retiring"]
        if name in blockers:
            self.results.append(held_back(blockers[name], name))
            return False
        try:
            applied = await self.context.applier.apply(
                MANAGED_SERVICE,
                self.resource,
                request,
                self.reader,
                previous_spec=previous_spec_of(previous),
                failed_replacement=previous.get("failedReplacement"),
            )
        except MoorlineError as error:
            if followed and not is_stale_read(error):
                live = self.reader.stored(SERVICE, request.desired.namespace, name)
                await self._follow(request, ApplyResult(result_for(error), live), followed)
            raise
        applied = await self._follow(request, applied, followed)
        self.results.append(with_first_cause(self.resource, applied, previous))
        entry = entry_after(request, applied, previous, self.pods, followed, followed_labels(self.resource))
        if entry is None:
            return False
        self.entries[name] = entry
        if mirror := mirror_after(applied, followed, previous):
            # The entry names a mirror for as long as any of its EndpointSlices may exist.
            if mirror.followed:
                entry["mirrors"] = mirror.followed["metadata"]["name"]
            if stalled := await mirror_endpoints(self.context, self.resource, mirror, self.reader):
                self.results.append(stalled)
                return False
            if not mirror.followed:
                entry.pop("mirrors", None)
        if not is_established(request, applied.service) or applied.result.state == "stalled":
            return False
        if applied.service and applied.result.state == "ready":
            has_new_selector = request.live is not None and "spec.selector" in applied.changed
            self.successors[name] = Successor(applied.service, request, has_new_selector)
        return True
