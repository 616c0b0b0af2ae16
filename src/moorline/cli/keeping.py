"""Checking by live reads what the operator has yet to do for a ManagedService."""

import asyncio
import time
from collections.abc import Sequence

from moorline.engine.consequences import balancer_addresses
from moorline.engine.errors import InvalidInput, MoorlineError
from moorline.engine.kinds import MANAGED_SERVICE
from moorline.engine.paths import Json, dig
from moorline.engine.plan import make_plan, plan_delete
from moorline.engine.result import Plan
from moorline.kube.client import Client
from moorline.kube.concurrency import for_each
from moorline.kube.execute import Executor
from moorline.kube.reading import answer_questions
from moorline.kube.resources import wait_until_ready
from moorline.sources.catalog import Catalog
from moorline.sources.documents import Document
from moorline.sources.managed import Keeping, keeping_of
from moorline.sources.store import Key, key_of

_POLL_SECONDS = 0.3


async def read_keepings(client: Client, resources: Sequence[Json]) -> list[Keeping | InvalidInput]:
    catalog, documents = Catalog(), [Document(resource) for resource in resources]
    for document in documents:
        catalog.add(MANAGED_SERVICE, document)
    while True:
        found: list[Keeping | InvalidInput] = []
        for document in documents:
            try:
                found.append(keeping_of(document, catalog))
            except InvalidInput as error:
                found.append(error)
        if not catalog.unanswered:
            return found
        await answer_questions(client, catalog)


async def operators_plans(client: Client, keeping: Keeping) -> list[Plan]:
    terms = Executor(client).terms
    plans = [make_plan(k.desired, k.live, await terms(k.desired, k.live, k.rules)) for k in keeping.services]
    staying = (service for service in keeping.obsolete if not dig(service, "metadata", "deletionTimestamp"))
    return [*plans, *map(plan_delete, staying)]


async def wait_until_kept(client: Client, keys: Sequence[Key], deadline: float) -> dict[Key, Json | MoorlineError]:
    """Each ManagedService once it is Ready, or why it is not.

    Ready alone would not do: an edit to a profile or a followed Service leaves the resource's generation as it was.
    """
    outcomes: dict[Key, Json | MoorlineError] = {}
    ready: list[Json] = []

    async def wait(key: Key) -> None:
        try:
            ready.append(await wait_until_ready(client, MANAGED_SERVICE, *key, deadline))
        except MoorlineError as error:
            outcomes[key] = error

    while waiting := [key for key in keys if key not in outcomes]:
        ready.clear()
        await for_each(waiting, wait)
        for resource, keeping in zip(ready, await read_keepings(client, ready), strict=True):
            if (lag := await _lag(client, keeping)) is None:
                outcomes[key_of(resource)] = resource
            elif time.monotonic() >= deadline:
                outcomes[key_of(resource)] = MoorlineError(f"timed out, and {lag}; check that the operator runs")
        if len(outcomes) < len(keys):
            await asyncio.sleep(_POLL_SECONDS)
    return outcomes


async def _lag(client: Client, keeping: Keeping | InvalidInput) -> str | None:
    if isinstance(keeping, InvalidInput):
        return f"its Services cannot be worked out ({keeping})"
    for plan in await operators_plans(client, keeping):
        if plan.differs:
            return f"service/{plan.name} is not yet as declared"
    for kept in keeping.services:
        if dig(kept.live, "spec", "type") == "LoadBalancer" and not balancer_addresses(kept.live):
            return f"service/{kept.desired.name} has no load balancer address"
    return None
