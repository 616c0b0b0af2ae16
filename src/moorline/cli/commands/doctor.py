"""`moorline doctor`: what is wrong with the Services of a cluster, a dump or manifests, and how to fix it."""

import asyncio
import sys
from dataclasses import replace

import click
from click.exceptions import Exit

from moorline.cli import options
from moorline.cli.options import option
from moorline.cli.process import gc_paused
from moorline.cli.views.doctor import report_json, report_lines
from moorline.cli.views.layout import scope_words
from moorline.cli.views.output import print_json, show_notice, wants_colour
from moorline.diagnose.doctor.examine import DEFAULT_GRACE, split_codes, unknown_code
from moorline.diagnose.doctor.findings import DoctorReport
from moorline.diagnose.snapshot import Scope
from moorline.kube.client import connect
from moorline.meta.errors import InvalidInput, MoorlineError
from moorline.workflows.diagnosis.doctor import DoctorOptions, examine_cluster, examine_files

_DEFAULT_GRACE = options.Duration(DEFAULT_GRACE)


def _codes(given: list[str] | None) -> list[str]:
    codes = [code for text in given or () for code in split_codes(text)]
    if error := next(filter(None, map(unknown_code, codes)), None):
        raise click.BadParameter(error)
    return codes


@click.command()
@click.argument("name", required=False)
@options.files_option("Check manifests or a `kubectl get -o yaml` dump, not a cluster. Repeatable.")
@options.layers
@options.namespace_option("The namespace to check. The default is the context's, or with -f all of them.")
@options.all_namespaces
@options.recursive
@option(
    "--ignore", multiple=True, check=_codes, metavar="CODE", help="Leave out the findings with this code. Repeatable."
)
@option(
    "--grace-period",
    "grace",
    type=options.seconds,
    default=_DEFAULT_GRACE,
    metavar="DURATION",
    help="How long an address, a deletion or a new resource may be pending before that is a problem.",
)
@options.output
@options.color
@options.kubeconfig
@options.context
def doctor(
    name: str | None,
    files: list[str] | None,
    layers: list[str] | None,
    namespace: str | None,
    all_namespaces: bool,
    recursive: bool,
    ignore: list[str] | None,
    grace: float,
    output: str,
    color: str,
    kubeconfig: str | None,
    context: str | None,
) -> None:
    """Find what is wrong with Services, and how to fix it.

    With NAME, written as web or svc/web, it checks only that Service. Only reads. Exits with 0 if it finds nothing
    but hints, 1 if it finds errors or warnings, and 2 if it could not read everything.
    """
    options.check_scope(namespace, all_namespaces)
    if layers and not files:
        raise MoorlineError("--layer is laid over manifests; give those with -f")
    chosen = DoctorOptions(Scope(namespace, None if name is None else options.service_name(name)), grace, ignore or ())

    async def of_cluster() -> tuple[DoctorReport, str]:
        async with connect(kubeconfig, context) as client:
            scope = chosen.scope._replace(
                namespace=options.chosen_namespace(namespace, all_namespaces, client.namespace)
            )
            return await examine_cluster(client, replace(chosen, scope=scope), show_notice), scope_words(
                scope.namespace
            )

    with gc_paused():
        if files:
            report = examine_files(files, layers or (), recursive, chosen, show_notice)
            where = "in the input" + (f", {scope_words(namespace)}" if namespace else "")
        else:
            report, where = asyncio.run(of_cluster())
    if output == "json":
        print_json(report_json(report))
    elif report.services or report.findings or not report.problems:
        print(*report_lines(report, where, wants_colour(sys.stdout, color)), sep="\n")
    if report.problems:
        sys.stdout.flush()
        raise InvalidInput(report.problems)
    if report.has_problems:
        raise Exit(1)
