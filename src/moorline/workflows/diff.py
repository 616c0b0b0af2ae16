"""`diff`: what `apply`, and after it the operator, would change."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from moorline.engine.plan.model import Plan
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.planner import plan_delete
from moorline.engine.service.consequences import Risk
from moorline.engine.service.diff import Change
from moorline.engine.service.record import APPLY
from moorline.executor.execute import Executor
from moorline.executor.fetch import resolve
from moorline.executor.overrides import OverrideReader
from moorline.kube.client import Client
from moorline.manifest.documents import Document
from moorline.meta.kinds import Kind
from moorline.meta.paths import Json, get_nested
from moorline.meta.store import Key, key_of
from moorline.resources.lookup import Lookup, name_of, namespace_of, subject_of
from moorline.resources.managed_service import DesiredState
from moorline.resources.update import ResourcePlan, plan_resource
from moorline.upstream.derive import is_upstreams
from moorline.workflows.input.evaluate import Evaluation
from moorline.workflows.input.load import Session
from moorline.workflows.input.write_order import write_order
from moorline.workflows.installed_crds import dropped_fields, unserved_rules
from moorline.workflows.preview.class_check import with_class_warnings
from moorline.workflows.preview.deployers import with_deployers
from moorline.workflows.preview.end_state import as_written, followed_by
from moorline.workflows.preview.external_ips import with_external_ip_checks
from moorline.workflows.preview.followers import followers_of, with_stranded_followers
from moorline.workflows.preview.overrides import OverridePreview, pin_doubts, preview_overrides
from moorline.workflows.preview.pin_checks import standing_refusal
from moorline.workflows.preview.reports import Report
from moorline.workflows.preview.rules import blind_spots, read_for_rules, unseen_rule_warnings
from moorline.workflows.preview.selector_check import with_endpoint_checks
from moorline.workflows.preview.service_diff import ServiceDiff
from moorline.workflows.preview.unread_overrides import with_risks_of_unread_overrides
from moorline.workflows.preview.upstream import diff_derived, diff_removal
from moorline.workflows.preview.upstream_edit import stored_declarations
from moorline.workflows.restore import lacking_namespace_labels
from moorline.workflows.wait import operators_plans


@dataclass(frozen=True, slots=True)
class ResourceDeletion:
    """One of Moorline's own resources that would go. It reads like a ResourcePlan."""

    kind: Kind
    namespace: str
    name: str
    action: Literal["delete"] = "delete"
    changes: tuple[Change, ...] = ()

    def to_json(self) -> Json:
        where = {"namespace": self.namespace} if self.namespace else {}
        return {"kind": self.kind.name, **where, "name": self.name, "action": self.action, "changes": []}


@dataclass(frozen=True, slots=True)
class DiffResult:
    services: list[ServiceDiff]  # the unchanged ones too
    resources: Sequence[ResourcePlan | ResourceDeletion]  # Moorline's own
    errors: list[str]  # those that are not one plan's refusal
    has_waiting_pins: bool  # A pin is not live, and no write could change that now.
    spans_namespaces: bool
    warnings: Sequence[str] = ()  # those that are not about one Service
    reports: Sequence[Report] = ()  # of the overrides in mode Report
    notes: Sequence[str] = ()

    @property
    def failed(self) -> bool:
        return bool(self.errors) or any(each.plan.action == "refused" for each in self.services)

    @property
    def differs(self) -> bool:
        return any(each.plan.differs for each in self.services) or bool(self.changed_resources) or self.has_waiting_pins

    @property
    def changed_resources(self) -> list[ResourcePlan | ResourceDeletion]:
        return [each for each in self.resources if each.changes or each.action == "delete"]

    def risks(self, codes: Collection[str] | None = None) -> list[tuple[Plan, Risk]]:
        """Those with these codes, or all. A Service that does not change can have one too."""
        found = ((each.plan, risk) for each in self.services for risk in each.plan.risks)
        return [(plan, risk) for plan, risk in found if codes is None or risk.code in codes]


async def diff_input(session: Session, *, adopt: bool, predict_deployers: bool = False) -> DiffResult:
    """Only reads. A replacement is planned whether or not the user has allowed one, so that it can be shown."""
    evaluation = session.evaluation
    errors = write_order(evaluation.services, session.live, PlanOptions(APPLY, adopt=adopt)).obstacles
    services = await _own_writes(session, PlanOptions(APPLY, allow_replace=True, adopt=adopt))
    if predict_deployers:
        services = await with_deployers(session, services, adopt=adopt)
    resources, catalog = _resource_plans(evaluation), evaluation.input_set.catalog
    errors += (str(preview.unresolved) for preview in evaluation.previews if preview.unresolved)
    services += await _managed_writes(session)
    retiring = {key_of(move.old) for _, state in _active(evaluation) for move in state.moves}
    pins = await _preview_pins(session, services)
    services = _with_operators_pins(with_external_ip_checks(services, catalog), pins, catalog)
    shown = {key_of(preview.resource.body) for preview in evaluation.previews}
    for follower, state in await followers_of(session.client, services, shown):
        operators = await operators_diffs(session.client, state, subject_of(follower), session.overrides)
        services += with_external_ip_checks([each for each in operators if each.plan.differs], catalog)
    given = [preview.resource for preview in evaluation.previews]
    services = await with_stranded_followers(session.client, services, retiring, given)
    services = await with_cluster_checks(session.client, with_risks_of_unread_overrides(services, session.overrides))
    errors += (*pins.errors, *blind_spots(evaluation.rules, catalog))
    errors += map(str, await dropped_fields(session.client, evaluation.resources))
    errors += map(str, await lacking_namespace_labels(session))
    warnings = pin_doubts(evaluation.overrides, catalog)
    warnings += map(str, await unserved_rules(session.client, evaluation.resources))
    warnings += rule_warnings(session, services)
    reports = list(pins.reports.values())
    return DiffResult(
        services, resources, errors, pins.waits, evaluation.spans_namespaces(), warnings, reports, pins.notes
    )


