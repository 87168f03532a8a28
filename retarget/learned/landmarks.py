"""Picks the network's landmarks from an observation, and improves the wrists by the hands that were tracked."""

import math
from typing import NamedTuple

import numpy as np

from humanoid.arrays import Floats
from humanoid.layouts import Layout
from humanoid.observation import COLUMNS, CONFIDENCE, PIXEL, Observation
from retarget.hands.palms import INDEX, PINKY, WRIST
from retarget.learned.features import POINTS, TRUNK
from retarget.learned.glitches import GlitchFilter

_FEWEST_POINTS = 3
_HEAD = [POINTS.index(point) for point in ("nose", "l_ear", "r_ear")]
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
        self._rows = [layout.points.index(point) if point in layout.points else -1 for point in POINTS]
        self._corrections_px, self._time_s = np.zeros((len(POINTS), 2)), -math.inf
        self._mended = GlitchFilter()

    def __call__(self, observation: Observation) -> Landmarks | None:
        """None if it shows nobody."""
        points, lens = np.vstack([observation.points, np.zeros(COLUMNS)])[self._rows], observation.camera
        is_seen = (points[:, CONFIDENCE] > 0) & (np.abs(points[:, PIXEL]) < 1e6).all(axis=1)
        points[:, CONFIDENCE] = np.where(is_seen, np.minimum(points[:, CONFIDENCE], 1), 0)
        if lens is None or is_seen.sum() < _FEWEST_POINTS or np.ptp(points[is_seen][:, PIXEL], axis=0).max() < 1:
            return None
        points[~is_seen, PIXEL] = np.nan
        if not is_seen[_HEAD].any() and is_seen[TRUNK].all():  # The network would take the head to be bowed.
            points[_HEAD, PIXEL], points[_HEAD, CONFIDENCE] = _USUAL_HEAD @ points[TRUNK, PIXEL], 0.5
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
