"""Many requests at once, but not all."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")

# Enough to hide a distant server's latency, and far below its limit on requests in flight.
WORKERS = 16


async def for_each(items: Iterable[Item], work: Callable[[Item], Awaitable[None]]) -> None:
    """The first failure starts no more work, lets what is under way finish, and is then raised."""
    remaining = iter(items)
    failures: list[Exception] = []

    async def worker() -> None:
        for item in remaining:
            try:
                await work(item)
            except Exception as error:
                failures.append(error)
            if failures:
                return

    await asyncio.gather(*(worker() for _ in range(WORKERS)))
    if failures:
        raise failures[0]
