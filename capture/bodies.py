"""Bodies as sensors report them, and the Kinects' conventions."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from humanoid.arrays import Floats
from humanoid.layouts import Layout
from humanoid.observation import GUESSED

RATE_HZ = 30.0
CAMERA_SPACE_TO_OURS = np.array([-1.0, 1.0, -1.0])  # Kinect v1 and v2: metres, +X to the sensor's left, +Z away.
INFERRED, TRACKED = 1, 2  # A joint's tracking states. 0 is "not tracked".
FARTHEST = 1e12
MAX_BODIES = 32  # A sensor follows six; a file that claims many more is something else.


class SensorBody(NamedTuple):
    identity: Hashable  # The sensor's tracking id.
    positions_m: Floats  # (points, 3), in our axes.
    confidence: Floats  # (points,)

    @classmethod
    def of(cls, identity: Hashable, positions_m: Floats, states: Floats | float = TRACKED) -> "SensorBody":
        """Writers mark a missing joint by its state, zeros, NaN or a huge number. Here each is NaN at confidence 0."""
        distances = np.abs(positions_m).max(axis=1)
        confidence = np.where(states == INFERRED, GUESSED, 1.0) * (
            (states > 0) & (distances > 0) & (distances < FARTHEST)
        )
        positions_m[confidence == 0] = np.nan
        return cls(identity, positions_m, confidence)

    @property
    def sure_m(self) -> Floats:
        """The positions with NaN for those that are guessed, unless all are."""
        is_sure = self.confidence > (GUESSED if self.confidence.max() > GUESSED else 0)
        return np.where(is_sure[:, None], self.positions_m, np.nan)


class SensorFrame(NamedTuple):
    time_s: float
    layout: Layout
    bodies: list[SensorBody]
    axes: str | None = None  # Where a table's own x, y and z pointed, as a legend says it.
