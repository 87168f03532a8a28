"""Time and peak memory of the whole-take solver on 6 and on 60 minutes of simulated Kinect input.

python -m benchmarks.speed.long_takes
"""

import itertools
import time
import tracemalloc
from collections.abc import Iterator
from dataclasses import replace

from hanim_live import solve
from humanoid.observation import Observation
from tests.retarget.performances import RATE_HZ, walk_squat_jump
from tests.retarget.sensors import kinect


def to_and_fro(minutes: float) -> Iterator[Observation]:
    """A walk, a squat and a jump, played forwards and backwards in turn."""
    once = kinect(walk_squat_jump())
    for frame, seen in zip(range(round(minutes * 60 * RATE_HZ)), itertools.cycle(once + once[::-1]), strict=False):
        yield replace(seen, time_s=frame / RATE_HZ, points=seen.points.copy())


def seconds_to_solve(minutes: float) -> float:
    began_s = time.perf_counter()
    solve(to_and_fro(minutes))
    return time.perf_counter() - began_s


def main() -> None:
    seconds_to_solve(0.1)  # Loads or compiles the solver.
    short_s, long_s = seconds_to_solve(6), seconds_to_solve(60)
    print(f"6 minutes: {short_s:.1f} s. 60 minutes: {long_s:.1f} s, {long_s / short_s:.1f} times as long.")
    tracemalloc.start()
    seconds_to_solve(60)
    print(f"60 minutes allocate at most {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
