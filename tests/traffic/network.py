"""Network namespaces that stand for nodes, a pod and a client.

None has a name, so each ends with its last process, and there is nothing to clean up after a crash.

    client ---- node-a ---- pod        node-a is the test's own namespace, with the control plane and the operator
       |          |
       +------- node-b
"""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

from tests.support.waiting import eventually

NODE_A, NODE_B, POD = "192.0.2.1", "198.51.100.1", "10.244.1.2"
A_FROM_B = "203.0.113.1"
# The program is killed when the thread that started it ends.
_DIE_WITH_THE_TEST = ("setpriv", "--pdeathsig=KILL")


def _identity(pid):
    return os.readlink(f"/proc/{pid}/ns/net")


def is_isolated():
    """Whether this process is in a new network namespace, as `unshare --net` leaves it: loopback only, and down."""
    links = subprocess.run(["ip", "-oneline", "link", "show", "up"], capture_output=True, text=True, check=True)
    return not links.stdout.strip() and _identity("self") != _identity(os.getppid())


class Namespace:
    def __init__(self, stack, *, is_ours=False):
        self._stack, self._enter, self.pid = stack, [], os.getpid()
        if not is_ours:
            self.pid = self.start("unshare", "--net", "sleep", "infinity").pid
            eventually(lambda: _identity(self.pid) != _identity("self"))
            self._enter = ["nsenter", f"--net=/proc/{self.pid}/ns/net"]
        self.run("ip", "link", "set", "lo", "up")

    def run(self, *command):
        done = subprocess.run([*self._enter, *map(str, command)], capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, f"{command}: {done.stderr}"
        return done.stdout

    def start(self, *command, **streams):
        process = subprocess.Popen([*_DIE_WITH_THE_TEST, *self._enter, *map(str, command)], **streams)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def join(self, other, link, ours, theirs):
        self.run("ip", "link", "add", "name", link, "type", "veth", "peer", "name", link, "netns", other.pid)
        for side, address in ((self, ours), (other, theirs)):
            side.run("ip", "address", "add", f"{address}/24", "dev", link)
            side.run("ip", "link", "set", "dev", link, "up")


class Network(ExitStack):
    def build(self):
        self.node_a = Namespace(self, is_ours=True)
        self.node_b, self.pod, self.client = (Namespace(self) for _ in range(3))
        self.node_a.join(self.client, "client-a", NODE_A, "192.0.2.2")
        self.node_b.join(self.client, "client-b", NODE_B, "198.51.100.2")
        self.node_a.join(self.node_b, "nodes", A_FROM_B, "203.0.113.2")
        self.node_a.join(self.pod, "pod", "10.244.1.1", POD)
        self.pod.run("ip", "route", "add", "default", "via", "10.244.1.1")
        self.node_b.run("ip", "route", "add", "10.244.1.0/24", "via", A_FROM_B)
        self.client.run("ip", "route", "add", "10.96.0.0/16", "via", NODE_A)
        for node in (self.node_a, self.node_b):
            node.run("sh", "-c", "echo 1 > /proc/sys/net/ipv4/ip_forward")
        return self

    def start_proxy(self, node, name, binary, kubeconfig, log: Path, *flags):
        # 0 tells kube-proxy to leave these alone. The size of the table belongs to the whole machine.
        untouched = ("max-per-core", "tcp-timeout-established", "tcp-timeout-close-wait")
        with log.open("w") as output:
            return node.start(
                *(binary, "--proxy-mode=iptables", f"--kubeconfig={kubeconfig}", f"--hostname-override={name}"),
                *(f"--conntrack-{setting}=0" for setting in untouched),
                # At once, so that even a short-lived change of a Service reaches the rules.
                *("--iptables-min-sync-period=0", "--cluster-cidr=10.244.0.0/16", "--oom-score-adj=0"),
                *("--healthz-bind-address=127.0.0.1:10256", *flags),
                stdout=output,
                stderr=output,
            )
