"""Where to listen, and to whom, from a source such as `ws://0.0.0.0:9100?token=…&from=192.168.1.0/24`."""

import errno
import secrets
import socket
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import parse_qsl, urlsplit

from capture.addresses import without_secrets
from humanoid.errors import HanimLiveError

DEFAULT_PORTS = {"ws": 9100, "osc": 9100, "vmc": 39539, "mocopi": 12351}
WITH_TOKEN = "ws", "osc"  # The other protocols have no place for one.
MIN_TOKEN_LENGTH = 12


@dataclass(frozen=True)
class Address:
    scheme: str
    host: IPv4Address | IPv6Address
    port: int
    token: str = field(default="", repr=False)
    senders: tuple[IPv4Network | IPv6Network, ...] = ()  # Empty allows any that can reach the host.

    def __str__(self) -> str:
        return f"{self.scheme}://{f'[{self.host}]' if self.host.version == 6 else self.host}:{self.port}"

    def allows(self, sender: str) -> bool:
        return not self.senders or any(ip_address(sender) in network for network in self.senders)

    def accepts(self, token: str) -> bool:
        return not self.token or secrets.compare_digest(token.encode(errors="replace"), self.token.encode())

    def bind(self) -> socket.socket:
        """Raises HanimLiveError if the address cannot be had."""
        family, place = socket.AF_INET6 if self.host.version == 6 else socket.AF_INET, (str(self.host), self.port)
        try:
            if self.scheme == "ws":
                return socket.create_server(place, family=family)
            with socket.socket(family, socket.SOCK_DGRAM) as listener:
                listener.bind(place)
                return listener.dup()
        except OSError as error:
            cure = {
                errno.EADDRINUSE: "Close the program that has the port, or name another.",
                errno.EADDRNOTAVAIL: "Name an address of this computer, not the sender's, or 0.0.0.0 for all of them.",
            }.get(error.errno or 0, "Name another port.")
            raise HanimLiveError(f"Cannot listen on {self}: {error.strerror}. {cure}") from error


def parse_address(source: str) -> Address:
    """Beyond loopback it takes a token, or where the protocol carries none, the allowed senders."""
    shown, scheme = without_secrets(source).removesuffix("/..."), source.partition(":")[0].lower()
    try:
        url = urlsplit(source.strip())
        if url.netloc.isdecimal():  # As in vmc://39540.
            url = url._replace(netloc=f":{url.netloc}")
        host = ip_address("127.0.0.1" if url.hostname in (None, "localhost") else url.hostname or "")
        port = DEFAULT_PORTS[scheme] if url.port is None else url.port
        if url.path.strip("/") or url.fragment or url.username is not None:
            raise ValueError
    except ValueError:
        raise HanimLiveError(
            f"{shown} is not an address to listen on. Give a port, and perhaps an IP address of this computer, "
            f"as in {scheme}://:{DEFAULT_PORTS[scheme]}."
        ) from None
    options, known = parse_qsl(url.query, keep_blank_values=True), ["token"] * (scheme in WITH_TOKEN) + ["from"]
    if any(name not in known for name, _ in options):
        raise HanimLiveError(f"{shown} takes only {' and '.join(f'{name}=' for name in known)} after its ?.")
    try:
        listed = [sender for name, value in options if name == "from" for sender in value.split(",")]
        senders = tuple(ip_network(sender.strip(), strict=False) for sender in listed)
    except ValueError:
        raise HanimLiveError(f"{shown}: from= takes IP addresses or networks, as in from=192.168.1.0/24.") from None
    token = dict(options).get("token")
    address = Address(scheme, host, port, token or "", senders)
    needs_token = token is not None or (scheme in WITH_TOKEN and not host.is_loopback)
    if needs_token and len(address.token) < MIN_TOKEN_LENGTH:
        raise HanimLiveError(
            f"{shown} needs a token of {MIN_TOKEN_LENGTH} or more characters, which the sender must give too. "
            f'Here is a new one: "{address}?token={secrets.token_hex(12)}"'
        )
    if not (host.is_loopback or token or senders):
        raise HanimLiveError(
            f"{shown} would obey anyone on the network, since {scheme} carries no token. "
            f'Name the sender\'s IP address, as in "{address}?from=192.168.1.23".'
        )
    return address
