"""Overrides on a sandbox, and the operator with its webhook."""

from contextlib import contextmanager

from moorline.sandbox import SandboxRequestError
from tests.support.operator import API, HOME, Resource, free_port, install, running
from tests.support.waiting import eventually

CONFIGURATION = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/moorline"


@contextmanager
def running_with_webhook(sandbox, folder, *flags):
    url = f"https://127.0.0.1:{free_port()}"
    with running(install(sandbox), folder, "--lease-namespace", HOME, "--webhook-url", url, *flags) as operator:
        operator.url = url
        yield operator
        eventually(lambda: "webhooks" not in sandbox.request("GET", CONFIGURATION))


def override(cluster, name="pin", metadata=None, target=None, **spec):
    template = {"spec": spec, **({"metadata": metadata} if metadata else {})}
    return Resource(cluster, "ServiceOverride", name, target=target or {"name": "web"}, template=template)


def remove_overrides(cluster):
    cluster.delete("", "serviceoverrides", API)
    cluster.delete("", "services")
    eventually(lambda: cluster.list("serviceoverrides", API) == [])


def put(cluster, body):
    return cluster.sandbox.request("PUT", cluster.url(body["metadata"]["name"]) + "?fieldManager=owner", body)


def tried(write, *arguments):
    try:
        return write(*arguments)
    except SandboxRequestError:
        return None
