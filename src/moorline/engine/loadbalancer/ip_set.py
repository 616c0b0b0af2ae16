"""Sets of IP addresses, so that ranges compare the same however they are split, merged or ordered."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network, summarize_address_range

Network = IPv4Network | IPv6Network

# IPv6 is numbered after IPv4, with a gap so that the two never join.
_IPV6_START = 1 << 33


class IPSet:
    __slots__ = ("_spans",)

    def __init__(self, spans: Iterable[tuple[int, int]] = ()) -> None:
        """Each span is a first number and the number after its last."""
        self._spans: list[tuple[int, int]] = []
        for start, end in sorted(spans):
            if self._spans and start <= self._spans[-1][1]:
                self._spans[-1] = (self._spans[-1][0], max(end, self._spans[-1][1]))
            else:
                self._spans.append((start, end))

    @classmethod
    def of(cls, networks: Iterable[Network]) -> "IPSet":
        starts = ((int(n.network_address) + _IPV6_START * (n.version == 6), n.num_addresses) for n in networks)
        return cls((start, start + size) for start, size in starts)

    @classmethod
    def everything(cls, versions: Iterable[int] = (4, 6)) -> "IPSet":
        return cls((0, 1 << 32) if version == 4 else (_IPV6_START, _IPV6_START + (1 << 128)) for version in versions)

    def __bool__(self) -> bool:
        return bool(self._spans)

    def __or__(self, other: "IPSet") -> "IPSet":
        return IPSet([*self._spans, *other._spans])

    def __and__(self, other: "IPSet") -> "IPSet":
        return self - (self - other)

    def __sub__(self, other: "IPSet") -> "IPSet":
        left = []
        for start, end in self._spans:
            first = bisect_right(other._spans, start, key=lambda span: span[1])
            for cut_start, cut_end in map(other._spans.__getitem__, range(first, len(other._spans))):
                if cut_start >= end:
                    break
                if cut_start > start:
                    left.append((start, cut_start))
                start = max(start, cut_end)
            if start < end:
                left.append((start, end))
        return IPSet(left)

    def size(self, version: int) -> int:
        return sum(end - start for start, end in self._spans if (start >= _IPV6_START) == (version == 6))

    def networks(self) -> Iterator[Network]:
        """The fewest ranges that make up the set."""
        for start, end in self._spans:
            if start < _IPV6_START:
                yield from summarize_address_range(IPv4Address(start), IPv4Address(end - 1))
            else:
                yield from summarize_address_range(IPv6Address(start - _IPV6_START), IPv6Address(end - 1 - _IPV6_START))


# Not `is_private`, which takes in the documentation ranges that stand for public addresses in examples.
PRIVATE = IPSet.of(map(ip_network, ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7")))


def all_private(ips: Collection[IPv4Address | IPv6Address]) -> bool:
    """False when there are none."""
    return bool(ips) and not IPSet.of(map(ip_network, ips)) - PRIVATE
