"""Writing the Services that a resource asks for. Every controller that owns Services goes through here."""

import logging
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from moorline.engine.plan.model import Plan, patch_request
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.planner import make_plan, plan_delete
from moorline.engine.service.allocations import drop_allocations
from moorline.engine.service.diff import changes_between
from moorline.engine.service.fields import SELECTOR
from moorline.engine.service.normalize import writable_copy
from moorline.engine.service.record import RECORD_ANNOTATION
from moorline.engine.service.types import SERVICE, Allocation, Service, ServiceSpec, as_service
from moorline.executor.execute import Executor
from moorline.executor.results import OUTCOMES, NotAsDeclared, Refused
from moorline.executor.server_schema import ServerSchema
from moorline.executor.shutdown import Shutdown
from moorline.kube.client import Client
from moorline.kube.clock import Clock
from moorline.kube.errors import ApiError
from moorline.meta.errors import InvalidInput, MoorlineError
from moorline.meta.kinds import Kind
from moorline.meta.objects import is_owned_by
from moorline.meta.paths import Json, KubeObject, clone, get_nested, set_nested
from moorline.meta.store import Key, key_of
from moorline.operator.common.apply_policy import ApplyPolicy, ApplyResult, Skip, Write
from moorline.operator.common.executor import CachedHolders, OrphanSafeExecutor, owners_of
from moorline.operator.common.freshness import confirm_declaration, refresh_overrides
from moorline.operator.common.obsolete import deletion_order
from moorline.operator.common.replacements import is_halfway
from moorline.operator.common.waits import REPLACING, WaitLimits
from moorline.operator.runtime.cache import CacheReader
from moorline.operator.runtime.conditions import ReconcileResult, requeued_by
from moorline.operator.runtime.errors import is_stale_read, message_of
from moorline.operator.runtime.events import EventRecorder
from moorline.operator.runtime.logs import data
from moorline.operator.runtime.metrics import Metrics
from moorline.operator.runtime.status_writer import log_name
from moorline.resources.moves import ServiceRequest
from moorline.resources.override.own_pins import RECORDED_PINS, OwnPins

log = logging.getLogger(__name__)

_SELECTOR_RETRY_SECONDS = 1.0


