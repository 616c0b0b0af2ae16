"""ServiceOverrides on the command line: checking them, and showing what the operator would make of them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from moorline.engine.compose import compose
from moorline.engine.desired import Desired
from moorline.engine.errors import InvalidInput, Problem
from moorline.engine.kinds import SERVICE
from moorline.engine.layer import Layer
from moorline.engine.paths import dig
from moorline.engine.pin_record import Sheet
from moorline.engine.pin_wishes import wishes_of
from moorline.engine.pins import WAITING, Terms, pin
from moorline.engine.result import Plan
from moorline.sources.documents import Document
from moorline.sources.override import (
    describe_target,
    layers_of,
    parties_to,
    plan_of,
    selects,
    stall_warning,
    target_names,
)
from moorline.sources.source import Lookup, Unresolved, name_of, namespace_of, problem_at, subject_of


def override_problems(override: Document, objects: Lookup) -> list[Problem]:
    """What is wrong with it as written. Asks for all that its preview will need."""
    namespace = namespace_of(override)
    for name in target_names(override, objects):
        if live := objects.stored(SERVICE, namespace, name):
            parties_to(live, namespace, objects)
    try:
        _composed_over_target(override, objects)
    except Unresolved:
        pass  # A profile may come later. `diff` and the status say so.
    except InvalidInput as error:
        return [replace(problem, subject=subject_of(override)) for problem in error.problems]
    return []


def pins_alone(override: Document, objects: Lookup) -> Desired | None:
    """For checking its fields against the server's."""
    with suppress(InvalidInput):
        return _composed_over_target(override, objects)
    return None


def _composed_over_target(override: Document, objects: Lookup) -> Desired:
    found = (objects.stored(SERVICE, namespace_of(override), name) for name in target_names(override, objects))
    layers = layers_of(override, objects)
    # With no target yet, a port that has neither name nor number may still match its only one.
    ports = [port for layer in layers for port in dig(layer.body, "spec", "ports") or () if port]
    stand_in = {"spec": {"ports": [{"port": 1}] if any(not (p.get("name") or p.get("port")) for p in ports) else []}}
    unnamed = [
        {"name": f"port-{i}", "port": p["port"]} for i, p in enumerate(ports) if p.get("port") and not p.get("name")
    ]
    stand_in["spec"]["ports"] += list({port["port"]: port for port in unnamed}.values())
    return wishes_of(layers, Sheet(next(filter(None, found), stand_in), {})).desired


def preview_overrides(overrides: Sequence[Document], objects: Lookup) -> tuple[list[tuple[Plan, str]], list[str]]:
    """Each target's plan with the overrides behind it, and the reasons why a pin would not take effect."""
    plans: dict[tuple[str, str], tuple[Plan, str]] = {}
    errors: list[str] = []
    for override in overrides:
        namespace, subject = namespace_of(override), subject_of(override)
        lives = [live for name in target_names(override, objects) if (live := objects.stored(SERVICE, namespace, name))]
        if not any(selects(override.body, live) for live in lives):
            name = dig(override.body, "spec", "target", "name") or ""
            warning = f"{subject} waits, since the namespace has no Service {describe_target(override.body)}"
            plans[namespace, name or subject] = Plan("unchanged", namespace, name, warnings=(warning,)), subject
        for live in lives:
            parties = parties_to(live, namespace, objects)
            pinning = pin(live, live, [party.claim for party in parties], Terms())
            if (outcome := pinning.outcomes.get(subject)) is None:
                continue
            key = namespace, live["metadata"]["name"]
            plan, others = plans.get(key) or (plan_of(live, pinning), "")
            warnings = [message for reason, message in outcome.notes if reason == WAITING]
            warnings += filter(None, [stall_warning(live, outcome.record)])
            plans[key] = replace(plan, warnings=(*plan.warnings, *warnings)), ", ".join(filter(None, (others, subject)))
            errors += (f"{subject}: service/{key[1]}: {text}" for reason, text in outcome.notes if reason != WAITING)
            failures = (outcome.invalid, *(party.error for party in parties if party.claim.name == subject))
            errors += map(str, filter(None, failures))
    return list(plans.values()), errors


def with_overrides(
    rendered: list[tuple[Desired, Document]], overrides: Sequence[Document], objects: Lookup
) -> list[tuple[Desired, Document]]:
    """Offline there is no age, so the first override of the input wins. Raises InvalidInput."""
    result = list(rendered)
    for override in reversed(overrides):
        is_target = [
            namespace_of(override) == desired.namespace and selects(override.body, desired.service)
            for desired, _ in result
        ]
        if not any(is_target):
            message = f"the input has no Service {describe_target(override.body)}; add it, or use `moorline diff`"
            raise InvalidInput([problem_at(override, ("spec", "target"), message)])
        layers = layers_of(override, objects)
        result = [
            (_laid_over(d, layers, name_of(override)) if hit else d, root)
            for (d, root), hit in zip(result, is_target, strict=True)
        ]
    return result


def _laid_over(desired: Desired, layers: list[Layer], name: str) -> Desired:
    """The values that the override leaves alone keep their origins."""
    named = [replace(layer, name=f"ServiceOverride/{name}") if layer.name == "template" else layer for layer in layers]
    laid = compose(Layer(desired.service), *named)
    for path, held in laid.fields.items():
        if not held.rank:
            laid.fields[path] = desired.fields[path]
    for port in laid.ports:
        port |= {key: desired.ports[int(held.keys[2])][key] for key, held in port.items() if not held.rank}
    return laid
