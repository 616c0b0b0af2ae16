"""`helm template | moorline diff` against real installs and upgrades."""

import pytest
import yaml

from tests.support.deployers import comparable, edit_as, real_changes
from tests.support.helm import Helm
from tests.support.manifests import service

SCHEME = "service.beta.kubernetes.io/aws-load-balancer-scheme"
SQL, ADMIN = {"name": "sql", "port": 5432}, {"name": "admin", "port": 8008, "targetPort": "http"}
OPENED = {"spec": {"loadBalancerSourceRanges": None}}
NO_METRICS = {"metrics": {"enabled": False}}
INSIDE = {"type": "ClusterIP", "loadBalancerSourceRanges": None, "externalTrafficPolicy": None}


class PredictedHelm(Helm):
    def diff(self, values, *flags, cluster=None):
        return (cluster or self.cluster).diff(self.ok("template", values), flags=["-o", "json", *flags])

    def services(self):
        return {each["metadata"]["name"]: each for each in self.cluster.list()}

    def upgrade_as_predicted(self, values, *flags):
        """Returns the entries of the diff, by name."""
        rendered = self.ok("template", values)
        manifests = {each["metadata"]["name"]: each for each in yaml.safe_load_all(rendered) if each}
        entries = by_name(self.cluster.diff(rendered, flags=["-o", "json"]))
        before = self.services()
        self.ok("upgrade", values, "--reset-values", *flags)
        after = self.services()
        assert with_action(entries, "delete") == before.keys() - after.keys()
        assert with_action(entries, "create") == after.keys() - before.keys()
        for name in before.keys() & after.keys() & manifests.keys():
            assert entries[name]["deployer"] == "Helm"
            assert comparable(entries[name]["changes"]) == real_changes(before[name], after[name], manifests[name])
        return entries


def by_name(ran):
    return {entry["name"]: entry for entry in ran.json["services"]}


def with_action(entries, action):
    return {name for name, entry in entries.items() if entry["action"] == action}


def risks(*entries):
    return {risk["code"] for entry in entries for risk in entry["risks"]}


@pytest.fixture
def helm(cluster, tmp_path):
    return PredictedHelm(cluster, tmp_path)


UPGRADES = {
    "nothing": ({}, set()),
    "source ranges go": (OPENED, {"widens-access"}),
    "source ranges are emptied": ({"spec": {"loadBalancerSourceRanges": []}}, {"widens-access"}),
    "the policy goes": ({"spec": {"externalTrafficPolicy": None}}, set()),
    "a selector key goes, and a label comes": ({"spec": {"selector": {"role": None}}, "labels": {"a": "b"}}, set()),
    "a label is null": ({"labels": {"a": "b", "c": None}}, set()),
    "a port goes": ({"spec": {"ports": [SQL]}}, {"drops-traffic", "loses-address"}),
    "a port is renumbered": ({"spec": {"ports": [SQL | {"port": 5433}, ADMIN]}}, {"drops-traffic"}),
    "ports are renamed and reordered": ({"spec": {"ports": [ADMIN, SQL | {"name": "pg"}]}}, set()),
    "the type changes": ({"spec": INSIDE}, {"loses-address"}),
    "a Service goes": (NO_METRICS, {"drops-traffic", "loses-address"}),
    "a Service is renamed": ({"name": "pg"}, {"drops-traffic", "loses-address"}),
    "every Service goes": ({"name": "", **NO_METRICS}, {"drops-traffic", "loses-address"}),
}


@pytest.mark.parametrize("case", UPGRADES)
def test_the_diff_is_what_the_upgrade_then_changes(helm, case):
    values, expected = UPGRADES[case]
    helm.ok("install", {})
    assert risks(*helm.upgrade_as_predicted(values).values()) == expected


def test_dropping_the_internal_annotation_is_shown_as_helms_change(helm, cluster):
    helm.ok("install", OPENED)
    internal = {"networking.gke.io/load-balancer-type": "Internal", SCHEME: None}
    helm.ok("upgrade", OPENED | {"annotations": internal})
    ran = cluster.diff(helm.ok("template", OPENED | {"annotations": {SCHEME: None}})).ok(1)
    assert "service/db: update (by Helm)" in ran.out and "widens access" in ran.out
    assert "meta.helm.sh" not in ran.out and "already as declared" not in ran.err


