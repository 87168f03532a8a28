"""One calibrated camera."""

from dataclasses import dataclass

from humanoid.arrays import Floats


@dataclass(frozen=True, slots=True, eq=False)
class CalibratedCamera:
    """OpenCV's model, which every calibration tool shares: +X right, +Y down and +Z ahead, in pixels and metres."""

    name: str
    size_px: tuple[int, int]  # Width and height.
    matrix: Floats  # (3, 3)
    distortion: Floats  # OpenCV's coefficients: 4 or more, or exactly 4 for a fisheye.
    rotation: Floats  # (3, 3): a point of the room is at `rotation @ point + translation_m` in the camera's space.
    translation_m: Floats  # (3,)
    is_fisheye: bool = False
