"""What `metadata.managedFields` says about who wrote a field."""

import json
from collections.abc import Iterator

from moorline.engine.override.managed_fields import is_record_entry
from moorline.engine.service import ports
from moorline.engine.service.types import Service
from moorline.meta.paths import FINALIZERS, OWNERS, PORTS, Json, Path, get_nested


def writers_entries(service: Service) -> list[Json]:
    """The entries of managedFields, without the override record."""
    return [entry for entry in get_nested(service, "metadata", "managedFields") or () if not is_record_entry(entry)]


def owning_entries(service: Service, path: Path) -> Iterator[Json]:
    """The entries that own the field, or a part of it."""
    keys = _fields_v1_keys(service, path)
    return (
        entry for entry in writers_entries(service) if keys and get_nested(entry.get("fieldsV1"), *keys) is not None
    )


def _fields_v1_keys(service: Service, path: Path) -> list[str]:
    keys = [f"f:{segment}" for segment in path]
    if len(path) < 3:
        return keys
    if path[:2] == PORTS:
        port = next((port for port in get_nested(service, *PORTS) or () if ports.label(port) == path[2]), None)
        if port is None:
            return []
        number, protocol = ports.key(port)
        keys[2] = f'k:{{"port":{number},"protocol":"{protocol}"}}'
    elif path[:2] == FINALIZERS:
        keys[2] = f"v:{json.dumps(path[2])}"
    elif path[:2] == OWNERS:
        keys[2] = f'k:{{"uid":{json.dumps(path[2])}}}'
    return keys


def manager_of(entry: Json) -> str:
    return str(entry.get("manager") or "unknown")


def last_writer(entries: list[Json]) -> str | None:
    return manager_of(max(entries, key=lambda entry: entry.get("time") or "")) if entries else None
