"""`moorline watch`: each real change to a Service as it happens, and the fights among them."""

import asyncio
import logging
import sys
from contextlib import suppress
from functools import partial

import click

from moorline.cli import options
from moorline.cli.views.output import wants_colour
from moorline.cli.views.watch import show_event, show_state
from moorline.kube import informer
from moorline.kube.client import connect
from moorline.workflows.diagnosis.watch import ServiceWatcher


@click.command()
@click.argument("name", required=False)
@options.namespace
@options.all_namespaces
@options.output
@options.color
@options.kubeconfig
@options.context
def watch(
    name: str | None,
    namespace: str | None,
    all_namespaces: bool,
    output: str,
    color: str,
    kubeconfig: str | None,
    context: str | None,
) -> None:
    """Print each change to a Service, and who made it.

    With NAME, it watches only that Service. It also points out fights, in which writers keep reverting each other.
    Only reads. Ctrl-C ends it.
    """
    options.check_scope(namespace, all_namespaces)
    name = None if name is None else options.service_name(name)
    colour = wants_colour(sys.stdout, color)
    on_event = partial(show_event, as_json=output == "json", show_namespace=all_namespaces, colour=colour)

    async def run() -> None:
        async with connect(kubeconfig, context) as client:
            scope = options.chosen_namespace(namespace, all_namespaces, client.namespace)
            await ServiceWatcher(client, scope, on_event, show_state, name).run()

    # With no handler, `logging` would print the informer's failures, which `show_state` already reports.
    logging.getLogger(informer.__name__).addHandler(logging.NullHandler())
    with suppress(KeyboardInterrupt):
        asyncio.run(run())
