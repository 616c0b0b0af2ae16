"""Real connections through kube-proxy's iptables rules. Run it with `make traffic`.

It needs root, so its name keeps plain `pytest` from collecting it.
"""

import json
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from moorline.sandbox import Sandbox
from moorline.sandbox.binaries import tool
from tests.support.cluster import Cluster
from tests.support.manifests import at, service
from tests.support.operator import API, HOME, Resource, free_port, install, managed, running, template
from tests.support.waiting import eventually
from tests.support.workloads import wait_for_endpoints
from tests.traffic.network import A_FROM_B, NODE_A, NODE_B, POD, Network, is_isolated

PROGRAMS = (sys.executable, "-I", "-S", Path(__file__).with_name("programs.py"))
CLIENT_AT_A = "192.0.2.2"
NODE_PORT = 30080
ROUNDS = 100
MOST_REQUESTS = 50_000
PORTS = [{"name": "web", "port": 80, "targetPort": 8000}]
PINNED = {"type": "NodePort", "ports": [{"name": "web", "nodePort": NODE_PORT}]}


@dataclass
class Counts:
    answered: dict = field(default_factory=dict)  # by the address that the pod saw
    failed: dict = field(default_factory=dict)  # by error

    def __str__(self):
        return f"{sum(self.answered.values())} requests answered, {sum(self.failed.values())} failed"


