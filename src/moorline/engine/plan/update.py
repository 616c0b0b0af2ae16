"""The plan for a Service that exists."""

from dataclasses import replace

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.layer import port_values
from moorline.engine.compose.validate import changed_role, incomplete
from moorline.engine.plan import replacement
from moorline.engine.plan.at_rest import declared_if_live
from moorline.engine.plan.model import Intent, Plan, RefusalCode, patch_request
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.ownership import accepted_markers, is_adoption, ownership_conflict
from moorline.engine.plan.pinned_merge import declared_in, merge_with_pins, pin_in_the_way
from moorline.engine.plan.pins import Pinned
from moorline.engine.plan.three_way import Merged, three_way_merge
from moorline.engine.service import allocations, ports
from moorline.engine.service.consequences import assess
from moorline.engine.service.diff import changes_between
from moorline.engine.service.fields import (
    BALANCER_CLASS,
    CLUSTER_IP,
    EXTERNAL_NAME,
    EXTERNAL_POLICY,
    FAMILIES,
    FAMILY_POLICY,
    HEADLESS,
    POLICY_FOR_EXTERNAL_IPS_SINCE,
    TYPE,
    is_bare_headless,
    type_of,
)
from moorline.engine.service.normalize import awaits_cleanup, writable_copy
from moorline.engine.service.record import (
    APPLY,
    RECORD_PATH,
    Checkpoint,
    DamagedRecord,
    NewerRecord,
    Record,
    kubectl_record,
    port_identity,
    read_record,
)
from moorline.engine.service.types import Service, ServiceSpec
from moorline.engine.service.warnings import change_warnings
from moorline.meta.kinds import MANAGED_SERVICE
from moorline.meta.paths import PORTS, Path, covers, format_path, get_nested, set_nested

_MAY_NARROW = "on a single-stack cluster, the server also needs the undeclared second IP family given up"
_NARROWED = "on this single-stack cluster, the undeclared spec.ipFamilies and spec.ipFamilyPolicy had to follow"
_IN_PROGRESS = "has a replacement in progress, and may serve no traffic until an apply succeeds"


def next_record(name: str, desired: Desired, merged: Merged, options: PlanOptions) -> Record:
    identities = [
        port_identity(port.get("name"), *ports.key(port))
        for port in map(port_values, desired.ports)
        if not covers(options.cede, (*PORTS, ports.label(port)))
    ]
    return Record(name, options.managed_by, merged.declared, identities, accepted_markers(merged.service, options))


