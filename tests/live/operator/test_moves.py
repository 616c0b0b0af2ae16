"""Renaming a ManagedService. The operator has no short resync here, so each step has to be scheduled by itself."""

import pytest

from moorline.kube.clock import SYSTEM_CLOCK
from moorline.operator.runtime.conditions import timestamp
from tests.support.clouds import AWS_CLASS, AwsLoadBalancerController, CloudProvider
from tests.support.manifests import CLEANUP_FINALIZER, at, service
from tests.support.operator import API, HOME, install, managed, resource, running, template
from tests.support.waiting import eventually
from tests.support.workloads import SLICES, pod, set_ready

PINNED = [{"name": "web", "port": 80, "nodePort": 30071}]
NODE_PORT = "spec.ports[web].nodePort"


@pytest.fixture(scope="module", autouse=True)
def operator(moorline_sandbox, tmp_path_factory):
    with running(install(moorline_sandbox), tmp_path_factory.mktemp("operator"), "--lease-namespace", HOME) as started:
        yield started


@pytest.fixture(autouse=True)
def _leave_nothing_behind(cluster):
    yield
    cluster.delete("", "managedservices", API)
    cluster.delete("", "services")


def names(cluster):
    return sorted(live["metadata"]["name"] for live in cluster.list())


def endpoints(cluster, name):
    slices = [s for s in cluster.list(*SLICES) if s["metadata"]["labels"]["kubernetes.io/service-name"] == name]
    return sorted(e["addresses"][0] for s in slices for e in s["endpoints"] or ())


def retiring(web):
    return {entry["name"]: entry["retiring"] for entry in web.get()["status"]["services"] if "retiring" in entry}


def test_the_old_balancer_stays_until_the_new_one_has_its_address_and_an_endpoint(cluster):
    pod(cluster, "p", ready=False)
    with CloudProvider(cluster) as cloud:
        web = managed(cluster, template=template(type="LoadBalancer", ports=PINNED)).ready()
        old = cluster.get()
        cloud.provisions = cloud.cleans_up = False
        web.edit(serviceName="next").until("AwaitingAddress")
        assert "gets node port 30071" in web.until("Retiring", "Retiring")
        cloud.provisions = True
        web.until("AwaitingEndpoints")
        assert cluster.get() == old and at(cluster.get("next"), NODE_PORT) != 30071

        set_ready(cluster, "p", True)
        assert CLEANUP_FINALIZER in web.until("Terminating")
        cloud.cleans_up = True
        web.ready()
        assert (names(cluster), at(cluster.get("next"), NODE_PORT)) == (["next"], 30071)
        assert "Retiring" not in web.conditions() and retiring(web) == {}
    deleted = eventually(lambda: next(event for event in web.events() if event["reason"] == "Deleted"))
    assert f"stays until {CLEANUP_FINALIZER} has gone" in deleted["message"]


def test_a_rename_with_a_new_class_needs_no_replacement(cluster):
    pod(cluster, "p")
    with CloudProvider(cluster) as first, AwsLoadBalancerController(cluster) as second:
        managed(cluster, template=template(type="LoadBalancer")).ready()
        wanted = template(type="LoadBalancer", loadBalancerClass=AWS_CLASS)
        moved = resource("ManagedService", "web", serviceName="next", template=wanted)
        plans = cluster.diff(moved, flags=["-o", "json"]).ok(1).json["services"]
        assert [(plan["name"], plan["action"]) for plan in plans] == [("next", "create"), ("web", "delete")]
        assert "stays until service/next has an address and ready endpoints" in plans[1]["warnings"][0]
        cluster.apply(moved, flags=["--wait"]).ok()
        assert list(second.balancers) == ["next"]
        eventually(lambda: names(cluster) == ["next"] and first.balancers == {})


def test_retire_after_survives_a_restart_and_is_neither_awaited_nor_a_difference(cluster, operator):
    pod(cluster, "p")
    web = managed(cluster, template=template(type="NodePort", ports=PINNED)).ready()
    moved = resource("ManagedService", "web", **web.get()["spec"], serviceName="next", retireAfter="1h")
    cluster.apply(moved, flags=["--wait"]).ok()
    until = retiring(web)["web"]["until"]
    assert until in web.until("Retiring", "Retiring") and web.get()["status"]["summary"]["service"] == "next"
    eventually(lambda: any(until in event["message"] for event in web.events()))
    ran = cluster.diff(moved).ok()
    assert ran.out == "" and "service/web: is retiring" in ran.err

    assert operator.stop() == 0
    mark = cluster.sandbox.mark()
    eventually(operator.start().reconciles)
    operator.restart()
    assert cluster.writes(mark) == [] and retiring(web)["web"]["until"] == until
    web.edit(retireAfter="1s")
    eventually(lambda: names(cluster) == ["next"] and at(cluster.get("next"), NODE_PORT) == 30071)


