"""Limits on size. One operator serves every namespace, so no single object may keep it busy for long."""

from typing import Any

from moorline.engine.override.managed_fields import read_records
from moorline.engine.service.types import Service
from moorline.meta.paths import get_nested

# Room for 1,000 ports with every field.
MOST_IN_A_SERVICE = 8_000
# For the overrides of one Service together.
MOST_PINNED, MOST_OVERRIDES = 2_000, 20
TOO_LARGE = f"has more than {MOST_IN_A_SERVICE:,} values, which is too many to pin; split it, or delete the override"


def count_values(value: Any, limit: int) -> int:
    """The values in nested maps and lists. It stops counting just past `limit`."""
    count, waiting = 0, [value]
    while waiting and count <= limit:
        item = waiting.pop()
        if isinstance(item, dict | list) and item:
            waiting += item.values() if isinstance(item, dict) else item
        else:
            count += 1
    return count


def is_too_large(service: Service) -> bool:
    pins = sum(len(record.pins) for record in read_records(service).values())
    parts = [service.get("spec"), *(get_nested(service, "metadata", key) for key in ("labels", "annotations"))]
    return count_values(parts, MOST_IN_A_SERVICE) > MOST_IN_A_SERVICE or pins > MOST_IN_A_SERVICE
