"""`moorline manifests`: the YAML that installs the operator."""

import sys

import click

from moorline.cli import operator_options, options
from moorline.cli.options import option
from moorline.manifest.documents import dump_yaml
from moorline.meta.errors import MoorlineError
from moorline.meta.validation import dns_label
from moorline.operator.install.bundle import DEFAULT_IMAGE, Installation, bundle, namespace_of
from moorline.operator.install.crds import crds


@click.command()
@option("--crds-only", is_flag=True, help="Print only the CRDs.")
@option("--no-crds", is_flag=True, help="Leave out the CRDs and the Namespace. The rest is safe to delete.")
@options.namespace_option("The namespace that the operator runs in.", default="moorline-system")
@option("--image", default=DEFAULT_IMAGE, metavar="IMAGE", help="The operator's image.")
@option(
    "--watch-namespace",
    check=operator_options.dns_name,
    metavar="NAME",
    help="Limit the operator and its rights to this namespace.",
)
@operator_options.shard
@operator_options.allow_external_ips
@operator_options.manage
@option(
    "--webhook/--no-webhook",
    default=True,
    help="Include the webhook that applies a ServiceOverride's pins to each write.",
)
def manifests(
    crds_only: bool,
    no_crds: bool,
    namespace: str | None,
    image: str,
    watch_namespace: str | None,
    shard: str | None,
    allow_external_ips: bool,
    manage: list[str] | None,
    webhook: bool,
) -> None:
    """Print the operator's CRDs, RBAC and Deployment. Contacts no cluster."""
    if crds_only and no_crds:
        raise MoorlineError("--crds-only and --no-crds exclude each other; drop one")
    install = Installation(
        namespace or "moorline-system", image, watch_namespace, shard, allow_external_ips, webhook, tuple(manage or ())
    )
    if error := dns_label(install.name):
        raise MoorlineError(f"--watch-namespace and --shard make the installation's name, and {error}")
    objects = (
        crds() if crds_only else bundle(install) if no_crds else [*crds(), namespace_of(install), *bundle(install)]
    )
    sys.stdout.write("---\n".join(map(dump_yaml, objects)))
