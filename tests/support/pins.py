"""Overrides for the engine's `pin`, with no operator."""

from dataclasses import replace

from moorline.engine.compose.layer import Layer
from moorline.engine.override.apply import pin
from moorline.engine.override.model import OverrideInput, OverrideOptions

IN_ADMISSION = OverrideOptions(in_admission=True)


def port(name, number, protocol="TCP", **more):
    """As the server stores it."""
    return {**({"name": name} if name else {}), "port": number, "protocol": protocol, "targetPort": number, **more}


def pins(name="a", **spec):
    return OverrideInput(name, [Layer({"spec": spec}, "template")], {})


def pinned(live, override):
    """The Service after the controller's patch, and the override with its record."""
    result = pin(live, live, [override], OverrideOptions())
    outcome = result.outcomes[override.name]
    return result.service, replace(override, record=outcome.record, pinned=outcome.pinned)


def notes(result, name="a"):
    return result.outcomes[name].notes