def test_the_old_service_goes_on_time_but_not_while_the_new_one_is_down(cluster):
    pod(cluster, "p")
    web = managed(cluster, template=template(), retireAfter="1h").ready()
    web.edit(serviceName="next").ready()
    set_ready(cluster, "p", False)
    eventually(lambda: not any(e["conditions"]["ready"] for s in cluster.list(*SLICES) for e in s["endpoints"]))
    web.edit(retireAfter="0s").until("AwaitingEndpoints")
    assert names(cluster) == ["next", "web"]
    set_ready(cluster, "p", True)
    eventually(lambda: names(cluster) == ["next"])

    web.edit(serviceName="last", retireAfter="2s").ready()
    until = retiring(web)["next"]["until"]
    eventually(lambda: names(cluster) == ["last"], 8)
    assert timestamp(SYSTEM_CLOCK.now()) >= until


def test_renaming_twice_then_back_keeps_the_first_service(cluster):
    web = managed(cluster, template=template()).ready()
    first = cluster.get()
    for name in ("second", "third"):
        web.edit(serviceName=name).until("AwaitingEndpoints")
    assert retiring(web) == {"web": {"successor": "third"}, "second": {"successor": "third"}}
    web.edit(serviceName=None).until("AwaitingEndpoints")
    pod(cluster, "p")
    web.ready()
    assert (names(cluster), cluster.get(), retiring(web)) == (["web"], first, {})


def test_an_external_name_needs_no_endpoint(cluster):
    web = managed(cluster, template={"spec": {"type": "ExternalName", "externalName": "db.example.com"}}).ready()
    web.edit(serviceName="next").ready()
    assert names(cluster) == ["next"]


def test_a_retiring_follower_is_mirrored_through_a_failover_even_while_the_resource_is_invalid(cluster):
    def lead_to(ip):
        cluster.edit(
            {"subsets": [{"addresses": [{"ip": ip}], "ports": [{"name": "web", "port": 80}]}]}, "pg", "endpoints"
        )

    cluster.create(service("pg", selector=None))
    cluster.create({"metadata": {"name": "pg"}}, "endpoints")
    lead_to("10.1.0.1")
    web = managed(cluster, follow={"name": "pg"}, retireAfter="1h").ready()
    web.edit(serviceName="next").ready()
    lead_to("10.1.0.2")
    eventually(lambda: endpoints(cluster, "web") == endpoints(cluster, "next") == ["10.1.0.2"])
    web.edit(profiles=["absent"]).until("ProfileNotFound")
    lead_to("10.1.0.3")
    eventually(lambda: endpoints(cluster, "web") == endpoints(cluster, "next") == ["10.1.0.3"])


def test_a_retiring_follower_keeps_up_with_the_selector_of_the_service_that_it_followed(cluster):
    pod(cluster, "p")
    for name in ("db", "other"):
        cluster.create(service(name))
    web = managed(cluster, follow={"name": "db"}, retireAfter="1h").ready()
    web.edit(serviceName="next", follow={"name": "other"}).ready()
    cluster.edit({"spec": {"selector": {"app": None, "colour": "green"}}}, "db")
    eventually(lambda: cluster.get()["spec"]["selector"] == {"colour": "green"})
    assert cluster.get("next")["spec"]["selector"] == {"app": "a"}


def test_each_pods_service_moves_by_itself_and_a_scale_down_does_not_wait(cluster):
    pods = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "c", "image": "none"}]}}
    spec = {"replicas": 3, "serviceName": "db", "selector": {"matchLabels": {"app": "a"}}, "template": pods}
    cluster.create({"metadata": {"name": "db"}, "spec": spec}, "statefulsets", "apps/v1")
    pod(cluster, "first", {"app": "a", "statefulset.kubernetes.io/pod-name": "db-0"})
    web = managed(cluster, template=template(), perPod={"statefulSet": "db"}).ready()
    web.edit(serviceName="next")
    eventually(lambda: names(cluster) == ["next-0", "next-1", "next-2", "web-1", "web-2"])
    cluster.edit({"spec": {"replicas": 2}}, "db", "statefulsets", "apps/v1")
    eventually(lambda: names(cluster) == ["next-0", "next-1", "web-1"])


