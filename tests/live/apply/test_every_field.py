"""Every field in the server's own Service schema is set, changed and dropped, in each way of declaring it.

Each field has a Service of its own, and one `apply` takes them all a step further.
"""

import ipaddress
from dataclasses import dataclass, field

import pytest

from moorline.engine.service.allocations import allocations
from moorline.meta import paths
from tests.support.dual_stack import dual, dual_sandbox  # noqa: F401
from tests.support.operator import API, HOME, free_port, install, resource, running
from tests.support.waiting import eventually

SELECTING = {"selector": {"app": "a"}}  # Without one, such a pin would leave the port with no endpoint.
BALANCER = {"type": "LoadBalancer"}


@dataclass
class Sample:
    """Two values. "ip" and "port" stand for free ones. `base` is in every step, and `beside` goes with the field."""

    values: tuple
    base: dict = field(default_factory=dict)
    beside: dict = field(default_factory=dict)
    allocated: bool = False
    immutable: bool = False


def samples(minor):
    return {
        "metadata.labels[tier]": Sample(("one", "two")),
        "metadata.annotations[example.com/note]": Sample(("one", "two")),
        "spec.type": Sample(("NodePort", "LoadBalancer")),
        "spec.selector": Sample(({"app": "a", "role": "b"}, {"app": "c"})),
        "spec.clusterIP": Sample(("ip", "ip"), allocated=True, immutable=True),
        "spec.clusterIPs": Sample((["ip"], ["ip"]), allocated=True, immutable=True),
        "spec.ipFamilies": Sample((["IPv6"], ["IPv4"]), allocated=True, immutable=True),
        "spec.ipFamilyPolicy": Sample(("PreferDualStack", "RequireDualStack")),
        "spec.externalIPs": Sample((["192.0.2.1", "192.0.2.2"], ["192.0.2.3"])),
        "spec.externalName": Sample(("a.example.com", "b.example.com"), beside={"type": "ExternalName"}),
        "spec.externalTrafficPolicy": Sample(("Cluster", "Local"), BALANCER),
        "spec.internalTrafficPolicy": Sample(("Cluster", "Local")),
        "spec.healthCheckNodePort": Sample(
            ("port", "port"), BALANCER | {"externalTrafficPolicy": "Local"}, allocated=True, immutable=True
        ),
        "spec.loadBalancerClass": Sample(("example.com/a", "example.com/b"), BALANCER, immutable=True),
        "spec.loadBalancerIP": Sample(("192.0.2.10", "192.0.2.11"), BALANCER),
        "spec.loadBalancerSourceRanges": Sample((["192.0.2.0/25", "192.0.2.128/25"], ["198.51.100.0/24"]), BALANCER),
        "spec.allocateLoadBalancerNodePorts": Sample((True, False), BALANCER),
        "spec.publishNotReadyAddresses": Sample((True, False, True)),
        "spec.sessionAffinity": Sample(("None", "ClientIP")),
        "spec.sessionAffinityConfig.clientIP.timeoutSeconds": Sample((60, 120), {"sessionAffinity": "ClientIP"}),
        "spec.trafficDistribution": Sample(("PreferClose", "PreferSameNode" if minor >= 34 else "PreferClose")),
        "spec.ports[*].name": Sample(("one", "two"), SELECTING),
        "spec.ports[*].port": Sample((81, 82)),
        "spec.ports[*].protocol": Sample(("UDP", "SCTP"), SELECTING),
        "spec.ports[*].targetPort": Sample((8080, "http")),
        "spec.ports[*].nodePort": Sample(("port", "port"), {"type": "NodePort"}, allocated=True),
        "spec.ports[*].appProtocol": Sample(("http", "example.com/h2")),
    }


def leaves(definitions, name, path):
    for key, schema in definitions[name]["properties"].items():
        if inner := schema.get("$ref") or schema.get("items", {}).get("$ref"):
            inner = inner.rpartition("/")[2]
        if inner and "properties" in definitions[inner]:
            yield from leaves(definitions, inner, f"{path}.{key}" + ("[*]" if "items" in schema else ""))
        else:
            yield f"{path}.{key}"


@pytest.fixture(scope="module")
def minor(dual_sandbox):  # noqa: F811
    return int(dual_sandbox.version.split(".")[1])


@pytest.fixture(scope="module")
def schema(dual_sandbox):  # noqa: F811
    definitions = dual_sandbox.request("GET", "/openapi/v2")["definitions"]
    spec = leaves(definitions, "io.k8s.api.core.v1.ServiceSpec", "spec")
    return ["metadata.labels[tier]", "metadata.annotations[example.com/note]", *spec]


@pytest.fixture(scope="module", autouse=True)
def operator(dual_sandbox, tmp_path_factory):  # noqa: F811
    flags = ["--lease-namespace", HOME, "--allow-external-ips", "--webhook-url", f"https://127.0.0.1:{free_port()}"]
    with running(install(dual_sandbox), tmp_path_factory.mktemp("operator"), *flags) as started:
        yield started


def test_no_field_of_the_server_is_untested(dual_sandbox, schema, minor, capsys):  # noqa: F811
    assert [path for path in schema if path not in samples(minor)] == [], "untested: give each a sample"
    unserved = samples(minor).keys() - schema
    assert unserved == ({"spec.trafficDistribution"} if minor < 30 else set())
    with capsys.disabled():
        print(f"\n{len(schema)} fields of Kubernetes {dual_sandbox.version}, each through {len(ROUTES)} routes")


