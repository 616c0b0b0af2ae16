"""Layers into one desired Service."""

from collections.abc import Mapping
from typing import Any

from moorline.engine.compose import validate
from moorline.engine.compose.desired import Desired
from moorline.engine.compose.layer import Layer, ParsedLayer, Value, port_values
from moorline.engine.service import ports
from moorline.engine.service.fields import (
    default_of,
    field_at,
    has_optional_node_ports,
    is_omitted,
    parse_patterns,
    type_of,
    unmet_requirement,
)
from moorline.engine.service.types import ServiceSpec
from moorline.meta.errors import InvalidInput, Problem
from moorline.meta.paths import PORTS, Path, covers


def compose(*layers: Layer | Mapping[str, Any], server_judges: bool = False) -> Desired:
    """Merge layers, lowest first. Raises InvalidInput with every problem.

    A near miss of a known field's name is an error, unless `server_judges` leaves unknown fields to the API
    server to validate.
    """
    return merge_layers(*layers, server_validates=server_judges)


def merge_layers(*layers: Layer | Mapping[str, Any], server_validates: bool = True) -> Desired:
    stack = _Stack()
    for rank, given in enumerate(layers):
        layer = given if isinstance(given, Layer) else Layer(given, f"layer {rank + 1}" if rank else "manifest")
        stack.add(ParsedLayer(layer, rank))
    desired, problems = stack.desired, stack.problems
    stack.note_releases()
    # A rejected value leaves a hole, and checks across fields would blame its neighbours for it.
    if not stack.has_holes:
        stack.drop_forbidden()
        problems += validate.across_fields(desired)
    if not server_validates:
        problems += validate.near_misses(desired)
    if problems:
        raise InvalidInput(problem.about(desired.name) for problem in problems)
    return desired


