"""`unapplied_settings`, on stored resources as `doctor` gives them, and the docs' sixth source."""

import re

from moorline.engine.service.types import SERVICE
from moorline.manifest.documents import Document
from moorline.resources.catalog import Catalog, Query
from moorline.resources.lookup import desired_of
from moorline.upstream.derive import derive
from moorline.upstream.registry import named
from moorline.upstream.unapplied import unapplied_settings
from tests.support.pages import ROOT
from tests.support.scenarios import request_like, scenario
from tests.unit.upstream.test_systems import rendered


def unapplied(system, root, objects, services):
    [source], catalog = named([system]), Catalog()
    for body in (*objects, *services):
        kind = next(kind for kind in (SERVICE, *source.roots, *source.reads) if kind.describes(body))
        body["metadata"] |= {"namespace": "default"} if kind.namespaced else {}
        catalog.fill(Query(kind, None), [body])
    return [
        (each.service, each.change and str(each.change), each.where)
        for each in unapplied_settings(source, Document(root), catalog)
    ]


def test_a_listener_that_was_added_or_removed_in_vain():
    given = scenario("kong")
    services = rendered(*given.values())
    assert unapplied("kong", given["Gateway"], given.values(), services.values()) == []
    given["Gateway"]["spec"]["listeners"] = [{"name": "tls", "port": 443, "protocol": "HTTPS"}]
    found = unapplied("kong", given["Gateway"], given.values(), services.values())
    assert [(change.partition(":")[0], where) for _, change, where in found] == [
        ("spec.ports[http]", "Gateway/edge spec.listeners"),
        ("spec.ports[tls]", "Gateway/edge spec.listeners[0].port"),
    ]


def test_an_absent_service_counts_unless_old_releases_lack_it():
    connect = scenario("strimzi")["KafkaConnect"]
    assert unapplied("strimzi", connect, [connect], []) == [("events-connect-api", None, "KafkaConnect/events")]


def test_only_the_last_request_that_succeeded_counts_and_only_while_its_entry_stands():
    given = scenario("kubeblocks")
    services = rendered(*given.values()).values()
    policy = {"moorline.dev/internal-traffic-policy": "Local"}
    request = request_like(given.pop("OpsRequest"), "a", {"name": "office"}, annotations=policy)
    later = request_like(request, "b", {"name": "office"})

    def check(*phases):
        requests = [each | {"status": {"phase": phase}} for each, phase in zip((request, later), phases, strict=True)]
        return unapplied("kubeblocks", requests[0], [*given.values(), *requests], services)

    [(name, change, where)] = check("Succeed", "Failed")
    assert (name, change) == ("cache-proxy-office", 'spec.internalTrafficPolicy: (unset) -> "Local"')
    assert where.startswith("OpsRequest/a metadata.annotations")
    assert check("Succeed", "Succeed") == check("Failed", "Failed") == []
    given["Cluster"]["spec"]["services"] = []
    assert check("Succeed", "Failed") == []


def test_the_sixth_source_in_the_docs_works():
    page = (ROOT / "docs/reference/upstream/README.md").read_text()
    module = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], module)
    root = Document({"kind": "Cache", "metadata": {"name": "a"}, "spec": {"service": {"type": "NodePort"}}})
    [declaration] = derive(module["SOURCE"], root, Catalog()).services
    service = desired_of(root, declaration.layers).service
    assert (service["metadata"]["name"], service["spec"]["type"]) == ("a-cache", "NodePort")
