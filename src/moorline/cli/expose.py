"""`moorline expose`: a second Service that follows an existing one, as a ManagedService."""

import asyncio
import sys
import time
from dataclasses import dataclass
from typing import Annotated

import typer

from moorline.cli import options
from moorline.cli.output import note, print_json, say
from moorline.engine import ports, shapes
from moorline.engine.compose import compose
from moorline.engine.consequences import consequences_of
from moorline.engine.errors import InvalidInput, MoorlineError, Problem
from moorline.engine.kinds import MANAGED_SERVICE, SERVICE
from moorline.engine.layer import Layer, Reading
from moorline.engine.names import fit_name
from moorline.engine.paths import Json, dig
from moorline.engine.plan import make_plan
from moorline.kube.client import Client, connect
from moorline.kube.execute import OUTCOMES
from moorline.kube.reading import answer_questions
from moorline.kube.resources import store_resource, wait_until_ready
from moorline.sources.catalog import Catalog
from moorline.sources.documents import Document, dump_yaml
from moorline.sources.managed import is_owned_by, keeping_of
from moorline.sources.workload import collecting


def _pairs(flag: str, about: str, metavar: str) -> object:
    return typer.Option(flag, metavar=metavar, help=f"{about} Repeatable.")


def expose(
    service: Annotated[str, typer.Argument(metavar="SERVICE", help="The Service to follow.")],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Of the new Service. SERVICE-external by default.")
    ] = None,
    service_type: Annotated[
        str, typer.Option("--type", metavar="TYPE", help="LoadBalancer, NodePort or ClusterIP.")
    ] = "LoadBalancer",
    external_traffic_policy: Annotated[str | None, typer.Option(metavar="POLICY", help="Cluster or Local.")] = None,
    internal_traffic_policy: Annotated[str | None, typer.Option(metavar="POLICY", help="Cluster or Local.")] = None,
    node_ports: Annotated[
        list[str] | None, _pairs("--node-port", "Pin a port, by name or number.", "PORT=NUMBER")
    ] = None,
    source_ranges: Annotated[list[str] | None, _pairs("--source-range", "Who may reach it.", "CIDR")] = None,
    annotations: Annotated[list[str] | None, _pairs("--annotation", "Set on the Service.", "KEY=VALUE")] = None,
    profiles: Annotated[list[str] | None, _pairs("--profile", "A ServiceProfile to use.", "NAME")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Delete the ManagedService, and so its Service.")] = False,
    wait: Annotated[bool, typer.Option("--wait", help="Wait until it is Ready or, with --remove, gone.")] = False,
    timeout: options.Timeout = 300,
    dry_run: options.DryRunChoice = options.DryRun.none,
    output: Annotated[options.YamlOrJson | None, typer.Option("--output", "-o", help="Print the resource.")] = None,
    namespace: options.Namespace = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Give a Service a second, fully configurable one that follows it. The operator keeps it."""
    followed = service.removeprefix("service/").removeprefix("services/").removeprefix("svc/")
    for what, given in (("SERVICE", followed), ("--name", name)):
        if given is not None and (fault := shapes.dns_label(given)):
            raise MoorlineError(f"{what}: {fault}")
    if name == followed:
        raise MoorlineError(f"--name must differ from {followed}; to change that Service itself, use a ServiceOverride")
    spec = {
        "type": service_type,
        "externalTrafficPolicy": external_traffic_policy,
        "internalTrafficPolicy": internal_traffic_policy,
        "loadBalancerSourceRanges": source_ranges,
        "ports": [_pinned_port(text) for text in node_ports or ()],
    }
    metadata = {"annotations": dict(_split("--annotation", "KEY=VALUE", text) for text in annotations or ())}
    template = _present({"metadata": _present(metadata), "spec": _present(spec)})
    _check_alone(template)
    resource = {
        "apiVersion": MANAGED_SERVICE.api_version(),
        "kind": MANAGED_SERVICE.name,
        "metadata": _present({"name": name or fit_name(followed, "-external"), "namespace": namespace}),
        "spec": _present({"follow": {"name": followed}, "profiles": profiles, "template": template}),
    }
    if dry_run == "client" and output and not remove:
        _print(resource, output)
        return

    async def run() -> None:
        async with connect(kubeconfig, context) as client:
            job = _Exposure(client, resource, namespace or client.namespace, dry_run.value, time.monotonic() + timeout)
            await (job.remove(wait) if remove else job.create(wait, output))

    asyncio.run(run())


def _present(body: Json) -> Json:
    return {key: value for key, value in body.items() if value}


def _split(flag: str, form: str, text: str) -> tuple[str, str]:
    key, sign, value = text.partition("=")
    if not (key and sign):
        raise MoorlineError(f"{flag}: {text!r} must be {form}")
    return key, value


def _pinned_port(text: str) -> Json:
    port, number = _split("--node-port", "PORT=NUMBER, as in mysql=31500", text)
    if not (number.isascii() and number.isdecimal() and len(number) < 6 and int(number)):
        raise MoorlineError(f"--node-port: {number!r} in {text!r} must be a port number")
    return ({"port": int(port)} if port.isdecimal() else ports.from_label(port)) | {"nodePort": int(number)}


def _check_alone(template: Json) -> None:
    """What is wrong whatever the followed Service looks like. Its ports are stood in for."""
    if problems := Reading(Layer(template), 0).problems:
        raise InvalidInput(problems)
    listed = enumerate(dig(template, "spec", "ports") or (), 1)
    stand_ins = [{"name": f"port-{index}", "port": index} | port for index, port in listed]
    compose({"spec": {"ports": stand_ins}}, Layer(template))


def _print(resource: Json, output: options.YamlOrJson) -> None:
    if output == "json":
        print_json(resource)
    else:
        sys.stdout.write(dump_yaml(resource))


@dataclass(frozen=True, slots=True)
class _Exposure:
    client: Client
    resource: Json
    namespace: str
    dry_run: str
    deadline: float

    @property
    def name(self) -> str:
        return str(self.resource["metadata"]["name"])

    @property
    def suffix(self) -> str:
        return {"none": "", "client": " (dry run)", "server": " (server dry run)"}[self.dry_run]

    async def _stored(self) -> Json | None:
        """The ManagedService of this name, unless it is another Service's."""
        stored = await self.client.get(MANAGED_SERVICE, self.namespace, self.name)
        followed = self.resource["spec"]["follow"]["name"]
        if stored and dig(stored, "spec", "follow", "name") != followed:
            raise MoorlineError(f"managedservice/{self.name} exists, and does not follow {followed}; check --name")
        return stored

    async def create(self, wait: bool, output: options.YamlOrJson | None) -> None:
        stored = await self._stored()
        # The flags say the whole template. What has no flag, such as serviceName, stays.
        others = {k: v for k, v in (dig(stored, "spec") or {}).items() if k not in ("follow", "profiles", "template")}
        metadata = {"name": self.name, "namespace": self.namespace}
        resource = self.resource | {"metadata": metadata, "spec": others | self.resource["spec"]}
        consequences = await self._check(resource)
        plan = await store_resource(self.client, MANAGED_SERVICE, resource, stored, self.dry_run)
        if output:
            _print(resource, output)
        else:
            say(f"managedservice/{self.name} {OUTCOMES.get(plan.action, 'unchanged')}{self.suffix}")
        for consequence in consequences:
            note(consequence)
        if wait and self.dry_run == "none":
            try:
                ready = await wait_until_ready(self.client, MANAGED_SERVICE, self.namespace, self.name, self.deadline)
            except MoorlineError as error:
                raise MoorlineError(f"managedservice/{self.name}: {error}") from None
            note(
                "service/{service} is ready: {type} {address}, ports {ports}".format_map(
                    {"address": "", "ports": "none"} | ready["status"]["summary"]
                )
            )

    async def _check(self, resource: Json) -> list[str]:
        """Refuse now what the operator would refuse later. Returns the consequences."""
        catalog, document = Catalog(), Document(resource)
        catalog.add(MANAGED_SERVICE, document)
        while True:
            problems: list[Problem] = []
            with collecting(problems):
                keeping = keeping_of(document, catalog)
            if not catalog.unanswered:
                break
            await answer_questions(self.client, catalog)
        if problems:
            raise InvalidInput(problems)
        theirs = dig(keeping.followed, "spec", "ports") or []
        for pin in dig(resource, "spec", "template", "spec", "ports") or ():
            if not any(ports.is_named_by(port, pin) for port in theirs):
                known = ", ".join(map(ports.label, theirs))
                raise MoorlineError(f"--node-port: the Service has no port {ports.label(pin)}; it has {known}")
        plans = [make_plan(kept.desired, kept.live, kept.rules) for kept in keeping.services]
        for plan in plans:
            if plan.reason:
                raise MoorlineError(f"service/{plan.name}: {plan.reason}")
        return [f"service/{plan.name}: {consequence}" for plan in plans for consequence in plan.consequences]

    async def remove(self, wait: bool) -> None:
        stored = await self._stored()
        if stored is None:
            raise MoorlineError(f"namespace {self.namespace} has no managedservice/{self.name}; check --name and -n")
        names = [entry["name"] for entry in dig(stored, "status", "services") or ()] or [self.name]
        found = [await self.client.get(SERVICE, self.namespace, name) for name in names]
        if self.dry_run != "client":
            body = {"preconditions": {"uid": stored["metadata"]["uid"]}, "dryRun": ["All"] * (self.dry_run == "server")}
            await self.client.write("DELETE", MANAGED_SERVICE, self.namespace, self.name, body)
        say(f"managedservice/{self.name} deleted{self.suffix}")
        for live in filter(None, found):
            name, goes = live["metadata"]["name"], is_owned_by(live, stored)
            for consequence in consequences_of(live, None) if goes else ["stays, since its deletionPolicy is Orphan"]:
                note(f"service/{name}: {consequence}")
            while goes and wait and self.dry_run == "none" and await self.client.get(SERVICE, self.namespace, name):
                if time.monotonic() > self.deadline:
                    raise MoorlineError(f"service/{name}: timed out, and is still there; see its finalizers")
                await asyncio.sleep(0.2)
