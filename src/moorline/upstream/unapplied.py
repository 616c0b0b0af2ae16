"""Which of the user's settings are not applied to the live Services.

Only what the user wrote is looked for. Names, labels, selectors and ports that are built in differ between
upstream's versions, and nobody asked for them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.layer import Value, port_values
from moorline.engine.service import ports
from moorline.engine.service.diff import Change
from moorline.engine.service.fields import FIELDS, SELECTOR, TYPE, default_of, unmet_requirement
from moorline.engine.service.types import SERVICE, Service, ServiceSpec
from moorline.manifest.documents import Document
from moorline.meta.paths import PORTS, Keys, Path, format_path, get_nested, get_path
from moorline.resources.lookup import Lookup, desired_of, format_keys, namespace_of, subject_of
from moorline.upstream.derive import derive
from moorline.upstream.setting import Setting, SourceLayer, setting_at
from moorline.upstream.source import Source

_UNORDERED = {path for path, known in FIELDS.items() if known.unordered}


class Place(NamedTuple):
    """Where the user asked for a value: a place in a resource, or a layer of the command line."""

    subject: str
    keys: Keys = ()

    def enclosing_list(self) -> "Place":
        indexes = [at for at, key in enumerate(self.keys) if isinstance(key, int)]
        return Place(self.subject, self.keys[: indexes[-1]]) if indexes else self

    def __str__(self) -> str:
        return f"{self.subject} {format_keys(self.keys)}".rstrip()


@dataclass(frozen=True, slots=True)
class UnappliedSetting:
    """A value that the user asked an upstream operator for, and that its Service lacks."""

    service: str
    # From the live value to the one asked for. None when the Service is absent.
    change: Change | None
    place: Place

    @property
    def where(self) -> str:
        """Such as "GatewayConfiguration/edge spec.dataPlaneOptions.network.services.ingress.type"."""
        return str(self.place)


def unapplied_settings(source: Source, root: Document, objects: Lookup) -> list[UnappliedSetting]:
    """Raises InvalidInput, or its kind Unresolved, when the resource's Services cannot be known."""
    unapplied = []
    for declaration in derive(source, root, objects).services:
        live = objects.stored(SERVICE, namespace_of(root), declaration.name)
        desired = desired_of(root, declaration.layers)
        if live:
            unapplied += unapplied_on(desired, live)
        elif not declaration.optional:
            unapplied.append(UnappliedSetting(declaration.name, None, Place(subject_of(root))))
    # A request builds on another resource, whose own settings are reported with it.
    is_request = any(kind.describes(root.body) for kind in source.requests)
    return [each for each in unapplied if not is_request or (each.change and each.place.subject == subject_of(root))]


def unapplied_on(desired: Desired, live: Service) -> list[UnappliedSetting]:
    found = (*_in_fields(desired, live), *_in_ports(desired, live))
    return [
        UnappliedSetting(desired.name, Change(format_path(path), old, new), where) for path, old, new, where in found
    ]


def _asked_at(entry: Value, *inner: str) -> Place | None:
    """Where the user asked for a value, or None if it is built in."""
    if not isinstance(entry.layer, SourceLayer):
        return Place(str(entry.origin))
    setting: Setting | None = setting_at(entry.layer.tree, (*entry.keys, *inner))
    return None if setting is None else Place(subject_of(setting.document), setting.keys)


def _in_fields(desired: Desired, live: Service) -> Iterator[tuple[Path, Any, Any, Place]]:
    type_is_assumed = TYPE in desired.fields and not _asked_at(desired.fields[TYPE])
    for path, entry in desired.fields.items():
        actual = get_path(live, path)
        if path == SELECTOR:
            for label, value in entry.value.items():
                if (where := _asked_at(entry, label)) and get_nested(actual, label) != value:
                    yield (*path, label), get_nested(actual, label), value, where
        elif type_is_assumed and unmet_requirement(path, entry.value, live["spec"]):
            continue  # Upstream's default type can lie in a configuration that we do not see.
        elif (where := _asked_at(entry)) and not _is_met(path, entry.value, actual, live["spec"]):
            yield path, actual, _in_live_order(path, entry.value, actual), where


def _is_met(path: Path, wanted: Any, actual: Any, spec: ServiceSpec) -> bool:
    if path in _UNORDERED:
        return {item.strip() for item in wanted} == {item.strip() for item in actual or ()}
    if actual is None and path[0] == "spec":
        return wanted in (False, default_of(path, spec))
    if path[1] in ("ipFamilies", "clusterIPs"):
        # The server appends the second family of a dual-stack Service.
        return bool(actual[: len(wanted)] == wanted)
    return bool(wanted == actual)


def _in_live_order(path: Path, wanted: Any, actual: Any) -> Any:
    if path not in _UNORDERED or not actual:
        return wanted
    return [item for item in actual if item in wanted] + [item for item in wanted if item not in actual]


def _in_ports(desired: Desired, live: Service) -> Iterator[tuple[Path, Any, Any, Place]]:
    wanted, actual = [port_values(port) for port in desired.ports], live["spec"].get("ports") or []
    matches, listed_at = ports.match(wanted, actual), [_asked_at(port["port"]) for port in desired.ports]
    if listed_at and all(listed_at) and listed_at[0]:
        # The user lists every port, so one more is a removal that is not applied.
        for extra in (port for index, port in enumerate(actual) if index not in matches):
            yield (*PORTS, ports.label(extra)), extra, None, listed_at[0].enclosing_list()
    for port, values, index in zip(desired.ports, wanted, matches, strict=True):
        asked = {name: where for name, entry in port.items() if (where := _asked_at(entry))}
        path = (*PORTS, ports.label(values))
        if index is None:
            if asked:
                yield path, None, values, asked.get("port") or next(iter(asked.values()))
            continue
        for name, where in asked.items():
            if actual[index].get(name) != values.get(name):
                yield (*path, name), actual[index].get(name), values.get(name), where
