"""One series for each resource. Every replica of its shard has it, so an alert outlasts a change of leader."""

from collections.abc import AsyncIterator

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily

from moorline.meta.kinds import MANAGED_SERVICE, OVERRIDE_KINDS, Kind
from moorline.meta.objects import condition
from moorline.meta.paths import Json, get_nested
from moorline.meta.store import key_of
from moorline.operator.common.context import Context

_IN_ONE_TURN = 100


async def own_resources(context: Context, kind: Kind) -> AsyncIterator[Json]:
    """None from a cache that cannot be trusted. The webhook and the reconciles get their turns in between."""
    informer = context.caches.informer(kind)
    if informer.synced and not informer.is_stalled:
        for number, resource in enumerate(list(informer.store.objects.values()), 1):
            if context.options.reconciles(resource):
                yield resource
            if number % _IN_ONE_TURN == 0:
                await context.clock.sleep(0)


def state_of(resource: Json) -> tuple[str, str]:
    """The state and its reason. A resource that is both Stalled and Reconciling needs a look, so it is Stalled."""
    if resource["metadata"].get("deletionTimestamp"):
        return "Terminating", ""
    if get_nested(resource, "status", "observedGeneration") == resource["metadata"]["generation"]:
        for state in ("Stalled", "Reconciling", "Suspended", "Ready"):
            if (found := condition(resource, state)).get("status") == "True":
                return state, found.get("reason", "")
    return "Reconciling", ""


async def resource_states(context: Context) -> list[Metric]:
    states = GaugeMetricFamily(
        "moorline_resource_state",
        "1 for the state that a resource is in: Ready, Reconciling, Stalled, Suspended or Terminating.",
        labels=("kind", "namespace", "name", "state", "reason"),
    )
    for kind in (MANAGED_SERVICE, *OVERRIDE_KINDS):
        async for resource in own_resources(context, kind):
            states.add_metric((kind.name, *key_of(resource), *state_of(resource)), 1)
    return [states]
