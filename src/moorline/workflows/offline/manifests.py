"""One side of an offline comparison: its files, and the Services that they declare."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.validate import near_misses
from moorline.engine.plan.options import PlanOptions
from moorline.engine.service.record import APPLY
from moorline.engine.service.types import SERVICE
from moorline.manifest.documents import Document
from moorline.meta.errors import Problem
from moorline.meta.kinds import MANAGED_SERVICE, SERVICE_OVERRIDE, SERVICE_PROFILE, Kind
from moorline.meta.labels import Selector
from moorline.meta.paths import Json, get_nested
from moorline.meta.store import Key, key_of
from moorline.resources.lookup import NotFound, Unresolved, desired_of, layer_at, problem_at
from moorline.resources.override.matching import layers_of
from moorline.resources.override.selection import describe_target, kind_of
from moorline.workflows.input.evaluate import Evaluation, InputFiles
from moorline.workflows.input.files import has_manifests_in_subfolders, read_documents
from moorline.workflows.input.input_set import DeclaredService, collecting
from moorline.workflows.notice import Notice
from moorline.workflows.preview.pinned_services import apply_overrides

ResourceKey = tuple[Kind, Key]

_EMPTY = f"is empty; check the command that gives it, or give {os.devnull} if there really are no manifests"
_EMPTY_IN_FOLDER = "is empty, as a failed command would leave it; check what gives it, or delete the file"
_EMPTY_LAYER = "the layer is empty; check the command or file that gives it, or write {} for a layer that says nothing"
_NOT_IN_FILES = "--base reads only files, so add it to both sides, or diff against the cluster"


def read_manifests(paths: Sequence[str], recursive: bool) -> tuple[list[Document], list[Problem]]:
    """Only the null device stands for no manifests. Anything else that is empty may be what a failed command left."""
    documents: list[Document] = []
    problems: list[Problem] = []
    for path in paths:
        if path == os.devnull:
            continue
        read, found = read_documents([path], recursive=recursive, if_empty=_EMPTY)
        documents += read
        if read and not recursive and has_manifests_in_subfolders(path):
            message = "its subfolders have manifests that would not be compared; add -R, or name the files themselves"
            problems.append(Problem(message, source=path))
        for problem in found:
            if problem.code != "empty" or not read:
                problems.append(problem)
            elif os.path.isfile(problem.source) and not os.path.getsize(problem.source):
                problems.append(replace(problem, message=_EMPTY_IN_FOLDER))  # One with only comments is meant.
    return documents, problems


def read_layers(paths: Sequence[str], recursive: bool) -> tuple[list[Document], list[Problem]]:
    return read_documents([path for path in paths if path != os.devnull], recursive=recursive, if_empty=_EMPTY_LAYER)


def is_dump(document: Document) -> bool:
    """Whether it is a Service that was read from a cluster."""
    return SERVICE.describes(document.body) and bool(get_nested(document.body, "metadata", "uid"))


@dataclass(frozen=True, slots=True)
class Declaration:
    """One Service, as `render` gives it."""

    desired: Desired
    root: Document
    options: PlanOptions
    overrides: Sequence[Document] = ()
    # The same Service as a manifest or a dump, where a resource declares it too.
    beneath: "Declaration | None" = None

    @property
    def managed_service(self) -> Json | None:
        return self.root.body if MANAGED_SERVICE.describes(self.root.body) else None


@dataclass(slots=True)
class Manifests:
    """What one side declares."""

    evaluation: Evaluation
    services: dict[Key, Declaration] = field(default_factory=dict)
    resources: dict[ResourceKey, Document] = field(default_factory=dict)
    # The resources that refer to something which the files lack.
    unresolved: dict[ResourceKey, Problem] = field(default_factory=dict)
    idle_layers: list[Problem] = field(default_factory=list)  # A layer may be for a Service of the other side.
    notices: list[Notice] = field(default_factory=list)

    @classmethod
    def of(cls, files: InputFiles, namespace: str | None, *, is_base: bool) -> "Manifests":
        """What is wrong is left in `evaluation.problems`."""
        evaluation = Evaluation.of(files, namespace, online=False)
        evaluation.evaluate()
        if_idle = set(evaluation.input_set.cross_check([]))
        side = cls(evaluation, idle_layers=[problem for problem in evaluation.problems if problem in if_idle])
        evaluation.problems = [problem for problem in evaluation.problems if problem not in if_idle]
        for desired in evaluation.all_desired():
            evaluation.problems += (problem.about(desired.name) for problem in near_misses(desired))
        side.resources = {(kind, key_of(document.body)): document for kind, document in evaluation.resources}
        if not evaluation.problems:
            with collecting(evaluation.problems):
                side._add_services(is_base)
                side._apply_overrides()
        return side

    def _add_services(self, is_base: bool) -> None:
        for declared in self.evaluation.services:
            desired = _without_layers(declared) if is_base and is_dump(declared.root) else declared.desired
            self.services[declared.key] = Declaration(desired, declared.root, PlanOptions(APPLY))
        for preview in self.evaluation.previews:
            if preview.unresolved:
                self.unresolved[MANAGED_SERVICE, key_of(preview.resource.body)] = _offline(preview.unresolved)
            for request in preview.state.services if preview.state else ():
                key = request.desired.namespace, request.desired.name
                beneath = self.services.get(key)
                self.services[key] = Declaration(request.desired, preview.resource, request.options, beneath=beneath)

    def _apply_overrides(self) -> None:
        catalog, usable = self.evaluation.input_set.catalog, []
        for override in self.evaluation.overrides:
            try:
                layers_of(override, catalog)
                usable.append(override)
            except Unresolved as error:
                self.unresolved[kind_of(override.body), key_of(override.body)] = _offline(error)
        pinned = apply_overrides([each.desired for each in self.services.values()], usable, catalog)
        self.notices = pinned.notices
        for override in pinned.unmatched:
            problem = problem_at(override, ("spec", "target"), f"no Service {describe_target(override.body)} was found")
            self.unresolved[SERVICE_OVERRIDE, key_of(override.body)] = _offline(NotFound("TargetNotFound", problem, ""))
        for key, desired, overrides in zip(list(self.services), pinned.services, pinned.overrides, strict=True):
            if overrides:
                self.services[key] = replace(self.services[key], desired=desired, overrides=overrides)

    def profiles_of(self, resource: Document) -> list[Document]:
        names = get_nested(resource.body, "spec", "profiles") or ()
        return list(filter(None, (self.resources.get((SERVICE_PROFILE, ("", name))) for name in names)))

    def is_selected(self, key: Key, selector: Selector) -> bool:
        """Whether the Service has these labels, or one of Moorline's resources that shape it has."""
        if (declaration := self.services.get(key)) is None:
            return False
        resources = [*declaration.overrides, *([declaration.root] if declaration.managed_service else [])]
        resources += [profile for resource in resources for profile in self.profiles_of(resource)]
        return any(map(selector.matches, (declaration.desired.service, *(each.body for each in resources))))


def _without_layers(declared: DeclaredService) -> Desired:
    """A dump shows what is live. A layer over it would hide the layer's own effect."""
    return desired_of(declared.root, [layer_at(declared.root, (), declared.root.body, "manifest")])


def _offline(error: Unresolved) -> Problem:
    return (error.with_hint(_NOT_IN_FILES) if isinstance(error, NotFound) else error).problems[0]
