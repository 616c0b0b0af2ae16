"""The sandbox, on the real binaries. A start takes seconds, so tests share one where they can."""

import base64
import contextlib
import json
import os
import shlex
import signal
import socket
import ssl
import subprocess
import sys
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from moorline.sandbox import Sandbox, SandboxError, SandboxRequestError, binaries, components, control_plane

COMMAND = "from moorline.cli.commands.sandbox import sandbox; sandbox()"
LIBRARY = "import time; from moorline.sandbox import Sandbox; Sandbox().start(); time.sleep(300)"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="finds processes in /proc")


def eventually(condition):
    deadline = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def service(name, **spec):
    return {"metadata": {"name": name}, "spec": {"ports": [{"port": 80}], **spec}}


def call(kubeconfig, method, path, body=None):
    """The status of a request from another client, one that has only the kubeconfig."""
    config = json.loads(kubeconfig.read_text())
    cluster = config["clusters"][0]["cluster"]
    tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
    tls.verify_flags |= ssl.VERIFY_X509_STRICT
    headers = {
        "Authorization": f"Bearer {config['users'][0]['user']['token']}",
        "User-Agent": "moorline/test",
        "Content-Type": "application/json",
    }
    data = json.dumps(body).encode() if body else None
    request = urllib.request.Request(cluster["server"] + path, data, headers, method=method)
    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
    try:
        with urllib.request.build_opener(*handlers).open(request) as response:
            return response.status
    except urllib.error.HTTPError as error:
        with error:
            return error.code


def processes(folder):
    """The live processes that work in a folder, as {pid: name}."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (entry / "cwd").readlink().is_relative_to(folder):
                found[int(entry.name)] = (entry / "comm").read_text().strip()
    return found


def pid_of(folder, name):
    return eventually(lambda: next((pid for pid, found in processes(folder).items() if found == name), None))


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where this test's sandboxes keep their folders. It must end up with no file and no process."""
    folder = tmp_path / "with space"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    yield folder
    eventually(lambda: not processes(folder) and not list(folder.iterdir()))


@pytest.fixture
def launch(real, scratch):
    started = []

    def launch(code):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([sys.executable, "-c", code], cwd=scratch, process_group=0, **pipes))
        return started[-1]

    yield launch
    for process in started:
        with process:
            process.kill()


@pytest.fixture(scope="module")
def real():
    return binaries.control_plane("1.34", None)


