"""Stands in for a cloud's load balancer controller."""

import ipaddress
import itertools

from moorline.sandbox import SandboxRequestError
from tests.support.manifests import at

_addresses = itertools.count(int(ipaddress.ip_address("100.64.0.1")))


def address_of(service):
    return next((entry["ip"] for entry in at(service, "status.loadBalancer.ingress") or ()), None)


def served(cluster, service):
    """Gives a LoadBalancer that has no address a new one, and returns it as it was but for that.

    The server clears the status when the type goes, so a load balancer that went even for a moment has another address.
    """
    if service["spec"]["type"] != "LoadBalancer" or address_of(service):
        return service
    status = {"loadBalancer": {"ingress": [{"ip": str(ipaddress.ip_address(next(_addresses)))}]}}
    patch = {"metadata": {"resourceVersion": service["metadata"]["resourceVersion"]}, "status": status}
    try:
        return cluster.edit(patch, service["metadata"]["name"] + "/status")
    except SandboxRequestError as error:
        if error.status != 409:
            raise
        return service  # It has changed since, and is served at the next look.
