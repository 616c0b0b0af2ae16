"""The one call for operator authors."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from moorline.engine.compose.desired import Desired
from moorline.engine.compose.layer import Layer
from moorline.engine.compose.merge import merge_layers
from moorline.engine.plan.options import PlanOptions
from moorline.engine.plan.planner import ceded_paths
from moorline.engine.service.types import SERVICE
from moorline.executor.execute import Executor
from moorline.executor.results import Result
from moorline.executor.server_schema import ServerSchema
from moorline.kube.client import Client, connect
from moorline.meta.errors import InvalidInput, MoorlineError, Problem
from moorline.meta.validation import dns_label
from moorline.resources.override.own_pins import held_pin_warnings, library_pins


async def ensure_async(
    desired: Desired | Layer | Mapping[str, Any],
    *,
    namespace: str | None = None,
    client: Client | None = None,
    kubeconfig: str | os.PathLike[str] | None = None,
    context: str | None = None,
    allow_replace: bool = False,
    adopt: bool = False,
    cede: Sequence[str] = (),
    dry_run: bool = False,
) -> Result:
    """Make the live Service match `desired`, or raise a MoorlineError. Writes nothing when it already does."""
    if client and (kubeconfig or context):
        raise MoorlineError("the client has chosen its cluster already; give kubeconfig and context to connect()")
    wanted = desired if isinstance(desired, Desired) else merge_layers(desired)
    options = PlanOptions(allow_replace=allow_replace, adopt=adopt, cede=ceded_paths(cede), pins=library_pins(desired))
    if not wanted.name:
        raise InvalidInput([Problem("is missing; give the Service a name", "metadata.name")])
    if namespace and (invalid := dns_label(namespace)):
        raise InvalidInput([Problem(invalid, "namespace")])
    if namespace and wanted.namespace not in ("", namespace):
        message = f"is {wanted.namespace}, but the call says {namespace}; leave one of them out"
        raise InvalidInput([Problem(message, "metadata.namespace").about(wanted.name)])
    async with nullcontext(client) if client else connect(kubeconfig, context) as connected:
        wanted = replace(wanted, namespace=wanted.namespace or namespace or connected.namespace)
        if problems := await ServerSchema(connected).problems(wanted):
            raise InvalidInput(problems)
        try:
            live = await connected.get(SERVICE, wanted.namespace, wanted.name)
            executor = Executor(connected, dry_run="client" if dry_run else "none")
            result = await executor.shutdown.shield(executor.reconcile(wanted, live, options))
            return replace(result, warnings=(*result.warnings, *held_pin_warnings(result.plan)))
        except MoorlineError as error:
            error.args = (f"service/{wanted.name}: {error}",)
            raise


def ensure(
    desired: Desired | Layer | Mapping[str, Any],
    *,
    namespace: str | None = None,
    kubeconfig: str | os.PathLike[str] | None = None,
    context: str | None = None,
    allow_replace: bool = False,
    adopt: bool = False,
    cede: Sequence[str] = (),
    dry_run: bool = False,
) -> Result:
    """`ensure_async`, blocking."""
    call = ensure_async(
        desired,
        namespace=namespace,
        kubeconfig=kubeconfig,
        context=context,
        allow_replace=allow_replace,
        adopt=adopt,
        cede=cede,
        dry_run=dry_run,
    )
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:  # A notebook, say, has a loop running already.
            return thread.submit(asyncio.run, call).result()
    return asyncio.run(call)
