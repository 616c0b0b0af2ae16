"""/healthz, /readyz and /metrics."""

import errno
from collections.abc import Awaitable, Callable
from ssl import SSLContext

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from moorline.meta.errors import MoorlineError
from moorline.operator.runtime.metrics import Metrics

# Returns what is wrong, which is nothing when the probe passes.
Check = Callable[[], list[str]]


def probe_app(metrics: Metrics, unhealthy: Check, unready: Check, warnings: Check) -> web.Application:
    def probe(check: Check, notes: Check = list) -> Callable[[web.Request], Awaitable[web.Response]]:
        async def answer(request: web.Request) -> web.Response:
            found = check()
            lines = [*(found or ["ok"]), *(f"warning: {note}" for note in notes())]
            return web.Response(status=503 if found else 200, text="\n".join(lines) + "\n")

        return answer

    async def expose(request: web.Request) -> web.Response:
        return web.Response(body=await metrics.scrape(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    app = web.Application()
    app.add_routes(
        [
            web.get("/healthz", probe(unhealthy)),
            web.get("/readyz", probe(unready, warnings)),
            web.get("/metrics", expose),
        ]
    )
    return app


async def listen(
    app: web.Application, address: str, port: int, *, or_any: bool = False, tls: SSLContext | None = None
) -> web.AppRunner:
    """`address` "" means every interface."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
    await runner.setup()
    for candidate in (port, 0):
        try:
            await web.TCPSite(runner, address or None, candidate, ssl_context=tls).start()
            break
        except OSError as error:
            if not (or_any and candidate and error.errno == errno.EADDRINUSE):
                await runner.cleanup()
                raise MoorlineError(f"cannot listen on {address}:{port} ({error.strerror}); choose another") from None
    return runner
