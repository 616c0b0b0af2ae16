"""A Service is written just after its override, and the operator's watch may not have that edit yet."""

import asyncio
import json
from contextlib import contextmanager

import pytest

from moorline.engine.service.record import RECORD_ANNOTATION
from tests.support.faults.proxy import Proxy, refusal
from tests.support.manifests import service
from tests.support.moving_values import by_profile, by_profile_alone, lacking, managed, plain, start, versions_since
from tests.support.operator import API, HOME, Resource, free_port, install, resource, running, template
from tests.support.overrides import CONFIGURATION, remove_overrides
from tests.support.waiting import eventually

RANGES = "loadBalancerSourceRanges"
SCHEME = "networking.gke.io/load-balancer-type"
NOTE = {"annotations": {"note": "a"}}


@pytest.fixture(scope="module")
def proxy(moorline_sandbox, tmp_path_factory):
    """Between the API server and an operator with its webhook."""
    folder, config = tmp_path_factory.mktemp("operator"), json.loads(install(moorline_sandbox).read_text())
    flags = "--lease-namespace", HOME, "--webhook-url", f"https://127.0.0.1:{free_port()}"
    with Proxy(moorline_sandbox) as proxy:
        config["clusters"][0]["cluster"]["server"] = proxy.url
        (folder / "kubeconfig").write_text(json.dumps(config))
        with running(folder / "kubeconfig", folder, *flags):
            yield proxy
            eventually(lambda: "webhooks" not in moorline_sandbox.request("GET", CONFIGURATION))


@pytest.fixture(autouse=True)
def _clean_up(cluster, proxy):
    yield
    cluster.delete("", "managedservices", API)
    remove_overrides(cluster)


@contextmanager
def lagging(proxy):
    proxy.silence_watches("serviceoverrides", "serviceprofiles")
    try:
        yield
    finally:
        proxy.rule = None
        proxy.cut_watches()


@pytest.mark.parametrize(
    ("file", "before", "after"),
    [
        (plain, ["note"], ["ranges"]),
        (by_profile, ["type", "ranges"], ["ranges", "internal"]),
        (by_profile_alone, ["note"], ["ranges"]),
        (managed, ["note"], ["note", "ranges"]),
    ],
)
def test_no_version_lacks_a_value_that_moves_to_an_override(cluster, proxy, file, before, after):
    live = start(cluster, file(before, cluster))
    declared = live["metadata"]["annotations"][RECORD_ANNOTATION]
    with lagging(proxy):
        cluster.apply(*file(after, cluster)).ok()
        eventually(lambda: cluster.get()["metadata"]["annotations"][RECORD_ANNOTATION] != declared)
    cluster.apply(*file(after, cluster), flags=["--wait", "--timeout=20s"]).ok()
    assert {name for each in versions_since(cluster, live) for name in lacking(each)} == set()


@pytest.mark.parametrize("file", [plain, by_profile, managed])
def test_a_new_service_has_the_pins_that_its_override_has_just_gained(cluster, proxy, file):
    start(cluster, file(["note"], cluster))
    cluster.delete("", "managedservices", API)
    cluster.delete()
    with lagging(proxy):
        cluster.apply(*file(["note", "ranges"], cluster)).ok()
        assert lacking(eventually(cluster.get)) == []


def test_a_write_that_brings_a_pin_waits_while_its_override_cannot_be_read(cluster, proxy):
    live, refused = start(cluster, plain(["note"])), []

    async def refuse_one_read(call):
        if call.resource == "serviceoverrides" and call.is_list and not refused:
            refused.append(call)
            await asyncio.sleep(2)  # Longer than the webhook waits.
        return

    with lagging(proxy):
        proxy.rule = refuse_one_read
        cluster.apply(*plain(["note", "ranges"])).ok()
        assert refused and not any(map(lacking, versions_since(cluster, live)))


def as_managed_service(metadata=None, **spec):
    return resource("ManagedService", "web", template=template(metadata, **spec))


def pinning(metadata=None, name="web", **spec):
    pins = {"spec": {"sessionAffinity": "ClientIP", **spec}}
    return resource("ServiceOverride", "pin", metadata, target={"name": name}, template=pins)


