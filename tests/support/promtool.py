"""Prometheus's promtool: the one on PATH, or else Debian's. conda-forge's prometheus has only the server."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock

from moorline.sandbox.binaries import cache_folder


def promtool():
    if found := shutil.which("promtool"):
        return Path(found)
    cached = cache_folder() / "promtool"
    cached.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{cached}.lock"):
        if not cached.is_file():
            _unpack_from_apt(cached)
    return cached


def _unpack_from_apt(target):
    """With package lists of its own, so it needs no root and installs nothing."""
    assert shutil.which("apt-get"), "the alerts' tests need promtool on PATH; it comes with Prometheus"
    with tempfile.TemporaryDirectory(dir=target.parent) as name:
        folder = Path(name)
        (folder / "lists/partial").mkdir(parents=True)
        options = ["-qq", f"-oDir::State::Lists={folder}/lists", f"-oDir::Cache={folder}", "-oAcquire::Languages=none"]

        def run(*words):
            done = subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=600)
            assert done.returncode == 0, f"cannot fetch promtool; put one on PATH.\n{done.stderr}"
            return done.stdout

        run("apt-get", *options, "update")
        # Newer releases have it in a package of its own.
        package = "promtool" if run("apt-cache", *options[1:], "pkgnames", "promtool") else "prometheus"
        run("apt-get", *options, "download", package)
        run("dpkg-deb", "--extract", next(folder.glob("*.deb")), "unpacked")
        (folder / "unpacked/usr/bin/promtool").rename(target)
