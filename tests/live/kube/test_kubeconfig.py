"""Choosing the cluster, each way to log in, and what is said when that fails."""

import asyncio
import base64
import json
import os
import pwd
import ssl
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from moorline import connect, ensure_async
from moorline.kube import credentials
from tests.support.access import PLUGIN_API, answer, apply, kubectl, relay, through
from tests.support.cli import moorline
from tests.support.manifests import as_yaml, service


def test_with_no_cluster_it_says_so_after_any_fault_in_the_input():
    assert "no cluster is configured" in apply().ok(2).err
    assert "spec.type" in moorline("diff", "-f", "-", stdin=as_yaml(service(type="Bogus"))).ok(2).err
    assert "no such kubeconfig" in apply("--kubeconfig", "absent").ok(2).err


def test_of_several_files_the_first_to_set_a_value_wins(access, monkeypatch, closed_port):
    whole, later = access.config(), access.config(server=closed_port)
    later["contexts"].append({"name": "there", "context": {"cluster": "far", "user": "u"}})
    later["clusters"].append({"name": "far", "cluster": {"server": closed_port}})
    first = access.write({key: whole[key] for key in ("current-context", "clusters")}, "first")
    second = access.write(later | {"current-context": "there"}, "second")
    monkeypatch.setenv("KUBECONFIG", os.pathsep.join(["absent", str(first), "", str(second)]))
    apply().ok()
    assert access.cluster.get()
    assert f"cannot reach the API server at {closed_port} (connection refused)" in apply("--context=there").ok(2).err
    assert "one of: here, there" in apply("--context=typo").ok(2).err


def test_paths_are_relative_to_the_file_and_a_token_file_beats_a_token(access):
    (access.folder / "ca.crt").write_text("# Our authority, by Zoë\n" + (access.keys / "ca.crt").read_text())
    (access.folder / "token").write_text(access.token + "\n")
    server = {
        "certificate_authority": "ca.crt",
        "certificate_authority_data": None,
        "server": access.server["server"] + "/",
    }
    access.apply({"tokenFile": "token"}, **server).ok()
    access.apply({"tokenFile": "token", "token": "stale"}).ok()


@pytest.mark.parametrize(
    ("user", "server", "words"),
    [
        ({"token": "wrong"}, {}, "rejected the credentials (401); log in again"),
        ({}, {}, "the server got no credentials"),
        ({"token": "two\nlines"}, {}, "line break"),
        ({"tokenFile": "absent"}, {}, "absent: No such file"),
        ({"client-certificate-data": "YQ==", "client-key-data": "YQ=="}, {}, "matching, unencrypted PEM pair"),
        ({"exec": {"command": "./absent", "installHint": "Get it\nfrom IT"}}, {}, "Get it from IT"),
        ({"exec": {"apiVersion": PLUGIN_API}}, {}, "has no command"),
        (None, {"certificate_authority_data": None}, "is not trusted"),
        (None, {"certificate_authority_data": "DATA+OMITTED"}, "holds no PEM certificate"),
        (None, {"certificate_authority_data": "!"}, "is not base64"),
        (None, {"insecure_skip_tls_verify": True}, "only one can hold"),
        (None, {"tls_server_name": "other.example"}, "is not trusted"),
        (None, {"server": "https://127.0.0.1:port"}, "not an http or https address"),
        (None, {"server": None}, "has no server"),
    ],
)
def test_a_failure_says_what_to_do(access, user, server, words):
    ran = access.apply(user, **server).ok(2)
    assert words in ran.err and access.token not in ran.err and ran.out == ""


def test_other_ways_to_trust_the_server(access):
    access.apply(insecure_skip_tls_verify=True, certificate_authority_data=None).ok()
    access.apply(tls_server_name="localhost").ok()


def test_what_is_no_kubeconfig_is_named(access):
    assert "holds a Service" in apply("--kubeconfig", access.write(service())).ok(2).err
    assert "names the user u" in apply("--kubeconfig", access.write(access.config() | {"users": []})).ok(2).err


def test_a_404_from_a_wrong_address_is_not_a_missing_service(access):
    config = access.write(access.config(server=access.server["server"] + "/wrong"))
    ran = moorline("diff", "--kubeconfig", config, "-f", "-", stdin=as_yaml(service())).ok(2)
    assert ran.out == "" and "does not answer like a Kubernetes API server" in ran.err


