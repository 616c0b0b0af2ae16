"""`moorline probe`: test how an operator handles a Service."""

import sys

import click
from click.exceptions import Exit

from moorline.cli import options
from moorline.cli.options import option
from moorline.cli.process import signals_interrupt_once
from moorline.cli.views.output import note, print_json, wants_colour
from moorline.meta.errors import InvalidInput, MoorlineError


@click.command()
@option("--filename", "-f", "file", metavar="FILE", help="The probe file.")
@option("--init", metavar="CRD", help="Print a first probe file for this CRD's operator.")
@option("--overrides", is_flag=True, help="Pin each field with a ServiceOverride, and say how the owner reacts.")
@options.kubernetes_version
@options.output_option("text", "json", "markdown", "junit")
@options.color
def probe(
    file: str | None, init: str | None, overrides: bool, kubernetes_version: str, output: str, color: str
) -> None:
    """Test how an operator handles a Service, on a sandbox.

    It never uses your cluster. Exits with 0 if no check fails, 1 if one does, and 2 if the probe could not run.
    """
    # Late, since `--help` imports every command.
    from moorline.cli.views.probe import report_junit, report_lines, report_markdown
    from moorline.probe import ProbeError, ProbeReport, run

    if (file is None) == (init is None) or (init is not None and overrides):
        raise MoorlineError("give -f FILE to run a probe, or only --init CRD to draft that file")
    if file is None:
        print(_drafted(init or ""))
        return

    def show(report: ProbeReport, error: str = "") -> None:
        if output == "junit":
            print(report_junit(report, error))
        elif output == "json":
            print_json(report.to_json() | ({"error": error} if error else {}))
        elif report.checks or report.pins:
            lines = report_lines(report, wants_colour(sys.stdout, color))
            print(*([report_markdown(report)] if output == "markdown" else lines), sep="\n")
        sys.stdout.flush()

    try:
        with signals_interrupt_once():
            report = run(
                file,
                kubernetes_version=kubernetes_version,
                overrides=overrides,
                progress=note if sys.stderr.isatty() else None,
            )
    except ProbeError as error:
        show(error.report or ProbeReport(), str(error))
        raise
    show(report)
    if report.failures or any(each.is_harmful for each in report.pins or ()):
        raise Exit(1)


def _drafted(path: str) -> str:
    from moorline.probe.config import crds_among
    from moorline.probe.draft import draft
    from moorline.workflows.input.files import read_documents

    documents, problems = read_documents([path], recursive=True)
    if problems:
        raise InvalidInput(problems)
    if not (crds := crds_among(documents)):
        raise MoorlineError(f"{path} has no CustomResourceDefinition; give the file or folder with the operator's CRDs")
    return draft(crds, "crds.yaml" if path == "-" else path)
