"""Stands in for the scheduler and the kubelet of one node: it runs each pod, probes it, reports it and stops it."""

import http.client
import json
import os
import signal
import threading
import time
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from itertools import count

from moorline.meta.paths import get_nested
from tests.image.container import Container
from tests.support.cluster import Cluster
from tests.traffic.network import NODE_A, Namespace

NODE = "node-a"
_POLL_SECONDS = 0.1
_RESTART_SECONDS = 1
# No pod has an earlier pod's address, so no connection to that one can reach it.
_SUBNETS = count(1)


class Kubelet:
    """`pods` keeps every pod that it has run, by name."""

    def __init__(self, sandbox, node, images, folder):
        self.sandbox, self.node, self.images, self.folder = sandbox, node, images, folder
        self.pods, self.errors, self.stopping = {}, [], threading.Event()
        self._threads = []

    def __enter__(self):
        status = {"addresses": [{"type": "InternalIP", "address": NODE_A}]}
        self.sandbox.request("POST", "/api/v1/nodes", {"metadata": {"name": NODE}, "status": status})
        self._spawn(self._run)
        return self

    def __exit__(self, *_):
        self.stopping.set()
        for thread in self._threads:
            thread.join()
        if self.errors:
            raise self.errors[0]

    def running(self):
        return [pod for pod in list(self.pods.values()) if not pod.is_gone]

    def _spawn(self, job):
        def run():
            try:
                job()
            except Exception as error:
                self.errors.append(error)
                raise

        self._threads.append(thread := threading.Thread(target=run))
        thread.start()

    def _run(self):
        while not self.stopping.wait(_POLL_SECONDS):
            for body in self.sandbox.request("GET", "/api/v1/pods")["items"]:
                if (name := body["metadata"]["name"]) not in self.pods:
                    self.pods[name] = Pod(self, body)
                    self._spawn(self.pods[name].run)
                self.pods[name].body = body


class Probe:
    """An HTTP probe with its period and thresholds. `passes` is its verdict so far."""

    def __init__(self, pod, name, passes):
        self._pod, self._spec, self.passes = pod, pod.container.spec[name], passes
        self._due, self._contrary = time.monotonic() + self._spec.get("initialDelaySeconds", 0), 0

    def run_if_due(self):
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + self._spec["periodSeconds"]
        target = self._spec["httpGet"]
        try:
            passed = 200 <= self._pod.get(target["path"], target["port"], self._spec["timeoutSeconds"])[0] < 400
        except (OSError, http.client.HTTPException):
            passed = False
        self._contrary = 0 if passed == self.passes else self._contrary + 1
        if self._contrary >= self._spec["successThreshold" if passed else "failureThreshold"]:
            self.passes, self._contrary = passed, 0


class Pod:
    """`exit_codes` has one entry for each time that its container ended, and `pid` is the container's process 1."""

    def __init__(self, kubelet, body):
        self.body, self.name = body, body["metadata"]["name"]
        self.pid, self.address, self.exit_codes, self.is_ready, self.is_gone = None, None, [], False, False
        self.terminated_at = self.ended_at = None
        self._kubelet, self._cluster = kubelet, Cluster(kubelet.sandbox, body["metadata"]["namespace"])
        self._folder = kubelet.folder / self.name
        self._folder.mkdir()
        self.log = self._folder / "log"
        self.log.touch()
        self.container = Container(kubelet.sandbox, body, kubelet.images, self._folder)

    def get(self, path, port="http", seconds=10):
        with closing(http.client.HTTPConnection(self.address, self.container.port(port), timeout=seconds)) as link:
            link.request("GET", path)
            reply = link.getresponse()
            return reply.status, reply.read().decode()

    def metric(self, name):
        samples = (line.rpartition(" ") for line in self.get("/metrics")[1].splitlines())
        return sum(float(value) for key, _, value in samples if key.split("{")[0] == name)

    def run(self):
        self._cluster.create({"metadata": {"name": self.name}, "target": {"name": NODE}}, f"pods/{self.name}/binding")
        with ExitStack() as stack:
            network = self._connect(stack)
            while not (self.is_deleted or self._kubelet.stopping.is_set()):
                self._run_container(network)
                if not self.is_deleted:
                    self._kubelet.stopping.wait(_RESTART_SECONDS)
        self._cluster.sandbox.request("DELETE", self._cluster.url(self.name, "pods"), {"gracePeriodSeconds": 0})
        self.is_gone = True

    @property
    def is_deleted(self):
        return "deletionTimestamp" in self.body["metadata"]

    def _connect(self, stack):
        if self.body["spec"].get("hostNetwork"):
            self.address = NODE_A
            return Namespace(stack, is_ours=True)
        network, number = Namespace(stack), next(_SUBNETS)
        gateway, self.address = f"10.244.{number}.1", f"10.244.{number}.2"
        self._kubelet.node.join(network, f"pod{number}", gateway, self.address)
        network.run("ip", "route", "add", "default", "via", gateway)
        return network

    def _run_container(self, network):
        reader, writer = os.pipe()
        with self.log.open("a") as log, open(reader) as info:
            with open(writer, "w"):
                process = network.start(*self.container.command(writer), stdout=log, stderr=log, pass_fds=[writer])
            self.pid = json.load(info)["child-pid"]
        self._report(is_ready=False)
        readiness, liveness = Probe(self, "readinessProbe", False), Probe(self, "livenessProbe", True)
        terminate_at = kill_at = None
        while process.poll() is None:
            now = time.monotonic()
            if kill_at is None and (self.is_deleted or not liveness.passes):
                grace = self.body["spec"]["terminationGracePeriodSeconds"]
                terminate_at, kill_at = now + self._pre_stop_seconds(), now + grace
            if terminate_at and now >= terminate_at:
                terminate_at, self.terminated_at = None, now
                self.signal(signal.SIGTERM)
            if self._kubelet.stopping.is_set() or (kill_at and now >= kill_at):
                self.signal(signal.SIGKILL)
            if kill_at is None:
                liveness.run_if_due()
            readiness.run_if_due()
            if readiness.passes != self.is_ready:
                self._report(is_ready=readiness.passes)
            time.sleep(_POLL_SECONDS / 2)
        if not self._kubelet.stopping.is_set():
            self.ended_at = time.monotonic()
            self.exit_codes.append(process.returncode)
            self._report(is_ready=False)

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.kill(self.pid, number)

    def _pre_stop_seconds(self):
        lifecycle = self.container.spec.get("lifecycle")
        seconds = get_nested(lifecycle, "preStop", "sleep", "seconds") or 0
        assert lifecycle in (None, {"preStop": {"sleep": {"seconds": seconds}}}), "only a preStop sleep can be run here"
        return seconds

    def _report(self, *, is_ready):
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        conditions = [
            {"type": name, "status": str(is_ready), "lastTransitionTime": now} for name in ("ContainersReady", "Ready")
        ]
        status = {"phase": "Running", "podIP": self.address, "podIPs": [{"ip": self.address}], "conditions": conditions}
        self._cluster.edit({"status": status}, f"{self.name}/status", "pods")
        self.is_ready = is_ready
