"""`moorline post-render`: manifests in, and the same manifests out with their Services pinned."""

import sys
from pathlib import Path

import click
from click.exceptions import Exit

from moorline.cli import options
from moorline.cli.options import option
from moorline.cli.process import gc_paused
from moorline.cli.views.output import show_notice
from moorline.workflows.post_render.command import post_render_stdin

# Helm names its link after the folder.
_HELM_PLUGIN = Path(__file__).parents[1] / "moorline-post-render"


def _show_plugin(is_given: bool) -> None:
    if is_given:
        print(_HELM_PLUGIN)
        raise Exit(0)


@click.command("post-render")
@options.files_option("Overrides, profiles and Namespaces: a file or folder. Repeatable.")
@options.namespace_option("The namespace that you deploy to, for objects that name none.")
@option("--allow-missing", multiple=True, metavar="NAME", help="An override whose target may be absent. Repeatable.")
@option("--read-namespaces", is_flag=True, help="Read namespaces' labels from the cluster, for namespaceSelector.")
@options.kubeconfig
@options.context
@options.recursive
@option(
    "--helm-plugin-path",
    is_flag=True,
    check=_show_plugin,
    is_eager=True,
    expose_value=False,
    help="Print the folder to give to Helm 4's `helm plugin install`.",
)
def post_render(
    files: list[str] | None,
    namespace: str | None,
    allow_missing: list[str] | None,
    read_namespaces: bool,
    kubeconfig: str | None,
    context: str | None,
    recursive: bool,
) -> None:
    """Apply overrides to manifests, for Helm or kustomize.

    Reads manifests, or a KRM ResourceList, on stdin. Writes them all to stdout, and changes only Services. If a pin
    cannot hold, or a named target is missing, it fails and writes nothing.

    The program moorline-post-render is the same command, for Helm's --post-renderer and for kustomize.
    """
    with gc_paused():
        manifests = post_render_stdin(
            files or (),
            show_notice,
            recursive=recursive,
            namespace=namespace,
            allow_missing=allow_missing or (),
            read_namespaces=read_namespaces,
            kubeconfig=kubeconfig,
            context=context,
        )
    sys.stdout.buffer.write(manifests)
