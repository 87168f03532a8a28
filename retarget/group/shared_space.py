"""Brings people who were solved apart into one space.

Each has a stage of their own, with its origin where they first stood. No stage is turned about the vertical, so they
differ only by where the sensor stands on them. A camera that moves goes as the first person in view has it go.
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
    steps_m = np.diff(sensors_m, axis=1, prepend=np.array(sensors_m)[:, :1])
    leaders = np.argmax([solution.motion.measured for solution in solutions], axis=0)
    carried_m = steps_m[leaders, np.arange(len(leaders))] * solutions[0].is_carried[:, None]
    shared_m = sensors_m[0][0] + carried_m.cumsum(axis=0)
    return [(shared_m - sensor_m) * LEVEL for sensor_m in sensors_m]
