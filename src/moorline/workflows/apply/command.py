"""`apply`: write the Services, store the resources, delete what is obsolete, wait, and prune."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from moorline.executor.shutdown import Shutdown, Stopped
from moorline.meta.errors import MoorlineError
from moorline.workflows.apply import events
from moorline.workflows.apply.events import ApplyEvent, ref_of
from moorline.workflows.apply.run import ApplyOptions, Run
from moorline.workflows.apply.services import ServiceWriter
from moorline.workflows.input.load import Session
from moorline.workflows.notice import Notice


class ApplySummary(NamedTuple):
    failures: int
    has_risks: bool = False  # Nothing was written, because of `fail_on`.


async def apply_input(
    session: Session, options: ApplyOptions, emit: Callable[[ApplyEvent], None], shutdown: Shutdown
) -> ApplySummary:
    """Raises InvalidInput before any write. Later it raises only what every object would fail with, or Stopped."""
    run, resources = Run(session, options, emit, shutdown), None
    if session.evaluation.resources or session.evaluation.previews or session.evaluation.overrides:
        from moorline.workflows.apply.resources import ResourceWriter

        resources = ResourceWriter(run)
        await resources.check()
        await resources.check_targets()
    if options.fail_on and (refusal := await _check_risks(session, options, emit)):
        return refusal
    services = ServiceWriter(run, resources.lacking.refusal if resources else lambda desired: None)
    try:
        await session.read_overrides()
        if resources:
            await resources.note_refused_pins()
            await resources.store_overrides_first()
        await services.write()
        if resources:
            await resources.store()
        await services.delete_obsolete()
    except (MoorlineError, asyncio.CancelledError) as error:
        if options.dry_run == "none":
            emit(
                events.StoppedEarly(
                    is_certain=isinstance(error, Stopped | asyncio.CancelledError) and not shutdown.unfinished
                )
            )
        raise
    if options.wait and options.dry_run == "none":
        from moorline.workflows.apply.waiting import wait_for_all

        await wait_for_all(run, services, resources.stored if resources else ())
    if session.prune_selector:
        await services.prune()
    return ApplySummary(run.failures)


async def _check_risks(
    session: Session, options: ApplyOptions, emit: Callable[[ApplyEvent], None]
) -> ApplySummary | None:
    """None if the run may go on. A change that cannot be planned may hide a risk, so it stops the run too."""
    from moorline.workflows.diff import diff_input, rule_warnings

    diff = await diff_input(session, adopt=options.adopt)
    for warning in rule_warnings(session, diff.services):
        emit(Notice(warning, is_warning=True))
    plans = [each.plan for each in diff.services]
    risks = [(ref_of(plan), risk) for plan in plans for risk in plan.risks if risk.code in options.fail_on]
    refusals = [(ref_of(plan), plan.reason) for plan in plans if plan.reason]
    if not (risks or diff.failed):
        return None
    emit(events.RisksFound(risks, refusals, diff.errors))
    return ApplySummary(len(refusals) + len(diff.errors), bool(risks))
