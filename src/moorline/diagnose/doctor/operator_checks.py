"""Checks on Moorline's own resources, its operator and its webhook."""

import shlex
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from moorline.diagnose.doctor.context import CheckResult, Examination
from moorline.diagnose.doctor.findings import Fix
from moorline.diagnose.doctor.fixes import kubectl_patch
from moorline.diagnose.snapshot import OWN_KINDS, recorded_holders
from moorline.diagnose.traffic_path import TrafficPath
from moorline.engine.override.managed_fields import read_records
from moorline.engine.override.record import satisfies
from moorline.engine.override.service_view import ServiceView
from moorline.engine.service.diff import show_value
from moorline.engine.service.record import managing_resource
from moorline.engine.service.types import SERVICE, Service
from moorline.meta.humanize import some, span
from moorline.meta.kinds import LEASE, MANAGED_SERVICE, NAMESPACE, WEBHOOK_CONFIGURATION, Kind
from moorline.meta.names import fit_name
from moorline.meta.objects import condition, moment
from moorline.meta.paths import Json, format_path, get_nested
from moorline.meta.store import Key, key_of
from moorline.resources.catalog import Catalog, Query
from moorline.resources.override.selection import selects, target_of
from moorline.resources.shards import lease_name, shard_of

_UNREACHABLE = "WebhookUnreachable"
_FIND_PODS = "kubectl get pods -A -l app.kubernetes.io/name=moorline"


class Subject(NamedTuple):
    """What a finding is about."""

    kind: str
    key: Key
    holder: Json | None = None  # the resource, whose annotation can silence it


Results = Iterator[tuple[Subject, CheckResult]]


class Resource(NamedTuple):
    kind: Kind
    body: Json

    def __str__(self) -> str:
        return f"{self.kind.name}/{key_of(self.body)[1]}"

    @property
    def only_service(self) -> str | None:
        """The name of its Service, where its spec gives one."""
        spec = self.body.get("spec") or {}
        if self.kind != MANAGED_SERVICE:
            return get_nested(spec, "target", "name") or None
        return None if spec.get("perPod") else fit_name(spec.get("serviceName") or key_of(self.body)[1])

    @property
    def service_names(self) -> set[str]:
        """Of a ManagedService."""
        entries = get_nested(self.body, "status", "services") or ()
        return set(
            filter(None, (self.only_service, *(each.get("name") for each in entries if not each.get("orphaned"))))
        )

    @property
    def subject(self) -> Subject:
        key = key_of(self.body)
        if name := self.only_service:
            return Subject(SERVICE.name, (key[0], name), self.body)
        return Subject(self.kind.name, key, self.body)

    def to_look(self, advice: str) -> Fix:
        namespace, name = key_of(self.body)
        words = ["kubectl", "describe", self.kind.resource, name, *(["-n", namespace] if namespace else [])]
        return Fix(f"{advice}:", shlex.join(words))


class OperatorContext:
    """The deployed resources that bear on the Services which were asked about."""

    def __init__(self, run: Examination) -> None:
        self.run, self.snapshot = run, run.snapshot
        deployed = (
            Resource(kind, body)
            for kind, bodies in run.snapshot.resources.items()
            for key, body in sorted(bodies.items())
            if run.snapshot.is_deployed(kind.name, key)
        )
        self.resources = list(filter(self._is_in_scope, deployed))

    @cached_property
    def services(self) -> list[Service]:
        found = self.snapshot.services.items()
        return [
            each for key, each in found if self.run.scope.includes(key) and self.snapshot.is_deployed(SERVICE.name, key)
        ]

    @cached_property
    def catalog(self) -> Catalog:
        catalog = Catalog()
        catalog.fill(Query(SERVICE, None), self.snapshot.services.values())
        catalog.fill(Query(MANAGED_SERVICE, None), self.snapshot.resources[MANAGED_SERVICE].values())
        namespaces = ({"metadata": {"name": name, "labels": each}} for name, each in self.snapshot.namespaces.items())
        catalog.fill(Query(NAMESPACE, None), namespaces)
        return catalog

    def _is_in_scope(self, resource: Resource) -> bool:
        scope, namespace = self.run.scope, key_of(resource.body)[0]
        if namespace and scope.namespace not in (None, namespace):
            return False
        if scope.name is None and (namespace or scope.namespace is None):
            return True
        if resource.kind == MANAGED_SERVICE or resource.only_service:
            return scope.name in resource.service_names
        return any(self._bears_on(resource, each) for each in self.services if namespace in ("", key_of(each)[0]))

    def _bears_on(self, override: Resource, service: Service) -> bool:
        if any(f"{holder.kind}/{holder.name}" == str(override) for _, holder in recorded_holders(service)):
            return True
        is_reached = target_of(override.body).reaches(*key_of(service), self.catalog) is not False
        return is_reached and selects(override.body, service)

    @cached_property
    def live_leases(self) -> set[str]:
        return {key[1] for key, spec in self.snapshot.leases.items() if not self.why_not_held(key, spec)}

    def why_not_held(self, key: Key, spec: Json) -> str:
        snapshot = self.snapshot
        if not spec.get("holderIdentity"):
            return "was handed back by the last operator"
        now = snapshot.last_heartbeat if snapshot.is_from_files and snapshot.last_heartbeat else self.run.now
        silent = now - (moment(spec.get("renewTime")) or 0)
        is_held = key in snapshot.renewed_leases or silent <= (spec.get("leaseDurationSeconds") or 0)
        return "" if is_held else f"was last renewed {span(silent)} ago, by {spec['holderIdentity']}"


