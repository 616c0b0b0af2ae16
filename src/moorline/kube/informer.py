"""A watch cache of one kind that never goes back in time, not even behind our own writes."""

import logging
from collections.abc import Callable
from contextlib import aclosing

from moorline.kube.client import Client, KindNotServed
from moorline.kube.clock import SYSTEM_CLOCK, Clock
from moorline.kube.errors import ApiError
from moorline.meta.backoff import Backoff
from moorline.meta.errors import MoorlineError
from moorline.meta.kinds import Kind
from moorline.meta.paths import Json, KubeObject
from moorline.meta.store import Indexer, Key, Store, key_of

log = logging.getLogger(__name__)

WATCH_SECONDS = 30
_BACKOFF = Backoff(0.1, 5, jitter=True)
_ABSENT_KIND_PAUSE = 3.0
# A list older than what we have seen is a lagging server's. If it stays so, the cluster was restored from a backup.
_STALE_LIST_TRIES = 5


def version_of(obj: KubeObject) -> int:
    return int(obj["metadata"]["resourceVersion"])


class Informer:
    """`on_change(old, new)` gets the cached object and the new one whole, with None for absent."""

    def __init__(
        self,
        client: Client,
        kind: Kind,
        namespace: str | None,
        on_change: Callable[[Json | None, Json | None], None],
        *,
        on_state: Callable[[], None] = lambda: None,
        indexer: Indexer | None = None,
        slim: Callable[[Json], Json] = lambda obj: obj,
        watch_seconds: int = WATCH_SECONDS,
        clock: Clock = SYSTEM_CLOCK,
        **selectors: str,
    ) -> None:
        self._clock = clock
        self.kind, self.store = kind, Store(indexer)
        # `on_state` is called when one of these three changes.
        self.synced = False
        self.served = True
        self.error: MoorlineError | None = None
        self._client, self._namespace, self._selectors = client, namespace, selectors
        self._on_change, self._on_state, self._slim, self._watch_seconds = on_change, on_state, slim, watch_seconds
        self._seen = 0  # the resource version that the list and the watch have reached
        self._written = 0
        self._deleted: dict[Key, str] = {}  # uids that we deleted and that the watch has yet to report
        self._alive_at = self._clock.monotonic()
        self._stale_lists = 0

    @property
    def seen_version(self) -> int:
        return self._seen

    @property
    def is_stalled(self) -> bool:
        """Even an idle watch ends on time, so two periods of silence mean that the cache cannot be trusted."""
        return self._clock.monotonic() - self._alive_at > 2 * self._watch_seconds + 2

    def note_write(self, reply: KubeObject) -> None:
        """Take the server's reply to a write at once, so that the next reconcile does not act on what it replaced."""
        if version_of(reply) > self._seen:
            self._written = max(self._written, version_of(reply))
            self._put(dict(reply))

    def note_delete(self, obj: KubeObject) -> None:
        key, uid = key_of(obj), obj["metadata"]["uid"]
        if (cached := self.store.objects.get(key)) and cached["metadata"]["uid"] == uid:
            self._deleted[key] = uid
            self._remove(key)

    async def run(self) -> None:
        needs_list, failures = True, 0
        while True:
            started = self._clock.monotonic()
            try:
                if needs_list:
                    await self._list()
                    needs_list = False
                await self._watch()
                failures = 0
            except KindNotServed:
                for key in list(self.store.objects):
                    self._remove(key)
                self._mark_alive(served=False)
                needs_list = True
                await self._clock.sleep(_ABSENT_KIND_PAUSE)
            except MoorlineError as error:
                # 410: our place has expired. 404: the CRD has gone. 504: the server is behind our place.
                status = error.status if isinstance(error, ApiError) else None
                needs_list = needs_list or status in (404, 410, 504)
                failures += 1
                if status != 410 and str(error) != str(self.error):
                    log.warning("watch failed", extra={"data": {"resource": self.kind.resource, "error": str(error)}})
                    self.error = error
                    self._on_state()
                await self._clock.sleep(_BACKOFF.delay(failures - 1))
            else:
                # Something on the way may end every watch at once.
                await self._clock.sleep(max(0.0, started + 0.5 - self._clock.monotonic()))

    def _mark_alive(self, *, served: bool = True) -> None:
        self._alive_at = self._clock.monotonic()
        if not self.synced or self.error or self.served != served:
            self.synced, self.error, self.served = True, None, served
            self._on_state()

    async def _list(self) -> None:
        await self._client.served_version(self.kind, fresh=True)
        listed: set[Key] = set()
        version = 0
        async with aclosing(self._client.pages(self.kind, self._namespace, **self._selectors)) as pages:
            async for page in pages:
                if not version:
                    version = version_of(page)
                    self._check_not_stale(version)
                for item in page["items"]:
                    listed.add(key_of(item))
                    self._put(item)
        for key, cached in list(self.store.objects.items()):
            if key not in listed and version_of(cached) <= version:
                self._remove(key)
        self._deleted = {key: uid for key, uid in self._deleted.items() if key in listed}
        self._seen, self._written = version, 0
        self._mark_alive()

    def _check_not_stale(self, version: int) -> None:
        if version >= max(self._seen, self._written):
            self._stale_lists = 0
            return
        self._stale_lists += 1
        if self._stale_lists <= _STALE_LIST_TRIES:
            raise MoorlineError(f"the list of {self.kind.resource} is older than what was seen before")
        self.synced, self._stale_lists, self._seen, self._deleted = False, 0, 0, {}
        for key in list(self.store.objects):
            self._remove(key)

    async def _watch(self) -> None:
        events = self._client.watch(self.kind, self._namespace, str(self._seen), self._watch_seconds, **self._selectors)
        async with aclosing(events):
            async for event in events:
                obj = event["object"]
                if event["type"] == "DELETED":
                    key = key_of(obj)
                    if self._deleted.get(key) == obj["metadata"]["uid"]:
                        del self._deleted[key]
                    if (cached := self.store.objects.get(key)) and version_of(cached) <= version_of(obj):
                        self._remove(key)
                elif event["type"] != "BOOKMARK":
                    self._put(obj)
                self._seen = version_of(obj)
                self._mark_alive()
        self._mark_alive()

    def _put(self, obj: Json) -> None:
        key, uid = key_of(obj), obj["metadata"]["uid"]
        cached = self.store.objects.get(key)
        if self._deleted.get(key) == uid or (cached and version_of(cached) >= version_of(obj)):
            return
        if cached and cached["metadata"]["uid"] != uid:
            self._remove(key)
        self._on_change(self.store.put(self._slim(obj)), obj)

    def _remove(self, key: Key) -> None:
        self._on_change(self.store.remove(key), None)
