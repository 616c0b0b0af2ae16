"""`moorline explain`: where each field of a Service came from, and where its traffic goes."""

import asyncio
import sys
import time

import click

from moorline.cli import options
from moorline.cli.views.explain import explanation_json, explanation_lines, show_explanation_messages
from moorline.cli.views.output import print_json, wants_colour
from moorline.kube.client import connect
from moorline.workflows.diagnosis.explain import Explanation, explain_service


@click.command()
@click.argument("name")
@options.namespace
@options.output
@options.color
@options.kubeconfig
@options.context
def explain(
    name: str, namespace: str | None, output: str, color: str, kubeconfig: str | None, context: str | None
) -> None:
    """Show who set a Service's fields, and where its traffic goes.

    NAME is the Service, written as web or svc/web. Only reads.
    """
    name = options.service_name(name)

    async def run() -> Explanation:
        async with connect(kubeconfig, context) as client:
            return await explain_service(client, namespace or client.namespace, name)

    explanation = asyncio.run(run())
    if output == "json":
        print_json(explanation_json(explanation))
    else:
        print(*explanation_lines(explanation, time.time(), wants_colour(sys.stdout, color)), sep="\n", flush=True)
    show_explanation_messages(explanation)