class Client:
    def __init__(self, namespace):
        self._namespace = namespace

    @contextmanager
    def asking(self, *targets, most=MOST_REQUESTS, to_the_end=False):
        """One new connection after another, while the block runs. The counts are filled in after it."""
        counts, pipes = Counts(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = self._namespace.start(*PROGRAMS, "ask", most, *targets, **pipes)
        assert process.stdout.readline() == "asking\n"
        try:
            yield counts
            assert to_the_end or process.poll() is None, "the requests ran out before the writes did"
        finally:
            if not to_the_end:
                process.stdin.close()
            vars(counts).update(json.loads(process.stdout.read()))

    def ask(self, target, times=1):
        with self.asking(target, most=times, to_the_end=True) as counts:
            pass
        return counts

    def wait_for(self, *targets):
        for target in targets:
            eventually(lambda target=target: self.ask(target).answered, 60)


@pytest.fixture(scope="module")
def network():
    if not is_isolated():
        pytest.exit("this changes iptables rules, so it runs only in a new network namespace; use `make traffic`", 2)
    with Network() as built:
        yield built.build()


@pytest.fixture(scope="module")
def site(network, tmp_path_factory):
    """Two nodes with kube-proxy, and one pod, which is on node-a."""
    folder = tmp_path_factory.mktemp("traffic")
    with Sandbox() as sandbox:
        cluster, port = Cluster(sandbox, "default"), urlsplit(sandbox.url).port
        network.pod.start(*PROGRAMS, "serve", 8000)
        network.node_a.start(*PROGRAMS, "relay", A_FROM_B, port)
        config = json.loads(sandbox.kubeconfig.read_text())
        config["clusters"][0]["cluster"] |= {"server": f"https://{A_FROM_B}:{port}", "tls-server-name": "localhost"}
        (relayed := folder / "kubeconfig").write_text(json.dumps(config))
        for node, name, address in ((network.node_a, "node-a", NODE_A), (network.node_b, "node-b", NODE_B)):
            status = {"addresses": [{"type": "InternalIP", "address": address}]}
            sandbox.request("POST", "/api/v1/nodes", {"metadata": {"name": name}, "status": status})
            network.start_proxy(node, name, tool("kube-proxy"), relayed, folder / f"{name}.log")
        spec = {"nodeName": "node-a", "containers": [{"name": "main", "image": "none"}]}
        cluster.create({"metadata": {"name": "db", "labels": {"app": "a"}}, "spec": spec}, "pods")
        ready = {"phase": "Running", "podIP": POD, "conditions": [{"type": "Ready", "status": "True"}]}
        cluster.edit({"status": ready}, "db/status", "pods")
        yield cluster


@pytest.fixture(scope="module")
def client(network):
    return Client(network.client)


@pytest.fixture
def cluster(site, client):
    yield site
    site.delete("", "services")
    eventually(lambda: all(client.ask(target).failed for target in node_ports()), 60)


@contextmanager
def operating(cluster, folder, *, webhook=True):
    flags = ["--lease-namespace", HOME, *(["--webhook-url", f"https://127.0.0.1:{free_port()}"] if webhook else [])]
    with running(install(cluster.sandbox), folder, *flags):
        try:
            yield
        finally:
            for plural in ("managedservices", "serviceoverrides"):
                cluster.delete("", plural, API)
            eventually(lambda: cluster.list("serviceoverrides", API) == [])
            if webhook:
                path = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/moorline"
                eventually(lambda: "webhooks" not in cluster.sandbox.request("GET", path))


def node_ports(number=NODE_PORT):
    return f"{NODE_A}:{number}", f"{NODE_B}:{number}"


def ways_in(cluster):
    live = cluster.get()
    return *node_ports(at(live, "spec.ports[web].nodePort")), f"{live['spec']['clusterIP']}:80"


def service_writes(cluster, mark, user_agent):
    writes = cluster.sandbox.writes(mark, user_agent=user_agent)
    return sum(w["objectRef"]["resource"] == "services" and w["responseStatus"]["code"] == 200 for w in writes)


def pin(cluster):
    cluster.create(service(ports=PORTS))
    return Resource(cluster, "ServiceOverride", "pin", target={"name": "web"}, template={"spec": PINNED}).ready()


def owner_writes(cluster, round_):
    """The whole Service, as a ClusterIP, in one of three ways."""
    body = service(metadata={"annotations": {"round": str(round_)}}, type="ClusterIP", ports=PORTS)
    method, query, content_type = (
        ("PUT", "", None),
        ("PATCH", "", None),
        ("PATCH", "&force=true", "application/apply-patch+yaml"),
    )[round_ % 3]
    cluster.sandbox.request(method, cluster.url(f"web?fieldManager=owner{query}"), body, content_type=content_type)


def test_a_pinned_node_port_answers(cluster, client, tmp_path, say):
    assert all(client.ask(target).failed for target in node_ports())
    with operating(cluster, tmp_path):
        pin(cluster)
        client.wait_for(*node_ports())
        counts = client.ask(node_ports()[0], 100)
    say(f"pinned node port: {counts}")
    assert sum(counts.answered.values()) == 100


def test_a_node_with_no_endpoint_answers_under_cluster_and_not_under_local(cluster, client, tmp_path, say):
    with_pod, without_pod = node_ports()
    with operating(cluster, tmp_path):
        spec = {"type": "NodePort", "ports": [PORTS[0] | {"nodePort": NODE_PORT}], "externalTrafficPolicy": "Cluster"}
        web = managed(cluster, template=template(**spec)).ready()
        client.wait_for(with_pod, without_pod)
        under_cluster = client.ask(without_pod, 100)
        assert CLIENT_AT_A not in client.ask(with_pod).answered

        web.edit(template={"spec": {"externalTrafficPolicy": "Local"}}).ready()
        eventually(lambda: client.ask(without_pod).failed and CLIENT_AT_A in client.ask(with_pod).answered, 60)
        under_local, beside_the_pod = client.ask(without_pod, 3), client.ask(with_pod, 100)

        web.edit(template={"spec": {"externalTrafficPolicy": "Cluster"}}).ready()
        client.wait_for(without_pod)
    say(f"node with no endpoint, Cluster: {under_cluster}")
    say(f"node with no endpoint, Local: {under_local}")
    say(f"node with the endpoint, Local: {beside_the_pod}")
    assert (sum(under_cluster.answered.values()), under_local.answered) == (100, {})
    assert beside_the_pod.answered == {CLIENT_AT_A: 100}


def test_no_request_fails_through_100_reconciles(cluster, client, tmp_path, say):
    """The node port is the server's choice, and each write replaces the list of ports that holds it."""
    with operating(cluster, tmp_path):
        web = managed(cluster, template=template(type="NodePort", ports=PORTS)).ready()
        wait_for_endpoints(cluster, 1)
        client.wait_for(*(targets := ways_in(cluster)))
        mark = cluster.sandbox.mark()
        with client.asking(*targets) as counts:
            for round_ in range(ROUNDS):
                ports = [{"name": "extra", "port": 1000 + round_}, *PORTS][:: 1 if round_ % 2 else -1]
                web.edit(template={"spec": {"ports": ports}}).ready()
            # Once the last change is in the rules, kube-proxy has been through all of them.
            last = f"{cluster.get()['spec']['clusterIP']}/32 -p tcp .* --dport {1000 + ROUNDS - 1} "
            eventually(lambda: subprocess.run(f"iptables-save | grep -q -- '{last}'", shell=True).returncode == 0)
        writes = service_writes(cluster, mark, "moorline")
    say(f"{writes} reconciles that wrote: {counts}")
    assert writes == ROUNDS and counts.failed == {} and sum(counts.answered.values()) >= ROUNDS


def through_an_owners_writes(cluster, client, rounds):
    client.wait_for(*(targets := ways_in(cluster)))
    mark = cluster.sandbox.mark()
    with client.asking(*targets) as counts:
        for round_ in range(rounds):
            owner_writes(cluster, round_)
            client.wait_for(*node_ports())
    assert service_writes(cluster, mark, "sandbox") == rounds
    return counts


def test_no_request_fails_through_an_overridden_owners_writes(cluster, client, tmp_path, say):
    with operating(cluster, tmp_path):
        assert "Unguarded" not in pin(cluster).conditions()
        counts = through_an_owners_writes(cluster, client, ROUNDS)
    say(f"{ROUNDS} writes by an overridden owner: {counts}")
    assert counts.failed == {} and sum(counts.answered.values()) >= ROUNDS


def test_control_without_the_webhook_the_same_writes_do_fail_requests(cluster, client, tmp_path, say):
    """Each write closes the node port until it is repaired, and by the last the operator has backed off."""
    with operating(cluster, tmp_path, webhook=False):
        pin(cluster)
        counts = through_an_owners_writes(cluster, client, 6)
    say(f"control, 6 such writes without the webhook: {counts}")
    assert counts.failed and counts.answered
