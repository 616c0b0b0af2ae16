"""`apply --wait`."""

import time
from collections.abc import Sequence

from moorline.engine.loadbalancer.addresses import address_shortfall
from moorline.engine.service.allocations import balancer_addresses
from moorline.engine.service.types import SERVICE
from moorline.executor.wait import wait_for_address, wait_for_cleanup
from moorline.kube.concurrency import for_each
from moorline.manifest.documents import Document
from moorline.meta.errors import MoorlineError
from moorline.meta.kinds import (
    MANAGED_SERVICE,
    OVERRIDE_KINDS,
    SERVICE_PROFILE,
    Kind,
)
from moorline.meta.objects import condition
from moorline.meta.store import Key, key_of
from moorline.resources.update import ResourcePlan
from moorline.workflows.apply import events
from moorline.workflows.apply.events import ObjectRef
from moorline.workflows.apply.run import Run
from moorline.workflows.apply.services import ServiceWriter
from moorline.workflows.input.input_set import DeclaredService
from moorline.workflows.wait import wait_until_reconciled


async def wait_for_all(run: Run, services: ServiceWriter, stored: Sequence[ResourcePlan]) -> None:
    deadline, evaluation = time.monotonic() + run.options.timeout, run.session.evaluation
    await _wait_for_cloud(run, services, deadline)
    await _wait_for_operator(run, stored, MANAGED_SERVICE, [each.resource for each in evaluation.previews], deadline)
    for kind in OVERRIDE_KINDS:
        affected = [each for each in evaluation.overrides if kind.describes(each.body)]
        await _wait_for_operator(run, stored, kind, affected, deadline)


async def _wait_for_cloud(run: Run, services: ServiceWriter, deadline: float) -> None:
    client = run.session.client

    async def for_address(key: Key) -> None:
        with run.continue_on_error(ref := ObjectRef(SERVICE.name, key[1], key[0])):
            run.emit(events.AddressAssigned(ref, balancer_addresses(await wait_for_address(client, key, deadline))))

    async def for_cleanup(declared: DeclaredService) -> None:
        with run.continue_on_error(ref := ObjectRef(SERVICE.name, declared.desired.name, declared.desired.namespace)):
            if live := await wait_for_cleanup(client, declared.key, deadline):
                await services.write_again(declared, live)  # Removes the annotations that were pending.
            run.emit(events.CleanupFinished(ref))

    if waiting := sum(address_shortfall(service) is not None for service in services.balancers.values()):
        run.emit(events.WaitingForAddresses(waiting, run.options.timeout))
    await for_each(services.balancers, for_address)
    if services.awaiting_cleanup:
        run.emit(events.WaitingForCleanup(len(services.awaiting_cleanup)))
    await for_each(services.awaiting_cleanup, for_cleanup)


async def _wait_for_operator(
    run: Run, stored: Sequence[ResourcePlan], kind: Kind, affected: list[Document], deadline: float
) -> None:
    keys = [(plan.namespace, plan.name) for plan in stored if plan.kind == kind]
    # A profile's users in the cluster too, but not those that were already failing.
    if any(plan.kind == SERVICE_PROFILE for plan in stored):
        users = (document.body for document in affected if not document.source)
        keys += (key_of(user) for user in users if condition(user, "Ready").get("status") == "True")
    outcomes = await wait_until_reconciled(run.session.client, kind, keys, deadline)
    for (namespace, name), outcome in outcomes.items():
        with run.continue_on_error(ref := ObjectRef(kind.name, name, namespace)):
            if isinstance(outcome, MoorlineError):
                raise outcome
            run.emit(events.ResourceReady(ref))
