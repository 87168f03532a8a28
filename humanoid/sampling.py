"""Evenly spaced frames from a motion whose frames came unevenly."""

import numpy as np

from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion

MAX_FRAMES = 1_000_000  # Nine hours at 30 Hz.
MAX_JOINT_FRAMES = 150_000_000  # Less only for a figure with more joints than the standard has.
RATES_HZ = (1.0, 1000.0)


def check_rate(rate_hz: float | None) -> None:
    if rate_hz is not None and not RATES_HZ[0] <= rate_hz <= RATES_HZ[1]:
        raise HanimLiveError(f"{rate_hz} is not a rate. Give {RATES_HZ[0]:g} to {RATES_HZ[1]:g} frames a second.")


def evenly_sampled(motion: Motion, rate_hz: float | None = None) -> Motion:
    check_rate(rate_hz)
    if len(motion) < 2:
        return motion
    rate_hz = rate_hz or usual_rate_hz(motion.times_s)
    duration_s = float(np.ptp(motion.times_s))
    if duration_s * rate_hz >= (most := min(MAX_FRAMES, MAX_JOINT_FRAMES // len(motion.skeleton.names))):
        raise HanimLiveError(
            f"{duration_s:.0f} s at {rate_hz:g} Hz is over the limit of {most} frames. "
            "Lower --fps, split the input, or mend a wrong time in it."
        )
    times_s = motion.times_s[0] + np.arange(max(round(duration_s * rate_hz), 1) + 1) / rate_hz
    is_even = len(times_s) == len(motion) and np.abs(times_s - motion.times_s).max() < 1e-6
    return motion if is_even else motion.sampled_at(times_s)  # An hour's rotations are a quarter of a gigabyte.


def usual_rate_hz(times_s: Floats) -> float:
    """The median rate. Steps near the median are averaged, since 30 Hz in whole milliseconds goes 33, 33, 34."""
    steps_s = np.diff(times_s)
    median_s = np.percentile(steps_s, 50, method="lower")
    usual_s = steps_s[np.abs(steps_s - median_s) <= median_s / 4].mean()
    return round(float(np.clip(1 / usual_s, *RATES_HZ)), 2)
