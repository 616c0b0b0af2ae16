"""External IPs in a resource. The operator refuses them unless it has a flag, which the command line cannot see."""

from collections.abc import Sequence

from moorline.engine.compose.layer import Layer, ParsedLayer
from moorline.engine.override.record import OverrideRecord
from moorline.engine.service.fields import EXTERNAL_IPS


def external_ips_of(layers: Sequence[Layer] | None) -> list[str]:
    for layer in reversed(layers or ()):
        if entry := ParsedLayer(layer, 0).fields.get(EXTERNAL_IPS):
            return list(entry.value or ())
    return []


def awaits_operator(layers: Sequence[Layer] | None, record: OverrideRecord | None) -> bool:
    """Whether they pin external IPs that only the operator may put in, since the record does not show that it has."""
    held = record.pins[EXTERNAL_IPS].applied[0] if record and EXTERNAL_IPS in record.pinned else None
    return external_ips_of(layers) not in ([], held)
