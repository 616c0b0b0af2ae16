"""What the commands and the library make of overrides by themselves, with no operator running."""

import pytest

import moorline
from moorline.engine.override.managed_fields import read_records
from tests.support.cli import moorline as run
from tests.support.deployers import deploy
from tests.support.manifests import as_yaml, at, service
from tests.support.operator import API, install, resource

PRIVATE = {"type": "LoadBalancer", "loadBalancerSourceRanges": ["10.0.0.0/8"]}
PINNED_TYPE = [{"path": "spec.type", "override": "ServiceOverride/pin"}]


@pytest.fixture(scope="module", autouse=True)
def _crds(moorline_sandbox):
    install(moorline_sandbox)


@pytest.fixture(autouse=True)
def _leave_no_override_behind(cluster):
    yield
    cluster.delete("", "serviceoverrides", API)


def override(**spec):
    return resource("ServiceOverride", "pin", target={"name": "web"}, template={"spec": spec})


def test_a_create_is_what_render_prints_and_diff_shows_it_once(cluster):
    file = service(type="LoadBalancer"), override(**PRIVATE)
    diff = cluster.diff(*file, flags=["-o", "json"]).ok(1)
    [entry] = diff.json["services"]
    assert (entry["action"], entry["risks"]) == ("create", []) and "waits" not in diff.err
    assert [each["path"] for each in entry["pinned"]] == ["spec.loadBalancerSourceRanges"]

    mark = cluster.sandbox.mark()
    assert cluster.apply(*file).ok().out == "service/web created\nserviceoverride/pin created\n"
    assert [each["objectRef"]["resource"] for each in cluster.writes(mark)] == ["serviceoverrides", "services"]
    [rendered] = run("render", "-f", "-", "-o", "json", stdin=as_yaml(*file)).ok().json["items"]
    assert all(cluster.get()["spec"][key] == value for key, value in rendered["spec"].items() if key != "ports")
    cluster.assert_at_rest(*file)


def test_an_unchanged_service_with_no_pins_costs_no_look_at_the_overrides(cluster):
    cluster.apply(service()).ok()
    mark = cluster.sandbox.mark()
    cluster.assert_at_rest(service())
    ours = [each for each in cluster.sandbox.requests(mark) if each["userAgent"].startswith("moorline")]
    assert {at(each, "objectRef.resource") for each in ours} & {"services", "serviceoverrides"} == {"services"}


def test_the_library_and_a_user_who_may_not_read_overrides_go_by_the_record(cluster):
    manifest = service(type="ClusterIP")
    cluster.apply(manifest, override(type="NodePort")).ok()
    user = cluster.as_account("writer", (["services"], ["get", "create", "patch"]))
    [entry] = user.diff(manifest, flags=["-o", "json"]).ok().json["services"]
    assert entry["pinned"] == PINNED_TYPE
    assert user.apply(service("other")).ok().out == "service/other created\n"
    where = {"namespace": cluster.namespace, "kubeconfig": user.kubeconfig}
    assert moorline.ensure(manifest, **where).outcome == "unchanged"
    changed = moorline.ensure(service(type="ClusterIP", sessionAffinity="ClientIP"), **where)
    assert (changed.outcome, changed.service["spec"]["type"]) == ("configured", "NodePort")

    cluster.delete("pin", "serviceoverrides", API)
    assert '"NodePort" -> "ClusterIP"' in cluster.diff(manifest).ok(1).out


@pytest.mark.parametrize("path", ["spec.trafficDistribution", "spec.ports[web].nodePort"])
def test_a_create_goes_without_only_the_pin_that_the_server_refuses(cluster, path):
    taken = at(cluster.create(service("holder", type="NodePort")), "spec.ports[web].nodePort")
    bad = (
        {"ports": [{"name": "web", "nodePort": taken}]} if "ports" in path else {"trafficDistribution": "PreferClosed"}
    )
    file = service(), override(**PRIVATE, **bad)
    assert f"is created without what ServiceOverride/pin pins on {path}, since" in cluster.apply(*file).ok().err
    assert at(cluster.get(), "spec.loadBalancerSourceRanges") == ["10.0.0.0/8"]
    assert cluster.apply(service(sessionAffinity="ClientIP")).ok().out == "service/web configured\n"


