"""`diff` and `apply` on plain Services."""

import subprocess
import sys
import threading

import pytest

from moorline.kube import client
from moorline.kube.concurrency import WORKERS
from moorline.sandbox.binaries import tool
from tests.support.cli import moorline
from tests.support.manifests import as_yaml, at, service
from tests.support.waiting import eventually

PRUNE = ["--prune", "-l", "app=shop"]
OWNER = {"apiVersion": "example.com/v1", "kind": "Database", "name": "db", "uid": "1234"}


def shop(name, **spec):
    return service(name, metadata={"labels": {"app": "shop"}}, **spec)


def pinned(name, number):
    return service(name, type="NodePort", ports=[{"name": "web", "port": 80, "nodePort": number}])


def headless(count):
    return [service(f"s{number:02}", clusterIP="None") for number in range(count)]


def names(cluster):
    return sorted(item["metadata"]["name"] for item in cluster.list())


def node_ports(cluster):
    return {item["metadata"]["name"]: at(item, "spec.ports[web].nodePort") for item in cluster.list()}


def verbs(cluster, mark):
    return [event["verb"] for event in cluster.sandbox.requests(mark) if event["userAgent"].startswith("moorline")]


def test_a_layer_arrives_and_dropping_it_shows_the_consequence(cluster, tmp_path):
    (layer := tmp_path / "prod.yaml").write_text("spec: {type: NodePort, ports: [{name: web, nodePort: 30041}]}")
    assert cluster.apply(service(), flags=["--layer", layer]).ok().out == "service/web created\n"
    cluster.assert_at_rest(service(), flags=["--layer", layer])
    assert "  ! releases node port 30041 [loses-address]\n" in cluster.diff(service()).ok(1).out
    assert cluster.diff(service(), flags=["-o", "json"]).ok(1).json["services"] == [
        {
            "namespace": cluster.namespace,
            "name": "web",
            "action": "update",
            "changes": [
                {"path": "spec.ports[web].nodePort", "op": "remove", "from": 30041},
                {"path": "spec.type", "op": "change", "from": "NodePort", "to": "ClusterIP"},
                {"path": "spec.externalTrafficPolicy", "op": "remove", "from": "Cluster"},
            ],
            "consequences": ["releases node port 30041"],
            "risks": [{"code": "loses-address", "message": "releases node port 30041"}],
        }
    ]


@pytest.mark.parametrize(("flag", "suffix"), [("--dry-run", "dry run"), ("--dry-run=server", "server dry run")])
def test_a_dry_run_changes_nothing(cluster, flag, suffix):
    cluster.apply(shop("edit"), shop("swap"), shop("gone")).ok()
    before, mark = cluster.list(), cluster.sandbox.mark()
    wanted = shop("new"), shop("edit", type="NodePort"), shop("swap", clusterIP="None")
    out = cluster.apply(*wanted, flags=[flag, "--allow-replace", "--wait", *PRUNE]).ok().out
    outcomes = "new created", "edit configured", "swap replaced", "gone pruned"
    assert out.splitlines() == [f"service/{outcome} ({suffix})" for outcome in outcomes]
    assert cluster.list() == before
    assert bool(cluster.writes(mark)) == ("server" in flag)


@pytest.mark.parametrize(
    "sign", [{"ownerReferences": [OWNER]}, {"labels": {"app.kubernetes.io/managed-by": "kubeblocks"}}]
)
def test_someone_elses_service_needs_adopt_once(cluster, sign):
    before, wanted = cluster.create(service(metadata=sign)), service(sessionAffinity="ClientIP")
    assert "--adopt" in cluster.apply(wanted).ok(2).err
    assert cluster.diff(wanted, flags=["-ojson"]).ok(2).json["services"][0]["action"] == "refused"
    assert cluster.get() == before
    cluster.diff(wanted, flags=["--adopt"]).ok(1)
    assert cluster.apply(wanted, flags=["--adopt"]).ok().out == "service/web configured\n"
    assert sign.items() <= cluster.get()["metadata"].items()
    cluster.assert_at_rest(wanted)


