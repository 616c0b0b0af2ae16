"""The faults. Most strike at a story's nth write; the rest befall the operator's watches."""

import asyncio
import json
import signal
import threading
import time

from aiohttp import web

from tests.support.faults.proxy import HANG_UP, refusal, status_body
from tests.support.faults.rig import ALWAYS_WATCHED, LEASE_SECONDS, TIMEOUT
from tests.support.faults.stories import ApplyMany, ApplyPrune, OwnerWrites
from tests.support.operator import API
from tests.support.waiting import eventually


class Fault:
    """A rig calls `before`, makes the change, then `meanwhile`, `disarm`, `afterwards`, `verify` and `lift`."""

    subjects = ("apply", "operator")
    at_each_write = True  # otherwise the soak tries one write of each story
    kills = needs_plugin = may_stop_apply = False

    def __init__(self, rig, story, write):
        self.rig, self.proxy, self.story = rig, rig.proxy, story
        self.has_fired, self.struck = False, None
        self._writes_to_go, self._striking = write, threading.Lock()

    @classmethod
    def suits(cls, story_type):
        return True

    def is_the_storys(self, call):
        is_in_story = f"/{self.story.cluster.namespace}/" in call.path or call.resource.startswith("mutatingwebhook")
        return call.is_write and call.who == self.rig.name and is_in_story and call.resource != "events"

    async def rule(self, call):
        if self.struck:
            return await self.linger(call)
        if not self.is_the_storys(call):
            return None
        self._writes_to_go -= 1
        if self._writes_to_go or not self._striking.acquire(blocking=False):
            return None
        try:
            self.has_fired, self.struck = True, call
            return await self.strike(call)
        finally:
            self._striking.release()

    async def linger(self, call):
        """Gets every request after the one that was struck."""

    def disarm(self):
        with self._striking:
            self._writes_to_go = -1

    def before(self):
        pass

    meanwhile = afterwards = verify = lift = before


class KillBefore(Fault):
    kind, kills = "kill before a write", True

    async def strike(self, call):
        await asyncio.to_thread(self.rig.kill)
        return HANG_UP


class KillAfter(KillBefore):
    kind = "kill after a write"

    async def strike(self, call):
        await self.proxy.forward(call)
        return await super().strike(call)


class LostRequest(Fault):
    kind = "lost request"

    async def strike(self, call):
        return HANG_UP


class LostReply(Fault):
    kind = "lost reply"

    async def strike(self, call):
        await self.proxy.forward(call)
        return HANG_UP


class Conflict(Fault):
    """A real one where there is a Service to get in first on."""

    kind = "409"
    may_stop_apply = property(lambda self: self.struck.method == "DELETE")  # It deletes only what it has seen.

    async def strike(self, call):
        if call.resource == "services" and call.method == "PATCH" and "dryRun" not in call.query:
            name = call.path.rpartition("/")[2]
            await asyncio.to_thread(self.story.cluster.edit, {"metadata": {"labels": {"rival": "1"}}}, name)
            self.story.foreign_labels.append((name, "rival"))
            response = await self.proxy.forward(call)
            self.has_fired = call.status == 409
            return response
        return refusal(409, "Conflict")


class Throttled(Fault):
    kind, seconds = "429", 2  # longer than the pause that Moorline takes when it is told none

    async def strike(self, call):
        return refusal(429, "TooManyRequests", {"Retry-After": str(self.seconds)})

    def verify(self):
        if first := self.struck:
            repeats = [c for c in self.proxy.writes if (c.path, c.body) == (first.path, first.body) and c.at > first.at]
            assert all(call.at - first.at >= self.seconds for call in repeats), "Retry-After was not honoured"


class ServerError(Fault):
    kind = "500"

    async def strike(self, call):
        return refusal(500, "InternalError")


class ServerErrorAfter(Fault):
    kind = "500 after the write took effect"

    async def strike(self, call):
        await self.proxy.forward(call)
        return refusal(500, "InternalError")


class RunOfErrors(Fault):
    """Reads work and writes do not, until a replacement has given up and rolled back."""

    kind, may_stop_apply, left = "500 until it rolls back", True, 8

    @classmethod
    def suits(cls, story_type):
        return getattr(story_type, "is_replacement", False)

    async def linger(self, call):
        if self.left and call.is_write and call.resource == "services":
            self.left -= 1
            return refusal(500, "InternalError")
        return None

    strike = linger

    def disarm(self):
        super().disarm()
        self.left = 0


class LongRunOfErrors(RunOfErrors):
    kind, left = "500 until it cannot roll back", 16


