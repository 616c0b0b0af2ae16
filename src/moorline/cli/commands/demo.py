"""`moorline demo`: the real commands, against a real control plane that is thrown away afterwards."""

import tempfile
from pathlib import Path

import click

from moorline.cli.commands.sandbox import fetch_progress
from moorline.cli.demo import everyday, upstream
from moorline.cli.demo.runner import Runner
from moorline.cli.options import option


@click.command()
@option("--kubernetes-version", default="1.34", metavar="VERSION", help="The control plane's version.")
def demo(kubernetes_version: str) -> None:
    """Show Moorline at work on a throwaway control plane. Touches no cluster of yours."""
    from moorline.sandbox import Sandbox

    print("Starting a throwaway Kubernetes control plane on this machine. No cluster of yours is touched.", flush=True)
    with Sandbox(kubernetes_version, progress=fetch_progress) as sandbox, tempfile.TemporaryDirectory() as folder:
        print(f"Kubernetes {sandbox.version} is up. Each line with => is a result that the demo checks on that server.")
        play(Runner(sandbox, Path(folder)))
    print("\nThe sandbox is gone. To try this yourself, follow docs/quickstart.md.")


def play(runner: Runner) -> None:
    for part in everyday, upstream:
        print(f"\n{part.INTRODUCTION}")
        for scene in part.SCENES:
            scene(runner)
            runner.clear()
