"""What a user should know about how each frame of a motion was captured: the columns of `Motion.marks`."""

import numpy as np
from numpy.typing import NDArray

from humanoid.arrays import Ints

Marks = NDArray[np.uint8]  # (frames, MARK_COUNT), and 0 where there is nothing to say.

CUT = 0  # 1 in the first frame after a cut.
CAMERA_MOVES = 1
TILT_DEG = 2  # How far from level the sensor was taken to be, if that is far and nobody stated it.
UNSURE = 3  # 1 where the sensor or the learned model was unsure of much of the body.
MARK_COUNT = 4


def resampled_marks(marks: Marks, frames: Ints) -> Marks:
    """A cut lasts for one frame, and must be neither passed over nor repeated."""
    chosen, cuts = marks[frames], marks[:, CUT].cumsum(dtype=int)[frames]
    chosen[:, CUT] = np.diff(cuts, prepend=cuts[:1]) > 0
    return chosen
