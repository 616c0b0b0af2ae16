"""The overrides on a Service that Moorline itself writes.

Most Services have none, so the override engine is imported late.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from moorline.engine.override.managed_fields import entries_of, read_records, with_records
from moorline.engine.override.record import OverrideRecord, Records
from moorline.engine.plan.model import Plan
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.pins import Declares, Pinned, PinnedField
from moorline.engine.plan.replacement import immutable_changes
from moorline.engine.service.diff import changes_between
from moorline.engine.service.fields import EXTERNAL_IPS, type_of
from moorline.engine.service.types import Service
from moorline.meta.errors import MoorlineError
from moorline.meta.kinds import CLUSTER_SERVICE_OVERRIDE, SERVICE_OVERRIDE
from moorline.meta.objects import is_stored_copy
from moorline.meta.paths import Json, Path, format_path
from moorline.meta.store import key_of
from moorline.resources import indexes
from moorline.resources.lookup import Lookup, NotFound
from moorline.resources.override.external_ips import awaits_operator
from moorline.resources.override.last_good import stalled_for
from moorline.resources.override.selection import fails_closed, selects

if TYPE_CHECKING:
    from moorline.engine.override.model import OverrideInput
    from moorline.resources.override.matching import MatchedOverride


@dataclass(frozen=True, slots=True)
class OwnPins:
    """The planner's `Pins`. Without `objects`, the pins are those that the Service has on record."""

    objects: Lookup | None = None
    # False where `objects` may lack some of the cluster's overrides, so that a missing one need not be gone.
    is_complete: bool = True
    # False where it lacks the ClusterServiceOverrides. The pins that a Service has on record from them then hold.
    sees_rules: bool = True
    sees_profiles: bool = True
    # The operator may set externalIPs or not, and knows which. The command line cannot know.
    is_operator: bool = False
    # The declaration was read from a cluster, so a pinned value in it is not the writer's own.
    is_copy: bool = False
    # An update also gets the pins that it brings about, but for those of `stored_later`. The operator's gets only
    # those that cannot wait, since its own controller sets the rest.
    brings_pins: bool = False
    stored_later: frozenset[str] = frozenset()
    # `apply` only: the overrides on record that are known not to exist.
    gone: frozenset[str] = frozenset()

    def missing(self, live: Service) -> frozenset[str]:
        """The overrides that it has a record of, and that do not exist."""
        records, objects = read_records(live), self.objects
        if not (records and objects and self.is_complete):
            return frozenset()
        kinds = {kind.name: kind for kind in (SERVICE_OVERRIDE, *[CLUSTER_SERVICE_OVERRIDE] * self.sees_rules)}
        named = ((subject, *subject.partition("/")[::2]) for subject in records)
        namespace = key_of(live)[0]
        return frozenset(
            subject for subject, kind, name in named if kind in kinds and not objects.get(kinds[kind], namespace, name)
        )

    def tidied(self, live: Service, managed_fields: list[Json] | None) -> list[Json] | None:
        if not self.gone:
            return managed_fields
        entries = managed_fields or entries_of(live)
        records = read_records({"metadata": {"managedFields": entries}})
        kept = {name: record for name, record in records.items() if name not in self.gone}
        return managed_fields if kept == records else with_records(entries, kept)

    def without_pins(self, live: Service, origin: Service) -> Service | None:
        if not (records := {name: each for name, each in read_records(live).items() if name not in self.gone}):
            return None
        from moorline.engine.override.own_write import without_pins

        return without_pins(origin, records)

    def over_update(
        self, live: Service, origin: Service, given: Service, declares: Declares, options: PlanOptions
    ) -> Pinned | None:
        records = read_records(live)
        if not (records or (self.brings_pins and self.selecting(*key_of(live), given))):
            return None
        from moorline.engine.override.model import OverrideOptions
        from moorline.engine.override.own_write import pin_own_write
        from moorline.engine.override.owner_write import recorded_inputs
        from moorline.resources.override.matching import inputs_for_update, overrides_for

        inputs, (namespace, name) = recorded_inputs(records), key_of(live)
        matches, brought = [], set[str]()
        if self.objects and self.is_complete:
            with suppress(MoorlineError):  # The operator may be unable to watch a kind.
                matches = overrides_for(_named(given, name), namespace, self.objects, known=records)
                unseen = [] if self.sees_rules else unseen_rules(records, matches)
                if not (matches or unseen):
                    return None
                brought = self._brought(matches, live, origin, given) - _left_out(matches, options)
                inputs = unseen + [
                    self._for_update(matched, usual, options, is_brought=usual.name in brought)
                    for matched, usual in zip(matches, inputs_for_update(matches, live), strict=True)
                ]
        warnings = self._uncomposed(matches)
        if not (records or brought):
            return Pinned(given, warnings=warnings) if warnings else None
        allowed = OverrideOptions(options.allow_external_ips)
        edited = () if self.is_operator else brought
        pinned = pin_own_write(given, live, origin, inputs, declares, allowed, is_copy=self.is_copy, edited=edited)
        return replace(pinned, warnings=warnings)

    def over_create(
        self, namespace: str, name: str, given: Service, declares: Declares, options: PlanOptions
    ) -> Pinned | None:
        selecting = self.selecting(namespace, name, given)
        left_out = _left_out(selecting, options)
        if not (matches := [each for each in selecting if each.input.name not in left_out]):
            return None
        from moorline.engine.override.model import OverrideOptions
        from moorline.engine.override.own_write import pin_own_write

        inputs = [self._vetted(_for_create(each, options.refused_pins), each, None) for each in matches]
        allowed = OverrideOptions(options.allow_external_ips, unavailable=options.unavailable | options.taken_pins)
        return replace(pin_own_write(given, None, None, inputs, declares, allowed), warnings=self._uncomposed(matches))

    def selecting(self, namespace: str, name: str, service: Service) -> "list[MatchedOverride]":
        """The overrides that select a Service which is about to be written."""
        objects, values = self.objects, (indexes.targets(name), indexes.ANY_TARGET)
        with suppress(MoorlineError):
            if objects and (
                any(objects.by_index(SERVICE_OVERRIDE, namespace, value) for value in values)
                or objects.find(CLUSTER_SERVICE_OVERRIDE, None)
            ):
                from moorline.resources.override.matching import overrides_for

                matches = overrides_for(_named(service, name), namespace, objects)
                return [matched for matched in matches if matched.selects]
        return []

    def _uncomposed(self, matches: "Sequence[MatchedOverride]") -> tuple[str, ...]:
        """About the cluster's overrides. One of the input's is an error, which the command reports."""

        def why(error: MoorlineError) -> str:
            is_hidden = isinstance(error, NotFound) and not self.sees_profiles
            return "has a profile that you may not read" if is_hidden else f"cannot be composed: {error}"

        return tuple(
            f"has at most the last good pins of {each.input.name}, which {why(each.error)}"
            for each in matches
            if each.error and not each.document.source
        )

    def _brought(
        self, matches: "Sequence[MatchedOverride]", live: Service, origin: Service, given: Service
    ) -> set[str]:
        """The overrides whose latest pins go into this update, so that it is not without them for a moment."""
        if not self.brings_pins or origin is not live or immutable_changes(live, given):
            return set()
        changes_type = type_of(given["spec"]) != type_of(live["spec"])
        found = {
            each.input.name
            for each in matches
            if each.selects and not (each.error or _is_rejected(each))
            if each.record.accepted != each.fingerprint
            if self.is_operator
            or any(layer.source for layer in each.input.layers or ())
            or (
                not each.record.pins
                and (changes_type or each.input.is_default or not selects(each.document.body, live))
            )
        } - self.stored_later
        # A Service that would not be written anyway is left to the operator.
        return found if found and changes_between(self.without_pins(live, live) or live, given) else set()

    def _for_update(
        self, matched: "MatchedOverride", usual: "OverrideInput", options: PlanOptions, *, is_brought: bool
    ) -> "OverrideInput":
        if _left_out([matched], options):
            return matched.in_effect
        if is_brought and self.is_operator:
            return matched.bringing_pending(usual)
        # With no fingerprint, the record does not claim that the server has accepted these layers.
        return self._vetted(replace(matched.input, fingerprint="") if is_brought else usual, matched, matched.record)

    def _vetted(
        self, chosen: "OverrideInput", matched: "MatchedOverride", record: OverrideRecord | None
    ) -> "OverrideInput":
        """Without the external IPs that the operator has yet to accept. `record` is None for a create."""
        if self.is_operator or not awaits_operator(chosen.layers, record):
            return chosen
        if record and (EXTERNAL_IPS in record.pinned or record.accepted == matched.fingerprint):
            return matched.in_effect
        return replace(chosen, skipped_paths=(*chosen.skipped_paths, EXTERNAL_IPS), fingerprint="")