def test_suspend_holds_a_move_and_orphan_ends_it_with_nothing_deleted(cluster):
    web = managed(cluster, template=template(type="NodePort", ports=PINNED)).ready()
    web.edit(serviceName="next").until("AwaitingEndpoints")
    assert [at(live, "metadata.ownerReferences")[0]["name"] for live in cluster.list()] == ["web", "web"]
    web.edit(suspend=True).until("Suspended", "Suspended")
    assert "is not deleted while the resource is suspended" in web.until("Retiring", "Retiring")
    assert "held by service/web" in web.edit(suspend=False, deletionPolicy="Orphan").until("Rejected")
    assert at(cluster.get(), "metadata.ownerReferences") is None
    web.edit(template={"spec": {"ports": [{"name": "web", "port": 80}]}}).ready()
    assert [at(live, "metadata.ownerReferences") for live in cluster.list()] == [None, None]


def test_a_cluster_ip_is_handed_over_unless_the_old_service_is_to_stay(cluster):
    web = managed(cluster, template=template(clusterIP="10.96.0.71")).ready()
    web.edit(serviceName="next").ready()
    assert [(at(live, "metadata.name"), at(live, "spec.clusterIP")) for live in cluster.list()] == [
        ("next", "10.96.0.71")
    ]
    message = web.edit(serviceName="last", retireAfter="1h").until("HeldByOldService", "Stalled")
    assert "the cluster IP 10.96.0.71" in message and "delete service next" in message
    assert "delete service next" in cluster.diff(resource("ManagedService", "web", **web.get()["spec"])).ok(2).err
    assert names(cluster) == ["next"]
    cluster.delete("next")
    web.ready()
    assert at(cluster.get("last"), "spec.clusterIP") == "10.96.0.71"


def test_the_old_balancers_address_is_handed_over_only_by_deleting_it(cluster):
    web = managed(cluster, template=template(type="LoadBalancer", loadBalancerIP="192.0.2.10"))
    eventually(cluster.get)
    cluster.edit({"metadata": {"finalizers": [CLEANUP_FINALIZER]}})
    cluster.give_address()
    web.ready()
    assert "the load balancer address 192.0.2.10" in web.edit(serviceName="next").until("HeldByOldService")
    cluster.delete()
    web.until("Terminating")
    assert names(cluster) == ["web"]
    cluster.edit({"metadata": {"finalizers": None}})
    web.until("AwaitingAddress")
    assert names(cluster) == ["next"]


@pytest.mark.parametrize("ending", ["rename", "delete"])
def test_a_replacement_that_nothing_will_finish_is_rolled_back_at_once(cluster, ending):
    with CloudProvider(cluster) as cloud:
        policy = "Orphan" if ending == "delete" else "Delete"
        web = managed(
            cluster, template=template(type="LoadBalancer"), replace="IfRequired", deletionPolicy=policy
        ).ready()
        before, cloud.cleans_up = cluster.get(), False
        web.edit(template={"spec": {"loadBalancerClass": "example.com/b"}}).until("Replacing")
        if ending == "delete":
            web.delete()
        else:
            web.edit(serviceName="next").until("AwaitingAddress")
        eventually(lambda: cluster.get()["spec"] == before["spec"])


def test_the_old_service_stays_while_one_port_of_the_new_one_has_no_endpoint(cluster):
    def ports(target):
        return [{"name": "db", "port": 3306, "targetPort": target}, {"name": "metrics", "port": 9104}]

    pod(cluster, "p", ports=[{"name": "mysql", "containerPort": 3306}])
    web = managed(cluster, template=template(ports=ports("mysql"))).ready()
    eventually(lambda: endpoints(cluster, "web"))
    web.edit(serviceName="next", template={"spec": {"ports": ports("mysq")}})
    eventually(lambda: "for port db" in web.until("AwaitingEndpoints"))
    assert names(cluster) == ["next", "web"]
    web.edit(template={"spec": {"ports": ports("mysql")}}).ready()
    assert names(cluster) == ["next"]


