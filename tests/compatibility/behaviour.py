"""The part of the public surface that only real runs show. Recordings rest on these inputs: add runs, change none."""

import asyncio
import contextlib
import itertools
import json
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

import moorline
from moorline.sandbox import SandboxRequestError
from tests.compatibility.rig import SLICES, control_plane, new_namespace, operating, ready_pod, write_as
from tests.support import cli
from tests.support.manifests import CLEANUP_FINALIZER, as_yaml, at, service
from tests.support.operator import Resource, managed, resource, template
from tests.support.overrides import cluster_rule
from tests.support.post_render import post_render
from tests.support.probes import EXAMPLE
from tests.support.processes import started
from tests.support.waiting import eventually
from tests.support.webhooks import mutating_webhook

SECTIONS = ("outputs", "exitCodes", "doctorCodes", "members", "conditions", "metrics")
BALANCER = {"type": "LoadBalancer", "externalTrafficPolicy": "Local"}
UPSTREAMS = {"labels": {"app.kubernetes.io/created-by": "moco"}}
JSON = ("-o", "json")

# Keys whose values programs compare, and keys that hold any value of a Service.
_ENUMERATED = ("action", "op", "type", "kind", "apiVersion", "code", "severity", "path", "operation", "verb")
_OPAQUE = ("value", "from", "to")
_MEMBERS = {
    "Result": ("outcome", "service", "plan", "warnings"),
    "Plan": (
        *("action", "namespace", "name", "changes", "consequences", "warnings", "pending", "reason", "differs"),
        *("request", "fallback"),
    ),
    "Change": ("path", "op", "old", "new"),
    "Request": ("method", "path", "query", "content_type", "body"),
    "Layer": ("body", "name", "protect", "source"),
    "Desired": ("name", "namespace", "service", "origins"),
    "origin": ("layer", "source", "line"),
    "problem": ("message", "path", "source", "line"),
    "MoorlineError": ("retryable",),
    "InvalidInput": ("retryable", "problems"),
    "Refused": ("retryable", "plan"),
    "NotAsDeclared": ("retryable", "service"),
    "Sandbox": ("kubeconfig", "audit_log", "url", "version"),
    "SandboxRequestError": ("status", "body"),
}
_TYPES = {"null": type(None), "boolean": bool, "number": int | float, "string": str, "path": Path}
_TYPES |= {"object": Mapping, "array": Sequence}


def _type_of(value):
    return next((name for name, kind in _TYPES.items() if isinstance(value, kind)), type(value).__name__)


def _walk(path, key, value):
    yield path, key, value
    if isinstance(value, dict) and key not in _OPAQUE:
        for inner, item in value.items():
            yield from _walk(f"{path}.{inner}", inner, item)
    elif isinstance(value, list) and key not in _OPAQUE:
        for item in value:
            yield from _walk(f"{path}[]", None, item)


class Seen:
    def __init__(self):
        self.sections = {section: {} for section in SECTIONS}

    def _add(self, section, name, trait, *values):
        traits = self.sections[section].setdefault(name, {})
        traits[trait] = sorted({*traits.get(trait, ()), *values})

    def shape(self, title, body, enumerated=_ENUMERATED):
        for path, key, value in _walk(f"{title} $", None, body):
            self._add("outputs", path, "types", _type_of(value))
            if key in enumerated:
                self._add("outputs", path, "values", value)

    def code(self, title, code):
        self.sections["exitCodes"][title] = {"code": code}

    def run(self, title, ran, enumerated=_ENUMERATED):
        self.code(title, ran.code)
        if ran.out.startswith("{"):
            self.shape(title, ran.json, enumerated)
        return ran

    def members(self, title, kind, instance):
        if hasattr(moorline, kind):
            self.sections["members"][title] = {"isInstance": isinstance(instance, getattr(moorline, kind))}
        for name in (name for name in _MEMBERS[kind] if hasattr(instance, name)):
            value = getattr(instance, name)
            is_enumerated = name in ("outcome", "action", "op", "method", "content_type", "retryable", "differs")
            traits = {"type": _type_of(value)} | ({"value": value} if is_enumerated else {})
            self.sections["members"][f"{title}: {kind}.{name}"] = traits

    def conditions(self, title, body):
        listed = at(body, "status.conditions") or ()
        self._add("conditions", title, "conditions", *(f"{c['type']}={c['status']} {c['reason']}" for c in listed))

    def metrics(self, text):
        for family in text_string_to_metric_families(text):
            # The others are the client library's own.
            for sample in family.samples:
                if not (sample.name.startswith("process_") or sample.name.endswith("_created")):
                    self._add("metrics", sample.name, "labels", *sample.labels)
                    self.sections["metrics"][sample.name]["type"] = family.type


