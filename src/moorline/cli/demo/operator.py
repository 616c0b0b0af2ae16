"""Moorline's operator, as a process of its own beside the demo's sandbox."""

import os
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from moorline.cli.demo.runner import Runner
from moorline.meta.errors import MoorlineError
from moorline.operator.install.crds import crds
from moorline.sandbox import SandboxRequestError
from moorline.sandbox.workspace import Workspace

_CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
_WEBHOOK = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/moorline"


def webhook_flags() -> list[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return ["--webhook-url", f"https://127.0.0.1:{probe.getsockname()[1]}"]


@contextmanager
def running_operator(runner: Runner) -> Iterator[None]:
    """The workspace ends the process even if the demo is killed."""
    sandbox = runner.sandbox
    for crd in crds():
        url = f"{_CRDS}/{crd['metadata']['name']}?fieldManager=demo"
        sandbox.request("PATCH", url, crd, content_type="application/apply-patch+yaml")
    with closing(Workspace(Path(tempfile.gettempdir()), "moorline-demo-")) as workspace:
        flags = ["--kubeconfig", str(sandbox.kubeconfig), "--http-port", "0", *webhook_flags()]
        command = [sys.executable, "-m", "moorline", "operator", *flags]
        workspace.spawn("operator", command, os.environ)

        def leads() -> bool:
            if workspace.exited():
                raise MoorlineError("the demo's operator has stopped")
            return " leading " in workspace.log("operator")

        try:
            runner.wait_until(leads, "its operator to start")
            yield
        except MoorlineError as error:
            raise MoorlineError(f"{error}\nThe operator's log ends with:\n{workspace.tail('operator')}") from None
    with suppress(SandboxRequestError):  # It is absent if the operator had no webhook.
        sandbox.request("DELETE", _WEBHOOK)
