"""Writes the chart's files that come from the source. `make generate` runs it, and a test checks the result."""

from pathlib import Path

from moorline.manifest.documents import dump_yaml
from moorline.operator.install import rbac
from moorline.operator.install.crds import crds
from moorline.operator.install.rbac import manage_rules
from moorline.upstream.registry import SOURCES

CHART = Path(__file__).with_name("moorline")
_HEAD = "# Written by `make generate`.\n"


def generated() -> dict[Path, str]:
    manage = [
        {
            "name": source.name,
            "namespaced": manage_rules([source.name], namespaced=True),
            "cluster": manage_rules([source.name], namespaced=False),
        }
        for source in SOURCES
    ]
    rules = {
        "namespaced": rbac.namespaced_rules(),
        "cluster": rbac.cluster_rules(),
        "clusterWide": rbac.cluster_wide_rules(),
        # templates/rbac.yaml replaces the three placeholders.
        "oneNamespace": rbac.one_namespace_rules("WATCHED_NAMESPACE"),
        "webhook": rbac.webhook_rules("WEBHOOK_CONFIGURATION_NAME"),
        "lease": rbac.lease_rules("LEASE_NAME"),
        "manage": manage,
        "view": rbac.view_rules(),
        "edit": rbac.edit_rules(),
    }
    return {
        CHART / "crds/crds.yaml": _HEAD + "---\n".join(map(dump_yaml, crds())),
        CHART / "generated/rules.yaml": _HEAD + dump_yaml(rules),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text)
