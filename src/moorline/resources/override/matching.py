"""The overrides that bear on a Service, for the controller, the webhook and the preview alike."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from moorline.engine.compose.layer import Layer, ParsedLayer
from moorline.engine.override.managed_fields import read_records
from moorline.engine.override.model import CONFLICT, OverrideInput, OverrideResult
from moorline.engine.override.record import OverrideRecord, Pins, Records, decode, is_allocation
from moorline.engine.override.service_view import ServiceView
from moorline.engine.plan.model import Intent, Plan, patch_request
from moorline.engine.service.allocations import cluster_ips
from moorline.engine.service.consequences import assess
from moorline.engine.service.diff import changes_between
from moorline.engine.service.fields import HEADLESS, TYPE, exposes_further, type_of
from moorline.engine.service.types import SERVICE, Service, as_service
from moorline.engine.service.warnings import change_warnings
from moorline.manifest.documents import Document
from moorline.meta.errors import InvalidInput
from moorline.meta.kinds import CLUSTER_SERVICE_OVERRIDE, SERVICE_OVERRIDE
from moorline.meta.labels import has_labels
from moorline.meta.paths import ANNOTATIONS, LABELS, Json, KubeObject, Path, format_path, get_nested
from moorline.meta.store import Key, key_of
from moorline.meta.validation import host_name
from moorline.resources import indexes
from moorline.resources.limits import MOST_OVERRIDES, MOST_PINNED, count_values
from moorline.resources.lookup import Lookup, name_of, namespace_of, problem_at, subject_of
from moorline.resources.override.last_good import decode_layers, fingerprint_of, stalled_for
from moorline.resources.override.selection import (
    TargetSelector,
    describe_target,
    kind_of,
    mode_of,
    selects,
    target_errors,
    target_of,
)
from moorline.resources.precedence import precedence_key
from moorline.resources.status import TargetEntry
from moorline.resources.templates import upper_layers

FINALIZER = "moorline.dev/restore"
_TOO_MANY = (
    f"one Service can have {MOST_OVERRIDES} overrides, with {MOST_PINNED:,} values between them, and older ones have "
    "used that up; merge or delete some"
)
# What is known of a Service that has no record of an override: the override's resource and the Service's key give it.
Recall = Callable[[KubeObject | None, Key], TargetEntry]
_NO_RECORD = OverrideRecord()


@dataclass(frozen=True, slots=True)
class MatchedOverride:
    """An override that selects a Service, or still has something to restore on it."""

    document: Document
    resource: Json  # as stored, where it is
    entry: TargetEntry  # what was last seen of a Service of this name
    record: OverrideRecord  # from the Service, or else from `entry`
    input: OverrideInput
    selects: bool  # With `types`, the engine has the last word: see `OverrideOutcome.is_excluded`.
    error: InvalidInput | None = None
    is_excess: bool = False  # The older overrides of the Service have used up a limit.
    fits: bool = False  # by the Service's own name, labels and type, whatever the mode and the namespace
    reports: bool = False  # It would select the Service, but its mode is Report.

    @property
    def fingerprint(self) -> str:
        """Of its layers, which a profile can change as well as an edit."""
        return self.input.fingerprint

    @property
    def in_effect(self) -> OverrideInput:
        """The pins on record, and no new one."""
        return replace(self.input, layers=None)

    @property
    def accepted(self) -> OverrideInput:
        """Only the pins that the server has accepted on this Service. Any other could make a write fail."""
        if self.record.accepted == self.fingerprint:
            return self.input
        # A pin that has lapsed may be one that it no longer wants, so only its own step puts that back.
        return replace(self.in_effect, pending_layers=self.input.layers or (), repairs=False)

    @property
    def has_last_good(self) -> bool:
        """Whether the Service still has the layers from before an edit. Some of their pins may not apply to it yet."""
        known = get_nested(self.resource, "status", "lastGood", "hash")
        return self.record.accepted == known != self.fingerprint and self.last_good.layers is not None

    @property
    def last_good(self) -> OverrideInput:
        """The last layers that the server accepted, on this Service or anywhere else."""
        layers = _last_good_layers(self.document, self.resource) if self.selects and not self.is_excess else []
        return replace(self.input, layers=layers, fingerprint=fingerprint_of(layers)) if layers else self.in_effect

    def starts_to_match(self, stored: Service) -> bool:
        """Whether a write brings the Service under it, and has to carry the pins so as not to be without them."""
        record = read_records(stored).get(self.input.name, _NO_RECORD)  # The copy in a status may be out of date.
        has_pins = record.pinned or record.accepted == self.fingerprint
        return self.selects and self.can_restore and not has_pins and not selects(self.document.body, stored)

    def bringing_pending(self, usual: OverrideInput) -> OverrideInput:
        """`usual`, and those of its latest pins that cannot wait for the controller. It ends no pin."""
        return replace(usual, pending_layers=self.input.layers or (), brings_pending=True) if self.selects else usual

    @property
    def can_restore(self) -> bool:
        """Pins from an override with no finalizer might never be taken out again."""
        return FINALIZER in (get_nested(self.resource, "metadata", "finalizers") or ())

    @property
    def first_pins(self) -> OverrideInput:
        """For a Service that has yet to get them: its latest pins, unless those are known to fail."""
        is_refused = stalled_for(self.resource, "Rejected", "Invalid") is not None
        # What one namespace refuses says little about a Service in another.
        is_worth_a_try = self.input.is_cluster and self.last_good.layers is None
        return self.last_good if self.error or (is_refused and not is_worth_a_try) else self.input


def _last_good_layers(override: Document, resource: Json | None) -> list[Layer]:
    """What was good for the Services of another target was never meant for these."""
    stored = get_nested(resource, "status", "lastGood")
    return decode_layers(stored) if get_nested(stored, "target") == describe_target(override.body) else []


def inputs_for_update(matches: Sequence[MatchedOverride], stored: Service) -> list[OverrideInput]:
    """The pins for an owner's write. Those on record hold until the controller drops them, with one exception.

    A write that changes the labels or the type by which an override selects the Service loses those pins at once.
    Otherwise what it echoes of them could clash with its own values.
    """

    def chosen(matched: MatchedOverride) -> OverrideInput:
        if not matched.fits and selects(matched.document.body, stored):
            return matched.input
        if matched.has_last_good:
            # It may have taken over another override's pin for its edit, which the last good layers lack.
            return replace(matched.last_good, pending_layers=matched.input.layers or ())
        # A tenant can edit a record, so a cluster's rule does not depend on one.
        is_unrecorded_rule = matched.input.is_cluster and matched.selects and matched.can_restore
        if matched.starts_to_match(stored) or (is_unrecorded_rule and matched.record.accepted != matched.fingerprint):
            return matched.first_pins
        return matched.accepted

    return list(map(chosen, matches))


def entry_key(entry: TargetEntry, home: str) -> Key:
    """`home` is the namespace of the override whose status has the entry."""
    return home or entry.get("namespace", ""), entry.get("name", "")


def target_entry(resource: KubeObject | None, service: Key) -> TargetEntry:
    entries: list[TargetEntry] = get_nested(resource, "status", "targets") or []
    home = get_nested(resource, "metadata", "namespace") or ""
    return next((entry for entry in entries if entry_key(entry, home) == service), TargetEntry())


def record_in(entry: TargetEntry) -> OverrideRecord:
    """A status only has a copy, which does not say what the server has accepted on the Service that is there now."""
    listed, pinned = entry.get("record"), entry.get("pinned")  # A file's status can hold anything.
    pins = decode(listed if isinstance(listed, list) else None)
    return OverrideRecord(
        pins, frozenset(path for path in pins if isinstance(pinned, list) and format_path(path) in pinned)
    )


def target_keys(override: Document, objects: Lookup) -> list[Key]:
    """The Services that it may select, those that have a record of it, and those that its status knows of."""
    kind, target, home = kind_of(override.body), target_of(override.body), namespace_of(override)
    stored = objects.stored(kind, home, name_of(override))
    keys = [entry_key(entry, home) for entry in get_nested(stored, "status", "targets") or () if entry.get("name")]
    if target.name:
        return list(dict.fromkeys([*keys, (home, target.name), *_recorded_on(override, objects, stored)]))
    exact = get_nested(override.body, "spec", "target", "matchLabels") if kind.namespaced else None
    for service in (as_service(each.body) for each in objects.find(SERVICE, home if kind.namespaced else None, exact)):
        # Under other overrides, a Service's labels and type need not be those that count.
        records = read_records(service)
        if records and subject_of(override) in records:
            keys.append(key_of(service))
        elif may_select(target, service, [record.pins for record in records.values()]):
            keys += [key_of(service)] if target.reaches(*key_of(service), objects) is not False else []
    return list(dict.fromkeys([*keys, *(_recorded_on(override, objects, stored) if exact else ())]))


def _recorded_on(override: Document, objects: Lookup, stored: KubeObject | None) -> list[Key]:
    index = indexes.recorded_by(subject_of(override))
    return [key_of(each.body) for each in objects.by_index(SERVICE, namespace_of(override), index)] if stored else []


def may_select(target: TargetSelector, service: Service, records: Sequence[Pins]) -> bool:
    """By the owner's labels, and by the type before or after the pins on record."""
    has_type = not target.types or not target.types.isdisjoint(_known_types(service, records))
    return has_type and target.has_labels(service["metadata"].get("name", ""), _owners_labels(service, records))


