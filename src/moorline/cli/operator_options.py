"""Flags that `operator` and `manifests` share."""

from typing import Annotated

import typer

from moorline.engine.shapes import dns_label


def dns_name(name: str | None) -> str | None:
    if name is not None and (fault := dns_label(name)):
        raise typer.BadParameter(fault)
    return name


Shard = Annotated[
    str | None,
    typer.Option(metavar="NAME", callback=dns_name, help="Take only the resources labelled moorline.dev/shard=NAME."),
]
AllowExternalIPs = Annotated[
    bool, typer.Option("--allow-external-ips", help="Let resources set externalIPs, which can capture others' traffic.")
]
