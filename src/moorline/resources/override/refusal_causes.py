"""From a field that the API server names in a refusal to the pinned paths that it may mean."""

import re

from moorline.engine.service.fields import CLUSTER_IP, CLUSTER_IPS
from moorline.meta.paths import ANNOTATIONS, LABELS, Path


def is_about(field: str, path: Path) -> bool:
    """The server numbers the ports, does not always name a key, and spells some fields with a capital."""
    steps = re.sub(r"\[.*?\]", "", field).lower().split(".")
    names = (CLUSTER_IP, CLUSTER_IPS) if path == CLUSTER_IP else (path[:2],)
    if not any(steps[:2] == [step.lower() for step in name] for name in names):
        return False
    return path[:2] in (LABELS, ANNOTATIONS) or len(path) < 4 or steps[2:] in ([], [path[3].lower()])
