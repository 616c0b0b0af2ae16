"""Runs the chart's health checks as Argo CD does (util/lua/lua.go), but in the reference interpreter of Lua 5.1."""

import json
import subprocess

import yaml

from charts.generate import CHART
from moorline.sandbox.binaries import Package, program

PATCH = CHART / "files/argocd-health.yaml"
_PROGRAM = """
obj = {resource}
local check, write = assert(loadstring({script})), io.write
-- Argo CD does not open these for a check that comes from its ConfigMap.
getmetatable("").__index, string, math, io, debug, os = nil
local result = check()
write(result.status, "\\n", result.message)
"""


def _literal(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"[{_literal(key)}] = {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "{" + ", ".join(map(_literal, value)) + "}"
    if isinstance(value, str):
        return '"' + "".join(f"\\{byte:03}" for byte in value.encode()) + '"'
    return "nil" if value is None else json.dumps(value)


def health(resource, settings=None):
    """The status and the message. `settings` is the data of argocd-cm."""
    key = f"resource.customizations.health.{resource['apiVersion'].partition('/')[0]}_{resource['kind']}"
    script = (settings or yaml.safe_load(PATCH.read_text())["data"])[key]
    text = _PROGRAM.format(resource=_literal(resource), script=_literal(script))
    done = subprocess.run([program(Package("lua", "5.1.5"), "lua"), "-"], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    status, _, message = done.stdout.partition("\n")
    return status, message
