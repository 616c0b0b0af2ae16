"""Overrides on the command line: checking them, and showing what the operator would make of them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from moorline.engine.compose.desired import Desired
from moorline.engine.override.apply import pin
from moorline.engine.override.managed_fields import read_records
from moorline.engine.override.model import (
    CONFLICT,
    NO_SUCH_PORT,
    OVERRULED,
    WAITING,
    OverrideOptions,
    OverrideOutcome,
)
from moorline.engine.override.requested import any_target, requested_fields, unprotected
from moorline.engine.plan.model import Plan
from moorline.engine.plan.pins import PinnedField
from moorline.engine.service.fields import TYPE, exposes_further, type_of
from moorline.engine.service.types import SERVICE, Service
from moorline.executor.overrides import OverrideReader
from moorline.manifest.documents import Document
from moorline.meta.errors import InvalidInput, Problem, as_clause
from moorline.meta.kinds import CLUSTER_SERVICE_OVERRIDE
from moorline.meta.paths import get_nested
from moorline.meta.store import Key, key_of
from moorline.resources.catalog import Catalog
from moorline.resources.lookup import Lookup, Unresolved, namespace_of, problem_at, subject_of
from moorline.resources.override.matching import (
    MatchedOverride,
    layers_of,
    layers_or_error,
    overrides_for,
    plan_of,
    target_keys,
)
from moorline.resources.override.own_pins import unseen_rules
from moorline.resources.override.selection import describe_target, mode_of, selects, target_of
from moorline.upstream.registry import stall_warning
from moorline.workflows.preview.end_state import as_written, pins_in
from moorline.workflows.preview.pin_checks import doubts
from moorline.workflows.preview.pinned_services import is_selected
from moorline.workflows.preview.reports import Report
from moorline.workflows.preview.service_diff import ServiceDiff, services_in_words


def live_targets(override: Document, objects: Lookup) -> list[Service]:
    """The Services that the operator would write for it."""
    found = (objects.stored(SERVICE, *key) for key in target_keys(override, objects))
    return [live for live in found if live and not live["metadata"].get("deletionTimestamp")]


def override_problems(override: Document, objects: Lookup) -> list[Problem]:
    """What is wrong with it as written. Also has the catalog fetch what a ServiceOverride's preview needs."""
    subject, errors = subject_of(override), []
    # A cluster's rule is not wrong for what one tenant's Service looks like. Its preview names those.
    for live in live_targets(override, objects) if namespace_of(override) else ():
        inputs = [matched.input for matched in overrides_for(live, namespace_of(override), objects)]
        errors.append(pin(live, live, inputs, OverrideOptions()).outcomes.get(subject, OverrideOutcome()).invalid)
    try:
        _composed(override, objects)
    except Unresolved:
        pass  # A profile may come later. `diff` and the status say so.
    except InvalidInput as error:
        errors.insert(0, error)
    first = next(filter(None, errors), None)
    return [replace(problem, subject=subject) for problem in first.problems] if first else []


def pins_alone(override: Document, objects: Lookup) -> Desired | None:
    """For checking its fields against the server's."""
    with suppress(InvalidInput):
        return _composed(override, objects)
    return None


def pin_doubts(overrides: Sequence[Document], objects: Lookup) -> list[str]:
    composed = ((each, pins_alone(each, objects)) for each in overrides)
    found = ((each, pins) for each, pins in composed if pins and mode_of(each.body) != "Report")
    return [
        text
        for each, pins in found
        for text in doubts(each, pins, live_targets(each, objects) if namespace_of(each) else ())
    ]


def _composed(override: Document, objects: Lookup) -> Desired:
    """Over no target in particular, so with nothing to protect."""
    layers = unprotected(layers_of(override, objects))
    return requested_fields(layers, any_target(layers)).desired


