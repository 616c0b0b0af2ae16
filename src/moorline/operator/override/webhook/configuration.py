"""The webhooks in the MutatingWebhookConfiguration. A write that matches none never depends on Moorline. No I/O."""

import json
from collections.abc import Callable, Collection, Sequence

from moorline.engine.override.managed_fields import FIELD_MANAGER
from moorline.meta.names import stable_hash
from moorline.meta.objects import OVERRIDE_RECORD_MANAGER
from moorline.meta.paths import Json, get_nested
from moorline.operator.override.webhook.interception import Scopes, expression, split

MATCH_CONDITIONS_SINCE = (1, 28)
TIMEOUT_SECONDS = 5
PROBE_LABEL = "moorline.dev/probe"
_SUFFIX = ".overrides.moorline.dev"
PROBE_WEBHOOK = f"probe{_SUFFIX}"
_NAME_LABEL = "kubernetes.io/metadata.name"
# Without `--use-service-account-credentials`, every controller has the first of these names.
_CLUSTER_DELETERS = [
    "system:kube-controller-manager",
    "system:serviceaccount:kube-system:generic-garbage-collector",
    "system:serviceaccount:kube-system:namespace-controller",
]


def _differs(field: str) -> str:
    old, new = (f"(has({side}.{field}) ? {side}.{field} : {{}})" for side in ("oldObject", "object"))
    return f"{old} != {new}"


def _has_record(side: str) -> str:
    entries = f"{side}.metadata.managedFields"
    return f'(has({entries}) && {entries}.exists(e, has(e.manager) && e.manager == "{OVERRIDE_RECORD_MANAGER}"))'


_IS_OURS = f'(has(request.options.fieldManager) && request.options.fieldManager == "{FIELD_MANAGER}")'
# A change of finalizers or owners alone is part of a deletion, and cannot touch a pin.
_CHANGES = " || ".join(map(_differs, ("spec", "metadata.labels", "metadata.annotations")))
_CONDITIONS = {
    "not-terminating": "!has(oldObject.metadata.deletionTimestamp)",
    "may-touch-a-pin": f"object == null || {_CHANGES} || ({_has_record('oldObject')} && !{_has_record('object')})",
    "not-our-own": f"!{_IS_OURS}",
    "not-the-clusters-deletion": f"object != null || !(request.userInfo.username in {json.dumps(_CLUSTER_DELETERS)})",
    "our-own": f"{_IS_OURS} && ({_CHANGES})",
}
_OF_UPDATES = ("not-terminating", "may-touch-a-pin", "not-our-own")


def webhooks(scopes: Scopes, namespaces: Collection[str], home: str, address: Json, *, only_probe: bool) -> list[Json]:
    """With every default spelt out, so that the stored list equals this one. `namespaces` are those with overrides."""

    def webhook(name: str, operations: list[str], policy: str, among: Collection[str], conditions: Json) -> Json:
        rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["services"], "scope": "Namespaced"}
        listed = [{"name": key, "expression": text} for key, text in conditions.items()]
        return {
            "name": name + _SUFFIX,
            "clientConfig": address,
            "rules": [rule | {"operations": operations}],
            "failurePolicy": policy,
            "matchPolicy": "Equivalent",
            "namespaceSelector": {
                "matchExpressions": [{"key": _NAME_LABEL, "operator": "In", "values": sorted(among)}]
            },
            "objectSelector": {},
            "sideEffects": "None",
            "timeoutSeconds": TIMEOUT_SECONDS,
            "admissionReviewVersions": ["v1"],
            "reinvocationPolicy": "IfNeeded",
            **({"matchConditions": listed} if listed else {}),
        }

    def named(*names: str) -> Json:
        return {name: _CONDITIONS[name] for name in names}

    if not namespaces:
        return []
    found = [
        webhook("create", ["CREATE"], "Ignore", namespaces, named("not-our-own")),
        webhook("own", ["UPDATE"], "Ignore", namespaces, named("our-own")) | {"reinvocationPolicy": "Never"},
    ]
    for number, part in enumerate(split(scopes), 1):
        among, targeted = expression(part, refused=False)
        if among:
            conditions = {"targeted": targeted} | named(*_OF_UPDATES)
            found.append(webhook(f"allow-{number}", ["UPDATE"], "Ignore", among, conditions))
        among, targeted = expression(part, refused=True)
        if among:
            conditions = {"targeted": targeted} | named(*_OF_UPDATES, "not-the-clusters-deletion")
            found.append(webhook(f"refuse-{number}", ["UPDATE", "DELETE"], "Fail", among, conditions))
    found = [] if only_probe else found
    # Its label differs with the rest, so a probe that arrives shows that the server acts on this very list.
    version = stable_hash(json.dumps([found, address, sorted(namespaces)], sort_keys=True), 16)
    probe = webhook("probe", ["CREATE"], "Fail", {home, *namespaces}, {})
    return [*found, probe | {"objectSelector": {"matchLabels": {PROBE_LABEL: version}}}]


