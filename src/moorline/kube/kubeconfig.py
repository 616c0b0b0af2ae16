"""Which context of which kubeconfig is meant, by kubectl's rules.

The official loader lets the last file choose the current context where kubectl lets the first, and so
could reach another cluster than kubectl does.
"""

import base64
import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from moorline.kube.http.proxies import DEFAULT_PORTS
from moorline.manifest.documents import parse
from moorline.meta.errors import InvalidInput, MoorlineError
from moorline.meta.paths import Json
from moorline.meta.validation import dns_label

_FILE_KEYS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")


@dataclass(frozen=True, slots=True)
class KubeContext:
    """One context of a kubeconfig, with its cluster and user entries."""

    paths: list[Path]
    name: str
    namespace: str
    cluster: Json
    user: Json
    user_name: str = ""
    user_file: Path | None = None


def pem(entry: Json, key: str) -> bytes:
    """A certificate or key that a cluster or user entry holds or points at. Empty if it has none."""
    if (data := entry.get(f"{key}-data")) is None:
        return Path(entry[key]).read_bytes() if key in entry else b""
    try:
        return base64.b64decode("".join(data.split()), validate=True)
    except (ValueError, AttributeError):
        raise ValueError(f"{key}-data is not base64") from None


def config_paths(explicit: str | None) -> list[Path]:
    if explicit:
        path = Path(os.path.expanduser(explicit))
        if not _exists(path):
            raise MoorlineError(f"{explicit}: no such kubeconfig; check the path")
        return [path]
    listed = [part for part in os.environ.get("KUBECONFIG", "").split(os.pathsep) if part]
    # Unlike Path's, this `expanduser` does not fail for a pod's user, who may have no home.
    return [Path(os.path.expanduser(part)) for part in listed or ["~/.kube/config"]]


def select(paths: list[Path], context: str | None) -> KubeContext | None:
    """None when the files configure nothing."""
    entries: dict[str, dict[str, Json]] = {"context": {}, "cluster": {}, "user": {}}
    user_files: dict[str, Path] = {}
    read = [(path, config) for path in paths if _exists(path) and (config := _read(path))]
    for path, config in read:
        context = context or config.get("current-context")
        for kind, named in entries.items():
            try:
                for entry in config.get(kind + "s") or ():
                    named.setdefault(entry["name"], _anchored(entry.get(kind) or {}, path.parent))
                    if kind == "user":
                        user_files.setdefault(entry["name"], path)
            except (TypeError, KeyError, AttributeError):
                raise MoorlineError(f"{path}: {kind}s must be a list of named entries; is it a kubeconfig?") from None
    if not entries["context"] and not entries["cluster"]:
        return None
    if not isinstance(context, str) or context not in entries["context"]:
        what = f"has no context {context}" if context else "sets no current context"
        known = ", ".join(map(str, entries["context"]))
        hint = f"pass --context with one of: {known}" if known else "add one with `kubectl config set-context`"
        raise MoorlineError(f"the kubeconfig {what}; {hint}")
    chosen = entries["context"][context]
    cluster = entries["cluster"].get(str(chosen.get("cluster")), {})
    if not isinstance(cluster.get("server"), str) or not cluster["server"]:
        raise MoorlineError(f"context {context} of the kubeconfig has no server; set one with kubectl config")
    cluster["server"] = _address(cluster["server"], "server", context)
    if "proxy-url" in cluster:
        cluster["proxy-url"] = _address(str(cluster["proxy-url"]), "proxy-url", context)
    if "user" in chosen and str(chosen["user"]) not in entries["user"] and cluster["server"].startswith("https:"):
        raise MoorlineError(f"context {context} names the user {chosen['user']}, which the kubeconfig lacks; add it")
    user_name = str(chosen.get("user"))
    user = entries["user"].get(user_name, {})
    if "exec" in user and not user["exec"].get("command"):
        raise MoorlineError(f"the credential plugin of context {context} has no command; correct the kubeconfig")
    namespace = str(chosen.get("namespace") or "default")
    if error := dns_label(namespace):
        raise MoorlineError(f"the namespace of context {context} in the kubeconfig: {error}")
    return KubeContext(
        [path for path, _ in read], context, namespace, cluster, user, user_name, user_files.get(user_name)
    )


def _exists(path: Path) -> bool:
    """One that we may not even look for counts too, and reading it then says why."""
    try:
        path.stat()
    except PermissionError:
        return True
    except OSError:
        return False
    return True


def _address(text: str, key: str, context: str) -> str:
    schemes = DEFAULT_PORTS if key == "proxy-url" else ("http", "https")
    try:
        url = urlsplit(text.strip() if "://" in text else "https://" + text.strip())
        if url.scheme in schemes and url.hostname and url.port != 0:
            return url.geturl().rstrip("/")
    except ValueError:
        pass
    kinds = "http, https or socks5" if key == "proxy-url" else "http or https"
    raise MoorlineError(f"the {key} of context {context} is not an {kinds} address; correct the kubeconfig")


def _read(path: Path) -> Json:
    try:
        documents, problems = parse(path.read_bytes(), str(path))
    except OSError as error:
        raise MoorlineError(f"{path}: cannot read the kubeconfig: {error.strerror}") from None
    if problems:
        raise InvalidInput(problems)
    config = documents[0].body if documents else {}
    if config.get("kind") not in (None, "", "Config"):
        raise MoorlineError(f"{path}: holds a {config['kind']}, and is not a kubeconfig; check the path")
    return config


def _anchored(entry: Json, folder: Path) -> Json:
    """Paths in a kubeconfig are relative to the file."""
    entry = {key: value for key, value in entry.items() if value not in (None, "")}
    entry |= {key: os.path.abspath(folder / entry[key]) for key in _FILE_KEYS if key in entry}
    if "exec" in entry and os.sep in entry["exec"].get("command", ""):
        entry["exec"] = entry["exec"] | {"command": os.path.abspath(folder / entry["exec"]["command"])}
    return entry
