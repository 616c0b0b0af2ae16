"""The ServiceOverrides that bear on a Service, for the controller, the webhook and the preview alike."""

from collections.abc import Callable, Collection, Iterable, Sequence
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
from moorline.engine.service.fields import HEADLESS, TYPE
from moorline.engine.service.types import SERVICE, Service
from moorline.engine.service.warnings import change_warnings
from moorline.manifest.documents import Document
from moorline.meta.errors import InvalidInput
from moorline.meta.kinds import SERVICE_OVERRIDE
from moorline.meta.labels import has_labels, selector_text
from moorline.meta.paths import ANNOTATIONS, LABELS, Json, KubeObject, Path, format_path, get_nested
from moorline.meta.validation import host_name
from moorline.resources import indexes
from moorline.resources.limits import MOST_OVERRIDES, MOST_PINNED, count_values
from moorline.resources.lookup import Lookup, name_of, namespace_of, problem_at, subject_of
from moorline.resources.override.last_good import decode_layers, fingerprint_of
from moorline.resources.precedence import precedence_key
from moorline.resources.status import TargetEntry
from moorline.resources.templates import upper_layers

_TOO_MANY = (
    f"one Service can have {MOST_OVERRIDES} overrides, with {MOST_PINNED:,} values between them, and older ones have "
    "used that up; merge or delete some"
)
# What is known of a Service that has no record of an override: the override's resource and the Service's name give it.
Recall = Callable[[KubeObject | None, str], TargetEntry]


@dataclass(frozen=True, slots=True)
class MatchedOverride:
    """An override that selects a Service, or still has something to restore on it."""

    document: Document
    resource: Json  # as stored, where it is
    entry: TargetEntry  # what was last seen of a Service of this name
    record: OverrideRecord  # from the Service, or else from `entry`
    input: OverrideInput
    selects: bool
    error: InvalidInput | None = None
    is_excess: bool = False  # The older overrides of the Service have used up a limit.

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
        stored = get_nested(self.resource, "status", "lastGood") if self.selects and not self.is_excess else None
        # What was good for other Services was never meant for this one.
        layers = decode_layers(stored) if get_nested(stored, "target") == describe_target(self.document.body) else []
        return replace(self.input, layers=layers, fingerprint=fingerprint_of(layers)) if layers else self.in_effect


def inputs_for_update(matches: Sequence[MatchedOverride], stored: Service) -> list[OverrideInput]:
    """The pins for an owner's write. Those on record hold until the controller drops them, with one exception.

    A write that changes the labels by which an override selects the Service loses those pins at once. Otherwise what
    it echoes of them could clash with its own values.
    """

    def input_of(matched: MatchedOverride) -> OverrideInput:
        if not matched.selects and selects(matched.document.body, stored):
            return matched.input
        if matched.has_last_good:
            # It may have taken over another override's pin for its edit, which the last good layers lack.
            return replace(matched.last_good, pending_layers=matched.input.layers or ())
        return matched.accepted

    return list(map(input_of, matches))


def target_entry(resource: KubeObject | None, service_name: str) -> TargetEntry:
    entries: list[TargetEntry] = get_nested(resource, "status", "targets") or []
    return next((entry for entry in entries if entry.get("name") == service_name), TargetEntry())


def record_in(entry: TargetEntry) -> OverrideRecord:
    """A status only has a copy, which does not say what the server has accepted on the Service that is there now."""
    listed, pinned = entry.get("record"), entry.get("pinned")  # A file's status can hold anything.
    pins = decode(listed if isinstance(listed, list) else None)
    return OverrideRecord(
        pins, frozenset(path for path in pins if isinstance(pinned, list) and format_path(path) in pinned)
    )


def selects(resource: Json, service: Service) -> bool:
    target = get_nested(resource, "spec", "target") or {}
    if get_nested(resource, "metadata", "deletionTimestamp"):
        return False
    if target.get("name"):
        return bool(target["name"] == get_nested(service, "metadata", "name"))
    return bool(target.get("matchLabels")) and has_labels(service, target["matchLabels"])


def target_names(override: Document, objects: Lookup) -> list[str]:
    """The Services that it selects, those that have a record of it, and those that its status knows of."""
    target, namespace = get_nested(override.body, "spec", "target") or {}, namespace_of(override)
    stored = objects.stored(SERVICE_OVERRIDE, namespace, name_of(override))
    names = [entry["name"] for entry in get_nested(stored, "status", "targets") or () if entry.get("name")]
    if target.get("name"):
        names.append(target["name"])
    elif target.get("matchLabels"):
        names += map(name_of, objects.find(SERVICE, namespace, target["matchLabels"]))
    if stored:
        names += map(name_of, objects.by_index(SERVICE, namespace, indexes.recorded_by(subject_of(override))))
    return list(dict.fromkeys(names))


def describe_target(resource: Json) -> str:
    target = get_nested(resource, "spec", "target") or {}
    return (
        f"named {target['name']}"
        if target.get("name")
        else f"labelled {selector_text(target.get('matchLabels') or {})}"
    )


