"""A tool's next run as a Plan, which has no request since Moorline does not carry it out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from moorline.engine.compose.merge import compose
from moorline.engine.deployer import api_server, request
from moorline.engine.deployer.admission import Admission
from moorline.engine.deployer.detection import LAST_APPLIED, Deployer
from moorline.engine.deployer.field_set import as_tree, from_tree
from moorline.engine.deployer.helm_release import is_hook
from moorline.engine.deployer.next_run import Outcome, next_run
from moorline.engine.deployer.tools import Tool
from moorline.engine.plan.model import Intent, Plan
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.ownership import owner_markers
from moorline.engine.plan.pins import Pins
from moorline.engine.plan.planner import make_plan
from moorline.engine.service import ports
from moorline.engine.service.consequences import Risk, assess
from moorline.engine.service.diff import Change, changes_between
from moorline.engine.service.fields import FIELDS, is_bare_headless, type_of
from moorline.engine.service.normalize import writable_copy
from moorline.engine.service.record import RECORD_PATH
from moorline.engine.service.types import Service, as_service
from moorline.engine.service.warnings import change_warnings
from moorline.meta.paths import PORTS, Json, Path, as_json, clone, format_path, get_nested, set_nested


def predict(deployer: Deployer, manifest: Json, live: Service, pins: Pins | None = None) -> Plan:
    """`manifest` is valid, and as its author wrote it: to these tools an empty value is not the same as none."""
    tool = deployer.tool
    blank = Plan("unchanged", live["metadata"]["namespace"], live["metadata"]["name"])
    if setting := request.skipped_by(tool, manifest, live):
        return replace(blank, warnings=(f"{tool.name} leaves it as it is, because of {setting}",))
    admission = Admission(live, pins)
    outcome = next_run(deployer, manifest, live, admission.admit)
    if outcome is None:
        outcome = _without_removals(tool, manifest, live, admission)
        return _plan(blank, tool, manifest, admission, outcome).with_risk(_unseen(tool))
    plan = _plan(blank, tool, manifest, admission, outcome)
    return replace(plan, warnings=(*plan.warnings, *_doubts(deployer, manifest, live, outcome.service)))


def _unseen(tool: Tool) -> Risk:
    return Risk(
        "unseen-removals",
        f"{tool.name} deployed it and left no usable record, so what {tool.name} would remove is not shown; "
        f"to see that, give {tool.last_manifests} to diff --base",
    )


def _without_removals(tool: Tool, manifest: Json, live: Service, admission: Admission) -> Outcome:
    """What the manifest sets. Moorline's own planner does that when it has no record, and finds ports by name."""
    bare = clone(live)
    bare["metadata"].pop("managedFields", None)
    for path in (RECORD_PATH, LAST_APPLIED):
        set_nested(bare, path, None)
    plan = make_plan(compose(request.as_sent(tool, manifest, live)), bare, PlanOptions(adopt=True, allow_replace=True))
    if plan.intent is None:
        return Outcome(writable_copy(live), plan.reason)
    service = api_server.updated(live, admission.admit(plan.intent.service))
    return Outcome(service, api_server.rejection(live, service) if plan.action == "replace" else None)


def _plan(blank: Plan, tool: Tool, manifest: Json, admission: Admission, outcome: Outcome) -> Plan:
    live = admission.live
    service, is_recreated = (
        outcome.service,
        request.recreates(tool, manifest, live, is_rejected=bool(outcome.rejection)),
    )
    if is_recreated:
        sent = from_tree(as_tree(request.as_sent(tool, manifest, live)))
        service = api_server.updated({"spec": {}}, admission.admit_create(sent))
    changes = _changes(live, service, manifest)
    warnings = [f"{words}, which may undo the change" for words in owner_markers(live).values() if changes]
    intent = Intent(service, managed_fields=admission.managed_fields)
    plan = replace(blank, changes=changes, intent=intent, pinned=admission.pinned)
    if changes:
        plan = replace(plan, action="update", warnings=(*warnings, *change_warnings(live, service)))
        plan = plan.with_assessment(assess(live, service))
    if is_recreated:
        return _recreated(replace(plan, action="replace"), tool, live)
    if failure := _failure(outcome, live):
        return replace(
            plan, action="refused", reason=f"{tool.name} would fail to deploy it: {failure}", refusal="invalid"
        )
    return plan


def _failure(outcome: Outcome, live: Service) -> str | None:
    if not outcome.conflicts:
        return outcome.rejection
    listed = ", ".join(f"{_spelled(path, live)} (set by {manager})" for path, manager in outcome.conflicts.items())
    forced = f"it would still fail, since {outcome.rejection}" if outcome.rejection else "it makes the changes shown"
    return f"there is a conflict over {listed}; with --force-conflicts {forced}"


def _recreated(plan: Plan, tool: Tool, live: Service) -> Plan:
    plan = plan.with_risk(Risk("drops-traffic", f"{tool.name} deletes the Service and creates it again"))
    if type_of(live["spec"]) == "LoadBalancer":
        plan = plan.with_risk(Risk("replaces-load-balancer", "its load balancer is deleted with it"))
        plan = plan.with_risk(Risk("loses-address", "the load balancer's address may be lost"))
    return plan


def _spelled(path: Path, live: Service) -> str:
    """With the port's name in place of its number, as in a change."""
    names = {"{}/{}".format(*ports.key(port)): ports.label(port) for port in live["spec"].get("ports", ())}
    return format_path((*PORTS, names.get(path[2], path[2]), *path[3:]) if path[:2] == PORTS and path[2:] else path)


def _changes(live: Service, service: Service, manifest: Json) -> tuple[Change, ...]:
    """As in every diff, without the defaults that the server adds where there was no value."""
    shown, declared = writable_copy(service), api_server.without_empty_values(as_service(manifest))
    set_nested(shown, LAST_APPLIED, get_nested(live, *LAST_APPLIED))
    for path in FIELDS:
        if get_nested(live, *path) is None and get_nested(declared, *path) is None:
            set_nested(shown, path, None)
    listed = shown["spec"].get("ports", [])
    declared_ports = {ports.key(port): port for port in declared["spec"].get("ports", ())}
    for port, index in zip(listed, ports.match(listed, live["spec"].get("ports", [])), strict=True):
        for name, default in (("protocol", "TCP"), ("targetPort", port.get("port"))) if index is None else ():
            if port.get(name) == default and name not in declared_ports.get(ports.key(port), port):
                del as_json(port)[name]
    return tuple(changes_between(live, shown))


def _doubts(deployer: Deployer, manifest: Json, live: Service, service: Service) -> Iterator[str]:
    """Where the result depends on something that cannot be seen in the Service."""
    name, old, new = deployer.tool.name, live["spec"], service["spec"]
    had_both = old.get("ipFamilyPolicy") == "RequireDualStack" and not is_bare_headless(old)
    wants_both = new.get("ipFamilyPolicy") == "RequireDualStack" or len(new.get("ipFamilies", ())) > 1
    if wants_both and not (had_both or is_bare_headless(new) or len(old.get("clusterIPs", ())) > 1):
        yield f"would have two IP families, so {name} may fail to deploy it unless the cluster is dual-stack"
    if is_hook(live) or is_hook(manifest):
        yield "is a Helm hook, so it is not updated as shown: it is deleted and created again when the hook runs"
    if deployer.last_applied is not None:
        numbers = (Counter(port.get("port") for port in spec.get("ports", ())) for spec in (old, new))
        if old.get("ports") != new.get("ports") and any(count > 1 for each in numbers for count in each.values()):
            yield f"has two ports with one number, which {name}'s client-side apply confuses; the result may differ"
