"""Answering one admission request. The answer is all that comes of it, so a forged request writes nothing."""

from collections.abc import Sequence
from contextlib import suppress

from moorline.engine.override.managed_fields import read_records
from moorline.engine.override.model import OverrideOptions
from moorline.engine.override.owner_write import PinnedWrite
from moorline.engine.override.record import Records
from moorline.engine.plan.model import patch_request
from moorline.engine.service.fields import TYPE
from moorline.engine.service.normalize import writable_copy
from moorline.engine.service.types import SERVICE, Service
from moorline.executor.send import ServiceRejected
from moorline.meta.errors import MoorlineError
from moorline.meta.kinds import CLUSTER_SERVICE_OVERRIDE, NAMESPACE
from moorline.meta.paths import LABELS, Json, KubeObject, get_nested
from moorline.meta.validation import dns_label
from moorline.operator.common.context import Context
from moorline.operator.override import rule_checks
from moorline.operator.override.server_checks import refusal_of
from moorline.operator.override.webhook import review
from moorline.operator.override.webhook.brought_pins import brought_overrides, refresh_brought_overrides
from moorline.operator.override.webhook.create import CreatePinner
from moorline.operator.override.webhook.deletion_hold import HOLD_MESSAGE, DeletionHold
from moorline.operator.override.webhook.reachability import PROBE_ANSWER
from moorline.operator.override.webhook.resends import ResendCounter
from moorline.operator.override.webhook.update_policy import Update, matches_of, records_of
from moorline.resources.limits import TOO_LARGE, is_too_large
from moorline.resources.override.matching import MatchedOverride, overrides_for
from moorline.resources.override.selection import target_of


