"""An override's status, from the reports on its Services. Its size does not grow with their number. No I/O."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from moorline.engine.compose.layer import Layer
from moorline.engine.override.outage import critical_types, paths_of
from moorline.meta.humanize import counted
from moorline.meta.paths import Json, KubeObject, get_nested
from moorline.meta.store import Key
from moorline.operator.common.service_status import summary_of
from moorline.operator.override.progress import Progress
from moorline.operator.override.target_report import REPORTED, TargetReport
from moorline.operator.runtime.conditions import ReconcileResult
from moorline.resources.override.last_good import decode_layers, encode_layers
from moorline.resources.override.selection import describe_target, kind_of, mode_of, target_of
from moorline.resources.status import DifferingEntry, LastGood, Summary, TargetEntry

MOST_LISTED = 100
MOST_DIFFERING, _MOST_PATHS = 50, 20
MOST_LISTED_BYTES = 256 << 10


def in_order(progress: Progress) -> list[TargetReport]:
    return [progress.reports[service] for service in sorted(progress.reports)]


def listed_entries(
    resource: KubeObject, progress: Progress, refused_types: Callable[[Key], Collection[str]]
) -> list[TargetEntry]:
    """The first targets by name, and then the last ones that were deleted and may come back."""
    named, entries, size = target_of(resource).name, list[TargetEntry](), 0
    only_reports = mode_of(resource) == "Report"
    may_return = not (only_reports or resource["metadata"].get("deletionTimestamp"))
    deleted = [entry for (_, name), entry in progress.earlier.items() if may_return and named in ("", name)]

    def has_room_for(entry: TargetEntry) -> bool:
        return len(entries) < MOST_LISTED and size + len(json.dumps(entry)) <= MOST_LISTED_BYTES

    for service, report in sorted(progress.reports.items()):
        has_nothing_pinned = only_reports and "record" not in report.entry
        if report.is_only_copy or (not has_nothing_pinned and has_room_for(report.entry)):
            is_refused = report.entry.get("type") in refused_types(service)
            entries.append(report.entry | {"duringOutage": "Refuse" if is_refused else "Allow"})
            size += len(json.dumps(report.entry))
    for entry in deleted[-max(MOST_LISTED - len(entries), 1) :]:
        if has_room_for(entry):
            entries.append(entry)
            size += len(json.dumps(entry))
    return entries


def differing(progress: Progress) -> tuple[int, list[DifferingEntry]]:
    """How many Services an override in mode Report would change, and the first ones."""
    found = sorted((service, report.differing) for service, report in progress.reports.items() if report.differing)
    return len(found), [
        DifferingEntry(namespace=namespace, name=name, paths=list(paths[:_MOST_PATHS]))
        for (namespace, name), paths in found[:MOST_DIFFERING]
    ]


def reported(differing_count: int, target_count: int) -> ReconcileResult:
    verb = "differs" if differing_count == 1 else "differ"
    message = f"{differing_count:,} of {counted(target_count, 'Service')} {verb}; in mode Report nothing is written"
    return ReconcileResult("ready", REPORTED, message)


def summary(resource: KubeObject, reports: Sequence[TargetReport]) -> Summary:
    if not kind_of(resource).namespaced:
        return Summary(mode=mode_of(resource))
    return summary_of([report.entry for report in reports])


def warnings_of(reports: Sequence[TargetReport]) -> dict[str, str]:
    """The first of each type, with the number of the others."""
    first = {kind: message for report in reversed(reports) for kind, message in report.warnings.items()}
    counts = Counter(kind for report in reports for kind in report.warnings)
    return {kind: first[kind] + (f" (and {n - 1} more)" if n > 1 else "") for kind, n in sorted(counts.items())}


def is_accepted(reports: Sequence[TargetReport], fingerprint: str) -> bool:
    """Whether the server has taken these layers on some Service."""
    return any(report.accepted == fingerprint for report in reports)


def last_good(resource: Json, accepted: Sequence[Layer] | None) -> LastGood:
    return (
        encode_layers(describe_target(resource), accepted)
        if accepted
        else get_nested(resource, "status", "lastGood") or LastGood()
    )


def types_at_stake(good: LastGood, reports: Sequence[TargetReport]) -> frozenset[str]:
    """The types on which a pin is critical: one that a new Service would get, or one that is in effect."""
    return critical_types(paths_of(decode_layers(good))).union(*{report.critical_types for report in reports})


def without_target(resource: Json, refusal: str | None) -> ReconcileResult:
    if refusal:
        message = (
            f"the server refuses the pins: {refusal}. Until that is corrected, a new Service gets the last good ones"
        )
        return ReconcileResult("stalled", "Rejected", message)
    place = f"namespace {resource['metadata']['namespace']}" if kind_of(resource).namespaced else "the cluster"
    absence = f"{place} has no Service {describe_target(resource)}"
    if mode_of(resource) == "Report":
        return ReconcileResult("ready", REPORTED, absence)
    # A name or a set of labels stands for Services that are expected. Any other selector is a rule for what may come.
    if kind_of(resource).namespaced and not any(map(resource["spec"]["target"].get, ("matchExpressions", "types"))):
        return ReconcileResult("reconciling", "TargetNotFound", f"{absence}; it is pinned as soon as there is one")
    return ReconcileResult("ready", "AsDeclared", f"{absence}; it is pinned as soon as there is one")
