"""The server's reply against the intent: a write that admission changed is no success."""

from typing import Any

from moorline.engine.compose.desired import Desired
from moorline.engine.plan.model import Intent
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.pinned_merge import merge_with_pins
from moorline.engine.service.allocations import allocations
from moorline.engine.service.diff import differences, show_value
from moorline.engine.service.fields import field_at
from moorline.engine.service.record import RECORD_ANNOTATION, record_or_none
from moorline.engine.service.types import Service
from moorline.meta.paths import PORTS, Path, as_json, covers, format_path


def deviations(desired: Desired, intent: Intent, reply: Service, options: PlanOptions) -> list[str]:
    """Where the stored Service is not what was sent. What admission merely added is another writer's.

    `options.pins` are to be those on the reply's record, which has any that the webhook added.
    """
    if not _wants_an_absence(desired, intent) and _holds_all_of(reply, intent.service):
        return []  # The usual case, and far cheaper than planning again.
    record = record_or_none(reply)
    if record is None:
        return [f"metadata.annotations[{RECORD_ANNOTATION}] was not stored"]
    again, pinned = merge_with_pins(desired, reply, reply, record, options)
    found = {path: (stored, wanted) for path, stored, wanted in differences(reply, again.service)}
    lost = allocations(intent.service["spec"]) - allocations(reply["spec"])
    for path, sent, stored in differences(intent.service, reply):
        if pinned and covers(pinned.holders, path):
            continue
        known = field_at(path)
        if known and known.allocated:
            if lost.intersection(sent if isinstance(sent, list) else [sent]):
                found.setdefault(path, (stored, sent))
        elif _removal_was_undone(path, intent, stored):
            found.setdefault(path, (stored, sent))
    return [
        f"{format_path(path)} is {show_value(stored)} instead of {show_value(wanted)}"
        for path, (stored, wanted) in found.items()
    ]


def _wants_an_absence(desired: Desired, intent: Intent) -> bool:
    """A false value counts, since the server stores some as absent."""
    return bool(intent.dropped or desired.deleted_ports) or not all(entry.value for _, entry in desired.values())


def _holds_all_of(reply: Service, sent: Service) -> bool:
    """Whether the server has only added to what was sent: whole fields, and fields of ports."""
    for group, value in as_json(sent["metadata"]).items():
        stored = reply["metadata"].get(group)
        if stored != value and not (isinstance(stored, dict) and value.items() <= stored.items()):
            return False
    spec, stored_ports = as_json(sent["spec"].copy()), reply["spec"].get("ports", ())
    sent_ports = spec.pop("ports", ())
    return (
        spec.items() <= reply["spec"].items()
        and len(sent_ports) == len(stored_ports)
        and all(ours.items() <= theirs.items() for ours, theirs in zip(sent_ports, stored_ports, strict=True))
    )


def _removal_was_undone(path: Path, intent: Intent, stored: Any) -> bool:
    if path not in intent.dropped or stored is None:
        return False
    known = field_at(path)
    # The default of a field that the table does not know cannot be told from an undone removal.
    return stored != known.default if known else path[0] == "metadata" or (len(path) == 3 and path[:2] == PORTS)
