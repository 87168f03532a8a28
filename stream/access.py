"""Who may do what, judged from a request's headers. No I/O.

Any web page that the user visits can send requests to a loopback port, and can make its own name resolve there. The
browser then names that page in `Origin` or `Sec-Fetch-Site`, and that name in `Host`. A server that other machines can
reach goes by the token in a request's path instead.
"""

import re
from collections.abc import Callable, Iterable
from enum import Enum, auto
from urllib.parse import urlsplit

from websockets.datastructures import Headers

from humanoid.errors import HanimLiveError
from stream.tokens import TOKEN, Right

# Any port will do, since a tunnel may forward another one to ours.
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_ANY_ORIGIN, _FILE_ORIGIN = "*", "null"
_PLAIN_ORIGIN = re.compile(r"null|[a-z][a-z0-9+.-]{0,31}://([a-z0-9._-]{1,253}|\[[0-9a-f:.]{2,45}\])(:[0-9]{1,5})?")
MAX_TOLD_ORIGINS = 20


class Caller(Enum):
    OWN_PAGE = auto()
    ALLOWED_PAGE = auto()
    UNNAMED_PAGE = auto()  # A link or a tag on another site, which cannot read the answer.
    CAMERA_PAGE = auto()
    PROGRAM = auto()  # Also an address that the user typed.


_BEARERS = {Right.WATCH: Caller.ALLOWED_PAGE, Right.CAMERA: Caller.CAMERA_PAGE, Right.CONTROL: Caller.OWN_PAGE}


class AccessDeniedError(Exception):
    """The message is for the client."""


class OriginRefusedError(AccessDeniedError):
    def __init__(self, origin: str) -> None:
        super().__init__("This page's origin is not allowed. Start hanim-live with --allow-origin ORIGIN.")
        self.origin = origin


class RefusalLog:
    """Tells the user of each refused origin once, since a browser hides the reason from the page, which retries."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._told: set[str] = set()

    def tell(self, origin: str) -> None:
        # The line holds an option to paste, so only what a browser could have sent goes into it.
        if origin in self._told or len(self._told) >= MAX_TOLD_ORIGINS or not _PLAIN_ORIGIN.fullmatch(origin):
            return
        self._told.add(origin)
        if origin == _FILE_ORIGIN:
            self._say(
                "Refused a page that was opened from a file. If it is yours, serve it (python -m http.server 8000) "
                "and start `hanim-live live` or `demo` with --allow-origin http://localhost:8000"
            )
        else:
            self._say(
                f"Refused a page from {origin}. If it is yours, start `hanim-live live` or `demo` with "
                f"--allow-origin {origin}"
            )
        if len(self._told) == MAX_TOLD_ORIGINS:
            self._say("Further refused pages are not listed.")


class AccessPolicy:
    def __init__(self, allowed_origins: Iterable[str] = ()) -> None:
        self._allowed = frozenset(map(_as_browsers_send_it, allowed_origins))

    def identify(self, headers: Headers) -> Caller:
        """Raises AccessDeniedError for a caller that may use no route at all."""
        host, origin, site = (", ".join(headers.get_all(name)).lower() for name in ("Host", "Origin", "Sec-Fetch-Site"))
        if not _LOOPBACK_HOST.fullmatch(host):
            raise AccessDeniedError("Address this server as 127.0.0.1 or localhost.")
        if not origin:
            if site == "same-origin":
                return Caller.OWN_PAGE
            return Caller.PROGRAM if site in ("", "none") else Caller.UNNAMED_PAGE
        if len(headers.get_all("Origin")) == 1:
            if origin == f"http://{host}":
                return Caller.OWN_PAGE
            if self._allowed & {origin, _ANY_ORIGIN}:
                return Caller.ALLOWED_PAGE
        raise OriginRefusedError(origin)

    def identify_bearer(self, right: Right | None, headers: Headers, public_url: str | None) -> Caller:
        """A token is enough, from any page, unless some origins were named."""
        if right is None:
            raise AccessDeniedError("This link is wrong or has been revoked. Get a new one from hanim-live's own page.")
        host, origin = (", ".join(headers.get_all(name)).lower() for name in ("Host", "Origin"))
        own = {"", f"https://{host}", *map(_as_browsers_send_it, filter(None, [public_url]))}
        if self._allowed and origin not in own and not (right is Right.WATCH and self._allowed & {origin, _ANY_ORIGIN}):
            raise OriginRefusedError(origin)
        return _BEARERS[right]


def split_at_token(path: str) -> tuple[str, str]:
    """The first token in a path, and the route after it. Whatever a proxy has put before it is dropped."""
    found = TOKEN.search(path)
    return (found[0], path[found.end() :]) if found else ("", path)


def _as_browsers_send_it(typed: str) -> str:
    """The origin of an address that may have a path, capitals, a default port or no scheme."""
    text = typed.strip().lower()
    if text in (_ANY_ORIGIN, _FILE_ORIGIN):
        return text
    if text.startswith("file:"):
        raise HanimLiveError(
            f"--allow-origin {typed}: a page opened from a file has no origin. Serve it over HTTP, "
            "or give --allow-origin null, which any web site can also claim."
        )
    try:
        url = urlsplit(text if "://" in text else f"http://{text}")
        host, port = (url.hostname or "").encode("idna").decode(), url.port
    except ValueError:
        host = ""
    if not re.fullmatch(r"[\w.:-]+", host):
        raise HanimLiveError(f"--allow-origin {typed!r} is not an origin. Give one such as http://localhost:8000.")
    origin = f"{url.scheme}://[{host}]" if ":" in host else f"{url.scheme}://{host}"
    return origin if port in (None, _DEFAULT_PORTS.get(url.scheme)) else f"{origin}:{port}"
