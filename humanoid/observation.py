"""What a sensor saw of one person at one instant."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from humanoid.arrays import Floats
from humanoid.face import Face
from humanoid.layouts import Layout

# Phones and webcams see about 70° along the picture's long side.
DEFAULT_FIELD_OF_VIEW_DEG = 70.0
HELD_S = 2.0  # How long a place is kept for somebody out of sight. A bystander is remembered as long.

# Columns of `Observation.points`.
POSITION, CONFIDENCE, PIXEL = slice(0, 3), 3, slice(4, 6)
COLUMNS = 6

# A hand has MediaPipe's points: the wrist, then four from the base to the tip of each digit, the thumb first.
HAND_POINTS = 21

# The confidence of a point that the sensor says it guessed, such as a Kinect's "inferred" joint.
GUESSED = 0.2


@dataclass(frozen=True, slots=True)
class Camera:
    """A pinhole camera with square pixels, whose axis passes through the middle of the picture."""

    width_px: int
    height_px: int
    focal_px: float

    @classmethod
    def from_field_of_view(cls, width_px: int, height_px: int, degrees: float = DEFAULT_FIELD_OF_VIEW_DEG) -> "Camera":
        """`degrees` is the angle of view along the long side."""
        return cls(width_px, height_px, max(width_px, height_px) / 2 / math.tan(math.radians(degrees) / 2))


class SensorPose(NamedTuple):
    """Where a camera or another sensor is on the stage, in one frame or, with a leading axis, in each."""

    turn: Floats  # (…, 4): from the sensor's space to the stage.
    position_m: Floats  # (…, 3)


class Shot(NamedTuple):
    """What the camera has done, as its pictures' background shows. A zoom changes the `Camera` instead."""

    number: int = 0  # Goes up by one at each cut.
    # x, y, z, w: from the camera's space now to its space in the shot's first frame. Constant while it is still.
    turn: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    # Both hold for about a second after they were last true, so that they do not flicker.
    is_moving: bool = False  # It is hand-held, panning, zooming or travelling.
    travels: bool = False  # No turn explains how the background moves, or that could not be followed.


STILL = Shot()
Direction = tuple[float, float, float]  # Of unit length.


@dataclass(slots=True, eq=False)
class Observation:
    """One row of `points` for each of the layout's points: x, y, z, confidence, u, v.

    Positions are metres in the sensor's space: it looks along -Z, with +Y up and +X right in its unmirrored picture.
    So a person who faces it faces +Z, with their left at +X. Confidence goes from 0 (not seen) to 1. u and v are pixels
    from the picture's top left corner. What the sensor does not measure is NaN.

    A hand has the same columns. Its positions are relative to its own middle, with Z along the ray from it to the
    sensor. A hand or face is None when it was not found, or not looked for in this frame.
    """

    time_s: float
    layout: Layout
    points: Floats  # (points, COLUMNS), C-contiguous float64.
    camera: Camera | None = None  # Needed for u and v to count.
    person: int = 0
    hands: tuple[Floats | None, Floats | None] = (None, None)  # The left and the right, each (HAND_POINTS, COLUMNS).
    face: Face | None = None
    shot: Shot = STILL
    up: Direction | None = None  # In the sensor's space, if the user or the sensor states it.

    @classmethod
    def of(
        cls,
        time_s: float,
        layout: Layout,
        positions_m: Floats | None = None,
        confidence: Floats | float = 1.0,
        pixels: Floats | None = None,
        camera: Camera | None = None,
        person: int = 0,
    ) -> "Observation":
        """Build one from separate arrays. With neither positions nor pixels, it says that nobody was seen."""
        points = np.full((len(layout.points), COLUMNS), np.nan)
        points[:, CONFIDENCE] = 0.0 if positions_m is None and pixels is None else confidence
        if positions_m is not None:
            points[:, POSITION] = positions_m
        if pixels is not None:
            points[:, PIXEL] = pixels
        return cls(time_s, layout, points, camera, person)

    def of_nobody(self, time_s: float, person: int) -> "Observation":
        """One from the same sensor, held in the same way, in which nobody was seen."""
        empty = Observation.of(time_s, self.layout, camera=self.camera, person=person)
        empty.shot, empty.up = self.shot, self.up
        return empty

    @property
    def positions_m(self) -> Floats:
        return self.points[:, POSITION]

    @property
    def confidence(self) -> Floats:
        return self.points[:, CONFIDENCE]

    @property
    def pixels(self) -> Floats:
        return self.points[:, PIXEL]

    @property
    def has_person(self) -> bool:
        return self.face is not None or bool((self.confidence > 0).any())
