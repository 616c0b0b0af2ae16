"""What `apply` reports as it goes. Writes run concurrently, so events come in the order in which they finish."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from moorline.engine.plan.model import Plan
from moorline.engine.service.consequences import Risk
from moorline.engine.service.types import SERVICE
from moorline.executor.results import Result
from moorline.meta.errors import MoorlineError
from moorline.resources.update import ResourcePlan
from moorline.workflows.notice import Notice
from moorline.workflows.store import DryRunMode


class ObjectRef(NamedTuple):
    kind: str
    name: str
    namespace: str


def ref_of(plan: Plan) -> ObjectRef:
    return ObjectRef(SERVICE.name, plan.name, plan.namespace)


# Each method that `dataclass` generates is compiled at every start, so these ask only for `__init__`.
@dataclass(eq=False, repr=False)
class BatchStarted:
    """Until BatchEnded, each of `size` objects gets at most one event that has its `index` in the input."""

    of: Literal["services", "resources"]
    size: int


@dataclass(eq=False, repr=False)
class BatchEnded:
    """Sent also when the run stops in the middle of the batch."""


@dataclass(eq=False, repr=False)
class ServiceApplied:
    index: int
    ref: ObjectRef
    result: Result
    dry_run: DryRunMode  # "client" in a server dry run, where only a real run could be checked


@dataclass(eq=False, repr=False)
class ResourceStored:
    index: int
    ref: ObjectRef
    plan: ResourcePlan
    dry_run: DryRunMode


@dataclass(eq=False, repr=False)
class ServiceDeleted:
    """It was pruned, or else another operator's resource no longer declares it."""

    ref: ObjectRef
    plan: Plan
    dry_run: DryRunMode
    pruned: bool


@dataclass(eq=False, repr=False)
class ObjectFailed:
    """The run goes on with the other objects. `index` is None outside a batch."""

    index: int | None
    ref: ObjectRef
    error: MoorlineError


@dataclass(eq=False, repr=False)
class ReplacementWaiting:
    """A replacement waits for the cloud to take the old load balancer down."""

    ref: ObjectRef


@dataclass(eq=False, repr=False)
class ReplacementUnfinished:
    """The run leaves this Service in a replacement's intermediate state."""

    ref: ObjectRef


@dataclass(eq=False, repr=False)
class WaitingForAddresses:
    load_balancers: int
    timeout: float


@dataclass(eq=False, repr=False)
class AddressAssigned:
    ref: ObjectRef
    addresses: list[str]


@dataclass(eq=False, repr=False)
class ResourceReady:
    ref: ObjectRef


@dataclass(eq=False, repr=False)
class DeletionSkipped:
    """After a failure, the Services that are no longer declared stay."""

    services: int


@dataclass(eq=False, repr=False)
class PruningSkipped:
    """After a failure, nothing more is pruned. `had_started` says that the failure was pruning's own."""

    had_started: bool


@dataclass(eq=False, repr=False)
class StoppedEarly:
    """An error or a cancellation is about to be raised. `is_certain` says that every write that was sent has ended."""

    is_certain: bool


@dataclass(eq=False, repr=False)
class RisksFound:
    """With `fail_on`, these keep the run from writing anything."""

    risks: list[tuple[ObjectRef, Risk]]
    refusals: list[tuple[ObjectRef, str]]
    errors: list[str]


@dataclass(eq=False, repr=False)
class WaitingForCleanup:
    load_balancers: int


@dataclass(eq=False, repr=False)
class CleanupFinished:
    """The provider has removed the load balancer of a Service that now has another type."""

    ref: ObjectRef


ApplyEvent = (
    Notice
    | BatchStarted
    | BatchEnded
    | ServiceApplied
    | ResourceStored
    | ServiceDeleted
    | ObjectFailed
    | ReplacementWaiting
    | ReplacementUnfinished
    | WaitingForAddresses
    | AddressAssigned
    | ResourceReady
    | DeletionSkipped
    | PruningSkipped
    | StoppedEarly
    | RisksFound
    | WaitingForCleanup
    | CleanupFinished
)