def offline(seen, cluster, folder):
    (folder / "layer.yaml").write_text("spec: {type: NodePort}")
    render = ["render", "-f", "-", "--layer", folder / "layer.yaml"]
    given = as_yaml(service(metadata={"namespace": "shop", "labels": {"app": "a"}}))
    seen.run("render", cli.moorline(*render, *JSON, stdin=given))
    seen.run("render --show-origin", cli.moorline(*render, *JSON, "--show-origin", stdin=given))
    seen.run("render, in kubectl's spellings", cli.moorline("-nshop", "render", "-f=-", "-o=json", stdin=given))
    seen.run("render, bad input", cli.moorline(*render, stdin=as_yaml(service(type="Nonsense"))))
    flags = ["--external-traffic-policy=Local", "--internal-traffic-policy=Local", "--node-port=web=30001"]
    flags += ["--node-port=53/UDP=30002", "--source-range=192.0.2.0/24", "--annotation=a=b", "--profile=office"]
    seen.run("expose --dry-run", cli.moorline("expose", "db", "-n", "shop", *flags, "--dry-run", *JSON))
    for words in (["--version"], ["--help"], ["manifests"], ["no-such-command"], ["render", "--no-such-flag"]):
        seen.run(" ".join(words), cli.moorline(*words))


def diff_and_apply(seen, cluster, folder):
    shop = {"labels": {"app": "shop"}}
    kept = [service(name, metadata=shop) for name in ("same", "replaced", "pruned")]
    before = [service("changed", metadata=shop, type="NodePort"), *kept]
    pooled = service("pending", metadata=shop | {"annotations": {"pool": "blue"}}, **BALANCER)
    seen.run("apply", cluster.apply(*before, pooled))
    seen.run("diff, no differences", cluster.diff(*before, flags=JSON))
    cluster.edit({"metadata": {"finalizers": [CLEANUP_FINALIZER]}}, "pending")
    cluster.create(service("theirs", metadata=UPSTREAMS))
    after = [
        service("changed", metadata=shop | {"annotations": {"a": "b"}}, selector={"app": "b"}),
        *(service(name, metadata=shop) for name in ("same", "new", "pending")),
        service("replaced", metadata=shop, clusterIP="10.96.0.41"),
    ]
    seen.run("diff", cluster.diff(*after, flags=[*JSON, "--prune", "-l", "app=shop"]))
    seen.run("diff, refused", cluster.diff(service("theirs", type="NodePort"), flags=JSON))
    seen.run("apply, refused", cluster.apply(service("theirs", type="NodePort")))
    seen.run("apply --dry-run", cluster.apply(after[0], flags=["--dry-run"]))
    resources = [
        resource("ServiceProfile", "previewed", template={"spec": {"type": "NodePort"}}),
        resource("ManagedService", "second", follow={"name": "same"}, profiles=["previewed"]),
        resource("ServiceOverride", "pin", target={"name": "theirs"}, template={"spec": {"type": "NodePort"}}),
    ]
    seen.run("diff, resources", cluster.diff(*resources, flags=JSON))


