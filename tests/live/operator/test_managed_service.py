"""ManagedService and ServiceProfile, with one cluster-wide operator for the whole file."""

import asyncio
import json
import signal

import pytest

from moorline.engine.compose.merge import compose
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.ownership import owner_reference
from moorline.engine.plan.replacement import NOWHERE
from moorline.engine.service.record import RECORD_ANNOTATION
from moorline.kube.client import connect
from moorline.kube.clock import SYSTEM_CLOCK
from moorline.meta.paths import get_nested
from moorline.operator.common.executor import OrphanSafeExecutor, owners_of
from moorline.operator.runtime.conditions import timestamp
from moorline.operator.runtime.errors import StaleCache
from tests.support.manifests import CLEANUP_FINALIZER, as_yaml, at, service
from tests.support.operator import API, HOME, install, managed, profile, resource, running, template
from tests.support.waiting import eventually

SLICES = ("endpointslices", "discovery.k8s.io/v1")
SETS = ("statefulsets", "apps/v1")


@pytest.fixture(scope="module", autouse=True)
def operator(moorline_sandbox, tmp_path_factory):
    flags = ["--lease-namespace", HOME, "--resync", "1s"]
    with running(install(moorline_sandbox), tmp_path_factory.mktemp("operator"), *flags) as started:
        yield started


@pytest.fixture(autouse=True)
def _leave_no_resource_behind(cluster):
    yield
    cluster.delete("", "managedservices", API)


def assert_at_rest(cluster, operator):
    def is_quiet():
        mark = cluster.sandbox.mark()
        operator.wait_for_reconciles(2 * len(cluster.list("managedservices", API)))
        return cluster.writes(mark) == []

    # The first round may still see the Events of the last change.
    assert is_quiet() or is_quiet()


def allocated(live):
    return [at(live, path) for path in ("spec.clusterIP", "spec.ports[*].nodePort", "spec.healthCheckNodePort")]


def pod(cluster, name, ip, labels):
    node = f"node-{cluster.namespace}"
    if not cluster.list("pods"):
        cluster.sandbox.request("POST", "/api/v1/nodes", {"metadata": {"name": node}})
    spec = {"nodeName": node, "terminationGracePeriodSeconds": 0, "containers": [{"name": "c", "image": "none"}]}
    cluster.create({"metadata": {"name": name, "labels": labels}, "spec": spec}, "pods")
    ready = [{"type": "Ready", "status": "True"}]
    status = {"phase": "Running", "podIP": ip, "podIPs": [{"ip": ip}], "conditions": ready}
    cluster.edit({"status": status}, f"{name}/status", "pods")


def slices(cluster, name):
    return [s for s in cluster.list(*SLICES) if s["metadata"]["labels"]["kubernetes.io/service-name"] == name]


def endpoints(cluster, name):
    return sorted(e["addresses"][0] for s in slices(cluster, name) for e in s["endpoints"] or ())


def stateful_set(cluster, replicas, name="db"):
    pods = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "c", "image": "none"}]}}
    spec = {"replicas": replicas, "serviceName": name, "selector": {"matchLabels": {"app": name}}, "template": pods}
    cluster.create({"metadata": {"name": name}, "spec": spec}, *SETS)


def names(cluster):
    return sorted(live["metadata"]["name"] for live in cluster.list())


def test_follows_selector_and_ports_but_no_allocation(cluster, operator):
    ports = [{"name": "mysql", "port": 3306, "targetPort": "mysql"}, {"name": "x", "port": 33060}]
    original = cluster.create(service("db", type="NodePort", ports=ports))
    pin = {"spec": {"type": "NodePort", "ports": [{"name": "mysql", "nodePort": 30021}]}}
    web = managed(cluster, follow={"name": "db"}, template=pin).ready()
    live = cluster.get()
    assert at(live, "spec.ports[*].targetPort") == ["mysql", 33060]
    assert at(live, "spec.ports[mysql].nodePort") == 30021
    assert at(live, "spec.ports[x].nodePort") != at(original, "spec.ports[x].nodePort")
    assert live["spec"]["clusterIP"] != original["spec"]["clusterIP"]
    assert web.get()["status"]["services"][0]["ports"][0]["nodePort"] == 30021
    assert f"3306:30021,33060:{at(live, 'spec.ports[x].nodePort')}" in cluster.kubectl("get", "managedservices")

    cluster.edit({"spec": {"selector": {"role": "primary"}, "ports": [{"name": "mysql", "port": 3307}]}}, "db")
    eventually(lambda: at(cluster.get(), "spec.ports[*].port") == [3307])
    assert cluster.get()["spec"]["selector"] == {"app": "a", "role": "primary"}
    assert at(cluster.get(), "spec.ports[mysql].nodePort") == 30021
    assert_at_rest(cluster, operator)
    assert sorted(event["reason"] for event in web.events()) == ["Configured", "Created"]


