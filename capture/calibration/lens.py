"""OpenCV's two models of a lens, without OpenCV, so that files of image points are solved on a bare server.

A lens takes a direction in the camera's space to the image plane at a focal length of one.
"""

from collections.abc import Callable

import numpy as np

from humanoid.arrays import Floats

MAX_COEFFICIENTS = 12  # k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4

_MAX_STEPS = 20
_NUDGE = 1e-7
_CLOSE_ENOUGH = 1e-9  # Focal lengths: a few millionths of a pixel.


def onto_plane(directions: Floats, distortion: Floats, is_fisheye: bool) -> Floats:
    """(n, 3) to (n, 2). Only a fisheye sees what is not ahead of it; the rest is NaN."""
    across, ahead = directions[:, :2], directions[:, 2:]
    if not is_fisheye:
        return _bent(across / np.where(ahead > 0, ahead, np.nan), distortion)
    off_axis = np.linalg.norm(across, axis=1, keepdims=True)
    return _bent_evenly(across * np.arctan2(off_axis, ahead) / np.where(off_axis > 0, off_axis, 1), distortion)


def off_plane(points: Floats, distortion: Floats, is_fisheye: bool) -> Floats:
    """(n, 2) to unit directions, (n, 3). NaN where the model sends no direction, as far outside the picture."""
    bend = _bent_evenly if is_fisheye else _bent
    straight = _inverse(lambda guess: bend(guess, distortion), points)
    radius = np.linalg.norm(straight, axis=1, keepdims=True)
    if is_fisheye:
        return np.hstack([straight * np.sinc(radius / np.pi), np.cos(radius)])
    directions: Floats = np.hstack([straight, np.ones_like(radius)]) / np.hypot(radius, 1)
    return directions


def _bent(points: Floats, distortion: Floats) -> Floats:
    k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4 = [*distortion, *[0.0] * MAX_COEFFICIENTS][:MAX_COEFFICIENTS]
    x, y = points.T
    r2 = x * x + y * y
    radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
    shared = radial + 2 * (p1 * y + p2 * x)
    return np.column_stack([x * shared + r2 * (p2 + s1 + r2 * s2), y * shared + r2 * (p1 + s3 + r2 * s4)])


def _bent_evenly(angles: Floats, distortion: Floats) -> Floats:
    """A fisheye's radius is θ (1 + k1 θ² + k2 θ⁴ + k3 θ⁶ + k4 θ⁸), for an angle θ from its axis."""
    k1, k2, k3, k4 = distortion
    t2 = np.sum(angles * angles, axis=1, keepdims=True)
    bent: Floats = angles * (1 + t2 * (k1 + t2 * (k2 + t2 * (k3 + t2 * k4))))
    return bent


def _inverse(bend: Callable[[Floats], Floats], targets: Floats) -> Floats:
    """Newton's method, from the targets themselves."""
    guess, nudges = targets.copy(), _NUDGE * np.array([[[0, 0]], [[1, 0]], [[0, 1]]])
    with np.errstate(all="ignore"):
        for _ in range(_MAX_STEPS):
            here, right, down = bend((guess + nudges).reshape(-1, 2)).reshape(3, -1, 2)
            (a, c), (b, d), (x, y) = (right - here).T / _NUDGE, (down - here).T / _NUDGE, (targets - here).T
            miss, determinant = np.hypot(x, y), a * d - b * c
            if not np.any(miss > _CLOSE_ENOUGH):
                break
            guess += np.column_stack([d * x - b * y, a * y - c * x]) / determinant[:, None]
        is_unfolded = (determinant > 0) & (a + d > 0)  # Past its fold, a polynomial gives a second, false answer.
        return np.where(((miss <= _CLOSE_ENOUGH) & is_unfolded)[:, None], guess, np.nan)