@pytest.fixture
def assets(real, tmp_path, monkeypatch):
    folder = tmp_path / "assets"
    folder.mkdir()
    (folder / "etcd").symlink_to(real.etcd)
    (folder / "kube-apiserver").symlink_to(real.api_server)
    monkeypatch.setenv("KUBEBUILDER_ASSETS", str(folder))
    return folder


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.delenv("KUBEBUILDER_ASSETS", raising=False)
    monkeypatch.setenv("MOORLINE_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def dead_proxy(real, monkeypatch):
    """Sends whatever honours proxy variables to a port of ours that refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
            value = "" if name == "no_proxy" else f"http://127.0.0.1:{reserved.getsockname()[1]}"
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)
        yield


def test_requests_patch_and_fail_with_the_servers_status(moorline_sandbox, moorline_namespace):
    path = f"/api/v1/namespaces/{moorline_namespace}/services"
    assert moorline_sandbox.request("POST", path, service("web"))["spec"]["clusterIP"].startswith("10.96.")
    patched = moorline_sandbox.request("PATCH", f"{path}/web", {"metadata": {"labels": {"a": "b"}}})
    assert patched["metadata"]["labels"] == {"a": "b"}
    removal = [{"op": "remove", "path": "/metadata/labels"}]
    patched = moorline_sandbox.request("PATCH", f"{path}/web", removal, content_type="application/json-patch+json")
    assert "labels" not in patched["metadata"]
    with pytest.raises(SandboxRequestError, match="already exists") as caught:
        moorline_sandbox.request("POST", path, service("web"))
    assert (caught.value.status, caught.value.body["reason"]) == (409, "AlreadyExists")
    assert moorline_sandbox.request("GET", "/livez") == {"text": "ok"}


def test_writes_counts_failures_and_dry_runs_but_not_reads_or_others(moorline_sandbox, moorline_namespace):
    path = f"/api/v1/namespaces/{moorline_namespace}/services"
    mark = moorline_sandbox.mark()
    for suffix in ("?dryRun=All", "", ""):
        call(moorline_sandbox.kubeconfig, "POST", path + suffix, service("web"))
    call(moorline_sandbox.kubeconfig, "GET", path)
    moorline_sandbox.request("DELETE", f"{path}/web")
    assert [event["responseStatus"]["code"] for event in moorline_sandbox.writes(mark)] == [201, 201, 409]
    ours = [event["verb"] for event in moorline_sandbox.requests(mark) if event["requestURI"] == path]
    assert ours == ["create", "create", "list"]
    assert moorline_sandbox.writes(moorline_sandbox.mark()) == []
    with pytest.raises(SandboxError, match="not a mark"):
        moorline_sandbox.requests(mark + 1)


def test_many_threads_can_share_it(moorline_sandbox, moorline_namespace):
    path = f"/api/v1/namespaces/{moorline_namespace}/configmaps"
    names = [f"map-{number}" for number in range(100)]
    mark = moorline_sandbox.mark()
    with ThreadPoolExecutor(8) as pool:
        made = pool.map(lambda n: moorline_sandbox.request("POST", path, {"metadata": {"name": n}}), names)
    assert [reply["metadata"]["name"] for reply in made] == names
    assert len(moorline_sandbox.writes(mark, user_agent="sandbox")) == 100


def test_a_service_account_is_known_but_granted_nothing(moorline_sandbox, moorline_namespace):
    moorline_sandbox.kubeconfig_for(moorline_namespace, "reader")
    kubeconfig = moorline_sandbox.kubeconfig_for(moorline_namespace, "reader")
    mark = moorline_sandbox.mark()
    assert call(kubeconfig, "POST", f"/api/v1/namespaces/{moorline_namespace}/services", service("a")) == 403
    [event] = moorline_sandbox.writes(mark)
    assert event["user"]["username"] == f"system:serviceaccount:{moorline_namespace}:reader"
    assert {path.stat().st_mode & 0o777 for path in (kubeconfig, moorline_sandbox.kubeconfig)} == {0o600}


def test_etcd_is_reached_only_through_the_private_folder(moorline_sandbox):
    folder = moorline_sandbox.kubeconfig.parent
    assert folder.stat().st_mode & 0o777 == 0o700
    assert (folder / components.ETCD_SOCKET).is_socket()
    listening = [word for word in components.etcd(folder / "absent", folder) if word.startswith("--listen-")]
    assert len(listening) == 2 and all("-urls=unix://" in word for word in listening)


def test_controllers_run_as_their_own_user(moorline_sandbox, moorline_namespace):
    mark = moorline_sandbox.mark()
    path = f"/api/v1/namespaces/{moorline_namespace}/services"
    moorline_sandbox.request("POST", path, service("web", selector={"app": "web"}))

    def authors():
        return {
            event["user"]["username"]
            for event in moorline_sandbox.writes(mark, user_agent="")
            if event["requestURI"].endswith(f"/{moorline_namespace}/endpointslices")
        }

    assert eventually(authors) == {"system:kube-controller-manager"}


def test_dual_stack_from_assets_survives_a_port_race_and_a_restart(assets, scratch, dead_proxy, monkeypatch, caplog):
    free_port = control_plane.free_port
    with socket.create_server(("127.0.0.1", 0)) as taken:
        choices = iter([taken.getsockname()[1]])
        monkeypatch.setattr(control_plane, "free_port", lambda: next(choices, None) or free_port())
        with ThreadPoolExecutor(1) as pool:  # The programs must outlive the thread that started them.
            sandbox = pool.submit(Sandbox(dual_stack=True).start).result()
    try:
        assert "has no kube-controller-manager" in caplog.text
        path, url = "/api/v1/namespaces/default/services", sandbox.url
        mark = sandbox.mark()
        made = sandbox.request("POST", path, service("web", ipFamilyPolicy="RequireDualStack"))
        assert made["spec"]["ipFamilies"] == ["IPv4", "IPv6"]
        sandbox.restart_api_server()
        assert sandbox.url == url
        assert sandbox.request("GET", f"{path}/web")["metadata"]["uid"] == made["metadata"]["uid"]
        assert len(sandbox.writes(mark, user_agent="sandbox")) == 1
    finally:
        sandbox.stop()
    assert not processes(scratch) and not list(scratch.iterdir())
    sandbox.stop()
    with pytest.raises(SandboxError, match="not running"):
        sandbox.request("GET", "/version")


def test_a_failed_start_shows_the_log(assets, scratch):
    (assets / "kube-apiserver").unlink()
    with pytest.raises(SandboxError, match="has no kube-apiserver"):
        Sandbox().start()
    (assets / "kube-apiserver").write_text("#!/bin/sh\necho out of luck >&2\nexit 7\n")
    with pytest.raises(SandboxError, match=r"cannot run kube-apiserver.*Permission denied"):
        Sandbox().start()
    (assets / "kube-apiserver").chmod(0o755)
    with pytest.raises(SandboxError, match=r"(?s)kube-apiserver exited with code 7.*out of luck"):
        Sandbox().start()
    assert not processes(scratch) and not list(scratch.iterdir())


def test_the_command_prints_its_kubeconfig_and_stops_cleanly(launch, scratch, tmp_path, monkeypatch):
    users = tmp_path / "users-kubeconfig"
    users.write_text("not even YAML: [")
    monkeypatch.setenv("KUBECONFIG", str(users))
    process = launch(COMMAND)
    export, assignment = shlex.split(process.stdout.readline())
    name, _, kubeconfig = assignment.partition("=")
    assert (export, name) == ("export", "KUBECONFIG")
    assert call(Path(kubeconfig), "GET", "/api/v1/namespaces/default") == 200
    process.terminate()
    assert process.communicate()[0] == ""
    assert process.returncode == 0
    assert not processes(scratch) and not list(scratch.iterdir())
    assert users.read_text() == "not even YAML: ["


@linux_only
def test_the_command_fails_when_a_component_dies(assets, launch, scratch):
    process = launch(COMMAND)
    assert process.stdout.readline()
    os.kill(pid_of(scratch, "etcd"), signal.SIGKILL)
    assert "etcd was killed by signal 9" in process.communicate()[1]
    assert process.returncode != 0


@linux_only
@pytest.mark.parametrize(
    ("code", "name", "exit_code"),
    [
        pytest.param(COMMAND, "SIGINT", 0, id="command-SIGINT"),
        pytest.param(LIBRARY, "SIGTERM", -signal.SIGTERM, id="library-SIGTERM"),
        pytest.param(LIBRARY, "SIGKILL", -signal.SIGKILL, id="library-SIGKILL"),
    ],
)
def test_two_signals_during_the_start_leave_nothing(launch, scratch, code, name, exit_code):
    process = launch(code)
    pid_of(scratch, "kube-apiserver")
    for _ in range(2):
        os.killpg(process.pid, signal.Signals[name])
        time.sleep(0.005)
    assert process.wait() == exit_code


def test_versions_are_short_or_full(empty_cache):
    assert {Sandbox(spelling).version for spelling in ("1.29", "1.29.4", "v1.29.4")} == {"1.29.4"}
    for spelling in ("1.2", "1.29.1", "latest", ""):
        with pytest.raises(SandboxError, match=r"Choose from 1\.23 .*KUBEBUILDER_ASSETS"):
            Sandbox(spelling)


def test_the_cache_needs_neither_network_nor_extra(real, dead_proxy, monkeypatch):
    monkeypatch.setitem(sys.modules, "rattler", None)
    assert binaries.control_plane("1.34", pytest.fail) == real


def test_a_missing_extra_says_how_to_install_it(empty_cache, monkeypatch):
    monkeypatch.setitem(sys.modules, "rattler", None)
    with pytest.raises(SandboxError, match=r'pip install "\.\[sandbox\]".*KUBEBUILDER_ASSETS'):
        Sandbox().start()


def test_a_failed_download_leaves_only_its_lock(dead_proxy, empty_cache):
    with pytest.raises(SandboxError, match=r"cannot download kubernetes-helm.*KUBEBUILDER_ASSETS"):
        binaries.tool("helm")
    assert [path.suffix for path in empty_cache.glob("*/*kubernetes-helm*")] == [".lock"]


def test_the_plugin_is_light_and_fails_rather_than_skips(tmp_path, empty_cache):
    (tmp_path / "test_theirs.py").write_text(
        "import sys\n"
        "def test_light(): assert not {'rattler', 'filelock', 'moorline.sandbox.cluster'} & {*sys.modules}\n"
        "def test_cluster(moorline_namespace): pass\n"
    )
    plugin = ["-p", "moorline.sandbox.pytest_plugin", "--moorline-kubernetes-version=1.2"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", *plugin],
        cwd=tmp_path,
        env={**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert "1 passed, 1 error" in result.stdout
    assert "the sandbox has no Kubernetes '1.2'" in result.stdout


def test_mutating_policies_are_off_by_default_and_need_a_version_that_has_them(moorline_sandbox):
    with pytest.raises(SandboxRequestError, match="404"):
        moorline_sandbox.request("GET", "/apis/admissionregistration.k8s.io/v1beta1/mutatingadmissionpolicies")
    with pytest.raises(SandboxError, match=r"needs Kubernetes 1\.34 or later, and this is 1\.32\.3"):
        Sandbox("1.32", mutating_policies=True)
