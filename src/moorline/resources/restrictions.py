"""What keeps an old Service's load balancer private, where its declaration and its live state differ on that."""

from collections.abc import Collection, Iterable

from moorline.engine.compose.desired import Desired
from moorline.engine.override.managed_fields import read_records
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.pins import Pins
from moorline.engine.plan.planner import make_plan
from moorline.engine.service.consequences import assess, source_ranges
from moorline.engine.service.fields import BALANCER_CLASS, RANGES, RANGES_ANNOTATION, type_of
from moorline.engine.service.record import Record, record_or_none
from moorline.engine.service.types import Service, as_service
from moorline.meta.paths import ANNOTATIONS, Path, clone, covers, format_path, get_nested, set_nested


def undeclared_restrictions(
    old: Service, successor: Desired, cede: Collection[Path], pins: Pins | None = None
) -> list[str]:
    """The paths that someone else set on the old Service, and without which its successor would let more in."""
    new, record = as_service(successor.service), record_or_none(old) or Record()
    if pins and read_records(old):  # The overrides may give the new name the same pins.
        intent = make_plan(successor, None, PlanOptions(pins=pins)).intent
        new = intent.service if intent else new
    if not type_of(old["spec"]) == type_of(new["spec"]) == "LoadBalancer":
        return []

    # A declared value that an override has been narrowing says nothing about lifting that.
    recorded = ((path, pin) for each in read_records(old).values() for path, pin in each.pins.items())
    overridden = {path for path, pin in recorded if pin.original == get_nested(new, *path)}

    def is_undeclared(path: Path) -> bool:
        is_ours = (path in successor.fields or path in record.declared) and not covers(cede, path)
        is_ours = is_ours and path not in overridden
        return not is_ours and get_nested(old, *path) not in (None, get_nested(new, *path))

    def with_old_values(paths: Iterable[Path]) -> Service:
        service = clone(new)
        for path in paths:
            set_nested(service, path, get_nested(old, *path))
        return service

    def restrict(paths: Iterable[Path]) -> bool:
        return _lets_more_in(new, than=with_old_values(paths))

    annotations = ((*ANNOTATIONS, key) for key in get_nested(old, *ANNOTATIONS) or ())
    found = list(filter(is_undeclared, (BALANCER_CLASS, RANGES, *annotations)))
    if BALANCER_CLASS in found and not record.adopted:
        new = with_old_values([BALANCER_CLASS])  # Only admission can have set it, and that will do so again.
        found.remove(BALANCER_CLASS)
    if not (found and restrict(found)):
        return []
    # Some annotations work only together.
    needed = [path for path in found if restrict([path]) or not restrict(set(found) - {path})]
    return list(map(format_path, needed or found))


def _lets_more_in(service: Service, *, than: Service) -> bool:
    # Late, since the table of providers is slow to import and most Services do not need it.
    from moorline.engine.loadbalancer.exposure import exposure_of
    from moorline.engine.loadbalancer.model import Exposure

    if exposure_of(than) is Exposure.INTERNAL and exposure_of(service) is not Exposure.INTERNAL:
        return True
    return any(risk.code == "widens-access" for risk in assess(than, service).risks)


def has_lost_source_ranges(service: Service) -> bool:
    record = record_or_none(service)
    was_restricted = record is not None and (RANGES in record.declared or RANGES_ANNOTATION in record.declared)
    return was_restricted and type_of(service["spec"]) == "LoadBalancer" and not source_ranges(service)