def test_applying_a_copy_of_a_pinned_service_leaves_the_declared_value_on_record(cluster):
    cluster.apply(service(type="ClusterIP"), override(type="NodePort")).ok()
    records = read_records(cluster.get())
    cluster.apply(cluster.get()).ok()
    moorline.ensure(cluster.get(), kubeconfig=cluster.kubeconfig)
    assert read_records(cluster.get()) == records != {}


def test_a_pin_that_a_new_service_rules_out_is_an_error_in_diff_and_does_not_stop_apply(cluster):
    file = service(clusterIP="None"), override(type="NodePort")
    assert "a headless Service cannot be a NodePort" in cluster.diff(*file).ok(2).err
    assert "is created without a pin of ServiceOverride/pin" in cluster.apply(*file).ok().err


def test_a_replacement_is_refused_only_if_a_pin_is_in_its_way(cluster):
    cluster.apply(service(), override(type="NodePort")).ok()
    before = cluster.get()
    refused = cluster.apply(service(type="ClusterIP", clusterIP="None"), flags=["--allow-replace"]).ok(2)
    assert "ServiceOverride/pin pins spec.type" in refused.err and cluster.get() == before

    cluster.delete()
    cluster.apply(service(), override(sessionAffinity="ClientIP")).ok()
    headless = service(clusterIP="None")
    assert cluster.apply(headless, flags=["--allow-replace"]).ok().out == "service/web replaced\n"
    assert at(cluster.get(), "spec.sessionAffinity") == "ClientIP"
    cluster.assert_at_rest(headless)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"type": "NodePort", "ports": [{"name": "web", "nodePort": 3150}]}, "pins node port 3150, which the server"),
        ({"externalIPs": ["192.0.2.1"]}, "unless it runs with --allow-external-ips"),
    ],
)
def test_pins_that_depend_on_a_flag_get_a_warning(cluster, spec, words):
    assert words in cluster.diff(override(**spec)).ok(1).err
    assert words in cluster.apply(override(**spec), flags=["--dry-run"]).ok().err


def test_an_update_that_makes_room_for_a_bad_pin_goes_without_it(cluster):
    alias = service(type="ExternalName", externalName="db.example.com")
    cluster.apply(alias, override(sessionAffinity="ClientIP", ipFamilyPolicy="RequireDualStack")).ok()
    assert "is written without what ServiceOverride/pin pins on spec.ipFam" in cluster.apply(service()).ok().err
    assert at(cluster.get(), "spec.sessionAffinity") == "ClientIP"


@pytest.mark.parametrize("has_target", [True, False])
def test_a_server_dry_run_tries_the_pins_themselves(cluster, has_target):
    if has_target:
        cluster.create(service())
    flags, bad = ["--dry-run=server"], override(trafficDistribution="PreferClosed")
    assert cluster.apply(override(type="NodePort"), flags=flags).ok().err == ""
    refused = cluster.apply(bad, flags=flags).ok(2)
    assert "serviceoverride/pin" in refused.err and "spec.trafficDistribution" in refused.err
    user = cluster.as_account(
        "pinner", (["serviceoverrides"], ["create", "get", "list"]), (["services"], ["get", "list"])
    )
    assert "its pins were not checked" in user.apply(bad, flags=flags).ok().err
    assert [at(each, "spec.type") for each in cluster.list()] == ["ClusterIP"] * has_target


def named(name, target=None, **fields):
    return resource("ServiceOverride", name, target=target or {"name": "web"}, **fields)


def written(cluster, mark):
    return [each["objectRef"]["resource"] for each in cluster.writes(mark)]


def test_an_update_carries_the_pins_of_an_override_that_is_stored_before_it(cluster):
    cluster.create(service())
    cluster.apply(service()).ok()
    managers = {each["manager"] for each in at(cluster.get(), "metadata.managedFields")}
    file = service(type="LoadBalancer"), override(loadBalancerSourceRanges=["10.0.0.0/8"])
    cluster.apply(*file, flags=["--dry-run=server"]).ok()
    mark = cluster.sandbox.mark()
    cluster.apply(*file).ok()
    assert written(cluster, mark) == ["serviceoverrides", "services"]
    assert at(cluster.get(), "spec.loadBalancerSourceRanges") == ["10.0.0.0/8"]
    assert managers < {each["manager"] for each in at(cluster.get(), "metadata.managedFields")}


