"""The operator beside a controller-runtime operator and a kopf operator, and what the webhook adds to a write.

Every run has a new cluster, and is checked against it. Exits with 1 if a target is missed.
"""

import argparse
import asyncio
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from benchmarks.common import (
    AS_INSTALLED,
    MOORLINE,
    Target,
    go_peer,
    in_turn,
    percentile,
    print_table,
    report_targets,
    require,
    usage_so_far,
)
from moorline.engine.service.types import SERVICE
from moorline.kube.client import connect
from moorline.kube.concurrency import WORKERS, for_each
from moorline.kube.informer import Informer
from moorline.meta.kinds import MANAGED_SERVICE, SERVICE_OVERRIDE, Kind
from moorline.meta.objects import condition, is_owned_by
from moorline.meta.paths import get_nested
from moorline.operator.install.crds import crds
from moorline.sandbox import Sandbox
from moorline.sandbox.audit import WRITE_VERBS

CRD = Kind("apiextensions.k8s.io", ("v1",), "CustomResourceDefinition", "customresourcedefinitions", False)
OURS = (*MOORLINE, "operator", "--http-port=0")
KOPF = (sys.executable, "-m", "kopf", "run", "--standalone", "-A", "-q", str(Path(__file__).with_name("kopf_peer.py")))
NAMESPACE = "default"
IDLE_SECONDS = 2
USER_AGENTS = ("moorline", "kopf", "go-operator")
CONVERGED = "every resource Ready, s"


@contextmanager
def process(sandbox, *command):
    environment = os.environ | AS_INSTALLED | {"KUBECONFIG": str(sandbox.kubeconfig)}
    with tempfile.TemporaryFile() as log:
        started = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        try:
            yield started
        except BaseException:
            log.seek(0)
            print(log.read()[-3000:].decode(errors="replace"), file=sys.stderr)
            raise
        finally:
            started.terminate()
            started.wait()


@asynccontextmanager
async def fresh_cluster(**options):
    """With no controllers: their work on each Service's endpoints would only take cores from both sides."""
    with Sandbox(controllers=False, **options) as sandbox:
        async with connect(str(sandbox.kubeconfig)) as client:
            for crd in crds():
                await client.write("POST", CRD, None, None, crd)
            await asyncio.sleep(3)  # The server holds back writes to a CRD that is younger than this.
            yield sandbox, client


@asynccontextmanager
async def watching(client, kind, on_change):
    informer = Informer(client, kind, NAMESPACE, lambda old, new: new and on_change(new))
    task = asyncio.create_task(informer.run())
    try:
        await until(lambda: informer.synced)
        yield
    finally:
        task.cancel()


async def until(check, seconds=1800):
    async with asyncio.timeout(seconds):
        while not check():
            await asyncio.sleep(0.01)


async def until_idle(pid):
    """The process has done all that it is going to: its CPU time has stopped."""
    before = -1.0
    while (now := usage_so_far(pid)[0]) - before > 0.05:
        before = now
        await asyncio.sleep(IDLE_SECONDS)


def requests_since(sandbox, mark):
    """The operator's, without those for its Lease."""
    sent = (event for event in sandbox.requests(mark) if event.get("userAgent", "").startswith(USER_AGENTS))
    return [event for event in sent if get_nested(event, "objectRef", "resource") != "leases"]


def only_writes(events):
    return [event for event in events if event["verb"] in WRITE_VERBS]


def server_cpu(sandbox):
    """The seconds used so far by the API server and etcd, which run in the sandbox's folder."""
    seconds, folder = 0.0, sandbox.kubeconfig.parent.resolve()
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (entry / "cwd").readlink() == folder:
                seconds += usage_so_far(int(entry.name))[0]
    return seconds


def service_spec(number, **extras):
    ports = [{"name": "sql", "port": 5432}, {"name": "metrics", "port": 9187}]
    return {"selector": {"app": f"db-{number}"}, "ports": ports, **extras}


async def create_resources(client, count, **extras):
    async def create(number):
        body = {"apiVersion": MANAGED_SERVICE.api_version(), "kind": MANAGED_SERVICE.name}
        body |= {"metadata": {"name": f"db-{number}"}, "spec": {"template": {"spec": service_spec(number, **extras)}}}
        await client.write("POST", MANAGED_SERVICE, NAMESPACE, None, body)

    await for_each(range(count), create)


