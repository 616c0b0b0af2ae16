"""Answering one admission request."""

import base64
import json
import time
from collections import OrderedDict
from dataclasses import dataclass, replace

from moorline.engine.addresses import allocations
from moorline.engine.kinds import SERVICE
from moorline.engine.paths import ANNOTATIONS, LABELS, Json, dig
from moorline.engine.pins import Claim, Pinning, Terms, pin
from moorline.operator.context import Context
from moorline.operator.override_status import FIELD_MANAGER
from moorline.operator.summary import earlier_spec
from moorline.operator.webhook.testimony import Testimony
from moorline.sources.override import Party, parties_to, target_entry
from moorline.sources.store import Key, key_of

_ATTEMPTS_KEPT = 1_000
_ATTEMPT_SECONDS = 2 * 3600


@dataclass(slots=True)
class _Creation:
    """A create that we let through, and whose Service has not appeared yet."""

    attempts: int
    at: float
    parties: list[Party]
    pinning: Pinning | None = None


class Admission:
    def __init__(self, context: Context, testimony: Testimony) -> None:
        self._context, self._testimony = context, testimony
        self._creations: OrderedDict[Key, _Creation] = OrderedDict()
        context.caches.listen(SERVICE, self._on_service_change)

    def _on_service_change(self, old: Json | None, new: Json | None) -> None:
        if self._creations and new and old is None:
            namespace, name = key_of(new)
            for key in ((namespace, name), (namespace, new["metadata"].get("generateName", ""))):
                if (creation := self._creations.pop(key, None)) and creation.pinning:
                    self._testimony.note((namespace, name), creation.parties, creation.pinning, manager=None)

    async def review(self, request: Json) -> Json:
        """The response. It never denies: the server judges the write as it would have."""
        given, pinning = request["object"], None
        if dig(request, "options", "fieldManager") != FIELD_MANAGER and isinstance(given.get("spec"), dict):
            parties = parties_to(given, request["namespace"], self._context.caches.view())
            if any(party.selects for party in parties):
                is_create = request["operation"] == "CREATE"
                pinning = await self._create(request, parties) if is_create else await self._update(request, parties)
        patch = _json_patch(given, pinning.service) if pinning else []
        self._context.metrics.admissions.labels(request["operation"].lower(), "pinned" if patch else "passed").inc()
        changed = {"patchType": "JSONPatch", "patch": base64.b64encode(json.dumps(patch).encode()).decode()}
        return {"uid": request["uid"], "allowed": True, **(changed if patch else {})}

    async def _update(self, request: Json, parties: list[Party]) -> Pinning:
        key = request["namespace"], request["name"]
        terms = Terms(self._context.settings.allow_external_ips, in_passing=True)
        pinning = pin(request["object"], request["oldObject"], [_proven(party, key[1]) for party in parties], terms)
        if not request.get("dryRun"):
            self._testimony.note(key, parties, pinning, _manager(request))
            await self._testimony.recorded(key, parties)
        return pinning

    async def _create(self, request: Json, parties: list[Party]) -> Pinning | None:
        given, namespace = request["object"], request["namespace"]
        name, prefix = given["metadata"].get("name"), given["metadata"].get("generateName", "")
        # Our numbers would turn the 409 that an owner expects into a 422.
        if name and await self._context.client.get(SERVICE, namespace, name):
            return None
        key, now = (namespace, name or prefix), time.monotonic()
        earlier = self._creations.get(key)
        failed = earlier.attempts if earlier and now - earlier.at < _ATTEMPT_SECONDS else 0
        others = self._context.caches.informer(SERVICE).store.objects
        taken = {value for at, other in others.items() if at != key for value in allocations(other["spec"])}
        terms = Terms(self._context.settings.allow_external_ips, True, frozenset(taken))
        # We are not told why a create failed. Each repeat gets less from us, so that we never block an owner.
        if failed < 2:
            terms = replace(terms, earlier=_earlier(parties, name, prefix, namespace, others))
        claims = [_proven(party, name or "", is_new=True) for party in parties]
        pinning = pin(given, None, claims, terms) if failed < 3 else None
        if not request.get("dryRun"):
            self._creations[key] = _Creation(failed + 1, now, parties, pinning)
            if len(self._creations) > _ATTEMPTS_KEPT:
                self._creations.popitem(last=False)
        return pinning


def _proven(party: Party, name: str, *, is_new: bool = False) -> Claim:
    """Pins that the server has refused, or has yet to judge, must not ride on the owner's write and sink it."""
    is_judged = dig(party.resource, "status", "observedGeneration") == party.resource["metadata"]["generation"]
    if target_entry(party.resource, name).get("rejected"):
        return replace(party.claim, layers=() if is_new else None)
    return party.claim if is_judged or is_new or not party.selects else replace(party.claim, layers=None)


def _earlier(parties: list[Party], name: str | None, prefix: str, namespace: str, live: dict[Key, Json]) -> Json | None:
    """The allocations of this Service's last life. With a generated name, those of the only one that has gone."""
    for party in parties:
        entries = dig(party.resource, "status", "targets") or ()
        gone = [e for e in entries if e["name"].startswith(prefix) and (namespace, e["name"]) not in live]
        entry = target_entry(party.resource, name) if name else gone[0] if len(gone) == 1 else {}
        if spec := earlier_spec(entry):
            return spec
    return None


def _manager(request: Json) -> str:
    return str(dig(request, "options", "fieldManager") or dig(request, "userInfo", "username") or "a writer")


def _json_patch(given: Json, pinned: Json) -> list[Json]:
    parts = ((path, dig(pinned, *path) or {}) for path in (LABELS, ANNOTATIONS, ("spec",)))
    changed = ((path, value) for path, value in parts if value != (dig(given, *path) or {}))
    return [{"op": "add", "path": "/" + "/".join(path), "value": value} for path, value in changed]
