"""Keeps a tracker's brief glitches out of the network, whose memory would spread them over many frames."""

import math

import numpy as np

from humanoid.arrays import Floats
from humanoid.observation import CONFIDENCE
from retarget.compiled import entry, kernel
from retarget.learned.features import OPPOSITES, POINTS, TRUNK, U, V
from retarget.vectors import ZERO, Vec

_AS_IS, _OPPOSITES = np.arange(len(POINTS)), np.array(OPPOSITES)
_OTHER_LEGS = np.where([point.endswith(("knee", "ankle", "heel", "toe")) for point in POINTS], _OPPOSITES, _AS_IS)
# Ways to misread a body: the order of its points, and the signs of their axes. Only the first two can be undone.
_ORDERS = np.array([_AS_IS, _OPPOSITES, _OTHER_LEGS, _AS_IS, _OPPOSITES, _AS_IS])
_SIGNS = np.array([(1, 1, 1)] * 3 + [(1, 1, -1)] * 2 + [(-1, 1, -1)])
# Another reading must cost under this share of the plain one, and save this much.
_CLEARLY_BETTER, _CLEAR_GAIN_M2 = 0.3, 0.1
_LONGEST_STEP_S = 0.075  # Between frames further apart than this, walking legs really do change places.
_LEAP_M, _STAYS_M = 0.42, 0.1  # A point that leaps is held back, unless it then keeps moving, as a kick does.
_INSISTS_S = 0.2  # After this long the tracker is believed.
_TRUNK, _TRUNK_M = tuple(TRUNK), 0.5


class GlitchFilter:
    """Give it one person's landmarks in order."""

    def __init__(self) -> None:
        self._passed = self._given = np.zeros(0)
        self._time_s = self._sound_s = -math.inf

    def __call__(self, points: Floats, time_s: float) -> Floats:
        step_s, self._time_s, passed = time_s - self._time_s, time_s, points
        if 0 < step_s < _LONGEST_STEP_S and time_s - self._sound_s < _INSISTS_S:
            mended = points.copy()
            passed = mended if _mend(mended, points, self._passed, self._given, self._passed is self._given) else points
        self._passed, self._given = passed, points
        if passed is points:
            self._sound_s = time_s
        return passed


@kernel
def _middle_px(points: Floats) -> Vec:
    total = ZERO
    for point in _TRUNK:
        total = total + Vec(points[point, U], points[point, V], 0.0)
    return total * (1 / len(_TRUNK))


@kernel
def _place_m(points: Floats, point: int, middle_px: Vec, px_per_m: float) -> Vec:
    """Across and down the picture from the trunk, and in depth. NaN where it is missing."""
    scale = 1 / px_per_m if points[point, CONFIDENCE] > 0 else math.nan
    return Vec((points[point, U] - middle_px.x) * scale, (points[point, V] - middle_px.y) * scale, points[point, 2])


@kernel
def _square(miss: float) -> float:
    return min(miss * miss, 81.0) if math.isfinite(miss) else 0.0


@kernel
def _copy_point(into: Floats, point: int, source: Floats, other: int) -> None:
    for column in range(into.shape[1]):
        into[point, column] = source[other, column]


@entry
def _mend(mended: Floats, points: Floats, last: Floats, given: Floats, is_first: bool) -> bool:
    """Whether anything is wrong, in which case `mended`, a copy of `points`, is put right."""
    trunk_px, now_px, last_px = 1.0, _middle_px(points), _middle_px(last)
    for one in _TRUNK:
        for other in _TRUNK:
            trunk_px = max(trunk_px, last[one, U] - last[other, U], last[one, V] - last[other, V])
    px_per_m, best, limit = trunk_px / _TRUNK_M, 0, 0.0
    for reading in range(len(_ORDERS)):
        cost = 0.0
        for point in range(len(points)):
            now, was = (
                _place_m(points, _ORDERS[reading, point], now_px, px_per_m),
                _place_m(last, point, last_px, px_per_m),
            )
            cost += _square(now.x * _SIGNS[reading, 0] - was.x) + _square(now.y - was.y)
            cost += _square(now.z * _SIGNS[reading, 2] - was.z) * (
                points[_ORDERS[reading, point], CONFIDENCE] * last[point, CONFIDENCE] > 0
            )
        if reading == 0:
            limit = min(_CLEARLY_BETTER * cost, cost - _CLEAR_GAIN_M2)
        elif cost < limit:
            best, limit = reading, cost
    leaps, given_px = 0, _middle_px(given)
    for point in range(len(points)):
        now = _place_m(points, point, now_px, px_per_m)
        leap, step = now - _place_m(last, point, last_px, px_per_m), now - _place_m(given, point, given_px, px_per_m)
        if best and _SIGNS[best, 2] > 0:
            _copy_point(mended, point, points, _ORDERS[best, point])
        elif best or (math.hypot(leap.x, leap.y) > _LEAP_M and (is_first or math.hypot(step.x, step.y) < _STAYS_M)):
            _copy_point(mended, point, last, point)
            leaps += 1
    return best > 0 or 0 < leaps <= 4
