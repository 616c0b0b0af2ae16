"""Reconciling one Service for all of its overrides. The cost does not depend on how many others they have."""

from collections.abc import Callable
from functools import partial

from moorline.engine.override.managed_fields import read_records
from moorline.engine.override.model import OverrideInput, OverrideOptions, OverrideOutcome
from moorline.engine.service.allocations import allocations
from moorline.engine.service.types import SERVICE, Service
from moorline.executor.server_schema import ServerSchema
from moorline.meta.errors import InvalidInput, MoorlineError
from moorline.meta.paths import KubeObject
from moorline.meta.store import Key, key_of
from moorline.operator.common.context import Context
from moorline.operator.common.freshness import confirm_namespace_labels
from moorline.operator.common.ready_pods import PodCheck
from moorline.operator.override.confirmations import Confirmations
from moorline.operator.override.missing_class import MissingClassCheck
from moorline.operator.override.patch import patch_service
from moorline.operator.override.progress import ProgressBoard
from moorline.operator.override.rule_checks import patch_refusal
from moorline.operator.override.target_policy import REJECTED, Target, TargetPolicy, Write
from moorline.operator.override.target_report import TargetReport, difference_report, report_on
from moorline.operator.runtime.cache import CacheReader
from moorline.operator.runtime.conditions import ReconcileResult, worst
from moorline.operator.runtime.errors import is_stale_read, result_for
from moorline.resources.limits import TOO_LARGE, is_too_large
from moorline.resources.override.matching import MatchedOverride, overrides_for, target_entry
from moorline.resources.override.report import reported_difference
from moorline.resources.override.selection import kind_of, selects, target_of
from moorline.resources.status import TargetEntry

_DONE = ReconcileResult("ready", "AsDeclared", "")
# An override is often edited just before its Service is written. If that write lands in the middle of our patch, the
# API server leaks the patch's new node port for ten minutes. If it lands first, the patch fails before it allocates.
_BEFORE_CLAIM_SECONDS = 0.3