def input_of(override: Document, layers: Sequence[Layer] | None, record: OverrideRecord = _NO_RECORD) -> OverrideInput:
    return OverrideInput(
        subject_of(override),
        layers,
        record.pins,
        record.pinned,
        fingerprint=fingerprint_of(layers),
        is_default=mode_of(override.body) == "Default",
        types=target_of(override.body).types,
    )


def layers_of(override: Document, objects: Lookup) -> list[Layer]:
    """Raises InvalidInput for whatever is wrong without regard to the target."""
    layers = upper_layers(override, objects, MOST_PINNED)
    parsed_layers = [ParsedLayer(layer, 0) for layer in layers]
    problems = [
        replace(problem, subject=subject_of(override)) for parsed in parsed_layers for problem in parsed.problems
    ]
    problems += (problem_at(override, keys, message) for keys, message in target_errors(override.body))
    for key, value in _needed_labels(override.body).items():
        if any((entry := parsed.fields.get((*LABELS, key))) and entry.value != value for parsed in parsed_layers):
            message = f"the label {key} selects the target, so it cannot be pinned too; use target.name"
            problems.append(problem_at(override, ("spec", "target"), message))
    if problems:
        raise InvalidInput(problems)
    return layers


def _needed_labels(override: KubeObject) -> Mapping[str, str]:
    """A ServiceOverride's `matchLabels` must be on the Service as it stands, and not only in what its owner wrote."""
    return (get_nested(override, "spec", "target", "matchLabels") or {}) if kind_of(override).namespaced else {}


