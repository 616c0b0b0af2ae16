"""What Moorline is asked to do while a fault strikes, and what must hold afterwards.

Expected values are spelt out here, so that the engine is not its own judge.
"""
# ruff: noqa: RUF012

from collections import defaultdict

from tests.support.manifests import at, service
from tests.support.operator import API, Resource, managed, profile, resource, template
from tests.support.replacement import NEW_IP, OLD_IP, of_class
from tests.support.workloads import ready_endpoint

SETS = ("statefulsets", "apps/v1")
LABELS = {"labels": {"team": "db"}}
TWO_PORTS = [{"name": "web", "port": 80}, {"name": "admin", "port": 81}]


def allocations(live):
    spec = live["spec"]
    found = {"uid": live["metadata"]["uid"], **{key: spec.get(key) for key in ("clusterIP", "healthCheckNodePort")}}
    found |= {f"nodePort {port['name']}": port.get("nodePort") for port in spec.get("ports", ())}
    return {key: value for key, value in found.items() if value}


class Story:
    writes = 1  # at least this many are open to a fault
    expected = {}  # Service name -> path -> value, or None for a Service that must go
    may_move = ()  # the allocations that the story itself changes or gives up
    deletes_web = False  # The server then deletes the Endpoints of that name too.

    def __init__(self, cluster, rig):
        self.cluster, self.rig = cluster, rig
        self.foreign_labels = []  # (Service name, key), which another writer added meanwhile

    def begin(self):
        # A Service that looks like ours, and the Endpoints in which Patroni would keep its lock.
        self._foreign = [(self.cluster.create(service("web-7", metadata=LABELS, type="NodePort")), "services")]
        if not self.deletes_web:
            self._foreign.append((self.cluster.create({"metadata": {"name": "web"}}, "endpoints"), "endpoints"))
        self.set_up()
        listed = self.cluster.sandbox.request("GET", self.cluster.url())
        self.before, self.version = listed["items"], listed["metadata"]["resourceVersion"]

    def set_up(self):
        pass

    def check(self, expected=None):
        for name, values in (expected or self.expected).items():
            live = self.cluster.get(name)
            assert (live and {path: at(live, path) for path in values or ("kind",)}) == values, (name, live)

    def verify(self, writes):
        writes = [call for call in writes if f"/{self.cluster.namespace}/" in call.path]
        going = {self.cluster.url(name) for name, values in self.expected.items() if values is None}
        assert {call.path for call in writes if call.method == "DELETE"} <= going
        created = [call.reply for call in writes if call.method == "POST" and call.resource == "services"]
        assert going.isdisjoint(self.cluster.url(live["metadata"]["name"]) for live in created)
        for obj, plural in self._foreign:
            assert self.cluster.get(obj["metadata"]["name"], plural) == obj
        now = {live["metadata"]["name"]: live for live in self.cluster.list()}
        assert all(key in now[name]["metadata"]["labels"] for name, key in self.foreign_labels if name in now)

        # Whatever a Service held at any time, it never held another, and it holds still.
        held = defaultdict(set)
        replies = [call.reply for call in writes if call.resource == "services" and call.method != "DELETE"]
        for live in (*self.before, *replies):
            for key, value in allocations(live).items():
                held[live["metadata"]["name"], key].add(value)
        for (name, key), values in held.items():
            if self.cluster.url(name) not in going and not key.startswith(self.may_move):
                assert values == {allocations(now[name]).get(key)}, f"service/{name} lost its {key}"


class Change:
    """One Service's declaration, before and after. Both `apply` and a ManagedService act these out."""

    first = None
    is_replacement = False


class Create(Change):
    second = service(type="NodePort")
    expected = {"web": {"spec.type": "NodePort", "spec.ports[*].port": [80]}}


class Edit(Change):
    first, second = service(type="NodePort"), service(type="NodePort", ports=TWO_PORTS, selector={"app": "b"})
    expected = {"web": {"spec.selector": {"app": "b"}, "spec.ports[*].port": [80, 81]}}


