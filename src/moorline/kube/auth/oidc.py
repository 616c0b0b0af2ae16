"""The `oidc` auth-provider: an ID token in the kubeconfig, which a refresh token renews."""

import asyncio
import base64
import json
import ssl
import threading
import time
from contextlib import aclosing
from urllib.parse import quote_plus, urlencode, urljoin, urlsplit

from moorline.kube.auth.saved_tokens import check_can_save, save_tokens, saved_settings
from moorline.kube.http.connection import Limits
from moorline.kube.http.dial import Route, basic_authorization
from moorline.kube.http.pool import Pool, Request
from moorline.kube.http.proxies import is_loopback, proxy_from_environment
from moorline.kube.kubeconfig import KubeContext, pem
from moorline.kube.tls import trusting
from moorline.meta.errors import MoorlineError
from moorline.meta.paths import Json

# As in kubectl, a token counts as expired this long before it does.
_MARGIN = 10.0
_REDIRECTS = 10
# Many issuers take a refresh token only once.
_REFRESHING = threading.Lock()


def id_token(kube_context: KubeContext) -> tuple[str, float]:
    """The token, and the time to ask again. Raises ValueError for a problem that a new login would mend."""
    if usable := _usable(kube_context.user["auth-provider"].get("config") or {}):
        return usable
    with _REFRESHING:
        settings = saved_settings(kube_context)
        if usable := _usable(settings):
            return usable
        for key in ("refresh-token", "idp-issuer-url", "client-id"):
            if not settings.get(key):
                raise ValueError(f"the oidc id-token is missing or has expired, and there is no {key} to renew it with")
        check_can_save(kube_context)
        try:
            tokens = asyncio.run(_refresh(settings))
        except ValueError:
            if usable := _usable(saved_settings(kube_context)):  # Another program was first.
                return usable
            raise
        save_tokens(kube_context, tokens)
    return tokens["id-token"], _expiry(tokens["id-token"]) - _MARGIN


def _usable(settings: Json) -> tuple[str, float] | None:
    token = str(settings.get("id-token") or "")
    until = _expiry(token) - _MARGIN if token else 0
    return (token, until) if until > time.time() else None


def _expiry(token: str) -> float:
    """Not verified: the API server does that."""
    try:
        _, claims, _ = token.split(".")
        return float(json.loads(base64.urlsafe_b64decode(claims + "==")).get("exp", "inf"))
    except (ValueError, TypeError, AttributeError):
        raise ValueError("the oidc id-token is not a JWT") from None


async def _refresh(settings: Json) -> dict[str, str]:
    issuer, client_id = str(settings["idp-issuer-url"]).rstrip("/"), str(settings["client-id"])
    secret = str(settings.get("client-secret") or "")
    tls = trusting(pem(settings, "idp-certificate-authority"), "idp-certificate-authority")
    status, discovered = await _call(f"{issuer}/.well-known/openid-configuration", tls)
    if status != 200 or not isinstance(endpoint := discovered.get("token_endpoint"), str):
        raise ValueError(f"the idp-issuer-url {issuer} names no token endpoint (HTTP {status})")
    form = {"grant_type": "refresh_token", "refresh_token": str(settings["refresh-token"])}
    # Issuers differ in where they want the client's name, so kubectl tries a header and then the form.
    status, reply = await _call(endpoint, tls, form, basic_authorization(quote_plus(client_id), quote_plus(secret)))
    if status >= 300 or "error" in reply:
        login = {"client_id": client_id} | ({"client_secret": secret} if secret else {})
        status, reply = await _call(endpoint, tls, form | login)
    if status >= 300 or "error" in reply:
        why = ": ".join(str(reply[key]) for key in ("error", "error_description") if reply.get(key))
        raise ValueError(
            f"{issuer} would not renew the oidc id-token ({why[:300] or f'HTTP {status}'}), so log in again"
        )
    if not reply.get("id_token"):
        raise ValueError(f"{issuer} sent no id_token, so log in again with the scope openid")
    return {
        "id-token": str(reply["id_token"]),
        "refresh-token": str(reply.get("refresh_token") or form["refresh_token"]),
    }


async def _call(url: str, tls: ssl.SSLContext, form: Json | None = None, login: str = "") -> tuple[int, Json]:
    """A GET, which follows redirects, or the POST of a form, whose secrets follow none."""
    headers = [("Accept", "application/json"), *([("Authorization", login)] if login else ())]
    headers += [("Content-Type", "application/x-www-form-urlencoded")] if form else []
    async with aclosing(Pool()) as pool:
        for _ in range(_REDIRECTS):
            parts = urlsplit(url)
            if not (parts.scheme == "https" or (parts.scheme == "http" and is_loopback(url))):
                raise ValueError(f"the oidc issuer's address {url} is not https")
            target = parts.path + (f"?{parts.query}" if parts.query else "")
            request = Request("POST" if form else "GET", target, headers, urlencode(form).encode() if form else None)
            route = Route(f"{parts.scheme}://{parts.netloc}", tls, proxy=proxy_from_environment(url))
            try:
                async with pool.open(route, request, Limits(total=30)) as response:
                    data = await response.read()
            except OSError as error:
                raise MoorlineError(
                    f"cannot reach the oidc issuer at {parts.hostname} ({str(error) or 'timed out'}); "
                    "check idp-issuer-url and idp-certificate-authority in the kubeconfig"
                ) from error
            if form or not (300 <= response.status < 400 and (location := response.header("Location"))):
                break
            url = urljoin(url, location)
    try:
        reply = json.loads(data)
    except ValueError:
        reply = None
    return response.status, reply if isinstance(reply, dict) else {}
