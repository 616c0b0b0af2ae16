"""Carrying a plan out: write, check the reply, and plan again when the Service has moved on."""

import asyncio
import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from moorline.engine import addresses
from moorline.engine.consequences import balancer_addresses
from moorline.engine.desired import Desired
from moorline.engine.errors import MoorlineError
from moorline.engine.kinds import SERVICE
from moorline.engine.paths import Json, clone
from moorline.engine.plan import make_plan, plan_restore
from moorline.engine.record import record_or_none
from moorline.engine.result import Plan, Request, create_request
from moorline.engine.rules import Rules
from moorline.engine.verify import deviations
from moorline.kube.client import Client
from moorline.kube.errors import ApiError, Unreachable
from moorline.kube.keepers import keeper_is_gone

Outcome = Literal["created", "configured", "unchanged", "replaced"]
OUTCOMES: dict[str, Outcome] = {"create": "created", "update": "configured", "replace": "replaced"}

_TRIES = 8
_POLL_SECONDS = 0.25
# A delete is announced just before its allocations are freed, so "taken" is believed only the third time.
_RECLAIM_PAUSES = (0.05, 0.3)


@dataclass(frozen=True, slots=True)
class Result:
    """What `ensure` did. `service` is the stored Service; after a dry run, the one that was read, or None."""

    outcome: Outcome
    plan: Plan
    service: Json | None
    warnings: tuple[str, ...] = ()


class Refused(MoorlineError):
    """Moorline will not make this change. `plan.reason` says why."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan.reason)
        self.plan = plan


class NotAsDeclared(MoorlineError):
    """The server took the write, and stored something else. Writing again would not help."""

    def __init__(self, message: str, service: Json) -> None:
        super().__init__(message)
        self.service = service


class ReplacementFailed(MoorlineError):
    """A replacement was begun and could not be finished as planned."""


class AwaitingCleanup(MoorlineError):
    """A replacement is half done, and goes on once the cloud has taken the old load balancer down."""

    retryable = True


@dataclass(slots=True)
class Executor:
    client: Client
    # How long a replacement waits for the cloud. None raises AwaitingCleanup in place of waiting.
    timeout: float | None = 300.0
    dry_run: Literal["none", "client", "server"] = "none"
    on_write: Callable[[Plan, Json], None] = lambda plan, reply: None
    on_wait: Callable[[Plan], None] = lambda plan: None

    async def plan(self, desired: Desired, live: Json | None, rules: Rules) -> Plan:
        plan = make_plan(desired, live, rules)
        if plan.action == "refused" and live and await keeper_is_gone(self.client, live, rules):
            return make_plan(desired, live, replace(rules, keeper_is_gone=True))
        return plan

    async def reconcile(self, desired: Desired, live: Json | None, rules: Rules) -> Result:
        return await _Run(self, desired, live, rules).to_end()

    async def send(self, request: Request, warnings: list[str] | None = None, *, dry_run: bool = False) -> Json:
        body, query = request.body, request.query
        if dry_run or self.dry_run != "none":
            # A DELETE that has a body takes its options from there alone.
            body = body | {"dryRun": ["All"]} if request.method == "DELETE" else body
            query["dryRun"] = "All"
        return await self.client.request(request.method, request.path, body, query, warnings=warnings)

    async def delete(self, plan: Plan) -> Json | None:
        """Only the very object that was planned against. Returns the server's reply, or None if it had gone."""
        assert plan.request is not None
        try:
            return None if self.dry_run == "client" else await self.send(plan.request)
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    async def wait_for_address(self, service: Json, deadline: float) -> list[str]:
        metadata, pause = service["metadata"], _POLL_SECONDS
        while not (found := balancer_addresses(service)):
            if time.monotonic() >= deadline:
                raise MoorlineError(
                    "timed out, and the load balancer has no address; see its events, or raise --timeout"
                )
            await asyncio.sleep(min(pause := min(pause * 1.3, 2.0), max(deadline - time.monotonic(), 0)))
            current = await self.client.get(SERVICE, metadata["namespace"], metadata["name"])
            if current is None or current["spec"]["type"] != "LoadBalancer":
                raise MoorlineError("was deleted, or is no longer a LoadBalancer, and will get no address")
            service = current
        return found


