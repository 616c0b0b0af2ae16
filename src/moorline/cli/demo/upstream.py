"""The demo's second part: for each of five operators, a bug that its users met, and what happens here."""

from moorline.cli.demo.runner import SERVICES, Runner, Scene, addresses

INTRODUCTION = """\
Moorline also reads the resources of five database and gateway operators, and works out their Services.
None of those operators runs here. Each scene shows what Moorline does where that operator's users met a bug."""


def _kubeblocks(runner: Runner) -> None:
    runner.heading("KubeBlocks: asking for a load balancer does not force externalTrafficPolicy Local")
    given = runner.load("kubeblocks.yaml")
    runner.quote(given[1], "expose:", 5, "has an OpsRequest with:")
    runner.run("apply", *given)
    spec, before = runner.live("cache-proxy-internet"), runner.services()
    policy, ports = spec["externalTrafficPolicy"], ", ".join(str(port["port"]) for port in spec["ports"])
    runner.confirm(policy == "Cluster", f"it is a {spec['type']} with policy {policy}, on ports {ports}")
    both = (*given, *runner.load("kubeblocks-disable.yaml"))
    runner.tell("# A second OpsRequest disables that load balancer.")
    runner.run("diff", *both, expect=1)
    runner.run("apply", *both, quiet=True)
    del before["cache-proxy-internet"]
    runner.confirm(runner.services() == before, "after apply, that Service is gone, and the others are unchanged")
    runner.confirm_no_writes(*both, quiet=True)


def _kong(runner: Runner) -> None:
    runner.heading("Kong: an edit to the GatewayConfiguration reaches the Service")
    given = runner.load("kong.yaml")
    runner.run("apply", *given, quiet=True)
    name, before = next(entry for entry in runner.services().items() if entry[0].startswith("dataplane-ingress-"))
    runner.edit(given[1], "Policy: Cluster", "Policy: Local")
    runner.quote(given[1], "ingress:", 1, "was applied with policy Cluster, and now says:")
    runner.run("diff", *given, expect=1)
    runner.run("apply", *given, quiet=True)
    spec = runner.live(name)
    holds = spec["externalTrafficPolicy"] == "Local" and addresses(spec).startswith(addresses(before))
    runner.confirm(holds, f"after apply: policy {spec['externalTrafficPolicy']}, and still {addresses(before)}")
    runner.confirm_no_writes(*given, quiet=True)


def _zalando(runner: Runner) -> None:
    runner.heading("Zalando: the diff shows the edit, and nothing that the server filled in")
    given = runner.load("zalando.yaml")
    runner.run("apply", *given, quiet=True)
    before = addresses(runner.live("orders"))
    runner.edit(given[1], "198.51.100.0/24", "198.51.100.0/24, 203.0.113.0/24")
    runner.quote(given[1], "allowedSourceRanges:", 1, "was applied with two ranges, and now says:")
    runner.run("diff", *given, expect=1)
    runner.run("apply", *given, quiet=True)
    spec = runner.live("orders")
    ranges = len(spec["loadBalancerSourceRanges"])
    runner.confirm(ranges == 3 and addresses(spec) == before, f"after apply: {ranges} ranges, and still {before}")
    runner.confirm_no_writes(*given, quiet=True)


def _moco(runner: Runner) -> None:
    runner.heading("MOCO: setting a node port for one port keeps the other port")
    given = runner.load("moco.yaml")
    whole = (runner.folder / given[1]).read_text()
    runner.write(given[1], whole.partition("  primaryServiceTemplate:")[0])
    runner.run("apply", *given, quiet=True)
    runner.write(given[1], whole)
    runner.quote(given[1], "primaryServiceTemplate:", 5, "was applied with no template, and now has:")
    runner.run("diff", *given, expect=1)
    runner.run("apply", *given, quiet=True)
    spec = runner.live("moco-shop-primary")
    runner.confirm(
        [port["nodePort"] == 31306 for port in spec["ports"]] == [True, False], f"after apply: {addresses(spec)}"
    )
    runner.confirm_no_writes(*given, quiet=True)


def _strimzi(runner: Runner) -> None:
    runner.heading("Strimzi: a server default is left alone, and an outside edit is repaired")
    given = runner.load("strimzi.yaml")
    runner.quote(given[1], "kind:", 2, "sets a label, and no traffic policy:")
    runner.run("apply", *given, quiet=True)
    runner.sandbox.request("PATCH", f"{SERVICES}/events-connect-api", {"metadata": {"labels": {"team": ""}}})
    runner.tell("# It is applied. Then another client empties that label on the Service.")
    runner.run("diff", *given, expect=1)
    runner.run("apply", *given, quiet=True)
    service = runner.sandbox.request("GET", f"{SERVICES}/events-connect-api")
    team, policy = service["metadata"]["labels"]["team"], service["spec"]["internalTrafficPolicy"]
    holds = (team, policy) == ("data", "Cluster")
    runner.confirm(holds, f"after apply: team={team}, and the server's internalTrafficPolicy {policy} stays")
    runner.confirm_no_writes(*given, quiet=True)


SCENES: tuple[Scene, ...] = (_kubeblocks, _kong, _zalando, _moco, _strimzi)
