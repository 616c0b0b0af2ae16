"""The entry point: picks the command, and turns every failure into a message and exit code 2."""

import errno
import gc
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from moorline.cli.process import Terminated
from moorline.cli.views.output import complain, discard, note
from moorline.meta.errors import MoorlineError
from moorline.version import VERSION

# Each is the function of that name in the module of that name, with `_` for `-`.
COMMANDS = (
    "render",
    "diff",
    "apply",
    "expose",
    "post-render",
    "list",
    "explain",
    "doctor",
    "watch",
    "audit",
    "policy",
    "manifests",
    "operator",
    "sandbox",
    "probe",
    "demo",
)
# `list` is taken in Python.
_IDENTIFIERS = {"list": "list_services"}

_LEADING_FLAGS = ("-n", "--namespace", "--kubeconfig", "--context")
_SHORT_WITH_EQUALS = re.compile(r"(-[fnlo])=(.*)", re.DOTALL)
_INTERRUPTED, _TERMINATED = 130, 143


def main() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # Closed by the shell.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    # Imports make many objects and no garbage. `moorline` turns the collector on again after them.
    gc.disable()
    code = run(sys.argv[1:])
    gc.freeze()  # Python would otherwise search every object for garbage, several times, as it exits.
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        return _dispatch(_command_first([part for word in arguments for part in _normalize_flag(word)]))
    except MoorlineError as error:
        complain(error)
    except BrokenPipeError:
        discard(sys.stdout)
    except Terminated:
        note("terminated")
        return _TERMINATED
    except KeyboardInterrupt:
        note("interrupted")
        return _INTERRUPTED
    except Exception as error:  # Python's own exit code, 1, would read as "differences found".
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            discard(sys.stdout)
            complain(f"cannot write the output: {error.strerror}; free some space")
            return 2
        if os.environ.get("MOORLINE_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        complain(f"unexpected {type(error).__name__}: {error}; MOORLINE_DEBUG=1 shows where, for a bug report")
    return 2


def _normalize_flag(word: str) -> Sequence[str]:
    """kubectl's `-o=json`, `-nshop` and bare `--dry-run`, as the parser and `_command_first` know them."""
    if match := _SHORT_WITH_EQUALS.fullmatch(word) or re.fullmatch("(-n)([a-z0-9-]+)", word):
        return match.groups()
    return ["--dry-run=client" if word == "--dry-run" else word]


def _command_first(words: list[str]) -> list[str]:
    """As with kubectl, the flags that choose a cluster may come before the command."""
    at = 0
    while at < len(words) and words[at].partition("=")[0] in _LEADING_FLAGS:
        at += 1 if "=" in words[at] else 2
    return [*words[at : at + 1], *words[:at], *words[at + 1 :]]


class _Commands(click.Group):
    """Imports only the command that runs, since imports are most of a short run's time."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        identifier = _IDENTIFIERS.get(cmd_name, cmd_name.replace("-", "_"))
        command: click.Command = getattr(import_module(f"moorline.cli.commands.{identifier}"), identifier)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-"):
            from difflib import get_close_matches

            guesses = " or ".join(map(repr, get_close_matches(args[0], COMMANDS)))
            ctx.fail(f"No such command {args[0]!r}." + (f" Did you mean {guesses}?" if guesses else ""))
        return super().resolve_command(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, message="moorline %(version)s", help="Print the version.")
def moorline() -> None:
    """Keep Kubernetes Services the way they were declared."""
    if not gc.isenabled():  # The command has been imported by now.
        gc.freeze()
        gc.enable()


def _dispatch(words: list[str]) -> int:
    code = 0
    try:
        # Not `moorline.main`, which exits with 1 on a closed pipe or an interrupt.
        with moorline.make_context("moorline", words) as context:
            moorline.invoke(context)
    except click.exceptions.Exit as done:
        code = done.exit_code
    except click.ClickException as error:
        error.show()
        return 2
    sys.stdout.flush()
    return code
