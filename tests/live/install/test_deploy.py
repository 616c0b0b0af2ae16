"""Installing and uninstalling, with real Helm. Its sandboxes start with no CRDs."""

import json
from contextlib import contextmanager

import pytest

from charts.generate import CHART, generated
from moorline.meta.paths import set_nested
from moorline.sandbox import Sandbox, SandboxRequestError, components
from moorline.version import VERSION
from tests.compatibility.recordings import surface_of
from tests.support.chart import helm, objects, rendered
from tests.support.cli import moorline
from tests.support.cluster import Cluster
from tests.support.manifests import as_yaml, service
from tests.support.operator import API, HOME, Operator, Resource, free_port, managed, resource, running, template
from tests.support.waiting import eventually

CONFIGURATIONS = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"


def test_the_generated_files_are_current():
    assert {path: path.read_text() for path in generated()} == generated(), "run `make generate`"
    assert f"appVersion: {VERSION}\n" in (CHART / "Chart.yaml").read_text()


@pytest.mark.parametrize(
    ("flags", "values"),
    [
        ([], []),
        (["--no-webhook", "--allow-external-ips"], ["webhook.enabled=false", "allowExternalIPs=true"]),
        (["--watch-namespace", "shop", "--shard", "blue"], ["watchNamespace=shop", "shard=blue"]),
        (["--manage", "kong,moco"], ["manage={kong,moco}"]),
    ],
)
def test_the_chart_and_manifests_give_the_same_objects(flags, values, tmp_path):
    sets = [word for value in values for word in ("--set", value)]
    charted = objects(helm("template", "moorline", CHART, "--include-crds", "-n", HOME, *sets, home=tmp_path))
    printed = objects(moorline("manifests", *flags).ok().out)
    del printed["Namespace", HOME]
    assert charted == printed


def test_the_rights_are_narrow():
    rules = [rule for body in objects(moorline("manifests").ok().out).values() for rule in body.get("rules", ())]
    assert not any("*" in values or "secrets" in values for rule in rules for values in rule.values())
    [webhooks] = [rule for rule in rules if rule["resources"] == ["mutatingwebhookconfigurations"]]
    assert webhooks["resourceNames"] == ["moorline"] and "create" not in webhooks["verbs"]
    assert {kind for kind, _ in objects(moorline("manifests", "--crds-only").ok().out)} == {"CustomResourceDefinition"}
    safe_to_delete = {kind for kind, _ in objects(moorline("manifests", "--no-crds").ok().out)}
    assert safe_to_delete.isdisjoint({"CustomResourceDefinition", "Namespace"})


@contextmanager
def strict_sandbox():
    """It checks the rights to set owner references, as OpenShift does, and aggregates ClusterRoles."""
    usual, plugin = components.api_server, "--enable-admission-plugins=OwnerReferencesPermissionEnforcement"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(components, "api_server", lambda *given, **named: [*usual(*given, **named), plugin])
        patch.setattr(components, "CONTROLLERS", f"{components.CONTROLLERS},clusterrole-aggregation")
        sandbox = Sandbox().start()
    try:
        yield sandbox
    finally:
        sandbox.stop()


@contextmanager
def new_cluster(home):
    """With a function that runs helm against it."""
    with strict_sandbox() as sandbox:
        restricted = {"pod-security.kubernetes.io/enforce": "restricted"}
        sandbox.request("POST", "/api/v1/namespaces", {"metadata": {"name": HOME, "labels": restricted}})
        fresh = Cluster(sandbox, "default")

        def release(*words):
            return helm(*words, "--kubeconfig", fresh.kubeconfig, "-n", HOME, home=home)

        yield fresh, release


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    with new_cluster(home := tmp_path_factory.mktemp("helm")) as (fresh, release):
        assert "manifests --crds-only" in fresh.apply(resource("ManagedService", "web", template=template())).ok(2).err
        # An operator that was there before the CRDs must pick them up.
        with running(fresh.kubeconfig, home) as early:
            eventually(lambda: early.logs("waiting for the CRDs"))
            release("install", "moorline", CHART, "--set", "webhook.annotations.team=net")
            managed(fresh, "kept", template=template()).ready()
        yield fresh, release


@pytest.fixture
def fresh(installed):
    return installed[0]