def test_a_conflict_fails_the_upgrade_unless_it_is_forced(helm, cluster):
    helm.ok("install", {})
    edit_as(cluster, "kubectl-edit", {"spec": {"loadBalancerSourceRanges": ["10.1.0.0/16"]}}, "db")
    assert "conflict" in helm.run("upgrade", {}).stderr
    entry = helm.upgrade_as_predicted({}, "--force-conflicts")["db"]
    assert (entry["action"], risks(entry)) == ("refused", {"widens-access"})
    assert "spec.loadBalancerSourceRanges (set by kubectl-edit)" in entry["reason"]


def test_an_immutable_field_fails_the_upgrade(helm):
    helm.ok("install", {})
    values = {"spec": {"loadBalancerClass": "example.com/other"}}
    assert "spec.loadBalancerClass cannot be" in by_name(helm.diff(values, "--allow-replace").ok(2))["db"]["reason"]
    assert "may not change once set" in helm.run("upgrade", values).stderr


@pytest.mark.parametrize("annotation", [{"helm.sh/resource-policy": "keep"}, {"helm.sh/hook": "post-install"}])
def test_a_kept_service_and_a_hook_are_not_deleted(helm, annotation):
    helm.ok("install", {"metrics": {"annotations": annotation}})
    assert helm.upgrade_as_predicted(NO_METRICS).keys() == {"db"}
    assert "shop-metrics" in helm.services()


def test_only_the_whole_rendering_announces_deletions(helm, cluster):
    helm.ok("install", {})
    helm.ok("install", {"name": ""}, release="other")
    assert by_name(helm.diff(NO_METRICS).ok(1)).keys() == {"db", "shop-metrics"}
    assert by_name(helm.diff(NO_METRICS | {"labels": {"a": "b"}}, "-l", "a=b")).keys() == {"db"}
    assert by_name(cluster.diff(service("db"), flags=["-o", "json"])).keys() == {"db"}

    sibling = by_name(helm.diff(NO_METRICS | {"settings": False}).ok(0))["shop-metrics"]
    assert (sibling["action"], risks(sibling)) == ("unchanged", {"unseen-removals"})

    reader = cluster.as_account("reader", (["services"], ["get"]))
    [entry] = helm.diff(NO_METRICS, cluster=reader).ok(0).json["services"]
    assert risks(entry) == {"unseen-removals"} and "may not list" in entry["risks"][0]["message"]


def test_a_client_side_release_says_that_removals_are_unseen(helm, cluster):
    helm.ok("install", {}, "--server-side=false")
    ran = cluster.diff(helm.ok("template", OPENED)).ok(0)
    assert "helm get manifest" in ran.out + ran.err and "already as declared" not in ran.err

    values = {"spec": {"ports": [SQL | {"port": 5433}, ADMIN]}, **NO_METRICS}
    entries = helm.upgrade_as_predicted(values)
    assert risks(entries["db"]) == {"unseen-removals", "drops-traffic"}

    helm.ok("upgrade", values, "--server-side=true")
    assert risks(helm.upgrade_as_predicted(NO_METRICS | {"spec": values["spec"] | OPENED["spec"]})["db"]) == {
        "widens-access"
    }


def test_apply_removes_nothing_on_account_of_helms_entry(helm, cluster):
    helm.ok("install", {})
    cluster.apply(helm.ok("template", OPENED | NO_METRICS)).ok()
    assert cluster.get("db")["spec"]["loadBalancerSourceRanges"] == ["10.0.0.0/8"]

    # Moorline wrote last, so the entry is apply's, and it still tells of Helm.
    entries = by_name(helm.diff(OPENED | NO_METRICS).ok(0))
    assert "deployer" not in entries["db"] and risks(entries["db"]) == {"widens-access"}
    assert entries["db"]["risks"][0]["message"].startswith("if Helm deploys it instead")
    assert (entries["shop-metrics"]["action"], risks(entries["shop-metrics"])) == ("unchanged", {"unseen-removals"})
