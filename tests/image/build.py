"""Builds the images that `make image-test` runs, and fetches its programs, while there is still a network.

    python -m tests.image.build stand-in|pull

Everything is kept under the sandbox's cache folder, apart from the machine's own container storage.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from ast import literal_eval
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from moorline.meta.names import stable_hash
from moorline.sandbox import binaries

ROOT = Path(__file__).parents[2]
FOLDER = binaries.cache_folder() / "image-test"
FIRST_RELEASE, PREVIOUS_RELEASE = "65fbe2d", "8201d65"
# Its Python is the version that the Dockerfile asks for.
DEBIAN_RELEASE = "trixie"
_PIP_SETTINGS = ("index-url", "extra-index-url", "trusted-host", "proxy", "default-timeout")


@dataclass(frozen=True)
class Image:
    """An image, unpacked, and the chart that belongs to it."""

    tag: str

    @property
    def reference(self):
        return f"moorline:{self.tag}"

    @property
    def folder(self):
        return FOLDER / f"checkout-{stable_hash(str(ROOT))}" / self.tag

    @property
    def root(self):
        return self.folder / "root"

    @property
    def source(self):
        return ROOT if self == CURRENT else self.folder / "source"

    @property
    def chart(self):
        return self.source / "charts" / "moorline"

    @property
    def config(self):
        return json.loads((self.folder / "config.json").read_text())


IMAGES = CURRENT, PREVIOUS, FIRST = Image("current"), Image(PREVIOUS_RELEASE), Image(FIRST_RELEASE)


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"`{' '.join(map(str, command))}` failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout.strip()


def buildah(*words):
    return run("buildah", "--root", FOLDER / "storage", "--runroot", FOLDER / "run", *words)


def stand_in():
    """Debian with its own Python, trimmed as python:slim is. It is made once, which takes minutes."""
    name = f"stand-in:{DEBIAN_RELEASE}"
    if f"localhost/{name}" in buildah("images", "--format={{.Name}}:{{.Tag}}").split():
        return name
    print(f"Making a stand-in for the base image from Debian {DEBIAN_RELEASE} (first use only)", flush=True)
    container = buildah("from", "scratch")
    root = Path(buildah("mount", container))
    with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
        packages = "--include=python3,python3-venv,python-is-python3,ca-certificates"
        mirror = os.environ.get("DEBIAN_MIRROR", "").split()
        run("debootstrap", "--variant=minbase", packages, DEBIAN_RELEASE, folder, *mirror)
        unused = ("var/cache/apt", "var/lib/apt/lists", "usr/share/doc", "usr/share/man", "usr/share/locale", "dev")
        for path in unused:
            run("find", Path(folder, path), "-mindepth", "1", "-delete")
        run("find", folder, "-name", "*.pyc", "-delete")
        run("cp", "--archive", f"{folder}/.", root)
    buildah("config", "--env=PATH=/usr/local/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin", container)
    buildah("commit", "--rm", container, name)
    return name


def pip_configuration(folder):
    """Mounts that give pip this machine's index and certificates during the build. Only empty files stay behind."""
    listed = (line.partition("=") for line in run(sys.executable, "-m", "pip", "config", "list").splitlines())
    # The environment's settings win, as they do in pip.
    ordered = sorted(listed, key=lambda each: each[0].startswith(":env:"))
    found = {key.rpartition(".")[2]: " ".join(literal_eval(value).split()) for key, _, value in ordered}
    settings = {key: found[key] for key in _PIP_SETTINGS if key in found}
    mounts = [f"--volume={folder}/pip.conf:/etc/pip.conf:ro"]
    if "cert" in found:
        settings["cert"] = "/etc/pip.crt"
        mounts.append(f"--volume={found['cert']}:/etc/pip.crt:ro")
    Path(folder, "pip.conf").write_text("[global]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items()))
    return mounts


def megabytes(folder):
    return int(run("du", "--summarize", "--bytes", folder).split()[0]) / 1e6


def check_out(image):
    if subprocess.run(["git", "cat-file", "-e", image.tag], cwd=ROOT, capture_output=True).returncode:
        sys.exit(f"make image-test upgrades from commit {image.tag}, which this clone lacks; run git fetch --unshallow")
    run("git", "archive", f"--output={image.folder}/source.tar", "--prefix=source/", image.tag, cwd=ROOT)
    run("tar", "--extract", "--file=source.tar", cwd=image.folder)


def build(image, stand_in_name):
    shutil.rmtree(image.folder, ignore_errors=True)
    image.folder.mkdir(parents=True)
    if image != CURRENT:
        check_out(image)
    for base in set(re.findall(r"^FROM (\S+)", (image.source / "Dockerfile").read_text(), re.MULTILINE)):
        if stand_in_name:
            buildah("tag", stand_in_name, base)
        else:
            buildah("pull", base)
    print(f"Building {image.reference}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        flags = ("--isolation=chroot", "--pull-never", *pip_configuration(folder))
        buildah("build", *flags, f"--tag={image.reference}", image.source)
    described = json.loads(buildah("inspect", "--type=image", image.reference))
    (image.folder / "config.json").write_text(json.dumps(described["OCIv1"]["config"]))
    container = buildah("from", "--pull-never", image.reference)
    run("cp", "--archive", buildah("mount", container), image.root)
    buildah("rm", container)
    whole, own = megabytes(image.root), megabytes(image.root / "opt" / "moorline")
    print(f"{image.reference} is {whole:.0f} MB unpacked, with {own:.0f} MB in /opt/moorline", flush=True)
    buildah("rmi", image.reference)


def build_all(base):
    buildah("rm", "--all")  # An interrupted run leaves its containers.
    # In an earlier run, the base image's name may have stood for the other kind of base.
    for name in buildah("images", "--format={{.Name}}:{{.Tag}}").split():
        if "/python:" in name:
            buildah("rmi", name)
    stand_in_name = stand_in() if base == "stand-in" else None
    for image in IMAGES:
        build(image, stand_in_name)


def main(base):
    if base not in ("stand-in", "pull"):
        sys.exit(f"BASE is {base!r}; choose stand-in, or pull for the Dockerfile's real base image")
    FOLDER.mkdir(parents=True, exist_ok=True)
    binaries.control_plane(binaries.DEFAULT_VERSION, print)
    for name in ("kubectl", "kube-proxy", "helm"):
        binaries.tool(name, progress=print)
    with FileLock(FOLDER / "lock"):  # Other checkouts share the storage.
        build_all(base)


if __name__ == "__main__":
    main(sys.argv[1])
