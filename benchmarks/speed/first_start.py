"""The very first start of `live` on a camera, with nothing compiled. A stream on loopback stands in for the camera."""

import json
import subprocess
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener

import numpy as np
from websockets.sync.client import ClientConnection, connect

from benchmarks.speed.result import Result
from benchmarks.speed.start import COMMAND, ENVIRONMENT, help_s
from tests.webcams import jpegs_in, streaming

PATIENCE_S = 60
_POSE, _MEASURED, _POSE_HEADER_BYTES = 1, 1, 16
_SETTLING_POSES = 30  # Watched after the change to compiled code.


class FirstStart(NamedTuple):
    """Times are from the command."""

    page_s: float  # Until its address is printed and it has been fetched.
    picture_s: float
    moving_s: float  # Until a viewer has two different poses of somebody who was seen.
    compiled_s: float
    early_rate_hz: float  # Of poses, until then.
    longest_gap_s: float  # Between two poses, the change to compiled code included.


def first_start(video: Path) -> FirstStart:
    """`video` shows a person from its first frame. This takes as long as compiling the solver does."""
    help_s()  # Most of the bytecode that an installed package has.
    with TemporaryDirectory() as folder, streaming(jpegs_in(video)) as camera:
        environment = ENVIRONMENT | dict.fromkeys(("NUMBA_CACHE_DIR", "HANIM_LIVE_CACHE"), folder)
        command = [*COMMAND, "live", camera.url, "--no-browser", "--port", "0", "--takes", folder]
        began_s = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment, text=True
        ) as process:
            try:
                url = process.stdout.readline().strip()
                build_opener(ProxyHandler({})).open(url).close()
                page_s = time.perf_counter() - began_s
                address = url.replace("http", "ws") + "ws?topics=pose,sensor,status"
                with connect(address, origin=url.rstrip("/"), proxy=None) as viewer:
                    return FirstStart(page_s, *_watch(viewer, began_s))
            finally:
                process.kill()


def _watch(viewer: ClientConnection, began_s: float) -> tuple[float, ...]:
    picture_s = moving_s = compiled_s = None
    poses_s, postures, settled = [], set(), 0
    while settled < _SETTLING_POSES:
        message, now_s = viewer.recv(PATIENCE_S), time.perf_counter() - began_s
        if isinstance(message, str):
            if json.loads(message).get("state") in ("tracking", "no_person"):
                compiled_s = compiled_s or now_s
        elif message[0] != _POSE:
            picture_s = picture_s or now_s
        else:
            poses_s.append(now_s)
            settled += compiled_s is not None
            if not moving_s and message[1] & _MEASURED:
                postures.add(message[_POSE_HEADER_BYTES:])
                moving_s = now_s if len(postures) > 1 else None
    early_rate_hz = (len(poses_s) - settled) / (compiled_s - poses_s[0])
    return picture_s, moving_s or np.inf, compiled_s, early_rate_hz, float(np.diff(poses_s).max())


def measure(options: Namespace) -> Iterator[Result]:
    start = first_start(options.video)
    yield Result("The very first start, to the page, s", start.page_s, 3)
    yield Result("The same, to the camera's picture, s", start.picture_s, 3)
    detail = (
        f"{start.early_rate_hz:.1f} poses a second until it is compiled at {start.compiled_s:.0f} s; "
        f"the longest gap is {start.longest_gap_s:.2f} s"
    )
    yield Result("The same, to a moving figure, s", start.moving_s, 12, detail)
