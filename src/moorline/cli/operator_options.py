"""Flags that `operator` and `manifests` share. Not in `options`, since `--manage` imports every upstream system."""

import click

from moorline.cli.options import option
from moorline.meta.validation import dns_label
from moorline.upstream.registry import SOURCES


def dns_name(name: str | None) -> str | None:
    if name is not None and (error := dns_label(name)):
        raise click.BadParameter(error)
    return name


_SYSTEMS = [source.name for source in SOURCES]


def systems(given: list[str] | None) -> list[str]:
    names = {name.strip() for text in given or () for name in text.split(",")} - {""}
    if unknown := sorted(names.difference(_SYSTEMS)):
        raise click.BadParameter(f"{unknown[0]!r} is not a system that Moorline knows; use {','.join(_SYSTEMS)}")
    return [name for name in _SYSTEMS if name in names]


manage = option(
    "--manage",
    multiple=True,
    metavar="SYSTEMS",
    check=systems,
    help=f"Manage the Services of these systems, in place of their own operators: {', '.join(_SYSTEMS)}.",
)
shard = option(
    "--shard", metavar="NAME", check=dns_name, help="Reconcile only the resources labelled moorline.dev/shard=NAME."
)
allow_external_ips = option(
    "--allow-external-ips",
    is_flag=True,
    help="Let resources set externalIPs, which can capture other Services' traffic.",
)