def test_prune_deletes_only_what_apply_made_and_the_input_lacks(cluster):
    cluster.apply(shop("kept"), shop("stale"), shop("unlabelled-now"), shop("owned-since"), service("other")).ok()
    cluster.edit({"metadata": {"ownerReferences": [OWNER]}}, "owned-since")
    cluster.create(shop("by-hand"))
    cluster.create(service("adopted", metadata={"ownerReferences": [OWNER]}))
    cluster.apply(shop("adopted"), flags=["--adopt"]).ok()
    cluster.create(
        service("copy", metadata={k: cluster.get("stale")["metadata"][k] for k in ("labels", "annotations")})
    )
    before, wanted = names(cluster), (shop("kept"), service("unlabelled-now"))
    assert cluster.diff(*wanted, flags=PRUNE).ok(1).out.startswith("service/stale: delete\n  ! the address")
    assert cluster.apply(*wanted, flags=PRUNE).ok().out == "service/kept unchanged\nservice/stale pruned\n"
    assert names(cluster) == [name for name in before if name != "stale"]
    cluster.assert_at_rest(*wanted, flags=PRUNE)


@pytest.mark.parametrize(
    ("documents", "flags", "words"),
    [
        ([shop("a")], ["--prune"], "needs -l"),
        ([shop("a")], ["--prune", "-l", ""], "needs -l"),
        ([""], PRUNE, "is empty"),
        (["{apiVersion: v1, kind: List, items: []}"], PRUNE, "is empty"),
        (["{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"], PRUNE, "declares no Service"),
        ([service("a")], PRUNE, "nothing in the input has the labels"),
        ([shop("a"), shop("b", type="Bogus")], PRUNE, "spec.type"),
        ([shop("a"), shop("b", clusterIP="192.0.2.1")], PRUNE, "nothing was pruned"),
    ],
)
def test_prune_guards(cluster, documents, flags, words):
    cluster.apply(shop("stale")).ok()
    assert words in cluster.apply(*documents, flags=flags).ok(2).err
    assert cluster.get("stale")


def test_prune_refuses_an_empty_file_among_full_ones(cluster, tmp_path):
    cluster.apply(shop("a"), shop("b")).ok()
    (tmp_path / "a.yaml").write_text(as_yaml(shop("a")))
    (tmp_path / "b.yaml").write_text("")
    assert "b.yaml: is empty" in cluster.run("apply", "-f", tmp_path, *PRUNE).ok(2).err
    assert names(cluster) == ["a", "b"]
    cluster.run("apply", "-f", tmp_path).ok()


def test_wait_ends_with_the_address(cluster):
    cloud = threading.Thread(target=lambda: eventually(cluster.get) and cluster.give_address())
    cloud.start()
    ran = cluster.apply(service(type="LoadBalancer"), service("plain"), flags=["--wait", "--timeout=1m"])
    cloud.join()
    assert "service/web: has the address 192.0.2.10" in ran.ok().err


def test_wait_blames_only_those_without_an_address(cluster, monkeypatch):
    from moorline.workflows.apply import waiting

    async def after_the_cloud(*arguments, wait=waiting.wait_for_all):
        cluster.give_address(f"s{WORKERS}")
        await wait(*arguments)

    monkeypatch.setattr(waiting, "wait_for_all", after_the_cloud)
    balancers = (service(f"s{number}", type="LoadBalancer") for number in range(WORKERS + 1))
    err = cluster.apply(*balancers, flags=["--wait", "--timeout=200ms"]).ok(2).err
    assert err.count("timed out") == WORKERS and f"service/s{WORKERS}: has the address" in err


