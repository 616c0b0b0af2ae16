"""`moorline demo`: the real commands, against a real control plane that is thrown away afterwards."""

import tempfile
from pathlib import Path

import click

from moorline.cli.commands.sandbox import fetch_progress
from moorline.cli.demo.runner import Runner
from moorline.cli.demo.scenes import SCENES
from moorline.cli.options import option


@click.command()
@option("--kubernetes-version", default="1.34", metavar="VERSION", help="The control plane's version.")
def demo(kubernetes_version: str) -> None:
    """Show Moorline at work on a throwaway control plane. Touches no cluster of yours."""
    from moorline.sandbox import Sandbox

    print("Starting etcd, kube-apiserver and kube-controller-manager on loopback.", flush=True)
    with Sandbox(kubernetes_version, progress=fetch_progress) as sandbox, tempfile.TemporaryDirectory() as folder:
        runner = Runner(sandbox, Path(folder))
        print(f"Kubernetes {sandbox.version} is up. Every value below is read from it.")
        for scene in SCENES:
            scene(runner)
            runner.clear()
    print("\nThe sandbox is gone. `moorline sandbox` starts one for you to use.")
