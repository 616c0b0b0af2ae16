"""While the webhook is down, cannot be reached, or has its configuration edited by others."""

import signal
from contextlib import ExitStack

import pytest

from moorline.sandbox import SandboxRequestError
from tests.support.cluster import Cluster
from tests.support.manifests import at, service
from tests.support.operator import API, HOME, free_port, install, running
from tests.support.overrides import (
    CONFIGURATION,
    LEASE,
    assert_refused,
    new_namespace,
    outage,
    override,
    put,
    remove_overrides,
    running_with_webhook,
    tried,
)
from tests.support.waiting import eventually

NOTE = {"annotations": {"note": "pinned"}}
RANGES = ["10.0.0.0/8"]


@pytest.fixture
def operating(cluster, tmp_path):
    with ExitStack() as stack:

        def start(*flags):
            operator = stack.enter_context(running_with_webhook(cluster.sandbox, tmp_path, *flags))
            stack.callback(remove_overrides, cluster)
            return operator

        yield start


def during_outage(pin):
    return {entry["name"]: entry["duringOutage"] for entry in pin.get()["status"]["targets"]}


def test_only_a_service_whose_address_or_access_depends_on_a_pin_refuses_updates_and_deletion(cluster, operating):
    operator, edge = operating(), {"labels": {"role": "edge"}}
    for body in (
        service("noted", type="LoadBalancer"),
        service("balancer", metadata=edge, type="LoadBalancer"),
        service("inside", metadata=edge),
        service("unrelated"),
    ):
        cluster.create(body)
    noted = override(cluster, "noted", NOTE, {"name": "noted"}).ready()
    closed = override(cluster, "closed", target={"matchLabels": edge["labels"]}, loadBalancerSourceRanges=RANGES)
    closed.until("NotApplicable")
    assert during_outage(noted) | during_outage(closed) == {"noted": "Allow", "balancer": "Refuse", "inside": "Allow"}
    before = cluster.get("balancer")

    with outage(cluster, operator):
        assert_refused(put, cluster, service("balancer", metadata=edge, type="LoadBalancer"))
        assert_refused(cluster.delete, "balancer")
        assert cluster.get("balancer") == before
        cluster.give_address("balancer")
        cluster.edit({"metadata": {"finalizers": []}}, "balancer")
        put(cluster, service("inside", metadata=edge, type="NodePort"))
        put(cluster, service("unrelated", type="NodePort"))
        put(cluster, service("noted", metadata={"annotations": {"note": "newer"}}, type="LoadBalancer"))
        cluster.create(service("new", metadata=edge, type="LoadBalancer"))
        cluster.delete("inside")

    eventually(lambda: at(cluster.get("noted"), "metadata.annotations[note]") == "pinned")
    eventually(lambda: at(cluster.get("new"), "spec.loadBalancerSourceRanges") == RANGES)
    cluster.delete("balancer")
    noted.delete()
    eventually(lambda: at(cluster.get("noted"), "metadata.annotations[note]") == "newer")


def test_a_deletion_that_answers_the_last_refused_update_is_refused_too(cluster, operating, tmp_path):
    operator = operating()
    cluster.create(service())
    override(cluster, type="NodePort").ready()
    flags = ["--lease-namespace", HOME, "--webhook-url", operator.url, "--webhook-port", free_port()]
    with running(operator.kubeconfig, tmp_path, *flags) as beside_one_that_answers:
        assert not beside_one_that_answers.logs("webhook outage ended")

    operator.stop(signal.SIGKILL)
    cluster.sandbox.request("DELETE", LEASE)
    operator.start(wait=False)
    refusals = []

    def deleted():
        try:
            return cluster.delete()
        except SandboxRequestError as refusal:
            refusals.append(str(refusal))

    eventually(deleted, 60)
    assert "failed calling webhook" in refusals[0] and "coming back from an outage" in refusals[-1]
    assert operator.logs("webhook outage ended")


