"""`moorline expose`: a second Service that follows an existing one, as a ManagedService."""

import asyncio
import time
from collections.abc import Sequence
from typing import NoReturn

import click
from click.exceptions import Exit

from moorline.cli import options
from moorline.cli.options import option
from moorline.cli.process import interruptible
from moorline.cli.views.expose import (
    agrees_to_widen,
    can_ask,
    show_deleted,
    show_manifest,
    show_proposal,
    show_ready,
    show_stored,
)
from moorline.cli.views.output import note
from moorline.engine.service.types import ServicePort
from moorline.kube.client import connect
from moorline.meta import validation
from moorline.meta.errors import MoorlineError
from moorline.workflows.expose import Exposure, Proposal, following
from moorline.workflows.expose_ports import PortChoice
from moorline.workflows.store import DryRunMode


def _repeatable(flag: str, name: str, metavar: str, about: str) -> options.Decorator:
    return option(flag, name, multiple=True, metavar=metavar, help=f"{about} Repeatable.")


@click.command()
@click.argument("service")
@option("--name", metavar="NAME", help="The new Service's name. SERVICE-external by default.")
@option("--type", "service_type", default="LoadBalancer", metavar="TYPE", help="LoadBalancer, NodePort or ClusterIP.")
@_repeatable(
    "--port", "only_ports", "PORT[=NUMBER]", "Expose only this port, by name or number, and under NUMBER if given."
)
@option("--load-balancer-class", metavar="CLASS", help="The controller that makes the load balancer.")
@option("--external-traffic-policy", metavar="POLICY", help="Cluster or Local.")
@option("--internal-traffic-policy", metavar="POLICY", help="Cluster or Local.")
@_repeatable("--node-port", "node_ports", "PORT=NUMBER", "Give a port, by name or number, this node port.")
@_repeatable("--source-range", "source_ranges", "CIDR", "Client addresses that may reach the load balancer.")
@_repeatable("--annotation", "annotations", "KEY=VALUE", "An annotation for the new Service.")
@_repeatable("--profile", "profiles", "NAME", "A ServiceProfile to use.")
@option("--remove", is_flag=True, help="Delete the ManagedService, and so its Service.")
@option("--yes", "-y", is_flag=True, help="Do not ask before widening access.")
@options.fail_on("Write nothing and exit with 1 on these risks.")
@option("--wait", is_flag=True, help="Wait until the new Service is ready or, with --remove, gone.")
@options.timeout
@options.dry_run
@option("--output", "-o", type=click.Choice(["yaml", "json"]), help="Print the ManagedService in this format.")
@options.namespace
@options.kubeconfig
@options.context
def expose(
    service: str,
    name: str | None,
    service_type: str,
    only_ports: list[str] | None,
    load_balancer_class: str | None,
    external_traffic_policy: str | None,
    internal_traffic_policy: str | None,
    node_ports: list[str] | None,
    source_ranges: list[str] | None,
    annotations: list[str] | None,
    profiles: list[str] | None,
    remove: bool,
    yes: bool,
    fail_on: list[str] | None,
    wait: bool,
    timeout: float,
    dry_run: DryRunMode,
    output: str | None,
    namespace: str | None,
    kubeconfig: str | None,
    context: str | None,
) -> None:
    """Add a second Service for the pods of an existing one.

    Creates a ManagedService that follows SERVICE: it takes its selector and ports, and the flags set the rest. Needs
    the Moorline operator, which creates and manages the new Service.

    Says what the change does before it writes. On a terminal, it asks first if that widens access.
    """
    followed = service.removeprefix("service/").removeprefix("services/").removeprefix("svc/")
    for what, given in (("SERVICE", followed), ("--name", name)):
        if given is not None and (error := validation.dns_label(given)):
            raise MoorlineError(f"{what}: {error}")
    for profile in profiles or ():
        if error := validation.host_name(profile):
            raise MoorlineError(f"--profile: {error}")
    if name == followed:
        raise MoorlineError(f"--name must differ from {followed}; to change that Service itself, use a ServiceOverride")
    spec = {
        "type": service_type,
        "loadBalancerClass": load_balancer_class,
        "externalTrafficPolicy": external_traffic_policy,
        "internalTrafficPolicy": internal_traffic_policy,
        "loadBalancerSourceRanges": source_ranges,
        "ports": [_pinned_port(text) for text in node_ports or ()],
    }
    pairs = dict(_split("--annotation", "KEY=VALUE", text) for text in annotations or ())
    resource = following(followed, name, namespace, profiles, pairs, spec)
    choices = [_port_choice(text) for text in only_ports or ()]
    if dry_run == "client" and output and not (remove or choices or fail_on):
        show_manifest(resource, output)
        return

    async def run() -> None:
        async with connect(kubeconfig, context) as client:
            exposure = Exposure(client, resource, namespace or client.namespace, dry_run)
            proposal = await (exposure.propose_removal() if remove else exposure.propose(choices))
            show_proposal(proposal)
            if found := dict.fromkeys(risk.code for risk in proposal.risks(fail_on or ())):
                _stop(f"--fail-on: found {', '.join(found)}, so nothing was written")
            if proposal.risks(["widens-access"]) and dry_run == "none" and not yes and can_ask():
                await _confirm(exposure, proposal, choices)
            deadline = time.monotonic() + timeout if wait and dry_run == "none" else None
            await (_remove(exposure, proposal, deadline) if remove else _store(exposure, proposal, deadline, output))

    asyncio.run(run())


