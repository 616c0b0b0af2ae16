"""HTTP as front ends and proxies may speak it, and as no API server will on request."""

import asyncio
import contextlib
import gzip
import itertools
import random
import select
import socket
import ssl

import pytest

from moorline.kube.http.connection import Limits
from moorline.kube.http.dial import Route
from moorline.kube.http.pool import Pool, Request
from moorline.meta.errors import MoorlineError

OK = b"HTTP/1.1 200 OK\r\n"
HELLO = OK + b"Content-Length: 5\r\n\r\nhello"
ZIPPED = gzip.compress(b"hello", mtime=0)
CLOSE, SILENCE = "close", "silence"
TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Script:
    """A server. Each reply is a list of pieces to send, which may end with CLOSE or SILENCE."""

    def __init__(self, *replies):
        self.replies, self.heads, self.connections = list(replies), [], 0

    async def serve(self, reader, writer):
        self.connections, self.writer = self.connections + 1, writer
        with contextlib.closing(writer), contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                self.heads.append((await reader.readuntil(b"\r\n\r\n")).decode())
                for piece in self.replies.pop(0):
                    if piece == SILENCE:
                        await reader.read()
                    if piece in (CLOSE, SILENCE):
                        return
                    writer.write(piece)
                    await writer.drain()
                    await asyncio.sleep(0.001)

    def run(self, work, server="http://127.0.0.1:{}"):
        async def run():
            async with await asyncio.start_server(self.serve, "127.0.0.1", 0) as listener:
                self.route = Route(server.format(listener.sockets[0].getsockname()[1]), TLS)
                async with contextlib.aclosing(Pool()) as self.pool, asyncio.timeout(30):
                    return await work()

        return asyncio.run(run())

    async def fetch(self, method="GET", target="/", **limits):
        async with self.pool.open(self.route, Request(method, target), Limits(**limits)) as response:
            return await response.read()


@pytest.mark.parametrize(
    ("reply", "stays_open"),
    [
        (HELLO, True),
        (OK + b"transfer-encoding: chunked\r\n\r\n2\r\nhe\r\n3;x=y\r\nllo\r\n0\r\nTrailer: 1\r\n\r\n", True),
        (b"HTTP/1.1 103 Hints\r\nContent-Encoding: gzip\r\n\r\n" + HELLO, True),
        (OK + b"Content-Encoding: gzip\r\nContent-Length: %d\r\n\r\n" % len(ZIPPED) + ZIPPED, True),
        (b"HTTP/1.1 200 OK\nFolded: a\r\n b\r\nTransfer-Encoding: chunked\n\n5 \r\nhello\r\n0\r\n\r\n", True),
        (
            OK + b"Content-Encoding: gzip \r\n\r\n" + gzip.compress(b"he", mtime=0) + gzip.compress(b"llo", mtime=0),
            False,
        ),
        (OK + b"Connection: close\r\nContent-Length: 5\r\n\r\nhello", False),
        (b"HTTP/1.0 200 OK\r\n\r\nhello", False),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_a_reply_reads_the_same_however_it_is_framed_and_split(reply, stays_open, seed):
    cuts = [0, *sorted(random.Random(seed).sample(range(1, len(reply)), seed * 6)), len(reply)]
    pieces = [reply[start:end] for start, end in itertools.pairwise(cuts)] + [CLOSE] * (not stays_open)
    script = Script(pieces, pieces)

    async def twice():
        return [await script.fetch("POST"), await script.fetch("POST")]

    assert script.run(twice) == [b"hello"] * 2
    assert script.connections == (1 if stays_open else 2)


@pytest.mark.parametrize(
    "reply",
    [
        [HELLO[:-1], CLOSE],
        [OK, CLOSE],
        [OK + b"Transfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n", CLOSE],
        [OK + b"Content-Encoding: gzip\r\n\r\n" + ZIPPED[:-4], CLOSE],
        [OK + b"Content-Encoding: gzip\r\nContent-Length: 5\r\n\r\nhello"],
        [b"SSH-2.0\r\n"],
        [OK + b"Content-Length: 2\r\nContent-Length: 5\r\n\r\nhello"],
        [HELLO[:-1], SILENCE],
        [SILENCE],
    ],
)
def test_part_of_a_reply_is_never_taken_for_the_whole_or_for_the_next(reply):
    script = Script(reply, [HELLO])

    async def fail_and_go_on():
        with pytest.raises(OSError):
            await script.fetch(silence=0.05 if SILENCE in reply else 30)
        return await script.fetch()

    assert script.run(fail_and_go_on) == b"hello" and script.connections == 2


def test_a_reply_that_trickles_ends_at_the_total_limit():
    script = Script([OK + b"\r\n", *[b"."] * 100_000])

    async def fetch():
        return await asyncio.gather(script.fetch(total=0.1), return_exceptions=True)

    assert isinstance(script.run(fetch)[0], TimeoutError)


@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "PATCH", "DELETE"])
def test_only_a_read_is_sent_again_when_a_kept_connection_closes(method):
    script = Script([HELLO], [CLOSE], [HELLO])

    async def twice():
        await script.fetch()
        return (await asyncio.gather(script.fetch(method), return_exceptions=True))[0]

    result = script.run(twice)
    assert (type(result), len(script.heads)) == ((bytes, 3) if method == "GET" else (ConnectionError, 2))


