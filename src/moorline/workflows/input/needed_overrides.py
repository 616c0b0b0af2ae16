"""In which order the input's overrides and Services are written, so that a value which moves is never absent."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple

from moorline.engine.compose.desired import Desired
from moorline.engine.override.apply import pin
from moorline.engine.override.managed_fields import entries_of, read_records, record_request
from moorline.engine.override.model import OverrideOptions
from moorline.engine.override.original import unpin
from moorline.engine.override.outage import critical_types
from moorline.engine.override.record import OverrideRecord, merged
from moorline.engine.plan.model import Request
from moorline.engine.service.fields import TYPE, type_of
from moorline.engine.service.record import record_or_none
from moorline.engine.service.types import Service
from moorline.manifest.documents import Document
from moorline.meta.errors import MoorlineError, as_clause
from moorline.meta.kinds import SERVICE_PROFILE
from moorline.meta.objects import is_stored_copy
from moorline.meta.paths import Path, covers, get_nested
from moorline.meta.store import Key, key_of
from moorline.resources.lookup import Lookup, namespace_of, subject_of
from moorline.resources.override.matching import layers_or_error, overrides_for
from moorline.resources.override.own_pins import pinned_paths
from moorline.resources.override.selection import kind_of, mode_of, target_of
from moorline.resources.update import plan_resource
from moorline.workflows.preview.pinned_services import is_target

_LISTS_OF_PINS = ("spec.profiles", "spec.template.unset", "spec.template.spec.ports")


class Write(NamedTuple):
    """A Service that the run changes. The operator writes a managed one, after all overrides are stored."""

    desired: Desired
    live: Service | None
    is_managed: bool = False
    cede: Sequence[Path] = ()  # the paths that its ManagedService leaves to other writers

    @property
    def key(self) -> Key:
        return self.desired.namespace, self.desired.name


@dataclass(slots=True)
class OverrideEdit:
    """What storing one override, or its profiles, means to the run's Services."""

    override: Document
    files: list[Document]  # those of the input that make it up: its profiles, then itself
    targets: list[Key] = field(default_factory=list)  # that `apply` writes
    ended: list[tuple[Write, set[Path]]] = field(default_factory=list)
    is_first: bool = False  # It is stored before the Services.
    # It is stored once the operator has written the ManagedServices' Services whose pins it ends.
    follows_operator: bool = False

    @property
    def key(self) -> Key:
        return namespace_of(self.override), subject_of(self.override)

    @property
    def is_last(self) -> bool:
        """It waits for the Services whose pins it ends, so that what they declare is on record by then."""
        return not self.is_first and any(not write.is_managed for write, _ in self.ended)

    @property
    def handovers(self) -> Iterator[tuple[Service, set[Path]]]:
        """The pins that end before their Service is written. Their values have to stay until it is."""
        for write, ended in self.ended:
            if write.live and (self.is_first or (write.is_managed and not self.follows_operator)):
                declared = {*_declared_now(write), *_declared_before(write)}
                if type_of(write.live["spec"]) == "LoadBalancer" != type_of(write.desired.controlling_fields()):
                    declared.discard(TYPE)  # The load balancer would outlast the pins that restrict it.
                yield write.live, {path for path in ended if _among(path, declared)}


def override_edits(writes: Sequence[Write], overrides: Sequence[Document], objects: Lookup) -> list[OverrideEdit]:
    """An override goes first, so that its Services are written with its pins. One that only ends pins goes last."""
    edits = [_edit(override, writes, objects) for override in overrides]
    # A profile is stored once, so all that share it go first if one does.
    while joining := _sharing_with_first(edits):
        for edit in joining:
            edit.is_first, edit.follows_operator = True, False
    return sorted(edits, key=lambda edit: may_end_pins(edit.override, objects))


def _sharing_with_first(edits: Sequence[OverrideEdit]) -> list[OverrideEdit]:
    first = {id(document) for edit in edits if edit.is_first for document in edit.files}
    return [edit for edit in edits if not edit.is_first and edit.ended and not first.isdisjoint(map(id, edit.files))]


def _edit(override: Document, writes: Sequence[Write], objects: Lookup) -> OverrideEdit:
    edit = OverrideEdit(override, _files_of(override, objects))
    targets = [each for each in writes if not each.is_managed and is_target(each.desired, override, objects)]
    edit.targets = [each.key for each in targets]
    for write in writes:
        is_recorded = namespace_of(override) in ("", write.key[0]) and subject_of(override) in read_records(write.live)
        if is_recorded and (ended := _changed_pins(override, write, objects)[0]):
            edit.ended.append((write, ended))
    edit.is_first = any(_is_needed(override, each, objects) for each in targets) if edit.is_last else bool(targets)
    if not edit.is_first and any(write.is_managed for write, _ in edit.ended):
        managed = (each for each in writes if each.is_managed and is_target(each.desired, override, objects))
        # A ManagedService may use the same profile, so an edit of one cannot wait.
        is_edited = (_is_edited(each, objects) for each in edit.files if each is not override)
        edit.follows_operator = not (any(_is_needed(override, each, objects) for each in managed) or any(is_edited))
    return edit


