"""One operator process: caches, the queue and its workers, the election and the listeners."""

import asyncio
import gc
import logging
import os
import signal
from collections.abc import Coroutine, Iterable
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any, NoReturn

from moorline.engine.service.record import ManagedBy
from moorline.engine.service.types import SERVICE
from moorline.executor.shutdown import Shutdown
from moorline.kube.client import Client, KindNotServed
from moorline.kube.clock import SYSTEM_CLOCK, Clock
from moorline.kube.concurrency import WORKERS
from moorline.meta.errors import MoorlineError
from moorline.meta.kinds import CLUSTER_SERVICE_OVERRIDE, MANAGED_SERVICE, Kind
from moorline.meta.paths import Json, KubeObject, get_nested
from moorline.meta.store import Key, key_of
from moorline.operator.common.apply_policy import ApplyPolicy
from moorline.operator.common.context import Context, Reconciler
from moorline.operator.common.executor import CachedHolders
from moorline.operator.common.replacements import Replacements
from moorline.operator.common.service_applier import ServiceApplier
from moorline.operator.common.waits import WaitLimits
from moorline.operator.managed_service.controller import ManagedServiceReconciler
from moorline.operator.monitoring.mirror_lag import MirrorLag
from moorline.operator.monitoring.resource_states import resource_states
from moorline.operator.monitoring.webhook_health import webhook_health
from moorline.operator.override.controller import ServiceOverrideReconciler, request_for
from moorline.operator.override.webhook.configuration import MATCH_CONDITIONS_SINCE
from moorline.operator.override.webhook.registration import WebhookRegistrar
from moorline.operator.override.webhook.server import WebhookServer
from moorline.operator.override.widened_access import WidenedAccess
from moorline.operator.runtime.cache import Caches, NotSynced, ReconcileRequest
from moorline.operator.runtime.conditions import ReconcileResult
from moorline.operator.runtime.errors import NotLeading, is_stale_read
from moorline.operator.runtime.events import EventRecorder
from moorline.operator.runtime.leader_election import LeaderElector
from moorline.operator.runtime.logs import data
from moorline.operator.runtime.metrics import Metrics
from moorline.operator.runtime.options import HTTP_PORT, ManagerOptions
from moorline.operator.runtime.probes import listen, probe_app
from moorline.operator.runtime.signals import on_signal
from moorline.operator.runtime.status_writer import StatusWriter
from moorline.operator.runtime.workqueue import MOST_URGENT, WorkQueue
from moorline.operator.stopping import Stopping
from moorline.operator.upstream.setup import managing_controllers
from moorline.resources.shards import lease_name, shard_of
from moorline.version import VERSION

log = logging.getLogger(__name__)

# With the limit on writes, and the listeners' time to close, these fit into a pod's grace period of 30 s.
_EVENTS_SECONDS = 2
_RESIGN_SECONDS = 3


async def run_operator(client: Client, options: ManagerOptions, clock: Clock = SYSTEM_CLOCK) -> None:
    """Until SIGTERM or SIGINT."""
    version = await client.version()
    async with client.unguarded() as non_leader_client:
        await Manager(client, non_leader_client, options, version, clock).run()


