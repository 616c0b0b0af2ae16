"""Which of the overrides' requested values hold on this Service, and why the others do not."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from moorline.engine.compose.layer import Layer
from moorline.engine.override.defaults import is_left_unset
from moorline.engine.override.endpoints import without_endpoint
from moorline.engine.override.model import (
    CONFLICT,
    NO_SUCH_PORT,
    NOT_APPLICABLE,
    OVERRULED,
    WAITING,
    OverrideInput,
    OverrideOptions,
    OverrideOutcome,
)
from moorline.engine.override.original import OriginalService
from moorline.engine.override.record import is_allocation, is_whole_port, satisfies
from moorline.engine.override.requested import RequestedFields, is_release, requested_fields, without_ports
from moorline.engine.plan.planner import EXTERNAL_IPS_REFUSAL
from moorline.engine.service import ports
from moorline.engine.service.allocations import allocations, cluster_ips
from moorline.engine.service.fields import (
    ALLOCATE_NODE_PORTS,
    CONDITIONAL,
    EXTERNAL_IPS,
    FIELDS,
    HEADLESS,
    ON_NODES,
    RANGES,
    RANGES_ANNOTATION,
    SOURCE_RANGES,
    TYPE,
    field_at,
    has_optional_node_ports,
    type_of,
    unmet_requirement,
)
from moorline.engine.service.types import ServicePort, ServiceSpec
from moorline.meta.errors import InvalidInput
from moorline.meta.paths import ANNOTATIONS, PORTS, Path, covers, format_path, get_nested

# The fields that decide which others may be set.
CONTROLLING_FIELDS = {path for known in CONDITIONAL.values() if known.only_if for path in known.only_if.reads}
_PORT_IDENTITY = (("name",), ("port",), ("protocol",))


def is_frozen(path: Path, stored: ServiceSpec, spec: ServiceSpec) -> bool:
    """Whether the stored spec has this immutable field, and keeps it on its way to `spec`."""
    is_immutable = path in FIELDS and bool(FIELDS[path].mutable_via or FIELDS[path].follows)
    return bool(stored) and is_immutable and not any(unmet_requirement(path, None, each) for each in (stored, spec))


class Resolution:
    """`values` are to be pinned, each for the override that `holders` names. `stored` is empty for a create."""

    def __init__(
        self,
        overrides: Sequence[OverrideInput],
        original: OriginalService,
        stored: ServiceSpec,
        options: OverrideOptions,
        *,
        is_follower: bool = False,
    ) -> None:
        self._is_follower = is_follower
        self._overrides = {override.name: override for override in overrides}
        self._original, self._stored, self._options = original, stored, options
        self.outcomes = {override.name: OverrideOutcome() for override in overrides}
        self.values: dict[Path, Any] = {}
        self.holders: dict[Path, str] = {}
        self._also_asked: dict[Path, list[str]] = {}  # the younger overrides that pin the same value
        for override in overrides:
            self._add(override)
        self._drop_what_cannot_be()
        self._note_outranked_ranges()

    @property
    def service_type(self) -> str:
        return type_of(self._controlling_fields(self.values))

    def _controlling_fields(self, values: dict[Path, Any]) -> ServiceSpec:
        top_level = {path[1]: value for path, value in values.items() if len(path) == 2}
        return self._original.view.controlling_fields | cast(ServiceSpec, top_level)

    def _add(self, override: OverrideInput) -> None:
        notes, asked = self.outcomes[override.name].notes, self._requested(override)
        if asked.get(EXTERNAL_IPS) and not self._options.allow_external_ips:
            notes.append(("ExternalIPsNotAllowed", EXTERNAL_IPS_REFUSAL))
            self.outcomes[override.name].is_partial = True
            asked = {path: value for path, value in self._last_good(override).items() if path != EXTERNAL_IPS}
        if override.is_default:
            asked = self._unset_by_owner(override, asked)
        accepted = {}
        # Each older pin by every start of its path.
        older = {other[:depth]: other for other in reversed(self.values) for depth in range(2, len(other) + 1)}
        for path, value in asked.items():
            if covers(override.skipped_paths, path):
                continue
            if path in self.values and self.values[path] == value:
                self._also_asked.setdefault(path, []).append(override.name)
                continue
            if conflict := self._conflict(path, value, older) or self._other_spelling(override, path, value):
                notes.append(self._lost_to(override, path, conflict))
            elif remover := self._remover_of(override, path, asked):
                notes.append(self._lost_to_removal(override, path, remover))
            else:
                accepted[path] = value
        self.values |= accepted
        self.holders |= dict.fromkeys(accepted, override.name)

    def _unset_by_owner(self, override: OverrideInput, asked: dict[Path, Any]) -> dict[Path, Any]:
        """A default removes nothing."""
        taken = self.outcomes[override.name].left_to_owner
        taken += (path for path in asked if not is_left_unset(path, self._original))
        return {path: value for path, value in asked.items() if value is not None and path not in taken}

    def _lost_to(self, override: OverrideInput, path: Path, conflict: Path) -> tuple[str, str]:
        winner = self._overrides[self.holders[conflict]]
        what = "it otherwise" if conflict == path else format_path(conflict)
        if override.is_default:
            older = "the older " if winner.rank == override.rank else ""
            return OVERRULED, f"{format_path(path)}: {older}{winner.name} sets {what}, and comes before this default"
        if winner.rank == override.rank:
            return CONFLICT, f"{format_path(path)}: the older {winner.name} pins {what}; remove it from one of them"
        hint = "a cluster's rule comes first, so remove this pin, or ask for an exception"
        return CONFLICT, f"{format_path(path)}: {winner.name} pins {what}; {hint}"

    def _remover_of(self, override: OverrideInput, path: Path, asked: dict[Path, Any]) -> str | None:
        """The override of a higher level that removes the port which this pin would add, rename or renumber."""
        if path[:2] != PORTS or path[3:] not in ((), *_PORT_IDENTITY) or asked[path] is None:
            return None
        at = path[:3]
        changed = {keys[0]: asked[*at, *keys] for keys in _PORT_IDENTITY if (*at, *keys) in asked}
        port = cast(ServicePort, (asked.get(at) or self._original.view.get(at) or {}) | changed)
        for name, outcome in self.outcomes.items():
            removed = outcome.desired.deleted_ports if outcome.desired and not self._overrides[name].is_default else ()
            if self._overrides[name].rank < override.rank and any(ports.is_named_by(port, each) for each in removed):
                return name
        return None

    def _lost_to_removal(self, override: OverrideInput, path: Path, remover: str) -> tuple[str, str]:
        message = f"{format_path(path)}: {remover} removes this port, and comes first"
        return (OVERRULED, message) if override.is_default else (CONFLICT, f"{message}; remove this pin")

    def _conflict(self, path: Path, value: Any, older: Mapping[Path, Path]) -> Path | None:
        """An older pin on the same place, or one that this value would rule out."""
        above = (path[:depth] for depth in range(2, len(path)) if path[:depth] in self.values)
        if same_place := older.get(path) or next(above, None):
            return same_place
        if path in CONTROLLING_FIELDS or path == ALLOCATE_NODE_PORTS:
            before, after = self._controlling_fields(self.values), self._controlling_fields(self.values | {path: value})
            for other, held in self.values.items():
                if _needs(other, held, after) and not _needs(other, held, before):
                    return other
        return None

    def _other_spelling(self, override: OverrideInput, path: Path, value: Any) -> Path | None:
        """Source ranges in the field would outrank those that a higher level has put in the annotation."""
        holder = self._overrides.get(self.holders.get(RANGES_ANNOTATION, ""))
        is_outranking = path == RANGES and value and self.values.get(RANGES_ANNOTATION)
        return RANGES_ANNOTATION if is_outranking and holder and holder.rank < override.rank else None

    def _requested(self, override: OverrideInput) -> dict[Path, Any]:
        outcome, owners = self.outcomes[override.name], self._original.view
        if override.layers is None:
            return self._taken_over(override) | self._last_good(override)
        try:
            requested = self._fitting(override, override.layers)
        except InvalidInput as error:
            outcome.invalid = error
            return self._last_good(override)
        outcome.desired = requested.desired
        requested.values |= self._taken_over(override)
        for label in requested.unmatched_ports:
            known = ", ".join(owners.labels) or "none"
            message = (
                f"spec.ports[{label}] {NO_SUCH_PORT} ({known}), so only the override's other pins "
                "apply; name one of those ports, or also set `port` to add a new one"
            )
            outcome.notes.append(("PortNotFound", message))
        if has_optional_node_ports(self._controlling_fields(self.values | requested.values)):
            return requested.values
        return {path: value for path, value in requested.values.items() if path not in requested.withdrawn}

    def _fitting(self, override: OverrideInput, layers: Sequence[Layer]) -> RequestedFields:
        """A rule meets every kind of Service. One whose ports clash with the rule's still gets the other pins."""
        try:
            return requested_fields(layers, self._original.view)
        except InvalidInput as error:
            if not override.is_cluster or any(path[:2] == PORTS for path in override.record):
                raise
            requested, outcome = (
                requested_fields(without_ports(layers), self._original.view),
                self.outcomes[override.name],
            )
            held, asked = self._last_good(override).get(TYPE), requested.values.get(TYPE)
            if held not in (None, asked) and self._stored:
                raise  # The earlier type has to keep the pins that went with it.
            closes = asked == "ClusterIP" and type_of(self._original.view.controlling_fields) != "ExternalName"
            if held != asked and not closes:
                requested.values.pop(TYPE, None)  # It could expose a port that the rule removes.
            outcome.notes += ((NOT_APPLICABLE, f"spec.ports: {problem.message}") for problem in error.problems)
            outcome.is_partial = True
            return requested

    def _taken_over(self, override: OverrideInput) -> dict[Path, Any]:
        """A pin that moves from one override to another must not lapse in between."""
        try:
            wanted = (
                requested_fields(override.pending_layers, self._original.view).values if override.pending_layers else {}
            )
        except InvalidInput:
            return {}
        applied = [self._last_good(other) for other in self._overrides.values() if wanted]
        pending = wanted.items() if override.brings_pending else ()
        brought = {path: value for path, value in pending if self._is_due(path, value, applied)}
        return {path: value for values in applied for path, value in values.items() if path in wanted} | brought

    def _is_due(self, path: Path, value: Any, held: Sequence[Mapping[Path, Any]]) -> bool:
        """Whether a pending pin cannot wait. It never replaces a value, since the server may yet reject its edit."""
        if value is None or (stored := self._original.stored) is None:
            return False
        if satisfies(path, stored.get(path), value):
            return True
        places = SOURCE_RANGES if path in SOURCE_RANGES else (path,)
        if any(self._original.view.get(place) for place in places) or any(p in pins for pins in held for p in places):
            return False
        # On a load balancer that exists, an annotation that it never had can cost the address.
        is_harmless = stored.get(path) is not None or type_of(self._stored) != "LoadBalancer"
        return path in SOURCE_RANGES or (path[:2] == ANNOTATIONS and is_harmless)

    def _last_good(self, override: OverrideInput) -> dict[Path, Any]:
        """The recorded values that are in effect. A pin that is not gets its oldest, which the server has taken."""
        found, stored = {}, self._original.stored
        for path, pin in override.record.items():
            if pin.implied or not self._original.view.has_place_for(path):
                continue
            in_effect = [value for value in pin.applied if stored and satisfies(path, stored.get(path), value)]
            if in_effect and (path in override.pinned or in_effect[0] != pin.original):
                found[path] = in_effect[0]
            elif override.repairs and path in override.pinned and not (self._options.in_admission and stored):
                found[path] = pin.applied[-1]
        return found

    def _drop_what_cannot_be(self) -> None:
        """The controlling fields first, since what a type or policy allows decides the rest."""
        controlling_fields = self._controlling_fields(self.values)
        for path in sorted(
            self.values, key=lambda path: (path != TYPE, path != EXTERNAL_IPS, path not in CONTROLLING_FIELDS)
        ):
            note = self._obstacle(path, self.values[path], controlling_fields)
            if note or self._is_unsafe_in_admission(path, self.values[path]):
                for name in (self.holders.pop(path), *self._also_asked.get(path, ())):
                    is_idle_default = note and note[0] == NOT_APPLICABLE and self._overrides[name].is_default
                    self.outcomes[name].notes += filter(None, [None if is_idle_default else note])
                del self.values[path]
                controlling_fields = self._controlling_fields(self.values) if len(path) == 2 else controlling_fields

    def _note_outranked_ranges(self) -> None:
        """Providers read the annotation only where the field is empty."""
        if not self.values.get(RANGES_ANNOTATION) or RANGES in self.values or self.service_type != "LoadBalancer":
            return
        if self._original.owners_value(RANGES):
            outcome, field = self.outcomes[self.holders[RANGES_ANNOTATION]], format_path(RANGES)
            why = f"has no effect, since the owner sets {field}; pin that field"
            outcome.notes.append((NOT_APPLICABLE, f"{format_path(RANGES_ANNOTATION)}: {why}"))
            outcome.is_partial = True

    def _obstacle(self, path: Path, value: Any, controlling_fields: ServiceSpec) -> tuple[str, str] | None:
        is_headless = (cluster_ips(self._stored) or cluster_ips(self._original.view.controlling_fields)) == [HEADLESS]
        if path == TYPE and is_headless and ON_NODES.holds(controlling_fields):
            return NOT_APPLICABLE, f"spec.type: a headless Service cannot be a {value}; use a ManagedService"
        if needs := _needs(path, value, controlling_fields):
            if is_release(path, value):
                refusal = "cannot be released, since the server would allocate another"
                return NOT_APPLICABLE, f"{format_path(path)}: {refusal}; pin {needs}, or stop unsetting it"
            is_rule = self._overrides[self.holders[path]].is_cluster  # A pinned type would expose every Service.
            way_out = "limit the rule with target.types" if is_rule and needs.startswith("type ") else "pin that too"
            return NOT_APPLICABLE, f"{format_path(path)}: needs {needs}; {way_out}, or remove it"
        if not self._is_follower and (why := without_endpoint(path, value, self._original.view, controlling_fields)):
            return NOT_APPLICABLE, why
        if is_frozen(path, self._stored, controlling_fields) and not agrees(
            path, get_nested(self._stored, *path[1:]), value
        ):
            return WAITING, f"{format_path(path)}: counts only at creation, and waits until the owner creates it anew"
        return None

    def _is_unsafe_in_admission(self, path: Path, value: Any) -> bool:
        """A number that is not ours yet may be taken. The controller claims it, and reports a refusal."""
        if not self._options.in_admission:
            return False
        number = get_nested(value, "nodePort") if is_whole_port(path) else value if is_allocation(path) else None
        wanted = {*(number if isinstance(number, list) else [number])} - {None, HEADLESS, "IPv4", "IPv6"}
        return bool(wanted - allocations(self._stored) if self._stored else wanted & self._options.unavailable)


def _needs(path: Path, value: Any, spec: ServiceSpec) -> str | None:
    """What the spec lacks for the server to store this value."""
    if is_release(path, value) and ON_NODES.holds(spec) and not has_optional_node_ports(spec):
        return "type LoadBalancer with allocateLoadBalancerNodePorts false"
    if is_whole_port(path):
        path, value = (*path, "nodePort"), get_nested(value, "nodePort")
    known, requirement = field_at(path), unmet_requirement(path, value, spec)
    return requirement.needs if value is not None and requirement and known and not known.tolerated else None


def agrees(path: Path, stored: Any, pinned: Any) -> bool:
    """A second address or family may come or go; only what both sides have is fixed."""
    return satisfies(path, stored, pinned) or satisfies(path, pinned, stored)
