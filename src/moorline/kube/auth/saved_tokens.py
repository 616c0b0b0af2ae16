"""An auth-provider's tokens in the kubeconfig. A renewed one has to be saved, since the old one may be spent."""

import errno
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from moorline.kube.kubeconfig import KubeContext
from moorline.manifest.documents import dump_yaml
from moorline.manifest.stream import Stream
from moorline.meta.errors import InvalidInput, MoorlineError
from moorline.meta.paths import Json, clone, get_nested

_LOCK_SECONDS = 2.0
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def saved_settings(kube_context: KubeContext) -> Json:
    """As the file has them now. A kubeconfig that came through a pipe cannot be read again."""
    path = kube_context.user_file
    provider = kube_context.user["auth-provider"]
    if path and path.is_file():
        provider = _provider(Stream(path.read_bytes(), str(path)).documents[0].body, kube_context)
    return {key: value for key, value in (provider.get("config") or {}).items() if value not in (None, "")}


def check_can_save(kube_context: KubeContext) -> None:
    path = kube_context.user_file
    if not (path and path.is_file() and os.access(path, os.W_OK)):
        raise MoorlineError(
            f"{path}: the oidc id-token has expired, and a new one could not be saved here; "
            "use a kubeconfig file that you may write to"
        )
    with _locked(path):
        pass


def save_tokens(kube_context: KubeContext, tokens: dict[str, str]) -> None:
    """Changes only those values, and keeps comments."""
    path = kube_context.user_file
    assert path is not None
    with _locked(path):
        stream = Stream(path.read_bytes(), str(path))
        config = clone(stream.documents[0].body)
        provider = _provider(config, kube_context)
        provider["config"] = (provider.get("config") or {}) | tokens
        try:
            data = stream.rewritten([(stream.documents[0], config)])
        except InvalidInput:
            data = dump_yaml(config).encode()
        _replace(path.resolve(), data)


def _provider(config: Json, kube_context: KubeContext) -> Json:
    """The file may have been replaced by another cluster's, whose user has the same name."""
    ours = _client_of(kube_context.user["auth-provider"])
    for entry in config.get("users") or ():
        provider: Json = get_nested(entry, "user", "auth-provider")
        if entry["name"] == kube_context.user_name and provider and _client_of(provider) == ours:
            return provider
    raise ValueError(f"the auth-provider of the user {kube_context.user_name} has been removed or replaced")


def _client_of(provider: Json) -> list[object]:
    return [get_nested(provider, "config", key) or "" for key in ("idp-issuer-url", "client-id")]


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """With kubectl's own lock file."""
    lock, deadline = Path(f"{path}.lock"), time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            lock.touch(exist_ok=False)
            break
        except FileExistsError:
            if time.monotonic() > deadline:
                raise MoorlineError(f"{path} is locked; if no kubectl is writing to it, delete {lock}") from None
            time.sleep(0.05)
        except OSError:  # A writable file in a folder that is not, where nobody can take the lock.
            yield
            return
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)


def _replace(path: Path, data: bytes) -> None:
    """By rename, so that a crash or a full disk cannot leave half a kubeconfig."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft, status = Path(folder, path.name), path.stat()
            draft.write_bytes(data)
            shutil.copymode(path, draft)
            if hasattr(os, "chown"):
                os.chown(draft, status.st_uid, status.st_gid)
            draft.replace(path)
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise MoorlineError(f"{path}: cannot save the new oidc tokens: {error.strerror}; log in again") from None
        # A file that is mounted into a container, or that another user owns.
        with path.open("r+b") as file:
            # Spaces at the end mean nothing, and take the room before anything is overwritten.
            file.write(b" " * (len(data) - file.seek(0, os.SEEK_END)))
            file.flush()
            file.seek(0)
            file.write(data)
            file.truncate()
