"""What the webhook makes of an owner's write."""

import base64
import json
from dataclasses import replace

import pytest

from moorline.engine.compose.layer import Layer
from moorline.engine.override.managed_fields import read_records
from moorline.engine.override.model import OverrideOptions
from moorline.engine.override.owner_write import pin_write, recorded_inputs
from moorline.engine.override.record import Pin
from moorline.operator.override.webhook import review
from moorline.operator.override.webhook.create_policy import Create
from moorline.operator.override.webhook.deleted_services import DeletedServices
from moorline.operator.override.webhook.resends import ResendCounter
from moorline.resources.override.last_good import encode_layers
from moorline.resources.override.matching import inputs_for_update, overrides_for
from tests.support.manifests import at, service
from tests.support.stored import KEY, NAMESPACE, lookup, override, stored_service, with_record

TIER = ("metadata", "labels", "tier")
PINNED, RESENT, REWRITTEN = (
    with_record(stored_service(metadata={"labels": {"tier": tier}}), {TIER: Pin(("pinned",), "owner")})
    for tier in ("pinned", "owner", "newer")
)
BY_LABEL = {"matchLabels": {"app": "a"}}


def written(given, stored=PINNED):
    records = read_records(stored)
    return pin_write(given, stored, recorded_inputs(records), records, OverrideOptions())


def response_to(given):
    write = written(given)
    return review.pinned_response({"uid": "1", "object": given}, write.service, write.records, write.overridden)


def patched(response):
    return {each["path"]: each["value"] for each in json.loads(base64.b64decode(response["patch"]))}


def test_an_owners_new_value_goes_on_record_in_the_write_that_pins_it():
    response = response_to(REWRITTEN)
    parts = patched(response)
    assert parts["/metadata/labels"] == {"tier": "pinned"}
    [record] = read_records({"metadata": {"managedFields": parts["/metadata/managedFields"]}}).values()
    assert record.pins == {TIER: Pin(("pinned",), "newer")}
    assert response["warnings"][0].startswith("ServiceOverride/pin overrides metadata.labels[tier];")


def test_a_value_that_is_on_record_changes_nothing_there():
    assert list(patched(response_to(RESENT))) == ["/metadata/labels"]


def test_a_write_that_has_the_pins_is_allowed_as_it_is():
    assert response_to(PINNED) == {"uid": "1", "allowed": True}


def test_the_controllers_patch_takes_no_field_from_its_manager():
    helm = {"manager": "helm", "fieldsV1": {"f:metadata": {"f:labels": {"f:tier": {}}}}}
    [record] = PINNED["metadata"]["managedFields"]
    given = {"metadata": {"managedFields": [record, helm | {"manager": "moorline-override"}]}}
    request = {"uid": "1", "operation": "UPDATE", "object": given, "oldObject": {"metadata": {"managedFields": [helm]}}}
    assert patched(review.own_write_response(request)) == {"/metadata/managedFields": [record, helm]}


def test_resends_go_on_record_only_at_ever_larger_steps():
    counter, live, steps = ResendCounter(), PINNED, []
    for number in range(1, 400):
        records = counter.counted(live, written(RESENT, live), "helm")
        if records != read_records(live):
            live = with_record(live, records["ServiceOverride/pin"].pins)
            steps.append((number, records["ServiceOverride/pin"].pins[TIER].resends))
    assert steps == [(3, 3), (30, 30), (300, 300)]


@pytest.mark.parametrize(
    "request_",
    [
        {},
        {"operation": "CONNECT", "uid": "1", "namespace": "a"},
        {"operation": "UPDATE", "uid": "1", "namespace": "a", "object": PINNED},
        {"operation": "CREATE", "uid": "1", "namespace": ["a"], "object": PINNED},
        {"operation": "CREATE", "uid": "1", "namespace": "a", "object": {"metadata": {}, "spec": 3}},
    ],
)
def test_what_lacks_a_part_is_no_review(request_):
    assert not review.is_review(request_)


def creating(target, previous_spec=None):
    resource = override(target=target, type="NodePort", ports=[{"name": "web", "nodePort": 30001}])
    given = service(metadata={"labels": {"app": "a"}})
    matches = overrides_for(given, NAMESPACE, lookup(resource))
    return Create(given, matches, OverrideOptions(previous_spec=previous_spec), {}), [each.input for each in matches]


@pytest.mark.parametrize(
    ("target", "previous_spec", "contested"),
    [
        ({"name": "web"}, None, set()),
        (BY_LABEL, None, {30001}),
        (BY_LABEL, {"ports": [{"name": "web", "port": 80, "nodePort": 30001}]}, set()),
    ],
)
def test_a_node_port_pinned_by_label_goes_only_into_the_create_of_the_service_that_had_it(
    target, previous_spec, contested
):
    create, inputs = creating(target, previous_spec)
    assert create.contested(inputs) == contested


@pytest.mark.parametrize(("owners", "expected"), [("ClusterIP", "ClusterIP"), ("LoadBalancer", "NodePort")])
def test_a_cautious_create_goes_without_a_pinned_type_only_if_that_exposes_more(owners, expected):
    create, inputs = creating({"name": "web"})
    cautious = replace(create, given=service(type=owners), is_cautious=True)
    assert cautious.pinned(inputs).service["spec"]["type"] == expected


def test_a_create_that_cannot_be_checked_gets_no_unproven_pin_and_no_number():
    create, _ = creating({"name": "web"}, {"clusterIPs": ["10.0.0.7"]})
    assert create.without_proof().service["spec"] == create.given["spec"]


def test_a_recreated_service_inherits_also_before_the_watch_reports_the_deletion():
    assert DeletedServices({KEY: PINNED}).previous_spec(NAMESPACE, service(), [])["clusterIPs"] == ["10.0.0.7"]


@pytest.mark.parametrize(("addresses", "expected"), [(["10.0.0.7"], ["10.0.0.7"]), (["10.0.0.7", "10.0.0.8"], None)])
def test_a_generated_name_inherits_only_from_a_clear_predecessor(addresses, expected):
    deleted = DeletedServices({})
    for ip in addresses:
        deleted.on_service_change(
            with_record(stored_service(f"web-{ip[-1]}", {"generateName": "web-"}, clusterIPs=[ip]), {}), None
        )
    deleted.on_service_change(with_record(stored_service("web-primary", clusterIPs=["10.0.0.9"]), {}), None)
    spec = deleted.previous_spec(NAMESPACE, {"metadata": {"generateName": "web-"}}, [])
    assert at({"spec": spec or {}}, "spec.clusterIPs") == expected


def test_a_pin_that_an_edited_override_has_taken_over_holds_beside_its_last_good_layers():
    good = encode_layers("named web", [Layer({"spec": {"sessionAffinity": "ClientIP"}})])
    stored = with_record(PINNED, {TIER: Pin(("pinned",), "owner")}, accepted=good["hash"])
    matches = overrides_for(stored, NAMESPACE, lookup(override(status={"lastGood": good})))
    write = pin_write(RESENT, stored, inputs_for_update(matches, stored), read_records(stored), OverrideOptions())
    assert [at(write.service, path) for path in ("metadata.labels[tier]", "spec.sessionAffinity")] == [
        "pinned",
        "ClientIP",
    ]
