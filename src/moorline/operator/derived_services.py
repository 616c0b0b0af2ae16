"""`--manage`: the Service controller for one kind of another operator's resources."""

from moorline.engine.addresses import allocations
from moorline.engine.errors import InvalidInput, MoorlineError
from moorline.engine.kinds import SERVICE, Kind
from moorline.engine.layer import Layer
from moorline.engine.paths import Json, dig
from moorline.engine.rules import Rules
from moorline.operator.caches import View
from moorline.operator.carriers import Carriers, digest_of
from moorline.operator.context import Context
from moorline.operator.failures import is_passing, verdict_for
from moorline.operator.notices import Notices, left_to_upstream
from moorline.operator.status import Verdict, worst
from moorline.sources import tags
from moorline.sources.derived import derive, desired_of, is_upstreams
from moorline.sources.documents import Document
from moorline.sources.managed import Kept, owner_reference
from moorline.sources.source import Declaration, Source, namespace_of, subject_of

_NO_SERVICES = Verdict("ready", "AsDeclared", "it declares no Service")


class DerivedServices:
    def __init__(self, context: Context, source: Source, kind: Kind) -> None:
        self.kind, self._context, self._source = kind, context, source
        self._notices = Notices(context, kind)
        self._carriers = Carriers(context, kind, source.carrier) if source.carrier else None

    async def reconcile(self, resource: Json, view: View) -> Verdict | None:
        is_paused = dig(resource, "metadata", "annotations", self._source.paused_by) == "true"
        if is_paused or resource["metadata"].get("deletionTimestamp"):
            return None
        verdicts: list[Verdict] = []
        try:
            await self._converge(Document(resource), view, verdicts)
        except MoorlineError as error:
            if is_passing(error):
                raise
            verdicts.append(verdict_for(error))
        await self._notices.tell(resource, (each for each in verdicts if each.state in ("stalled", "paused")))
        return worst(verdicts, _NO_SERVICES)

    async def _converge(self, root: Document, view: View, verdicts: list[Verdict]) -> None:
        source, resource, keeper = self._source, root.body, self._context.keeper
        carried = source.carrier.existing(root, view) if source.carrier else []
        signs = [*filter(is_upstreams, source.services_of(root, view)), *(c for c in carried if not digest_of(c))]
        if signs:
            verdicts.append(left_to_upstream(signs[0]))
            return
        derived = derive(source, root, view)
        verdicts += (Verdict("paused", "CheckSetting", f"{each.path}: {each.message}") for each in derived.warnings)
        owner, wanted = resource, source.carrier.wanted(root, view) if source.carrier else None
        if self._carriers and wanted:
            for declaration in derived.services:
                desired_of(root, declaration.layers)  # A fault is told before it is passed on.
            owner = await self._carriers.keep(resource, wanted, carried, view)

        services: list[Kept] = []
        for declaration in derived.services:
            try:
                services.append(_kept(root, declaration, owner, view))
            except InvalidInput as error:
                fault = verdict_for(error)
                verdicts.append(Verdict(fault.state, fault.reason, f"service/{declaration.name}: {fault.message}"))
        names = {declaration.name for declaration in derived.services}
        made = view.tagged(SERVICE, namespace_of(root), tags.kept_by(subject_of(root)))
        obsolete = [each.body for each in made if each.body["metadata"]["name"] not in names]

        in_the_way = await self._in_the_way(services, obsolete)
        await self._delete(resource, in_the_way, view)
        standing = 0
        for kept in services:
            outcome = await keeper.keep(self.kind, resource, kept, view)
            verdicts.append(outcome.verdict)
            standing += outcome.service is not None and outcome.verdict.reason != "Refused"
        # A Service that could not be made may be the new name of an old one.
        if standing == len(names):
            await self._delete(resource, [service for service in obsolete if service not in in_the_way], view)
            if self._carriers and not wanted:
                for unwanted in carried:
                    await self._carriers.delete(resource, unwanted, view)

    async def _in_the_way(self, services: list[Kept], obsolete: list[Json]) -> list[Json]:
        """Obsolete Services that hold a number which another now pins, once nothing else stops that one."""
        holders = []
        for service in obsolete:
            held = allocations(service["spec"])
            if heirs := [kept for kept in services if held & kept.desired.pinned()]:
                for heir in heirs:
                    await self._context.keeper.rehearse(heir, without=heir.desired.pinned())
                holders.append(service)
        return holders

    async def _delete(self, resource: Json, services: list[Json], view: View) -> None:
        if any(not service["metadata"].get("deletionTimestamp") for service in services):
            await self._context.keeper.confirm_owner(self.kind, resource)
        for service in services:
            await self._context.keeper.delete(resource, service, view)


def _kept(root: Document, declaration: Declaration, owner: Json, view: View) -> Kept:
    live = view.stored(SERVICE, namespace_of(root), declaration.name)
    owned = Layer({"metadata": {"ownerReferences": [owner_reference(owner, live)]}}, "owner")
    return Kept(desired_of(root, (*declaration.layers, owned)), Rules(subject_of(root)), live)