class AdmissionHandler:
    def __init__(self, context: Context, hold: DeletionHold) -> None:
        self._hold = hold
        self._options = OverrideOptions(context.options.allow_external_ips)
        self._context, self._creates, self._resends = context, CreatePinner(context), ResendCounter()
        context.caches.listen(SERVICE, self._resends.on_service_change)

    async def handle(self, request: KubeObject) -> Json:
        """The AdmissionResponse."""
        if review.is_probe(request):
            return review.denied(request, PROBE_ANSWER)
        if review.is_ours(request):
            return review.own_write_response(request)
        # A deletion comes here only so that it is refused while no replica answers, and just afterwards.
        if request["operation"] == "DELETE" and self._hold.is_active:
            self._context.metrics.admissions.labels("delete", "refused").inc()
            return review.unavailable(request, f"{HOLD_MESSAGE}; try again")
        handler = {"CREATE": self._create, "UPDATE": self._update}.get(request["operation"])
        try:
            await refresh_brought_overrides(self._context, request)
        except (MoorlineError, TimeoutError):
            self._context.metrics.admissions.labels(request["operation"].lower(), "refused").inc()
            return review.unavailable(request, "Moorline's webhook could not read this Service's overrides; try again")
        response = await handler(request) if handler else review.allowed(request)
        result = "pinned" if "patch" in response else "passed"
        self._context.metrics.admissions.labels(request["operation"].lower(), result).inc()
        return response

    async def verify(self, request: KubeObject) -> Json:
        """The AdmissionResponse of a webhook that changes nothing, and comes after those that do."""
        stored = request["oldObject"] if request["operation"] == "UPDATE" else None
        if request["operation"] == "DELETE" or _has_invalid_name(request["object"]):
            return review.allowed(request)
        await self._refresh_namespace(request)
        matches = overrides_for(request["object"], request["namespace"], self._context.caches.reader())
        check = rule_checks.manager_refusal if review.is_ours(request) else rule_checks.closed_refusal
        refusal = check(request["object"], stored, matches, self._options)
        if not refusal:
            return review.allowed(request)
        name = request["object"]["metadata"].get("name")
        if not stored and name and await self._context.non_leader_client.get(SERVICE, request["namespace"], name):
            return review.already_exists(request)  # Such a create gets no pins, and its sender expects this answer.
        self._context.metrics.admissions.labels(request["operation"].lower(), "refused").inc()
        return review.denied(request, refusal)

    async def _refresh_namespace(self, request: KubeObject) -> None:
        """A namespace is often created or labelled just before its Services, and the cache may not have that yet."""
        caches = self._context.caches
        if any(target_of(each).reads_namespace_labels for each in caches.objects(CLUSTER_SERVICE_OVERRIDE).values()):
            namespace = await self._context.non_leader_client.get(NAMESPACE, None, request["namespace"])
            if namespace:
                caches.informer(NAMESPACE).note_write(namespace)

    async def _create(self, request: KubeObject) -> Json:
        given: Service = request["object"]
        if _has_invalid_name(given):
            return review.allowed(request)
        with suppress(MoorlineError):
            await self._refresh_namespace(request)
        reader = self._context.caches.reader()
        matches = overrides_for(given, request["namespace"], reader)
        if is_too_large(given):
            refusal = rule_checks.size_refusal(given, matches)
            return review.denied(request, refusal) if refusal else review.allowed(request)
        # A copy of a pinned Service brings the records too. If no override selects the copy, its values are its own.
        foreign = {matched.input.name for matched in matches if not matched.selects}
        records = {name: record for name, record in read_records(given).items() if name not in foreign}
        write = await self._pinned_create(request, matches, records)
        if records and rule_checks.lacks_enforced_pins(write.service if write else given, matches, self._options):
            # The sender may have made the records up.
            write = await self._pinned_create(request, overrides_for(given, request["namespace"], reader, known={}), {})
        if write is None:
            return review.pinned_response(request, given, records)
        overridden = [each for each in write.overridden if each.sent is not None]
        return review.pinned_response(request, write.service, write.records, overridden)

    async def _pinned_create(
        self, request: KubeObject, matches: Sequence[MatchedOverride], records: Records
    ) -> PinnedWrite | None:
        selecting = [matched for matched in matches if matched.selects]
        return await self._creates.pin(request, selecting, records) if selecting else None

    async def _update(self, request: KubeObject) -> Json:
        given: Service = request["object"]
        stored: Service = request["oldObject"]
        if any(get_nested(given, *path) != get_nested(stored, *path) for path in (LABELS, TYPE)):
            with suppress(MoorlineError):
                await self._refresh_namespace(request)
        known = records_of(given, stored)
        matches = matches_of(given, stored, request["namespace"], self._context.caches.reader())
        if not matches:
            return review.pinned_response(request, given, known)
        if is_too_large(given):
            is_pinned = any(record.pins for name, record in read_records(stored).items() if _is_among(name, matches))
            refusal = f"the Service {TOO_LARGE}" if is_pinned else rule_checks.size_refusal(given, matches)
            return review.denied(request, refusal) if refusal else review.allowed(request)
        update = Update(given, stored, known, matches, self._options.allow_external_ips, brought_overrides(request))
        write = await self._pinned_update(update)
        if isinstance(write, str):
            return review.denied(request, write)
        return review.pinned_response(request, write.service, self._with_resends(request, write), write.overridden)

    async def _pinned_update(self, update: Update) -> PinnedWrite | str:
        """The write with the most pins that the server accepts, or why it is refused."""
        write, stored = update.with_all_pins(), update.stored
        error = await self._refusal(stored, write.service) if update.needs_proof(write) else None
        fewer = await self._first_accepted(update) if error else None
        # Where the server has refused nothing, only a record that was made up can keep a rule's pins out.
        among_all = bool(update.known) and not error
        pinned = (fewer or write).service
        clashing = rule_checks.lifting_rules(pinned, stored, update.matches, self._options, among_all=among_all)
        if error and not fewer and not await self._refusal(stored, writable_copy(update.given)):
            clashing = [matched.input.name for matched in update.matches if matched.record.pinned] or ["an override"]
        if not clashing:
            return fewer or write  # Where the server refuses the write without any pin too, it says why itself.
        why = f"this write clashes with the pins of {', '.join(clashing)}, on which an address or access depends"
        return f"{why}: {error.message}" if error else why

    async def _first_accepted(self, update: Update) -> PinnedWrite | None:
        for write in update.with_fewer_pins():
            if not await self._refusal(update.stored, write.service):
                return write
        return None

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


def _has_invalid_name(given: Service) -> bool:
    """The server refuses such a write itself."""
    name = given["metadata"].get("name")
    return bool(name and dns_label(name))


def _is_among(name: str, matches: Sequence[MatchedOverride]) -> bool:
    return any(matched.input.name == name for matched in matches)
