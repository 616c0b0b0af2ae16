"""Desired against live: the decision, made locally and with no request."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from moorline.engine import addresses, detour, ports
from moorline.engine.changes import changes_between
from moorline.engine.compose import compose
from moorline.engine.consequences import consequences_of
from moorline.engine.desired import Desired
from moorline.engine.errors import InvalidInput, Problem
from moorline.engine.fields import (
    CLUSTER_IP,
    EXTERNAL_IPS,
    FAMILY_POLICY,
    HEADLESS,
    TYPE,
    is_bare_headless,
    parse_patterns,
)
from moorline.engine.layer import Layer, Value, plain
from moorline.engine.ownership import accepted_signs, is_adoption, objection
from moorline.engine.paths import PORTS, Json, Path, covers, dig, put, spell
from moorline.engine.record import (
    APPLY,
    RECORD_PATH,
    DamagedRecord,
    NewerRecord,
    Record,
    kubectl_record,
    port_identity,
    read_record,
)
from moorline.engine.result import Intent, Plan, create_request, delete_request, patch_request
from moorline.engine.rules import Rules
from moorline.engine.target import Target, awaits_cleanup, lay_over, writable_copy
from moorline.engine.validate import incomplete

EXTERNAL_IPS_REFUSAL = (
    "spec.externalIPs: refused, because external IPs can capture other tenants' traffic; "
    "remove them, or start the operator with --allow-external-ips"
)


def plan(
    desired: Desired | Mapping[str, Any],
    live: Mapping[str, Any] | None,
    *,
    allow_replace: bool = False,
    adopt: bool = False,
    cede: Sequence[str] = (),
) -> Plan:
    """Plan the way from `live`, the Service as the API server's JSON or None, to `desired`."""
    composed = desired if isinstance(desired, Desired) else compose(desired)
    rules = Rules(allow_replace=allow_replace, adopt=adopt, cede=ceded_paths(cede))
    return make_plan(composed, None if live is None else dict(live), rules)


def ceded_paths(texts: Sequence[str]) -> tuple[Path, ...]:
    try:
        return parse_patterns([texts] if isinstance(texts, str) else texts)
    except ValueError as error:
        raise InvalidInput([Problem(str(error), "cede")]) from None


def make_plan(desired: Desired, live: Json | None, rules: Rules) -> Plan:
    namespace = desired.namespace or dig(live, "metadata", "namespace") or "default"
    name = desired.name or dig(live, "metadata", "name")
    if not name:
        raise InvalidInput([Problem("is missing; give the Service a name", "metadata.name")])
    blank = Plan("refused", namespace, name)
    if not rules.allow_external_ips and EXTERNAL_IPS in desired.fields:
        return replace(blank, reason=EXTERNAL_IPS_REFUSAL)
    if live is None:
        return _plan_create(blank, desired, rules)
    if dig(live, "metadata", "name") != name or not isinstance(live.get("spec"), dict):
        raise InvalidInput([Problem(f"must be service/{name} as the API server's JSON, or None", "live")])
    return _Update(blank, desired, live, rules).plan()


def plan_delete(live: Json) -> Plan:
    metadata = live["metadata"]
    consequences = tuple(consequences_of(live, None))
    return Plan("delete", metadata["namespace"], metadata["name"], (), consequences, request=delete_request(live))


def plan_restore(live: Json, forgo: frozenset[str | int] = frozenset()) -> Plan:
    """The write that turns back from a detour. The Service's record must hold one."""
    record = read_record(live)
    assert record is not None and record.detour is not None
    service = detour.before_departure(live, record.detour)
    addresses.forgo(service["spec"], forgo)
    put(service, RECORD_PATH, replace(record, detour=None).encode())
    changes, metadata = tuple(changes_between(live, service)), live["metadata"]
    request = patch_request(live, service)
    return Plan("update", metadata["namespace"], metadata["name"], changes, request=request, intent=Intent(service))


def _next_record(name: str, desired: Desired, target: Target, rules: Rules) -> Record:
    declared = [plain(port) for port in desired.ports]
    identities = [
        port_identity(port.get("name"), *ports.key(port))
        for port in declared
        if not covers(rules.cede, (*PORTS, ports.label(port)))
    ]
    return Record(name, rules.keeper, target.declared, identities, accepted_signs(target.service, rules))


def _plan_create(blank: Plan, desired: Desired, rules: Rules) -> Plan:
    # A ceded field still gets its first value, since there is nobody to leave it to yet.
    target = lay_over(desired, {}, Record())
    spec = target.service["spec"]
    if reason := incomplete(spec):
        return replace(blank, reason=reason)
    changes = tuple(changes_between({}, target.service))
    consequences = tuple(consequences_of(None, target.service))
    if rules.earlier:
        addresses.reclaim(spec, rules.earlier, rules.forgo)
    target.declared = {path: layer for path, layer in target.declared.items() if not covers(rules.cede, path)}
    put(target.service, RECORD_PATH, _next_record(blank.name, desired, target, rules).encode())
    request = create_request(blank.namespace, blank.name, target.service)
    return Plan(
        "create",
        blank.namespace,
        blank.name,
        changes,
        consequences,
        request=request,
        intent=Intent(target.service),
    )


