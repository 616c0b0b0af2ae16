"""Finds the Kubernetes programs: in KUBEBUILDER_ASSETS, in the cache, or else on conda-forge."""

import importlib.util
import os
import platform
import re
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from moorline.sandbox.download import NO_PACKAGE
from moorline.sandbox.errors import SandboxError
from moorline.sandbox.workspace import Workspace

__all__ = ["tool"]

Progress = Callable[[str], None]

VERSIONS = {"1.23": "1.23.6", "1.25": "1.25.3", "1.29": "1.29.4", "1.32": "1.32.3", "1.34": "1.34.3"}
DEFAULT_VERSION = "1.34"
FETCH_SECONDS = 1800
OWN_BINARIES = "set KUBEBUILDER_ASSETS to a folder that holds etcd and kube-apiserver"


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    exact: bool = True

    @property
    def spec(self) -> str:
        return f"{self.name} {'==' if self.exact else '>='}{self.version}"

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


ETCD = Package("etcd", "3.4.16", exact=False)
TOOLS = {
    "kubectl": Package("kubernetes-client", VERSIONS[DEFAULT_VERSION]),
    "helm": Package("kubernetes-helm", "4.2.0", exact=False),
    "kube-proxy": Package("kubernetes-server", VERSIONS[DEFAULT_VERSION]),
}


@dataclass(frozen=True)
class Binaries:
    etcd: Path
    api_server: Path
    controller_manager: Path | None
    has_watch_list: bool = False  # whether the server is known to have that feature gate


def tool(name: Literal["kubectl", "helm", "kube-proxy"], *, progress: Progress | None = None) -> Path:
    """The path of a program, which is fetched on first use unless KUBEBUILDER_ASSETS has it."""
    if name not in TOOLS:
        raise SandboxError(f"unknown tool {name!r}: choose from {', '.join(TOOLS)}")
    if (folder := assets()) and (folder / name).is_file():
        return folder / name
    return program(TOOLS[name], name, progress)


def program(package: Package, name: str, progress: Progress | None = None) -> Path:
    """A program of any conda-forge package, fetched on first use. Not public: Moorline's own tests use it."""
    return _installed(package, progress) / name


def control_plane(version: str, progress: Progress | None) -> Binaries:
    if folder := assets():
        if missing := [name for name in ("etcd", "kube-apiserver") if not (folder / name).is_file()]:
            raise SandboxError(f"KUBEBUILDER_ASSETS is {folder}, which has no {' and no '.join(missing)}")
        manager = folder / "kube-controller-manager"
        return Binaries(folder / "etcd", folder / "kube-apiserver", manager if manager.is_file() else None)
    server = _installed(Package("kubernetes-server", full_version(version)), progress)
    etcd = _installed(ETCD, progress)
    has_watch_list = int(full_version(version).split(".")[1]) >= 27
    return Binaries(etcd / "etcd", server / "kube-apiserver", server / "kube-controller-manager", has_watch_list)


def assets() -> Path | None:
    folder = os.environ.get("KUBEBUILDER_ASSETS")
    return Path(folder).absolute() if folder else None


def full_version(version: str) -> str:
    for short, full in VERSIONS.items():
        if str(version).removeprefix("v") in (short, full):
            return full
    offered = ", ".join(f"{short} ({full})" for short, full in VERSIONS.items())
    raise SandboxError(f"the sandbox has no Kubernetes {version!r}. Choose from {offered}, or {OWN_BINARIES}.")


def cache_folder() -> Path:
    if folder := os.environ.get("MOORLINE_CACHE_DIR"):
        return Path(os.path.expanduser(folder)).absolute()
    base = Path(os.environ.get("XDG_CACHE_HOME", ""))
    if not base.is_absolute() and not (base := Path(os.path.expanduser("~/.cache"))).is_absolute():
        raise SandboxError("this user has no home folder to keep the programs in; set MOORLINE_CACHE_DIR")
    return base / "moorline"


def _platform() -> str:
    return f"{sys.platform}-{platform.machine()}"


def _installed(package: Package, progress: Progress | None) -> Path:
    """The package's bin folder. It appears by one rename, so if it exists it is complete."""
    prefix = cache_folder() / _platform() / f"{package.name}-{package.version}"
    if (prefix / "bin").is_dir():
        return prefix / "bin"
    if not all(map(importlib.util.find_spec, ("filelock", "rattler"))):
        raise SandboxError(
            f"fetching {package} needs Moorline's sandbox extra. In a checkout of Moorline, run "
            f'pip install ".[sandbox]", or {OWN_BINARIES}.'
        )
    from filelock import FileLock

    say = progress or (lambda _: None)
    say(f"Fetching {package} from conda-forge (first use only)")
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{prefix}.lock"):
            if not (prefix / "bin").is_dir():
                _fetch(package, prefix, say)
    except OSError as error:
        raise SandboxError(
            f"cannot store {package}: {error}. Set MOORLINE_CACHE_DIR to a writable folder, or {OWN_BINARIES}."
        ) from error
    return prefix / "bin"


def _fetch(package: Package, prefix: Path, say: Progress) -> None:
    staging = f".{prefix.name}-partial-"
    for leftover in (prefix, *prefix.parent.glob(f"{staging}*")):  # After a power cut, say.
        shutil.rmtree(leftover, ignore_errors=True)
    workspace = Workspace(prefix.parent, staging)
    try:
        script = Path(__file__).with_name("download.py")
        command = [sys.executable, "-P", str(script), str(cache_folder() / "repodata"), package.spec]
        workspace.spawn("download", command, os.environ)
        if code := _follow(workspace, package, say):
            reason = re.sub(r"(?m)^\s*progress \d+ \d+\n?", "", workspace.log("download")).strip()
            if code == NO_PACKAGE:
                raise SandboxError(f"conda-forge has no {package} for {_platform()}: {OWN_BINARIES}.\n{reason}")
            raise SandboxError(
                f"cannot download {package} from conda-forge. Check the network and try again, "
                f"or {OWN_BINARIES}.\n{reason}"
            )
        (workspace.folder / "prefix").rename(prefix)
    finally:
        workspace.close()


def _follow(workspace: Workspace, package: Package, say: Progress) -> int:
    """Report each fifth of the download, and return its exit code."""
    deadline = time.monotonic() + FETCH_SECONDS
    reported = 0
    while time.monotonic() < deadline:
        exited = workspace.exited()
        if counts := re.findall(r"progress (\d+) ([1-9]\d*)\n", workspace.log("download")[-200:]):
            done, total = map(int, counts[-1])
            if (fifths := 5 * done // total) > reported:
                reported = fifths
                say(f"Fetching {package}: {done / 1e6:.0f} of {total / 1e6:.0f} MB")
        if exited:
            return exited["download"]
        time.sleep(0.1)
    raise SandboxError(f"the download of {package} timed out. Try again, or {OWN_BINARIES}.")
