"""Prometheus metrics. The generic ones have controller-runtime's names, so that its dashboards work."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Metric, ProcessCollector, generate_latest

from moorline.meta.paths import KubeObject
from moorline.meta.store import key_of


@dataclass(frozen=True, slots=True)
class _Collected:
    families: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


class Metrics:
    def __init__(self) -> None:
        # These work their series out for each scrape, so a series goes with what it describes.
        self.collectors: list[Callable[[], Awaitable[list[Metric]]]] = []
        self._scraping = asyncio.Lock()
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(name, about, labels, registry=registry)

        def gauge(name: str, about: str, *labels: str) -> Gauge:
            return Gauge(name, about, labels, registry=registry)

        self.reconciles = counter("controller_runtime_reconcile", "Reconciles.", "controller", "result")
        self.errors = counter("controller_runtime_reconcile_errors", "Reconciles that failed.", "controller")
        self.reconcile_seconds = Histogram(
            "controller_runtime_reconcile_time_seconds", "Length of a reconcile.", ["controller"], registry=registry
        )
        self.queue_depth = gauge("workqueue_depth", "Resources waiting for a reconcile.", "name")
        self.requests = counter("rest_client_requests", "Requests to the API server.", "method", "code")
        self.leading = gauge("leader_election_master_status", "1 while this replica leads.", "name")
        self.writes = counter("moorline_service_writes", "Writes to Services.", "action")
        self.fights = counter("moorline_fights", "Fights with another writer over a Service.", "namespace", "service")
        self.resends = counter(
            "moorline_override_resends", "Writes that carried another value for a pinned field.", "namespace", "service"
        )
        self.admissions = counter("moorline_admission_requests", "Webhook calls.", "operation", "result")
        self.webhook_problem = gauge("moorline_webhook_problem", "1 while the API server does not call the webhook.")
        self.ready = gauge("moorline_ready", "1 while this replica passes its readiness probe.")
        self.stalled_watches = gauge("moorline_stalled_watches", "Watches that have been silent for too long.")

    def on_service_change(self, old: KubeObject | None, new: KubeObject | None) -> None:
        """Short-lived namespaces would otherwise add series until the process ends."""
        if old and new is None:
            for counter in (self.fights, self.resends):
                with suppress(KeyError):
                    counter.remove(*key_of(old))

    async def scrape(self) -> bytes:
        async with self._scraping:
            families = list(self.registry.collect())
            for collect in self.collectors:
                families += await collect()
            # In a thread, so that the webhook does not wait while thousands of series are written out.
            return await asyncio.to_thread(generate_latest, _Collected(families))
