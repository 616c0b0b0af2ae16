"""A node port goes only when a null asks for that, and only where the server would not allocate another."""

import pytest

from moorline import plan
from moorline.engine.compose.layer import Layer
from moorline.engine.compose.merge import compose
from moorline.engine.override.apply import pin
from moorline.engine.override.model import OverrideInput, OverrideOptions
from moorline.meta.errors import InvalidInput
from tests.support.manifests import at, service
from tests.support.pins import IN_ADMISSION, notes, pinned, pins, port
from tests.support.stored import stored_service

MANUAL = {"type": "LoadBalancer", "allocateLoadBalancerNodePorts": False}
NULL = [{"name": "web", "nodePort": None}]
NUMBER = [{"name": "web", "nodePort": 30001}]


def live(**spec):
    listed = [port("web", 80, nodePort=30001), port("admin", 81, nodePort=30002)]
    return stored_service(**{"type": "LoadBalancer", "allocateLoadBalancerNodePorts": True, "ports": listed} | spec)


def numbers(body):
    return at(body, "spec.ports[*].nodePort")


def released_by(*specs, **options):
    planned = plan(compose(service(type="LoadBalancer"), *({"spec": spec} for spec in specs)), live(), **options)
    return [risk.message for risk in planned.risks if risk.code == "loses-address"]


@pytest.mark.parametrize(
    "specs",
    [
        [MANUAL | {"ports": NULL}],
        [{"ports": NUMBER}, {"ports": NULL}, MANUAL],
        [{"ports": NULL}, MANUAL | {"ports": [{"name": "http", "port": 80}]}],
    ],
)
def test_a_null_releases_its_port_alone(specs):
    assert released_by(*specs) == ["releases node port 30001"]


@pytest.mark.parametrize(
    "specs",
    [
        [MANUAL],
        [MANUAL | {"ports": [{"name": "web", "nodePort": 0}]}],
        [{"ports": NUMBER}, {"ports": NULL}],
        [{"type": "NodePort", "ports": NULL}],
        [MANUAL | {"ports": NULL}, {"ports": NUMBER}],
    ],
)
def test_nothing_else_releases_one(specs):
    assert released_by(*specs) == []


def test_a_ceded_node_port_stays():
    assert released_by(MANUAL | {"ports": NULL}, cede=["spec.ports[*].nodePort"]) == []


def test_a_protected_node_port_cannot_be_released_from_above():
    guard = Layer(service(**MANUAL), "base", protect=["spec.ports"])
    with pytest.raises(InvalidInput, match=r"nodePort: is protected by base"):
        compose(guard, {"spec": {"ports": NULL}})
    own = Layer({"spec": {"ports": NULL}}, "guard", protect=["spec.ports"])
    assert compose(service(**MANUAL), own, {"spec": {"ports": NULL}}).released_ports == {"web"}


def test_the_composed_manifest_keeps_a_null_that_releases():
    assert at(compose(service(**MANUAL), {"spec": {"ports": NULL}}).service, "spec.ports[web]")["nodePort"] is None
    assert "nodePort" not in at(compose(service(), {"spec": {"ports": NULL}}).service, "spec.ports[web]")


@pytest.mark.parametrize("allocates", [True, False])
@pytest.mark.parametrize("sent", [{}, {"nodePort": 30001}])
def test_an_override_keeps_its_port_released_and_the_others_allocated(allocates, sent):
    now, override = pinned(live(), pins(**MANUAL, ports=NULL))
    write = live(allocateLoadBalancerNodePorts=allocates, ports=[port("web", 80, **sent), port("admin", 81)])
    assert numbers(now) == numbers(pin(write, now, [override], IN_ADMISSION).service) == [None, 30002]


def test_a_create_does_not_claim_a_released_port_again():
    options = OverrideOptions(in_admission=True, previous_spec=live()["spec"])
    write = live(ports=[port("web", 80), port("admin", 81)])
    assert numbers(pin(write, None, [pins(**MANUAL, ports=NULL)], options).service) == [None, 30002]


@pytest.mark.parametrize(("taken", "number"), [((), 30001), ((30001,), None)])
def test_the_owner_gets_its_number_back_if_that_is_free(taken, number):
    now, override = pinned(live(), pins(**MANUAL, ports=NULL))
    gone = OverrideInput(override.name, [], override.record, override.pinned)
    restored = pin(now, now, [gone], OverrideOptions(unavailable=frozenset(taken))).service
    assert (numbers(restored), at(restored, "spec.allocateLoadBalancerNodePorts")) == ([number, 30002], True)


def test_a_port_that_an_override_added_can_be_released():
    now, override = pinned(live(), pins(ports=[{"name": "extra", "port": 82}]))
    now["spec"]["ports"][2]["nodePort"] = 30003
    edit = pins(**MANUAL, ports=[{"name": "extra", "port": 82, "nodePort": None}])
    now, override = pinned(now, OverrideInput(override.name, edit.layers, override.record, override.pinned))
    assert numbers(now) == [30001, 30002, None] and pinned(now, override)[0] == now


@pytest.mark.parametrize("spec", [{}, {"type": "NodePort"}])
def test_an_override_that_cannot_release_says_how(spec):
    result = pin(live(), live(), [pins(**spec, ports=NULL)], OverrideOptions())
    [(reason, message)] = notes(result)
    assert (reason, numbers(result.service)) == ("NotApplicable", [30001, 30002])
    assert "pin type LoadBalancer with allocateLoadBalancerNodePorts false" in message


def test_an_override_may_still_withdraw_its_profiles_number():
    layers = [Layer({"spec": {"ports": [{"name": "web", "nodePort": 30009}]}}, "profile"), *pins(ports=NULL).layers]
    result = pin(live(), live(), [OverrideInput("a", layers, {})], OverrideOptions())
    assert (notes(result), numbers(result.service)) == ([], [30001, 30002])


def test_a_younger_override_cannot_undo_a_release():
    owners = live(**MANUAL)
    result = pin(owners, owners, [pins(ports=NULL), pins("b", allocateLoadBalancerNodePorts=True)], OverrideOptions())
    assert (numbers(result.service), notes(result, "b")[0][0]) == ([None, 30002], "Conflict")
