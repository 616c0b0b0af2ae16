"""Overrides laid over a Service that someone else writes.

The controller and the webhook do the same two things: take our recorded values out, which gives the Service
as its owner wants it, and put the overrides' values in. A pin that was dropped is restored by the first step,
and a value that is not ours is the owner's latest word.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from moorline.engine.addresses import allocations, cluster_ips, reclaim, settle_addresses
from moorline.engine.desired import Desired
from moorline.engine.errors import InvalidInput
from moorline.engine.fields import (
    CLUSTER_IP,
    CLUSTER_IPS,
    CONDITIONAL,
    EXTERNAL_IPS,
    FAMILIES,
    FAMILY_POLICY,
    FIELDS,
    HEADLESS,
    ON_NODES,
    RANGES_ANNOTATION,
    TYPE,
    default_of,
    field_at,
    unmet_condition,
)
from moorline.engine.layer import Layer
from moorline.engine.paths import ANNOTATIONS, PORTS, Json, Path, covers, dig, put, spell
from moorline.engine.pin_record import Pin, Pins, Sheet, is_allocation, is_whole_port, merged, satisfies
from moorline.engine.pin_wishes import wishes_of
from moorline.engine.plan import EXTERNAL_IPS_REFUSAL
from moorline.engine.target import awaits_cleanup, clear_forbidden
from moorline.engine.validate import incomplete

CONFLICT = "Conflict"
WAITING = "WaitingForCreation"
_ADDRESS_PATHS = (CLUSTER_IP, CLUSTER_IPS, FAMILIES, FAMILY_POLICY)
_SWITCHES = {path for known in CONDITIONAL.values() if known.only_if for path in known.only_if.reads}


@dataclass(frozen=True, slots=True)
class Claim:
    """One override's say. With `layers` None its last good pins stand, and with () it lets go."""

    name: str
    layers: Sequence[Layer] | None
    record: Pins
    pinned: Collection[Path] = ()  # the paths of the record that were pins, and not on their way out


@dataclass(frozen=True, slots=True)
class Terms:
    allow_external_ips: bool = True
    # The write is its owner's, and must not fail because of us: claim nothing that could be refused.
    in_passing: bool = False
    taken: frozenset[str | int] = frozenset()
    earlier: Json | None = None  # a spec whose allocations to claim again


@dataclass(slots=True)
class Outcome:
    """For one claim: its record once the write is done, and why some of it is not in effect."""

    record: Pins = field(default_factory=dict)
    pinned: list[Path] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)  # reason, message
    invalid: InvalidInput | None = None
    desired: Desired | None = None


@dataclass(slots=True)
class Pinning:
    service: Json
    outcomes: dict[str, Outcome]
    overruled: list[Path]  # where the given Service said something other than our value
    withheld: list[str]  # why an owner's value was not put back


def pin(given: Json, stored: Json | None, claims: Sequence[Claim], terms: Terms) -> Pinning:
    """`given` is the stored Service or a write on its way in; `stored` is None for a create. Oldest claim first."""
    return _Pinner(given, stored, claims, terms).run()


