"""The record of what was declared, kept on the Service. `docs/reference/record.md` gives the format."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, TypedDict

from moorline.engine.service import ports
from moorline.engine.service.fields import FIELDS, HEALTH_PORT
from moorline.engine.service.types import Service, ServicePort, ServiceSpec
from moorline.meta.objects import KUBECTL_ANNOTATION
from moorline.meta.paths import (
    ANNOTATIONS,
    FINALIZERS,
    LABELS,
    OWNERS,
    PORTS,
    Json,
    KubeObject,
    Path,
    format_path,
    get_nested,
    parse_path,
)

RECORD_ANNOTATION = "moorline.dev/declared"
RECORD_PATH = (*ANNOTATIONS, RECORD_ANNOTATION)
FORMAT = 1
FOLLOW_LAYER = "follow"  # the layer of what a ManagedService takes from the Service that it follows


class ManagedBy(NamedTuple):
    """Who manages a Service: `apply`, the library, or a resource that the operator reconciles."""

    kind: str
    name: str = ""

    @classmethod
    def parse(cls, text: str) -> "ManagedBy":
        kind, _, name = text.partition("/")
        return cls(kind, name)

    @classmethod
    def of(cls, resource: KubeObject) -> "ManagedBy":
        return cls(resource["kind"], resource["metadata"]["name"])

    @property
    def is_operator(self) -> bool:
        return self not in (NOBODY, APPLY, LIBRARY)

    def __str__(self) -> str:
        return f"{self.kind}/{self.name}" if self.name else self.kind


NOBODY = ManagedBy("")
APPLY = ManagedBy("apply")
LIBRARY = ManagedBy("ensure")


# What the record keeps while a replacement is in progress: enough to go on, or to roll back. `for` lists the
# immutable paths, and `spec`, `ranges` (the source ranges annotation) and the `annotations` that had to go are from
# before the first write.
Checkpoint = TypedDict(
    "Checkpoint", {"for": list[str], "spec": ServiceSpec, "ranges": str, "annotations": dict[str, str]}, total=False
)


class DamagedRecord(ValueError):
    """The annotation is there, and cannot be read."""


class NewerRecord(DamagedRecord):
    """A later Moorline wrote it, in a format that this one does not know."""


@dataclass(slots=True)
class Record:
    """Like kubectl's last-applied annotation, but with paths and not values, so that it stays small."""

    name: str = ""
    managed_by: ManagedBy = NOBODY
    declared: dict[Path, str] = field(default_factory=dict)  # path -> the layer that gave it
    ports: list[ServicePort] = field(default_factory=list)
    accepted: tuple[str, ...] = ()  # markers of other owners that are known not to stand in the way
    adopted: bool = False
    checkpoint: Checkpoint | None = None

    def says_the_same_as(self, other: "Record") -> bool:
        """Layer names are left out: a renamed file is no reason to write."""
        return (
            self.declared.keys() == other.declared.keys()
            and self.ports == other.ports
            and set(self.accepted) <= set(other.accepted)
            and (self.adopted, self.checkpoint) == (other.adopted, other.checkpoint)
            and (
                self.managed_by == other.managed_by or not (self.managed_by.is_operator or other.managed_by.is_operator)
            )
        )

    def encode(self) -> str:
        layers: dict[str, list[str]] = {}
        for path, layer in self.declared.items():
            layers.setdefault(layer, []).append(format_path(path))
        body = {
            "v": FORMAT,
            "name": self.name,
            "by": str(self.managed_by),
            "layers": layers,
            "ports": [[port.get("name", ""), *ports.key(port)] for port in self.ports],
            "accepted": self.accepted,
            "adopted": self.adopted,
            "detour": self.checkpoint,
        }
        return json.dumps({key: value for key, value in body.items() if value}, separators=(",", ":"))


def port_identity(name: str | None, number: int, protocol: str | None) -> ServicePort:
    return {"name": name or "", "port": number, "protocol": protocol or ports.DEFAULT_PROTOCOL}


def read_record(service: Service | None) -> Record | None:
    """The Service's own record: one copied from another Service does not count. Raises DamagedRecord."""
    text = get_nested(service, *RECORD_PATH)
    if text is None:
        return None
    try:
        body = json.loads(text)
        if type(body["v"]) is int and body["v"] > FORMAT:
            raise NewerRecord(f"{RECORD_ANNOTATION} has format {body['v']}, from a newer Moorline; upgrade this one")
        record = _decode(body)
    except NewerRecord:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise DamagedRecord(f"the annotation {RECORD_ANNOTATION} is damaged") from error
    return record if record.name == get_nested(service, "metadata", "name") else None


def record_or_none(service: Service | None) -> Record | None:
    try:
        return read_record(service)
    except DamagedRecord:
        return None


def checkpoint_of(service: Service | None) -> Checkpoint | None:
    # Looking for its key first spares decoding the record of every Service.
    record = record_or_none(service) if '"detour"' in (get_nested(service, *RECORD_PATH) or "") else None
    return record.checkpoint if record else None


