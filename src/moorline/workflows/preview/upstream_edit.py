"""What another operator's Service becomes once the user's edit is applied to it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.layer import port_values
from moorline.engine.service import ports
from moorline.engine.service.diff import Change
from moorline.engine.service.fields import (
    BALANCER_CLASS,
    BALANCER_IP,
    CLUSTER_IP,
    CLUSTER_IPS,
    EXTERNAL_IPS,
    RANGES,
    SELECTOR,
    TYPE,
    default_of,
)
from moorline.engine.service.normalize import clear_forbidden, writable_copy
from moorline.engine.service.types import Service, ServicePort
from moorline.executor.fetch import resolve
from moorline.kube.client import Client
from moorline.kube.errors import ApiError
from moorline.manifest.documents import Document
from moorline.meta.errors import InvalidInput
from moorline.meta.paths import ANNOTATIONS, PORTS, as_json, format_path, get_nested, set_nested
from moorline.meta.store import Key, key_of
from moorline.resources.catalog import Catalog
from moorline.resources.lookup import desired_of
from moorline.upstream.derive import derive
from moorline.upstream.registry import SOURCES

# With the annotations, these decide who can reach a Service, and at which address.
_EXPOSURE = (TYPE, RANGES, EXTERNAL_IPS, BALANCER_IP, BALANCER_CLASS)


async def stored_declarations(client: Client, roots: Sequence[Document]) -> dict[Key, Desired] | None:
    """The Services that the cluster's copies of these resources declare. None if the user may not read those."""
    catalog = Catalog()
    try:
        return await resolve(client, catalog, lambda: dict(_declarations(roots, catalog)))
    except ApiError as error:
        if error.status != 403:
            raise
        return None


def _declarations(roots: Sequence[Document], catalog: Catalog) -> Iterator[tuple[Key, Desired]]:
    for source in SOURCES:
        for kind in source.roots:
            for key in dict.fromkeys(key_of(root.body) for root in roots if kind.describes(root.body)):
                if stored := catalog.get(kind, *key):
                    with suppress(InvalidInput):  # The input may be what repairs it.
                        for each in derive(source, stored, catalog).services:
                            yield (key[0], each.name), desired_of(stored, each.layers)


def withdrawn_settings(stored: Desired, desired: Desired, live: Service) -> Iterator[Change]:
    """What the edit takes out of the resource. On the Service alone, such a value looks like another writer's."""
    for path, entry in stored.fields.items():
        if path in _EXPOSURE or path[:2] == ANNOTATIONS:
            new = desired.fields[path].value if path in desired.fields else default_of(path, {})
            actual = get_nested(live, *path)
            if entry.value is not None and _same(actual, entry.value) and not _same(actual, new):
                yield Change(format_path(path), actual, new)


def _same(one: Any, other: Any) -> bool:
    return set(one) == set(other) if isinstance(one, list) and isinstance(other, list) else bool(one == other)


def with_changes(live: Service, changes: Sequence[Change], *declarations: Desired) -> Service:
    """The changes are those of `unapplied_on` and `withdrawn_settings`. The last declaration is the input's."""
    service, values = writable_copy(live), {change.path: change.new for change in changes}
    for desired in declarations:
        labels = desired.fields[SELECTOR].value if SELECTOR in desired.fields else ()
        for path in (*desired.fields, *((*SELECTOR, label) for label in labels)):
            if format_path(path) in values:
                set_nested(service, path, values[format_path(path)])
    if format_path(CLUSTER_IP) in values and format_path(CLUSTER_IPS) not in values:
        set_nested(service, CLUSTER_IPS, None)
    set_nested(service, PORTS, _ports(service["spec"].get("ports", []), declarations[-1], values) or None)
    clear_forbidden(service, live["spec"])
    return service


def _ports(live: list[ServicePort], desired: Desired, values: dict[str, Any]) -> list[ServicePort]:
    def at(port: ServicePort, *name: str) -> str:
        return format_path((*PORTS, ports.label(port), *name))

    wanted = [port_values(port) for port in desired.ports]
    matches = ports.match(wanted, live)
    result = [port for index, port in enumerate(live) if index in matches or at(port) not in values]
    for port, index in zip(wanted, matches, strict=True):
        if index is not None:
            as_json(live[index]).update({name: values[at(port, name)] for name in port if at(port, name) in values})
        elif at(port) in values:
            result.append(port)
    return result