def test_a_role_label_moves_the_followers_endpoint_slice(cluster):
    pod(cluster, "db-0", "10.1.0.1", {"app": "db", "role": "primary"})
    pod(cluster, "db-1", "10.1.0.2", {"app": "db", "role": "replica"})
    cluster.create(service("primary", metadata={"labels": {"is": "it"}}, selector={"app": "db", "role": "primary"}))
    managed(cluster, follow={"matchLabels": {"is": "it"}}).ready()
    eventually(lambda: endpoints(cluster, "web") == ["10.1.0.1"])
    for name, role in (("db-0", "replica"), ("db-1", "primary")):
        cluster.edit({"metadata": {"labels": {"role": role}}}, name, "pods")
    eventually(lambda: endpoints(cluster, "web") == ["10.1.0.2"])


def patroni_says(ip):
    return {"subsets": [{"addresses": [{"ip": ip}], "ports": [{"name": "pg", "port": 5432}]}]}


def test_failover_of_a_selectorless_service_reaches_the_follower(cluster, operator):
    cluster.create(service("pg", selector=None, ports=[{"name": "pg", "port": 5432}]))
    cluster.create({"metadata": {"name": "pg"}, **patroni_says("10.1.0.1")}, "endpoints")
    renamed = {"spec": {"ports": [{"name": "sql", "port": 5432}, {"name": "api", "port": 80, "targetPort": 8008}]}}
    managed(cluster, follow={"name": "pg"}, template=renamed).ready()
    assert endpoints(cluster, "web") == ["10.1.0.1"]
    assert [(p["name"], p["port"]) for p in slices(cluster, "web")[0]["ports"]] == [("sql", 5432), ("api", 8008)]

    cluster.edit(patroni_says("10.1.0.2"), "pg", "endpoints")
    eventually(lambda: endpoints(cluster, "web") == ["10.1.0.2"])
    cluster.delete(slices(cluster, "web")[0]["metadata"]["name"], *SLICES)
    eventually(lambda: endpoints(cluster, "web") == ["10.1.0.2"])
    cluster.edit({"metadata": {"annotations": {"renewTime": "later"}}}, "pg", "endpoints")
    assert_at_rest(cluster, operator)

    cluster.edit({"spec": {"selector": {"app": "pg"}}}, "pg")
    eventually(lambda: endpoints(cluster, "web") == [])


def lead_to(cluster, name, ip):
    """Stands in for Patroni."""
    subsets = [{"addresses": [{"ip": ip}], "ports": [{"name": "web", "port": 80}]}]
    if cluster.get(name) is None:
        cluster.create(service(name, selector=None))
        cluster.create({"metadata": {"name": name}}, "endpoints")
    cluster.edit({"subsets": subsets}, name, "endpoints")


def test_a_broken_edit_neither_stops_failover_nor_redirects(cluster):
    lead_to(cluster, "pg", "10.1.0.1")
    lead_to(cluster, "other", "10.9.9.9")
    web = managed(cluster, follow={"name": "pg"}).ready()
    doomed = {"profiles": None, "template": {"spec": {"clusterIP": "192.0.2.1"}}}
    for ip, reason, edit in (
        ("10.1.0.2", "ProfileNotFound", {"profiles": ["absent"], "follow": {"name": "other"}}),
        ("10.1.0.3", "NeedsReplacement", doomed),
        ("10.1.0.4", "Rejected", {"serviceName": "renamed"}),
    ):
        web.edit(**edit).until(reason)
        lead_to(cluster, "pg", ip)
        eventually(lambda ip=ip: endpoints(cluster, "web") == [ip])
    web.edit(serviceName=None, template=None).ready()
    assert endpoints(cluster, "web") == ["10.9.9.9"]


