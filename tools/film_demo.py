"""Films the demo's page for the README: `python -m tools.film_demo VIDEO`.

A take holds no pictures, so they are added from VIDEO, the clip that recordings/README.md names.
The page is fed the demo's messages one frame at a time, so the film is smooth even without a graphics card.
"""

import io
import os
import re
import shutil
import struct
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import cv2
from PIL import Image
from playwright.sync_api import WebSocketRoute, sync_playwright
from websockets.sync.client import connect
from websockets.typing import Origin

from retarget.live import warm_up

FILM = Path(__file__).parents[1] / "docs/images/live.webp"
FRAMES = range(60, 300, 2)  # Of the demo's, at 30 Hz.
FRAME_MS = 67
WIDTH_PX, HEIGHT_PX = 1040, 585
FULL_QUALITY = "export function simplifyWithoutGraphicsCard() {} export const adaptResolution = () => () => {};"
# The video gets half of the page. The controls would cover the figure, and the rates are a replay's, not a tracker's.
STYLE = (
    "body { grid-template-columns: 1fr 1fr !important } nav, dl, #stage-help, #reset-view { display: none !important }"
)
TWO_REDRAWS = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"

Message = tuple[float, str | bytes]  # With the time at which it came.


@contextmanager
def demo() -> Iterator[str]:
    """Its address."""
    command = [sys.executable, "-m", "hanim_live", "demo", "--no-browser", "--port", "0"]
    with TemporaryDirectory() as folder, subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout
            yield next(found[0].decode() for line in child.stdout if (found := re.search(rb"http://[\d.:]+", line)))
        finally:
            child.terminate()


def frames_of(url: str) -> Iterator[tuple[int, list[Message]]]:
    """Each pose's frame number, and the messages up to it."""
    address = url.replace("http", "ws") + "/ws?topics=pose,status,recorder,sensor"
    messages: list[Message] = []
    with connect(address, origin=Origin(url), proxy=None) as socket:
        for message in socket:
            messages.append((time.time(), message))
            if isinstance(message, bytes) and message[0] == 1:
                yield (number := int.from_bytes(message[4:8], "little")), messages
                if number >= FRAMES.stop:
                    return
                messages = []


def with_picture(sensor: bytes, video: cv2.VideoCapture, time_s: float) -> bytes:
    """A sensor's message ends with its picture, if it has one."""
    while video.grab() and video.get(cv2.CAP_PROP_POS_MSEC) < 1000 * time_s - FRAME_MS / 4:
        pass
    return sensor + cv2.imencode(".jpg", video.retrieve()[1])[1].tobytes()


def pictures(url: str, video: cv2.VideoCapture) -> Iterator[Image.Image]:
    frames = list(frames_of(url))
    sockets: list[WebSocketRoute] = []
    with sync_playwright() as playwright:
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"])
        page = browser.new_page(viewport={"width": WIDTH_PX, "height": HEIGHT_PX}, bypass_csp=True)
        page.route("**/quality.js", lambda route: route.fulfill(content_type="text/javascript", body=FULL_QUALITY))
        page.route_web_socket("**/ws?*", lambda socket: sockets.append(socket))
        page.goto(url, wait_until="networkidle")
        page.add_style_tag(content=STYLE)
        for place, (number, messages) in enumerate(frames):
            (time_s,) = struct.unpack_from("<d", cast(bytes, messages[-1][1]), 8)
            for came_unix_s, message in messages:
                if isinstance(message, bytes) and message[0] == 2:
                    message = with_picture(message, video, time_s - 1 / 30)  # It followed the pose before.
                page.clock.set_fixed_time(came_unix_s)  # The page's own timing then follows the film's.
                sockets[0].send(message)
            if place == 0:
                page.wait_for_timeout(3000)  # The figure loads.
            if number in FRAMES:
                page.evaluate(TWO_REDRAWS)
                yield Image.open(io.BytesIO(page.screenshot()))


if __name__ == "__main__":
    warm_up(hands_and_face=True)  # Or the page would say that it is compiling.
    with demo() as demo_url:
        first, *others = pictures(demo_url, cv2.VideoCapture(sys.argv[1]))
    first.save(FILM, save_all=True, append_images=others, duration=FRAME_MS, loop=0, quality=60, method=6)
