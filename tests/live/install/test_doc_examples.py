"""The docs' own commands, run as a reader would. The tests share a sandbox and an operator, and leave no object."""

import json
import re
import shlex

import pytest

from tests.support.manifests import at
from tests.support.operator import API
from tests.support.pages import blocks, command, text
from tests.support.reader import QUICK_START, UNINSTALL, new_reader, script
from tests.support.transcripts import Comparison, steps
from tests.support.waiting import eventually

HOW_TO = (
    "pin-a-node-port",
    "gitops",
    "migrate-from-kubectl",
    "troubleshoot",
    "choose-how-to-deliver-overrides",
    "add-a-load-balancer",
    "one-service-per-pod",
)
WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"


@pytest.fixture(scope="module")
def shared_reader(tmp_path_factory):
    with new_reader(tmp_path_factory.mktemp("reader")) as reader:
        yield reader


@pytest.fixture
def reader(shared_reader):
    yield shared_reader
    eventually(shared_reader.tidy)


@pytest.fixture
def cluster(reader):
    return reader.cluster


@pytest.fixture
def shell(reader):
    """Returns stdout."""
    return reader.shell


@pytest.fixture
def operator(reader):
    reader.start_operator()


def replay(shell, page):
    """For a transcript that leaves out the messages on stderr."""
    [transcript] = blocks(page, "console")
    for line, shown in steps(transcript):
        assert shell(line, codes=(1,) if " diff " in line else (0,)).strip() == shown.strip()


def test_the_readme(reader, cluster, shell):
    reader.follow(blocks("README.md", "console"), Comparison())
    assert "layer prod.yaml" in shell(command("README.md", "explain"))
    assert "moorline apply" in shell(command("README.md", "moorline list"))
    assert "selector" in shell(command("README.md", "doctor"), codes=(1,))
    shell(command("README.md", "audit").replace("FILE", shlex.quote(str(cluster.sandbox.audit_log))))
    shell(command("docs/reference/record.md", "kubectl annotate"))
    assert "annotations" not in cluster.get("web")["metadata"]


def test_a_dump_for_doctor(shell, tmp_path):
    shell("moorline apply -f examples/web.yaml")
    lines = [command("docs/reference/doctor.md", words) for words in ("> dump.yaml", "-f dump.yaml")]
    assert "Services in the input" in shell(f"cd {shlex.quote(str(tmp_path))}; " + "; ".join(lines), codes=(0, 1))


def test_overrides_then_managed_services(cluster, shell, operator):
    replay(shell, "docs/reference/overrides.md")
    shell("kubectl delete -f examples/override.yaml")
    assert at(cluster.get("moco-shop-primary"), "spec.type") == "ClusterIP"

    page = "docs/reference/managed-services.md"
    resources, removals = blocks(page, "yaml")
    shell("kubectl apply -f -", stdin=resources)
    live = eventually(lambda: cluster.get("shop-external"))
    assert (at(live, "spec.ports[mysql].nodePort"), at(live, "spec.loadBalancerSourceRanges")) == (
        31501,
        ["192.0.2.0/24"],
    )
    cluster.give_address("shop-external")
    shell(command(page, "kubectl wait"))
    assert "192.0.2.10" in shell(command(page, "kubectl get"))
    shell(
        "kubectl apply -f -", stdin=resources[: resources.rindex("  template:")] + "  " + removals.replace("\n", "\n  ")
    )
    eventually(lambda: at(cluster.get("shop-external"), "spec.ports[*].name") == ["mysql"])

    shell(command("docs/reference/expose.md", "--name shop-nodes --wait"))
    assert at(cluster.get("shop-nodes"), "spec.ports[mysql].nodePort") == 31502
    shell(command("docs/reference/expose.md", "shop-nodes --remove"))
    assert cluster.get("shop-nodes", "managedservices", API) is None
    shell(command("README.md", "expose"))
    exposed = eventually(lambda: cluster.get("moco-shop-primary-external"))
    assert at(exposed, "spec.loadBalancerSourceRanges") == ["203.0.113.0/24"]


def test_a_fix_that_doctor_prints_can_be_applied(cluster, shell, operator):
    owned = {"application": "spilo", "cluster-name": "orders"}
    container = {"name": "db", "image": "none", "ports": [{"name": "postgresql", "containerPort": 5432}]}
    cluster.create({"metadata": {"name": "orders-0", "labels": owned}, "spec": {"containers": [container]}}, "pods")
    spec = {"selector": owned, "ports": [{"port": 5432, "targetPort": "postgersql"}]}
    cluster.create({"metadata": {"name": "orders", "labels": owned}, "spec": spec})
    findings = json.loads(shell("moorline doctor -o json", codes=(1,)))["findings"]
    fixes = [
        finding["fix"]["manifest"]
        for finding in findings
        if finding["name"] == "orders" and finding["fix"].get("manifest")
    ]
    shell("moorline apply --wait -f -", stdin=json.dumps(fixes[0]))
    assert at(cluster.get("orders"), "spec.ports[*].targetPort") == ["postgresql"]


def test_the_sandbox_page(shell):
    assert "'name': 'default'" in shell("python -", stdin=blocks("docs/reference/sandbox.md", "python")[1])


@pytest.mark.parametrize("page", [*(f"docs/how-to/{name}.md" for name in HOW_TO), QUICK_START])
def test_a_page_prints_what_it_shows_and_its_undo_leaves_nothing(reader, operator, page):
    reader.follow_page(page)


def test_uninstalling_keeps_the_services(reader, cluster, shell, operator):
    before, after = (
        re.findall(r"^```console\n(.*?)^```", part, re.DOTALL | re.MULTILINE)
        for part in text(UNINSTALL).split("### 3. Remove the operator")
    )
    reader.follow(before, comparison := Comparison())
    uids = [cluster.get(name)["metadata"]["uid"] for name in ("shop", "shop-external")]
    reader.stop_operator()
    shell(re.search(r"Ctrl-C. Then `(.*?)`", text(UNINSTALL))[1])
    shell(*script(UNINSTALL, "kubectl delete"))
    assert [cluster.get(name)["metadata"]["uid"] for name in ("shop", "shop-external")] == uids
    reader.follow(after, comparison)
    assert cluster.sandbox.request("GET", WEBHOOKS)["items"] == []
