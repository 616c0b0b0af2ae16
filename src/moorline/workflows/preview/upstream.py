"""How `diff` and `apply` treat the Services of other operators' resources, where that differs from the rest."""

from collections.abc import Mapping
from dataclasses import replace

from moorline.engine.compose.desired import Desired
from moorline.engine.plan.model import Plan
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.ownership import ownership_conflict
from moorline.engine.plan.planner import plan_delete
from moorline.engine.service.consequences import assess
from moorline.engine.service.fields import EXTERNAL_POLICY, type_of
from moorline.engine.service.record import managing_resource, record_or_none
from moorline.engine.service.types import Service
from moorline.engine.service.warnings import change_warnings
from moorline.meta.paths import get_path
from moorline.meta.store import Key
from moorline.resources.lookup import subject_of
from moorline.resources.override.own_pins import pinned_paths, recorded_fields
from moorline.upstream.derive import is_upstreams, operators_plan
from moorline.upstream.expand import is_managed
from moorline.upstream.expansion import ObsoleteService
from moorline.upstream.unapplied import unapplied_on
from moorline.workflows.input.input_set import DeclaredService
from moorline.workflows.preview.service_diff import ServiceDiff
from moorline.workflows.preview.upstream_edit import with_changes, withdrawn_settings


def diff_derived(
    declared: DeclaredService, live: Service | None, options: PlanOptions, stored: Mapping[Key, Desired] | None
) -> ServiceDiff | None:
    """What an operator, Moorline's or another, has yet to do. None where `apply` would write the Service itself.

    `stored` is what `stored_declarations` gave.
    """
    desired = declared.desired
    if live is None or not declared.is_derived:
        return None
    unchanged = Plan("unchanged", desired.namespace, desired.name)
    if is_managed(live):
        plan = operators_plan(desired, live, options.server)
        return ServiceDiff(
            plan if plan.differs else replace(unchanged, pinned=plan.pinned), str(managing_resource(live)), live
        )
    if not is_upstreams(live) or options.adopt:
        return None
    unapplied, earlier = unapplied_on(desired, live), (stored or {}).get(declared.key, Desired())
    pinned = {each.path: each for each in recorded_fields(live)}
    overridden = (pinned[each.change.path] for each in unapplied if each.change and each.change.path in pinned)
    unchanged = replace(unchanged, pinned=tuple(overridden))
    unapplied = [each for each in unapplied if not (each.change and each.change.path in pinned)]
    by_path = {each.change.path: each.change for each in unapplied if each.change}
    warnings = tuple(dict.fromkeys(_not_applied(each.where) for each in unapplied))
    for change in withdrawn_settings(earlier, desired, live):
        if change.path not in pinned:
            by_path.setdefault(change.path, change)
    if stored is None and type_of(live["spec"]) != "ClusterIP":
        warnings += (f"a setting that you removed cannot be shown, since you may not read {subject_of(declared.root)}",)
    if get_path(live, EXTERNAL_POLICY) == "Local" and EXTERNAL_POLICY not in {*desired.fields, *pinned_paths(live)}:
        warnings += ("has externalTrafficPolicy Local, which no setting asks for; KubeBlocks, for one, imposes it",)
    if not (changes := tuple(by_path.values())):
        return ServiceDiff(replace(unchanged, warnings=warnings))
    expected = with_changes(live, changes, earlier, desired)
    plan = replace(unchanged, action="update", changes=changes, warnings=warnings + change_warnings(live, expected))
    return ServiceDiff(plan.with_assessment(assess(live, expected)), live=live, expected=expected)


def diff_removal(obsolete: ObsoleteService, options: PlanOptions) -> ServiceDiff:
    service = obsolete.service
    if is_managed(service):
        return ServiceDiff(plan_delete(service), str(managing_resource(service)))
    if is_upstreams(service) and not options.adopt:
        return ServiceDiff(replace(plan_delete(service), warnings=(_not_applied(obsolete.why),)))
    return ServiceDiff(plan_removal(obsolete, options))


def plan_removal(obsolete: ObsoleteService, options: PlanOptions) -> Plan:
    """Deleting a Service takes the same right as writing it."""
    plan = plan_delete(obsolete.service)
    if conflict := ownership_conflict(obsolete.service, record_or_none(obsolete.service), Desired(), options):
        reason = f"must go for {obsolete.why}, but {conflict}"
        return Plan("refused", plan.namespace, plan.name, reason=reason, refusal="not-ours")
    return plan


def _not_applied(where: str) -> str:
    return f"is another operator's, and {where} is not applied to it"
