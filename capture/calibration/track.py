"""What one camera saw of the board over time."""

from dataclasses import dataclass

import numpy as np

from humanoid.arrays import Bools, Floats, Ints

MAX_GAP_FRAMES = 1.6  # Between sightings that are interpolated.
SAME_MOMENT_S = 0.01


@dataclass(frozen=True, eq=False)
class BoardTrack:
    name: str
    size_px: tuple[int, int]
    frame_s: float  # The usual time between pictures that were looked at.
    times_s: Floats  # (sightings,), increasing.
    pixels: Floats  # (sightings, corners, 2), NaN where unseen.
    is_from_behind: Bools  # (sightings,)

    def at(self, times_s: Floats, values: Floats) -> tuple[Floats, Floats]:
        """`values`, which has an item for each sighting, at other times, and its rate of change. NaN where unseen."""
        after = np.clip(np.searchsorted(self.times_s, times_s), 0, len(self.times_s) - 1)
        before = np.maximum(after - 1, 0)
        since_s, until_s = times_s - self.times_s[before], self.times_s[after] - times_s
        gap_s, shape = since_s + until_s, (-1,) + (1,) * (values.ndim - 1)
        is_between = (gap_s > 0) & (gap_s < MAX_GAP_FRAMES * self.frame_s) & (until_s >= 0)
        rate = (values[after] - values[before]) / np.where(is_between, gap_s, np.nan).reshape(shape)
        is_near = np.minimum(np.abs(since_s), np.abs(until_s)) < SAME_MOMENT_S
        nearest = np.where(is_near.reshape(shape), values[np.where(since_s < until_s, before, after)], np.nan)
        return np.where(np.isnan(rate), nearest, values[before] + rate * since_s.reshape(shape)), np.nan_to_num(rate)


def spread_out(count: int, most: int) -> Ints:
    """Up to `most` evenly spaced indices into `count` items."""
    return np.linspace(0, count - 1, min(most, count)).astype(np.int64)
