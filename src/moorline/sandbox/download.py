"""Installs conda-forge packages. Run as a script: download.py REPODATA_CACHE SPEC...

It fills ./prefix and prints "progress DONE TOTAL", in bytes. It has a process of its own because
rattler's threads cannot be interrupted, and because the caller may already run an event loop.
"""

import asyncio
import os
import sys
from pathlib import Path

NO_PACKAGE = 3


async def install(repodata: Path, specs: list[str]) -> int:
    import rattler
    from rattler.exceptions import SolverError

    try:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=repodata),
            virtual_packages=rattler.VirtualPackage.detect(),
            strategy="lowest-direct",  # The lower bounds are the versions that were tested.
        )
    except SolverError as error:
        print(error)
        return NO_PACKAGE
    size = sum(record.size or 0 for record in records)
    received: dict[int, int] = {}

    class Reporter(rattler.InstallerReporter):
        def on_populate_cache_start(self, operation: int, package_name: str) -> int:
            return operation

        def on_download_start(self, cache_entry: int) -> int:
            return cache_entry

        def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
            received[download_idx] = progress
            os.write(1, f"progress {sum(received.values())} {size}\n".encode())

    await rattler.install(
        records,
        Path("prefix").absolute(),
        cache_dir=Path("packages").absolute(),
        execute_link_scripts=False,
        show_progress=False,
        reporter=Reporter(),  # type: ignore[abstract]  # The other callbacks default to doing nothing.
    )
    return 0


if __name__ == "__main__":
    try:
        code = asyncio.run(install(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as failure:
        print(failure)
        code = 1
    sys.stdout.flush()
    os._exit(code)  # Do not shut the interpreter down under rattler's threads.
