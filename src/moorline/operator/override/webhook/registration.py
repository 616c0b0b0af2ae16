"""Keeping the webhook configuration as the overrides need it, and knowing whether the API server acts on it."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import NoReturn

from moorline.engine.override.outage import ALL_TYPES, critical_types
from moorline.meta.backoff import Backoff
from moorline.meta.errors import MoorlineError
from moorline.meta.kinds import NAMESPACE, OVERRIDE_KINDS
from moorline.meta.labels import Requirement, meets
from moorline.meta.paths import LABELS, Json, KubeObject, get_nested
from moorline.meta.store import Key, key_of
from moorline.operator.common.context import Context
from moorline.operator.override.webhook import configuration
from moorline.operator.override.webhook.configuration_writer import ConfigurationWriter
from moorline.operator.override.webhook.interception import (
    Interception,
    Scopes,
    interception_of,
    refused_types,
    scopes_of,
)
from moorline.operator.override.webhook.reachability import PROBE_SECONDS, Reachability, WebhookProblem
from moorline.operator.runtime.logs import data
from moorline.operator.runtime.options import WebhookOptions
from moorline.resources.lookup import Lookup
from moorline.resources.override.matching import FINALIZER, record_in
from moorline.resources.override.selection import mode_of

log = logging.getLogger(__name__)

_RETRY_SECONDS = 2.0
# Each write makes every API server compile the conditions again, so changes in between are gathered.
_BETWEEN_WRITES = 0.2
_PROMPT_REWRITES, _REWRITE_BACKOFF, _UNRELATED_AFTER = 3, Backoff(1.0, 60.0), 120.0
_EXCLUDED = WebhookProblem("another controller has excluded this namespace from the webhook configuration")


class WebhookRegistrar:
    """`on_change` gets the overrides for which something has changed: their interception, or a problem."""

    def __init__(
        self,
        context: Context,
        options: WebhookOptions,
        is_leader: Callable[[], bool],
        on_change: Callable[[Iterable[Key]], None],
    ) -> None:
        self.problem: WebhookProblem | None = None
        self.writer = ConfigurationWriter(context, options, self.invalidate)
        self._context, self._options, self._is_leader, self._on_change = context, options, is_leader, on_change
        self._clock, self._stale = context.clock, asyncio.Event()
        self._declared: dict[Key, frozenset[str] | None] = {}  # the critical types, as the controller last gave them
        self._settled: dict[Key, Interception] = {}  # in effect, or `problem` says why not
        self._waiting: set[Key] = set()  # those that were told that their interception is not in effect yet
        self._scopes: Scopes = {}
        self._added_terms: tuple[Requirement, ...] = ()
        self._reachability = Reachability(
            context.non_leader_client, context.clock, context.home, in_pod=bool(options.service)
        )
        self._rewrites: tuple[object, int, float] = (None, 0, 0.0)  # what was written, how often in a row, and when
        for kind in OVERRIDE_KINDS:
            context.caches.listen(kind, self._on_override_change)
        context.metrics.webhook_problem.set_function(lambda: self.problem is not None)

    @property
    def is_reached(self) -> bool | None:
        """Whether the last probe arrived. None where none is sent: on a standby, or with no override."""
        if not (self._settled and self._is_leader()):
            return None
        # No call can arrive once the configuration has been deleted or emptied.
        return self._reachability.has_arrived if self.writer.hooks else False

    def invalidate(self) -> None:
        self._stale.set()

    def forget_all(self) -> None:
        """Another leader may have been at work."""
        self._declared, self._settled = {}, {}
        self.invalidate()

    def _on_override_change(self, old: Json | None, new: Json | None) -> None:
        if old and not (new and self._is_ours(new)):
            self._declared.pop(key_of(old), None)
            self._settled.pop(key_of(old), None)
            self.invalidate()

    def _is_ours(self, override: KubeObject) -> bool:
        """An override in mode Report needs the webhook only while it has pins to take out."""
        only_reports = mode_of(override) == "Report" and FINALIZER not in override["metadata"].get("finalizers", ())
        return self._context.options.reconciles(override) and not only_reports

    @property
    def _is_synced(self) -> bool:
        return all(self._context.caches.informer(kind).synced for kind in OVERRIDE_KINDS)

    def critical_types(self, override: KubeObject) -> frozenset[str]:
        """As last declared. Until then, as its status has them, so that a new leader changes nothing."""
        if (declared := self._declared.get(key_of(override))) is not None:
            return declared
        entries = get_nested(override, "status", "targets") or ()
        stored = ALL_TYPES.intersection(get_nested(override, "status", "refuseDuringOutage") or ())
        return stored | critical_types(path for entry in entries for path in record_in(entry).pins)

    def declare(self, override: KubeObject, types: frozenset[str] | None) -> bool:
        """Whether the API server acts on it already, or it is known why not. If neither, `on_change` will follow.

        None says that the override needs no write intercepted any more.
        """
        if not self._is_ours(override):
            return True
        self._declared[key_of(override)] = types
        if not (is_settled := self._settled.get(key_of(override)) == self._interception(override)):
            self._waiting.add(key_of(override))
            self.invalidate()
        return is_settled

    def refused_types(self, override: Key) -> frozenset[str]:
        is_excluded = override[0] in self._reachability.excluded
        if is_excluded or override not in self._settled or not configuration.intercepts_writes(self.writer.hooks):
            return frozenset()
        return refused_types(self._scopes, override[0], self._settled[override])

    def problem_for(self, override: KubeObject) -> WebhookProblem | None:
        return self.problem or (_EXCLUDED if key_of(override)[0] in self._reachability.excluded else None)

    def excluded_among(self, rule: KubeObject, services: Iterable[Key], objects: Lookup) -> list[str]:
        """The namespaces of a cluster rule's Services that others have taken out of the webhooks' selectors."""
        if key_of(rule)[0] or not (added := configuration.added_namespace_terms(self.writer.hooks)):
            return []
        namespaces = (objects.stored(NAMESPACE, "", name) for name in sorted({key[0] for key in services}))
        return [key_of(each)[1] for each in namespaces if each and not meets(get_nested(each, *LABELS) or {}, added)]

    def _interception(self, override: KubeObject) -> Interception:
        if self._declared.get(key_of(override), ()) is None:
            return Interception()
        by_policy: dict[str, frozenset[str]] = {"Fail": ALL_TYPES, "Ignore": frozenset()}
        types = by_policy.get(self._options.failure_policy)
        return interception_of(override, self.critical_types(override) if types is None else types)

    async def run(self) -> NoReturn:
        while True:
            with suppress(TimeoutError):
                is_waiting = self.problem or not self._is_synced
                async with asyncio.timeout(_RETRY_SECONDS if is_waiting else PROBE_SECONDS):
                    await self._stale.wait()
            self._stale.clear()
            await self._sync()

    async def _sync(self) -> None:
        wanted = None
        if self._is_leader() and self._is_synced:
            overrides = (each for kind in OVERRIDE_KINDS for each in self._context.caches.objects(kind).values())
            wanted = {key_of(each): self._interception(each) for each in overrides if self._is_ours(each)}
        excluded, has_written = self._reachability.excluded, False
        earlier = {key: (each, self.refused_types(key)) for key, each in self._settled.items()}
        try:
            if wanted is None:
                has_written, problem = await self.writer.write(None), None
            else:
                has_written, problem = await self._write(wanted)
        except MoorlineError as error:
            problem = WebhookProblem(
                f"the webhook configuration {self._options.configuration} cannot be written: {error}"
            )
            with suppress(MoorlineError):
                await self.writer.write(None)  # Certificates must rotate whatever is wrong with the webhooks.
            # For the metric: the stored webhooks may have stopped working too. The problem is reported first.
            if wanted and self.problem and configuration.intercepts_writes(self.writer.hooks):
                await self._check(wanted)
        # Addresses in the message change with each try, and that is no news.
        is_news = _kind_of(problem) != _kind_of(self.problem)
        if is_news:
            self.problem = problem
            if problem:
                log.warning("webhook not in effect", extra=data(why=problem.message))
            else:
                log.info("webhook in effect")
        self._settled = wanted or {}
        added, self._added_terms = self._added_terms, configuration.added_namespace_terms(self.writer.hooks)
        is_news = is_news or excluded != self._reachability.excluded or added != self._added_terms
        waiting, self._waiting = self._waiting, set()
        now = {key: (each, self.refused_types(key)) for key, each in self._settled.items()}
        self._on_change([key for key in now if is_news or key in waiting or earlier.get(key) != now[key]])
        if has_written:
            await self._clock.sleep(self._pause_after_write())

    async def _write(self, wanted: dict[Key, Interception]) -> tuple[bool, WebhookProblem | None]:
        """Until a probe has arrived, no owner's write is made to depend on the webhook."""
        self._scopes = scopes_of(wanted)
        own_service = self._options.service
        hooks = partial(configuration.webhooks, wanted, self._scopes, self._context.home, own_service)
        if wanted and not (self._reachability.has_worked or configuration.intercepts_writes(self.writer.hooks)):
            has_written = await self.writer.write(partial(hooks, only_probe=True))
            if problem := await self._check(wanted):
                return has_written, problem  # A second probe could arrive, and say that all is in effect.
        has_written = await self.writer.write(partial(hooks, only_probe=False))
        return has_written, await self._check(wanted) if wanted else None

    async def _check(self, wanted: dict[Key, Interception]) -> WebhookProblem | None:
        return await self._reachability.check(self.writer.hooks, {namespace for namespace, _ in wanted if namespace})

    def _pause_after_write(self) -> float:
        """Longer and longer while the same has to be written again and again."""
        written = configuration.probe_label(self.writer.hooks), self.writer.certificates
        (last, count, at), now = self._rewrites, self._clock.monotonic()
        count = count + 1 if written == last and now - at < _UNRELATED_AFTER else 0
        self._rewrites = written, count, now
        if count < _PROMPT_REWRITES:
            return _BETWEEN_WRITES
        if count == _PROMPT_REWRITES:
            why = "something keeps undoing what Moorline writes there, so it is put back less often now"
            log.warning("webhook configuration contested", extra=data(name=self._options.configuration, why=why))
        return _REWRITE_BACKOFF.delay(count - _PROMPT_REWRITES)


def _kind_of(problem: WebhookProblem | None) -> str | None:
    return problem.message.partition("(")[0] if problem else None
