"""Keyframed curves, as glTF and X3D's interpolators have them, turned into frames."""

from collections.abc import Iterable

import numpy as np

from formats.motions.clip import USUAL_RATE_HZ, refuse_excess
from humanoid import rotations
from humanoid.arrays import Floats

_FASTEST_HZ = 1000
_ON_FRAME = 0.05  # Of a frame: key times are rounded when they are written.


def frame_times_s(key_times_s: Iterable[Floats]) -> Floats:
    """Even frames over all the curves: at the keys' own rate if they keep one, and at no less than a usual rate."""
    curves = list(key_times_s)
    keys_s = np.unique(np.concatenate(curves))
    span_s = float(keys_s[-1] - keys_s[0])
    steps_s = np.concatenate([np.diff(curve) for curve in curves])
    steps_s = steps_s[steps_s > 0.5 / _FASTEST_HZ]
    if not len(steps_s):
        return keys_s[:1]
    count = round(span_s / steps_s[steps_s < 1.25 * steps_s.min()].mean())
    places = (keys_s - keys_s[0]) / span_s * count
    if np.abs(places - places.round()).max() > _ON_FRAME:
        count = max(1, round(span_s * 2 * USUAL_RATE_HZ))
    elif count < span_s * USUAL_RATE_HZ / 2:
        count *= int(np.ceil(span_s * USUAL_RATE_HZ / count - _ON_FRAME))
    refuse_excess(frames=count)
    return np.linspace(keys_s[0], keys_s[-1], count + 1)


def sampled(keys_s: Floats, values: Floats, times_s: Floats, method: str = "LINEAR") -> Floats:
    """Values with four parts are turns. CUBICSPLINE has three values a key: slope in, value, slope out."""
    position = np.interp(times_s, keys_s, np.arange(len(keys_s)))
    before = (position + 1e-3 * (method == "STEP")).astype(int)
    after, share = np.minimum(before + 1, len(keys_s) - 1), (position - before)[:, None]
    result: Floats
    if method == "STEP":
        result = values[before]
    elif method == "CUBICSPLINE":
        step_s, eased = (keys_s[after] - keys_s[before])[:, None], share**2 * (3 - 2 * share)
        slopes = (1 - share) * values[3 * before + 2] - share * values[3 * after]
        result = (1 - eased) * values[3 * before + 1] + eased * values[3 * after + 1]
        result = result + step_s * share * (1 - share) * slopes
    elif values.shape[1] == 4:
        result = rotations.slerp(values[before], values[after], share[:, 0])
    else:
        result = (1 - share) * values[before] + share * values[after]
    return result / np.linalg.norm(result, axis=1, keepdims=True) if values.shape[1] == 4 else result


def split_matrices(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """The shifts, turns and scales of (n, 4, 4) matrices."""
    from scipy.spatial.transform import Rotation  # Slow to import, and BVH does without.

    linear = matrices[:, :3, :3]
    scales = np.linalg.norm(linear, axis=1) * np.sign(np.linalg.det(linear))[:, None]
    return matrices[:, :3, 3], Rotation.from_matrix(linear / scales[:, None]).as_quat(), scales
