"""What owners say in their writes never reaches the Service, so the webhook puts it on the override's record."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from moorline.engine.errors import MoorlineError
from moorline.engine.kinds import SERVICE_OVERRIDE
from moorline.engine.paths import Json, Path
from moorline.engine.pin_record import Pins, decode, encode
from moorline.engine.pins import Pinning
from moorline.operator.context import Context
from moorline.operator.election import ANY_REPLICA
from moorline.operator.logs import data
from moorline.operator.override_status import with_entry
from moorline.sources.override import Party, target_entry
from moorline.sources.store import Key, key_of

log = logging.getLogger(__name__)

# A new value is recorded at once. Mere counts wait ever longer, so that an owner's loop is not ours too.
_FIRST_PAUSE = 1.0
_LONGEST_PAUSE = 300.0
_TRIES = 8
# Well within the time that the API server gives the webhook.
_LONGEST_HOLD_UP = 3.0


@dataclass(slots=True)
class _Heard:
    pins: Pins = field(default_factory=dict)
    resends: Counter[Path] = field(default_factory=Counter)
    manager: str = ""
    is_news: asyncio.Event = field(default_factory=asyncio.Event)
    on_record: asyncio.Event | None = None  # while a new value is on its way there


class Testimony:
    def __init__(self, context: Context, spawn: Callable[[Coroutine[Any, Any, None]], object]) -> None:
        self._context, self._spawn = context, spawn
        self._heard: dict[tuple[Key, str], _Heard] = {}
        self._writing = 0

    @property
    def is_busy(self) -> bool:
        """Whether an owner's new value is on its way to the record."""
        return bool(self._writing) or any(heard.is_news.is_set() for heard in self._heard.values())

    def note(self, service: Key, parties: list[Party], pinning: Pinning, manager: str | None) -> None:
        """`manager` is None for a create, which is no resend."""
        if manager and pinning.overruled:
            self._context.metrics.resends.labels(*service).inc()
        for party in parties:
            record, known = pinning.outcomes[party.claim.name].record, party.claim.record
            said = {
                path: pin
                for path, pin in record.items()
                if path in pinning.overruled or (pin.implied and pin != known.get(path))
            }
            if not said:
                continue
            key = key_of(party.resource), service[1]
            if key not in self._heard:
                self._heard[key] = _Heard()
                self._spawn(self._keep_recording(key, party.resource["metadata"]["uid"]))
            heard = self._heard[key]
            latest = known | heard.pins
            if any(path not in latest or pin.owner != latest[path].owner for path, pin in said.items()):
                heard.is_news.set()
                heard.on_record = heard.on_record or asyncio.Event()
            heard.pins |= said
            if manager:
                heard.manager = manager
                heard.resends.update(path for path in said if path in pinning.overruled)

    async def recorded(self, service: Key, parties: list[Party]) -> None:
        """An owner that is told its write was taken may never send it again, and a crash would lose the value."""
        for party in parties:
            if (heard := self._heard.get((key_of(party.resource), service[1]))) and heard.on_record:
                with suppress(TimeoutError):
                    await asyncio.wait_for(heard.on_record.wait(), _LONGEST_HOLD_UP / len(parties))

    async def _keep_recording(self, key: tuple[Key, str], uid: str) -> None:
        ANY_REPLICA.set(True)
        heard, pause = self._heard[key], _FIRST_PAUSE
        while True:
            started = time.monotonic()
            try:
                await asyncio.wait_for(heard.is_news.wait(), pause)
            except TimeoutError:
                pause = min(2 * (time.monotonic() - started), _LONGEST_PAUSE)
            if not heard.pins:
                del self._heard[key]
                return
            heard.is_news.clear()
            told = replace(heard, pins=dict(heard.pins), resends=heard.resends.copy())
            self._writing += 1
            try:
                await self._record(key, uid, told)
            except MoorlineError as error:
                log.warning("owner's value not recorded yet", extra=data(override="/".join(key[0]), error=error))
                pause = _FIRST_PAUSE
            else:
                heard.pins = {path: pin for path, pin in heard.pins.items() if told.pins.get(path) is not pin}
                heard.resends -= told.resends
                if heard.on_record and not heard.is_news.is_set():
                    heard.on_record.set()
                    heard.on_record = None
            finally:
                self._writing -= 1

    async def _record(self, key: tuple[Key, str], uid: str, told: _Heard) -> None:
        (override, name), view = key, self._context.caches.view()
        for tries_left in reversed(range(_TRIES)):
            resource = await self._context.client.get(SERVICE_OVERRIDE, *override)
            if resource is None or resource["metadata"]["uid"] != uid:
                return
            entry: Json = target_entry(resource, name) | {"name": name}
            record = decode(entry.get("record"))
            for path, pin in told.pins.items():
                known = record.get(path, pin)
                counts = (
                    (known.resends + told.resends[path], told.manager)
                    if told.resends[path]
                    else (known.resends, known.resent_by)
                )
                record[path] = replace(known, owner=pin.owner, resends=counts[0], resent_by=counts[1])
            try:
                status = with_entry(resource, entry | {"record": encode(record)})
                await self._context.reporter.set_status(SERVICE_OVERRIDE, resource, view, status)
                return
            except MoorlineError as error:
                if not (error.retryable and tries_left):
                    raise
