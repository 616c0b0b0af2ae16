"""The Service after a tool's next run, worked out from the record that the tool left."""

from collections.abc import Callable
from dataclasses import dataclass, field

from moorline.engine.deployer import api_server, request, server_side_apply
from moorline.engine.deployer.detection import LAST_APPLIED, Deployer, managed_fields
from moorline.engine.deployer.field_set import FieldSet, as_tree, fields_of, from_tree, owned_by
from moorline.engine.service.fields import SELECTOR
from moorline.engine.service.types import Service
from moorline.meta.paths import LABELS, PORTS, Json, KubeObject, Path, clone, get_nested, set_nested

# What admission makes of a write.
Admit = Callable[[Service], Service]


@dataclass(frozen=True, slots=True)
class Outcome:
    """`service` is what the run aims at, even if the API server rejects it or a conflict stops it."""

    service: Service
    rejection: str | None = None
    conflicts: dict[Path, str] = field(default_factory=dict)  # path -> the field manager in the way


def next_run(deployer: Deployer, manifest: Json, live: Service, admit: Admit) -> Outcome | None:
    """None if that cannot be known, for lack of a record."""
    sent = request.as_sent(deployer.tool, manifest, live)
    if request.overwrites(deployer.tool, manifest, live):
        return _stored(live, admit(from_tree(as_tree(sent))))
    if deployer.apply_entry is not None:
        return _server_side(deployer, deployer.apply_entry, sent, live, admit)
    if deployer.last_applied is not None:
        return _stored(live, admit(_client_side(deployer.last_applied, sent, live)))
    return None


def _stored(live: Service, merged: Service, conflicts: dict[Path, str] | None = None) -> Outcome:
    service = api_server.updated(live, merged)
    return Outcome(service, api_server.rejection(live, service), conflicts or {})


def _server_side(deployer: Deployer, own: Json, sent: Json, live: Service, admit: Admit) -> Outcome:
    tool, applied = deployer.tool, owned_by(own)
    others: dict[str, FieldSet] = {}
    taken: FieldSet = set()
    for entry in managed_fields(live):
        if entry != own:
            is_taken = request.takes_over(tool, entry, sent, live)
            (taken if is_taken else others.setdefault(entry.get("manager", ""), set())).update(owned_by(entry))
    staying: FieldSet = set().union(*others.values())
    if taken and request.dry_runs_first(tool):
        trial = _stored(live, admit(server_side_apply.merge(live, sent, applied, staying | taken)))
        if trial.rejection:
            return trial
    conflicts = {} if tool.forces_conflicts else server_side_apply.conflicts(live, sent, others)
    return _stored(live, admit(server_side_apply.merge(live, sent, applied | taken, staying)), conflicts)


def _client_side(last_applied: Json, sent: Json, live: Service) -> Service:
    """The same merge, with four exceptions.

    No other owner protects a field, null removes a label, the selector merges by key, and ports merge by number.
    """
    sent, last_applied = clone(sent), clone(last_applied)
    protocols = {port["port"]: "TCP" for port in _ports(last_applied) if port.get("port") and port.get("protocol")}
    protocols |= _key_like_live(sent, live)
    _key_like_live(last_applied, live)
    dropped = set(fields_of(as_tree(last_applied)))
    set_nested(sent, LAST_APPLIED, get_nested(live, *LAST_APPLIED))
    for key in [key for key, value in (get_nested(sent, *LABELS) or {}).items() if value is None]:
        del sent["metadata"]["labels"][key]
        dropped.add((*LABELS, key))
    if (selector := get_nested(sent, *SELECTOR)) is not None:
        before = get_nested(last_applied, *SELECTOR) or {}
        foreign = {key: value for key, value in (get_nested(live, *SELECTOR) or {}).items() if key not in before}
        sent["spec"]["selector"] = {key: value for key, value in (foreign | selector).items() if value is not None}
    merged = server_side_apply.merge(live, sent, dropped, {PORTS} if get_nested(sent, *PORTS) == [] else set())
    for port in _ports(merged):
        if not _shares_number(port, merged):
            port["protocol"] = protocols.get(port.get("port")) or port.get("protocol")
    return merged


def _key_like_live(manifest: Json, live: Service) -> dict[int, str]:
    """Give each port the protocol of the live one with its number, so that they merge. Returns those it had."""
    given = {port.get("port", 0): port["protocol"] or "TCP" for port in _ports(manifest) if "protocol" in port}
    protocols = {port["port"]: port["protocol"] for port in _ports(live) if not _shares_number(port, live)}
    for port in _ports(manifest):
        found = None if _shares_number(port, manifest) else protocols.get(port.get("port"))
        port["protocol"] = found or port.get("protocol") or "TCP"
    return given


def _ports(service: KubeObject) -> list[Json]:
    return [port for port in get_nested(service, *PORTS) or () if port]


def _shares_number(port: Json, service: KubeObject) -> bool:
    return sum(other.get("port") == port.get("port") for other in _ports(service)) > 1
