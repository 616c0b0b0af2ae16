"""Proving that the API server can call the webhook, with a dry-run create that only the webhook refuses."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from moorline.engine.override.managed_fields import FIELD_MANAGER
from moorline.engine.plan.model import create_request
from moorline.engine.service.types import as_service
from moorline.executor.send import send_request
from moorline.kube.client import Client
from moorline.kube.clock import Clock
from moorline.kube.errors import ApiError
from moorline.meta.backoff import Backoff
from moorline.meta.errors import MoorlineError
from moorline.meta.labels import Requirement
from moorline.meta.paths import Json
from moorline.operator.override.webhook.configuration import (
    PROBE_LABEL,
    PROBE_WEBHOOK,
    added_namespace_terms,
    probe_label,
)

PROBE_ANSWER = "Moorline's webhook has received this probe"
PROBE_SECONDS = 60.0
# API servers take a moment to act on a new configuration, and a new pod takes longer to become an endpoint.
_TAKES_EFFECT_SECONDS, _BECOMES_ENDPOINT_SECONDS = 3.0, 20.0
_POLL = Backoff(0.01, 0.5)
_MOST_TRIED = 3


@dataclass(frozen=True, slots=True)
class WebhookProblem:
    """Why the webhook does not hold the pins."""

    message: str
    is_unreachable: bool = False  # The API server tried to call it, and failed.


_NOT_CALLED = WebhookProblem("the API server does not call the webhook, though it is configured")


@dataclass(frozen=True, slots=True)
class _Proof:
    label: str
    added_terms: tuple[Requirement, ...]
    at: float


class Reachability:
    """Probes when the configuration has changed, while there is a problem, and otherwise once a minute."""

    def __init__(self, client: Client, clock: Clock, home: str, *, in_pod: bool) -> None:
        self._client, self._clock, self._home = client, clock, home
        self._patient_until = clock.monotonic() + (_BECOMES_ENDPOINT_SECONDS if in_pod else 0)
        self.has_arrived: bool | None = None  # of the last probe, unless it failed for another reason
        self._proof: _Proof | None = None
        self._failed: str | None = None  # the label of the last probe, if that failed
        self._is_called: dict[str, bool] = {}  # by namespace, where others have added terms to the selectors

    @property
    def has_worked(self) -> bool:
        return self._proof is not None

    @property
    def excluded(self) -> set[str]:
        return {namespace for namespace, is_called in self._is_called.items() if not is_called}

    async def check(self, hooks: Sequence[Json], namespaces: Collection[str]) -> WebhookProblem | None:
        """None once the API server has called the webhook under this very configuration."""
        label, added, proof = probe_label(hooks) or "", added_namespace_terms(hooks), self._proof
        is_same = proof is not None and (proof.label, proof.added_terms) == (label, added)
        if proof and is_same and not self._failed and self._clock.monotonic() - proof.at < PROBE_SECONDS:
            return None
        doubtful = sorted(namespaces) if added else []
        # Others' terms may exclude our own namespace.
        problem = await self._await_call(label, [self._home, *doubtful[:_MOST_TRIED]])
        self._failed = label if problem else None
        is_known = problem is None or problem.is_unreachable or problem == _NOT_CALLED
        self.has_arrived = problem is None if is_known else None
        if problem is None:
            known = self._is_called if proof and proof.added_terms == added else {}
            self._is_called = {
                each: known.get(each) or await probe(self._client, each, label) != _NOT_CALLED for each in doubtful
            }
            self._proof = _Proof(label, added, self._clock.monotonic())
        return problem

    async def _await_call(self, label: str, namespaces: Sequence[str]) -> WebhookProblem | None:
        now, tries = self._clock.monotonic(), 0
        deadline = now if label == self._failed else max(now + _TAKES_EFFECT_SECONDS, self._patient_until)
        while True:
            for namespace in namespaces:
                if (problem := await probe(self._client, namespace, label)) != _NOT_CALLED:
                    break
            if problem is None or self._clock.monotonic() >= deadline:
                return problem
            await self._clock.sleep(_POLL.delay(tries))
            tries += 1


async def probe(client: Client, namespace: str, label: str) -> WebhookProblem | None:
    """None if the call arrived."""
    metadata = {"generateName": "moorline-probe-", "labels": {PROBE_LABEL: label}}
    request = create_request(namespace, "", as_service({"metadata": metadata, "spec": {"ports": [{"port": 80}]}}))
    try:
        await send_request(client, request, dry_run=True, field_manager=FIELD_MANAGER)
    except MoorlineError as error:
        message = error.message if isinstance(error, ApiError) else str(error)
        if PROBE_ANSWER in message:
            return None
        if PROBE_WEBHOOK not in message:
            return WebhookProblem(f"the dry run that checks the webhook has failed ({error})")
        cause = message.rpartition('": ')[2]
        hint = "check that no firewall or NetworkPolicy blocks the webhook's port for the control plane"
        return WebhookProblem(f"the API server cannot reach the webhook ({cause}); {hint}", is_unreachable=True)
    return _NOT_CALLED