class ServerRestart(Fault):
    kind, at_each_write, may_stop_apply = "API server restart", False, True

    async def strike(self, call):
        await self.proxy.forward(call)
        self._restart = threading.Thread(target=self.rig.sandbox.restart_api_server)
        self._restart.start()
        return HANG_UP

    def disarm(self):
        super().disarm()
        if self.struck:
            self._restart.join()

    lift = disarm


class TokenExpiry(Fault):
    kind = "token expiry"

    async def strike(self, call):
        self.rig.login.renew()
        return await self._reject(call)

    async def _reject(self, call):
        call.headers["Authorization"] = "Bearer expired"
        response = await self.proxy.forward(call)
        self.has_fired = call.status == 401
        return response


class PluginExpiry(TokenExpiry):
    kind, needs_plugin = "exec plugin's token expiry", True


class PluginFailure(PluginExpiry):
    """The token expires while the plugin cannot get another."""

    kind, may_stop_apply = "exec plugin failure", True

    async def strike(self, call):
        self.rig.login.expire()
        self.rig.login.token_file.unlink()
        self._mending = threading.Timer(1, self.rig.login.renew)
        self._mending.start()
        return await self._reject(call)

    def disarm(self):
        super().disarm()
        if self.struck:
            self._mending.join()

    lift = disarm


class LapsedLease(Fault):
    """Frozen past its Lease with a write still to make, and with nobody to take over."""

    kind, subjects, at_each_write = "leader frozen, alone", ("operator",), False

    @classmethod
    def suits(cls, story_type):
        return story_type is not OwnerWrites  # That write is any replica's, and the owner would wait for it.

    async def strike(self, call):
        # A write that has passed the check and is on its way into the socket cannot be called back.
        await asyncio.sleep(0.3)
        self._reconciles_at_freeze = await asyncio.to_thread(self.rig.operator.reconciles)
        self.rig.process.send_signal(signal.SIGSTOP)
        self._is_frozen = True
        return refusal(429, "TooManyRequests", {"Retry-After": "0"})

    def before(self):
        self._is_frozen = False

    def meanwhile(self):
        eventually(lambda: self._is_frozen, TIMEOUT)
        self.while_frozen()
        self.lift()

    def while_frozen(self):
        time.sleep(LEASE_SECONDS)  # Only time makes a Lease run out.

    def lift(self):
        self.rig.process.send_signal(signal.SIGCONT)


class FrozenLeader(LapsedLease):
    """A standby takes over, and finishes the story."""

    kind = "leader frozen, replaced"

    def while_frozen(self):
        rig = self.rig
        rig.standby.flags += ["--lease-duration", "60"]  # However slow the machine, it stays the leader.
        rig.standby.start()
        rig.until(self.story.check)
        thawed_at, stood_by = time.monotonic(), len(rig.operator.logs("standing by"))
        rig.process.send_signal(signal.SIGCONT)
        eventually(lambda: len(rig.operator.logs("standing by")) > stood_by, TIMEOUT)
        eventually(lambda: rig.operator.probe("/readyz")[0] == 200, TIMEOUT)
        eventually(lambda: self._has_resumed(thawed_at), TIMEOUT)
        rig.wait_for_caches()
        # Any replica may try for the Lease, register its certificate, and send a dry run to check the webhook.
        late = [call for call in self.proxy.writes if call.who == rig.name and call.at > thawed_at]
        late = [call for call in late if "dryRun" not in call.query]
        assert {call.resource for call in late} <= {"leases", "mutatingwebhookconfigurations"}, late
        assert not any(call.took_effect for call in late if call.resource == "leases")

    def _has_resumed(self, thawed_at):
        """Whether the interrupted reconcile has ended, or a write that any replica may make has been sent again."""
        late = [call for call in self.proxy.writes if call.who == self.rig.name and call.at > thawed_at]
        is_resent = any(call.path == self.struck.path for call in late)
        return is_resent or self.rig.operator.reconciles() > self._reconciles_at_freeze

    def lift(self):
        super().lift()
        if self.rig.standby.process:
            self.rig.standby.stop()
            self.rig.standby.assert_no_surprises()


class WatchFault(Fault):
    subjects, at_each_write = ("operator",), False


class SilentWatch(WatchFault):
    kind, _is_silent = "silent watch", True

    async def rule(self, call):
        if call.is_watch and self._is_silent:
            asyncio.get_running_loop().call_soon(self.proxy.silence_watches)

    def before(self):
        self.proxy.silence_watches()

    def _probes(self):
        return [self.rig.operator.probe(path) for path in ("/healthz", "/readyz")]

    def meanwhile(self):
        eventually(lambda: all(code >= 500 and "has stalled" in text for code, text in self._probes()), TIMEOUT)
        self.has_fired, self._is_silent = True, False
        eventually(lambda: [code for code, _ in self._probes()] == [200, 200], TIMEOUT)