class TargetReconciler:
    """Carries out what a TargetPolicy decides, for one override after the other."""

    def __init__(self, context: Context, board: ProgressBoard, enqueue: Callable[[Key], None]) -> None:
        self._context, self._board, self._enqueue = context, board, enqueue
        self._schema, self._classes = ServerSchema(context.client), MissingClassCheck()
        self._confirmations = Confirmations(context)
        self._policy = TargetPolicy(
            context.clock, context.metrics, allow_external_ips=context.options.allow_external_ips
        )
        for listener in (self._policy.on_service_change, self._classes.on_service_change):
            context.caches.listen(SERVICE, listener)

    async def reconcile(self, key: Key, reader: CacheReader) -> ReconcileResult | None:
        live = reader.stored(SERVICE, *key)
        if live and live["metadata"].get("deletionTimestamp"):
            live = None
        matches = self._matches(live, reader) if live else []
        self._board.close(key, is_deleted=live is None, except_for=[key_of(each.resource) for each in matches])
        problems = list[ReconcileResult]()
        by_name = {each.input.name: each for each in matches}
        for name in [each.input.name for each in matches if self._context.options.reconciles(each.resource)]:
            if live is None or (matched := by_name.get(name)) is None:
                self._enqueue(key)  # The last step has changed which overrides match.
                break
            if self._board.of(matched.resource).is_blocked:
                continue
            if not self._has_started(matched):
                self._board.expect(matched.resource, [key])
                break  # It queues the Service when it has, and younger overrides must not go first.
            target = await self._reconcile(Target(live, matches, matched, matched.record), reader)
            problems += filter(None, [target.problem])
            if target.service is not live and len(by_name) > 1:
                self._enqueue(key)  # What was reported for the others may no longer be so.
            if target.service is not live or target.record != matched.record:
                live, matches = target.service, self._matches(target.service, reader)
                by_name = {each.input.name: each for each in matches}
            elif len(matches) > 1:
                await self._context.clock.sleep(0)  # The webhook and the probes share this thread.
        if key not in self._board.services:
            reader.forget()
        return worst(problems, _DONE) if problems else None

    def _matches(self, live: Service, reader: CacheReader) -> list[MatchedOverride]:
        return overrides_for(live, key_of(live)[0], reader, partial(self._recall, live))

    def _recall(self, live: Service, override: KubeObject | None, service: Key) -> TargetEntry:
        if not (override and self._context.options.reconciles(override)):
            return target_entry(override, service)
        # The webhook has given the owner's values back in the write that left the override. Do not restore twice.
        had_record = self._context.options.webhook and self._board.had_record(override, service)
        if had_record and not read_records(live) and not selects(override, live):
            return TargetEntry()
        return self._board.recall(override, service)

    def _has_started(self, matched: MatchedOverride) -> bool:
        started = self._board.of(matched.resource).started
        is_current = started and started[0] == matched.resource["metadata"]["generation"]
        return bool(
            started and is_current and (matched.is_excess or not matched.selects or started[1] == matched.fingerprint)
        )

    async def _reconcile(self, target: Target, reader: CacheReader) -> Target:
        matched, name = target.matched, key_of(target.service)[1]
        try:
            if matched.selects and not matched.is_excess and is_too_large(target.service):
                target.problem = _too_large(target.service)
            elif matched.record.pins or not (matched.is_excess or _only_reports(matched, target.service)):
                await self._try_in_turn(target, reader)
        except MoorlineError as error:
            if is_stale_read(error):
                raise
            target.problem = result_for(error)
        for warning in target.withheld if matched.record.pins.keys() - target.record.pins.keys() else ():
            self._context.events.emit(matched.resource, "ServiceWarning", f"service/{name}: {warning}", warning=True)
        report = report_on(target, PodCheck(reader), self._classes.warnings(target))
        if matched.reports and report is None:
            report = self._difference(target, reader)
        if self._is_current(matched, reader):
            self._board.report(matched.resource, key_of(target.service), report)
        return target

    def _difference(self, target: Target, reader: CacheReader) -> TargetReport | None:
        paths, outcome = list[str](), OverrideOutcome()
        matches = self._matches(target.service, reader) if target.matched.record.pins else target.matches
        reporting = next((each for each in matches if each.input.name == target.matched.input.name), None)
        if reporting is None or not reporting.reports:
            return None
        if is_too_large(target.service):
            target.problem = _too_large(target.service)
        else:
            options = OverrideOptions(self._context.options.allow_external_ips)
            try:
                paths, outcome = reported_difference(target.service, matches, reporting, reader, options)
            except InvalidInput as error:
                target.problem = result_for(error)
        return difference_report(target, paths, outcome)

    def _is_current(self, matched: MatchedOverride, reader: CacheReader) -> bool:
        """A report on what an override was must not count for what it has become meanwhile."""
        current = reader.stored(kind_of(matched.resource), *key_of(matched.resource))
        is_same = current and current["metadata"]["uid"] == matched.resource["metadata"]["uid"]
        return bool(is_same) and self._has_started(matched)

    async def _try_in_turn(self, target: Target, reader: CacheReader) -> None:
        """What was in effect stays so, and is repaired, until the server accepts the new pins."""
        own, rejection, invalid = target.matched.input, None, None
        for candidate in (*([own] if own.layers is not None else []), *target.fallbacks):
            failure = await self._try(target, candidate, reader)
            if not (isinstance(failure, InvalidInput) or (failure and failure.reason == REJECTED)):
                target.is_in_effect, target.problem = not failure, failure
                break
            target.is_rejected |= candidate is own
            if isinstance(failure, InvalidInput):
                invalid = invalid or failure
            else:
                rejection = rejection or failure
        target.outcome.invalid = invalid
        target.problem = rejection or target.problem or self._policy.fight(target)

    async def _try(
        self, target: Target, own: OverrideInput, reader: CacheReader
    ) -> ReconcileResult | InvalidInput | None:
        """Puts these pins into effect, or says why they are not."""
        step, write = self._policy.plan(target, own)
        if own.layers is not None and target.outcome.invalid:
            return target.outcome.invalid
        # A field that this server lacks makes the override invalid. Otherwise it would be patched without end.
        if (desired := target.outcome.desired) and (problems := await self._schema.problems(desired)):
            return InvalidInput(problems)
        if write.request is None:
            return None
        if write.plan.changes and (why := patch_refusal(step, write, target.service)):
            return ReconcileResult("stalled", REJECTED, f"service/{key_of(target.service)[1]}: {why}")
        if delayed := self._policy.delay(target, step, write):
            return delayed
        if _claims_number_for_edit(target, own, write):
            await self._context.clock.sleep(_BEFORE_CLAIM_SECONDS)
        self._context.shutdown.check()
        for matched in target.matches:
            await self._confirmations.confirm(matched.resource, target.service, reader)
        if any(map(_has_left_by_namespace, target.matches)):
            await confirm_namespace_labels(self._context.client, key_of(target.service)[0], reader)
        patched = await patch_service(self._context, target.matched.resource, target.service, step, write, reader)
        return self._policy.after_patch(target, step, patched)


def _claims_number_for_edit(target: Target, own: OverrideInput, write: Write) -> bool:
    is_edit = own is target.matched.input and target.record.accepted not in ("", own.fingerprint)
    return is_edit and bool(allocations(write.result.service["spec"]) - allocations(target.service["spec"]))


def _too_large(service: Service) -> ReconcileResult:
    return ReconcileResult("stalled", "NotApplicable", f"service/{key_of(service)[1]} {TOO_LARGE}")


def _only_reports(matched: MatchedOverride, service: Service) -> bool:
    return matched.reports and matched.input.name not in read_records(service)


def _has_left_by_namespace(matched: MatchedOverride) -> bool:
    """Another replica's webhook may have pinned the Service for a label that this one's cache has yet to see."""
    has_left = matched.record.pins and matched.fits and not matched.selects
    return bool(has_left) and target_of(matched.resource).reads_namespace_labels
