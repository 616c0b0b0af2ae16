"""Which proxy a request goes through. Go reads these variables differently from Python and curl, and kubectl is Go."""

import ipaddress
import os
import re
from collections.abc import Mapping
from urllib.parse import SplitResult, urlsplit

from moorline.meta.errors import MoorlineError

DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}

_HOST_AND_PORT = re.compile(r"\[(.*)\]:([^:]*)|([^:]*):([^:]*)")


def port_of(url: SplitResult) -> int:
    return url.port or DEFAULT_PORTS[url.scheme]


def address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(server: str) -> bool:
    host = urlsplit(server).hostname or ""
    address = address_of(host)
    return host == "localhost" or bool(address and address.is_loopback)


def proxy_from_environment(server: str, environment: Mapping[str, str] = os.environ) -> str | None:
    url = urlsplit(server)
    variable, proxy = _read(environment, f"{url.scheme}_proxy")
    exempt = _read(environment, "no_proxy")[1].lower().split(",")
    if not proxy or is_loopback(server) or any(_exempts(entry.strip(), url) for entry in exempt):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    try:
        parts = urlsplit(proxy)
        if parts.scheme in DEFAULT_PORTS and parts.hostname and parts.port != 0:
            return proxy
    except ValueError:
        pass
    # Not quoted, since it may hold a password.
    raise MoorlineError(f"{variable} is not an http, https or socks5 address; write it like http://proxy.example:3128")


def _read(environment: Mapping[str, str], name: str) -> tuple[str, str]:
    name = name.upper() if environment.get(name.upper()) else name
    return name, environment.get(name, "").strip()


def _exempts(entry: str, url: SplitResult) -> bool:
    """Whether one entry of NO_PROXY covers the server. Names are never resolved."""
    if entry == "*":
        return True
    host = url.hostname or ""
    address = address_of(host)
    if "/" in entry:
        try:
            return address is not None and address in ipaddress.ip_network(entry, strict=False)
        except ValueError:
            return False
    if match := _HOST_AND_PORT.fullmatch(entry):
        entry, port = match[1] or match[3] or "", match[2] or match[4]
        if port and port != str(port_of(url)):
            return False
    if address or not entry:
        return address is not None and address == address_of(entry)
    if entry.startswith((".", "*.")):
        return host.endswith(entry.removeprefix("*"))
    return host == entry or host.endswith(f".{entry}")
