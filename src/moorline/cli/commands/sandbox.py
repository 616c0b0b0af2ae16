"""`moorline sandbox`: run a local control plane until interrupted."""

import contextlib
import shlex
import sys

import click

from moorline.cli import options
from moorline.cli.options import option
from moorline.cli.process import Terminated, signals_interrupt_once


@click.command()
@options.kubernetes_version
@option("--dual-stack", is_flag=True, help="Give Services IPv6 addresses as well as IPv4.")
@option("--mutating-policies", is_flag=True, help="Turn on MutatingAdmissionPolicy, to try `moorline policy`.")
@option("--simulate", is_flag=True, help="Mark workloads and pods ready, and give load balancers addresses.")
def sandbox(kubernetes_version: str, dual_stack: bool, mutating_policies: bool, simulate: bool) -> None:
    """Run a real Kubernetes control plane on this machine.

    It has no kubelet, so Pods do not run. Ctrl-C stops it and deletes its data.
    """
    with contextlib.suppress(KeyboardInterrupt, Terminated), signals_interrupt_once():
        from moorline.sandbox.cluster import Sandbox, supervise

        with Sandbox(
            kubernetes_version,
            dual_stack=dual_stack,
            mutating_policies=mutating_policies,
            simulate=simulate,
            progress=fetch_progress,
        ) as running:
            print(f"export KUBECONFIG={shlex.quote(str(running.kubeconfig))}", flush=True)
            pods = "Pods are marked ready, but do not run" if simulate else "It has no nodes: Pods do not run"
            print(
                f"Kubernetes {running.version} is ready at {running.url}. {pods}.\n"
                "Paste the export line into another terminal, then use moorline or kubectl there.\n"
                f"Audit log: {running.audit_log}\n"
                "Ctrl-C stops the sandbox and deletes its data.",
                file=sys.stderr,
            )
            supervise(running)


def fetch_progress(line: str) -> None:
    """Shows a download on stderr. Pass it as `Sandbox(progress=fetch_progress)`."""
    print(line, file=sys.stderr, flush=True)
