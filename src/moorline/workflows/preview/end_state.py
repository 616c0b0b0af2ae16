"""A write and the operator's step after it, as one change from the live Service to where it ends."""

from collections.abc import Sequence
from dataclasses import replace

from moorline.engine.override.managed_fields import entries_of
from moorline.engine.override.model import OverrideResult
from moorline.engine.plan.pins import PinnedField
from moorline.engine.service.consequences import Assessment, assess
from moorline.engine.service.diff import changes_between
from moorline.engine.service.types import Service
from moorline.meta.paths import format_path
from moorline.workflows.preview.service_diff import ServiceDiff


def as_written(write: ServiceDiff) -> Service | None:
    """The Service as this update leaves it, with its override record. None where the entry is no such write."""
    intent, live = write.plan.intent, write.live
    if not (intent and live) or write.plan.action in ("create", "delete", "refused"):
        return None
    entries = entries_of(live) if intent.managed_fields is None else intent.managed_fields
    kept = live["metadata"].copy()
    kept.pop("labels", None)
    kept.pop("annotations", None)
    return intent.service | {"metadata": kept | intent.service["metadata"] | {"managedFields": entries}}


def pins_in(result: OverrideResult) -> list[PinnedField]:
    return [
        PinnedField(format_path(path), pin.applied[0], name)
        for name, outcome in result.outcomes.items()
        for path, pin in outcome.record.items()
        if path in outcome.pinned or pin.implied
    ]


def followed_by(write: ServiceDiff, step: ServiceDiff, pins: Sequence[PinnedField]) -> list[ServiceDiff]:
    """The entries for both. `step` starts from the result of `write`, and leaves these pins in effect."""
    own, live, between, end = write.plan, write.live, step.live, step.after
    own = replace(own, pinned=tuple(each for each in own.pinned if each in pins))
    if not (own.differs and live and between and end and own.intent):
        return [replace(write, plan=own), step]
    # A tool's plan leaves out the server's defaults, and has risks that no comparison of two Services shows.
    hidden = [each for each in changes_between(live, between) if each not in own.changes]
    changes = tuple(each for each in changes_between(live, end) if each not in hidden)
    passing, final = assess(live, between), assess(live, end)
    others = Assessment(
        tuple(each for each in own.consequences if each not in (*passing.consequences, *final.consequences)),
        tuple(each for each in own.risks if each not in (*passing.risks, *final.risks)),
    )
    lasting = {each.code for each in final.risks}
    brief = (f"until the operator has acted: {each.message}" for each in passing.risks if each.code not in lasting)
    changed = {each.path for each in step.plan.changes}
    plan = replace(
        own,
        changes=changes,
        consequences=(),
        risks=(),
        warnings=tuple(dict.fromkeys((*own.warnings, *step.plan.warnings, *brief))),
        pinned=(*own.pinned, *(each for each in pins if each.path in changed and each not in own.pinned)),
        request=None,
        intent=replace(own.intent, service=end),
    )
    return [replace(write, plan=plan.with_assessment(final).with_assessment(others), then_for=step.operator_for)]