def explain(seen, cluster, folder):
    ready_pod(cluster)
    for node in ("node-a", "node-b", "node-c"):
        labels = {"node.kubernetes.io/exclude-from-external-load-balancers": ""} if node == "node-a" else {}
        cluster.sandbox.request("POST", "/api/v1/nodes", {"metadata": {"name": node, "labels": labels}})
    spec = {"internalTrafficPolicy": "Local", "externalIPs": ["192.0.2.5"], "loadBalancerSourceRanges": ["10.0.0.0/8"]}
    cluster.apply(service(publishNotReadyAddresses=True, **BALANCER | spec)).ok()
    cluster.give_address()
    write_as(cluster, "other", {"spec": {"loadBalancerSourceRanges": ["10.0.0.0/9"]}})
    endpoint = {"addresses": ["10.244.0.1"], "nodeName": "node-a", "targetRef": {"kind": "Pod", "name": "a"}}
    metadata = {"name": "web-1", "labels": {"kubernetes.io/service-name": "web"}}
    endpoints = [endpoint, endpoint | {"addresses": ["10.244.0.2"], "nodeName": "node-c"}]
    listed = {"addressType": "IPv4", "endpoints": endpoints, "ports": [{"name": "web", "port": 80}]}
    cluster.create({"metadata": metadata, **listed}, *SLICES)
    cluster.create(service("typo", metadata=UPSTREAMS, selector={"app": "aa"}))
    cluster.create(service("alias", type="ExternalName", externalName="db.example.com"))
    cluster.edit({"metadata": {"managedFields": [{}]}}, "alias")
    pins = {"spec": {"sessionAffinity": "ClientIP"}}
    Resource(cluster, "ServiceOverride", "pin", target={"name": "typo"}, template=pins).ready()
    enumerated = (*_ENUMERATED, "source")
    for name in ("web", "typo", "alias", "absent"):
        seen.run(f"explain {name}", cluster.run("explain", name, *JSON), enumerated)
    reader = cluster.as_account("reader", (["services"], ["get"]))
    seen.run("explain, with few rights", reader.run("explain", "svc/web", *JSON), enumerated)
    seen.run("expose", cluster.run("expose", "web", "--type=ClusterIP", *JSON))
    seen.run("expose --remove", cluster.run("expose", "web", "--remove"))


def _faulty_dump():
    long_ago = "2020-01-01T00:00:00Z"

    def old(body, **metadata):
        return body | {"metadata": body["metadata"] | {"creationTimestamp": long_ago} | metadata}

    def thing(api, kind, name, labels=None, **rest):
        return old({"apiVersion": api, "kind": kind, "metadata": {"name": name, "labels": labels or {}}, **rest})

    def pod(app, ready):
        status = {"phase": "Running", "conditions": [{"type": "Ready", "status": ready}]}
        return thing("v1", "Pod", app, {"app": app}, spec={"nodeName": "node-a"}, status=status)

    address = {"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.10"}]}}}
    endpoints = {"endpoints": [{"addresses": ["10.244.0.1"], "nodeName": "node-a"}], "ports": [{"name": "web"}]}
    services = [
        service("no-pod", selector={"app": "aa"}),
        service("no-ready-pod", selector={"app": "starting"}),
        service("unready-on-purpose", selector={"app": "starting"}, publishNotReadyAddresses=True),
        service("no-port", ports=[{"port": 80, "targetPort": "http"}]),
        service("no-endpoints", selector=None),
        service("local-nowhere", internalTrafficPolicy="Local"),
        service("one-node", metadata=UPSTREAMS, **BALANCER) | address,
        service("pending", type="LoadBalancer"),
        service("stuck", metadata={"deletionTimestamp": long_ago, "finalizers": [CLEANUP_FINALIZER]}),
        service("loopback", type="LoadBalancer", loadBalancerSourceRanges=["127.0.0.1/32"]) | address,
        service("leftover", loadBalancerIP="192.0.2.10"),
        service("moco-shop-primary", metadata=UPSTREAMS),
    ]
    wish = {"primaryServiceTemplate": {"spec": {"type": "NodePort"}}}
    return [
        *map(old, services),
        *(pod("a", "True"), pod("starting", "False"), thing("v1", "Node", "node-a"), thing("v1", "Node", "node-b")),
        thing(SLICES[1], "EndpointSlice", "s", {"kubernetes.io/service-name": "one-node"}, **endpoints),
        thing("moco.cybozu.com/v1beta2", "MySQLCluster", "shop", spec=wish),
    ]


