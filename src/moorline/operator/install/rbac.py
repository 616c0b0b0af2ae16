"""The least that the operator needs to be allowed."""

from moorline.engine.kinds import (
    ENDPOINT_SLICE,
    EVENT,
    LEASE,
    MANAGED_SERVICE,
    POD,
    SERVICE,
    SERVICE_OVERRIDE,
    SERVICE_PROFILE,
    STATEFUL_SET,
    WEBHOOK_CONFIGURATION,
    Kind,
)
from moorline.engine.paths import Json
from moorline.sources.mirror import ENDPOINTS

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
        rule(ENDPOINTS, *WATCH),
        rule(STATEFUL_SET, "get", *WATCH),
        rule(POD, *WATCH),
        rule(EVENT, "create", "patch"),
    ]


def cluster_rules(webhook_configuration: str | None) -> list[Json]:
    rules = [rule(SERVICE_PROFILE, *WATCH)]
    if webhook_configuration:
        rules.append(rule(WEBHOOK_CONFIGURATION, "get", *WATCH, "update", name=webhook_configuration))
    return rules


def lease_rules(lease: str) -> list[Json]:
    """RBAC cannot limit a create by name."""
    return [rule(LEASE, "create"), rule(LEASE, "get", "update", name=lease)]
