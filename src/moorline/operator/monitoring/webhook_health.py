"""Whether the API server reaches the webhook, and how old the certificate is that this replica serves."""

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily

from moorline.operator.override.webhook.registration import WebhookRegistrar


async def webhook_health(registrar: WebhookRegistrar) -> list[Metric]:
    # A second certificate is the next one, which is not served until the configuration trusts it.
    served = next(iter(registrar.writer.certificates), None)
    gauges = (
        ("reachable", "1 if the API server's last call of the probe arrived.", registrar.is_reached),
        (
            "certificate_issued_timestamp_seconds",
            "When the certificate in use was made.",
            served.issued.timestamp() if served else None,
        ),
        (
            "certificate_expiration_timestamp_seconds",
            "When the certificate in use expires.",
            served.expires.timestamp() if served else None,
        ),
    )
    return [GaugeMetricFamily(f"moorline_webhook_{name}", about, value) for name, about, value in gauges]
