"""TLS settings from a kubeconfig's certificates. Each function raises ValueError for a bad one."""

import ssl
from pathlib import Path


def trusting(authority: bytes, key: str, *, verify: bool = True) -> ssl.SSLContext:
    """`key` names the authority in errors. With none, the system's authorities are trusted."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.hostname_checks_common_name = False  # As in kubectl, only a subject alternative name counts.
    if not verify:
        if authority:
            raise ValueError(f"it has both {key} and insecure-skip-tls-verify, and only one can hold")
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    elif authority:
        # As in kubectl, the authority may be an intermediate one.
        tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        try:
            tls.load_verify_locations(cadata=authority.decode("ascii", errors="ignore"))
        except ssl.SSLError:
            raise ValueError(f"{key} holds no PEM certificate") from None
    else:
        tls.load_default_certs()
    return tls


def present(tls: ssl.SSLContext, certificate: bytes, key: bytes) -> None:
    import tempfile  # Late, since its import is slow and most users have a token.

    # Python reads these from files only. The folder is private, and gone at once.
    with tempfile.TemporaryDirectory() as folder:
        both = Path(folder, "client.pem")
        both.write_bytes(certificate + b"\n" + key)
        try:
            tls.load_cert_chain(both, password="")
        except ssl.SSLError:
            raise ValueError("client-certificate and client-key must be a matching, unencrypted PEM pair") from None
