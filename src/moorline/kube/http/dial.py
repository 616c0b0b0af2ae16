"""Opening a connection: directly, or through an HTTP, HTTPS or SOCKS5 proxy."""

import asyncio
import base64
import socket
import ssl
import sys
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

from moorline.kube.http.connection import Connection, Limits
from moorline.kube.http.proxies import address_of, port_of

_SECONDS = 10.0


class Route(NamedTuple):
    """How a server is reached. Connections of equal routes are interchangeable."""

    server: str
    tls: ssl.SSLContext
    server_name: str | None = None
    proxy: str | None = None


async def dial(route: Route) -> Connection:
    """Raises OSError."""
    server, proxy = urlsplit(route.server), urlsplit(route.proxy) if route.proxy else None
    if proxy and proxy.scheme.startswith("socks"):
        connection = await _over(await _through_socks(proxy, server))
    else:
        connection = await _to(proxy or server)
    try:
        if proxy and proxy.scheme == "https":
            # As in kubectl, the cluster's authority has to vouch for the proxy too.
            await _start_tls(connection, route.tls, host_of(proxy))
            if sys.version_info < (3, 12, 2):
                # TLS within TLS calls this when it fails, and in these versions it raises TypeError.
                outer = connection.transport
                outer._force_close = lambda error: outer.abort()  # type: ignore[attr-defined]
        if server.scheme == "https":
            if proxy and proxy.scheme.startswith("http"):
                await _tunnel(connection, proxy, server)
            await _start_tls(connection, route.tls, route.server_name or host_of(server))
    except BaseException:
        connection.close()
        raise
    return connection


def host_of(url: SplitResult) -> str:
    host = url.hostname or ""
    try:
        return host if host.isascii() else host.encode("idna").decode()
    except UnicodeError:
        raise OSError(f"{host} is not a host name") from None


def authority_of(url: SplitResult, port: int | None) -> str:
    host = host_of(url)
    return (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")


def basic_authorization(user: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def login_header(name: str, url: SplitResult) -> str:
    """A header line for the user and password in the address, if it has them."""
    if url.username is None:
        return ""
    return f"{name}: {basic_authorization(unquote(url.username), unquote(url.password or ''))}\r\n"


async def _to(url: SplitResult) -> Connection:
    loop, host, port = asyncio.get_running_loop(), host_of(url), port_of(url)
    if address_of(host):
        async with asyncio.timeout(_SECONDS):
            return (await loop.create_connection(Connection, host, port))[1]
    from aiohappyeyeballs import start_connection

    try:
        async with asyncio.timeout(3 * _SECONDS):
            addresses = await loop.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except UnicodeError:
        raise OSError(f"{host} is not a host name") from None
    async with asyncio.timeout(_SECONDS):
        connected = await start_connection(addresses, happy_eyeballs_delay=0.25)
    return await _over(connected)


async def _over(connected: socket.socket) -> Connection:
    connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return (await asyncio.get_running_loop().create_connection(Connection, sock=connected))[1]


async def _start_tls(connection: Connection, tls: ssl.SSLContext, name: str) -> None:
    try:
        async with asyncio.timeout(_SECONDS):
            secured = await asyncio.get_running_loop().start_tls(
                connection.transport, connection, tls, server_hostname=name.rstrip(".")
            )
    except (ValueError, RuntimeError) as error:
        if isinstance(error, OSError):  # An untrusted certificate is both.
            raise
        raise OSError(f"TLS to {name} cannot begin: {error}") from None
    if secured is None:
        raise ConnectionError("the connection was closed")
    connection.transport = secured


async def _tunnel(connection: Connection, proxy: SplitResult, server: SplitResult) -> None:
    target = authority_of(server, port_of(server))
    request = f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{login_header('Proxy-Authorization', proxy)}\r\n"
    response = connection.send(request.encode(), Limits(total=3 * _SECONDS))
    await response.wait_for_headers()
    connection.finish()
    if response.status >= 300:
        hint = "; it wants a user and password in its address" if response.status == 407 else ""
        raise OSError(f"the proxy answered {response.status}{hint}")


async def _through_socks(proxy: SplitResult, server: SplitResult) -> socket.socket:
    from python_socks import ProxyError, ProxyType
    from python_socks.async_.asyncio import Proxy

    user, password = (unquote(part) if part else None for part in (proxy.username, proxy.password))
    # The proxy resolves the name, for socks5 as for socks5h: a private cluster's name may be known only there.
    client = Proxy(ProxyType.SOCKS5, host_of(proxy), port_of(proxy), user, password, rdns=True)
    try:
        return await client.connect(host_of(server), port_of(server), timeout=3 * _SECONDS)
    except (ProxyError, ValueError) as error:
        raise OSError(f"the proxy answered: {error}") from None
