"""Writes of Moorline's own that bring pins. `apply` stores an override just before, so a cache may still lack that."""

import asyncio

from moorline.engine.override.managed_fields import read_records
from moorline.meta.patches import FIELD_MANAGER
from moorline.meta.paths import Json, KubeObject
from moorline.meta.store import key_of
from moorline.operator.common.context import Context
from moorline.operator.common.freshness import refresh_profiles
from moorline.operator.override.webhook.review import writer_of
from moorline.operator.override.webhook.update_policy import with_new_pins
from moorline.resources.override.matching import overrides_for
from moorline.resources.override.selection import kind_of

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
    client, reader, found = context.non_leader_client, context.caches.reader(), list[Json]()
    async with asyncio.timeout(_SECONDS):
        for matched in overrides_for(request["object"], request["namespace"], reader):
            # A create's record says which layers its pins came from, and an update's does not.
            is_known = request["operation"] == "CREATE" and matched.record.accepted == matched.fingerprint
            if matched.input.name in names and not is_known:
                found += filter(None, [await client.get(kind_of(matched.resource), *key_of(matched.resource))])
        await refresh_profiles(client, found, reader)
    for override in found:
        reader.wrote(kind_of(override), override)