def test_ranges_that_move_from_an_override_to_the_service_are_declared_before_the_pin_ends(cluster):
    cluster.apply(service(type="LoadBalancer"), override(**PRIVATE)).ok()
    file, mark = (service(**PRIVATE), override(sessionAffinity="None")), cluster.sandbox.mark()
    diff = cluster.diff(*file).ok(1)
    assert "widens-access" not in diff.out and "already as declared" not in diff.err
    cluster.apply(*file).ok()
    assert written(cluster, mark) == ["services", "serviceoverrides"]


def test_a_label_that_brings_a_service_under_an_override_shows_the_pins_and_their_risk(cluster):
    cluster.apply(service(), named("pin", {"matchLabels": {"tier": "db"}}, template={"spec": {"type": "LoadBalancer"}}))
    labelled = service(metadata={"labels": {"tier": "db"}})
    assert "[widens-access]" in cluster.diff(labelled).ok(1).out
    assert "widens access" in cluster.apply(labelled).ok().err


def test_a_tools_write_and_the_operators_step_after_it_are_one_entry(cluster):
    assert deploy(cluster, "kustomize-controller", service()) is None
    diff = cluster.diff(service(type="LoadBalancer"), override(loadBalancerSourceRanges=["10.0.0.0/8"])).ok(1)
    assert "service/web: update (by Flux, then by the operator, for ServiceOverride/pin)" in diff.out
    assert "+ spec.loadBalancerSourceRanges" in diff.out and diff.out.count("service/web") == 1


@pytest.mark.parametrize("exists", [False, True])
def test_a_refusal_that_names_no_field_costs_only_the_override_that_caused_it(cluster, deny, exists):
    cost = {"labels": {"cost": "a"}}
    deny("has(object.metadata.labels) && 'cost' in object.metadata.labels", service("sample", metadata=cost))
    if exists:
        cluster.apply(service()).ok()
    ranges = named("b-ranges", template={"spec": {"loadBalancerSourceRanges": ["10.0.0.0/8"]}})
    err = cluster.apply(service(type="LoadBalancer"), named("a-label", template={"metadata": cost}), ranges).ok().err
    assert "without what ServiceOverride/a-label pins" in err and "without what ServiceOverride/b" not in err
    assert ": :" not in err and at(cluster.get(), "spec.loadBalancerSourceRanges") == ["10.0.0.0/8"]


def test_a_service_is_not_written_without_an_override_of_its_input_that_cannot_be_composed(cluster):
    broken = named("pin", profiles=["missing"], template={"spec": PRIVATE})
    for owner in (service(), resource("ManagedService", "web", template={"spec": service()["spec"]})):
        assert "would lack the pins of ServiceOverride/pin" in cluster.apply(owner, broken).ok(2).err
    assert cluster.list() == cluster.list("managedservices", API) == []
    assert "ServiceOverride/pin, which cannot be composed" in cluster.apply(service()).ok().err


@pytest.mark.parametrize("exists", [False, True])
def test_a_server_dry_run_fails_for_a_pin_that_diff_refuses(cluster, exists):
    if exists:
        cluster.apply(service(clusterIP="None")).ok()
    refused = cluster.apply(service(clusterIP="None"), override(type="NodePort"), flags=["--dry-run=server"]).ok(2)
    assert "a headless Service cannot be a NodePort" in refused.err


def test_the_record_of_an_override_that_is_gone_is_named_by_the_library_and_dropped_by_the_next_write(cluster):
    cluster.apply(service(), override(type="NodePort")).ok()
    cluster.delete("pin", "serviceoverrides", API)
    ensured = moorline.ensure(service(), namespace=cluster.namespace, kubeconfig=cluster.kubeconfig)
    for warnings in (ensured.warnings, moorline.plan(service(), cluster.get()).warnings):
        assert any("ServiceOverride/pin" in each for each in warnings)
    cluster.apply(cluster.get()).ok()
    assert read_records(cluster.get())
    cluster.apply(service(sessionAffinity="ClientIP")).ok()
    assert read_records(cluster.get()) == {}


RANGES = {"loadBalancerSourceRanges": ["10.0.0.0/8"]}


def edge_file(declared, pinned, labels=None, extra=()):
    edge, template = {"labels": {"role": "edge"}}, {"spec": pinned, "metadata": {"labels": labels or {}}}
    services = [service(metadata=edge, type="LoadBalancer", **declared), *(service(n, metadata=edge) for n in extra)]
    return [*services, resource("ServiceOverride", "pin", target={"matchLabels": edge["labels"]}, template=template)]


