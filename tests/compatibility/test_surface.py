"""A program that was written against a release keeps working: today's surface holds each recorded one."""

import pytest

from tests.compatibility import behaviour, surface
from tests.compatibility.comparison import breaks
from tests.compatibility.recordings import RELEASES, surface_of

RECORDED = {release: surface_of(release) for release in RELEASES}
# Corrected: under Fail, an outage refused harmless updates, and some owners answer that by deleting their Service.
CORRECTED = {
    "operator --webhook-failure-policy: default was 'Fail', and is 'Auto'",
    "$.webhook.failurePolicy: default was 'Fail', and is 'Auto'",
}
# Corrected: kstatus read Ready=False as work in progress, so `helm upgrade --wait` failed. The reason is the same.
CORRECTED |= {
    "managedservices/suspended: conditions was ['Ready=False Suspended'], and is ['Suspended=True Suspended']"
}
# It took the place of maxProperties 1, and accepts all that did.
REPLACED_LIMIT = (
    "ServiceOverride v1alpha1 $.spec.target: rules was 'unset', and is ['has(self.name) != (has(self.matchL"
)


def recorded(sections):
    cases = [(release, section) for release in RELEASES for section in sections if section in RECORDED[release]]
    return pytest.mark.parametrize(("release", "section"), cases)


def assert_kept(released, today):
    assert released
    found = [line for line in breaks(released, today) if not line.startswith((*CORRECTED, REPLACED_LIMIT))]
    assert not found, "\n".join(found)


@pytest.fixture(scope="module")
def observed(tmp_path_factory, pytestconfig):
    return behaviour.observe(tmp_path_factory.mktemp("runs"), pytestconfig.getoption("--moorline-kubernetes-version"))


def test_every_recorded_section_is_still_compared():
    assert "65fbe2d" in RECORDED
    assert {section for each in RECORDED.values() for section in each} <= {*surface.SECTIONS, *behaviour.SECTIONS}


@recorded(surface.SECTIONS)
def test_what_a_release_offered_is_still_offered(release, section):
    assert_kept(RECORDED[release][section], surface.SECTIONS[section]())


@recorded(behaviour.SECTIONS)
def test_what_a_release_answered_is_still_answered(observed, release, section):
    assert_kept(RECORDED[release][section], observed[section])


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        ({}, {"a": {}}),
        ({"a": {}}, {"a": {"position": 1}}),
        ({"a": {"spellings": ["--file"]}}, {"a": {"spellings": ["--file", "-f"]}}),
        ({"a": {"enum": ["x"]}}, {"a": {"enum": ["x", "y"]}}),
        ({"a": {"enum": ["x"]}}, {"a": {}}),
        ({"a": {"required": ["x", "y"]}}, {"a": {"required": ["x"]}}),
        ({"a": {"required": ["x"]}}, {"a": {}}),
        ({"a": {"maxLength": 63}}, {"a": {"maxLength": 253}}),
        ({"a": {"minimum": 1}}, {"a": {"minimum": 0}}),
        ({"a": {"pattern": "^x"}}, {"a": {}}),
        ({"a": {"type": "object"}}, {"a": {"type": ["object", "null"]}}),
    ],
    ids=str,
)
def test_a_surface_may_widen_and_never_narrow(narrow, wide):
    assert breaks(narrow, wide) == []
    assert len(breaks(wide, narrow)) == 1


def test_a_changed_default_is_a_break():
    assert breaks({"a": {"default": None}}, {"a": {"default": 1}}) == ["a: default was None, and is 1"]