def unseen_rules(records: Records, matches: "Sequence[MatchedOverride]") -> "list[OverrideInput]":
    """The pins on record from the cluster's rules, for a user who may not list those."""
    from moorline.engine.override.owner_write import recorded_inputs

    seen = {each.input.name for each in matches}
    return [each for each in recorded_inputs(records) if each.is_cluster and each.name not in seen]


def _left_out(matches: "Sequence[MatchedOverride]", options: PlanOptions) -> set[str]:
    """The overrides that a refused write goes without. Under `failClosed` it had better fail."""
    return {each.input.name for each in matches if not fails_closed(each.document.body)} & {*options.refused_overrides}


def _for_create(matched: "MatchedOverride", refused: tuple[Path, ...]) -> "OverrideInput":
    """Its latest pins, unless they are known to fail: the last good ones may not be in its status yet."""
    last_good, refused = matched.last_good, () if fails_closed(matched.document.body) else refused
    has_fallback = last_good.layers and last_good.fingerprint != matched.fingerprint
    if matched.error or (has_fallback and (_is_rejected(matched) or refused)):
        return last_good
    # With no fingerprint, the record does not claim that the server has accepted these layers.
    return replace(matched.input, skipped_paths=refused, fingerprint="") if refused else matched.input


def _is_rejected(matched: "MatchedOverride") -> bool:
    is_stored = matched.document.body.get("spec") == matched.resource.get("spec")
    return is_stored and stalled_for(matched.resource, "Rejected", "Invalid") is not None


RECORDED_PINS = OwnPins()


def library_pins(desired: object) -> OwnPins:
    """The library reads no overrides."""
    return OwnPins(is_copy=isinstance(desired, Mapping) and is_stored_copy(desired))


def held_pin_warnings(plan: Plan) -> tuple[str, ...]:
    """For the library, which cannot tell whether the overrides on record still exist."""
    return tuple(f"{each.in_words()} according to the Service's override record" for each in plan.pinned)


def _named(service: Service, name: str) -> Service:
    return service | {"metadata": service.get("metadata", {}) | {"name": name}}


def pinned_paths(service: Service) -> set[Path]:
    return {path for record in read_records(service).values() for path in record.pinned}


def recorded_fields(service: Service) -> list[PinnedField]:
    return [
        PinnedField(format_path(path), pin.applied[0], name)
        for name, record in read_records(service).items()
        for path, pin in record.pins.items()
        if path in record.pinned or pin.implied
    ]
