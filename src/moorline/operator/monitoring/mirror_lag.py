"""For how long a follower's mirrored endpoints have differed from those of the followed Service."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily

from moorline.engine.service.types import SERVICE
from moorline.manifest.documents import Document
from moorline.meta.errors import InvalidInput
from moorline.meta.kinds import ENDPOINT_SLICE, ENDPOINTS, MANAGED_SERVICE, Kind
from moorline.meta.labels import SERVICE_NAME_LABEL
from moorline.meta.paths import LABELS, Json, get_nested
from moorline.meta.store import Key, key_of
from moorline.operator.common.context import Context
from moorline.operator.managed_service.decisions import Mirror, last_mirrors, slice_changes, stored_entries
from moorline.operator.monitoring.resource_states import own_resources
from moorline.operator.runtime.cache import CacheUnavailable, NotSynced
from moorline.resources.follow import followed_by, followed_labels
from moorline.resources.lookup import Lookup, name_of

# Not the metadata, in which Patroni renews its leader's lock every few seconds.
_MIRRORED: dict[Kind, tuple[str, ...]] = {
    SERVICE: ("spec",),
    ENDPOINTS: ("subsets",),
    ENDPOINT_SLICE: ("endpoints", "ports"),
}


class _Comparison(NamedTuple):
    """The first two say when each side had last changed, so that the comparison is repeated only after a change."""

    follower_changed: float
    followed_changed: float
    differs_since: float | None


class MirrorLag:
    """Only the leader has the series, since a standby does not watch endpoints."""

    def __init__(self, context: Context, is_leader: Callable[[], bool]) -> None:
        self._context, self._is_leader = context, is_leader
        self._changed: dict[Key, float] = {}  # by Service, for those with no selector
        self._compared: dict[tuple[Key, Key], _Comparison] = {}
        for kind in _MIRRORED:
            context.caches.listen(kind, partial(self._on_change, kind), starts_watch=False)

    def _on_change(self, kind: Kind, old: Json | None, new: Json | None) -> None:
        namespace, name = key_of(new or old or {})
        names = {get_nested(each, *LABELS, SERVICE_NAME_LABEL) for each in (old, new)} if kind == ENDPOINT_SLICE else ()
        for key in [(namespace, each) for each in names or [name] if each]:
            service = new if kind == SERVICE else self._context.caches.objects(SERVICE).get(key)
            if service is None or service["spec"].get("selector"):
                self._changed.pop(key, None)
            elif len(names) > 1 or any(get_nested(old, part) != get_nested(new, part) for part in _MIRRORED[kind]):
                self._changed[key] = self._context.clock.monotonic()

    async def collect(self) -> list[Metric]:
        lags = GaugeMetricFamily(
            "moorline_mirror_lag_seconds",
            "For how long a Service's mirrored endpoints have been out of date. 0 while they are current.",
            labels=("namespace", "service"),
        )
        self._compared = await self._compare_all() if self._is_leader() else {}
        now = self._context.clock.monotonic()
        for (follower, _), each in self._compared.items():
            lags.add_metric(follower, 0 if each.differs_since is None else now - each.differs_since)
        return [lags]

    async def _compare_all(self) -> dict[tuple[Key, Key], _Comparison]:
        compared = {}
        # A cache that cannot be filled shows in the resource's state.
        with suppress(NotSynced, CacheUnavailable):
            async for resource in own_resources(self._context, MANAGED_SERVICE):
                for mirror, has_moved in _mirrors_of(resource, self._context.caches.reader()):
                    if mirror.followed:
                        pair = key_of(mirror.follower), key_of(mirror.followed)
                        compared[pair] = self._compare(mirror, pair, has_moved=has_moved)
        return compared

    def _compare(self, mirror: Mirror, pair: tuple[Key, Key], *, has_moved: bool) -> _Comparison:
        now, last = self._context.clock.monotonic(), self._compared.get(pair)
        ours, theirs = (self._changed.get(key, 0.0) for key in pair)
        if last and (last.follower_changed, last.followed_changed) == (ours, theirs):
            return last
        changes = slice_changes(mirror, self._context.caches.reader())
        if not (changes.put or changes.delete):
            return _Comparison(ours, theirs, None)
        # A followed Service that keeps changing must not start the count again, unless the follower was written.
        earlier = last.differs_since if last and last.follower_changed == ours else None
        changed = now if has_moved else max(ours, theirs)  # When a label moved is not known.
        return _Comparison(ours, theirs, earlier or changed or now)


def _mirrors_of(resource: Json, objects: Lookup) -> Iterator[tuple[Mirror, bool]]:
    """What each follower should have, and whether that is another Service's endpoints than it was last given.

    A failover can move the followed labels while the ManagedService is suspended or Stalled.
    """
    entries, selected = stored_entries(resource), None
    if followed_labels(resource) and any(entry.get("mirrors") for entry in entries.values()):
        with suppress(InvalidInput):
            selected = followed_by(Document(resource), objects, {*entries})
    for entry in entries.values():
        name = name_of(selected) if selected and entry.get("mirrors") and "retiring" not in entry else None
        for mirror in last_mirrors(resource, [entry | {"mirrors": name} if name else entry], objects):
            yield mirror, name not in (None, entry["mirrors"])
