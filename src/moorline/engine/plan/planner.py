"""Desired against live: the decision, made locally and with no request."""

from collections.abc import Sequence
from dataclasses import replace

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.validate import incomplete
from moorline.engine.plan import replacement
from moorline.engine.plan.model import Intent, Plan, create_request, delete_request, patch_request
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.pinned_merge import declared_in
from moorline.engine.plan.pins import Pinned
from moorline.engine.plan.three_way import three_way_merge
from moorline.engine.plan.update import UpdatePlanner, next_record
from moorline.engine.service import allocations
from moorline.engine.service.consequences import assess
from moorline.engine.service.diff import changes_between
from moorline.engine.service.fields import EXTERNAL_IPS, parse_patterns
from moorline.engine.service.record import RECORD_PATH, Record, read_record
from moorline.engine.service.types import Allocation, Service
from moorline.engine.service.warnings import change_warnings
from moorline.meta.errors import InvalidInput, Problem
from moorline.meta.paths import Path, covers, get_nested, set_nested

EXTERNAL_IPS_REFUSAL = (
    "spec.externalIPs: refused, because external IPs can capture other tenants' traffic; "
    "remove them, or start the operator with --allow-external-ips"
)


def ceded_paths(texts: Sequence[str]) -> tuple[Path, ...]:
    try:
        return parse_patterns([texts] if isinstance(texts, str) else texts)
    except ValueError as error:
        raise InvalidInput([Problem(str(error), "cede")]) from None


def make_plan(desired: Desired, live: Service | None, options: PlanOptions) -> Plan:
    namespace = desired.namespace or get_nested(live, "metadata", "namespace") or "default"
    name = desired.name or get_nested(live, "metadata", "name")
    if not name:
        raise InvalidInput([Problem("is missing; give the Service a name", "metadata.name")])
    blank = Plan("refused", namespace, name)
    if not options.allow_external_ips and EXTERNAL_IPS in desired.fields:
        return replace(blank, reason=EXTERNAL_IPS_REFUSAL, refusal="external-ips")
    if live is None:
        return _plan_create(blank, desired, options)
    if not _is_stored_json(live, namespace, name):
        message = f"must be service/{name} of namespace {namespace} as the API server's JSON (camelCase), or None"
        raise InvalidInput([Problem(message, "live")])
    return UpdatePlanner(blank, desired, live, options).plan()


def _is_stored_json(live: Service, namespace: str, name: str) -> bool:
    """A typed client's `to_dict()` has snake_case keys, and would read as a Service with no allocations."""
    metadata = live.get("metadata")
    return (
        isinstance(metadata, dict)
        and isinstance(live.get("spec"), dict)
        and (metadata.get("name"), metadata.get("namespace", namespace)) == (name, namespace)
        and "resource_version" not in metadata
    )


def plan_delete(live: Service) -> Plan:
    metadata = live["metadata"]
    deletion = Plan("delete", metadata["namespace"], metadata["name"], request=delete_request(live))
    return deletion.with_assessment(assess(live, None))


def plan_rollback(live: Service, unavailable: frozenset[Allocation] = frozenset()) -> Plan:
    """The write that rolls a replacement back. The Service's record must hold a checkpoint."""
    record = read_record(live)
    assert record is not None and record.checkpoint is not None
    service = replacement.before_replacement(live, record.checkpoint)
    allocations.drop_allocations(service["spec"], unavailable)
    set_nested(service, RECORD_PATH, replace(record, checkpoint=None).encode())
    changes, metadata = tuple(changes_between(live, service)), live["metadata"]
    request = patch_request(live, service)
    return Plan("update", metadata["namespace"], metadata["name"], changes, request=request, intent=Intent(service))


def _plan_create(blank: Plan, desired: Desired, options: PlanOptions) -> Plan:
    # A ceded field still gets its first value, since there is nobody to leave it to yet.
    merged = three_way_merge(desired, {}, Record())
    if reason := incomplete(merged.service["spec"]):
        return replace(blank, reason=reason, refusal="invalid")
    merged.declared = {path: layer for path, layer in merged.declared.items() if not covers(options.cede, path)}
    set_nested(
        merged.service,
        RECORD_PATH,
        (desired.copied_record or next_record(blank.name, desired, merged, options)).encode(),
    )
    # After the record, by which a pin knows a follower.
    pins, where = options.pins, (blank.namespace, blank.name)
    pinned = (pins and pins.over_create(*where, merged.service, declared_in(merged), options)) or Pinned(merged.service)
    merged.service, spec = pinned.service, pinned.service["spec"]
    changes = tuple(changes_between({}, merged.service))
    assessment, warnings = assess(None, merged.service), change_warnings(None, merged.service)
    if options.previous_spec:
        allocations.reclaim(spec, options.previous_spec, options.unavailable | options.taken_pins)
    deferred = allocations.defer_shared_node_ports(spec)
    request = create_request(blank.namespace, blank.name, merged.service, pinned.managed_fields)
    return Plan(
        "create",
        blank.namespace,
        blank.name,
        changes,
        warnings=(*warnings, *pinned.warnings),
        request=request,
        intent=Intent(
            merged.service, deferred_node_ports=deferred, holders=pinned.holders, unheld_pins=pinned.problems
        ),
        pinned=pinned.fields,
    ).with_assessment(assessment)
