import gc
import os
import signal

import pytest

pytest.register_assert_rewrite("tests.support")

# No test, and no program that a test starts, may find the user's cluster.
os.environ["KUBECONFIG"] = os.path.join(os.path.dirname(__file__), "no-such-kubeconfig")
os.environ.pop("KUBERNETES_SERVICE_HOST", None)
# The control planes take most of the suite's CPU time, and far less when they collect garbage less often.
os.environ.setdefault("GOGC", "400")
# The workers fill the cores already, and Go's spare threads would only spin.
os.environ.setdefault("GOMAXPROCS", "1")

# A shell's background job ignores Ctrl-C, and so would the programs that tests interrupt.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


# The files that take longest. One that started late would run on alone.
LONG_FILES = (
    "test_probe.py",
    "test_override.py",
    "test_faults.py",
    "test_outages.py",
    "test_three_ways.py",
    "test_operator_process.py",
    "test_doc_examples.py",
    "test_no_harm.py",
    "test_signals.py",
    "test_stored.py",
    "test_systems.py",
    "test_deploy.py",
    "test_with_and_without_overrides.py",
)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Workers take files in this order: the long ones first, and the unit tests last, to fill the gaps."""
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: (item.nodeid.startswith("tests/unit/"), item.path.name not in LONG_FILES))


def pytest_collection_finish():
    gc.freeze()  # What has been collected lives to the end, and each full collection would scan it again.


@pytest.fixture
def cluster(moorline_sandbox):
    from tests.support.cluster import Cluster
    from tests.support.namespaces import temporary_namespace

    with temporary_namespace(moorline_sandbox) as name:
        yield Cluster(moorline_sandbox, name)


@pytest.fixture
def say(capsys):
    """Prints a figure at once, also from a test that passes."""

    def say(line):
        with capsys.disabled():
            print(f"\n  {line} ", end="")

    return say
