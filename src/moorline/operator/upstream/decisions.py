"""Which Services `--manage` writes and deletes for one resource of another operator. No I/O."""

from dataclasses import dataclass, replace

from moorline.engine.compose.layer import Layer
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.ownership import owner_reference
from moorline.engine.service.record import NOBODY, ManagedBy, managing_resource
from moorline.engine.service.types import SERVICE, Service
from moorline.manifest.documents import Document
from moorline.meta.errors import InvalidInput
from moorline.meta.objects import is_owned_by
from moorline.meta.paths import Json, KubeObject
from moorline.operator.runtime.conditions import ReconcileResult
from moorline.operator.runtime.errors import result_for
from moorline.operator.upstream.intermediate_policy import digest_of
from moorline.operator.upstream.lost_records import LostRecords
from moorline.resources.lookup import Lookup, desired_of, namespace_of
from moorline.resources.moves import ServiceRequest
from moorline.upstream.derive import derive
from moorline.upstream.source import Declaration, Source


@dataclass(frozen=True, slots=True)
class LeaveToUpstream:
    """The upstream operator has made an object for this resource, so Moorline writes nothing."""

    result: ReconcileResult


@dataclass(frozen=True, slots=True)
class Manage:
    """What the resource declares, and what exists for it."""

    root: Document
    declarations: list[Declaration]
    warnings: list[ReconcileResult]
    services: list[Service]
    intermediates: list[Json]


@dataclass(frozen=True, slots=True)
class ServiceSet:
    """The Services to write and to delete, and why others are left alone."""

    wanted: list[ServiceRequest]
    obsolete: list[Service]
    invalid: list[ReconcileResult]  # declarations that are missing from `wanted`
    orphaned: list[ReconcileResult]
    changes_owner: bool  # a live Service would get the owner reference


class UpstreamPolicy:
    """Decides for the resources of one upstream system. Methods raise InvalidInput for a resource that is invalid."""

    def __init__(self, source: Source, lost_records: LostRecords) -> None:
        self._source, self._lost_records = source, lost_records

    def decide(self, root: Document, objects: Lookup) -> LeaveToUpstream | Manage:
        source = self._source
        intermediates = source.intermediate.existing(root, objects) if source.intermediate else []
        services = source.services_of(root, objects)
        theirs: list[KubeObject] = [
            *(service for service in services if self._lost_records.is_upstreams(service)),
            *(each for each in intermediates if not digest_of(each)),
        ]
        if theirs:
            return LeaveToUpstream(left_to_upstream(theirs[0]))
        derived = derive(source, root, objects)
        warnings = [
            ReconcileResult("paused", "CheckSetting", f"{each.path}: {each.message}") for each in derived.warnings
        ]
        return Manage(root, derived.services, warnings, services, intermediates)

    def wanted_intermediate(self, state: Manage, objects: Lookup) -> Json | None:
        wanted = self._source.intermediate.wanted(state.root, objects) if self._source.intermediate else None
        for declaration in state.declarations if wanted else ():
            desired_of(state.root, declaration.layers)  # An error is reported here, and not copied to the intermediate.
        return wanted

    def service_set(self, state: Manage, owner: Json, objects: Lookup) -> ServiceSet:
        """`owner` is the resource itself, or its stored intermediate."""
        resource, wanted, invalid = state.root.body, [], []
        for declaration in state.declarations:
            try:
                wanted.append(self._request(state.root, declaration, owner, objects))
            except InvalidInput as error:
                result = result_for(error)
                invalid.append(replace(result, message=f"service/{declaration.name}: {result.message}"))
        names = {declaration.name for declaration in state.declarations}
        unwanted = [
            service
            for service in state.services
            if service["metadata"]["name"] not in names and managing_resource(service) == ManagedBy.of(resource)
        ]
        # An applied record has the resource's name and not its uid, so it may be an earlier one's, left on purpose.
        owners = (resource, owner, *state.intermediates)
        obsolete = [service for service in unwanted if any(is_owned_by(service, each) for each in owners)]
        orphaned = [_orphaned(service) for service in unwanted if not service["metadata"].get("ownerReferences")]
        changes_owner = any(request.live and not is_owned_by(request.live, owner) for request in wanted)
        return ServiceSet(wanted, obsolete, invalid, orphaned, changes_owner)

    def _request(self, root: Document, declaration: Declaration, owner: Json, objects: Lookup) -> ServiceRequest:
        live = objects.stored(SERVICE, namespace_of(root), declaration.name)
        owned = Layer({"metadata": {"ownerReferences": [owner_reference(owner, live)]}}, "owner")
        holder = self._lost_records.managed_by(live) or NOBODY
        # An intermediate manages its Services itself for as long as it has no owner.
        is_handed_on = is_owned_by(live, owner) and any(holder.kind == kind.name for kind in self._source.roots)
        is_ours = is_handed_on or holder == ManagedBy.of(root.body)
        options = PlanOptions(ManagedBy.of(root.body), managing_resource_is_gone=is_handed_on, known_as_ours=is_ours)
        return ServiceRequest(desired_of(root, (*declaration.layers, owned)), options, live)


def left_to_upstream(theirs: KubeObject) -> ReconcileResult:
    subject = f"{theirs.get('kind', 'Service').lower()}/{theirs['metadata']['name']}"
    message = (
        f"{subject} is another operator's, so Moorline writes nothing for this resource; "
        "`moorline diff` shows the settings that are not applied, and a ServiceOverride can pin them"
    )
    return ReconcileResult("stalled", "UpstreamOperatorFound", message)


def _orphaned(service: Service) -> ReconcileResult:
    message = f"service/{service['metadata']['name']} is not declared, and stays since it was orphaned"
    return ReconcileResult("paused", "Orphaned", f"{message}; declare it again, or delete it")
