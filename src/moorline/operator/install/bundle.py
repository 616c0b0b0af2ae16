"""Everything but the CRDs. The Helm chart renders the same objects, and a test compares the two."""

from dataclasses import dataclass

from moorline.meta.kinds import WEBHOOK_CONFIGURATION
from moorline.meta.paths import Json
from moorline.operator.install import rbac
from moorline.operator.install.rbac import manage_rules
from moorline.operator.runtime.options import HTTP_PORT, WEBHOOK_PORT
from moorline.resources.shards import lease_name
from moorline.version import VERSION

DEFAULT_IMAGE = f"moorline:{VERSION}"
_RBAC = "rbac.authorization.k8s.io"


@dataclass(frozen=True, slots=True)
class Installation:
    """The flags of `moorline manifests`."""

    namespace: str
    image: str = DEFAULT_IMAGE
    watch_namespace: str | None = None
    shard: str | None = None
    allow_external_ips: bool = False
    webhook: bool = True
    manage: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """Differs between installations that can share a cluster."""
        return "-".join(filter(None, ("moorline", self.watch_namespace, self.shard)))

    @property
    def selector(self) -> Json:
        return {"app.kubernetes.io/name": "moorline", "app.kubernetes.io/instance": self.name}

    def make(self, api_version: str, kind: str, namespace: str | None, suffix: str = "", **body: object) -> Json:
        metadata = {
            "name": self.name + suffix,
            **({"namespace": namespace} if namespace else {}),
            "labels": self.selector,
        }
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}


def namespace_of(install: Installation) -> Json:
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": install.namespace}}


def bundle(install: Installation) -> list[Json]:
    """In the order to apply them. The webhook's configuration is first, so that a delete removes it first."""
    here = install.namespace
    served = rbac.namespaced_rules() + manage_rules(install.manage, namespaced=True)
    everywhere = ([] if install.watch_namespace else served) + manage_rules(install.manage, namespaced=False)
    watched = install.watch_namespace
    everywhere += rbac.one_namespace_rules(watched) if watched else rbac.cluster_wide_rules()
    everywhere += rbac.cluster_rules() + (rbac.webhook_rules(install.name) if install.webhook else [])
    objects = [
        install.make("v1", "ServiceAccount", here),
        *_grant(install, None, "", everywhere),
        *_grant(install, here, "-lease", rbac.lease_rules(lease_name(install.watch_namespace, install.shard))),
        *(_grant(install, install.watch_namespace, "", served) if install.watch_namespace else ()),
        *_user_roles(install),
        install.make("apps/v1", "Deployment", here, spec=_deployment(install)),
        install.make(
            "policy/v1",
            "PodDisruptionBudget",
            here,
            spec={"maxUnavailable": 1, "selector": {"matchLabels": install.selector}},
        ),
    ]
    if install.webhook:
        ports = [{"name": "webhook", "port": 443, "targetPort": "webhook"}]
        objects.append(install.make("v1", "Service", here, spec={"selector": install.selector, "ports": ports}))
        # Empty: the operator fills it, and so an upgrade leaves its contents alone.
        objects.insert(0, install.make(WEBHOOK_CONFIGURATION.api_version(), WEBHOOK_CONFIGURATION.name, None))
    return objects


def _grant(install: Installation, namespace: str | None, suffix: str, rules: list[Json]) -> list[Json]:
    role = "Role" if namespace else "ClusterRole"
    reference = {"apiGroup": _RBAC, "kind": role, "name": install.name + suffix}
    subject = {"kind": "ServiceAccount", "name": install.name, "namespace": install.namespace}
    return [
        install.make(f"{_RBAC}/v1", role, namespace, suffix, rules=rules),
        install.make(f"{_RBAC}/v1", f"{role}Binding", namespace, suffix, roleRef=reference, subjects=[subject]),
    ]


def _user_roles(install: Installation) -> list[Json]:
    """With a colon, which the role of another installation cannot have in its name."""
    view = install.make(f"{_RBAC}/v1", "ClusterRole", None, ":view", rules=rbac.view_rules())
    view["metadata"]["labels"] |= {f"{_RBAC}/aggregate-to-view": "true"}
    return [view, install.make(f"{_RBAC}/v1", "ClusterRole", None, ":edit", rules=rbac.edit_rules())]


def _arguments(install: Installation) -> list[str]:
    flags = {
        "lease-namespace": install.namespace,
        "namespace": install.watch_namespace,
        "shard": install.shard,
        "manage": ",".join(install.manage),
        "webhook-service": install.webhook and f"{install.namespace}/{install.name}",
        "webhook-configuration": install.webhook and install.name,
    }
    switches = ["--allow-external-ips"] if install.allow_external_ips else []
    return [
        "operator",
        "--log-format=json",
        *(f"--{flag}={value}" for flag, value in flags.items() if value),
        *switches,
    ]


def _deployment(install: Installation) -> Json:
    ports = [{"name": "http", "containerPort": HTTP_PORT}]
    ports += [{"name": "webhook", "containerPort": WEBHOOK_PORT}] if install.webhook else []
    container = {
        "name": "operator",
        "image": install.image,
        "imagePullPolicy": "IfNotPresent",
        "args": _arguments(install),
        "ports": ports,
        "readinessProbe": {"httpGet": {"path": "/readyz", "port": "http"}, "periodSeconds": 5, "timeoutSeconds": 3},
        "livenessProbe": {"httpGet": {"path": "/healthz", "port": "http"}, "timeoutSeconds": 3, "failureThreshold": 12},
        "resources": {"requests": {"cpu": "50m", "memory": "128Mi"}, "limits": {"memory": "768Mi"}},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [{"name": "tmp", "mountPath": "/tmp"}],
    }
    spread = {"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "whenUnsatisfiable": "ScheduleAnyway"}
    pod = {
        "serviceAccountName": install.name,
        # No user: the image has one, and OpenShift refuses any but the one that it assigns.
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [container],
        "volumes": [{"name": "tmp", "emptyDir": {"medium": "Memory", "sizeLimit": "8Mi"}}],
        "topologySpreadConstraints": [spread | {"labelSelector": {"matchLabels": install.selector}}],
    }
    template = {"metadata": {"labels": install.selector}, "spec": pod}
    return {"replicas": 2, "selector": {"matchLabels": install.selector}, "template": template}
