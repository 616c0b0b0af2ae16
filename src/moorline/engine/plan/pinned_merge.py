"""The three-way merge for a Service that overrides may pin."""

from dataclasses import replace

from moorline.engine.compose.desired import Desired
from moorline.engine.plan import replacement
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.pins import Declares, Pinned
from moorline.engine.plan.three_way import Merged, three_way_merge
from moorline.engine.service.fields import CLUSTER_IP, CLUSTER_IPS, CONDITIONAL, FAMILIES
from moorline.engine.service.normalize import awaits_cleanup
from moorline.engine.service.record import Record
from moorline.engine.service.types import Service
from moorline.meta.paths import PORTS, Path, clone, format_path, get_nested, set_nested

_ADDRESSES = (CLUSTER_IP, CLUSTER_IPS, FAMILIES)


def merge_with_pins(
    desired: Desired, live: Service, origin: Service, record: Record, options: PlanOptions
) -> tuple[Merged, Pinned | None]:
    """The pins are taken out first, since a port that they have renamed and renumbered would not be found again."""
    pins = options.pins
    own = pins.without_pins(live, origin) if pins else None
    merged = three_way_merge(desired, own or origin, record, options.cede)
    if pins and (pinned := pins.over_update(live, origin, merged.service, declared_in(merged), options)):
        if merged.pending and not awaits_cleanup(pinned.service):
            merged.release_pending()  # A pin keeps the load balancer, so no cleanup is coming.
            pinned = pins.over_update(live, origin, merged.service, declared_in(merged), options) or pinned
        _keep_immutable_changes(origin, merged.service, pinned)
        _keep_declared(merged, record, pinned)
        return replace(merged, service=pinned.service), pinned
    return three_way_merge(desired, origin, record, options.cede) if own else merged, None


def declared_in(merged: Merged) -> Declares:
    return lambda path: (*path, "port") in merged.declared or path in merged.declared


def _keep_declared(merged: Merged, record: Record, pinned: Pinned) -> None:
    """A field that was dropped together with its type stays while that type is pinned. It must still go later."""
    for path in (merged.dropped & CONDITIONAL.keys()) - pinned.holders.keys():
        if get_nested(merged.service, *path) is None and get_nested(pinned.service, *path) is not None:
            merged.declared[path] = record.declared[path]


def _keep_immutable_changes(origin: Service, given: Service, pinned: Pinned) -> None:
    """The webhook drops these from a write, so that it passes. We can replace the Service, or say why not."""
    for path in replacement.immutable_changes(origin, given):
        group = _ADDRESSES if path in _ADDRESSES else (path,)
        if pinned.holders.keys().isdisjoint(group) and get_nested(pinned.service, *path) == get_nested(origin, *path):
            for each in group:
                set_nested(pinned.service, each, clone(get_nested(given, *each)))


def pin_in_the_way(pinned: Pinned, origin: Service, intermediate: Service) -> str | None:
    """Why a replacement cannot go through this state: the webhook would undo it, or the pin would lapse."""

    def value(service: Service, path: Path) -> object:
        if path[:2] != PORTS:
            return get_nested(service, *path)
        is_node_port = path[3:] in ((), ("nodePort",))
        return is_node_port and [port.get("nodePort") for port in service["spec"].get("ports", ())]

    for path, override in pinned.holders.items():
        if value(origin, path) != value(intermediate, path):
            return f"{override} pins {format_path(path)}, which a replacement has to give up for a moment"
    return None
