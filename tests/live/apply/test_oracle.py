"""The API server judges generated histories.

MOORLINE_SOAK=1 runs 10,000 steps, half on each kind of sandbox. MOORLINE_SEED chooses other histories.
"""

import os

import pytest

from moorline.engine.plan import pinned_merge, port_merge, three_way, update
from moorline.engine.service import consequences, diff
from moorline.engine.service.record import Record
from tests.support.dual_stack import dual, dual_sandbox  # noqa: F401
from tests.support.oracle import Oracle

SOAK = os.environ.get("MOORLINE_SOAK") == "1"
STEPS = 5000 if SOAK else 400
SEED = int(os.environ.get("MOORLINE_SEED", "1"))


@pytest.mark.parametrize("stack", ["single", "dual"])
def test_generated_histories(request, capsys, stack):
    cluster = request.getfixturevalue("dual" if stack == "dual" else "cluster")
    with Oracle(cluster, dual_stack=stack == "dual") as oracle:
        oracle.run(STEPS, SEED * 2 + (stack == "dual"))
    assert oracle.seen.total() == STEPS
    assert {"created", "configured", "unchanged", "replaced", "edited"} <= oracle.seen.keys()
    if SOAK:
        with capsys.disabled():
            ends = ", ".join(f"{count} {end}" for end, count in oracle.seen.most_common())
            print(f"\n{oracle.seen.total()} steps on {stack}-stack {cluster.sandbox.version}, seed {SEED}: {ends}")


def forget_what_was_declared(patch):
    real = pinned_merge.three_way_merge
    patch.setattr(
        pinned_merge, "three_way_merge", lambda desired, live, record, cede: real(desired, live, Record(), cede)
    )


def wipe_foreign_labels(patch):
    real = three_way.writable_copy

    def without_labels(service):
        copy = real(service)
        copy["metadata"].pop("labels", None)
        return copy

    patch.setattr(three_way, "writable_copy", without_labels)


def leave_node_ports_behind_in_a_rename(patch):
    real = port_merge.PortMerge._merge

    def merge(self, held, values, live, recorded):
        port = real(self, held, values, live, recorded)
        if port.get("name") != live.get("name") and "nodePort" not in held:
            port.pop("nodePort", None)
        return port

    patch.setattr(port_merge.PortMerge, "_merge", merge)


def keep_removals_out_of_the_diff(patch):
    patch.setattr(
        update, "changes_between", lambda *sides: [c for c in diff.changes_between(*sides) if c.new is not None]
    )


def release_node_ports_in_silence(patch):
    patch.setattr(consequences, "_node_ports", lambda old, new: ())


def rewrite_the_record_each_time(patch):
    patch.setattr(Record, "says_the_same_as", lambda self, other: False)


def keep_what_the_type_forbids(patch):
    patch.setattr(three_way, "clear_forbidden", lambda service, was: None)


@pytest.mark.parametrize(
    ("sabotage", "verdict"),
    [
        (forget_what_was_declared, "^dropped"),
        (wipe_foreign_labels, r"^foreign metadata\.labels"),
        (leave_node_ports_behind_in_a_rename, "^allocation: node port lost"),
        (keep_removals_out_of_the_diff, "^the diff"),
        (release_node_ports_in_silence, "went unannounced"),
        (rewrite_the_record_each_time, "^a repeat wrote"),
        (keep_what_the_type_forbids, "^refused without cause|^the diff|^no webhook is here"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_broken_rule_is_caught(cluster, monkeypatch, sabotage, verdict):
    sabotage(monkeypatch)
    with Oracle(cluster, dual_stack=False) as oracle, pytest.raises(AssertionError, match=verdict):
        oracle.run(2000, 0)
