"""`moorline diff`: what `apply` would really change."""

import asyncio
import sys

import click
from click.exceptions import Exit

from moorline.cli import options
from moorline.cli.options import option
from moorline.cli.process import gc_paused
from moorline.cli.session import open_session
from moorline.cli.views.diff import diff_json, diff_lines, show_diff_messages
from moorline.cli.views.markdown import diff_markdown, failure_markdown
from moorline.cli.views.output import print_json, show_notice, wants_colour
from moorline.meta.errors import MoorlineError
from moorline.meta.labels import parse_selector
from moorline.workflows.deletion import diff_deletion
from moorline.workflows.diff import DiffResult, diff_input
from moorline.workflows.input.load import InputOptions
from moorline.workflows.notice import Notice
from moorline.workflows.offline.compare import BaseOptions, diff_base

_CONFLICTS = {
    ("--base", "--delete"): "to preview removing all of the base, give -f /dev/null",
    ("--base", "--prune"): "--base always shows the Services that were removed",
    ("--base", "--adopt"): "--base does not look at who owns a Service",
    ("--delete", "--prune"): "--delete previews deleting the input, and --prune deleting what is not in it",
    ("--delete", "--adopt"): "a deletion takes nothing over",
    ("--delete", "--allow-replace"): "a deletion replaces nothing",
}


@click.command()
@options.files
@options.layers
@option(
    "--base",
    multiple=True,
    metavar="FILE",
    help="Compare with these manifests, and contact no cluster. A file or a folder, or /dev/null for none. Repeatable.",
)
@option(
    "--base-layer",
    "base_layers",
    multiple=True,
    metavar="FILE",
    help="A layer for the base, in place of --layer. Repeatable.",
)
@option("--delete", is_flag=True, help="Show what deleting the input would do.")
@options.fail_on("Exit with 1 only for these risks.")
@options.namespace
@options.selector
@options.recursive
@option("--allow-replace", is_flag=True, help="Leave out the note that apply needs this flag for a replacement.")
@options.adopt
@option("--prune", is_flag=True, help="Also show what apply --prune would delete. Needs -l.")
@options.output_option("text", "json", "markdown", about="The output format. markdown suits a pull request comment.")
@options.color
@options.kubeconfig
@options.context
def diff(
    files: list[str],
    layers: list[str] | None,
    base: list[str] | None,
    base_layers: list[str] | None,
    delete: bool,
    fail_on: list[str] | None,
    namespace: str | None,
    selector: str | None,
    recursive: bool,
    allow_replace: bool,
    adopt: bool,
    prune: bool,
    output: str,
    color: str,
    kubeconfig: str | None,
    context: str | None,
) -> None:
    """Show what would change, and its risks.

    That is what apply would do, or for a Service that Helm, Flux or Argo CD deployed, what that tool would.

    Only reads. Exits with 0 if nothing would change, 1 if something would, and 2 on an error or a refusal.
    A change that needs --allow-replace is shown as a change.

    With --fail-on, 1 means one of those risks, and other changes exit with 0.
    """
    notices: list[Notice] = []

    def notify(notice: Notice) -> None:
        notices.append(notice)
        show_notice(notice)

    async def against_cluster() -> DiffResult:
        input_options = InputOptions(files, layers, recursive, namespace, selector, prune, kubeconfig, context)
        async with open_session(input_options) as session:
            # The notices are on stderr already, and Markdown repeats them.
            session.evaluation.check(notices.append, must_be_whole=bool(fail_on))
            if delete:
                return await diff_deletion(session, None if selector is None else parse_selector(selector))
            return await diff_input(session, adopt=adopt, predict_deployers=True)

    try:
        given = {"--base": base, "--base-layer": base_layers, "--delete": delete, "--prune": prune, "--adopt": adopt}
        _check_flags({flag for flag, value in (given | {"--allow-replace": allow_replace}).items() if value})
        if base:
            sides = BaseOptions(base, files, base_layers or None, layers or (), recursive, namespace, selector)
            with gc_paused():
                result = diff_base(sides, notify)
        else:
            result = asyncio.run(against_cluster())
    except MoorlineError as error:
        if output == "markdown":
            print(failure_markdown(error, notices), flush=True)
        raise

    if output == "json":
        print_json(diff_json(result))
    elif output == "markdown":
        print(diff_markdown(result, notices, fail_on or (), allow_replace=allow_replace))
    else:
        for line in diff_lines(result, wants_colour(sys.stdout, color)):
            print(line)
    sys.stdout.flush()
    show_diff_messages(result, fail_on or (), allow_replace=allow_replace)
    if result.failed:
        raise Exit(2)
    if result.risks(fail_on) if fail_on else result.differs:
        raise Exit(1)


def _check_flags(given: set[str]) -> None:
    for (one, other), why in _CONFLICTS.items():
        if {one, other} <= given:
            raise MoorlineError(f"give {one} or {other}, not both; {why}")
    if "--base-layer" in given and "--base" not in given:
        raise MoorlineError("--base-layer needs --base; for a layer over the input, use --layer")
