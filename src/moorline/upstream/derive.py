"""Running a source on one resource, and telling whose a live Service is."""

from dataclasses import dataclass, field

from moorline.engine.compose.desired import Desired
from moorline.engine.plan.model import Plan
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.ownership import owner_markers
from moorline.engine.plan.planner import make_plan
from moorline.engine.service.record import NOBODY, managing_resource, record_or_none
from moorline.engine.service.types import Service
from moorline.manifest.documents import Document
from moorline.meta.errors import InvalidInput, Problem
from moorline.meta.paths import OWNERS
from moorline.resources.lookup import Lookup, problem_at
from moorline.resources.override.own_pins import RECORDED_PINS
from moorline.upstream.source import Declaration, Removal, Source


@dataclass(slots=True)
class Derived:
    """What one upstream resource declares."""

    services: list[Declaration] = field(default_factory=list)
    removals: list[Removal] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


def derive(source: Source, root: Document, objects: Lookup) -> Derived:
    """Raises InvalidInput, or its kind Unresolved."""
    derived, names = Derived(), set()
    for item in source.declare(root, objects):
        if isinstance(item, Problem):
            derived.warnings.append(item)
        elif isinstance(item, Removal):
            derived.removals.append(item)
        elif item.name in names:
            message = f"two of its entries give Service {item.name}; rename or remove one"
            raise InvalidInput([problem_at(root, ("spec",), message)])
        else:
            names.add(item.name)
            derived.services.append(item)
    return derived


def is_upstreams(service: Service | None) -> bool:
    """Whether another operator made it, and Moorline has not been told to take it over."""
    return service is not None and record_or_none(service) is None and bool(owner_markers(service))


def operators_plan(desired: Desired, live: Service, server: tuple[int, int] | None) -> Plan:
    """What `--manage` has yet to do to a Service that it manages. The owner reference is its own affair."""
    options = PlanOptions(managing_resource(live) or NOBODY, cede=(OWNERS,), server=server, pins=RECORDED_PINS)
    return make_plan(desired, live, options)
