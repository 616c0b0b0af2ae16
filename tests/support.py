"""What the tests share: the command line, and one namespace of a sandbox."""

import contextlib
import io
import json
import subprocess
import sys
import time
from dataclasses import dataclass

from moorline.cli.main import run
from moorline.engine import paths
from moorline.sandbox import SandboxRequestError
from moorline.sandbox.binaries import tool
from moorline.sources.documents import dump_yaml

MOORLINE = [sys.executable, "-m", "moorline"]
CLEANUP_FINALIZER = "service.kubernetes.io/load-balancer-cleanup"


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def ok(self, code=0):
        assert self.code == code, f"exit {self.code}\n{self.out}\n{self.err}"
        assert "Traceback" not in self.err and "unexpected " not in self.err, self.err
        return self


def moorline(*words, stdin=""):
    """The real entry point, in this process: a new one would spend most of its time on imports."""
    out, err, old_stdin = io.StringIO(), io.StringIO(), sys.stdin
    sys.stdin = io.TextIOWrapper(io.BytesIO(stdin if isinstance(stdin, bytes) else stdin.encode()))
    try:
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            code = run([str(word) for word in words])
    finally:
        sys.stdin = old_stdin
    return Ran(code, out.getvalue(), err.getvalue())


def as_yaml(*documents):
    return "\n---\n".join(document if isinstance(document, str) else dump_yaml(document) for document in documents)


def service(name="web", *, metadata=None, **spec):
    """A manifest with one port and a selector, unless the arguments say otherwise."""
    spec = {"selector": {"app": "a"}, "ports": [{"name": "web", "port": 80}], **spec}
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name, **(metadata or {})}, "spec": spec}


def at(obj, path):
    """The value at a path such as spec.ports[web].nodePort or spec.ports[*].name, or None."""
    segments = paths.parse(path)
    if segments[:2] != paths.PORTS or len(segments) == 2:
        return paths.dig(obj, *segments)
    ports = obj["spec"].get("ports", [])
    if segments[2] == "*":
        return [paths.dig(port, *segments[3:]) for port in ports]
    return next((paths.dig(port, *segments[3:]) for port in ports if port.get("name") == segments[2]), None)


def eventually(check, seconds=30):
    """The first result of `check` that is true and raises no assertion."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            result = check()
            assert result, f"still {result!r}"
            return result
        except (AssertionError, KeyError, TypeError, IndexError, StopIteration):
            if time.monotonic() > deadline:
                raise
        time.sleep(0.03)


class Cluster:
    """A namespace, as its administrator and as a user of Moorline."""

    def __init__(self, sandbox, namespace, kubeconfig=None):
        self.sandbox, self.namespace = sandbox, namespace
        self.kubeconfig = str(kubeconfig or sandbox.kubeconfig)
        self.flags = ["--kubeconfig", self.kubeconfig, "-n", namespace]

    def url(self, name="", plural="services", api="v1"):
        prefix = "/apis/" if "/" in api else "/api/"
        return f"{prefix}{api}/namespaces/{self.namespace}/{plural}/{name}".rstrip("/")

    def get(self, name="web", plural="services", api="v1"):
        try:
            return self.sandbox.request("GET", self.url(name, plural, api))
        except SandboxRequestError as error:
            if error.status != 404:
                raise
            return None

    def list(self, plural="services", api="v1"):
        return self.sandbox.request("GET", self.url("", plural, api))["items"]

    def create(self, body, plural="services", api="v1"):
        return self.sandbox.request("POST", self.url("", plural, api), body)

    def edit(self, patch, name="web", plural="services", api="v1"):
        return self.sandbox.request("PATCH", self.url(name, plural, api), patch)

    def delete(self, name="web", plural="services", api="v1"):
        return self.sandbox.request("DELETE", self.url(name, plural, api))

    def give_address(self, name="web", ip="192.0.2.10"):
        """Stands in for the cloud."""
        return self.edit({"status": {"loadBalancer": {"ingress": [{"ip": ip}]}}}, f"{name}/status")

    def run(self, command, *words, stdin=""):
        return moorline(command, *self.flags, *words, stdin=stdin)

    def apply(self, *documents, flags=()):
        return self.run("apply", "-f", "-", *flags, stdin=as_yaml(*documents))

    def diff(self, *documents, flags=()):
        return self.run("diff", "-f", "-", *flags, stdin=as_yaml(*documents))

    def kubectl(self, *words, stdin=""):
        cache = ["--cache-dir", str(self.sandbox.kubeconfig.parent / "kubectl-cache")]
        command = [tool("kubectl"), *self.flags, *cache, *map(str, words)]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def writes(self, since):
        """Moorline's write requests in this namespace, but for a Lease's."""
        return [
            event
            for event in self.sandbox.writes(since)
            if event["objectRef"].get("namespace") == self.namespace and event["objectRef"]["resource"] != "leases"
        ]

    def assert_at_rest(self, *documents, flags=()):
        mark = self.sandbox.mark()
        assert self.diff(*documents, flags=flags).ok().out == ""
        assert all(line.endswith(" unchanged") for line in self.apply(*documents, flags=flags).ok().out.splitlines())
        assert self.writes(mark) == []

    def as_account(self, name, *rules):
        """The same namespace, as a user who has only these (resources, verbs) in it."""
        rbac = "rbac.authorization.k8s.io/v1"
        listed = [{"apiGroups": ["*"], "resources": resources, "verbs": verbs} for resources, verbs in rules]
        self.create({"metadata": {"name": name}, "rules": listed}, "roles", rbac)
        subject = {"kind": "ServiceAccount", "name": name, "namespace": self.namespace}
        binding = {"metadata": {"name": name}, "subjects": [subject], "roleRef": {"kind": "Role", "name": name}}
        self.create(binding, "rolebindings", rbac)
        for resources, verbs in rules[:1]:
            wanted = {"namespace": self.namespace, "resource": resources[0], "verb": verbs[0]}
            review = {"spec": {"user": f"system:serviceaccount:{self.namespace}:{name}", "resourceAttributes": wanted}}
            url = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
            eventually(lambda url=url, review=review: self.sandbox.request("POST", url, review)["status"]["allowed"])
        return Cluster(self.sandbox, self.namespace, self.sandbox.kubeconfig_for(self.namespace, name))
