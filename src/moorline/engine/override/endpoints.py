"""Pins that would leave a port with no endpoint.

Kubernetes writes the endpoints of a Service that has a selector. Without one, someone else does, for the ports that
the owner declared, and a port finds its endpoints by name and protocol.
"""

from typing import Any

from moorline.engine.override.record import is_whole_port
from moorline.engine.override.service_view import ServiceView
from moorline.engine.service import ports
from moorline.engine.service.allocations import cluster_ips
from moorline.engine.service.fields import HEADLESS, type_of
from moorline.engine.service.record import FOLLOW_LAYER, record_or_none
from moorline.engine.service.types import Service, ServiceSpec
from moorline.meta.paths import PORTS, Path, format_path


def is_follower(service: Service) -> bool:
    """Whether a ManagedService takes its ports from another Service. Moorline then fits its endpoints to its ports."""
    record = record_or_none(service)
    return record is not None and record.managed_by.is_operator and FOLLOW_LAYER in record.declared.values()


def without_endpoint(path: Path, value: Any, owners: ServiceView, pinned: ServiceSpec) -> str | None:
    """Why this value would leave its port with no endpoint. `pinned` is the spec with the other pins."""
    if path[:2] != PORTS or pinned.get("selector") or not _is_proxied(owners.controlling_fields, pinned):
        return None
    if is_whole_port(path) and value:
        what = "an added port"
    elif path[3:] == ("name",) and (value or "") != (owners.get(path) or ""):
        what = "a renamed port"
    elif path[3:] == ("protocol",) and value != ports.key(owners.get(path[:3]))[1]:
        what = "a port with another protocol"
    else:
        return None
    return (
        f"{format_path(path)}: the Service has no selector, so its endpoints keep the owner's ports, and {what} "
        "would have none; remove this pin, and declare the port on a ManagedService that follows the Service"
    )


def _is_proxied(*specs: ServiceSpec) -> bool:
    """Clients of the others connect by DNS alone, and the owner of an ExternalName writes no endpoints."""
    return not any(type_of(spec) == "ExternalName" or cluster_ips(spec) == [HEADLESS] for spec in specs)
