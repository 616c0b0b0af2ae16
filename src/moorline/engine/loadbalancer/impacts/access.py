"""The ways in which more sources can reach a load balancer."""

from collections.abc import Iterator
from ipaddress import ip_network

from moorline.engine.loadbalancer.addresses import request_under
from moorline.engine.loadbalancer.exposure import exposure_under
from moorline.engine.loadbalancer.impacts.change import Change
from moorline.engine.loadbalancer.ip_set import IPSet, all_private
from moorline.engine.loadbalancer.model import (
    RANGES_FIELD,
    RANGES_KEY,
    UNKNOWN_PROVIDER,
    AccessSwitch,
    Exposure,
    Provider,
)
from moorline.engine.loadbalancer.providers.bare_metal import RANGES_ARE_DENIED
from moorline.engine.loadbalancer.reading import applies, entries, ip_versions, setting, status_ips
from moorline.engine.loadbalancer.scheme import deciding_scheme
from moorline.engine.loadbalancer.source_ranges import Access, access_under
from moorline.meta.paths import KubeObject
from moorline.meta.validation import show

_STANDARD_KEYS = (RANGES_FIELD, RANGES_KEY)
# No client comes from there. Zalando's operator closes a load balancer by allowing only 127.0.0.1.
_LOOPBACK = IPSet.of([ip_network("127.0.0.0/8"), ip_network("::1/128")])


def access_of_new(provider: Provider, service: KubeObject) -> Iterator[str]:
    """A new load balancer is harmless if it is known to be internal, or its source ranges can be seen to be narrow."""
    exposure = exposure_under(provider, service)
    access = access_under(provider, service)
    if exposure is Exposure.INTERNAL or not (access.is_broad or access.names):
        return
    if exposure is Exposure.PUBLIC:
        what = f"{provider.name} makes the new load balancer public{_why_public(provider, service)}"
    else:
        what = "the new load balancer is not known to be internal"
    if not access.is_broad:
        who = f"Moorline cannot see whom {show(access.names[0].text)} in {access.names[0].key} lets in"
    elif access.allowed or access.denied:
        who = f"{(access.allowed or access.denied)[0].key} leaves it open to much of the internet"
    elif ignored := next((key for key in _STANDARD_KEYS if setting(service, key)), None):
        who = f"it accepts any source, since {provider.name} does not enforce {ignored}"
    else:
        who = "it accepts any source"
    yield f"{what}, and {who}"


def _why_public(provider: Provider, service: KubeObject) -> str:
    if scheme := deciding_scheme(provider, service):
        return f" ({scheme.key} is {show(setting(service, scheme.key))})"
    unset = [scheme.key for scheme in provider.schemes if applies(service, scheme.when, scheme.unless)]
    return f" ({unset[0]} is not set)" if unset else ""


def widened_access(change: Change) -> Iterator[str]:
    yield from _exposure(change)
    # Ranges that the provider ignores still say what their author meant, and the nodes may enforce them.
    yield from list(_sources(change, as_declared=True)) or _sources(change, as_declared=False)
    for switch in change.new.access_switches:
        if switch.only in (None, change.new_exposure) and _opens(switch, change):
            yield f"{change.edit(switch.key)}, so {change.new.name} {switch.effect}"


def _exposure(change: Change) -> Iterator[str]:
    if change.old_exposure is Exposure.INTERNAL and change.new_exposure is Exposure.PUBLIC:
        cause = change.scheme_edit() or "its class or controller changes"
        yield f"the internal load balancer becomes public under {change.new.name}, because {cause}"
    elif change.old_exposure is Exposure.INTERNAL:
        if change.old is not change.new and exposure_under(change.new, change.after) is not Exposure.INTERNAL:
            yield f"the internal load balancer leaves {change.old.name}, and the next is not known to be internal"
    elif change.old_exposure is Exposure.UNKNOWN:
        asked_before = request_under(change.old, change.before).ips
        if all_private(status_ips(change.before) or asked_before):
            for ip in request_under(change.new, change.after).ips:
                if ip not in asked_before and not all_private([ip]):
                    yield f"the load balancer has a private address, and asks for the public address {ip}"
            if change.new_exposure is Exposure.PUBLIC:
                yield f"the load balancer has a private address, and {change.new.name} makes it public"
        elif change.old is change.new and change.new_exposure is Exposure.PUBLIC:
            # The provider refused the old value, so the load balancer may be either.
            yield f"the load balancer becomes public under {change.new.name}, because {change.scheme_edit()}"


def _sources(change: Change, *, as_declared: bool) -> Iterator[str]:
    old = access_under(change.old, change.before, as_declared=as_declared)
    new = access_under(change.new, change.after, as_declared=as_declared)
    served = IPSet.everything(ip_versions(change.after))
    if served - old.ips:
        known = {entry.text for entry in old.names}
        for entry in new.names:
            if entry.text not in known:
                yield (
                    f"{change.new.name} lets in what {show(entry.text)} allows, which is new in {entry.key}; "
                    "Moorline cannot see what that is"
                )
    gained = new.ips - old.ips - _LOOPBACK
    was_plain, cause = all(other.key in _STANDARD_KEYS for other in old.allowed), None
    for entry in new.allowed:
        if entry.network and IPSet.of([entry.network]) & gained:
            is_plain = was_plain and entry.key in _STANDARD_KEYS
            cause = _cause(change, old, new) if cause is None and not is_plain else cause
            yield f"the load balancer accepts {entry.text}" + ("" if is_plain else cause or "")
    # What is gained without being listed: a limit is gone.
    if unlisted := (gained & served) - IPSet.of(entry.network for entry in new.allowed if entry.network):
        yield _unlisted(change, old, new, unlisted)


def _unlisted(change: Change, old: Access, new: Access, gained: IPSet) -> str:
    if new.allowed:
        version = 4 if gained.size(4) else 6
        return f"the load balancer accepts any IPv{version} source: {change.new.name} opens a family that has no range"
    if new.denied:
        who = "any source that is not denied" if old.allowed else ", ".join(map(str, gained.networks()))
        return f"the load balancer accepts {who}{_cause(change, old, new)}"
    if ignored := next((key for key in _STANDARD_KEYS if setting(change.after, key)), None):
        return f"the load balancer accepts any source: {change.new.name} does not enforce {ignored}"
    plain = not old.denied and all(entry.key in _STANDARD_KEYS for entry in old.allowed)
    return "the load balancer accepts any source" + ("" if plain else _cause(change, old, new))


def _cause(change: Change, old: Access, new: Access) -> str:
    listed = [entry.key for entry in (*new.allowed, *old.allowed, *old.denied)]
    conditions = [key for group in change.old.allow for s in group for key in (*(s.when or ()), *(s.unless or ()))]
    edited = [key for key in (*RANGES_ARE_DENIED, *listed, *conditions) if change.differs(key)]
    under = "" if change.new is UNKNOWN_PROVIDER else f" under {change.new.name}"
    return f"{under}, because {change.edit(*edited)}" if edited else under


def _opens(switch: AccessSwitch, change: Change) -> bool:
    old, new = setting(change.before, switch.key), setting(change.after, switch.key)
    if switch.needs_ranges and not access_under(change.old, change.before).allowed:
        return False
    if switch.opens:
        return new in switch.opens and old not in switch.opens
    if switch.closes:
        return old in switch.closes and new not in switch.closes
    old_names, new_names = (set(entries(",".join((value or "").split()))) for value in (old, new))
    return "*" not in old_names and bool(new_names - old_names)