class _Stack:
    """The layers merged so far."""

    def __init__(self) -> None:
        self.desired = Desired()
        self.problems: list[Problem] = []
        self.has_holes = False
        self._last_rank: dict[Path, int] = {}
        self._guards: list[tuple[ParsedLayer, tuple[Path, ...]]] = []

    def add(self, parsed: ParsedLayer) -> None:
        self.problems += parsed.problems
        self.has_holes |= any(problem.path.startswith("spec") for problem in parsed.problems)
        before = self._guarded_values() if self._guards else {}
        self._merge_identity(parsed)
        self._merge_fields(parsed)
        self._merge_ports(parsed)
        if self._guards:
            self._check_guards(parsed, before)
        if parsed.layer.protect:
            try:
                self._guards.append((parsed, parse_patterns(parsed.layer.protect)))
            except ValueError as error:
                entry = Value(None, parsed.layer, parsed.rank, ("protect",))
                self.problems.append(entry.problem(("protect",), str(error)))

    def _merge_identity(self, parsed: ParsedLayer) -> None:
        for key, entry in parsed.identity.items():
            lower = getattr(self.desired, key)
            if lower and lower != entry.value:
                message = f"is {entry.value}, but a lower layer says {lower}; leave it out of this layer"
                self.problems.append(entry.problem(("metadata", key), message))
            else:
                setattr(self.desired, key, entry.value)

    def _merge_fields(self, parsed: ParsedLayer) -> None:
        fields = self.desired.fields
        for path, entry in parsed.fields.items():
            # A null that withdraws nothing has no say, or it would hide a lower layer's mistake.
            if entry.value is not None or path in fields:
                self._last_rank[path] = parsed.rank
            if path[0] == "spec" and parsed.rank and not field_at(path):
                # A map and a plain value can meet at a path that the table does not know.
                for other in [p for p in fields if p != path and (covers([path], p) or covers([p], path))]:
                    del fields[other]
            if entry.value is not None or path[0] == "metadata":
                fields[path] = entry
            elif path == PORTS:
                self.desired.ports.clear()
            else:
                fields.pop(path, None)

    def _merge_ports(self, parsed: ParsedLayer) -> None:
        merged = self.desired.ports
        for mention in parsed.deleted_ports:
            if (index := ports.find(mention, [port_values(port) for port in merged])) is not None:
                del merged[index]
            self.desired.deleted_ports.append(mention)
        matches = ports.match([port_values(port) for port in parsed.ports], [port_values(port) for port in merged])
        for port, index in zip(parsed.ports, matches, strict=True):
            lower = {} if index is None else merged[index]
            # A null on a node port stays until `note_releases`, under the lowest layer that said it.
            combined = {
                name: lower[name] if name in lower and lower[name].value is entry.value is None else entry
                for name, entry in (lower | port).items()
                if entry.value is not None or name == "nodePort"
            }
            if index is not None:
                merged[index] = combined
            elif port_values(combined):
                merged.append(combined)

    def _guarded_values(self) -> dict[Path, Any]:
        """What the layers so far say, with the two defaults that a port always gets."""
        values = {path: entry.value for path, entry in self.desired.fields.items()}
        for port in map(port_values, self.desired.ports):
            for name, value in ports.with_defaults(port).items():
                values[(*PORTS, ports.label(port), name)] = value
        return values

    def _check_guards(self, parsed: ParsedLayer, before: dict[Path, Any]) -> None:
        after, spec = self._guarded_values(), self.desired.controlling_fields()
        declared = dict(self.desired.values())
        for path in before | after:
            # Where nothing was declared, the server's default is the value to restate.
            if after.get(path) == before.get(path) or (
                path not in before and (after[path] == default_of(path, spec) or is_omitted(path, after[path]))
            ):
                continue
            entry = declared.get(path)
            if entry is None or entry.rank != parsed.rank:
                entry = Value(None, parsed.layer, parsed.rank, PORTS if path[:2] == PORTS else path)
            self.problems += filter(None, [self._protection(path, entry)])

    def _protection(self, path: Path, entry: Value) -> Problem | None:
        for guard, patterns in self._guards:
            if guard.rank < entry.rank and covers(patterns, path):
                message = f"is protected by {guard.layer.name}; leave it out, or restate its value"
                return entry.problem(path, message, "protected")
        return None

    def note_releases(self) -> None:
        """Move each null on a node port out of its port. On a protected path it releases nothing."""
        for port in self.desired.ports:
            if "nodePort" in port and port["nodePort"].value is None:
                label = ports.label(port_values(port))
                refusal = self._protection((*PORTS, label, "nodePort"), port.pop("nodePort"))
                if refusal is None:
                    self.desired.released_ports.add(label)
                elif has_optional_node_ports(self.desired.controlling_fields()) and refusal not in self.problems:
                    self.problems.append(refusal)

    def drop_forbidden(self) -> None:
        """Drop what a higher layer's choice of type rules out, and object to the rest."""
        spec = self.desired.controlling_fields()
        for path, entry in list(self.desired.fields.items()):
            if entry.value is not None and self._is_ruled_out(path, entry, spec):
                del self.desired.fields[path]
        for port in self.desired.ports:
            node_port = port.get("nodePort")
            if node_port and self._is_ruled_out((*PORTS, ports.label(port_values(port)), "nodePort"), node_port, spec):
                del port["nodePort"]
        self.desired.ports = [port for port in self.desired.ports if port]

    def _is_ruled_out(self, path: Path, entry: Value, spec: ServiceSpec) -> bool:
        requirement = unmet_requirement(path, entry.value, spec)
        if requirement is None:
            return False
        if entry.rank < max(self._last_rank.get(controlling, -1) for controlling in requirement.reads):
            return True
        field = field_at(path)
        if not (field and field.tolerated):
            what = "None (headless) needs" if entry.value in ("None", ["None"]) else "needs"
            actual = f", and the type is {type_of(spec)}" if "type" in requirement.needs else ""
            message = f"{what} {requirement.needs}{actual}; remove the field, or declare what it needs"
            self.problems.append(entry.problem(path, message))
        return False
