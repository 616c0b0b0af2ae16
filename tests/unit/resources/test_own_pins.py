"""Moorline's own plans for a Service that overrides pin."""

import pytest

import moorline
from moorline.engine.compose.merge import compose
from moorline.engine.override.managed_fields import read_records
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.planner import make_plan
from moorline.engine.service.fields import FIELDS, TYPE
from moorline.engine.service.normalize import reset_to_defaults
from moorline.engine.service.ports import with_defaults
from moorline.manifest.documents import Document
from moorline.meta.kinds import SERVICE_OVERRIDE
from moorline.meta.paths import clone
from moorline.resources.catalog import Catalog
from moorline.resources.override.own_pins import OwnPins
from moorline.resources.restrictions import undeclared_restrictions
from tests.support.manifests import CLEANUP_FINALIZER, service
from tests.support.operator import resource

PIN = "ServiceOverride/pin"
WEB = [{"name": "web", "port": 80}]
PRIVATE = {"type": "LoadBalancer", "loadBalancerSourceRanges": ["10.0.0.0/8"]}


def pins(metadata=None, target=None, **spec):
    template = {"spec": spec, **({"metadata": metadata} if metadata else {})}
    body = resource(
        "ServiceOverride", "pin", {"namespace": "default"}, target=target or {"name": "web"}, template=template
    )
    catalog = Catalog()
    catalog.add(SERVICE_OVERRIDE, Document(body, "pin.yaml"))
    return OwnPins(catalog)


def plan(manifest, live, overrides, **options):
    return make_plan(compose(manifest), live, PlanOptions(pins=overrides, **options))


def created(manifest, overrides):
    """With what the server adds."""
    live = clone(plan(manifest, None, overrides).request.body)
    reset_to_defaults(live, FIELDS)
    live["spec"] |= {"clusterIP": "10.0.0.9", "clusterIPs": ["10.0.0.9"], "ipFamilies": ["IPv4"]}
    on_nodes = live["spec"]["type"] != "ClusterIP"
    live["spec"]["ports"] = [
        ({"nodePort": number} if on_nodes else {}) | with_defaults(port)
        for number, port in enumerate(live["spec"]["ports"], 31000)
    ]
    return live


def owners_values(request):
    return {path: pin.original for path, pin in read_records(request.body)[PIN].pins.items()}


@pytest.mark.parametrize(
    ("own", "pinned"),
    [
        ({"type": "ClusterIP"}, {"type": "NodePort"}),
        ({}, PRIVATE | {"externalTrafficPolicy": "Local"}),
        (PRIVATE | {"ports": [{"name": "web", "port": 80, "nodePort": 30080}]}, {"type": "ClusterIP"}),
        (PRIVATE, {"loadBalancerSourceRanges": None}),
        ({}, {"ports": [{"name": "web", "port": 8080}]}),
        ({}, {"ports": [{"name": "http", "port": 80}]}),
        ({}, {"ports": [{"name": "web", "targetPort": 8080}, {"name": "extra", "port": 81}]}),
        ({"ports": [*WEB, {"name": "admin", "port": 81}]}, {"ports": [{"name": "admin", "$patch": "delete"}]}),
        (
            {"type": "NodePort", "ports": [WEB[0] | {"nodePort": 30080}]},
            {"ports": [{"name": "web", "nodePort": 30081}]},
        ),
        ({"clusterIP": "10.0.0.8"}, {"clusterIP": "10.0.0.9"}),
        ({"publishNotReadyAddresses": False}, {"publishNotReadyAddresses": True, "selector": {"app": "b"}}),
    ],
)
def test_a_pinned_field_is_no_difference_and_names_its_override(own, pinned):
    manifest, overrides = service(**{"ports": WEB} | own), pins(**pinned)
    live = created(manifest, overrides)
    for again in (plan(manifest, live, overrides, allow_replace=True), moorline.plan(manifest, live)):
        assert (again.action, again.changes, again.risks) == ("unchanged", (), ())
        assert {each["override"] for each in again.to_json()["pinned"]} == {PIN}


def test_a_pinned_port_number_leaves_the_target_port_where_it_was():
    live = created(service(ports=WEB), pins(ports=[{"name": "web", "port": 8080}]))
    assert [(port["port"], port["targetPort"]) for port in live["spec"]["ports"]] == [(8080, 80)]


@pytest.mark.parametrize("declared", ["LoadBalancer", "NodePort"])
def test_a_new_declared_value_under_a_pin_is_recorded_even_if_it_is_the_pinned_one(declared):
    overrides = pins(type="NodePort")
    update = plan(service(type=declared), created(service(type="ClusterIP"), overrides), overrides)
    assert (update.action, update.differs) == ("update", False)
    assert owners_values(update.request) == {TYPE: declared}


def test_dropping_a_declared_value_under_a_pin_that_equals_the_default_is_recorded():
    overrides = pins(type="ClusterIP")
    update = plan(service(), created(service(type="LoadBalancer"), overrides), overrides)
    assert owners_values(update.request)[TYPE] == "ClusterIP"


