"""The command line beside `kubectl apply --server-side`, Flux's ssa package and a bare HTTP client, as whole processes.

Every run is checked against the server and its audit log. Exits with 1 if a target is missed.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from benchmarks.common import (
    INSTALLED_SCRIPT,
    Measured,
    Target,
    go_peer,
    in_turn,
    measure,
    print_table,
    report_targets,
    require,
    typical,
)
from moorline.kube.concurrency import WORKERS
from moorline.manifest.documents import dump_yaml
from moorline.sandbox import Sandbox
from moorline.sandbox.binaries import tool

Key = tuple[int, str, str]  # how many Services, the client, the step
Runs = dict[Key, list[Measured]]

CLIENTS = ("moorline", "kubectl", "Flux ssa", "bare client")
WARM_UP = 50  # Services
# Each step, the target port that it declares, and whether it must write.
STEPS = (("create", 8080, True), ("unchanged", 8080, False), ("change", 9090, True))


def manifest(number: int, target_port: int) -> dict:
    name = f"svc-{number:05}"
    ports = [{"name": "web", "port": 80, "targetPort": target_port}, {"name": "metrics", "port": 9100}]
    metadata = {"name": name, "labels": {"app": name, "tier": "bench"}, "annotations": {"example.com/team": "shop"}}
    spec = {"selector": {"app": name}, "ports": ports}
    return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}


def write_input(folder: Path, size: int, target_port: int, *, as_lines: bool = False) -> Path:
    path = folder / f"{size}-{target_port}.{'jsonl' if as_lines else 'yaml'}"
    if not path.exists():
        services = (manifest(number, target_port) for number in range(size))
        path.write_text("\n".join(map(json.dumps, services)) if as_lines else "---\n".join(map(dump_yaml, services)))
    return path


class Bench:
    """Clients on one sandbox. Each gets a new namespace of an otherwise empty cluster."""

    def __init__(self, sandbox: Sandbox, folder: Path) -> None:
        self.sandbox, self.folder = sandbox, folder
        self.namespace = ""

    def start_afresh(self) -> None:
        if self.namespace:
            self.sandbox.request("DELETE", f"/api/v1/namespaces/{self.namespace}/services")
        made = self.sandbox.request("POST", "/api/v1/namespaces", {"metadata": {"generateName": "bench-"}})
        self.namespace = made["metadata"]["name"]

    def command(self, client: str, size: int, step: str, target_port: int) -> list[object]:
        file = write_input(self.folder, size, target_port, as_lines=client == "bare client")
        if client == "bare client":
            script, method = Path(__file__).with_name("bare_client.py"), "POST" if step == "create" else "PATCH"
            return [sys.executable, script, self.sandbox.kubeconfig, self.namespace, file, WORKERS, method]
        flags = ["--kubeconfig", self.sandbox.kubeconfig, "-n", self.namespace, "-f", file]
        if client == "kubectl":
            return [tool("kubectl"), "apply", "--server-side", "--cache-dir", self.folder / "cache", *flags]
        if client == "Flux ssa":
            return [go_peer("ssa"), "--workers", WORKERS, *flags]
        return [INSTALLED_SCRIPT, "apply", *flags]

    def run(self, client: str, size: int, step: str, target_port: int) -> tuple[Measured, Counter[str]]:
        """The measurement, and the verbs of its requests for Services."""
        command, mark = self.command(client, size, step, target_port), self.sandbox.mark()
        measured = measure(command)
        events = [e for e in self.sandbox.requests(mark) if f"/{self.namespace}/services" in e["requestURI"]]
        return measured, Counter(e["verb"] if e["responseStatus"]["code"] < 300 else "refused" for e in events)

    def life_cycle(self, client: str, size: int, runs: Runs, steps: Sequence[tuple[str, int, bool]] = STEPS) -> None:
        self.start_afresh()
        versions: list[str] = []
        for step, target_port, writes in steps:
            measured, verbs = self.run(client, size, step, target_port)
            if size > WARM_UP:
                print(f"{client}: {step} {size:,}: {measured.wall:.2f} s", file=sys.stderr)
            live = self.sandbox.request("GET", f"/api/v1/namespaces/{self.namespace}/services")["items"]
            applied = sum(service["spec"]["ports"][0]["targetPort"] == target_port for service in live)
            require(applied == size, f"after {client}'s {step}, {applied} of {size} Services are as declared")
            before, versions = versions, [service["metadata"]["resourceVersion"] for service in live]
            if client == "moorline":
                as_promised = verbs["create"] + verbs["patch"] == size if writes else verbs.keys() <= {"list", "get"}
                require(as_promised and (writes or versions == before), f"moorline's {step} sent {dict(verbs)}")
            runs[size, client, step].append(measured)


def collect(given: argparse.Namespace, folder: Path) -> tuple[Runs, str]:
    runs: Runs = defaultdict(list)
    render = [INSTALLED_SCRIPT, "render", "-f", write_input(folder, 1, STEPS[-1][1])]
    # Without controllers, whose work on Endpoints would run on into the next client's turn.
    with Sandbox(controllers=False) as sandbox:
        bench = Bench(sandbox, folder)
        for client in CLIENTS:  # Warms kubectl's discovery cache, Python's bytecode and the server.
            bench.life_cycle(client, WARM_UP, defaultdict(list))
        runs[1, "moorline", "render, offline"] = [measure(render) for _ in range(given.rounds_of_one)]
        for size, rounds in ((1, given.rounds_of_one), (given.services, given.rounds)):
            for turn in range(rounds):
                for client in in_turn(CLIENTS, turn):
                    bench.life_cycle(client, size, runs)
        if given.large:
            bench.life_cycle("moorline", given.large, runs)
            measured, verbs = bench.run("moorline", 1, "unchanged", STEPS[-1][1])
            require(verbs == {"get": 1}, f"one Service among {given.large} took {dict(verbs)}")
            runs[given.large, "moorline", "one among them, by name"].append(measured)
    if given.large:  # Shows how much of a large create's time is the server's own.
        with Sandbox(controllers=False) as empty:
            Bench(empty, folder).life_cycle("bare client", given.large, runs, STEPS[:1])
    return runs, sandbox.version


def targets(found: dict[Key, Measured], many: int, large: int) -> list[Target]:
    def ratio(size: int, step: str, top: str, bottom: str) -> float:
        return found[size, top, step].wall / found[size, bottom, step].wall

    listed = [
        Target(f"{step} {many:,}: times faster than kubectl", ratio(many, step, "kubectl", "moorline"), ">=", bound)
        for step, bound in (("unchanged", 8), ("create", 1), ("change", 1))
    ]
    over_bare = ratio(many, "create", "moorline", "bare client")
    listed.append(Target(f"create {many:,}: times the bare client's time", over_bare, "<=", 1.3))
    for step, _, _ in STEPS:
        listed.append(Target(f"{step} one: times kubectl's time", ratio(1, step, "moorline", "kubectl"), "<=", 2))
    listed.append(Target("render one: seconds", found[1, "moorline", "render, offline"].wall, "<=", 0.3))
    for step, _, _ in STEPS if large else ():
        small, big, growth = found[many, "moorline", step], found[large, "moorline", step], large / many
        listed += [
            Target(f"{step} {large:,}: growth in time", big.wall / small.wall, "<=", growth),
            Target(f"{step} {large:,}: growth in our own CPU time", big.cpu / small.cpu, "<=", growth),
            Target(f"{step} {large:,}: growth in memory", big.peak_mb / small.peak_mb, "<=", growth),
            Target(f"{step} {large:,}: peak MB", big.peak_mb, "<=", 300),
        ]
    return listed


def print_runs(runs: Runs, size: int, version: str) -> None:
    rows, steps = [], dict.fromkeys(step for _, _, step in runs)
    for step, client in product(steps, CLIENTS):
        if not (each := runs.get((size, client, step))):
            continue
        median, walls = typical(each), [run.wall for run in each]
        spread = f"{min(walls):.3f} to {max(walls):.3f}"
        rows.append((step, client, len(each), f"{median.wall:.3f}", spread, median.cpu, round(median.peak_mb)))
    header = ("Step", "Client", "Runs", "Median s", "Range s", "CPU s", "Peak MB")
    print_table(f"Kubernetes {version}: {size:,} Service{'s' * (size > 1)}", header, rows)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cli", description=__doc__)
    parser.add_argument("--services", type=int, default=1000, help="how many to compare on (default: %(default)s)")
    parser.add_argument("--large", type=int, default=10_000, help="how many to scale to, or 0 (default: %(default)s)")
    parser.add_argument("--rounds", type=int, default=5, help="runs to take the median of (default: %(default)s)")
    parser.add_argument("--rounds-of-one", type=int, default=21, help="the same for one Service (default: %(default)s)")
    given = parser.parse_args()
    if given.services < WARM_UP or (given.large and given.large <= given.services):
        parser.error(f"give at least {WARM_UP} --services, and a --large that is 0 or larger")
    if min(given.rounds, given.rounds_of_one) < 1:
        parser.error("give at least 1 for --rounds and --rounds-of-one")
    go_peer("ssa")
    with tempfile.TemporaryDirectory() as folder:
        runs, version = collect(given, Path(folder))
    for size in filter(None, (1, given.services, given.large)):
        print_runs(runs, size, version)
    return report_targets(targets({key: typical(each) for key, each in runs.items()}, given.services, given.large))


if __name__ == "__main__":
    sys.exit(main())
