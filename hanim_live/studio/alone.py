"""Serves the studio alone, with no sensor."""

import time
from contextlib import closing, suppress

from hanim_live.commands.options import Reach, Serving
from hanim_live.figures import built_in_figure, figure_in_file, uploaded_figure
from hanim_live.live.memory import StageMemory
from hanim_live.serving import announce, hosting_for, open_browser, quit_on_signals
from hanim_live.sources.options import SourceOptions
from hanim_live.studio.relay import Studio
from hanim_live.terminal import say
from humanoid.errors import HanimLiveError
from stream.access import AccessPolicy
from stream.figures import Figures
from stream.routes import Routes
from stream.server import Server


def run_studio(serving: Serving, reach: Reach, options: SourceOptions) -> None:
    """Runs until interrupted."""
    quit_on_signals()
    port, no_browser, avatar, takes, *_ = serving
    if takes.exists() and not takes.is_dir():
        raise HanimLiveError(f"{takes} is not a folder. Give --takes the folder that holds your takes.")
    hosting = hosting_for(reach)
    with suppress(KeyboardInterrupt), closing(StageMemory(takes, say)) as memory:
        figures = Figures(built_in_figure(), lambda _: lambda pose: pose)  # No pose is streamed, so none is fitted.
        if figure := memory.figure() if avatar is None else figure_in_file(avatar, say):
            figures.switch(figure)
        figures.on_switch = memory.keep_figure
        routes, studio = Routes(figures, _no_download, home="/studio.html"), Studio(takes, figures, options)
        server = Server(
            figures, uploaded_figure, routes, AccessPolicy(), port=port, studio=studio.serve, hosting=hosting
        )
        with server:
            if not no_browser:
                open_browser(server.url)
            announce(server, "The studio is")
            while True:
                time.sleep(1)


async def _no_download(_file_name: str) -> None:
    """Nothing is recorded in this run."""
