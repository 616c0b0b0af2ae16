"""Rolling back the replacements that no reconcile will finish."""

import logging
from collections.abc import Iterable
from contextlib import suppress

from moorline.engine.plan.model import Plan
from moorline.engine.plan.replacement import is_in_progress
from moorline.engine.service.record import ManagedBy, checkpoint_of
from moorline.engine.service.types import SERVICE, Service, as_service
from moorline.executor.execute import Executor
from moorline.executor.results import ReplacementFailed, RollbackFailed
from moorline.executor.shutdown import Shutdown
from moorline.kube.client import Client
from moorline.kube.clock import Clock
from moorline.meta.humanize import span
from moorline.meta.paths import KubeObject
from moorline.meta.store import key_of
from moorline.operator.common.waits import REPLACING, WaitLimits, awaiting_replacement
from moorline.operator.runtime.cache import CacheReader, CacheUnavailable
from moorline.operator.runtime.conditions import ReconcileResult
from moorline.operator.runtime.errors import result_for
from moorline.operator.runtime.events import EventRecorder
from moorline.operator.runtime.logs import data
from moorline.operator.runtime.metrics import Metrics
from moorline.resources import indexes

log = logging.getLogger(__name__)


def is_halfway(service: Service | None) -> bool:
    """Whether it is in a replacement's intermediate state."""
    if service is None or service["metadata"].get("deletionTimestamp"):
        return False
    return is_in_progress(service, checkpoint_of(service))


def halfway_services(manager: ManagedBy, namespace: str, reader: CacheReader) -> list[Service]:
    with suppress(CacheUnavailable):
        made = (as_service(found.body) for found in reader.by_index(SERVICE, namespace, indexes.managed_by(manager)))
        return list(filter(is_halfway, made))
    return []


class Replacements:
    """A rollback needs only the Service's record, so it works when the declaration is invalid or has gone."""

    def __init__(
        self,
        client: Client,
        clock: Clock,
        shutdown: Shutdown,
        waits: WaitLimits,
        events: EventRecorder,
        metrics: Metrics,
    ) -> None:
        self._client, self._clock, self._shutdown = client, clock, shutdown
        self._waits, self._events, self._metrics = waits, events, metrics

    def on_service_change(self, old: Service | None, new: Service | None) -> None:
        if old and key_of(old) in self._shutdown.unfinished and is_halfway(old) and not is_halfway(new):
            self._shutdown.set_replacing(key_of(old), False)

    async def limit(
        self, owner: KubeObject, results: Iterable[ReconcileResult], reader: CacheReader
    ) -> list[ReconcileResult]:
        """Call it at the end of a reconcile. Returns the waits of the replacements that it did not get to."""
        seen = {result.awaited.service for result in results if result.awaited and result.reason == REPLACING}
        found = []
        for service in halfway_services(ManagedBy.of(owner), key_of(owner)[0], reader):
            if (name := key_of(service)[1]) in seen:
                continue
            self._shutdown.set_replacing(key_of(service), True)
            if self._waits.is_overdue(owner, name, REPLACING):
                why = f"its replacement could not be finished within {span(self._waits.seconds)}"
                try:
                    await self.roll_back(owner, service, why, reader)
                    continue
                except RollbackFailed as error:
                    found.append(result_for(error))
            found.append(awaiting_replacement(name))
        return found

    async def roll_back_orphans(self, manager: ManagedBy, namespace: str, reader: CacheReader) -> None:
        """For a resource that was deleted in the middle of this process's replacement, and whose Services stay."""
        for service in halfway_services(manager, namespace, reader) if self._shutdown.unfinished else ():
            if key_of(service) not in self._shutdown.unfinished:
                continue
            if service["metadata"].get("ownerReferences"):
                self._shutdown.set_replacing(key_of(service), False)  # The garbage collector deletes it.
            else:
                await self.roll_back(
                    None, service, f"{manager} was deleted before the replacement had finished", reader
                )

    async def roll_back(self, owner: KubeObject | None, service: Service, why: str, reader: CacheReader) -> None:
        """Raises if the Service may still be halfway."""

        def on_write(sent: Plan, reply: Service) -> None:
            reader.wrote(SERVICE, reply)
            self._metrics.writes.labels(sent.action).inc()

        try:
            await Executor(self._client, on_write=on_write, shutdown=self._shutdown, clock=self._clock).roll_back(
                service, why
            )
        except RollbackFailed:
            raise
        except ReplacementFailed as outcome:
            log.warning("replacement rolled back", extra=data(service="/".join(key_of(service)), why=str(outcome)))
            if owner:
                self._events.emit(owner, "RolledBack", f"service/{key_of(service)[1]}: {outcome}", warning=True)
