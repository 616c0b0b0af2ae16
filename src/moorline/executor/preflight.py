"""Asking the server whether a replacement can end, before it begins."""

from moorline.engine.plan.model import create_request
from moorline.engine.service.allocations import allocations, cluster_ips, defer_shared_node_ports, drop_allocations
from moorline.engine.service.fields import HEADLESS
from moorline.engine.service.types import Service
from moorline.executor.holders import Holders, holder_of
from moorline.executor.send import send_request
from moorline.kube.client import Client
from moorline.kube.errors import ApiError
from moorline.meta.errors import MoorlineError
from moorline.meta.paths import clone
from moorline.meta.store import key_of


async def preflight(client: Client, live: Service, service: Service, *, list_holders: bool = True) -> None:
    """A dry-run create of the end state: the server answers 422 if it is invalid, and 409 if it is not."""
    namespace, allocated = live["metadata"]["namespace"], allocations(live["spec"])
    candidate = clone(service)
    # A dry run collides with the Service's own node ports, but with no address.
    drop_allocations(candidate["spec"], {number for number in allocated if isinstance(number, int)})
    defer_shared_node_ports(candidate["spec"])
    # In a create, an owner reference that the Service already has can take rights that keeping it does not.
    if kept := live["metadata"].get("ownerReferences"):
        owners = candidate["metadata"].get("ownerReferences", ())
        candidate["metadata"]["ownerReferences"] = [owner for owner in owners if owner not in kept]
    request = create_request(namespace, live["metadata"]["name"], candidate)
    try:
        await send_request(client, request, dry_run=True)
    except ApiError as error:
        if error.reason != "AlreadyExists" and "exceeded quota" not in error.message:
            raise
    if list_holders and (claimed := [ip for ip in cluster_ips(service["spec"]) if ip not in (HEADLESS, *allocated)]):
        # What this misses, the rollback covers.
        services = (await Holders(client).visible(namespace)).services
        for address in claimed:
            if holder := holder_of(address, services):
                held_by = "/".join(key_of(holder))
                raise MoorlineError(f"spec.clusterIP: {address} is already allocated to {held_by}; choose another")
