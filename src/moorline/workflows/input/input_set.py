"""A command's input documents, sorted by kind and turned into desired Services."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.layer import Layer
from moorline.engine.service.types import SERVICE
from moorline.manifest.documents import Document
from moorline.meta import validation
from moorline.meta.errors import InvalidInput, Problem
from moorline.meta.kinds import (
    CLUSTER_SERVICE_OVERRIDE,
    GATEWAY,
    GROUP,
    MANAGED_SERVICE,
    NAMESPACE,
    SERVICE_PROFILE,
    STATEFUL_SET,
    Kind,
)
from moorline.meta.paths import LABELS, get_nested
from moorline.meta.store import Key, key_of
from moorline.resources.catalog import Catalog
from moorline.resources.lookup import desired_of, layer_at, name_of, namespace_of, problem_at
from moorline.resources.schemas import SPECS, schema_problems
from moorline.resources.templates import profile_layer
from moorline.upstream.expansion import Expansion
from moorline.workflows.input.dump import made_by, operators_record, without_replacement

_OWN_KINDS: tuple[Kind, ...] = (SERVICE, *SPECS, STATEFUL_SET)


@dataclass(frozen=True, slots=True)
class DeclaredService:
    """A Service that the command itself writes, and the document that declares it."""

    desired: Desired
    root: Document

    @property
    def key(self) -> Key:
        return self.desired.namespace, self.desired.name

    @property
    def is_derived(self) -> bool:
        return not SERVICE.describes(self.root.body)


@dataclass(slots=True)
class InputSet:
    """The documents of one command. `namespace` is for those that name none; `forced` says that -n gave it."""

    namespace: str
    forced: bool = False
    catalog: Catalog = field(default_factory=Catalog)
    documents: list[tuple[Kind, Document]] = field(default_factory=list)
    layers: list[Layer] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    skipped_services: dict[Key, str] = field(default_factory=dict)  # of a dump, each with what makes it
    skipped_documents: list[Document] = field(default_factory=list)
    namespaces: dict[str, Document] = field(default_factory=dict)  # for their labels. They are never written.
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    derived: Expansion = field(default_factory=Expansion)
    _defaulted: set[int] = field(default_factory=set)
    _if_read: dict[int, Problem] = field(default_factory=dict)  # no problem in another controller's Gateway

    def resources(self, *kinds: Kind) -> list[tuple[Kind, Document]]:
        """Moorline's own resources, which `apply` stores for the operator."""
        return [(kind, document) for kind, document in self.documents if kind in (kinds or SPECS)]

    def states_namespace(self, document: Document) -> bool:
        return self.forced or id(document) not in self._defaulted

    def add(self, documents: Iterable[Document]) -> None:
        first_seen: dict[tuple[Kind, str, str], Document] = {}
        for document in documents:
            kind = self._kind_of(document)
            # An object of a skipped kind can have swallowed the Service before it.
            self.warnings += (each for each in document.warnings if kind or each.code == "objects-lost")
            if kind is None:
                continue
            if not self._place(kind, document):
                continue
            first = first_seen.setdefault((kind, namespace_of(document), name_of(document)), document)
            if kind == SERVICE and (maker := made_by(document.body)):
                self.skipped_services[key_of(document.body)] = maker
            elif first is not document:
                self._report(document, (), f"is also declared at {first.source}:{first.line}; keep one, or use --layer")
            elif kind in SPECS and (found := schema_problems(kind, document)):
                self.problems += found
            else:
                document.position = len(self.documents)
                self.documents.append((kind, document))
                if kind != SERVICE:
                    self.catalog.add(kind, document)
        self._add_namespaces()

    def _add_namespaces(self) -> None:
        """Only a cluster's rule reads them. Without one in the input, they are skipped like any other kind."""
        has_rule = bool(self.resources(CLUSTER_SERVICE_OVERRIDE))
        for document in filter(lambda each: NAMESPACE.describes(each.body), self.skipped_documents):
            name, labels = get_nested(document.body, "metadata", "name"), get_nested(document.body, *LABELS) or {}
            if error := _namespace_error(name, labels):
                self.problems += [problem_at(document, *error)] * has_rule
                continue
            # kubectl would apply each copy in turn, so the last one counts.
            body = {"apiVersion": "v1", "kind": NAMESPACE.name, "metadata": {"name": name, "labels": labels}}
            self.namespaces[name] = replace(document, body=body)
        if has_rule:
            del self.skipped[NAMESPACE.name]

    def add_layers(self, documents: Iterable[Document]) -> None:
        for document in documents:
            self.warnings += document.warnings
            body = dict(document.body)
            protect = body.pop("protect", None) or []
            with collecting(self.problems):
                if SERVICE_PROFILE.describes(body):
                    if found := schema_problems(SERVICE_PROFILE, document):
                        raise InvalidInput(found)
                    self.layers.append(profile_layer(document))
                elif error := validation.list_of(validation.text)(protect):
                    raise InvalidInput([Problem(error, "protect", document.source, document.line_of(("protect",)))])
                else:
                    name = "layer " + document.source.replace("\\", "/").rpartition("/")[2]
                    self.layers.append(layer_at(document, (), body, name, protect))

    def _report(self, document: Document, keys: tuple[str, ...], message: str) -> None:
        problem = problem_at(document, keys, message)
        if not name_of(document) or not document.body.get("kind"):
            problem = replace(problem, subject="")
        self.problems.append(problem.about(name_of(document)) if SERVICE.describes(document.body) else problem)

    def _kind_of(self, document: Document) -> Kind | None:
        name, api_version = document.body.get("kind"), document.body.get("apiVersion")
        for key, value in (("kind", name), ("apiVersion", api_version)):
            if not isinstance(value, str) or not value:
                hint = "a Service starts with `apiVersion: v1` and `kind: Service`, and a partial one is a --layer"
                self._report(document, (key,), f"is missing; {hint}")
                return None
        assert isinstance(name, str) and isinstance(api_version, str)
        if (api_version, name) == ("v1", "Status") and document.body.get("status") != "Success":
            error = (
                f"is an error from an API server ({validation.show(document.body.get('message'))}), and not a manifest"
            )
            self.problems.append(
                Problem(f"{error}; run the command that gave it again", "", document.source, document.line)
            )
            return None
        if kind := _among(_OWN_KINDS, document) or _among(_upstream_kinds(), document):
            return kind
        # Skipping a mistyped Service would be a false success.
        group = api_version.rpartition("/")[0]
        suspects = (
            [SERVICE, *SPECS]
            if "." not in group
            else list(SPECS)
            if group.startswith("moorline.") or validation.nearest(group, [GROUP])
            else []
        )
        meant = validation.nearest(unicodedata.normalize("NFKC", name).strip(), [kind.name for kind in suspects])
        if meant or group == GROUP:
            spellings = [
                f"`apiVersion: {k.api_version()}` and `kind: {k.name}`" for k in suspects if meant in (None, k.name)
            ]
            self._report(document, ("kind",), f"{api_version} has no kind {name}; write {', or '.join(spellings)}")
        else:
            self.skipped[name] += 1
            self.skipped_documents.append(document)
        return None

    def _place(self, kind: Kind, document: Document) -> bool:
        """Settle the document's namespace. False when it cannot be told from others."""
        metadata = document.body.get("metadata")
        name = get_nested(metadata, "name")
        if not isinstance(metadata, dict) or not isinstance(name, str) or not name:
            error = validation.text(name) if name else "is missing; give the object a name"
            self._report(document, ("metadata", "name"), str(error))
            return False
        if kind in SPECS and (error := validation.host_name(name)):
            self._report(document, ("metadata", "name"), error)
        stated = metadata.get("namespace")
        if not kind.namespaced:
            metadata.pop("namespace", None)
        elif stated in (None, ""):
            metadata["namespace"] = self.namespace
            self._defaulted.add(id(document))
        elif error := validation.dns_label(stated):
            self._report(document, ("metadata", "namespace"), error)
            return False
        elif self.forced and stated != self.namespace and _is_written(kind):
            message = f"is {stated}, but -n says {self.namespace}; drop one"
            if kind == GATEWAY:
                self._if_read[id(document)] = problem_at(document, ("metadata", "namespace"), message)
            else:
                self._report(document, ("metadata", "namespace"), message)
        return True

    def plain_services(self) -> list[DeclaredService]:
        """The `kind: Service` documents. Call it once: they need nothing from the cluster."""
        managers = [resource.body for _, resource in self.resources(MANAGED_SERVICE)]
        found: list[DeclaredService] = []
        for kind, document in self.documents:
            if kind == SERVICE:
                with collecting(self.problems):
                    layer = layer_at(document, (), without_replacement(document.body), "manifest")
                    found.append(declared := self._declared(document, [layer]))
                    declared.desired.copied_record = operators_record(document.body, managers)
        return found

    def derived_services(self, problems: list[Problem]) -> list[DeclaredService]:
        """The Services of other operators' resources, from what the catalog knows so far."""
        if all(kind == SERVICE for kind, _ in self.documents):
            return []
        from moorline.upstream.expand import expand

        self.derived = expand(self.documents, self.catalog, self.namespace if self.forced else None)
        problems += self.derived.problems
        problems += (problem for key, problem in self._if_read.items() if key not in self.derived.foreign)
        found: list[DeclaredService] = []
        for root, declaration in self.derived.services:
            with collecting(problems):
                found.append(self._declared(root, declaration.layers))
        for kind, document in self.documents if self.derived.obsolete else ():
            if kind == SERVICE:
                self.derived.obsolete.pop(key_of(document.body), None)
        return found

    def _declared(self, root: Document, layers: Sequence[Layer]) -> DeclaredService:
        name = next(filter(None, (get_nested(layer.body, "metadata", "name") for layer in layers)), "")
        extra = [layer for layer in self.layers if _is_for(layer, namespace_of(root), name)]
        return DeclaredService(desired_of(root, [*layers, *extra]), root)

    def cross_check(self, services: Sequence[DeclaredService]) -> Iterator[Problem]:
        """Errors that no single Service shows."""
        first_seen: dict[Key, DeclaredService] = {}
        for declared in services:
            first = first_seen.setdefault(declared.key, declared)
            if first is not declared:
                also = f"{first.root.source}:{first.root.line}"
                yield problem_at(
                    declared.root, (), f"gives Service {declared.desired.name}, and so does {also}; rename one"
                )
        for layer in self.layers:
            if not any(_is_for(layer, *key) for key in first_seen):
                line = layer.line_of(("metadata", "name")) if layer.line_of else None
                message = "this layer fits none of the Services given; correct or remove its name and namespace"
                yield Problem(message, "metadata.name", layer.source, line)


