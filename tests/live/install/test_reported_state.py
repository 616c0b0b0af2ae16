"""What Prometheus, Argo CD and Helm make of the states that the real operator reports."""

import json
import re
import time

import pytest
import yaml
from cryptography import x509
from prometheus_client.parser import text_string_to_metric_families

from charts.generate import CHART
from moorline.engine.plan.replacement import NOWHERE
from moorline.engine.service.record import RECORD_ANNOTATION
from tests.support import argocd
from tests.support.chart import run_helm
from tests.support.cluster import Cluster
from tests.support.manifests import service
from tests.support.namespaces import temporary_namespace
from tests.support.operator import API, HOME, Operator, Resource, free_port, managed, resource, running, template
from tests.support.overrides import CONFIGURATION, cluster_rule, override, remove_overrides, running_with_webhook
from tests.support.waiting import eventually

STICKY = {"spec": {"sessionAffinity": "ClientIP"}}
# By the resource's name: its state and reason in the metric, and its health in Argo CD.
STATES = {
    "ready": ("Ready", "AsDeclared", "Healthy"),
    "pin": ("Ready", "AsDeclared", "Healthy"),
    "reports": ("Ready", "Reported", "Healthy"),
    "waits": ("Reconciling", "AwaitingAddress", "Progressing"),
    "no-target": ("Reconciling", "TargetNotFound", "Progressing"),
    "stalled": ("Stalled", "ProfileNotFound", "Progressing"),
    "suspended": ("Suspended", "Suspended", "Suspended"),
    "halfway": ("Stalled", "Suspended", "Degraded"),
}


@pytest.fixture(scope="module")
def operator(moorline_sandbox, tmp_path_factory):
    with running_with_webhook(moorline_sandbox, tmp_path_factory.mktemp("operator")) as started:
        yield started


@pytest.fixture(scope="module")
def scene(moorline_sandbox, operator):
    """A namespace with a resource in each state."""
    with temporary_namespace(moorline_sandbox) as namespace:
        here = Cluster(moorline_sandbox, namespace)
        here.create(service())
        made = [
            managed(here, "ready", template=template()),
            override(here, **STICKY["spec"]),
            cluster_rule(here, "reports", template=STICKY, mode="Report", target={"types": ["NodePort"]}),
            managed(here, "waits", template=template(type="LoadBalancer")),
            override(here, "no-target", target={"name": "absent"}, **STICKY["spec"]),
            managed(here, "stalled", profiles=["absent"], template=template()),
            managed(here, "suspended", suspend=True, template=template()),
            suspended_in_a_replacement(here, "halfway"),
        ]
        for each in made:
            each.until(STATES[each.name][1], STATES[each.name][0])
        yield here, made
        remove_overrides(here)


def suspended_in_a_replacement(cluster, name):
    made = managed(cluster, name, template=template()).ready()
    made.edit(suspend=True).until("Suspended", "Suspended")
    live = cluster.get(name)
    record = json.loads(live["metadata"]["annotations"][RECORD_ANNOTATION])
    record["detour"] = {"for": ["spec.clusterIP"], "spec": live["spec"]}
    annotations, spec = {RECORD_ANNOTATION: json.dumps(record)}, {"type": "ExternalName", "externalName": NOWHERE}
    cluster.edit({"metadata": {"annotations": annotations}, "spec": spec}, name)
    return made


def samples(operator, name=None):
    families = text_string_to_metric_families(operator.probe("/metrics")[1])
    return [each for family in families for each in family.samples if name in (None, each.name)]


def states(operator, namespace):
    found = (each.labels for each in samples(operator, "moorline_resource_state") if each.value == 1)
    return sorted((e["kind"], e["name"], e["state"], e["reason"]) for e in found if e["namespace"] in (namespace, ""))


def lags(operator, namespace):
    found = samples(operator, "moorline_mirror_lag_seconds")
    return {each.labels["service"]: each.value for each in found if each.labels["namespace"] == namespace}


def lead_to(address):
    return {"subsets": [{"addresses": [{"ip": address}], "ports": [{"name": "web", "port": 80}]}]}


def follower(cluster, name):
    cluster.create(service(f"{name}-db", selector=None))
    cluster.create({"metadata": {"name": f"{name}-db"}} | lead_to("10.244.0.1"), "endpoints")
    return managed(cluster, name, follow={"name": f"{name}-db"})