class Gone(WatchFault):
    """The change happens in a gap that no watch can bridge."""

    kind, subjects = "410", ("apply", "operator")

    @classmethod
    def suits(cls, story_type):
        return story_type is ApplyMany or not story_type.__name__.startswith("Apply")

    def before(self):
        self._listed, self._is_gap = set(), self.rig.name == "operator"
        self.proxy.cut_watches()

    def meanwhile(self):
        self._is_gap = False
        eventually(lambda: self._listed >= ALWAYS_WATCHED, TIMEOUT)

    async def rule(self, call):
        if self.rig.name == "apply" and call.is_list and not self.has_fired:
            self.has_fired = True
            return refusal(410, "Expired")
        while getattr(self, "_is_gap", True) and (call.is_watch or call.is_list):
            await asyncio.sleep(0.02)
        if call.is_list:
            self._listed.add(call.resource)
        elif call.is_watch and call.resource not in self._listed:
            self.has_fired = True
            return web.Response(text=json.dumps({"type": "ERROR", "object": status_body(410, "Expired")}) + "\n")
        return None

    def lift(self):
        self._is_gap = False


class StaleList(WatchFault):
    """A lagging server answers with the list as it was before the change. The real one supplies that."""

    kind, subjects = "stale list", ("apply", "operator")

    @classmethod
    def suits(cls, story_type):
        return story_type in (ApplyMany, ApplyPrune) or not story_type.__name__.startswith("Apply")

    def __init__(self, *args):
        super().__init__(*args)
        self._stale = set()  # the resources whose next list is stale
        self._expired = set()

    def before(self):
        if self.rig.name == "apply":
            self._stale, self.may_stop_apply = {"services"}, isinstance(self.story, ApplyPrune)
            for name, values in self.story.expected.items():
                self.story.cluster.edit({"metadata": {"labels": {"rival": "1"}}}, name)
                self.story.foreign_labels += [(name, "rival")] if values else []

    def afterwards(self):
        self._stale, self._expired = set(ALWAYS_WATCHED), set(ALWAYS_WATCHED)
        self.proxy.cut_watches()
        eventually(lambda: not self._stale, TIMEOUT)
        self._catch_up()

    def _catch_up(self):
        """Until the operator has worked from fresh caches again, so that any harm has been done."""
        self.rig.wait_for_caches()
        eventually(lambda: self.rig.operator.probe("/readyz")[0] == 200, TIMEOUT)
        self.rig.wait_for_queue()

    async def rule(self, call):
        if call.is_watch and call.resource in self._expired:
            self._expired.remove(call.resource)
            return refusal(410, "Expired")
        if call.is_list and call.resource in self._stale:
            call.query |= {"resourceVersion": self.story.version, "resourceVersionMatch": "Exact"}
            response = await self.proxy.forward(call)
            self._stale.discard(call.resource)
            self.has_fired |= call.status == 200
            return response
        return None


class StaleStart(StaleList):
    """A new leader sees today's Services and yesterday's declarations, and has nothing to tell that by."""

    kind, subjects = "stale list at a new leader", ("operator",)
    _LAGGING = frozenset({"managedservices", "serviceoverrides", "serviceprofiles", "statefulsets"})
    _is_lagging = False

    def before(self):
        plurals = ("managedservices", "serviceoverrides")
        self._stale_resources = sum(len(self.story.cluster.list(plural, API)) for plural in plurals)

    def afterwards(self):
        self.rig.stop()
        self._stale, self._is_lagging = set(self._LAGGING), True
        self.rig.start()
        eventually(lambda: self.rig.operator.logs("leading"), TIMEOUT)
        eventually(lambda: self.rig.operator.reconciles() >= self._stale_resources, TIMEOUT)
        self.lift()
        self._catch_up()

    async def rule(self, call):
        while self._is_lagging and call.is_watch and call.resource in self._LAGGING:
            await asyncio.sleep(0.02)
        return await super().rule(call)

    def lift(self):
        self._is_lagging = False


FAULTS = [
    *(KillBefore, KillAfter, LostRequest, LostReply, Conflict, Throttled, ServerError, ServerErrorAfter),
    *(RunOfErrors, LongRunOfErrors, TokenExpiry, PluginExpiry, PluginFailure),
    *(Gone, StaleList, StaleStart, SilentWatch, LapsedLease, FrozenLeader, ServerRestart),
]
