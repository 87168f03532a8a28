"""The shape of the head, on which the face and the hair are laid."""

import numpy as np

from humanoid.arrays import Floats
from humanoid.mannequin.mesh import rounded

# Height, half width, Z of the front and Z of the back.
_PROFILE = [
    (1.500, 0.014, 0.080, 0.040), (1.514, 0.048, 0.099, -0.004), (1.546, 0.084, 0.107, -0.056),
    (1.585, 0.102, 0.105, -0.092), (1.625, 0.105, 0.103, -0.108), (1.665, 0.104, 0.103, -0.108),
    (1.703, 0.082, 0.080, -0.088), (1.728, 0.030, 0.026, -0.036),
]  # fmt: skip
_RINGS = rounded([(y, width, (front - back) / 2, (front + back) / 2) for y, width, front, back in _PROFILE], cuts=4)
CHIN_Y, CROWN_Y = _PROFILE[0][0], _PROFILE[-1][0]


def _section(y: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Half width, half depth, Z of the middle, and the front's exponent: the face is flattest at the eyes."""
    width, depth, z = (np.interp(y, _RINGS[1:-1, 0], column) for column in _RINGS[1:-1, 1:].T)
    return width, depth, z, 2.1 + 0.85 * np.exp(-(((y - 1.615) / 0.07) ** 2))


def around(azimuth_rad: Floats, y: Floats) -> Floats:
    """Points of the surface, by their angle from the front and their height. The two broadcast."""
    width, depth, z, exponent = _section(y)
    across, is_front = np.sin(azimuth_rad), np.cos(azimuth_rad) > 0
    forward = np.where(is_front, (1 - np.abs(across) ** exponent) ** (1 / exponent), np.cos(azimuth_rad))
    return np.stack(np.broadcast_arrays(width * across, y, z + depth * forward), axis=-1)


def azimuth_of(points_m: Floats) -> Floats:
    width, _, z, _ = _section(points_m[:, 1])
    angle: Floats = np.arcsin((np.abs(points_m[:, 0]) / width).clip(max=1.0))
    return np.where(points_m[:, 2] > z, angle, np.pi - angle)


def on_face(x: Floats, y: Floats) -> Floats:
    return around(np.arcsin(x / _section(y)[0]), y)
