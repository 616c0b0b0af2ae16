"""The oidc auth-provider beside kubectl. ID tokens are ServiceAccount tokens, which the real server accepts."""

import base64
import errno
import json
import ssl
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
import yaml

from moorline.kube.credentials import load_credentials, renew_credentials
from moorline.meta.errors import MoorlineError
from tests.support.access import apply, kubectl
from tests.support.manifests import as_yaml

EXPIRED = "e30." + base64.urlsafe_b64encode(b'{"exp": 1}').decode().rstrip("=") + ".c2ln"


class Issuer(BaseHTTPRequestHandler):
    """Discovery, and the refresh grant of RFC 6749. A refresh token works once."""

    def do_GET(self):
        if self.path == "/moved/.well-known/openid-configuration":
            self.reply(302, {}, Location="/.well-known/openid-configuration")
        else:
            found = self.path == "/.well-known/openid-configuration"
            self.reply(200 if found else 404, {"token_endpoint": f"{self.server.url}/token?realm=shop"})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.asked.append((self.path, self.headers["Authorization"], form))
        if self.server.wants_form and "client_id" not in form:
            self.reply(401, {"error": "invalid_client"})
        elif form["refresh_token"] != self.server.refresh_token:
            self.reply(400, {"error": "invalid_grant", "error_description": "already used"})
        else:
            self.server.refresh_token += "+"
            tokens = {"id_token": self.server.id_token, "refresh_token": self.server.refresh_token}
            self.reply(200, tokens | {"access_token": "unused", "token_type": "Bearer"})

    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Type": "application/json"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def issuer(access):
    sandbox, namespace = access.cluster.sandbox, access.cluster.namespace
    binding = {
        "metadata": {"name": "ann"},
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"kind": "ServiceAccount", "name": "ann", "namespace": namespace}],
    }
    sandbox.request("POST", f"/apis/rbac.authorization.k8s.io/v1/namespaces/{namespace}/rolebindings", binding)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(access.keys / "server.crt", access.keys / "server.key")
    with HTTPServer(("127.0.0.1", 0), Issuer) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url, server.asked, server.wants_form = f"https://127.0.0.1:{server.server_port}", [], False
        server.refresh_token = "first"
        server.id_token = json.loads(sandbox.kubeconfig_for(namespace, "ann").read_text())["users"][0]["user"]["token"]
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def oidc(access, issuer, **changes):
    settings = {
        "idp-issuer-url": issuer.url,
        "idp-certificate-authority": str(access.keys / "ca.crt"),
        "client-id": "shop app",
        "client-secret": "s&cret",
        "id-token": EXPIRED,
        "refresh-token": "first",
    } | {key.replace("_", "-"): value for key, value in changes.items()}
    settings = {key: value for key, value in settings.items() if value is not None}
    return access.config({"auth-provider": {"name": "oidc", "config": settings}})


def saved(path):
    return yaml.safe_load(path.read_text())["users"][0]["user"]["auth-provider"]["config"]


@pytest.mark.parametrize("wants_form", [False, True])
def test_an_expired_token_is_renewed_and_saved_as_by_kubectl(access, issuer, wants_form):
    config = oidc(access, issuer, idp_issuer_url=f"{issuer.url}/moved/", id_token=None if wants_form else EXPIRED)
    ours, theirs = access.write(config, "ours"), access.write(config, "theirs")
    issuer.wants_form = wants_form
    assert "system:serviceaccount:" in kubectl(theirs).stderr  # It is known, and has no right in that namespace.
    by_kubectl, issuer.asked, issuer.refresh_token = issuer.asked, [], "first"
    apply("--kubeconfig", ours).ok()
    assert issuer.asked == by_kubectl and len(by_kubectl) == 1 + wants_form
    assert saved(ours) == saved(theirs) and saved(ours)["refresh-token"] == "first+"
    # Each can go on with what the other saved.
    apply("--kubeconfig", theirs).ok()
    assert "system:serviceaccount:" in kubectl(ours).stderr
    assert issuer.asked == by_kubectl


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_saving_changes_only_the_tokens_in_the_file_that_has_the_user(access, issuer, monkeypatch, encoding):
    config = oidc(access, issuer)
    before = f"# Zoë's login\n{as_yaml({'users': config.pop('users')})}".replace("\n", "\r\n")
    real, link, first = access.folder / "real", access.folder / "link", access.write(config)
    real.write_bytes(before.encode(encoding))
    real.chmod(0o640)
    link.symlink_to(real)
    monkeypatch.setenv("KUBECONFIG", f"{first}:{link}")
    apply().ok()
    assert real.read_bytes().decode(encoding) == before.replace(EXPIRED, issuer.id_token).replace(": first", ": first+")
    assert link.is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o640 and first.read_text() == as_yaml(config)
    assert sorted(path.name for path in access.folder.iterdir()) == ["config", "link", "real"]


