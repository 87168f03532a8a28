"""Runs the product as `hanim-live convert` does, and reads back the BVH that it writes."""

from pathlib import Path
from tempfile import TemporaryDirectory

import hanim_live
from benchmarks.accuracy.bvh import read_bvh
from benchmarks.accuracy.kinect import RATE_HZ, Sensed
from benchmarks.accuracy.trajectories import Trajectories


def solved(source: Path, *, causal: bool, input_fps: float | None = None) -> Trajectories:
    with TemporaryDirectory() as folder:
        motion = hanim_live.solve(hanim_live.observe(source, input_fps=input_fps), causal=causal)
        hanim_live.write_motion(motion, Path(folder, "out.bvh"))
        return read_bvh(Path(folder, "out.bvh"))


def solved_from_kinect(sensed: Sensed, *, causal: bool) -> Trajectories:
    with TemporaryDirectory() as folder:
        return solved(sensed.write(Path(folder, "in.skeleton")), causal=causal, input_fps=RATE_HZ)
