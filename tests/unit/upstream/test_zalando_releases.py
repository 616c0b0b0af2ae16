"""Zalando's defaults, which differ between 1.x and 2.0, and the settings that the source warns of."""

import pytest

from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.planner import make_plan
from moorline.engine.service.types import SERVICE
from moorline.manifest.documents import Document
from moorline.resources.catalog import Catalog, Query
from moorline.resources.lookup import desired_of
from moorline.upstream.derive import derive
from moorline.upstream.zalando.configuration import OPERATOR_CONFIGURATION
from moorline.upstream.zalando.source import SOURCE
from tests.support.manifests import at
from tests.unit.upstream.test_systems import refusal, render, rendered

SELECTOR = {"application": "spilo", "cluster-name": "orders", "spilo-role": "master"}
SETTLED = {"kubernetes_use_configmaps": False}
ZONE = {"load_balancer": {"db_hosted_zone": "db.example.org"}}


def given(options, version="15", metadata=None, **spec):
    head = {"apiVersion": "acid.zalan.do/v1", "metadata": {"name": "orders"}}
    cluster = head | {"kind": "postgresql", "spec": {"teamId": "shop", "postgresql": {"version": version}, **spec}}
    cluster["metadata"] = head["metadata"] | (metadata or {})
    return [cluster] + [head | {"kind": "OperatorConfiguration", "configuration": options}] * (options is not None)


@pytest.mark.parametrize(
    ("objects", "selector", "is_in_doubt"),
    [
        (given({}, "18"), SELECTOR, False),
        (given(None, "18"), SELECTOR, False),
        (given({}, enableMasterNodePort=False), SELECTOR, False),
        (given({"load_balancer": {"enable_replica_node_port": False}}), SELECTOR, False),
        (given({"enable_maintenance_windows": True}), SELECTOR, False),
        (given(SETTLED, "18"), None, False),
        (given({"etcd_host": "etcd"}, "18"), None, False),
        (given({}, "13"), None, False),
        (given({}, useLoadBalancer=False), None, False),
        (given({}), None, True),
        (given(None), None, True),
    ],
)
def test_the_master_has_a_selector_by_default_from_2_0(objects, selector, is_in_doubt):
    assert at(rendered(*objects)["orders"], "spec.selector") == selector
    assert ("kubernetes_use_configmaps" in render(*objects).err) == is_in_doubt


@pytest.mark.parametrize(
    ("objects", "kind", "is_in_doubt"),
    [
        (given({}), "ClusterIP", False),
        (given({}, "13"), "ClusterIP", False),
        (given(ZONE, "18"), "ClusterIP", False),
        (given(ZONE, "18", useLoadBalancer=True), "ClusterIP", False),
        (given(ZONE, "13"), "LoadBalancer", False),
        (given(ZONE), "LoadBalancer", True),
        (given(None, "18"), "LoadBalancer", True),
        (given(None, enableMasterNodePort=False), "LoadBalancer", True),
    ],
)
def test_the_master_is_public_by_default_only_where_upstreams_may_be(objects, kind, is_in_doubt):
    assert at(rendered(*objects)["orders"], "spec.type") == kind
    assert ("enableMasterLoadBalancer: is unset" in render(*objects).err) == is_in_doubt


@pytest.mark.parametrize(
    ("options", "spec", "warning"),
    [
        ({}, {"masterServiceLabels": {"a": "b"}}, "spec.masterServiceLabels: is not understood"),
        ({}, {"enableMasterLoadbalancer": True}, "did you mean enableMasterLoadBalancer?"),
        ({}, {"connectionPooler": {"serviceType": "NodePort"}}, "serviceType: is not understood"),
        ({"load_balancer": {"class": "a"}}, {}, "load_balancer.class: is not understood"),
        ({"kubernetes": {"service_labels": {"a": "b"}}}, {}, "service_labels: is not understood"),
        ({}, {"replicaNodePort": 30001}, "has no effect without enableReplicaNodePort"),
        ({}, {"useLoadBalancer": True, "enableReplicaLoadBalancer": False}, "has no effect beside a newer switch"),
        ({}, {"useLoadBalancer": True, "enableReplicaNodePort": False}, "has no effect from release 2.0"),
    ],
)
def test_no_setting_about_services_is_dropped_silently(options, spec, warning):
    assert warning in render(*given(SETTLED | options, **spec)).ok().err


def test_other_settings_get_no_warning():
    options = SETTLED | {"kubernetes": {"pod_service_account_name": "pods"}, "workers": 2}
    assert render(*given(options, users={"a": []}, connectionPooler={"mode": "session"})).ok().err == ""


def test_a_resource_of_another_controller_is_skipped():
    ran = render(*given(SETTLED, metadata={"annotations": {"acid.zalan.do/controller": "second"}}))
    assert "controller second, so it is skipped" in ran.err and "orders-repl" not in ran.out
    assert rendered(*given(SETTLED, metadata={"annotations": {"acid.zalan.do/controller": ""}}))


def test_a_name_needs_the_teams_prefix_where_the_configuration_says_so():
    options = SETTLED | {"enable_team_id_clustername_prefix": True}
    assert "must start with shop-" in refusal(*given(options))
    assert rendered(*given(options, metadata={"name": "shop-orders"}))


def stored(objects, services=()):
    """The Services as Moorline would create them of the cluster's own objects, and the warnings."""
    cluster, *configurations = (each | {"metadata": each["metadata"] | {"namespace": "default"}} for each in objects)
    catalog, root = Catalog(), Document(cluster)
    catalog.fill(Query(OPERATOR_CONFIGURATION, None), configurations)
    catalog.fill(Query(SERVICE, None), list(services))
    derived = derive(SOURCE, root, catalog)
    plans = (make_plan(desired_of(root, each.layers), None, PlanOptions()) for each in derived.services)
    return [plan.request.body for plan in plans], " ".join(each.message for each in derived.warnings)


def test_a_load_balancer_that_moorline_made_by_default_stays_until_the_resource_says_no():
    made, _ = stored(given(None))
    (master, _), warnings = stored(given({}), made)
    assert at(master, "spec.type") == "LoadBalancer" and "keeps the load balancer" in warnings
    (master, _), warnings = stored(given({}, enableMasterLoadBalancer=False), made)
    assert (at(master, "spec.type"), warnings) == ("ClusterIP", "")
    asked_for, _ = stored(given({}, enableMasterLoadBalancer=True))
    assert at(stored(given({}), asked_for)[0][0], "spec.type") == "ClusterIP"


def test_a_resource_whose_services_moorline_made_keeps_them_whatever_its_controller():
    objects = given({}, metadata={"annotations": {"acid.zalan.do/controller": "second"}})
    assert len(stored(objects, stored(given({}))[0])[0]) == 2
