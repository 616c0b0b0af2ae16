"""An override's record of its targets, which the controller and every webhook replica write to."""

from moorline.engine.kinds import SERVICE_OVERRIDE
from moorline.engine.paths import Json, dig, spell
from moorline.engine.pin_record import Pins, encode
from moorline.engine.pins import Outcome
from moorline.kube.client import Client
from moorline.operator.caches import View
from moorline.sources.store import key_of

FINALIZER = "moorline.dev/restore"
# The webhook lets this field manager's writes through untouched.
FIELD_MANAGER = "moorline-override"


def with_record(entry: Json, name: str, record: Pins, outcome: Outcome) -> Json:
    updated = entry | {"name": name, "pinned": sorted(map(spell, outcome.pinned)), "record": encode(record)}
    return {key: value for key, value in updated.items() if value}


def with_entry(resource: Json, entry: Json) -> Json:
    """The status with this target's entry in its place."""
    entries = {each["name"]: each for each in dig(resource, "status", "targets") or ()} | {entry["name"]: entry}
    return (resource.get("status") or {}) | {"targets": list(entries.values())}


async def set_finalizer(client: Client, resource: Json, view: View, *, present: bool) -> Json:
    """Without it, a deleted override would take the owner's values with it."""
    finalizers = resource["metadata"].get("finalizers", [])
    if (FINALIZER in finalizers) == present:
        return resource
    finalizers = [*finalizers, FINALIZER] if present else [name for name in finalizers if name != FINALIZER]
    metadata = {"resourceVersion": resource["metadata"]["resourceVersion"], "finalizers": finalizers}
    reply = await client.write("PATCH", SERVICE_OVERRIDE, *key_of(resource), {"metadata": metadata})
    if present or finalizers:
        view.wrote(SERVICE_OVERRIDE, reply)
    else:
        view.deleted(SERVICE_OVERRIDE, resource, None)
    return reply