def test_a_failover_that_moves_a_label_reaches_the_retiring_service(cluster):
    pod(cluster, "p")
    cluster.create(service("db-a", metadata={"labels": {"primary": "yes"}}))
    cluster.create(service("db-b", selector={"app": "b"}))
    web = managed(cluster, follow={"matchLabels": {"primary": "yes"}}, retireAfter="1h").ready()
    web.edit(serviceName="next").ready()
    for name, value in (("db-a", None), ("db-b", "yes")):
        cluster.edit({"metadata": {"labels": {"primary": value}}}, name)
    eventually(lambda: [at(cluster.get(name), "spec.selector") for name in ("web", "next")] == [{"app": "b"}] * 2)


@pytest.mark.parametrize("policy", ["Delete", "Orphan"])
@pytest.mark.parametrize(
    "restriction",
    [
        {"spec": {"loadBalancerSourceRanges": ["10.0.0.0/8"]}},
        {"metadata": {"annotations": {"networking.gke.io/load-balancer-type": "Internal"}}},
    ],
    ids=["ranges", "internal"],
)
def test_a_rename_does_not_open_a_balancer_that_someone_else_made_private(cluster, restriction, policy):
    pod(cluster, "p")
    with CloudProvider(cluster):
        web = managed(cluster, template=template(type="LoadBalancer"), deletionPolicy=policy).ready()
        cluster.edit(restriction)
        moved = resource("ManagedService", "web", **web.get()["spec"], serviceName="next")
        assert "would let in more than the old service/web" in cluster.diff(moved).ok(2).err
        assert "Set that in the template" in web.edit(serviceName="next").until("HeldByOldService", "Stalled")
        assert names(cluster) == ["web"]
        web.edit(template=restriction).ready()
        eventually(lambda: names(cluster) == (["next"] if policy == "Delete" else ["next", "web"]))


def test_a_retiring_balancer_that_is_opened_is_reported(cluster):
    pod(cluster, "p")
    with CloudProvider(cluster):
        private = template(type="LoadBalancer", loadBalancerSourceRanges=["10.0.0.0/8"])
        web = managed(cluster, template=private, retireAfter="1h").ready()
        assert "is open" not in web.edit(serviceName="next").ready().until("Retiring", "Retiring")
        cluster.edit({"spec": {"loadBalancerSourceRanges": None}})
        eventually(lambda: "so it is open" in web.until("Retiring", "Retiring"))
        assert "so it is open" in cluster.diff(resource("ManagedService", "web", **web.get()["spec"])).err


def test_an_adopted_service_follows_for_retire_after_and_is_then_let_go(cluster):
    pod(cluster, "p")
    for name in ("db", "web"):
        cluster.create(service(name))
    web = managed(cluster, follow={"name": "db"}, adopt=True).ready()
    at_once = resource("ManagedService", "web", **web.get()["spec"], serviceName="next")
    assert "service/web: is no longer managed after this" in cluster.diff(at_once).ok(1).err
    assert "is let go at" in web.edit(serviceName="next", retireAfter="1h").ready().until("Retiring", "Retiring")
    cluster.edit({"spec": {"selector": {"app": "b"}}}, "db")
    pod(cluster, "q", {"app": "b"})
    eventually(lambda: at(cluster.get(), "spec.selector") == {"app": "b"})
    web.edit(retireAfter="0s")
    eventually(lambda: retiring(web) == {})
    assert names(cluster) == ["db", "next", "web"] and not at(cluster.get(), "metadata.annotations")


def test_a_balancer_in_the_middle_of_a_replacement_is_not_deleted_to_hand_its_cluster_ip_over(cluster):
    with CloudProvider(cluster) as cloud:
        pinned = template(type="LoadBalancer", clusterIP="10.96.0.72")
        web = managed(cluster, template=pinned, replace="IfRequired").ready()
        before, cloud.cleans_up = cluster.get(), False
        web.edit(template={"spec": {"loadBalancerClass": "example.com/b"}}).until("Replacing")
        web.edit(serviceName="next").until("HeldByOldService", "Stalled")
        assert cluster.get()["spec"] == before["spec"] and not at(cluster.get(), "metadata.deletionTimestamp")
        cloud.cleans_up = True


