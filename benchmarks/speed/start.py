"""From the command to the first pose at a viewer, and to the end of `--help`, with everything compiled and cached."""

import os
import statistics
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from websockets.sync.client import connect

from benchmarks.speed.result import Result
from retarget.live import warm_up

COMMAND = sys.executable, "-m", "hanim_live"
# An installed package has its bytecode.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def first_pose_s(*arguments: str | Path) -> float:
    began_s = time.perf_counter()
    command = [*COMMAND, *arguments, "--no-browser", "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=ENVIRONMENT, text=True
    ) as process:
        try:
            with connect(process.stdout.readline().strip().replace("http", "ws") + "ws", proxy=None) as viewer:
                while not isinstance(viewer.recv(60), bytes):
                    pass
                return time.perf_counter() - began_s
        finally:
            process.kill()


def help_s() -> float:
    began_s = time.perf_counter()
    subprocess.run([*COMMAND, "--help"], stdout=subprocess.DEVNULL, env=ENVIRONMENT, check=True)
    return time.perf_counter() - began_s


def median_of(runs: int, what: str, timed: Callable[[], float], at_most_s: float | None) -> Result:
    timed()  # Fills the caches.
    times_s = [timed() for _ in range(runs)]
    return Result(what, statistics.median(times_s), at_most_s, f"{min(times_s):.2f} to {max(times_s):.2f} in {runs}")


def measure(options: Namespace) -> Iterator[Result]:
    warm_up(hands_and_face=True)
    yield median_of(5, "Start to the first pose of the demo, s", partial(first_pose_s, "demo"), 3)
    yield median_of(3, "The same of a video, s", partial(first_pose_s, "live", options.video), None)
    yield median_of(9, "--help, s", help_s, 0.3)
