"""`moorline policy`: overrides as MutatingAdmissionPolicies."""

import sys

import click

from moorline.cli import options
from moorline.cli.options import option
from moorline.cli.views.output import note, show_notice
from moorline.cli.views.policy import next_steps
from moorline.manifest.documents import dump_yaml
from moorline.workflows.policy import compile_policies


@click.command()
@options.files_option("Overrides and their profiles: a file, a folder, or - for stdin. Repeatable.", required=True)
@option(
    "--kubernetes-version",
    metavar="VERSION",
    help="Your cluster's version. 1.34 and 1.35 get v1beta1. The default is v1, for 1.36 and later.",
)
@options.namespace_option("The namespace for ServiceOverrides that name none.")
@options.recursive
def policy(files: list[str], kubernetes_version: str | None, namespace: str | None, recursive: bool) -> None:
    """Print admission policies that hold overrides' pins.

    With these MutatingAdmissionPolicies, the API server pins each write of a Service itself, and no operator is
    needed. Give all of a cluster's overrides in one run, since its output replaces that of an earlier run. Contacts no
    cluster.
    """
    objects = compile_policies(
        files, show_notice, recursive=recursive, namespace=namespace, kubernetes_version=kubernetes_version
    )
    sys.stdout.write("---\n".join(map(dump_yaml, objects)))
    sys.stdout.flush()
    for line in next_steps(objects):
        note(line)
