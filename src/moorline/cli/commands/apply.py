"""`moorline apply`: make the cluster match the input."""

import asyncio

import click
from click.exceptions import Exit

from moorline.cli import options
from moorline.cli.options import option
from moorline.cli.session import open_session
from moorline.cli.signals import stop_safely_on_signals
from moorline.cli.views.apply import ApplyView
from moorline.executor.shutdown import Shutdown
from moorline.workflows.apply.command import apply_input
from moorline.workflows.apply.run import ApplyOptions
from moorline.workflows.input.load import InputOptions
from moorline.workflows.store import DryRunMode


@click.command()
@options.files
@options.layers
@options.namespace
@options.selector
@options.recursive
@options.dry_run
@options.allow_replace
@options.adopt
@options.prune
@options.fail_on("Write nothing, and exit with 1, if a change has one of these risks.")
@option("--wait", is_flag=True, help="Wait for load balancer addresses, and for Moorline's resources to be Ready.")
@options.timeout
@options.kubeconfig
@options.context
def apply(
    files: list[str],
    layers: list[str] | None,
    namespace: str | None,
    selector: str | None,
    recursive: bool,
    dry_run: DryRunMode,
    allow_replace: bool,
    adopt: bool,
    prune: bool,
    fail_on: list[str] | None,
    wait: bool,
    timeout: float,
    kubeconfig: str | None,
    context: str | None,
) -> None:
    """Make the live Services match the input.

    A Service that already matches gets no write.
    """
    input_options = InputOptions(files, layers, recursive, namespace, selector, prune, kubeconfig, context)
    apply_options = ApplyOptions(allow_replace, adopt, dry_run, wait, timeout, tuple(fail_on or ()))

    async def run() -> int:
        async with open_session(input_options) as session:
            view = ApplyView(show_namespace=session.evaluation.spans_namespaces())
            shutdown = Shutdown()
            result = await stop_safely_on_signals(shutdown, apply_input(session, apply_options, view.show, shutdown))
            view.show_summary(result.failures)
            return 2 if result.failures else 1 if result.has_risks else 0

    if code := asyncio.run(run()):
        raise Exit(code)