class Manager:
    """Builds the controllers and what they share, and runs them."""

    def __init__(
        self, client: Client, non_leader_client: Client, options: ManagerOptions, version: tuple[int, int], clock: Clock
    ) -> None:
        self._client, self._options, self._version, self._clock = client, options, version, clock
        self._tasks: set[asyncio.Task[Any]] = set()
        self._stop = asyncio.Event()
        self._crash: BaseException | None = None
        self._active: set[ReconcileRequest] = set()
        self._shutdown = shutdown = Shutdown(clock)
        self._has_signal = False
        self._starting = asyncio.Lock()
        self._serve_until = 0.0
        self._election: asyncio.Task[Any] | None = None
        self._queue: WorkQueue[ReconcileRequest] = WorkQueue(clock.call_later, lambda request: request.namespace)
        self._elector = LeaderElector(
            non_leader_client,
            clock,
            options.lease_namespace or options.namespace or client.namespace,
            lease_name(options.namespace, options.shard),
            options.lease_seconds,
            self._on_leading,
        )
        metrics, events = Metrics(), EventRecorder(client, clock, lambda: len(self._queue) > MOST_URGENT)
        caches = Caches(client, options, clock, lambda each, urgent: self._queue.add(each, urgent=urgent), self._spawn)
        self._apply_policy = ApplyPolicy(clock, metrics, allow_external_ips=options.allow_external_ips)
        waits, holders = WaitLimits(clock, options.wait_timeout), CachedHolders(caches, options.namespace is None)
        applier = ServiceApplier(client, self._apply_policy, events, metrics, clock, shutdown, waits, holders)
        self._context = context = Context(
            client,
            non_leader_client,
            clock,
            options,
            caches,
            events,
            metrics,
            applier,
            StatusWriter(client, events, clock),
            shutdown,
            waits,
            Replacements(client, clock, shutdown, waits, events, metrics),
            holders,
        )
        self._registrar: WebhookRegistrar | None = None
        self._webhook: WebhookServer | None = None
        why_no_webhook = "the operator runs without its webhook"
        if options.webhook and version < MATCH_CONDITIONS_SINCE:
            why_no_webhook = "the webhook needs Kubernetes {}.{}, and this server is {}.{}".format(
                *MATCH_CONDITIONS_SINCE, *version
            )
            log.warning("overrides work by patching alone", extra=data(why=why_no_webhook))
        elif options.webhook:
            self._registrar = WebhookRegistrar(
                context, options.webhook, lambda: self._elector.is_leader, self._queue_overrides
            )
            self._webhook = WebhookServer(context, options.webhook, self._registrar, self._spawn)
        self._overrides = ServiceOverrideReconciler(context, self._queue, self._registrar, why_no_webhook)
        WidenedAccess(context, lambda: self._elector.is_leader)
        controllers: list[Reconciler] = [ManagedServiceReconciler(context), self._overrides]
        self._controllers: dict[Kind, Reconciler] = {
            controller.kind: controller for controller in (*controllers, *managing_controllers(context))
        }
        if options.namespace is None:
            self._controllers[CLUSTER_SERVICE_OVERRIDE] = self._overrides
        self._stopping = Stopping(context, self._controllers, self._active, self._reconcile, self._spawn)

    async def run(self) -> None:
        options, metrics = self._options, self._context.metrics
        for number in (signal.SIGTERM, signal.SIGINT):
            on_signal(number, self._on_signal)
        # The caches are large and hold no cycles; rescanning them would stall repairs.
        gc.freeze()
        gc.set_threshold(20_000, 50, 1_000)
        self._wire()
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self._shut_down)
            port = HTTP_PORT if options.http_port is None else options.http_port
            app = probe_app(metrics, self._unhealthy, self._unready, self._warnings)
            runner = await listen(app, options.bind_address, port, or_any=options.http_port is None)
            stack.push_async_callback(runner.cleanup)
            if self._webhook:
                stack.push_async_callback((await self._webhook.start()).cleanup)
            log.info(
                "started",
                extra=data(
                    version=VERSION,
                    server=self._client.server,
                    kubernetes="{}.{}".format(*self._version),
                    namespace=options.namespace,
                    shard=options.shard,
                    probes=[f"{host}:{port}" for host, port, *_ in runner.addresses],
                ),
            )
            self._spawn(self._start())
            await self._stop.wait()
            # Before the listeners close, since a rollback may have to pass our own webhook.
            unfinished = await self._stopping.end_writes(is_leader=self._elector.is_leader)
            await self._resign()
            await self._clock.sleep(max(0.0, self._serve_until - self._clock.monotonic()))
        if self._crash:
            raise self._crash
        if unfinished:
            raise MoorlineError(
                f"stopped with work unfinished, which the next leader takes up: {'; '.join(unfinished)}"
            )

    def _on_signal(self, number: int) -> None:
        if self._has_signal:
            self._stopping.log_unfinished()
            log.warning("stopped at once", extra=data(why="a second signal"))
            # The Lease is left to run out, since a write may still be in flight.
            os._exit(128 + number)
        self._has_signal = True
        log.info("stopping", extra=data(signal=signal.Signals(number).name))
        if self._webhook and number == signal.SIGTERM:
            self._serve_until = self._clock.monotonic() + self._webhook.start_draining()
        self._shutdown.request()
        self._stop.set()

    def _wire(self) -> None:
        context, metrics = self._context, self._context.metrics
        self._client.before_write = self._check_leading
        for client in (context.client, context.non_leader_client):
            client.after_reply = lambda method, status: metrics.requests.labels(method, status).inc()
        metrics.queue_depth.labels("moorline").set_function(lambda: len(self._queue))
        metrics.leading.labels(self._elector.name).set_function(lambda: self._elector.is_leader)
        metrics.ready.set_function(lambda: not self._unready())
        metrics.stalled_watches.set_function(lambda: len(self._unhealthy()))
        metrics.collectors.append(partial(resource_states, context))
        metrics.collectors.append(MirrorLag(context, lambda: self._elector.is_leader).collect)
        if self._registrar:
            metrics.collectors.append(partial(webhook_health, self._registrar))
        context.caches.listen(SERVICE, metrics.on_service_change)
        context.caches.listen(SERVICE, self._apply_policy.on_service_change)
        context.caches.listen(SERVICE, context.replacements.on_service_change)
        for kind in self._controllers:
            context.caches.listen(kind, partial(self._on_resource_change, kind))

    async def _start(self) -> None:
        self._election = self._spawn(self._elector.run())
        for job in (self._context.events.run(), self._resync()):
            self._spawn(job)
        for _ in range(WORKERS):
            self._spawn(self._work())
        try:
            await self._client.served_version(MANAGED_SERVICE)
        except KindNotServed as error:
            log.warning("waiting for the CRDs", extra=data(why=error))
        except MoorlineError:
            pass  # The watches get the same error, log it, and try again.

    def _spawn(self, job: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """A background task that dies takes the process with it: half an operator would look healthy."""

        def ended(task: asyncio.Task[Any]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and task.exception():
                self._crash = self._crash or task.exception()
                self._stop.set()

        self._tasks.add(task := asyncio.create_task(job))
        task.add_done_callback(ended)
        return task

    async def _resign(self) -> None:
        """As soon as the writes have ended, so that a standby need not wait while the webhook drains."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_EVENTS_SECONDS):
                await self._context.events.drained()
        if self._election:
            self._election.cancel()
            await asyncio.wait([self._election])
        with suppress(MoorlineError, TimeoutError):
            async with asyncio.timeout(_RESIGN_SECONDS):
                await self._elector.resign()

    async def _shut_down(self) -> None:
        self._stop.set()
        for task in (tasks := list(self._tasks)):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        log.info("stopped")

    def _check_leading(self, path: str) -> None:
        if not self._elector.is_leader:
            raise NotLeading("this replica does not hold the Lease")

    def _unhealthy(self) -> list[str]:
        """A watch that is forbidden is not listed: a restart would not help it."""
        return [
            f"the watch of {kind.resource} has stalled"
            for kind, informer in self._context.caches.informers.items()
            if informer.is_stalled and (informer.error is None or informer.error.retryable)
        ]

    def _unready(self) -> list[str]:
        informers = self._context.caches.informers
        return (
            self._unhealthy()
            + (["the operator is stopping"] if self._stop.is_set() else [])
            + (self._webhook.unready() if self._webhook else [])
            + [
                f"the cache of {kind.resource} is not filled" + (f": {informer.error}" if informer.error else "")
                for kind, informer in informers.items()
                if kind in (SERVICE, *self._controllers) and (not informer.synced or informer.is_stalled)
            ]
        )

    def _warnings(self) -> list[str]:
        """A webhook that cannot be reached leaves the replica ready: as no endpoint, it never could be."""
        return self._webhook.warnings() if self._webhook else []

    def _on_resource_change(self, kind: Kind, old: KubeObject | None, new: KubeObject | None) -> None:
        request = ReconcileRequest(kind, *key_of(new or old or {}))
        if old and get_nested(new, "metadata", "uid") != old["metadata"]["uid"]:
            self._context.waits.forget(old)
        if request != self._context.caches.writing_request:
            self._queue.add(request)

    def _on_leading(self) -> None:
        self._context.waits.forget_all()
        self._overrides.board.forget_all()
        if self._registrar:
            self._registrar.forget_all()
        self._queue_all()

    def _queue_overrides(self, keys: Iterable[Key]) -> None:
        for key in keys:
            self._queue.add(request_for(key))

    def _queue_all(self) -> None:
        for kind in self._controllers:
            for key in self._context.caches.informer(kind).store.objects:
                self._queue.add(ReconcileRequest(kind, *key), urgent=False)
        for key in self._overrides.board.services:
            self._queue.add(ReconcileRequest(SERVICE, *key), urgent=False)

    async def _resync(self) -> NoReturn:
        while True:
            await self._clock.sleep(self._options.resync)
            self._queue_all()

    async def _work(self) -> None:
        while True:
            request = await self._queue.get()
            # One reconcile starts in each turn of the event loop, so the webhook never waits for all the workers.
            async with self._starting:
                await self._clock.sleep(0)
            await self._elector.wait_until_leader()
            if self._stop.is_set():
                return
            self._active.add(request)
            try:
                result = await self._reconcile(request)
            finally:
                self._active.discard(request)
            self._queue.done(
                request, failed=bool(result and result.retry), requeue_after=result.requeue_after if result else None
            )

    def _resource(self, request: ReconcileRequest) -> Json | None:
        return self._context.caches.informer(request.kind).store.objects.get((request.namespace, request.name))

    async def _reconcile(self, request: ReconcileRequest) -> ReconcileResult | None:
        metrics, name, started = self._context.metrics, request.kind.name.lower(), self._clock.monotonic()
        reader, result = self._context.caches.reader(request), None
        try:
            if request.kind == SERVICE:
                result = await self._overrides.targets.reconcile((request.namespace, request.name), reader)
            elif (resource := self._resource(request)) is None:
                manager = ManagedBy(request.kind.name, request.name)
                await self._context.replacements.roll_back_orphans(
                    manager, request.namespace, self._context.caches.reader()
                )
                return None
            elif shard_of(resource) != self._options.shard:
                return None
            else:
                reader.stored(*request)  # Waits for the whole cache, since another resource can take precedence.
                result = await self._controllers[request.kind].reconcile(resource, reader)
        except NotSynced:
            return None
        except MoorlineError as error:
            result = ReconcileResult("reconciling", "Retrying", str(error), retry=True)
            if is_stale_read(error):
                metrics.reconciles.labels(name, "requeue").inc()
                return result
        except Exception:
            log.exception(
                "unexpected failure", extra=data(resource=f"{request.kind.name}/{request.namespace}/{request.name}")
            )
            result = ReconcileResult("reconciling", "Retrying", "unexpected failure", retry=True)
        if result and result.retry:
            metrics.errors.labels(name).inc()
            log.warning(
                "will retry",
                extra=data(resource=f"{request.kind.name}/{request.namespace}/{request.name}", why=result.message),
            )
        metrics.reconciles.labels(name, "error" if result and result.retry else "success").inc()
        metrics.reconcile_seconds.labels(name).observe(self._clock.monotonic() - started)
        return result
