"""From an observation's arrival to its pose at a viewer in another process, while a take is being recorded."""

import gc
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.speed.result import Result
from tests.audience import audience, delays_ms
from tests.stages import dance, live_stage, on_time

RATE_HZ, FRAMES = 60, 1800


@contextmanager
def timed_collections() -> Iterator[list[float]]:
    """The times at which garbage collections start and stop, in turn."""
    times_s = []
    gc.callbacks.append(note := lambda *_: times_s.append(time.perf_counter()))
    try:
        yield times_s
    finally:
        gc.callbacks.remove(note)


def measure(_: Namespace) -> Iterator[Result]:
    arrived_s = np.zeros(FRAMES)
    with TemporaryDirectory() as takes, live_stage(Path(takes)) as stage, audience(stage.url, FRAMES - 1) as received:
        stage.recorder.start()
        with timed_collections() as collections_s:
            stage.play(on_time(dance(FRAMES, RATE_HZ), RATE_HZ, arrived_s))
            unforced = len(collections_s) // 2
            gc.collect()  # The worst that hours of running could bring.
        (viewer,) = received()
    late_ms = delays_ms(viewer, np.arange(FRAMES), arrived_s)
    detail = f"median {np.median(late_ms):.2f}, worst {late_ms.max():.1f}, of {FRAMES} frames"
    yield Result("Observation to viewer, 99th percentile, ms", np.percentile(late_ms, 99), 2, detail)
    pauses_ms = 1000 * np.diff(collections_s)[::2]
    yield Result("Longest garbage collection, ms", pauses_ms.max(), 2, f"of {unforced}, and a full one that was forced")
