"""Controllers that keep writing their pinned Services, and a record of what became of each write."""

import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from moorline.sandbox import SandboxRequestError
from moorline.sandbox.binaries import tool
from tests.support.manifests import service
from tests.support.overrides import override
from tests.support.waiting import eventually

NODE_PORT = 30080
# While the webhook does not answer, a write of `db` is refused, and a write of `cache` loses its pin.
PINS = {
    "db": {"type": "NodePort", "ports": [{"name": "web", "nodePort": NODE_PORT}]},
    "cache": {"sessionAffinity": "ClientIP"},
}
# What the watch prints of a Service that has its pin, after the name and the round.
_SHOWN = "{.metadata.name} {.metadata.annotations.round} {.spec.type}/{.spec.ports[0].nodePort}/{.spec.sessionAffinity}"
_PINNED = {"db": f"NodePort/{NODE_PORT}/None", "cache": "ClusterIP//ClientIP"}
_PAUSE_SECONDS = 0.02
_WAYS = (("PUT", "", None), ("PATCH", "", None), ("PATCH", "&force=true", "application/apply-patch+yaml"))


def owners_service(name, round_=0):
    return service(name, metadata={"annotations": {"round": str(round_)}}, type="ClusterIP", sessionAffinity="None")


def pin(cluster):
    """Creates the Services and their overrides, and returns those once the webhook holds the pins."""
    overrides = []
    for name, spec in PINS.items():
        cluster.create(owners_service(name))
        overrides.append(override(cluster, name, target={"name": name}, **spec))
    wait_for_the_webhook(overrides)
    return overrides


def wait_for_the_webhook(overrides):
    for each in overrides:
        eventually(lambda each=each: "Unguarded" not in each.ready().conditions(), 90)


def write(cluster, name, round_, query=""):
    """The whole Service without its pin, by an update, a merge patch or a server-side apply."""
    method, force, content_type = _WAYS[round_ % len(_WAYS)]
    url = cluster.url(f"{name}?fieldManager=owner{force}{query}")
    return cluster.sandbox.request(method, url, owners_service(name, round_), content_type=content_type)


@dataclass(frozen=True)
class Failure:
    sent_at: float
    answered_at: float
    message: str


@dataclass
class Writes:
    stored: int = 0
    failed: list = field(default_factory=list)
    unpinned: list = field(default_factory=list)  # the stored versions that lacked their pin

    def __str__(self):
        made = self.stored + len(self.failed)
        return f"{made} writes, {len(self.failed)} failed, {len(self.unpinned)} versions without their pin"


@contextmanager
def owners_writing(cluster, folder):
    """One write of each Service after another, while the block runs. The counts are filled in after it."""
    writes, stopping, seen = Writes(), threading.Event(), folder / "versions"

    def keep_writing(name):
        rounds, numbers = [], count(1)
        while not stopping.wait(_PAUSE_SECONDS):
            sent_at = time.monotonic()
            try:
                write(cluster, name, round_ := next(numbers))
                rounds.append(f"{name} {round_}")
            except SandboxRequestError as error:
                writes.failed.append(Failure(sent_at, time.monotonic(), str(error)))
        return rounds

    def versions():
        return [line.rpartition(" ")[::2] for line in seen.read_text().split("\n")[:-1] if line.split()[0] in PINS]

    command = [tool("kubectl"), *cluster.flags, f"--cache-dir={folder}/cache", "get", "services", "--watch"]
    command.append(f'--output=jsonpath={_SHOWN}{{"\\n"}}')
    with seen.open("w") as output, subprocess.Popen(command, stdout=output) as watch, ThreadPoolExecutor() as pool:
        try:
            eventually(lambda: len(versions()) >= len(PINS))
            owners = [pool.submit(keep_writing, name) for name in PINS]
            yield writes
            stopping.set()
            stored = {each for owner in owners for each in owner.result()}
            # The watch has shown every write that succeeded, so it has missed no version.
            eventually(lambda: stored <= {which for which, _ in versions()})
        finally:
            stopping.set()
            watch.kill()
    writes.stored = len(stored)
    writes.unpinned = [f"{which}: {shown}" for which, shown in versions() if shown != _PINNED[which.split()[0]]]