@pytest.mark.parametrize("together", [True, False])
def test_an_unasked_reply_is_not_taken_for_the_next(together):
    unasked = b"HTTP/1.1 408 Timeout\r\nContent-Length: 4\r\n\r\nlate"
    script = Script([HELLO + unasked] if together else [HELLO, unasked], [HELLO])

    async def twice():
        first = await script.fetch()
        while script.pool._idle and script.pool._idle[0][0].is_open:
            await asyncio.sleep(0.001)
        return first, await script.fetch("POST")

    assert script.run(twice) == (b"hello", b"hello")


@pytest.mark.parametrize("unasked", [b"", b"HTTP/1.1 408 Timeout\r\nContent-Length: 0\r\n\r\n"])
def test_a_write_avoids_a_connection_that_ended_while_the_loop_was_busy(unasked):
    script = Script([HELLO], [HELLO])

    async def twice():
        await script.fetch()
        script.writer.write(unasked)
        script.writer.get_extra_info("socket").shutdown(socket.SHUT_WR)
        assert select.select([script.pool._idle[0][0].transport.get_extra_info("socket")], [], [], 10)[0]
        return await script.fetch("PATCH")

    assert script.run(twice) == b"hello" and script.connections == 2


def test_closing_ends_what_is_in_flight_and_sends_no_more():
    script = Script([SILENCE], [HELLO])

    async def close_and_go_on():
        waiting = asyncio.create_task(script.fetch("POST"))
        while not script.heads:
            await asyncio.sleep(0.001)
        await script.pool.aclose()
        return await asyncio.gather(waiting, script.fetch("POST"), return_exceptions=True)

    assert list(map(type, script.run(close_and_go_on))) == [ConnectionError, MoorlineError]
    assert script.connections == 1


def test_a_cancelled_request_does_not_leave_its_reply_to_the_next():
    script = Script([SILENCE], [HELLO])

    async def cancel_and_go_on():
        waiting = asyncio.create_task(script.fetch())
        while not script.heads:
            await asyncio.sleep(0.001)
        waiting.cancel()
        await asyncio.wait([waiting])
        return await script.fetch()

    assert script.run(cancel_and_go_on) == b"hello" and script.connections == 2


def test_a_slow_reader_holds_the_server_back_and_loses_nothing():
    size = 32 * 2**20
    script = Script([OK + b"Content-Length: %d\r\n\r\n" % size + bytes(size)])

    async def read_late():
        async with script.pool.open(script.route, Request("GET", "/"), Limits()) as response:
            await asyncio.sleep(0.2)
            return len(await response.read_some()), len(await response.read())

    first, rest = script.run(read_late)
    assert first < 2 * 2**20 and first + rest == size


def test_the_servers_path_and_login_are_used_and_a_name_cannot_end_the_line():
    script = Script([HELLO])
    script.run(lambda: script.fetch(target="/a b\r\nX: é%2F?q=1"), "http://ann:p%40ss@localhost:{}/k8s/c-1")
    assert script.heads[0].startswith("GET /k8s/c-1/a%20b%0D%0AX:%20%C3%A9%2F?q=1 HTTP/1.1\r\nHost: localhost:")
    assert "\r\nAuthorization: Basic YW5uOnBAc3M=\r\n" in script.heads[0]
