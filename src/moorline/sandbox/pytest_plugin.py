"""pytest fixtures. pytest loads this wherever Moorline is installed, so it imports the rest late."""

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from moorline.sandbox.errors import SandboxError

if TYPE_CHECKING:
    from moorline.sandbox import Sandbox


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("moorline").addoption(
        "--moorline-kubernetes-version",
        default="1.34",
        metavar="VERSION",
        help="Kubernetes version of the moorline_sandbox fixture (default: %(default)s)",
    )


@pytest.fixture(scope="session")
def moorline_sandbox(pytestconfig: pytest.Config) -> Iterator["Sandbox"]:
    """A running Kubernetes control plane, shared by the session."""
    from moorline.sandbox import Sandbox

    version = pytestconfig.getoption("--moorline-kubernetes-version")
    try:
        sandbox = Sandbox(version, progress=lambda line: print(line, file=sys.stderr)).start()
    except SandboxError as error:
        # Never a skip: a run that tested nothing must not pass.
        raise pytest.fail.Exception(f"the Moorline sandbox did not start: {error}", pytrace=False) from None
    yield sandbox
    sandbox.stop()


@pytest.fixture
def moorline_namespace(moorline_sandbox: "Sandbox") -> Iterator[str]:
    """The name of a new namespace. Its deletion is asked for after the test, and not waited for."""
    made = moorline_sandbox.request("POST", "/api/v1/namespaces", {"metadata": {"generateName": "test-"}})
    name = made["metadata"]["name"]
    yield name
    with contextlib.suppress(SandboxError):  # The test may have deleted it.
        # The namespace controller waits 5 s, and the next test may want the same node port.
        for service in moorline_sandbox.request("GET", f"/api/v1/namespaces/{name}/services")["items"]:
            with contextlib.suppress(SandboxError):
                path = f"/api/v1/namespaces/{name}/services/{service['metadata']['name']}"
                moorline_sandbox.request("DELETE", path)
        moorline_sandbox.request("DELETE", f"/api/v1/namespaces/{name}")
