"""Serves the camera's page while phones are being calibrated."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from hanim_live.commands.options import Reach
from hanim_live.figures import built_in_figure, uploaded_figure
from hanim_live.live.phones import Phones
from hanim_live.serving import hosting_for
from hanim_live.terminal import say
from stream.access import AccessPolicy
from stream.figures import Figures
from stream.links import camera_link
from stream.routes import Routes
from stream.server import Server


@contextmanager
def connected_phones(numbers: list[int], reach: Reach, port: int) -> Iterator[None]:
    """Shows each phone's link, and waits until all are there."""
    import segno

    hosting, figures = hosting_for(reach), Figures(built_in_figure(), lambda _: lambda pose: pose)
    routes = Routes(figures, _no_download, home="/camera.html")
    with (
        Phones(numbers) as phones,
        Server(figures, uploaded_figure, routes, AccessPolicy(), port=port, hosting=hosting) as server,
    ):
        server.cameras = phones
        for number in numbers:
            link = camera_link(hosting, server.port, number)
            say(f"Open this on phone {number}, and set it down where it will stay:")
            print(link, flush=True)
            if hosting and sys.stdout.isatty():
                segno.make_qr(link).terminal(compact=True)
            while number not in phones.senders:
                time.sleep(0.1)
        if sys.stdin and sys.stdin.isatty():
            say("Press Enter once every phone stands still.")
            input()
        yield


async def _no_download(_file_name: str) -> None:
    """Nothing is recorded in this run."""