def test_followers_in_a_circle_are_refused(cluster):
    lead_to(cluster, "pg", "10.1.0.1")
    first = managed(cluster, "first", follow={"name": "pg"}).ready()
    managed(cluster, "second", follow={"name": "first"}).ready()
    before = slices(cluster, "first")
    assert "comes from this resource" in first.edit(follow={"name": "second"}).until("Invalid")
    first.edit(follow={"name": "first"}, serviceName="third").until("Invalid")
    assert (slices(cluster, "first"), names(cluster)) == (before, ["first", "pg", "second"])


def test_endpoints_left_from_a_selector_are_no_silent_success(cluster):
    pod(cluster, "old", "10.1.0.9", {"app": "a"})
    cluster.create(service("db"))
    web = managed(cluster, follow={"name": "db"}).ready()
    eventually(lambda: cluster.get("web", "endpoints")["subsets"])
    cluster.edit({"spec": {"selector": None}}, "db")
    assert "delete endpoints web" in web.until("StaleEndpoints")
    cluster.delete("web", "endpoints")
    web.ready()


def test_the_last_good_service_stays_while_the_declaration_is_broken(cluster):
    cluster.create(service("db", metadata={"labels": {"is": "it"}}))
    web = managed(cluster, follow={"matchLabels": {"is": "it"}}, template={"spec": {"type": "NodePort"}}).ready()
    good = cluster.get()

    cluster.create(service("twin", metadata={"labels": {"is": "it"}}))
    assert "db, twin" in web.until("FollowedAmbiguous", "Stalled")
    cluster.delete("twin")
    web.ready()
    assert "nope" in web.edit(profiles=["nope"]).until("ProfileNotFound", "Stalled")
    web.edit(profiles=None, template={"spec": {"loadBalancerSourceRanges": ["192.0.2.0/24"]}})
    assert "loadBalancerSourceRanges: needs type LoadBalancer" in web.until("Invalid")
    web.edit(template={"spec": {"loadBalancerSourceRanges": None, "sessionAfinity": "ClientIP"}})
    assert "did you mean sessionAffinity" in web.until("Invalid")
    web.edit(template={"spec": {"sessionAfinity": None}}).ready()
    cluster.delete("db")
    web.until("FollowedNotFound")
    assert cluster.get() == good
    assert web.get()["status"]["services"][0]["clusterIPs"] == good["spec"]["clusterIPs"]
    eventually(lambda: "FollowedNotFound" in [e["reason"] for e in web.events() if e["type"] == "Warning"])


def test_an_edit_is_repaired_and_a_deleted_service_gets_its_addresses_back(cluster, operator):
    web = managed(cluster, template=template(type="LoadBalancer", externalTrafficPolicy="Local"))
    web.until("AwaitingAddress", "Reconciling")
    cluster.give_address()
    assert web.ready().get()["status"]["services"][0]["addresses"] == ["192.0.2.10"]
    assert set(web.conditions()) == {"Ready", "NoReadyPods"}
    cluster.kubectl("wait", "--for=condition=Ready", "managedservice/web")
    before = cluster.get()

    cluster.edit({"spec": {"selector": {"app": "oops"}}, "metadata": {"labels": {"theirs": "1"}}})
    eventually(lambda: cluster.get()["spec"]["selector"] == {"app": "a"})
    assert at(cluster.get(), "metadata.labels[theirs]") == "1"
    change = {"path": "spec.selector", "op": "change", "from": {"app": "oops"}, "to": {"app": "a"}}
    eventually(lambda: [change] in [line.get("changes") for line in operator.logs("service configured")])

    cluster.delete()
    assert allocated(eventually(cluster.get)) == allocated(before)
    assert cluster.get()["metadata"]["uid"] != before["metadata"]["uid"]


