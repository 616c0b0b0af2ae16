"""The warning for an override that makes a LoadBalancer with no class, where the cluster expects one. No I/O."""

from moorline.engine.loadbalancer.detection import is_certain
from moorline.engine.loadbalancer.problems import class_set_only_on_create
from moorline.engine.loadbalancer.providers.table import PROVIDERS
from moorline.engine.service.fields import TYPE
from moorline.engine.service.types import Service
from moorline.meta.store import Key, key_of
from moorline.operator.override.target_policy import Target

NO_CLASS = "NoLoadBalancerClass"
_HOW = (
    "A LoadBalancer's class cannot change, so delete this override, and create it again with "
    "spec.template.spec.loadBalancerClass: {}"
)


class MissingClassCheck:
    """Keeps the Services that show which controllers run here, so that no reconcile has to search the whole cache."""

    def __init__(self) -> None:
        self._served: dict[str, dict[Key, Service]] = {}  # by provider
        self._providers = [provider for provider in PROVIDERS if provider.class_added_on_create]

    def on_service_change(self, old: Service | None, new: Service | None) -> None:
        for provider in self._providers:
            served = self._served.setdefault(provider.name, {})
            if new and is_certain(provider, new):
                served[key_of(new)] = new
            elif old:
                served.pop(key_of(old), None)

    def warnings(self, target: Target) -> dict[str, str]:
        """The warning condition, by type."""
        if TYPE not in target.outcome.pinned or (pin := target.outcome.record.get(TYPE)) is None:
            return {}
        examples = [next(iter(served.values())) for served in self._served.values() if served]
        owners = target.service | {"spec": {"type": pin.original or "ClusterIP"}}
        if missing := class_set_only_on_create(owners, target.service, *examples):
            return {NO_CLASS: f"service/{key_of(target.service)[1]} {missing.message}. {_HOW.format(missing.name)}"}
        return {}
