"""Brings people who were solved apart into one space.

Each has a stage of their own, with its origin where they first stood. No stage is turned about the vertical, so they
differ only by where the sensor stands on them.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from humanoid.arrays import Floats

if TYPE_CHECKING:
    from retarget.offline.playback import Solution

LEVEL = np.array([1.0, 0.0, 1.0])  # Everybody keeps their own floor.


def shifts_m(solutions: Sequence["Solution"]) -> list[Floats]:
    """For each person, (frames, 3) to add to their places. The origin is the first person's. One alone is not moved."""
    if len(solutions) == 1:
        return [np.zeros_like(solutions[0].sensor.position_m)]
    sensors_m = []
    for solution in solutions:
        first = int(solution.motion.measured.argmax())  # Until then the stage is not placed.
        sensors_m.append(solution.sensor.position_m[np.maximum(np.arange(len(solution.motion)), first)])
    return [(sensors_m[0][0] - sensor_m) * LEVEL for sensor_m in sensors_m]