def test_an_allocation_that_was_taken_meanwhile_is_given_up_alone(cluster):
    ports = [{"name": "a", "port": 80}, {"name": "b", "port": 81}]
    web = managed(cluster, template=template(type="NodePort", ports=ports)).ready()
    before = cluster.get()
    web.edit(suspend=True).until("Suspended", "Suspended")
    cluster.delete()
    taken = at(before, "spec.ports[a].nodePort")
    cluster.create(service("thief", type="NodePort", ports=[{"port": 80, "nodePort": taken}]))
    assert cluster.get() is None
    web.edit(suspend=False).ready()
    after = cluster.get()
    assert at(after, "spec.ports[a].nodePort") != taken
    assert at(after, "spec.ports[b].nodePort") == at(before, "spec.ports[b].nodePort")
    assert after["spec"]["clusterIP"] == before["spec"]["clusterIP"]
    eventually(lambda: any(f"node port {taken}" in event["message"] for event in web.events()))


def test_a_put_that_wipes_the_record_does_not_take_the_service_away(cluster):
    web = managed(cluster, template=template()).ready()
    cluster.sandbox.request("PUT", cluster.url("web"), service(selector={"app": "oops"}))
    eventually(lambda: cluster.get()["spec"]["selector"] == {"app": "a"})
    assert cluster.get()["metadata"]["ownerReferences"][0]["uid"] == web.get()["metadata"]["uid"]


def test_a_taken_node_port_is_claimed_once_it_is_free(cluster):
    pinned = [{"name": "web", "port": 80, "nodePort": 30022}]
    cluster.create(service("holder", type="NodePort", ports=pinned))
    web = managed(cluster, template=template(type="NodePort", ports=pinned))
    assert "already allocated" in web.until("Rejected", "Stalled")
    cluster.delete("holder")
    web.ready()


def test_per_pod_services_outlive_a_restart_and_go_on_scale_down(cluster, operator):
    stateful_set(cluster, 3)
    labels = {"app": "db", "statefulset.kubernetes.io/pod-name": "db-1"}
    pod(cluster, "db-1", "10.1.0.1", labels)
    cluster.create(service("primary", selector={"app": "db", "role": "primary"}))
    spec = {"follow": {"name": "primary"}, "perPod": {"statefulSet": "db"}, "template": {"spec": {"type": "NodePort"}}}
    web = managed(cluster, **spec).ready()
    assert names(cluster) == ["primary", "web-0", "web-1", "web-2"]
    before = cluster.get("web-1")
    assert before["spec"]["selector"] == labels

    cluster.delete("db-1", "pods")
    eventually(lambda: cluster.get("db-1", "pods") is None and endpoints(cluster, "web-1") == [])
    assert cluster.get("web-1") == before
    cluster.edit({"spec": {"replicas": 2}}, "db", *SETS)
    eventually(lambda: names(cluster) == ["primary", "web-0", "web-1"])
    assert_at_rest(cluster, operator)

    web.edit(template={"spec": {"ports": [{"name": "web", "nodePort": 30023}]}})
    assert "cannot share 30023" in web.until("Invalid")
    cluster.delete("db", *SETS)
    web.until("StatefulSetNotFound")
    assert cluster.get("web-1") == before


def test_the_older_claim_wins_and_the_younger_inherits_a_free_name(cluster, operator):
    older = managed(cluster, "zz-older", serviceName="web", template=template(), deletionPolicy="Orphan").ready()
    younger = managed(cluster, "aa-younger", serviceName="web", template=template(selector={"app": "b"}))
    assert "ManagedService/zz-older" in younger.until("NameConflict", "Stalled")
    assert_at_rest(cluster, operator)
    assert cluster.get()["spec"]["selector"] == {"app": "a"}
    older.delete()
    assert "spec.adopt" in younger.until("Refused")
    younger.edit(adopt=True).ready()
    assert cluster.get()["spec"]["selector"] == {"app": "b"}


@pytest.mark.parametrize("policy", ["Orphan", "Delete"])
def test_a_takeover_leaves_nothing_of_the_loser_and_can_be_undone(cluster, policy):
    pod(cluster, "p", "10.1.0.1", {"app": "a"})
    older = managed(cluster, "older", template=template(), deletionPolicy=policy).ready()
    second = older.get()["metadata"]["creationTimestamp"]
    eventually(lambda: timestamp(SYSTEM_CLOCK.now()) > second)
    younger = managed(cluster, template=template(ports=[{"name": "other", "port": 81}])).ready()
    before = cluster.get()
    older.edit(serviceName="web").ready()
    younger.until("NameConflict")
    owners = [owner["name"] for owner in at(cluster.get(), "metadata.ownerReferences") or () if owner["controller"]]
    assert (owners, at(cluster.get(), "spec.ports[*].port")) == (["older"] * (policy == "Delete"), [80])
    older.edit(serviceName="elsewhere").ready()
    younger.ready()
    for path in ("spec", "metadata.uid", "metadata.ownerReferences"):
        assert get_nested(cluster.get(), *path.split(".")) == get_nested(before, *path.split("."))


