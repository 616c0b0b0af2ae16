"""What a command's input says through the sources: Services to have, and Services that must go."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from moorline.engine.service.record import APPLY, NOBODY, ManagedBy, managing_resource, record_or_none
from moorline.engine.service.types import Service
from moorline.manifest.documents import Document
from moorline.meta.errors import InvalidInput
from moorline.meta.kinds import Body, Kind
from moorline.meta.paths import get_nested
from moorline.meta.store import Key, key_of
from moorline.resources.catalog import Catalog
from moorline.resources.lookup import Lookup, format_keys, name_of, namespace_of, subject_of
from moorline.upstream.derive import Derived, derive, is_upstreams
from moorline.upstream.expansion import Expansion, ObsoleteService
from moorline.upstream.registry import SOURCES
from moorline.upstream.setting import built_in_layer_name
from moorline.upstream.source import Source


def expand(documents: Sequence[tuple[Kind, Document]], objects: Catalog, only_in: str | None) -> Expansion:
    """`only_in` is the namespace to which -n confines the search for resources that the input affects."""
    found = Expansion()
    for source in SOURCES:
        own = _without_foreign(found, source, documents, objects)
        roots = [(kind, document) for kind, document in own if kind in source.roots]
        if own and not roots:
            roots = list(_affected(source, objects, only_in))
        for kind, root in sorted(roots, key=lambda entry: entry[0] in source.requests):
            try:
                live = source.services_of(root, objects)
                if root.source and any(map(is_managed, live)):
                    _read_as_the_operator_does(kind, root, objects)
                _add(found, root, derive(source, root, objects), live, manages=kind not in source.requests)
            except InvalidInput as error:
                found.problems += error.problems

    superseded = found.disabled | {(namespace_of(root), each.name) for root, each in found.services if each.supersedes}
    found.services = [
        (root, each)
        for root, each in found.services
        if each.supersedes or (namespace_of(root), each.name) not in superseded
    ]
    for root, each in found.services:
        found.obsolete.pop((namespace_of(root), each.name), None)
    return found


def _without_foreign(
    found: Expansion, source: Source, documents: Sequence[tuple[Kind, Document]], objects: Catalog
) -> list[tuple[Kind, Document]]:
    """The documents that the source reads. Another controller's cost neither an error nor a right."""
    of_its_kinds = [(kind, document) for kind, document in documents if kind in source.roots or kind in source.reads]
    given = [document for _, document in of_its_kinds]
    for document in given:
        if foreign := source.foreign(document, given, objects.peek):
            found.foreign.add(id(document))
            if foreign.warning:
                found.warnings.append(foreign.warning)
                found.maybe_ours.add(built_in_layer_name(document))
    return [entry for entry in of_its_kinds if id(entry[1]) not in found.foreign]


def is_managed(service: Service | None) -> bool:
    """Whether `moorline operator --manage` manages it."""
    kind = (managing_resource(service) or NOBODY).kind
    return any(kind == root.name for source in SOURCES for root in source.roots)


def _read_as_the_operator_does(kind: Kind, root: Document, objects: Lookup) -> None:
    """Built-in values depend on the API version, and the operator reads the newest that is served."""
    if stored := objects.stored(kind, namespace_of(root), name_of(root)):
        root.body["apiVersion"] = stored["apiVersion"]


def _add(found: Expansion, root: Document, derived: Derived, live: list[Service], *, manages: bool) -> None:
    found.warnings += derived.warnings
    names = {service["metadata"]["name"] for service in live}
    upstream_runs = any(map(is_upstreams, live))
    found.services += (
        (root, each) for each in derived.services if each.name in names or not (each.optional and upstream_runs)
    )
    removals = {removal.name: removal for removal in derived.removals}
    found.disabled.update((namespace_of(root), name) for name in removals)
    for service in live:
        if get_nested(service, "metadata", "deletionTimestamp"):
            continue
        if removal := removals.get(service["metadata"]["name"]):
            found.obsolete[key_of(service)] = ObsoleteService(
                service, f"{subject_of(root)} {format_keys(removal.keys)}"
            )
        elif manages and _was_made_for(root, service):
            found.obsolete[key_of(service)] = ObsoleteService(service, subject_of(root))


def _was_made_for(root: Document, service: Service) -> bool:
    record = record_or_none(service)
    if record is None or record.adopted:
        return False
    if record.managed_by == APPLY:
        return built_in_layer_name(root) in record.declared.values()
    return record.managed_by == ManagedBy.of(root.body) and bool(get_nested(service, "metadata", "ownerReferences"))


def _affected(source: Source, objects: Lookup, namespace: str | None) -> Iterator[tuple[Kind, Document]]:
    """The cluster's resources that refer to an object of the input."""
    for kind in source.roots:
        for root in objects.find(kind, namespace) if kind not in source.requests else ():
            lookup = _RecordingLookup(objects)
            with suppress(InvalidInput):  # If it concerns the input, the run that counts reports it.
                derive(source, root, lookup)
            if lookup.read_input:
                yield kind, root


@dataclass(slots=True)
class _RecordingLookup:
    """Notes whether a source read an object from the user's files."""

    objects: Lookup
    read_input: bool = False

    @property
    def own_service(self) -> Key | None:
        return self.objects.own_service

    def get(self, kind: Kind, namespace: str, name: str) -> Document | None:
        document = self.objects.get(kind, namespace, name)
        self.read_input |= bool(document and document.source)
        return document

    def stored(self, kind: Kind[Body], namespace: str, name: str) -> Body | None:
        return self.objects.stored(kind, namespace, name)

    def find(self, kind: Kind, namespace: str | None, labels: Mapping[str, str] | None = None) -> list[Document]:
        return self.objects.find(kind, namespace, labels)

    def by_index(self, kind: Kind, namespace: str, value: str) -> list[Document]:
        return self.objects.by_index(kind, namespace, value)