async def check_converged(client, count):
    resources = await client.list_all(MANAGED_SERVICE, NAMESPACE)
    services = {service["metadata"]["name"]: service for service in await client.list_all(SERVICE, NAMESPACE)}

    def is_converged(resource):
        service, wanted = services.get(resource["metadata"]["name"]), resource["spec"]["template"]["spec"]
        return (
            service is not None
            and condition(resource, "Ready").get("status") == "True"
            and is_owned_by(service, resource)
            and service["spec"].get("selector") == wanted["selector"]
            and [{"name": port["name"], "port": port["port"]} for port in service["spec"]["ports"]] == wanted["ports"]
        )

    converged = sum(map(is_converged, resources))
    require(converged == count, f"{converged} of {count} resources are Ready with their Service as declared")


async def from_cold(sandbox, client, command, count):
    ready = set()

    def note(resource):
        if condition(resource, "Ready").get("status") == "True":
            ready.add(resource["metadata"]["name"])

    async with watching(client, MANAGED_SERVICE, note):
        mark, server_before, started = sandbox.mark(), server_cpu(sandbox), time.time()
        with process(sandbox, *command) as operator:
            await until(lambda: len(ready) == count or operator.poll() is not None)
            converged = time.time() - started
            require(operator.poll() is None, f"the operator exited with {operator.returncode}")
            await until_idle(operator.pid)
            (cpu, peak), server = usage_so_far(operator.pid), server_cpu(sandbox) - server_before
    requests = requests_since(sandbox, mark)
    writes = only_writes(requests)
    await check_converged(client, count)
    return {
        CONVERGED: converged,
        "last write, Events included, s": datetime.fromisoformat(writes[-1]["stageTimestamp"]).timestamp() - started,
        "its CPU until idle, s": cpu,
        "API server's and etcd's CPU, s": server,
        "peak MB": peak,
        "writes from cold": len(writes),
        "of them, Events": sum(event["objectRef"]["resource"] == "events" for event in writes),
        "gets and lists from cold": sum(event["verb"] in ("get", "list") for event in requests),
    }


async def on_restart(sandbox, client, command, count, edits):
    mark = sandbox.mark()
    with process(sandbox, *command) as operator:
        await until_idle(operator.pid)
        require(operator.poll() is None, f"the restarted operator exited with {operator.returncode}")
        figures = {"writes on a restart": len(only_writes(requests_since(sandbox, mark)))}
        if edits:
            delays = await repair_delays(client, min(edits, count))
            figures |= {f"drift repair p{p}, ms": percentile(delays, p) for p in (50, 99)}
        figures["peak MB after a restart"] = usage_so_far(operator.pid)[1]
    await check_converged(client, count)
    return figures


async def life_cycle(command, count, *, restart=True, edits=0, **extras):
    async with fresh_cluster() as (sandbox, client):
        await create_resources(client, count, **extras)
        figures = await from_cold(sandbox, client, command, count)
        return figures | (await on_restart(sandbox, client, command, count, edits) if restart else {})


async def compare(count, rounds, edits):
    commands = {"Moorline": OURS, "controller-runtime": (go_peer("operator"), f"--workers={WORKERS}"), "kopf": KOPF}
    runs = {name: defaultdict(list) for name in commands}
    for turn in range(rounds):
        for name in in_turn(list(commands), turn):
            # The kopf operator does not watch its Services, so it undoes no edit.
            figures = await life_cycle(commands[name], count, restart=turn == 0, edits=0 if name == "kopf" else edits)
            print(f"{name}: {count:,} Ready in {figures[CONVERGED]:.2f} s", file=sys.stderr)
            for what, value in figures.items():
                runs[name][what].append(value)
    rows = [
        [what, *(percentile(its[what], 50) if what in its else "-" for its in runs.values())]
        for what in runs["Moorline"]
    ]
    rows.insert(1, ["its range", *(f"{min(its[CONVERGED]):.2f} to {max(its[CONVERGED]):.2f}" for its in runs.values())])
    print_table(f"{count:,} objects: the median of {rounds} from cold, and one restart", ["", *runs], rows)
    ours, go = (percentile(runs[name][CONVERGED], 50) for name in ("Moorline", "controller-runtime"))
    return [Target(f"converge {count:,}: times the controller-runtime operator's time", ours / go, "<=", 1.25)]