def test_an_adopted_service_stays_adopted_when_taken_over(cluster):
    pod(cluster, "p", "10.1.0.1", {"app": "a"})
    cluster.create(service())
    older = managed(cluster, "older", template=template()).ready()
    second = older.get()["metadata"]["creationTimestamp"]
    eventually(lambda: timestamp(SYSTEM_CLOCK.now()) > second)
    managed(cluster, template=template(), adopt=True).ready()
    older.edit(serviceName="web").ready()
    assert "ownerReferences" not in cluster.get()["metadata"]


def test_orphaned_pod_services_are_taken_up_again_on_scale_up(cluster):
    stateful_set(cluster, 2)
    web = managed(cluster, template=template(), perPod={"statefulSet": "db"}, deletionPolicy="Orphan").ready()
    before = cluster.get("web-1")
    for replicas in (1, 2):
        cluster.edit({"spec": {"replicas": replicas}}, "db", *SETS)
        eventually(lambda replicas=replicas: len(web.get()["status"]["services"]) == replicas)
    web.ready()
    assert cluster.get("web-1") == before


def test_a_rename_onto_a_dying_service_keeps_the_old_one_meanwhile(cluster):
    pod(cluster, "p", "10.1.0.1", {"app": "a"})
    cluster.create(service("next", metadata={"finalizers": ["example.com/cloud"]}))
    cluster.delete("next")
    web = managed(cluster, template=template()).ready()
    web.edit(serviceName="next").until("Terminating")
    assert names(cluster) == ["next", "web"]
    cluster.edit({"metadata": {"finalizers": None}}, "next")
    web.ready()
    assert names(cluster) == ["next"]


def test_an_object_nested_beyond_reason_harms_only_itself(cluster, operator):
    for depth in (600, 3000):
        body = json.dumps(resource("ManagedService", f"deep-{depth}", template=template(odd="HERE")))
        cluster.kubectl(
            "create",
            "--raw",
            cluster.url("", "managedservices", API),
            "-f",
            "-",
            stdin=body.replace('"HERE"', "[" * depth + '"]"' + "]" * depth),
        )
    try:
        managed(cluster, template=template()).ready()
        eventually(lambda: [event["reason"] for event in cluster.list("events")].count("Invalid") == 2)
    finally:
        cluster.kubectl("delete", "--raw", cluster.url("", "managedservices", API))


def test_long_and_dotted_names_fit(cluster):
    stateful_set(cluster, 1)
    for name in ("a" * 70 + ".one", "a" * 70 + ".two"):
        managed(cluster, name, template=template(selector=None), perPod={"statefulSet": "db"}).ready()
    assert [(len(name), name[-2:]) for name in names(cluster)] == [(63, "-0")] * 2


def test_a_rename_carries_its_pin_and_a_doomed_one_deletes_nothing(cluster):
    pod(cluster, "p", "10.1.0.1", {"app": "a"})
    pinned = [{"name": "web", "port": 80, "nodePort": 30024}]
    web = managed(cluster, template=template(type="NodePort", ports=pinned)).ready()
    web.edit(serviceName="renamed", template={"spec": {"clusterIP": "192.0.2.1"}}).until("Rejected")
    assert names(cluster) == ["web"]
    web.edit(template={"spec": {"clusterIP": None}}).ready()
    assert names(cluster) == ["renamed"]
    assert at(cluster.get("renamed"), "spec.ports[web].nodePort") == 30024


