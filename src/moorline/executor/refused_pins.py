"""Which pins a write goes without once the server has refused it. An override must not be why a write fails."""

import re
from dataclasses import replace

from moorline.engine.compose.desired import Desired
from moorline.engine.plan.model import Plan
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.pins import EVERY_PATH
from moorline.engine.service.types import Service
from moorline.executor.retry import taken_allocations
from moorline.kube.errors import ApiError, Unreachable
from moorline.meta.errors import MoorlineError
from moorline.meta.paths import ANNOTATIONS, LABELS, Path
from moorline.resources.own_pins import pinned_paths


def with_fewer_pins(
    plan: Plan, error: ApiError | Unreachable, desired: Desired, live: Service | None, options: PlanOptions
) -> PlanOptions | None:
    """Options that leave out as few pins as may do, or None if no pin can be the cause."""
    intent = plan.intent
    if not (intent and intent.holders and isinstance(error, ApiError)):
        return None
    is_about_content = error.status in (400, 403, 422) and not (error.retryable or error.lacks_rights)
    if live:
        # The update may have made room for a pin that the server has not seen yet.
        has_new = plan.action == "update" and intent.holders.keys() - pinned_paths(live)
        may_help = has_new and is_about_content and not options.refused_pins
        return replace(options, refused_pins=(EVERY_PATH,)) if may_help else None
    if taken := taken_allocations(error, intent.service["spec"]):
        is_pinned = taken - options.taken_pins and taken.isdisjoint(desired.requested_allocations())
        return replace(options, taken_pins=options.taken_pins | taken) if is_pinned else None
    if not is_about_content:
        return None
    named = {path for path in intent.holders for field, _ in error.causes if _is_about(field, path)}
    return replace(options, refused_pins=(*options.refused_pins, *(named - {*options.refused_pins} or [EVERY_PATH])))


def lost_pins(refused: Plan, error: MoorlineError, written: Plan) -> list[str]:
    """One warning for each override that the write went without, in whole or in part."""
    lost: dict[str, list[str]] = {}
    for each in refused.pinned:
        if each not in written.pinned:
            lost.setdefault(each.override, []).append(each.path)
    verb = "created" if written.action == "create" else "written"
    return [f"is {verb} without what {name} pins on {', '.join(paths)}, since {error}" for name, paths in lost.items()]


def _is_about(field: str, path: Path) -> bool:
    """The server numbers the ports, does not always name a key, and spells some fields with a capital."""
    steps = re.sub(r"\[.*?\]", "", field).lower().split(".")
    if steps[:2] != [step.lower() for step in path[:2]]:
        return False
    return path[:2] in (LABELS, ANNOTATIONS) or len(path) < 4 or steps[2:] in ([], [path[3].lower()])