@pytest.mark.parametrize("writer", [service, as_managed_service])
@pytest.mark.parametrize("before", [{}, {"type": "LoadBalancer", RANGES: ["10.0.0.0/8"]}], ids=["exposed", "narrowed"])
def test_a_load_balancer_is_never_without_the_ranges_that_its_override_has_just_gained(cluster, proxy, writer, before):
    cluster.apply(writer(**before), pinning()).ok()
    eventually(lambda: cluster.get("pin", "serviceoverrides", API)["status"]["lastGood"] and cluster.get())
    live = cluster.get()
    with lagging(proxy):
        cluster.apply(writer(type="LoadBalancer"), pinning(**{RANGES: ["10.1.0.0/16"]})).ok()
        eventually(lambda: cluster.get()["spec"][RANGES] == ["10.1.0.0/16"])
    specs = [each["spec"] for each in versions_since(cluster, live)]
    assert all(spec.get(RANGES) for spec in specs if spec["type"] == "LoadBalancer")


def test_the_operators_write_brings_no_exposing_type_without_its_node_port(cluster, proxy):
    taken = cluster.create(service("other", type="NodePort"))["spec"]["ports"][0]["nodePort"]
    cluster.apply(as_managed_service(metadata=NOTE), flags=["--wait"]).ok()
    live, exposing = cluster.get(), pinning(type="NodePort", ports=[{"name": "web", "nodePort": taken}])
    with lagging(proxy):
        cluster.apply(as_managed_service(), exposing).ok()
        eventually(lambda: "note" not in cluster.get()["metadata"]["annotations"])
    eventually(lambda: "Rejected" in str(cluster.get("pin", "serviceoverrides", API)["status"]["conditions"]))
    assert {each["spec"]["type"] for each in versions_since(cluster, live)} == {"ClusterIP"}


def test_the_operators_write_brings_no_exposing_type_that_nobody_would_take_out_again(cluster, proxy):
    cluster.apply(as_managed_service(NOTE), flags=["--wait"]).ok()
    cluster.apply(pinning({"labels": {"moorline.dev/shard": "absent"}}, type="LoadBalancer")).ok()
    cluster.apply(as_managed_service(), flags=["--wait", "--timeout=20s"]).ok()
    assert cluster.get()["spec"]["type"] == "ClusterIP"


def test_only_its_own_overrides_profiles_are_read_and_a_bad_one_holds_nothing_up(cluster, proxy):
    asked = []

    async def refuse_profiles(call):
        if call.resource == "serviceprofiles" and "fieldSelector" in call.query:
            asked.append(call.query["fieldSelector"])
            return refusal(403, "Forbidden")
        return None

    for name, target, profile in (("a", "other", "theirs"), ("b", "web", "not,valid"), ("c", "web", "ours")):
        Resource(cluster, "ServiceOverride", name, target={"name": target}, profiles=[profile])
    with lagging(proxy):
        proxy.rule = refuse_profiles
        Resource(cluster, "ManagedService", "web", template=template(type="NodePort")).ready()
    assert set(asked) == {"metadata.name=ours"}


def test_ranges_that_move_to_a_new_override_stay_while_the_old_one_gains_a_pin(cluster, proxy):
    private = {RANGES: ["10.0.0.0/8"]}
    live = start(cluster, [service(type="LoadBalancer", metadata=NOTE), pinning(**private)])
    edited = resource("ServiceOverride", "pin", target={"name": "web"}, template={"metadata": NOTE})
    new = resource("ServiceOverride", "guard", target={"name": "web"}, template={"spec": private})
    with lagging(proxy):
        cluster.apply(service(type="LoadBalancer"), edited, new).ok()
    cluster.apply(edited, new, flags=["--wait", "--timeout=20s"]).ok()
    assert all(each["spec"].get(RANGES) for each in versions_since(cluster, live))


@pytest.mark.parametrize("writer", [service, as_managed_service])
def test_an_edit_that_the_server_rejects_does_not_cost_the_load_balancer(cluster, proxy, writer):
    taken = cluster.create(service("holder", type="NodePort"))["spec"]["ports"][0]["nodePort"]
    live = start(cluster, [writer(metadata=NOTE), pinning(type="LoadBalancer", **{RANGES: ["10.0.0.0/8"]})])
    with lagging(proxy):
        cluster.apply(writer(), pinning(type="NodePort", ports=[{"name": "web", "nodePort": taken}])).ok()
        eventually(lambda: "note" not in cluster.get()["metadata"]["annotations"])
    eventually(lambda: "Rejected" in str(cluster.get("pin", "serviceoverrides", API)["status"]["conditions"]))
    assert {each["spec"]["type"] for each in versions_since(cluster, live)} == {"LoadBalancer"}


