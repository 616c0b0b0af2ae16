"""`moorline render`: the desired Services, offline."""

import sys

import click

from moorline.cli import options
from moorline.cli.options import option
from moorline.cli.views.output import print_json, show_notice
from moorline.cli.views.render import render_json, render_yaml
from moorline.workflows.render import render_input


@click.command()
@options.files
@options.layers
@option("--show-origin", is_flag=True, help="Show the layer, file and line that each value comes from.")
@options.namespace_option("The namespace for objects that name none. One that names another is an error.")
@options.selector
@options.recursive
@options.manifest_output
def render(
    files: list[str],
    layers: list[str] | None,
    show_origin: bool,
    namespace: str | None,
    selector: str | None,
    recursive: bool,
    output: str,
) -> None:
    """Print the Services that the input declares. Contacts no cluster."""
    services = render_input(files, layers, show_notice, recursive=recursive, namespace=namespace, selector=selector)
    if output == "json":
        print_json(render_json(services, show_origin))
    else:
        sys.stdout.write(render_yaml(services, show_origin))
