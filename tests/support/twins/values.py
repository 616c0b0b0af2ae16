"""The fields that a twin history plays with, as flat dicts of path and value. None is absent, or the default."""

from moorline.meta.paths import parse_path
from tests.support.load_balancers import AWS
from tests.support.manifests import at

TYPE = "spec.type"
RANGES = "spec.loadBalancerSourceRanges"
SCHEME = f"metadata.annotations[{AWS}scheme]"
NOTE = "metadata.annotations[note]"
TIER = "metadata.labels[tier]"
TEAM = "metadata.labels[team]"  # Overrides select by it.
EXTERNAL_POLICY = "spec.externalTrafficPolicy"
INTERNAL_POLICY = "spec.internalTrafficPolicy"
AFFINITY = "spec.sessionAffinity"
DISTRIBUTION = "spec.trafficDistribution"
PORT = "spec.ports[web].port"
TARGET_PORT = "spec.ports[web].targetPort"
NODE_PORT = "spec.ports[web].nodePort"
ADMIN_PORT = "spec.ports[admin].port"
EXTRA_PORT = "spec.ports[extra].port"

OWNED = {
    TYPE: ["ClusterIP", "NodePort", "LoadBalancer"],
    RANGES: [None, ("10.1.0.0/16",), ("10.2.0.0/16", "10.3.0.0/16")],
    SCHEME: [None, "internal", "internet-facing"],
    NOTE: [None, "o1", "o2", "o3"],
    TIER: [None, "o1", "o2"],
    TEAM: ["a", "b"],
    EXTERNAL_POLICY: [None, "Local"],
    INTERNAL_POLICY: [None, "Local"],
    AFFINITY: [None, "ClientIP"],
    PORT: [80, 8080],
    TARGET_PORT: [1080, 2080],
    ADMIN_PORT: [None, 81],
}
HARMLESS_PINS = {NOTE: ["p1", "p2"], TIER: ["p1", "p2"], INTERNAL_POLICY: ["Local"], AFFINITY: ["ClientIP"]}
PINS = HARMLESS_PINS | {
    TYPE: ["LoadBalancer", "LoadBalancer", "LoadBalancer", "NodePort", "NodePort", "ClusterIP"],
    RANGES: [("192.0.2.0/24",), ("198.51.100.0/24", "203.0.113.0/24")],
    SCHEME: ["internal"],
    EXTERNAL_POLICY: ["Local"],
    TARGET_PORT: [9080, "http"],
    EXTRA_PORT: [82, 83],
}
PATHS = [*OWNED, EXTRA_PORT, DISTRIBUTION]

_DEFAULTS = {EXTERNAL_POLICY: "Cluster", INTERNAL_POLICY: "Cluster", AFFINITY: "None"}
_EXPOSED = ("NodePort", "LoadBalancer")
_NEEDS_TYPE = {RANGES: ("LoadBalancer",), EXTERNAL_POLICY: _EXPOSED, NODE_PORT: _EXPOSED}


def allows(service_type, path):
    return service_type in _NEEDS_TYPE.get(path, (service_type,))


def effective(values):
    """Without those that their own type rules out."""
    if TYPE not in values:
        return values
    return {path: value for path, value in values.items() if value is not None and allows(values[TYPE], path)}


def nested(values):
    """As a manifest or a template has them."""
    body, ports = {"metadata": {}, "spec": {}}, {}
    for path, value in effective(values).items():
        match parse_path(path):
            case ("metadata", group, key):
                body["metadata"].setdefault(group, {})[key] = value
            case ("spec", "ports", name, key):
                ports.setdefault(name, {"name": name})[key] = value
            case ("spec", key):
                body["spec"][key] = list(value) if isinstance(value, tuple) else value
    if ports:
        body["spec"]["ports"] = list(ports.values())
    return body


def value_at(service, path):
    value = at(service, path)
    return tuple(value) if isinstance(value, list) else None if value == _DEFAULTS.get(path) else value