def _files_of(override: Document, objects: Lookup) -> list[Document]:
    profiles = (objects.get(SERVICE_PROFILE, "", name) for name in get_nested(override.body, "spec", "profiles") or ())
    return [each for each in (*profiles, override) if each and each.source]


def _is_edited(document: Document, objects: Lookup) -> bool:
    kind = SERVICE_PROFILE if SERVICE_PROFILE.describes(document.body) else kind_of(document.body)
    return plan_resource(kind, document.body, objects.stored(kind, *key_of(document.body))).action != "unchanged"


def is_edited_by_input(override: Document, objects: Lookup) -> bool:
    """Whether the input creates or changes it, or one of its profiles. Restoring a dump is no edit."""
    return any(_is_edited(each, objects) for each in _files_of(override, objects) if not is_stored_copy(each.body))


def is_on_record(write: Write, live: Service, subject: str, paths: set[Path]) -> bool:
    """Whether the end of these pins would bring the type and the values that the input declares."""
    records = read_records(live)
    owners = unpin(live, live, reduce(merged, (each.pins for each in records.values()), {}), OverrideOptions()).view
    is_declared = TYPE in _declared_now(write) | _declared_before(write) and not covers(write.cede, TYPE)
    if is_declared and type_of(owners.controlling_fields) != type_of(write.desired.controlling_fields()):
        return False
    pinned = paths & records.get(subject, OverrideRecord()).pins.keys()
    values = ((path, entry.value) for path, entry in write.desired.values() if not covers(write.cede, path))
    declared = ((path, value) for path, value in values if covers(pinned, path))
    return all(owners.has_place_for(path) and (owners.get(path) or None) == (value or None) for path, value in declared)


def _changed_pins(override: Document, write: Write, objects: Lookup) -> tuple[set[Path], set[Path]]:
    """The pins that the override's edit ends on a Service, and those that it adds."""
    if (live := write.live) is None:
        return set(), set()
    subject, matches = subject_of(override), overrides_for(live, write.desired.namespace, objects)
    outcome = pin(live, live, [each.input for each in matches], OverrideOptions()).outcomes.get(subject)
    before = {path for each in matches if each.input.name == subject for path in each.record.pinned}
    after = set(outcome.pinned if outcome else ())
    return before - after, after - before


def _is_needed(override: Document, write: Write, objects: Lookup) -> bool:
    """Whether the Service's write would lack something without the override's new pins."""
    if write.live is None:
        return True
    may_change = type_of(write.live["spec"]) != "LoadBalancer" and TYPE not in pinned_paths(write.live)
    if may_change and type_of(write.desired.controlling_fields()) == "LoadBalancer":
        return True
    added, dropped = _changed_pins(override, write, objects)[1], _declared_before(write) - _declared_now(write)
    return bool(critical_types(added)) or any(_among(path, dropped) for path in added)


def _declared_now(write: Write) -> set[Path]:
    return {path for path, _ in write.desired.values()}


def _declared_before(write: Write) -> set[Path]:
    record = record_or_none(write.live) if write.live else None
    return set(record.declared if record else ())


def _among(pinned: Path, declared: Iterable[Path]) -> bool:
    return any(covers([pinned], path) for path in declared)


def may_end_pins(override: Document, objects: Lookup) -> bool:
    """Whether its edit may take a pin off some Service. Another override of the run may be meant to take that over."""
    kind = kind_of(override.body)
    stored = objects.stored(kind, *key_of(override.body))
    if stored is None or mode_of(stored) == "Report":
        return False
    is_alike = mode_of(stored) == mode_of(override.body) and target_of(stored) == target_of(override.body)
    return not is_alike or any(
        change.old is not None and (change.new is None or change.path.endswith(_LISTS_OF_PINS))
        for change in plan_resource(kind, override.body, stored).changes
        if change.path.startswith(("spec.template", *_LISTS_OF_PINS))
    )


def handover_request(live: Service, subject: str, paths: set[Path]) -> Request | None:
    """Records the pinned values as the owner's, so that the end of these pins changes nothing. None if they are."""
    records = read_records(live)
    if (record := records.get(subject)) is None:
        return None
    kept = {path: replace(each, original=each.applied[0]) for path, each in record.pins.items() if path in paths}
    if (pins := record.pins | kept) == record.pins:
        return None
    return record_request(live, records | {subject: replace(record, pins=pins)}, entries_of(live))


class LackingOverrides:
    """The input's overrides whose pins a Service would go without: a profile is missing, or an edit was not stored."""

    def __init__(self, overrides: Sequence[Document], objects: Lookup) -> None:
        self.uncomposed = [
            (each, error) for each in overrides if each.source and (error := layers_or_error(each, objects)[1])
        ]
        self._objects = objects
        self.unstored: list[tuple[Document, MoorlineError]] = []

    def refusal(self, desired: Desired) -> MoorlineError | None:
        """Why this Service must not be written."""
        for override, error in (*self.uncomposed, *self.unstored):
            if is_target(desired, override, self._objects):
                lacks = f"service/{desired.name} would lack the pins of {subject_of(override)}"
                return MoorlineError(f"is not written, since {lacks}: {as_clause(error)}")
        return None
