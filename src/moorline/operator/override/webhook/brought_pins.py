"""Writes of Moorline's own that bring pins. `apply` stores an override just before, so a cache may still lack that."""

import asyncio

from moorline.engine.override.managed_fields import read_records
from moorline.meta.patches import FIELD_MANAGER
from moorline.meta.paths import KubeObject
from moorline.meta.store import key_of
from moorline.operator.common.context import Context
from moorline.operator.common.freshness import cache_with_profiles
from moorline.operator.override.webhook.review import writer_of
from moorline.operator.override.webhook.update_policy import with_new_pins
from moorline.resources.override.matching import overrides_for
from moorline.resources.override.selection import kind_of

# What is left of the API server's timeout after a create's proof.
_SECONDS = 1.2


async def refresh_brought_overrides(context: Context, request: KubeObject) -> None:
    """By an older version of its override, a new pin would be taken out. Raises MoorlineError or TimeoutError."""
    given, stored = request.get("object"), request.get("oldObject")
    if writer_of(request) != FIELD_MANAGER or not (names := with_new_pins(read_records(given), read_records(stored))):
        return
    client, reader = context.non_leader_client, context.caches.reader()
    async with asyncio.timeout(_SECONDS):
        for matched in overrides_for(request["object"], request["namespace"], reader):
            # A create's record says which layers its pins came from, and an update's does not.
            if matched.input.name in names and (stored or matched.record.accepted != matched.fingerprint):
                kind = kind_of(matched.resource)
                if current := await client.get(kind, *key_of(matched.resource)):
                    await cache_with_profiles(client, kind, current, reader)
