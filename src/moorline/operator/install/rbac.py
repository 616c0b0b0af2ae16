"""The least that the operator needs to be allowed, and the roles for its users."""

from collections.abc import Collection, Iterator

from moorline.engine.service.types import SERVICE
from moorline.meta.kinds import (
    CLUSTER_SERVICE_OVERRIDE,
    ENDPOINT_SLICE,
    ENDPOINTS,
    EVENT,
    LEASE,
    MANAGED_SERVICE,
    NAMESPACE,
    POD,
    SERVICE_OVERRIDE,
    SERVICE_PROFILE,
    STATEFUL_SET,
    WEBHOOK_CONFIGURATION,
    Kind,
)
from moorline.meta.paths import Json
from moorline.upstream.registry import named
from moorline.upstream.source import Source

WATCH = ("list", "watch")


def rule(kind: Kind, *verbs: str, subresource: str = "", name: str = "") -> Json:
    resource = f"{kind.plural}/{subresource}" if subresource else kind.plural
    names = {"resourceNames": [name]} if name else {}
    return {"apiGroups": [kind.group], "resources": [resource], **names, "verbs": list(verbs)}


def namespaced_rules() -> list[Json]:
    """For every namespace that the operator serves."""
    return [
        rule(SERVICE, "get", *WATCH, "create", "patch", "delete"),
        rule(MANAGED_SERVICE, "get", *WATCH),
        rule(MANAGED_SERVICE, "patch", subresource="status"),
        rule(SERVICE_OVERRIDE, "get", *WATCH, "patch"),  # its finalizer
        rule(SERVICE_OVERRIDE, "patch", subresource="status"),
        rule(ENDPOINT_SLICE, "get", *WATCH, "create", "patch", "delete"),
        rule(ENDPOINT_SLICE, "create", subresource="restricted"),  # OpenShift asks for it to write a pod's address
        rule(ENDPOINTS, *WATCH),
        rule(STATEFUL_SET, "get", *WATCH),
        rule(POD, *WATCH),
        rule(EVENT, "create", "patch"),
    ]


def cluster_rules() -> list[Json]:
    return [rule(SERVICE_PROFILE, *WATCH), rule(CLUSTER_SERVICE_OVERRIDE, "get", *WATCH)]


def cluster_wide_rules() -> list[Json]:
    """Only an operator that serves every namespace reconciles ClusterServiceOverrides."""
    return [
        rule(CLUSTER_SERVICE_OVERRIDE, "patch"),  # its finalizer
        rule(CLUSTER_SERVICE_OVERRIDE, "patch", subresource="status"),
        rule(NAMESPACE, "get", *WATCH),
    ]


def one_namespace_rules(namespace: str) -> list[Json]:
    """In place of those. Its labels say which ClusterServiceOverrides come before its own overrides."""
    return [rule(NAMESPACE, "get", *WATCH, name=namespace)]


def webhook_rules(configuration: str) -> list[Json]:
    return [rule(WEBHOOK_CONFIGURATION, "get", *WATCH, "update", name=configuration)]


def lease_rules(lease: str) -> list[Json]:
    """RBAC cannot limit a create by name."""
    return [rule(LEASE, "create"), rule(LEASE, "get", "update", name=lease)]


def view_rules() -> list[Json]:
    kinds = (MANAGED_SERVICE, SERVICE_OVERRIDE, SERVICE_PROFILE, CLUSTER_SERVICE_OVERRIDE)
    return [rule(kind, "get", *WATCH) for kind in kinds]


def edit_rules() -> list[Json]:
    """Not the cluster-scoped kinds, which steer Services in every namespace, and no status."""
    verbs = ("get", *WATCH, "create", "update", "patch", "delete", "deletecollection")
    return [rule(kind, *verbs) for kind in (MANAGED_SERVICE, SERVICE_OVERRIDE)]


def manage_rules(names: Collection[str], *, namespaced: bool) -> list[Json]:
    rules = [each for source in named(names) for kind, each in _rules(source) if kind.namespaced == namespaced]
    # To learn, after a restart, which Events it has already sent.
    return [rule(EVENT, "list"), *rules] if names and namespaced else rules


def _rules(source: Source) -> Iterator[tuple[Kind, Json]]:
    intermediate = source.intermediate.kind if source.intermediate else None
    for kind in dict.fromkeys((*source.roots, *source.reads, *filter(None, [intermediate]))):
        # An owner is read live before a risky write, and a request fails only after live reads.
        verbs = ["get", *WATCH] if kind in source.roots or source.requests else [*WATCH]
        if kind in source.requests:
            verbs.append("delete")  # after its time to live
            yield kind, rule(kind, "patch", subresource="status")
        elif kind in source.roots and source.requests:
            verbs.append("patch")
        elif kind == intermediate:
            verbs += ("create", "update", "delete")
        yield kind, rule(kind, *verbs)
