"""For the Services that Helm, Flux or Argo CD deployed, that tool's next run in place of what `apply` would do."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from moorline.engine.deployer.detection import find_deployers, moorline_wrote_last, other_appliers
from moorline.engine.deployer.prediction import predict
from moorline.engine.plan.model import Plan
from moorline.engine.plan.pins import Pins
from moorline.engine.service.consequences import Risk
from moorline.engine.service.types import Service
from moorline.meta.paths import Json, get_nested
from moorline.workflows.input.input_set import DeclaredService
from moorline.workflows.input.load import Session
from moorline.workflows.preview.helm_deletions import with_helm_deletions
from moorline.workflows.preview.service_diff import ServiceDiff


async def with_deployers(session: Session, entries: Sequence[ServiceDiff], *, adopt: bool) -> list[ServiceDiff]:
    """`entries` are what `apply` would do. Those that a tool deployed are replaced, and Helm's deletions follow."""
    declared = {each.key: each for each in session.evaluation.services if not each.is_derived}
    has_layers = bool(session.evaluation.input_set.layers)
    found = [
        _entry(
            entry, declared[key], session.live[key], session.overrides.pins(key[0]), has_layers=has_layers, adopt=adopt
        )
        if (key := (entry.plan.namespace, entry.plan.name)) in declared and key in session.live
        else entry
        for entry in entries
    ]
    return await with_helm_deletions(session, found)


def _manifest(declared: DeclaredService, has_layers: bool) -> Json:
    """The document as it is written, unless it means something only after Moorline has composed it."""
    body = declared.root.body
    is_copy = get_nested(body, "metadata", "uid") or get_nested(body, "metadata", "resourceVersion")
    return declared.desired.service if has_layers or is_copy or declared.desired.deleted_ports else body


def _entry(
    own: ServiceDiff, declared: DeclaredService, live: Service, pins: Pins, *, has_layers: bool, adopt: bool
) -> ServiceDiff:
    """Whoever wrote last is taken to write next. That is a guess, so the risks of the others are added."""
    deployers = find_deployers(live)
    if own.plan.refusal == "terminating":
        return own
    if not deployers:
        runs = ((each, predict(each, _manifest(declared, has_layers), live, pins)) for each in other_appliers(live))
        return _with_risks_of(own, (ServiceDiff(plan, deployer=each.tool.name) for each, plan in runs))
    manifest = _manifest(declared, has_layers)
    first, *others = (
        ServiceDiff(predict(each, manifest, live, pins), live=live, deployer=each.tool.name) for each in deployers
    )
    if adopt or moorline_wrote_last(live, deployers[0]):
        return _with_risks_of(own, [first, *others])
    return _with_risks_of(first, others)


def _with_risks_of(entry: ServiceDiff, others: Iterable[ServiceDiff]) -> ServiceDiff:
    plan = entry.plan
    for other in others:
        instead = f"if {other.deployer} deploys it instead"
        for risk in other.plan.risks:
            if risk not in entry.plan.risks:
                plan = plan.with_risk(Risk(risk.code, f"{instead}: {risk.message}"))
        if removed := [path for path in _removed(other.plan) if path not in _removed(entry.plan)]:
            plan = replace(plan, warnings=(*plan.warnings, f"{instead}, it also removes {', '.join(removed)}"))
    return replace(entry, plan=plan)


def _removed(plan: Plan) -> list[str]:
    return [change.path for change in plan.changes if change.op == "remove"]
