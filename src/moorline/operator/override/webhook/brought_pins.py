"""Writes of Moorline's own that bring pins. `apply` stores an override just before, so a cache may still lack that."""

import asyncio

from moorline.engine.override.managed_fields import read_records
from moorline.engine.override.own_write import without_pins
from moorline.engine.override.record import OverrideRecord
from moorline.engine.override.requested import requested_fields
from moorline.engine.override.service_view import ServiceView
from moorline.meta.errors import InvalidInput
from moorline.meta.patches import FIELD_MANAGER
from moorline.meta.paths import KubeObject
from moorline.operator.common.context import Context
from moorline.operator.common.freshness import refresh_overrides
from moorline.operator.override.webhook.review import writer_of
from moorline.operator.override.webhook.update_policy import new_pins, with_new_pins
from moorline.resources.override.matching import MatchedOverride, overrides_for

# What is left of the API server's timeout after a create's proof.
_SECONDS = 1.2


def brought_overrides(request: KubeObject) -> set[str]:
    """Those of which the write has a pin that the stored Service lacks."""
    if writer_of(request) != FIELD_MANAGER:
        return set()
    return with_new_pins(read_records(request.get("object")), read_records(request.get("oldObject")))


async def refresh_brought_overrides(context: Context, request: KubeObject) -> None:
    """By an older version of its override, a new pin would be taken out. Raises MoorlineError or TimeoutError."""
    if not (names := brought_overrides(request)):
        return
    given, namespace, reader = request["object"], request["namespace"], context.caches.reader()
    # One that is not cached at all takes no pin out.
    cached = (each for each in overrides_for(given, namespace, reader) if each.input.name in names)
    if not all(_has_the_pins(each, request) for each in cached):
        async with asyncio.timeout(_SECONDS):
            await refresh_overrides(context.non_leader_client, (namespace, given["metadata"].get("name", "")), reader)


def _has_the_pins(cached: MatchedOverride, request: KubeObject) -> bool:
    """Whether the cached override explains the write's new pins, so that nothing has to be read."""
    given, record = request["object"], cached.record
    if request["operation"] == "CREATE":  # Its record says which layers the pins came from, and an update's does not.
        return record.accepted == cached.fingerprint
    stored = read_records(request["oldObject"]).get(cached.input.name, OverrideRecord())
    owners = ServiceView(without_pins(given, read_records(given)), {})
    try:
        wanted = requested_fields(cached.input.layers or (), owners).values
    except InvalidInput:
        return False
    return all(path in wanted and wanted[path] == record.pins[path].applied[0] for path in new_pins(record, stored))
