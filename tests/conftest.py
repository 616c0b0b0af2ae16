import os
import signal

import pytest

pytest.register_assert_rewrite("tests.support")

# No test, and no program that a test starts, may find the user's cluster.
os.environ["KUBECONFIG"] = os.path.join(os.path.dirname(__file__), "no-such-kubeconfig")
os.environ.pop("KUBERNETES_SERVICE_HOST", None)
# The control planes take most of the suite's CPU time, and far less when they collect garbage less often.
os.environ.setdefault("GOGC", "400")

# A shell's background job ignores Ctrl-C, and so would the programs that tests interrupt.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def cluster(moorline_sandbox, moorline_namespace):
    from tests.support.cluster import Cluster

    return Cluster(moorline_sandbox, moorline_namespace)
