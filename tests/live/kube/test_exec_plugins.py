"""Credential plugins, beside kubectl."""

import asyncio
import json
import os
import ssl
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from moorline import connect
from moorline.sandbox.binaries import tool
from tests.support.access import answer, apply, kubectl, relay, through
from tests.support.cli import moorline
from tests.support.manifests import as_yaml, service
from tests.support.processes import on_a_terminal


def test_a_plugin_gets_its_settings_and_runs_again_when_its_token_is_rejected(access):
    body = f"""
with open(sys.argv[1], "a+") as log:
    token = os.environ["TOKEN"] if log.tell() else "expired"
    print(os.environ["KUBERNETES_EXEC_INFO"], file=log)
{answer("{'token': token}")}"""
    log, variables = access.folder / "log", [{"name": "TOKEN", "value": access.token}]
    access.apply(access.plugin(body, args=[str(log)], env=variables, provideClusterInfo=True)).ok()
    assert [json.loads(line)["spec"]["cluster"] for line in log.read_text().splitlines()] == [access.server] * 2


def test_a_plugins_words_reach_the_user(access):
    assert "failed: session expired" in access.apply(access.plugin("sys.exit('session expired')")).ok(2).err
    assert "printed no token" in access.apply(access.plugin("print('hello')")).ok(2).err
    prompting = access.plugin("print('Enter code 1234', file=sys.stderr)\n" + answer({"token": access.token}))
    config, manifest = access.write(access.config(prompting)), access.write(service(), "web.yaml")
    with open(os.devnull, "w") as elsewhere:
        code, shown = on_a_terminal("apply", "--kubeconfig", config, "-f", manifest, stdout=elsewhere)
    assert (code, shown) == (0, "Enter code 1234\r\n")


def test_a_plugin_is_found_in_the_callers_path_and_runs_with_its_own(access, monkeypatch):
    body = "assert os.environ['PATH'] == '/nowhere'\n" + answer({"token": access.token})
    user = access.plugin(body, interactiveMode="Never", env=[{"name": "PATH", "value": "/nowhere"}])
    user["exec"]["command"] = "login"
    monkeypatch.setenv("PATH", str(access.folder))
    assert kubectl(access.write(access.config(user))).returncode == 0
    access.apply(user).ok()


def test_gos_unset_time_never_expires(access):
    status = {"token": access.token, "expirationTimestamp": "0001-01-01T00:00:00Z"}
    log = access.folder / "log"
    access.apply(access.plugin(f"open({str(log)!r}, 'a').write('ran ')\n" + answer(status))).ok()
    assert log.read_text() == "ran "


def test_an_expiry_that_is_no_time_is_an_error(access):
    user = access.plugin(answer({"token": access.token, "expirationTimestamp": "soon"}), interactiveMode="Never")
    assert "'soon', is not an RFC 3339 time" in access.apply(user).ok(2).err
    assert kubectl(access.write(access.config(user))).returncode == 1


def test_a_kubeconfig_from_a_pipe_still_has_its_plugin_run_again(access):
    body = "first = not os.path.exists(sys.argv[1]); open(sys.argv[1], 'w')\n" + answer(
        f"{{'token': 'expired' if first else {access.token!r}}}"
    )
    user = access.plugin(body, args=[str(access.folder / "ran")])
    user["exec"]["command"] = str(access.folder / "login")
    reading, writing = os.pipe()
    with open(reading), open(writing, "w") as pipe:
        pipe.write(as_yaml(access.config(user)))
        pipe.close()
        apply("--kubeconfig", f"/dev/fd/{reading}").ok()


def client_certificate(key, until):
    """Its own authority."""
    name = x509.Name.from_rfc4514_string(f"CN=until {until:%d %H %M %S}")
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, until - timedelta(days=2), until)
    return draft.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()