def test_a_type_that_moves_from_a_managed_service_to_an_override_keeps_the_load_balancer(cluster, proxy):
    live = start(cluster, [as_managed_service(NOTE, type="LoadBalancer"), pinning()])
    with lagging(proxy):
        cluster.apply(as_managed_service(), pinning(type="LoadBalancer")).ok()
        eventually(lambda: "note" not in cluster.get()["metadata"]["annotations"])
    assert {each["spec"]["type"] for each in versions_since(cluster, live)} == {"LoadBalancer"}


def test_renumbering_a_pinned_port_together_with_its_service_leaks_no_node_port(cluster, proxy):
    def files(number):
        """With each number, one more annotation moves from the Service to the override."""
        own, pinned = ({f"note-{n}": "a" for n in each} for each in (range(number, 30064), range(30060, number)))
        pins = {"metadata": {"annotations": pinned}, "spec": {"ports": [{"name": "b", "port": 90, "nodePort": number}]}}
        pin = resource("ServiceOverride", "pin", target={"name": "web"}, template=pins)
        return service(type="NodePort", metadata={"annotations": own}), pin

    for number in range(30060, 30064):
        cluster.apply(*files(number), flags=["--wait", "--timeout=20s"]).ok()
        assert cluster.get()["spec"]["ports"][1]["nodePort"] == number


def test_no_service_is_made_for_a_pod_that_a_stale_stateful_set_still_has(cluster, proxy):
    sets, reads = ("statefulsets", "apps/v1"), []
    pods = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "c", "image": "none"}]}}
    spec = {"replicas": 2, "selector": {"matchLabels": {"app": "a"}}, "template": pods, "serviceName": "db"}
    cluster.create({"metadata": {"name": "db"}, "spec": spec}, *sets)
    per_pod = {"perPod": {"statefulSet": "db"}, "template": template()}
    Resource(cluster, "ManagedService", "first", **per_pod).ready()

    async def note_reads(call):
        reads.append(call.path)

    with lagging(proxy):
        proxy.silence_watches("statefulsets")
        proxy.rule = note_reads
        cluster.edit({"spec": {"replicas": 1}}, "db", *sets)
        second = Resource(cluster, "ManagedService", "second", **per_pod)
        eventually(lambda: cluster.get("second-1") or sum(path.endswith("/statefulsets/db") for path in reads) > 1)
    second.ready()
    assert not any(b'"second-1"' in call.body for call in proxy.writes if call.resource == "services")


@pytest.mark.parametrize("holder", ["owner", "override"])
def test_an_edit_that_the_server_rejects_replaces_no_restriction(cluster, proxy, holder):
    def files(note, own, pinned, ports=()):
        def restricting(scheme=None, ranges=None):
            return ({SCHEME: scheme}, {RANGES: [ranges]}) if scheme else ({}, {})

        (own_notes, own_spec), (notes, spec) = restricting(*own), restricting(*pinned)
        pins = {"metadata": {"annotations": notes}, "spec": {"sessionAffinity": "ClientIP", "ports": [*ports], **spec}}
        pin = resource("ServiceOverride", "pin", target={"name": "web"}, template=pins)
        return as_managed_service({"annotations": note | own_notes}, type="LoadBalancer", **own_spec), pin

    taken = cluster.create(service("holder", type="NodePort"))["spec"]["ports"][0]["nodePort"]
    private = "Internal", "10.0.0.0/8"
    own, pinned = (private, ()) if holder == "owner" else ((), private)
    live = start(cluster, files({"note": "a"}, own, pinned))
    with lagging(proxy):
        cluster.apply(*files({}, own, ("External", "0.0.0.0/0"), [{"name": "web", "nodePort": taken}])).ok()
        eventually(lambda: "note" not in cluster.get()["metadata"]["annotations"])
    eventually(lambda: "Rejected" in str(cluster.get("pin", "serviceoverrides", API)["status"]["conditions"]))
    versions = versions_since(cluster, live)
    assert {(each["metadata"]["annotations"][SCHEME], *each["spec"][RANGES]) for each in versions} == {private}
