"""A list that outlasts etcd's history."""

import asyncio
import contextlib
import http.client
import json
import socket

from moorline import connect
from moorline.engine.service.types import SERVICE
from moorline.sandbox import Sandbox, components
from moorline.sandbox.components import ETCD_SOCKET
from tests.support.manifests import service

SERVICES = "/api/v1/namespaces/kube-public/services"


def compact(sandbox, revision):
    etcd = http.client.HTTPConnection("etcd")
    etcd.sock = socket.socket(socket.AF_UNIX)
    with contextlib.closing(etcd), contextlib.chdir(sandbox.kubeconfig.parent):  # A socket's path has to be short.
        etcd.sock.connect(ETCD_SOCKET)
        etcd.request("POST", "/v3/kv/compaction", json.dumps({"revision": revision, "physical": True}))
        assert etcd.getresponse().status == 200


def test_it_goes_on_and_gives_each_object_once(monkeypatch):
    # Its cache would serve the old snapshot for as long as it has not heard of the compaction.
    usual = components.api_server
    monkeypatch.setattr(components, "api_server", lambda *a, **k: [*usual(*a, **k), "--watch-cache=false"])

    async def listed(sandbox):
        names, codes = [], []
        async with connect(sandbox.kubeconfig) as client:
            client.after_reply = lambda method, code: codes.append(code)
            async for page in client.pages(SERVICE, "kube-public", limit="2"):
                if not names:
                    compact(sandbox, sandbox.request("POST", SERVICES, service("late"))["metadata"]["resourceVersion"])
                names += (item["metadata"]["name"] for item in page["items"])
        return names, codes

    with Sandbox(controllers=False) as sandbox:
        for name in "abcde":
            sandbox.request("POST", SERVICES, service(name))
        assert asyncio.run(listed(sandbox)) == ([*"abcde", "late"], [200, 410, 200, 200])
