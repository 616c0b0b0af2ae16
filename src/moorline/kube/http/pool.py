"""Requests over connections that are kept for the next one."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from moorline.kube.http.connection import Connection, Limits, Response
from moorline.kube.http.dial import Route, authority_of, dial, login_header
from moorline.meta.errors import MoorlineError
from moorline.version import VERSION

# Less than any load balancer or NAT waits before it silently forgets a connection.
_IDLE_SECONDS = 15.0
_KEPT_IN_TARGET = "/%:@!$&'()*+,;=?"


class Request(NamedTuple):
    method: str
    target: str  # the path and query, after the server's own path
    headers: Sequence[tuple[str, str]] = ()
    body: bytes | None = None


class Pool:
    def __init__(self) -> None:
        self._idle: list[tuple[Connection, Route, float]] = []
        self._busy: set[Connection] = set()
        self._is_closed = False

    async def aclose(self) -> None:
        self._is_closed = True
        while self._idle:
            self._idle.pop()[0].close()
        for connection in self._busy:
            connection.close()
        await asyncio.sleep(0)  # The sockets close in the loop's next turn.

    @asynccontextmanager
    async def open(
        self, route: Route, request: Request, limits: Limits, before_send: Callable[[], None] = lambda: None
    ) -> AsyncIterator[Response]:
        """Yields once the headers are in. Raises OSError. Only a GET is ever sent twice.

        Connecting can take long, so `before_send` is called after it, with no pause before the request goes out.
        """
        data, reused = _encode(route, request), self._take(route)
        while True:
            self._check_open()
            connection, response = reused or await dial(route), None
            self._busy.add(connection)
            try:
                self._check_open()
                before_send()
                try:
                    response = connection.send(data, limits)
                    await response.wait_for_headers()
                except ConnectionError:
                    # The server may close an idle connection just as we use it.
                    if reused and request.method == "GET" and not (response and response.has_begun):
                        reused = None
                        continue
                    raise
                yield response
                return
            finally:
                self._give_back(connection, route)

    def _check_open(self) -> None:
        if self._is_closed:
            raise MoorlineError("the client is closed; use it only inside its `async with` block")

    def _take(self, route: Route) -> Connection | None:
        oldest = time.monotonic() - _IDLE_SECONDS
        while self._idle and self._idle[0][2] < oldest:
            self._idle.pop(0)[0].close()
        while self._idle:
            connection, its_route, _ = self._idle.pop()
            if its_route == route and connection.is_quiet():
                return connection
            connection.close()
        return None

    def _give_back(self, connection: Connection, route: Route) -> None:
        self._busy.discard(connection)
        if connection.finish() and not self._is_closed:
            self._idle.append((connection, route, time.monotonic()))
        else:
            connection.close()


def _encode(route: Route, request: Request) -> bytes:
    prefix, common, login = _constant_parts(route.server, route.proxy)
    # As in kubectl, a login in the address takes the place of any other.
    headers = [header for header in request.headers if not (login and header[0] == "Authorization")]
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers) + login
    if not all(name.isprintable() and value.isprintable() for name, value in headers):
        raise ValueError("a header has a line break in it")
    if request.body is not None or request.method != "GET":
        lines += f"Content-Length: {len(request.body or b'')}\r\n"
    target = prefix + quote(request.target, _KEPT_IN_TARGET) or "/"
    return f"{request.method} {target} HTTP/1.1\r\n{common}{lines}\r\n".encode() + (request.body or b"")


@lru_cache(maxsize=16)
def _constant_parts(server: str, proxy: str | None) -> tuple[str, str, str]:
    url = urlsplit(server)
    authority, prefix = authority_of(url, url.port), quote(url.path, _KEPT_IN_TARGET)
    common = f"Host: {authority}\r\nUser-Agent: moorline/{VERSION}\r\n"
    if proxy and proxy.startswith("http") and url.scheme == "http":  # Forwarded, and not tunnelled.
        prefix = f"http://{authority}{prefix}"
        common += login_header("Proxy-Authorization", urlsplit(proxy))
    return prefix, common, login_header("Authorization", url)
