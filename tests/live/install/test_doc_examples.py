"""The docs' own commands, run as a reader would. The tests share a sandbox and an operator, and leave no object."""

import contextlib
import io
import json
import re
import shlex
import subprocess

import pytest

from moorline.cli.main import run as run_moorline
from moorline.sandbox import Sandbox, SandboxRequestError
from tests.support.cluster import Cluster
from tests.support.manifests import at
from tests.support.operator import API, Operator, free_port
from tests.support.pages import ROOT, blocks, command, readers_environment, text
from tests.support.transcripts import Comparison, steps
from tests.support.waiting import eventually

QUICK_START = "docs/quickstart.md"
UNINSTALL = "docs/how-to/upgrade-and-uninstall.md"
RESTORE = "docs/how-to/restore-on-a-new-cluster.md"
HOW_TO = (
    "pin-a-node-port",
    "gitops",
    "migrate-from-kubectl",
    "troubleshoot",
    "choose-how-to-deliver-overrides",
    "add-a-load-balancer",
    "move-to-a-new-load-balancer",
    "one-service-per-pod",
)
KINDS = {
    "serviceoverrides": API,
    "managedservices": API,
    "statefulsets": "apps/v1",
    "pods": "v1",
    "services": "v1",
}
WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"


def script(page, words):
    """The lines of the page's one shell block that has these words."""
    [found] = [block for block in blocks(page, "sh") if words in block]
    return found.splitlines()


class Reader:
    """Someone at a terminal, with the quick start's sandbox and the clone's examples."""

    def __init__(self, sandbox, folder):
        self.cluster, self.folder, self.operator = Cluster(sandbox, "default"), folder, None
        (folder / "examples").symlink_to(ROOT / "examples")
        self.environment = readers_environment(sandbox.kubeconfig, folder / "cache")
        self.image = "moorline:0.1.0"

    def shell(self, line, *, stdin=None, codes=(0,), with_stderr=False):
        """Returns stdout. A leading moorline command runs in this process, since a new one would mostly import."""
        first, _, rest = line.partition(" | ")
        if first.startswith("moorline ") and not re.search("[<>;]| -f -", first):
            printed = self._moorline(first.replace("$IMAGE", self.image), (0,) if rest else codes, with_stderr)
            if not rest:
                return printed
            line, stdin = rest, printed
        words = ["bash", "-o", "pipefail", "-c", line]
        options = {"cwd": self.folder, "env": self.environment, "text": True, "timeout": 120}
        stderr = subprocess.STDOUT if with_stderr else subprocess.PIPE
        done = subprocess.run(words, input=stdin, stdout=subprocess.PIPE, stderr=stderr, **options)
        assert done.returncode in codes, f"{line}\n{done.stdout}{done.stderr}"
        return done.stdout

    def _moorline(self, line, codes, with_stderr):
        out, err = io.StringIO(), io.StringIO()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("sys.stdout", out)
            patch.setattr("sys.stderr", out if with_stderr else err)
            patch.setenv("KUBECONFIG", self.environment["KUBECONFIG"])
            patch.chdir(self.folder)
            code = run_moorline(shlex.split(line, comments=True)[1:])
        assert code in codes, f"{line}\n{out.getvalue()}{err.getvalue()}"
        return out.getvalue()

    def follow(self, transcripts, comparison):
        for line, shown in (step for transcript in transcripts for step in steps(transcript)):
            differs = "moorline diff" in line and re.search(r": (create|update|delete)\b", shown)
            code = int(bool(differs or shown.lower().startswith("error")))

            def check(line=line, shown=shown, code=code):
                comparison.check(shown, self.shell(line, codes=(code,), with_stderr=True))
                return True

            # A reader looks again, but a write has to give the page's reply the first time.
            if re.match("kubectl get|moorline (doctor|explain)", line):
                eventually(check)
            else:
                check()

    def start_operator(self):
        if not self.operator:
            install, start = script(QUICK_START, "--webhook-url")
            self.shell(install)
            flags = shlex.split(start.replace("9443", str(free_port())))[2:]
            self.operator = Operator(self.cluster.kubeconfig, self.folder, *flags)
            self.operator.start()

    def stop_operator(self):
        operator, self.operator = self.operator, None
        if operator:
            assert operator.stop() == 0
            operator.assert_no_surprises()

    def objects(self):
        found = []
        for plural, api in KINDS.items():
            with contextlib.suppress(SandboxRequestError):  # The CRDs may be absent.
                found += [(each["metadata"]["name"], plural, api) for each in self.cluster.list(plural, api)]
        return [each for each in found if each[0] != "kubernetes"]

    def tidy(self):
        with contextlib.suppress(SandboxRequestError):
            self.cluster.sandbox.request("DELETE", f"/apis/{API}/serviceprofiles")
        for each in self.objects():
            with contextlib.suppress(SandboxRequestError):
                self.cluster.delete(*each)
        return not self.objects()


@pytest.fixture(scope="module")
def shared_reader(tmp_path_factory):
    with Sandbox(simulate=True) as sandbox:
        reader = Reader(sandbox, tmp_path_factory.mktemp("reader"))
        try:
            yield reader
        finally:
            reader.stop_operator()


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
    transcripts = blocks(page, "console")
    assert transcripts
    reader.follow(transcripts, Comparison())
    # The garbage collector can take a minute to notice new CRDs, so an owned Service may still be there.
    left = (reader.cluster.get(*each) for each in reader.objects())
    assert [each for each in left if each and not each["metadata"].get("ownerReferences")] == []


def test_a_restored_service_has_its_old_numbers(reader, shell, operator):
    before, *after = blocks(RESTORE, "console")
    reader.follow([before], comparison := Comparison())
    shell(command(RESTORE, "> dump.yaml"))
    reader.follow(after, comparison)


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


def test_the_install_for_a_real_cluster_is_accepted_upgraded_and_removed(reader, shell):
    """The sandbox only marks the operator's pods ready."""
    reader.stop_operator()
    shell("kubectl delete mutatingwebhookconfiguration moorline --ignore-not-found")
    assert "successfully rolled out" in "".join(map(shell, script(QUICK_START, "rollout status")))
    reader.image = "moorline:0.2.0"
    parts = (script(UNINSTALL, words) for words in ("--crds-only | kubectl apply", "--image", "rollout"))
    assert "successfully rolled out" in "".join(shell(line) for part in parts for line in part)
    assert "moorline:0.2.0" in shell("kubectl -n moorline-system get deployment moorline -o wide")
    shell(*script(QUICK_START, "kubectl delete"))
    assert "moorline" not in shell("kubectl get crds,namespaces,clusterroles,mutatingwebhookconfigurations -o name")
