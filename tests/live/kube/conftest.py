import os
import socket

import pytest

from tests.support.access import Access


@pytest.fixture(autouse=True)
def no_proxy_of_this_machine(monkeypatch):
    for name in [name for name in os.environ if name.upper().endswith("_PROXY")]:
        monkeypatch.delenv(name)


@pytest.fixture
def access(cluster, tmp_path):
    return Access(cluster, tmp_path)


@pytest.fixture
def closed_port():
    with socket.socket() as held:  # Bound and not listening, so nothing else can answer there.
        held.bind(("127.0.0.1", 0))
        yield f"https://127.0.0.1:{held.getsockname()[1]}"