def test_each_resource_has_one_series_and_a_standby_has_the_same(operator, scene, tmp_path):
    here, made = scene
    wanted = sorted((each.get()["kind"], each.name, *STATES[each.name][:2]) for each in made)
    eventually(lambda: states(operator, here.namespace) == wanted)
    with running(operator.kubeconfig, tmp_path, "--lease-namespace", HOME) as standby:
        assert states(standby, here.namespace) == wanted and not standby.logs("leading")


def test_a_series_goes_with_its_resource_or_to_another_shard(operator, cluster):
    def own():
        return [each[1:3] for each in states(operator, cluster.namespace) if each[0] == "ManagedService"]

    held = managed(cluster, "held", {"finalizers": ["example.com/hold"]}, template=template()).ready()
    managed(cluster, "moved", template=template()).ready()
    eventually(lambda: own() == [("held", "Ready"), ("moved", "Ready")])
    held.delete()
    cluster.edit({"metadata": {"labels": {"moorline.dev/shard": "other"}}}, "moved", "managedservices", API)
    eventually(lambda: own() == [("held", "Terminating")])
    cluster.edit({"metadata": {"finalizers": None}}, "held", "managedservices", API)
    eventually(lambda: own() == [])


def test_mirror_lag_counts_from_the_first_change_that_was_not_copied(operator, cluster):
    web = follower(cluster, "web").ready()
    web.edit(suspend=True).until("Suspended", "Suspended")
    eventually(lambda: lags(operator, cluster.namespace) == {"web": 0})
    before = time.monotonic()
    cluster.edit(lead_to("10.244.0.2"), "web-db", "endpoints")
    eventually(lambda: lags(operator, cluster.namespace)["web"] > 0.5)
    cluster.edit(lead_to("10.244.0.3"), "web-db", "endpoints")
    assert 0.5 < lags(operator, cluster.namespace)["web"] < time.monotonic() - before
    web.edit(suspend=False).ready()
    eventually(lambda: lags(operator, cluster.namespace) == {"web": 0})
    web.delete()
    eventually(lambda: lags(operator, cluster.namespace) == {})


@pytest.mark.parametrize(
    ("stop", "reason"), [({"suspend": True}, "Suspended"), ({"profiles": ["a"]}, "ProfileNotFound")]
)
def test_mirror_lag_counts_a_failover_that_moved_the_labels(operator, cluster, stop, reason):
    for name, address, role in (("one", "10.244.0.1", "primary"), ("two", "10.244.0.2", "replica")):
        cluster.create(service(name, selector=None, metadata={"labels": {"role": role}}))
        cluster.create({"metadata": {"name": name}} | lead_to(address), "endpoints")
    web = managed(cluster, follow={"matchLabels": {"role": "primary"}}).ready()
    web.edit(**stop).until(reason, "Suspended" if "suspend" in stop else "Stalled")
    eventually(lambda: lags(operator, cluster.namespace) == {"web": 0})
    before = time.monotonic()
    if "suspend" in stop:
        cluster.delete("one")
    else:
        cluster.edit({"metadata": {"labels": {"role": "replica"}}}, "one")
    cluster.edit({"metadata": {"labels": {"role": "primary"}}}, "two")
    assert eventually(lambda: lags(operator, cluster.namespace).get("web")) < time.monotonic() - before
    web.edit(**dict.fromkeys(stop)).ready()
    eventually(lambda: lags(operator, cluster.namespace) == {"web": 0})


def test_a_services_counters_go_with_it(operator, cluster):
    def resends():
        found = samples(operator, "moorline_override_resends_total")
        return [each.value for each in found if each.labels["namespace"] == cluster.namespace]

    cluster.create(service())
    pin = override(cluster, **STICKY["spec"]).ready()
    cluster.edit({"spec": {"sessionAffinity": "None"}})
    assert resends() == [1]
    pin.delete()
    eventually(lambda: pin.get() is None)
    cluster.delete()
    eventually(lambda: resends() == [])


def test_the_webhooks_metrics_describe_the_probe_and_the_certificate_in_use(operator, scene):
    bundle = scene[0].sandbox.request("GET", CONFIGURATION)["metadata"]["annotations"]["moorline.dev/ca-bundle"]
    served = x509.load_pem_x509_certificates(bundle.encode())[-1]
    issued, expires = (
        operator.metric(f"moorline_webhook_certificate_{each}_timestamp_seconds") for each in ("issued", "expiration")
    )
    assert int(expires) == served.not_valid_after_utc.timestamp() and round(expires - issued) == 7 * 86400
    assert operator.metric("moorline_webhook_reachable") == 1


