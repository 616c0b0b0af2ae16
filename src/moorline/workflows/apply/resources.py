"""The steps of `apply` that store Moorline's own resources, in an order that leaves no Service without its pins."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from moorline.engine.service.types import Service
from moorline.kube.client import KindNotServed
from moorline.kube.concurrency import for_each
from moorline.kube.errors import ApiError
from moorline.manifest.documents import Document
from moorline.meta.errors import InvalidInput, MoorlineError, as_clause
from moorline.meta.kinds import (
    CLUSTER_SERVICE_OVERRIDE,
    MANAGED_SERVICE,
    OVERRIDE_KINDS,
    SERVICE_OVERRIDE,
    SERVICE_PROFILE,
    Kind,
)
from moorline.meta.paths import Path
from moorline.meta.store import Key, key_of
from moorline.resources.lookup import name_of, namespace_of, subject_of
from moorline.resources.override.selection import kind_of
from moorline.resources.update import ResourcePlan, plan_resource
from moorline.workflows.apply import events
from moorline.workflows.apply.events import ObjectRef
from moorline.workflows.apply.run import Run
from moorline.workflows.diff import pin_errors, preview_after_writes
from moorline.workflows.ended_pins import keep_values, wait_for_operator
from moorline.workflows.input.needed_overrides import LackingOverrides, OverrideEdit, is_edited_by_input, may_end_pins
from moorline.workflows.installed_crds import dropped_fields, unserved_rules
from moorline.workflows.preview.overrides import pin_doubts
from moorline.workflows.prove_pins import prove_pins
from moorline.workflows.restore import lacking_namespace_labels, store_with_status


class ResourceWriter:
    def __init__(self, run: Run) -> None:
        self._run, self._session, self._evaluation = run, run.session, run.session.evaluation
        self.stored: list[ResourcePlan] = []
        self._stored_early: dict[int, ResourcePlan] = {}  # by the id of its document
        self._later: dict[int, OverrideEdit] = {}  # the same way
        self._held_back: dict[int, MoorlineError] = {}  # the same way
        self._pin_errors: Mapping[Key, Sequence[str]] = {}

    @cached_property
    def lacking(self) -> LackingOverrides:
        return LackingOverrides(self._evaluation.overrides, self._evaluation.input_set.catalog)

    async def check(self) -> None:
        """Raises InvalidInput for what the cluster could not store whole."""
        client, resources = self._session.client, self._evaluation.resources
        problems = [*await dropped_fields(client, resources), *await unserved_rules(client, resources)]
        if problems := problems + await lacking_namespace_labels(self._session):
            raise InvalidInput(problems)

    async def note_refused_pins(self) -> None:
        """The server takes any override, so a dry run also fails for what `diff` has against one."""
        if self._run.options.dry_run == "server" and self._evaluation.overrides:
            self._pin_errors = await pin_errors(self._session, adopt=self._run.options.adopt)

    async def check_targets(self) -> None:
        """Warns of pins that would not hold. Raises InvalidInput if a Service would be exposed in spite of that."""
        catalog, given = self._evaluation.input_set.catalog, self._evaluation.overrides
        edited = [each for each in given if namespace_of(each) and is_edited_by_input(each, catalog)]
        if not edited or self._run.options.dry_run == "server":
            return
        try:
            preview = await preview_after_writes(self._session, edited, adopt=self._run.options.adopt)
        except ApiError as error:
            if error.status != 403:  # Storing an override takes no right to read what a preview needs.
                raise
            return
        if preview.exposed_by_mistake:
            raise InvalidInput(preview.exposed_by_mistake)
        # `store` reports a missing profile, a create the pins that it lacks, and --fail-on every error.
        reported = {as_clause(error) for _, error in self.lacking.uncomposed}
        created = [
            f": service/{each.key[1]}: " for each in self._evaluation.services if each.key not in self._session.live
        ]
        unheld = (text for text in preview.errors if text not in reported and not any(name in text for name in created))
        for warning in (*(() if self._run.options.fail_on else unheld), *preview.absent_targets):
            self._run.warn(warning)

    async def store_overrides_first(self) -> None:
        """A Service is written with its pins, and the operator would take out those of an override that it lacks."""
        if self._run.options.dry_run != "none":
            return
        self._later = {id(edit.override): edit for edit in self._session.edits if edit.follows_operator}
        for edit in self._session.edits:
            await self._hand_over(edit)
        for edit in self._session.edits:
            if edit.is_first and not self._run.restored.keys() >= {*edit.targets}:
                await self._store_early(edit)

    async def _hand_over(self, edit: OverrideEdit) -> None:
        async def keep(handover: tuple[Service, set[Path]]) -> None:
            (service, paths), live, key = handover, self._session.live, key_of(handover[0])
            try:
                written = await keep_values(
                    self._session.client, self._run.shutdown, edit.key[1], live.get(key, service), paths
                )
                if written and key in live:
                    live[key] = written
            except ApiError as error:
                why = f"it ends a pin and service/{key[1]} could not take the value over: {error}"
                self._held_back |= dict.fromkeys(map(id, edit.files), MoorlineError(f"is not stored, since {why}"))

        await for_each(edit.handovers, keep)

    async def _store_early(self, edit: OverrideEdit) -> None:
        """`store` tries a failed one again, and reports it."""
        kinds = {id(document): kind for kind, document in self._evaluation.resources}
        for document in (each for each in edit.files if id(each) in kinds and id(each) not in self._stored_early):
            error = self._held_back.get(id(document))
            try:
                if error is None:
                    self._stored_early[id(document)] = await self._put(kinds[id(document)], document)
            except (ApiError, KindNotServed) as refused:
                error = refused
            # The operator leaves the pins of an override that does not exist. An older version takes them out.
            if error and self._evaluation.input_set.catalog.stored(
                kind_of(edit.override.body), *key_of(edit.override.body)
            ):
                self.lacking.unstored.append(
                    (edit.override, MoorlineError(f"{subject_of(document)}: {as_clause(error)}"))
                )
                return

    async def store(self) -> None:
        resources = self._evaluation.resources
        for preview in self._evaluation.previews:
            if preview.unresolved:
                self._run.warn(str(preview.unresolved))
        for doubt in pin_doubts(self._evaluation.overrides, self._evaluation.input_set.catalog):
            self._run.warn(doubt)
        for _, error in self.lacking.uncomposed if self._run.options.dry_run != "server" else ():
            self._run.warn(as_clause(error))
        with self._run.batch("resources", len(resources)):
            # In this order, the operator never sees a profile's user before it, nor makes or exposes a Service
            # without its pins.
            for turn in (SERVICE_PROFILE, CLUSTER_SERVICE_OVERRIDE, SERVICE_OVERRIDE, MANAGED_SERVICE):
                await self._store_all(turn)
            await for_each((index for index, (_, each) in enumerate(resources) if id(each) in self._later), self._store)

    async def _store_all(self, kind: Kind) -> None:
        """A pin that moves to another override is stored there first, so that no Service is without it in between."""
        catalog, failures = self._evaluation.input_set.catalog, self._run.failures
        listed = enumerate(self._evaluation.resources)
        given = {
            index: document for index, (each, document) in listed if each == kind and id(document) not in self._later
        }
        ending = {
            index: each for index, each in given.items() if kind in OVERRIDE_KINDS and may_end_pins(each, catalog)
        }
        await for_each((index for index in given if index not in ending), self._store)
        if kind == CLUSTER_SERVICE_OVERRIDE and self._run.failures > failures:
            error = MoorlineError("is not stored, since it may end a pin and another rule of the input was not stored")
            later = (each.override for each in self._later.values() if kind_of(each.override.body) == kind)
            self._held_back |= {
                id(each): error for each in (*ending.values(), *later) if id(each) not in self._stored_early
            }
        await for_each(ending, self._store)

    async def _store(self, index: int) -> None:
        kind, document = self._evaluation.resources[index]
        with self._run.continue_on_error(ref := ObjectRef(kind.name, name_of(document), namespace_of(document)), index):
            if kind == MANAGED_SERVICE:
                self._check_overrides_of(document)
            else:
                self._check_ended_pins(document)
            if edit := self._later.get(id(document)):
                await wait_for_operator(self._session.client, self._run.shutdown, edit)
            plan = self._stored_early.get(id(document)) or await self._put(kind, document)
            if kind in OVERRIDE_KINDS and self._run.options.dry_run == "server":
                if errors := self._pin_errors.get((namespace_of(document), subject_of(document))):
                    raise MoorlineError("; ".join(errors))
                await prove_pins(self._session.client, document, self._evaluation.input_set.catalog, self._run.warn)
            self.stored.append(plan)
            self._run.emit(events.ResourceStored(index, ref, plan, self._run.options.dry_run))

    def _check_ended_pins(self, document: Document) -> None:
        """A Service that was not written lacks the value that is to take an ended pin's place."""
        if error := self._held_back.get(id(document)):
            raise error
        for edit in self._session.edits:
            for write, _ in edit.ended if edit.is_last and any(each is document for each in edit.files) else ():
                if not (write.is_managed or write.key in self._run.written):
                    raise MoorlineError(
                        f"is not stored, since it ends a pin and service/{write.key[1]} was not written"
                    )

    def _check_overrides_of(self, managed: Document) -> None:
        """The operator would write its Services at once, without the pins."""
        states = (each.state for each in self._evaluation.previews if each.resource is managed)
        for request in (each for state in states if state for each in state.services):
            if refusal := self.lacking.refusal(request.desired):
                stored = self._evaluation.input_set.catalog.stored(MANAGED_SERVICE, *key_of(managed.body))
                if plan_resource(MANAGED_SERVICE, managed.body, stored).action != "unchanged":
                    raise refusal

    async def _put(self, kind: Kind, document: Document) -> ResourcePlan:
        namespace, name = namespace_of(document), name_of(document)
        stored = self._evaluation.input_set.catalog.stored(kind, namespace, name)
        self._run.shutdown.check()
        with self._run.shutdown.writing((namespace, f"{kind.name.lower()}/{name}")):
            return await store_with_status(
                self._session.client,
                kind,
                document.body,
                stored,
                self._run.options.dry_run,
                self._run.restored,
                self._run.warn,
            )
