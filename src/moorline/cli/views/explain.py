"""The result of `explain`, as text or JSON."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import get_args

from moorline.cli.views.layout import Tree, styled, width, wrapped
from moorline.cli.views.output import note, paint, safe, warn
from moorline.diagnose.origins import ExplainedField, FieldManager, FieldOrigin, OriginKind
from moorline.diagnose.traffic import ExternalLocal, PodPort, PortEndpoint, PortTraffic, Route, SelectorTraffic, Traffic
from moorline.engine.service.diff import show_value
from moorline.engine.service.fields import HEADLESS
from moorline.meta.humanize import counted, some, span
from moorline.meta.labels import selector_text
from moorline.meta.objects import moment
from moorline.meta.paths import Json
from moorline.workflows.diagnosis.explain import Explanation

_PATH_COLUMN = 38
_LONGEST_VALUE = 400
_MOST_NODES = 12


def explanation_json(explanation: Explanation) -> Json:
    return {
        "namespace": explanation.namespace,
        "name": explanation.name,
        "fields": [field.to_json() for field in explanation.fields],
        "traffic": explanation.traffic,
        "skipped": explanation.skipped,
    }


def explanation_lines(explanation: Explanation, now: float, colour: bool) -> Iterator[str]:
    yield paint(f"service/{explanation.name} (namespace {explanation.namespace})", "bold", colour)
    yield from _field_lines(explanation.fields, now, colour)
    yield ""
    yield paint("Traffic", "bold", colour)
    yield from _traffic_tree(explanation.namespace, explanation.name, explanation.traffic).lines(colour)


def show_explanation_messages(explanation: Explanation) -> None:
    """What goes to stderr, in either format."""
    for reason in explanation.skipped:
        note(f"not shown in full: {reason}")
    if explanation.terminating_since:
        warn(f"service/{explanation.name} has been terminating since {explanation.terminating_since}")
    if explanation.record_error:
        warn(f"layers are not shown: {explanation.record_error}")


def _field_lines(fields: list[ExplainedField], now: float, colour: bool) -> Iterator[str]:
    """Grouped by origin, which leaves each line room for a path and a value."""
    groups: dict[FieldOrigin, list[ExplainedField]] = {}
    for field in fields:
        # The heading of a pin names no writers.
        origin = replace(field.origin, writers=()) if field.origin.source == "override" else field.origin
        groups.setdefault(origin, []).append(field)
    for origin in sorted(groups, key=lambda origin: get_args(OriginKind).index(origin.source)):
        yield ""
        yield from styled(wrapped(_heading(origin, now), "", "    "), "cyan", colour)
        yield from styled(wrapped(origin.note, "  # ", "  # "), "dim", colour)
        for field in groups[origin]:
            yield from _field(field)


def _heading(origin: FieldOrigin, now: float) -> str:
    if holder := origin.override:
        subject = f"{holder.kind}/{holder.name}"
        return f"Default from {subject}, until the owner sets a value" if holder.is_default else f"Pinned by {subject}"
    writers = " and ".join(_writer(writer, now) for writer in origin.writers)
    declared = f", declared in layer {origin.layer}" if origin.layer else ""
    return {
        "layer": f'Declared to Moorline in "{origin.layer}"' + (f", written by {writers}" if writers else ""),
        "manager": f"Set by {writers}{declared}",
        "manager-or-default": f"Server default, or set by {writers}",
        "default": "Server default",
        "allocation": "Allocated by the server",
        "unknown": "Origin unknown",
    }[origin.source]


def _writer(writer: FieldManager, now: float) -> str:
    then = moment(writer.time)
    return writer.name + ("" if then is None else f" ({writer.time}, {span(round(now - then))} ago)")


def _field(field: ExplainedField) -> list[str]:
    value = show_value(field.value)
    if len(value) > _LONGEST_VALUE:
        value = f"{value[:_LONGEST_VALUE]}... (-o json shows it all)"
    line = safe(f"  {field.path:<{_PATH_COLUMN}} {value}")
    return [line] if len(line) <= width() else [safe(f"  {field.path}"), *wrapped(value, "      ")]


def _traffic_tree(namespace: str, name: str, traffic: Traffic) -> Tree:
    routes = [_route(each, namespace) for each in traffic.get("routes", ())]
    if len(routes) > _MOST_NODES:
        routes.sort(key=lambda tree: not tree.children)
        routes[_MOST_NODES:] = [Tree(f"and {counted(len(routes) - _MOST_NODES, 'more route')}", "dim")]
    service = Tree(f"service/{name} ({traffic['type']})", "bold", [*routes, *_addresses(traffic)])
    if traffic["type"] != "ExternalName":
        service.children += [_selector(traffic.get("selector")), *map(_port, traffic["ports"])]
    if local := traffic.get("externalLocal"):
        service.children.append(_external_local(local, traffic))
    if internal := traffic.get("internalLocal"):
        nodes = "nodes with a ready endpoint" if internal["nodes"] is None else some(internal["nodes"]) or "no node"
        service.children.append(Tree(f"internalTrafficPolicy Local: serves only the pods on {nodes}"))
    return Tree(", ".join(traffic["owners"]) or "(no owner reference)", children=[service])


def _route(route: Route, namespace: str) -> Tree:
    where = "" if route["namespace"] in ("", namespace) else f" in namespace {route['namespace']}"
    text = f"from {route['kind']}/{route['name']}{where} ({route['part']}) to port {route['port'] or '(none)'}"
    return Tree(text, children=[Tree(route["problem"], "red")] if "problem" in route else [])


def _addresses(traffic: Traffic) -> Iterator[Tree]:
    if "externalName" in traffic:
        yield Tree(f"a DNS alias for {traffic['externalName']}; nothing is proxied")
    if traffic.get("clusterIPs") == [HEADLESS]:
        yield Tree("headless: DNS gives the endpoints' own addresses")
    elif "clusterIPs" in traffic:
        yield Tree(f"cluster IP {', '.join(traffic['clusterIPs'])}")
    if "externalIPs" in traffic:
        yield Tree(f"external IP {', '.join(traffic['externalIPs'])}")
    if traffic["type"] == "LoadBalancer":
        address = ", ".join(traffic.get("loadBalancerAddresses", ()))
        sources = ", ".join(traffic.get("sourceRanges", ())) or "any source"
        unused: dict[str, list[str]] = {}
        for node, why in traffic.get("unusedNodes", {}).items():
            unused.setdefault(why, []).append(node)
        nodes = [Tree(f"{some(theirs)}: {why}", "yellow") for why, theirs in unused.items()]
        yield Tree(
            f"load balancer {address or 'without an address'}, open to {sources}", "" if address else "red", nodes
        )


def _selector(selector: SelectorTraffic | None) -> Tree:
    if selector is None:
        return Tree("no selector: something else writes the endpoints")
    found = "pods not read" if selector["pods"] is None else counted(selector["pods"], "pod")
    near = [Tree(f"nearest labels: {labels}") for labels in selector.get("nearest", ())]
    return Tree(f"selector {selector_text(selector['labels'])}: {found}", "red" if selector["pods"] == 0 else "", near)


def _port(port: PortTraffic) -> Tree:
    text = "no ports"
    if "port" in port:
        text = " ".join(filter(None, ("port", port.get("name"), f"{port['port']}/{port['protocol']}")))
        text += f" -> {port['targetPort']}" + (f", node port {port['nodePort']}" if "nodePort" in port else "")
    if port["endpoints"] is None:
        return Tree(text, children=[Tree("endpoints not read", "dim")])
    ready = [endpoint for endpoint in port["endpoints"] if endpoint["ready"] and "stale" not in endpoint]
    nodes = [
        Tree(f"{node or '(no node)'}: {some([_endpoint(each) for each in theirs])}", "green")
        for node, theirs in groupby(ready, lambda endpoint: endpoint["node"])
    ]
    if len(nodes) > _MOST_NODES:
        nodes[_MOST_NODES:] = [Tree(f"and {counted(len(nodes) - _MOST_NODES, 'more node')}", "dim")]
    nodes += (
        Tree(f"no ready {family} endpoint", "red") for family in port.get("familiesWithoutEndpoints", ()) if ready
    )
    nodes = nodes or [Tree("no ready endpoint", "red")]
    if stale := [f"{_endpoint(each)}: {each['stale']}" for each in port["endpoints"] if "stale" in each]:
        nodes.append(Tree(f"stale: {some(stale)}", "red"))
    if waiting := [_endpoint(endpoint) for endpoint in port["endpoints"] if not endpoint["ready"]]:
        nodes.append(Tree(f"not ready: {some(waiting)}", "yellow"))
    return Tree(text, children=[*nodes, *(each for target in port.get("targets", ()) for each in _in_pods(target))])


def _in_pods(target: PodPort) -> Iterator[Tree]:
    where = f"port {target['containerPort']} of {counted(target['pods'], 'pod')}"
    if target["policies"]:
        policies = some([f"NetworkPolicy/{name}" for name in target["policies"]])
        admits = some(target["admits"] or ()) or "nothing"
        yield Tree(f"under {policies}, {where} admits {admits}", "" if target["admits"] else "red")
    if not target["declared"]:
        yield Tree(f"{where} is not declared as a container port", "dim")


def _endpoint(endpoint: PortEndpoint) -> str:
    address = endpoint["address"]
    if endpoint["port"]:
        address = f"[{address}]:{endpoint['port']}" if ":" in address else f"{address}:{endpoint['port']}"
    return address + (f" ({endpoint['pod']})" if endpoint["pod"] else "")


def _external_local(local: ExternalLocal, traffic: Traffic) -> Tree:
    port = local["healthCheckNodePort"]
    tree = Tree("externalTrafficPolicy Local" + (f", health check on node port {port}" if port else ""))
    if local["nodes"] is None:
        tree.children.append(Tree("endpoints not read", "dim"))
        return tree
    good, bad = ("health check passes", "health check fails") if port else ("takes traffic", "drops traffic")
    if local["announcing"]:
        good, bad = f"{good}, would announce by BGP", f"{bad}, would not announce"
    elif traffic["type"] == "LoadBalancer":
        good += ", but there is no address to announce"
    unused = traffic.get("unusedNodes", {})
    if used := [node for node in local["nodes"] if node not in unused]:
        tree.children.append(Tree(f"{some(used, _MOST_NODES)}: {good}", "green"))
    if left_out := [node for node in local["nodes"] if node in unused]:
        text = f"{some(left_out)}: has a ready endpoint, but the load balancer does not use it"
        tree.children.append(Tree(text, "yellow" if used else "red"))
    if not local["nodes"]:
        tree.children.append(Tree(f"every node: {bad}" + (", nothing is announced" if port else ""), "red"))
    elif local["otherNodes"] != []:
        tree.children.append(Tree(f"{some(local['otherNodes'] or ['any other node'])}: {bad}", "dim"))
    return tree
