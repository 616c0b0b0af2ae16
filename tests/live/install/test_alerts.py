"""The chart's alerts under the real promtool. test_reported_state.py checks that the operator has their metrics."""

import json
import re
import subprocess
from typing import NamedTuple

import pytest

from charts.generate import CHART
from tests.support.chart import refusal, rendered
from tests.support.pages import text
from tests.support.promtool import promtool

JOB = "moorline-system/moorline-blue"
ALWAYS = "1x60"
NEVER = "0x60"
WEB = {"kind": "ManagedService", "namespace": "shop", "name": "web"}
DAY = 86400


def series(metric, values, pod="a", job=JOB, **labels):
    """One sample a minute."""
    pairs = ",".join(f'{key}="{value}"' for key, value in ({"job": job, "instance": pod, "pod": pod} | labels).items())
    return {"series": f"{metric}{{{pairs}}}", "values": values}


def state(which, values=ALWAYS, pod="a", reason="Some", **labels):
    return series("moorline_resource_state", values, pod, **WEB | labels, state=which, reason=reason)


def certificate(age):
    prefix = "moorline_webhook_certificate"
    return [
        series(f"{prefix}_issued_timestamp_seconds", f"{-age}+0x60"),
        series(f"{prefix}_expiration_timestamp_seconds", f"{7 * DAY - age}+0x60"),
    ]


def leading(values, pod="a"):
    return series("leader_election_master_status", values, pod, name="moorline")


def errors(values):
    return series("controller_runtime_reconcile_errors_total", values, controller="kafkaconnect")


def lag(values):
    return series("moorline_mirror_lag_seconds", values, namespace="shop", service="db")


class Case(NamedTuple):
    alert: str
    about: str
    minute: int
    given: list
    fires_with: dict | None = None  # labels besides the job