@pytest.mark.parametrize("program", ["moorline", "kubectl"])
def test_a_plugin_runs_again_when_its_certificate_expires(access, program):
    """Behind a front end that checks certificates in the handshake, so that no 401 ever comes."""
    key, pem = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode()
    front = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=access.keys / "ca.crt")
    front.load_cert_chain(access.keys / "server.crt", access.keys / "server.key")
    front.verify_mode = ssl.CERT_REQUIRED
    back, issued, shown = ssl.create_default_context(cafile=access.keys / "ca.crt"), access.folder / "issued", []
    user = access.plugin(answer(f"json.load(open({str(issued)!r}))"), interactiveMode="Never")

    def issue(lifetime):
        until = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=lifetime)
        # The first outlasts its stated expiry, so that a slow machine cannot fail the first request.
        certificate = client_certificate(key, until + timedelta(hours=1))
        front.load_verify_locations(cadata=certificate)
        status = {"token": access.token, "clientCertificateData": certificate, "clientKeyData": secret}
        issued.write_text(json.dumps(status | {"expirationTimestamp": until.isoformat()}))
        return until, ssl.PEM_cert_to_DER_cert(certificate)

    async def front_end(reader, writer):
        shown.append(writer.get_extra_info("ssl_object").getpeercert(binary_form=True))
        await relay(reader, writer, access.server["server"], back)

    def two_requests(port):
        config = access.write(access.config(user, server=f"https://127.0.0.1:{port}"))
        expiry, first = issue(2)
        with (moorline_requests if program == "moorline" else kubectl_requests)(config) as request:
            request()
            second = issue(3600)[1]
            time.sleep(max(0, expiry.timestamp() - time.time()) + 0.1)
            request()
        return [first, second]

    issued_ones = through(front_end, two_requests, front)
    assert list(dict.fromkeys(shown)) == issued_ones


@contextmanager
def moorline_requests(config):
    with asyncio.Runner() as runner:
        connection = connect(config)
        client = runner.run(connection.__aenter__())
        yield lambda: runner.run(client.request("GET", "/api/v1/namespaces/default"))
        runner.run(connection.__aexit__(None, None, None))


@contextmanager
def kubectl_requests(config):
    """`kubectl proxy` is one kubectl that lasts."""
    command = [tool("kubectl"), "--kubeconfig", config, "proxy", "--address=127.0.0.1", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = f"http://{process.stdout.readline().split()[-1]}/api/v1/namespaces/default"
            yield lambda: urllib.request.build_opener().open(url, timeout=30).close()
        finally:
            process.kill()


def test_a_slow_plugins_token_counts_although_its_callers_gave_up(access):
    """As the renewal of a Lease does, through a second client."""
    go, log = access.folder / "go", access.folder / "log"
    os.mkfifo(go)
    user = access.plugin(f"""
with open({str(log)!r}, "a") as log:
    earlier_runs = log.tell()
    log.write(".")
if earlier_runs == 1:
    open({str(go)!r}).read()
expiry = "2999-01-01T00:00:00Z" if earlier_runs else "2001-01-01T00:00:00Z"
{answer(f"{{'token': {access.token!r}, 'expirationTimestamp': expiry}}")}""")

    async def run():
        async with connect(access.write(access.config(user))) as client, client.unguarded() as second:
            try:
                for each in (second, second, client):
                    with pytest.raises(TimeoutError):
                        async with asyncio.timeout(0.05):
                            await each.request("GET", "/api/v1/namespaces/default")
            finally:
                await asyncio.to_thread(go.write_text, "")
            return [await each.request("GET", "/api/v1/namespaces/default") for each in (second, client)]

    assert [reply["kind"] for reply in asyncio.run(run())] == ["Namespace"] * 2 and log.read_text() == ".."


def test_apply_stops_when_the_login_cannot_be_renewed(access):
    # Every token has expired, and none is given once a Service exists.
    exists = f"{access.server['server']}{access.cluster.url('s0')}"
    user = access.plugin(f"""
import ssl, urllib.request
asked = urllib.request.Request({exists!r}, headers={{"Authorization": "Bearer {access.token}"}})
try:
    urllib.request.urlopen(asked, context=ssl.create_default_context(cafile={str(access.keys / "ca.crt")!r}))
except OSError:
    {answer({"token": access.token, "expirationTimestamp": "2001-01-01T00:00:00Z"})}
else:
    sys.exit("session expired")""")
    manifests = as_yaml(*(service(f"s{number}") for number in range(60)))
    ran = moorline("apply", "-f", "-", "--kubeconfig", access.write(access.config(user)), stdin=manifests).ok(2)
    assert ran.err.count("session expired") == 1 and "stopped early" in ran.err and "service/s0 created" in ran.out


def test_a_plugin_that_hangs_with_nobody_watching_is_stopped(access, monkeypatch):
    monkeypatch.setattr("moorline.kube.auth.exec_plugin._UNATTENDED_SECONDS", 0.2)
    hanging = access.plugin("import signal; signal.pause()", interactiveMode="Never")
    assert "gave no answer in 0.2 s" in access.apply(hanging).ok(2).err
