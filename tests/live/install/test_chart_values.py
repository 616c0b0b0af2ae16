"""What the chart's values render, and which it refuses. No cluster is needed."""

import json

import pytest

from charts.generate import CHART
from tests.support.chart import refusal, rendered
from tests.support.operator import HOME
from tests.support.pages import text

DIGEST = "sha256:" + "ab" * 32


def pod_of(found):
    return found["Deployment", "moorline"]["spec"]["template"]["spec"]


def ports_of(found):
    return {port["name"]: port["containerPort"] for port in pod_of(found)["containers"][0]["ports"]}


def test_each_value_reaches_its_object(tmp_path):
    proxy = {"name": "NO_PROXY", "value": ".svc"}
    found = rendered(
        tmp_path,
        image={"repository": "registry.example/moorline", "tag": "1", "digest": DIGEST},
        podLabels={"team": "net"},
        extraEnv=[proxy],
        waitTimeout="1h30m",
        serviceAccount={"name": "ours", "annotations": {"role": "a"}},
        podSecurityContext={"runAsUser": 1000, "seccompProfile": None},
        securityContext={"readOnlyRootFilesystem": False},
        webhook={"port": 10250, "annotations": {"owner": "net"}},
        httpPort=8081,
        podMonitor={"enabled": True, "labels": {"release": "prometheus"}},
    )
    deployment, pod = found["Deployment", "moorline"]["spec"], pod_of(found)
    [container] = pod["containers"]
    assert container["image"] == f"registry.example/moorline@{DIGEST}"
    assert container["env"] == [proxy]
    assert {"--webhook-port=10250", "--http-port=8081", "--wait-timeout=1h30m"} <= set(container["args"])
    assert ports_of(found) == {"http": 8081, "webhook": 10250}
    assert deployment["template"]["metadata"]["labels"] == deployment["selector"]["matchLabels"] | {"team": "net"}
    assert "team" not in deployment["selector"]["matchLabels"]
    assert pod["securityContext"] == {"runAsNonRoot": True, "runAsUser": 1000}
    assert container["securityContext"].items() >= {
        ("readOnlyRootFilesystem", False),
        ("allowPrivilegeEscalation", False),
    }
    assert found["ServiceAccount", "ours"]["metadata"]["annotations"] == {"role": "a"}
    subjects = {(each["namespace"], each["name"]) for body in found.values() for each in body.get("subjects", ())}
    assert subjects == {(HOME, "ours")} and pod["serviceAccountName"] == "ours"
    assert found["MutatingWebhookConfiguration", "moorline"]["metadata"]["annotations"] == {"owner": "net"}
    assert found["PodMonitor", "moorline"]["metadata"]["labels"]["release"] == "prometheus"


def test_a_whole_security_context_can_be_removed(tmp_path):
    pod = pod_of(rendered(tmp_path, podSecurityContext=None, podLabels=None))
    assert not pod.get("securityContext") and pod["containers"][0]["securityContext"]["readOnlyRootFilesystem"]


def test_an_existing_service_account_is_used_and_not_made(tmp_path):
    found = rendered(tmp_path, serviceAccount={"create": False, "name": "theirs"}, rbac={"aggregateToView": False})
    assert "ServiceAccount" not in {kind for kind, _ in found}
    assert found["ClusterRoleBinding", "moorline"]["subjects"][0]["name"] == pod_of(found)["serviceAccountName"]
    assert pod_of(found)["serviceAccountName"] == "theirs"
    assert not any("aggregate" in label for label in found["ClusterRole", "moorline:view"]["metadata"]["labels"])


def test_on_the_host_network_a_rollout_needs_no_spare_node_and_the_ports_stay_put(tmp_path):
    found = rendered(tmp_path, hostNetwork=True)
    pod = pod_of(found)
    assert (pod["hostNetwork"], pod["dnsPolicy"]) == (True, "ClusterFirstWithHostNet")
    assert found["Deployment", "moorline"]["spec"]["strategy"]["rollingUpdate"] == {"maxSurge": 0, "maxUnavailable": 1}
    assert "--http-port=8080" in pod["containers"][0]["args"]
    assert [port["hostPort"] for port in pod["containers"][0]["ports"]] == [8080, 9443]


def test_a_port_flag_in_extra_args_moves_the_port_that_the_chart_targets(tmp_path):
    found = rendered(tmp_path, extraArgs=["--webhook-port=1234", "--http-port", "9090", "--webhook-port=10250"])
    assert ports_of(found) == {"http": 9090, "webhook": 10250}
    assert found["Service", "moorline"]["spec"]["ports"][0]["targetPort"] == "webhook"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"extraArgs": ["--http-port=0"]}, "remove the flag and set httpPort"),
        ({"extraArgs": ["--webhook-port"]}, "remove the flag and set webhook.port"),
        ({"extraArgs": ["--webhook-port=1234"], "webhook": {"port": 4321}}, "1234, but webhook.port is 4321"),
        ({"prometheusRule": {"enabled": True, "job": "a", "alertLabels": {"namespace": "a"}}}, "remove namespace"),
        ({"httpPort": 9443}, "httpPort and webhook.port are both 9443"),
        ({"podLabels": {"app.kubernetes.io/name": "other"}}, "podLabels: remove app.kubernetes.io/name"),
        ({"webhook": {"annotations": {"cert-manager.io/inject-ca-from": "a/b"}}}, "remove cert-manager.io/inject"),
    ],
    ids=str,
)
def test_values_that_would_break_the_operator_are_refused_with_the_way_out(tmp_path, values, message):
    assert message in refusal(tmp_path, **values)


def test_the_schema_names_each_misspelt_or_mistyped_value(tmp_path):
    message = refusal(
        tmp_path, image={"digest": "abc"}, serviceAccount={"nmae": "a"}, podLabels={"a": 1}, hostnetwork=True
    )
    assert all(word in message for word in ("digest", "nmae", "podLabels", "hostnetwork")), message


def test_the_manual_has_every_value():
    def names(schema, prefix=""):
        for name, inner in schema["properties"].items():
            yield from names(inner, f"{prefix}{name}.") if "properties" in inner else [prefix + name]

    page = text("docs/reference/chart.md")
    schema = json.loads((CHART / "values.schema.json").read_text())
    assert [name for name in names(schema) if f"`{name}`" not in page] == ["global"]
