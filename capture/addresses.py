"""A stream's address as it may be shown. Cameras take passwords and keys before the host, in the path and after it."""

import re

_ADDRESS = re.compile(r"\s*([A-Za-z][\w+.-]+):[/\\]+(.*)", re.DOTALL)
_LOGIN = re.compile(r"[^/\\:]{2,}:.*@")
_HOST = re.compile(r"(?:[^/?#]*@)?((?:[\w.-]*|\[[\da-fA-F:.]+])(?::\d{1,5})?)([/?#][^@]*)?")


def without_secrets(source: object) -> str:
    """Only the scheme, the host and the port of an address. Any other source is left as it is."""
    if not (address := _ADDRESS.fullmatch(str(source))):
        return "an address with no scheme" if _LOGIN.match(str(source)) else str(source)
    if not (host := _HOST.fullmatch(address[2])):  # A password with a / or a ? in it hides where the host begins.
        return f"{address[1]}://..."
    return f"{address[1]}://{host[1]}{'/...' if (host[2] or '').strip('/') else ''}"
