"""The ServiceOverride controller."""

from collections.abc import Iterator

from moorline.engine.consequences import balancer_addresses
from moorline.engine.errors import InvalidInput, MoorlineError
from moorline.engine.fields import TYPE, type_of
from moorline.engine.kinds import SERVICE, SERVICE_OVERRIDE
from moorline.engine.paths import Json, dig, spell
from moorline.engine.pins import WAITING
from moorline.operator.caches import View
from moorline.operator.context import Context
from moorline.operator.failures import OwnerChanged, is_passing, verdict_for
from moorline.operator.override_status import set_finalizer
from moorline.operator.pinner import Pinned, Pinner
from moorline.operator.pods import PodCheck
from moorline.operator.status import Verdict, worst
from moorline.operator.summary import columns, summary_of
from moorline.operator.webhook.registration import Registration
from moorline.sources.documents import Document
from moorline.sources.override import describe_target, layers_of, stall_warning, target_names
from moorline.sources.store import key_of

_RESENDS_WORTH_TELLING = 3
# Entries of Services that have gone are kept for their return. Owners that generate names never bring them back.
_DEPARTED_KEPT = 20


class ServiceOverrides:
    kind = SERVICE_OVERRIDE

    def __init__(self, context: Context, registration: Registration | None, why_none: str) -> None:
        self._context, self._registration, self._why_no_webhook = context, registration, why_none
        self._pinner = Pinner(context, self._guard)
        context.caches.listen(SERVICE, self._pinner.on_service_change)

    async def _guard(self) -> None:
        if self._registration:
            await self._registration.sync()

    async def reconcile(self, resource: Json, view: View) -> Verdict | None:
        is_leaving = bool(resource["metadata"].get("deletionTimestamp"))
        if not is_leaving:
            resource = await set_finalizer(self._context.client, resource, view, present=True)
        namespace, generation = resource["metadata"]["namespace"], resource["metadata"]["generation"]
        results: dict[str, Pinned] = {}
        failures: dict[str, Verdict] = {}
        for name in target_names(Document(resource), view):
            try:
                if result := await self._pinner.converge(resource, (namespace, name), view):
                    results[name] = result
            except MoorlineError as error:
                if is_passing(error):
                    raise
                failures[name] = verdict_for(error)

        # The passes above wrote to its status, and a webhook replica may have too.
        current = view.stored(self.kind, *key_of(resource))
        if current is None or current["metadata"]["generation"] != generation:
            raise OwnerChanged("the override has changed")
        pods = PodCheck(view)
        entries = self._entries(current, results, failures, view, pods)
        if is_leaving and not any(entry.get("record") for entry in entries):
            await set_finalizer(self._context.client, current, view, present=False)
            return None

        verdicts = [*failures.values(), *(v for result in results.values() for v in _verdicts(result, is_leaving))]
        verdict = worst(verdicts, self._without_target(current, view))
        fields = {"targets": entries, "summary": columns([entry for entry in entries if entry["name"] in results])}
        warnings = pods.warnings | _owner_warnings(results)
        current = await self._save_entries(current, entries, view)
        await self._guard()
        if why := (self._registration.problem if self._registration else self._why_no_webhook):
            warnings["Unguarded"] = f"{why}, so the owner's writes can revert a pin until it is repaired"
        await self._context.reporter.report(self.kind, current, view, verdict, fields, warnings)
        return verdict

    async def _save_entries(self, resource: Json, entries: list[Json], view: View) -> Json:
        """The webhook learns its Services from these, and must cover a new one before Ready is said."""
        known = {entry["name"] for entry in dig(resource, "status", "targets") or ()}
        if not self._registration or known.issuperset(entry["name"] for entry in entries):
            return resource
        return await self._context.reporter.set_status(
            self.kind, resource, view, resource["status"] | {"targets": entries}
        )

    def _entries(
        self, resource: Json, results: dict[str, Pinned], failures: dict[str, Verdict], view: View, pods: PodCheck
    ) -> list[Json]:
        stored = {entry["name"]: entry for entry in dig(resource, "status", "targets") or ()}
        target, is_leaving = resource["spec"]["target"], resource["metadata"].get("deletionTimestamp")
        entries, departed = [], []
        for name in stored | results:
            if result := results.get(name):
                if stored.get(name, {}).get("record") != result.basis:
                    raise OwnerChanged("a webhook replica has recorded the owner's latest value")
                if result.party.selects or result.entry.get("record"):
                    entries.append(_entry(result, pods))
                continue
            service = view.stored(SERVICE, resource["metadata"]["namespace"], name)
            if name in failures:
                entries.append(stored[name])
            elif (
                not is_leaving
                and target.get("name", name) == name
                and (not service or service["metadata"].get("deletionTimestamp"))
            ):
                departed.append(stored[name])
        kept = {entry["name"]: entry for entry in (*entries, *departed[-_DEPARTED_KEPT:])}
        return [kept[name] for name in stored | results if name in kept]

    def _without_target(self, resource: Json, view: View) -> Verdict:
        try:
            layers_of(Document(resource), view)
        except InvalidInput as error:
            return verdict_for(error)
        message = f"the namespace has no Service {describe_target(resource)}; it is pinned as soon as there is one"
        return Verdict("reconciling", "TargetNotFound", message)


def _entry(result: Pinned, pods: PodCheck) -> Json:
    own = {key: result.entry[key] for key in ("pinned", "record", "rejected") if result.entry.get(key)}
    # While a pin is not in effect, the allocations to claim again are the earlier ones.
    summary = result.entry if result.trouble and "uid" in result.entry else summary_of(result.service)
    awaits_pods = pods.mark(result.service, result.entry, "spec.selector" in result.changed)
    return {key: value for key, value in summary.items() if key != "awaitsPods"} | own | awaits_pods


def _verdicts(result: Pinned, is_leaving: bool) -> Iterator[Verdict]:
    subject = f"service/{result.service['metadata']['name']}"
    if error := result.party.error or result.outcome.invalid:
        yield verdict_for(error)
    if result.trouble:
        yield result.trouble
    for reason, message in result.outcome.notes:
        yield Verdict("reconciling" if reason == WAITING else "stalled", reason, f"{subject}: {message}")
    is_balancer = TYPE in result.outcome.pinned and type_of(result.service["spec"]) == "LoadBalancer"
    if is_leaving:
        yield Verdict("reconciling", "Restoring", f"{subject} is getting its owner's values back", result.again_in)
    elif is_balancer and not balancer_addresses(result.service):
        yield Verdict("reconciling", "AwaitingAddress", f"{subject} has no load balancer address yet", result.again_in)
    elif result.party.selects:
        yield Verdict("ready", "AsDeclared", f"{subject} has the pinned values", result.again_in)
    elif result.again_in:
        yield Verdict("reconciling", "Restoring", f"{subject} is getting its owner's values back", result.again_in)


def _owner_warnings(results: dict[str, Pinned]) -> dict[str, str]:
    warnings = {}
    for name, result in results.items():
        if warning := stall_warning(result.service, result.outcome.record):
            warnings["OwnerMayStall"] = f"service/{name}: {warning}"
        resent = {path: pin for path, pin in result.outcome.record.items() if pin.resends >= _RESENDS_WORTH_TELLING}
        if resent:
            most = max(resent.values(), key=lambda pin: pin.resends)
            warnings["OwnerResends"] = (
                f"service/{name}: {most.resent_by} has resent its own {', '.join(map(spell, resent))} {most.resends} "
                "times. The pins hold, but some owners do nothing else until their Service matches; if this one "
                "stalls, use a ManagedService instead"
            )
    return warnings