def test_what_a_pin_had_allowed_goes_when_a_new_type_rules_the_pin_out():
    overrides = pins(externalTrafficPolicy="Local")
    live = created(service(type="LoadBalancer"), overrides)
    live["spec"]["healthCheckNodePort"] = 30400
    assert "healthCheckNodePort" not in plan(service(), live, overrides).intent.service["spec"]


def test_source_ranges_that_were_dropped_with_a_pinned_type_stay_until_that_type_is_declared_without_them():
    overrides = pins(type="LoadBalancer")
    live = created(service(**PRIVATE), overrides)
    closing = plan(service(), live, overrides)
    assert closing.changes == ()
    live["metadata"] |= closing.request.body["metadata"]
    assert plan(service(), live, overrides).action == "unchanged"
    assert [risk.code for risk in plan(service(type="LoadBalancer"), live, overrides).risks] == ["widens-access"]


def test_a_record_whose_override_has_gone_pins_nothing_unless_that_cannot_be_known():
    manifest = service(type="ClusterIP")
    live = created(manifest, pins(type="NodePort"))
    assert plan(manifest, live, OwnPins(Catalog())).intent.service["spec"]["type"] == "ClusterIP"
    assert plan(manifest, live, OwnPins(Catalog(), is_complete=False)).action == "unchanged"


def test_a_write_that_drops_the_selecting_label_is_not_pinned():
    overrides = pins(target={"matchLabels": {"tier": "db"}}, type="NodePort")
    live = created(service(metadata={"labels": {"tier": "db"}}, type="ClusterIP"), overrides)
    assert plan(service(type="ClusterIP"), live, overrides).intent.service["spec"]["type"] == "ClusterIP"


@pytest.mark.parametrize("change", [{"clusterIP": "10.0.0.77"}, {"clusterIP": "None", "type": "ClusterIP"}])
def test_a_replacement_that_would_lift_a_pin_is_refused(change):
    overrides = pins(type="NodePort")
    refused = plan(service(**change), created(service(), overrides), overrides, allow_replace=True)
    assert refused.action == "refused" and f"{PIN} pins spec.type" in refused.reason


def test_a_replacement_goes_ahead_under_pins_that_it_leaves_alone():
    overrides = pins({"labels": {"team": "a"}}, sessionAffinity="ClientIP")
    begun = plan(service(clusterIP="10.0.0.77"), created(service(), overrides), overrides, allow_replace=True)
    assert (begun.action, begun.intent.service["spec"]["clusterIP"]) == ("replace", "10.0.0.77")


def test_an_annotation_waits_for_no_cleanup_while_a_pin_keeps_the_load_balancer():
    key, overrides = "service.beta.kubernetes.io/aws-load-balancer-name", pins(type="LoadBalancer")
    live = created(service(metadata={"annotations": {key: "a"}}, type="ClusterIP"), overrides)
    live["metadata"]["finalizers"] = [CLEANUP_FINALIZER]
    update = plan(service(type="ClusterIP"), live, overrides)
    assert ([change.op for change in update.changes], update.pending) == (["remove"], ())


def test_earlier_allocations_come_back_under_a_pinned_type():
    before = {"clusterIPs": ["10.0.0.5"], "ports": [WEB[0] | {"nodePort": 30500}]}
    request = plan(service(ports=WEB), None, pins(type="NodePort"), previous_spec=before).request
    assert (request.body["spec"]["clusterIP"], request.body["spec"]["ports"][0]["nodePort"]) == ("10.0.0.5", 30500)


def test_a_rename_does_not_lift_a_restriction_that_a_pin_laid_over_a_declared_one():
    manifest = service(**PRIVATE | {"loadBalancerSourceRanges": ["0.0.0.0/0"]})
    old = created(manifest, pins(**PRIVATE))
    assert undeclared_restrictions(old, compose(manifest), ()) == ["spec.loadBalancerSourceRanges"]


def test_a_rename_is_not_held_back_by_a_restriction_that_the_new_name_gets_too():
    old = created(service(type="LoadBalancer"), pins(**PRIVATE))
    successor = compose(service("new", type="LoadBalancer"))
    assert undeclared_restrictions(old, successor, (), pins(target={"name": "new"}, **PRIVATE)) == []
    assert undeclared_restrictions(old, successor, (), pins(**PRIVATE)) == ["spec.loadBalancerSourceRanges"]


def test_pinned_external_ips_are_left_to_the_operator_and_kept_once_on_record():
    overrides = pins(externalIPs=["192.0.2.7"], **PRIVATE)
    spec = created(service(), overrides)["spec"]
    assert "externalIPs" not in spec and spec["loadBalancerSourceRanges"] == ["10.0.0.0/8"]
    accepted = created(service(), OwnPins(overrides.objects, is_operator=True))
    assert accepted["spec"]["externalIPs"] and plan(service(), accepted, overrides).action == "unchanged"
