"""The operator that one would write with kopf: each ManagedService's template goes out by server-side apply.

It is given every advantage that stays idiomatic: async handlers, one shared HTTP session with
as many requests in flight as Moorline has, and no Events.
"""

import asyncio
from contextlib import AsyncExitStack

import kopf

from moorline.kube.client import connect
from moorline.kube.concurrency import WORKERS

RESOURCE = ("moorline.dev", "v1alpha1", "managedservices")


@kopf.on.login()
def log_in(**arguments):
    return kopf.login_with_kubeconfig(**arguments)


@kopf.on.startup()
async def start(settings, memo, **_):
    settings.posting.enabled = False
    settings.persistence.progress_storage = kopf.AnnotationsProgressStorage()
    memo.turns = asyncio.Semaphore(WORKERS)
    memo.stack = AsyncExitStack()
    memo.client = await memo.stack.enter_async_context(connect())


@kopf.on.cleanup()
async def stop(memo, **_):
    await memo.stack.aclose()


@kopf.on.create(*RESOURCE)
@kopf.on.update(*RESOURCE)
@kopf.on.resume(*RESOURCE)
async def apply(name, namespace, body, spec, patch, memo, **_):
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec["template"]["spec"]}
    kopf.append_owner_reference(service, owner=body)
    async with memo.turns:
        await memo.client.request(
            "PATCH",
            f"/api/v1/namespaces/{namespace}/services/{name}",
            service,
            {"fieldManager": "peer", "force": "true"},
            content_type="application/apply-patch+yaml",
        )
    patch.status["conditions"] = [{"type": "Ready", "status": "True"}]