def test_helm_output(cluster, tmp_path):
    subprocess.run([tool("helm"), "create", tmp_path / "chart"], check=True, capture_output=True)
    made = subprocess.run([tool("helm"), "template", "shop", tmp_path / "chart"], check=True, capture_output=True)
    ran = cluster.apply(made.stdout.decode()).ok()
    assert ran.out == "service/shop-chart created\n"
    assert "skipped 3 objects of other kinds: 1 Deployment, 1 Pod, 1 ServiceAccount" in ran.err
    cluster.assert_at_rest(made.stdout.decode())


@pytest.mark.parametrize("form", ["yaml", "json"])
def test_kubectl_get_output_restores_the_same_addresses(cluster, form):
    kinds = service("lb", type="LoadBalancer", externalTrafficPolicy="Local"), service("bare", clusterIP="None")
    cluster.kubectl("apply", "-f", "-", stdin=as_yaml(*kinds))
    cluster.give_address("lb")
    specs = [item["spec"] for item in cluster.list()]
    dump = cluster.kubectl("get", "services", "-o", form, "--show-managed-fields")
    assert cluster.diff(dump).ok().out == ""
    cluster.kubectl("delete", "services", "--all")
    eventually(lambda: cluster.apply(dump).ok())  # The server frees addresses just after a delete.
    assert [item["spec"] for item in cluster.list()] == specs
    cluster.assert_at_rest(dump)


def test_every_error_is_listed_before_any_write(cluster, tmp_path):
    (tmp_path / "a.yaml").write_text(as_yaml(service("fine"), service("typo", sessionAfinity="None")))
    (tmp_path / "b.yaml").write_text(as_yaml(service("range", ports=[{"name": "web", "port": 70000}])))
    (tmp_path / "c.yaml").write_text("a: [\n")
    mark = cluster.sandbox.mark()
    ran = cluster.run("apply", "-f", tmp_path, "-f", tmp_path / "absent.yaml").ok(2)
    assert (ran.out, len(ran.err.splitlines()), cluster.writes(mark)) == ("", 4, [])
    assert "a.yaml:23: service/typo: spec.sessionAfinity" in ran.err and "sessionAffinity?" in ran.err
    assert "b.yaml:10: service/range: spec.ports[web].port" in ran.err
    assert "c.yaml:" in ran.err and "absent.yaml: no such file" in ran.err


def test_one_refusal_does_not_stop_the_others(cluster):
    cluster.create(pinned("holder", 30042))
    ran = cluster.apply(service("a"), pinned("b", 30042), service("c")).ok(2)
    assert ran.out == "service/a created\nservice/c created\n"
    assert "error: service/b:" in ran.err and "already allocated" in ran.err


def test_a_chain_of_node_ports_is_handed_on_in_one_run(cluster):
    cluster.apply(*(pinned(f"s{number}", 30050 + number) for number in range(1, 7))).ok()
    wanted = [pinned(f"s{number}", 30051 + number) for number in range(6)] + [service("s6")]
    cluster.apply(*wanted, flags=["--dry-run=server"]).ok()
    mark = cluster.sandbox.mark()
    assert cluster.apply(*wanted).ok().out.split()[::2] == [f"service/s{number}" for number in range(7)]
    assert node_ports(cluster) == {f"s{number}": 30051 + number for number in range(6)} | {"s6": None}
    assert len(cluster.writes(mark)) == 7


def test_a_swap_is_explained_and_loses_nothing(cluster):
    cluster.apply(pinned("a", 30043), pinned("b", 30044)).ok()
    for run in (cluster.diff, cluster.apply):
        assert "service/a, service/b: each pins a number" in run(pinned("a", 30044), pinned("b", 30043)).ok(2).err
    assert node_ports(cluster) == {"a": 30043, "b": 30044}


def test_a_node_port_that_is_only_undeclared_is_not_handed_on(cluster):
    cluster.apply(pinned("a", 30045)).ok()
    wanted = service("a", type="NodePort"), pinned("b", 30045)
    assert "service/b: pins 30045, which service/a keeps" in cluster.diff(*wanted).ok(2).err
    for flags in (["--dry-run=server"], []):
        assert "service/b" not in cluster.apply(*wanted, flags=flags).ok(2).out
    assert node_ports(cluster) == {"a": 30045}