def resource_stalled(context: OperatorContext) -> Results:
    snapshot = context.snapshot
    is_used = any(managing_resource(each) or next(recorded_holders(each), None) for each in context.services)
    # Most dumps have none of these because the cluster has none.
    if not snapshot.is_from_files or (is_used and not context.resources):
        for kind in OWN_KINDS:
            if kind in snapshot.unread:
                context.run.lacks(kind)
    for resource in context.resources:
        stalled = condition(resource.body, "Stalled")
        if stalled.get("status") == "True" and stalled.get("reason") != _UNREACHABLE:
            message = f"{resource} is stalled, so what it declares may not be in force."
            fix = resource.to_look("Deal with the reason above. The resource's Events have more")
            yield resource.subject, CheckResult("error", message, [_said(resource, "Stalled")], fix)


def _said(resource: Resource, name: str) -> str:
    found = condition(resource.body, name)
    return f"{found.get('reason')}: {found.get('message')}"


def resource_not_ready(context: OperatorContext) -> Results:
    for resource in context.resources:
        metadata, ready = resource.body["metadata"], condition(resource.body, "Ready")
        seen = get_nested(resource.body, "status", "observedGeneration") or 0
        fix = resource.to_look("Check that the operator runs, and what the resource waits for")
        if condition(resource.body, "Stalled").get("status") == "True":
            continue
        evidence: list[str] = []
        if get_nested(resource.body, "spec", "suspend"):
            message, since = f"{resource} is suspended, so nothing keeps its Service.", None
            fix = Fix(
                "To resume it, run:", kubectl_patch(resource.kind, key_of(resource.body), {"spec": {"suspend": False}})
            )
        elif since := metadata.get("deletionTimestamp"):
            message = f"{resource} is being deleted, and waits for the operator."
        elif not ready and condition(resource.body, "Suspended"):
            message = f"The operator has not acted on the last edit of {resource}, which resumed it."
        elif not ready:
            message, since = f"No operator has acted on {resource}.", metadata.get("creationTimestamp")
        elif ready.get("status") != "True":
            if ready.get("reason") == "TargetNotFound":
                fix = resource.to_look("Check the target's name, and that the override is in its Service's namespace")
            message, evidence, since = (
                f"{resource} is not ready.",
                [_said(resource, "Ready")],
                ready.get("lastTransitionTime"),
            )
        elif seen < (metadata.get("generation") or 0):
            message = f"The operator has not acted on the last edit of {resource}."
        else:
            continue
        is_overdue = context.run.is_overdue(since)
        evidence += [f"for {span(context.run.seconds_since(since) or 0)}"] * is_overdue
        yield resource.subject, CheckResult("warning" if is_overdue else "info", message, evidence, fix)


def declaration_not_in_force(context: OperatorContext) -> Results:
    """A status changes only while the operator runs, and a tenant cannot see whether it does."""
    snapshot = context.snapshot
    for resource in context.resources:
        if condition(resource.body, "Ready").get("status") != "True" or not (name := resource.only_service):
            continue
        key = (key_of(resource.body)[0], name)
        if key in snapshot.services:
            evidence = list(_undone_pins(resource, snapshot.services[key])) if resource.kind != MANAGED_SERVICE else []
        else:
            is_gone = (
                resource.kind == MANAGED_SERVICE
                and snapshot.knows_service(key)
                and not snapshot.is_unreadable(SERVICE, key)
            )
            evidence = ["the Service does not exist"] * is_gone
        if evidence:
            message = f"{resource} says that it is ready, but the Service is not as it declares."
            yield (
                resource.subject,
                CheckResult("error", message, evidence, resource.to_look("Check that the operator runs")),
            )


