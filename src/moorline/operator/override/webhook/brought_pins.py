"""Writes of Moorline's own that bring pins. `apply` stores an override just before, so a cache may still lack that."""

import asyncio

from moorline.engine.override.managed_fields import read_records
from moorline.meta.patches import FIELD_MANAGER
from moorline.meta.paths import KubeObject
from moorline.operator.common.context import Context
from moorline.operator.common.freshness import refresh_overrides
from moorline.operator.override.webhook.review import writer_of
from moorline.operator.override.webhook.update_policy import with_new_pins
from moorline.resources.override.matching import overrides_for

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
    if request["operation"] == "CREATE":  # Its record says which layers the pins came from, and an update's does not.
        matches = overrides_for(given, namespace, reader)
        names -= {each.input.name for each in matches if each.record.accepted == each.fingerprint}
    if names:
        async with asyncio.timeout(_SECONDS):
            await refresh_overrides(context.non_leader_client, (namespace, given["metadata"].get("name", "")), reader)
