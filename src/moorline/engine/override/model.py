"""What goes into laying overrides over a Service, and what comes out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.layer import Layer
from moorline.engine.override.record import Pins
from moorline.engine.service.types import Allocation, Service, ServiceSpec
from moorline.meta.errors import InvalidInput
from moorline.meta.kinds import CLUSTER_SERVICE_OVERRIDE
from moorline.meta.paths import Path

CONFLICT = "Conflict"
NOT_APPLICABLE = "NotApplicable"
OVERRULED = "Overruled"  # A default that gives way to another override. That is no error.
NO_SUCH_PORT = "matches no port of the Service"  # in the note of PortNotFound
WAITING = "WaitingForCreation"
_CLUSTER_PREFIX = f"{CLUSTER_SERVICE_OVERRIDE.name}/"


@dataclass(frozen=True, slots=True)
class OverrideInput:
    """One override. With `layers` None its last good pins stay, and with () it removes all of its pins."""

    name: str
    layers: Sequence[Layer] | None
    record: Pins
    pinned: Collection[Path] = ()  # the paths of the record that the server has taken as pins
    pending_layers: Sequence[Layer] = ()  # beside the last good pins: what these want is not given back meanwhile
    # The write also gets those of the pending pins that keep a stored value, or fill a gap in ranges or annotations.
    brings_pending: bool = False
    skipped_paths: tuple[Path, ...] = ()  # where it gives way, so that the Service stays valid
    repairs: bool = True  # whether a recorded pin that has lapsed is put back
    fingerprint: str = ""  # of `layers`
    is_default: bool = False  # It sets only what the owner leaves unset.
    types: frozenset[str] = frozenset()  # if any, it applies only to a Service of one of these

    @property
    def is_cluster(self) -> bool:
        return self.name.startswith(_CLUSTER_PREFIX)

    @property
    def is_enforced_rule(self) -> bool:
        return self.is_cluster and not self.is_default

    @property
    def rank(self) -> int:
        """The lowest wins: cluster Enforce, namespaced Enforce, namespaced Default, cluster Default."""
        return 2 + self.is_cluster if self.is_default else 1 - self.is_cluster


@dataclass(frozen=True, slots=True)
class OverrideOptions:
    allow_external_ips: bool = True
    # The write is its owner's, and must not fail because of us: claim nothing that could be refused.
    in_admission: bool = False
    unavailable: frozenset[Allocation] = frozenset()
    previous_spec: ServiceSpec | None = None  # a spec whose allocations to claim again
    # The write brings its pins and their record: from a backup, from `apply`, or from an earlier call of the webhook.
    is_pinned_already: bool = False


@dataclass(slots=True)
class OverrideOutcome:
    """For one override: its record once the write is done, and why some of it is not in effect."""

    record: Pins = field(default_factory=dict)
    pinned: list[Path] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)  # reason, message
    invalid: InvalidInput | None = None
    desired: Desired | None = None
    is_excluded: bool = False  # The Service has none of its types.
    is_partial: bool = False  # Some of its pins would make no valid Service, or have no effect on this one.
    left_to_owner: list[Path] = field(default_factory=list)  # the defaults for which the owner has a value


@dataclass(slots=True)
class OverrideResult:
    """The Service with the overrides applied, and each override's outcome by name."""

    service: Service
    outcomes: dict[str, OverrideOutcome]
    owner_values: dict[Path, Any] = field(default_factory=dict)  # what the owner's write has on pinned paths
    withheld: list[str] = field(default_factory=list)  # why an owner's value was not put back
