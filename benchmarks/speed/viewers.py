"""1,000 viewers at 60 poses a second, and the same with a tenth of them stalled."""

import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.speed.result import Result
from tests.audience import audience
from tests.stages import dance, live_stage, on_time

VIEWERS, STALLED = 1000, 100
RATE_HZ, FRAMES, RUNS = 60, 900, 5


class Crowd(NamedTuple):
    """Of the viewers that have not stalled."""

    most_behind: int  # In frames.
    share_over_one: float
    rate_hz: float  # Of the poses that each got.
    server_cores: float  # The solver included.
    viewers_cores: float  # Near 1, the viewers' own process is what holds them up.

    @property
    def detail(self) -> str:
        return (
            f"{self.share_over_one:.1%} over 1; {self.rate_hz:.1f} poses a second each; "
            f"the server takes {self.server_cores:.2f} of a core, and the viewers {self.viewers_cores:.2f}"
        )


def frames_behind(frames: np.ndarray, times_s: np.ndarray, arrived_s: np.ndarray) -> np.ndarray:
    """Just before each pose comes, how far the one that the viewer has is from the newest observation. 1 at best."""
    newest = np.searchsorted(arrived_s, times_s) - 1
    return newest - np.concatenate([[-1], frames[:-1]])


def crowd(keen: int = VIEWERS, stalled: int = 0, frames: int = FRAMES) -> Crowd:
    """One run."""
    arrived_s = np.zeros(frames)
    with (
        TemporaryDirectory() as takes,
        live_stage(Path(takes)) as stage,
        audience(stage.url, frames - 1, keen, stalled) as received,
    ):
        began_s = time.process_time()
        stage.play(on_time(dance(frames, RATE_HZ), RATE_HZ, arrived_s))
        busy_s = time.process_time() - began_s
        viewers = [(np.array(got, int), np.array(times_s)) for got, times_s in received()]
    assert all(len(got) < frames / 2 for got, _ in viewers[keen:]), "The stalled viewers did not stall."
    behind = np.concatenate([frames_behind(*viewer, arrived_s) for viewer in viewers[:keen]])
    span_s = arrived_s[-1] - arrived_s[0]
    rate_hz = (len(behind) / keen - 1) / span_s
    return Crowd(int(behind.max()), float(np.mean(behind > 1)), rate_hz, busy_s / span_s, received.busy_s / span_s)


def measure(_: Namespace) -> Iterator[Result]:
    runs = [crowd() for _ in range(RUNS)]
    worst, each = max(runs), ", ".join(str(run.most_behind) for run in runs)
    yield Result(
        f"{VIEWERS:,} viewers, most frames behind in {RUNS} runs", worst.most_behind, 2, f"{each}; {worst.detail}"
    )
    run = crowd(VIEWERS - STALLED, STALLED)
    yield Result(
        f"{VIEWERS - STALLED} viewers beside {STALLED} stalled, most frames behind", run.most_behind, 2, run.detail
    )
