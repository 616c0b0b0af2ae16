"""Carrying a plan out: write, check the reply, and plan again when the Service has moved on."""

from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal, NoReturn

from moorline.engine.compose.desired import Desired
from moorline.engine.plan import replacement
from moorline.engine.plan.model import Plan, Request
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.planner import make_plan, plan_rollback
from moorline.engine.plan.verify import deviations
from moorline.engine.service.allocations import allocations
from moorline.engine.service.fields import EXTERNAL_IPS
from moorline.engine.service.record import RECORD_PATH, checkpoint_of, record_or_none
from moorline.engine.service.types import SERVICE, Allocation, Service, ServiceSpec
from moorline.executor.holders import Holders
from moorline.executor.managed_by import managing_resource_is_gone
from moorline.executor.preflight import preflight
from moorline.executor.refused_pins import as_stored, with_fewer_pins, with_webhooks_pins
from moorline.executor.results import (
    OUTCOMES,
    AwaitingCleanup,
    NotAsDeclared,
    Refused,
    ReplacementFailed,
    ReplacementInterrupted,
    ReplacementStopped,
    Result,
    RollbackFailed,
)
from moorline.executor.retry import RetryBudget, asks_for_single_stack, in_words, taken_allocations
from moorline.executor.send import ServiceRejected, send_request
from moorline.executor.shutdown import Shutdown
from moorline.kube.client import Client
from moorline.kube.clock import SYSTEM_CLOCK, Clock
from moorline.kube.errors import ApiError, Unreachable, is_transient
from moorline.meta.errors import MoorlineError
from moorline.meta.paths import as_json, clone, get_nested, set_nested
from moorline.meta.store import Key
from moorline.resources.override.own_pins import RECORDED_PINS

_POLL_SECONDS = 0.25


@dataclass(slots=True)
class Executor:
    """Plans and writes Services. `on_write` and `on_wait` let the caller report progress."""

    client: Client
    # How long a replacement waits for the cloud. None raises AwaitingCleanup in place of waiting.
    timeout: float | None = 300.0
    dry_run: Literal["none", "client", "server"] = "none"
    on_write: Callable[[Plan, Service], None] = lambda plan, reply: None
    on_wait: Callable[[Plan], None] = lambda plan: None
    shutdown: Shutdown = field(default_factory=Shutdown)
    clock: Clock = SYSTEM_CLOCK
    # A plan with one of these risks is refused. A conflict can bring a new plan that no earlier check has seen.
    fail_on: Collection[str] = ()
    waited: float = 0.0  # the part of `timeout` that earlier calls have used up
    # Says who holds the numbers that a Service in this namespace could not get. The default lists the Services.
    describe_holders: Callable[[Collection[Allocation], str], Awaitable[str]] | None = None
    # Says which of these numbers a Service holds. The default lists the Services.
    held: Callable[[Collection[Allocation]], list[Allocation]] | None = None
    _holders: Holders = field(init=False)

    def __post_init__(self) -> None:
        self._holders = Holders(self.client, self.clock)
        self.describe_holders = self.describe_holders or self._holders.describe

    async def has_holder(self, values: Collection[Allocation], namespace: str) -> bool:
        return bool(self.held(values) if self.held else await self._holders.held(values, namespace))

    async def with_server_version(self, desired: Desired, live: Service | None, options: PlanOptions) -> PlanOptions:
        """With the server's version, where the plan depends on it."""
        if live and (EXTERNAL_IPS in desired.fields or get_nested(live, *EXTERNAL_IPS)):
            return replace(options, server=await self.client.version())
        return options

    async def plan(self, desired: Desired, live: Service | None, options: PlanOptions) -> Plan:
        options = await self.with_server_version(desired, live, options)
        plan = make_plan(desired, live, options)
        if plan.action == "refused" and live and await managing_resource_is_gone(self.client, live, options):
            return make_plan(desired, live, replace(options, managing_resource_is_gone=True))
        return plan

    async def reconcile(self, desired: Desired, live: Service | None, options: PlanOptions) -> Result:
        """Raises Stopped in place of a first write once `shutdown` is requested."""
        return await _Reconcile(self, desired, live, options, RetryBudget(self.clock)).to_end()

    async def preflight(self, live: Service, service: Service) -> None:
        await preflight(self.client, live, service)

    async def roll_back(self, live: Service, why: str) -> NoReturn:
        """Undoes a replacement in progress, which takes no declaration. Raises ReplacementFailed to say how it went."""
        namespace, name = live["metadata"]["namespace"], live["metadata"]["name"]
        run = _Reconcile(self, Desired(name, namespace), live, PlanOptions(), RetryBudget(self.clock))
        await run._roll_back(Plan("replace", namespace, name), why)

    async def send(self, request: Request, warnings: list[str] | None = None, *, dry_run: bool = False) -> Service:
        return await send_request(self.client, request, dry_run=dry_run or self.dry_run != "none", warnings=warnings)

    async def delete(self, plan: Plan) -> Service | None:
        """Only the very object that was planned against. Returns the server's reply, or None if it had gone."""
        assert plan.request is not None
        budget = RetryBudget(self.clock)
        while self.dry_run != "client":
            self.shutdown.check()
            try:
                with self.shutdown.writing((plan.namespace, plan.name)):
                    return await self.send(plan.request)
            except (ApiError, Unreachable) as error:
                if isinstance(error, ApiError) and error.status == 404:
                    break
                if isinstance(error, ApiError) and error.is_stale:
                    error.args = ("was changed by someone else after it was read, so it was not deleted; try again",)
                    raise
                if not (error.retryable and await budget.pause(error)):
                    raise
        return None