def _undone_pins(override: Resource, service: Service) -> Iterator[str]:
    record = read_records(service).get(str(override))
    for entry in get_nested(override.body, "status", "targets") or () if record is None else ():
        if entry.get("pinned") and entry.get("uid") not in (None, service["metadata"].get("uid")):
            yield "the Service has been made anew, without the pins"
    if record is None or record.is_default:
        return
    view = ServiceView(service, record.pins)
    for path in sorted(record.pinned & record.pins.keys()):
        actual, applied = view.get(path), record.pins[path].applied
        # The server fills in its default for a field that is pinned to be unset.
        if applied and applied[-1] and not any(satisfies(path, actual, each) for each in applied):
            yield f"{format_path(path)} is {show_value(actual)}, and the pin is {show_value(applied[-1])}"


def operator_not_running(context: OperatorContext) -> Results:
    managers = (managing_resource(each) for each in context.services)
    upstream = sorted({str(each) for each in managers if each and each.kind != MANAGED_SERVICE.name})
    if not (context.resources or upstream) or context.run.lacks(LEASE):
        return
    # The shard of another operator's resource is not known, so any Lease will do for those.
    waiting: dict[str | None, list[str]] = {None: upstream} if upstream and not context.live_leases else {}
    possible: dict[str | None, set[str]] = {}
    for resource in context.resources:
        shard = shard_of(resource.body)
        names = {lease_name(None, shard), lease_name(key_of(resource.body)[0], shard)}
        if names.isdisjoint(context.live_leases):
            waiting.setdefault(shard, []).append(str(resource))
            possible.setdefault(shard, set()).update(names)
    for shard, subjects in waiting.items():
        wanted = lease_name(None, shard)
        leases = {key: spec for key, spec in context.snapshot.leases.items() if key[1] in possible.get(shard, {wanted})}
        evidence = [f"Lease {key[0]}/{key[1]} {context.why_not_held(key, spec)}" for key, spec in leases.items()]
        result = CheckResult(
            "error",
            f"No Moorline operator{f' for shard {shard}' if shard else ''} is running, so edits, repairs and failovers "
            "do not arrive, and a status that says Ready may be out of date.",
            [*(evidence or [f"there is no Lease {wanted}"]), f"it is needed by {some(subjects)}"],
            Fix("Start the operator, or find out why its pods do not run:", _FIND_PODS),
        )
        yield Subject(LEASE.name, next(iter(leases), ("", wanted))), result


def webhook_unreachable(context: OperatorContext) -> Results:
    overrides = [each for each in context.resources if each.kind != MANAGED_SERVICE]
    if not overrides:
        return
    message = (
        "The API server cannot reach Moorline's webhook. Until it can, owners' writes can undo pins, "
        "and those that would lose an address or widen access are refused."
    )
    if stalled := [each for each in overrides if condition(each.body, "Stalled").get("reason") == _UNREACHABLE]:
        evidence = [_said(stalled[0], "Stalled"), f"stalled by it: {some(list(map(str, stalled)))}"]
        fix = stalled[0].to_look("Let the control plane reach the webhook's port")
        yield stalled[0].subject, CheckResult("error", message, evidence, fix)
    elif not context.run.lacks(WEBHOOK_CONFIGURATION):
        for name, address in context.snapshot.own_webhooks.items():
            if why := _why_unreachable(context, address):
                fix = Fix("Start the operator, or find out why its pods are not ready:", _FIND_PODS)
                yield Subject(WEBHOOK_CONFIGURATION.name, ("", name)), CheckResult("error", message, [why], fix)


def _why_unreachable(context: OperatorContext, address: Json) -> str | None:
    snapshot = context.snapshot
    if named := address.get("service"):
        key = (named.get("namespace", ""), named.get("name", ""))
        if key in snapshot.services and TrafficPath(snapshot.services[key], snapshot).addresses.is_dead:
            return f"its Service {key[0]}/{key[1]} has no live endpoint"
        if key not in snapshot.services and snapshot.knows_service(key):
            return f"its Service {key[0]}/{key[1]} does not exist"
    # A replica that could answer would have taken the Lease.
    return (
        "it is registered, and no operator is running"
        if snapshot.knows(LEASE, "") and not context.live_leases
        else None
    )
