"""A Service that has all of an override's pins, so that the server can judge them before there is a target."""

from collections.abc import Iterable, Sequence

from moorline.engine.compose.layer import Layer
from moorline.engine.override.outage import paths_of
from moorline.engine.override.requested import any_target, requested_fields, unprotected
from moorline.engine.service.allocations import allocations, drop_allocations
from moorline.engine.service.types import Service, ServiceSpec, as_service
from moorline.manifest.documents import Document
from moorline.meta.paths import get_nested
from moorline.resources.lookup import namespace_of
from moorline.resources.override.refusal_causes import is_about


def stand_in(override: Document, layers: Sequence[Layer]) -> Service:
    """For a dry-run create. Raises InvalidInput.

    It has no node ports: a dry run does not check their range, and one that is taken would hide every other error.
    """
    service = _composed(layers)
    drop_allocations(service["spec"], _node_ports(service["spec"]))
    service["spec"].setdefault("ports", [{"port": 80}])
    labels = (get_nested(override.body, "spec", "target", "matchLabels") or {}) | service["metadata"].get("labels", {})
    metadata = {"generateName": "moorline-check-", "namespace": namespace_of(override), "labels": labels}
    metadata["annotations"] = service["metadata"].get("annotations", {})
    return as_service({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": service["spec"]})


def pinned_node_ports(layers: Sequence[Layer]) -> list[int]:
    """Raises InvalidInput."""
    return _node_ports(_composed(layers)["spec"])


def refused_pins(causes: Iterable[tuple[str, str]], layers: Sequence[Layer]) -> list[str]:
    """Of the server's objections to a stand-in, those that are about a pinned field. The rest say nothing of it."""
    pinned = [path for path in paths_of(layers) if path[0] == "spec"]
    found = (f"{at}: {message}" for at, message in causes if any(is_about(at, path) for path in pinned))
    return list(dict.fromkeys(found))


def _composed(layers: Sequence[Layer]) -> Service:
    layers = unprotected(layers)
    return as_service({"metadata": {}, "spec": {}} | requested_fields(layers, any_target(layers)).desired.service)


def _node_ports(spec: ServiceSpec) -> list[int]:
    return sorted(value for value in allocations(spec) if isinstance(value, int))
