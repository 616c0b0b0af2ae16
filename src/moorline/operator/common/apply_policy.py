"""Whether a managed Service is written now, and what the outcome means for its resource. No I/O."""

import json
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from moorline.engine.compose.layer import port_values
from moorline.engine.plan.model import Plan
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.pins import PinnedField
from moorline.engine.plan.planner import make_plan
from moorline.engine.service.fields import SELECTOR, exposes_further, type_of
from moorline.engine.service.record import FOLLOW_LAYER, ManagedBy, managing_resource
from moorline.engine.service.types import Service, ServiceSpec
from moorline.executor.results import AwaitingCleanup, NotAsDeclared, Refused, ReplacementFailed, ReplacementInterrupted
from moorline.kube.clock import Clock
from moorline.meta.errors import MoorlineError
from moorline.meta.kinds import MANAGED_SERVICE, Kind
from moorline.meta.names import stable_hash
from moorline.meta.patches import FIELD_MANAGER
from moorline.meta.paths import Json, KubeObject, get_nested, set_nested
from moorline.meta.store import Key, key_of
from moorline.operator.common.fight_backoff import FightBackoff
from moorline.operator.common.rejection_backoff import RejectionBackoff
from moorline.operator.common.waits import (
    awaiting_address,
    awaiting_cleanup,
    awaiting_deletion,
    awaiting_replacement,
    kept_balancer_note,
)
from moorline.operator.runtime.conditions import ReconcileResult
from moorline.operator.runtime.errors import NotLeading
from moorline.operator.runtime.metrics import Metrics
from moorline.resources.moves import ServiceRequest

_MOST_DELETED = 10_000
# Each try at a replacement can stop traffic, and some 500s never end.
_REPLACEMENT_TRIES = 3
_FIGHT_HINT = "stop that writer, or declare its value"
_FIGHT_HINTS = {MANAGED_SERVICE: "stop that writer, declare its value, or list the path in spec.cede"}


@dataclass(frozen=True, slots=True)
class ApplyResult:
    """What came of applying one Service."""

    result: ReconcileResult
    service: Service | None  # as it is now
    changed: tuple[str, ...] = ()  # the paths that this reconcile wrote
    # Identifies a declaration whose replacement was rolled back. Store it, and pass it to the next `apply`.
    failed_replacement: str | None = None


@dataclass(frozen=True, slots=True)
class Skip:
    """Write nothing: the Service is as declared, or the write is refused or has to wait."""

    applied: ApplyResult


@dataclass(frozen=True, slots=True)
class Write:
    """Write the Service now."""

    key: Key
    declaration: str  # a hash
    is_repair: bool  # the declaration is the same as before, so someone else changed the Service
    needs_fresh_declaration: bool  # a stale one would revert the Service, or bring a deleted one back
    begins_replacement: bool = False
    own_declaration: str = ""  # a hash that leaves out what the followed Service gives
    plan: Plan | None = None
    needs_latest_pins: bool = False  # it drops a value or exposes the Service, which a new pin may make up for


