"""The steps of `apply` that write and delete Services."""

from collections.abc import Callable
from dataclasses import replace

from moorline.engine.compose.desired import Desired
from moorline.engine.override.managed_fields import read_records
from moorline.engine.plan.model import Plan
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.planner import plan_delete
from moorline.engine.service.fields import type_of
from moorline.engine.service.normalize import awaits_cleanup
from moorline.engine.service.record import APPLY
from moorline.engine.service.types import SERVICE, Service, as_service
from moorline.executor.execute import Executor
from moorline.executor.results import Refused
from moorline.kube.concurrency import for_each
from moorline.meta.errors import MoorlineError
from moorline.meta.store import Key
from moorline.workflows.apply import events
from moorline.workflows.apply.events import ObjectRef, ref_of
from moorline.workflows.apply.run import Run
from moorline.workflows.input.input_set import DeclaredService
from moorline.workflows.input.write_order import write_order


class ServiceWriter:
    """`refusal` says why a Service must not be written now."""

    def __init__(self, run: Run, refusal: Callable[[Desired], MoorlineError | None]) -> None:
        self.balancers: dict[Key, Service] = {}
        self.awaiting_cleanup: list[DeclaredService] = []
        self._run, self._session, self._evaluation, self._refusal = run, run.session, run.session.evaluation, refusal
        self._usual_options: dict[str, PlanOptions] = {}
        options = run.options
        self._plan_options = PlanOptions(APPLY, options.allow_replace, options.adopt)
        self._executor = Executor(
            run.session.client,
            options.timeout,
            options.dry_run,
            on_wait=self._on_wait,
            shutdown=run.shutdown,
            fail_on=options.fail_on,
        )

    def _on_wait(self, plan: Plan) -> None:
        self._run.emit(events.ReplacementWaiting(ref_of(plan)))

    def _options_for(self, declared: DeclaredService, live: Service | None) -> PlanOptions:
        if declared.key in self._run.restored or read_records(live):
            return self._session.with_pins(declared, live, self._plan_options)
        # The rest of a namespace's Services all get the same.
        if (namespace := declared.key[0]) not in self._usual_options:
            self._usual_options[namespace] = self._session.with_pins(declared, live, self._plan_options)
        return self._usual_options[namespace]

    async def write(self) -> None:
        services = self._evaluation.services
        order = write_order(services, self._session.live, self._plan_options)
        for obstacle in order.obstacles:
            self._run.warn(obstacle)

        async def write(index: int) -> None:
            # A dry run frees nothing, so the server would refuse a number that a real run hands over.
            is_local = self._run.options.dry_run == "server" and index in order.receivers
            await self._write(index, replace(self._executor, dry_run="client") if is_local else self._executor)

        try:
            with self._run.batch("services", len(services)):
                for wave in order.waves:
                    await for_each(wave, write)
        finally:
            for (namespace, name), work in sorted(self._run.shutdown.unfinished.items()):
                if work == "replacement":
                    self._run.emit(events.ReplacementUnfinished(ObjectRef(SERVICE.name, name, namespace)))

    async def _write(self, index: int, executor: Executor) -> None:
        declared = self._evaluation.services[index]
        namespace, name = declared.key
        with self._run.continue_on_error(ref := ObjectRef(SERVICE.name, name, namespace), index):
            live = self._session.live.pop(declared.key, None)
            options = self._options_for(declared, live)
            refusal = None if declared.key in self._run.restored else self._refusal(declared.desired)
            if refusal and (await executor.plan(declared.desired, live, options)).action != "unchanged":
                raise refusal
            if live and await self._gets_first_record(executor, declared, live, options):
                # A record is written together with the other managedFields, which the first read did not keep.
                live = await self._session.client.get(SERVICE, namespace, name)
            result = await executor.reconcile(declared.desired, live, options)
            self._run.written.add(declared.key)
            if result.service and type_of((service := as_service(result.service))["spec"]) == "LoadBalancer":
                self.balancers[declared.key] = service
            elif result.service and awaits_cleanup(service):
                self.awaiting_cleanup.append(declared)
            self._run.emit(events.ServiceApplied(index, ref, result, executor.dry_run))

    async def _gets_first_record(
        self, executor: Executor, declared: DeclaredService, live: Service, options: PlanOptions
    ) -> bool:
        pins = self._session.overrides.pins(declared.desired.namespace)
        if executor.dry_run == "client" or pins.objects is None or read_records(live):
            return False
        intent = (await executor.plan(declared.desired, live, options)).intent
        return bool(intent and intent.managed_fields)

    async def write_again(self, declared: DeclaredService, live: Service) -> None:
        await self._executor.reconcile(declared.desired, live, self._options_for(declared, live))

    async def delete_obsolete(self) -> None:
        obsolete = self._evaluation.obsolete
        if self._run.failures and obsolete:
            self._run.emit(events.DeletionSkipped(len(obsolete)))
            return
        for each in obsolete:
            # Late, since only another operator's resource leaves any.
            from moorline.workflows.preview.upstream import plan_removal

            await self._delete(plan_removal(each, self._plan_options), pruned=False)

    async def prune(self) -> None:
        if self._run.failures:
            self._run.emit(events.PruningSkipped(had_started=False))
            return
        for service in await self._session.prunable():
            await self._delete(plan_delete(service), pruned=True)
            if self._run.failures:
                self._run.emit(events.PruningSkipped(had_started=True))
                return

    async def _delete(self, plan: Plan, *, pruned: bool) -> None:
        with self._run.continue_on_error(ref_of(plan)):
            if plan.action == "refused":
                raise Refused(plan)
            await self._executor.delete(plan)
            self._run.emit(events.ServiceDeleted(ref_of(plan), plan, self._run.options.dry_run, pruned))
