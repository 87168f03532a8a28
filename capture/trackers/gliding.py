"""Carries a network's last points along with the picture for a moment, at a fifteenth of the cost of asking again."""

import math
from typing import Any, NamedTuple

import numpy as np

from capture.native import loading_native_libraries
from capture.trackers.inference import Crop
from humanoid.arrays import Bools, Floats, Picture

with loading_native_libraries():
    import cv2

MOVING_S = 0.045  # One picture at 25 or 30 a second, and two at 60.
USUAL_CONTRAST = 30.0  # In grey levels, in the middle of a crop. With less, as in a dim room, a smaller change counts.
_CRITERIA = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.05


class Limits(NamedTuple):
    side_px: int  # Of the grey copy of the crop.
    window_px: int
    levels: float  # The mean difference in grey at which a point's window is no longer the same.
    spare: int  # How many may differ more.
    reach: float  # The furthest that a point may go, as a share of the crop.
    still_reach: float  # While all stay within this,
    still_s: float  # they are carried for this long.


class Glider:
    def __init__(self, limits: Limits) -> None:
        self._limits, self._until_s, self._start_s = limits, -math.inf, -math.inf

    def start(self, picture: Picture, crop: Crop, points_px: Floats, time_s: float) -> None:
        """The network has just put the (n, 2) points there."""
        side_px = self._limits.side_px
        self._placing, self._start_s, self._until_s = crop.placing(side_px), time_s, time_s + self._limits.still_s
        self._grey = self._grey_of(picture)
        step, corner_px = self._placing[:, :2], self._placing[:, 2]
        self._from_px = self._last_px = ((points_px - corner_px) @ step / (step[0] @ step[0])).astype(np.float32)
        contrast = cv2.meanStdDev(self._grey[side_px // 4 : -side_px // 4, side_px // 4 : -side_px // 4])[1][0, 0]
        self._levels = self._limits.levels * min(contrast / USUAL_CONTRAST, 1.0)

    def stop(self) -> None:
        self._until_s = -math.inf

    def shifts_px(self, picture: Picture, time_s: float, is_plain: Bools) -> Floats | None:
        """Since the start, or None if the network must be asked. Points that are not plain go with the others."""
        if not (self._start_s < time_s <= self._until_s and is_plain.any()):
            return None
        limits, from_px = self._limits, self._from_px[is_plain]
        to_px, is_found, differences = cv2.calcOpticalFlowPyrLK(
            self._grey,
            self._grey_of(picture),
            from_px,
            self._last_px[is_plain],
            winSize=(limits.window_px, limits.window_px),
            maxLevel=2,
            criteria=_CRITERIA,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
            minEigThreshold=1e-7,  # A blank window stays where it is.
        )
        is_good = (is_found.ravel() > 0) & (differences.ravel() < self._levels)
        if np.count_nonzero(is_good) < max(len(is_good) - limits.spare, 1):
            self.stop()
            return None
        own_px = (to_px - from_px)[is_good]
        reach = np.abs(own_px).max() / limits.side_px
        if reach > limits.still_reach:
            self._until_s = self._start_s + MOVING_S
        if time_s > self._until_s or reach > limits.reach:
            self.stop()
            return None
        shifts_px = np.empty_like(self._from_px)
        shifts_px[:], shifts_px[np.flatnonzero(is_plain)[is_good]] = own_px.sum(axis=0) / len(own_px), own_px
        self._last_px = self._from_px + shifts_px
        return np.asarray(shifts_px @ self._placing[:, :2].T)

    def _grey_of(self, picture: Picture) -> Any:
        size_px, flags = (self._limits.side_px,) * 2, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        square = cv2.warpAffine(picture, self._placing, size_px, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return cv2.cvtColor(square, cv2.COLOR_BGR2GRAY)
