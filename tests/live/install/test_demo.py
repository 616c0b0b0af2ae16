"""The demo's scenes check their own claims on the server. Here they all run, and one is made to fail."""

import contextlib

import pytest

from moorline.cli.commands.demo import play
from moorline.cli.demo import everyday, operator
from moorline.cli.demo.runner import Runner
from moorline.meta.errors import MoorlineError
from moorline.sandbox import Sandbox
from tests.support.cli import moorline

LEASE = "/apis/coordination.k8s.io/v1/namespaces/default/leases"
OVERRIDES = "/apis/moorline.dev/v1alpha1/namespaces/default/serviceoverrides"


class InProcess(Runner):
    """A new process for each command would spend most of the test's time on imports."""

    def execute(self, words):
        with contextlib.chdir(self.folder):
            ran = moorline(*words)
        return ran.code, ran.err + ran.out


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox() as started:
        yield started


@pytest.fixture
def runner(sandbox, tmp_path):
    yield (runner := InProcess(sandbox, tmp_path))
    for each in sandbox.request("GET", OVERRIDES)["items"]:
        sandbox.request("PATCH", f"{OVERRIDES}/{each['metadata']['name']}", {"metadata": {"finalizers": None}})
    for url in OVERRIDES, LEASE:
        sandbox.request("DELETE", url)
    runner.clear()


def test_the_demo_shows_three_jobs_and_five_operators(runner, capsys):
    play(runner)
    scenes = capsys.readouterr().out.split("\n\n")
    expected = {
        "1. Set a field": "=> the pins held: that very write stored a NodePort Service with node port 30010",
        "2. Catch a": "=> the audit log has 0 writes, and db still admits only 10.0.0.0/8",
        "3. Find out": "=> db has its endpoint again: 198.51.100.7:5432",
        **dict.fromkeys(("4. KubeBlocks", "5. Kong", "6. Zalando", "7. MOCO", "8. Strimzi"), "again sends 0 writes"),
    }
    for heading, result in expected.items():
        [scene] = [each for each in scenes if each.startswith(heading)]
        assert result in scene


def test_the_demo_fails_if_the_pins_are_only_repaired_after_the_owners_write(runner, monkeypatch):
    monkeypatch.setattr(operator, "webhook_flags", list)
    with pytest.raises(MoorlineError, match="expected: the pins held: that very write stored a ClusterIP Service"):
        everyday.override_holds(runner)
