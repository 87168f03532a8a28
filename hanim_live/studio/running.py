"""Serves the studio alone, with no sensor."""

import signal
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

from capture.tracking import Tracking
from hanim_live.avatars import built_in_figure, figure_in_file, uploaded_figure
from hanim_live.studio.relay import Studio
from humanoid.errors import HanimLiveError
from stream.access import AccessPolicy
from stream.figures import Figures
from stream.routes import Routes
from stream.server import Server


def run_studio(*, takes: Path, port: int, browse: bool, avatar: Path | None, tracking: Tracking) -> None:
    """Runs until interrupted."""
    for interruption in signal.SIGINT, signal.SIGTERM:
        signal.signal(interruption, signal.default_int_handler)
    if takes.exists() and not takes.is_dir():
        raise HanimLiveError(f"{takes} is not a folder. Give --takes the folder that holds your takes.")
    with suppress(KeyboardInterrupt):
        figures = Figures(built_in_figure(), lambda _: lambda pose: pose)  # No pose is streamed, so none is fitted.
        if avatar is not None:
            figures.switch(figure_in_file(avatar))
        routes, studio = Routes(figures, _no_download, home="/studio.html"), Studio(takes, figures, tracking)
        with Server(figures, uploaded_figure, routes, AccessPolicy(), port=port, studio=studio.serve) as server:
            if browse:  # Some browsers' launchers return only when the browser closes.
                threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
            print(server.url, flush=True)
            print("The studio is at that address. Ctrl-C quits.", file=sys.stderr, flush=True)
            while True:
                time.sleep(1)


async def _no_download(_file_name: str) -> None:
    """Nothing is recorded in this run."""
