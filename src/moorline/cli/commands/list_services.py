"""`moorline list`: which Services are exposed, how, and who owns them."""

import asyncio
import sys

import click

from moorline.cli import options
from moorline.cli.views.inventory import inventory_json, print_csv, table_lines
from moorline.cli.views.layout import scope_words
from moorline.cli.views.output import note, print_json, show_notice, wants_colour
from moorline.kube.client import connect
from moorline.meta.errors import InvalidInput
from moorline.workflows.diagnosis.inventory import Inventory, list_cluster, list_dump


@click.command("list")
@options.files_option("Read a `kubectl get -o yaml` dump, not a cluster. Repeatable.")
@options.namespace_option("The namespace to list. The default is the context's, or with -f all of them.")
@options.all_namespaces
@options.recursive
@options.output_option("text", "json", "csv")
@options.color
@options.kubeconfig
@options.context
def list_services(
    files: list[str] | None,
    namespace: str | None,
    all_namespaces: bool,
    recursive: bool,
    output: str,
    color: str,
    kubeconfig: str | None,
    context: str | None,
) -> None:
    """List Services, with who can reach them and who owns them.

    The exposure is cluster, nodes, internal (a private load balancer), restricted (by source ranges), or public
    (nothing that Moorline can see limits it). Only reads.
    """
    options.check_scope(namespace, all_namespaces)

    async def of_cluster() -> tuple[Inventory, str | None]:
        async with connect(kubeconfig, context) as client:
            scope = options.chosen_namespace(namespace, all_namespaces, client.namespace)
            return await list_cluster(client, scope), scope

    if files:
        inventory, scope = list_dump(files, recursive, namespace, show_notice), namespace
    else:
        inventory, scope = asyncio.run(of_cluster())
    if output == "json":
        print_json(inventory_json(inventory.services))
    elif output == "csv":
        print_csv(inventory.services)
    elif inventory.services:
        print(*table_lines(inventory.services, scope is None, wants_colour(sys.stdout, color)), sep="\n")
    elif not inventory.problems:
        note(f"there is no Service {scope_words(scope)}")
    if inventory.problems:
        sys.stdout.flush()
        raise InvalidInput(inventory.problems)
