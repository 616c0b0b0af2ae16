import asyncio
import signal

from moorline.operator.runtime.signals import on_signal


def test_a_signal_arrives_in_a_loop_that_takes_no_handlers_as_on_windows(monkeypatch):
    async def run():
        loop, received = asyncio.get_running_loop(), asyncio.Queue()
        monkeypatch.setattr(type(loop), "add_signal_handler", asyncio.AbstractEventLoop.add_signal_handler)
        on_signal(signal.SIGUSR1, received.put_nowait)
        signal.raise_signal(signal.SIGUSR1)
        return await asyncio.wait_for(received.get(), 10)

    before = signal.getsignal(signal.SIGUSR1)
    try:
        assert asyncio.run(run()) == signal.SIGUSR1
    finally:
        signal.signal(signal.SIGUSR1, before)
