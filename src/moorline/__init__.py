"""Moorline keeps Kubernetes Services the way they were declared.

The names in `__all__` are the whole public API; `docs/reference/library.md` describes them. They load on first use,
so that the command line and the pytest plugin pay only for what they need.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from moorline.version import VERSION as __version__

if TYPE_CHECKING:
    from moorline.engine.compose.desired import Desired
    from moorline.engine.compose.layer import Layer
    from moorline.engine.compose.merge import compose
    from moorline.engine.plan.model import Plan, Request
    from moorline.engine.service.diff import Change
    from moorline.executor.ensure import ensure, ensure_async
    from moorline.executor.results import NotAsDeclared, Refused, Result
    from moorline.kube.client import connect
    from moorline.meta.errors import InvalidInput, MoorlineError
    from moorline.resources.override.library_plan import plan

__all__ = [
    "Change",
    "Desired",
    "InvalidInput",
    "Layer",
    "MoorlineError",
    "NotAsDeclared",
    "Plan",
    "Refused",
    "Request",
    "Result",
    "__version__",
    "compose",
    "connect",
    "ensure",
    "ensure_async",
    "plan",
]

_HOMES = {
    "engine.service.diff": ("Change",),
    "engine.compose.merge": ("compose",),
    "engine.compose.desired": ("Desired",),
    "meta.errors": ("InvalidInput", "MoorlineError"),
    "engine.compose.layer": ("Layer",),
    "resources.override.library_plan": ("plan",),
    "engine.plan.model": ("Plan", "Request"),
    "kube.client": ("connect",),
    "executor.ensure": ("ensure", "ensure_async"),
    "executor.results": ("NotAsDeclared", "Refused", "Result"),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = value = getattr(import_module(f"moorline.{home}"), name)
            return value
    raise AttributeError(f"module 'moorline' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
