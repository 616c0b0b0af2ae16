"""Reading the ServiceOverrides that bear on the Services which a command writes or previews."""

from collections.abc import Iterable, Sequence

from moorline.engine.compose.desired import Desired
from moorline.engine.override.managed_fields import read_records
from moorline.engine.service.fields import TYPE
from moorline.engine.service.types import Service
from moorline.kube.client import Client, KindNotServed
from moorline.kube.concurrency import for_each
from moorline.kube.errors import ApiError
from moorline.manifest.documents import Document
from moorline.meta.kinds import SERVICE_OVERRIDE, SERVICE_PROFILE, Kind
from moorline.meta.paths import LABELS, Json, get_nested
from moorline.resources.catalog import Catalog, Query
from moorline.resources.lookup import namespace_of
from moorline.resources.override.own_pins import RECORDED_PINS, OwnPins


class OverrideReader:
    """The cluster's overrides, under `given`: the overrides and profiles that the command is about to store."""

    def __init__(self, client: Client, given: Sequence[tuple[Kind, Document]] = ()) -> None:
        self._client, self._catalog = client, Catalog()
        self._by_namespace: dict[str, OwnPins] = {}
        for kind, document in given:
            if kind in (SERVICE_OVERRIDE, SERVICE_PROFILE):
                self._catalog.add(kind, document)
        self._given_in = {namespace_of(document) for kind, document in given if kind == SERVICE_OVERRIDE}

    def pins(self, namespace: str) -> OwnPins:
        """Those on record, for a namespace that has not been read."""
        return self._by_namespace.get(namespace, RECORDED_PINS)

    async def read(self, services: Iterable[tuple[Desired, Service | None]]) -> None:
        """Sends no request for a Service that has no pins, and whose write can bring it none."""
        needed = {
            desired.namespace
            for desired, live in services
            if live is None
            or read_records(live)
            or desired.namespace in self._given_in
            or _may_gain_pins(desired, live)
        }
        await for_each(sorted(needed - self._by_namespace.keys()), self._read_namespace)

    async def _read_namespace(self, namespace: str) -> None:
        is_complete = await self._fill(Query(SERVICE_OVERRIDE, namespace))
        overrides = self._catalog.find(SERVICE_OVERRIDE, namespace)
        for name in {name for each in overrides for name in get_nested(each.body, "spec", "profiles") or ()}:
            self._catalog.get(SERVICE_PROFILE, "", name)
            if (query := Query(SERVICE_PROFILE, None, name)) in self._catalog.pending:
                await self._fill(query)
        self._by_namespace[namespace] = OwnPins(self._catalog, is_complete)

    async def _fill(self, query: Query) -> bool:
        """Whether the answer is known. Writing a Service takes no right to read these."""
        (kind, namespace, name), client = query, self._client
        found: list[Json | None] = []
        try:
            found = [await client.get(kind, namespace, name)] if name else [*await client.list_all(kind, namespace)]
        except KindNotServed:
            pass
        except ApiError as error:
            if error.status != 403:
                raise
            return False
        finally:
            self._catalog.fill(query, filter(None, found))
        return True


def _may_gain_pins(desired: Desired, live: Service) -> bool:
    """A new label may select it, and a new type may make room for a pin."""
    declared = ((path, entry.value) for path, entry in desired.fields.items() if path == TYPE or path[:2] == LABELS)
    return any(value is not None and value != get_nested(live, *path) for path, value in declared)
