"""`moorline demo`: the real commands, against a real control plane that is thrown away afterwards."""

import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moorline.cli.output import paint, wants_colour
from moorline.cli.sandbox import fetch_progress
from moorline.engine.errors import MoorlineError

if TYPE_CHECKING:
    from moorline.sandbox import Sandbox

_SERVICE = """\
apiVersion: v1
kind: Service
metadata: {name: shop}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Cluster
  selector: {app: shop}
  ports:
  - {name: mysql, port: 3306}
  - {name: admin, port: 33062}
"""
_PIN = """\
spec:
  ports:
  - {name: mysql, nodePort: 31500}
"""
_APPLY = ("-f", "shop.yaml", "--layer", "pin.yaml")
_SERVICES = "/api/v1/namespaces/default/services"


def demo(
    kubernetes_version: Annotated[str, typer.Option(metavar="VERSION", help="The sandbox's version.")] = "1.34",
) -> None:
    """Show Moorline at work on a throwaway control plane. Touches no cluster of yours."""
    from moorline.sandbox import Sandbox

    print("Starting etcd, kube-apiserver and kube-controller-manager on loopback.", flush=True)
    with Sandbox(kubernetes_version, progress=fetch_progress) as sandbox, tempfile.TemporaryDirectory() as folder:
        stage = Stage(sandbox, Path(folder))
        print(f"Kubernetes {sandbox.version} is up. Every value below is read from it.")
        for scene in SCENES:
            scene(stage)
    print("\nThe sandbox is gone. `moorline sandbox` starts one for you to use.")


class Stage:
    """Runs each step for real, shows it, and fails if the outcome is not the one that it claims."""

    def __init__(self, sandbox: "Sandbox", folder: Path) -> None:
        self.sandbox, self.folder = sandbox, folder
        self._colour = wants_colour(sys.stdout)
        self._scenes = 0

    def heading(self, text: str) -> None:
        self._scenes += 1
        print("\n" + paint(f"{self._scenes}. {text}", "bold", self._colour))

    def tell(self, text: str, style: str = "dim") -> None:
        for line in text.splitlines():
            print("   " + paint(line, style, self._colour), flush=True)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def run(self, *words: str, expect: int = 0, quiet: bool = False) -> None:
        flags = ["--kubeconfig", str(self.sandbox.kubeconfig)]
        flags += ["--color", "always"] if self._colour and words[0] == "diff" else []
        done = subprocess.run(
            [sys.executable, "-m", "moorline", *words, *flags],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if not quiet or done.returncode != expect:
            self.tell(f"$ moorline {shlex.join(words)}", "cyan")
            print("".join(f"   {line}\n" for line in done.stdout.splitlines()), end="", flush=True)
        if done.returncode != expect:
            raise MoorlineError(f"the demo expected exit code {expect} from that command, and got {done.returncode}")

    def live(self, name: str) -> dict[str, Any]:
        spec: dict[str, Any] = self.sandbox.request("GET", f"{_SERVICES}/{name}")["spec"]
        return spec

    def confirm(self, holds: bool, text: str) -> None:
        if not holds:
            raise MoorlineError(f"the demo did not get the result that it expected: {text}")
        self.tell(f"=> {text}", "green")

    def confirm_no_writes(self, *words: str, quiet: bool = False) -> None:
        mark = self.sandbox.mark()
        self.run("apply", *words, quiet=quiet)
        sent = [event for event in self.sandbox.requests(mark) if event.get("userAgent", "").startswith("moorline")]
        writes = len(self.sandbox.writes(mark))
        self.confirm(
            bool(sent) and not writes, f"a repeat, by the audit log: reads {len(sent) - writes}, writes {writes}"
        )


def addresses(spec: dict[str, Any]) -> str:
    ports = ", ".join(f"{port['name']} {port['nodePort']}" for port in spec["ports"] if "nodePort" in port)
    return f"clusterIP {spec['clusterIP']}" + (f", node ports {ports}" if ports else "")


def _pin_a_node_port(stage: Stage) -> None:
    stage.heading("A layer pins one node port, and the ports merge by name")
    stage.write("shop.yaml", _SERVICE)
    stage.write("pin.yaml", _PIN)
    stage.tell(f"# shop.yaml\n{_SERVICE}# pin.yaml\n{_PIN}")
    stage.run("apply", *_APPLY)
    spec = stage.live("shop")
    stage.confirm([port["nodePort"] == 31500 for port in spec["ports"]] == [True, False], addresses(spec))


def _change_the_policy(stage: Stage) -> None:
    stage.heading("The traffic policy changes, and the addresses stay")
    before = addresses(stage.live("shop"))
    stage.write("shop.yaml", _SERVICE.replace("Policy: Cluster", "Policy: Local"))
    stage.tell("# shop.yaml now says externalTrafficPolicy: Local")
    stage.run("diff", *_APPLY, expect=1)
    stage.run("apply", *_APPLY)
    spec = stage.live("shop")
    stage.confirm(spec["externalTrafficPolicy"] == "Local", f"policy {spec['externalTrafficPolicy']}")
    stage.confirm(addresses(spec) == before, f"still {addresses(spec)}")


def _repair_an_edit(stage: Stage) -> None:
    stage.heading("An outside edit is repaired, and what was never declared is left alone")
    edit = {"selector": {"app": "oops"}, "loadBalancerSourceRanges": ["192.0.2.0/24"]}
    stage.sandbox.request("PATCH", f"{_SERVICES}/shop", {"spec": edit})
    stage.tell("# another client breaks the selector, and adds an allow-list")
    stage.run("diff", *_APPLY, expect=1)
    stage.run("apply", *_APPLY)
    spec = stage.live("shop")
    ranges = spec.get("loadBalancerSourceRanges", [])
    stage.confirm(spec["selector"] == {"app": "shop"}, f"selector app={spec['selector']['app']}")
    stage.confirm(ranges == edit["loadBalancerSourceRanges"], f"the other client's {', '.join(ranges)} stays")


def _rest(stage: Stage) -> None:
    stage.heading("At rest, nothing is written")
    stage.confirm_no_writes(*_APPLY)


SCENES: tuple[Callable[[Stage], None], ...] = (_pin_a_node_port, _change_the_policy, _repair_an_edit, _rest)
