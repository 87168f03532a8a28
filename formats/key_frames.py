"""Choose the frames to keep as keys, so that interpolating between them stays within a stated error."""

from collections.abc import Callable

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats, Ints

_LONGEST_SPAN = 256  # Frames. It bounds the number of rounds.


def rotation_keys(turns: Floats, tolerance_rad: float) -> Ints:
    """For (frames, 4) quaternions that a player interpolates along the shorter arc."""

    def errors_rad(before: Ints, after: Ints, share: Floats) -> Floats:
        miss = rotations.multiply(rotations.inverse(rotations.slerp(turns[before], turns[after], share)), turns)
        errors: Floats = 2 * np.arctan2(np.linalg.norm(miss[:, :3], axis=1), np.abs(miss[:, 3]))
        return errors

    return _keys(len(turns), errors_rad, tolerance_rad)


def position_keys(positions_m: Floats, tolerance_m: float) -> Ints:
    def errors_m(before: Ints, after: Ints, share: Floats) -> Floats:
        between_m = positions_m[before] + share[:, None] * (positions_m[after] - positions_m[before])
        errors: Floats = np.linalg.norm(between_m - positions_m, axis=1)
        return errors

    return _keys(len(positions_m), errors_m, tolerance_m)


def _keys(count: int, errors_of: Callable[[Ints, Ints, Floats], Floats], tolerance: float) -> Ints:
    """Douglas and Peucker's method, splitting every span at its worst frame in each round."""
    frames = np.arange(count)
    keys = np.union1d(frames[::_LONGEST_SPAN], [count - 1])
    while tolerance > 0 and len(keys) > 1:
        span = np.searchsorted(keys, frames, "right").clip(max=len(keys) - 1) - 1
        before, after = keys[span], keys[span + 1]
        errors = errors_of(before, after, (frames - before) / (after - before))
        errors[keys] = 0.0
        is_worst = (errors > tolerance) & (errors == np.maximum.reduceat(errors, keys[:-1])[span])
        if not is_worst.any():
            return keys
        keys = np.union1d(keys, frames[is_worst])
    return frames
