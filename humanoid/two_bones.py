"""Inverse kinematics of an arm or a leg. The edits give it all frames at once, and compiled code one at a time."""

from typing import Any

import numpy as np

Vector = Any  # x, y and z: each a number, or an array with one for each frame.


def hinge_bend(upper: Vector, lower: Vector, wanted: Vector, own_axis: Vector, most_rad: float) -> Vector:
    """The rotation vector that bends a knee or an elbow until the two bones span the length of `wanted`.

    The hinge folds no further than `most_rad`, or than it has already. The caller then swings the limb onto `wanted`.
    """

    def dot(a: Vector, b: Vector) -> Any:
        return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]

    (a, b, c), (x, y, z) = upper, lower
    normal = b * z - c * y, c * x - a * z, a * y - b * x
    lean = np.maximum(dot(upper, lower), 0.0) + 0.1 * dot(upper, upper)  # A nearly straight limb shows no true axis.
    axis = normal[0] + own_axis[0] * lean, normal[1] + own_axis[1] * lean, normal[2] + own_axis[2] * lean
    size = np.sqrt(dot(axis, axis)) + 1e-18
    # The law of cosines, in the plane across the axis. What the bones have along the axis does not change.
    upper_along, lower_along = dot(upper, axis) / size, dot(lower, axis) / size
    spare = dot(wanted, wanted) - dot(upper, upper) - dot(lower, lower) - 2 * upper_along * lower_along
    lengths = np.sqrt(np.abs((dot(upper, upper) - upper_along**2) * (dot(lower, lower) - lower_along**2)))
    needed_rad = np.arccos(np.minimum(np.maximum(spare / (2 * lengths + 1e-12), -1.0), 1.0))
    bent_rad = np.arctan2(dot(normal, axis) / size, dot(upper, lower) - upper_along * lower_along)
    gain = (np.minimum(needed_rad, np.maximum(bent_rad, most_rad)) - bent_rad) / size
    return axis[0] * gain, axis[1] * gain, axis[2] * gain