def overrides_for(
    service: Service, namespace: str, objects: Lookup, recall: Recall = target_entry, known: Records | None = None
) -> list[MatchedOverride]:
    """In order of precedence. `service` may be on its way in, with no name yet. `known` stands in for its records."""
    name, known = get_nested(service, "metadata", "name") or "", read_records(service) if known is None else known
    found = []
    for override in _candidates(service, namespace, objects, known):
        # A file's status says nothing of this cluster.
        stored = objects.stored(kind_of(override.body), namespace, name_of(override))
        entry = recall(stored, (namespace, name))
        # A Service with any record has all of its own. What is remembered of it can only be older.
        record = known.get(subject_of(override), _NO_RECORD) if known else _recalled(entry, override, stored, service)
        resource = stored or {"metadata": {"name": name_of(override)}}
        found.append(MatchedOverride(override, resource, entry, record, input_of(override, [], record), False))
    found = _with_fit(_by_precedence(found, list(known)), service, objects)
    matches, room, values = [], MOST_OVERRIDES, MOST_PINNED
    for matched in found:
        override = matched.document
        reaches = matched.fits and target_of(override.body).reaches(namespace, name, objects)
        # Neither a Namespace that is not known nor a mistyped selector takes pins away.
        is_target = reaches or (matched.input.name in known and (reaches is None or _has_invalid_target(override)))
        if is_target and mode_of(override.body) != "Report":
            layers, error = layers_or_error(override, objects) if room > 0 and values >= 0 else (None, None)
            room, values = room - 1, values - count_values([layer.body for layer in layers or ()], MOST_PINNED)
            if is_excess := room < 0 or values < 0:
                layers, error = None, InvalidInput([problem_at(override, ("spec", "target"), _TOO_MANY)])
            given = replace(matched.input, layers=layers, fingerprint=fingerprint_of(layers))
            matches.append(replace(matched, input=given, selects=True, error=error, is_excess=is_excess))
        elif is_target or matched.record.pins or matched.input.name in known:
            matches.append(replace(matched, reports=bool(is_target)))
    return matches