@pytest.mark.parametrize(
    ("before", "after", "first"),
    [
        (edge_file(RANGES, {}, {"a": "1"}), edge_file({}, RANGES), "serviceoverrides"),
        (edge_file({}, RANGES), edge_file(RANGES, {}, {"a": "1"}, ["new"]), "services"),
    ],
    ids=["to the override", "to the Service"],
)
def test_ranges_that_move_are_stored_in_their_new_place_first(cluster, before, after, first):
    cluster.apply(*before).ok()
    mark = cluster.sandbox.mark()
    cluster.apply(*after).ok()
    assert at(cluster.writes(mark)[0], "objectRef.resource") == first
    assert cluster.get()["spec"]["loadBalancerSourceRanges"] == RANGES["loadBalancerSourceRanges"]


def test_an_edit_that_ends_a_pin_is_not_stored_when_its_service_fails(cluster):
    cluster.apply(*edge_file({}, RANGES)).ok()
    refused = RANGES | {"ports": [{"name": "web", "port": 80, "nodePort": 99}]}
    assert "is not stored, since it ends a pin" in cluster.apply(*edge_file(refused, {})).ok(2).err
    assert cluster.get("pin", "serviceoverrides", API)["spec"]["template"]["spec"] == RANGES


def test_a_mistyped_port_does_not_expose_the_service_on_a_random_node_port(cluster):
    cluster.create(service())
    mistyped, mark = override(type="NodePort", ports=[{"name": "wbe", "nodePort": 30079}]), cluster.sandbox.mark()
    refused = cluster.apply(mistyped, service("other")).ok(2).err
    assert "spec.ports[wbe] matches no port" in refused and "service/web would have become a NodePort" in refused
    assert cluster.writes(mark) == []
    # The same input may give the Service that port.
    assert cluster.apply(service(ports=[{"name": "wbe", "port": 80}]), mistyped).ok().err.count("warning") == 0


@pytest.mark.parametrize(
    ("name", "pins", "warning"),
    [
        ("web", {"ports": [{"name": "wbe", "targetPort": 81}]}, "spec.ports[wbe] matches no port"),
        ("wbe", {"type": "NodePort"}, "has no Service named wbe"),
    ],
)
def test_apply_warns_once_of_a_pin_that_would_not_hold(cluster, name, pins, warning):
    cluster.create(service())
    file = resource("ServiceOverride", "pin", target={"name": name}, template={"spec": pins})
    first = cluster.apply(file).ok()
    assert first.out == "serviceoverride/pin created\n" and first.err.count(warning) == 1
    assert cluster.apply(file).ok().err == ""


MISTYPED = {"type": "NodePort", "ports": [{"name": "wbe", "nodePort": 30079}]}


@pytest.mark.parametrize("writer", [service(), resource("ManagedService", "web", template={"spec": service()["spec"]})])
def test_nor_does_a_mistyped_port_expose_a_new_service(cluster, writer):
    mark = cluster.sandbox.mark()
    assert "would have become a NodePort" in cluster.apply(writer, override(**MISTYPED)).ok(2).err
    assert cluster.writes(mark) == []


def test_nor_does_one_in_a_profile(cluster):
    def profile(spec):
        return resource("ServiceProfile", cluster.namespace, template={"spec": spec})

    cluster.create(service())
    pin = resource("ServiceOverride", "pin", target={"name": "web"}, profiles=[cluster.namespace])
    cluster.apply(profile({"sessionAffinity": "ClientIP"}), pin).ok()
    assert "would have become a NodePort" in cluster.apply(profile(MISTYPED)).ok(2).err


def test_a_port_that_one_of_several_targets_lacks_is_only_a_warning(cluster):
    for name in ("web", "db"):
        cluster.create(service(name, metadata={"labels": {"a": "b"}}, ports=[{"name": name, "port": 80}]))
    pins = {"spec": {"type": "NodePort", "ports": [{"name": "web", "appProtocol": "http"}]}}
    ran = cluster.apply(resource("ServiceOverride", "pin", target={"matchLabels": {"a": "b"}}, template=pins)).ok()
    assert "service/db: spec.ports[web] matches no port" in ran.err


def test_a_pin_that_a_new_service_lacks_is_reported_once(cluster):
    ran = cluster.apply(service(), override(loadBalancerSourceRanges=["10.0.0.0/8"])).ok()
    assert ran.err.count("needs type LoadBalancer") == 1
