"""What can be checked of the GitHub workflows without GitHub."""

import os
import shutil
import subprocess

import pytest
import yaml

from moorline.sandbox.binaries import Package, program, tool
from moorline.version import VERSION
from tests.support.pages import ROOT

WORKFLOWS = sorted((ROOT / ".github" / "workflows").iterdir())
RELEASE = yaml.safe_load((ROOT / ".github" / "workflows" / "release.yaml").read_text())
IMAGE = "registry.example/some-team/moorline"


def actionlint(*files):
    binary = program(Package("actionlint", "1.7.12"), "actionlint")
    shellcheck = program(Package("shellcheck", "0.11.0"), "shellcheck")
    command = [binary, f"-shellcheck={shellcheck}", "-pyflakes=", *files]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "charts" / "moorline", tmp_path / "charts" / "moorline")
    (tmp_path / "src" / "moorline").mkdir(parents=True)
    shutil.copy(ROOT / "src" / "moorline" / "version.py", tmp_path / "src" / "moorline")
    (tmp_path / "temporary").mkdir()
    return tmp_path


def run_step(checkout, step_id, **variables):
    """In the shell that GitHub gives it."""
    (script,) = (step["run"] for step in RELEASE["jobs"]["package"]["steps"] if step.get("id") == step_id)
    variables |= {"GITHUB_OUTPUT": checkout / "output", "RUNNER_TEMP": checkout / "temporary", "HOME": checkout}
    variables["PATH"] = f"{tool('helm').parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=checkout, env=variables, capture_output=True, text=True)


def check_versions(checkout, tag=f"v{VERSION}"):
    return run_step(checkout, "names", TAG=tag, REGISTRY="registry.example", REPOSITORY="Some-Team/Moorline")


def test_actionlint_accepts_the_workflows():
    done = actionlint(*WORKFLOWS)
    assert done.returncode == 0, done.stdout + done.stderr


def test_actionlint_reads_the_expressions_and_the_scripts(tmp_path):
    text = (ROOT / ".github" / "workflows" / "release.yaml").read_text()
    broken = text.replace("outputs.version }}", "output.version }}").replace('"$REGISTRY"', "$REGISTRY")
    (tmp_path / "release.yaml").write_text(broken)
    found = actionlint(tmp_path / "release.yaml").stdout
    assert "[expression]" in found and "[shellcheck]" in found


def test_only_the_jobs_after_the_tests_may_write():
    jobs = RELEASE["jobs"]
    writing = {
        (name, what) for name in jobs for what, may in jobs[name].get("permissions", {}).items() if may != "read"
    }
    assert RELEASE["permissions"] == {"contents": "read"}
    assert writing == {("publish", "packages"), ("release", "contents")}
    assert {"test", "image-test"} <= set(jobs["publish"]["needs"]) and "publish" in jobs["release"]["needs"]


def test_this_version_can_be_released(checkout):
    done = check_versions(checkout)
    assert done.returncode == 0, done.stdout
    assert (checkout / "output").read_text().split() == [f"version={VERSION}", f"image={IMAGE}"]


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("src/moorline/version.py", f'VERSION = "{VERSION}"'),
        ("charts/moorline/Chart.yaml", f"version: {VERSION}"),
        ("charts/moorline/Chart.yaml", f"appVersion: {VERSION}"),
    ],
)
def test_a_version_that_differs_from_the_tag_stops_the_release(checkout, file, line):
    (checkout / file).write_text((checkout / file).read_text().replace(line, line.replace(VERSION, f"{VERSION}1")))
    done = check_versions(checkout)
    assert done.returncode == 1 and f"{file} must have the line: {line}" in done.stdout


def test_a_release_with_no_registry_stops_at_once(checkout):
    done = run_step(checkout, "names", TAG=f"v{VERSION}", REGISTRY="", REPOSITORY="some-team/moorline")
    assert done.returncode and "set the repository variable REGISTRY" in done.stderr


def test_the_packaged_chart_runs_the_published_image(checkout):
    done = run_step(checkout, "chart", IMAGE=IMAGE, VERSION=VERSION)
    assert done.returncode == 0, done.stderr
    assert f'image: "{IMAGE}:{VERSION}"' in done.stdout
    assert os.listdir(checkout / "dist") == [f"moorline-{VERSION}.tgz"]