def test_a_move_goes_on_after_a_restore(cluster):
    pod(cluster, "p")
    cluster.create(service("db"))
    pins = {"spec": {"type": "NodePort", "ports": PINNED}}
    web = managed(cluster, follow={"name": "db"}, template=pins, retireAfter="1h").ready()
    web.edit(serviceName="next").ready()
    dump, resources = (
        cluster.kubectl("get", kinds, "-o", "yaml") for kinds in ("svc,managedservices", "managedservices")
    )

    def empty():
        web.delete()
        eventually(lambda: names(cluster) == ["db"])

    empty()
    cluster.apply(dump, flags=["--wait"]).ok()
    assert at(cluster.get(), "metadata.ownerReferences")[0]["uid"] == web.get()["metadata"]["uid"]
    cluster.edit({"spec": {"selector": {"app": "b"}}}, "db")
    pod(cluster, "q", {"app": "b"})
    eventually(lambda: at(cluster.get(), "spec.selector") == {"app": "b"})
    web.edit(retireAfter="0s")
    eventually(lambda: names(cluster) == ["db", "next"] and at(cluster.get("next"), NODE_PORT) == 30071)
    empty()
    assert "service/web was retiring, and is not made again" in cluster.apply(resources).ok().err


def test_a_policy_that_comes_with_the_rename_does_not_delete_an_adopted_service(cluster):
    pod(cluster, "p")
    cluster.create(service())
    web = managed(cluster, adopt=True, template=template()).ready()
    web.edit(serviceName="next", retireAfter="1h", deletionPolicy="Delete").ready()
    web.edit(retireAfter="0s")
    eventually(lambda: retiring(web) == {})
    assert names(cluster) == ["next", "web"] and not at(cluster.get(), "metadata.ownerReferences")


def test_a_second_rename_is_judged_against_each_old_service(cluster):
    def ports(target):
        return [{"name": "db", "port": 3306, "targetPort": target}, {"name": "metrics", "port": 9104}]

    pod(cluster, "p", ports=[{"name": "mysql", "containerPort": 3306}])
    web = managed(cluster, template=template(ports=ports("mysql"))).ready()
    eventually(lambda: endpoints(cluster, "web"))
    web.edit(serviceName="web2", template={"spec": {"ports": ports("mysq")}}).until("AwaitingEndpoints")
    web.edit(serviceName="web3")
    eventually(lambda: names(cluster) == ["web", "web3"])
    eventually(lambda: "for port db" in web.until("AwaitingEndpoints"))
    assert names(cluster) == ["web", "web3"]


def test_a_later_edit_of_follow_does_not_reach_the_retiring_service(cluster):
    pod(cluster, "p")
    pod(cluster, "q", {"app": "admin"})
    cluster.create(service("front", metadata={"labels": {"tier": "front"}}))
    cluster.create(service("admin", selector={"app": "admin"}, metadata={"labels": {"tier": "admin"}}))
    web = managed(cluster, follow={"matchLabels": {"tier": "front"}}, retireAfter="1h").ready()
    web.edit(serviceName="next").ready()
    web.edit(follow={"matchLabels": {"tier": "admin"}}).ready()
    assert [at(cluster.get(name), "spec.selector.app") for name in ("web", "next")] == ["a", "admin"]


def test_a_stalled_edit_of_follow_leaves_the_selector(cluster):
    cluster.create(service("front"))
    cluster.create(service("admin", selector={"app": "admin"}))
    web = managed(cluster, follow={"name": "front"}, template={"spec": {"type": "NodePort"}}).ready()
    out_of_range = {"spec": {"ports": [{"name": "web", "nodePort": 99}]}}
    web.edit(follow={"name": "admin"}, template=out_of_range).until("Rejected", "Stalled")
    assert at(cluster.get(), "spec.selector") == {"app": "a"}


def test_closing_the_old_balancer_does_not_keep_the_new_one_from_being_made_again(cluster):
    pod(cluster, "p")
    with CloudProvider(cluster):
        web = managed(cluster, template=template(type="LoadBalancer"), retireAfter="1h").ready()
        web.edit(serviceName="next").ready()
        uid = at(cluster.get("next"), "metadata.uid")
        cluster.edit({"spec": {"loadBalancerSourceRanges": ["127.0.0.1/32"]}})
        cluster.delete("next")
        eventually(lambda: at(cluster.get("next"), "metadata.uid") not in (None, uid))
