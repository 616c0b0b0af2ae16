"""Runs the chart's health checks as Argo CD does (util/lua/lua.go), but in the reference interpreter of Lua 5.1."""

import yaml
from lupa.lua51 import LuaRuntime

from charts.generate import CHART

PATCH = CHART / "files/argocd-health.yaml"


def health(resource, settings=None):
    """The status and the message. `settings` is the data of argocd-cm."""
    key = f"resource.customizations.health.{resource['apiVersion'].partition('/')[0]}_{resource['kind']}"
    script = (settings or yaml.safe_load(PATCH.read_text())["data"])[key]
    lua = LuaRuntime()
    lua.globals().obj = lua.table_from(resource, recursive=True)
    # Argo CD does not open these for a check that comes from its ConfigMap.
    lua.execute('getmetatable("").__index, string, math, io, debug, os, python = nil')
    result = lua.execute(script)
    return result["status"], result["message"]
