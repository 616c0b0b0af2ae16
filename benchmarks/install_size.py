"""The disk space that `pip install .` takes in a new virtual environment. Exits with 1 if the target is missed."""

import os
import sys
import tempfile
from importlib.metadata import distributions
from pathlib import Path

from benchmarks.common import Target, measure, print_table, report_targets

ROOT = Path(__file__).parent.parent


def megabytes(paths: set[Path]) -> float:
    """Whole blocks, as `du` counts them."""
    return sum(path.lstat().st_blocks for path in paths) * 512 / 1e6


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        venv = Path(name).resolve()
        measure([sys.executable, "-m", "venv", venv])
        empty = set(venv.rglob("*"))
        measure([venv / "bin/python", "-m", "pip", "install", "--compile", ROOT])
        measure([venv / "bin/moorline", "--help"])
        everything = set(venv.rglob("*"))
        whole, added = megabytes(everything), megabytes(everything - empty)
        packages = {
            f"{package.name} {package.version}": megabytes({Path(os.path.normpath(f.locate())) for f in package.files})
            for package in distributions(path=[str(folder) for folder in venv.glob("lib/*/site-packages")])
        }
    rows = [("the whole environment", whole), ("without what a new one starts with, such as pip", added)]
    largest = sorted(packages.items(), key=lambda item: -item[1])[:10]
    print_table(f"A default install with its bytecode: {len(packages)} packages", ("What", "MB"), [*rows, *largest])
    return report_targets([Target("the whole environment, MB", whole, "<", 100)])


if __name__ == "__main__":
    sys.exit(main())