@pytest.fixture
def to_uninstall(tmp_path_factory):
    """Not the module's cluster, which the other tests need with the chart installed."""
    with new_cluster(tmp_path_factory.mktemp("helm")) as (fresh, release):
        release("install", "moorline", CHART)
        yield fresh, release


def test_the_pod_meets_the_restricted_standard(fresh):
    home = Cluster(fresh.sandbox, HOME)
    pod = home.get("moorline", "deployments", "apps/v1")["spec"]["template"]
    home.sandbox.request("POST", home.url("", "pods") + "?dryRun=All", pod | {"metadata": {"name": "probe"}})
    # OpenShift's restricted-v2 assigns these itself, and refuses a pod that asks for others.
    contexts = pod["spec"]["securityContext"] | pod["spec"]["containers"][0]["securityContext"]
    assert contexts.keys().isdisjoint({"runAsUser", "runAsGroup", "fsGroup", "seLinuxOptions"})
    del pod["spec"]["securityContext"]
    with pytest.raises(SandboxRequestError, match="PodSecurity"):
        home.sandbox.request("POST", home.url("", "pods") + "?dryRun=All", pod | {"metadata": {"name": "probe"}})


def may(cluster, user, verb, plural, subresource="", group="moorline.dev"):
    wanted = {"namespace": cluster.namespace, "verb": verb, "group": group, "resource": plural}
    review = {"spec": {"user": user, "resourceAttributes": wanted | {"subresource": subresource}}}
    return cluster.sandbox.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)["status"][
        "allowed"
    ]


def test_viewers_can_read_and_editors_can_write_only_after_opting_in(installed):
    fresh, release = installed
    everywhere, roles = Cluster(fresh.sandbox, ""), ("view", "edit", "admin")
    for role in roles:
        binding = {"roleRef": {"kind": "ClusterRole", "name": role}, "subjects": [{"kind": "User", "name": role}]}
        everywhere.create({"metadata": {"name": role}} | binding, "clusterrolebindings", "rbac.authorization.k8s.io/v1")

    def who_may(*what):
        return [role for role in roles if may(fresh, role, *what)]

    namespaced, cluster_scoped = ("managedservices", "serviceoverrides"), ("serviceprofiles", "clusterserviceoverrides")
    eventually(lambda: all(who_may("list", plural) == [*roles] for plural in (*namespaced, *cluster_scoped)))
    assert not any(who_may("create", plural) for plural in namespaced)
    release("upgrade", "moorline", CHART, "--reuse-values", "--set", "rbac.aggregateToEdit=true")
    eventually(lambda: all(who_may(v, each) == ["edit", "admin"] for each in namespaced for v in ("create", "delete")))
    assert not any(who_may("patch", plural) for plural in cluster_scoped)
    assert not any(who_may("patch", plural, "status") for plural in namespaced)


def test_the_operator_has_the_rights_that_openshift_checks_and_keeps_the_webhooks_annotations(fresh, tmp_path):
    assert may(
        fresh, f"system:serviceaccount:{HOME}:moorline", "create", "endpointslices", "restricted", "discovery.k8s.io"
    )
    owner = fresh.create({"metadata": {"name": "owner"}}, "configmaps")["metadata"]
    reference = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "name": "owner",
        "uid": owner["uid"],
        "blockOwnerDeletion": True,
    }
    theirs = {"ownerReferences": [reference]}
    account = Cluster(fresh.sandbox, "default", fresh.sandbox.kubeconfig_for(HOME, "moorline"))
    with pytest.raises(AssertionError, match="cannot set blockOwnerDeletion"):
        account.kubectl("create", "-f", "-", "--validate=false", stdin=as_yaml(service("blocked", metadata=theirs)))

    with running(
        account.kubeconfig, tmp_path, "--lease-namespace", HOME, "--webhook-url", f"https://127.0.0.1:{free_port()}"
    ):
        fresh.create(service("db", metadata=theirs, selector=None))
        subsets = [{"addresses": [{"ip": "10.244.0.1"}], "ports": [{"name": "web", "port": 80}]}]
        fresh.create({"metadata": {"name": "db"}, "subsets": subsets}, "endpoints")
        Resource(fresh, "ServiceOverride", "db", target={"name": "db"}, template={"spec": {"type": "NodePort"}}).ready()
        managed(fresh, "follower", follow={"name": "db"}).ready()
        fresh.create(service("adopted", metadata=theirs))
        ours = {"adopt": True, "replace": "IfRequired", "deletionPolicy": "Delete"}
        adopter = managed(fresh, "adopted", template=template(), **ours).ready()
        adopter.edit(template={"spec": {"clusterIP": "10.96.0.77"}}).ready()
        assert len(fresh.get("adopted")["metadata"]["ownerReferences"]) == 2
        adopter.edit(deletionPolicy="Orphan").ready()
        assert fresh.get("adopted")["metadata"]["ownerReferences"] == [reference]

        stored = fresh.sandbox.request("GET", f"{CONFIGURATIONS}/moorline")
        assert stored["webhooks"] and stored["metadata"]["annotations"]["team"] == "net"
        fresh.delete("db", "serviceoverrides", API)
        eventually(lambda: not fresh.get("db", "serviceoverrides", API))
        eventually(lambda: "webhooks" not in fresh.sandbox.request("GET", f"{CONFIGURATIONS}/moorline"))


