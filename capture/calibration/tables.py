"""One camera from its table in a calibration file, refusing what no camera can be."""

from typing import Any

import numpy as np

from capture.calibration.camera import CalibratedCamera
from capture.calibration.lens import MAX_COEFFICIENTS
from humanoid.arrays import Floats

SIDES_PX = (16, 65_536)
FOCAL_LENGTHS = (0.1, 100.0)  # In long sides of the picture: from a fisheye to a telescope.
MAX_PIXEL_ASPECT = 2.5  # Anamorphic video reaches 2.
ROTATION_TOLERANCE = 0.01  # A matrix may have been typed with three decimals.
MAX_NUMBER = 1e9


class BadCameraError(Exception):
    """Ends the sentence "Camera NAME in FILE …"."""


def camera_from(name: str, table: dict[str, Any], *, is_placed: bool) -> CalibratedCamera:
    """Translation stays in the file's unit. Without `is_placed`, only the lens is read."""
    size, is_fisheye = _numbers(table, "size", 2), table.get("fisheye", False)
    if not (SIDES_PX[0] <= size.min() and size.max() <= SIDES_PX[1]):
        raise BadCameraError(f"has pictures of {size[0]:g}x{size[1]:g} pixels")
    turns = table.get("rotation_count", 0)
    if not isinstance(is_fisheye, bool) or not isinstance(turns, int):
        raise BadCameraError("needs true or false for 'fisheye', and a whole number for 'rotation_count'")
    return CalibratedCamera(
        name,
        (round(size[0]), round(size[1])),
        _matrix(table, size),
        _distortion(table, is_fisheye),
        _rotation(table) if is_placed else np.eye(3),
        _numbers(table, "translation", 3) if is_placed else np.zeros(3),
        is_fisheye,
        turns % 4,
    )


def _numbers(table: dict[str, Any], key: str, *counts: int) -> Floats:
    value = table.get(key, "null")
    if isinstance(value, str) and value == "null":  # Older Caliscope's word for what is not calibrated yet.
        raise BadCameraError(f"has no '{key}'")
    try:
        numbers = np.array(value, dtype=float).ravel()
    except (TypeError, ValueError, OverflowError):
        numbers = np.empty(0)
    if len(numbers) not in counts or not np.all(np.abs(numbers) < MAX_NUMBER):
        raise BadCameraError(f"needs {' or '.join(map(str, counts))} finite numbers for '{key}'")
    return numbers


def _matrix(table: dict[str, Any], size: Floats) -> Floats:
    matrix = _numbers(table, "matrix", 9).reshape(3, 3)
    if not np.allclose([matrix[1, 0], *matrix[2]], [0, 0, 0, 1]):
        raise BadCameraError("has a 'matrix' that is not [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
    short, long = sorted(np.diag(matrix)[:2] / size.max())
    is_skewed = abs(matrix[0, 1]) > matrix[0, 0]
    if short < FOCAL_LENGTHS[0] or long > min(FOCAL_LENGTHS[1], short * MAX_PIXEL_ASPECT) or is_skewed:
        raise BadCameraError(f"has focal lengths of {matrix[0, 0]:g} and {matrix[1, 1]:g} pixels")
    if np.any(np.abs(matrix[:2, 2] / size - 0.5) > 1):  # A crop can leave the centre a little outside.
        raise BadCameraError(f"has its centre at ({matrix[0, 2]:g}, {matrix[1, 2]:g}), far outside its picture")
    return matrix


def _distortion(table: dict[str, Any], is_fisheye: bool) -> Floats:
    distortion, most = _numbers(table, "distortions", 4, 5, 8, 12, 14), 4 if is_fisheye else MAX_COEFFICIENTS
    if distortion[most:].any():
        raise BadCameraError(f"has {len(distortion)} 'distortions', where this kind of lens takes up to {most}")
    return distortion[:most]


def _rotation(table: dict[str, Any]) -> Floats:
    from scipy.spatial.transform import Rotation  # Every source imports this file, and scipy takes 0.3 s.

    numbers = _numbers(table, "rotation", 3, 9)
    if len(numbers) == 3:
        return Rotation.from_rotvec(numbers).as_matrix()
    matrix = numbers.reshape(3, 3)
    if np.abs(matrix @ matrix.T - np.eye(3)).max() > ROTATION_TOLERANCE or np.linalg.det(matrix) < 0:
        raise BadCameraError("has a 'rotation' that stretches or mirrors")
    return Rotation.from_matrix(matrix).as_matrix()
