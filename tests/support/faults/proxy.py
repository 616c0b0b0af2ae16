"""A proxy on loopback that ends TLS in front of the sandbox, so that a test can step into any request."""

import asyncio
import json
import secrets
import ssl
import threading
import time
from dataclasses import dataclass

import aiohttp
from aiohttp import web

HANG_UP = object()


def token_in(kubeconfig):
    return json.loads(kubeconfig.read_text())["users"][0]["user"]["token"]


def status_body(code, reason):
    return {"kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": f"injected {reason}"}


def refusal(code, reason, headers=None):
    return web.json_response(status_body(code, reason), status=code, headers=headers)


@dataclass
class Call:
    """One request. `status` and `reply` are the real server's, and None if it never got there."""

    who: str | None  # None if its token has expired
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes
    at: float
    status: int | None = None
    reply: dict | None = None

    @property
    def resource(self):
        parts = self.path.split("/")[3 if self.path.startswith("/api/") else 4 :]
        return next(iter(parts[2:] if parts[:1] == ["namespaces"] else parts), "")

    @property
    def is_write(self):
        return self.method != "GET"

    @property
    def is_watch(self):
        return "watch" in self.query

    @property
    def is_list(self):
        return "limit" in self.query

    @property
    def took_effect(self):
        return self.is_write and self.status is not None and self.status < 300 and "dryRun" not in self.query


class Proxy:
    """`rule(call)` is awaited for each request. It returns a response, HANG_UP, or None to pass the request on."""

    def __init__(self, sandbox):
        self.rule = None
        self.on_handshake = None
        self.writes = []
        self.opened_watches = []
        self._sandbox, self._keys = sandbox, sandbox.kubeconfig.parent
        self._accounts = {}  # a token of ours -> whose it is, and the real one
        self._watches = {}  # the transport of each open watch -> whether it still speaks
        self._watched = {}  # the same -> its resource
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        self._run(self._start())
        return self

    def __exit__(self, *_):
        self._run(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, job):
        return asyncio.run_coroutine_threadsafe(job, self._loop).result(60)

    async def _start(self):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self._keys / "server.crt", self._keys / "server.key")
        tls.sni_callback = lambda *_: self.on_handshake and self.on_handshake()
        upstream = aiohttp.TCPConnector(ssl=ssl.create_default_context(cafile=self._keys / "ca.crt"), limit=0)
        self._session = aiohttp.ClientSession(connector=upstream, timeout=aiohttp.ClientTimeout())
        self._runner = web.ServerRunner(web.Server(self._handle, access_log=None), shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=tls).start()
        self.url = f"https://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _stop(self):
        await self._session.close()
        await self._runner.cleanup()
        for task in (left := asyncio.all_tasks() - {asyncio.current_task()}):
            task.cancel()
        await asyncio.gather(*left, return_exceptions=True)

    def issue(self, who, real_token):
        """A new token for a client. Its last one expires: the real server sees it as it is, and answers 401."""
        token = secrets.token_hex(16)
        others = {key: account for key, account in self._accounts.items() if account[0] != who}
        self._accounts = others | {token: (who, real_token)}
        return token

    def silence_watches(self, *resources):
        """All of them, or those of these resources. For good: they carry nothing more, and do not end."""

        def silence():
            for transport in self._watches:
                if not resources or self._watched[transport] in resources:
                    self._watches[transport] = False

        self._loop.call_soon_threadsafe(silence)

    def cut_watches(self):
        async def cut():
            for transport in list(self._watches):
                transport.abort()

        self._run(cut())

    def _upstream(self, call):
        url = self._sandbox.url + call.path
        return self._session.request(call.method, url, params=call.query, data=call.body or None, headers=call.headers)

    async def forward(self, call):
        try:
            async with self._upstream(call) as reply:
                body = await reply.read()
        except aiohttp.ClientError:
            return HANG_UP
        call.reply, call.status = json.loads(body) if call.is_write else None, reply.status
        headers = {key: reply.headers[key] for key in ("Content-Type", "Retry-After") if key in reply.headers}
        return web.Response(body=body, status=reply.status, headers=headers)

    async def _handle(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        who, token = self._accounts.get(token, (None, token))
        headers = {key: request.headers[key] for key in ("Accept", "Content-Type", "User-Agent")}
        headers["Authorization"] = f"Bearer {token}"
        transport = request.transport
        try:
            body = await request.read()
        except OSError:
            return web.Response()
        call = Call(who, request.method, request.path, dict(request.query), headers, body, time.monotonic())
        if call.is_write:
            self.writes.append(call)
        response = await self.rule(call) if self.rule else None
        if response is None:
            response = await (self._stream(call, request) if call.is_watch else self.forward(call))
        if response is not HANG_UP:
            return response
        if transport:
            transport.abort()
        return web.Response()

    async def _stream(self, call, request):
        transport = request.transport
        self._watches[transport], self._watched[transport] = True, call.resource
        self.opened_watches.append(call)
        try:
            async with self._upstream(call) as reply:
                response = web.StreamResponse(status=reply.status, headers={"Content-Type": "application/json"})
                await response.prepare(request)
                async for chunk in reply.content.iter_any():
                    if self._watches[transport]:
                        await response.write(chunk)
            while not self._watches[transport] and request.transport:
                await asyncio.sleep(0.1)
            return response
        except (aiohttp.ClientError, OSError):
            return HANG_UP
        finally:
            self._watches.pop(transport, None)
            self._watched.pop(transport, None)