def _has_invalid_target(override: Document) -> bool:
    return not get_nested(override.body, "metadata", "deletionTimestamp") and any(target_errors(override.body))


def _candidates(service: Service, namespace: str, objects: Lookup, known: Records) -> list[Document]:
    name = get_nested(service, "metadata", "name") or ""
    by_label = objects.by_index(SERVICE_OVERRIDE, namespace, indexes.ANY_TARGET)
    listed = (
        *objects.by_index(SERVICE_OVERRIDE, namespace, indexes.targets(name)),
        *(each for each in by_label if has_labels(service, _needed_labels(each.body))),
        *objects.find(CLUSTER_SERVICE_OVERRIDE, None),
    )
    overrides = {subject_of(each): each for each in listed}
    for subject in known.keys() - overrides.keys():
        kind, _, override_name = subject.partition("/")
        is_name = kind == SERVICE_OVERRIDE.name and not host_name(override_name)
        if is_name and (document := objects.get(SERVICE_OVERRIDE, namespace, override_name)):
            overrides[subject] = document
    return list(overrides.values())


def _with_fit(found: list[MatchedOverride], service: Service, objects: Lookup) -> list[MatchedOverride]:
    """Marks those whose labels fit, and whose types may. Only the engine can tell which pinned type takes effect."""
    records = [matched.record.pins for matched in found]
    name, labels, types = service["metadata"].get("name") or "", _owners_labels(service, records), None
    labelled = {
        each.input.name: each
        for each in found
        if not get_nested(each.document.body, "metadata", "deletionTimestamp")
        if target_of(each.document.body).has_labels(name, labels)
        if has_labels(service, _needed_labels(each.document.body))
    }
    known_types, fitting = _known_types(service, records), set()
    for subject, matched in labelled.items():
        if (wanted := matched.input.types) and wanted.isdisjoint(known_types):
            types = types or {other: _pinned_types(each, objects) for other, each in labelled.items()}
            if all(wanted.isdisjoint(pinned) for other, pinned in types.items() if other != subject):
                continue
        fitting.add(subject)
    return [replace(each, fits=True) if each.input.name in fitting else each for each in found]


def _known_types(service: Service, records: Iterable[Pins]) -> set[str]:
    recorded = (pins[TYPE].original or "ClusterIP" for pins in records if TYPE in pins)
    return {type_of(service.get("spec") or {}), *recorded}


def _pinned_types(matched: MatchedOverride, objects: Lookup) -> set[str]:
    """The types that it may give a Service."""
    if mode_of(matched.document.body) == "Report":
        return set()
    layers = decode_layers(get_nested(matched.resource, "status", "lastGood"))
    with suppress(InvalidInput):
        layers += upper_layers(matched.document, objects, MOST_PINNED)
    specs = (spec for layer in layers if isinstance(spec := layer.body.get("spec"), dict) and "type" in spec)
    recorded = matched.record.pins[TYPE].applied if TYPE in matched.record.pins else ()
    return {str(each or "ClusterIP") for each in (*(spec["type"] for spec in specs), *recorded)}


