"""Writes the chart's files that come from the source. `make generate` runs it, and a test checks the result."""

from pathlib import Path

from moorline.operator.install import rbac
from moorline.operator.install.crds import crds
from moorline.sources.documents import dump_yaml

CHART = Path(__file__).with_name("moorline")
_HEAD = "# Written by `make generate`.\n"


def generated() -> dict[Path, str]:
    return {
        CHART / "crds/crds.yaml": _HEAD + "---\n".join(map(dump_yaml, crds())),
        CHART / "generated/rules.yaml": _HEAD + dump_yaml({"namespaced": rbac.namespaced_rules()}),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text)
