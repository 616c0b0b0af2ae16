"""A cluster of one node, on which Helm installs the chart and the pods really run.

The node is the test's own network namespace. It has the control plane and kube-proxy, and a link to each pod.
"""

import json
import signal
import subprocess
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from moorline.operator.override.webhook.certificates import issue
from moorline.sandbox import Sandbox, components
from moorline.sandbox.binaries import tool
from tests.image.build import CURRENT, IMAGES
from tests.image.kubelet import NODE, Kubelet
from tests.support.cluster import Cluster
from tests.support.operator import HOME
from tests.support.waiting import eventually
from tests.traffic.network import NODE_A, Namespace

KUBERNETES_SERVICE = "10.96.0.1"
POD_SECURITY = "pod-security.kubernetes.io/enforce"
ROLLOUT_SECONDS = 180
PROXY_LAG_SECONDS = 2


def make_node(network):
    node = Namespace(network, is_ours=True)
    node.join(Namespace(network), "outside", NODE_A, "192.0.2.2")
    # Without a route, a connection to a cluster IP would fail before it reached kube-proxy's rules.
    node.run("ip", "route", "add", components.SERVICE_RANGE, "via", "192.0.2.2")
    node.run("sh", "-c", "echo 1 > /proc/sys/net/ipv4/ip_forward")
    return node


@contextmanager
def _control_plane(folder):
    """The sandbox, and what pods need besides: the `kubernetes` Service, their tokens, and Deployments' controllers."""
    certificate = issue(KUBERNETES_SERVICE, datetime.now(UTC), timedelta(days=1))
    (public := folder / "kubernetes.crt").write_text(certificate.pem)
    (private := folder / "kubernetes.key").write_bytes(certificate.key)
    usual_server, usual_manager = components.api_server, components.controller_manager

    def api_server(*arguments, **options):
        kept = [each for each in usual_server(*arguments, **options) if "=ServiceAccount" not in each]
        addresses = ("--bind-address=0.0.0.0", f"--advertise-address={NODE_A}", "--endpoint-reconciler-type=lease")
        return [*kept, *addresses, f"--tls-sni-cert-key={public},{private}:{NODE_A}"]

    def controller_manager(binary, **_):
        added = ("--controllers=root-ca-certificate-publisher-controller", f"--root-ca-file={public}")
        return [*usual_manager(binary, workloads=True), *added]

    with patch.multiple(components, api_server=api_server, controller_manager=controller_manager), Sandbox() as sandbox:
        yield sandbox


@contextmanager
def running_site(network, node, folder):
    with _control_plane(folder) as sandbox, Kubelet(sandbox, node, IMAGES, folder) as kubelet:
        usual = "--iptables-min-sync-period=1s"  # kube-proxy's default
        proxy = network.start_proxy(node, NODE, tool("kube-proxy"), sandbox.kubeconfig, folder / "proxy.log", usual)
        try:
            labels = {POD_SECURITY: "restricted"}
            sandbox.request("POST", "/api/v1/namespaces", {"metadata": {"name": HOME, "labels": labels}})
            site = Site(sandbox, kubelet, proxy, folder)
            eventually(lambda: site.home.get("kube-root-ca.crt", "configmaps"))
            eventually(lambda: f"{NODE_A}:{sandbox.url.rpartition(':')[2]}" in node.run("iptables-save"), 60)
            yield site
        finally:
            proxy.kill()
            proxy.wait()
            for pod in list(kubelet.pods.values()):  # pytest shows this after a failure.
                print(f"--- {pod.name}, exit codes {pod.exit_codes}\n{pod.log.read_text()[-5000:]}")


class Site:
    def __init__(self, sandbox, kubelet, proxy, folder):
        self.sandbox, self.kubelet, self.folder, self._proxy = sandbox, kubelet, folder, proxy
        self.home, self.tenant = Cluster(sandbox, HOME), Cluster(sandbox, "default")

    def helm(self, *words, values=None):
        environment = {"HOME": str(self.folder), "KUBECONFIG": self.home.kubeconfig}
        command = [tool("helm"), *words, "--namespace", HOME]
        done = subprocess.run(command, input=json.dumps(values), capture_output=True, text=True, env=environment)
        assert done.returncode == 0, done.stderr

    def release(self, image=CURRENT, **values):
        """Installs or upgrades, and returns at once."""
        values["image"] = {"repository": "moorline", "tag": image.tag}
        self.helm("upgrade", "--install", "moorline", image.chart, "--values=-", values=values)

    def install(self, image=CURRENT, **values):
        self.release(image, **values)
        return self.rolled_out()

    def restart(self):
        self.home.kubectl("rollout", "restart", "deployment/moorline")
        return self.rolled_out()

    def restart_while_the_proxy_lags(self):
        """For a while after the only replica is told to stop, every new connection still goes to it."""
        (old,) = self.kubelet.running()
        eventually(lambda: f"{old.address}:" in self.kubelet.node.run("iptables-save"))
        self._proxy.send_signal(signal.SIGSTOP)
        try:
            self.home.kubectl("rollout", "restart", "deployment/moorline")
            eventually(lambda: old.is_deleted, ROLLOUT_SECONDS)
            time.sleep(PROXY_LAG_SECONDS)
        finally:
            self._proxy.send_signal(signal.SIGCONT)
        return self.rolled_out()

    def rolled_out(self):
        """The pods, once all are ready and the old ones are gone."""

        def check():
            if self.kubelet.errors:
                raise RuntimeError("a pod could not be run") from self.kubelet.errors[0]
            if crashed := [pod for pod in self.kubelet.running() if len(pod.exit_codes) > 2]:
                raise RuntimeError(f"{crashed[0].name} keeps ending:\n{crashed[0].log.read_text()}")
            deployment, pods = self.home.get("moorline", "deployments", "apps/v1"), self.kubelet.running()
            status, wanted = deployment["status"], deployment["spec"]["replicas"]
            assert status["observedGeneration"] == deployment["metadata"]["generation"]
            assert status["replicas"] == status["updatedReplicas"] == status["availableReplicas"] == wanted
            assert len(pods) == wanted and all(pod.is_ready for pod in pods)
            return pods

        return eventually(check, ROLLOUT_SECONDS)
