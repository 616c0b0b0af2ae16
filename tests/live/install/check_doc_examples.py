"""The pages whose commands cost too much for `make test`. `make soak` runs them."""

import pytest

from tests.support.pages import blocks, command
from tests.support.reader import QUICK_START, UNINSTALL, new_reader, script
from tests.support.transcripts import Comparison

RESTORE = "docs/how-to/restore-on-a-new-cluster.md"


@pytest.fixture
def reader(tmp_path):
    with new_reader(tmp_path) as reader:
        yield reader


def test_a_move_to_a_new_load_balancer_and_back(reader):
    reader.start_operator()
    reader.follow_page("docs/how-to/move-to-a-new-load-balancer.md")


def test_a_restored_service_has_its_old_numbers(reader):
    reader.start_operator()
    before, *after = blocks(RESTORE, "console")
    reader.follow([before], comparison := Comparison())
    reader.shell(command(RESTORE, "> dump.yaml"))
    reader.follow(after, comparison)


def test_the_install_for_a_real_cluster_is_accepted_upgraded_and_removed(reader):
    """The sandbox only marks the operator's pods ready."""
    shell = reader.shell
    assert "successfully rolled out" in "".join(map(shell, script(QUICK_START, "rollout status")))
    reader.image = "moorline:0.2.0"
    parts = (script(UNINSTALL, words) for words in ("--crds-only | kubectl apply", "--image", "rollout"))
    assert "successfully rolled out" in "".join(shell(line) for part in parts for line in part)
    assert "moorline:0.2.0" in shell("kubectl -n moorline-system get deployment moorline -o wide")
    shell(*script(QUICK_START, "kubectl delete"))
    assert "moorline" not in shell("kubectl get crds,namespaces,clusterroles,mutatingwebhookconfigurations -o name")
