"""Running a kubeconfig's credential plugin (`exec`), as cloud providers' kubeconfigs ask."""

import base64
import json
import os
import shutil
import subprocess
import sys
from datetime import datetime

from moorline.kube.kubeconfig import KubeContext, pem
from moorline.meta.errors import ErrorWithLog, MoorlineError
from moorline.meta.paths import Json, get_nested

_CLUSTER_KEYS = ("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url", "disable-compression")
_EXTENSION = "client.authentication.k8s.io/exec"
# Every request waits for a running plugin, so one that hangs would stop an operator for good.
_UNATTENDED_SECONDS = 180.0


def run_plugin(kube_context: KubeContext) -> Json:
    """The ExecCredential's status: a token, a client certificate with its key, or both."""
    plugin = kube_context.user["exec"]
    who = f"the credential plugin of context {kube_context.name} ({plugin['command']})"
    mode = plugin.get("interactiveMode")
    interactive = mode != "Never" and os.isatty(0)
    if mode == "Always" and not interactive:
        raise MoorlineError(f"{who} needs a terminal on standard input; give -f a file, and run it from a terminal")
    spec = {"interactive": interactive} | (
        {"cluster": _describe(kube_context)} if plugin.get("provideClusterInfo") else {}
    )
    asked = {"apiVersion": plugin.get("apiVersion"), "kind": "ExecCredential", "spec": spec}
    variables = {entry["name"]: entry.get("value") or "" for entry in plugin.get("env") or ()}
    # A person must see a login prompt as it comes. For anyone else, the plugin's words go into the error.
    is_watched = bool(sys.stderr and sys.stderr.isatty())
    try:
        done = subprocess.run(
            [plugin["command"], *(plugin.get("args") or ())],
            # As in kubectl, our own PATH finds the program, even if its `env` sets another.
            executable=shutil.which(plugin["command"]),
            stdin=None if interactive else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=None if is_watched else subprocess.PIPE,
            env={**os.environ, **variables, "KUBERNETES_EXEC_INFO": json.dumps(asked)},
            timeout=None if interactive or is_watched else _UNATTENDED_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise MoorlineError(f"{who} gave no answer in {_UNATTENDED_SECONDS:g} s; run it by hand") from None
    except OSError as error:
        hint = " ".join(str(plugin.get("installHint") or "install it, or correct the kubeconfig").split())
        raise MoorlineError(f"{who} cannot be run: {error.strerror}; {hint}") from None
    if done.returncode:
        detail = (done.stderr or b"").decode(errors="replace").strip()[-1000:]
        raise ErrorWithLog(f"{who} failed: {detail or f'exit code {done.returncode}'}; run it by hand, or log in again")
    try:
        status = get_nested(json.loads(done.stdout), "status")
    except ValueError:
        status = None
    if not (
        get_nested(status, "token")
        or (get_nested(status, "clientCertificateData") and get_nested(status, "clientKeyData"))
    ):
        raise MoorlineError(f"{who} printed no token and no client certificate; run it by hand, or log in again")
    return dict(status)


def expiry_of(status: Json) -> float:
    stamp = status.get("expirationTimestamp")
    if not stamp or str(stamp).startswith("0001-01-01"):  # Go's unset time
        return float("inf")
    try:
        return datetime.fromisoformat(stamp).timestamp()
    except (ValueError, TypeError):
        raise ValueError(f"the plugin's expirationTimestamp, {stamp!r}, is not an RFC 3339 time") from None


def _describe(kube_context: KubeContext) -> Json:
    cluster = kube_context.cluster
    described = {key: cluster[key] for key in _CLUSTER_KEYS if key in cluster}
    if authority := pem(cluster, "certificate-authority"):
        described["certificate-authority-data"] = base64.b64encode(authority).decode()
    for extension in cluster.get("extensions") or ():
        if extension["name"] == _EXTENSION:
            described["config"] = extension["extension"]
    return described
