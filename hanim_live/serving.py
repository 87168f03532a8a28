"""What the commands that serve a page share."""

import signal
import threading
import webbrowser


def quit_on_signals() -> None:
    """A request to end becomes KeyboardInterrupt, so that takes are closed."""
    for interruption in signal.SIGINT, signal.SIGTERM:
        signal.signal(interruption, signal.default_int_handler)


def open_browser(url: str) -> None:
    # Some browsers' launchers return only when the browser closes.
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
