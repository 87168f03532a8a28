"""Notices a camera that is on its side or upside down.

A picture is upright as it is shown, because someone who lies down is commoner than a camera that does. Only a
stretched body that travels across its own length, as a walker does, says otherwise.
"""

import math

import numpy as np

from humanoid.arrays import Floats
from humanoid.observation import CONFIDENCE, PIXEL, POSITION, Direction
from retarget.learned.features import POINTS, TRUNK, view_of

_ANKLES = [POINTS.index("l_ankle"), POINTS.index("r_ankle")]
_PAIRS, _MIDDLES = np.array([*TRUNK, *_ANKLES]), np.eye(3).repeat(2, axis=1) / 2
_LEAST_COSINE = 0.85  # Between the legs, the trunk and the nearest side of the picture.
_WALKED_M, _DEPTH_WORTH = 0.7, 0.6  # A rough distance wanders, so travel along the view counts for less.


class Uprighting:
    def __init__(self) -> None:
        self.quarter_turns = 0  # Anticlockwise, from the picture's up to the room's.
        self._start: tuple[int, Floats] | None = None  # How and where a body began to stand in another direction.

    def watch(self, points: Floats, lens_px: Floats, given_up: Direction | None) -> None:
        """One frame: (POINTS, COLUMNS) and (3,)."""
        if given_up is not None:
            if abs(given_up[2]) < _LEAST_COSINE:  # A camera that looks straight down has no side.
                self.quarter_turns = round(math.atan2(-given_up[0], given_up[1]) / (math.pi / 2)) % 4
            return
        shoulders, hips, ankles = (_MIDDLES @ points[_PAIRS, PIXEL]).tolist()
        angles = [math.atan2(low[0] - high[0], low[1] - high[1]) for high, low in ((shoulders, hips), (hips, ankles))]
        turns = round(angles[0] / (math.pi / 2)) % 4 if math.isfinite(sum(angles)) else self.quarter_turns
        is_stretched = all(math.cos(angle - turns * math.pi / 2) > _LEAST_COSINE for angle in angles)
        if turns == self.quarter_turns or not is_stretched or not points[_ANKLES, CONFIDENCE].all():
            self._start = None
            return
        view = view_of(points[None], lens_px[None])
        place_m = -view.turn[0, :, 2] * view.distance_m[0] * (turns % 2 == 0, turns % 2, _DEPTH_WORTH)
        if self._start is None or self._start[0] != turns:
            self._start = turns, place_m
        elif np.linalg.norm(place_m - self._start[1]) > _WALKED_M:
            self.quarter_turns = turns


def turn_matrix(quarter_turns: int) -> Floats:
    """From the space of the picture stood upright to the camera's."""
    cosine, sine = ((1, 0), (0, 1), (-1, 0), (0, -1))[quarter_turns]
    return np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]], float)


def stood_upright(points: Floats, lens_px: Floats, quarter_turns: int) -> tuple[Floats, Floats]:
    """Frames and their lenses, as an upright camera would have given them."""
    if not quarter_turns:
        return points, lens_px
    turn, turned = turn_matrix(quarter_turns), points.copy()
    sizes_px = lens_px[:, [1, 0, 2]] if quarter_turns % 2 else lens_px
    turned[..., POSITION] = points[..., POSITION] @ turn
    turned[..., PIXEL] = (points[..., PIXEL] - lens_px[:, None, :2] / 2) @ turn[:2, :2].T + sizes_px[:, None, :2] / 2
    return turned, sizes_px
