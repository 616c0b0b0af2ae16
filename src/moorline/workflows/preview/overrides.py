"""ServiceOverrides on the command line: checking them, and showing what the operator would make of them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from moorline.engine.compose.desired import Desired
from moorline.engine.override.apply import pin
from moorline.engine.override.model import WAITING, OverrideOptions, OverrideOutcome
from moorline.engine.override.requested import any_target, requested_fields, unprotected
from moorline.engine.plan.model import Plan
from moorline.engine.service.types import SERVICE, Service
from moorline.manifest.documents import Document
from moorline.meta.errors import InvalidInput, Problem
from moorline.meta.paths import get_nested
from moorline.meta.store import key_of
from moorline.resources.lookup import Lookup, Unresolved, namespace_of, subject_of
from moorline.resources.service_override import (
    MatchedOverride,
    describe_target,
    layers_of,
    layers_or_error,
    overrides_for,
    plan_of,
    selects,
    target_names,
)
from moorline.upstream.registry import stall_warning
from moorline.workflows.preview.pin_checks import doubts
from moorline.workflows.preview.service_diff import ServiceDiff


def live_targets(override: Document, objects: Lookup) -> list[Service]:
    """The Services that the operator would write for it."""
    found = (objects.stored(SERVICE, namespace_of(override), name) for name in target_names(override, objects))
    return [live for live in found if live and not live["metadata"].get("deletionTimestamp")]


def override_problems(override: Document, objects: Lookup) -> list[Problem]:
    """What is wrong with it as written. Also has the catalog fetch all that its preview needs."""
    subject, errors = subject_of(override), []
    for live in live_targets(override, objects):
        inputs = [matched.input for matched in overrides_for(live, namespace_of(override), objects)]
        errors.append(pin(live, live, inputs, OverrideOptions()).outcomes.get(subject, OverrideOutcome()).invalid)
    try:
        _composed(override, objects)
    except Unresolved:
        pass  # A profile may come later. `diff` and the status say so.
    except InvalidInput as error:
        errors.insert(0, error)
    first = next(filter(None, errors), None)
    return [replace(problem, subject=subject) for problem in first.problems] if first else []


def pins_alone(override: Document, objects: Lookup) -> Desired | None:
    """For checking its fields against the server's."""
    with suppress(InvalidInput):
        return _composed(override, objects)
    return None


def pin_doubts(overrides: Sequence[Document], objects: Lookup) -> list[str]:
    composed = ((each, pins_alone(each, objects)) for each in overrides)
    return [text for each, pins in composed if pins for text in doubts(each, pins, live_targets(each, objects))]


def _composed(override: Document, objects: Lookup) -> Desired:
    """Over no target in particular, so with nothing to protect."""
    layers = unprotected(layers_of(override, objects))
    return requested_fields(layers, any_target(layers)).desired


@dataclass(slots=True)
class OverridePreview:
    """What the operator would change for some ServiceOverrides."""

    services: list[ServiceDiff] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    waits: bool = False  # A pin is not live, and no write could change that now.


def preview_overrides(
    overrides: Sequence[Document], objects: Lookup, writes: Sequence[ServiceDiff] = ()
) -> OverridePreview:
    """`writes` are the other changes of the same run. A Service that they create has its pins from the start."""
    preview, subjects = OverridePreview(), {(namespace_of(each), subject_of(each)) for each in overrides}
    targets = {key_of(live): live for override in overrides for live in live_targets(override, objects)}
    placed = set()
    for (namespace, _), live in targets.items():
        matches = overrides_for(live, namespace, objects)
        if shown := [matched for matched in matches if (namespace, matched.input.name) in subjects]:
            _preview_service(preview, live, matches, shown)
        placed |= {(namespace, matched.input.name) for matched in shown if matched.selects}
    for plan in (each.plan for each in writes if each.plan.action == "create"):
        placed |= _preview_create(preview, plan, overrides, objects)
    for override in overrides:
        is_going = get_nested(override.body, "metadata", "deletionTimestamp")
        if (namespace_of(override), subject_of(override)) not in placed and not is_going:
            _preview_absence(preview, override, objects)
    return preview


def _preview_service(
    preview: OverridePreview, live: Service, matches: list[MatchedOverride], shown: list[MatchedOverride]
) -> None:
    result = pin(
        live,
        live,
        [matched.input if matched in shown else matched.accepted for matched in matches],
        OverrideOptions(),
    )
    warnings = list(result.withheld)
    for matched in shown:
        name = matched.input.name
        outcome, where = result.outcomes[name], f"{name}: service/{live['metadata']['name']}"
        waiting = [message for reason, message in outcome.notes if reason == WAITING]
        preview.waits |= bool(waiting)
        warnings += filter(None, [*waiting, stall_warning(live, outcome.record)])
        preview.errors += (f"{where}: {message}" for reason, message in outcome.notes if reason != WAITING)
        preview.errors += map(str, filter(None, [matched.error]))
    diff = ServiceDiff(plan_of(live, result), ", ".join(matched.input.name for matched in shown), live)
    preview.services.append(diff.with_warnings(*warnings))


def _preview_create(
    preview: OverridePreview, plan: Plan, overrides: Sequence[Document], objects: Lookup
) -> set[tuple[str, str]]:
    """Adds the pins that the new Service cannot have. Returns the overrides that select it."""
    if not (overrides and plan.intent):
        return set()
    service = plan.intent.service | {"metadata": plan.intent.service["metadata"] | {"name": plan.name}}
    theirs = [each for each in overrides if namespace_of(each) == plan.namespace and selects(each.body, service)]
    subjects = set(map(subject_of, theirs))
    preview.errors += (
        f"{each}: service/{plan.name}: {why}" for each, why in plan.intent.unheld_pins if each in subjects
    )
    preview.errors += (str(error) for each in theirs if (error := layers_or_error(each, objects)[1]))
    return {(plan.namespace, subject_of(override)) for override in theirs}


def _preview_absence(preview: OverridePreview, override: Document, objects: Lookup) -> None:
    subject, name = subject_of(override), get_nested(override.body, "spec", "target", "name") or "*"
    warning = f"{subject} waits, since the namespace has no Service {describe_target(override.body)}"
    preview.services.append(ServiceDiff(Plan("unchanged", namespace_of(override), name, warnings=(warning,)), subject))
    preview.waits = True
    try:
        layers_of(override, objects)
    except InvalidInput as error:
        preview.errors.append(str(error))
