"""`moorline operator`."""

import asyncio
from urllib.parse import urlsplit

import click

from moorline.cli import operator_options, options
from moorline.cli.options import option
from moorline.meta.errors import MoorlineError
from moorline.meta.validation import dns_label
from moorline.operator.runtime.options import HTTP_PORT, WEBHOOK_PORT, ManagerOptions, WebhookOptions

_CERTIFICATE_LIFETIME = options.Duration(WebhookOptions("").certificate_lifetime)
_LEASE_DURATION = options.Duration(ManagerOptions().lease_seconds)
_RESYNC = options.Duration(ManagerOptions().resync)
_SHUTDOWN_DELAY = options.Duration(WebhookOptions("").shutdown_delay)
_WAIT_TIMEOUT = options.Duration(ManagerOptions().wait_timeout)
_WATCH_TIMEOUT = options.Duration(ManagerOptions().watch_seconds)


def _duration(flag: str, default: float, about: str, *, least: float = 1) -> options.Decorator:
    def parse(text: str | float) -> float:
        if (value := options.seconds(text)) < least:
            raise click.BadParameter(f"must be at least {least:g}s")
        return value

    return option(flag, type=parse, default=default, metavar="DURATION", help=about)


@click.command()
@option("--namespace", "-n", check=operator_options.dns_name, metavar="NAME", help="Watch only this namespace.")
@operator_options.shard
@operator_options.allow_external_ips
@operator_options.manage
@option("--webhook-url", metavar="URL", help="Serve the webhook from outside a cluster, at https://HOST:PORT.")
@option("--webhook-service", metavar="NAMESPACE/NAME", help="Serve the webhook from a pod, behind this Service.")
@option(
    "--webhook-port",
    type=click.IntRange(1, 65535),
    metavar="PORT",
    help=f"The webhook's port. By default the URL's, or {WEBHOOK_PORT}.",
)
@option(
    "--webhook-configuration",
    check=operator_options.dns_name,
    metavar="NAME",
    help="The MutatingWebhookConfiguration to register in.",
)
@option(
    "--webhook-failure-policy",
    type=click.Choice(["Auto", "Fail", "Ignore"]),
    default="Auto",
    help="While the webhook is down, Auto refuses updates and deletion of a Service whose address or access "
    "depends on a pin. Fail does so for every pinned Service, and Ignore for none.",
)
@_duration(
    "--webhook-certificate-lifetime",
    _CERTIFICATE_LIFETIME,
    "How long the webhook's certificate is valid. It is renewed after a third of this.",
    least=4,
)
@_duration(
    "--shutdown-delay",
    _SHUTDOWN_DELAY,
    "How long the webhook goes on answering after SIGTERM, until it is no endpoint any more.",
    least=0,
)
@option("--bind-address", metavar="IP", help="Where to listen. By default loopback, or in a pod every address.")
@option(
    "--http-port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help=f"For probes and metrics. By default {HTTP_PORT}, or a free one if that is taken.",
)
@option("--log-format", type=click.Choice(["text", "json"]), default="text", help="The format of the logs.")
@option(
    "--lease-namespace",
    check=operator_options.dns_name,
    metavar="NAME",
    help="The namespace of the Lease for leader election.",
)
@_duration("--lease-duration", _LEASE_DURATION, "How long a standby waits before it takes over from a silent leader.")
@_duration("--resync", _RESYNC, "How often every resource is reconciled even if nothing changed.", least=0.1)
@_duration(
    "--wait-timeout",
    _WAIT_TIMEOUT,
    "How long to wait for the cloud, a finalizer or endpoints. "
    "After that, a replacement is rolled back and other waits stall.",
)
@_duration(
    "--watch-timeout",
    _WATCH_TIMEOUT,
    "How long one watch request lasts. One that is silent for twice this counts as stalled.",
)
@options.kubeconfig
@options.context
def operator(
    namespace: str | None,
    shard: str | None,
    allow_external_ips: bool,
    manage: list[str] | None,
    webhook_url: str | None,
    webhook_service: str | None,
    webhook_port: int | None,
    webhook_configuration: str | None,
    webhook_failure_policy: str,
    webhook_certificate_lifetime: float,
    shutdown_delay: float,
    bind_address: str | None,
    http_port: int | None,
    log_format: str,
    lease_namespace: str | None,
    lease_duration: float,
    resync: float,
    wait_timeout: float,
    watch_timeout: float,
    kubeconfig: str | None,
    context: str | None,
) -> None:
    """Reconcile ManagedServices and overrides, until stopped.

    It serves the webhook that holds pins only with --webhook-url or --webhook-service.
    """
    from moorline.kube.client import connect
    from moorline.kube.credentials import in_pod
    from moorline.operator.manager import run_operator
    from moorline.operator.runtime.logs import set_up_logging

    webhook = None
    if webhook_url and webhook_service:
        raise MoorlineError("--webhook-url and --webhook-service exclude each other; drop one")
    if webhook_url or webhook_service:
        webhook = WebhookOptions(
            webhook_configuration or "-".join(filter(None, ("moorline", namespace, shard))),
            webhook_url and _checked_url(webhook_url),
            _checked_service(webhook_service) if webhook_service else None,
            webhook_failure_policy,
            webhook_certificate_lifetime,
            webhook_port,
            shutdown_delay,
        )
    settings = ManagerOptions(
        namespace=namespace,
        shard=shard,
        allow_external_ips=allow_external_ips,
        manage=tuple(manage or ()),
        resync=resync,
        wait_timeout=wait_timeout,
        watch_seconds=round(watch_timeout),
        lease_namespace=lease_namespace,
        lease_seconds=lease_duration,
        bind_address=bind_address if bind_address is not None else "" if in_pod() else "127.0.0.1",
        http_port=http_port,
        webhook=webhook,
    )

    async def run() -> None:
        async with connect(kubeconfig, context) as client:
            await run_operator(client, settings)

    set_up_logging(log_format == "json")
    asyncio.run(run())


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme == "https" and parts.hostname and parts.port and parts.path in ("", "/") and "@" not in url:
            return f"https://{parts.netloc}"
    except ValueError:
        pass
    raise MoorlineError(f"--webhook-url: {url!r} must be https://HOST:PORT, as in https://127.0.0.1:9443")


def _checked_service(text: str) -> tuple[str, str]:
    namespace, _, name = text.partition("/")
    if dns_label(namespace) or dns_label(name):
        raise MoorlineError(f"--webhook-service: {text!r} must be NAMESPACE/NAME, as in moorline-system/moorline")
    return namespace, name