POD = {"instance": "a", "pod": "a"}
UNREACHABLE, PROBLEM = series("moorline_webhook_reachable", NEVER), series("moorline_webhook_problem", ALWAYS)
CASES = [
    Case("Down", "every scrape fails", 4, [series("up", NEVER)], {}),
    Case("Down", "only another installation runs", 4, [series("up", ALWAYS, job="other/moorline")], {}),
    Case("Down", "one replica is up", 9, [series("up", NEVER), series("up", ALWAYS, "b")]),
    Case("NoLeader", "both stand by", 3, [leading(NEVER), leading(NEVER, "b")], {}),
    Case("NoLeader", "one leads", 9, [leading(NEVER), leading(ALWAYS, "b")]),
    Case("NoLeader", "a handover", 3, [leading("1 1 0 0"), leading(NEVER, "b")]),
    Case("ReplicaNotReady", "it may not watch", 6, [series("moorline_ready", NEVER)], POD),
    Case("ReplicaNotReady", "it was only starting", 6, [series("moorline_ready", "0 0 1x9")]),
    Case("WatchStalled", "a silent watch", 2, [series("moorline_stalled_watches", ALWAYS)], POD),
    Case("WatchStalled", "none", 9, [series("moorline_stalled_watches", NEVER)]),
    Case("ReconcileErrors", "they go on", 35, [errors("0+1x60")], {"controller": "kafkaconnect"}),
    Case("ReconcileErrors", "a burst has ended", 35, [errors("0+50x5 250x55")]),
    Case("ResourceStalled", "once for two replicas", 6, [state("Stalled"), state("Stalled", pod="b")], WEB),
    Case(
        "ResourceStalled",
        "across a rollout and a new reason",
        6,
        [state("Stalled", "1x3 stale"), state("Stalled", "_x3 1x9", "b", "Other")],
        WEB,
    ),
    Case("ResourceStalled", "it was deleted", 8, [state("Stalled", "1x6 stale")]),
    Case("ResourceStalled", "it only waits", 9, [state("Reconciling")]),
    Case("ResourceNotReady", "it waits", 16, [state("Reconciling")], WEB),
    Case("ResourceNotReady", "its finalizer stays", 16, [state("Terminating")], WEB),
    Case(
        "ResourceNotReady",
        "it goes in and out of Stalled",
        16,
        [state("Stalled", "1 stale " * 10), state("Reconciling", "stale 1 " * 10)],
        WEB,
    ),
    Case("ResourceNotReady", "the other alert has it", 30, [state("Stalled")]),
    Case("ResourceNotReady", "it is ready or suspended", 30, [state("Ready"), state("Suspended", name="other")]),
    Case("WebhookUnreachable", "the probe fails", 4, [UNREACHABLE], {}),
    Case("WebhookUnreachable", "it arrives", 9, [series("moorline_webhook_reachable", ALWAYS)]),
    Case("WebhookProblem", "it cannot be written", 6, [PROBLEM], {}),
    Case("WebhookProblem", "the other alert has it", 9, [PROBLEM, UNREACHABLE]),
    Case("WebhookProblem", "none", 9, [series("moorline_webhook_problem", NEVER)]),
    Case("CertificateNotRenewed", "four days of seven", 6, certificate(4 * DAY), POD),
    Case("CertificateNotRenewed", "its renewal is due", 9, certificate(7 * DAY // 3)),
    Case("MirrorLagging", "it grows", 3, [lag("0+60x9")], {"namespace": "shop", "service": "db"}),
    Case("MirrorLagging", "a scrape met a failover", 3, [lag("0 0.1 0.1 0.2")]),
]


def run_promtool(*words):
    done = subprocess.run([promtool(), *map(str, words)], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    settings = {"enabled": True, "labels": {"release": "prometheus"}, "alertLabels": {"team": "net"}}
    found = rendered(
        tmp_path_factory.mktemp("helm"), shard="blue", podMonitor={"enabled": True}, prometheusRule=settings
    )
    # The Prometheus operator names a monitor's job after it.
    assert "{namespace}/{name}".format(**found["PodMonitor", "moorline-blue"]["metadata"]) == JOB
    assert found["PrometheusRule", "moorline-blue"]["metadata"]["labels"]["release"] == "prometheus"
    return found["PrometheusRule", "moorline-blue"]["spec"]


def test_each_alert_fires_when_it_should_and_only_then(spec, tmp_path):
    rules = {rule["alert"].removeprefix("Moorline"): rule for rule in spec["groups"][0]["rules"]}
    assert {(case.alert, case.fires_with is None) for case in CASES} == {(a, b) for a in rules for b in (True, False)}

    def as_test(case):
        rule, expected = rules[case.alert], []
        if case.fires_with is not None:
            labels = case.fires_with | {"job": JOB, "team": "net", "severity": rule["labels"]["severity"]}
            texts = rule["annotations"]
            for key, value in labels.items():
                texts = {name: each.replace(f"{{{{ $labels.{key} }}}}", value) for name, each in texts.items()}
            expected = [{"exp_labels": labels, "exp_annotations": texts}]
        check = {"alertname": rule["alert"], "eval_time": f"{case.minute}m", "exp_alerts": expected}
        return {"name": case.about, "interval": "1m", "input_series": case.given, "alert_rule_test": [check]}

    (tmp_path / "rules.json").write_text(json.dumps(spec))
    (tmp_path / "tests.json").write_text(json.dumps({"rule_files": ["rules.json"], "tests": list(map(as_test, CASES))}))
    checked = run_promtool("check", "rules", tmp_path / "rules.json", CHART / "files/alerts.yaml")
    assert checked.count(f"{len(rules)} rules found") == 2
    run_promtool("test", "rules", tmp_path / "tests.json")


def test_alerts_can_be_left_out_and_can_read_another_job(spec, tmp_path):
    found = rendered(tmp_path, prometheusRule={"enabled": True, "job": "mine", "disabled": ["MoorlineDown"]})
    rules = found["PrometheusRule", "moorline"]["spec"]["groups"][0]["rules"]
    assert {rule["alert"] for rule in spec["groups"][0]["rules"]} - {rule["alert"] for rule in rules} == {
        "MoorlineDown"
    }
    assert all('job="mine"' in rule["expr"] and "moorline-system" not in rule["expr"] for rule in rules)


def test_alerts_with_no_metrics_and_a_misspelt_name_are_refused(tmp_path):
    assert "set podMonitor.enabled" in refusal(tmp_path, prometheusRule={"enabled": True})
    misspelt = {"enabled": True, "job": "mine", "disabled": ["Down"]}
    assert "use MoorlineDown, " in refusal(tmp_path, prometheusRule=misspelt)


def test_the_manual_has_every_alert(spec):
    listed = set(re.findall(r"^\| `(Moorline\w+)`", text("docs/reference/monitoring.md"), re.MULTILINE))
    assert listed == {rule["alert"] for rule in spec["groups"][0]["rules"]}
