"""Prometheus metrics. The generic ones have controller-runtime's names, so that its dashboards work."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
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
        self.stalled_watches = gauge("moorline_stalled_watches", "Watches that have been silent for too long.")
