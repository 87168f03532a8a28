"""What the commands that serve a page share."""

import os
import signal
import threading
import webbrowser
from pathlib import Path

import platformdirs

from hanim_live.commands.options import Reach
from hanim_live.terminal import say
from humanoid.errors import HanimLiveError
from stream.hosting import Hosting, hosting_on
from stream.server import Server


def quit_on_signals() -> None:
    """A request to end becomes KeyboardInterrupt, so that takes are closed."""
    for interruption in signal.SIGINT, signal.SIGTERM:
        signal.signal(interruption, signal.default_int_handler)


def open_browser(url: str) -> None:
    # Some browsers' launchers return only when the browser closes.
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def keys_folder() -> Path:
    """For the tokens and the certificate. It is far from takes and exports, which get shared."""
    return Path(
        os.environ.get("HANIM_LIVE_KEYS") or platformdirs.user_data_path("hanim-live", appauthor=False) / "keys"
    )


def hosting_for(reach: Reach) -> Hosting | None:
    host, certificate, key, public_url = reach
    if host is not None:
        return hosting_on(host, keys_folder(), certificate=certificate, key=key, public_url=public_url)
    for flag, given in ("--certificate", certificate), ("--key", key), ("--public-url", public_url):
        if given is not None:
            raise HanimLiveError(f"{flag} is for a server that others can reach. Add --host ADDRESS, or leave it out.")
    return None


def announce(server: Server, what: str) -> None:
    """Only standard output gets an address, since that may hold a token and standard error often goes to a log."""
    server.on_new_url = lambda: print(server.url, flush=True)
    server.on_new_url()
    say(f"{what} at that address. Ctrl-C quits.")
    if server.hosting:
        warning = " Browsers warn about our own certificate once; go on past that." * bool(server.hosting.authority)
        say(f"That address gives full control, so keep it to yourself.{warning}")
