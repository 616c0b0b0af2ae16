"""Moorline's own chart, under the real Helm."""

import json
import subprocess

from charts.generate import CHART
from moorline.manifest.documents import parse
from moorline.sandbox.binaries import tool
from tests.support.operator import HOME


def run_helm(*words, home, stdin=""):
    environment = {"HOME": str(home), "KUBECONFIG": str(home / "none")}
    command = [tool("helm"), *map(str, words)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, env=environment, timeout=120)


def helm(*words, home, stdin=""):
    done = run_helm(*words, home=home, stdin=stdin)
    assert done.returncode == 0, done.stderr
    return done.stdout


def objects(text):
    bodies = [document.body for document in parse(text.encode(), "manifests")[0]]
    return {(body["kind"], body["metadata"]["name"]): body for body in bodies}


def rendered(home, **values):
    return objects(helm("template", "moorline", CHART, "-n", HOME, "-f", "-", home=home, stdin=json.dumps(values)))


def refusal(home, **values):
    done = run_helm("template", "moorline", CHART, "-f", "-", home=home, stdin=json.dumps(values))
    assert done.returncode == 1, done.stdout
    return done.stderr
