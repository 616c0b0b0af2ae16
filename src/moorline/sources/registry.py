"""The sources for other operators' resources. A new one is a module and an entry here."""

from importlib import import_module

from moorline.sources.source import Source

_MODULES = (
    "kubeblocks",
    "kong",
    "zalando",
    "moco",
    "strimzi",
)

SOURCES: tuple[Source, ...] = tuple(import_module(f"moorline.sources.{name}").SOURCE for name in _MODULES)
