"""Whether a Service already has every declared value. Most have, and seeing that is far quicker than a merge."""

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.layer import port_values
from moorline.engine.plan.replacement import NOWHERE
from moorline.engine.service import ports
from moorline.engine.service.fields import ON_NODES, TYPE, type_of
from moorline.engine.service.types import Service
from moorline.meta.paths import PORTS, Path, as_json, get_path


def declared_if_live(desired: Desired, live: Service) -> dict[Path, str] | None:
    """Each declared path with its layer, if all values are live. None means only that it takes a merge to tell."""
    spec = live["spec"]
    live_ports = spec.get("ports", ())
    if desired.released_ports or len(live_ports) != len(desired.ports):
        return None
    if spec.get("externalName") == NOWHERE or (TYPE not in desired.fields and type_of(spec) != "ClusterIP"):
        return None
    declared: dict[Path, str] = {}
    for path, entry in desired.fields.items():
        if get_path(live, path) != entry.value:
            return None
        if entry.value is not None:
            declared[path] = entry.layer.name
    for entries, port in zip(desired.ports, live_ports, strict=True):
        values = port_values(entries)
        # A port that is declared with no protocol is a TCP port.
        if not (
            as_json(values).items() <= as_json(port).items()
            and values.get("protocol", ports.DEFAULT_PROTOCOL) == port.get("protocol")
            and "targetPort" in port
            and ("nodePort" not in port or ON_NODES.holds(spec))
        ):
            return None
        label = ports.label(values)
        for name in values:
            declared[(*PORTS, label, name)] = entries[name].layer.name
    return declared
