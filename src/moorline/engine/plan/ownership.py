"""Whether a Service is someone else's."""

from collections.abc import Callable

from moorline.engine.compose.desired import Desired
from moorline.engine.plan.options import PlanOptions
from moorline.engine.service.record import APPLY, LIBRARY, Record, managing_resource
from moorline.engine.service.types import Service, as_service
from moorline.meta.objects import OwnerReference
from moorline.meta.paths import OWNERS, Json, KubeObject, get_nested

# Zalando sets no owner reference and Strimzi's is not a controller, so labels count too.
_OPERATOR_LABELS: dict[str, Callable[[Json], bool]] = {
    "KubeBlocks": lambda labels: labels.get("app.kubernetes.io/managed-by") == "kubeblocks",
    "Kong": lambda labels: (
        "gateway-operator.konghq.com/managed-by" in labels or "konghq.com/gateway-operator" in labels
    ),
    "Zalando": lambda labels: (
        (labels.get("application") in ("spilo", "db-connection-pooler") or "spilo-role" in labels)
        and "cluster-name" in labels
    ),
    "MOCO": lambda labels: labels.get("app.kubernetes.io/created-by") == "moco",
    "Strimzi": lambda labels: (
        labels.get("app.kubernetes.io/managed-by") == "strimzi-cluster-operator"
        or ("strimzi.io/cluster" in labels and "strimzi.io/kind" in labels)
    ),
}


def labelled_operators(service: Service) -> list[str]:
    """The known operators whose labels a Service carries."""
    labels = get_nested(service, "metadata", "labels")
    return [name for name, carries in _OPERATOR_LABELS.items() if carries(labels)] if labels else []


def owner_markers(service: Service) -> dict[str, str]:
    """Each marker of an owner (a reference's uid, or an operator's name), and how to say it."""
    markers = {
        str(owner.get("uid")): f"is owned by {owner.get('kind')}/{owner.get('name')}"
        for owner in get_nested(service, "metadata", "ownerReferences") or ()
    }
    return markers | {name: f"has the labels of the {name} operator" for name in labelled_operators(service)}


def accepted_markers(service: Service, options: PlanOptions) -> tuple[str, ...]:
    """The markers to record as no obstacle. The operator needs none: what it made stays its own."""
    return () if options.is_operator else tuple(owner_markers(service))


def _foreign_markers(live: Service, stored: Record | None, desired: Desired, options: PlanOptions) -> list[str]:
    if not (markers := owner_markers(live)):
        return []
    known: set[str] = set()
    if stored and options.wrote(stored) and (options.managed_by != APPLY or stored.managed_by == APPLY):
        known.update(stored.accepted)
    # A program that names the owner speaks for it. A file that does may be a copy of the live Service.
    if options.managed_by == LIBRARY and any((*OWNERS, marker) in desired.fields for marker in markers):
        known.update(owner_markers(as_service(desired.service)))
    return [words for marker, words in markers.items() if marker not in known]


def is_adoption(live: Service, stored: Record | None, desired: Desired, options: PlanOptions) -> bool:
    """Whether this writer holds the Service, or would, only because the user said to take it."""
    is_ours = stored is not None and options.wrote(stored)
    if (is_ours or options.known_as_ours) and stored and stored.adopted:
        return True
    if options.is_operator:
        return not (is_ours or options.known_as_ours)
    return bool(_foreign_markers(live, stored, desired, options))


def ownership_conflict(live: Service, stored: Record | None, desired: Desired, options: PlanOptions) -> str | None:
    """Why this writer must not touch the Service."""
    if (
        stored
        and stored.managed_by.is_operator
        and stored.managed_by != options.managed_by
        and not options.managing_resource_is_gone
    ):
        return f"is managed by the Moorline operator for {stored.managed_by}; edit that instead"
    if options.adopt or (options.is_operator and (options.known_as_ours or (stored and options.wrote(stored)))):
        return None
    if markers := _foreign_markers(live, stored, desired, options):
        return (
            f"{markers[0]}, which may undo any change; pin fields on it with a ServiceOverride, "
            f"or {options.how_to_allow('adopt')} to take it over"
        )
    if options.is_operator:
        hint = f"choose another name, or {options.how_to_allow('adopt')}"
        return f"exists, and was not made for {options.managed_by}; {hint}"
    return None


def owner_reference(owner: KubeObject, owned: Service | None = None) -> OwnerReference:
    """As the controller, unless the object has another one: the server allows a single controller."""
    metadata = owner["metadata"]
    reference = OwnerReference(
        apiVersion=owner["apiVersion"], kind=owner["kind"], name=metadata["name"], uid=metadata["uid"]
    )
    # The reference of the resource that we take over from goes in the same write.
    listed, managed_by = get_nested(owned, "metadata", "ownerReferences") or (), managing_resource(owned)
    others = (entry for entry in listed if (entry.get("kind"), entry.get("name")) != managed_by)
    if not any(entry.get("controller") and entry.get("uid") != reference["uid"] for entry in others):
        reference["controller"] = True
    return reference
