"""Running the steps of the demo's scenes."""

import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from moorline.cli.views.output import paint, wants_colour
from moorline.engine.service.types import ServiceSpec
from moorline.meta.errors import MoorlineError

if TYPE_CHECKING:
    from moorline.sandbox import Sandbox

SERVICES = "/api/v1/namespaces/default/services"
_WAIT_SECONDS = 60


class Runner:
    """Runs each step for real, shows it, and fails if the outcome is not the one that it announces."""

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

    def write(self, name: str, text: str) -> tuple[str, str]:
        """Returns the flag that names the file."""
        (self.folder / name).write_text(text)
        return "-f", name

    def load(self, name: str) -> tuple[str, str]:
        return self.write(name, (files("moorline.cli.demo") / "scenarios" / name).read_text())

    def quote(self, name: str, first: str, lines: int, remark: str) -> None:
        """Shows the part of an input that matters."""
        text = (self.folder / name).read_text().splitlines()
        start = next(index for index, line in enumerate(text) if line.lstrip().startswith(first))
        indent = len(text[start]) - len(text[start].lstrip())
        self.tell("\n".join((f"# {name} {remark}", *(line[indent:] for line in text[start : start + lines]))))

    def run(self, *words: str, expect: int = 0, quiet: bool = False) -> str:
        flags = ["--kubeconfig", str(self.sandbox.kubeconfig)]
        flags += ["--color", "always"] if self._colour and words[0] == "diff" else []
        code, output = self.execute([*words, *flags])
        if not quiet or code != expect:
            self.tell(f"$ moorline {shlex.join(words)}", "cyan")
            print("".join(f"   {line}\n" for line in output.splitlines() if line), end="", flush=True)
        if code != expect:
            raise MoorlineError(f"the demo expected exit code {expect} from that command, and got {code}")
        return output

    def execute(self, words: list[str]) -> tuple[int, str]:
        """The command's exit code, and all that it printed."""
        command = [sys.executable, "-m", "moorline", *words]
        done = subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        return done.returncode, done.stdout

    def wait_until(self, check: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + _WAIT_SECONDS
        while not check():
            if time.monotonic() > deadline:
                raise MoorlineError(f"the demo waited {_WAIT_SECONDS} s in vain for {what}")
            time.sleep(0.05)

    def edit(self, name: str, old: str, new: str) -> None:
        self.write(name, (self.folder / name).read_text().replace(old, new))

    def services(self) -> dict[str, ServiceSpec]:
        """The spec of each Service that the scenes made, by name."""
        items = self.sandbox.request("GET", f"{SERVICES}?fieldSelector=metadata.name!=kubernetes")["items"]
        return {item["metadata"]["name"]: item["spec"] for item in items}

    def clear(self) -> None:
        """A node port that one scene got by chance may be the one that the next pins."""
        for name in self.services():
            self.sandbox.request("DELETE", f"{SERVICES}/{name}")

    def live(self, name: str) -> ServiceSpec:
        return self.services()[name]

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
            bool(sent) and not writes, f"applying it again sends {writes} writes, by the API server's audit log"
        )


Scene = Callable[[Runner], None]


def addresses(spec: ServiceSpec) -> str:
    ports = ", ".join(f"{port['name']} {port['nodePort']}" for port in spec["ports"] if "nodePort" in port)
    health = f", health check port {spec['healthCheckNodePort']}" if "healthCheckNodePort" in spec else ""
    return f"cluster IP {spec['clusterIP']}" + (f", node ports {ports}" if ports else "") + health
