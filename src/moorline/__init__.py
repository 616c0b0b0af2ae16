"""Moorline keeps Kubernetes Services the way they were declared.

The names in `__all__` are the whole public API; `docs/library.md` describes them. They load on first use,
so that the command line and the pytest plugin pay only for what they need.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from moorline.version import VERSION as __version__

if TYPE_CHECKING:
    from moorline.engine.changes import Change
    from moorline.engine.compose import compose
    from moorline.engine.desired import Desired
    from moorline.engine.errors import InvalidInput, MoorlineError
    from moorline.engine.layer import Layer
    from moorline.engine.plan import plan
    from moorline.engine.result import Plan, Request
    from moorline.kube.client import connect
    from moorline.kube.ensure import ensure, ensure_async
    from moorline.kube.execute import NotAsDeclared, Refused, Result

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
    "engine.changes": ("Change",),
    "engine.compose": ("compose",),
    "engine.desired": ("Desired",),
    "engine.errors": ("InvalidInput", "MoorlineError"),
    "engine.layer": ("Layer",),
    "engine.plan": ("plan",),
    "engine.result": ("Plan", "Request"),
    "kube.client": ("connect",),
    "kube.ensure": ("ensure", "ensure_async"),
    "kube.execute": ("NotAsDeclared", "Refused", "Result"),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = value = getattr(import_module(f"moorline.{home}"), name)
            return value
    raise AttributeError(f"module 'moorline' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
