"""The order of writes that lets one Service hand a node port or an address to another in a single run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from moorline.engine.addresses import allocations
from moorline.engine.errors import Problem
from moorline.engine.paths import Json
from moorline.engine.plan import make_plan
from moorline.engine.rules import Rules
from moorline.sources.store import Key
from moorline.sources.workload import Wanted

_PINS = ("nodePort", "healthCheckNodePort", "clusterIP", "clusterIPs")


@dataclass(frozen=True, slots=True)
class Precedence:
    """Services are given by their place in the input."""

    # Those of one wave can be written at the same time.
    waves: list[list[int]]
    # Those that claim a number which another Service of the input holds now.
    heirs: set[int]
    # Those that wait for each other, or for such a ring. The server will refuse them.
    deadlocked: list[int]

    def explain_deadlock(self, services: Sequence[Wanted]) -> str:
        names = ", ".join(f"service/{services[index].desired.name}" for index in self.deadlocked)
        return f"{names}: each claims a number that another holds; move one to a free number first, and apply twice"


def precedence(services: Sequence[Wanted], live: Mapping[Key, Json], rules: Rules) -> Precedence:
    """Who gives a number up goes before who claims it, and who takes any free number goes last."""
    claimant = {number: index for index, wanted in enumerate(services) for number in wanted.desired.pinned()}
    waits_for: dict[int, set[int]] = {index: set() for index in claimant.values()}
    for index, wanted in enumerate(services):
        if not (service := live.get(wanted.key)):
            continue
        for number in allocations(service["spec"]) if claimant else ():
            if claimant.get(number, index) != index:
                waits_for[claimant[number]].add(index)
                waits_for.setdefault(index, set())
        # A replacement lets go of its numbers for a moment.
        if rules.allow_replace and make_plan(wanted.desired, service, rules).action == "replace":
            waits_for.setdefault(index, set())
    heirs = {index for index, givers in waits_for.items() if givers}
    others = [index for index in range(len(services)) if index not in waits_for]
    waves = []
    while ready := sorted(index for index, givers in waits_for.items() if not givers):
        waves.append(ready)
        waits_for = {index: givers.difference(ready) for index, givers in waits_for.items() if givers}
    return Precedence([*waves, sorted(waits_for), others], heirs, sorted(waits_for))


def double_claims(services: Sequence[Wanted]) -> Iterator[Problem]:
    """A number that two Services pin would go to whichever write came first."""
    first_seen: dict[str | int, Wanted] = {}
    for wanted in services:
        for number in wanted.desired.pinned():
            if (first := first_seen.setdefault(number, wanted)) is not wanted:
                path, held = next(
                    (path, held)
                    for path, held in wanted.desired.values()
                    if path[0] == "spec" and path[-1] in _PINS
                    if number in (held.value if isinstance(held.value, list) else [held.value])
                )
                message = f"{number} is also pinned by service/{first.desired.name}; give each Service its own"
                yield held.problem(path, message).about(wanted.desired.name)
