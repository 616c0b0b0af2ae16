"""The library's `plan`. It is here, above the engine, since it respects the pins that a Service has on record."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.merge import compose
from moorline.engine.plan.model import Plan
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.planner import ceded_paths, make_plan
from moorline.engine.service.types import as_service
from moorline.resources.override.own_pins import held_pin_warnings, library_pins


def plan(
    desired: Desired | Mapping[str, Any],
    live: Mapping[str, Any] | None,
    *,
    allow_replace: bool = False,
    adopt: bool = False,
    cede: Sequence[str] = (),
) -> Plan:
    """Plan the way from `live`, the Service as the API server's JSON or None, to `desired`."""
    composed = desired if isinstance(desired, Desired) else compose(desired)
    options = PlanOptions(allow_replace=allow_replace, adopt=adopt, cede=ceded_paths(cede), pins=library_pins(desired))
    made = make_plan(composed, None if live is None else as_service(dict(live)), options)
    return replace(made, warnings=(*made.warnings, *held_pin_warnings(made)))
