"""Signals as calls in the event loop."""

import asyncio
import signal
from collections.abc import Callable


def on_signal(number: int, handle: Callable[[int], None]) -> None:
    loop = asyncio.get_running_loop()
    try:
        loop.add_signal_handler(number, handle, number)
    except NotImplementedError:  # On Windows.
        signal.signal(number, lambda received, frame: loop.call_soon_threadsafe(handle, received))
