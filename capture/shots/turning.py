"""The turn and the zoom of a camera that explain a flow of points.

Axes are OpenCV's: X right, Y down and Z ahead. A point (x, y) is a pixel over the focal length. A small turn ω of the
scene, and a step t, move a point at the depth Z by

    B ω + A t / Z,    B = [[-x y, 1 + x², -y], [-1 - y², x y, x]],    A = [[1, 0, -x], [0, 1, -y]].
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from capture.native import loading_native_libraries
from humanoid.arrays import Floats

with loading_native_libraries():
    import cv2

NOISE_PX = 0.25
_ROUNDS = 5
_ZOOM_PRIOR, _LEAST_BEND = 0.05, 0.001
_NEARNESS_COST = 0.005  # Of a point's parallax, against its miss. It is what puts the farthest points at infinity.
_RISING_COST = 0.1  # Cameras mostly travel level. That settles what a bare floor alone leaves open.
# Headings, around and upwards: first all over, and then about the best.
_SEARCH_RAD = [
    np.radians(list(product(around_deg, rise_deg)))
    for around_deg, rise_deg in ((range(0, 360, 30), (-60, -20, 0, 20, 60)), (range(-14, 15, 7), range(-12, 13, 6)))
]


class Turn(NamedTuple):
    matrix: Floats  # (3, 3): from the key's space to the camera's now.
    zoom: float  # How much larger the picture has become.

    def moved_px(self, points_px: Floats, focal_px: float) -> Floats:
        """Where the key's points are now. `focal_px` is the key's."""
        rays = points_px @ self.matrix[:, :2].T + focal_px * self.matrix[:, 2]
        return np.asarray(self.zoom * focal_px * rays[:, :2] / np.maximum(rays[:, 2:], 1e-3))


NO_TURN = Turn(np.eye(3), 1.0)


def matrix_of(vector_rad: Floats) -> Floats:
    return np.asarray(cv2.Rodrigues(vector_rad)[0], float)


def vector_of(matrix: Floats) -> Floats:
    return np.asarray(cv2.Rodrigues(matrix)[0], float).ravel()


def fit_turn(from_px: Floats, to_px: Floats, focal_px: float, weights: Floats) -> tuple[Turn, Floats]:
    """Also gives how far each point misses it. `weights` say which points to believe at first.

    The true focal length may be far from the assumed one. A pan then bends the picture more or less than B says, so two
    more unknowns take that up, and the turn is the one that suits the middle of the picture.
    """
    shift = np.average(to_px - from_px, axis=0, weights=weights) / focal_px
    turn = Turn(matrix_of(np.array([-shift[1], shift[0], 0.0])), 1.0)
    points = turn.moved_px(from_px, focal_px) / focal_px
    misses = to_px / focal_px - points
    along = points[:, :, None]
    slopes = np.concatenate([_turn_slopes(points), along, along * points[:, None]], axis=2).reshape(-1, 6)
    bend = _LEAST_BEND + 0.5 * float(np.hypot(*shift))
    prior = np.diag((NOISE_PX / focal_px / np.array([1, 1, 1, _ZOOM_PRIOR, bend, bend])) ** 2)
    for _ in range(_ROUNDS):
        weighed = slopes.T * weights.repeat(2)
        step = np.linalg.solve(weighed @ slopes + prior, weighed @ misses.ravel())
        misses_px = np.hypot(*(misses - (slopes @ step).reshape(-1, 2)).T) * focal_px
        spread_px = max(NOISE_PX, float(np.average(misses_px, weights=weights)))
        weights = 1 / (1 + (misses_px / spread_px) ** 2) ** 2
    return Turn(matrix_of(step[:3]) @ turn.matrix, 1 + float(step[3])), misses_px


def turn_beside_travel_rad(from_px: Floats, to_px: Floats, focal_px: float, rough: Turn) -> Floats:
    """What to add to the `rough` turn of a camera that also travelled, which took some parallax for turning."""
    points = rough._replace(zoom=1.0).moved_px(from_px, focal_px) / focal_px
    equations = np.concatenate([_turn_slopes(points) * focal_px, (to_px - points * focal_px)[..., None]], axis=2)
    heading_rad = np.zeros(2)
    for offsets_rad in _SEARCH_RAD:
        step_rad, heading_rad = _best_heading(points, equations, heading_rad + offsets_rad)
    return step_rad


def _best_heading(points: Floats, equations: Floats, headings_rad: Floats) -> tuple[Floats, Floats]:
    """For a heading t, parallax can only push a point along A t, so what is left across that line shows the turn."""
    around, rise = headings_rad.T[..., None]
    lines = (
        np.stack([np.sin(around) * np.cos(rise), np.sin(rise)], -1)
        - points * (np.cos(around) * np.cos(rise))[..., None]
    )
    lines /= np.hypot(lines[..., :1], lines[..., 1:]) + 1e-9
    x, y, (across, down) = lines[..., :1], lines[..., 1:], equations.swapaxes(0, 1)
    rows = np.concatenate([x * down - y * across, x * across + y * down], axis=1)  # (headings, 2 points, 4)
    is_across = np.arange(2 * len(points)) < len(points)
    spread_px = NOISE_PX + 0.02 * float(np.abs(equations[..., 3]).mean())
    weights = np.broadcast_to(np.where(is_across, 1.0, _NEARNESS_COST), rows.shape[:2])
    for _ in range(_ROUNDS):
        normal = (rows[..., :3] * weights[..., None]).swapaxes(1, 2) @ rows
        steps = np.linalg.solve(normal[..., :3] + np.eye(3), normal[..., 3:])
        left = (rows[..., 3] - (rows[..., :3] @ steps)[..., 0]) / spread_px
        shares = np.where(is_across | (left < 0), 1.0, _NEARNESS_COST)  # Nothing lies beyond infinity.
        weights = shares / (1 + left**2)
    best = np.argmin((shares * np.log1p(left**2)).mean(axis=1) * (1 + _RISING_COST * np.abs(rise[:, 0])))
    return steps[best, :, 0], headings_rad[best]


def _turn_slopes(points: Floats) -> Floats:
    """B, as (points, 2, 3)."""
    x, y = points.T
    return np.array([[-x * y, 1 + x * x, -y], [-1 - y * y, x * y, x]]).transpose(2, 0, 1)
