"""Bringing one Service to what its overrides pin: first the record, then the patch."""

import asyncio
import json
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakValueDictionary

from moorline.engine.errors import InvalidInput, MoorlineError
from moorline.engine.kinds import SERVICE, SERVICE_OVERRIDE
from moorline.engine.names import stable_hash
from moorline.engine.paths import Json, spell
from moorline.engine.pin_record import merged
from moorline.engine.pins import Outcome, Pinning, Terms, pin
from moorline.engine.result import Plan
from moorline.kube.errors import ApiError
from moorline.kube.setbacks import in_words, taken_allocations
from moorline.kube.support import Support
from moorline.operator.caches import View
from moorline.operator.contests import Contests
from moorline.operator.context import Context
from moorline.operator.failures import is_passing
from moorline.operator.override_status import FIELD_MANAGER, set_finalizer, with_entry, with_record
from moorline.operator.refusals import Refusals
from moorline.operator.status import Verdict
from moorline.operator.summary import earlier_spec
from moorline.sources.override import Party, parties_to, plan_of, target_entry
from moorline.sources.store import Key, key_of

# A webhook replica may go on applying a dropped pin for a moment. Until then the record keeps it, to undo that.
_SETTLING_SECONDS = 1.0
_FIGHT_WAY_OUT = "run the operator with its webhook, or drop the pin and use a ManagedService"


@dataclass(slots=True)
class Pinned:
    """One override's share of a pass over one Service."""

    service: Json
    party: Party
    outcome: Outcome
    entry: Json  # for its status
    basis: list[Json] | None  # the stored record that the entry succeeds
    trouble: Verdict | None = None
    again_in: float | None = None
    changed: tuple[str, ...] = ()