class Expose(Change):
    first, second = service(), service(type="NodePort")
    expected = {"web": {"spec.type": "NodePort"}}


class NewClass(Change):
    first, second = of_class("old"), of_class("new")
    expected = {"web": {"spec.type": "LoadBalancer", "spec.loadBalancerClass": "example.com/new"}}
    is_replacement, writes = True, 3  # the dry run, the write that begins it and the one that ends it


class NewAddress(Change):
    first, second = (service(type="NodePort", ports=TWO_PORTS, clusterIP=ip) for ip in (OLD_IP, NEW_IP))
    expected = {"web": {"spec.type": "NodePort", "spec.clusterIP": NEW_IP, "spec.externalName": None}}
    is_replacement, writes, may_move = True, 3, ("clusterIP",)


class Applied(Story):
    flags = ("--allow-replace",)

    def set_up(self):
        if self.first:
            self.cluster.apply(self.first).ok()

    def wanted(self):
        return [self.second]


class ApplyMany(Story):
    """Enough Services to be read by a list."""

    flags, writes = (), 4
    names = tuple(f"many-{number}" for number in range(18))
    expected = {name: {"spec.selector": {"app": "ab"[number < 4]}} for number, name in enumerate(names)}

    def set_up(self):
        self.cluster.apply(*(service(name, type="NodePort") for name in self.names)).ok()

    def wanted(self):
        return [service(name, type="NodePort", selector=self.expected[name]["spec.selector"]) for name in self.names]


class ApplyPrune(Story):
    flags, writes = ("--prune", "-l", "team=db"), 3
    expected = {"web": {"spec.type": "NodePort"}, "old-1": None, "old-2": None}

    def set_up(self):
        self.cluster.apply(*(service(name, metadata=LABELS) for name in self.expected)).ok()

    def wanted(self):
        return [service(metadata=LABELS, type="NodePort")]


class ApplyResource(Story):
    flags = ()

    def wanted(self):
        return [resource("ManagedService", "web", suspend=True, template=template())]

    def check(self):
        assert self.cluster.get("web", "managedservices", API)["spec"]["template"] == template()


class Operated(Story):
    resource = None

    def is_settled(self):
        assert self.resource.conditions()["Ready"]["reason"] in ("AsDeclared", "AwaitingAddress"), self.resource.get()

    def check(self):
        self.is_settled()
        super().check()


class Managed(Operated):
    def set_up(self):
        if self.first:
            self._declare(self.first)
            self.rig.until(self.is_settled)

    def _declare(self, manifest):
        spec = {"template": {"spec": manifest["spec"]}, "replace": "IfRequired"}
        self.resource = self.resource.edit(**spec) if self.resource else managed(self.cluster, **spec)

    def change(self):
        self._declare(self.second)


class ManagedRecreate(Managed):
    first, may_move, deletes_web = of_class("old"), ("uid",), True

    def change(self):
        self.cluster.delete()

    def check(self):
        self.is_settled()
        assert self.resource.get()["status"]["services"][0]["uid"] == self.cluster.get()["metadata"]["uid"]


class ManagedRename(Managed):
    """The new Service gets the pinned node port once the old one has gone."""

    first, writes = service(type="NodePort", ports=[{"name": "web", "port": 80, "nodePort": 30061}]), 3
    expected = {"web": None, "renamed": {"spec.ports[web].nodePort": 30061}}
    may_move, deletes_web = ("nodePort",), True

    def set_up(self):
        super().set_up()
        ready_endpoint(self.cluster, "renamed")

    def change(self):
        self.resource.edit(serviceName="renamed")


class ProfileEdit(Operated):
    expected = Expose.expected

    def set_up(self):
        name = profile(self.cluster, "exposure", template={"spec": {"type": "ClusterIP"}})
        self.resource = managed(self.cluster, profiles=[name], template=template())
        self.rig.until(self.is_settled)

    def change(self):
        profile(self.cluster, "exposure", template={"spec": {"type": "NodePort"}})


