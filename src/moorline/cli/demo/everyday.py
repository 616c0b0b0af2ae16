"""The demo's first part: an override holds, `diff` catches a risk, and `doctor` finds a fault."""

import json
import shlex

from moorline.cli.demo.runner import SERVICES, Runner, Scene
from moorline.meta.paths import Json

INTRODUCTION = "First, the three jobs that most people use Moorline for."

_DB = f"{SERVICES}/db"
_OVERRIDES = "/apis/moorline.dev/v1alpha1/namespaces/default/serviceoverrides"
_PODS = "/api/v1/namespaces/default/pods"
_SLICES = "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices?labelSelector=kubernetes.io/service-name=db"
_OVERRIDE = """\
apiVersion: moorline.dev/v1alpha1
kind: ServiceOverride
metadata: {name: db-node-port}
spec:
  target: {name: db}
  template:
    spec:
      type: NodePort
      ports:
      - {name: postgres, nodePort: 30010}
"""
_LOAD_BALANCER = """\
apiVersion: v1
kind: Service
metadata: {name: db}
spec:
  type: LoadBalancer
  loadBalancerSourceRanges: [10.0.0.0/8]
  selector: {app: db}
  ports:
  - {name: postgres, port: 5432}
"""


def _service(version: str = "1", target_port: str = "postgres") -> Json:
    """The Service as its owner wants it."""
    ports = [{"name": "postgres", "port": 5432, "targetPort": target_port}]
    spec = {"type": "ClusterIP", "selector": {"app": "db"}, "ports": ports}
    return {"metadata": {"name": "db", "labels": {"version": version}}, "spec": spec}


def _exposure(service: Json) -> str:
    number = service["spec"]["ports"][0].get("nodePort")
    return f"a {service['spec']['type']} Service with " + (f"node port {number}" if number else "no node port")


def override_holds(runner: Runner) -> None:
    from moorline.cli.demo.operator import running_operator

    request = runner.sandbox.request
    wanted, owners = "a NodePort Service with node port 30010", "a ClusterIP Service with no node port"
    runner.heading("Set a field on a Service that something else owns")
    runner.tell("# The demo plays a database operator, which owns the Service db and keeps writing it as ClusterIP.")
    address = request("POST", SERVICES, _service())["spec"]["clusterIP"]
    runner.tell("# You edit db by hand to give it node port 30010. Then the owner writes it again.")
    request("PATCH", _DB, {"spec": {"type": "NodePort", "ports": [{"port": 5432, "nodePort": 30010}]}})
    stored = request("PUT", _DB, _service())
    runner.confirm(_exposure(stored) == owners, f"your edit is lost: db is {_exposure(stored)}")

    runner.tell("# Now Moorline's operator starts, with its admission webhook.")
    with running_operator(runner):
        given = runner.write("pin.yaml", _OVERRIDE)
        runner.quote(given[1], "target:", 6, "is a ServiceOverride, which pins the same two fields:")
        runner.run("apply", *given, "--wait")
        runner.tell("# The owner writes db again: type ClusterIP as ever, and the new label version=2.")
        # The reply is what that write stored. A later read could not tell a pin that held from one that was repaired.
        stored = request("PUT", _DB, _service("2"))
        runner.confirm(_exposure(stored) == wanted, f"the pins held: that very write stored {_exposure(stored)}")
        is_intact = stored["metadata"]["labels"] == {"version": "2"} and stored["spec"]["clusterIP"] == address
        runner.confirm(is_intact, f"the owner's new label was stored too, and the cluster IP is still {address}")

        runner.tell("# You delete the override.")
        request("DELETE", f"{_OVERRIDES}/db-node-port")
        runner.wait_until(lambda: not request("GET", _OVERRIDES)["items"], "the override to go")
        stored = request("GET", _DB)
        runner.confirm(_exposure(stored) == owners, f"the owner's values are back: db is {_exposure(stored)}")