def test_an_upgrade_that_reuses_the_first_releases_values_gets_the_later_defaults(fresh, tmp_path):
    defaults = {}
    for path, traits in surface_of("65fbe2d")["chart"].items():
        if "default" in traits:
            set_nested(defaults, tuple(path.split(".")[1:]), traits["default"])
    (first := tmp_path / "first").mkdir()
    (first / "Chart.yaml").write_text("{apiVersion: v2, name: moorline, version: 0.1.0}")
    (first / "values.yaml").write_text(json.dumps(defaults))
    flags = "--kubeconfig", fresh.kubeconfig, "-n", HOME
    helm("install", "old", first, "--set", "shard=old", *flags, home=tmp_path)
    same = {"shard": "old", "webhook": {"failurePolicy": "Fail"}}
    for values in (
        {"podSecurityContext": {"runAsUser": 7}, "hostNetwork": True, "httpPort": 18080, "dnsPolicy": "Default"},
        {"securityContext": None},
    ):
        same |= values
        assert reusing_values("old", values, flags, tmp_path) == rendered(tmp_path, **same)


def test_an_upgrade_that_reuses_values_keeps_a_default_removed(fresh, tmp_path):
    lists = "tolerations", "imagePullSecrets", "extraArgs", "extraEnv", "manage"
    maps = "podSecurityContext", "podLabels", "podAnnotations", "nodeSelector", "affinity"
    values = {"shard": "nulls", "resources": {"limits": {"memory": None}}} | dict.fromkeys((*lists, *maps))
    flags = "--kubeconfig", fresh.kubeconfig, "-n", HOME
    helm("install", "nulls", CHART, "--skip-crds", "-f", "-", *flags, home=tmp_path, stdin=json.dumps(values))
    assert reusing_values("nulls", {}, flags, tmp_path) == rendered(tmp_path, **values)


def reusing_values(release, values, flags, home):
    words = "upgrade", release, CHART, "--reuse-values", "-f", "-", "-o", "json", *flags
    return objects(json.loads(helm(*words, home=home, stdin=json.dumps(values)))["manifest"])


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"replace": "Always"}, "spec.replace"),
        ({"follow": {"name": "a", "matchLabels": {"a": "b"}}}, "spec.follow"),
        ({"perPod": {}}, "statefulSet"),
        ({"serviceName": "Not_A_Name"}, "serviceName"),
        ({"template": {"spec": {"type": "Balancer"}}}, "type"),
        ({"template": {"spec": {"ports": [{"name": "a", "port": 70000}]}}}, "port"),
    ],
)
def test_the_crd_and_the_command_line_refuse_the_same(fresh, spec, message):
    body = resource("ManagedService", "bad", **spec)
    with pytest.raises(SandboxRequestError, match=message):
        fresh.create(body, "managedservices", API)
    assert message in moorline("render", "-f", "-", stdin=as_yaml(body)).ok(2).err


