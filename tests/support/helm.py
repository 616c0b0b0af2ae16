"""The real Helm, on a small chart whose values are the Service."""

import json
import subprocess
from pathlib import Path

from moorline.sandbox.binaries import tool

CHART = Path(__file__).parent.parent / "live" / "deployers" / "chart"


class Helm:
    def __init__(self, cluster, home):
        self.cluster, self.home = cluster, home

    def run(self, verb, values, *flags, release="shop"):
        command = [tool("helm"), verb, release, CHART, *self.cluster.flags, "-f", "-", *flags]
        environment = {"HOME": str(self.home), "KUBECONFIG": self.cluster.kubeconfig}
        return subprocess.run(
            command, input=json.dumps(values), capture_output=True, text=True, env=environment, timeout=120
        )

    def ok(self, verb, values, *flags, release="shop"):
        done = self.run(verb, values, *flags, release=release)
        assert done.returncode == 0, done.stderr
        return done.stdout
