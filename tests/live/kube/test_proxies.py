"""Proxies, beside kubectl."""

import base64
import ssl
import subprocess
from urllib.parse import urlsplit

import pytest

from moorline.kube.http.proxies import proxy_from_environment
from tests.support.access import apply, kubectl, relay, through
from tests.support.cli import MOORLINE

# Go's resolver refuses .onion without asking anyone, and an unspecified address is this machine. Neither counts as
# loopback. So a request that skips the proxy goes nowhere else.
NAME = "api.shop.onion"
NO_LOOKUPS = {"GODEBUG": "netdns=go"}


@pytest.mark.parametrize(
    ("host", "no_proxy", "is_proxied"),
    [
        (NAME, "", True),
        (NAME, "*.shop.onion", False),
        (NAME, "other.onion, .SHOP.onion", False),
        (NAME, "shop.onion", False),
        (NAME, "hop.onion", True),
        ("shop.onion", "*.shop.onion,.shop.onion", True),
        (NAME, f"{NAME}:443", False),
        (f"{NAME}:6443", f"{NAME}:443", True),
        (NAME, "other.onion,*", False),
        (NAME, f"*{NAME[1:]},https://{NAME},:443,,other.onion {NAME}", True),
        ("[::]:PORT", "::", False),
        ("[::]:PORT", "[0:0::0]:PORT", False),
        ("[::]:PORT", "::/64", False),
        ("[::]:PORT", "[::],[::]:1,0.0.0.0/8", True),
        ("0.0.0.0:PORT", "0.1.2.3/8", False),
        ("0.0.0.0:PORT", "0.0.0.0:PORT", False),
        ("0.0.0.0:PORT", ".0,0.0.0.1,0.0.0.0:1", True),
        ("127.0.0.1:PORT", "", False),
    ],
)
def test_no_proxy_is_read_as_kubectl_reads_it(access, closed_port, host, no_proxy, is_proxied):
    async def proxy(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 403 The proxy was asked\r\n\r\n")
        writer.close()

    def both(port):
        variables = {"HTTPS_PROXY": f"127.0.0.1:{port}", "no_proxy": no_proxy.replace("PORT", closed)}
        theirs = kubectl(access.write(access.config(server=server)), **variables, **NO_LOOKUPS)
        assert theirs.returncode == 1 and ("The proxy was asked" in theirs.stderr) == is_proxied, theirs.stderr
        assert proxy_from_environment(server, variables) == (f"http://127.0.0.1:{port}" if is_proxied else None)

    closed = str(urlsplit(closed_port).port)
    server = f"https://{host}".replace("PORT", closed)
    through(proxy, both)


def http_proxy(access, asked):
    async def serve(reader, writer):
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        assert access.token not in head
        login = next((line.split()[-1] for line in head.splitlines() if line.startswith("Proxy-Authorization")), "")
        asked.add((head.split()[1], base64.b64decode(login).decode()))
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await relay(reader, writer, access.server["server"])

    return serve


def socks_proxy(access, asked):
    """RFC 1928 and 1929, for a client that sends a host name."""

    async def serve(reader, writer):
        async def counted():
            return await reader.readexactly((await reader.readexactly(1))[0])

        login = ""
        assert await reader.readexactly(1) == b"\5"
        if 2 in await counted():
            writer.write(b"\5\2")
            await reader.readexactly(1)
            login = f"{(await counted()).decode()}:{(await counted()).decode()}"
            writer.write(b"\1\0")
        else:
            writer.write(b"\5\0")
        assert await reader.readexactly(4) == b"\5\1\0\3"
        asked.add((f"{(await counted()).decode()}:{int.from_bytes(await reader.readexactly(2))}", login))
        writer.write(b"\5\0\0\1" + bytes(6))
        await relay(reader, writer, access.server["server"])

    return serve


@pytest.mark.parametrize(
    ("where", "address", "login"),
    [
        ("proxy-url", "http://", ""),
        ("proxy-url", "https://ann:p%40ss@", "ann:p@ss"),
        ("proxy-url", "socks5://", ""),
        ("HTTPS_PROXY", "socks5://ann:p%40ss@", "ann:p@ss"),
        ("https_proxy", "socks5h://", ""),
        ("HTTPS_PROXY", "ann:p%40ss@", "ann:p@ss"),
    ],
)
def test_a_proxy_is_asked_what_kubectl_asks_it(access, monkeypatch, closed_port, where, address, login):
    asked, tls = set(), None
    if address.startswith("https"):
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(access.keys / "server.crt", access.keys / "server.key")

    def both(port):
        proxy, settings = f"{address}127.0.0.1:{port}", {"server": f"https://{NAME}", "tls_server_name": "localhost"}
        # What has a lower rank points at nothing.
        variables = {"https_proxy": closed_port} | ({} if where == "proxy-url" else {where: proxy})
        config = access.write(access.config(**settings, proxy_url=proxy if where == "proxy-url" else None))
        theirs = kubectl(config, **variables, **NO_LOOKUPS)
        assert theirs.returncode == 0, theirs.stderr
        by_kubectl = asked.copy()
        asked.clear()
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        apply("--kubeconfig", config).ok()
        return by_kubectl

    by_kubectl = through((socks_proxy if "socks" in address else http_proxy)(access, asked), both, tls)
    assert asked == by_kubectl == {(f"{NAME}:443", login)}
    assert access.cluster.get()


def test_plain_http_is_forwarded_as_by_kubectl(access):
    lines = []

    async def proxy(reader, writer):
        lines.append((await reader.readuntil(b"\r\n\r\n")).decode().split()[1])
        writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    def both(port):
        config = access.write(access.config(server=f"http://{NAME}:8001", proxy_url=f"http://127.0.0.1:{port}"))
        return kubectl(config).returncode, apply("--kubeconfig", config).code

    assert through(proxy, both) == (1, 2)
    assert len(lines) >= 2 and all(line.startswith(f"http://{NAME}:8001/api/v1/") for line in lines)


@pytest.mark.parametrize(
    ("scheme", "reply", "words"),
    [
        ("http", b"HTTP/1.1 407 Login\r\n\r\n", "the proxy answered 407; it wants a user and password"),
        ("http", b"SSH-2.0\r\n", "its reply is not valid HTTP"),
        ("http", b"", "the connection was closed"),
        ("socks5", b"\5\xff", "the proxy answered"),
        ("socks5", b"HTTP/1.1 400 What\r\n\r\n", "the proxy answered"),
        ("socks5", b"", "through the proxy at 127.0.0.1"),
    ],
)
def test_a_proxy_that_refuses_is_named_and_its_password_is_not(access, scheme, reply, words):
    async def proxy(reader, writer):
        await reader.read(1024)
        writer.write(reply)
        writer.close()

    ran = through(proxy, lambda port: access.apply(proxy_url=f"{scheme}://ann:hunter2@127.0.0.1:{port}")).ok(2)
    assert words in ran.err and "hunter2" not in ran.err


def test_an_address_that_is_no_proxy_is_named(access, monkeypatch):
    assert "proxy-url of context here is not an http, https or socks5" in access.apply(proxy_url="ftp://x").ok(2).err
    monkeypatch.setenv("HTTPS_PROXY", "socks4://ann:hunter2@127.0.0.1")
    ran = access.apply(server=f"https://{NAME}").ok(2)
    assert "HTTPS_PROXY is not an http, https or socks5" in ran.err and "hunter2" not in ran.err


def test_an_untrusted_server_behind_an_https_proxy_is_named(access):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(access.keys / "server.crt", access.keys / "server.key")

    def attempt(port):
        config = access.write(access.config(server=f"https://{NAME}", proxy_url=f"https://127.0.0.1:{port}"))
        return subprocess.run([*MOORLINE, "list", "--kubeconfig", config], capture_output=True, text=True)

    done = through(http_proxy(access, set()), attempt, tls)
    assert done.returncode == 2 and "is not trusted" in done.stderr and "Traceback" not in done.stderr, done.stderr
