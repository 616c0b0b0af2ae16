"""One patch of a pinned Service, and what the server's answer means."""

import json
from contextlib import suppress

from moorline.engine.override.managed_fields import (
    FIELD_MANAGER,
    entries_of,
    has_own_claims,
    read_records,
    record_request,
)
from moorline.engine.override.record import Records
from moorline.engine.plan.model import Request
from moorline.engine.service.normalize import writable_copy
from moorline.engine.service.types import SERVICE, Allocation, Service
from moorline.executor.retry import in_words, taken_allocations
from moorline.executor.send import ServiceRejected, send_request
from moorline.kube.client import Client
from moorline.kube.errors import ApiError
from moorline.meta.errors import MoorlineError
from moorline.meta.paths import KubeObject
from moorline.meta.store import key_of
from moorline.operator.common.context import Context
from moorline.operator.override.target_policy import REJECTED, PatchResult, Step, Write
from moorline.operator.runtime.cache import CacheReader
from moorline.operator.runtime.errors import is_stale_read


async def patch_service(
    context: Context, override: KubeObject, live: Service, step: Step, write: Write, reader: CacheReader
) -> PatchResult:
    """An allocation that is only wanted back is given up if it is taken. Retryable errors are raised."""
    unavailable: frozenset[Allocation] = frozenset()
    result, name = PatchResult(live, write.records), key_of(live)[1]
    while write.request:
        context.shutdown.check()
        warnings = list(write.plan.warnings)
        try:
            with context.shutdown.writing(key_of(live)):
                reply = await _send(context.client, live, write.request, write.records, warnings)
        except MoorlineError as error:
            if error.retryable or is_stale_read(error):
                raise
            taken = taken_allocations(error, write.result.service["spec"]) if isinstance(error, ApiError) else set()
            unavailable |= taken
            rejected, write = write, step.write(live, unavailable)
            if write.plan.request == rejected.plan.request:
                if taken and isinstance(error, ServiceRejected) and error.is_already_allocated:
                    error.args = (f"{error}; {await context.holders.describe(taken, key_of(live)[0])}",)
                return PatchResult(live, failure=(REJECTED, error))
            result = PatchResult(live, write.records)
        else:
            reader.wrote(SERVICE, reply)
            if write.plan.changes:
                context.applier.report_write(override, write.plan)
                for warning in dict.fromkeys(warnings):
                    context.events.emit(override, "ServiceWarning", f"service/{name}: {warning}", warning=True)
            changed = tuple(change.path for change in write.plan.changes)
            result = PatchResult(reply, write.records, changed, _changed_by_admission(reply, step, write, unavailable))
            break
    if unavailable:
        message = f"service/{name}: could not get back {in_words(unavailable)}, which something else took meanwhile"
        context.events.emit(override, "ServiceWarning", message, warning=True)
    return result


async def _send(client: Client, live: Service, request: Request, records: Records, warnings: list[str]) -> Service:
    """The server makes a writer the manager of what it changes, and the owner's next unforced apply would conflict.

    The webhook undoes that within the write. Where it has not, a second write does.
    """
    reply = await send_request(client, request, field_manager=FIELD_MANAGER, warnings=warnings)
    if has_own_claims(reply):
        with suppress(MoorlineError):  # The next reconcile drops the claims.
            undo = record_request(reply, records, entries_of(live))
            return await send_request(client, undo, field_manager=FIELD_MANAGER)
    return reply


def _changed_by_admission(
    reply: Service, step: Step, write: Write, unavailable: frozenset[Allocation]
) -> tuple[str, MoorlineError] | None:
    details = [] if read_records(reply) == write.records else ["the override record is not in metadata.managedFields"]
    if writable_copy(reply) != write.result.service:
        details += (f"{c.path} is still {json.dumps(c.old)}" for c in step.write(reply, unavailable).plan.changes)
    if not details:
        return None
    message = f"the server took the write, but {'; '.join(details)}; another webhook or a disabled feature changed it"
    return "ChangedByAdmission", MoorlineError(message)
