"""500 viewers at 60 poses a second, a tenth of them stalled."""

import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.speed.result import Result
from tests.audience import audience
from tests.stages import dance, live_stage, on_time

KEEN, STALLED = 450, 50
RATE_HZ, FRAMES = 60, 900


def frames_behind(frames: np.ndarray, times_s: np.ndarray, arrived_s: np.ndarray) -> np.ndarray:
    """Just before each pose comes, how far the one that the viewer has is from the newest observation. 1 at best."""
    newest = np.searchsorted(arrived_s, times_s) - 1
    return newest - np.concatenate([[-1], frames[:-1]])


def measure(_: Namespace) -> Iterator[Result]:
    arrived_s = np.zeros(FRAMES)
    with (
        TemporaryDirectory() as takes,
        live_stage(Path(takes)) as stage,
        audience(stage.url, FRAMES - 1, KEEN, STALLED) as received,
    ):
        began_s = time.process_time()
        stage.play(on_time(dance(FRAMES, RATE_HZ), RATE_HZ, arrived_s))
        busy_s = time.process_time() - began_s
        viewers = [(np.array(frames, int), np.array(times_s)) for frames, times_s in received()]
    assert all(len(frames) < FRAMES / 2 for frames, _ in viewers[KEEN:]), "The stalled viewers did not stall."
    behind = np.concatenate([frames_behind(*viewer, arrived_s) for viewer in viewers[:KEEN]])
    span_s = arrived_s[-1] - arrived_s[0]
    detail = (
        f"{np.mean(behind > 1):.1%} over 1; {(len(behind) / KEEN - 1) / span_s:.1f} poses a second each; "
        f"the server takes {busy_s / span_s:.2f} of a core"
    )
    yield Result(f"{KEEN} viewers beside {STALLED} stalled, most frames behind", behind.max(), 2, detail)
