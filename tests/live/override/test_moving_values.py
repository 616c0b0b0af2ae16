"""A value that one `apply` moves between a Service and an override is there in every version of the Service."""

import pytest

from moorline.engine.override.managed_fields import read_records
from tests.support.manifests import at, service
from tests.support.moving_values import (
    by_profile,
    by_profile_alone,
    by_target,
    lacking,
    managed,
    override,
    owner,
    plain,
    start,
    template,
    versions_since,
)
from tests.support.operator import API, resource
from tests.support.overrides import remove_overrides
from tests.support.waiting import eventually

REFUSED_PORTS = [{"name": "web", "port": 80, "nodePort": 99}]
pytestmark = pytest.mark.usefixtures("webhook_operator")


@pytest.fixture(autouse=True)
def _clean_up(cluster):
    yield
    cluster.delete("", "managedservices", API)
    remove_overrides(cluster)


@pytest.mark.parametrize(
    ("file", "before", "after"),
    [
        (plain, ["ranges"], ["internal"]),
        (plain, ["affinity"], ["note"]),
        (by_profile, ["type", "ranges"], ["ranges", "internal"]),
        (by_profile_alone, ["note"], ["ranges"]),
        (by_target, ["ranges"], []),
        (managed, ["ranges", "note"], ["note"]),
        (managed, ["note"], ["ranges", "note"]),
        (managed, ["ranges"], ["internal"]),
    ],
)
def test_no_version_lacks_a_value_that_moves(cluster, file, before, after):
    live = start(cluster, file(before, cluster))
    cluster.apply(*file(after, cluster), flags=["--wait", "--timeout=20s"]).ok()
    versions = versions_since(cluster, live)
    history = "\n".join(f"lacks {lacking(each)}, with {read_records(each)}" for each in (live, *versions))
    assert versions and not any(map(lacking, versions)), history
    assert cluster.diff(*file(after, cluster)).ok().out == ""


def test_a_value_stays_if_its_pin_has_ended_and_the_services_write_fails(cluster):
    start(cluster, plain(["type", "ranges"]))
    cluster.apply(owner(["internal"], ports=REFUSED_PORTS), override(["internal"])).ok(2)
    cluster.apply(override(["internal"]), flags=["--wait", "--timeout=20s"]).ok()
    assert lacking(cluster.get()) == []


def test_a_profile_that_ends_a_pin_is_not_stored_when_its_service_fails(cluster):
    start(cluster, by_profile(["ranges"], cluster))
    failed = cluster.apply(owner([], ports=REFUSED_PORTS), *by_profile([], cluster)[1:]).ok(2)
    assert f"serviceprofile/{cluster.namespace}: is not stored, since it ends a pin" in failed.err
    stored = cluster.sandbox.request("GET", f"/apis/{API}/serviceprofiles/{cluster.namespace}")
    assert at(stored, "spec.template.spec.loadBalancerSourceRanges") == ["10.0.0.0/8"]


def test_a_service_keeps_a_value_if_the_override_that_takes_it_cannot_be_stored(cluster):
    live = start(cluster, plain(["note"]))
    user = cluster.as_account(
        "writer", (["services"], ["get", "list", "patch"]), (["serviceoverrides"], ["get", "list"])
    )
    assert "would lack the pins of ServiceOverride/pin" in user.apply(*plain(["note", "ranges"])).ok(2).err
    assert cluster.get() == live


def test_a_load_balancer_whose_pins_end_does_not_outlast_its_source_ranges(cluster):
    live = start(cluster, [service(type="ClusterIP"), override(["type", "ranges"])])
    cluster.apply(service(type="ClusterIP", sessionAffinity="ClientIP"), override(["internal"]), flags=["--wait"]).ok()
    specs = [each["spec"] for each in versions_since(cluster, live)]
    assert specs[-1]["type"] == "ClusterIP"
    assert all(spec["type"] == "ClusterIP" or spec.get("loadBalancerSourceRanges") for spec in specs)