class ApplyPolicy:
    """Decides from a Service's plan, and from what has happened to that Service so far."""

    def __init__(self, clock: Clock, metrics: Metrics, *, allow_external_ips: bool) -> None:
        self._allow_external_ips = allow_external_ips
        self._fights = FightBackoff(metrics, clock, FIELD_MANAGER, _FIGHT_HINT)
        self._rejections, self._selector_rejections = RejectionBackoff(clock), RejectionBackoff(clock)
        self._deleted: OrderedDict[Key, tuple[ManagedBy, ServiceSpec]] = OrderedDict()
        self._interruptions: dict[Key, int] = {}

    def on_service_change(self, old: Service | None, new: Service | None) -> None:
        self._fights.observe(old, new)
        if old and new is None:
            self._forget_failures(key_of(old))
            if managed_by := managing_resource(old):
                self._deleted[key_of(old)] = managed_by, old["spec"]
                if len(self._deleted) > _MOST_DELETED:
                    self._deleted.popitem(last=False)
        elif new and self._deleted:
            self._deleted.pop(key_of(new), None)

    def note_own_delete(self, service: Service) -> None:
        """Its allocations are not requested again."""
        self._deleted.pop(key_of(service), None)

    def plan_options(self, request: ServiceRequest, previous_spec: ServiceSpec | None = None) -> PlanOptions:
        """A spec seen at the Service's deletion is newer than `previous_spec`, which comes from a status."""
        deleted = self._deleted.get((request.desired.namespace, request.desired.name))
        if deleted and deleted[0] == request.options.managed_by:
            previous_spec = deleted[1]
        return replace(request.options, allow_external_ips=self._allow_external_ips, previous_spec=previous_spec)

    def decide(
        self,
        kind: Kind,
        request: ServiceRequest,
        options: PlanOptions,
        failed_replacement: str | None = None,
        owner: KubeObject | None = None,
    ) -> Skip | Write:
        desired, live = request.desired, request.live
        key, plan = (desired.namespace, desired.name), make_plan(desired, live, options)
        if plan.action == "refused":
            # The followed Service's ports can make a plan invalid for a while, and that is no new declaration.
            kept = _still_failed(request, owner, failed_replacement) if plan.refusal == "invalid" else None
            return Skip(ApplyResult(_refused(plan, live), live, failed_replacement=kept))

        declaration = declaration_of(request)
        is_redeclared = self._fights.declare(key, declaration, _FIGHT_HINTS.get(kind))
        if plan.action == "unchanged":
            self._forget_failures(key)
            return Skip(ApplyResult(self.result_when_applied(key, live, declaration, plan.pinned), live))
        begins_replacement = plan.action == "replace" and plan.intent is not None and plan.intent.phase == "begin"
        if begins_replacement and (failed := _still_failed(request, owner, failed_replacement)):
            message = (
                f"service/{key[1]}: its replacement failed and was rolled back; change the declaration to try again"
            )
            result = self._rejections.last(key) or ReconcileResult("stalled", "ReplacementFailed", message)
            return Skip(ApplyResult(result, live, failed_replacement=failed))
        if delayed := self._rejections.delay(key, declaration, live) or (self._fights.delay(key) if live else None):
            return Skip(ApplyResult(delayed, live))
        # After a scale-down, nothing on record says that a pod's Service was deleted on purpose.
        needs_fresh = bool(live or options.previous_spec or get_nested(owner, "spec", "perPod"))
        is_repair = is_redeclared and bool(live)
        own = _own_declaration(request, owner) if get_nested(owner, "spec", "follow") else declaration
        return Write(
            key, declaration, is_repair, needs_fresh, begins_replacement, own, plan, _needs_latest_pins(plan, live)
        )

    def decide_selector(self, kind: Kind, request: ServiceRequest, live: Service) -> Skip | Write:
        """For a write of the followed selector alone, which is held back as any other is."""
        key, declaration = key_of(live), declaration_of(request)
        is_redeclared = self._fights.declare(key, declaration, _FIGHT_HINTS.get(kind))
        if delayed := self._selector_rejections.delay(key, declaration, live) or self._fights.delay(key):
            return Skip(ApplyResult(delayed, live))
        return Write(key, declaration, is_redeclared, needs_fresh_declaration=True)

    def after_selector_failure(self, write: Write, live: Service, error: MoorlineError) -> ReconcileResult:
        return self._selector_rejections.note(write.key, write.declaration, live, "Rejected", error)

    def note_write(self, write: Write) -> None:
        """Call it just before the write is sent."""
        if write.is_repair:
            self._fights.note_repair(write.key)

    def result_when_applied(
        self, key: Key, service: Service | None, declaration: str = "", pinned: Sequence[PinnedField] = ()
    ) -> ReconcileResult:
        if fight := self._fights.fight(key):
            return fight
        if service and (waiting := awaiting_address(service, declaration) or awaiting_cleanup(service)):
            return waiting
        message = f"service/{key[1]} is as declared{_but_for(pinned)}{kept_balancer_note(service)}"
        return ReconcileResult("ready", "AsDeclared", message)

    def after_failure(self, write: Write, live: Service | None, error: MoorlineError) -> ApplyResult:
        """Raises the error again if the work queue should retry it."""
        key = write.key
        if isinstance(error, AwaitingCleanup):
            return ApplyResult(awaiting_replacement(key[1], is_new=write.begins_replacement), live)
        if isinstance(error, Refused):
            return ApplyResult(_refused(error.plan, live), live)
        if isinstance(error, ReplacementInterrupted):
            self._interruptions[key] = tries = self._interruptions.get(key, 0) + 1
            error.retryable = tries % _REPLACEMENT_TRIES != 0
        if error.retryable or isinstance(error, NotLeading):
            if isinstance(error, ReplacementFailed):
                error.args = (f"service/{key[1]}: {error}",)
            raise error
        if isinstance(error, ReplacementFailed):
            result = self._rejections.note(key, write.declaration, live, "ReplacementFailed", error)
            return ApplyResult(result, live, failed_replacement=write.own_declaration)
        reason = "ChangedByAdmission" if isinstance(error, NotAsDeclared) else "Rejected"
        return ApplyResult(self._rejections.note(key, write.declaration, live, reason, error), live)

    def _forget_failures(self, key: Key) -> None:
        self._rejections.forget(key)
        self._selector_rejections.forget(key)
        self._interruptions.pop(key, None)


