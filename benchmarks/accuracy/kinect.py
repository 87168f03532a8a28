"""What a Kinect v2 would report of a real motion. The noise is simulated, and the points are true joint centres."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

from benchmarks.accuracy.trajectories import Floats, Trajectories

# The Kinect's joints in order, by CMU's names. Two names stand for the point midway between them.
JOINTS = [
    "LeftUpLeg RightUpLeg", "Spine", "Neck1", "Head Head_end",
    "LeftArm", "LeftForeArm", "LeftHand", "LeftHandIndex1",
    "RightArm", "RightForeArm", "RightHand", "RightHandIndex1",
    "LeftUpLeg", "LeftLeg", "LeftFoot", "LeftToeBase",
    "RightUpLeg", "RightLeg", "RightFoot", "RightToeBase",
    "LeftArm RightArm", "LeftHandIndex1_end", "LThumb_end", "RightHandIndex1_end", "RThumb_end",
]  # fmt: skip
LIMBS = [[5, 6, 7, 21, 22], [9, 10, 11, 23, 24], [13, 14, 15], [17, 18, 19]]
INFERRED, TRACKED = 1, 2
RATE_HZ = 30

TO_SENSOR = (-1, 1, -1)
STAGE_M = (0, -1, 3)  # The sensor is level, 1 m above the floor and 3 m from the middle of the take.
NOISE_M = (0.012, 0.012, 0.022)
NOISE_MEMORY = 0.5  # The correlation of a point's noise with that of the frame before.
# Now and then the sensor loses a limb and guesses where it is.
FIRST_GUESS_FRAME, FRAMES_BETWEEN_GUESSES, GUESSED_FRAMES, GUESS_ERROR_M = 30, 45, 8, 0.10


class Sensed(NamedTuple):
    joints_m: Floats  # (frames, 25, 3), in the sensor's space.
    states: NDArray[np.int_]  # (frames, 25)

    def without_last(self, frames: int) -> "Sensed":
        return Sensed(self.joints_m[:-frames], self.states[:-frames])

    def write(self, path: Path) -> Path:
        """As an NTU RGB+D `.skeleton` file. Orientations are zero, as in many real ones."""
        lines = [str(len(self.joints_m))]
        for joints_m, states in zip(self.joints_m, self.states, strict=True):
            lines += ["1", "72057594037930000 0 0 0 0 0 0 0 0 2", "25"]
            for (x, y, z), state in zip(joints_m, states, strict=True):
                lines.append(f"{x:.5f} {y:.5f} {z:.5f} 0 0 0 0 0 0 0 0 {state}")
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path


def sense(truth: Trajectories, *, noisy: bool) -> Sensed:
    joints_m = np.stack([np.mean([truth.positions[n] for n in names.split()], axis=0) for names in JOINTS], axis=1)
    middle_m = joints_m[:, 0].mean(axis=0) * (1, 0, 1)
    joints_m = (joints_m - middle_m) * TO_SENSOR + STAGE_M
    states = np.full(joints_m.shape[:2], TRACKED)
    if noisy:
        random = np.random.default_rng(0)
        white = random.normal(size=joints_m.shape)
        joints_m += lfilter([np.sqrt(1 - NOISE_MEMORY**2)], [1, -NOISE_MEMORY], white, axis=0) * NOISE_M
        for start in range(FIRST_GUESS_FRAME, len(joints_m) - GUESSED_FRAMES, FRAMES_BETWEEN_GUESSES):
            frames, limb = slice(start, start + GUESSED_FRAMES), LIMBS[random.integers(len(LIMBS))]
            joints_m[frames, limb] += random.normal(size=(GUESSED_FRAMES, 1, 3)) * GUESS_ERROR_M
            states[frames, limb] = INFERRED
    return Sensed(joints_m, states)
