"""The server's TLS certificate: the user's own, or one that is made on first use."""

import ssl
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from humanoid.errors import HanimLiveError
from stream.tokens import write_secret

LIFE, RENEWED_BEFORE = timedelta(days=825), timedelta(days=30)  # Apple's systems accept no longer life.
_OWN, AUTHORITY = "server.pem", "authority.crt"


def tls_context(certificate: Path, key: Path | None = None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.num_tickets = 0  # They can hang a client that reads and writes on two threads, as websockets' does.
    for path in filter(None, (certificate, key)):
        if not path.is_file():
            raise HanimLiveError(f"{path} is not a file. Name a certificate or a key in PEM form.")
    try:
        context.load_cert_chain(certificate, key, password="")  # Without one, OpenSSL would wait for it to be typed.
    except ssl.SSLError as error:
        raise HanimLiveError(
            f"{certificate} and {key or 'the key in it'} are not a certificate and its key. "
            "Give both in PEM form with no password, as --certificate and --key."
        ) from error
    return context


def own_certificate(folder: Path, names: Collection[str]) -> Path:
    """A file with a key and a certificate for those hosts and addresses. It is kept for as long as it suits them.

    An authority of its own signs it, since phones can be told to trust only authorities. That one's key is thrown away,
    so a device that trusts it can never be shown a false certificate for another site.
    """
    import trustme
    from cryptography import x509

    path = folder / _OWN
    with suppress(OSError, ValueError, x509.ExtensionNotFound, HanimLiveError):
        kept = x509.load_pem_x509_certificate(path.read_bytes())
        covered = {
            str(name.value) for name in kept.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        }
        if covered >= set(names) and kept.not_valid_after_utc > datetime.now(UTC) + RENEWED_BEFORE:
            tls_context(path)
            return path
    authority, start = trustme.CA(organization_name="hanim-live"), datetime.now(UTC) - timedelta(days=1)
    issued = authority.issue_cert(*names, organization_name="hanim-live", not_before=start, not_after=start + LIFE)
    write_secret(folder / AUTHORITY, authority.cert_pem.bytes())
    write_secret(path, issued.private_key_and_cert_chain_pem.bytes())
    return path
