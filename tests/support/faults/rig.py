"""Moorline behind the proxy: its logins, its processes, and one trial of a story under a fault."""

import json
import signal
from collections import Counter
from contextlib import suppress

from moorline.sandbox import SandboxError
from moorline.sandbox.credentials import write_private
from tests.support.cli import Ran, moorline
from tests.support.cluster import Cluster
from tests.support.faults.proxy import token_in
from tests.support.manifests import as_yaml
from tests.support.operator import API, HOME, Operator, free_port, install, managed, template
from tests.support.processes import started
from tests.support.waiting import eventually

LEASE = f"/apis/coordination.k8s.io/v1/namespaces/{HOME}/leases/moorline"
LEASE_SECONDS = 3
TIMEOUT = 90
ALWAYS_WATCHED = frozenset({"services", "managedservices", "serviceoverrides"})


class Login:
    """A kubeconfig for the proxy, whose token comes from a file or from a credential plugin."""

    def __init__(self, proxy, folder, who, real_kubeconfig):
        self.who, self.kubeconfig, self.token_file = who, folder / f"{who}.kubeconfig", folder / f"{who}.token"
        self._proxy, self._real = proxy, real_kubeconfig
        self.has_plugin = None
        self.renew()
        self.choose(plugin=False)

    def choose(self, *, plugin):
        """Whether that was a change."""
        script = 'token=$(cat "$0") && printf \'{"kind": "ExecCredential", "status": {"token": "%s"}}\' "$token"'
        command = {"apiVersion": "client.authentication.k8s.io/v1", "command": "sh", "interactiveMode": "Never"}
        path = str(self.token_file)
        config = json.loads(self._real.read_text())
        config["clusters"][0]["cluster"]["server"] = self._proxy.url
        config["users"][0]["user"] = (
            {"exec": command | {"args": ["-c", script, path]}} if plugin else {"tokenFile": path}
        )
        write_private(self.kubeconfig, json.dumps(config))
        had_plugin, self.has_plugin = self.has_plugin, plugin
        return had_plugin != plugin

    def expire(self):
        return self._proxy.issue(self.who, token_in(self._real))

    def renew(self):
        write_private(self.token_file, self.expire())


class Rig:
    """What `apply` and the operator have in common as the subject of a trial."""

    def __init__(self, sandbox, proxy, folder, real_kubeconfig):
        self.sandbox, self.proxy, self.folder = sandbox, proxy, folder
        self.login = Login(proxy, folder, self.name, real_kubeconfig)
        self.fired = Counter()
        self.process = None

    def kill(self):
        self.process.kill()
        self.process.wait()

    def until(self, check):
        """An API server that is restarting, or a webhook that is down, is only a reason to try again."""

        def attempt():
            self.tend()
            try:
                check()
            except SandboxError as error:
                raise AssertionError(str(error)) from error
            return True

        eventually(attempt, TIMEOUT)

    def tend(self):
        pass

    def trial(self, story_type, fault_type, write=1):
        """Whether the fault fired, which it does not if the story has fewer writes."""
        made = self.sandbox.request("POST", "/api/v1/namespaces", {"metadata": {"generateName": "trial-"}})
        cluster = Cluster(self.sandbox, made["metadata"]["name"])
        story = story_type(cluster, self)
        fault = fault_type(self, story, write)
        try:
            self.prepare(fault)
            story.begin()
            self.proxy.writes.clear()
            self.proxy.rule = fault.rule
            fault.before()
            self.play(story, fault)
            self.proxy.rule = None
            fault.verify()
            story.verify([call for call in self.proxy.writes if call.took_effect])
        except BaseException as error:
            error.add_note(f"in {self.name}: {story_type.__name__}, with {fault.kind} at write {write}")
            error.add_note("\n".join(f"{c.who} {c.method} {c.path} {c.status}" for c in self._last_writes()))
            raise
        finally:
            self.proxy.rule = None
            fault.lift()
            self.clear(cluster)
        self.fired[fault.kind] += fault.has_fired
        return fault.has_fired

    def _last_writes(self):
        return [call for call in self.proxy.writes if call.resource != "leases"][-40:]

    def prepare(self, fault):
        return self.login.choose(plugin=fault.needs_plugin)

    def clear(self, cluster):
        cluster.delete("", "services")