def probe_label(hooks: Sequence[Json]) -> str | None:
    labels = (get_nested(hook, "objectSelector", "matchLabels", PROBE_LABEL) for hook in hooks if is_ours(hook))
    return next(filter(None, labels), None)


def is_ours(hook: Json) -> bool:
    return str(hook.get("name")).endswith(_SUFFIX)


def intercepts_writes(hooks: Sequence[Json]) -> bool:
    return any(is_ours(hook) and hook["name"] != PROBE_WEBHOOK for hook in hooks)


def added_namespace_terms(hooks: Sequence[Json]) -> list[Json]:
    """What others have added to the probe's namespace selector, as AKS does to every webhook's."""
    selector = next((hook.get("namespaceSelector") or {} for hook in hooks if hook["name"] == PROBE_WEBHOOK), {})
    terms = [term for term in selector.get("matchExpressions", ()) if not _is_our_term(term)]
    return [*terms, *filter(None, [selector.get("matchLabels")])]


def with_others_additions(ours: Sequence[Json], stored: Sequence[Json]) -> list[Json]:
    """Our webhooks, with the selector terms, conditions and whole webhooks that others have added."""
    earlier = {hook["name"]: hook for hook in stored}
    merged = [_merged(hook, earlier[hook["name"]]) if hook["name"] in earlier else hook for hook in ours]
    names = {hook["name"] for hook in ours}
    theirs = [hook for hook in stored if not is_ours(hook)]
    # In the stored order where the names are the same, or a controller that sorts them would fight with us.
    if {hook["name"] for hook in stored if is_ours(hook)} == names:
        by_name = {hook["name"]: hook for hook in (*merged, *theirs)}
        return [by_name[hook["name"]] for hook in stored]
    return merged + theirs


def _merged(ours: Json, stored: Json) -> Json:
    namespaces, objects = (dict(stored.get(key) or {}) for key in ("namespaceSelector", "objectSelector"))
    namespaces["matchExpressions"] = _replaced(
        namespaces.get("matchExpressions", []), ours["namespaceSelector"]["matchExpressions"], _is_our_term
    )
    if labels := ours["objectSelector"].get("matchLabels"):
        objects["matchLabels"] = objects.get("matchLabels", {}) | labels
    conditions = _replaced(
        stored.get("matchConditions", []),
        ours.get("matchConditions", []),
        lambda condition: condition["name"] in (*_CONDITIONS, "targeted"),
    )
    merged = stored | ours | {"namespaceSelector": namespaces, "objectSelector": objects, "matchConditions": conditions}
    return {key: value for key, value in merged.items() if value != []}


def _is_our_term(term: Json) -> bool:
    return (term.get("key"), term.get("operator")) == (_NAME_LABEL, "In")


def _replaced(stored: list[Json], ours: list[Json], is_our_own: Callable[[Json], bool]) -> list[Json]:
    """Ours in place of our earlier ones."""
    if [each for each in stored if is_our_own(each)] == ours:
        return stored
    return ours + [each for each in stored if not is_our_own(each)]
