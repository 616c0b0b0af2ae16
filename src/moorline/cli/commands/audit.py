"""`moorline audit`: the clients whose writes to Services are wasted, or the history of one Service."""

import sys
from collections.abc import Sequence

import click
from click.exceptions import Exit

from moorline.cli import options
from moorline.cli.options import option
from moorline.cli.views.audit import audit_json, audit_lines, show_limits, show_read_errors
from moorline.cli.views.output import print_json, wants_colour
from moorline.workflows.diagnosis.audit import rank_clients, service_history


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@option("--service", metavar="NAME", help="List every write to this Service, oldest first.")
@options.namespace_option("Use only the writes in this namespace.")
@option(
    "--since",
    type=options.past_time,
    metavar="TIME",
    help="Leave out older writes. Give a duration such as 12h or 2d, or a time such as 2026-01-31T09:00:00Z.",
)
@options.output
@options.color
def audit(
    files: Sequence[str], service: str | None, namespace: str | None, since: float | None, output: str, color: str
) -> None:
    """Find wasted writes to Services, or who changed one.

    Lists the clients whose writes keep failing or changing nothing. With --service, it shows who wrote that Service,
    when, and what changed.

    Each FILE is an audit log of the API server, or an export of one from EKS, GKE or AKS. It may be gzipped, and in any
    order. Give - for stdin.

    Exits with 1 if it finds clients that waste writes, with 2 on an error or where writes may be missing from the log,
    and otherwise with 0.
    """
    if service is None:
        result, as_json, as_lines = rank_clients(files, namespace, since), audit_json, audit_lines
    else:
        from moorline.cli.views.audit_history import history_json, history_lines  # late: it loads the engine

        result = service_history(files, namespace, options.service_name(service), since)
        as_json, as_lines = history_json, history_lines
    if output == "json":
        print_json(as_json(result))
    else:
        print(*as_lines(result, wants_colour(sys.stdout, color)), sep="\n", flush=True)
        show_limits(result.coverage)
    show_read_errors(result)
    if result.errors or result.ranking.offenders():
        raise Exit(2 if result.errors else 1)
