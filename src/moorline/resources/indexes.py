"""Index values for look-ups that neither a name nor a label can serve."""

from collections.abc import Iterator

from moorline.engine.override.managed_fields import read_records
from moorline.engine.service.record import ManagedBy, managing_resource
from moorline.engine.service.types import SERVICE, as_service
from moorline.meta.kinds import MANAGED_SERVICE, SERVICE_OVERRIDE, Kind
from moorline.meta.names import fit_name
from moorline.meta.paths import Json, get_nested
from moorline.meta.store import Indexer

_MOST_ORDINAL_DIGITS = 5
ANY_TARGET = "targets:*"


def managed_by(manager: ManagedBy) -> str:
    return f"managed-by:{manager}"


def claims(service_name: str) -> str:
    return f"claims:{service_name}"


def claims_ordinals(prefix: str) -> str:
    return f"ordinals:{prefix}"


def targets(service_name: str) -> str:
    return f"targets:{service_name}"


def recorded_by(override: str) -> str:
    return f"recorded-by:{override}"


def _of_service(service: Json) -> Iterator[str]:
    if manager := managing_resource(as_service(service)):
        yield managed_by(manager)
    yield from map(recorded_by, read_records(service))


def _of_managed_service(resource: Json) -> Iterator[str]:
    stem = str(get_nested(resource, "spec", "serviceName") or resource["metadata"]["name"])
    if not get_nested(resource, "spec", "perPod"):
        yield claims(fit_name(stem))
        return
    for digits in range(1, _MOST_ORDINAL_DIGITS + 1):
        yield claims_ordinals(fit_name(stem, "-" + "0" * digits).rpartition("-")[0])


def _of_override(resource: Json) -> Iterator[str]:
    name = get_nested(resource, "spec", "target", "name")
    yield targets(str(name)) if name else ANY_TARGET
    # Those that it has pinned and no longer selects still wait to be restored.
    entries = get_nested(resource, "status", "targets")
    for entry in entries if isinstance(entries, list) else ():  # A file's status can hold anything.
        yield targets(str(get_nested(entry, "name")))


INDEXERS: dict[Kind, Indexer] = {
    SERVICE: _of_service,
    MANAGED_SERVICE: _of_managed_service,
    SERVICE_OVERRIDE: _of_override,
}