def doctor(seen, cluster, folder):
    ran = seen.run("doctor -f", cli.moorline("doctor", "-f", "-", *JSON, stdin=as_yaml(*_faulty_dump())))
    for finding in ran.json.get("findings", ()):
        name = f"{finding.get('code')} for {finding.get('name')}"
        seen.sections["doctorCodes"][name] = {"severity": finding.get("severity")}
    seen.run("doctor -f, with checks skipped", cli.moorline("doctor", "-f", "-", *JSON, stdin=as_yaml(service())))
    seen.run("doctor -f, no Service", cli.moorline("doctor", "-f", "-", stdin="{}"))
    cluster.create(service())
    seen.run("doctor", cluster.run("doctor", *JSON))


def watch(seen, cluster, folder):
    out, markers = folder / "watch.out", (f"marker-{n}" for n in itertools.count())

    def events():
        return [json.loads(line) for line in out.read_text().split("\n")[:-1]]

    def has_begun():
        cluster.create(service(next(markers), clusterIP="None"))
        return eventually(events, 0.2)

    with out.open("w") as stdout, started("watch", *cluster.flags, *JSON, stdout=stdout) as process:
        eventually(has_begun, 60)
        cluster.create(service())
        for _ in range(5):
            write_as(cluster, "opener", {"spec": {"type": "NodePort"}, "metadata": {"labels": {"pool": "bgp"}}})
            write_as(cluster, "closer", {"spec": {"type": "ClusterIP"}, "metadata": {"labels": None}})
            cluster.create(service("loop"))
            cluster.delete("loop")
        cluster.create(service("last"))
        eventually(lambda: "last" in events()[-1].values())
        process.send_signal(signal.SIGINT)
        seen.code("watch, interrupted", process.wait(30))
    for event in events():
        seen.shape(f"watch {event.get('type')}", event)


def audit(seen, cluster, folder):
    for name in ("failing", "patched"):
        cluster.create(service(name))
    flags = ["audit", cluster.sandbox.audit_log, "-n", cluster.namespace, *JSON]
    cluster.sandbox.mark()  # It returns once the log has every request.
    seen.run("audit, nothing found", cli.moorline(*flags))
    for _ in range(12):
        cluster.edit({"spec": {"type": "ClusterIP"}}, "patched")
        with pytest.raises(SandboxRequestError):
            cluster.edit({"spec": {"type": "Nonsense"}}, "failing")
    cluster.sandbox.mark()
    seen.run("audit", cli.moorline(*flags))
    seen.run("audit, no audit log", cli.moorline("audit", "-", stdin="{}"))