class _Update:
    """The plan for a Service that exists."""

    def __init__(self, blank: Plan, desired: Desired, live: Json, rules: Rules) -> None:
        self.blank, self.desired, self.live, self.rules = blank, desired, live, rules
        self.warnings: list[str] = []
        self.stored: Record | None = None
        self.record = Record()

    def plan(self) -> Plan:
        if reason := self._read_record() or objection(self.live, self.stored, self.desired, self.rules):
            return self._refuse(reason)
        if dig(self.live, "metadata", "deletionTimestamp"):
            held_by = ", ".join(self.live["metadata"].get("finalizers", ()))
            return self._refuse(f"is being deleted, and waits for {held_by}; try again once it has gone")
        first = self._plan_with(self.desired)
        if first.intent and self._keeps_both_families(first.intent.service):
            held = Value("SingleStack", Layer({}), 0, ())
            fallback = self._plan_with(replace(self.desired, fields=self.desired.fields | {FAMILY_POLICY: held}))
            warning = "on a single-stack cluster, the server also needs spec.ipFamilyPolicy changed to SingleStack"
            return replace(first, fallback=fallback, warnings=(*first.warnings, warning))
        return first

    def _refuse(self, reason: str, **details: Any) -> Plan:
        return replace(self.blank, reason=reason, warnings=tuple(self.warnings), **details)

    def _read_record(self) -> str | None:
        try:
            self.stored = read_record(self.live)
            if self.stored is None:
                self.record = (self.rules.keeper == APPLY and kubectl_record(self.live)) or Record()
            elif self.rules.wrote(self.stored) or self.rules.keeper == APPLY:
                self.record = self.stored
            else:
                # An adopting template may be partial, so the last keeper's fields are not dropped.
                self.record = Record(detour=self.stored.detour)
        except NewerRecord as error:
            return str(error)
        except DamagedRecord as error:
            self.warnings.append(f"{error}, so nothing is removed on its account; the next write makes a new record")
        return None

    def _keeps_both_families(self, service: Json) -> bool:
        """Whether a default that only a bare headless Service may have on any cluster is about to be checked."""
        old = self.record.detour["spec"] if self.record.detour else self.live["spec"]
        new = service["spec"]
        return (
            is_bare_headless(old)
            and not is_bare_headless(new)
            and new.get("ipFamilyPolicy") == "RequireDualStack"
            and FAMILY_POLICY not in self.desired.fields
            and not covers(self.rules.cede, FAMILY_POLICY)
        )

    def _plan_with(self, desired: Desired) -> Plan:
        live, rules, note = self.live, self.rules, self.record.detour
        origin = detour.before_departure(live, note) if note else live
        target = lay_over(desired, origin, self.record, rules.cede)
        if FAMILY_POLICY not in self.desired.fields:
            target.declared.pop(FAMILY_POLICY, None)
        service = target.service
        immutable = detour.immutable_changes(origin, service)
        addresses.forgo(service["spec"], rules.forgo)
        if reason := target.refusal or incomplete(service["spec"]):
            return self._refuse(reason)

        record = _next_record(self.blank.name, self.desired, target, rules)
        record.adopted = is_adoption(live, self.stored, self.desired, rules)
        changes = tuple(changes_between(live, service))
        pending = tuple(map(spell, target.pending))
        if not changes and self.stored and record.says_the_same_as(self.stored):
            return Plan("unchanged", self.blank.namespace, self.blank.name, pending=pending)

        stop = detour.waypoint(origin, immutable[0])[0] if immutable else None
        consequences = tuple(consequences_of({**origin, "status": live.get("status")}, service, through=stop))
        consented = note["for"] if note else ()
        if not rules.allow_replace and (needed := [spell(p) for p in immutable if spell(p) not in consented]):
            reason = (
                f"{' and '.join(needed)} cannot be changed in one write, so the Service needs replacement; "
                f"declare the live value, or {rules.consent('allow_replace')}"
            )
            return self._refuse(reason, changes=changes, consequences=consequences)

        put(service, RECORD_PATH, record.encode())
        intent = Intent(service, frozenset(target.dropped))
        warnings = (*self.warnings, *self._headless_warning(service))
        done = Plan("update", self.blank.namespace, self.blank.name, changes, consequences, warnings, pending)
        if note or immutable:
            return self._next_leg(replace(done, action="replace"), intent, origin, record)
        return replace(done, request=patch_request(live, service), intent=intent)

    def _next_leg(self, replacement: Plan, intent: Intent, origin: Json, record: Record) -> Plan:
        if blocking := detour.immutable_changes(self.live, intent.service):
            stop = detour.waypoint(self.live, blocking[0])[1]
            note = detour.departure_note(origin, detour.immutable_changes(origin, intent.service) or blocking)
            kept = replace(record, declared=self.record.declared, ports=self.record.ports, detour=note)
            kept.accepted = accepted_signs(stop, self.rules)
            put(stop, RECORD_PATH, kept.encode())
            return replace(replacement, request=patch_request(self.live, stop), intent=replace(intent, leg="leave"))
        if awaits_cleanup(writable_copy(self.live)):
            return replace(replacement, intent=replace(intent, leg="wait"))
        request = patch_request(self.live, intent.service)
        return replace(replacement, request=request, intent=replace(intent, leg="arrive"))

    def _headless_warning(self, service: Json) -> list[str]:
        fields = self.desired.fields
        if not self.stored and TYPE in fields and CLUSTER_IP not in fields and dig(service, *CLUSTER_IP) == HEADLESS:
            return [
                "stays headless, since another writer set spec.clusterIP to None; to end that, declare it and drop it"
            ]
        return []