def test_adoption_needs_consent_and_orphans_by_default(cluster):
    before = cluster.create(service(metadata={"labels": {"theirs": "1"}}))
    web = managed(cluster, template={"spec": {"type": "NodePort"}})
    assert "spec.adopt" in web.until("Refused")
    assert cluster.get() == before
    web.edit(adopt=True).ready()
    live = cluster.get()
    assert (live["spec"]["type"], live["spec"]["selector"]) == ("NodePort", {"app": "a"})
    assert "ownerReferences" not in live["metadata"]
    assert "ManagedService/web" in cluster.apply(service(), flags=["--adopt"]).ok(2).err

    web.edit(deletionPolicy="Delete").ready()
    assert at(cluster.get(), "metadata.ownerReferences")[0]["kind"] == "ManagedService"
    web.edit(deletionPolicy="Orphan", serviceName="other", template=template()).ready()
    assert at(cluster.get(), "metadata.ownerReferences") is None
    assert at(cluster.get(), "metadata.annotations") is None
    web.delete()
    cluster.apply(service("other"), service()).ok()


def test_deleting_it_deletes_its_service(cluster):
    managed(cluster, template=template()).ready().delete()
    eventually(lambda: cluster.get() is None, 90)  # The garbage collector looks for new CRDs every 30 s.


def test_ceded_paths_are_set_once(cluster, operator):
    managed(cluster, template=template(), cede=["spec.selector"]).ready()
    assert cluster.get()["spec"]["selector"] == {"app": "a"}
    cluster.edit({"spec": {"selector": {"app": "green"}}})
    assert_at_rest(cluster, operator)
    assert cluster.get()["spec"]["selector"] == {"app": "green"}


def test_replacement_needs_consent_and_waits_for_the_cloud(cluster):
    web = managed(cluster, template=template(type="LoadBalancer"))
    before = eventually(cluster.get)
    cluster.edit({"metadata": {"finalizers": [CLEANUP_FINALIZER]}})
    web.edit(template={"spec": {"loadBalancerClass": "example.com/b"}})
    assert "spec.replace: IfRequired" in web.until("NeedsReplacement")
    web.edit(replace="IfRequired").until("Replacing")
    cluster.edit({"metadata": {"finalizers": None}})
    web.until("AwaitingAddress")
    assert at(cluster.get(), "spec.loadBalancerClass") == "example.com/b"
    assert allocated(cluster.get()) == allocated(before)


def test_a_failed_replacement_is_not_repeated_even_after_a_restart(cluster, operator):
    web = managed(cluster, template=template(type="LoadBalancer", externalTrafficPolicy="Local"), replace="IfRequired")
    before = eventually(cluster.get)
    web.edit(template={"spec": {"healthCheckNodePort": 99}})
    assert "restored" in web.until("ReplacementFailed")
    assert cluster.get()["spec"] == before["spec"]
    cluster.give_address()
    eventually(lambda: web.get()["status"]["services"][0]["addresses"])
    version = cluster.get()["metadata"]["resourceVersion"]
    operator.restart().wait_for_reconciles(2)
    assert cluster.get()["metadata"]["resourceVersion"] == version


def test_external_ips_are_refused_from_every_layer(cluster):
    capture = {"spec": {"externalIPs": ["192.0.2.53"]}}
    managed(cluster, "direct", template=template(**capture["spec"])).until("ExternalIPsNotAllowed")
    shared = profile(cluster, "capture", template=capture)
    managed(cluster, "shared", template=template(), profiles=[shared]).until("ExternalIPsNotAllowed")
    assert names(cluster) == []


def test_external_ips_do_not_come_in_by_an_edited_record(cluster):
    managed(cluster, template=template()).ready()
    live = cluster.get()
    record = json.loads(live["metadata"]["annotations"][RECORD_ANNOTATION])
    record["detour"] = {"for": ["spec.clusterIP"], "spec": live["spec"] | {"externalIPs": ["192.0.2.1"]}}
    halfway = {"type": "ExternalName", "externalName": NOWHERE}
    cluster.edit({"metadata": {"annotations": {RECORD_ANNOTATION: json.dumps(record)}}, "spec": halfway})
    eventually(lambda: cluster.get()["spec"] == live["spec"])


def test_nonsense_in_the_status_does_not_stop_a_create(cluster):
    web = managed(cluster, template=template(type="NodePort"), suspend=True)
    web.until("Suspended", "Suspended")
    ports = [{"name": "web", "port": 80, "nodePort": -4}, {"nodePort": 1}]
    entry = {"name": "web", "clusterIPs": ["junk"], "ports": ports, "externalIPs": ["192.0.2.1"]}
    cluster.edit({"status": {"services": [entry, {}]}}, "web/status", "managedservices", API)
    web.edit(suspend=False).ready()
    assert at(cluster.get(), "spec.externalIPs") is None