def test_a_full_disk_leaves_the_kubeconfig_whole(access, issuer):
    path = access.write(oidc(access, issuer))
    before = path.read_bytes()
    limited = (
        f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, [{len(before)}] * 2); import moorline.__main__"
    )
    command = [sys.executable, "-Bc", limited, "list", "--kubeconfig", path]
    assert "cannot save the new oidc tokens" in subprocess.run(command, capture_output=True, text=True).stderr
    assert path.read_bytes() == before


def test_a_file_that_cannot_be_renamed_over_is_written_in_place(access, issuer, monkeypatch):
    def as_for_a_mounted_file(*arguments):
        raise OSError(errno.EBUSY, "Device or resource busy")

    monkeypatch.setattr(Path, "replace", as_for_a_mounted_file)
    path = access.write(oidc(access, issuer, idp_certificate_authority_data=""))
    apply("--kubeconfig", path).ok()
    assert saved(path)["id-token"] == issuer.id_token


@pytest.mark.parametrize("changes", [{"client_id": "production"}, {"idp_issuer_url": "https://127.0.0.1:1"}], ids=str)
def test_a_renewal_takes_no_token_from_another_clusters_kubeconfig(access, issuer, changes):
    path = access.write(oidc(access, issuer))
    first = replace(load_credentials(str(path)), expires_at=0)
    access.write(oidc(access, issuer, id_token=issuer.id_token, **changes))
    before = path.read_text()
    with pytest.raises(MoorlineError, match="has been removed or replaced"):
        renew_credentials(first)
    assert len(issuer.asked) == 1 and path.read_text() == before


def test_threads_spend_the_refresh_token_once(access, issuer):
    path = str(access.write(oidc(access, issuer)))
    with ThreadPoolExecutor(4) as threads:
        loaded = list(threads.map(load_credentials, [path] * 4))
    assert {dict(each.headers)["Authorization"] for each in loaded} == {f"Bearer {issuer.id_token}"}
    assert len(issuer.asked) == 1


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (
            {"refresh_token": "spent"},
            "would not renew the oidc id-token (invalid_grant: already used), so log in again",
        ),
        ({"refresh_token": None}, "there is no refresh-token"),
        ({"id_token": "opaque"}, "is not a JWT"),
        ({"idp_certificate_authority": None}, "check idp-issuer-url and idp-certificate-authority"),
        ({"idp_issuer_url": "ftp://127.0.0.1"}, "is not https"),
    ],
)
def test_where_kubectl_fails_it_says_why_and_leaves_the_file(access, issuer, changes, words):
    path = access.write(oidc(access, issuer, **changes))
    before, ran = path.read_text(), apply("--kubeconfig", path).ok(2)
    assert words in ran.err and "s&cret" not in ran.err and path.read_text() == before
    assert "Unable to connect" in kubectl(path).stderr


def test_a_refresh_token_is_not_spent_while_the_new_one_could_not_be_saved(access, issuer):
    path = access.write(oidc(access, issuer))
    (access.folder / "config.lock").touch()
    assert f"delete {path}.lock" in apply("--kubeconfig", path).ok(2).err
    assert issuer.asked == []


def test_the_providers_that_kubectl_dropped(access, monkeypatch):
    gcp = {"auth-provider": {"name": "gcp", "config": {"access-token": access.token}}}
    access.apply(gcp).ok()
    monkeypatch.setitem(sys.modules, "kubernetes", None)
    assert "install gke-gcloud-auth-plugin" in access.apply(gcp).ok(2).err
    assert "kubelogin convert-kubeconfig" in access.apply({"auth-provider": {"name": "azure"}}).ok(2).err
