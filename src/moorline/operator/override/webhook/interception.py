"""Which Services' writes go to the webhook, as CEL. It grows with the overrides, and not with their targets. No I/O."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from moorline.engine.override.outage import ALL_TYPES
from moorline.meta import validation
from moorline.meta.paths import KubeObject, get_nested
from moorline.meta.store import Key

# A namespace that needs more characters than its share has all of its Services intercepted, which takes few.
MOST_PER_NAMESPACE = 40_000
MOST_IN_ALL = 300_000
# With one more namespace, this stays under the server's limit of 100,000 characters for an expression.
_PER_WEBHOOK = 50_000

# A name or labels. With neither, it stands for every Service of the namespace.
Selector = tuple[str, tuple[tuple[str, str], ...]]
_EVERY_SERVICE: Selector = ("", ())


@dataclass(frozen=True, slots=True)
class Interception:
    """What one override needs of the webhook. `selector` is None if no Service can match."""

    selector: Selector | None
    refused_types: frozenset[str]  # while the webhook is down


# By namespace, the types on which each selector's writes are refused.
Scopes = dict[str, dict[Selector, frozenset[str]]]


def selector_of(override: KubeObject) -> Selector | None:
    """Only text that a Service could have gets further, so none of it means anything to CEL."""
    target = get_nested(override, "spec", "target") or {}
    if name := target.get("name"):
        return None if validation.dns_label(name) else (name, ())
    labels = tuple(sorted((target.get("matchLabels") or {}).items()))
    is_valid = labels and not any(validation.qualified_name(k) or validation.label_value(v) for k, v in labels)
    return ("", labels) if is_valid else None


def scopes_of(interceptions: Mapping[Key, Interception]) -> Scopes:
    scopes: Scopes = defaultdict(dict)
    for (namespace, _), each in sorted(interceptions.items()):
        if each.selector:
            scopes[namespace][each.selector] = each.refused_types | scopes[namespace].get(each.selector, frozenset())
    # The smallest first, and each may take an equal share of what is left, so no tenant can crowd another out.
    left = MOST_IN_ALL
    sizes = sorted((_size(namespace, scope), namespace) for namespace, scope in scopes.items())
    for done, (size, namespace) in enumerate(sizes):
        if size > min(MOST_PER_NAMESPACE, left // (len(sizes) - done)):
            scopes[namespace] = {_EVERY_SERVICE: frozenset[str]().union(*scopes[namespace].values())}
        left -= _size(namespace, scopes[namespace])
    return dict(scopes)


def refused_types(scopes: Scopes, namespace: str, selector: Selector | None) -> frozenset[str]:
    scope = scopes.get(namespace, {})
    return scope.get(selector or _EVERY_SERVICE) or scope.get(_EVERY_SERVICE) or frozenset()


def _size(namespace: str, scope: Iterable[Selector]) -> int:
    return sum(len(json.dumps(_literal(namespace, selector))) + 2 for selector in scope)


def _literal(namespace: str, selector: Selector) -> str | dict[str, str]:
    """Among labels, the empty key holds the namespace."""
    name, labels = selector
    return f"{namespace}/{name}" if name else {"": namespace, **dict(labels)}


def split(scopes: Scopes) -> Iterator[Scopes]:
    """Parts that each fit into one webhook."""
    part: Scopes = {}
    size = 0
    for namespace, scope in scopes.items():
        part[namespace] = scope
        if (size := size + _size(namespace, scope)) > _PER_WEBHOOK:
            yield part
            part, size = {}, 0
    if part:
        yield part


def expression(scopes: Scopes, *, refused: bool) -> tuple[list[str], str]:
    """The namespaces and the condition for the writes that are refused during an outage, or for the others."""
    groups: dict[frozenset[str], list[str | dict[str, str]]] = defaultdict(list)
    namespaces = set()
    for namespace, scope in scopes.items():
        for selector, types in scope.items():
            if types if refused else types != ALL_TYPES:
                groups[types].append(_literal(namespace, selector))
                namespaces.add(namespace)
    terms = []
    for types, literals in sorted(groups.items(), key=lambda group: sorted(group[0])):
        # By the stored type alone: where an update may be refused, the deletion that can follow it must be too.
        has_type = f"(oldObject.spec.type in {json.dumps(sorted(types))})"
        test = f"{'' if refused else '!'}{has_type} && " if types and types != ALL_TYPES else ""
        terms.append(f"({test}({_selects(literals)}))")
    return sorted(namespaces), " || ".join(terms)


def _selects(literals: list[str | dict[str, str]]) -> str:
    names, labels = ([each for each in literals if isinstance(each, kind)] for kind in (str, dict))
    # The request has no name when it deletes a collection.
    by_name = f'request.namespace + "/" + oldObject.metadata.name in {json.dumps(names)}'
    has_label = (
        "has(oldObject.metadata.labels) && k in oldObject.metadata.labels && oldObject.metadata.labels[k] == s[k]"
    )
    by_labels = f'{json.dumps(labels)}.exists(s, s[""] == request.namespace && s.all(k, k == "" || ({has_label})))'
    return " || ".join(text for text, given in ((by_name, names), (by_labels, labels)) if given)
