"""One calibrated camera."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from capture.calibration.lens import off_plane, onto_plane
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError

ASPECT_TOLERANCE = 0.01  # Encoders round a side to a multiple of 16, as 1080 to 1088.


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
    # Clockwise turns that stand people upright, for a tracker. Everything else is about the picture as it was recorded.
    quarter_turns: int = 0

    @property
    def position_m(self) -> Floats:
        """Where the camera stands in the room."""
        return -self.translation_m @ self.rotation

    def rays(self, pixels: Floats) -> Floats:
        """Unit directions in the room, (n, 3), of pixels, (n, 2). NaN for NaN, and beyond the lens model's reach."""
        on_plane = (pixels - self.matrix[:2, 2]) @ np.linalg.inv(self.matrix[:2, :2]).T
        return off_plane(on_plane, self.distortion, self.is_fisheye) @ self.rotation

    def project(self, points_m: Floats) -> Floats:
        """Pixels, (n, 2), of points of the room, (n, 3). NaN for NaN, and behind any camera but a fisheye."""
        on_plane = onto_plane(points_m @ self.rotation.T + self.translation_m, self.distortion, self.is_fisheye)
        return on_plane @ self.matrix[:2, :2].T + self.matrix[:2, 2]

    def for_picture(self, width_px: int, height_px: int) -> Self:
        """The same camera for pictures that were scaled to this size. HanimLiveError if their shape is another."""
        if (width_px, height_px) == self.size_px:
            return self
        across, down = width_px / self.size_px[0], height_px / self.size_px[1]
        if abs(across / down - 1) > ASPECT_TOLERANCE:
            raise HanimLiveError(
                f"Camera {self.name} was calibrated at {self.size_px[0]}x{self.size_px[1]}, but its pictures are "
                f"{width_px}x{height_px}. Check the order of the sources, undo any turn or crop, or calibrate again."
            )
        # Pixels are counted from the centre of the first, and scaled from its corner.
        scaling = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
        return replace(self, size_px=(width_px, height_px), matrix=scaling @ self.matrix)
