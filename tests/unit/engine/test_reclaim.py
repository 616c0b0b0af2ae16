"""The addresses that a Service gets again when it is created anew."""

import pytest

from moorline.engine.service.allocations import reclaim

V4, V6, OTHER = "10.96.0.9", "fd00::9", "10.96.0.77"
DUAL = {"ipFamilyPolicy": "PreferDualStack"}


@pytest.mark.parametrize(
    ("earlier", "spec", "taken", "expected"),
    [
        ([V4, V6], DUAL, [], [V4, V6]),
        ([V6, V4], DUAL, [], [V6, V4]),
        ([V4, V6], DUAL | {"ipFamilies": ["IPv6", "IPv4"]}, [], [V6, V4]),
        ([V6, V4], DUAL | {"ipFamilies": ["IPv4", "IPv6"]}, [], [V4, V6]),
        ([V4, V6], DUAL | {"ipFamilies": ["IPv6"]}, [], [V6, V4]),
        ([V4, V6], {"ipFamilies": ["IPv6"]}, [], [V6]),
        ([V4, V6], {}, [], [V4]),
        ([V4], DUAL | {"ipFamilies": ["IPv4", "IPv6"]}, [], [V4]),
        ([V4], DUAL | {"ipFamilies": ["IPv6", "IPv4"]}, [], None),
        ([V4, V6], DUAL | {"ipFamilies": ["IPv6", "IPv4"]}, [V4], [V6]),
        ([V4, V6], DUAL | {"ipFamilies": ["IPv6", "IPv4"]}, [V6], None),
        ([V4, V6], DUAL | {"clusterIP": OTHER}, [], [OTHER, V6]),
        ([V4, V6], DUAL | {"clusterIP": V6}, [], [V6, V4]),
        ([V4, V6], DUAL | {"clusterIP": "None"}, [], None),
        (["None"], DUAL, [], None),
        ([V4], {"type": "ExternalName"}, [], None),
    ],
)
def test_each_family_gets_its_free_address_back(earlier, spec, taken, expected):
    spec = dict(spec)
    reclaim(spec, {"clusterIPs": earlier}, taken)
    assert spec.get("clusterIPs") == expected and (not expected or spec["clusterIP"] == expected[0])
