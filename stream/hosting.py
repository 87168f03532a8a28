"""What `--host` needs: where to listen, the names by which others reach us, a certificate and the tokens."""

import re
import socket
import ssl
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from humanoid.errors import HanimLiveError
from stream.certificate import AUTHORITY, own_certificate, tls_context
from stream.tokens import Right, Tokens

_PLAIN_URL = re.compile(r"https://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w.~/-]*)?", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class Hosting:
    address: str  # To listen on.
    reached_at: str  # The name or address to tell other machines.
    tls: ssl.SSLContext
    tokens: Tokens
    authority: Path | None = None  # What signed the certificate, if we made it.
    public_url: str | None = None  # Of a proxy or a forwarded port, with a final slash.

    def link(self, right: Right, port: int, root: str | None = None) -> str:
        """For other machines. `root` is how our own page reached us, which serves unless it did so on loopback."""
        if not root or not _PLAIN_URL.fullmatch(root) or is_loopback(urlsplit(root).hostname or ""):
            root = _root(self.reached_at, port)
        return f"{self.public_url or root}{self.tokens[right]}/"

    def own_page(self, port: int) -> str:
        """For this machine."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.address, self.address)
        return f"{_root(host, port)}{self.tokens[Right.CONTROL]}/"


def hosting_on(
    host: str, folder: Path, *, certificate: Path | None = None, key: Path | None = None, public_url: str | None = None
) -> Hosting:
    """`folder` keeps the tokens, and the certificate if none is given."""
    try:
        address = ip_address("127.0.0.1" if host.lower() == "localhost" else host.strip("[]"))
    except ValueError:
        raise HanimLiveError(
            f"--host {host} is not an IP address. Give one of this computer's, or 0.0.0.0 for all of them."
        ) from None
    if public_url is not None and not _PLAIN_URL.fullmatch(public_url):
        raise HanimLiveError("--public-url must be a plain https address. Give one such as https://example.org/mocap/.")
    if key and not certificate:
        raise HanimLiveError("--key is the key of a certificate. Add --certificate FILE, or leave it out.")
    addresses = _own_addresses() if address.is_unspecified else [str(address)]
    names = ["localhost", "127.0.0.1", "::1", *addresses, *filter(None, [urlsplit(public_url or "").hostname])]
    if re.fullmatch(r"[a-z0-9-]{1,63}", machine := socket.gethostname().lower().partition(".")[0]):
        names += [machine, f"{machine}.local"]
    tokens = Tokens(folder)
    for right in Right:
        tokens[right]  # A folder that cannot be written is then reported at the start.
    return Hosting(
        str(address),
        addresses[0] if addresses else "127.0.0.1",
        tls_context(certificate or own_certificate(folder, dict.fromkeys(names)), key),
        tokens,
        None if certificate else folder / AUTHORITY,
        public_url and f"{public_url.rstrip('/')}/",
    )


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _own_addresses() -> list[str]:
    """Those of IPv4. A home's or an office's network comes first, before those of containers and VPNs."""
    import ifaddr

    found = [
        ip_address(each.ip) for adapter in ifaddr.get_adapters() for each in adapter.ips if isinstance(each.ip, str)
    ]
    usable = [str(address) for address in found if not (address.is_loopback or address.is_link_local)]
    return sorted(usable, key=lambda address: (not address.startswith("192.168."), not address.startswith("10.")))


def _root(host: str, port: int) -> str:
    return f"https://[{host}]:{port}/" if ":" in host else f"https://{host}:{port}/"
