"""The ports of a follower's mirrored EndpointSlice."""

import pytest

from moorline.meta.kinds import ENDPOINT_SLICE, ENDPOINTS
from moorline.resources.endpoint_mirror import wanted_slices
from tests.support.pins import port
from tests.support.stored import lookup, stored, stored_service


def mirrored(ours, theirs, name="pg", number=5432):
    subset = {"addresses": [{"ip": "10.1.0.1"}], "ports": [{"name": name, "port": number, "protocol": "TCP"}]}
    endpoints = stored({"apiVersion": "v1", "kind": "Endpoints", "metadata": {"name": "db"}, "subsets": [subset]})
    follower, followed = stored_service(selector=None, ports=ours), stored_service("db", selector=None, ports=theirs)
    [body] = wanted_slices(follower, followed, lookup(endpoints, kinds=(ENDPOINTS, ENDPOINT_SLICE))).values()
    return {each["name"]: each["port"] for each in body["ports"]}


@pytest.mark.parametrize("target", [5432, "postgres"])
@pytest.mark.parametrize(("name", "number"), [("sql", 5432), ("pg", 15432), ("sql", 15432)])
def test_a_followers_port_keeps_its_endpoints_under_any_name_and_number(name, number, target):
    ours, theirs = [port(name, number, targetPort=target)], [port("pg", 5432, targetPort=target)]
    assert mirrored(ours, theirs, number=6432) == {name: 6432}


@pytest.mark.parametrize("target", [5432, "pg"])
def test_it_keeps_them_when_the_followed_port_is_renamed_and_its_endpoints_are_not(target):
    renamed = [port("sql", 5432, targetPort=target)]
    assert mirrored(renamed, renamed) == {"sql": 5432}


def test_a_port_never_gets_the_endpoints_of_an_unrelated_one():
    listed = [port("pg", 5432)]
    assert mirrored(listed, listed, name="metrics", number=9187) == {}
