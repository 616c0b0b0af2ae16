"""What the overrides' webhook makes of a tool's write."""

from dataclasses import dataclass

from moorline.engine.deployer.api_server import without_empty_values
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.pins import Pinned, PinnedField, Pins
from moorline.engine.service.types import Service
from moorline.meta.paths import Json
from moorline.meta.store import key_of


@dataclass(slots=True)
class Admission:
    """`pinned` are the fields that it held in the last write, and `managed_fields` has that write's records."""

    live: Service
    pins: Pins | None
    pinned: tuple[PinnedField, ...] = ()
    managed_fields: list[Json] | None = None

    def admit(self, write: Service) -> Service:
        if self.pins is None or self.pins.without_pins(self.live, self.live) is None:
            return write
        given = without_empty_values(write)
        if not all("port" in port for port in given["spec"].get("ports", ())):
            return write  # The server refuses it.
        result = self.pins.over_update(self.live, self.live, given, lambda path: False, PlanOptions())
        return self._admitted(result or Pinned(write))

    def admit_create(self, write: Service) -> Service:
        """For a tool that deletes the Service and creates it again."""
        given, (namespace, name) = without_empty_values(write), key_of(self.live)
        result = self.pins.over_create(namespace, name, given, lambda path: False, PlanOptions()) if self.pins else None
        return self._admitted(result or Pinned(write, managed_fields=[]))

    def _admitted(self, write: Pinned) -> Service:
        self.pinned, self.managed_fields = write.fields, write.managed_fields
        return write.service