def test_the_deployments_own_arguments_register_the_webhook_by_service(fresh, tmp_path):
    container = Cluster(fresh.sandbox, HOME).get("moorline", "deployments", "apps/v1")["spec"]["template"]["spec"][
        "containers"
    ][0]
    assert f"--webhook-service={HOME}/moorline" in container["args"]
    # A Service that does not exist, or the API server would dial a cluster IP, which is not on loopback.
    flags = [*container["args"][1:], "--webhook-port", free_port(), f"--webhook-service={HOME}/absent"]
    pin = Resource(fresh, "ServiceOverride", "early", target={"name": "later"})
    with running(fresh.sandbox.kubeconfig_for(HOME, "moorline"), tmp_path, *flags):
        [hook] = eventually(lambda: fresh.sandbox.request("GET", f"{CONFIGURATIONS}/moorline")["webhooks"])
        assert hook["clientConfig"]["service"].items() >= {"namespace": HOME, "name": "absent", "port": 443}.items()
    fresh.edit({"metadata": {"finalizers": None}}, "early", "serviceoverrides", API)
    pin.delete()
    fresh.sandbox.request("PATCH", f"{CONFIGURATIONS}/moorline", {"webhooks": None})


def test_the_webhook_answers_though_nothing_has_probed_the_operator(fresh, tmp_path):
    operator = Operator(fresh.kubeconfig, tmp_path, "--webhook-url", f"https://127.0.0.1:{free_port()}")
    try:
        operator.start(wait=False)
        fresh.create(service("unprobed"))
        pin = Resource(
            fresh, "ServiceOverride", "pin", target={"name": "unprobed"}, template={"spec": {"type": "NodePort"}}
        )
        pin.ready()
        assert fresh.edit({"spec": {"type": "ClusterIP"}}, "unprobed")["spec"]["type"] == "NodePort"
        fresh.kubectl("delete", "serviceoverride", "pin")
    finally:
        operator.stop()


def test_a_standby_answers_an_upgrade_changes_nothing_and_uninstalling_blocks_no_one(to_uninstall, tmp_path):
    fresh, release = to_uninstall
    account, port = fresh.sandbox.kubeconfig_for(HOME, "moorline"), free_port()
    flags = ["--lease-namespace", HOME, "--webhook-url", f"https://127.0.0.1:{port}"]
    # Two replicas behind one address: the API server reaches only the one that does not lead.
    leader, standby = (
        Operator(account, tmp_path, *flags, "--webhook-port", free_port()),
        Operator(account, tmp_path, *flags),
    )
    try:
        leader.start()
        eventually(lambda: leader.logs("leading"))
        standby.start()
        managed(fresh, "kept", template=template()).ready()
        pins = {}
        for name in ("restored", "stays"):
            fresh.create(service(name, metadata={"labels": {"tier": "old"}}))
            body = {"metadata": {"labels": {"tier": "ours"}}, "spec": {"type": "NodePort"}}
            pins[name] = Resource(fresh, "ServiceOverride", name, target={"name": name}, template=body).ready()
        release("upgrade", "moorline", CHART, "--set", "replicas=3")
        reply = fresh.edit({"metadata": {"labels": {"tier": "new"}}, "spec": {"type": "ClusterIP"}}, "restored")
        assert (reply["spec"]["type"], reply["metadata"]["labels"]) == ("NodePort", {"tier": "ours"})
        assert standby.metric("moorline_admission_requests_total", result="pinned") >= 1
        assert standby.logs("leading") == []
        eventually(lambda: '"new"' in [e["owner"] for e in pins["restored"].get()["status"]["targets"][0]["record"]])

        fresh.kubectl("delete", "serviceoverride", "restored")
        assert fresh.get("restored")["metadata"]["labels"] == {"tier": "new"}
        kept = fresh.get("kept")
        release("uninstall", "moorline")
    finally:
        for operator in filter(lambda each: each.process, (leader, standby)):
            operator.stop()
            print(operator.log_path.read_text())

    assert fresh.sandbox.request("GET", CONFIGURATIONS)["items"] == []
    fresh.kubectl("patch", "serviceoverride", "stays", "--type=merge", "-p", '{"metadata":{"finalizers":null}}')
    fresh.kubectl("delete", "serviceoverride", "stays")
    assert fresh.edit({"spec": {"selector": {"app": "b"}}}, "stays")["spec"]["type"] == "NodePort"
    assert fresh.get("kept") == kept and fresh.get("kept", "managedservices", API)