def _stop(why: str) -> NoReturn:
    note(why)
    raise Exit(1)


async def _confirm(exposure: Exposure, proposal: Proposal, choices: Sequence[PortChoice]) -> None:
    with interruptible():
        if not agrees_to_widen():
            _stop("nothing was written")
    # The answer may have taken minutes, and covers only what was shown.
    if not proposal.covers(await exposure.propose(choices)):
        raise MoorlineError("the cluster changed while expose waited for the answer, so nothing was written; try again")


async def _store(exposure: Exposure, proposal: Proposal, deadline: float | None, output: str | None) -> None:
    show_stored(proposal.resource, await exposure.store(proposal), exposure.dry_run, output)
    if deadline is not None:
        show_ready(await exposure.wait_until_ready(deadline))


async def _remove(exposure: Exposure, proposal: Proposal, deadline: float | None) -> None:
    await exposure.remove(proposal)
    show_deleted(exposure.name, exposure.dry_run)
    for plan in proposal.services:
        if deadline is not None and plan.action == "delete":
            await exposure.wait_until_gone(plan.name, deadline)


def _split(flag: str, form: str, text: str) -> tuple[str, str]:
    key, sign, value = text.partition("=")
    if not (key and sign):
        raise MoorlineError(f"{flag}: {text!r} must be {form}")
    return key, value


def _pinned_port(text: str) -> ServicePort:
    port, number = _split("--node-port", "PORT=NUMBER, as in mysql=31500", text)
    return _mention("--node-port", port, text) | {"nodePort": _number("--node-port", number, text)}


def _port_choice(text: str) -> PortChoice:
    port, sign, number = text.partition("=")
    if not port or "," in text:
        raise MoorlineError(
            f"--port: {text!r} must be PORT or PORT=NUMBER, as in mysql=13306; repeat the flag for more"
        )
    return PortChoice(_mention("--port", port, text), _number("--port", number, text) if sign else None)


def _mention(flag: str, port: str, text: str) -> ServicePort:
    """A port as `mysql`, `3306` or `53/UDP`."""
    number, slash, protocol = port.partition("/")
    if not (slash or port.isdecimal()):
        return ServicePort(name=port)
    mention = ServicePort(port=_number(flag, number, text))
    return mention | {"protocol": protocol.upper()} if slash else mention


def _number(flag: str, digits: str, text: str) -> int:
    if not (digits.isascii() and digits.isdecimal() and len(digits) < 6 and 0 < int(digits) < 2**16):
        raise MoorlineError(f"{flag}: {digits!r} in {text!r} must be a port number")
    return int(digits)
