"""Where MediaPipe's detectors make their guesses."""

import numpy as np

from humanoid.arrays import Floats


def anchors(*grids: tuple[int, int]) -> Floats:
    """The middle of each guess, from 0 to 1 across the crop. A grid is its cells a side and its guesses a cell."""
    return np.concatenate([np.repeat((np.indices((n, n)).T.reshape(-1, 2) + 0.5) / n, k, axis=0) for n, k in grids])