def _already_allocated(plan: Plan, error: ApiError | Unreachable) -> set[Allocation]:
    assert plan.intent is not None
    is_allocated = isinstance(error, ServiceRejected) and error.is_already_allocated
    return taken_allocations(error, plan.intent.service["spec"]) if is_allocated else set()


@dataclass(slots=True)
class _Reconcile:
    """One Service's way to its declaration."""

    executor: Executor
    desired: Desired
    live: Service | None
    options: PlanOptions
    budget: RetryBudget
    begun: Plan | None = None  # the plan to report: the one whose write took effect, or may have
    begin_request: Request | None = None  # the write that began a replacement, once it has been sent
    begins: int = 0
    fallbacks_used: int = 0  # how many of the plan's fallbacks the server has asked for
    waiting_since: float | None = None
    refused_write: tuple[Plan, MoorlineError] | None = None  # the one with all of its pins
    reply: Service | None = None  # to the last write, also in a dry run
    before_reply: Service | None = None
    has_recorded: bool = False  # `Intent.record_first` has been sent
    warnings: list[str] = field(default_factory=list)

    @property
    def _key(self) -> Key:
        return self.desired.namespace, self.desired.name

    async def to_end(self) -> Result:
        while True:
            plan = await self.executor.plan(self.desired, self.live, self.options)
            for _ in range(self.fallbacks_used):
                plan = plan.fallback or plan
            if plan.action == "refused":
                if self.begin_request and self._is_replacing():
                    await self._roll_back(plan, str(plan.reason))
                raise Refused(plan)
            if plan.action == "unchanged" or self.executor.dry_run == "client":
                return self._result(plan)
            self._track_replacement()
            if not (self._is_replacing() or self.options.deferred_node_ports):
                self.executor.shutdown.check()
                if risk := next((each for each in plan.risks if each.code in self.executor.fail_on), None):
                    raise Refused(replace(plan, reason=f"has the risk {risk.code} now, and was not written"))
            with self.executor.shutdown.writing(self._key):
                try:
                    if await self._step(plan):
                        return self._result(plan)
                except (ApiError, Unreachable) as error:
                    await self._recover(plan, error)

    def _result(self, last: Plan) -> Result:
        plan = self.begun or last
        if self.options.unavailable:
            lost = f"could not get back {in_words(self.options.unavailable)}, which something else took meanwhile"
            if plan.action == "replace":
                raise ReplacementFailed(f"was replaced, but {lost}; update its clients")
            self.warnings.append(lost)
        for override, why in plan.intent.unheld_pins if plan.intent else ():
            self.warnings.append(f"is created without a pin of {override}: {why}")
        if self.refused_write and (reply := self.reply or self.live):
            plan, lost_pins = as_stored(*self.refused_write, plan, reply)
            self.warnings += lost_pins
        if plan.action in ("create", "update") and self.reply:
            plan = with_webhooks_pins(plan, self.before_reply if plan.action == "update" else None, self.reply)
        warnings = tuple(dict.fromkeys((*plan.warnings, *self.warnings)))
        return Result(
            OUTCOMES.get(plan.action, "unchanged"), plan, None if self.live is None else as_json(self.live), warnings
        )

    def _is_replacing(self) -> bool:
        return self.live is not None and replacement.is_in_progress(self.live, checkpoint_of(self.live))

    def _track_replacement(self) -> None:
        if self.executor.dry_run == "none":
            self.executor.shutdown.set_replacing(self._key, self._is_replacing())

    def _count_as_written(self, plan: Plan) -> None:
        if self.options.deferred_node_ports:
            return  # It only completes the create.
        if plan.intent and plan.intent.deferred_node_ports:
            self.options = replace(self.options, deferred_node_ports=plan.intent.deferred_node_ports)
        # A replacement is reported by its first phase, which is planned against the Service as it was.
        if not (self.begun and self.begun.action == plan.action == "replace" and self._is_replacing()):
            self.begun = plan

    async def _step(self, plan: Plan) -> bool:
        """Whether the Service is now as declared."""
        assert plan.intent is not None
        phase, is_dry_run = plan.intent.phase, self.executor.dry_run == "server"
        if self.live and (phase == "begin" or (is_dry_run and phase)):
            await self.executor.preflight(self.live, plan.intent.service)
            if is_dry_run:
                return True
        if plan.request is None:
            await self._wait_for_cleanup(plan)
            return False
        if plan.intent.record_first and not (phase or self.has_recorded):
            if is_dry_run:
                # With no record stored, the reply would show the value removed.
                await self.executor.send(plan.request, self.warnings)
                return True
            await self.executor.send(plan.intent.record_first, self.warnings)
            self.has_recorded = True
            await self._read(plan)  # As after the first write of a replacement, below.
            return False
        if phase == "begin":
            if not self._is_replacing():
                self.executor.shutdown.check()  # The preflight took time.
            self.begin_request = plan.request
            # From here on it may be in the intermediate state, whether or not a reply comes.
            self.executor.shutdown.set_replacing(self._key, True)
        reply = await self.executor.send(plan.request, self.warnings)
        self.before_reply, self.reply = self.live, reply
        if not is_dry_run:
            self._count_as_written(plan)
            self.begin_request = self.begin_request if phase == "begin" else None
            self._see(reply)
            self.executor.on_write(plan, reply)
        if phase == "begin":
            self.begins += 1
            if not self._is_replacing() or self.begins > 2:
                await self._roll_back(plan, "admission or another writer keeps it from leaving its type or policy")
            # Controllers answer that write with their own. A conflict that the server's watch cache has not seen yet
            # is found only after the allocator has moved, and would leak the node ports that the next write claims.
            await self._read(plan)
            return False
        if plan.intent.deferred_node_ports:
            return is_dry_run
        if found := deviations(self.desired, plan.intent, reply, replace(self.options, pins=RECORDED_PINS)):
            raise NotAsDeclared(
                f"the server took the write, but {'; '.join(found)}; an admission webhook or a disabled feature "
                "changed it, so declare the stored value or change that",
                reply,
            )
        return True

    async def _wait_for_cleanup(self, plan: Plan) -> None:
        limit, shutdown, clock = self.executor.timeout, self.executor.shutdown, self.executor.clock
        if limit is None and not shutdown.is_requested:
            raise AwaitingCleanup("is being replaced, and waits for the cloud to take the old load balancer down")
        if self.waiting_since is None:
            self.waiting_since = clock.monotonic() - self.executor.waited
            self.executor.on_wait(plan)
        if shutdown.must_roll_back:
            why = "Moorline was stopped before the cloud had taken the old load balancer down"
            await self._roll_back(plan, why, ReplacementStopped)
        if limit is not None and clock.monotonic() - self.waiting_since >= limit:
            await self._roll_back(plan, f"the cloud's cleanup finalizer was still there after {limit:g} s")
        await clock.sleep(_POLL_SECONDS)
        await self._read(plan)

    async def _read(self, plan: Plan) -> None:
        self._see(await self.executor.client.get(SERVICE, plan.namespace, plan.name))

    def _see(self, service: Service | None) -> None:
        if self.begins and get_nested(service, "metadata", "uid") != get_nested(self.live, "metadata", "uid"):
            raise ReplacementFailed("was deleted by someone else while its replacement was in progress; apply again")
        self.live = service
        if service and self.begin_request and record_or_none(service) is None:
            # A writer that wipes annotations must not take the saved addresses with them.
            marked = service | {"metadata": clone(service["metadata"])}
            set_nested(marked, RECORD_PATH, get_nested(self.begin_request.body, *RECORD_PATH))
            if (record := record_or_none(marked)) and replacement.is_in_progress(marked, record.checkpoint):
                self.live = marked
        self._track_replacement()

    async def _recover(self, plan: Plan, error: ApiError | Unreachable) -> None:
        """Returns when planning again can help."""
        assert plan.intent is not None
        if plan.fallback and asks_for_single_stack(error):
            self.fallbacks_used += 1
            return
        if plan.intent.phase == "finish" or (plan.action == "create" and self.options.previous_spec):
            taken = taken_allocations(error, plan.intent.service["spec"])
            if taken - self.options.unavailable and not taken & self._requested(plan):
                if await self.budget.allocation_retries_exhausted():
                    self.options = replace(self.options, unavailable=self.options.unavailable | taken)
                return
        is_gone = isinstance(error, ApiError) and error.status == 404 and plan.action != "create"
        if (error.retryable or is_gone) and await self.budget.pause(error):
            if self.executor.dry_run == "none" and (isinstance(error, Unreachable) or error.status >= 500):
                self._count_as_written(plan)
            await self._read(plan)
            return
        if await self._may_be_released(plan, error) and await self.budget.pause_for_release():
            return
        await self._name_holders(plan, error)
        first = self.refused_write[0] if self.refused_write else plan
        if fewer := with_fewer_pins(first, plan, error, self.desired, self.live, self.options):
            self.options, self.refused_write = fewer, self.refused_write or (plan, error)
            return
        if not error.retryable:
            self._track_replacement()  # The write is known not to have been stored.
        if self._is_replacing() and self.executor.dry_run == "none":
            await self._roll_back(
                plan, str(error), ReplacementInterrupted if is_transient(error) else ReplacementFailed
            )
        raise error

    def _requested(self, plan: Plan) -> set[Allocation]:
        """The numbers that the declaration or a pin asks for, unlike those that are only claimed again."""
        if not (plan.action == "create" and plan.intent and plan.intent.holders):
            return self.desired.requested_allocations()
        afresh = make_plan(self.desired, None, replace(self.options, previous_spec=None)).intent
        return allocations(afresh.service["spec"]) if afresh else set()

    async def _may_be_released(self, plan: Plan, error: ApiError | Unreachable) -> bool:
        """The server announces that a Service has gone before it frees that Service's node ports and addresses."""
        if self.executor.dry_run == "none" and (taken := _already_allocated(plan, error)):
            with suppress(MoorlineError):  # The refusal is what counts.
                return not await self.executor.has_holder(taken, plan.namespace)
        return False

    async def _name_holders(self, plan: Plan, error: ApiError | Unreachable) -> None:
        assert self.executor.describe_holders is not None
        if taken := _already_allocated(plan, error):
            with suppress(MoorlineError):  # The refusal is what counts.
                error.args = (f"{error}; {await self.executor.describe_holders(taken, plan.namespace)}",)

    async def _roll_back(self, plan: Plan, why: str, failure: type[ReplacementFailed] = ReplacementFailed) -> NoReturn:
        """Restore the spec from before the replacement, and raise."""
        lost: frozenset[Allocation] = frozenset()
        budget, was_sent = RetryBudget(self.executor.clock), False
        while True:
            spec: ServiceSpec = {}
            try:
                await self._read(plan)
                if self.live is None or checkpoint_of(self.live) is None:
                    if self.live and was_sent:  # the reply was lost, and the write was not
                        break
                    raise ReplacementFailed(f"{why}; no replacement is in progress now, so run `diff` to see it")
                restore = plan_rollback(self.live, lost)
                assert restore.request is not None and restore.intent is not None
                spec, was_sent = restore.intent.service["spec"], True
                self._see(reply := await self.executor.send(restore.request))
                self.executor.on_write(restore, reply)
                break
            except (ApiError, Unreachable) as error:
                was_sent = was_sent and (isinstance(error, Unreachable) or error.status >= 500)
                if taken := taken_allocations(error, spec) - lost:
                    lost |= taken if await budget.allocation_retries_exhausted() else set()
                elif not (error.retryable and await budget.pause(error)):
                    raise RollbackFailed(
                        f"{why}; restoring the old spec failed too ({error}). The replacement is still in progress, "
                        "with the old spec in its record; apply again to finish"
                    ) from error
        but = f", except {in_words(lost)}, which something else took meanwhile" if lost else ""
        raise failure(f"{why}; the old spec was restored{but}")