@dataclass(slots=True)
class OverridePreview:
    """What the operator would change for some overrides. Each goes by its namespace, if any, and its subject."""

    services: list[ServiceDiff] = field(default_factory=list)
    refusals: dict[Key, list[str]] = field(default_factory=dict)  # why some pins would not hold
    waits: bool = False  # A pin is not live, and no write could change that now.
    pins: dict[Key, list[PinnedField]] = field(default_factory=dict)  # those in effect afterwards, by Service
    reports: dict[Key, Report] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    absent_targets: list[str] = field(default_factory=list)
    # Overrides that would expose a Service without the port that they name, and so on numbers that nobody chose.
    exposed_by_mistake: list[Problem] = field(default_factory=list)

    @property
    def errors(self) -> list[str]:
        return [error for errors in self.refusals.values() for error in errors]

    def refuse(self, namespace: str, subject: str, error: object) -> None:
        self.refusals.setdefault((namespace, subject), []).append(as_clause(error))


def preview_overrides(
    overrides: Sequence[Document],
    objects: Catalog,
    writes: Sequence[ServiceDiff] = (),
    reader: OverrideReader | None = None,
) -> OverridePreview:
    """`writes` are the other changes of the same run, and `reader` has read the overrides for them.

    The operator finds each Service as they leave it. One that they create has its pins from the start.
    For a cluster's rule, call `read_for_rules` first.
    """
    targets: dict[Key, tuple[Service, Service, Lookup]] = {
        key_of(live): (live, live, objects) for each in overrides for live in live_targets(each, objects)
    }
    for write in writes:
        key = write.plan.namespace, write.plan.name
        known = objects if key in targets else reader.pins(key[0]).objects if reader else None
        if known and write.live and (written := as_written(write)):
            targets[key] = write.live, written, known
    sees_rules = CLUSTER_SERVICE_OVERRIDE not in objects.unread and (reader is None or reader.sees_rules)
    run = _Previewer(overrides, objects, sees_rules)
    # A rule's status lists its Services by namespace and name too.
    for key in targets if all(map(namespace_of, overrides)) else sorted(targets):
        run.add_service(*targets[key])
    for plan in (each.plan for each in writes if each.plan.action == "create"):
        run.add_create(plan, reader.pins(plan.namespace).objects if reader else None)
    return run.finish()


def _key(override: Document) -> Key:
    return namespace_of(override), subject_of(override)


