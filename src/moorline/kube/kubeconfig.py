"""Which context of which kubeconfig is meant, by kubectl's rules.

The official loader lets the last file choose the current context where kubectl lets the first, and so
could reach another cluster than kubectl does. It gets the chosen context alone.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from moorline.engine.errors import InvalidInput, MoorlineError
from moorline.engine.paths import Json
from moorline.sources.documents import parse

_FILE_KEYS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")


@dataclass(frozen=True, slots=True)
class Selection:
    paths: list[Path]
    name: str
    namespace: str
    cluster: Json
    user: Json

    def as_config(self) -> Json:
        return {
            "contexts": [{"name": self.name, "context": {"cluster": "chosen", "user": "chosen"}}],
            "clusters": [{"name": "chosen", "cluster": self.cluster}],
            "users": [{"name": "chosen", "user": self.user}],
        }


def config_paths(explicit: str | None) -> list[Path]:
    if explicit:
        path = Path(explicit).expanduser()
        if not path.exists():
            raise MoorlineError(f"{explicit}: no such kubeconfig; check the path")
        return [path]
    listed = [part for part in os.environ.get("KUBECONFIG", "").split(os.pathsep) if part]
    return [Path(part).expanduser() for part in listed or ["~/.kube/config"]]


def select(paths: list[Path], context: str | None) -> Selection | None:
    """None when the files configure nothing."""
    entries: dict[str, dict[str, Json]] = {"context": {}, "cluster": {}, "user": {}}
    read = [(path, config) for path in paths if path.exists() and (config := _read(path))]
    for path, config in read:
        context = context or config.get("current-context")
        for kind, named in entries.items():
            try:
                for entry in config.get(kind + "s") or ():
                    named.setdefault(entry["name"], _anchored(entry.get(kind) or {}, path.parent))
            except (TypeError, KeyError, AttributeError):
                raise MoorlineError(f"{path}: {kind}s must be a list of named entries; is it a kubeconfig?") from None
    if not entries["context"]:
        return None
    if not isinstance(context, str) or context not in entries["context"]:
        what = f"has no context {context}" if context else "sets no current context"
        known = ", ".join(map(str, entries["context"]))
        raise MoorlineError(f"the kubeconfig {what}; pass --context with one of: {known}")
    chosen = entries["context"][context]
    cluster = entries["cluster"].get(str(chosen.get("cluster")), {})
    if not isinstance(cluster.get("server"), str) or not cluster["server"]:
        raise MoorlineError(f"context {context} of the kubeconfig has no server; set one with kubectl config")
    if "://" not in cluster["server"]:
        cluster["server"] = "https://" + cluster["server"]
    user = entries["user"].get(str(chosen.get("user")), {})
    return Selection([path for path, _ in read], context, str(chosen.get("namespace") or "default"), cluster, user)


def _read(path: Path) -> Json:
    try:
        documents, problems = parse(path.read_bytes(), str(path))
    except OSError as error:
        raise MoorlineError(f"{path}: cannot read the kubeconfig: {error.strerror}") from None
    if problems:
        raise InvalidInput(problems)
    return documents[0].body if documents else {}


def _anchored(entry: Json, folder: Path) -> Json:
    """Paths in a kubeconfig are relative to the file."""
    entry = {key: value for key, value in entry.items() if value not in (None, "")}
    entry |= {key: os.path.abspath(folder / entry[key]) for key in _FILE_KEYS if key in entry}
    if "exec" in entry and os.sep in entry["exec"].get("command", ""):
        entry["exec"] = entry["exec"] | {"command": os.path.abspath(folder / entry["exec"]["command"])}
    return entry
