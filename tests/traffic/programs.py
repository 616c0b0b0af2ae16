"""What runs inside the namespaces. Standard library only, so that each starts at once.

programs.py serve PORT
programs.py ask MOST HOST:PORT...    in turn, until stdin closes or MOST are done; prints the counts as JSON
programs.py relay HOST PORT          to the same port on loopback
"""

import json
import select
import socket
import sys
import threading
import time
from collections import Counter
from contextlib import suppress


def serve(port):
    """Answers each connection with the address that it came from."""
    with socket.create_server(("", int(port))) as listener:
        while True:
            connection, (peer, _) = listener.accept()
            with connection, suppress(OSError):
                connection.sendall(peer.encode())


def ask(most, *targets):
    answered, failed = Counter(), Counter()
    print("asking", flush=True)
    for number in range(int(most)):
        target = targets[number % len(targets)]
        host, port = target.split(":")
        try:
            with socket.create_connection((host, int(port)), timeout=3) as connection:
                seen_as = connection.recv(100).decode()
        except OSError as error:
            failed[type(error).__name__] += 1
        else:
            (answered if seen_as else failed)[seen_as or "no answer"] += 1
        if select.select([sys.stdin], [], [], 0)[0]:
            break
        time.sleep(0.002)
    print(json.dumps({"answered": answered, "failed": failed}))


def relay(host, port):
    """The sandbox listens on loopback only, and the second node's kube-proxy needs it too."""

    def pump(source, sink):
        with suppress(OSError), sink:
            while data := source.recv(65536):
                sink.sendall(data)

    with socket.create_server((host, int(port))) as listener:
        while True:
            ends = listener.accept()[0], socket.create_connection(("127.0.0.1", int(port)))
            for pair in (ends, ends[::-1]):
                threading.Thread(target=pump, args=pair, daemon=True).start()


if __name__ == "__main__":
    {"serve": serve, "ask": ask, "relay": relay}[sys.argv[1]](*sys.argv[2:])