def test_an_override_that_ends_a_pin_is_not_stored_when_its_managed_service_is_refused(cluster, deny, monkeypatch):
    monkeypatch.setattr("moorline.workflows.ended_pins._OPERATOR_SECONDS", 0.3)
    start(cluster, managed(["ranges", "note"], cluster))
    refused, ending = managed(["note"], cluster)
    sample = refused | {"metadata": {"name": "sample"}}
    deny("has(object.spec.template.spec.loadBalancerSourceRanges)", sample, "managedservices")
    assert "the operator has not written service/web" in cluster.apply(refused, ending).ok(2).err
    assert at(cluster.get("pin", "serviceoverrides", API), "spec.template.spec.loadBalancerSourceRanges")
    assert lacking(cluster.get()) == []


@pytest.mark.parametrize("moving", ["type", "port"])
def test_nor_is_it_when_the_refused_edit_would_have_made_the_pin_needless(cluster, deny, monkeypatch, moving):
    def files(declared, pinned):
        noted = {"metadata": {"annotations": {"note": "a"}}, "spec": pinned}
        return (
            resource("ManagedService", "web", template={"spec": service(**declared)["spec"]}),
            resource("ServiceOverride", "pin", target={"name": "web"}, template=noted),
        )

    extra, exposed = {"name": "extra", "port": 9000}, {"type": "LoadBalancer"}
    pinned, declared = {
        "type": ({"loadBalancerSourceRanges": ["10.0.0.0/8"]}, {"type": "ClusterIP"}),
        "port": ({"ports": [extra]}, exposed | {"ports": [{"name": "web", "port": 80}, extra]}),
    }[moving]
    live, after = start(cluster, files(exposed, pinned)), files(declared, {})
    refused = after[0] | {"metadata": {"name": "web", "annotations": {"refused": "yes"}}}
    deny(
        "has(object.metadata.annotations) && 'refused' in object.metadata.annotations",
        refused | {"metadata": refused["metadata"] | {"name": "sample"}},
        "managedservices",
    )
    with monkeypatch.context() as patched:
        patched.setattr("moorline.workflows.ended_pins._OPERATOR_SECONDS", 0.3)
        assert "the operator has not written service/web" in cluster.apply(refused, after[1]).ok(2).err
    cluster.apply(*after).ok()
    eventually(lambda: cluster.diff(*after).code == 0)
    for spec in (each["spec"] for each in versions_since(cluster, live)):
        assert spec["type"] == "ClusterIP" or spec == live["spec"]


def test_a_rule_keeps_its_pin_when_the_rule_that_takes_it_over_is_not_stored(cluster, deny):
    def rule(name, names):
        here = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": cluster.namespace}}}
        return resource("ClusterServiceOverride", name, target=here, template=template(names))

    balancer = resource("ManagedService", "web", template={"spec": service(type="LoadBalancer")["spec"]})
    start(cluster, [balancer, rule("a", ["ranges", "note"])])
    refused = rule("b", ["ranges"])
    deny("object.metadata.name == 'b'", refused, "clusterserviceoverrides")
    assert "another rule of the input was not stored" in cluster.apply(balancer, rule("a", ["note"]), refused).ok(2).err
    assert "ranges" not in lacking(cluster.get())


def test_the_end_of_a_pin_does_not_wait_for_a_type_that_is_ceded(cluster):
    def files(pinned):
        declared = service(type="ClusterIP", **({} if pinned else {"sessionAffinity": "ClientIP"}))["spec"]
        body = resource("ManagedService", "web", template={"spec": declared}, cede=["spec.type"])
        return body, override(["note", *pinned])

    cluster.apply(*files(["affinity"]), flags=["--wait"]).ok()
    cluster.edit({"spec": {"type": "NodePort"}})
    cluster.apply(*files([]), flags=["--wait"]).ok()
    assert at(cluster.get(), "spec.sessionAffinity") == "ClientIP"
