"""From `-f` and `--layer` to everything that the input declares, with every problem found before any write."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.layer import ParsedLayer
from moorline.engine.service.types import SERVICE
from moorline.manifest.documents import Document
from moorline.meta.errors import InvalidInput, MoorlineError, Problem
from moorline.meta.humanize import counted
from moorline.meta.kinds import (
    CLUSTER_SERVICE_OVERRIDE,
    MANAGED_SERVICE,
    NAMESPACE,
    SERVICE_OVERRIDE,
    SERVICE_PROFILE,
    STATEFUL_SET,
    Kind,
)
from moorline.meta.labels import Selector
from moorline.meta.paths import get_nested
from moorline.meta.store import Key
from moorline.resources.lookup import Unresolved, name_of, namespace_of
from moorline.resources.templates import profile_layer, template_layer
from moorline.upstream.expansion import ObsoleteService
from moorline.workflows.input.files import read_documents
from moorline.workflows.input.input_set import DeclaredService, InputSet, collecting
from moorline.workflows.input.write_order import duplicate_allocations
from moorline.workflows.notice import Notice, Notify

if TYPE_CHECKING:
    from moorline.resources.managed_service import DesiredState

# An empty file is often all that a failed command left, and what it should have held would be dropped.
_EMPTY_LAYER = "the layer is empty; check the command or file that gives it, or write {} for a layer that says nothing"
_LOST_OBJECTS = "As it is, the input may have lost an object"
_EMPTY_WITH_PRUNE = "is empty, so --prune could delete what it should hold; check what gives it, or leave it out"


@dataclass(slots=True)
class InputFiles:
    """The documents of `-f` and of `--layer`, and what was wrong with reading them."""

    documents: list[Document]
    layers: list[Document]
    problems: list[Problem]


def read_files(
    paths: Sequence[str], layer_paths: Sequence[str] | None, recursive: bool, *, prune: bool = False
) -> InputFiles:
    if [*paths, *(layer_paths or ())].count("-") > 1:
        raise MoorlineError("stdin can be read only once; give - to one -f or --layer")
    documents, problems = read_documents(paths, recursive=recursive, if_empty=_EMPTY_WITH_PRUNE if prune else "")
    if not documents and not problems:
        # Often the empty output of a command that failed earlier in a pipe.
        raise MoorlineError(f"the input ({', '.join(paths)}) is empty; check the command or file that gives it")
    layers, layer_problems = read_documents(layer_paths or (), recursive=recursive, if_empty=_EMPTY_LAYER)
    return InputFiles(documents, layers, problems + layer_problems)


@dataclass(slots=True)
class ManagedServicePreview:
    """What the operator would make of a ManagedService, or why that is unknown."""

    resource: Document
    state: "DesiredState | None" = None
    unresolved: Unresolved | None = None


@dataclass(slots=True)
class Evaluation:
    """What the input declares. `evaluate` fills it in, and runs again whenever the catalog has more objects."""

    input_set: InputSet
    online: bool
    services: list[DeclaredService] = field(default_factory=list)
    previews: list[ManagedServicePreview] = field(default_factory=list)
    resources: list[tuple[Kind, Document]] = field(default_factory=list)
    overrides: list[Document] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    declared: set[Key] = field(default_factory=set)  # also those that -l leaves out
    selector: Selector | None = None  # of -l
    _plain: list[DeclaredService] = field(default_factory=list)
    _pins: list[Desired] = field(default_factory=list)

    @classmethod
    def of(
        cls, files: InputFiles, namespace: str | None, default_namespace: str = "default", *, online: bool
    ) -> "Evaluation":
        input_set = InputSet(namespace or default_namespace, forced=bool(namespace), problems=files.problems)
        input_set.add_layers(files.layers)
        input_set.add(files.documents)
        for document in () if online else input_set.namespaces.values():
            input_set.catalog.add(NAMESPACE, document)
        return cls(input_set, online, resources=input_set.resources(), _plain=input_set.plain_services())

    def evaluate(self) -> None:
        input_set = self.input_set
        self.problems = list(input_set.problems)
        self.services = self._plain + input_set.derived_services(self.problems)
        self.declared = {declared.key for declared in self.services} | input_set.derived.obsolete.keys()
        self.declared |= input_set.skipped_services.keys()
        if not self.problems:
            self.problems += input_set.cross_check(self.services)
        self.problems += duplicate_allocations(self.services)
        if not self.resources:
            return
        for kind, resource in self.resources:
            # Has the catalog fetch the stored copy, to compare with.
            input_set.catalog.stored(kind, namespace_of(resource), name_of(resource))
        for declared in self.services:
            input_set.catalog.add(SERVICE, Document(declared.desired.service, declared.root.source))
        for _, profile in input_set.resources(SERVICE_PROFILE):
            with collecting(self.problems):
                self.problems += ParsedLayer(profile_layer(profile), 0).problems
        self.previews = [
            preview for resource in self._affected(MANAGED_SERVICE) if (preview := self._preview(resource))
        ]
        self.overrides = self._affected(CLUSTER_SERVICE_OVERRIDE) + self._affected(SERVICE_OVERRIDE)
        self._pins = []
        for override in self.overrides:
            # Late, since importing the override engine would take a tenth of `render`'s time.
            from moorline.workflows.preview.overrides import override_problems, pins_alone

            self.problems += override_problems(override, input_set.catalog)
            self._pins += filter(None, [pins_alone(override, input_set.catalog)])

    def _affected(self, kind: Kind) -> list[Document]:
        """The resources in the input, and those in the cluster that use one of its profiles."""
        given = [document for _, document in self.input_set.resources(kind)]
        profiles = {name_of(profile) for _, profile in self.input_set.resources(SERVICE_PROFILE)}
        if profiles and self.online:
            users = self.input_set.catalog.find(kind, None)
            given += (
                u for u in users if not u.source and profiles.intersection(get_nested(u.body, "spec", "profiles") or ())
            )
        return given

    def _preview(self, resource: Document) -> ManagedServicePreview | None:
        from moorline.resources.managed_service import desired_state  # Late, since most inputs have none.

        try:
            return ManagedServicePreview(resource, desired_state(resource, self.input_set.catalog))
        except Unresolved as error:
            self.problems += _template_problems(resource)
            return ManagedServicePreview(resource, unresolved=error)
        except InvalidInput as error:
            self.problems += error.problems
            return None

    @property
    def obsolete(self) -> list[ObsoleteService]:
        """Services whose entry in another operator's resource went, or was disabled."""
        return list(self.input_set.derived.obsolete.values())

    def all_desired(self) -> list[Desired]:
        managed = (each.desired for preview in self.previews if preview.state for each in preview.state.services)
        return [*(declared.desired for declared in self.services), *managed, *self._pins]

    def select(self, selector: Selector, notify: Notify) -> None:
        """As with kubectl, `-l` picks from the input too."""
        self.selector = selector
        before = len(self.services) + len(self.resources)
        self.services = [declared for declared in self.services if selector.matches(declared.desired.service)]
        self.resources = [entry for entry in self.resources if selector.matches(entry[1].body)]
        derived = self.input_set.derived
        derived.obsolete = {key: each for key, each in derived.obsolete.items() if selector.matches(each.service)}
        self.previews = [p for p in self.previews if not p.resource.source or selector.matches(p.resource.body)]
        self.overrides = [each for each in self.overrides if not each.source or selector.matches(each.body)]
        if before and not (self.services or self.resources):
            raise MoorlineError(f"nothing in the input has the labels {selector.text}; check -l")
        if left_out := before - len(self.services) - len(self.resources):
            notify(Notice(f"left out {counted(left_out, 'object')} without the labels {selector.text}"))

    def check(self, notify: Notify, *, must_be_whole: bool = False) -> None:
        """Report on the input, and raise InvalidInput if anything is wrong with it.

        With `must_be_whole`, a sign of a lost object is an error. That is for runs that delete, or that clear a change.
        """
        for warning in (*self.input_set.warnings, *self.input_set.derived.warnings):
            if warning.code == "objects-lost" and (must_be_whole or self.obsolete):
                self.problems.append(replace(warning, message=f"{warning.message}. {_LOST_OBJECTS}"))
            else:
                notify(Notice(str(warning), is_warning=True))
        if self.problems:
            raise InvalidInput(sorted(self.problems, key=lambda problem: (problem.source, problem.line or 0)))
        # A StatefulSet is read for `perOrdinal`, but never written, and its author must not think that it was.
        only_read = Counter(kind.name for kind, _ in self.input_set.documents if kind == STATEFUL_SET)
        if others := self.input_set.skipped + only_read:
            kinds = ", ".join(f"{number} {kind}" for kind, number in sorted(others.items()))
            notify(Notice(f"skipped {counted(others.total(), 'object')} of other kinds: {kinds}"))
        for (namespace, name), maker in self.input_set.skipped_services.items():
            notify(Notice(f"skipped service/{name} in namespace {namespace}, which {maker} makes"))
        if not (self.services or self.resources or self.input_set.derived.disabled or self.obsolete):
            notify(Notice("the input declares no Service"))

    @property
    def rules(self) -> list[Document]:
        """The ClusterServiceOverrides among `overrides`."""
        return [each for each in self.overrides if not namespace_of(each)]

    def spans_namespaces(self) -> bool:
        if self.rules:
            return True
        namespaces = {declared.desired.namespace for declared in self.services}
        return len(namespaces | {namespace_of(preview.resource) for preview in self.previews}) > 1


def _template_problems(resource: Document) -> list[Problem]:
    """What is wrong with a template by itself, while the layers under it are missing."""
    problems: list[Problem] = []
    with collecting(problems):
        problems += ParsedLayer(template_layer(resource), 0).problems
    return problems
