"""Asking the API server whether it would accept a Service, without storing one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from moorline.engine.compose.layer import Layer
from moorline.engine.override.managed_fields import FIELD_MANAGER
from moorline.engine.plan.model import Request, create_request
from moorline.engine.service.types import Service, ServiceSpec
from moorline.executor.send import ServiceRejected, send_request
from moorline.kube.client import Client
from moorline.kube.errors import is_transient
from moorline.manifest.documents import Document
from moorline.resources.lookup import namespace_of
from moorline.resources.override.stand_in import pinned_node_ports, refused_pins, stand_in

_INVALID_NAME = "Moorline checks allocations with this create, which always fails"
_PORT_RANGE = re.compile(r"range of valid ports is (\d+)-(\d+)")


async def refusal_of(client: Client, request: Request, *, dry_run: bool = True) -> ServiceRejected | None:
    """Raises what says nothing of the request itself."""
    try:
        await send_request(client, request, dry_run=dry_run, field_manager=FIELD_MANAGER)
    except ServiceRejected as error:
        if is_transient(error) and not (error.status == 409 or _is_range_full(error)):
            raise
        return error
    return None


async def dry_run_create(client: Client, namespace: str, service: Service) -> ServiceRejected | None:
    request = create_request(namespace, service["metadata"].get("name", ""), service)
    return await refusal_of(client, request)


async def allocation_refusal(client: Client, namespace: str, spec: ServiceSpec) -> ServiceRejected | None:
    """Why the server cannot give this spec its addresses and node ports, if it cannot.

    A dry run checks neither the range of node ports nor whether an address is taken. In a real create the server
    allocates first and validates afterwards, so one with an invalid name tries the allocations, and frees them again.
    """
    request = create_request(namespace, _INVALID_NAME, {"metadata": {}, "spec": spec})
    error = await refusal_of(client, request, dry_run=False)
    is_about_allocations = error and re.search("failed to allocate|provided port is", error.message)
    return error if error and (is_about_allocations or _is_range_full(error)) else None


def _is_range_full(error: ServiceRejected) -> bool:
    return "range is full" in error.message


class Judgement(NamedTuple):
    """Of pins with no target. With neither field, the server refuses the stand-in whatever is pinned."""

    is_accepted: bool = False
    refusal: str | None = None


async def judge_without_target(client: Client, override: Document, layers: Sequence[Layer]) -> Judgement:
    """Raises InvalidInput."""
    namespace = namespace_of(override)
    error = await dry_run_create(client, namespace, stand_in(override, layers))
    found = refused_pins(error.causes, layers) if error else []
    if (numbers := pinned_node_ports(layers)) and (valid := await _node_port_range(client, namespace)):
        span = f"{valid[0]}-{valid[-1]}"
        found += (f"node port {each} is not in the valid range, {span}" for each in numbers if each not in valid)
    # A policy or another webhook names no field.
    if error and not found and not await dry_run_create(client, namespace, stand_in(override, [Layer({})])):
        found.append(error.message)
    return Judgement(not (error or found), "; ".join(found) or None)


async def _node_port_range(client: Client, namespace: str) -> range | None:
    """The server tells it only when it refuses a number. Asking for a pinned one could take it from its owner."""
    error = await allocation_refusal(client, namespace, {"type": "NodePort", "ports": [{"port": 1, "nodePort": 1}]})
    found = _PORT_RANGE.search(error.message) if error else None
    return range(int(found[1]), int(found[2]) + 1) if found else None