def test_an_address_is_handed_on_in_one_run(cluster):
    address = cluster.create(service("old"))["spec"]["clusterIP"]
    alias = service("old", type="ExternalName", externalName="new.example.com")
    cluster.apply(service("new", clusterIP=address), alias).ok()
    assert cluster.get("new")["spec"]["clusterIP"] == address


def test_a_replacement_ends_before_others_draw_numbers(cluster):
    cluster.apply(service(type="LoadBalancer", loadBalancerClass="example.com/old")).ok()
    wanted = service("new", type="NodePort"), service(type="LoadBalancer", loadBalancerClass="example.com/new")
    mark = cluster.sandbox.mark()
    cluster.apply(*wanted, flags=["--allow-replace"]).ok()
    writes = sorted(cluster.writes(mark), key=lambda event: event["requestReceivedTimestamp"])
    assert [event["verb"] for event in writes if "dryRun" not in event["requestURI"]][:3] == [
        "patch",
        "patch",
        "create",
    ]


def test_many_are_read_by_paged_list_and_few_by_name(cluster, monkeypatch):
    monkeypatch.setattr(client, "PAGE_SIZE", 20)
    cluster.apply(*headless(50)).ok()
    for count, expected in ((50, ["list"] * 3), (1, ["get"])):
        mark = cluster.sandbox.mark()
        assert cluster.apply(*headless(count)).ok().out.count("unchanged") == count
        assert verbs(cluster, mark) == expected


def test_namespaces_are_named_when_the_input_spans_several(cluster):
    both = as_yaml(*(service(metadata={"namespace": name}) for name in (cluster.namespace, "absent")))
    ran = moorline("apply", "--kubeconfig", cluster.kubeconfig, "-f", "-", stdin=both).ok(2)
    assert ran.out == f"service/web (namespace {cluster.namespace}) created\n"
    assert "create the namespace first" in ran.err
    assert "but -n says" in cluster.apply(both).ok(2).err


@pytest.mark.parametrize("rights", [["get", "list"], ["get"]])
def test_a_reader_can_diff_and_is_told_which_right_a_write_needs(cluster, rights):
    cluster.apply(*headless(20)).ok()
    reader = cluster.as_account("reader", (["services"], rights))
    reader.assert_at_rest(*headless(20))
    assert "service/web: create" in reader.diff(*headless(20), service()).ok(1).out
    reader.apply(service(), flags=["--dry-run"]).ok()
    assert f"may not create services in namespace {cluster.namespace} (403); ask" in reader.apply(service()).ok(2).err


def test_a_user_who_may_not_read_gets_one_message(cluster):
    ran = cluster.as_account("nobody").diff(*headless(20)).ok(2)
    assert ran.out == "" and ran.err.count("\n") == 1 and "may not get services" in ran.err


def test_applying_a_plain_service_imports_nothing_that_it_does_not_use(cluster, tmp_path):
    """Imports are most of such a run's time, and one careless import would bring these back."""
    (tmp_path / "web.yaml").write_text(as_yaml(service()))
    command = [sys.executable, "-X", "importtime", "-m", "moorline", "apply", "-f", tmp_path / "web.yaml"]
    unused = ("aiohttp", "cryptography", "rich", "moorline.upstream.source", "moorline.engine.override.model")
    for outcome in ("created", "unchanged"):
        done = subprocess.run([*command, "--kubeconfig", cluster.kubeconfig], capture_output=True, text=True)
        imported = {line.split()[-1] for line in done.stderr.splitlines()}
        assert done.stdout == f"service/web {outcome}\n" and "moorline.kube.client" in imported
        assert imported.isdisjoint(unused), imported.intersection(unused)


def test_a_stateful_set_is_not_passed_off_as_applied(cluster):
    workload = {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "db"}, "spec": {"replicas": 2}}
    assert cluster.apply(service(), workload).ok().err == "skipped 1 object of other kinds: 1 StatefulSet\n"
