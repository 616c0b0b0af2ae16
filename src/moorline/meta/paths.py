"""Paths into an object, written `spec.ports[mysql].nodePort` or `metadata.annotations[example.com/key]`."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

Json = dict[str, Any]
# Any object or part of one, typed or not, that is only read.
KubeObject = Mapping[str, Any]
Path = tuple[str, ...]
# A place in a document: map keys and list indexes.
Keys = tuple[str | int, ...]
Data = TypeVar("Data")

LABELS = ("metadata", "labels")
ANNOTATIONS = ("metadata", "annotations")
FINALIZERS = ("metadata", "finalizers")
OWNERS = ("metadata", "ownerReferences")
PORTS = ("spec", "ports")

_KEYED = {LABELS, ANNOTATIONS, FINALIZERS, OWNERS, PORTS, ("spec", "selector")}
_WORD = re.compile(r"[\w$-]+")
_SEGMENT = re.compile(r"(?:^|(?<!^)\.)([\w$-]+)|\[((?:[^\]\\]|\\.)*)\]", re.DOTALL)


@lru_cache(maxsize=4096)
def format_path(path: Path) -> str:
    text = ""
    for depth, segment in enumerate(path):
        if (depth == 2 and path[:2] in _KEYED) or not _WORD.fullmatch(segment):
            text += "[" + segment.replace("\\", "\\\\").replace("]", "\\]") + "]"
        else:
            text += f".{segment}" if depth else segment
    return text


@lru_cache(maxsize=4096)
def parse_path(text: str) -> Path:
    """The inverse of `format_path`. Raises ValueError."""
    segments: list[str] = []
    position = 0
    while position < len(text) or not segments:
        match = _SEGMENT.match(text, position)
        if match is None:
            raise ValueError(f"{text!r} is not a path; write it like spec.ports[mysql].nodePort")
        segments.append(match[1] or re.sub(r"\\(.)", r"\1", match[2], flags=re.DOTALL))
        position = match.end()
    return tuple(segments)


def covers(patterns: Iterable[Path], path: Path) -> bool:
    """Whether `path` is at or under one of the patterns, in which `*` stands for any key."""
    for pattern in patterns:  # Not `any`: this is called for every field, nearly always with no pattern.
        if len(pattern) <= len(path) and all(want in ("*", got) for want, got in zip(pattern, path, strict=False)):
            return True
    return False


def get_nested(value: Any, *keys: str) -> Any:
    """The value under nested map keys, or None."""
    for key in keys:
        if type(value) is not dict and (value is None or not isinstance(value, Mapping)):
            return None
        value = value.get(key)
    return value


def clone(value: Data) -> Data:
    """A deep copy of JSON data, several times faster than `copy.deepcopy`."""
    if isinstance(value, dict):
        return {key: item if type(item) in (str, int) else clone(item) for key, item in value.items()}  # type: ignore[return-value]
    if isinstance(value, list):
        return [clone(item) for item in value]  # type: ignore[return-value]
    return value


def as_json(obj: KubeObject) -> Json:
    """The same dict, for code that addresses a typed one by keys that are known only at run time."""
    return obj  # type: ignore[return-value]


def list_key(item: Any) -> str:
    """What identifies a finalizer or an owner reference in its list."""
    return str(item.get("uid") if isinstance(item, dict) else item)


def get_path(obj: KubeObject, path: Path) -> Any:
    """The value at a path outside the ports, or None."""
    if len(path) == 3 and path[:2] in (FINALIZERS, OWNERS):
        return next((item for item in get_nested(obj, *path[:2]) or () if list_key(item) == path[2]), None)
    return get_nested(obj, *path)


def set_nested(obj: Any, path: Path, value: Any) -> None:
    """Set a path outside the ports. None removes it, and the maps that this leaves empty."""
    if len(path) == 3 and path[:2] in (FINALIZERS, OWNERS):
        items = list(get_nested(obj, *path[:2]) or ())
        at = next((i for i, item in enumerate(items) if list_key(item) == path[2]), len(items))
        items[at : at + 1] = [] if value is None else [value]
        path, value = path[:2], items or None
    if value is None:
        for depth in range(len(path) - 1, 0, -1):
            parent = get_nested(obj, *path[:depth])
            if not isinstance(parent, dict):
                return
            parent.pop(path[depth], None)
            if parent:
                return
        return
    for key in path[:-1]:
        if not isinstance(obj.get(key), dict):
            obj[key] = {}
        obj = obj[key]
    obj[path[-1]] = value
