"""The live step beside Momentum's, on simulated noisy Kinect input."""

from argparse import Namespace
from collections.abc import Iterator

from benchmarks.accuracy.data import Data
from benchmarks.speed.beside_momentum import race
from benchmarks.speed.result import Result


def measure(options: Namespace) -> Iterator[Result]:
    best = race(Data(options.data), options.momentum)
    ours_us, theirs_us = (best["noisy", solver]["us_per_frame"] for solver in ("hanim-live", "Momentum"))
    yield Result("A live step over Momentum's", ours_us / theirs_us, 0.25, f"{ours_us:.1f} µs, {theirs_us:.1f} µs")