@pytest.mark.parametrize(("status", "body"), [(200, "<html>"), (200, "{}"), (404, "<html>"), (302, "")])
def test_another_web_server_is_not_taken_for_a_cluster(access, status, body):
    async def site(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(f"HTTP/1.1 {status} -\r\nConnection: close\r\n\r\n{body}".encode())
        writer.close()

    def diff(port):
        config = access.write(access.config(server=f"http://127.0.0.1:{port}"))
        inputs = (as_yaml(*(service(f"s{number}") for number in range(count))) for count in (1, 20))
        return [moorline("diff", "--kubeconfig", config, "-f", "-", stdin=text) for text in inputs]

    for ran in through(site, diff):
        assert ran.ok(2).out == "" and "the kubeconfig" in ran.err


def test_impersonation(access):
    assert "jane may not get services" in access.apply({"token": access.token, "as": "jane"}).ok(2).err
    mark = access.cluster.sandbox.mark()
    extra = {"example.com/team": ["shop"]}
    access.apply({"token": access.token, "as": "jane", "as-groups": ["system:masters"], "as-user-extra": extra}).ok()
    [write] = access.cluster.writes(mark)
    assert (write["impersonatedUser"]["username"], write["impersonatedUser"]["extra"]) == ("jane", extra)


def test_client_certificates(access):
    """The sandbox takes tokens only, so a front that demands a certificate stands before it."""
    certificate, key = access.keys / "server.crt", access.keys / "server.key"
    front = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=access.keys / "ca.crt")
    front.load_cert_chain(certificate, key)
    front.verify_mode = ssl.CERT_REQUIRED
    back, token = ssl.create_default_context(cafile=access.keys / "ca.crt"), {"token": access.token}
    files = {"client-certificate": certificate, "client-key": key}
    users = [
        token,
        token | {name: os.path.relpath(path, access.folder) for name, path in files.items()},
        token | {f"{name}-data": base64.b64encode(path.read_bytes()).decode() for name, path in files.items()},
        access.plugin(
            answer(token | {"clientCertificateData": certificate.read_text(), "clientKeyData": key.read_text()})
        ),
    ]
    codes = through(
        lambda reader, writer: relay(reader, writer, access.server["server"], back),
        lambda port: [access.apply(user, server=f"https://127.0.0.1:{port}").code for user in users],
        front,
    )
    assert codes == [2, 0, 0, 0]


def test_a_certificate_that_has_only_a_common_name_is_refused_as_by_kubectl(access):
    key, pem, now = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.PEM, datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
    certificate = draft.sign(key, hashes.SHA256()).public_bytes(pem)
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (both := access.folder / "front.pem").write_bytes(certificate + secret)
    front, back = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context(cafile=access.keys / "ca.crt")
    front.load_cert_chain(both)

    def both_clients(port):
        config = access.config()
        config["clusters"][0]["cluster"] = {
            "server": f"https://127.0.0.1:{port}",
            "tls-server-name": "localhost",
            "certificate-authority-data": base64.b64encode(certificate).decode(),
        }
        return apply("--kubeconfig", access.write(config)), kubectl(access.write(config))

    ours, theirs = through(lambda *streams: relay(*streams, access.server["server"], back), both_clients, front)
    assert "Hostname mismatch" in ours.ok(2).err and "Common Name" in theirs.stderr


def test_a_login_in_the_address_replaces_the_token_as_in_kubectl_and_is_never_shown(access, closed_port):
    config = access.write(access.config(server=access.server["server"].replace("//", "//ann:hunter2@")))
    assert kubectl(config).returncode == 1  # The server takes no passwords.
    refused = apply("--kubeconfig", config).ok(2).err
    unreached = access.apply(server=closed_port.replace("//", "//ann:hunter2@")).ok(2).err
    assert closed_port in unreached and "hunter2" not in refused + unreached


def test_no_token_is_loaded_for_plain_http_beyond_loopback(access):
    for server in ({"server": "http://api.example"}, {"server": "http://127.0.0.1", "proxy_url": "http://far.example"}):
        assert "Authorization" not in dict(
            credentials.load_credentials(str(access.write(access.config(**server)))).headers
        )


def test_a_pod_uses_its_account_and_follows_its_token_even_if_its_user_has_no_home(access, monkeypatch):
    monkeypatch.delenv("KUBECONFIG")
    monkeypatch.delenv("HOME", raising=False)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    (access.folder / "namespace").write_text(access.cluster.namespace)
    (access.folder / "ca.crt").write_text((access.keys / "ca.crt").read_text())
    (access.folder / "token").write_text("expired")
    monkeypatch.setattr(credentials, "_POD_ACCOUNT", access.folder)
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(urlsplit(access.server["server"]).port))

    async def run():
        async with connect() as client:
            (access.folder / "token").write_text(access.token)
            return await ensure_async(service(), client=client)

    assert asyncio.run(run()).service == access.cluster.get()


@pytest.mark.parametrize("change", ["rotated", "deleted", "emptied", "another login"])
def test_a_token_file_is_read_again_and_nothing_else_can_stop_or_change_the_login(access, monkeypatch, change):
    monkeypatch.setattr(credentials, "_FILE_SECONDS", 0)
    token, config = access.folder / "token", access.write(access.config({"tokenFile": "token"}))
    token.write_text(access.token)
    account = json.loads(access.cluster.sandbox.kubeconfig_for(access.cluster.namespace, "ann").read_text())
    other = account["users"][0]["user"]["token"]

    async def user_afterwards():
        async with connect(config) as client:
            if change == "rotated":
                token.write_text(other)
            elif change == "deleted":
                token.unlink()
            elif change == "emptied":
                token.write_text("")
            else:
                access.write(access.config({"token": other}))
            review = await client.request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {})
            return review["status"]["userInfo"]["username"]

    assert asyncio.run(user_afterwards()).endswith(":ann") == (change == "rotated")