async def repair_delays(client, count):
    """From sending an edit until a watcher sees it undone."""
    changes, delays = asyncio.Queue(), []
    async with watching(client, SERVICE, changes.put_nowait):
        for number in range(count):
            name, started = f"db-{number}", time.perf_counter()
            edited = await client.write("PATCH", SERVICE, NAMESPACE, name, {"spec": {"selector": {"app": "wrong"}}})
            async with asyncio.timeout(30):
                while not _is_repaired(await changes.get(), edited):
                    pass
            delays.append((time.perf_counter() - started) * 1000)
            await asyncio.sleep(0.02)
    return delays


def _is_repaired(seen, edited):
    name, version = edited["metadata"]["name"], int(edited["metadata"]["resourceVersion"])
    return get_nested(seen, "spec", "selector") == {"app": name} and int(seen["metadata"]["resourceVersion"]) > version


async def webhook_cost(writes):
    """An owner's whole PUTs, taking turns between a pinned Service and its twin that no webhook sees."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        url = f"https://127.0.0.1:{probe.getsockname()[1]}"
    exposed = {"type": "NodePort", "externalTrafficPolicy": "Local"}
    specs = {"pinned": service_spec(0), "plain": service_spec(0, **exposed)}
    async with fresh_cluster() as (sandbox, client):
        for name, spec in specs.items():
            await client.write("POST", SERVICE, NAMESPACE, None, {"metadata": {"name": name}, "spec": spec})
        body = {
            "apiVersion": SERVICE_OVERRIDE.api_version(),
            "kind": SERVICE_OVERRIDE.name,
            "metadata": {"name": "pin"},
        }
        body["spec"] = {"target": {"name": "pinned"}, "template": {"spec": exposed}}
        await client.write("POST", SERVICE_OVERRIDE, NAMESPACE, None, body)
        times = {name: [] for name in specs}
        with process(sandbox, *OURS, "--webhook-url", url) as operator:
            await until_idle(operator.pid)
            for turn in range(writes):
                for name, spec in specs.items():
                    body = {"metadata": {"name": name, "annotations": {"turn": str(turn)}}, "spec": spec}
                    started = time.perf_counter()
                    reply = await client.write("PUT", SERVICE, NAMESPACE, name, body)
                    times[name].append((time.perf_counter() - started) * 1000)
                    assert reply["spec"]["type"] == "NodePort"
                    await asyncio.sleep(0.01)
    rows = [[p, *(percentile(times[name], p) for name in ("plain", "pinned"))] for p in (50, 99)]
    rows = [[f"p{p}", plain, pinned, pinned - plain] for p, plain, pinned in rows]
    print_table(f"{writes:,} writes, ms", ["", "no webhook", "through the webhook", "added"], rows)


async def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.operators", description=__doc__)
    parser.add_argument("--objects", type=int, default=1000, help="for the comparison; 0 leaves it out")
    parser.add_argument("--rounds", type=int, default=3, help="of the comparison, to take the median of")
    parser.add_argument("--edits", type=int, default=500, help="for the time to undo one; 0 leaves it out")
    parser.add_argument("--large", type=int, default=10_000, help="for memory; 0 leaves it out")
    parser.add_argument("--writes", type=int, default=1000, help="through the webhook; 0 leaves it out")
    sizes = parser.parse_args()
    if sizes.rounds < 1 or min(vars(sizes).values()) < 0:
        parser.error("give at least 1 --rounds, and no number below 0")
    targets = await compare(sizes.objects, sizes.rounds, sizes.edits) if sizes.objects else []
    if sizes.large:
        # Headless, since the server's address allocator slows with each address that it has given out.
        large = await life_cycle(OURS, sizes.large, edits=sizes.edits, clusterIP="None")
        print_table(f"{sizes.large:,} objects, headless", ["", "Moorline"], large.items())
    if sizes.writes:
        await webhook_cost(sizes.writes)
    return report_targets(targets) if targets else 0


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