def managing_resource(service: Service | None) -> ManagedBy | None:
    """The operator resource that the Service's record names, without the cost of reading all of it."""
    try:
        body = json.loads(get_nested(service, *RECORD_PATH) or "{}")
        is_own, managed_by = (
            body["name"] == get_nested(service, "metadata", "name"),
            ManagedBy.parse(_typed(body["by"], str)),
        )
        return managed_by if is_own and managed_by.is_operator else None
    except (ValueError, TypeError, KeyError, RecursionError):
        return None


def _typed(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(value)
    return value


def _decode(body: Json) -> Record:
    if _typed(body["v"], int) != FORMAT:
        raise ValueError(body["v"])
    record = Record(
        _typed(body["name"], str),
        ManagedBy.parse(_typed(body["by"], str)),
        {path: layer for layer, texts in body.get("layers", {}).items() for path in _paths(*_typed(texts, list))},
        [port_identity(_typed(a, str), _typed(b, int), _typed(c, str)) for a, b, c in body.get("ports", ())],
        tuple(_typed(marker, str) for marker in _typed(body.get("accepted", []), list)),
        _typed(body.get("adopted", False), bool),
        body.get("detour"),
    )
    if record.checkpoint is not None:
        _check_checkpoint(record.checkpoint)
    return record


@lru_cache(maxsize=256)  # Services from one template have the same paths.
def _paths(*texts: str) -> tuple[Path, ...]:
    paths = tuple(map(parse_path, texts))
    if not all(map(_can_be_declared, paths)):
        raise ValueError(texts)
    return paths


def _can_be_declared(path: Path) -> bool:
    if path[:2] == PORTS:
        return len(path) == 4
    if path[0] == "spec":
        return len(path) > 1
    return len(path) == 3 and path[:2] in (LABELS, ANNOTATIONS, FINALIZERS, OWNERS)


def _check_checkpoint(checkpoint: Checkpoint) -> None:
    spec = _typed(checkpoint["spec"], dict)
    if not _typed(checkpoint["for"], list) or not all(
        FIELDS[parse_path(text)].mutable_via for text in checkpoint["for"]
    ):
        raise ValueError(checkpoint["for"])
    for text in (checkpoint.get("ranges", ""), *_typed(checkpoint.get("annotations", {}), dict).values()):
        _typed(text, str)
    for path, known in FIELDS.items():
        if (value := get_nested({"spec": spec}, *path)) is not None and known.check(value):
            raise ValueError(value)
    for port in _typed(spec.get("ports", []), list):
        _typed(port["port"], int), _typed(port.get("nodePort", 0), int)
        _typed(port.get("name", ""), str), _typed(port.get("protocol", ""), str)


def kubectl_record(service: Service) -> Record | None:
    """What kubectl last applied, from its annotation or else its server-side apply entry."""
    try:
        if text := get_nested(service, *ANNOTATIONS, KUBECTL_ANNOTATION):
            return _from_manifest(json.loads(text))
        for entry in get_nested(service, "metadata", "managedFields") or ():
            if is_kubectl_apply(entry):
                return _from_manifest(_owned_part(entry["fieldsV1"], service))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise DamagedRecord(f"the annotation {KUBECTL_ANNOTATION} is damaged") from error
    return None


def is_kubectl_apply(entry: Json) -> bool:
    return entry.get("manager") == "kubectl" and entry.get("operation") == "Apply" and not entry.get("subresource")


def _owned_part(owned: Json, value: Any, path: Path = ()) -> Any:
    """The part of an object that a `fieldsV1` tree claims.

    An empty claim covers a plain value, but none of the entries of a map or list that merges by key.
    """
    if path == PORTS:
        claims = [(json.loads(key[2:]), claim) for key, claim in owned.items() if key.startswith("k:")]
        return [
            key | {name: item for name, item in port.items() if f"f:{name}" in claim}
            for port in value
            for key, claim in claims
            if key.items() <= port.items()
        ]
    if isinstance(value, dict) and path not in FIELDS:
        return {k: _owned_part(owned[f"f:{k}"], item, (*path, k)) for k, item in value.items() if f"f:{k}" in owned}
    return value


def _from_manifest(manifest: Json) -> Record:
    record = Record()
    for group in (LABELS, ANNOTATIONS):
        for key, value in (get_nested(manifest, *group) or {}).items():
            if value is not None and key not in (KUBECTL_ANNOTATION, RECORD_ANNOTATION):
                record.declared[(*group, key)] = "kubectl"
    spec = dict(manifest.get("spec") or {})
    for port in spec.pop("ports", None) or ():
        record.ports.append(port_identity(port.get("name"), _typed(port["port"], int), port.get("protocol")))
        record.declared |= {(*PORTS, ports.label(port), name): "kubectl" for name, value in port.items() if value}
    record.declared |= dict.fromkeys(_leaves(spec, ("spec",)), "kubectl")
    return record


def _leaves(body: Json, parent: Path) -> Iterator[Path]:
    for key, value in body.items():
        path = (*parent, key)
        if isinstance(value, dict) and path not in FIELDS:
            yield from _leaves(value, path)
        elif value not in (None, "", [], {}) and not (path == HEALTH_PORT and value == 0):
            yield path