class PerPod(Operated):
    writes = 2

    def __init_subclass__(cls, replicas):
        cls.replicas = replicas
        pod_name = "spec.selector[statefulset.kubernetes.io/pod-name]"
        cls.expected = {f"web-{n}": {pod_name: f"db-{n}"} if n < replicas[1] else None for n in range(max(replicas))}

    def set_up(self):
        pods = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "c", "image": "none"}]}}
        spec = {"replicas": self.replicas[0], "selector": {"matchLabels": {"app": "a"}}, "template": pods}
        self.cluster.create({"metadata": {"name": "db"}, "spec": spec | {"serviceName": "db"}}, *SETS)
        self.resource = managed(self.cluster, perPod={"statefulSet": "db"}, template=template(LABELS, type="NodePort"))
        self.rig.until(self.is_settled)

    def change(self):
        self.cluster.edit({"spec": {"replicas": self.replicas[1]}}, "db", *SETS)

    def check(self):
        super().check()
        assert len(self.resource.get()["status"]["services"]) == self.replicas[1]


class ScaleUp(PerPod, replicas=(1, 3)):
    pass


class ScaleDown(PerPod, replicas=(3, 1)):
    pass


TIER = "metadata.labels[tier]"


class Overridden(Operated):
    """Each of these ends with the override's deletion, which must bring the owner's values back."""

    owners_tier = "owner"
    expected = {"web": {TIER: "pinned", "spec.externalTrafficPolicy": "Local"}}

    def set_up(self):
        self.cluster.create(service(metadata={"labels": {"tier": "owner"}}, type="NodePort"))

    def pin(self):
        pins = {"metadata": {"labels": {"tier": "pinned"}}, "spec": {"externalTrafficPolicy": "Local"}}
        self.resource = Resource(self.cluster, "ServiceOverride", "pin", target={"name": "web"}, template=pins)

    def is_restored(self):
        assert self.resource.get() is None
        Story.check(self, {"web": {TIER: self.owners_tier, "spec.externalTrafficPolicy": "Cluster"}})

    def verify(self, writes):
        if self.resource.get():
            self.resource.delete()
        self.rig.until(self.is_restored)
        super().verify(writes)


class Pin(Overridden):
    writes = 3  # the finalizer, the Service and the status
    change = Overridden.pin


class Pinned(Overridden):
    def set_up(self):
        super().set_up()
        self.pin()
        self.rig.until(self.is_settled)


class Repin(Pinned):
    writes, expected = 2, {"web": {TIER: "repinned", "spec.externalTrafficPolicy": "Cluster"}}

    def change(self):
        self.resource.edit(template={"metadata": {"labels": {"tier": "repinned"}}, "spec": None})


class Unpin(Pinned):
    writes, check = 2, Overridden.is_restored

    def change(self):
        self.resource.delete()


class OwnerWrites(Pinned):
    """The owner writes it once: it sends its new value again only if the write failed."""

    owners_tier = "newer"

    def change(self):
        stored = self.cluster.edit({"metadata": {"labels": {"tier": "newer"}}}, "web?fieldManager=owner")
        if at(stored, TIER) != "pinned":
            raise RuntimeError("the owner's write reverted the pin")

    def check(self):
        super().check()
        record = self.resource.get()["status"]["targets"][0]["record"]
        assert next(entry["owner"] for entry in record if entry["path"] == TIER) == '"newer"'


def _acted_out(prefix, actor):
    changes = (Create, Edit, Expose, NewClass, NewAddress)
    return [type(prefix + change.__name__, (change, actor), {}) for change in changes]


STORIES = {
    "apply": [*_acted_out("Apply", Applied), ApplyMany, ApplyPrune, ApplyResource],
    "operator": [
        *_acted_out("Managed", Managed),
        *(ManagedRecreate, ManagedRename, ProfileEdit, ScaleUp, ScaleDown, Pin, Repin, Unpin, OwnerWrites),
    ],
}
