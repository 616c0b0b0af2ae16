"""The work queue: an item waits in it once, and is never worked on twice at a time."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from moorline.kube.clock import Timer
from moorline.meta.backoff import Backoff

Item = TypeVar("Item", bound=Hashable)

_BACKOFF = Backoff(0.05, 120.0)
# More items than this, queued by one change, wait behind other work.
MOST_URGENT = 50

# Clock.call_later
Schedule = Callable[[float, Callable[[], None]], Timer]


class WorkQueue(Generic[Item]):
    """Groups take turns, so that the many items of one delay no other's."""

    def __init__(self, schedule: Schedule, group_of: Callable[[Item], Hashable] = lambda item: None) -> None:
        self._schedule, self._group_of = schedule, group_of
        # An item may be in both lines. `_waiting` says whether it still counts, and if it is urgent.
        self._lines: dict[bool, OrderedDict[Hashable, deque[Item]]] = {True: OrderedDict(), False: OrderedDict()}
        self._waiting: dict[Item, bool] = {}
        self._active: set[Item] = set()
        self._timers: dict[Item, Timer] = {}
        self._failures: dict[Item, int] = {}
        self._sleepers: deque[asyncio.Future[None]] = deque()

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, item: Item, *, urgent: bool = True) -> None:
        """A resync is not urgent, so that a repair never waits behind one."""
        if item in self._waiting and (self._waiting[item] or not urgent):
            return
        self._waiting[item] = urgent
        if item not in self._active:
            self._offer(item)

    def _offer(self, item: Item) -> None:
        self._lines[self._waiting[item]].setdefault(self._group_of(item), deque()).append(item)
        while self._sleepers:
            if not (sleeper := self._sleepers.popleft()).done():
                sleeper.set_result(None)
                break

    def take(self) -> Item | None:
        for groups in self._lines.values():
            while groups:
                group, line = groups.popitem(last=False)
                item = line.popleft()
                if line:
                    groups[group] = line
                if item in self._waiting and item not in self._active:
                    del self._waiting[item]
                    self._active.add(item)
                    if timer := self._timers.pop(item, None):
                        timer.cancel()
                    return item
        return None

    async def get(self) -> Item:
        while (item := self.take()) is None:
            self._sleepers.append(sleeper := asyncio.get_running_loop().create_future())
            await sleeper
        return item

    def done(self, item: Item, *, failed: bool = False, requeue_after: float | None = None) -> None:
        self._active.discard(item)
        failures = self._failures.pop(item, 0)
        if failed:
            self._failures[item] = failures + 1
            backoff = _BACKOFF.delay(failures)
            requeue_after = backoff if requeue_after is None else min(requeue_after, backoff)
        if item in self._waiting:
            self._offer(item)
        elif requeue_after is not None:
            self._timers[item] = self._schedule(requeue_after, lambda: self.add(item))
