"""The image, run as the chart's pod spec says. Run it with `make image-test`.

It needs root, so its name keeps plain `pytest` from collecting it.
"""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from moorline.version import VERSION
from tests.image.build import CURRENT, FIRST, PREVIOUS
from tests.image.container import in_image
from tests.image.one_node import POD_SECURITY, make_node, running_site
from tests.image.owners import PINS, owners_writing, pin, wait_for_the_webhook, write
from tests.support.manifests import at
from tests.support.operator import API, HOME, managed, template
from tests.support.overrides import CONFIGURATION, tried
from tests.support.waiting import eventually
from tests.traffic.network import NODE_A, Network, is_isolated

RESTARTS = 3
# For the endpoints and kube-proxy to drop a pod, on a busy machine.
CATCH_UP_SECONDS = 5
OPENSHIFT_USER = 1000680000


@pytest.fixture(scope="module")
def network():
    if not is_isolated():
        pytest.exit("this changes iptables rules, so it runs only in a new network namespace; use `make image-test`", 2)
    with Network() as network:
        yield network


@pytest.fixture(scope="module")
def node(network):
    return make_node(network)


@pytest.fixture
def site(network, node, tmp_path):
    with running_site(network, node, tmp_path) as site:
        yield site
    for pod in site.kubelet.pods.values():
        assert "unexpected" not in (log := pod.log.read_text()) and "Traceback" not in log


def operator_process(pod):
    """The folder in /proc of the operator, which is the child of the container's process 1."""
    (child,) = Path(f"/proc/{pod.pid}/task/{pod.pid}/children").read_text().split()
    return Path("/proc", child)


def status_of(process):
    lines = (line.partition(":") for line in (process / "status").read_text().splitlines())
    return {key: value.split() for key, _, value in lines}


def leader(pods):
    leaders = [pod for pod in pods if pod.metric("leader_election_master_status")]
    assert len(leaders) == 1
    return leaders[0]


def assert_nothing_was_lost(writes):
    assert writes.failed == [] and writes.unpinned == [] and writes.stored >= 100


def assert_stopped_cleanly(site):
    """Each pod that is gone ended once, by itself, within its grace period."""
    gone = [pod for pod in site.kubelet.pods.values() if pod.is_gone]
    assert gone and [pod.exit_codes for pod in gone] == [[0]] * len(gone)
    assert all(pod.exit_codes == [] for pod in site.kubelet.running())


def assert_the_owners_values_come_back(site, overrides):
    for each in overrides:
        each.delete()
    eventually(lambda: site.tenant.list("serviceoverrides", API) == [])
    for name in PINS:
        spec = site.tenant.get(name)["spec"]
        assert (spec["type"], spec["sessionAffinity"]) == ("ClusterIP", "None")


def test_the_image_runs_this_version_and_says_what_it_is():
    assert VERSION in in_image(CURRENT, *CURRENT.config["Entrypoint"], "--version")
    assert CURRENT.config["Labels"]["org.opencontainers.image.title"] == "Moorline"


def test_the_operator_has_nothing_to_compile_when_it_starts():
    modules = "import moorline.cli.main, moorline.operator.manager"
    loaded = in_image(CURRENT, "sh", "-c", f"python -v -c '{modules}' 2>&1").splitlines()
    sources = [line for line in loaded if line.startswith("# code object from")]
    assert len(sources) > 100 and [line for line in sources if not line.endswith(".pyc'")] == []


