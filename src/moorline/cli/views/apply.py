"""The events of `apply`, for people."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import assert_never

from moorline.cli.views.output import DRY_RUN_SUFFIXES, complain, note, progress, report, show_notice, warn
from moorline.cli.views.plan import pending_words, pin_words, title
from moorline.executor.results import OUTCOMES, Refused, Result
from moorline.meta.humanize import counted
from moorline.workflows.apply import events
from moorline.workflows.apply.events import ApplyEvent, ObjectRef
from moorline.workflows.notice import Notice

_FITS_A_SCREEN = 10
_PRINT_SECONDS = 0.1


class ApplyView:
    """Prints each object's outcome to stdout in the input's order, and everything else to stderr at once."""

    def __init__(self, show_namespace: bool) -> None:
        self._show_namespace = show_namespace
        self._services = 0
        self._batch: _Batch | None = None

    def show(self, event: ApplyEvent) -> None:
        match event:
            case Notice():
                show_notice(event)
            case events.BatchStarted(of, size):
                self._services += size if of == "services" else 0
                self._batch = _Batch(size if of == "services" else 0)
            case events.BatchEnded():
                assert self._batch is not None
                self._batch.close()
            case events.ServiceApplied(index, ref, result, dry_run):
                _show_remarks(self._subject(ref), result)
                self._finish(index, f"{self._subject(ref)} {result.outcome}{DRY_RUN_SUFFIXES[dry_run]}")
            case events.ResourceStored(index, ref, plan, dry_run):
                outcome = OUTCOMES.get(plan.action, "unchanged")
                self._finish(index, f"{self._subject(ref)} {outcome}{DRY_RUN_SUFFIXES[dry_run]}")
            case events.ServiceDeleted(ref, plan, dry_run, pruned):
                report(f"{self._subject(ref)} {'pruned' if pruned else 'deleted'}{DRY_RUN_SUFFIXES[dry_run]}")
                for consequence in plan.consequences:
                    note(f"{self._subject(ref)}: {consequence}")
            case events.ObjectFailed(index, ref, error):
                complain(error, self._subject(ref))
                for consequence in error.plan.consequences if isinstance(error, Refused) else ():
                    note(f"  ! {consequence}")
                self._finish(index, None)
            case events.ReplacementWaiting(ref):
                note(f"{self._subject(ref)}: waiting for the cloud to take the old load balancer down")
            case events.ReplacementUnfinished(ref):
                warn(f"{self._subject(ref)}: a replacement is in progress; apply again to finish it")
            case events.WaitingForAddresses(load_balancers, timeout):
                note(f"waiting up to {timeout:g} s for the address of {counted(load_balancers, 'load balancer')}")
            case events.AddressAssigned(ref, addresses):
                note(f"{self._subject(ref)}: has the address {', '.join(addresses)}")
            case events.ResourceReady(ref):
                note(f"{self._subject(ref)}: is ready")
            case events.DeletionSkipped(services):
                note(f"{counted(services, 'Service')} no longer declared stayed, because of the errors above")
            case events.PruningSkipped(had_started):
                note(
                    "pruning stopped there; apply again to go on"
                    if had_started
                    else "nothing was pruned, because of the errors above"
                )
            case events.StoppedEarly(is_certain):
                doubt = "" if is_certain else ", and writes under way may have taken effect"
                note(f"stopped early{doubt}; apply again to finish")
            case events.RisksFound():
                self._show_risks(event)
            case events.WaitingForCleanup(load_balancers):
                note(f"waiting for the cloud to remove {counted(load_balancers, 'load balancer')}")
            case events.CleanupFinished(ref):
                note(f"{self._subject(ref)}: its load balancer is gone")
            case _:
                assert_never(event)

    def show_summary(self, failures: int) -> None:
        if failures and self._services > _FITS_A_SCREEN:
            note(f"finished with {counted(failures, 'error')}, listed above")

    def _show_risks(self, found: events.RisksFound) -> None:
        for ref, risk in found.risks:
            complain(f"{self._subject(ref)}: {risk.message} [{risk.code}]")
        for error in (*(f"{self._subject(ref)}: {reason}" for ref, reason in found.refusals), *found.errors):
            complain(error)
        note("nothing was written, because of --fail-on; `moorline diff` shows the whole change")

    def _subject(self, ref: ObjectRef) -> str:
        return title(ref.kind.lower(), ref.name, ref.namespace, self._show_namespace)

    def _finish(self, index: int | None, line: str | None) -> None:
        if self._batch and index is not None:
            self._batch.put(index, line)


def _show_remarks(subject: str, result: Result) -> None:
    for warning in result.warnings:
        warn(f"{subject}: {warning}")
    for consequence in (
        (risk.message for risk in result.plan.risks) if result.outcome == "created" else result.plan.consequences
    ):
        note(f"{subject}: {consequence}")
    for words in pin_words(result.plan):
        note(f"{subject}: {words}")
    if result.plan.pending:
        note(f"{subject}: {pending_words(result.plan)}")


class _Batch:
    """Prints lines in the input's order, several at a time: the progress bar is drawn anew after each print."""

    def __init__(self, bar_size: int) -> None:
        self._bar = ExitStack()
        self._advance: Callable[[], None] = self._bar.enter_context(progress("Applying", bar_size))
        self._waiting: dict[int, str | None] = {}
        self._next = 0
        self._timer: asyncio.TimerHandle | None = None

    def put(self, index: int, line: str | None) -> None:
        self._waiting[index] = line
        self._timer = self._timer or asyncio.get_running_loop().call_later(_PRINT_SECONDS, self._print_ready)
        self._advance()

    def close(self) -> None:
        try:
            self._bar.close()
        finally:
            self._print(sorted(self._waiting))

    def _print_ready(self) -> None:
        first, self._timer = self._next, None
        while self._next in self._waiting:
            self._next += 1
        self._print(range(first, self._next))

    def _print(self, indexes: Iterable[int]) -> None:
        if lines := [line for index in indexes if (line := self._waiting.pop(index))]:
            report(*lines)