class _Pinner:
    def __init__(self, given: Json, stored: Json | None, claims: Sequence[Claim], terms: Terms) -> None:
        self.given, self.claims, self.terms = given, claims, terms
        self.record: Pins = {}
        for claim in claims:
            self.record = merged(self.record, {p: e for p, e in claim.record.items() if stored or not e.implied})
        self.sheet, self.initial = Sheet(given, self.record), Sheet(given, self.record)
        self.stored = Sheet(stored, self.record) if stored else None
        self.stored_spec: Json = stored["spec"] if stored else {}
        self.outcomes = {claim.name: Outcome() for claim in claims}
        self.owners_values: dict[Path, Any] = {}
        self.values: dict[Path, Any] = {}
        self.holders: dict[Path, str] = {}
        self.withheld: list[str] = []

    def run(self) -> Pinning:
        self._take_ours_out()
        owners = Sheet(self.sheet.service(), {})
        for claim in self.claims:
            self._hear(claim, owners)
        self._drop_what_cannot_be()
        for path, value in self.values.items():
            self.owners_values.setdefault(path, self.sheet.get(path))
            self.sheet.put(path, value)
        service = self._settled(owners)
        self._write_records(owners, service)
        return Pinning(
            service, self.outcomes, [path for path in self.values if self._is_overruled(path)], self.withheld
        )

    def _is_ours(self, path: Path, value: Any) -> bool:
        held = self.record[path].held if path in self.record else ()
        # A writer that leaves an allocation out has said nothing about it.
        return any(satisfies(path, value, each) for each in held) or (value is None and is_allocation(path))

    def _is_overruled(self, path: Path) -> bool:
        value = self.initial.get(path)
        return not (self._is_ours(path, value) or satisfies(path, value, self._value_of(path)))

    def _value_of(self, path: Path) -> Any:
        return default_of(path, self.sheet.switches) if self.values[path] is None else self.values[path]

    def _take_ours_out(self) -> None:
        for path, entry in sorted(self.record.items(), key=lambda item: len(item[0])):
            if not self.sheet.has_place_for(path) or not self._is_ours(path, self.sheet.get(path)):
                continue
            self.owners_values[path] = value = entry.owner
            if is_whole_port(path) and value and not self._may_claim(value.get("nodePort")):
                value = {key: item for key, item in value.items() if key != "nodePort"}
            if not is_allocation(path) or (value and self._may_claim(value)):
                self.sheet.put(path, value)

    def _may_claim(self, value: Any) -> bool:
        wanted = value if isinstance(value, list) else [value]
        return not self.terms.in_passing and self.terms.taken.isdisjoint(wanted)

    def _hear(self, claim: Claim, owners: Sheet) -> None:
        outcome = self.outcomes[claim.name]
        wished = self._wishes(claim, owners)
        if EXTERNAL_IPS in wished and wished[EXTERNAL_IPS] and not self.terms.allow_external_ips:
            outcome.notes.append(("ExternalIPsNotAllowed", EXTERNAL_IPS_REFUSAL))
            wished = {path: value for path, value in self._last_good(claim).items() if path != EXTERNAL_IPS}
        accepted = {}
        for path, value in wished.items():
            rival = next((held for held in self.values if covers([held], path) or covers([path], held)), None)
            if rival is None:
                accepted[path] = value
            elif rival != path or self.values[path] != value:
                message = (
                    f"{spell(path)}: the older {self.holders[rival]} pins it otherwise; remove it from one of them"
                )
                outcome.notes.append((CONFLICT, message))
        if reason := self._breaks_the_ports(accepted):
            outcome.notes.append(("NotApplicable", reason))
            accepted = {path: value for path, value in accepted.items() if path[:2] != PORTS}
        self.values |= accepted
        self.holders |= dict.fromkeys(accepted, claim.name)

    def _wishes(self, claim: Claim, owners: Sheet) -> dict[Path, Any]:
        outcome = self.outcomes[claim.name]
        if claim.layers is None:
            return self._last_good(claim)
        try:
            wishes = wishes_of(claim.layers, owners)
        except InvalidInput as error:
            outcome.invalid = error
            return self._last_good(claim)
        outcome.desired = wishes.desired
        for label in wishes.unmatched_ports:
            known = ", ".join(owners.labels) or "none"
            message = f"spec.ports[{label}] matches no port of the Service ({known}); correct it, or give it a number"
            outcome.notes.append(("PortNotFound", message))
        return wishes.values

    def _last_good(self, claim: Claim) -> dict[Path, Any]:
        """Of each recorded pin the value in effect. If none is, the newest, unless the write is not ours."""
        found = {}
        for path, entry in claim.record.items():
            actual = self.stored.get(path) if self.stored else None
            in_effect = [value for value in entry.held if self.stored and satisfies(path, actual, value)]
            is_pin = not entry.implied and self.sheet.has_place_for(path)
            if is_pin and path in claim.pinned and (in_effect or not (self.terms.in_passing and self.stored)):
                found[path] = (in_effect or entry.held)[0]
        return found

    def _breaks_the_ports(self, more: dict[Path, Any]) -> str | None:
        if not any(path[:2] == PORTS for path in more):
            return None
        trial = Sheet(self.sheet.service(), {})
        for path, value in (self.values | more).items():
            trial.put(path, value)
        spec = trial.service()["spec"]
        _yield_node_ports(spec, self.values | more, trial)
        return incomplete(spec)

    def _drop_what_cannot_be(self) -> None:
        """The switches first, since what a type or policy allows decides the rest."""
        for path in sorted(self.values, key=lambda path: (path != TYPE, path not in _SWITCHES)):
            switches = self.sheet.switches | {p[1]: v for p, v in self.values.items() if len(p) == 2}
            note = self._obstacle(path, self.values[path], switches)
            if note or self._is_unsafe_in_passing(path, self.values[path]):
                self.outcomes[self.holders.pop(path)].notes += filter(None, [note])
                del self.values[path]

    def _obstacle(self, path: Path, value: Any, switches: Json) -> tuple[str, str] | None:
        known = field_at(path)
        is_headless = cluster_ips(self.stored_spec or self.sheet.switches) == [HEADLESS]
        if path == TYPE and is_headless and ON_NODES.holds(switches):
            return "NotApplicable", f"spec.type: a headless Service cannot be a {value}; use a ManagedService"
        condition = unmet_condition(path, value, switches)
        if value is not None and condition and not (known and known.tolerated):
            return "NotApplicable", f"{spell(path)}: needs {condition.needs}; pin that too, or remove it"
        if self._is_frozen(path, switches) and not _agrees(path, self.stored_spec.get(path[1]), value):
            return WAITING, f"{spell(path)}: counts only at creation, and waits until the owner creates it anew"
        return None

    def _is_frozen(self, path: Path, switches: Json) -> bool:
        """Whether the stored Service has this immutable field, and keeps it through this write."""
        is_immutable = path == FAMILIES or (path in FIELDS and FIELDS[path].freed_by is not None)
        return (
            bool(self.stored)
            and is_immutable
            and not any(unmet_condition(path, None, spec) for spec in (self.stored_spec, switches))
        )

    def _is_unsafe_in_passing(self, path: Path, value: Any) -> bool:
        """A number that is not ours yet may be taken. The controller claims it, and reports a refusal."""
        number = dig(value, "nodePort") if is_whole_port(path) else value if is_allocation(path) else None
        wanted = {*(number if isinstance(number, list) else [number])} - {None, HEADLESS, "IPv4", "IPv6"}
        if not self.terms.in_passing:
            return False
        return bool(wanted - allocations(self.stored_spec) if self.stored else wanted & self.terms.taken)

    def _settled(self, owners: Sheet) -> Json:
        touched = self.record.keys() | self.values.keys()
        for path in FIELDS:
            if path in touched and self.sheet.get(path) is None:
                self.sheet.put(path, default_of(path, self.sheet.switches))
        service = self.sheet.service()
        spec = service["spec"]
        _yield_node_ports(spec, self.values, self.sheet)
        for was in (self.given["spec"], owners.switches):
            clear_forbidden(service, was)
        for path in touched & CONDITIONAL.keys():
            if unmet_condition(path, dig(service, *path), spec) and not CONDITIONAL[path].tolerated:
                put(service, path, None)
            elif self._is_frozen(path, spec) and path not in self.values and path not in _ADDRESS_PATHS:
                put(service, path, self.stored_spec.get(path[1]))
                if self.owners_values.get(path, spec.get(path[1])) != spec.get(path[1]):
                    self.withheld.append(f"the owner's {spell(path)} was not restored, since it is immutable")
        if touched.intersection(_ADDRESS_PATHS):
            had_addresses = cluster_ips(self.stored_spec)
            settle_addresses(spec, self.stored_spec if had_addresses else dict(spec), self.values, ())
        self._carry_over(service, touched)
        self._guard_external_ips(service)
        return service

    def _carry_over(self, service: Json, touched: Collection[Path]) -> None:
        """An owner that sends another type cannot mention what ours allows, so leaving it out is no wish."""
        spec, sent = service["spec"], self.given["spec"]
        for path in CONDITIONAL.keys() - touched - set(_ADDRESS_PATHS) if self.terms.in_passing else ():
            value = self.stored.get(path) if self.stored else None
            if unmet_condition(path, value, sent) and not unmet_condition(path, value, spec) and value is not None:
                put(service, path, dig(service, *path) or value)
        if not self.stored:
            reclaim(spec, self.terms.earlier or {}, self.terms.taken)
        elif not ON_NODES.holds(sent):
            earlier = self.stored_spec if self.terms.in_passing else self.terms.earlier or {}
            numbers: Json = {key: earlier[key] for key in ("ports", "healthCheckNodePort") if key in earlier}
            reclaim(spec, numbers, self.terms.taken)

    def _guard_external_ips(self, service: Json) -> None:
        """A record can be forged, or older than the flag's removal, so restored values are no exception."""
        present, wanted = dig(self.given, *EXTERNAL_IPS) or (), dig(service, *EXTERNAL_IPS) or ()
        if not self.terms.allow_external_ips and any(address not in present for address in wanted):
            was = dict(service["spec"])
            put(service, EXTERNAL_IPS, [address for address in wanted if address in present] or None)
            clear_forbidden(service, was)
            self.withheld.append(
                "the owner's spec.externalIPs were not restored, since the operator lacks --allow-external-ips"
            )

    def _write_records(self, owners: Sheet, service: Json) -> None:
        for path in self.values:
            outcome, earlier = self.outcomes[self.holders[path]], self.record.get(path, Pin((), None))
            outcome.pinned.append(path)
            outcome.record[path] = replace(
                earlier, held=(self._value_of(path),), owner=self.owners_values[path], implied=False
            )
        if cause := next((self.holders[path] for path in self.values if path in _SWITCHES), None):
            node_ports = [(*PORTS, label, "nodePort") for label in owners.labels]
            for path in (*CONDITIONAL, *node_ports):
                value = self.owners_values.get(path, owners.get(path))
                is_lost = unmet_condition(path, value, service["spec"]) and not unmet_condition(
                    path, value, owners.switches
                )
                if value is not None and is_lost and path not in self.values and dig(service, *path) is None:
                    self.outcomes[cause].record[path] = Pin((None,), value, implied=True)
        if awaits_cleanup(service):
            self._hold_annotations(service)

    def _hold_annotations(self, service: Json) -> None:
        """A cloud controller needs its annotations to find the load balancer that it is taking down."""
        for claim in self.claims:
            for path, entry in claim.record.items():
                value = self.initial.get(path)
                is_leaving = path[:2] == ANNOTATIONS and path != RANGES_ANNOTATION and path not in self.values
                if is_leaving and value is not None and value != entry.owner and self._is_ours(path, value):
                    put(service, path, value)
                    self.outcomes[claim.name].record[path] = entry


def _agrees(path: Path, stored: Any, pinned: Any) -> bool:
    """A second address or family may come or go; only what both sides have is fixed."""
    return satisfies(path, stored, pinned) or satisfies(path, pinned, stored)


def _yield_node_ports(spec: Json, values: dict[Path, Any], sheet: Sheet) -> None:
    """A port gives up an unpinned node port that is pinned on another."""
    pinned = {
        label
        for label in sheet.labels
        if (*PORTS, label, "nodePort") in values or dig(values.get((*PORTS, label)), "nodePort")
    }
    listed = dict(zip(sheet.labels, spec.get("ports", ()), strict=True))
    claims = {(listed[label].get("nodePort"), listed[label].get("protocol")) for label in pinned}
    for label, port in listed.items():
        if label not in pinned and (port.get("nodePort"), port.get("protocol")) in claims:
            port.pop("nodePort", None)
