"""One connection, which carries one request at a time."""

import asyncio
import select
import zlib
from typing import NamedTuple, cast

import httptools

# A watch whose reader is busy must not fill the memory.
_MOST_UNREAD = 2**20
_GZIP = 16 + zlib.MAX_WBITS


class Limits(NamedTuple):
    """In seconds: for the whole reply, and for each silence within it."""

    total: float = float("inf")
    silence: float = float("inf")


class Response:
    """Filled by the parser's callbacks. Reading it raises OSError, of which TimeoutError is one."""

    def __init__(self, connection: "Connection", limits: Limits) -> None:
        self.status = 0
        self.has_begun = self.is_complete = self.keeps_alive = False
        self._connection, self._silence = connection, limits.silence
        self._loop = asyncio.get_running_loop()
        self._deadline = self._loop.time() + limits.total
        self._parser = httptools.HttpResponseParser(self)
        # Old proxies write these, and Go accepts them. None changes where a reply ends.
        self._parser.set_dangerous_leniencies(
            lenient_headers=True, lenient_optional_cr_before_lf=True, lenient_spaces_after_chunk_size=True
        )
        self._headers: list[tuple[bytes, bytes]] = []
        self._chunks: list[bytes] = []
        self._unread = 0
        self._gzip: zlib._Decompress | None = None
        self._error: OSError | None = None
        self._waiter: asyncio.Future[None] | None = None

    def headers(self, name: str) -> list[str]:
        wanted = name.lower().encode()
        return [value.decode(errors="replace") for key, value in self._headers if key == wanted]

    def header(self, name: str) -> str | None:
        return next(iter(self.headers(name)), None)

    async def wait_for_headers(self) -> None:
        while not self.status:
            await self._wait()

    async def read_some(self) -> bytes:
        """What has arrived of the body, and no bytes at its end."""
        while not self._chunks and not self.is_complete:
            await self._wait()
        data = b"".join(self._chunks)
        self._chunks.clear()
        if self._unread > _MOST_UNREAD:
            self._connection.resume()
        self._unread = 0
        return data

    async def read(self) -> bytes:
        pieces = []
        while piece := await self.read_some():
            pieces.append(piece)
        return b"".join(pieces)

    async def _wait(self) -> None:
        if self._error:
            raise self._error
        self._waiter = self._loop.create_future()
        timer = self._loop.call_at(min(self._deadline, self._loop.time() + self._silence), self._time_out)
        try:
            await self._waiter
        finally:
            timer.cancel()
            self._waiter = None

    def _time_out(self) -> None:
        if self._waiter and not self._waiter.done():
            self._fail(TimeoutError())

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    def _fail(self, error: OSError) -> None:
        self._error = self._error or error
        self._wake()

    def feed(self, data: bytes) -> None:
        self.has_begun = True
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            self.keeps_alive = False
            self._fail(OSError("its reply is not valid HTTP"))
        if self._unread > _MOST_UNREAD:
            self._connection.pause()
        self._wake()

    def feed_end(self, error: Exception | None) -> None:
        has_length = self.header("Content-Length") or self.header("Transfer-Encoding")
        if self.status and not (error or self._error or has_length):
            self._complete()
        self._fail(error if isinstance(error, OSError) else ConnectionError("the connection was closed"))

    def on_message_begin(self) -> None:
        if self.status:
            raise ValueError("a second reply to one request")
        self._headers.clear()

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers.append((name.lower(), value.strip()))

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) >= 200:  # The real reply follows a 1xx.
            self.status = status
            if (self.header("Content-Encoding") or "").lower() == "gzip":
                self._gzip = zlib.decompressobj(_GZIP)

    def on_body(self, data: bytes) -> None:
        while data:
            piece, data = data, b""
            if self._gzip:
                # One gzip stream may follow another.
                self._gzip = zlib.decompressobj(_GZIP) if self._gzip.eof else self._gzip
                piece, data = self._gzip.decompress(piece), self._gzip.unused_data
            if piece:
                self._chunks.append(piece)
                self._unread += len(piece)

    def on_message_complete(self) -> None:
        if self.status:
            self.keeps_alive = self._parser.should_keep_alive()
            self._complete()

    def _complete(self) -> None:
        if self._gzip and not self._gzip.eof:
            self._fail(OSError("its reply was cut short"))
        else:
            self.is_complete = True

    def close(self) -> None:
        del self._parser  # It refers back to us, and a cycle would wait for the collector.


class Connection(asyncio.Protocol):
    def __init__(self) -> None:
        self.is_open = False
        self._response: Response | None = None

    def send(self, request: bytes, limits: Limits) -> Response:
        if not self.is_open:
            raise ConnectionError("the connection was closed")
        self._response = Response(self, limits)
        self.transport.write(request)
        return self._response

    def finish(self) -> bool:
        """Be done with the response. Returns whether another request can follow it."""
        response, self._response = self._response, None
        if response is None:
            return self.is_open
        response.close()
        self.resume()
        return self.is_open and response.is_complete and response.keeps_alive

    def is_quiet(self) -> bool:
        """Asks the socket, since a busy event loop has not yet seen a close or an unasked reply."""
        if not (self.is_open and (socket := self.transport.get_extra_info("socket"))):
            return False
        if not hasattr(select, "poll"):  # On Windows. Elsewhere `select` cannot take a high descriptor.
            return not select.select([socket], [], [], 0)[0]
        poll = select.poll()
        poll.register(socket, select.POLLIN)
        return not poll.poll(0)

    def pause(self) -> None:
        if self.is_open:
            self.transport.pause_reading()

    def resume(self) -> None:
        if self.is_open:
            self.transport.resume_reading()

    def close(self) -> None:
        """Without waiting for the other side, which may have gone silent."""
        if self.is_open:
            self.is_open = False
            self.transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport, self.is_open = cast(asyncio.Transport, transport), True

    def data_received(self, data: bytes) -> None:
        if self._response and not self._response.is_complete:
            self._response.feed(data)
        else:  # Such as a 408 on an idle connection, which must not be taken for the next reply.
            self.close()

    def eof_received(self) -> None:
        if self._response:
            self._response.feed_end(None)
        self.close()

    def connection_lost(self, error: Exception | None) -> None:
        self.is_open = False
        if self._response:
            self._response.feed_end(error)
