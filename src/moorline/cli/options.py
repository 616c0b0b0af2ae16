"""Flags that several commands share, spelt as kubectl spells them."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any

import click

from moorline.engine.service.consequences import RISK_CODES
from moorline.meta.errors import MoorlineError
from moorline.meta.humanize import DURATION_UNITS, parse_duration
from moorline.meta.validation import dns_label

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def option(*names: str, check: Callable[[Any], Any] = lambda value: value, **settings: Any) -> Decorator:
    """`click.option`, with a repeatable flag as a list or None. `check` returns the value that the command gets."""

    def callback(context: click.Context, parameter: click.Parameter, value: Any) -> Any:
        return check((list(value) or None) if parameter.multiple else value)

    return click.option(*names, callback=callback, show_default=True, **settings)


class Duration(float):
    """Seconds, as the default of a flag. `--help` shows it as 5m, not as 300."""

    def __str__(self) -> str:
        unit = next((unit for unit in "hm" if self and self % DURATION_UNITS[unit] == 0), "s")
        return f"{self / DURATION_UNITS[unit]:g}{unit}"


DEFAULT_TIMEOUT = Duration(300)


def seconds(text: str | float) -> float:
    """A duration such as 90, 90s or 1m30s."""
    try:
        return parse_duration(str(text))
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def past_time(text: str) -> float:
    """Seconds since the epoch, for a duration before now, such as 12h or 2d, or for a date or a time."""
    days = re.fullmatch(r"(?:(\d+)d)?(.*)", text, re.DOTALL)
    with suppress(click.BadParameter, OverflowError):
        if days and text[-1:].isalpha():
            return time.time() - float(days[1] or 0) * 86400 - seconds(days[2] or "0")
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(text).timestamp()
    raise click.BadParameter(f"{text!r} is not a duration or a time; write it like 12h, 2d or 2026-01-31T09:00:00Z")


def _namespace(name: str | None) -> str | None:
    if name and (error := dns_label(name)):
        raise click.BadParameter(error)
    return name or None


def namespace_option(about: str, default: str | None = None) -> Decorator:
    return option("--namespace", "-n", default=default, metavar="NAME", check=_namespace, help=about)


def service_name(given: str) -> str:
    kind, slash, name = given.rpartition("/")
    if slash and kind.lower() not in ("svc", "service", "services"):
        raise MoorlineError(f"{given!r} is not a Service; write NAME or svc/NAME, and give a namespace with -n")
    if error := dns_label(name):
        raise MoorlineError(error)
    return name


def check_scope(namespace: str | None, all_namespaces: bool) -> None:
    if namespace and all_namespaces:
        raise MoorlineError("give -n or -A, not both")


def chosen_namespace(namespace: str | None, all_namespaces: bool, default: str) -> str | None:
    """None means all."""
    return None if all_namespaces else namespace or default


def files_option(about: str, *, required: bool = False) -> Decorator:
    return option("--filename", "-f", "files", multiple=True, required=required, metavar="FILE", help=about)


def output_option(*choices: str, about: str = "The output format.") -> Decorator:
    """The first choice is the default."""
    return option("--output", "-o", type=click.Choice(choices), default=choices[0], help=about)


files = files_option("The input: a file, a folder, or - for stdin. Repeatable.", required=True)
layers = option(
    "--layer",
    "layers",
    multiple=True,
    metavar="FILE",
    help="A partial Service to merge into the input. Repeatable; the last wins.",
)
recursive = option("--recursive", "-R", is_flag=True, help="Also read the subfolders of a folder given with -f.")
namespace = namespace_option("The namespace to work in. The default is the context's.")
all_namespaces = option("--all-namespaces", "-A", is_flag=True, help="Work in every namespace.")
selector = option("--selector", "-l", metavar="LABELS", help="Use only the input's objects with these labels.")
kubeconfig = option("--kubeconfig", metavar="FILE", help="Use this file, not KUBECONFIG or ~/.kube/config.")
kubernetes_version = option(
    "--kubernetes-version", default="1.34", metavar="VERSION", help="1.23, 1.25, 1.29, 1.32 or 1.34."
)
context = option("--context", metavar="NAME", help="The kubeconfig context to use.")
output = output_option("text", "json")
manifest_output = output_option("yaml", "json")
color = option("--color", type=click.Choice(["auto", "always", "never"]), default="auto", help="When to use colour.")
allow_replace = option(
    "--allow-replace", is_flag=True, help="Allow changing an immutable field, which can lose an address."
)
adopt = option("--adopt", is_flag=True, help="Take over a Service that something else owns.")
prune = option(
    "--prune", is_flag=True, help="Delete Services that apply manages, that match -l, and that left the input."
)
dry_run = option(
    "--dry-run",
    type=click.Choice(["none", "client", "server"]),
    default="none",
    help="Change nothing. Alone it means client; with =server, the API server validates each write.",
)
timeout = option(
    "--timeout", type=seconds, default=DEFAULT_TIMEOUT, metavar="DURATION", help="The longest time to wait, as in 90s."
)


def risk_codes(given: list[str] | None) -> list[str]:
    names = {name.strip() for text in given or () for name in text.split(",")}
    if unknown := sorted(names.difference(RISK_CODES, ["any"])):
        raise click.BadParameter(f"{unknown[0]!r} is not a risk; use any, or some of {', '.join(RISK_CODES)}")
    return [code for code in RISK_CODES if names & {code, "any"}]


def fail_on(effect: str) -> Decorator:
    about = f"{effect} Give `any`, or some of {', '.join(RISK_CODES)}, with commas between."
    return option("--fail-on", multiple=True, metavar="RISKS", check=risk_codes, help=about)