def layers_of(override: Document, objects: Lookup) -> list[Layer]:
    """Raises InvalidInput for whatever is wrong without regard to the target."""
    layers = upper_layers(override, objects, MOST_PINNED)
    parsed_layers = [ParsedLayer(layer, 0) for layer in layers]
    problems = [
        replace(problem, subject=subject_of(override)) for parsed in parsed_layers for problem in parsed.problems
    ]
    for key, value in (get_nested(override.body, "spec", "target", "matchLabels") or {}).items():
        if any((entry := parsed.fields.get((*LABELS, key))) and entry.value != value for parsed in parsed_layers):
            message = f"the label {key} selects the target, so it cannot be pinned too; use target.name"
            problems.append(problem_at(override, ("spec", "target"), message))
    if problems:
        raise InvalidInput(problems)
    return layers


def overrides_for(
    service: Service, namespace: str, objects: Lookup, recall: Recall = target_entry, known: Records | None = None
) -> list[MatchedOverride]:
    """Oldest first. `service` may be on its way in, with no name yet. `known` stands in for its own records."""
    name, known = get_nested(service, "metadata", "name") or "", read_records(service) if known is None else known
    listed = {subject_of(each): each for each in objects.by_index(SERVICE_OVERRIDE, namespace, indexes.targets(name))}
    by_label = objects.by_index(SERVICE_OVERRIDE, namespace, indexes.ANY_TARGET)
    overrides = listed | {subject_of(each): each for each in by_label if selects(each.body, service)}
    for subject in known.keys() - overrides.keys():
        kind, _, override_name = subject.partition("/")
        is_name = kind == SERVICE_OVERRIDE.name and not host_name(override_name)
        if is_name and (document := objects.get(SERVICE_OVERRIDE, namespace, override_name)):
            overrides[subject] = document
    found = []
    for subject, override in overrides.items():
        # A file's status says nothing of this cluster.
        stored = objects.stored(SERVICE_OVERRIDE, namespace, name_of(override))
        entry = recall(stored, name)
        # A Service with any record has all of its own. What is remembered of it can only be older.
        record = known.get(subject, OverrideRecord()) if known else _recalled(entry, override, service)
        given = OverrideInput(subject, [], record.pins, record.pinned, fingerprint=fingerprint_of([]))
        found.append(
            MatchedOverride(override, stored or {"metadata": {"name": name_of(override)}}, entry, record, given, False)
        )
    owners = _with_owners_labels(service, (matched.record.pins for matched in found))
    matches, room, values = [], MOST_OVERRIDES, MOST_PINNED
    for matched in _by_precedence(found, list(known)):
        override = matched.document
        if selects(override.body, service) and selects(override.body, owners):
            layers, error = layers_or_error(override, objects) if room > 0 and values >= 0 else (None, None)
            room, values = room - 1, values - count_values([layer.body for layer in layers or ()], MOST_PINNED)
            if is_excess := room < 0 or values < 0:
                layers, error = None, InvalidInput([problem_at(override, ("spec", "target"), _TOO_MANY)])
            given = replace(matched.input, layers=layers, fingerprint=fingerprint_of(layers))
            matches.append(replace(matched, input=given, selects=True, error=error, is_excess=is_excess))
        elif matched.record.pins or matched.input.name in known:
            matches.append(matched)
    return matches


def _recalled(entry: TargetEntry, override: Document, service: Service) -> OverrideRecord:
    """From an earlier Service of this name, the pins carry over. The owner's values do so only to a copy of it."""
    record, addresses = record_in(entry), cluster_ips(service.get("spec") or {})
    if not record.pins or entry.get("uid") in (None, get_nested(service, "metadata", "uid")):
        return record
    if addresses and addresses == entry.get("clusterIPs") and addresses != [HEADLESS]:
        return record
    if not selects(override.body, service):
        return OverrideRecord()
    view = ServiceView(service, {})
    pins = {
        path: pin if is_allocation(path) else replace(pin, original=view.get(path)) for path, pin in record.pins.items()
    }
    return replace(record, pins=pins)


def _by_precedence(matches: list[MatchedOverride], recorded: list[str]) -> list[MatchedOverride]:
    """Creation times have whole seconds. Within one second, the order on record holds, so it cannot flip."""

    def key(matched: MatchedOverride) -> tuple[object, ...]:
        created, *rest = precedence_key(matched.resource, CONFLICT)
        name = matched.input.name
        return created, recorded.index(name) if name in recorded else len(recorded), *rest

    return sorted(matches, key=key) if len(matches) > 1 else matches


def _with_owners_labels(service: Service, records: Iterable[Pins]) -> Service:
    """A pinned label selects nothing, or two overrides could switch each other on and off without end."""
    labels = dict(get_nested(service, *LABELS) or {})
    for record in records:
        labels |= {
            p[2]: pin.original
            for p, pin in record.items()
            if p[:2] == LABELS and get_nested(service, *p) in pin.applied
        }
    return {"metadata": service["metadata"] | {"labels": labels}}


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
