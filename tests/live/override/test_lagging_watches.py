"""A Service is written just after its override, and the operator's watch may not have that edit yet."""

import json
from contextlib import contextmanager

import pytest

from moorline.engine.service.record import RECORD_ANNOTATION
from tests.support.faults.proxy import Proxy, refusal
from tests.support.moving_values import by_profile, by_profile_alone, lacking, managed, plain, start, versions_since
from tests.support.operator import API, HOME, free_port, install, running
from tests.support.overrides import CONFIGURATION, remove_overrides
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def proxy(moorline_sandbox, tmp_path_factory):
    """Between the API server and an operator with its webhook."""
    folder, config = tmp_path_factory.mktemp("operator"), json.loads(install(moorline_sandbox).read_text())
    flags = "--lease-namespace", HOME, "--webhook-url", f"https://127.0.0.1:{free_port()}"
    with Proxy(moorline_sandbox) as proxy:
        config["clusters"][0]["cluster"]["server"] = proxy.url
        (folder / "kubeconfig").write_text(json.dumps(config))
        with running(folder / "kubeconfig", folder, *flags):
            yield proxy
            eventually(lambda: "webhooks" not in moorline_sandbox.request("GET", CONFIGURATION))


@pytest.fixture(autouse=True)
def _clean_up(cluster, proxy):
    yield
    cluster.delete("", "managedservices", API)
    remove_overrides(cluster)


@contextmanager
def lagging(proxy):
    proxy.silence_watches("serviceoverrides", "serviceprofiles")
    try:
        yield
    finally:
        proxy.rule = None
        proxy.cut_watches()


@pytest.mark.parametrize(
    ("file", "before", "after"),
    [
        (plain, ["note"], ["ranges"]),
        (by_profile, ["type", "ranges"], ["ranges", "internal"]),
        (by_profile_alone, ["note"], ["ranges"]),
        (managed, ["note"], ["note", "ranges"]),
    ],
)
def test_no_version_lacks_a_value_that_moves_to_an_override(cluster, proxy, file, before, after):
    live = start(cluster, file(before, cluster))
    declared = live["metadata"]["annotations"][RECORD_ANNOTATION]
    with lagging(proxy):
        cluster.apply(*file(after, cluster)).ok()
        eventually(lambda: cluster.get()["metadata"]["annotations"][RECORD_ANNOTATION] != declared)
    cluster.apply(*file(after, cluster), flags=["--wait", "--timeout=20s"]).ok()
    assert {name for each in versions_since(cluster, live) for name in lacking(each)} == set()


@pytest.mark.parametrize("file", [plain, by_profile, managed])
def test_a_new_service_has_the_pins_that_its_override_has_just_gained(cluster, proxy, file):
    start(cluster, file(["note"], cluster))
    cluster.delete("", "managedservices", API)
    cluster.delete()
    with lagging(proxy):
        cluster.apply(*file(["note", "ranges"], cluster)).ok()
        assert lacking(eventually(cluster.get)) == []


def test_a_write_that_brings_a_pin_waits_while_its_override_cannot_be_read(cluster, proxy):
    live, refused = start(cluster, plain(["note"])), []

    async def refuse_one_read(call):
        if call.path.endswith("/serviceoverrides/pin") and call.method == "GET" and not refused:
            refused.append(call)
            return refusal(403, "Forbidden")
        return None

    with lagging(proxy):
        proxy.rule = refuse_one_read
        cluster.apply(*plain(["note", "ranges"])).ok()
        assert refused and not any(map(lacking, versions_since(cluster, live)))
