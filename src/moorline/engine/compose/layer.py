"""A layer, and its parsing into checked values that remember where they came from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from moorline.engine.service import ports
from moorline.engine.service.fields import FIELDS, HEALTH_PORT, KNOWN_MAPS, PORT_FIELDS, SELECTOR
from moorline.engine.service.record import RECORD_ANNOTATION
from moorline.engine.service.types import ServicePort
from moorline.meta import validation
from moorline.meta.errors import Problem, ProblemCode
from moorline.meta.objects import KUBECTL_ANNOTATION
from moorline.meta.paths import PORTS, Json, Keys, Path, clone, format_path, list_key

_MAX_DEPTH = 32
_TOP_KEYS = ("apiVersion", "kind", "metadata", "spec", "status")
_METADATA_KEYS = ("name", "namespace", "labels", "annotations", "finalizers", "ownerReferences")
_SERVER_METADATA = (
    *("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"),
    *("deletionTimestamp", "deletionGracePeriodSeconds", "generateName", "clusterName"),
)
_OWNER_KEYS = ("apiVersion", "kind", "name", "uid")


@dataclass(frozen=True, eq=False)
class Layer:
    """A whole or partial manifest, and the paths that higher layers may not change."""

    body: Mapping[str, Any]
    name: str = "manifest"
    protect: Sequence[str] = ()
    source: str = ""
    line_of: Callable[[Keys], int | None] | None = field(default=None, repr=False)


class Origin(NamedTuple):
    """Where a value was declared: the layer, its file and the line."""

    layer: str
    source: str
    line: int | None

    def __str__(self) -> str:
        if not self.source:
            return self.layer
        return f"{self.layer} ({self.source}:{self.line})" if self.line else f"{self.layer} ({self.source})"


class Value(NamedTuple):
    """A declared value. None withdraws a spec field, and forbids a label or an annotation."""

    value: Any
    layer: Layer
    rank: int
    keys: Keys

    @property
    def origin(self) -> Origin:
        line = self.layer.line_of(self.keys) if self.layer.line_of else None
        return Origin(self.layer.name, self.layer.source, line)

    def problem(self, path: Path, message: str, code: ProblemCode = "invalid") -> Problem:
        layer, source, line = self.origin
        where = "" if source or layer == "manifest" else f" (in {layer})"
        return Problem(message + where, format_path(path), source, line, code=code)


DeclaredPort = dict[str, Value]


def port_values(port: DeclaredPort) -> ServicePort:
    return {name: entry.value for name, entry in port.items() if entry.value is not None}  # type: ignore[return-value]


def _is_undeclared(value: Any) -> bool:
    return value in ("", [], {})


class ParsedLayer:
    """What one layer says. A value that fails its check is left out and becomes a problem."""

    def __init__(self, layer: Layer, rank: int) -> None:
        self.layer, self.rank = layer, rank
        self.identity: dict[str, Value] = {}
        self.fields: dict[Path, Value] = {}
        self.ports: list[DeclaredPort] = []
        self.deleted_ports: list[ServicePort] = []
        self.problems: list[Problem] = []
        body = self._map(dict(layer.body) if isinstance(layer.body, Mapping) else layer.body, ())
        self._refuse_others(body, (), _TOP_KEYS)
        for key, expected in (("apiVersion", "v1"), ("kind", "Service")):
            if body.get(key) not in (None, "", expected):
                self._report((key,), f"must be {expected}, not {validation.show(body[key])}")
        self._metadata(self._map(body.get("metadata"), ("metadata",)))
        self._spec(self._map(body.get("spec"), ("spec",)), ("spec",))

    def _value(self, value: Any, keys: Keys) -> Value:
        return Value(value, self.layer, self.rank, keys)

    def _report(self, path: Path, message: str | None, keys: Keys | None = None) -> bool:
        if message:
            self.problems.append(self._value(None, keys or path).problem(path, message))
        return bool(message)

    def _map(self, value: Any, path: Path, keys: Keys | None = None) -> Json:
        if isinstance(value, dict):
            if all(isinstance(key, str) for key in value):
                return value
            self._report(path, "its keys must be strings; put them in quotes", keys)
        elif value is not None and not _is_undeclared(value):
            self._report(path, f"must be a map, not {validation.show(value)}", keys)
        return {}

    def _list(self, value: Any, path: Path) -> list[Any]:
        if isinstance(value, list):
            return value
        if value is not None and not _is_undeclared(value):
            self._report(path, f"must be a list, with '- ' before each entry, not {validation.show(value)}")
        return []

    def _refuse_others(self, body: Json, path: Path, known: Sequence[str]) -> None:
        for key in body:
            if key not in known:
                near = validation.nearest(key, known)
                if ("spec", key) in FIELDS or key == "ports":
                    hint = "move it under spec"
                elif key in _METADATA_KEYS:
                    hint = "move it under metadata"
                else:
                    hint = f"did you mean {near}?" if near else "remove it, or check its indentation"
                self._report((*path, key), f"a Service has no such field; {hint}")

    def _metadata(self, metadata: Json) -> None:
        self._refuse_others(metadata, ("metadata",), _METADATA_KEYS + _SERVER_METADATA)
        for key in ("name", "namespace"):
            value = metadata.get(key)
            if value not in (None, ""):
                self._report(("metadata", key), validation.dns_label(value))
                self.identity[key] = self._value(str(value), ("metadata", key))
        for group, check in (("labels", validation.label_value), ("annotations", validation.text)):
            for key, value in self._map(metadata.get(group), ("metadata", group)).items():
                path = ("metadata", group, key)
                if key in (RECORD_ANNOTATION, KUBECTL_ANNOTATION):
                    continue
                error = validation.qualified_name(key.lower() if group == "annotations" else key)
                if not self._report(path, error or (None if value is None else check(value))):
                    self.fields[path] = self._value(value, path)
        # In a copy of a stored object, these two lists are the cluster's bookkeeping and not the user's declaration.
        if not (metadata.get("uid") or metadata.get("resourceVersion")):
            self._keyed_list(metadata, "finalizers", validation.qualified_name)
            self._keyed_list(metadata, "ownerReferences", _check_owner)

    def _keyed_list(self, metadata: Json, name: str, check: validation.Check) -> None:
        for index, item in enumerate(self._list(metadata.get(name), ("metadata", name))):
            keys = ("metadata", name, index)
            if not self._report(("metadata", name), check(item), keys):
                self.fields["metadata", name, list_key(item)] = self._value(clone(item), keys)

    def _spec(self, body: Json, parent: Path) -> None:
        for key, value in body.items():
            path = (*parent, key)
            if path == SELECTOR and isinstance(value, dict):
                value = {label: item for label, item in value.items() if item is not None}
            if value is None:
                self.fields[path] = self._value(None, path)
            elif _is_undeclared(value) or (path == HEALTH_PORT and value == 0):
                continue
            elif key.startswith("$"):
                self._report(path, "only a port takes a directive, `$patch: delete`; use null to withdraw a field")
            elif path == PORTS:
                self._ports(self._list(value, path))
            elif known := FIELDS.get(path):
                if not self._report(path, known.check(value)):
                    self.fields[path] = self._value(clone(value), path)
            elif len(path) > _MAX_DEPTH:
                self._report(path[:2], f"is nested more than {_MAX_DEPTH} levels deep")
            elif path in KNOWN_MAPS or isinstance(value, dict):
                self._spec(self._map(value, path), path)
            else:
                self.fields[path] = self._value(clone(value), path)

    def _ports(self, entries: list[Any]) -> None:
        seen: set[Any] = set()
        for index, entry in enumerate(entries):
            keys = (*PORTS, index)
            body = self._map(entry, (*PORTS, str(index)), keys)
            path = (
                *PORTS,
                ports.label(cast(ServicePort, body)) if body.get("name") or body.get("port") else str(index),
            )
            errors = len(self.problems)
            port = self._port(body, path, keys)
            values = port_values(port)
            if len(self.problems) > errors:
                continue
            if body.get("$patch"):
                if body["$patch"] != "delete" or not (values.get("name") or values.get("port")):
                    self._report(path, "write `$patch: delete` beside the port's name or number", keys)
                self.deleted_ports.append(values)
            elif port:
                self.ports.append(port)
            if name := values.get("name"):
                self._report(path, "this name is repeated; give each port its own" if name in seen else None, keys)
                seen.add(name)
            if values.get("port") and not body.get("$patch"):
                if (key := ports.key(values)) in seen:
                    self._report(path, "port {}/{} is repeated; list it once".format(*key), keys)
                seen.add(key)

    def _port(self, body: Json, path: Path, keys: Keys) -> DeclaredPort:
        port: DeclaredPort = {}
        for name, value in body.items():
            is_zero = name in ("port", "nodePort", "targetPort") and type(value) is int and value == 0
            if name == "$patch" or is_zero or _is_undeclared(value):
                continue
            known = PORT_FIELDS.get(name)
            if value is not None and known and (error := known.check(value)):
                self._report((*path, name), error, (*keys, name))
            else:
                port[name] = self._value(clone(value), (*keys, name))
        return port


def _check_owner(owner: Any) -> str | None:
    if isinstance(owner, dict) and all(isinstance(owner.get(key), str) and owner[key] for key in _OWNER_KEYS):
        return None
    return f"each entry needs {', '.join(_OWNER_KEYS)}"
