"""Kubeconfigs for the sandbox, tried with Moorline and with kubectl, and servers to put in between."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

from moorline.sandbox.binaries import tool
from tests.support.cli import moorline
from tests.support.manifests import as_yaml, service

PLUGIN_API = "client.authentication.k8s.io/v1"


class Access:
    """Writes kubeconfigs for the sandbox, and tries them."""

    def __init__(self, cluster, folder):
        self.cluster, self.folder = cluster, folder
        config = json.loads(Path(cluster.kubeconfig).read_text())
        self.server, self.token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
        self.keys = cluster.sandbox.kubeconfig.parent

    def config(self, user=None, **server):
        return {
            "current-context": "here",
            "contexts": [
                {"name": "here", "context": {"cluster": "c", "user": "u", "namespace": self.cluster.namespace}}
            ],
            "clusters": [{"name": "c", "cluster": self.server | {k.replace("_", "-"): v for k, v in server.items()}}],
            "users": [{"name": "u", "user": {"token": self.token} if user is None else user}],
        }

    def write(self, config, name="config"):
        (self.folder / name).write_text(as_yaml(config))
        return self.folder / name

    def apply(self, user=None, **server):
        return apply("--kubeconfig", self.write(self.config(user, **server)))

    def plugin(self, body, **settings):
        (self.folder / "login").write_text(f"#!{sys.executable}\nimport json, os, sys\n{body}\n")
        (self.folder / "login").chmod(0o700)
        return {"exec": {"apiVersion": PLUGIN_API, "command": "./login", **settings}}


def apply(*flags):
    return moorline("apply", "-f", "-", *flags, stdin=as_yaml(service()))


def answer(status):
    return f"print(json.dumps({{'apiVersion': '{PLUGIN_API}', 'kind': 'ExecCredential', 'status': {status}}}))"


def kubectl(config, **variables):
    """One request, with none of this machine's proxies."""
    ours = {name: value for name, value in os.environ.items() if not name.upper().endswith("_PROXY")}
    command = [tool("kubectl"), "--kubeconfig", config, "get", "--raw", "/api/v1/namespaces/default"]
    return subprocess.run(command, env=ours | variables, capture_output=True, text=True, timeout=60)


def through(handler, work, tls=None):
    """Run `work(port)` while `handler` serves that port of loopback."""

    async def run():
        async with await asyncio.start_server(handler, "127.0.0.1", 0, ssl=tls) as server:
            return await asyncio.to_thread(work, server.sockets[0].getsockname()[1])

    return asyncio.run(run())


async def relay(reader, writer, url, tls=None):
    async def copy(source, sink):
        with contextlib.suppress(OSError), contextlib.closing(sink):
            while data := await source.read(65536):
                sink.write(data)

    far_reader, far_writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port, ssl=tls)
    await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))
