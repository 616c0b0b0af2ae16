"""What a controller is, and what it is given."""

from dataclasses import dataclass
from typing import Protocol

from moorline.engine.kinds import Kind
from moorline.engine.paths import Json
from moorline.kube.client import Client
from moorline.operator.caches import Caches, View
from moorline.operator.events import Events
from moorline.operator.keeper import Keeper
from moorline.operator.metrics import Metrics
from moorline.operator.reporter import Reporter
from moorline.operator.settings import Settings
from moorline.operator.status import Verdict


@dataclass(frozen=True, slots=True)
class Context:
    client: Client
    settings: Settings
    caches: Caches
    events: Events
    metrics: Metrics
    keeper: Keeper
    reporter: Reporter


class Controller(Protocol):
    @property
    def kind(self) -> Kind: ...

    async def reconcile(self, resource: Json, view: View) -> Verdict | None:
        """Bring the cluster to what `resource` asks for, from whatever state it is in.

        It runs when the resource, or anything that the last pass read through `view`, has changed. A
        MoorlineError that escapes is retried with backoff. Cached objects must not be modified.
        """