def _namespace_error(name: object, labels: object) -> tuple[tuple[str, ...], str] | None:
    if error := validation.dns_label(name):
        return ("metadata", "name"), error
    if not isinstance(labels, dict):
        return LABELS, f"must be a map, not {validation.show(labels)}"
    errors = (((*LABELS, key), validation.label_value(value)) for key, value in labels.items())
    return next(((keys, error) for keys, error in errors if error), None)


def _among(kinds: Sequence[Kind], document: Document) -> Kind | None:
    name = document.body["kind"]
    return next((kind for kind in kinds if kind.name == name and kind.describes(document.body)), None)


@cache
def _upstream_kinds() -> list[Kind]:
    from moorline.upstream.registry import SOURCES  # Late, since an input of Services alone needs none of them.

    return [kind for source in SOURCES for kind in (*source.roots, *source.reads)]


def _is_written(kind: Kind) -> bool:
    from moorline.upstream.registry import SOURCES

    return kind == SERVICE or kind in SPECS or any(kind in source.roots for source in SOURCES)


def _is_for(layer: Layer, namespace: str, name: str) -> bool:
    stated = [get_nested(layer.body, "metadata", key) for key in ("namespace", "name")]
    return all(value in (None, "", actual) for value, actual in zip(stated, (namespace, name), strict=True))


@contextmanager
def collecting(problems: list[Problem]) -> Iterator[None]:
    """Go on after bad input, so that every problem gets listed."""
    try:
        yield
    except InvalidInput as error:
        problems += error.problems
