"""From an observation's arrival to its pose at a viewer in another process, while a take is being recorded."""

import gc
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.speed.result import Result
from tests.audience import audience, delays_ms
from tests.stages import dance, live_stage, on_time

RATE_HZ, FRAMES, RUNS = 60, 1800, 5


class Delay(NamedTuple):
    percentile_99_ms: float
    median_ms: float
    worst_ms: float
    longest_collection_ms: float  # Of garbage, with a full one that is forced afterwards.


@contextmanager
def timed_collections() -> Iterator[list[float]]:
    """The times at which garbage collections start and stop, in turn."""
    times_s = []
    gc.callbacks.append(note := lambda *_: times_s.append(time.perf_counter()))
    try:
        yield times_s
    finally:
        gc.callbacks.remove(note)


def delay(frames: int = FRAMES) -> Delay:
    """One run."""
    arrived_s = np.zeros(frames)
    with TemporaryDirectory() as takes, live_stage(Path(takes)) as stage, audience(stage.url, frames - 1) as received:
        stage.recorder.start()
        with timed_collections() as collections_s:
            stage.play(on_time(dance(frames, RATE_HZ), RATE_HZ, arrived_s))
            gc.collect()  # The worst that hours of running could bring.
        (viewer,) = received()
    late_ms = delays_ms(viewer, np.arange(frames), arrived_s)
    pauses_ms = 1000 * np.diff(collections_s)[::2]
    return Delay(*np.percentile(late_ms, [99, 50, 100]).tolist(), float(pauses_ms.max()))


def measure(_: Namespace) -> Iterator[Result]:
    runs = [delay() for _ in range(RUNS)]
    worst, each = max(runs), ", ".join(f"{run.percentile_99_ms:.2f}" for run in runs)
    detail = f"the worst of {each}; its median is {worst.median_ms:.2f}, and its longest {worst.worst_ms:.1f}"
    yield Result("Observation to viewer, 99th percentile, ms", worst.percentile_99_ms, 2, detail)
    yield Result("Longest garbage collection, ms", max(run.longest_collection_ms for run in runs), 2)
