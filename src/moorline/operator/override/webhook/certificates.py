"""Serving certificates. Each replica makes its own and keeps the key in memory, so no Secret is needed."""

import ipaddress
import secrets
import ssl
import tempfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

_CLOCK_SKEW = timedelta(minutes=10)
# Bounds the bundle when replicas keep crashing. One that is pushed out and still lives puts its own back.
_BUNDLE_SIZE = 32
_PEM = serialization.Encoding.PEM


@dataclass(frozen=True, slots=True)
class Certificate:
    """A self-signed certificate, with its private key."""

    pem: str
    key: bytes = field(repr=False)
    issued: datetime
    expires: datetime

    def load_into(self, context: ssl.SSLContext) -> None:
        with tempfile.TemporaryDirectory() as folder:  # The ssl module reads keys from files alone.
            path = Path(folder, "key.pem")
            path.write_bytes(self.key + self.pem.encode())
            context.load_cert_chain(path)


def issue(host: str, now: datetime, lifetime: timedelta) -> Certificate:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"moorline-{secrets.token_hex(6)}")])
    try:
        alternative: x509.GeneralName = x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        alternative = x509.DNSName(host)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - _CLOCK_SKEW)
        .not_valid_after(now + lifetime)
        .add_extension(x509.SubjectAlternativeName([alternative]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return Certificate(certificate.public_bytes(_PEM).decode(), private, now, now + lifetime)


def bundle_with(bundle: str, ours: list[Certificate], now: datetime) -> str:
    """The bundle as it is if it trusts all of ours. Otherwise with them, and without what has expired."""
    missing = [certificate.pem for certificate in ours if certificate.pem not in bundle]
    if not missing:
        return bundle
    try:
        found = x509.load_pem_x509_certificates(bundle.encode())
    except ValueError:
        found, missing = [], [certificate.pem for certificate in ours]
    valid = [each.public_bytes(_PEM).decode() for each in found if each.not_valid_after_utc > now]
    return "".join([*valid, *missing][-_BUNDLE_SIZE:])
