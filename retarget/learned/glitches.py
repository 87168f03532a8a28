"""Keeps a tracker's brief glitches out of the network, whose memory would spread them over many frames."""

import math

import numpy as np

from humanoid.arrays import Floats
from humanoid.observation import CONFIDENCE, PIXEL, POSITION
from retarget.learned.features import OPPOSITES, POINTS, TRUNK

_AS_IS, _OPPOSITES = np.arange(len(POINTS)), np.array(OPPOSITES)
_OTHER_LEGS = np.where([point.endswith(("knee", "ankle", "heel", "toe")) for point in POINTS], _OPPOSITES, _AS_IS)
# Ways to misread a body: the order of its points, and the signs of their axes. Only the first two can be undone.
_ORDERS = np.array([_AS_IS, _OPPOSITES, _OTHER_LEGS, _AS_IS, _OPPOSITES, _AS_IS])
_SIGNS = np.array([(1, 1, 1)] * 3 + [(1, 1, -1)] * 2 + [(-1, 1, -1)])[:, None]
# Another reading must cost under this share of the plain one, and save this much.
_CLEARLY_BETTER, _CLEAR_GAIN_M2 = 0.3, 0.1
_LONGEST_STEP_S = 0.075  # Between frames further apart than this, walking legs really do change places.
_LEAP_M, _STAYS_M = 0.42, 0.1  # A point that leaps is held back, unless it then keeps moving, as a kick does.
_INSISTS_S = 0.2  # After this long the tracker is believed.
_TRUNK_M = 0.5


class GlitchFilter:
    """Give it one person's landmarks in order."""

    def __init__(self) -> None:
        self._passed = self._given = np.zeros(0)
        self._time_s = self._sound_s = -math.inf

    def __call__(self, points: Floats, time_s: float) -> Floats:
        step_s, self._time_s, passed = time_s - self._time_s, time_s, points
        if 0 < step_s < _LONGEST_STEP_S and time_s - self._sound_s < _INSISTS_S:
            passed = self._mended(points, is_first=self._passed is self._given)
        self._passed, self._given = passed, points
        if passed is points:
            self._sound_s = time_s
        return passed

    def _mended(self, points: Floats, *, is_first: bool) -> Floats:
        """`points` itself if nothing is wrong."""
        last = self._passed
        px_per_m = max(float(np.ptp(last[TRUNK][:, PIXEL], axis=0).max()), 1.0) / _TRUNK_M
        now_m, last_m, given_m = (_shape_m(each, px_per_m) for each in (points, last, self._given))
        costs = np.nansum((now_m[_ORDERS] * _SIGNS - last_m) ** 2, axis=(1, 2))
        if costs[best := costs.argmin()] < min(_CLEARLY_BETTER * costs[0], costs[0] - _CLEAR_GAIN_M2):
            return points[_ORDERS[best]] if (_SIGNS[best] > 0).all() else last.copy()
        leaps = np.hypot(*(now_m - last_m)[:, :2].T) > _LEAP_M
        leaps &= is_first | (np.hypot(*(now_m - given_m)[:, :2].T) < _STAYS_M)
        return np.where(leaps[:, None], last, points) if 0 < leaps.sum() <= 4 else points


def _shape_m(points: Floats, px_per_m: float) -> Floats:
    """Across and down the picture from the trunk, and in depth. NaN where a point is missing."""
    across_m = (points[:, PIXEL] - points[TRUNK][:, PIXEL].mean(axis=0)) / px_per_m
    shape_m = np.column_stack([across_m, points[:, POSITION][:, 2]]).clip(-9, 9)
    return np.where(points[:, CONFIDENCE, None] > 0, shape_m, np.nan)
