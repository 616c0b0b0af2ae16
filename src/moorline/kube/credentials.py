"""Where the cluster is and who we are there, from a kubeconfig or the pod's service account."""

import logging
import os
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moorline.engine.errors import MoorlineError
from moorline.engine.paths import Json
from moorline.kube.kubeconfig import Selection, config_paths, select

_POD_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")


@dataclass(frozen=True, slots=True)
class Credentials:
    server: str
    namespace: str
    context: str | None  # None in a pod
    tls: ssl.SSLContext
    headers: tuple[tuple[str, str], ...] = field(repr=False)
    server_name: str | None
    proxy: str | None
    # A token in a file is replaced before it expires, so it is worth reading again.
    rotates: bool


def in_pod() -> bool:
    return bool(os.environ.get("KUBERNETES_SERVICE_HOST")) and _POD_NAMESPACE.exists()


def load_credentials(kubeconfig: str | None = None, context: str | None = None) -> Credentials:
    paths = config_paths(kubeconfig)
    selection = select(paths, context)
    if selection is None and not (in_pod() and not kubeconfig and not context):
        raise MoorlineError(
            f"no cluster is configured (looked in {', '.join(map(str, paths))}); "
            "set KUBECONFIG, pass --kubeconfig, or start a local one with `moorline sandbox`"
        )
    who = f"context {selection.name}" if selection else "the pod's service account"
    try:
        return _assemble(_official_loader(selection), selection)
    except MoorlineError:
        raise
    except Exception as error:  # The loader lets every kind of error through.
        raise MoorlineError(f"cannot load the credentials of {who}: {error}; check them with kubectl") from error


class _Collect(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.module == "kube_config":
            self.messages.append(record.getMessage())


def _official_loader(selection: Selection | None) -> Any:
    from kubernetes import client, config  # late: it takes 0.3 s

    settings = client.Configuration()
    settings.proxy = None
    # The loader logs a failed exec plugin and goes on without credentials.
    failures = _Collect()
    logging.getLogger().addHandler(failures)
    try:
        if selection is None:
            config.load_incluster_config(settings)
        elif "auth-provider" in selection.user:
            # From the files, so that a refreshed token is saved: the old one may be spent.
            config.load_kube_config(os.pathsep.join(map(str, selection.paths)), selection.name, settings)
        else:
            config.load_kube_config_from_dict(selection.as_config(), selection.name, settings)
    finally:
        logging.getLogger().removeHandler(failures)
    if failures.messages and selection:
        raise MoorlineError(
            f"the credential plugin of context {selection.name} failed: {failures.messages[0]}; "
            "run it by hand, or log in again"
        )
    return settings


def _assemble(settings: Any, selection: Selection | None) -> Credentials:
    tls = ssl.create_default_context(cafile=settings.ssl_ca_cert)
    # Many clusters' certificates lack extensions that Python 3.13 asks for and kubectl does not.
    tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if not settings.verify_ssl:
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    if settings.cert_file:
        tls.load_cert_chain(settings.cert_file, settings.key_file, password="")
    user = selection.user if selection else {}
    headers = [("Authorization", token.strip()) for token in list(settings.api_key.values())[:1]]
    return Credentials(
        server=settings.host,
        namespace=selection.namespace if selection else _POD_NAMESPACE.read_text().strip(),
        context=selection.name if selection else None,
        tls=tls,
        headers=(*headers, *_impersonation(user)),
        server_name=selection.cluster.get("tls-server-name") if selection else None,
        proxy=selection.cluster.get("proxy-url") if selection else None,
        rotates=selection is None or "tokenFile" in user,
    )


def _impersonation(user: Json) -> list[tuple[str, str]]:
    """The loader ignores these keys, which would act with more rights than the kubeconfig asks for."""
    headers = [(header, user[key]) for key, header in (("as", "User"), ("as-uid", "Uid")) if user.get(key)]
    headers += [("Group", group) for group in user.get("as-groups") or ()]
    extras = user.get("as-user-extra") or {}
    headers += [(f"Extra-{key.replace('/', '%2F')}", value) for key, values in extras.items() for value in values]
    return [(f"Impersonate-{name}", str(value)) for name, value in headers]
