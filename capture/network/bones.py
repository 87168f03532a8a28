"""A frame of a sender that gives finished poses."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from humanoid.arrays import Floats

MAX_DISTANCE_M = 1000.0


class SentBone(NamedTuple):
    """In its parent's space and our axes. Unturned, the bones stand in a T-pose, each with the world's axes."""

    shift_m: Floats  # (3,)
    turn: Floats  # (4,)

    @classmethod
    def checked(cls, shift_m: Sequence[float], turn: Sequence[float]) -> "SentBone | None":
        """None unless the numbers are a place within reach and nearly a unit quaternion."""
        length = math.hypot(*turn)
        if not (math.hypot(*shift_m) < MAX_DISTANCE_M and 0.5 < length < 2):
            return None
        return cls(np.array(shift_m, float), np.array(turn) / length)


class Bones(NamedTuple):
    time_s: float
    by_joint: dict[str, SentBone]  # By H-Anim name. The root's parent is the world.
    expressions: Floats | None = None
    is_tracked: bool = True
