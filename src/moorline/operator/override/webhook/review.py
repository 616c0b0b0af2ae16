"""Reading an AdmissionRequest, and the responses to one. No I/O."""

import base64
import json
from collections.abc import Sequence
from itertools import groupby

from moorline.engine.override.managed_fields import (
    FIELD_MANAGER,
    entries_of,
    has_own_claims,
    read_records,
    with_records,
)
from moorline.engine.override.owner_write import Overridden
from moorline.engine.override.record import Records
from moorline.engine.service.types import Service
from moorline.meta.paths import ANNOTATIONS, LABELS, Json, KubeObject, format_path, get_nested
from moorline.operator.override.webhook.configuration import PROBE_LABEL

_MOST_PATHS_NAMED = 4


def is_review(request: KubeObject) -> bool:
    """Whether it has the parts that its operation needs."""
    parts = {"CREATE": ["object"], "UPDATE": ["object", "oldObject"], "DELETE": []}.get(str(request.get("operation")))
    has_objects = parts is not None and all(
        isinstance(get_nested(request, part, key), dict) for part in parts for key in ("metadata", "spec")
    )
    return has_objects and all(isinstance(request.get(key), str) for key in ("uid", "namespace"))


def is_ours(request: KubeObject) -> bool:
    return bool(get_nested(request, "options", "fieldManager") == FIELD_MANAGER)


def is_probe(request: KubeObject) -> bool:
    has_label = get_nested(request, "object", *LABELS, PROBE_LABEL) is not None
    return is_ours(request) and has_label and request["operation"] == "CREATE" and bool(request.get("dryRun"))


def writer_of(request: KubeObject) -> str:
    manager = get_nested(request, "options", "fieldManager")
    return str(manager or get_nested(request, "userInfo", "username") or "a writer")[:128]


def denied(request: KubeObject, message: str) -> Json:
    return {"uid": request["uid"], "allowed": False, "status": {"code": 400, "message": message}}


def unavailable(request: KubeObject, message: str) -> Json:
    """A refusal that clients retry."""
    return denied(request, message) | {"status": {"code": 503, "reason": "ServiceUnavailable", "message": message}}


def already_exists(request: KubeObject) -> Json:
    message = f'services "{request["object"]["metadata"]["name"]}" already exists'
    return denied(request, message) | {"status": {"code": 409, "reason": "AlreadyExists", "message": message}}


def allowed(request: KubeObject, patch: Sequence[Json] = ()) -> Json:
    response = {"uid": request["uid"], "allowed": True}
    if patch:
        response |= {"patchType": "JSONPatch", "patch": base64.b64encode(json.dumps(patch).encode()).decode()}
    return response


def own_write_response(request: KubeObject) -> Json:
    """The controller's patch leaves each field with the manager that it had."""
    given = request["object"]
    if request["operation"] != "UPDATE" or not has_own_claims(given):
        return allowed(request)
    return allowed(request, [_managed_fields(entries_of(request["oldObject"]), read_records(given))])


def pinned_response(
    request: KubeObject, pinned: Service, records: Records, overridden: Sequence[Overridden] = ()
) -> Json:
    given = request["object"]
    parts = ((path, get_nested(pinned, *path) or {}) for path in (LABELS, ANNOTATIONS, ("spec",)))
    changed = ((path, value) for path, value in parts if value != (get_nested(given, *path) or {}))
    patch = [{"op": "add", "path": "/" + "/".join(path), "value": value} for path, value in changed]
    if records != read_records(given):
        patch.append(_managed_fields(entries_of(given), records))
    warnings = [_warning(name, list(values)) for name, values in groupby(overridden, lambda each: each.override)]
    return allowed(request, patch) | ({"warnings": warnings} if warnings else {})


def _managed_fields(entries: list[Json], records: Records) -> Json:
    # After admission the server stores the list as it is, so the entry that stands for "none" has no place in it.
    value = list(filter(None, with_records(entries, records)))
    return {"op": "add", "path": "/metadata/managedFields", "value": value}


def _warning(override: str, values: Sequence[Overridden]) -> str:
    paths = [format_path(each.path) for each in values]
    more = f" and {len(paths) - _MOST_PATHS_NAMED} more" if len(paths) > _MOST_PATHS_NAMED else ""
    return (
        f"{override} overrides {', '.join(paths[:_MOST_PATHS_NAMED])}{more}; "
        "your value, if you set one, takes effect only when the override is removed"
    )
