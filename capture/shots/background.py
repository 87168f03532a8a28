"""Follows points of the background from a key picture into later ones.

Pixels here are those of a small copy of the picture, counted from its middle, with X to the right and Y down.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from capture.native import loading_native_libraries
from humanoid.arrays import Bools, Floats, Picture

with loading_native_libraries():
    import cv2

LONG_SIDE_PX = 320
CELL_PX, WINDOW_PX = 20, 11  # Each cell gives one point at most, so that a share of the points is one of the picture.
SHADING_PX, BLACK = 21, 16  # Brightness is taken relative to its mean over this, with a black level against noise.
MAX_POINTS = 80
FAINTEST_CORNER = 1.2e-4  # As `cornerMinEigenVal` gives it: about a step of 6% in brightness.
LIKENESS, NOISE = 0.6, 1.5  # A window is found again if it differs by less than this share of its contrast, plus that.
LEVELS = 3


class Glance:
    """A small grey copy of a picture, in which exposure and shading no longer show."""

    def __init__(self, picture: Picture) -> None:
        height_px, width_px = picture.shape[:2]
        self.scale = LONG_SIDE_PX / max(height_px, width_px)
        size_px = np.maximum(np.rint(self.scale * np.array([width_px, height_px])), 2 * CELL_PX).astype(int)
        doubled = cv2.cvtColor(cv2.resize(picture, (2 * size_px).tolist()), cv2.COLOR_BGR2GRAY)
        self.grey: Any = cv2.resize(doubled, size_px.tolist(), interpolation=cv2.INTER_AREA)
        lifted = cv2.convertScaleAbs(self.grey, alpha=1 - BLACK / 255, beta=BLACK)
        self.texture: Any = cv2.divide(lifted, cv2.blur(lifted, (SHADING_PX, SHADING_PX)), scale=128)
        self.middle_px = (size_px - 1) / 2
        self.is_free: Any = np.ones_like(self.grey)  # 0 where somebody is.

    def cover(self, outlines_px: Sequence[Floats]) -> None:
        """Leave out the convex hull of each set of points, which are in the whole picture's own pixels."""
        for outline_px in outlines_px:
            corners = (outline_px * self.scale).clip(-1e4, 1e4).astype(np.int32)
            cv2.fillConvexPoly(self.is_free, cv2.convexHull(corners), 0)

    def shows(self, points_px: Floats) -> Bools:
        """Whether each point is in the picture, and clear of people."""
        is_inside = (np.abs(points_px) < self.middle_px - WINDOW_PX // 2).all(axis=1)
        across, down = ((points_px + self.middle_px) * is_inside[:, None]).astype(int).T
        return np.asarray(is_inside & (self.is_free[down, across] > 0))


class Flow(NamedTuple):
    from_px: Floats  # (points, 2), of those that were found again.
    to_px: Floats
    which: Any  # Their indices among the key's points.
    sought: int  # How many should have been in sight.


class Key:
    """The picture from which points are followed. Measuring from it, and not from the last, adds up no noise."""

    def __init__(self, glance: Glance) -> None:
        self._glance = glance
        rows, columns = (side_px // CELL_PX for side_px in glance.grey.shape)
        strength = cv2.cornerMinEigenVal(glance.texture, 5) * glance.is_free
        strength[:WINDOW_PX] = strength[-WINDOW_PX:] = strength[:, :WINDOW_PX] = strength[:, -WINDOW_PX:] = 0
        cells = strength[: rows * CELL_PX, : columns * CELL_PX].reshape(rows, CELL_PX, columns, CELL_PX)
        cells = cells.swapaxes(1, 2).reshape(rows * columns, -1)
        chosen = np.flatnonzero(cells.max(axis=1) > FAINTEST_CORNER)
        chosen = chosen[np.linspace(0, len(chosen) - 1, min(len(chosen), MAX_POINTS)).astype(int)]
        down, across = CELL_PX * np.array(np.divmod(chosen, columns)) + np.divmod(cells[chosen].argmax(axis=1), CELL_PX)
        self.points_px = np.column_stack([across, down]) - glance.middle_px
        smooth = cv2.blur(glance.texture, (WINDOW_PX, WINDOW_PX))
        self._contrast = cv2.blur(cv2.absdiff(glance.texture, smooth), (WINDOW_PX, WINDOW_PX))[down, across]

    def flow_to(self, glance: Glance, expected_px: Floats, *, is_near: bool = False) -> Flow:
        """`is_near` looks only within a pixel or two of where each point is expected, which is quicker."""
        which = np.flatnonzero(glance.shows(expected_px))
        if not len(which):
            return Flow(np.empty((0, 2)), np.empty((0, 2)), which, 0)
        start, guess = ((each[which] + glance.middle_px).astype(np.float32) for each in (self.points_px, expected_px))
        found, is_found, difference = cv2.calcOpticalFlowPyrLK(
            self._glance.texture,
            glance.texture,
            start,
            guess,
            winSize=(WINDOW_PX, WINDOW_PX),
            maxLevel=0 if is_near else LEVELS,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        to_px = found - glance.middle_px
        is_alike = (is_found.ravel() > 0) & (difference.ravel() < LIKENESS * self._contrast[which] + NOISE)
        is_good = is_alike & glance.shows(to_px)
        return Flow(self.points_px[which[is_good]], to_px[is_good], which[is_good], len(which))

    def shift_px(self, glance: Glance) -> Floats:
        """Roughly how far the whole picture has moved, even if that is too far for its points to be followed."""
        halves = (cv2.pyrDown(each.texture).astype(np.float32) - 128 for each in (self._glance, glance))
        return np.multiply(cv2.phaseCorrelate(next(halves), next(halves))[0], 2.0, dtype=float)