def test_a_retry_does_not_give_an_orphaned_service_its_owner_back(cluster):
    owner = cluster.create({"metadata": {"name": "owner"}}, "configmaps")
    manifest = service(metadata={"namespace": cluster.namespace, "ownerReferences": [owner_reference(owner)]})
    cached = cluster.create(manifest)
    orphaned = cluster.edit({"metadata": {"ownerReferences": None}})

    async def write():
        async with connect(cluster.kubeconfig) as client:
            await OrphanSafeExecutor(client, owners=owners_of(cached)).reconcile(
                compose(manifest), cached, PlanOptions(adopt=True)
            )

    with pytest.raises(StaleCache):
        asyncio.run(write())
    assert cluster.get() == orphaned


def test_waiting_for_a_profile_edit_is_not_fooled_by_an_earlier_ready(cluster, operator):
    name = profile(cluster, "wait", template={"spec": {"type": "ClusterIP"}})
    user = resource("ManagedService", "web", profiles=[name], template=template())
    cluster.apply(user, flags=["--wait"]).ok()
    edited = resource("ServiceProfile", name, template={"spec": {"type": "NodePort"}})
    operator.process.send_signal(signal.SIGSTOP)
    try:
        for given in ([edited, user], [edited]):
            ran = cluster.apply(*given, flags=["--wait", "--timeout", "0.1"]).ok(2)
            assert "service/web is not yet as declared" in ran.err
    finally:
        operator.process.send_signal(signal.SIGCONT)
    cluster.apply(edited, flags=["--wait"]).ok()
    assert cluster.get()["spec"]["type"] == "NodePort"


def test_a_profile_edit_reaches_every_user_and_its_protection_holds(cluster):
    ranges = {"type": "LoadBalancer", "loadBalancerSourceRanges": ["192.0.2.0/24"]}
    protect = ["spec.loadBalancerSourceRanges"]
    shared = profile(cluster, "lb", template={"metadata": {"labels": {"old": "1"}}, "spec": ranges}, protect=protect)
    users = [managed(cluster, name, template=template(), profiles=[shared]) for name in ("one", "two")]
    eventually(lambda: [at(live, "metadata.labels[old]") for live in cluster.list()] == ["1", "1"])

    edited = {"template": {"spec": ranges | {"externalTrafficPolicy": "Local"}}, "protect": protect}
    preview = cluster.diff(resource("ServiceProfile", shared, **edited), flags=["-o", "json"]).ok(1).json
    assert [(plan["name"], len(plan["changes"])) for plan in preview["services"]] == [("one", 2), ("two", 2)]
    profile(cluster, "lb", **edited)
    eventually(lambda: [live["spec"]["externalTrafficPolicy"] for live in cluster.list()] == ["Local", "Local"])
    assert [at(live, "metadata.labels") for live in cluster.list()] == [None, None]

    users[0].edit(template={"spec": {"loadBalancerSourceRanges": ["0.0.0.0/0"]}})
    assert f"protected by ServiceProfile/{shared}" in users[0].until("Invalid")


@pytest.mark.parametrize("tool", ["kubectl", "kubectl --server-side", "moorline"])
def test_removals_survive_the_tool_that_stores_them(cluster, tool):
    ports = [{"name": "web", "port": 80, "appProtocol": "http"}, {"name": "admin", "port": 81}]
    base = template({"annotations": {"id": "1"}}, ports=ports, sessionAffinity="ClientIP")
    shared = profile(cluster, "base", template=base)
    removals = {"spec": {"ports": [{"name": "admin", "$patch": "delete"}]}}
    if tool == "moorline":
        removals["metadata"] = {"annotations": {"id": None}}
        removals["spec"] |= {"sessionAffinity": None}
        removals["spec"]["ports"].append({"name": "web", "appProtocol": None})
    else:
        removals["unset"] = ["metadata.annotations[id]", "spec.sessionAffinity", "spec.ports[web].appProtocol"]
    for given, port_names in (({}, ["web", "admin"]), (removals, ["web"])):
        body = resource("ManagedService", "web", profiles=[shared], template=given)
        if tool == "moorline":
            cluster.apply(body, flags=["--wait"]).ok()
        else:
            cluster.kubectl("apply", *tool.split()[1:], "-f", "-", stdin=as_yaml(body))
        eventually(lambda port_names=port_names: at(cluster.get(), "spec.ports[*].name") == port_names)
    live = cluster.get()
    assert at(live, "metadata.annotations[id]") is None
    assert (live["spec"]["sessionAffinity"], at(live, "spec.ports[web].appProtocol")) == ("None", None)