def test_a_replica_that_may_not_watch_says_that_it_is_not_ready(operator, cluster, tmp_path):
    assert operator.metric("moorline_ready") == 1
    other = Operator(cluster.sandbox.kubeconfig_for(cluster.namespace, "powerless"), tmp_path).start(wait=False)
    try:
        other.address = eventually(lambda: other.logs("started"), 60)[0]["probes"][0]
        eventually(lambda: other.logs("watch failed"))
        assert [each.value for each in samples(other, "moorline_ready")] == [0]
    finally:
        other.stop()


def test_the_webhook_is_not_called_reachable_once_its_configuration_has_gone(operator, scene):
    def reachable():
        return [each.value for each in samples(operator, "moorline_webhook_reachable")]

    sandbox = scene[0].sandbox
    eventually(lambda: reachable() == [1])
    labels = sandbox.request("GET", CONFIGURATION)["metadata"]["labels"]
    sandbox.request("DELETE", CONFIGURATION)
    try:
        eventually(lambda: reachable() == [0])
    finally:
        sandbox.request("POST", CONFIGURATION.rpartition("/")[0], {"metadata": {"name": "moorline", "labels": labels}})
    eventually(lambda: reachable() == [1] and not operator.metric("moorline_webhook_problem"))


def test_the_webhook_is_probed_while_its_configuration_cannot_be_written(operator, scene):
    sandbox, role = scene[0].sandbox, "/apis/rbac.authorization.k8s.io/v1/clusterroles/moorline"
    eventually(lambda: operator.metric("moorline_webhook_reachable") == 1)
    rules, hooks = sandbox.request("GET", role)["rules"], sandbox.request("GET", CONFIGURATION)["webhooks"]
    read_only = [
        rule | {"verbs": ["get", "list", "watch"]} if "mutatingwebhookconfigurations" in rule["resources"] else rule
        for rule in rules
    ]
    # The new term has it probe now, and not within a minute.
    selector = {"matchExpressions": [{"key": "example.com/off", "operator": "DoesNotExist"}]}
    changes = {"namespaceSelector": selector}, {"url": f"https://127.0.0.1:{free_port()}"}
    broken = [hook | changes[0] | {"clientConfig": hook["clientConfig"] | changes[1]} for hook in hooks]

    def is_unreachable():
        if sandbox.request("GET", CONFIGURATION)["webhooks"] != broken:  # It may have kept its right for a moment.
            sandbox.request("PATCH", CONFIGURATION, {"webhooks": broken})
        return [each.value for each in samples(operator, "moorline_webhook_reachable")] == [0]

    sandbox.request("PATCH", role, {"rules": read_only})
    try:
        eventually(lambda: is_unreachable() and "cannot be written" in operator.probe("/readyz")[1])
    finally:
        sandbox.request("PATCH", role, {"rules": rules})
        sandbox.request("PATCH", CONFIGURATION, {"webhooks": hooks})
    eventually(
        lambda: operator.metric("moorline_webhook_reachable") and not operator.metric("moorline_webhook_problem")
    )


def test_the_operator_exposes_every_metric_label_and_state_that_an_alert_uses(operator, scene, cluster):
    none = {"count/endpointslices.discovery.k8s.io": "0"}
    cluster.create({"metadata": {"name": "none"}, "spec": {"hard": none}}, "resourcequotas")
    cluster.edit({"status": {"hard": none, "used": none}}, "none/status", "resourcequotas")
    follower(cluster, "over-quota").until("Rejected")
    managed(cluster, "held", {"finalizers": ["example.com/hold"]}, template=template()).delete()
    eventually(lambda: operator.metric("moorline_resource_state", state="Terminating"))
    eventually(lambda: lags(operator, cluster.namespace)["over-quota"] > 0)
    exposed = samples(operator)
    cluster.edit({"metadata": {"finalizers": None}}, "held", "managedservices", API)

    from_prometheus = {"job", "instance", "pod", "exported_namespace"}
    for rule in yaml.safe_load((CHART / "files/alerts.yaml").read_text())["groups"][0]["rules"]:
        selectors = re.findall(r"(\w+)\{(.*?)\}", rule["expr"])
        assert set(re.findall(r"\b(?:moorline|controller|leader)_\w+", rule["expr"])) <= {name for name, _ in selectors}
        labels = set()
        for name, matchers in (each for each in selectors if each[0] not in ("up", "ALERTS")):
            found = [each.labels for each in exposed if each.name == name]
            assert found, name
            labels |= set(found[0])
            for label, values in re.findall(r'(\w+)=~?"(.*?)"', matchers):
                assert label == "job" or set(values.split("|")) <= {each[label] for each in found}, (name, label)
        used = re.findall(r"\w+", " ".join(re.findall(r"\b(?:by|without|on) \((.*?)\)", rule["expr"])))
        used += re.findall(r"\$labels\.(\w+)", json.dumps(rule["annotations"]))
        assert set(used) <= labels | from_prometheus, rule["alert"]


