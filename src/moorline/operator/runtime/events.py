"""Kubernetes Events, sent in the background and folded when they repeat."""

import asyncio
import logging
import secrets
from collections import OrderedDict
from collections.abc import Callable, Mapping
from typing import NamedTuple, NoReturn

from moorline.kube.client import Client
from moorline.kube.clock import Clock
from moorline.kube.concurrency import for_each
from moorline.kube.errors import ApiError
from moorline.meta.errors import MoorlineError
from moorline.meta.kinds import EVENT
from moorline.meta.paths import KubeObject
from moorline.operator.runtime.conditions import timestamp
from moorline.operator.runtime.logs import data

log = logging.getLogger(__name__)

_BACKLOG = 20_000
_REMEMBERED = 1_000
_FOLD_SECONDS = 360
_BURST, _PER_SECOND = 25.0, 1.0
_LONGEST_MESSAGE = 1_000
_LONGEST_DELAY, _POLL_SECONDS = 30.0, 0.1


class _Event(NamedTuple):
    reference: tuple[tuple[str, str], ...]
    type: str
    reason: str
    message: str


class _Emitted(NamedTuple):
    event: _Event
    timestamp: str
    send_by: float


class EventRecorder:
    """`emit` never waits, and drops the Event if there are too many. `run` sends them, in order.

    While `is_busy`, they leave the API server to the writes of Services, for a limited time. A Warning ends the wait.
    """

    def __init__(self, client: Client, clock: Clock, is_busy: Callable[[], bool] = lambda: False) -> None:
        self._client, self._clock, self._is_busy = client, clock, is_busy
        self._backlog: asyncio.Queue[_Emitted] = asyncio.Queue(_BACKLOG)
        self._unsent_warnings = 0
        self._is_draining = False
        self._recent: OrderedDict[_Event, tuple[str, int, float]] = OrderedDict()  # name, count, when last sent
        self._tokens: OrderedDict[tuple[str, ...], tuple[float, float]] = OrderedDict()  # how many, and when

    def emit(self, about: KubeObject, reason: str, message: str, *, warning: bool = False) -> None:
        reference = {key: about[key] for key in ("apiVersion", "kind")}
        reference |= {key: about["metadata"][key] for key in ("namespace", "name", "uid") if key in about["metadata"]}
        if len(message) > _LONGEST_MESSAGE:
            message = message[: _LONGEST_MESSAGE - 3] + "..."
        if self._is_within_limit(reference, reason) and not self._backlog.full():
            event = _Event(tuple(reference.items()), "Warning" if warning else "Normal", reason, message)
            send_by = self._clock.monotonic() + _LONGEST_DELAY
            self._backlog.put_nowait(_Emitted(event, timestamp(self._clock.now()), send_by))
            self._unsent_warnings += warning

    def _is_within_limit(self, reference: Mapping[str, str], reason: str) -> bool:
        """A token bucket for each object and reason, as in client-go. The log still has every write."""
        key, now = (*reference.values(), reason), self._clock.monotonic()
        tokens, at = self._tokens.pop(key, (_BURST, now))
        tokens = min(_BURST, tokens + (now - at) * _PER_SECOND)
        self._tokens[key] = tokens - (tokens >= 1), now
        if len(self._tokens) > _REMEMBERED:
            self._tokens.popitem(last=False)
        return tokens >= 1

    async def drained(self) -> None:
        """Sends the rest several at once, since an operator that is stopping has little time."""
        self._is_draining = True
        await for_each((self._backlog.get_nowait() for _ in iter(self._backlog.empty, True)), self._record)
        await self._backlog.join()

    async def run(self) -> NoReturn:
        while True:
            emitted = await self._backlog.get()
            while self._is_busy() and self._can_wait(emitted):
                await self._clock.sleep(_POLL_SECONDS)
            await self._record(emitted)

    def _can_wait(self, oldest: _Emitted) -> bool:
        is_pressing = self._is_draining or self._unsent_warnings or self._backlog.qsize() > _BACKLOG / 2
        return not is_pressing and self._clock.monotonic() < oldest.send_by

    async def _record(self, emitted: _Emitted) -> None:
        event = emitted.event
        try:
            await self._send(event, emitted.timestamp)
        except MoorlineError as error:
            self._recent.pop(event, None)
            # The namespace has gone or is terminating, and the server creates nothing in one that is.
            if not (isinstance(error, ApiError) and (error.status == 404 or "being terminated" in error.message)):
                log.warning("event not recorded", extra=data(reason=event.reason, error=error))
        finally:
            self._unsent_warnings -= event.type == "Warning"
            self._backlog.task_done()

    async def _send(self, event: _Event, now: str) -> None:
        reference = dict(event.reference)
        namespace = reference.get("namespace", "default")
        name, count, last = self._recent.pop(event, ("", 0, 0.0))
        if name and self._clock.monotonic() - last < _FOLD_SECONDS:
            await self._client.write("PATCH", EVENT, namespace, name, {"count": count + 1, "lastTimestamp": now})
        else:
            name, count = f"{reference['name'][:200].rstrip('.-')}.{secrets.token_hex(8)}", 0
            body = {
                "metadata": {"name": name},
                "involvedObject": reference,
                "type": event.type,
                "reason": event.reason,
                "message": event.message,
                "source": {"component": "moorline"},
                "firstTimestamp": now,
                "lastTimestamp": now,
                "count": 1,
            }
            await self._client.write("POST", EVENT, namespace, None, body)
        self._recent[event] = name, count + 1, self._clock.monotonic()
        if len(self._recent) > _REMEMBERED:
            self._recent.popitem(last=False)
