"""Writing Moorline's own resources, and waiting for the operator to act on them."""

import asyncio
import re
import time
from collections.abc import Iterator
from typing import Literal

from moorline.kube.client import Client
from moorline.kube.errors import ApiError
from moorline.meta.crd_upgrade import UPGRADE_CRDS
from moorline.meta.errors import MoorlineError
from moorline.meta.kinds import Kind
from moorline.meta.objects import condition
from moorline.meta.patches import FIELD_MANAGER
from moorline.meta.paths import Json, get_nested
from moorline.resources.schemas import SPECS
from moorline.resources.update import ResourcePlan, plan_resource

DryRunMode = Literal["none", "client", "server"]

_TRIES = 6
# An older server may ignore fieldValidation, and silently drop what its CRD does not know.
_ALWAYS_STRICT_SINCE = (1, 27)
_POLL_SECONDS = 0.2
# A stall may clear by itself, as when the followed Service is being created in the same run.
_STALL_GRACE_SECONDS = 3.0


async def store_resource(
    client: Client, kind: Kind, given: Json, stored: Json | None, dry_run: DryRunMode
) -> ResourcePlan:
    query = {"fieldManager": FIELD_MANAGER, "fieldValidation": "Strict"}
    query |= {"dryRun": "All"} if dry_run == "server" else {}
    for tries_left in reversed(range(_TRIES)):
        plan = plan_resource(kind, given, stored)
        path = await client.path(kind, plan.namespace, plan.name if stored else None)
        if plan.action == "unchanged" or dry_run == "client":
            break
        try:
            method = "PUT" if stored else "POST"
            if await client.version() < _ALWAYS_STRICT_SINCE:
                kept = await client.request(method, path, plan.body, query | {"dryRun": "All"})
                if fields := [each for each in _dropped(plan.body["spec"], kept.get("spec")) if _is_known(kind, each)]:
                    raise MoorlineError(_outdated(kind, fields))
            await client.request(method, path, plan.body, query)
            break
        except MoorlineError as error:
            is_gone = isinstance(error, ApiError) and error.status == 404 and stored
            if not ((error.retryable or is_gone) and tries_left):
                if fields := _missing_from_crd(kind, error):
                    error.args = (_outdated(kind, fields),)
                raise
            stored = await client.get(kind, plan.namespace, plan.name)
    return plan


def _outdated(kind: Kind, fields: list[str]) -> str:
    return f"the cluster's {kind.name} CRD is older than this Moorline, and has no {', '.join(fields)}. {UPGRADE_CRDS}"


def _dropped(sent: object, kept: object, path: str = "spec") -> Iterator[str]:
    if isinstance(sent, list) and isinstance(kept, list):
        for index, pair in enumerate(zip(sent, kept, strict=False)):
            yield from _dropped(*pair, f"{path}[{index}]")
    elif isinstance(sent, dict) and isinstance(kept, dict):
        for key, value in sent.items():
            if key in kept:
                yield from _dropped(value, kept[key], f"{path}.{key}")
            elif value is not None:
                yield f"{path}.{key}"


def _missing_from_crd(kind: Kind, error: MoorlineError) -> list[str]:
    """The fields that the server calls unknown, and that Moorline knows."""
    if not (isinstance(error, ApiError) and error.status == 400):
        return []
    return [path for path in re.findall(r'unknown field "(spec\.[^"]+)"', error.message) if _is_known(kind, path)]


def _is_known(kind: Kind, path: str) -> bool:
    schema = SPECS.get(kind)
    for step in path.split(".")[1:]:
        key, is_item, _ = step.partition("[")
        schema = get_nested(schema, "properties", key, *(["items"] if is_item else []))
    return schema is not None


async def wait_until_ready(client: Client, kind: Kind[Json], namespace: str, name: str, deadline: float) -> Json:
    stalled_since = None
    while resource := await client.get(kind, namespace, name):
        now = time.monotonic()
        is_current = get_nested(resource, "status", "observedGeneration") == resource["metadata"]["generation"]
        ready = condition(resource, "Ready") if is_current else {}
        if ready.get("status") == "True":
            return resource
        stalled_since = (stalled_since or now) if is_current and condition(resource, "Stalled") else None
        if stalled_since and now - stalled_since > _STALL_GRACE_SECONDS:
            raise MoorlineError(f"is stalled: {ready.get('message')}")
        if now >= deadline:
            said = ready or (condition(resource, "Suspended") if is_current else {})
            why = said.get("message") or "no operator has looked at it; start one with `moorline operator`"
            raise MoorlineError(f"timed out, and is not ready: {why}")
        await asyncio.sleep(_POLL_SECONDS)
    raise MoorlineError("was deleted before it became ready")
