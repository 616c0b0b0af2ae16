"""HTTP to the API server: credentials that expire, 429, paging and watch streams."""

import asyncio
import copy
import errno
import json
import os
import re
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from functools import partial
from typing import Any, cast
from urllib.parse import quote, urlencode, urlsplit

from moorline.kube.credentials import load_credentials, reload_credentials
from moorline.kube.decode import decode
from moorline.kube.errors import ApiError, NoAccess, Unreachable
from moorline.kube.http.connection import Limits, Response
from moorline.kube.http.pool import Pool, Request
from moorline.kube.renewal import CurrentCredentials
from moorline.meta.backoff import Backoff
from moorline.meta.errors import MoorlineError
from moorline.meta.kinds import Body, Kind
from moorline.meta.patches import FIELD_MANAGER, MERGE_PATCH
from moorline.meta.paths import Json, get_nested

PAGE_SIZE = 500
_TIMEOUT = Limits(total=60)
_THROTTLE_TRIES = 10
_READ_TRIES = 5
_LONGEST_PAUSE = 60.0
_READ_BACKOFF = Backoff(0.1, _LONGEST_PAUSE)
_WARNING = re.compile(r'299 \S+ "(.*)"')
_encode = json.JSONEncoder(separators=(",", ":")).encode


class KindNotServed(MoorlineError):
    def __init__(self, kind: Kind) -> None:
        ours = "; install it with `moorline manifests --crds-only | kubectl apply --server-side -f -`"
        hint = ours if kind.group == "moorline.dev" else "; install its CRD"
        super().__init__(f"the cluster does not serve {kind.resource} ({', '.join(kind.versions)}){hint}")


@asynccontextmanager
async def connect(
    kubeconfig: str | os.PathLike[str] | None = None, context: str | None = None
) -> AsyncIterator["Client"]:
    """A connection to share between calls. Chooses the cluster as kubectl does, or the pod's own."""
    path = os.fspath(kubeconfig) if kubeconfig else None
    credentials = await asyncio.to_thread(load_credentials, path, context)
    async with aclosing(Pool()) as pool:
        yield Client(pool, CurrentCredentials(credentials, partial(reload_credentials, path)))