def _needs_latest_pins(plan: Plan, live: Service | None) -> bool:
    assert plan.intent is not None
    was = type_of(live["spec"]) if live else None
    return bool(plan.intent.dropped) or exposes_further(type_of(plan.intent.service["spec"]), was)


def _but_for(pinned: Sequence[PinnedField]) -> str:
    paths: dict[str, list[str]] = {}
    for each in pinned:
        paths.setdefault(each.override, []).append(each.path)
    pins = " and ".join(f"{override} pins {', '.join(its)}" for override, its in paths.items())
    return pins and f", except that {pins}"


def declaration_of(request: ServiceRequest) -> str:
    return _hash(request.desired.service, request.options.cede)


def _hash(*parts: object) -> str:
    return stable_hash(json.dumps(parts, sort_keys=True), 16)


def _own_declaration(request: ServiceRequest, owner: KubeObject | None) -> str:
    """Without the followed selector and ports, so that a failover does not try a failed replacement again."""
    if not (follow := get_nested(owner, "spec", "follow")):
        return declaration_of(request)
    desired = request.desired
    fields = {path: entry for path, entry in desired.fields.items() if entry.layer.name != FOLLOW_LAYER}
    own = ({name: entry for name, entry in port.items() if entry.layer.name != FOLLOW_LAYER} for port in desired.ports)
    # Sorted, since the followed Service gives them their order.
    ports = sorted(json.dumps(port_values(port), sort_keys=True) for port in own if port)
    taken = follow, get_nested(owner, "spec", "followPorts"), desired.deleted_ports
    return _hash(replace(desired, fields=fields, ports=[]).service, ports, taken, request.options.cede)


def _still_failed(request: ServiceRequest, owner: KubeObject | None, stored: str | None) -> str | None:
    """The hash to store, if `stored` is that of this declaration."""
    if not stored:
        return None
    # An earlier release hashed the followed values too. Its hash stays while it fits, so an upgrade writes no status.
    if stored in (own := _own_declaration(request, owner), declaration_of(request)):
        return stored
    declared = request.desired.fields.get(SELECTOR)
    if not (declared and declared.layer.name == FOLLOW_LAYER):
        return None
    before_failover: Json = request.desired.service
    set_nested(before_failover, SELECTOR, get_nested(request.live, *SELECTOR))
    return own if stored == _hash(before_failover, request.options.cede) else None


def _refused(plan: Plan, live: Service | None) -> ReconcileResult:
    message = "; ".join((f"service/{plan.name}: {plan.reason}", *plan.consequences))
    if plan.refusal == "external-ips":
        return ReconcileResult("stalled", "ExternalIPsNotAllowed", message)
    if live and get_nested(live, "metadata", "deletionTimestamp"):
        return awaiting_deletion(live)
    return ReconcileResult("stalled", "NeedsReplacement" if plan.refusal == "needs-replacement" else "Refused", message)
