"""Files in which each of a few values is either declared on a Service, or pinned on it by an override."""

from tests.support.manifests import service
from tests.support.operator import resource
from tests.support.waiting import eventually

VALUES = {
    "type": ("spec", "type", "LoadBalancer"),
    "ranges": ("spec", "loadBalancerSourceRanges", ["10.0.0.0/8"]),
    "internal": ("annotations", "networking.gke.io/load-balancer-type", "Internal"),
    "note": ("annotations", "example.com/note", "a"),
    "affinity": ("spec", "sessionAffinity", "ClientIP"),
}
PARTS = ("spec", "annotations")


def template(names):
    parts = {part: {key: value for at, key, value in map(VALUES.get, names) if at == part} for part in PARTS}
    return {"metadata": {"annotations": parts["annotations"]}, "spec": parts["spec"]}


def owner(pinned, **spec):
    """It declares all that is not pinned."""
    declared = template(VALUES.keys() - {*pinned})
    return service(metadata=declared["metadata"], **declared["spec"], **spec)


def override(pinned, name="web", **more):
    return resource("ServiceOverride", "pin", target={"name": name}, template=template(pinned), **more)


def plain(pinned, cluster=None):
    return [owner(pinned), override(pinned)]


def by_profile(pinned, cluster):
    profile = resource("ServiceProfile", cluster.namespace, template=template(pinned))
    return [owner(pinned), profile, override([], profiles=[cluster.namespace])]


def by_profile_alone(pinned, cluster):
    return by_profile(pinned, cluster)[: 2 if cluster.get() else 3]


def by_target(pinned, cluster):
    return [owner(pinned), service("other", type="LoadBalancer"), override(["ranges"], "web" if pinned else "other")]


def managed(pinned, cluster):
    body = owner(pinned)
    declared = {"metadata": {"annotations": body["metadata"]["annotations"]}, "spec": body["spec"]}
    return [resource("ManagedService", "web", template=declared), override(pinned)]


def versions_since(cluster, live):
    return [each for each in cluster.versions(live["metadata"]["resourceVersion"]) if each["metadata"]["name"] == "web"]


def lacking(version):
    parts = {"spec": version["spec"], "annotations": version["metadata"].get("annotations", {})}
    return [name for name, (part, key, value) in VALUES.items() if parts[part].get(key) != value]


def start(cluster, documents):
    cluster.apply(*documents).ok()
    eventually(cluster.get)
    cluster.give_address()
    if cluster.get("other"):
        cluster.give_address("other")
    cluster.apply(*documents, flags=["--wait", "--timeout=20s"]).ok()
    return cluster.get()