class ApplyRig(Rig):
    name = "apply"

    def __init__(self, sandbox, proxy, folder):
        super().__init__(sandbox, proxy, folder, sandbox.kubeconfig)

    def apply(self, story, *, as_process=False):
        manifest = self.folder / "services.yaml"
        manifest.write_text(as_yaml(*story.wanted()))
        words = ["apply", "--kubeconfig", self.login.kubeconfig, "-n", story.cluster.namespace, "-f", manifest]
        if not as_process:
            return moorline(*words, *story.flags)
        with started(*words, *story.flags) as self.process:
            out, err = self.process.communicate(timeout=TIMEOUT)
        return Ran(self.process.returncode, out, err)

    def play(self, story, fault):
        ran = self.apply(story, as_process=fault.kills)
        fault.disarm()
        if fault.kills and fault.has_fired:
            ran.ok(-signal.SIGKILL)
        elif ran.code:
            assert fault.has_fired and fault.may_stop_apply, ran.err
            assert ran.ok(2).err
        if ran.code:
            self.apply(story).ok()
        story.check()
        written = len(self.proxy.writes)
        self.apply(story).ok()
        assert self.proxy.writes[written:] == []


class OperatorRig(Rig):
    name = "operator"

    def __init__(self, sandbox, proxy, folder):
        account = install(sandbox)
        super().__init__(sandbox, proxy, folder, account)
        flags = ["--lease-namespace", HOME, "--lease-duration", LEASE_SECONDS, "--watch-timeout", 1]
        webhook = ["--webhook-url", f"https://127.0.0.1:{free_port()}"]
        # No short --resync: it would hide a retry that was never scheduled.
        self.operator = Operator(self.login.kubeconfig, folder, *flags, *webhook)
        self.standby = Operator(Login(proxy, folder, "standby", account).kubeconfig, folder, *flags)
        self._was_killed = False

    def kill(self):
        self._was_killed = True
        super().kill()

    def start(self):
        if self.process:
            self.operator.assert_no_surprises()
            with suppress(SandboxError):  # Spares the wait for a dead leader's Lease.
                self.sandbox.request("DELETE", LEASE)
        self._was_killed = False
        self.process = self.operator.start().process

    def stop(self):
        if self.operator.process:
            self.operator.stop()
            self.operator.assert_no_surprises()

    def tend(self):
        """As a kubelet would. But the operator has no excuse for ending by itself."""
        if self.process.poll() is not None:
            if not self._was_killed:
                raise RuntimeError(f"the operator exited:\n{self.operator.log_path.read_text()[-3000:]}")
            self.start()

    def wait_for_caches(self):
        """Until each watch has run once from start to end, and so has delivered all that happened before now."""
        self.proxy.opened_watches.clear()

        def check():
            opened = Counter(call.resource for call in list(self.proxy.opened_watches) if call.who == self.name)
            return all(opened[resource] >= 2 for resource in ALWAYS_WATCHED | opened.keys())

        eventually(check, TIMEOUT)

    def wait_for_queue(self):
        """Until the leader has reconciled a resource that was queued after all the others, and has none waiting."""
        barrier = managed(Cluster(self.sandbox, "default"), "barrier", suspend=True, template=template())
        try:
            barrier.until("Suspended", "Suspended")
        finally:
            barrier.delete()
        eventually(lambda: self.operator.metric("workqueue_depth") == 0, TIMEOUT)

    def prepare(self, fault):
        if super().prepare(fault) or not self.process or self.process.poll() is not None:
            self.stop()
            self.start()

    def play(self, story, fault):
        self.until(story.change)
        fault.meanwhile()
        self.until(story.check)
        fault.disarm()
        fault.afterwards()
        self.until(story.check)
        self.operator.assert_no_surprises()

    def clear(self, cluster):
        cluster.delete("", "managedservices", API)
        cluster.delete("", "serviceoverrides", API)
        for left in cluster.list("serviceoverrides", API):
            with suppress(SandboxError):
                cluster.edit({"metadata": {"finalizers": None}}, left["metadata"]["name"], "serviceoverrides", API)
        super().clear(cluster)
