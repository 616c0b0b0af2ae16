"""Counting the writes that carry another value for a pinned field. No I/O."""

from dataclasses import replace

from moorline.engine.override.owner_write import PinnedWrite
from moorline.engine.override.record import FIRST_RESEND_COUNT, Records
from moorline.engine.service.types import Service
from moorline.meta.paths import Path

_GROWTH = 10
_HIGHEST = 3_000_000


class ResendCounter:
    """The count on record moves only at 3, 30, 300 and so on, since storing it turns an idle write into a real one."""

    def __init__(self) -> None:
        # By the Service's uid, the override and the path: the count on record, and the resends seen since.
        self._counts: dict[str, dict[tuple[str, Path], tuple[int, int]]] = {}

    def on_service_change(self, old: Service | None, new: Service | None) -> None:
        if old and new is None:
            self._counts.pop(old["metadata"]["uid"], None)

    def counted(self, live: Service, write: PinnedWrite, writer: str) -> Records:
        """The write's records, with each count that has reached its next step."""
        records, counts = dict(write.records), self._counts.setdefault(live["metadata"]["uid"], {})
        for each in write.overridden:
            record, key = records.get(each.override), (each.override, each.path)
            if record is None or each.path not in record.pinned:
                continue
            pin = record.pins[each.path]
            base, seen = counts.get(key, (0, 0))
            counts[key] = pin.resends, (seen := seen + 1 if base == pin.resends else 1)
            step = max(FIRST_RESEND_COUNT, pin.resends * _GROWTH)
            if step <= min(pin.resends + seen, _HIGHEST):
                pins = record.pins | {each.path: replace(pin, resends=step, resent_by=writer)}
                records[each.override] = replace(record, pins=pins)
        return records
