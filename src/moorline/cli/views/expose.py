"""The results of `expose`."""

import sys

from moorline.cli.views.output import DRY_RUN_SUFFIXES, note, print_json, say, warn
from moorline.cli.views.plan import consequence_words, pin_words
from moorline.executor.results import OUTCOMES
from moorline.manifest.documents import dump_yaml
from moorline.meta.paths import Json
from moorline.resources.status import Summary
from moorline.resources.update import ResourcePlan
from moorline.workflows.expose import Proposal
from moorline.workflows.store import DryRunMode


def show_manifest(resource: Json, output: str) -> None:
    if output == "json":
        print_json(resource)
    else:
        sys.stdout.write(dump_yaml(resource))


def show_proposal(proposal: Proposal) -> None:
    for plan in proposal.services:
        for consequence, _ in consequence_words(plan):
            note(f"service/{plan.name}: {consequence}")
        for words in pin_words(plan):
            note(f"service/{plan.name}: {words}")
        for warning in plan.warnings:
            warn(f"service/{plan.name}: {warning}")


def can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def agrees_to_widen() -> bool:
    print("This widens access. Continue? [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.buffer.readline()
    if not answer.endswith(b"\n"):
        note("")
    return answer.strip().lower() in (b"y", b"yes")


def show_stored(resource: Json, plan: ResourcePlan, dry_run: DryRunMode, output: str | None) -> None:
    if output:
        show_manifest(resource, output)
    else:
        say(f"managedservice/{plan.name} {OUTCOMES.get(plan.action, 'unchanged')}{DRY_RUN_SUFFIXES[dry_run]}")


def show_ready(summary: Summary | None) -> None:
    if summary:
        words = "service/{service} is ready: {type} {address}, ports {ports}"
        note(words.format_map({"address": "", "ports": "none", **summary}))


def show_deleted(name: str, dry_run: DryRunMode) -> None:
    say(f"managedservice/{name} deleted{DRY_RUN_SUFFIXES[dry_run]}")
