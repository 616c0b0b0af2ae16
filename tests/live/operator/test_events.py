"""Events wait while the operator has much to do, and none is lost for it."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from moorline.kube.client import connect
from moorline.kube.clock import SYSTEM_CLOCK
from moorline.meta.kinds import EVENT
from moorline.operator.runtime.events import EventRecorder
from tests.support.clock import FakeClock


class SteppedClock(FakeClock):
    """Sleeping does not move it."""

    async def sleep(self, seconds):
        await SYSTEM_CLOCK.sleep(0.005)


class Busy:
    """A recorder whose operator has a long queue."""

    def __init__(self, client, namespace):
        self.client, self.namespace, self.clock, self.is_busy = client, namespace, SteppedClock(), True
        self.recorder = EventRecorder(client, self.clock, lambda: self.is_busy)

    def emit(self, name, **options):
        about = {"apiVersion": "v1", "kind": "Service", "metadata": {"namespace": self.namespace, "name": name}}
        self.recorder.emit(about, "Created", "it was created", **options)

    async def stored(self):
        events = await self.client.list_all(EVENT, self.namespace)
        return {event["involvedObject"]["name"]: event["firstTimestamp"] for event in events}


@asynccontextmanager
async def with_events_waiting(sandbox, namespace, names):
    async with connect(str(sandbox.kubeconfig)) as client, asyncio.timeout(60):
        busy = Busy(client, namespace)
        sender = asyncio.create_task(busy.recorder.run())
        for name in names:
            busy.emit(name)
        busy.clock.advance(29)
        await asyncio.sleep(0.2)
        assert await busy.stored() == {}
        yield busy
        sender.cancel()


@pytest.mark.parametrize(
    "release",
    [
        pytest.param(lambda busy: setattr(busy, "is_busy", False), id="the work is done"),
        pytest.param(lambda busy: busy.clock.advance(1), id="30 s have passed"),
        pytest.param(lambda busy: busy.emit("other", warning=True), id="a warning comes"),
    ],
)
def test_a_waiting_event_is_sent_with_the_time_when_it_happened(moorline_sandbox, moorline_namespace, release):
    async def scenario():
        async with with_events_waiting(moorline_sandbox, moorline_namespace, ["db"]) as busy:
            release(busy)
            while "db" not in (stored := await busy.stored()):
                await asyncio.sleep(0.02)
            assert stored["db"] == "2030-01-01T00:00:00Z"

    asyncio.run(scenario())


def test_an_operator_that_stops_sends_every_waiting_event(moorline_sandbox, moorline_namespace):
    names = {f"db-{number}" for number in range(40)}

    async def scenario():
        async with with_events_waiting(moorline_sandbox, moorline_namespace, names) as busy:
            await busy.recorder.drained()
            assert (await busy.stored()).keys() == names

    asyncio.run(scenario())