def risk_is_caught(runner: Runner) -> None:
    runner.heading("Catch a dangerous change before it is made")
    given = runner.write("db.yaml", _LOAD_BALANCER)
    runner.run("apply", *given, quiet=True)
    runner.quote(given[1], "type:", 2, "is deployed, and admits only the private network:")
    runner.edit(given[1], "  loadBalancerSourceRanges: [10.0.0.0/8]\n", "")
    runner.tell("# An edit loses the second line. The file is still valid, and would open the database to everyone.")
    mark = runner.sandbox.mark()
    shown = runner.run("diff", *given, expect=1)
    runner.run("apply", *given, "--fail-on", "widens-access", expect=1)
    ranges, writes = runner.live("db").get("loadBalancerSourceRanges", []), len(runner.sandbox.writes(mark))
    is_caught = "[widens-access]" in shown and ranges == ["10.0.0.0/8"] and not writes
    runner.confirm(is_caught, f"the audit log has {writes} writes, and db still admits only {', '.join(ranges)}")


def fault_is_diagnosed(runner: Runner) -> None:
    request = runner.sandbox.request
    runner.heading("Find out why a Service gets no traffic")
    runner.tell("# The Service db leads to one ready pod. (The demo marks it ready: no container runs here.)")
    _create_ready_pod(runner)
    request("POST", SERVICES, _service())
    runner.wait_until(lambda: _endpoints(runner), "the Service's first endpoint")
    runner.tell("# Someone mistypes its targetPort, and Kubernetes accepts that.")
    request("PUT", _DB, _service(target_port="postgers"))
    runner.wait_until(lambda: not _endpoints(runner), "the Service to lose its endpoint")
    runner.confirm(not _endpoints(runner), "db has no endpoint left to send traffic to")

    shown = runner.run("doctor", "db", expect=1)
    patches = [shlex.split(line)[-1] for line in shown.splitlines() if line.lstrip().startswith("kubectl patch")]
    runner.confirm("[target-port-not-found]" in shown and len(patches) == 1, "doctor names the cause, and prints a fix")
    runner.tell("# The demo sends that patch.")
    request("PATCH", _DB, json.loads(patches[0]), content_type="application/json-patch+json")
    runner.wait_until(lambda: _endpoints(runner), "the Service's endpoint to come back")
    runner.run("doctor", "db")
    endpoints = _endpoints(runner)
    runner.confirm(endpoints == ["198.51.100.7:5432"], f"db has its endpoint again: {', '.join(endpoints)}")
    request("DELETE", f"{_PODS}/db-0?gracePeriodSeconds=0")


def _create_ready_pod(runner: Runner) -> None:
    request, ready, address = runner.sandbox.request, [{"type": "Ready", "status": "True"}], "198.51.100.7"
    request("POST", "/api/v1/nodes", {"metadata": {"name": "demo"}, "status": {"conditions": ready}})
    container = {"name": "db", "image": "postgres", "ports": [{"name": "postgres", "containerPort": 5432}]}
    spec = {"nodeName": "demo", "containers": [container]}
    request("POST", _PODS, {"metadata": {"name": "db-0", "labels": {"app": "db"}}, "spec": spec})
    status = {"phase": "Running", "podIP": address, "podIPs": [{"ip": address}], "conditions": ready}
    request("PATCH", f"{_PODS}/db-0/status", {"status": status})


def _endpoints(runner: Runner) -> list[str]:
    """Where kube-proxy would send db's traffic, by the EndpointSlices that Kubernetes' own controller wrote."""
    return [
        f"{endpoint['addresses'][0]}:{port['port']}"
        for each in runner.sandbox.request("GET", _SLICES)["items"]
        for endpoint in each.get("endpoints") or ()
        for port in each.get("ports") or ()
        if endpoint["conditions"].get("ready")
    ]


SCENES: tuple[Scene, ...] = (override_holds, risk_is_caught, fault_is_diagnosed)
