"""The ways to pin one update, from the most pins to the fewest. No I/O."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from moorline.engine.override.managed_fields import read_records
from moorline.engine.override.model import OverrideInput, OverrideOptions
from moorline.engine.override.outage import critical_types
from moorline.engine.override.owner_write import PinnedWrite, pin_write
from moorline.engine.override.record import OverrideRecord, Records
from moorline.engine.service import ports
from moorline.engine.service.normalize import writable_copy
from moorline.engine.service.types import Service
from moorline.meta.paths import ANNOTATIONS, LABELS, KubeObject, Path, get_nested
from moorline.meta.store import Key
from moorline.resources.lookup import Lookup
from moorline.resources.override.matching import MatchedOverride, inputs_for_update, overrides_for, target_entry
from moorline.resources.override.selection import selects
from moorline.resources.status import TargetEntry


@dataclass(frozen=True, slots=True)
class Update:
    given: Service
    stored: Service
    known: Records  # from `records_of`
    matches: Sequence[MatchedOverride]
    allow_external_ips: bool
    brought: Collection[str] = ()  # the overrides of which a write of Moorline's own has new pins

    @property
    def brings_records(self) -> bool:
        """Such a write may have a pin that the stored Service lacks, and that is still ours."""
        return self.known != read_records(self.stored)

    def _pinned(self, inputs: Sequence[OverrideInput]) -> PinnedWrite:
        options = OverrideOptions(self.allow_external_ips, is_pinned_already=self.brings_records)
        return pin_write(self.given, self.stored, inputs, self.known, options)

    def _latest(self) -> list[OverrideInput]:
        """By the layers that the server has accepted so far, a pin that was brought would be taken out again."""
        return [
            matched.bringing_pending(usual) if matched.input.name in self.brought else usual
            for matched, usual in zip(self.matches, inputs_for_update(self.matches, self.stored), strict=True)
        ]

    def with_all_pins(self) -> PinnedWrite:
        return self._pinned(self._latest())

    def needs_proof(self, write: PinnedWrite) -> bool:
        """A new key or port can clash with a pin that the server has accepted, or go over a quota with it."""
        is_new = with_new_pins(write.records, self.known) or _shape(write.service) - _shape(self.stored)
        return bool(is_new) and write.service != writable_copy(self.given)

    def with_fewer_pins(self) -> Iterator[PinnedWrite]:
        """The pins in effect, and then only those that an outage would not lift. The cluster's rules give way last."""
        latest = self._latest()
        in_effect = [matched.in_effect for matched in self.matches]
        critical = [
            replace(each, skipped_paths=tuple(path for path in each.record if not critical_types([path])))
            for each in in_effect
        ]
        if any(each.is_cluster for each in latest) and not all(each.is_cluster for each in latest):
            for fewer in (in_effect, critical):
                yield self._pinned([new if new.is_cluster else old for new, old in zip(latest, fewer, strict=True)])
        yield from map(self._pinned, (in_effect, critical))


def records_of(given: Service, stored: Service) -> Records:
    """A write has other records than the Service when it has been pinned already, by us or by `moorline apply`.

    Only the stored Service says what the server has accepted.
    """
    on_service = read_records(stored)
    sent = {
        name: replace(record, accepted=on_service.get(name, OverrideRecord()).accepted)
        for name, record in read_records(given).items()
    }
    return on_service | sent


def matches_of(given: Service, stored: Service, namespace: str, objects: Lookup) -> list[MatchedOverride]:
    """A status lags behind a restore, and a record that was made from it then could outlive its override."""

    def recall(override: KubeObject | None, service: Key) -> TargetEntry:
        return target_entry(override, service) if override and selects(override, stored) else TargetEntry()

    return overrides_for(given, namespace, objects, recall, records_of(given, stored))


def with_new_pins(records: Records, known: Records) -> set[str]:
    """The overrides whose record has a pin, or a pinned value, that `known` lacks."""
    return {name for name, record in records.items() if new_pins(record, known.get(name, OverrideRecord()))}


def new_pins(record: OverrideRecord, earlier: OverrideRecord) -> list[Path]:
    return [
        path
        for path in record.pinned
        if path not in earlier.pinned or record.pins[path].applied[0] not in earlier.pins[path].applied
    ]


def _shape(service: Service) -> set[object]:
    keys = ((group, key) for group in (LABELS, ANNOTATIONS) for key in get_nested(service, *group) or ())
    return {*keys, *service["spec"], *map(ports.key, service["spec"].get("ports") or ())}
