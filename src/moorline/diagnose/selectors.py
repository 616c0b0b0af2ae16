"""Which pods a selector finds, and which it nearly finds."""

from collections import Counter
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from functools import lru_cache

from moorline.diagnose.wording import counted
from moorline.engine.paths import Json, dig
from moorline.engine.selectors import has_labels, selector_text

LabelSet = tuple[tuple[str, str], ...]

_ALIKE = 0.7
_NEAREST = 3


def is_running(pod: Json) -> bool:
    """Finished pods never become endpoints again."""
    return dig(pod, "status", "phase") not in ("Succeeded", "Failed")


def is_ready(pod: Json) -> bool:
    conditions = dig(pod, "status", "conditions") or ()
    said_so = any(entry.get("type") == "Ready" and entry.get("status") == "True" for entry in conditions)
    return said_so and is_running(pod) and not dig(pod, "metadata", "deletionTimestamp")


def no_ready_pod_warning(selector: Mapping[str, str], pods: Iterable[Json]) -> str | None:
    """`pods` are from the Service's namespace, and may include ones that do not match."""
    if not selector:
        return None
    matching = [pod for pod in pods if has_labels(pod, selector) and is_running(pod)]
    if any(map(is_ready, matching)):
        return None
    found = f" ({len(matching)} not ready)" if matching else ""
    return f"the selector {selector_text(selector)} matches no ready pod{found}, so the Service would get no traffic"


def nearest_labels(selector: Mapping[str, str], label_sets: Mapping[LabelSet, int]) -> list[str]:
    """The labels that come closest, best first. `label_sets` counts the pods that carry each set."""
    views: Counter[tuple[tuple[str, str] | None, ...]] = Counter()
    for pairs, pods in label_sets.items():
        labels = dict(pairs)
        views[tuple(_counterpart(key, value, labels) for key, value in selector.items())] += pods
    scored = [(sum(map(_likeness, selector.items(), view)), pods, view) for view, pods in views.items()]
    best = max((score for score, _, _ in scored), default=0)
    near = sorted((entry for entry in scored if entry[0] > max(0, best - 0.5)), key=lambda e: (-e[0], -e[1], str(e[2])))
    return [_describe(selector, view, pods) for _, pods, view in near[:_NEAREST]]


def _counterpart(key: str, value: str, labels: Mapping[str, str]) -> tuple[str, str] | None:
    """The label with this key, or else one with this value, since the key may be what is wrong."""
    if key in labels:
        return key, labels[key]
    return next((pair for pair in labels.items() if pair[1] == value), None)


@lru_cache(maxsize=4096)
def _likeness(wanted: tuple[str, str], found: tuple[str, str] | None) -> float:
    if found is None:
        return 0
    if found[0] != wanted[0]:
        return 0.7
    if found == wanted:
        return 1
    ratio = SequenceMatcher(None, wanted[1].lower(), found[1].lower()).ratio()
    return 0.9 * ratio if ratio >= _ALIKE else 0.1


def _describe(selector: Mapping[str, str], view: tuple[tuple[str, str] | None, ...], pods: int) -> str:
    missing = [key for key, found in zip(selector, view, strict=True) if found is None]
    lacks = f", without {' or '.join(missing)}" if missing else ""
    return f"{selector_text(dict(filter(None, view)))} ({counted(pods, 'pod')}{lacks})"