class UpdatePlanner:
    """Plans one existing Service. `blank` is an empty Plan with its name."""

    def __init__(self, blank: Plan, desired: Desired, live: Service, options: PlanOptions) -> None:
        self.blank, self.desired, self.live, self.options = blank, desired, live, options
        self.warnings: list[str] = []
        self.stored: Record | None = None
        self.record = Record()  # what counts as declared before
        self.checkpoint: Checkpoint | None = None  # of a replacement in progress
        self.origin = live  # the Service with that replacement rolled back
        self.pinned = Pinned(live)

    def plan(self) -> Plan:
        if reason := self._read_record():
            return self._refuse("newer-record", reason)
        if self.options.deferred_node_ports and self.desired.copied_record:
            return self._add_deferred_node_ports()
        if self._is_already_restored():
            return replace(self.blank, action="unchanged")
        if reason := ownership_conflict(self.live, self.stored, self.desired, self.options):
            return self._refuse("not-ours", reason)
        if get_nested(self.live, "metadata", "deletionTimestamp"):
            held_by = ", ".join(self.live["metadata"].get("finalizers", ())) or "its deletion to end"
            return self._refuse("terminating", f"is being deleted, and waits for {held_by}; try again once it has gone")
        if self._is_at_rest():
            return Plan("unchanged", self.blank.namespace, self.blank.name)
        if self.record.checkpoint and replacement.is_in_progress(self.live, self.record.checkpoint):
            self.checkpoint = self.record.checkpoint
            self.origin = replacement.before_replacement(self.live, self.checkpoint)
        merged, pinned = merge_with_pins(self.desired, self.live, self.origin, self.record, self.options)
        service, self.pinned = merged.service, pinned or self.pinned
        self._set_deferred_node_ports(service)
        if merged.pending and (self.checkpoint or replacement.immutable_changes(self.origin, service)):
            merged.release_pending()  # a replacement itself waits for the cloud
        if reason := (
            merged.refusal
            or self._fit_older_server(service)
            or self._clear_placeholder(service)
            or incomplete(service["spec"])
            or changed_role(self.origin["spec"], service["spec"])
        ):
            return self._refuse("invalid", f"{reason}; the Service {_IN_PROGRESS}" if self.checkpoint else reason)

        fallback = None
        for spec in reversed(self._single_stack_variants(service["spec"])):
            narrowed = self._plan_for(replace(merged, service=writable_copy(service | {"spec": spec})))
            if narrowed.intent:
                fallback = replace(narrowed, fallback=fallback, warnings=(*narrowed.warnings, _NARROWED))
        if fallback and is_bare_headless(self.origin["spec"]) and len(service["spec"]["ipFamilies"]) > 1:
            self.warnings.append(_MAY_NARROW)
        first = self._plan_for(merged)
        return replace(first, fallback=fallback) if fallback and first.intent else first

    def _is_at_rest(self) -> bool:
        """Whether there is plainly nothing to set, to remove or to record. False leaves the decision to the merge."""
        live, options, stored, pins = self.live, self.options, self.stored, self.options.pins
        if stored is not self.record or options.cede or options.deferred_node_ports or options.unavailable:
            return False
        if options.server or (declared := declared_if_live(self.desired, live)) is None:
            return False
        merged = Merged(live, declared)
        if not self._next_record(merged).says_the_same_as(self.record):
            return False
        return not pins or not (
            pins.without_pins(live, live) or pins.over_update(live, live, live, declared_in(merged), options)
        )

    def _next_record(self, merged: Merged) -> Record:
        record = next_record(self.blank.name, self.desired, merged, self.options)
        record.adopted = is_adoption(self.live, self.stored, self.desired, self.options)
        return record

    def _refuse(self, code: RefusalCode, reason: str) -> Plan:
        return replace(self.blank, reason=reason, refusal=code, warnings=tuple(self.warnings))

    def _set_deferred_node_ports(self, service: Service) -> None:
        for port in service["spec"].get("ports", ()) if self.options.deferred_node_ports else ():
            if number := self.options.deferred_node_ports.get(ports.label(port)):
                port["nodePort"] = number

    def _add_deferred_node_ports(self) -> Plan:
        """Completes the create of a restored Service, and leaves the operator's record as it is."""
        self._set_deferred_node_ports(service := writable_copy(self.live))
        changes, request = tuple(changes_between(self.live, service)), patch_request(self.live, service)
        return replace(self.blank, action="update", changes=changes, request=request, intent=Intent(service))

    def _is_already_restored(self) -> bool:
        """Whether a dump of a Service that the operator manages asks for nothing that the live one lacks."""
        copied = self.desired.copied_record
        if not (copied and self.stored and copied.managed_by == self.stored.managed_by):
            return False
        return not changes_between(self.live, three_way_merge(self.desired, self.live, Record()).service)

    def _read_record(self) -> str | None:
        try:
            self.stored = read_record(self.live)
            if self.stored is None:
                self.record = (self.options.managed_by == APPLY and kubectl_record(self.live)) or Record()
            elif self.options.wrote(self.stored) or self.options.managed_by == APPLY or self.options.known_as_ours:
                self.record = self.stored
            else:
                # An adopting template may be partial, so the last manager's fields are not dropped.
                self.record = Record(checkpoint=self.stored.checkpoint)
        except NewerRecord as error:
            return str(error)
        except DamagedRecord as error:
            self.warnings.append(f"{error}, so nothing is removed on its account; the next write makes a new record")
        return None

    def _fit_older_server(self, service: Service) -> str | None:
        """Such a server drops the policy when a Service becomes a ClusterIP. Returns a refusal if it is declared."""
        server = self.options.server
        if server is None or server >= POLICY_FOR_EXTERNAL_IPS_SINCE or type_of(service["spec"]) != "ClusterIP":
            return None
        if EXTERNAL_POLICY in self.desired.fields and not covers(self.options.cede, EXTERNAL_POLICY):
            return (
                "spec.externalTrafficPolicy: on type ClusterIP it needs Kubernetes {}.{}, and this server is {}.{}; "
                "remove it, or upgrade"
            ).format(*POLICY_FOR_EXTERNAL_IPS_SINCE, *server)
        set_nested(service, EXTERNAL_POLICY, None)
        return None

    def _clear_placeholder(self, service: Service) -> str | None:
        """A replacement's placeholder that outlived its checkpoint. Returns a refusal if it is still in use."""
        if get_nested(service, *EXTERNAL_NAME) != replacement.NOWHERE or EXTERNAL_NAME in self.desired.fields:
            return None
        if type_of(service["spec"]) == "ExternalName":
            return "has a replacement in progress, and its record is lost; declare spec.type to bring it back"
        set_nested(service, EXTERNAL_NAME, None)
        return None

    def _single_stack_variants(self, spec: ServiceSpec) -> list[ServiceSpec]:
        """A bare headless Service may have families that the cluster lacks.

        Under PreferDualStack it keeps them when it gains a selector, until one of its address fields changes.
        """
        old = self.origin["spec"]
        if old.get("clusterIP") != HEADLESS or is_bare_headless(spec):
            return []
        if not is_bare_headless(old) and all(
            old.get(p[1]) == spec.get(p[1]) for p in (CLUSTER_IP, FAMILIES, FAMILY_POLICY)
        ):
            return []
        if covers(self.options.cede, FAMILY_POLICY) or covers(self.options.cede, FAMILIES):
            return []
        return allocations.single_stack_variants(
            spec, {path: entry.value for path, entry in self.desired.fields.items()}
        )

    def _plan_for(self, merged: Merged) -> Plan:
        live, options, origin, service = self.live, self.options, self.origin, merged.service
        immutable = replacement.immutable_changes(origin, service)
        allocations.drop_allocations(service["spec"], options.unavailable)
        record = self._next_record(merged)
        changes = tuple(changes_between(live, service))
        pending = tuple(map(format_path, merged.pending))
        pinned = self.pinned
        blank = Plan("unchanged", self.blank.namespace, self.blank.name, pending=pending, pinned=pinned.fields)
        if not (changes or pinned.managed_fields) and self.stored and record.says_the_same_as(self.stored):
            return blank

        intermediate = replacement.intermediate_state(origin, immutable[0])[0] if immutable else None
        assessment = assess(
            live | {"metadata": live["metadata"] | origin["metadata"], "spec": origin["spec"]},
            service,
            through=intermediate,
        )
        if immutable and not self.checkpoint and (obstacle := self._pin_in_the_way(immutable[0])):
            reason = (
                f"{' and '.join(map(format_path, immutable))} cannot be changed in one write, and {obstacle}; "
                "declare the live value, or remove that pin first"
            )
            return replace(self._refuse("invalid", reason), changes=changes).with_assessment(assessment)
        if BALANCER_CLASS in immutable and not self.checkpoint:
            self.warnings.append(self._how_to_change_class())
        allowed = self.checkpoint["for"] if self.checkpoint else ()
        if not options.allow_replace and (
            needed := [format_path(p) for p in immutable if format_path(p) not in allowed]
        ):
            reason = (
                f"{' and '.join(needed)} cannot be changed in one write, so the Service needs replacement; "
                f"declare the live value, or {options.how_to_allow('allow_replace')}"
            )
            return replace(self._refuse("needs-replacement", reason), changes=changes).with_assessment(assessment)

        set_nested(service, RECORD_PATH, record.encode())
        entries = options.pins.tidied(live, pinned.managed_fields) if options.pins else None
        intent = Intent(
            service,
            frozenset(merged.dropped),
            holders=pinned.holders,
            managed_fields=entries,
            record_first=pinned.record_first,
        )
        warnings = (*self.warnings, *self._headless_warning(service), *change_warnings(live, service), *pinned.warnings)
        done = replace(blank, action="update", changes=changes, warnings=warnings).with_assessment(assessment)
        if self.checkpoint or immutable:
            return self._next_phase(replace(done, action="replace"), intent, record)
        return replace(done, request=patch_request(live, service, entries), intent=intent)

    def _pin_in_the_way(self, immutable: Path) -> str | None:
        return pin_in_the_way(self.pinned, self.origin, replacement.intermediate_state(self.origin, immutable)[1])

    def _how_to_change_class(self) -> str:
        if self.options.managed_by.kind == MANAGED_SERVICE.name:
            how = "change spec.serviceName together with the class; the old Service stays until the new one serves"
        else:
            how = "declare the new class under a new name, and remove the old Service once its clients have moved"
        return f"replacing the load balancer interrupts its traffic. To avoid that, {how}"

    def _next_phase(self, plan: Plan, intent: Intent, record: Record) -> Plan:
        if blocking := replacement.immutable_changes(self.live, intent.service):
            intermediate = replacement.intermediate_state(self.live, blocking[0])[1]
            freed = dict.fromkeys([*blocking, *replacement.immutable_changes(self.origin, intent.service)])
            checkpoint = replacement.make_checkpoint(self.origin, list(freed))
            kept = replace(record, declared=self.record.declared, ports=self.record.ports, checkpoint=checkpoint)
            kept.accepted = accepted_markers(intermediate, self.options)
            set_nested(intermediate, RECORD_PATH, kept.encode())
            return replace(plan, request=patch_request(self.live, intermediate), intent=replace(intent, phase="begin"))
        if awaits_cleanup(self.live):
            return replace(plan, intent=replace(intent, phase="wait"))
        request = patch_request(self.live, intent.service, intent.managed_fields)
        return replace(plan, request=request, intent=replace(intent, phase="finish"))

    def _headless_warning(self, service: Service) -> list[str]:
        fields = self.desired.fields
        if (
            not self.stored
            and TYPE in fields
            and CLUSTER_IP not in fields
            and get_nested(service, *CLUSTER_IP) == HEADLESS
        ):
            return [
                "stays headless, since another writer set spec.clusterIP to None; to end that, declare it and drop it"
            ]
        return []
