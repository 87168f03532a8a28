"""Eight hours of frames through the pipeline, the server and the recorder, with a viewer, as fast as they will go.

    python -m benchmarks.speed.soak [HOURS]

Each hour ends at a sensor's pace, where memory and delay are read. The take, of 300 MB an hour, is then exported.
Exits 1 if memory or delay has grown since the first hour, or a frame is missing from the take or the export.
"""

import os
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

import hanim_live
from capture.frame import Frame
from formats.take import read_poses
from hanim_live.live.recorder import Recorder
from tests.audience import audience, delays_ms
from tests.stages import as_fast_as_saved, dance, live_stage, on_time, wait_for_disk

RATE_HZ = 30
HOUR_FRAMES, PACED_FRAMES = 3600 * RATE_HZ, 150
MAX_GROWTH_MB, MAX_SLOWING = 5, 1.5


def own_memory_mb() -> float:
    """Without the libraries' pages, which Linux drops as the take fills its cache: that could hide a leak."""
    memory = psutil.Process().memory_info()
    return (memory.rss - getattr(memory, "shared", 0)) / 2**20


def hour_by_hour(recorder: Recorder, arrived_s: np.ndarray, memory_mb: list[float]) -> Iterator[Frame]:
    """Fills a row of `arrived_s` and adds to `memory_mb` each hour."""
    frames = dance(len(arrived_s) * HOUR_FRAMES, RATE_HZ)
    for hour, row_s in enumerate(arrived_s, 1):
        began_s = time.perf_counter()
        yield from as_fast_as_saved(islice(frames, HOUR_FRAMES - PACED_FRAMES), recorder)
        speed = 3600 / (time.perf_counter() - began_s)
        wait_for_disk(recorder, (hour * HOUR_FRAMES - PACED_FRAMES - 1) / RATE_HZ)
        yield from on_time(islice(frames, PACED_FRAMES), RATE_HZ, row_s)
        memory_mb.append(own_memory_mb())
        print(f"Hour {hour}: {memory_mb[-1]:.1f} MB, at {speed:.0f} times real time", flush=True)


def stays_flat(takes: Path, hours: int) -> bool:
    arrived_s, memory_mb = np.zeros((hours, PACED_FRAMES)), []
    with live_stage(takes) as stage, audience(stage.url, hours * HOUR_FRAMES - 1) as received:
        stage.recorder.start("soak")
        stage.play(hour_by_hour(stage.recorder, arrived_s, memory_mb))
        (viewer,) = received()
    paced = HOUR_FRAMES * np.arange(1, hours + 1)[:, None] + np.arange(-PACED_FRAMES, 0)
    medians_ms = np.median(delays_ms(viewer, paced, arrived_s), axis=1)
    print("Median delay by hour, ms:", *medians_ms.round(2), flush=True)
    return memory_mb[-1] - memory_mb[0] <= MAX_GROWTH_MB and medians_ms[-1] <= MAX_SLOWING * medians_ms[0]


def is_whole(take: Path, frames: int) -> bool:
    saved = sum(1 for _ in read_poses(take))
    print(f"The take has {saved} of {frames} frames in {take.stat().st_size >> 20} MB.", flush=True)
    began_s = time.perf_counter()
    (bvh,) = hanim_live.Take(take).export(take.with_suffix(".bvh"))
    with bvh.open("rb") as lines:
        next(line for line in lines if line.startswith(b"Frame Time"))
        exported = sum(1 for _ in lines)
    print(
        f"Its BVH has {exported} frames in {bvh.stat().st_size >> 20} MB, after {time.perf_counter() - began_s:.0f} s."
    )
    return saved == exported == frames


def main(hours: int = 8) -> None:
    with TemporaryDirectory() as folder:
        os.environ["HANIM_LIVE_CACHE"] = folder  # So long a take would push all others out of the user's.
        verdicts = stays_flat(Path(folder), hours), is_whole(Path(folder, "soak.take"), hours * HOUR_FRAMES)
    sys.exit(int(not all(verdicts)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