def _recalled(entry: TargetEntry, override: Document, stored: Json | None, service: Service) -> OverrideRecord:
    """From an earlier Service of this name, the owner's values carry over only to a copy of it.

    Its pins may be many edits old, so they stand in only for an override that has no last good ones.
    """
    record, addresses = record_in(entry), cluster_ips(service.get("spec") or {})
    if not record.pins or entry.get("uid") in (None, get_nested(service, "metadata", "uid")):
        return record
    has_last_good = bool(_last_good_layers(override, stored))
    if addresses and addresses == entry.get("clusterIPs") and addresses != [HEADLESS]:
        # It may only look like a copy, since the webhook gives a new Service the old addresses.
        return replace(record, pinned=still_safe(record, service)) if has_last_good else record
    if not selects(override.body, service):
        return _NO_RECORD
    view = ServiceView(service, {})
    pins = {
        path: pin if is_allocation(path) else replace(pin, original=view.get(path)) for path, pin in record.pins.items()
    }
    return replace(record, pins=pins, pinned=frozenset() if has_last_good else record.pinned)


def still_safe(earlier: OverrideRecord, service: Service) -> frozenset[Path]:
    """An earlier Service's pins, but for a type that exposes this one. An edit may have withdrawn or restricted it."""
    types = earlier.pins[TYPE].applied if TYPE in earlier.pins else ()
    is_exposing = any(exposes_further(each, type_of(service.get("spec") or {})) for each in types)
    return earlier.pinned - {TYPE} if is_exposing else earlier.pinned


def _by_precedence(matches: list[MatchedOverride], recorded: list[str]) -> list[MatchedOverride]:
    """Creation times have whole seconds. Within one second, the order on record holds, so it cannot flip."""

    def key(matched: MatchedOverride) -> tuple[object, ...]:
        created, *rest = precedence_key(matched.resource, CONFLICT)
        name = matched.input.name
        return matched.input.rank, created, recorded.index(name) if name in recorded else len(recorded), *rest

    return sorted(matches, key=key) if len(matches) > 1 else matches


def _owners_labels(service: Service, records: Iterable[Pins]) -> dict[str, str]:
    """A pinned label selects nothing, or two overrides could switch each other on and off without end."""
    labels = dict(get_nested(service, *LABELS) or {})
    for record in records:
        labels |= {
            p[2]: pin.original
            for p, pin in record.items()
            if p[:2] == LABELS and get_nested(service, *p) in pin.applied
        }
    return {key: value for key, value in labels.items() if value is not None}


def layers_or_error(override: Document, objects: Lookup) -> tuple[list[Layer] | None, InvalidInput | None]:
    try:
        return layers_of(override, objects), None
    except InvalidInput as error:
        return None, error


def plan_of(live: Service, pinning: OverrideResult) -> Plan:
    namespace, name = live["metadata"].get("namespace", ""), live["metadata"]["name"]
    changes = tuple(changes_between(live, pinning.service))
    if not changes:
        return Plan("unchanged", namespace, name)
    request = patch_request(live, pinning.service)
    warnings = change_warnings(live, pinning.service)
    update = Plan(
        "update", namespace, name, changes, warnings=warnings, request=request, intent=Intent(pinning.service)
    )
    return update.with_assessment(assess(live, pinning.service))


def asks_for_address(pinned: Collection[Path]) -> bool:
    """Whether an override that pins these paths answers for the load balancer's address."""
    # Late, since the table of providers is slow to import and most Services do not need it.
    from moorline.engine.loadbalancer.providers.table import PROVIDERS

    keys = {path[-1] if path[:2] == ANNOTATIONS else format_path(path) for path in pinned}
    requests = (by.key for provider in PROVIDERS for group in provider.addresses for by in group)
    return TYPE in pinned or not keys.isdisjoint(requests)
