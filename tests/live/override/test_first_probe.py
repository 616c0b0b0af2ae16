"""When the webhook becomes reachable for the first time."""

import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress

from tests.support.manifests import at, service
from tests.support.operator import HOME, free_port, install, running
from tests.support.overrides import CONFIGURATION, override, remove_overrides
from tests.support.waiting import eventually


def copy(source, sink):
    with suppress(OSError):
        while chunk := source.recv(65536):
            sink.sendall(chunk)
        sink.shutdown(socket.SHUT_WR)


@contextmanager
def firewall(port):
    """Drops connections. Once the event is set it drops one that follows a pause, and passes all after that."""
    opening, is_open, last = threading.Event(), False, time.monotonic()

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            nonlocal is_open, last
            if not is_open:
                is_open, last = opening.is_set() and time.monotonic() - last > 1, time.monotonic()
                return
            with socket.create_connection(("127.0.0.1", port)) as webhook:
                threading.Thread(target=copy, args=(webhook, self.request), daemon=True).start()
                copy(self.request, webhook)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.server_address[1], opening
        finally:
            server.shutdown()


def test_an_override_is_not_ready_before_writes_are_intercepted(cluster, tmp_path):
    port = free_port()
    with firewall(port) as (outside, opening):
        flags = ["--lease-namespace", HOME, "--webhook-url", f"https://127.0.0.1:{outside}", "--webhook-port", port]
        with running(install(cluster.sandbox), tmp_path, *flags):
            try:
                cluster.create(service())
                pin = override(cluster, type="NodePort")
                pin.until("WebhookUnreachable", "Stalled")
                opening.set()
                pin.ready()
                hooks = [hook["name"] for hook in cluster.sandbox.request("GET", CONFIGURATION)["webhooks"]]
                assert any(name.startswith("refuse-") for name in hooks), hooks
                assert at(pin.get(), "status.targets")[0]["duringOutage"] == "Refuse"
            finally:
                remove_overrides(cluster)
            eventually(lambda: "webhooks" not in cluster.sandbox.request("GET", CONFIGURATION))
