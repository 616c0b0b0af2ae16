"""The quick answer for a Service at rest is always the one that the merge gives."""

import json
import random
from collections import Counter
from copy import deepcopy
from unittest.mock import patch

import pytest

from moorline import InvalidInput, compose
from moorline.engine.deployer import api_server
from moorline.engine.plan import update
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.planner import make_plan
from moorline.engine.plan.replacement import NOWHERE
from moorline.engine.service.record import APPLY, LIBRARY, ManagedBy
from moorline.meta.objects import KUBECTL_ANNOTATION
from moorline.meta.paths import set_nested
from tests.support.manifests import service
from tests.support.planning import plan_by_merging

WEB, DNS = {"name": "web", "port": 80}, {"name": "dns", "port": 53, "protocol": "UDP"}
OWNER = {"apiVersion": "example.com/v1", "kind": "Database", "name": "shop", "uid": "owner-1"}
VALUES = {
    ("metadata", "labels", "tier"): ["a", "b", None],
    ("metadata", "labels", "app.kubernetes.io/managed-by"): ["kubeblocks", None],
    ("metadata", "annotations", "note"): ["", "a", None],
    ("metadata", "finalizers"): [["example.com/hold"], None],
    ("metadata", "ownerReferences"): [[OWNER], None],
    ("spec", "type"): ["ClusterIP", "NodePort", "LoadBalancer", "ExternalName", None],
    ("spec", "externalName"): ["db.example.com", NOWHERE, None],
    ("spec", "selector"): [{"app": "web"}, {"app": "web", "role": "primary"}, None],
    ("spec", "sessionAffinity"): ["ClientIP", "None", None],
    ("spec", "internalTrafficPolicy"): ["Local", None],
    ("spec", "publishNotReadyAddresses"): [True, False, None],
    ("spec", "loadBalancerSourceRanges"): [["192.0.2.0/24"], None],
    ("spec", "allocateLoadBalancerNodePorts"): [False, None],
    ("spec", "ports"): [
        *([WEB], [WEB, DNS], [DNS, WEB], [{"port": 80}], [WEB | {"protocol": "UDP"}], [WEB | {"targetPort": 8080}]),
        *([WEB | {"nodePort": 30080}], [WEB | {"nodePort": None}], [WEB, {"name": "dns", "$patch": "delete"}]),
    ],
}
EMPTY = {"metadata": {}, "spec": {"type": "ExternalName"}}
WRITERS = (APPLY, APPLY, APPLY, LIBRARY, ManagedBy("ManagedService", "web"))


def changed(body, draw, most):
    body = deepcopy(body)
    for path in draw.sample(sorted(VALUES), draw.randint(0, most)):
        set_nested(body, path, deepcopy(draw.choice(VALUES[path])))
    return body


def as_stored(before, body):
    """None if the server would refuse it."""
    body = api_server.without_empty_values(body)
    body["spec"]["ports"] = [port for port in body["spec"].get("ports", ()) if "port" in port]
    after = api_server.updated(before, body)
    after["metadata"] |= {"name": "web", "namespace": "default"}
    return None if api_server.rejection(before, after) or not after["spec"].get("ports") else after


def case(draw):
    """A Service that one declaration made and another writer may have edited, and the next declaration."""
    first, writer = changed(service(), draw, 5), draw.choice(WRITERS)
    request = make_plan(compose(first), None, PlanOptions(writer)).request
    made = request and as_stored(EMPTY, request.body)
    live = made and as_stored(made, changed(made, draw, 2))
    writer = writer if draw.random() < 0.9 else draw.choice(WRITERS)
    cede = (("spec", "selector"),) if draw.random() < 0.1 else ()
    return compose(changed(first, draw, 1)), live, PlanOptions(writer, adopt=draw.random() < 0.2, cede=cede)


def test_the_quick_answer_is_that_of_the_merge():
    draw, seen = random.Random(1), Counter()
    for _ in range(4000):
        try:
            desired, live, options = case(draw)
        except InvalidInput:
            continue
        if live:
            with patch.object(update, "merge_with_pins", wraps=update.merge_with_pins) as merge:
                made = make_plan(desired, live, options)
            assert made == plan_by_merging(desired, live, options), (desired.service, live, options)
            seen[made.action, merge.called] += 1
    assert min(seen["unchanged", False], seen["unchanged", True], seen["update", True]) > 100, seen


@pytest.mark.parametrize(
    ("declared", "edit", "action"),
    [
        pytest.param(
            {"type": "LoadBalancer", "allocateLoadBalancerNodePorts": False, "ports": [WEB | {"nodePort": None}]},
            lambda live: live["spec"]["ports"][0].update(nodePort=30080),
            "update",
            id="a node port that is to be released",
        ),
        pytest.param(
            {"internalTrafficPolicy": "Local"},
            lambda live: live["spec"].update(type="ExternalName", externalName="db.example.com"),
            "refused",
            id="a field that an old server keeps under another writer's type",
        ),
        pytest.param(
            {"type": "ExternalName", "externalName": "db.example.com"},
            lambda live: live["spec"]["ports"][0].update(nodePort=30080),
            "update",
            id="a node port on an ExternalName",
        ),
        pytest.param({}, lambda live: live["spec"]["ports"][0].pop("targetPort"), "update", id="no targetPort"),
        pytest.param(
            {},
            lambda live: live["metadata"].update(annotations={KUBECTL_ANNOTATION: json.dumps(service(ports=[WEB]))}),
            "update",
            id="only kubectl's record",
        ),
    ],
)
def test_having_every_declared_value_is_not_always_enough(declared, edit, action):
    desired, options = compose(service(**{"ports": [WEB]} | declared)), PlanOptions(APPLY)
    live = as_stored(EMPTY, make_plan(desired, None, options).request.body)
    assert make_plan(desired, live, options).action == "unchanged"
    edit(live)
    assert make_plan(desired, live, options).action == action