def rule_warnings(session: Session, diffs: Sequence[ServiceDiff]) -> list[str]:
    """Where a cluster's rule may add pins, and risks, that these diffs lack."""
    evaluation = session.evaluation
    return unseen_rule_warnings(diffs, evaluation.overrides, evaluation.input_set.catalog, session.overrides.catalog)


async def pin_errors(session: Session, *, adopt: bool) -> dict[Key, list[str]]:
    """What `diff` has against the input's overrides, by each one's namespace and subject."""
    return (await _preview_pins(session, await _all_writes(session, adopt=adopt))).refusals


async def preview_after_writes(session: Session, overrides: Sequence[Document], *, adopt: bool) -> OverridePreview:
    """What some of the input's ServiceOverrides would do to the Services, as the rest of the input leaves those."""
    return await _preview(session, overrides, await _all_writes(session, adopt=adopt))


async def _all_writes(session: Session, *, adopt: bool) -> list[ServiceDiff]:
    writes = await _own_writes(session, PlanOptions(APPLY, allow_replace=True, adopt=adopt))
    return writes + await _managed_writes(session)


async def _preview(session: Session, overrides: Sequence[Document], writes: Sequence[ServiceDiff]) -> OverridePreview:
    catalog = session.evaluation.input_set.catalog
    return await resolve(
        session.client, catalog, lambda: preview_overrides(overrides, catalog, writes, session.overrides)
    )


async def operators_diffs(
    client: Client, state: DesiredState, subject: str, overrides: OverrideReader | None = None
) -> list[ServiceDiff]:
    """What the operator would do for one ManagedService."""
    live = {request.desired.name: request.live for request in state.services}
    plans = await operators_plans(client, state, overrides)
    return [ServiceDiff(plan, subject, live.get(plan.name)) for plan in plans]


async def with_cluster_checks(client: Client, diffs: Sequence[ServiceDiff]) -> list[ServiceDiff]:
    """The diffs, with what only the cluster's pods and its other Services can show."""
    return await with_class_warnings(client, await with_endpoint_checks(client, diffs))


async def _own_writes(session: Session, options: PlanOptions) -> list[ServiceDiff]:
    """The input's Services, then the obsolete ones, then those to prune."""
    executor, services, found = Executor(session.client), session.evaluation.services, []
    theirs = [each.root for each in services if each.is_derived and is_upstreams(session.live.get(each.key))]
    stored = await stored_declarations(session.client, [] if options.adopt else theirs)
    await session.read_overrides()
    for declared in services:
        live = session.live.get(declared.key)
        versioned = await executor.with_server_version(
            declared.desired, live, session.with_pins(declared, live, options)
        )
        derived = diff_derived(declared, live, versioned, stored)
        found.append(derived or ServiceDiff(await executor.plan(declared.desired, live, versioned), live=live))
    found += (diff_removal(obsolete, options) for obsolete in session.evaluation.obsolete)
    found += (ServiceDiff(plan_delete(service)) for service in await session.prunable())
    return found


def _active(evaluation: Evaluation) -> list[tuple[Document, DesiredState]]:
    """The ManagedServices that the operator would act on."""
    found = ((preview.resource, preview.state) for preview in evaluation.previews)
    return [
        (resource, state) for resource, state in found if state and not get_nested(resource.body, "spec", "suspend")
    ]


async def _managed_writes(session: Session) -> list[ServiceDiff]:
    # `apply` creates a dump's Services, so the operator finds them there.
    services, found = session.evaluation.services, list[ServiceDiff]()
    restored = {each.key for each in services if each.desired.copied_record and each.key not in session.live}
    for resource, state in _active(session.evaluation):
        operators = await operators_diffs(session.client, state, subject_of(resource), session.overrides)
        found += (each for each in operators if (each.plan.namespace, each.plan.name) not in restored)
    return found


async def _preview_pins(session: Session, writes: Sequence[ServiceDiff]) -> OverridePreview:
    overrides, catalog = session.evaluation.overrides, session.evaluation.input_set.catalog
    await read_for_rules(session.client, overrides, catalog)
    preview = await _preview(session, overrides, writes)
    for override in overrides:
        if refusal := standing_refusal(override, catalog):
            preview.refuse(namespace_of(override), subject_of(override), refusal)
    return preview


def _with_operators_pins(writes: Sequence[ServiceDiff], pins: OverridePreview, objects: Lookup) -> list[ServiceDiff]:
    """A write and what the operator changes after it are one entry, which ends where the Service will."""
    found, later = list(writes), list[ServiceDiff]()
    places = {(each.plan.namespace, each.plan.name): index for index, each in enumerate(writes)}
    for step in with_external_ip_checks(pins.services, objects):
        index = places.get(key := (step.plan.namespace, step.plan.name))
        if index is not None and not step.plan.differs:
            found[index] = found[index].with_warnings(*step.plan.warnings)
        elif index is not None and step.after and as_written(found[index]):
            found[index], *rest = followed_by(found[index], step, pins.pins[key])
            later += rest
        else:
            later.append(step)
    return found + later


def _resource_plans(evaluation: Evaluation) -> list[ResourcePlan]:
    stored = evaluation.input_set.catalog.stored
    return [
        plan_resource(kind, document.body, stored(kind, namespace_of(document), name_of(document)))
        for kind, document in evaluation.resources
    ]