def library(seen, cluster, folder):
    where = {"namespace": cluster.namespace, "kubeconfig": cluster.kubeconfig}
    layer = moorline.Layer(service(), "defaults", ["spec.selector"], "web.yaml")
    desired = moorline.compose(layer, {"spec": {"type": "NodePort"}})
    seen.members("a layer", "Layer", layer)
    seen.members("compose", "Desired", desired)
    seen.members("compose", "origin", desired.origins["spec.selector"])

    async def through_a_client():
        async with moorline.connect(cluster.kubeconfig) as client:
            return await moorline.ensure_async(desired, namespace=cluster.namespace, client=client)

    results = {
        "dry run": moorline.ensure(desired, dry_run=True, **where),
        "create": moorline.ensure(desired, **where),
        "at rest": asyncio.run(through_a_client()),
        "update": moorline.ensure(service(), **where),
        "replace": moorline.ensure(service(clusterIP="10.96.0.42"), allow_replace=True, **where),
    }
    for title, result in results.items():
        seen.members(title, "Result", result)
        seen.members(title, "Plan", result.plan)
    seen.members("create", "Request", moorline.plan(desired, None).request)
    plan = moorline.plan(service(clusterIP="10.96.0.42", type="NodePort"), cluster.get())
    seen.members("update", "Request", plan.request)
    seen.members("update", "Change", plan.changes[0])
    seen.shape("Plan.to_json", plan.to_json())

    pins = {"spec": {"sessionAffinity": "ClientIP"}}
    cluster.create(service("pinned"))
    Resource(cluster, "ServiceOverride", "pin", target={"name": "pinned"}, template=pins).ready()
    errors = {}
    for kind, manifest, options in (
        ("InvalidInput", service(type="Nonsense"), {}),
        ("Refused", service(clusterIP="10.96.0.43"), {}),
        ("MoorlineError", service(), {"namespace": "absent"}),
    ):
        with pytest.raises(moorline.MoorlineError) as caught:
            moorline.ensure(manifest, **where | options)
        errors[kind] = caught.value

    # Another's webhook, since an override's pin is no deviation.
    overrule = [{"op": "add", "path": "/spec/sessionAffinity", "value": "ClientIP"}]
    with mutating_webhook(cluster, folder, lambda request: overrule), pytest.raises(moorline.MoorlineError) as caught:
        moorline.ensure(service("overruled", sessionAffinity="None"), **where)
    errors["NotAsDeclared"] = caught.value
    for kind, error in errors.items():
        seen.members(f"raised {kind}", kind, error)
    seen.members("raised InvalidInput", "problem", errors["InvalidInput"].problems[0])
    seen.members("raised Refused", "Plan", errors["Refused"].plan)
    seen.members("a sandbox", "Sandbox", cluster.sandbox)
    with pytest.raises(SandboxRequestError) as caught:
        cluster.sandbox.request("GET", cluster.url("absent"))
    seen.members("a sandbox", "SandboxRequestError", caught.value)


def _note_conditions(seen, waiting):
    """Each as soon as its reason comes, since a fight ends. One that never comes is for the comparison to report."""

    def all_have_come():
        for reason, each in list(waiting):
            if reason in [entry["reason"] for entry in each.conditions().values()]:
                seen.conditions(f"{each.plural}/{each.name}", each.get())
                waiting.remove((reason, each))
        return not waiting

    with contextlib.suppress(AssertionError):
        eventually(all_have_come)
    for _, each in waiting:
        seen.conditions(f"{each.plural}/{each.name}", each.get())


