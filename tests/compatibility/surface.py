"""The part of the public surface that shows without a cluster. It holds no wording, and no module's path."""

import inspect
import json
import re
import subprocess
import sys
import tempfile
import tomllib

import click
import yaml

import moorline
import moorline.probe
import moorline.sandbox
import moorline.sandbox.binaries
from moorline.cli import main
from tests.compatibility.recordings import HERE
from tests.support import cli

ROOT = HERE.parents[1]
CHART = ROOT / "charts" / "moorline"
SANDBOX_METHODS = ("start", "stop", "request", "kubeconfig_for", "mark", "requests", "writes", "restart_api_server")
# Arguments that the docs do not give, and that are therefore free to change.
UNDOCUMENTED = {"moorline.Layer": "line_of", "moorline.sandbox.binaries.tool": "progress"}


def _present(**traits):
    return {trait: value for trait, value in traits.items() if value is not None and value is not False and value != []}


def _default(parameter, context):
    """As the command gets it, so that 300 and "5m" are the same."""
    value = None if "--help" in parameter.opts else parameter.to_info_dict()["default"]
    if isinstance(value, str):
        value = parameter.process_value(context, value)
    if isinstance(value, str):
        return value.replace(moorline.__version__, "VERSION")
    return value + 0 if isinstance(value, float) else value if isinstance(value, int) else None


def _parameters(title, command, context):
    found, required = {}, []
    parameters = command.get_params(context)
    arguments = [each for each in parameters if each.param_type_name == "argument"]
    for each in parameters:
        traits = {"default": _default(each, context)} | _present(
            repeats=each.multiple or each.nargs == -1,
            choices=list(getattr(each.type, "choices", ())),
            minimum=getattr(each.type, "min", None),
            maximum=getattr(each.type, "max", None),
        )
        if each in arguments:
            names = [f"argument {arguments.index(each) + 1}"]
            found[f"{title} {names[0]}"] = traits
        else:
            # Under each long name, so that a flag may get a new one beside the old.
            names = [name for name in each.opts if name.startswith("--")] or each.opts
            traits |= {"takesValue": not each.is_flag, "spellings": sorted((*each.opts, *each.secondary_opts))}
            found |= {f"{title} {name}": traits for name in names}
        required += [min(each.opts, key=len) if each not in arguments else names[0]] if each.required else []
    return {title: _present(required=required)} | found


def commands():
    top = main.moorline
    context = click.Context(top, **top.context_settings)
    found = _parameters("moorline", top, context)
    for name in top.list_commands(context):
        command = top.get_command(context, name)
        found |= _parameters(name, command, command.context_class(command, parent=context))
    return found


def packaging():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    names = [f"program {name}" for name in project["scripts"]]
    return {name: {} for name in (*names, *(f"extra {name}" for name in project["optional-dependencies"]))}


def _signature(title, function):
    found, required = {}, []
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name in ("self", UNDOCUMENTED.get(title)):
            continue
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind)
        found[f"{title}({stars or each.name})"] = _present(
            position=None if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD) else position,
            byName=each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY),
            default=None if each.default is each.empty else repr(each.default),
        )
        required += [each.name] if each.default is each.empty and not stars else []
    return {title: {"awaited": inspect.iscoroutinefunction(function)} | _present(required=required)} | found


def library():
    public = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in (moorline, moorline.sandbox, moorline.probe)
        for name in module.__all__
    }
    errors = {name: each for name, each in public.items() if inspect.isclass(each) and issubclass(each, BaseException)}
    found = {name: {"isClass": inspect.isclass(each)} for name, each in public.items()}
    for name, error in errors.items():
        bases = (errors | {"Exception": Exception}).items()
        found[name]["bases"] = [other for other, base in bases if issubclass(error, base) and base is not error]

    # Callers make only these two classes. The others are results, whose members `behaviour` observes.
    called = {name: each for name, each in public.items() if inspect.isfunction(each)}
    called |= {name: public[name] for name in ("moorline.Layer", "moorline.sandbox.Sandbox")}
    called |= {f"Sandbox.{name}": getattr(moorline.sandbox.Sandbox, name, None) for name in SANDBOX_METHODS}
    called["Plan.to_json"] = getattr(moorline.Plan, "to_json", None)
    called["moorline.sandbox.binaries.tool"] = moorline.sandbox.binaries.tool
    for name, function in called.items():
        found |= _signature(name, function) if function else {}
    return found


def fixtures():
    """As another project's pytest finds them."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pytest", "--fixtures", "--color=no", "--moorline-kubernetes-version=1.34"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    listed = re.findall(r"^(moorline_\w+)(?: \[(\w+) scope\])? --", done.stdout, re.MULTILINE)
    return {name: {"scope": scope or "function"} for name, scope in listed}


def _schema(path, schema):
    nested = ("properties", "items", "additionalProperties")
    traits = {k: v for k, v in schema.items() if k not in (*nested, "description", "x-kubernetes-validations")}
    rules = [each["rule"] for each in schema.get("x-kubernetes-validations", ())]
    found = {path: traits | _present(rules=rules, closed=schema.get("additionalProperties") is False)}
    for name, inner in schema.get("properties", {}).items():
        found |= _schema(f"{path}.{name}", inner)
    for key, suffix in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(schema.get(key), dict):
            found |= _schema(path + suffix, schema[key])
    return found


def _crds(text):
    found = {}
    for crd in filter(None, yaml.safe_load_all(text)):
        spec = crd["spec"]
        served = [version for version in spec["versions"] if version["served"]]
        found[crd["metadata"]["name"]] = spec["names"] | {"scope": spec["scope"], "served": [v["name"] for v in served]}
        for version in served:
            title = f"{spec['names']['kind']} {version['name']}"
            columns = [column["name"] for column in version.get("additionalPrinterColumns", ())]
            found[f"{title} table"] = {"columns": columns, "hasStatus": "status" in version.get("subresources", {})}
            found |= _schema(f"{title} $", version["schema"]["openAPIV3Schema"])
    return found


def crds():
    return _crds(cli.moorline("manifests", "--crds-only").ok().out)


def _defaults(path, value):
    if not (isinstance(value, dict) and value):
        return {path: {"default": value}}
    return {name: traits for key, item in value.items() for name, traits in _defaults(f"{path}.{key}", item).items()}


def chart():
    found = _schema("$", json.loads((CHART / "values.schema.json").read_text()))
    for name, traits in _defaults("$", yaml.safe_load((CHART / "values.yaml").read_text())).items():
        found[name] = found.get(name, {}) | traits
    return found


SECTIONS = {read.__name__: read for read in (commands, packaging, library, fixtures, crds, chart)}
