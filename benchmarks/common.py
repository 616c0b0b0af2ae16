"""What the benchmarks share: timing a whole process, percentiles, and a table that names the hardware."""

import math
import operator
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

MOORLINE = (sys.executable, "-m", "moorline")
INSTALLED_SCRIPT = Path(sys.executable).with_name("moorline")

# A child's peak memory starts at its parent's, so a parent of a few MB stands between us and the command.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
wall = time.perf_counter() - start
with open(sys.argv[1], "w") as report:
    print(os.waitstatus_to_exitcode(status), wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=report)
"""
# Where these are set, a checkout would be compiled anew on every run, which an installed package never is.
AS_INSTALLED = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONUNBUFFERED": ""}
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
_COMPARISONS = {">=": operator.ge, "<=": operator.le, "<": operator.lt}


@dataclass(frozen=True)
class Measured:
    wall: float  # seconds
    cpu: float  # seconds, user and system
    peak_mb: float
    out: str


class Target(NamedTuple):
    what: str
    measured: float
    sign: str  # ">=", "<=" or "<"
    bound: float

    @property
    def is_met(self) -> bool:
        return _COMPARISONS[self.sign](self.measured, self.bound)


def require(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"the run is void: {what}")


def go_peer(name: str) -> Path:
    """A program of benchmarks/peers."""
    program = Path(__file__).with_name("peers") / "bin" / name
    if not program.exists():
        raise SystemExit(f"{program} is not built: run `make peers`, which needs Go")
    return program


def in_turn(names: Sequence[str], turn: int) -> list[str]:
    """Another one goes first in each round."""
    first = turn % len(names)
    return [*names[first:], *names[:first]]


def measure(command: Sequence[object], *, expect: int = 0, env: Mapping[str, str] | None = None) -> Measured:
    """Run a whole process. Another exit code than `expect` ends the benchmark: a failure's time means nothing."""
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile("r") as report:
        done = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _LAUNCHER, report.name, *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            env={**os.environ, **AS_INSTALLED, **(env or {})},
        )
        figures = report.read().split()
    if not figures or int(figures[0]) != expect:
        ended = f"exited with {figures[0]}" if figures else "did not start"
        raise SystemExit(f"{' '.join(words)} {ended}:\n{done.stderr[-2000:]}")
    return Measured(float(figures[1]), float(figures[2]), int(figures[3]) * _RSS_UNIT / 1e6, done.stdout)


def typical(runs: Sequence[Measured]) -> Measured:
    """The median times of several runs, and the highest peak."""
    wall, cpu = percentile((run.wall for run in runs), 50), percentile((run.cpu for run in runs), 50)
    return Measured(wall, cpu, max(run.peak_mb for run in runs), runs[-1].out)


def usage_so_far(pid: int) -> tuple[float, float]:
    """CPU seconds and peak MB of a process that is still running. Linux only."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), int(peak) * 1024 / 1e6


def percentile(values: Iterable[float], percent: float) -> float:
    """By nearest rank, so the result is a value that was measured."""
    ordered = sorted(values)
    return ordered[max(math.ceil(len(ordered) * percent / 100), 1) - 1]


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{models[0] if models else platform.machine()}, {cores} cores, {memory:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}"
    )


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, to paste into the docs. Floats get two decimals."""
    cells = [list(header), *([f"{c:.2f}" if isinstance(c, float) else str(c) for c in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n{hardware()}\n")
    for row in cells:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |", flush=True)


def report_targets(targets: Sequence[Target]) -> int:
    """Prints them, and returns the exit code: 1 if any is missed."""
    rows = ((t.what, t.measured, f"{t.sign} {t.bound:g}", "met" if t.is_met else "MISSED") for t in targets)
    print_table("Targets", ("What", "Measured", "Target", "Result"), rows)
    return int(not all(target.is_met for target in targets))
