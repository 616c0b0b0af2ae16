"""The order of writes that lets one Service hand a node port or an address to another in a single run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.planner import make_plan
from moorline.engine.service.allocations import allocations
from moorline.engine.service.fields import field_at
from moorline.engine.service.types import Allocation, Service
from moorline.meta.errors import Problem
from moorline.meta.store import Key
from moorline.resources.override.own_pins import RECORDED_PINS
from moorline.workflows.input.input_set import DeclaredService


@dataclass(slots=True)
class WriteOrder:
    """Services are given by their place in the input."""

    # Those of one wave can be written at the same time.
    waves: list[list[int]] = field(default_factory=list)
    # Those that pin a number which another Service gives up in this run.
    receivers: set[int] = field(default_factory=set)
    # Pins that no order can satisfy, in words.
    obstacles: list[str] = field(default_factory=list)


def write_order(services: Sequence[DeclaredService], live: Mapping[Key, Service], options: PlanOptions) -> WriteOrder:
    """Who gives a number up goes before who pins it, and who takes any free number goes last."""
    found = WriteOrder()
    blocked: set[int] = set()
    names = [f"service/{declared.desired.name}" for declared in services]
    pinned_by = {
        number: index for index, declared in enumerate(services) for number in declared.desired.requested_allocations()
    }
    waits_for: dict[int, set[int]] = {index: set() for index in pinned_by.values()}
    for index, declared in enumerate(services):
        if not (service := live.get(declared.key)):
            continue
        to_hand_over = [number for number in allocations(service["spec"]) if pinned_by.get(number, index) != index]
        if not (to_hand_over or options.allow_replace):
            continue
        plan = make_plan(declared.desired, service, replace(options, pins=RECORDED_PINS))
        if to_hand_over or plan.action == "replace":  # A replacement lets go of its numbers for a moment.
            waits_for.setdefault(index, set())
        retained = allocations((plan.intent.service if plan.intent else service)["spec"])
        for number in to_hand_over:
            receiver = pinned_by[number]
            waits_for[receiver].add(index)
            (blocked if number in retained else found.receivers).add(receiver)
            if number in retained and plan.action != "refused":
                found.obstacles.append(
                    f"{names[receiver]}: pins {number}, which {names[index]} keeps; pin another on one"
                )
    others = [index for index in range(len(services)) if index not in waits_for]
    while ready := {index for index, givers in waits_for.items() if not givers}:
        found.waves.append(sorted(ready))
        waits_for = {index: givers - ready for index, givers in waits_for.items() if givers}
    if ring := sorted(waits_for):
        found.obstacles.append(
            f"{', '.join(names[index] for index in ring)}: each pins a number that another holds; "
            "move one to a free number first, and apply twice"
        )
    found.waves += ring, others
    found.receivers -= blocked.union(ring)
    return found


def duplicate_allocations(services: Sequence[DeclaredService]) -> Iterator[Problem]:
    """A number that two Services pin would go to whichever write came first."""
    first_seen: dict[Allocation, DeclaredService] = {}
    for declared in services:
        for number in declared.desired.requested_allocations():
            if (first := first_seen.setdefault(number, declared)) is not declared:
                path, entry = next(
                    (path, entry)
                    for path, entry in declared.desired.values()
                    if (known := field_at(path)) and known.allocated
                    if number in (entry.value if isinstance(entry.value, list) else [entry.value])
                )
                message = f"{number} is also pinned by service/{first.desired.name}; give each Service its own"
                yield entry.problem(path, message).about(declared.desired.name)
