"""Stopping the operator while it writes."""

import asyncio
import json
import signal
import threading

import pytest

from moorline.kube.concurrency import WORKERS
from tests.support.clouds import CloudProvider
from tests.support.cluster import Cluster
from tests.support.faults.proxy import Proxy, token_in
from tests.support.manifests import at, service
from tests.support.operator import API, HOME, Resource, install, managed, running, template
from tests.support.waiting import eventually
from tests.support.workloads import ready_endpoint


@pytest.fixture
def proxy(cluster):
    with Proxy(cluster.sandbox) as started:
        yield started


@pytest.fixture
def operator(cluster, proxy, tmp_path):
    """It serves this test's namespace, through the proxy."""
    kubeconfig = install(cluster.sandbox, "--watch-namespace", cluster.namespace)
    config = json.loads(kubeconfig.read_text())
    config["clusters"][0]["cluster"]["server"] = proxy.url
    config["users"][0]["user"]["token"] = proxy.issue("operator", token_in(kubeconfig))
    (proxied := tmp_path / "kubeconfig").write_text(json.dumps(config))
    flags = ["--namespace", cluster.namespace, "--lease-namespace", HOME, "--lease-duration", "9s"]
    with running(proxied, tmp_path, *flags) as started:
        yield started
    cluster.delete("", "managedservices", API)


def begin_replacement(cluster, cloud, *names):
    """Returns the resources once each waits for the cloud, and the specs that their Services had."""
    resources = [managed(cluster, name, template=template(type="LoadBalancer"), replace="IfRequired") for name in names]
    before = {each.name: cluster.get(each.ready().name)["spec"] for each in resources}
    cloud.cleans_up = False
    for each in resources:
        each.edit(template={"spec": {"loadBalancerClass": "example.com/b"}}).until("Replacing")
    return resources, before


def ask_to_stop(operator, how=signal.SIGTERM):
    operator.process.send_signal(how)
    eventually(lambda: operator.logs("stopping"))


def test_a_waiting_replacement_is_finished_or_rolled_back_and_the_next_leader_tries_again(cluster, operator):
    with CloudProvider(cluster) as cloud:
        (_, stuck, broken), before = begin_replacement(cluster, cloud, "quick", "stuck", "broken")
        broken.edit(profiles=["absent"]).until("ProfileNotFound")
        ask_to_stop(operator)
        managed(cluster, "late", template=template())
        cluster.edit({"metadata": {"finalizers": None}}, "quick")
        assert operator.process.wait(30) == 0
        assert at(cluster.get("quick"), "spec.loadBalancerClass") == "example.com/b"
        assert [cluster.get(name)["spec"] for name in ("stuck", "broken")] == [before["stuck"], before["broken"]]
        assert cluster.get("late") is None and "Stalled" not in stuck.conditions()
        lease = Cluster(cluster.sandbox, HOME).get(
            f"moorline.namespace-{cluster.namespace}", "leases", "coordination.k8s.io/v1"
        )
        assert not lease["spec"].get("holderIdentity")

        cloud.cleans_up = True
        operator.start()
        eventually(lambda: at(cluster.get("stuck"), "spec.loadBalancerClass") == "example.com/b")


def test_a_second_signal_exits_at_once_and_names_what_is_halfway(cluster, operator):
    with CloudProvider(cluster) as cloud:
        begin_replacement(cluster, cloud, "web")
        ask_to_stop(operator, signal.SIGINT)
        operator.process.send_signal(signal.SIGINT)
        assert operator.process.wait(30) == 130
        [line] = operator.logs("left unfinished")
        assert line["what"].startswith(f"service/web (namespace {cluster.namespace}): a replacement is in progress")
        assert at(cluster.get(), "spec.type") == "NodePort"


def stop_during(proxy, operator, method, change):
    """Signals the operator while its first such write of a Service is in flight. Returns all that it sent of them."""
    has_arrived, may_pass, first = threading.Event(), threading.Event(), len(proxy.writes)

    async def hold(call):
        if call.resource == "services" and call.method == method:
            has_arrived.set()
            await asyncio.to_thread(may_pass.wait, 30)

    proxy.rule = hold
    change()
    assert has_arrived.wait(30)
    ask_to_stop(operator)
    may_pass.set()
    assert operator.process.wait(30) == 0
    return [
        (call.method, call.status)
        for call in proxy.writes[first:]
        if call.resource == "services" and "dryRun" not in call.query
    ]


def test_an_overrides_patches_in_flight_finish_and_no_more_start(cluster, proxy, operator):
    for number in range(WORKERS + 4):
        cluster.create(service(f"s{number}", metadata={"labels": {"is": "it"}}, clusterIP="None"))
    spec = {"target": {"matchLabels": {"is": "it"}}, "template": {"spec": {"sessionAffinity": "ClientIP"}}}
    sent = stop_during(proxy, operator, "PATCH", lambda: Resource(cluster, "ServiceOverride", "pin", **spec))
    pinned = [live for live in cluster.list() if at(live, "spec.sessionAffinity") == "ClientIP"]
    assert set(sent) == {("PATCH", 200)} and 0 < len(pinned) == len(operator.logs("service configured")) <= WORKERS
    cluster.edit({"metadata": {"finalizers": None}}, "pin", "serviceoverrides", API)
    cluster.delete("pin", "serviceoverrides", API)


@pytest.mark.parametrize(
    ("pin", "path", "value"),
    [
        ({"clusterIP": "10.96.0.76"}, "spec.clusterIP", "10.96.0.76"),
        (
            {"type": "NodePort", "ports": [{"name": "web", "port": 80, "nodePort": 30072}]},
            "spec.ports[web].nodePort",
            30072,
        ),
    ],
)
def test_a_pin_that_a_rename_has_set_free_is_still_claimed(cluster, proxy, operator, pin, path, value):
    ready_endpoint(cluster, "next")
    web = managed(cluster, template=template(**pin)).ready()
    stop_during(proxy, operator, "DELETE", lambda: web.edit(serviceName="next"))
    assert [(at(live, "metadata.name"), at(live, path)) for live in cluster.list()] == [("next", value)]
