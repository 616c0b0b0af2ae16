"""The layers that Moorline's resources share: profiles, then the template."""

from typing import cast

from moorline.engine.compose.layer import Layer
from moorline.engine.service import ports
from moorline.engine.service.fields import parse_patterns
from moorline.engine.service.types import ServicePort
from moorline.manifest.documents import Document
from moorline.meta.errors import InvalidInput
from moorline.meta.kinds import SERVICE_PROFILE
from moorline.meta.paths import PORTS, Json, Path, as_json, clone, get_nested
from moorline.resources.limits import MOST_IN_A_SERVICE, count_values
from moorline.resources.lookup import Lookup, NotFound, layer_at, problem_at, subject_of

_TEMPLATE = ("spec", "template")


def upper_layers(resource: Document, objects: Lookup, most: int = MOST_IN_A_SERVICE) -> list[Layer]:
    layers, left = [], most - count_values(get_nested(resource.body, *_TEMPLATE), most)
    for index, name in enumerate(get_nested(resource.body, "spec", "profiles") or ()):
        profile = objects.get(SERVICE_PROFILE, "", name)
        if profile is None:
            message = f"ServiceProfile {name} was not found"
            raise NotFound(
                "ProfileNotFound",
                problem_at(resource, ("spec", "profiles", index), message),
                "create it, or remove it from this list",
            )
        if (left := left - count_values(get_nested(profile.body, *_TEMPLATE), most)) < 0:
            break
        layers.append(profile_layer(profile))
    if left < 0:
        message = f"has more than {most:,} values with its profiles, which is the limit; remove some"
        raise InvalidInput([problem_at(resource, _TEMPLATE, message)])
    return [*layers, template_layer(resource)]


def template_layer(resource: Document) -> Layer:
    return layer_at(resource, _TEMPLATE, _template_body(resource), "template")


def profile_layer(profile: Document) -> Layer:
    protect = get_nested(profile.body, "spec", "protect") or ()
    checked_paths(profile, ("spec", "protect"))
    return layer_at(profile, _TEMPLATE, _template_body(profile), subject_of(profile), protect)


def checked_paths(resource: Document, keys: tuple[str, ...]) -> tuple[Path, ...]:
    try:
        return parse_patterns(get_nested(resource.body, *keys) or ())
    except ValueError as error:
        raise InvalidInput([problem_at(resource, keys, str(error))]) from None


def _template_body(resource: Document) -> Json:
    template = get_nested(resource.body, *_TEMPLATE) or {}
    body = {key: template[key] for key in ("metadata", "spec") if key in template}
    paths = checked_paths(resource, (*_TEMPLATE, "unset"))
    if paths:
        body = clone(body)
    for index, path in enumerate(paths):
        if error := _unset(body, path):
            raise InvalidInput([problem_at(resource, (*_TEMPLATE, "unset", index), error)])
    return body


def _unset(body: Json, path: Path) -> str | None:
    """Write the null that a path of `unset` stands for."""
    if "*" in path or len(path) < (3 if path[0] == "metadata" else 2):
        return "must name one field, label or annotation"
    is_in_port = path[:2] == PORTS and len(path) > 2
    holder = body
    for key in path[:1] if is_in_port else path[:-1]:
        holder[key] = holder.get(key) or {}
        if not isinstance(holder := holder[key], dict):
            return f"{key} in the template is not a map"
    if is_in_port:
        listed = holder["ports"] = holder.get("ports") or []
        if not isinstance(listed, list):
            return "ports in the template is not a list"
        found = [port for port in listed if isinstance(port, dict) and ports.label(cast(ServicePort, port)) == path[2]]
        if not found:
            found.append(as_json(ports.from_label(path[2])))
            listed.append(found[0])
        holder = found[0]
        if len(path) == 3:
            holder["$patch"] = "delete"
            return None
    if holder.get(path[-1]) is not None:
        return "is also set by the template; remove one of the two"
    holder[path[-1]] = None
    return None