def test_the_garbage_collector_and_the_namespace_controller_may_still_delete(cluster, operating):
    operator = operating()
    doomed = new_namespace(cluster)
    owner = cluster.create({"metadata": {"name": "owner"}}, "configmaps")
    reference = {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": owner["metadata"]["uid"]}
    cluster.create(service(metadata={"ownerReferences": [reference]}))
    doomed.create(service())
    for pin in [override(each, type="NodePort") for each in (cluster, doomed)]:
        pin.ready()
    with outage(cluster, operator):
        assert_refused(cluster.delete, "")
        cluster.sandbox.request("DELETE", f"/api/v1/namespaces/{doomed.namespace}")
        cluster.delete("owner", "configmaps")
        eventually(lambda: cluster.get() is None and doomed.get() is None)


@pytest.mark.parametrize(("policy", "expected"), [("Fail", "Refuse"), ("Ignore", "Allow")])
def test_a_failure_policy_that_is_set_holds_for_every_pin(cluster, operating, policy, expected):
    operator = operating("--webhook-failure-policy", policy)
    cluster.create(service())
    pin = (override(cluster, metadata=NOTE) if policy == "Fail" else override(cluster, type="NodePort")).ready()
    assert during_outage(pin) == {"web": expected}
    with outage(cluster, operator):
        passed = [bool(tried(put, cluster, service())), bool(tried(cluster.delete))]
    assert passed == [expected == "Allow"] * 2


def test_a_webhook_that_cannot_be_reached_stalls_the_override_and_blocks_no_owner(cluster, tmp_path):
    flags = ["--lease-namespace", HOME, "--webhook-url", f"https://127.0.0.1:{free_port()}"]
    with running(install(cluster.sandbox), tmp_path, *flags, "--webhook-port", free_port()) as operator:
        cluster.create(service())
        pin = override(cluster, type="NodePort")
        assert "cannot reach the webhook" in pin.until("WebhookUnreachable", "Stalled")
        assert "Unguarded" in pin.conditions() and during_outage(pin) == {"web": "Allow"}
        assert "warning: the API server cannot reach" in operator.probe("/readyz")[1]
        assert "\nmoorline_webhook_reachable 0.0\n" in operator.probe("/metrics")[1]
        assert operator.metric("moorline_webhook_problem") == 1 and operator.logs("webhook not in effect")
        assert put(cluster, service())["spec"]["type"] == "ClusterIP"
        eventually(lambda: cluster.get()["spec"]["type"] == "NodePort")

        # A standby listens where the API server calls.
        with running(operator.kubeconfig, tmp_path, *flags):
            assert "Unguarded" not in pin.ready().conditions() and during_outage(pin) == {"web": "Refuse"}
            assert put(cluster, service())["spec"]["type"] == "NodePort"
            remove_overrides(cluster)
            eventually(lambda: "webhooks" not in cluster.sandbox.request("GET", CONFIGURATION))


def test_after_sigterm_it_is_unready_hands_over_the_lease_and_still_answers(cluster, operating):
    operator = operating("--shutdown-delay", "60s")
    cluster.create(service())
    override(cluster, type="NodePort").ready()
    operator.process.send_signal(signal.SIGTERM)
    try:
        eventually(lambda: cluster.sandbox.request("GET", LEASE)["spec"]["holderIdentity"] == "")
        assert operator.probe("/readyz") == (503, "the operator is stopping\n")
        assert put(cluster, service(type="LoadBalancer"))["spec"]["type"] == "NodePort"
    finally:
        operator.stop(signal.SIGKILL)
        operator.flags = operator.flags[:-2]
        operator.start()
    cluster.delete("pin", "serviceoverrides", API)
    eventually(lambda: cluster.get()["spec"]["type"] == "LoadBalancer")


def enforce_as_aks(cluster):
    """AKS's admissions enforcer adds these terms to every webhook that lacks them. Returns whether any did."""
    terms = [
        {"key": "control-plane", "operator": "NotIn", "values": ["true"]},
        {"key": "kubernetes.azure.com/managedby", "operator": "NotIn", "values": ["aks"]},
    ]
    stored = cluster.sandbox.request("GET", CONFIGURATION)
    lacking = [h for h in stored["webhooks"] if terms[0] not in h["namespaceSelector"]["matchExpressions"]]
    for hook in lacking:
        hook["namespaceSelector"]["matchExpressions"] += terms
    cluster.sandbox.request("PUT", CONFIGURATION, stored)
    return bool(lacking)


def test_terms_that_another_controller_adds_stay_and_an_excluded_namespace_is_told(cluster, operating):
    operating()
    cluster.create(service())
    pin = override(cluster, type="NodePort").ready()
    assert enforce_as_aks(cluster)
    labelled = {"metadata": {"generateName": "system-", "labels": {"control-plane": "true"}}}
    excluded = Cluster(
        cluster.sandbox, cluster.sandbox.request("POST", "/api/v1/namespaces", labelled)["metadata"]["name"]
    )
    excluded.create(service())
    try:
        outside = override(excluded, type="NodePort")
        assert "excluded this namespace" in outside.until("Unguarded", "Unguarded")
        assert during_outage(outside) == {"web": "Allow"} and "Unguarded" not in pin.conditions()
        assert not enforce_as_aks(cluster)
        assert put(cluster, service())["spec"]["type"] == "NodePort"
    finally:
        remove_overrides(excluded)


def test_a_controller_that_keeps_undoing_the_configuration_is_backed_off_from(cluster, operating):
    operator = operating()
    override(cluster, type="NodePort").until("TargetNotFound")
    wanted = cluster.sandbox.request("GET", CONFIGURATION)["webhooks"]
    for _ in range(4):
        cluster.sandbox.request("PATCH", CONFIGURATION, {"webhooks": [each | {"timeoutSeconds": 1} for each in wanted]})
        eventually(lambda: cluster.sandbox.request("GET", CONFIGURATION)["webhooks"] == wanted)
    eventually(lambda: operator.logs("webhook configuration contested"))


def test_a_service_that_comes_back_in_an_outage_gets_the_last_good_pins_and_not_those_it_once_had(cluster, operating):
    operator = operating()
    cluster.create(service())
    pin = override(cluster, type="NodePort").ready()
    cluster.delete()
    pin.until("TargetNotFound")
    pin.edit(template={"metadata": NOTE, "spec": None}).until("TargetNotFound")
    pin.edit(profiles=["missing"]).until("ProfileNotFound")
    with outage(cluster, operator):
        mark = cluster.create(service())["metadata"]["resourceVersion"]
    eventually(lambda: at(cluster.get(), "metadata.annotations[note]") == "pinned", 10)
    assert {each["spec"]["type"] for each in cluster.versions(mark)} == {"ClusterIP"}
