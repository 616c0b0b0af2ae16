"""Where the cluster is and who we are there, from a kubeconfig or the pod's service account."""

import os
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from moorline.kube.http.dial import Route, basic_authorization
from moorline.kube.http.proxies import is_loopback, proxy_from_environment
from moorline.kube.kubeconfig import KubeContext, config_paths, pem, select
from moorline.kube.tls import present, trusting
from moorline.meta.errors import MoorlineError
from moorline.meta.paths import Json

# A token or a certificate in a file is replaced before it expires, so it is worth reading again.
_FILE_SECONDS = 300.0
_RETRY_SECONDS = 10.0
_ROTATED_FILES = ("tokenFile", "client-certificate", "client-key")
_POD_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")


@dataclass(frozen=True, slots=True)
class Credentials:
    route: Route = field(repr=False)
    namespace: str
    headers: tuple[tuple[str, str], ...] = field(repr=False)
    # In seconds since the epoch.
    renew_at: float
    expires_at: float
    source: KubeContext = field(repr=False)

    @property
    def address(self) -> str:
        """The server's, without the user and password that it may hold."""
        url = urlsplit(self.route.server)
        return url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()


class _Login(NamedTuple):
    authorization: str | None = None
    certificate: bytes = b""
    key: bytes = b""
    expires_at: float = float("inf")


def in_pod() -> bool:
    return bool(os.environ.get("KUBERNETES_SERVICE_HOST")) and (_POD_ACCOUNT / "namespace").exists()


def load_credentials(kubeconfig: str | None = None, context: str | None = None) -> Credentials:
    paths = config_paths(kubeconfig)
    kube_context = select(paths, context)
    if kube_context is None and not (in_pod() and not kubeconfig and not context):
        raise MoorlineError(
            f"no cluster is configured (looked in {', '.join(map(str, paths))}); "
            "set KUBECONFIG, pass --kubeconfig, or start a local one with `moorline sandbox`"
        )
    return _credentials_of(kube_context)


def reload_credentials(kubeconfig: str | None, rejected: Credentials) -> Credentials:
    """From the kubeconfig as it is now. One that came through a pipe or has gone counts as it was."""
    source = rejected.source
    if source.paths and all(map(os.path.isfile, source.paths)):
        source = select(config_paths(kubeconfig), source.name) or source
    return _credentials_of(source)


def renew_credentials(due: Credentials) -> Credentials:
    """The same login, whatever has happened to the kubeconfig since. Only an expired one can fail to be renewed."""
    try:
        return _credentials_of(due.source)
    except MoorlineError:
        if time.time() > due.expires_at:
            raise
        # A certificate and its key are replaced one after the other, and a temporary folder can go.
        return replace(due, renew_at=min(time.time() + _RETRY_SECONDS, due.expires_at))


def _credentials_of(kube_context: KubeContext | None) -> Credentials:
    who = f"context {kube_context.name}" if kube_context and kube_context.paths else "the pod's service account"
    try:
        return _assemble(kube_context or _own_pod())
    except MoorlineError:
        raise
    except Exception as error:  # A kubeconfig can hold anything.
        detail = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        raise MoorlineError(f"cannot load the credentials of {who}: {detail}; check them with kubectl") from error


def _own_pod() -> KubeContext:
    host, port = os.environ["KUBERNETES_SERVICE_HOST"], os.environ.get("KUBERNETES_SERVICE_PORT") or "443"
    server = f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
    cluster = {"server": server, "certificate-authority": str(_POD_ACCOUNT / "ca.crt")}
    namespace = (_POD_ACCOUNT / "namespace").read_text().strip()
    return KubeContext([], "", namespace, cluster, {"tokenFile": str(_POD_ACCOUNT / "token")})


def _assemble(kube_context: KubeContext) -> Credentials:
    cluster, server = kube_context.cluster, kube_context.cluster["server"]
    verify = cluster.get("insecure-skip-tls-verify") is not True
    tls = trusting(pem(cluster, "certificate-authority"), "certificate-authority", verify=verify)
    proxy = cluster.get("proxy-url") or proxy_from_environment(server)
    # Like kubectl, put no secret on the network in the clear.
    is_private = server.startswith("https:") or (is_loopback(server) and is_loopback(proxy or server))
    login = _log_in(kube_context) if is_private else _Login()
    if login.certificate or login.key:
        present(tls, login.certificate, login.key)
    headers = _impersonation(kube_context.user)
    if login.authorization:
        headers.append(("Authorization", login.authorization.strip()))
    if cluster.get("disable-compression") is not True:
        headers.append(("Accept-Encoding", "gzip"))
    if not all(value.isprintable() for _, value in headers):
        raise ValueError("a token or a user name has a line break in it")
    has_files = any(key in kube_context.user for key in _ROTATED_FILES)
    renew_at = min(login.expires_at, time.time() + _FILE_SECONDS) if has_files else login.expires_at
    route = Route(server, tls, cluster.get("tls-server-name"), proxy)
    return Credentials(route, kube_context.namespace, tuple(headers), renew_at, login.expires_at, kube_context)


def _log_in(kube_context: KubeContext) -> _Login:
    user = kube_context.user
    authorization, expires_at = _authorization(kube_context)
    certificate, key = pem(user, "client-certificate"), pem(user, "client-key")
    if "exec" in user and not (authorization or certificate):
        from moorline.kube.auth.exec_plugin import expiry_of, run_plugin

        status = run_plugin(kube_context)
        certificate, key = ((status.get(name) or "").encode() for name in ("clientCertificateData", "clientKeyData"))
        return _Login(f"Bearer {status['token']}" if status.get("token") else None, certificate, key, expiry_of(status))
    return _Login(authorization, certificate, key, expires_at)


def _authorization(kube_context: KubeContext) -> tuple[str | None, float]:
    """The header, and when it expires."""
    user, never = kube_context.user, float("inf")
    if "tokenFile" in user and ("token" not in user or os.path.exists(user["tokenFile"])):
        if not (token := Path(user["tokenFile"]).read_text().strip()):
            raise ValueError(f"{user['tokenFile']} is empty")
        return f"Bearer {token}", never
    if "token" in user:
        return f"Bearer {user['token'].strip()}", never
    if "auth-provider" in user:
        return _from_provider(kube_context)
    if "username" in user:
        return basic_authorization(user["username"], user.get("password", "")), never
    return None, never


def _from_provider(kube_context: KubeContext) -> tuple[str, float]:
    name = kube_context.user["auth-provider"].get("name")
    if name == "oidc":
        from moorline.kube.auth.oidc import id_token

        token, expiry = id_token(kube_context)
        return f"Bearer {token}", expiry
    if name == "gcp":
        from moorline.kube.auth.gcp import gcp_authorization

        return gcp_authorization(kube_context), float("inf")
    hint = "`kubelogin convert-kubeconfig`" if name == "azure" else "a credential plugin (exec)"
    raise MoorlineError(
        f"context {kube_context.name} uses the auth-provider {name}, which kubectl lacks too; use {hint}"
    )


def _impersonation(user: Json) -> list[tuple[str, str]]:
    """Ignoring these keys would act with more rights than the kubeconfig asks for."""
    headers = [(header, user[key]) for key, header in (("as", "User"), ("as-uid", "Uid")) if user.get(key)]
    headers += [("Group", group) for group in user.get("as-groups") or ()]
    extras = user.get("as-user-extra") or {}
    headers += [(f"Extra-{quote(key, safe='')}", value) for key, values in extras.items() for value in values]
    return [(f"Impersonate-{name}", str(value)) for name, value in headers]
