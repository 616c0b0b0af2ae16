"""The live Service as it should be once the declaration has been laid over it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from moorline.engine.compose.desired import Desired
from moorline.engine.plan.port_merge import PortMerge
from moorline.engine.service.allocations import normalize_addresses
from moorline.engine.service.fields import (
    CLUSTER_IP,
    CONDITIONAL,
    FIELDS,
    TYPE,
    field_at,
    has_optional_node_ports,
    is_omitted,
    type_of,
    unmet_requirement,
)
from moorline.engine.service.normalize import (
    awaits_cleanup,
    clear_forbidden,
    must_await_cleanup,
    reset_to_defaults,
    writable_copy,
)
from moorline.engine.service.record import Record
from moorline.engine.service.types import Service, ServiceSpec
from moorline.meta.paths import ANNOTATIONS, PORTS, Path, clone, covers, format_path, get_nested, get_path, set_nested

PENDING_LAYER = "pending removal"


@dataclass(slots=True)
class Merged:
    """The result of the three-way merge of the record, the declaration and the live Service."""

    service: Service
    declared: dict[Path, str] = field(default_factory=dict)  # path -> layer, for the next record
    dropped: set[Path] = field(default_factory=set)
    pending: list[Path] = field(default_factory=list)
    refusal: str | None = None

    def release_pending(self) -> None:
        while self.pending:
            path = self.pending.pop()
            set_nested(self.service, path, None)
            del self.declared[path]
            self.dropped.add(path)


def three_way_merge(desired: Desired, live: Service, record: Record, cede: Sequence[Path] = ()) -> Merged:
    merged = Merged(writable_copy(live))
    service, spec, live_spec = merged.service, merged.service["spec"], live.get("spec") or {}
    wanted: dict[Path, Any] = {}
    for path, entry in desired.fields.items():
        if not (cede and covers(cede, path)):
            wanted[path] = entry.value
            if entry.value is not None:
                merged.declared[path] = entry.layer.name
    merged.dropped = {
        path for path in record.declared if path not in wanted and path[:2] != PORTS and not covers(cede, path)
    }

    for path in merged.dropped:
        if not (path in FIELDS and FIELDS[path].allocated):
            set_nested(service, path, None)
    for path, value in wanted.items():
        if not _is_stored_as_unset(path, value, live, record):
            set_nested(service, path, clone(value))
    if not covers(cede, PORTS):
        merge = PortMerge(desired, record, cede)
        set_nested(service, PORTS, merge.over(spec.get("ports", [])) or None)
        if has_optional_node_ports(spec):  # Otherwise the server would only allocate another.
            merge.release_node_ports()
        merged.declared |= merge.declared
        merged.dropped |= merge.dropped

    if not covers(cede, TYPE):
        merged.refusal = _forbidden_by_live_type(merged, desired, spec)
    reset_to_defaults(service, merged.dropped, headless_ends=CLUSTER_IP in merged.dropped)
    clear_forbidden(service, live_spec)
    for path, value in list(wanted.items()):
        if value is not None and unmet_requirement(path, value, spec):
            # Under a ceded type, a field that it forbids waits. A tolerated one stands, as it was declared.
            set_nested(service, path, value if CONDITIONAL[path].tolerated else None)
            if not CONDITIONAL[path].tolerated:
                del wanted[path], merged.declared[path]
    normalize_addresses(spec, live_spec, wanted, merged.dropped)
    if awaits_cleanup(service):
        _hold_annotations(merged, live)
    return merged


def _is_stored_as_unset(path: Path, value: Any, live: Service, record: Record) -> bool:
    """The server omits some false and zero values. For a field that we do not know, one write settles it."""
    if value not in (False, 0) or get_path(live, path) is not None:
        return False
    return is_omitted(path, value) or (path not in FIELDS and path in record.declared)


def _is_forbidden(path: Path, value: Any, spec: ServiceSpec) -> bool:
    known = field_at(path)
    return bool(known and not known.tolerated and unmet_requirement(path, value, spec))


def _forbidden_by_live_type(merged: Merged, desired: Desired, spec: ServiceSpec) -> str | None:
    if TYPE in desired.fields or type_of(spec) == "ClusterIP":
        return None
    for path, entry in desired.values():
        if path in merged.declared and _is_forbidden(path, entry.value, spec):
            why = f"another writer made the type {type_of(spec)}, which forbids it"
            return f"{format_path(path)}: {why}; declare spec.type"
    return None


def _hold_annotations(merged: Merged, live: Service) -> None:
    for key, value in (get_nested(live, *ANNOTATIONS) or {}).items():
        path = (*ANNOTATIONS, key)
        if get_path(merged.service, path) is None and must_await_cleanup(path, live, merged.service):
            set_nested(merged.service, path, value)
            merged.pending.append(path)
            merged.dropped.discard(path)
            merged.declared[path] = PENDING_LAYER