@dataclass
class CheckContext:
    name: str
    path: str
    sample: Sample
    value: object = None  # None while the field is not declared

    def fragment(self):
        body, path = {"metadata": {}, "spec": {}}, paths.parse_path(self.path)
        if self.value is not None:
            body["spec"] |= self.sample.beside
            if path[:2] == paths.PORTS:
                body["spec"]["ports"] = [{"port": 80, path[3]: self.value}]
            else:
                paths.set_nested(body, path, self.value)
        return body

    def whole(self):
        body = self.fragment()
        return body | {"spec": {"ports": [{"port": 80}], **self.sample.base, **body["spec"]}}

    def manifest(self):
        body = self.whole()
        return body | {"apiVersion": "v1", "kind": "Service", "metadata": body["metadata"] | {"name": self.name}}

    def read(self, live):
        path = paths.parse_path(self.path)
        if path[:2] == paths.PORTS:
            [port] = live["spec"]["ports"]
            return port.get(path[3])
        value = paths.get_nested(live, *path)
        return bool(value) if self.path == "spec.publishNotReadyAddresses" else value


def managed_service(case):
    return [resource("ManagedService", case.name, template=case.whole(), replace="IfRequired")]


def service_profile(case):
    user = resource("ManagedService", case.name, profiles=[case.name], replace="IfRequired")
    return [resource("ServiceProfile", case.name, template=case.whole()), user]


def service_override(case):
    return [resource("ServiceOverride", case.name, target={"name": case.name}, template=case.fragment())]


ROUTES = {
    "manifest": lambda case: [case.manifest()],
    "ManagedService": managed_service,
    "ServiceProfile": service_profile,
    "ServiceOverride": service_override,
}


class Walk:
    def __init__(self, cluster, route, cases):
        self.cluster, self.route, self.cases = cluster, route, cases
        self.used = set()

    def lives(self):
        return {live["metadata"]["name"]: live for live in self.cluster.list()}

    def concrete(self, value):
        if value == ["ip"]:
            return [self.concrete("ip")]
        if value not in ("ip", "port"):
            return value
        everything = self.cluster.sandbox.request("GET", "/api/v1/services")["items"]
        self.used.update(number for live in everything for number in allocations(live["spec"]))
        first = next(live["spec"]["clusterIP"] for live in everything if live["metadata"]["name"] == "kubernetes")
        pool = range(30001, 30086) if value == "port" else (str(ipaddress.ip_address(first) + n) for n in range(1, 99))
        self.used.add(free := next(each for each in pool if each not in self.used))
        return free

    def apply(self):
        self.documents = [document for case in self.cases for document in ROUTES[self.route](case)]
        self.cluster.apply(*self.documents, flags=["--allow-replace"]).ok()

    def expect(self, values):
        def check():
            lives = self.lives()
            assert {case.path: case.read(lives[case.name]) for case in self.cases} == values
            return lives

        return eventually(check)

    def wait_for(self, case, *reasons):
        def check():
            body = self.cluster.get(case.name, "serviceoverrides", API)
            ready = next(each for each in body["status"]["conditions"] if each["type"] == "Ready")
            assert ready["observedGeneration"] == body["metadata"]["generation"] and ready["reason"] in reasons
            return ready["message"]

        return eventually(check)


@pytest.mark.parametrize("route", ROUTES)
def test_each_field_is_set_changed_and_dropped(dual, schema, minor, route):  # noqa: F811
    known, is_override = samples(minor), route == "ServiceOverride"
    cases = [CheckContext(f"field-{n}", path, known[path]) for n, path in enumerate(schema) if path in known]
    walk, owners = Walk(dual, route, cases), {case.name: case.manifest() for case in cases}
    for manifest in owners.values() if is_override else ():
        dual.create(manifest)
    walk.apply()
    first = eventually(lambda: len(lives := walk.lives()) == len(cases) and lives)
    expected = (unset := {case.path: case.read(first[case.name]) for case in cases}).copy()

    for step in range(max(len(case.sample.values) for case in cases)):
        moving = [case for case in cases if step < len(case.sample.values)]
        for case in moving:
            case.value = walk.concrete(case.sample.values[step])
        walk.apply()
        for case in moving:
            if is_override and case.sample.immutable and case.value != expected[case.path]:
                assert case.path in walk.wait_for(case, "WaitingForCreation")
                assert case.read(dual.get(case.name)) == expected[case.path]
                if minor < 28:
                    continue  # Only the webhook is there at creation.
                dual.delete(case.name)
                first[case.name] = dual.create(owners[case.name])
            expected[case.path] = case.value
        lives = walk.expect(expected)
        for case in moving if is_override and minor >= 28 else ():
            assert (
                dual.sandbox.request("PUT", dual.url(case.name), owners[case.name])["spec"] == lives[case.name]["spec"]
            )

    for case in cases:
        case.value = None
        # An override gives the owner's value back, an allocation too, but it replaces no Service.
        if not (case.sample.immutable if is_override else case.sample.allocated):
            expected[case.path] = unset[case.path]
    walk.apply()
    for case in cases if is_override else ():
        walk.wait_for(case, "AsDeclared")
    eventually(lambda: dual.diff(*walk.documents).code == 0)
    last = walk.expect(expected)
    for case in cases:
        before, after = first[case.name], last[case.name]
        assert after["metadata"]["uid"] == before["metadata"]["uid"], case.path
        # Only an override remembers the address that an ExternalName gives up.
        if not (case.sample.allocated or case.sample.immutable or (case.sample.beside and not is_override)):
            assert after["spec"] == before["spec"], case.path
    for plural in ("serviceoverrides", "managedservices"):
        dual.delete("", plural, API)
