"""The operator with its webhook: released node ports, ports without a selector, IP families and external IPs."""

import pytest

from tests.support.dual_stack import dual, dual_sandbox  # noqa: F401
from tests.support.manifests import at, service
from tests.support.operator import API, HOME, Resource, free_port, install, managed, resource, running, template
from tests.support.waiting import eventually

PORTS = [{"name": "web", "port": 80}, {"name": "admin", "port": 81}]
RELEASE = {"unset": ["spec.ports[web].nodePort"], "spec": {"allocateLoadBalancerNodePorts": False}}
RENAME = {"spec": {"ports": [{"name": "http", "port": 80}]}}


@pytest.fixture(scope="module", autouse=True)
def operator(dual_sandbox, tmp_path_factory):  # noqa: F811
    flags = ["--lease-namespace", HOME, "--webhook-url", f"https://127.0.0.1:{free_port()}"]
    with running(install(dual_sandbox), tmp_path_factory.mktemp("operator"), *flags) as started:
        yield started


@pytest.fixture
def cluster(dual):  # noqa: F811
    yield dual
    for plural in ("serviceoverrides", "managedservices"):
        dual.delete("", plural, API)
        eventually(lambda plural=plural: dual.list(plural, API) == [])


def override(cluster, body):
    return Resource(cluster, "ServiceOverride", "pin", target={"name": "web"}, template=body)


def document(body):
    return resource("ServiceOverride", "pin", target={"name": "web"}, template=body)


def node_ports(live):
    return at(live, "spec.ports[*].nodePort")


def test_a_released_node_port_stays_released_and_comes_back(cluster):
    owners = service(type="LoadBalancer", ports=PORTS)
    web, admin = node_ports(cluster.create(owners))
    assert f"releases node port {web} [loses-address]" in cluster.diff(document(RELEASE)).ok(1).out
    pin = override(cluster, RELEASE).ready()
    assert node_ports(cluster.get()) == [None, admin]
    explicit = service(type="LoadBalancer", ports=[PORTS[0] | {"nodePort": web}, PORTS[1]])
    for body in (owners, explicit):
        for method, query, content_type in (
            ("PUT", "", "application/json"),
            ("PATCH", "", "application/merge-patch+json"),
            ("PATCH", "", "application/strategic-merge-patch+json"),
            ("PATCH", "&force=true", "application/apply-patch+yaml"),
        ):
            url = cluster.url(f"web?fieldManager=owner{query}")
            assert node_ports(cluster.sandbox.request(method, url, body, content_type=content_type)) == [None, admin]
    assert cluster.diff(document(RELEASE)).ok().out == ""

    pin.delete()
    eventually(lambda: pin.get() is None)
    assert node_ports(cluster.get()) == [web, admin] and cluster.get()["spec"]["allocateLoadBalancerNodePorts"]


def test_a_release_that_the_server_would_undo_is_not_ready(cluster):
    cluster.create(service(type="LoadBalancer"))
    assert "cannot be released" in override(cluster, {"unset": RELEASE["unset"]}).until("NotApplicable")


def test_a_managed_service_releases_a_node_port(cluster):
    def declared(**web):
        body = template(type="LoadBalancer", allocateLoadBalancerNodePorts=not web, ports=[PORTS[0] | web, PORTS[1]])
        return resource("ManagedService", "web", template=body)

    cluster.apply(declared()).ok()
    admin = eventually(lambda: node_ports(cluster.get())[1])
    assert "[loses-address]" in cluster.diff(declared(nodePort=None)).ok(1).out
    cluster.apply(declared(nodePort=None)).ok()
    eventually(lambda: node_ports(cluster.get()) == [None, admin])
    assert cluster.diff(declared(nodePort=None)).ok().out == ""


def test_a_port_without_a_selector_keeps_its_name(cluster):
    cluster.create(service(selector=None))
    assert "has no selector" in cluster.diff(document(RENAME)).ok(2).err
    assert "has no selector" in override(cluster, RENAME).until("NotApplicable")
    assert at(cluster.get(), "spec.ports[*].name") == ["web"]


def test_a_followers_endpoints_take_the_name_that_is_pinned_on_it(cluster):
    cluster.create(service("db", selector=None))
    subset = {"addresses": [{"ip": "10.1.0.1"}], "ports": [{"name": "web", "port": 8080}]}
    cluster.create({"metadata": {"name": "db"}, "subsets": [subset]}, "endpoints")
    managed(cluster, follow={"name": "db"}, template={"spec": {"ports": [{"name": "web", "port": 90}]}}).ready()
    override(cluster, {"spec": {"ports": [{"name": "http", "port": 90}]}}).ready()
    mirrored = [[{"name": "http", "port": 8080, "protocol": "TCP"}]]
    eventually(lambda: [each["ports"] for each in cluster.list("endpointslices", "discovery.k8s.io/v1")] == mirrored)


def test_both_addresses_come_back_under_a_pinned_order_of_families(cluster):
    owners = service(ipFamilyPolicy="RequireDualStack")
    addresses = cluster.create(owners)["spec"]["clusterIPs"]
    pin = override(cluster, {"spec": {"ipFamilies": ["IPv6", "IPv4"]}})
    pin.until("WaitingForCreation")
    cluster.delete()
    pin.until("TargetNotFound")
    assert cluster.create(owners)["spec"]["clusterIPs"] == addresses[::-1]


def test_a_managed_service_gets_both_addresses_back_in_a_new_order(cluster):
    web = managed(cluster, template=template(ipFamilyPolicy="RequireDualStack")).ready()
    addresses = cluster.get()["spec"]["clusterIPs"]
    web.edit(template={"spec": {"ipFamilies": ["IPv6", "IPv4"]}})
    eventually(lambda: web.conditions()["Stalled"]["status"] == "True")
    cluster.delete()
    assert eventually(cluster.get)["spec"]["clusterIPs"] == addresses[::-1]


@pytest.mark.parametrize("kind", ["ServiceOverride", "ManagedService"])
def test_diff_does_not_promise_external_ips(cluster, kind):
    spec = {"template": template(externalIPs=["192.0.2.1"])}
    if kind == "ServiceOverride":
        cluster.create(service())
        spec["target"] = {"name": "web"}
    assert "unless it was started with --allow-external-ips" in cluster.diff(resource(kind, "web", **spec)).ok(1).err
    Resource(cluster, kind, "web", **spec).until("ExternalIPsNotAllowed")
    refused = cluster.diff(resource(kind, "web", **spec)).ok(2)
    assert "spec.externalIPs: refused" in refused.err and "192.0.2.1" not in refused.out