def test_argo_cd_gets_each_states_health_and_its_cause(scene):
    here, made = scene
    here.create({"metadata": {"name": "argocd-cm"}}, "configmaps")
    here.kubectl("patch", "configmap", "argocd-cm", "--type=merge", "--patch-file", argocd.PATCH)
    settings = here.get("argocd-cm", "configmaps")["data"]
    for each in made:
        _, reason, wanted = STATES[each.name]
        body = each.get()
        assert argocd.health(body, settings) == (wanted, f"{reason}: {body['status']['conditions'][0]['message']}")


def test_argo_cd_waits_for_a_generation_that_no_operator_has_seen(operator, cluster):
    elsewhere = {"labels": {"moorline.dev/shard": "other"}}
    new = Resource(cluster, "ManagedService", "new", elsewhere, template=template())
    edited = managed(cluster, template=template()).ready()
    cluster.edit({"metadata": elsewhere, "spec": {"template": STICKY}}, "web", "managedservices", API)
    assert [argocd.health(each.get())[0] for each in (new, edited)] == ["Progressing", "Progressing"]


def test_a_suspended_resource_is_not_ready_and_says_why(scene):
    here, _ = scene
    [row] = here.kubectl("get", "managedservice", "suspended", "--no-headers").splitlines()
    assert "Suspended" in row.split() and "True" not in row
    same = resource("ManagedService", "suspended", suspend=True, template=template())
    assert "spec.suspend is true" in here.apply(same, flags=["--wait", "--timeout", "1s"]).ok(2).err


def test_helm_waits_for_what_is_in_progress_and_not_for_what_is_suspended(operator, cluster, tmp_path):
    (tmp_path / "shop/templates").mkdir(parents=True)
    (tmp_path / "shop/Chart.yaml").write_text("{apiVersion: v2, name: shop, version: 1.0.0}")
    (tmp_path / "shop/templates/all.yaml").write_text("{{ range .Values.all }}\n---\n{{ toYaml . }}\n{{ end }}")

    def upgrade(timeout, *documents):
        words = "upgrade", "--install", "shop", tmp_path / "shop", "--wait", f"--timeout={timeout}", *cluster.flags
        return run_helm(*words, "-f", "-", home=tmp_path, stdin=json.dumps({"all": documents}))

    def last_seen(*documents):
        """Only by the operator's own messages, which start with service/ or spec, and not for want of a status."""
        return dict(
            re.findall(r"/(\w+) not ready. status: (\w+), message: (?:service/|spec)", upgrade("3s", *documents).stderr)
        )

    verdicts = {"waits": "InProgress", "early": "InProgress", "invalid": "Failed"}
    web = resource("ManagedService", "web", template=template())
    rest = [
        resource("ServiceProfile", cluster.namespace, template=STICKY),
        resource("ServiceOverride", "pin", target={"name": "web"}, template=STICKY),
        resource("ServiceOverride", "reports", target={"name": "absent"}, template=STICKY, mode="Report"),
    ]
    try:
        for spec in ({}, {"suspend": True, "template": template(type="NodePort")}):
            done = upgrade("60s", web | {"spec": web["spec"] | spec}, *rest)
            assert done.returncode == 0, done.stderr
        assert cluster.get()["spec"]["type"] == "ClusterIP"
        waits = resource("ManagedService", "waits", template=template(type="LoadBalancer"))
        early = resource("ManagedService", "early", follow={"name": "later"})
        invalid = resource("ManagedService", "invalid", template=template(loadBalancerSourceRanges=["nonsense"]))
        eventually(lambda: last_seen(web, *rest, waits, early, invalid) == verdicts, 60)
    finally:
        cluster.delete("", "serviceoverrides", API)
        eventually(lambda: not cluster.list("serviceoverrides", API))
        Cluster(cluster.sandbox, "").delete(cluster.namespace, "serviceprofiles", API)