def test_two_replicas_run_unprivileged_and_both_answer_through_the_service(site, say):
    pods = site.install()
    assert len(pods) == 2
    for process in map(operator_process, pods):
        status = status_of(process)
        assert {*status["Uid"], *status["Gid"]} == {"65532"} and status["NoNewPrivs"] == ["1"]
        assert {status[each][0] for each in ("CapPrm", "CapEff", "CapBnd")} == {"0" * 16}
        with pytest.raises(OSError, match="Read-only"):
            (process / "root/opt/moorline/written").touch()

    mark = site.sandbox.mark()
    managed(site.tenant, template=template(type="NodePort")).ready()
    pin(site.tenant)
    assert {each["user"]["username"] for each in site.sandbox.writes(mark)} == {
        f"system:serviceaccount:{HOME}:moorline"
    }
    hooks = site.sandbox.request("GET", CONFIGURATION)["webhooks"]
    assert {hook["clientConfig"]["service"]["name"] for hook in hooks} == {"moorline"}

    before = [pod.metric("moorline_admission_requests_total") for pod in pods]

    def both_have_answered():
        # The API server opens another connection, for which kube-proxy chooses a pod, only when all others are busy.
        # It keeps 25, so the pods are paused until more calls than that are waiting.
        operators = [int(operator_process(pod).name) for pod in pods]
        with ThreadPoolExecutor(48) as pool:
            for pid in operators:
                os.kill(pid, signal.SIGSTOP)
            try:
                replies = pool.map(lambda round_: write(site.tenant, "cache", round_, "&dryRun=All"), range(48))
                time.sleep(1)
            finally:
                for pid in operators:
                    os.kill(pid, signal.SIGCONT)
        assert {at(reply, "spec.sessionAffinity") for reply in replies} == {"ClientIP"}
        return all(pod.metric("moorline_admission_requests_total") > n for pod, n in zip(pods, before, strict=True))

    eventually(both_have_answered)
    memory = int(status_of(operator_process(leader(pods)))["VmHWM"][0]) / 1024
    say(f"two replicas: the leader's peak memory is {memory:.0f} MiB")


def through_restarts(site, restart):
    with owners_writing(site.tenant, site.folder) as writes:
        for _ in range(RESTARTS):
            restart()
    return writes


def test_no_write_fails_and_no_pin_is_lost_through_rolling_restarts(site, say):
    site.install()
    overrides = pin(site.tenant)
    writes = through_restarts(site, site.restart)
    say(f"{RESTARTS} rolling restarts of two replicas: {writes}")
    assert_nothing_was_lost(writes)
    assert len(site.kubelet.pods) == 2 * (1 + RESTARTS)
    assert_stopped_cleanly(site)
    assert_the_owners_values_come_back(site, overrides)


def test_a_stopping_replica_answers_until_kube_proxy_has_caught_up(site, say):
    site.install(replicas=1)
    pin(site.tenant)
    writes = through_restarts(site, site.restart_while_the_proxy_lags)
    say(f"{RESTARTS} rolling restarts of one replica, while kube-proxy lags: {writes}")
    assert_nothing_was_lost(writes)
    assert_stopped_cleanly(site)


def test_writes_fail_and_pins_are_lost_if_a_replica_stops_at_once(site, say):
    """The control, which shows that the two tests above can fail."""
    site.install(replicas=1, extraArgs=["--shutdown-delay=0s"])
    pin(site.tenant)
    writes = through_restarts(site, site.restart_while_the_proxy_lags)
    say(f"the same with --shutdown-delay=0s, as a control: {writes}")
    assert writes.failed and all("failed calling webhook" in each.message for each in writes.failed)
    assert writes.unpinned


def test_work_goes_on_after_the_leader_is_killed_and_restarted(site):
    pods = site.install()
    overrides = pin(site.tenant)
    killed = eventually(lambda: leader(pods))
    killed.signal(signal.SIGKILL)
    eventually(lambda: killed.exit_codes)
    site.rolled_out()
    eventually(lambda: leader(pods), 60)
    managed(site.tenant, template=template()).ready()
    wait_for_the_webhook(overrides)
    assert at(write(site.tenant, "db", 1), "spec.type") == "NodePort"


def test_a_pod_that_is_told_to_stop_while_it_starts_does_not_run_on(site):
    site.release(replicas=1)
    (pod,) = eventually(site.kubelet.running, 60)

    def has_begun():
        children = Path(f"/proc/{pod.pid}/task/{pod.pid}/children").read_text().split()
        return any(Path(f"/proc/{pid}/comm").read_text() == "moorline\n" for pid in (pod.pid, *children))

    eventually(lambda: pod.pid)
    while not has_begun():  # Not `eventually`, whose pauses could outlast the start.
        time.sleep(0.002)
    pod.signal(signal.SIGTERM)
    assert eventually(lambda: pod.exit_codes, 20) == [128 + signal.SIGTERM]


