"""Checks on single values. Each returns what is wrong and how to fix it, or None."""

import ipaddress
import json
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

Check = Callable[[Any], str | None]

_LABEL = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_DNS_LABEL = re.compile(_LABEL)
_DNS_NAME = re.compile(rf"{_LABEL}(?:\.{_LABEL})*")
_NAME_PART = re.compile(r"[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?")
_LEADING_ZEROS = re.compile(r"(?<![\da-fA-F:])0+(?=\d)")


def show(value: Any, limit: int = 80) -> str:
    """A value as JSON, so that unset, "" and [] differ and control characters stay text."""
    shown = json.dumps(value, default=repr)
    return shown if len(shown) <= limit else shown[: limit - 3] + "..."


def nearest(word: str, known: Iterable[str]) -> str | None:
    import difflib  # late: only wrong input needs it

    by_lower = {name.lower(): name for name in known}
    matches = difflib.get_close_matches(word[:100].lower(), by_lower, n=1, cutoff=0.8)
    # A long shared stem, as in loadBalancerX, is how new fields are named and not how typos look.
    if matches and abs(len(matches[0]) - len(word)) <= 3:
        blocks = difflib.SequenceMatcher(None, word.lower(), matches[0]).get_matching_blocks()
        if max(len(word), len(matches[0])) - sum(block.size for block in blocks) <= 3:
            return by_lower[matches[0]]
    return None


def text(value: Any) -> str | None:
    if isinstance(value, str):
        return None
    return f"must be a string, not {show(value)}" + ("" if isinstance(value, dict | list) else "; put it in quotes")


def boolean(value: Any) -> str | None:
    return None if isinstance(value, bool) else f"must be true or false, without quotes, not {show(value)}"


def integer(low: int, high: int) -> Check:
    def check(value: Any) -> str | None:
        if type(value) is int and low <= value <= high:
            return None
        hint = "; remove the quotes" if isinstance(value, str) and value.isdigit() else ""
        return f"must be a whole number from {low} to {high}, not {show(value)}{hint}"

    return check


port_number = integer(1, 65535)


def one_of(*choices: str) -> Check:
    def check(value: Any) -> str | None:
        return None if value in choices else f"must be one of {', '.join(choices)}, not {show(value)}"

    return check


def list_of(item_check: Check, most: int | None = None) -> Check:
    def check(value: Any) -> str | None:
        if not isinstance(value, list):
            return f"must be a list, as in [{show(value)}]"
        if most is not None and len(value) > most:
            return f"takes at most {most} entries, not {len(value)}"
        return "; ".join(filter(None, map(item_check, value))) or None

    return check


def _string_that(fits: Callable[[str], object], what: str) -> Check:
    return lambda value: text(value) or (None if fits(value) else f"{show(value)} is not {what}")


def _is_name_part(value: str) -> bool:
    return len(value) <= 63 and bool(_NAME_PART.fullmatch(value))


def _is_host_name(value: str) -> bool:
    return len(value) <= 253 and bool(_DNS_NAME.fullmatch(value))


@lru_cache(maxsize=1024)  # The same few keys are on most Services.
def _is_qualified(value: str) -> bool:
    prefix, slash, name = value.rpartition("/")
    return _is_name_part(name) and (not slash or _is_host_name(prefix))


def as_address(value: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        # API servers accept leading zeros, and Python does not.
        return ipaddress.ip_address(_LEADING_ZEROS.sub("", value))
    except ValueError:
        return None


def as_network(value: str) -> ipaddress.IPv4Network | ipaddress.IPv6Network | None:
    try:
        return ipaddress.ip_network(_LEADING_ZEROS.sub("", value.strip()), strict=False) if "/" in value else None
    except ValueError:
        return None


_NAME_RULE = "up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"

dns_label = _string_that(
    lambda value: len(value) <= 63 and _DNS_LABEL.fullmatch(value),
    "a valid name; use up to 63 lower-case letters, digits and '-', with no '-' at either end",
)
host_name = _string_that(
    lambda value: _is_host_name(value.removesuffix(".")), "a lower-case DNS name, such as db.example.com"
)
qualified_name = _string_that(_is_qualified, f"a valid key; use an optional DNS prefix and '/', then {_NAME_RULE}")
label_value = _string_that(lambda value: not value or _is_name_part(value), f"a valid label value; use {_NAME_RULE}")
ip = _string_that(as_address, "an IP address, such as 192.0.2.7")
cluster_ip = _string_that(lambda value: value == "None" or as_address(value), "an IP address or None")
cidr = _string_that(as_network, "an address range, such as 192.0.2.0/24")
_port_name = _string_that(
    lambda value: len(value) <= 15 and _DNS_LABEL.fullmatch(value) and "--" not in value and re.search("[a-z]", value),
    "a container port's name; use up to 15 lower-case letters, digits and single '-', with at least one letter",
)


def target_port(value: Any) -> str | None:
    return _port_name(value) if isinstance(value, str) and not value.isdigit() else port_number(value)


def selector(value: Any) -> str | None:
    if not isinstance(value, dict):
        return f"must be a map of pod labels, as in {{app: web}}, not {show(value)}"
    if isinstance(value.get("matchLabels"), dict):
        return "a Service's selector has no matchLabels; put the labels directly under selector"
    errors = ((key, qualified_name(key) or label_value(item)) for key, item in value.items())
    return "; ".join(f"{key}: {error}" for key, error in errors if error) or None