class ServiceApplier:
    """Carries out what an ApplyPolicy decides. `owner` is the resource that asks, and `kind` is its kind."""

    def __init__(
        self,
        client: Client,
        policy: ApplyPolicy,
        events: EventRecorder,
        metrics: Metrics,
        clock: Clock,
        shutdown: Shutdown,
        waits: WaitLimits,
        holders: CachedHolders,
    ) -> None:
        self._client, self._policy, self._events, self._metrics = client, policy, events, metrics
        self._clock, self._shutdown, self._waits, self._holders = clock, shutdown, waits, holders
        self._executor, self._schema = Executor(client, shutdown=shutdown, clock=clock), ServerSchema(client)
        self._heirs: set[Key] = set()

    @contextmanager
    def handing_over(self, heirs: Iterable[Key]) -> Iterator[None]:
        """These Services are written even during a shutdown: the pins that they claim have just been set free."""
        added = set(heirs) - self._heirs
        self._heirs |= added
        try:
            yield
        finally:
            self._heirs -= added

    async def apply_set(
        self,
        kind: Kind,
        owner: KubeObject,
        wanted: Sequence[ServiceRequest],
        obsolete: Sequence[Service],
        reader: CacheReader,
        apply_one: Callable[[ServiceRequest], Awaitable[bool]],
        *,
        is_complete: bool = True,
    ) -> bool:
        """Apply the wanted Services, and then delete the obsolete ones. Returns whether it got that far.

        An obsolete Service may be the old name of a wanted one. So it stays unless `apply_one` returns True for each
        of them, and `is_complete` says that none is missing from `wanted`.
        """
        order = deletion_order(wanted, obsolete)
        for request in order.blocked:
            await self._preflight(request, without=order.allocated)
        await self.delete(kind, owner, order.first, reader)
        heirs = order.blocked if order.first else []
        with self.handing_over((request.desired.namespace, request.desired.name) for request in heirs):
            succeeded = [await apply_one(request) for request in sorted(wanted, key=lambda each: each not in heirs)]
        if not (is_complete and all(succeeded)):
            return False
        await self.delete(kind, owner, order.last, reader)
        return True

    async def apply(
        self,
        kind: Kind,
        owner: KubeObject,
        request: ServiceRequest,
        reader: CacheReader,
        *,
        previous_spec: ServiceSpec | None = None,
        failed_replacement: str | None = None,
    ) -> ApplyResult:
        """If the Service has gone, it gets the allocations of `previous_spec` again. Retryable errors are raised."""
        desired, live = request.desired, request.live
        pins = OwnPins(reader, is_operator=True)
        options = replace(self._policy.plan_options(request, previous_spec), pins=pins)
        if problems := await self._schema.problems(desired):
            message = f"service/{desired.name}: {message_of(InvalidInput(problems))}"
            return ApplyResult(ReconcileResult("stalled", "Invalid", message), live)
        versioned = await self._executor.with_server_version(desired, live, options)
        match self._policy.decide(kind, request, versioned, failed_replacement, owner):
            case Skip(applied):
                return applied
            case Write() as write:
                if write.needs_fresh_declaration:
                    await confirm_declaration(self._client, kind, owner, reader)
                if write.needs_latest_pins:
                    await refresh_overrides(self._client, write.key, reader)
                    options = replace(options, pins=replace(pins, brings_pins=True))
                return await self._write(write, owner, request, options, reader)

    async def _write(
        self, write: Write, owner: KubeObject, request: ServiceRequest, options: PlanOptions, reader: CacheReader
    ) -> ApplyResult:
        latest = request.live

        def on_write(sent: Plan, reply: Service) -> None:
            nonlocal latest
            latest = reply
            reader.wrote(SERVICE, reply)
            self.report_write(owner, sent)

        self._policy.note_write(write)
        is_overdue = is_halfway(request.live) and self._waits.is_overdue(owner, write.key[1], REPLACING)
        is_heir = write.key in self._heirs and not (write.begins_replacement or is_halfway(request.live))
        executor = OrphanSafeExecutor(
            self._client,
            # No worker sits out the wait for the cloud: the reconcile ends, and runs again by the limit.
            self._waits.seconds if is_overdue else None,
            waited=self._waits.seconds if is_overdue else 0,
            on_write=on_write,
            shutdown=Shutdown(self._clock) if is_heir else self._shutdown,
            clock=self._clock,
            describe_holders=self._holders.describe,
            owners=owners_of(request.live),
            held=self._holders.held,
            # The overrides may have changed during the live reads.
            first_plan=None if write.needs_fresh_declaration or write.needs_latest_pins else write.plan,
        )
        try:
            with self._shutdown.writing(write.key):
                done = await executor.reconcile(request.desired, request.live, options)
        except MoorlineError as error:
            return self._policy.after_failure(write, latest, error)
        for warning in done.warnings:
            self._events.emit(owner, "ServiceWarning", f"service/{request.desired.name}: {warning}", warning=True)
        service = as_service(done.service) if done.service else None
        changed = tuple(change.path for change in done.plan.changes)
        result = self._policy.result_when_applied(write.key, service, write.declaration, done.plan.pinned)
        return ApplyResult(result, service, changed)

    async def _preflight(self, request: ServiceRequest, without: set[Allocation]) -> None:
        """Raises if the Service could not be written even with these addresses and node ports free."""
        desired, live = request.desired, request.live
        options = replace(self._policy.plan_options(request), previous_spec=None, pins=RECORDED_PINS)
        plan = make_plan(desired, live, await self._executor.with_server_version(desired, live, options))
        if plan.action == "refused":
            raise Refused(plan)
        if plan.request and "spec" in plan.request.body:
            body = clone(plan.request.body)
            drop_allocations(body["spec"], without)
            await self._executor.send(replace(plan.request, body=body), dry_run=True)

    async def delete(self, kind: Kind, owner: KubeObject, services: list[Service], reader: CacheReader) -> None:
        """Only after live reads: a cache may not show yet that the replicas are back."""
        if not (services := [service for service in services if not service["metadata"].get("deletionTimestamp")]):
            return
        await confirm_declaration(self._client, kind, owner, reader)
        for service in services:
            plan = plan_delete(service)
            reader.deleted(SERVICE, service, reply := await self._executor.delete(plan))
            self._policy.note_own_delete(service)
            if finalizers := get_nested(reply, "metadata", "finalizers"):
                plan = replace(
                    plan, consequences=(f"it stays until {', '.join(finalizers)} has gone", *plan.consequences)
                )
            self.report_write(owner, plan)

    async def set_selector(
        self, owner: KubeObject, service: Service, selector: dict[str, str] | None, reader: CacheReader
    ) -> None:
        """Changes nothing else, for a Service that no longer has a declaration."""
        changed = writable_copy(service)
        set_nested(changed, SELECTOR, selector)
        await self._patch(service, patch_request(service, changed).body, reader)
        self.report_write(owner, Plan("update", *key_of(service), tuple(changes_between(service, changed))))

    async def write_followed_selector(
        self,
        kind: Kind,
        owner: KubeObject,
        request: ServiceRequest,
        applied: ApplyResult,
        changed: Service,
        reader: CacheReader,
    ) -> ApplyResult:
        """`changed` is the Service of `applied` with that selector.

        It raises nothing, since `applied` may hold a failed replacement that has yet to reach the status.
        """
        live = applied.service
        assert live is not None
        write = self._policy.decide_selector(kind, request, live)
        if isinstance(write, Skip):
            return _again_after(applied, write.applied.result.requeue_after)
        try:
            await confirm_declaration(self._client, kind, owner, reader)
            self._policy.note_write(write)
            reply = await self._patch(live, patch_request(live, changed).body, reader)
            if get_nested(reply, *SELECTOR) != get_nested(changed, *SELECTOR):
                applied = replace(applied, service=(live := reply))
                raise NotAsDeclared("an admission webhook changed it", reply)
        except MoorlineError as error:
            if is_stale_read(error) or (error.retryable and not isinstance(error, ApiError)):
                return _again_after(applied, _SELECTOR_RETRY_SECONDS)
            message = f"service/{write.key[1]}: the followed selector could not be written: {error}"
            self._events.emit(owner, "ServiceWarning", message, warning=True)
            return _again_after(applied, self._policy.after_selector_failure(write, live, error).requeue_after)
        self.report_write(owner, Plan("update", *write.key, tuple(changes_between(live, changed))))
        return replace(applied, service=reply, changed=(*applied.changed, "spec.selector"))

    async def _patch(self, service: Service, body: Json, reader: CacheReader) -> Service:
        self._shutdown.check()
        with self._shutdown.writing(key_of(service)):
            reader.wrote(SERVICE, reply := await self._client.write("PATCH", SERVICE, *key_of(service), body))
        return as_service(reply)

    async def release(
        self, owner: KubeObject, service: Service, reader: CacheReader, *, keep_record: bool = False
    ) -> None:
        """Stop managing a Service, and leave it as it is. With `keep_record`, it only loses its owner."""
        stored = service["metadata"]
        metadata: Json = {"uid": stored["uid"], "resourceVersion": stored["resourceVersion"]}
        if not keep_record:
            metadata["annotations"] = {RECORD_ANNOTATION: None}
        if is_owned_by(service, owner):
            uid = owner["metadata"]["uid"]
            metadata["ownerReferences"] = [entry for entry in stored["ownerReferences"] if entry["uid"] != uid]
        await self._patch(service, {"metadata": metadata}, reader)
        self._metrics.writes.labels("release").inc()
        if keep_record:
            log.info("service orphaned", extra=data(service="/".join(key_of(service)), resource=log_name(owner)))
            return
        self._events.emit(owner, "Released", f"service/{stored['name']} is no longer managed, and stays as it is")
        log.info("service released", extra=data(service="/".join(key_of(service)), resource=log_name(owner)))

    def report_write(self, owner: KubeObject, plan: Plan) -> None:
        """Count it, log it, and send an Event."""
        outcome = OUTCOMES.get(plan.action, "deleted")
        self._metrics.writes.labels(plan.action).inc()
        if plan.intent and plan.intent.phase == "begin":
            outcome = "replacing"
        log.info(
            f"service {outcome}",
            extra=data(
                service=f"{plan.namespace}/{plan.name}",
                resource=log_name(owner),
                changes=plan.changes,
                consequences=plan.consequences,
            ),
        )
        details = [*map(str, plan.changes if plan.action != "create" else ()), *plan.consequences]
        where = "" if key_of(owner)[0] else f"namespace {plan.namespace}: "
        message = f"{where}service/{plan.name} {outcome}" + (": " + "; ".join(details) if details else "")
        self._events.emit(owner, outcome.capitalize(), message)


def _again_after(applied: ApplyResult, seconds: float | None) -> ApplyResult:
    return replace(applied, result=requeued_by(applied.result, seconds))
