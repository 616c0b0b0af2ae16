"""The ServiceOverrides on a Service that Moorline itself writes.

Most Services have none, so the override engine is imported late.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from moorline.engine.override.managed_fields import read_records
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.pins import EVERY_PATH, Declares, Pinned, PinnedField
from moorline.engine.service.fields import EXTERNAL_IPS
from moorline.engine.service.types import Service
from moorline.meta.errors import MoorlineError
from moorline.meta.kinds import SERVICE_OVERRIDE
from moorline.meta.objects import condition, is_stored_copy
from moorline.meta.paths import Path, format_path, get_nested
from moorline.meta.store import key_of
from moorline.resources import indexes
from moorline.resources.lookup import Lookup

if TYPE_CHECKING:
    from moorline.engine.override.model import OverrideInput
    from moorline.resources.service_override import MatchedOverride


@dataclass(frozen=True, slots=True)
class OwnPins:
    """The planner's `Pins`. Without `objects`, the pins are those that the Service has on record."""

    objects: Lookup | None = None
    # False where `objects` may lack some of the cluster's overrides, so that a missing one need not be gone.
    is_complete: bool = True
    # The operator may set externalIPs or not, and knows which. The command line cannot know.
    is_operator: bool = False
    # The declaration was read from a cluster, so a pinned value in it is not the writer's own.
    is_copy: bool = False

    def without_pins(self, live: Service, origin: Service) -> Service | None:
        if not (records := read_records(live)):
            return None
        from moorline.engine.override.own_write import without_pins

        return without_pins(origin, records)

    def over_update(
        self, live: Service, origin: Service, given: Service, declares: Declares, options: PlanOptions
    ) -> Pinned | None:
        if not (records := read_records(live)):
            return None
        from moorline.engine.override.model import OverrideOptions
        from moorline.engine.override.own_write import pin_own_write
        from moorline.engine.override.owner_write import recorded_inputs
        from moorline.resources.service_override import inputs_for_update, overrides_for

        inputs, (namespace, name) = recorded_inputs(records), key_of(live)
        if self.objects and self.is_complete:
            with suppress(MoorlineError):  # The operator may be unable to watch a kind.
                matches = overrides_for(_named(given, name), namespace, self.objects, known=records)
                if not matches:
                    return None
                inputs = (
                    [each.in_effect for each in matches] if options.refused_pins else inputs_for_update(matches, live)
                )
        allowed = OverrideOptions(options.allow_external_ips)
        return pin_own_write(given, live, origin, inputs, declares, allowed, is_copy=self.is_copy)

    def over_create(
        self, namespace: str, name: str, given: Service, declares: Declares, options: PlanOptions
    ) -> Pinned | None:
        if EVERY_PATH in options.refused_pins or not (matches := self.selecting(namespace, name, given)):
            return None
        from moorline.engine.override.model import OverrideOptions
        from moorline.engine.override.own_write import pin_own_write

        inputs = [self._for_create(matched, options.refused_pins) for matched in matches]
        allowed = OverrideOptions(options.allow_external_ips, unavailable=options.unavailable | options.taken_pins)
        return pin_own_write(given, None, None, inputs, declares, allowed)

    def selecting(self, namespace: str, name: str, service: Service) -> "list[MatchedOverride]":
        """The overrides that select a Service which is about to be created."""
        objects, values = self.objects, (indexes.targets(name), indexes.ANY_TARGET)
        with suppress(MoorlineError):
            if objects and any(objects.by_index(SERVICE_OVERRIDE, namespace, value) for value in values):
                from moorline.resources.service_override import overrides_for

                matches = overrides_for(_named(service, name), namespace, objects)
                return [matched for matched in matches if matched.selects]
        return []

    def _for_create(self, matched: "MatchedOverride", refused: tuple[Path, ...]) -> "OverrideInput":
        """Its latest pins, unless they are known to fail: the last good ones may not be in its status yet."""
        document = matched.document
        is_stored = document.body.get("spec") == matched.resource.get("spec")
        is_rejected = is_stored and stalled_for(matched.resource, "Rejected") is not None
        has_external_ips = any(get_nested(layer.body, *EXTERNAL_IPS) for layer in matched.input.layers or ())
        is_unvetted = has_external_ips and not self.is_operator and not document.source
        last_good = matched.last_good
        has_fallback = last_good.layers and last_good.fingerprint != matched.fingerprint
        if matched.error or is_unvetted or (has_fallback and (is_rejected or refused)):
            return last_good
        # With no fingerprint, the record does not claim that the server has accepted these layers.
        return replace(matched.input, skipped_paths=refused, fingerprint="") if refused else matched.input


RECORDED_PINS = OwnPins()


def library_pins(desired: object) -> OwnPins:
    """The library reads no overrides."""
    return OwnPins(is_copy=isinstance(desired, Mapping) and is_stored_copy(desired))


def _named(service: Service, name: str) -> Service:
    return service | {"metadata": service.get("metadata", {}) | {"name": name}}


def stalled_for(resource: Mapping[str, Any] | None, *reasons: str) -> str | None:
    """The operator's message, if it has given one of these verdicts on the resource's present spec."""
    is_current = get_nested(resource, "status", "observedGeneration") == get_nested(resource, "metadata", "generation")
    stalled = condition(resource or {}, "Stalled")
    return stalled.get("message", "") if is_current and stalled.get("reason") in reasons else None


def pinned_paths(service: Service) -> set[Path]:
    return {path for record in read_records(service).values() for path in record.pinned}


def recorded_fields(service: Service) -> list[PinnedField]:
    return [
        PinnedField(format_path(path), pin.applied[0], name)
        for name, record in read_records(service).items()
        for path, pin in record.pins.items()
        if path in record.pinned or pin.implied
    ]
