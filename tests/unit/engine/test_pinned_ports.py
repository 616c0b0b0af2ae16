"""Pins on a port's name, number and protocol."""

import pytest

from moorline.engine.override.apply import pin
from moorline.engine.override.model import OverrideOptions
from tests.support.manifests import at
from tests.support.pins import IN_ADMISSION, notes, pinned, pins, port
from tests.support.stored import stored_service

RENAME = [{"name": "http", "port": 80}]
HARMFUL = [
    RENAME,
    [{"port": 80, "name": None}],
    [{"name": "web", "protocol": "UDP"}],
    [{"name": "extra", "port": 82}],
    [{"name": "web", "$patch": "delete"}, {"name": "extra", "port": 82}],
]


def pinning(live, **spec):
    return pin(live, live, [pins(**spec)], OverrideOptions())


@pytest.mark.parametrize("listed", HARMFUL)
def test_without_a_selector_a_pin_may_not_part_a_port_from_its_endpoints(listed):
    live = stored_service(selector=None)
    result = pinning(live, ports=listed)
    reason, message = notes(result)[0]
    assert (reason, result.service["spec"]["ports"]) == ("NotApplicable", live["spec"]["ports"])
    assert "has no selector" in message and "ManagedService that follows" in message


@pytest.mark.parametrize(
    ("owners", "spec"),
    [
        ({"selector": None}, {"ports": [{"name": "web", "port": 8080, "protocol": "TCP", "appProtocol": "http"}]}),
        ({"selector": None}, {"selector": {"app": "a"}, "ports": RENAME}),
        ({"selector": None, "clusterIP": "None", "clusterIPs": ["None"]}, {"ports": RENAME}),
        ({}, {"ports": RENAME}),
    ],
)
def test_a_pin_that_leaves_a_port_its_endpoints_holds(owners, spec):
    result = pinning(stored_service(**owners), **spec)
    assert notes(result) == [] and spec["ports"][0].items() <= result.service["spec"]["ports"][0].items()


def test_a_selector_that_a_pin_removes_counts_as_none():
    result = pinning(stored_service(), selector=None, ports=RENAME)
    assert (at(result.service, "spec.ports[*].name"), notes(result)[0][0]) == (["web"], "NotApplicable")


@pytest.mark.parametrize(
    ("name", "change", "sent"),
    [
        ("web", {"name": "web", "port": 8080}, port("web", 80)),
        ("web", {"name": "web", "port": 8080}, port("web", 90, targetPort=80)),
        ("web", {"name": "web", "protocol": "UDP"}, port("web", 80)),
        ("", {"port": 8080}, port("", 80)),
    ],
)
def test_a_write_with_both_the_pinned_port_and_the_owners_changes_nothing(name, change, sent):
    live, override = pinned(
        stored_service(type="NodePort", ports=[port(name, 80, nodePort=30001)]), pins(ports=[change])
    )
    write = live | {"spec": live["spec"] | {"ports": [*live["spec"]["ports"], sent]}}
    assert pin(write, live, [override], IN_ADMISSION).service == live


def test_an_owners_new_port_with_a_pinned_name_makes_a_valid_service():
    live, override = pinned(stored_service(), pins(ports=RENAME))
    write = stored_service(ports=[port("web", 80), port("http", 90)])
    assert at(pin(write, live, [override], IN_ADMISSION).service, "spec.ports[*].name") == ["web", "http"]


def test_a_resend_of_a_removed_port_does_not_lose_its_node_port():
    listed = [port("web", 80, nodePort=30001), port("admin", 81, nodePort=30002)]
    removal = pins(ports=[{"name": "admin", "$patch": "delete"}])
    live, override = pinned(stored_service(type="NodePort", ports=listed), removal)
    write = stored_service(type="NodePort", ports=[listed[0], port("admin", 81)])
    assert list(pin(write, live, [override], IN_ADMISSION).owner_values.values()) == [listed[1]]
