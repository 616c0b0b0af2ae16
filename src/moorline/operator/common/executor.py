"""The operator's Executor."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from moorline.engine.compose.desired import Desired
from moorline.engine.plan.model import Plan
from moorline.engine.plan.options import PlanOptions
from moorline.engine.service.allocations import allocations, cluster_ips
from moorline.engine.service.fields import HEADLESS
from moorline.engine.service.types import SERVICE, Allocation, Service
from moorline.executor.execute import Executor
from moorline.executor.holders import Visible, describe_holders, holder_of
from moorline.executor.preflight import preflight
from moorline.meta.errors import MoorlineError
from moorline.meta.paths import OWNERS, get_nested
from moorline.operator.runtime.cache import Caches
from moorline.operator.runtime.errors import StaleCache


@dataclass(frozen=True, slots=True)
class CachedHolders:
    """Finds the holder of an address or a node port with no request. A tenant may read the answer."""

    caches: Caches
    is_whole_cluster: bool

    def _visible(self) -> Visible:
        return Visible(list(self.caches.objects(SERVICE).values()), self.is_whole_cluster)

    def held(self, values: Collection[Allocation]) -> list[Allocation]:
        return [value for value in values if holder_of(value, self._visible().services)]

    async def describe(self, taken: Collection[Allocation], namespace: str) -> str:
        return describe_holders(taken, self._visible(), only_name_in=namespace)


@dataclass(slots=True)
class OrphanSafeExecutor(Executor):
    """Stops where a retry finds that the Service has lost an owner, and lists no Services.

    That may be `--cascade=orphan` at work, and putting the reference back would get the Service deleted.
    """

    owners: frozenset[str] = frozenset()  # those that the Service had when its owner was confirmed
    held: Callable[[Collection[Allocation]], list[Allocation]] = lambda values: []
    first_plan: Plan | None = None  # made from the same arguments, with no wait since

    async def plan(self, desired: Desired, live: Service | None, options: PlanOptions) -> Plan:
        if plan := self.first_plan:
            self.first_plan = None
            return plan
        if live and any((*OWNERS, uid) in desired.fields for uid in self.owners - owners_of(live)):
            raise StaleCache(f"service/{desired.name} has lost its owner")
        return await Executor.plan(self, desired, live, options)

    async def preflight(self, live: Service, service: Service) -> None:
        await preflight(self.client, live, service, list_holders=False)
        new = [ip for ip in cluster_ips(service["spec"]) if ip not in (HEADLESS, *allocations(live["spec"]))]
        if self.describe_holders and (taken := self.held(new)):
            holders = await self.describe_holders(taken, live["metadata"]["namespace"])
            raise MoorlineError(f"spec.clusterIP is already allocated: {holders}")


def owners_of(service: Service | None) -> frozenset[str]:
    return frozenset(owner["uid"] for owner in get_nested(service, *OWNERS) or ())