class Pinner:
    def __init__(self, context: Context, guard: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self._context, self._guard, self._support = context, guard, Support(context.client)
        self._locks: WeakValueDictionary[Key, asyncio.Lock] = WeakValueDictionary()
        self._contests = Contests(context.metrics, time.monotonic, FIELD_MANAGER, _FIGHT_WAY_OUT)
        self._refusals = Refusals()
        self._written_at: dict[Key, float] = {}

    def on_service_change(self, old: Json | None, new: Json | None) -> None:
        self._contests.observe(old, new)
        if old and new is None:
            self._refusals.forget(key_of(old))
            self._written_at.pop(key_of(old), None)

    async def converge(self, override: Json, key: Key, view: View) -> Pinned | None:
        """None when the override has nothing to do with a Service of this name. Passes over one take turns."""
        async with self._locks.setdefault(key, asyncio.Lock()):
            live = view.stored(SERVICE, *key)
            if live is None or live["metadata"].get("deletionTimestamp"):
                return None
            parties = [await self._judged(party, live) for party in parties_to(live, key[0], view)]
            own = next((party for party in parties if key_of(party.resource) == key_of(override)), None)
            return await self._converge(live, parties, own, view) if own else None

    async def _judged(self, party: Party, live: Json) -> Party:
        """A field that this server lacks makes the override invalid, and not its write endless."""
        desired = pin(live, live, [party.claim], Terms()).outcomes[party.claim.name].desired
        if desired and (problems := await self._support.problems(desired)):
            return replace(party, claim=replace(party.claim, layers=None), error=InvalidInput(problems))
        return party

    async def _converge(self, live: Json, parties: list[Party], own: Party, view: View) -> Pinned:
        key, claims = key_of(live), [party.claim for party in parties]
        entry = target_entry(own.resource, key[1])
        terms = Terms(self._context.settings.allow_external_ips, earlier=earlier_spec(entry))
        pinning = pin(live, live, claims, terms)
        plan, outcome = plan_of(live, pinning), pinning.outcomes[own.claim.name]
        wishes = [[(spell(p), each.record[p].held) for p in sorted(each.pinned)] for each in pinning.outcomes.values()]
        declaration = stable_hash(json.dumps(wishes, sort_keys=True), 16)
        is_repair = self._contests.declare(key, declaration)
        result = Pinned(live, own, outcome, entry, entry.get("record"))
        for party in parties:
            if party is not own:
                await self._record_ahead(party, key[1], pinning, view)
            elif plan.request:
                result.basis = target_entry(await self._record_ahead(own, key[1], pinning, view), key[1]).get("record")
        if plan.request:
            result.trouble = self._refusals.standing(key, declaration, live) or self._contests.held_back(key)
        if plan.request and not result.trouble:
            await self._guard()
            for party in parties:
                await self._context.keeper.confirm_declaration(SERVICE_OVERRIDE, party.resource, view)
            if is_repair:
                self._contests.note_repair(key)
            await self._write(
                result,
                plan,
                lambda service, more: pin(service, service, claims, replace(terms, taken=more)),
                declaration,
                view,
            )

        settling = self._written_at.get(key, -_SETTLING_SECONDS) + _SETTLING_SECONDS - time.monotonic()
        record = outcome.record
        if result.trouble or settling > 0:
            record = merged(own.claim.record, record)
            result.again_in = settling if settling > 0 and record != outcome.record else None
        elif own.claim.record.keys() - record.keys():
            for why in pinning.withheld:
                self._context.events.emit(own.resource, "ServiceWarning", f"service/{key[1]}: {why}", warning=True)
        result.entry = with_record(entry, key[1], record, outcome)
        result.entry.pop("rejected", None)
        if result.trouble and result.trouble.reason != "FieldFight":
            # What is in effect stays pinned, also for the webhook, until the server takes the new pins.
            pinned = sorted({*entry.get("pinned", ()), *result.entry.get("pinned", ())})
            result.entry |= {"rejected": True, "pinned": pinned}
        result.trouble = result.trouble or self._contests.verdict(key)
        return result

    async def _record_ahead(self, party: Party, name: str, pinning: Pinning, view: View) -> Json:
        """The owner's value is on record before the pin replaces it, so that no crash can lose it."""
        outcome, entry = pinning.outcomes[party.claim.name], target_entry(party.resource, name)
        record = merged(party.claim.record, outcome.record)
        if record == party.claim.record:
            return party.resource
        resource = party.resource
        if party.selects:
            resource = await set_finalizer(self._context.client, resource, view, present=True)
        ahead = replace(outcome, pinned=[*{*party.claim.pinned, *outcome.pinned}])
        status = with_entry(resource, with_record(entry, name, record, ahead))
        return await self._context.reporter.set_status(SERVICE_OVERRIDE, resource, view, status)

    async def _write(
        self,
        result: Pinned,
        plan: Plan,
        repin: Callable[[Json, frozenset[str | int]], Pinning],
        declaration: str,
        view: View,
    ) -> None:
        live, key, owner = result.service, key_of(result.service), result.party.resource
        taken: frozenset[str | int] = frozenset()
        while plan.request and plan.intent:
            try:
                query = plan.request.query | {"fieldManager": FIELD_MANAGER}
                reply = await self._context.client.request("PATCH", plan.request.path, plan.request.body, query)
            except MoorlineError as error:
                if error.retryable or is_passing(error):
                    raise
                more = taken | (
                    taken_allocations(error, plan.intent.service["spec"]) if isinstance(error, ApiError) else set()
                )
                retry = plan_of(live, repin(live, more))
                if retry.request == plan.request:
                    result.trouble = self._refusals.note(key, declaration, live, "Rejected", error)
                    return
                plan, taken = retry, more
                continue
            view.wrote(SERVICE, reply)
            self._written_at[key] = time.monotonic()
            self._context.keeper.announce(owner, plan)
            result.service, result.changed = reply, tuple(change.path for change in plan.changes)
            if undone := plan_of(reply, repin(reply, taken)).changes:
                said = "; ".join(f"{change.path} is still {json.dumps(change.old)}" for change in undone)
                refusal = MoorlineError(
                    f"the server took the write, but {said}; another webhook or a disabled feature changed it"
                )
                result.trouble = self._refusals.note(key, declaration, reply, "ChangedByAdmission", refusal)
            break
        if taken:
            message = f"service/{key[1]}: could not get back {in_words(taken)}, which something else took meanwhile"
            self._context.events.emit(owner, "ServiceWarning", message, warning=True)
            # The record must not go on asking for it.
            self._written_at.pop(key, None)