class _Previewer:
    def __init__(self, overrides: Sequence[Document], objects: Lookup, sees_rules: bool) -> None:
        self._given = {_key(each): each for each in overrides}
        self._objects, self._sees_rules = objects, sees_rules
        self._layers = {key: layers_or_error(each, objects) for key, each in self._given.items()}
        self._placed: set[Key] = set()
        self._unheld: dict[tuple[Key, str], list[Key]] = {}  # the Services, by the override and what is wrong
        reporting = (each for each in overrides if mode_of(each.body) == "Report" and not _is_going(each))
        self._preview = OverridePreview(reports={_key(each): Report(each) for each in reporting})

    def add_service(self, live: Service, service: Service, objects: Lookup) -> None:
        """`service` is `live` after this run's write. Only the given overrides' problems are errors."""
        key = key_of(live)
        matches = overrides_for(service, key[0], objects)
        given = {each.input.name for each in matches if _key(each.document) in self._given}
        entered = {each.input.name for each in matches if each.selects and not selects(each.document.body, live)}
        if not (given or entered):
            return
        inputs = [each.input if _is_acted_on(each, given | entered) else each.accepted for each in matches]
        unseen = [] if self._sees_rules else unseen_rules(read_records(service), matches)
        result = pin(service, service, inputs + unseen, OverrideOptions())
        shown, warnings = [], list(result.withheld)
        for matched in matches:
            name, outcome = matched.input.name, result.outcomes[matched.input.name]
            applies = matched.selects and not outcome.is_excluded
            is_changed = matched.record.pinned != {*outcome.pinned}
            if report := self._preview.reports.get(_key(matched.document)):
                report.add(service, matches, objects, unseen)
            if name in given and applies:
                self._placed.add(_key(matched.document))
                if TYPE in outcome.pinned:
                    self._check_exposure(matched.document, (why for _, why in outcome.notes), live, result.service)
            if name in given | entered and (applies or matched.record.pins):
                warnings += self._remarks(matched, outcome, service, is_given=name in given)
                is_idle_default = matched.input.is_default and not (
                    matched.record.pins or outcome.pinned or outcome.notes
                )
                shown += [] if is_idle_default else [name]
            elif is_changed and (outcome.pinned or not applies):
                shown.append(name)
            if name not in given | entered and is_changed:
                warnings += (f"goes without a pin of {name}: {why}" for code, why in outcome.notes if code == CONFLICT)
        if shown:
            diff = ServiceDiff(plan_of(service, result), ", ".join(shown), service)
            self._preview.services.append(diff.with_warnings(*warnings))
            self._preview.pins[key] = pins_in(result)

    def _remarks(
        self, matched: MatchedOverride, outcome: OverrideOutcome, live: Service, *, is_given: bool
    ) -> Iterator[str]:
        """The warnings. Errors are noted."""
        name, override = matched.input.name, _key(matched.document)
        for reason, message in outcome.notes:
            if reason == WAITING:
                self._preview.waits |= is_given
                yield message
            elif is_given and reason != OVERRULED:
                self._unheld.setdefault((override, message), []).append(key_of(live))
            else:
                yield f"goes without a pin of {name}: {message}"
        if warning := stall_warning(live, outcome.record):
            yield warning
        if is_given and (error := outcome.invalid or (matched.error if matched.is_excess else None)):
            self._unheld.setdefault((override, as_clause(error)), []).append(key_of(live))

    def add_create(self, plan: Plan, known: Lookup | None) -> None:
        """Notes the pins that the new Service cannot have. A default that it goes without is no error."""
        if not (self._given and plan.intent):
            return
        service = plan.intent.service | {"metadata": plan.intent.service["metadata"] | {"name": plan.name}}
        for key, override in self._given.items():
            if is_selected(service, plan.namespace, override, known or self._objects):
                self._placed.add(key)
                if plan.intent.holders.get(TYPE) == key[1]:
                    self._check_exposure(
                        override, (why for by, why in plan.intent.unheld_pins if by == key[1]), None, service
                    )
                for subject, why in plan.intent.unheld_pins if mode_of(override.body) == "Enforce" else ():
                    if subject == key[1]:
                        self._unheld.setdefault((key, why), []).append((plan.namespace, plan.name))

    def _check_exposure(self, override: Document, notes: Iterable[str], live: Service | None, after: Service) -> None:
        """For an override that pins the type. Among Services that it selects by labels, some may lack a port."""
        name, pinned = target_of(override.body).name, type_of(after["spec"])
        if name and exposes_further(pinned, type_of(live["spec"]) if live else None):
            effect = f"Nothing was written, because service/{name} would have become a {pinned} all the same"
            self._preview.exposed_by_mistake += (
                problem_at(override, ("spec", "template"), f"{note}. {effect}")
                for note in notes
                if NO_SUCH_PORT in note
            )

    def finish(self) -> OverridePreview:
        preview = self._preview
        for ((namespace, subject), why), services in self._unheld.items():
            for where in [f"service/{name}" for _, name in services] if namespace else [services_in_words(services)]:
                preview.refuse(namespace, subject, f"{subject}: {where}: {why}")
        for key, override in self._given.items():
            if _is_going(override):
                continue
            if error := self._layers[key][1]:
                preview.refuse(*key, error)
                preview.reports.pop(key, None)
            if key not in self._placed and mode_of(override.body) != "Report":
                self._note_absence(override)
        return preview

    def _note_absence(self, override: Document) -> None:
        (namespace, subject), target = _key(override), describe_target(override.body)
        if not namespace:
            self._preview.notes.append(f"{subject} pins nothing for now, since there is no Service {target}")
            return
        name = get_nested(override.body, "spec", "target", "name") or "*"
        warning = f"{subject} waits, since namespace {namespace_of(override)} has no Service {target}"
        self._preview.services.append(ServiceDiff(Plan("unchanged", namespace, name, warnings=(warning,)), subject))
        self._preview.absent_targets.append(warning)
        self._preview.waits = True


def _is_acted_on(matched: MatchedOverride, shown: Collection[str]) -> bool:
    """One with `types` also lets go of a Service, once another override has changed that Service's type."""
    return matched.input.name in shown or bool(matched.input.types and not matched.fits)


def _is_going(override: Document) -> bool:
    return bool(get_nested(override.body, "metadata", "deletionTimestamp"))
