"""Which pins a create goes without once the server has refused it. An override never keeps a Service from existing."""

import re
from dataclasses import replace

from moorline.engine.compose.desired import Desired
from moorline.engine.plan.model import Plan
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.pins import EVERY_PATH
from moorline.executor.retry import taken_allocations
from moorline.kube.errors import ApiError, Unreachable
from moorline.meta.errors import MoorlineError
from moorline.meta.paths import ANNOTATIONS, LABELS, Path


def with_fewer_pins(
    plan: Plan, error: ApiError | Unreachable, desired: Desired, options: PlanOptions
) -> PlanOptions | None:
    """Options that leave out as few pins as may do, or None if no pin can be the cause."""
    intent = plan.intent
    if not (intent and intent.holders and plan.action == "create" and isinstance(error, ApiError)):
        return None
    if taken := taken_allocations(error, intent.service["spec"]):
        is_pinned = taken - options.taken_pins and taken.isdisjoint(desired.requested_allocations())
        return replace(options, taken_pins=options.taken_pins | taken) if is_pinned else None
    if error.retryable or error.lacks_rights or error.status not in (400, 403, 422):
        return None
    named = {path for path in intent.holders for field, _ in error.causes if _is_about(field, path)}
    return replace(options, refused_pins=(*options.refused_pins, *(named - {*options.refused_pins} or [EVERY_PATH])))


def lost_pins(refused: Plan, error: MoorlineError, created: Plan) -> list[str]:
    """One warning for each override that the create went without, in whole or in part."""
    lost: dict[str, list[str]] = {}
    for each in refused.pinned:
        if each not in created.pinned:
            lost.setdefault(each.override, []).append(each.path)
    return [f"is created without what {name} pins on {', '.join(paths)}, since {error}" for name, paths in lost.items()]


def _is_about(field: str, path: Path) -> bool:
    """The server numbers the ports, does not always name a key, and spells some fields with a capital."""
    steps = re.sub(r"\[.*?\]", "", field).lower().split(".")
    if steps[:2] != [step.lower() for step in path[:2]]:
        return False
    return path[:2] in (LABELS, ANNOTATIONS) or len(path) < 4 or steps[2:] in ([], [path[3].lower()])
