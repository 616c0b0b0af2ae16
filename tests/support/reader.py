"""Running a page's commands as its reader would."""

import contextlib
import io
import re
import shlex
import subprocess

import pytest

from moorline.cli.main import run as run_moorline
from moorline.sandbox import Sandbox, SandboxRequestError
from tests.support.cluster import Cluster
from tests.support.operator import API, Operator, free_port
from tests.support.pages import ROOT, blocks, readers_environment
from tests.support.transcripts import Comparison, steps
from tests.support.waiting import eventually

QUICK_START = "docs/quickstart.md"
UNINSTALL = "docs/how-to/upgrade-and-uninstall.md"
KINDS = {
    "serviceoverrides": API,
    "managedservices": API,
    "statefulsets": "apps/v1",
    "pods": "v1",
    "services": "v1",
}


def script(page, words):
    """The lines of the page's one shell block that has these words."""
    [found] = [block for block in blocks(page, "sh") if words in block]
    return found.splitlines()


class Reader:
    """Someone at a terminal, with the quick start's sandbox and the clone's examples."""

    def __init__(self, sandbox, folder):
        self.cluster, self.folder, self.operator = Cluster(sandbox, "default"), folder, None
        (folder / "examples").symlink_to(ROOT / "examples")
        self.environment = readers_environment(sandbox.kubeconfig, folder / "cache")
        self.image = "moorline:0.1.0"

    def shell(self, line, *, stdin=None, codes=(0,), with_stderr=False):
        """Returns stdout. A leading moorline command runs in this process, since a new one would mostly import."""
        first, _, rest = line.partition(" | ")
        if first.startswith("moorline ") and not re.search("[<>;]| -f -", first):
            printed = self._moorline(first.replace("$IMAGE", self.image), (0,) if rest else codes, with_stderr)
            if not rest:
                return printed
            line, stdin = rest, printed
        words = ["bash", "-o", "pipefail", "-c", line]
        options = {"cwd": self.folder, "env": self.environment, "text": True, "timeout": 120}
        stderr = subprocess.STDOUT if with_stderr else subprocess.PIPE
        done = subprocess.run(words, input=stdin, stdout=subprocess.PIPE, stderr=stderr, **options)
        assert done.returncode in codes, f"{line}\n{done.stdout}{done.stderr}"
        return done.stdout

    def _moorline(self, line, codes, with_stderr):
        out, err = io.StringIO(), io.StringIO()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("sys.stdout", out)
            patch.setattr("sys.stderr", out if with_stderr else err)
            patch.setenv("KUBECONFIG", self.environment["KUBECONFIG"])
            patch.chdir(self.folder)
            code = run_moorline(shlex.split(line, comments=True)[1:])
        assert code in codes, f"{line}\n{out.getvalue()}{err.getvalue()}"
        return out.getvalue()

    def follow(self, transcripts, comparison):
        for line, shown in (step for transcript in transcripts for step in steps(transcript)):
            differs = "moorline diff" in line and re.search(r": (create|update|delete)\b", shown)
            code = int(bool(differs or shown.lower().startswith("error")))

            def check(line=line, shown=shown, code=code):
                comparison.check(shown, self.shell(line, codes=(code,), with_stderr=True))
                return True

            # A reader looks again, but a write has to give the page's reply the first time.
            if re.match("kubectl get|moorline (doctor|explain)", line):
                eventually(check)
            else:
                check()

    def follow_page(self, page):
        """The page's own undo has to leave nothing."""
        transcripts = blocks(page, "console")
        assert transcripts
        self.follow(transcripts, Comparison())
        # The garbage collector can take a minute to notice new CRDs, so an owned Service may still be there.
        left = (self.cluster.get(*each) for each in self.objects())
        assert [each for each in left if each and not each["metadata"].get("ownerReferences")] == []

    def start_operator(self):
        if not self.operator:
            install, start = script(QUICK_START, "--webhook-url")
            self.shell(install)
            flags = shlex.split(start.replace("9443", str(free_port())))[2:]
            self.operator = Operator(self.cluster.kubeconfig, self.folder, *flags)
            self.operator.start()

    def stop_operator(self):
        operator, self.operator = self.operator, None
        if operator:
            assert operator.stop() == 0
            operator.assert_no_surprises()

    def objects(self):
        found = []
        for plural, api in KINDS.items():
            with contextlib.suppress(SandboxRequestError):  # The CRDs may be absent.
                found += [(each["metadata"]["name"], plural, api) for each in self.cluster.list(plural, api)]
        return [each for each in found if each[0] != "kubernetes"]

    def tidy(self):
        with contextlib.suppress(SandboxRequestError):
            self.cluster.sandbox.request("DELETE", f"/apis/{API}/serviceprofiles")
        for each in self.objects():
            with contextlib.suppress(SandboxRequestError):
                self.cluster.delete(*each)
        return not self.objects()


@contextlib.contextmanager
def new_reader(folder):
    with Sandbox(simulate=True) as sandbox:
        reader = Reader(sandbox, folder)
        try:
            yield reader
        finally:
            reader.stop_operator()