def test_it_runs_as_any_user_with_no_passwd_entry_and_no_home(site):
    # What OpenShift's admission gives a pod: a user from the namespace's range, in the root group.
    pods = site.install(podSecurityContext={"runAsUser": OPENSHIFT_USER, "fsGroup": OPENSHIFT_USER})
    for process in map(operator_process, pods):
        assert (status_of(process)["Uid"][0], status_of(process)["Gid"][0]) == (str(OPENSHIFT_USER), "0")
        assert str(OPENSHIFT_USER) not in (process / "root/etc/passwd").read_text()
        assert b"\0HOME=" not in b"\0" + (process / "environ").read_bytes()
    pin(site.tenant)
    assert at(write(site.tenant, "db", 1), "spec.type") == "NodePort"


def test_it_answers_on_the_nodes_network_at_other_ports(site):
    site.sandbox.request("PATCH", f"/api/v1/namespaces/{HOME}", {"metadata": {"labels": {POD_SECURITY: "privileged"}}})
    (pod,) = site.install(replicas=1, hostNetwork=True, httpPort=18080, webhook={"port": 19443})
    pin(site.tenant)
    assert at(write(site.tenant, "db", 1), "spec.type") == "NodePort"
    assert f"{pod.address}:19443" in site.kubelet.node.run("iptables-save") and pod.address == NODE_A


@pytest.mark.parametrize(
    ("release", "policy", "held", "crds_first"),
    [
        pytest.param(PREVIOUS, "Auto", ("db", "cache"), True, id="previous"),
        pytest.param(FIRST, "Auto", ("db",), True, id="first"),
        pytest.param(FIRST, "Fail", ("db", "cache"), False, id="first, Fail, CRDs last"),
    ],
)
def test_an_upgrade_keeps_the_pins_and_addresses(site, say, release, policy, held, crds_first):
    """The first release closes its port as soon as it is told to stop, which is a short outage for some writes."""
    old = site.install(release)
    overrides = pin(site.tenant)
    web = managed(site.tenant, template=template(type="NodePort")).ready()

    def addresses():
        paths = ("metadata.uid", "spec.clusterIP", "spec.ports[*].nodePort")
        return [[at(each, path) for path in paths] for each in site.tenant.list()]

    def is_pinned_by_the_webhook():
        reply = tried(write, site.tenant, "db", 0, "&dryRun=All")
        return reply and at(reply, "spec.type") == "NodePort"

    def upgrade_crds():
        crds = in_image(CURRENT, *CURRENT.config["Entrypoint"], "manifests", "--crds-only")
        site.home.kubectl("apply", "--server-side", "--force-conflicts", "-f", "-", stdin=crds)

    # The first release says Ready without checking that the API server can reach its webhook yet.
    eventually(is_pinned_by_the_webhook)
    before = addresses()
    with owners_writing(site.tenant, site.folder) as writes:
        if crds_first:
            upgrade_crds()
        new = site.install(CURRENT, webhook={"failurePolicy": policy})
        if not crds_first:
            upgrade_crds()
        # Only the new operator can act on these.
        wait_for_the_webhook([each.edit(template={"metadata": {"labels": {"upgraded": "yes"}}}) for each in overrides])
        web.edit(template={"metadata": {"labels": {"upgraded": "yes"}}}).ready()
    say(f"upgrade from {release.tag}, failurePolicy={policy}: {writes}")
    assert {pod.container.spec["image"] for pod in old} == {release.reference}
    assert {pod.container.spec["image"] for pod in new} == {CURRENT.reference}
    for failure in writes.failed:
        assert release == FIRST and "failed calling webhook" in failure.message
        assert any(
            pod.terminated_at <= failure.answered_at and failure.sent_at <= pod.ended_at + CATCH_UP_SECONDS
            for pod in old
        ), failure
    assert writes.stored >= 100 and [each for each in writes.unpinned if each.startswith(held)] == []
    assert at(site.tenant.get("cache"), "spec.sessionAffinity") == "ClientIP"
    assert addresses() == before
    assert all(site.tenant.get(name)["metadata"]["labels"]["upgraded"] == "yes" for name in (*PINS, "web"))
    assert_stopped_cleanly(site)
    assert_the_owners_values_come_back(site, overrides)


def test_uninstalling_as_documented_leaves_the_services_writable(site):
    site.install()
    assert_the_owners_values_come_back(site, pin(site.tenant))
    site.helm("uninstall", "moorline")
    eventually(lambda: not site.kubelet.running(), 60)
    assert_stopped_cleanly(site)
    assert site.sandbox.request("GET", CONFIGURATION.removesuffix("/moorline"))["items"] == []
    assert at(write(site.tenant, "db", 1), "spec.type") == "ClusterIP"
