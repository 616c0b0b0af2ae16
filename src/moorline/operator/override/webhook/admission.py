"""Answering one admission request. The answer is all that comes of it, so a forged request changes nothing."""

from dataclasses import replace

from moorline.engine.override.managed_fields import read_records
from moorline.engine.override.model import OverrideOptions
from moorline.engine.override.owner_write import PinnedWrite, pin_write
from moorline.engine.override.record import OverrideRecord, Records
from moorline.engine.plan.model import patch_request
from moorline.engine.service.types import SERVICE, Service
from moorline.meta.errors import MoorlineError
from moorline.meta.paths import Json, KubeObject
from moorline.meta.validation import dns_label
from moorline.operator.common.context import Context
from moorline.operator.override.server_checks import refusal_of
from moorline.operator.override.webhook import review
from moorline.operator.override.webhook.create import CreatePinner
from moorline.operator.override.webhook.reachability import PROBE_ANSWER
from moorline.operator.override.webhook.resends import ResendCounter
from moorline.resources.limits import TOO_LARGE, is_too_large
from moorline.resources.service_override import inputs_for_update, overrides_for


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
        if not (selecting and (write := await self._creates.pin(request, selecting))):
            return review.allowed(request)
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
        # The owner's change has made room for a pin that this Service has never had, so the server has not seen it.
        if _has_new_pins(write, known) and await self._is_refused(stored, write):
            earlier = pin_write(given, stored, [matched.in_effect for matched in matches], known, options)
            write = write if await self._is_refused(stored, earlier) else earlier
        return review.pinned_response(request, write.service, self._with_resends(request, write), write.overridden)

    async def _is_refused(self, stored: Service, write: PinnedWrite) -> bool:
        try:
            error = await refusal_of(self._context.non_leader_client, patch_request(stored, write.service))
        except MoorlineError:
            return False
        return error is not None and not error.is_stale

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
