"""Answering one admission request. The answer is all that comes of it, so a forged request writes nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from moorline.engine.override.managed_fields import read_records
from moorline.engine.override.model import OverrideInput, OverrideOptions
from moorline.engine.override.outage import critical_types
from moorline.engine.override.owner_write import PinnedWrite, pin_write
from moorline.engine.override.record import OverrideRecord, Records
from moorline.engine.plan.model import patch_request
from moorline.engine.service import ports
from moorline.engine.service.normalize import writable_copy
from moorline.engine.service.types import SERVICE, Service
from moorline.executor.send import ServiceRejected
from moorline.meta.errors import MoorlineError
from moorline.meta.paths import ANNOTATIONS, LABELS, Json, KubeObject, get_nested
from moorline.meta.validation import dns_label
from moorline.operator.common.context import Context
from moorline.operator.override.server_checks import refusal_of
from moorline.operator.override.webhook import review
from moorline.operator.override.webhook.create import CreatePinner
from moorline.operator.override.webhook.reachability import PROBE_ANSWER
from moorline.operator.override.webhook.resends import ResendCounter
from moorline.resources.limits import TOO_LARGE, is_too_large
from moorline.resources.override.matching import MatchedOverride, inputs_for_update, overrides_for


class AdmissionHandler:
    def __init__(self, context: Context) -> None:
        self._context, self._creates, self._resends = context, CreatePinner(context), ResendCounter()
        context.caches.listen(SERVICE, self._resends.on_service_change)

    async def handle(self, request: KubeObject) -> Json:
        """The AdmissionResponse."""
        if review.is_probe(request):
            return review.denied(request, PROBE_ANSWER)
        if review.is_ours(request):
            return review.own_write_response(request)
        # A deletion comes here only so that it is refused while no replica answers.
        handler = {"CREATE": self._create, "UPDATE": self._update}.get(request["operation"])
        response = await handler(request) if handler else review.allowed(request)
        result = "pinned" if "patch" in response else "passed"
        self._context.metrics.admissions.labels(request["operation"].lower(), result).inc()
        return response

    async def _create(self, request: KubeObject) -> Json:
        given: Service = request["object"]
        if is_too_large(given) or ((name := given["metadata"].get("name")) and dns_label(name)):
            return review.allowed(request)
        matches = overrides_for(given, request["namespace"], self._context.caches.reader())
        selecting = [matched for matched in matches if matched.selects]
        # A copy of a pinned Service brings the records too. If no override selects the copy, its values are its own.
        foreign = {matched.input.name for matched in matches if not matched.selects}
        records = {name: record for name, record in read_records(given).items() if name not in foreign}
        if not (selecting and (write := await self._creates.pin(request, selecting, records))):
            return review.pinned_response(request, given, records)
        overridden = [each for each in write.overridden if each.sent is not None]
        return review.pinned_response(request, write.service, write.records, overridden)

    async def _update(self, request: KubeObject) -> Json:
        given: Service = request["object"]
        stored: Service = request["oldObject"]
        known = _records_of(given, stored)
        matches = overrides_for(given, request["namespace"], self._context.caches.reader(), known=known)
        if not matches:
            return review.pinned_response(request, given, known)
        if is_too_large(given):
            is_pinned = any(matched.record.pins for matched in matches)
            return review.denied(request, f"the Service {TOO_LARGE}") if is_pinned else review.allowed(request)
        # A write that brings its own records may have a pin that the stored Service lacks, and that is still ours.
        is_pinned = known != read_records(stored)
        options = OverrideOptions(self._context.options.allow_external_ips, is_pinned_already=is_pinned)
        write = pin_write(given, stored, inputs_for_update(matches, stored), known, options)
        is_in_doubt = _has_new_pins(write, known) or _shape(write.service) - _shape(stored)
        if (
            is_in_doubt
            and write.service != writable_copy(given)
            and (error := await self._refusal(stored, write.service))
        ):
            for candidate in (pin_write(given, stored, each, known, options) for each in _fewer_pins(matches)):
                if not await self._refusal(stored, candidate.service):
                    write = candidate
                    break
            else:
                if not await self._refusal(stored, writable_copy(given)):
                    names = ", ".join(matched.input.name for matched in matches if matched.record.pinned)
                    why = f"this write clashes with the pins of {names}, on which an address or access depends"
                    return review.denied(request, f"{why}: {error.message}")
        return review.pinned_response(request, write.service, self._with_resends(request, write), write.overridden)

    async def _refusal(self, stored: Service, service: Service) -> ServiceRejected | None:
        try:
            error = await refusal_of(self._context.non_leader_client, patch_request(stored, service))
        except MoorlineError:
            return None
        return None if error and error.is_stale else error

    def _with_resends(self, request: KubeObject, write: PinnedWrite) -> Records:
        key = request["namespace"], request["oldObject"]["metadata"].get("name")
        live = self._context.caches.objects(SERVICE).get(key)
        if request.get("dryRun") or not (live and write.overridden):
            return write.records
        self._context.metrics.resends.labels(*key).inc()
        return self._resends.counted(live, write, review.writer_of(request))


def _records_of(given: Service, stored: Service) -> Records:
    """A write has other records than the Service when it has been pinned already, by us or by `moorline apply`.

    Only the stored Service says what the server has accepted.
    """
    on_service = read_records(stored)
    sent = {
        name: replace(record, accepted=on_service.get(name, OverrideRecord()).accepted)
        for name, record in read_records(given).items()
    }
    return on_service | sent


def _has_new_pins(write: PinnedWrite, known: Records) -> bool:
    return any(name in known and record.pinned - known[name].pinned for name, record in write.records.items())


def _shape(service: Service) -> set[object]:
    """A new key or port can clash with a pin that the server has accepted, or go over a quota with it."""
    keys = ((group, key) for group in (LABELS, ANNOTATIONS) for key in get_nested(service, *group) or ())
    return {*keys, *service["spec"], *map(ports.key, service["spec"].get("ports") or ())}


def _fewer_pins(matches: Sequence[MatchedOverride]) -> Iterator[list[OverrideInput]]:
    """The pins in effect, and then only those of them that an outage would not lift either."""
    yield [matched.in_effect for matched in matches]
    yield [
        replace(matched.in_effect, skipped_paths=tuple(p for p in matched.record.pins if not critical_types([p])))
        for matched in matches
    ]
