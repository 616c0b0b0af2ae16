"""The rights that `--manage` adds. They follow from what each source reads and writes."""

from collections.abc import Collection, Iterator

from moorline.engine.kinds import EVENT, Kind
from moorline.engine.paths import Json
from moorline.operator.install.rbac import WATCH, rule
from moorline.sources.registry import named
from moorline.sources.source import Source


def manage_rules(names: Collection[str], *, namespaced: bool) -> list[Json]:
    rules = [each for source in named(names) for kind, each in _rules(source) if kind.namespaced == namespaced]
    # To learn, after a restart, what it has already said.
    return [rule(EVENT, "list"), *rules] if names and namespaced else rules


def _rules(source: Source) -> Iterator[tuple[Kind, Json]]:
    carried = source.carrier.kind if source.carrier else None
    for kind in dict.fromkeys((*source.roots, *source.reads, *filter(None, [carried]))):
        # An owner is read live before a risky write, and a request fails only on the word of live reads.
        verbs = ["get", *WATCH] if kind in source.roots or source.requests else [*WATCH]
        if kind in source.requests:
            verbs.append("delete")  # after its time to live
            yield kind, rule(kind, "patch", subresource="status")
        elif kind in source.roots and source.requests:
            verbs.append("patch")
        elif kind == carried:
            verbs += ("create", "update", "delete")
        yield kind, rule(kind, *verbs)
