"""No one object is large enough to keep the operator from the others."""

import pytest

from moorline.meta.errors import InvalidInput
from moorline.resources.limits import is_too_large
from moorline.resources.override.matching import overrides_for
from tests.support.stored import NAMESPACE, lookup, managed_service, override, request_of, stored_service


def ranges(count):
    return {"loadBalancerSourceRanges": [f"10.{n // 250}.{n % 250}.0/24" for n in range(count)]}


def errors(*overrides):
    return [str(each.error or "") for each in overrides_for(stored_service(), NAMESPACE, lookup(*overrides))]


def test_an_override_with_too_many_values_is_invalid():
    assert errors(override(**ranges(1990))) == [""]
    assert "more than 2,000 values" in errors(override(**ranges(2001)))[0]


@pytest.mark.parametrize(("count", "spec", "fit"), [(25, {}, 20), (4, ranges(900), 2)], ids=["number", "values"])
def test_the_oldest_overrides_of_a_service_get_the_room_that_there_is(count, spec, fit):
    found = errors(*(override(f"o{n:02}", **spec) for n in range(count)))
    assert found[:fit] == [""] * fit and all("older ones have used that up" in each for each in found[fit:])


def test_a_service_may_have_a_thousand_ports_and_not_ten_thousand():
    ports = [{"name": f"p{n}", "port": n, "protocol": "TCP", "targetPort": n, "nodePort": n} for n in range(1, 10_001)]
    assert not is_too_large(stored_service(ports=ports[:1000])) and is_too_large(stored_service(ports=ports))
    with pytest.raises(InvalidInput, match="more than 8,000 values"):
        request_of(managed_service(ports=ports))
