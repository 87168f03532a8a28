"""Picks the network's landmarks from an observation, and improves the wrists by the hands that were tracked."""

import math
from typing import NamedTuple

import numpy as np

from humanoid.arrays import Floats, Ints
from humanoid.layouts import Layout
from humanoid.observation import COLUMNS, CONFIDENCE, PIXEL, Observation
from retarget.compiled import entry
from retarget.hands.palms import INDEX, PINKY, WRIST
from retarget.learned.features import POINTS, TRUNK, U, V
from retarget.learned.glitches import GlitchFilter

_FEWEST_POINTS = 3
_HEAD, _TRUNK = tuple(POINTS.index(point) for point in ("nose", "l_ear", "r_ear")), tuple(TRUNK)
_USUAL_HEAD = np.array([[0.68, 0.68, -0.18, -0.18], [0.9, 0.5, -0.2, -0.2], [0.5, 0.9, -0.2, -0.2]])  # From the trunk.
_OF_HAND = [[POINTS.index(f"{side}_{point}") for point in ("wrist", "index", "pinky")] for side in "lr"]
# The body's tracker can be wrong about a hand for long. So what a tracked hand says of it fades slowly, and a hand that
# is looked at only now and then does not jerk the arm to and fro.
_CORRECTION_LASTS_S = 1.0


class Landmarks(NamedTuple):
    points: Floats  # (POINTS, COLUMNS)
    lens_px: tuple[float, float, float]
    time_s: float
    is_moving: float  # 1 if the camera is.


class LandmarkPicker:
    """Give it one person's observations in order."""

    def __init__(self, layout: Layout) -> None:
        self._rows = np.array([layout.points.index(point) if point in layout.points else -1 for point in POINTS])
        self._corrections_px, self._time_s = np.zeros((len(POINTS), 2)), -math.inf
        self._mended = GlitchFilter()

    def __call__(self, observation: Observation) -> Landmarks | None:
        """None if it shows nobody."""
        points, lens = np.zeros((len(POINTS), COLUMNS)), observation.camera
        if lens is None or not _pick(points, np.ascontiguousarray(observation.points, float), self._rows):
            return None
        points = self._mended(points, float(observation.time_s)).copy()
        step_s, self._time_s = observation.time_s - self._time_s, float(observation.time_s)
        self._corrections_px *= math.exp(-step_s / _CORRECTION_LASTS_S) if step_s > 0 else 0.0
        for rows, hand in zip(_OF_HAND, observation.hands, strict=True):
            if hand is not None and (np.abs(by_hand_px := hand[[WRIST, INDEX, PINKY], PIXEL]) < 1e6).all():
                self._corrections_px[rows] = np.nan_to_num(by_hand_px - points[rows, PIXEL])
        points[:, PIXEL] += self._corrections_px
        return Landmarks(
            points, (lens.width_px, lens.height_px, lens.focal_px), self._time_s, 1.0 * observation.shot.is_moving
        )


@entry
def _pick(points: Floats, given: Floats, rows: Ints) -> bool:
    """Fills in `points`, which are zeros. Says whether they show anybody."""
    count, first, spread_px = 0, 0, 0.0
    for point, row in enumerate(rows):
        points[point, U] = points[point, V] = math.nan
        if 0 <= row < len(given) and given[row, CONFIDENCE] > 0 and abs(given[row, U]) + abs(given[row, V]) < 1e6:
            for column in range(COLUMNS):
                points[point, column] = given[row, column]
            points[point, CONFIDENCE], first, count = (
                min(given[row, CONFIDENCE], 1.0),
                first if count else point,
                count + 1,
            )
            spread_px = max(
                spread_px, abs(points[point, U] - points[first, U]), abs(points[point, V] - points[first, V])
            )
    is_headless = True
    for point in _HEAD:
        is_headless = is_headless and points[point, CONFIDENCE] == 0
    for point in _TRUNK:
        is_headless = is_headless and points[point, CONFIDENCE] > 0
    if is_headless:  # The network would take the head to be bowed.
        for part, point in enumerate(_HEAD):
            points[point, U], points[point, V], points[point, CONFIDENCE] = 0.0, 0.0, 0.5
            for corner, other in enumerate(_TRUNK):
                points[point, U] += _USUAL_HEAD[part, corner] * points[other, U]
                points[point, V] += _USUAL_HEAD[part, corner] * points[other, V]
    return count >= _FEWEST_POINTS and spread_px >= 1
