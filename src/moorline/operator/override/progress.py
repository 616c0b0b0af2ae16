"""Where the override's reconcile and its Services' reconciles meet. It is the leader's memory, and does no I/O.

A new leader starts with none, and fills it by reconciling each Service once.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from moorline.meta.paths import KubeObject, get_nested
from moorline.meta.store import Key, key_of
from moorline.meta.validation import dns_label
from moorline.operator.override.server_checks import Judgement
from moorline.operator.override.target_report import TargetReport
from moorline.resources.status import TargetEntry

# Owners that generate names never bring a deleted Service back.
MOST_DELETED = 5_000


@dataclass(slots=True)
class Progress:
    """Of one override. Its maps are by the Service's name."""

    uid: str
    # The generation and the layers' fingerprint that Services may get: the finalizer is on, and the webhook is set.
    started: tuple[int, str] | None = None
    started_at: float = 0.0
    reported_at: float = 0.0  # when the status last said how many are pending
    pending: set[str] = field(default_factory=set)  # not reconciled since then
    reports: dict[str, TargetReport] = field(default_factory=dict)
    # What was last seen of Services that have no report: deleted ones, and those that only the status knows of.
    earlier: dict[str, TargetEntry] = field(default_factory=dict)
    imported: set[str] = field(default_factory=set)
    judged: tuple[str, Judgement] | None = None  # a fingerprint, and what the server said of it with no target
    is_blocked: bool = False  # It cannot have its finalizer, so younger overrides do not wait for it.

    def entry(self, name: str) -> TargetEntry:
        return self.reports[name].entry if name in self.reports else self.earlier.get(name, TargetEntry())


class ProgressBoard:
    """`on_change` gets an override whose status may be out of date, and whether its last pending Service is done."""

    def __init__(self, on_change: Callable[[Key, bool], None]) -> None:
        self._on_change = on_change
        self._overrides: dict[Key, Progress] = {}
        self._by_service: dict[Key, set[str]] = {}  # the overrides that have a report on it, or wait for one

    def of(self, override: KubeObject) -> Progress:
        key, uid = key_of(override), override["metadata"]["uid"]
        if key not in self._overrides or self._overrides[key].uid != uid:
            self.forget(key)
            self._overrides[key] = Progress(uid)
            self.import_status(override)
        return self._overrides[key]

    def size(self, override: Key) -> int:
        progress = self._overrides.get(override)
        return len(progress.reports) + len(progress.pending) if progress else 0

    def import_status(self, override: KubeObject) -> list[str]:
        """Takes in the entries that an earlier leader wrote, or that a restore has added. Returns their names."""
        progress, names = self.of(override), []
        entries: list[TargetEntry] = get_nested(override, "status", "targets") or []
        for entry in entries:
            name = entry.get("name", "")
            is_news = name not in progress.imported and (progress.started is None or "uid" not in entry)
            if is_news and not dns_label(name):
                progress.imported.add(name)
                progress.earlier.setdefault(name, entry)
                names.append(name)
        return names

    def recall(self, override: KubeObject | None, name: str) -> TargetEntry:
        return self.of(override).entry(name) if override else TargetEntry()

    def expect(self, override: KubeObject, names: Iterable[str]) -> None:
        namespace, override_name = key_of(override)
        pending = self.of(override).pending
        for name in names:
            pending.add(name)
            self._by_service.setdefault((namespace, name), set()).add(override_name)

    def report(self, override: KubeObject, name: str, report: TargetReport | None) -> None:
        self.of(override)
        self._set(key_of(override), name, report)

    def close(self, service: Key, *, is_deleted: bool, except_for: Collection[str] = ()) -> None:
        """The Service is no longer a target of the overrides that knew it."""
        for name in [each for each in self._by_service.get(service, ()) if each not in except_for]:
            progress = self._overrides[service[0], name]
            last = progress.entry(service[1])
            self._set((service[0], name), service[1], None)
            if is_deleted and last:
                progress.earlier[service[1]] = last
                if len(progress.earlier) > MOST_DELETED and not progress.pending:
                    del progress.earlier[next(iter(progress.earlier))]

    def _set(self, override: Key, name: str, report: TargetReport | None) -> None:
        progress, service = self._overrides[override], (override[0], name)
        was_pending, is_new = name in progress.pending, progress.reports.get(name) != report
        progress.pending.discard(name)
        progress.earlier.pop(name, None)
        if bool(report) != (name in progress.reports):
            self._notify_others(service, override)
        if report:
            progress.reports[name] = report
            self._by_service.setdefault(service, set()).add(override[1])
        else:
            progress.reports.pop(name, None)
            self._unlink(service, override[1])
        if (was_pending or is_new) and not progress.pending:
            self._on_change(override, was_pending)

    def overrides_of(self, service: Key) -> list[Key]:
        return [(service[0], name) for name in self._by_service.get(service, ())]

    def notify_neighbours(self, override: Key) -> None:
        """What an outage does to a Service depends on all of its overrides."""
        for name in self._overrides[override].reports:
            self._notify_others((override[0], name), override)

    def _notify_others(self, service: Key, override: Key) -> None:
        for other in self.overrides_of(service):
            if other != override:
                self._on_change(other, False)

    def _unlink(self, service: Key, override_name: str) -> None:
        if service in self._by_service:
            self._by_service[service].discard(override_name)
            if not self._by_service[service]:
                del self._by_service[service]

    @property
    def services(self) -> Collection[Key]:
        return self._by_service.keys()

    def forget(self, override: Key) -> None:
        if progress := self._overrides.pop(override, None):
            for name in (*progress.reports, *progress.pending):
                self._unlink((override[0], name), override[1])

    def forget_all(self) -> None:
        """Another leader may have been at work, so the statuses know better."""
        self._overrides.clear()
        self._by_service.clear()
