"""The CustomResourceDefinitions."""

from moorline.meta.kinds import CLUSTER_SERVICE_OVERRIDE, MANAGED_SERVICE, SERVICE_OVERRIDE, SERVICE_PROFILE, Kind
from moorline.meta.paths import Json
from moorline.resources.schemas import SPECS, object_schema, strings, typed


def _text(description: str) -> Json:
    return typed("string", description)


def _integer(description: str) -> Json:
    return typed("integer", description)


def _time(description: str) -> Json:
    return typed("string", description, format="date-time")


def _list_of(description: str, item: str, properties: Json) -> Json:
    return typed("array", description, items=object_schema(item, properties))


_CONDITIONS = typed(
    "array",
    "The first is Ready, or Suspended in its place. The others are present only while true.",
    items=object_schema(
        "One condition.",
        {
            "type": _text("What the condition is about."),
            "status": typed("string", "Whether it holds.", enum=["True", "False", "Unknown"]),
            "reason": _text("The cause, in one CamelCase word."),
            "message": _text("The cause, and how to fix it."),
            "observedGeneration": _integer("The generation that it describes."),
            "lastTransitionTime": _time("When status last changed."),
        },
        required=["type", "status"],
    ),
    **{"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]},
)

_SERVICE = {
    "name": _text("The Service's name."),
    "uid": _text("Its uid."),
    "type": _text("Its type."),
    "clusterIPs": strings("Its cluster IPs, requested again if it is deleted."),
    "addresses": strings("Its load balancer's IPs or host names."),
    "ports": _list_of(
        "Its ports. Node ports are requested again if it is deleted.",
        "One port.",
        {
            "name": _text("The port's name."),
            "port": _integer("Its number."),
            "protocol": _text("Its protocol."),
            "nodePort": _integer("Its node port."),
        },
    ),
    "healthCheckNodePort": _integer("Its health check node port."),
    "awaitsPods": _text("Set from when the selector is written until it has had a ready pod."),
}

_MANAGED = _SERVICE | {
    "adopted": typed("boolean", "Something else made the Service."),
    "mirrors": _text("The Service from which its endpoints are copied."),
    "failedReplacement": _text("A hash of the declaration whose replacement was rolled back, and is not tried again."),
    "follows": _text("The Service from which it takes its selector."),
    "followsLabels": _text("The labels by which that Service was found."),
    "orphaned": {"type": "boolean", "description": "It is retiring, and is let go in the end instead of deleted."},
    "retiring": object_schema(
        "Present while it is the old Service of a rename.",
        {
            "successor": _text("The Service that takes its place; the first, if there are several."),
            "since": _time("When the successor began to serve, which is when spec.retireAfter starts."),
            "until": _time("When it is deleted, provided that the successor serves then."),
        },
    ),
}

_PINNED = _SERVICE | {
    "namespace": _text("The Service's namespace, in a ClusterServiceOverride."),
    "pinned": strings("The paths that this override holds."),
    "record": _list_of(
        "A copy of what restoring the owner's values takes. The Service holds the original.",
        "One path.",
        {
            "path": _text("The path."),
            "held": typed("array", "Values that are ours and not the owner's, newest first.", items=_text("As JSON.")),
            "owner": _text("The owner's value, as JSON."),
            "implied": typed("boolean", "It is not pinned, but a pinned type or policy forbids or keeps it."),
            "resends": _integer("At least this many writes carried another value."),
            "resentBy": _text("The field manager of the last of them."),
        },
    ),
    "judged": _text("A hash of the template and profiles that were last tried on the Service."),
    "rejected": typed("boolean", "The server refused the pins, so the webhook holds only those already in effect."),
    "duringOutage": _text("Refuse if its updates and deletion fail while the webhook is down, or else Allow."),
}

_SERVICE_COLUMNS = ("service", "type", "address", "ports")
_SUMMARY = object_schema(
    "For the columns of `kubectl get`.", {key: _text(f"The {key} column.") for key in (*_SERVICE_COLUMNS, "mode")}
)

_WAITS = _list_of(
    "What the operator waits for. Each wait is limited by its --wait-timeout.",
    "One wait.",
    {
        "service": _text("The Service's name."),
        "reason": _text("What is awaited, as a condition's reason."),
        "declaration": _text("A hash of what was asked for. When that changes, the wait starts again."),
        "since": _time("When the wait began."),
        "timedOut": typed("boolean", "It has lasted longer than the limit."),
    },
)


_OF_OVERRIDE = {
    "targets": _list_of("The first 100 Services that it pins fields on.", "One Service.", _PINNED),
    "targetCount": _integer("How many Services it pins fields on."),
    "differingCount": _integer("In mode Report, how many Services Enforce would change."),
    "differing": _list_of(
        "The first 50 of them.",
        "One Service.",
        {
            "namespace": _text("Its namespace."),
            "name": _text("Its name."),
            "paths": strings("The first fields that differ."),
        },
    ),
    "refuseDuringOutage": strings("Targets of these types cannot be updated or deleted while the webhook is down."),
    "lastGood": object_schema(
        "What a new Service gets while the template or a profile is invalid or refused.",
        {
            "hash": _text("A hash of the layers."),
            "target": _text("The target that they were for."),
            "layers": _text("The profiles and the template, as JSON."),
        },
    ),
}


def _status(own: Json) -> Json:
    # Until the first reconcile, this default tells kstatus that the resource has not been looked at.
    observed = typed("integer", "The generation that this status describes.", format="int64")
    properties = {"observedGeneration": observed, "conditions": _CONDITIONS, **own, "summary": _SUMMARY}
    properties["waits"] = _WAITS
    return object_schema("What the operator last saw.", properties, default={"observedGeneration": -1})


def _column(name: str, path: str, kind: str = "string", **extras: int) -> Json:
    return {"name": name, "type": kind, "jsonPath": path, **extras}


_READY = '.status.conditions[?(@.type=="Ready")]'
_FIRST = ".status.conditions[0]"
_AGE = _column("Age", ".metadata.creationTimestamp", "date")
_STATE = [
    _column("Ready", f"{_READY}.status"),
    _column("Reason", f"{_FIRST}.reason"),
    _AGE,
    _column("Message", f"{_FIRST}.message", priority=1),
]
_OF_ONE_SERVICE = [*(_column(key.capitalize(), f".status.summary.{key}") for key in _SERVICE_COLUMNS), *_STATE]
_COLUMNS: dict[Kind, list[Json]] = {
    MANAGED_SERVICE: _OF_ONE_SERVICE,
    SERVICE_PROFILE: [_column("Type", ".spec.template.spec.type"), _AGE],
    SERVICE_OVERRIDE: _OF_ONE_SERVICE,
    CLUSTER_SERVICE_OVERRIDE: [
        _column("Mode", ".status.summary.mode"),
        _column("Services", ".status.targetCount", "integer"),
        _column("Differing", ".status.differingCount", "integer"),
        *_STATE,
    ],
}


def _crd(kind: Kind, short_name: str, description: str, status: Json | None) -> Json:
    properties = {
        "apiVersion": _text("The version of this schema."),
        "kind": _text("The kind of this object."),
        "metadata": {"type": "object"},
        "spec": SPECS[kind],
        **({"status": status} if status else {}),
    }
    version = {
        "name": kind.versions[0],
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": object_schema(description, properties, required=["spec"])},
        "additionalPrinterColumns": _COLUMNS[kind],
        **({"subresources": {"status": {}}} if status else {}),
    }
    names = {"kind": kind.name, "plural": kind.plural, "singular": kind.name.lower(), "shortNames": [short_name]}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        # Deleting a CRD deletes its resources, and so their Services.
        "metadata": {"name": kind.resource, "annotations": _NEVER_PRUNED},
        "spec": {
            "group": kind.group,
            "names": names | {"categories": ["moorline"]},
            "scope": "Namespaced" if kind.namespaced else "Cluster",
            "versions": [version],
        },
    }


_NEVER_PRUNED = {
    "helm.sh/resource-policy": "keep",
    "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
    "kustomize.toolkit.fluxcd.io/prune": "disabled",
}


def crds() -> list[Json]:
    managed = _list_of("The Services that it manages.", "One Service.", _MANAGED)
    return [
        _crd(MANAGED_SERVICE, "msvc", "A Service that Moorline manages as declared.", _status({"services": managed})),
        _crd(SERVICE_PROFILE, "svcprofile", "A layer that many Services share.", None),
        _crd(SERVICE_OVERRIDE, "svco", "Pins fields on Services that something else owns.", _status(_OF_OVERRIDE)),
        _crd(CLUSTER_SERVICE_OVERRIDE, "csvco", "Pins fields on Services in any namespace.", _status(_OF_OVERRIDE)),
    ]