@dataclass(slots=True)
class _Run:
    """One Service's way to its declaration."""

    executor: Executor
    desired: Desired
    live: Json | None
    rules: Rules
    begun: Plan | None = None  # the first plan whose write took effect, or may have
    failures: int = 0
    single_stack: bool = False
    reclaim_tries: int = 0
    waiting_since: float | None = None
    legs: int = 0
    warnings: list[str] = field(default_factory=list)

    async def to_end(self) -> Result:
        while True:
            plan = await self.executor.plan(self.desired, self.live, self.rules)
            if self.single_stack and plan.fallback:
                plan = plan.fallback
            if plan.action == "refused":
                if self.begun and self._is_in_detour():
                    await self._turn_back(plan, str(plan.reason))
                raise Refused(plan)
            if plan.action == "unchanged":
                return self._result(self.begun or plan)
            if self.executor.dry_run == "client":
                return self._result(plan)
            try:
                if await self._step(plan):
                    return self._result(self.begun or plan)
            except (ApiError, Unreachable) as error:
                await self._recover(plan, error)

    def _result(self, plan: Plan) -> Result:
        if self.rules.forgo:
            lost = f"could not get back {_listed(self.rules.forgo)}, which something else took meanwhile"
            if plan.action == "replace":
                raise ReplacementFailed(f"was replaced, but {lost}; update its clients")
            self.warnings.append(lost)
        warnings = tuple(dict.fromkeys((*plan.warnings, *self.warnings)))
        return Result(OUTCOMES.get(plan.action, "unchanged"), plan, self.live, warnings)

    def _is_in_detour(self) -> bool:
        record = record_or_none(self.live)
        return bool(record and record.detour)

    async def _step(self, plan: Plan) -> bool:
        """Whether the Service is now as declared."""
        assert plan.intent is not None
        is_rehearsal = self.executor.dry_run == "server"
        if plan.intent.leg == "leave" or (is_rehearsal and plan.intent.leg):
            await self._validate_first(plan, plan.intent.service)
            if is_rehearsal:
                return True
        if plan.request is None:
            await self._wait_for_cleanup(plan)
            return False
        reply = await self.executor.send(plan.request, self.warnings)
        if not is_rehearsal:
            self.live, self.begun = reply, self.begun or plan
            self.executor.on_write(plan, reply)
        if plan.intent.leg == "leave":
            self.legs += 1
            if self.legs > 2:
                await self._turn_back(plan, "admission keeps the Service from leaving its type or policy")
            return False
        if found := deviations(self.desired, plan.intent, reply, self.rules.cede):
            raise NotAsDeclared(
                f"the server took the write, but {'; '.join(found)}; an admission webhook or a disabled feature "
                "changed it, so declare the stored value or change that",
                reply,
            )
        return True

    async def _validate_first(self, plan: Plan, service: Json) -> None:
        """A rehearsed create of the end state: the server answers 422 if it is invalid, and 409 if it is not."""
        assert self.live is not None
        service = clone(service)
        addresses.forgo(service["spec"], addresses.allocations(self.live["spec"]))
        try:
            await self.executor.send(create_request(plan.namespace, plan.name, service), dry_run=True)
        except ApiError as error:
            if error.reason != "AlreadyExists" and "exceeded quota" not in error.message:
                raise
        # A rehearsal does not notice a taken address. Servers before 1.31 cannot be asked, nor can every user ask.
        for address in addresses.allocations({"clusterIP": service["spec"].get("clusterIP")}):
            try:
                holders = await self.executor.client.list_all(SERVICE, fieldSelector=f"spec.clusterIP={address}")
            except ApiError:
                return
            for holder in holders:
                held_by = "{namespace}/{name}".format_map(holder["metadata"])
                raise MoorlineError(f"spec.clusterIP: {address} is already allocated to {held_by}; choose another")

    async def _wait_for_cleanup(self, plan: Plan) -> None:
        limit = self.executor.timeout
        if limit is None:
            raise AwaitingCleanup("is being replaced, and waits for the cloud to take the old load balancer down")
        if self.waiting_since is None:
            self.waiting_since = time.monotonic()
            self.executor.on_wait(plan)
        if time.monotonic() - self.waiting_since > limit:
            await self._turn_back(plan, f"the cloud's cleanup finalizer was still there after {limit:g} s")
        await asyncio.sleep(_POLL_SECONDS)
        await self._read(plan)

    async def _read(self, plan: Plan) -> None:
        self.live = await self.executor.client.get(SERVICE, plan.namespace, plan.name)

    async def _recover(self, plan: Plan, error: ApiError | Unreachable) -> None:
        """Returns when planning again can help."""
        assert plan.intent is not None
        if isinstance(error, ApiError):
            if plan.fallback and not self.single_stack and _asks_for_single_stack(error):
                self.single_stack = True
                return
            reclaims = plan.intent.leg == "arrive" or (plan.action == "create" and self.rules.earlier)
            taken = _taken(error, plan.intent.service) - self.desired.pinned()
            if reclaims and taken - self.rules.forgo:
                if await self._is_really_taken():
                    self.rules = replace(self.rules, forgo=self.rules.forgo | taken)
                return
        is_gone = isinstance(error, ApiError) and error.status == 404 and plan.action != "create"
        if (error.retryable or is_gone) and await self._pause(error):
            if isinstance(error, Unreachable) or error.status >= 500:
                self.begun = self.begun or plan
            await self._read(plan)
        elif self._is_in_detour() and self.executor.dry_run == "none":
            await self._turn_back(plan, str(error))
        else:
            raise error

    async def _is_really_taken(self) -> bool:
        self.reclaim_tries += 1
        if self.reclaim_tries <= len(_RECLAIM_PAUSES):
            await asyncio.sleep(_RECLAIM_PAUSES[self.reclaim_tries - 1])
        return self.reclaim_tries > len(_RECLAIM_PAUSES)

    async def _pause(self, error: MoorlineError) -> bool:
        """Whether there is a try left."""
        self.failures += 1
        if self.failures >= _TRIES:
            return False
        if self.failures > 1:
            await asyncio.sleep(getattr(error, "retry_after", None) or random.uniform(0.5, 1) * 0.02 * 2**self.failures)
        return True

    async def _turn_back(self, plan: Plan, why: str) -> None:
        """Restore the spec from before the detour, and raise."""
        lost: frozenset[str | int] = frozenset()
        self.failures = 0
        while True:
            restore = None
            try:
                await self._read(plan)
                if self.live is None or not self._is_in_detour():
                    raise ReplacementFailed(
                        f"{why}; the Service is not in a detour now, so run `diff` to see where it is"
                    )
                restore = plan_restore(self.live, lost)
                assert restore.request is not None
                self.executor.on_write(restore, await self.executor.send(restore.request))
                break
            except (ApiError, Unreachable) as error:
                taken = _taken(error, restore.intent.service) if restore and restore.intent else set()
                if taken - lost:
                    lost |= taken if await self._is_really_taken() else set()
                elif not (error.retryable and await self._pause(error)):
                    raise ReplacementFailed(
                        f"{why}; restoring the old spec failed too ({error}). The Service is stopped halfway, "
                        "with the old spec in its record; apply again to finish"
                    ) from error
        but = f", except {_listed(lost)}, which something else took meanwhile" if lost else ""
        raise ReplacementFailed(f"{why}; the old spec was restored{but}")


def _listed(values: frozenset[str | int]) -> str:
    return " and ".join(sorted(f"node port {v}" if isinstance(v, int) else f"the address {v}" for v in values))


def _asks_for_single_stack(error: ApiError) -> bool:
    return any(field.startswith("spec.ipFamil") and "configured" in message for field, message in error.causes)


def _taken(error: ApiError | Unreachable, service: Json) -> set[str | int]:
    """The addresses and node ports of a request that the server could not give it."""
    if isinstance(error, Unreachable):
        return set()
    spec, found = service["spec"], set()
    if "HealthCheck NodePort" in error.message:
        found.add(spec.get("healthCheckNodePort"))
    for path, message in error.causes:
        if port := re.fullmatch(r"spec\.ports\[(\d+)\]\.nodePort", path):
            found.update(entry.get("nodePort") for entry in spec["ports"][int(port[1]) :][:1])
        elif address := re.search(r"failed to allocate IP (\S+?): ", message):
            found.add(address[1])
    return found & addresses.allocations(spec)
