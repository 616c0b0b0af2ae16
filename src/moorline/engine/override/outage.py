"""Which pins must not lapse while the webhook is down, because that would lose an address or widen access."""

from collections.abc import Iterable, Iterator
from functools import cache

from moorline.engine.compose.layer import Layer, ParsedLayer
from moorline.engine.loadbalancer.model import Condition, Provider
from moorline.engine.loadbalancer.providers.table import PROVIDERS
from moorline.engine.override.normalize import ADDRESS_PATHS
from moorline.engine.service.fields import (
    BALANCER_CLASS,
    BALANCER_IP,
    EXTERNAL_IPS,
    HEALTH_PORT,
    RANGES,
    RANGES_ANNOTATION,
    TYPE,
)
from moorline.meta.paths import ANNOTATIONS, PORTS, Path

ALL_TYPES = frozenset({"ClusterIP", "NodePort", "LoadBalancer", "ExternalName"})
_ON_NODES = frozenset({"NodePort", "LoadBalancer"})
_BALANCER = frozenset({"LoadBalancer"})

_FIELDS: dict[Path, frozenset[str]] = {
    **dict.fromkeys((TYPE, EXTERNAL_IPS, *ADDRESS_PATHS), ALL_TYPES),
    **dict.fromkeys((RANGES, RANGES_ANNOTATION, BALANCER_CLASS, BALANCER_IP, HEALTH_PORT), _BALANCER),
    ("spec", "allocateLoadBalancerNodePorts"): _BALANCER,
}
# They say which ports are open. The server also finds a port's node port by its name.
_PORT_FIELDS: tuple[Path, ...] = ((), ("name",), ("port",), ("protocol",), ("nodePort",))


def critical_types(pinned: Iterable[Path]) -> frozenset[str]:
    """The types of Service on which a write without these pins could lose an address or widen access."""
    return frozenset(each for path in pinned for each in _types_for(path))


def paths_of(layers: Iterable[Layer]) -> Iterator[Path]:
    """What these layers could pin on some Service. A port's name, or else its number, only finds the port."""
    for parsed in (ParsedLayer(layer, 0) for layer in layers):
        yield from (path for path in parsed.fields if path != PORTS)
        yield from ((*PORTS, "*") for _ in parsed.deleted_ports)
        for port in parsed.ports:
            finding = ("name",) if "name" in port else ("port", "protocol")
            yield from ((*PORTS, "*", name) for name in port if name not in finding)


def _types_for(path: Path) -> frozenset[str]:
    if path[:2] == PORTS:
        return _ON_NODES if path[3:] in _PORT_FIELDS else frozenset()
    annotated = _annotations().get(path[2]) if path[:2] == ANNOTATIONS and len(path) > 2 else None
    return _FIELDS.get(path) or annotated or frozenset()


@cache
def _annotations() -> dict[str, frozenset[str]]:
    found = {key: _BALANCER for provider in PROVIDERS for key in _critical_keys(provider)}
    return found | {key: ALL_TYPES for p in PROVIDERS if p.serves_any_type for key in _critical_keys(p)}


def _critical_keys(provider: Provider) -> Iterator[str]:
    """The annotations that choose the controller, the address or who may connect, or that cannot change in place."""
    lists = [*(each for group in provider.allow for each in group), *provider.deny]
    addresses = (each for group in provider.addresses for each in group)
    for rows in (provider.schemes, lists, provider.ranges_ignored, provider.access_switches, provider.immutable):
        yield from (row.key for row in rows)
    yield from (each.key for each in addresses)
    yield from (each.older_key for each in provider.immutable if each.older_key)
    conditions: list[Condition | None] = [*provider.selected_by, provider.skips]
    conditions += (condition for each in provider.schemes for condition in (each.when, each.unless))
    conditions += (condition for each in lists for condition in (each.when, each.unless))
    conditions += (each.when for each in provider.ranges_ignored)
    yield from (key for condition in conditions for key in condition or ())