class Client:
    def __init__(self, pool: Pool, credentials: CurrentCredentials) -> None:
        self.server, self.namespace = credentials.latest.address, credentials.latest.namespace
        # Called before each attempt at a write, with its path; it raises to stop the write.
        self.before_write: Callable[[str], None] = lambda path: None
        self.after_reply: Callable[[str, int], None] = lambda method, status: None
        self._pool, self._credentials = pool, credentials
        self._has_answered = False
        self._served: dict[Kind, str] = {}
        self._version: tuple[int, int] | None = None

    @asynccontextmanager
    async def unguarded(self) -> AsyncIterator["Client"]:
        """A second client, whose writes skip `before_write`. It has its own connections."""
        async with aclosing(Pool()) as pool:
            second = copy.copy(self)
            second._pool, second.before_write = pool, lambda path: None
            yield second

    async def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        query: Mapping[str, str] | None = None,
        *,
        content_type: str | None = None,
        warnings: list[str] | None = None,
    ) -> Json:
        """Reads are retried here. A write is sent again only when the server says that it did not take it."""
        for attempt in range(1, _READ_TRIES + 1):
            try:
                async with self._open(method, path, body, query, content_type, _TIMEOUT) as response:
                    data = await response.read()
                    if warnings is not None:
                        found = map(_WARNING.match, response.headers("Warning"))
                        warnings += (match[1].replace('\\"', '"') for match in found if match)
                break
            except (ApiError, Unreachable) as error:
                if method != "GET" or not (error.retryable and self._has_answered) or attempt == _READ_TRIES:
                    raise
                asked = error.retry_after if isinstance(error, ApiError) else None
                await asyncio.sleep(min(asked or _READ_BACKOFF.delay(attempt - 1), _LONGEST_PAUSE))
        try:
            reply = decode(data)
        except ValueError:
            reply = None
        if not isinstance(reply, dict):
            raise self._not_kubernetes()
        return reply

    def _not_kubernetes(self) -> MoorlineError:
        return MoorlineError(f"{self.server} does not answer like a Kubernetes API server; check the kubeconfig")

    @asynccontextmanager
    async def _open(
        self,
        method: str,
        path: str,
        body: Any,
        query: Mapping[str, str] | None,
        content_type: str | None,
        limits: Limits,
    ) -> AsyncIterator[Response]:
        data = None if body is None else _encode(body).encode()
        content_type = content_type or (MERGE_PATCH if method == "PATCH" else "application/json")
        target = f"{path}?{urlencode(query)}" if query else path
        # Connecting can take longer than a Lease lasts, so a write is cleared only once it has its connection.
        clear = partial(self._clear, method, path)
        has_refreshed = False
        try:
            for attempt in range(1, _THROTTLE_TRIES + 1):
                used = await self._credentials.valid()
                headers = (*used.headers, ("Accept", "application/json"), ("Content-Type", content_type))
                async with self._pool.open(
                    used.route, Request(method, target, headers, data), limits, clear
                ) as response:
                    self._has_answered = True
                    self.after_reply(method, response.status)
                    if response.status < 300:
                        yield response
                        return
                    error = ApiError.from_reply(response.status, await response.read(), response.header("Retry-After"))
                if error.status == 401 and not has_refreshed and attempt < _THROTTLE_TRIES:
                    has_refreshed = True
                    await self._credentials.reject(used)
                elif error.status == 429 and attempt < _THROTTLE_TRIES:
                    await asyncio.sleep(min(1.0 if error.retry_after is None else error.retry_after, _LONGEST_PAUSE))
                else:
                    raise error
        except OSError as error:
            raise self._explain(error) from error

    def _clear(self, method: str, path: str) -> None:
        if method != "GET":
            self.before_write(path)

    def _explain(self, error: OSError) -> MoorlineError:
        proxy = self._credentials.latest.route.proxy
        through = f" through the proxy at {urlsplit(proxy).hostname}" if proxy else ""
        if isinstance(error, ssl.SSLCertVerificationError):
            whose = f"{self.server}, or of its proxy," if proxy and proxy.startswith("https:") else self.server
            return (NoAccess if self._has_answered else MoorlineError)(
                f"the certificate of {whose} is not trusted ({error.verify_message}); check the kubeconfig's authority"
            )
        if isinstance(error, TimeoutError):
            cause = "timed out"
        elif error.errno == errno.ECONNREFUSED:
            cause = "connection refused"
        else:
            cause = error.strerror or str(error) or "the connection was closed"
        return Unreachable(
            f"cannot reach the API server at {self.server}{through} ({cause}); "
            f"check that the cluster {'and the proxy are' if proxy else 'is'} up, "
            "and that --context or KUBECONFIG names the right one"
        )

    async def version(self) -> tuple[int, int]:
        if self._version is None:
            numbers = re.findall(r"\d+", str((await self.request("GET", "/version")).get("gitVersion")))
            if len(numbers) < 2:
                raise MoorlineError(f"{self.server} reports no Kubernetes version; check the kubeconfig")
            self._version = int(numbers[0]), int(numbers[1])
        return self._version

    async def served_version(self, kind: Kind, *, fresh: bool = False) -> str:
        """The first of the kind's versions that the cluster serves. Raises KindNotServed."""
        if "." not in kind.group:
            return kind.versions[0]
        if fresh or kind not in self._served:
            for version in kind.versions:
                found = await self.find(f"/apis/{kind.group}/{version}") or {}
                if any(entry["name"] == kind.plural for entry in found.get("resources", ())):
                    self._served[kind] = version
                    break
            else:
                self._served.pop(kind, None)
                raise KindNotServed(kind)
        return self._served[kind]

    async def path(self, kind: Kind, namespace: str | None = None, name: str | None = None) -> str:
        api_version = kind.api_version(await self.served_version(kind))
        scope = f"/namespaces/{_segment(namespace)}" if namespace and kind.namespaced else ""
        tail = f"/{_segment(name)}" if name is not None else ""
        return f"/{'apis' if kind.group else 'api'}/{api_version}{scope}/{kind.plural}{tail}"

    async def find(self, path: str) -> Json | None:
        try:
            return await self.request("GET", path)
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    async def get(self, kind: Kind[Body], namespace: str | None, name: str) -> Body | None:
        try:
            found = await self.request("GET", await self.path(kind, namespace, name))
        except ApiError as error:
            if error.status != 404:
                raise
            # Any web server can say 404, and believing it would plan a create. But a CRD can have gone.
            if error.object_name or "." in kind.group:
                return None
            found = {}
        if "metadata" not in found:
            raise self._not_kubernetes()
        return cast(Body, found)

    async def write(
        self, method: str, kind: Kind, namespace: str | None, name: str | None, body: Json, subresource: str = ""
    ) -> Json:
        """A POST (with no name), PUT, merge PATCH or DELETE, as our field manager."""
        path = await self.path(kind, namespace, name) + (f"/{subresource}" if subresource else "")
        return await self.request(method, path, body, None if method == "DELETE" else {"fieldManager": FIELD_MANAGER})

    async def pages(self, kind: Kind, namespace: str | None = None, **query: str) -> AsyncGenerator[Json]:
        """A list, page by page. Items get the kind and apiVersion that the server leaves out of them.

        The server keeps a list's snapshot for about five minutes. After that the list goes on from the same name, as
        the objects are then, so an object that existed throughout still comes exactly once.
        """
        path = await self.path(kind, namespace)
        query = {"limit": str(PAGE_SIZE), **{key: value for key, value in query.items() if value}}
        while True:
            try:
                page = await self.request("GET", path, query=query)
            except ApiError as error:
                fresh = get_nested(error.body, "metadata", "continue")
                if error.status != 410 or not fresh or fresh == query.get("continue"):
                    raise
                query["continue"] = fresh
                continue
            if "metadata" not in page:
                raise self._not_kubernetes()
            page["items"] = page.get("items") or []
            for item in page["items"]:
                item["apiVersion"], item["kind"] = page["apiVersion"], kind.name
            yield page
            if not (token := get_nested(page, "metadata", "continue")):
                return
            query["continue"] = token

    async def list_all(self, kind: Kind[Body], namespace: str | None = None, **query: str) -> list[Body]:
        return [item async for page in self.pages(kind, namespace, **query) for item in page["items"]]

    async def watch(
        self, kind: Kind, namespace: str | None, since: str, seconds: int, **query: str
    ) -> AsyncGenerator[Json]:
        """Events until the server ends the watch after `seconds`. A silence well past that is a dead connection."""
        query = {key: value for key, value in query.items() if value} | {
            "watch": "true",
            "allowWatchBookmarks": "true",
            "resourceVersion": since,
            "timeoutSeconds": str(seconds),
        }
        limits = Limits(silence=seconds * 1.25 + 2)
        async with self._open("GET", await self.path(kind, namespace), None, query, None, limits) as response:
            rest = b""
            while chunk := await response.read_some():
                *lines, rest = (rest + chunk).split(b"\n")
                for line in filter(None, lines):
                    try:
                        event = decode(line)
                    except ValueError:
                        raise Unreachable(f"the watch of {kind.resource} was garbled on its way") from None
                    if event["type"] == "ERROR":
                        raise ApiError(event["object"].get("code", 500), event["object"])
                    yield event


def _segment(name: str) -> str:
    if name in ("", ".", ".."):
        raise MoorlineError(f"{name!r} is not the name of an object")
    return quote(name, safe="")