def conditions(seen, cluster, folder):
    ready_pod(cluster)
    for name in ("one", "two"):
        cluster.create(service(name, metadata={"labels": {"twin": "yes"}}))
    for name in ("foreign", "pinned", "portless", "fixed", "resent", "opened"):
        cluster.create(service(name, metadata=UPSTREAMS))
    cluster.create(service("alias", type="ExternalName", externalName="db.example.com"))
    cluster.create(service("headless", clusterIP="None"))
    cluster.create(service("holder", type="NodePort", ports=[{"port": 80, "nodePort": 30001}]))
    cluster.create(service("dying", metadata={"finalizers": ["example.com/hold"]}))
    cluster.delete("dying")

    def kept(reason, **spec):
        return reason, managed(cluster, reason.lower(), **{"template": template()} | spec)

    def pinned(reason, target, **spec):
        pins = {"target": {"name": target}, "template": {"spec": spec}}
        return reason, Resource(cluster, "ServiceOverride", reason.lower(), **pins)

    first = [kept("AsDeclared"), pinned("AsDeclared", "pinned", sessionAffinity="ClientIP")]
    later = [kept("NeedsReplacement"), kept("FieldFight", template=template(sessionAffinity="ClientIP"))]
    later.append(pinned("OwnerResends", "resent", sessionAffinity="ClientIP"))
    for _, each in (*first, *later):
        each.ready()
    later[0][1].edit(template={"spec": {"clusterIP": "10.96.0.44"}})
    for _ in range(5):
        for name in ("fieldfight", "resent"):
            write_as(cluster, "rival", {"spec": {"sessionAffinity": "None"}}, name)
            eventually(lambda name=name: at(cluster.get(name), "spec.sessionAffinity") == "ClientIP")
    others = [
        kept("Suspended", suspend=True),
        kept("AwaitingAddress", template=template(type="LoadBalancer")),
        kept("Terminating", serviceName="dying", adopt=True),
        kept("FollowedNotFound", follow={"name": "absent"}),
        kept("FollowedAmbiguous", follow={"matchLabels": {"twin": "yes"}}),
        kept("FollowedIsExternalName", follow={"name": "alias"}),
        kept("ProfileNotFound", profiles=["absent"]),
        kept("StatefulSetNotFound", perPod={"statefulSet": "absent"}),
        kept("Invalid", template=template(loadBalancerSourceRanges=["nonsense"])),
        kept("NameConflict", serviceName="asdeclared"),
        kept("Refused", serviceName="foreign"),
        kept("ExternalIPsNotAllowed", template=template(externalIPs=["192.0.2.5"])),
        kept("Rejected", template=template(type="NodePort", ports=[{"port": 80, "nodePort": 30001}])),
        kept("NoReadyPods", template=template(selector={"app": "typo"})),
        pinned("TargetNotFound", "absent", type="NodePort"),
        pinned("AwaitingAddress", "opened", type="LoadBalancer"),
        pinned("WaitingForCreation", "fixed", clusterIP="10.96.0.45"),
        pinned("Conflict", "pinned", sessionAffinity="None"),
        pinned("PortNotFound", "portless", ports=[{"name": "absent", "targetPort": 1}]),
        pinned("NotApplicable", "headless", type="NodePort"),
    ]
    _note_conditions(seen, [*first, *later, *others])


def failing_pass(seen, cluster, folder):
    """The count of errors has no sample, and so shows no label, until there is one."""
    none = {"count/endpointslices.discovery.k8s.io": "0"}
    cluster.create({"metadata": {"name": "none"}, "spec": {"hard": none}}, "resourcequotas")
    cluster.edit({"status": {"hard": none, "used": none}}, "none/status", "resourcequotas")
    cluster.create(service("db", selector=None))
    subsets = [{"addresses": [{"ip": "10.244.0.1"}], "ports": [{"name": "web", "port": 80}]}]
    cluster.create({"metadata": {"name": "db"}, "subsets": subsets}, "endpoints")
    _note_conditions(seen, [("Rejected", managed(cluster, "over-quota", follow={"name": "db"}))])


def inventory(seen, cluster, folder):
    cluster.create(service(metadata=UPSTREAMS, **BALANCER))
    cluster.give_address()
    cluster.create(service("inside"))
    seen.run("list", cluster.run("list", *JSON), (*_ENUMERATED, "exposure"))
    seen.shape("list's CSV", {"header": cluster.run("list", "-o", "csv").out.partition("\n")[0]}, ("header",))
    seen.run("list -f, bad input", cli.moorline("list", "-f", "-", stdin="["))
    with pytest.raises(SandboxRequestError):
        cluster.edit({"spec": {"type": "Nonsense"}})
    cluster.sandbox.mark()
    flags = [cluster.sandbox.audit_log, "-n", cluster.namespace, "--service", "web", *JSON]
    seen.run("audit --service", cli.moorline("audit", *flags))