def test_a_new_selector_is_warned_about_until_it_has_a_ready_pod(cluster):
    web = managed(cluster, template=template()).ready()
    assert "app=a matches no ready pod" in web.until("NoReadyPods", "NoReadyPods")
    pod(cluster, "p", "10.1.0.1", {"app": "a"})
    eventually(lambda: set(web.conditions()) == {"Ready"})
    web.edit(template={"spec": {"selector": {"app": "typo"}}})
    assert "app=typo" in web.until("NoReadyPods", "NoReadyPods")


def test_a_writer_that_keeps_reverting_is_named_and_backed_off_from(cluster, operator):
    web = managed(cluster, template=template(type="NodePort", externalTrafficPolicy="Local")).ready()

    def revert():
        patch = {"spec": {"externalTrafficPolicy": "Cluster"}}
        cluster.sandbox.request("PATCH", cluster.url("web") + "?fieldManager=rival", patch)

    for _ in range(5):
        revert()
        eventually(lambda: cluster.get()["spec"]["externalTrafficPolicy"] == "Local")
    assert "rival keeps reverting spec.externalTrafficPolicy" in web.until("FieldFight", "Stalled")
    assert operator.metric("moorline_fights_total", namespace=cluster.namespace) == 1
    eventually(lambda: "FieldFight" in [event["reason"] for event in web.events()])
    web.edit(cede=["spec.externalTrafficPolicy"]).ready()


def test_apply_stores_resources_and_diff_previews_their_services(cluster):
    body = resource(
        "ManagedService", "ext", {"labels": {"a": "1"}}, follow={"name": "web"}, template={"spec": {"type": "NodePort"}}
    )
    preview = cluster.diff(service(), body).ok(1).out
    assert "managedservice/ext: create" in preview
    assert "service/ext: create (by the operator, for ManagedService/ext)" in preview
    assert (
        cluster.apply(service(), body, flags=["--wait"]).ok().out == "service/web created\nmanagedservice/ext created\n"
    )
    eventually(lambda: cluster.list("events"))
    cluster.assert_at_rest(service(), body)

    changed = resource("ManagedService", "ext", follow={"name": "web"})
    number = at(cluster.get("ext"), "spec.ports[web].nodePort")
    assert f"releases node port {number}" in cluster.diff(changed).ok(1).out
    assert cluster.apply(changed, flags=["--wait"]).ok().out == "managedservice/ext configured\n"
    assert cluster.get("ext")["spec"]["type"] == "ClusterIP"
    assert at(cluster.get("ext", "managedservices", API), "metadata.labels") is None


def test_expose(cluster):
    cluster.create(service("db", ports=[{"name": "mysql", "port": 3306}]))
    words = ["db", "--name", "out", "--type", "NodePort", "--external-traffic-policy", "Cluster"]
    assert "a port that exists (mysql)" in cluster.run("expose", *words, "--node-port", "mysq=30025").ok(2).err
    words += ["--node-port", "mysql=30025"]
    printed = cluster.run("expose", *words, "--dry-run", "-o", "yaml").ok().out
    assert cluster.run("expose", *words, "--dry-run=server").ok().out == "managedservice/out created (server dry run)\n"
    assert cluster.list("managedservices", API) == []

    ran = cluster.run("expose", *words, "--wait").ok()
    assert ran.out == "managedservice/out created\n" and "ports 3306:30025" in ran.err
    assert at(cluster.get("out"), "spec.ports[mysql].nodePort") == 30025
    assert cluster.apply(printed).ok().out == "managedservice/out unchanged\n"

    assert "does not follow other" in cluster.run("expose", "other", "--name", "out", "--remove").ok(2).err
    assert "releases node port 30025" in cluster.run("expose", "db", "--name", "out", "--remove", "--wait").ok().err
    assert names(cluster) == ["db"]