def without_the_operator(seen, cluster, folder):
    """The next release's policies replace and prune this one's by their names and labels."""
    pins = {"template": {"spec": {"sessionAffinity": "ClientIP"}}}
    overrides = [
        resource("ServiceOverride", "pin", {"namespace": "shop"}, target={"name": "web"}, **pins),
        resource("ClusterServiceOverride", "rule", template={"metadata": {"labels": {"ruled": "yes"}}}),
    ]
    (given := folder / "overrides.yaml").write_text(as_yaml(*overrides))
    for title, name in (("post-render", "web"), ("post-render, target missing", "other")):
        seen.run(title, post_render(as_yaml(service(name)), "-f", given, "-n", "shop"))
    for made in yaml.safe_load_all(seen.run("policy", cli.moorline("policy", "-f", given)).out):
        labels = [f"{key}={value}" for key, value in made["metadata"]["labels"].items()]
        seen.sections["outputs"][f"policy {made['kind']}/{made['metadata']['name']}"] = {"values": labels}
    seen.run("policy, no override", cli.moorline("policy", "-f", "-", stdin=as_yaml(service())))


def rules(seen, cluster, folder):
    ready_pod(cluster)
    cluster.create(service())
    pins = {"spec": {"sessionAffinity": "ClientIP"}}
    here = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": cluster.namespace}}}
    previewed = resource("ClusterServiceOverride", "previewed", target=here, template=pins)
    seen.run("diff, a rule", cluster.diff(previewed, flags=JSON))
    for mode in ("Report", "Enforce"):
        rule = cluster_rule(cluster, mode.lower(), mode=mode, template=pins)
        eventually(lambda rule=rule: rule.conditions()["Ready"]["status"] == "True")
        seen.conditions(f"{rule.plural}/{rule.name}", rule.get())
    seen.run("explain, under a rule", cluster.run("explain", "web", *JSON), (*_ENUMERATED, "overrideKind", "mode"))


def silenced_findings(seen, cluster, folder):
    quiet = service("quiet", metadata={"annotations": {"moorline.dev/doctor-ignore": "selector-matches-no-pod"}})
    for each in (service(), quiet):
        cluster.create(each)
    seen.run("doctor NAME", cluster.run("doctor", "web", *JSON))
    seen.run("doctor NAME, with doctor-ignore", cluster.run("doctor", "quiet", *JSON))
    seen.run("doctor --ignore", cluster.run("doctor", "web", "--ignore", "selector-matches-no-pod", *JSON))


def probe_files(seen, cluster, folder):
    """A whole probe takes a minute, so tests/live/probe checks its report."""
    seen.run("probe --init", cli.moorline("probe", "--init", EXAMPLE / "crd.yaml"))
    seen.run("probe, bad file", cli.moorline("probe", "-f", EXAMPLE / "sample.yaml", *JSON))


RUNS = (
    *(offline, diff_and_apply, explain, doctor, watch, audit, library, conditions, failing_pass),
    *(inventory, without_the_operator, rules, silenced_findings, probe_files),
)


def observe(folder, *version):
    """Each section's names and traits."""
    seen = Seen()
    with control_plane(*version) as sandbox, operating(sandbox, folder) as operator:
        for run in RUNS:
            run(seen, new_namespace(sandbox, run.__name__.replace("_", "-")), folder)
        # A pass is counted after it has written the status.
        operator.wait_for_reconciles(30)
        seen.metrics(operator.probe("/metrics")[1])
        for line in (line for line in operator.logs() if line.get("changes") and line.get("consequences")):
            seen.shape("operator's log of a write", {key: line[key] for key in ("changes", "consequences")}, ())
        for path in ("/healthz", "/readyz"):
            seen.code(f"operator's {path}", operator.probe(path)[0])
        seen.code("operator, terminated", operator.stop())
    return seen.sections
