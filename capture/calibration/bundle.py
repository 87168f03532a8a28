"""Bundle adjustment: every lens, camera, clock and pose of the board, fitted to every corner at once.

It minimises  Σ loss(|project(camera, pose · corner) - (pixel + velocity · lag)|) + Σ ((lens - usual) / spread)²
by Levenberg and Marquardt's method. The priors hold what a short film leaves open, such as a picture's rim.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve
from scipy.spatial.transform import Rotation

from capture.calibration.camera import CalibratedCamera
from humanoid.arrays import Floats, Ints

# A camera's unknowns. The lens is: log focal length, log aspect, the centre's shift in long sides, k1 k2 p1 p2 k3.
_LENS, _TURN, _SHIFT, _LAG, _PER_CAMERA = slice(0, 9), slice(9, 12), slice(12, 15), 15, 16
_LENS_SPREADS = (10.0, 0.005, 0.02, 0.02, 0.5, 0.2, 0.003, 0.003, 0.1)  # What real cameras differ by.
_LAG_SPREAD_S = 0.05
_NOISE_PX = 0.5
_OUTLIER_PX = 1.5  # Beyond this, Cauchy's loss discounts a corner.
_NUDGE = 1e-6
_MAX_STEPS = 60


class Corners(NamedTuple):
    """All that one camera saw, a row for each corner."""

    moments: Ints  # Which pose of the board.
    on_board_m: Floats  # (n, 3)
    pixels: Floats  # (n, 2)
    velocities_px_s: Floats  # (n, 2)


class Adjusted(NamedTuple):
    cameras: list[CalibratedCamera]
    lags_s: Floats  # To add to the offset of each camera's clock.
    poses: Floats
    misses_px: list[Floats]  # For each camera, each corner's.


def adjust(cameras: list[CalibratedCamera], is_known: list[bool], poses: Floats, seen: list[Corners]) -> Adjusted:
    """`poses`, (moments, 6), are the board's rotation vector and position. The first camera stays where it is."""
    problem = _Problem(cameras, is_known, seen)
    start, spreads = np.array([_unknowns(camera) for camera in cameras]), np.full((len(cameras), _PER_CAMERA), np.inf)
    spreads[:, _LENS], spreads[:, _LAG] = _LENS_SPREADS, _LAG_SPREAD_S
    is_free = np.ones(start.shape, bool)
    is_free[is_known, _LENS] = is_free[0, _LENS.stop :] = False
    free = np.flatnonzero(np.r_[is_free.ravel(), np.ones(poses.size, bool)])
    stiffness = np.r_[(_NOISE_PX / spreads.ravel()) ** 2, np.zeros(poses.size)]

    def cost(unknowns: Floats) -> float:
        squares = np.sum(problem.misses(unknowns) ** 2, axis=1) / _OUTLIER_PX**2
        return float(_OUTLIER_PX**2 * np.log1p(squares).sum() + stiffness @ unknowns**2)

    unknowns, damping = np.r_[start.ravel(), poses.ravel()], 1e-4
    least = cost(unknowns)
    for _ in range(_MAX_STEPS):
        misses = problem.misses(unknowns)
        slopes = problem.slopes(unknowns, misses)[:, free]
        weighted = slopes.T @ sparse.diags_array(np.repeat(1 / (1 + np.sum(misses**2, axis=1) / _OUTLIER_PX**2), 2))
        normal = weighted @ slopes + sparse.diags_array(stiffness[free] + 1e-9)
        gradient = weighted @ misses.ravel() + (stiffness * unknowns)[free]
        gain = 0.0
        while gain <= 0 and damping < 1e4:
            tried = unknowns.copy()
            tried[free] -= spsolve((normal + sparse.diags_array(damping * normal.diagonal())).tocsc(), gradient)
            gain = least - cost(tried)
            damping = damping / 10 if gain > 0 else damping * 10
        if gain > 0:
            unknowns, least = tried, least - gain
        if not gain > 1e-6 * least:
            break
    rows, poses = problem.split(unknowns)
    misses_px = np.split(np.linalg.norm(problem.misses(unknowns), axis=1), np.cumsum([len(c.moments) for c in seen]))
    return Adjusted(problem.cameras_for(rows), rows[:, _LAG], poses, misses_px[:-1])


def _unknowns(camera: CalibratedCamera) -> Floats:
    size, (across, down) = np.array(camera.size_px), np.diag(camera.matrix)[:2]
    centre = (camera.matrix[:2, 2] - (size - 1) / 2) / size.max()
    lens = np.r_[np.log([across / size.max(), down / across]), centre, camera.distortion, 0][_LENS]
    return np.concatenate([lens, Rotation.from_matrix(camera.rotation).as_rotvec(), camera.translation_m, [0]])


@dataclass
class _Problem:
    cameras: list[CalibratedCamera]
    is_known: list[bool]
    seen: list[Corners]

    def split(self, unknowns: Floats) -> tuple[Floats, Floats]:
        rows, poses = np.split(unknowns, [len(self.cameras) * _PER_CAMERA])
        return rows.reshape(-1, _PER_CAMERA), poses.reshape(-1, 6)

    def cameras_for(self, rows: Floats) -> list[CalibratedCamera]:
        cameras = []
        for camera, is_known, row in zip(self.cameras, self.is_known, rows, strict=True):
            if not is_known:
                size = np.array(camera.size_px)
                matrix = np.diag([*np.exp(np.cumsum(row[:2])) * size.max(), 1])
                matrix[:2, 2] = row[2:4] * size.max() + (size - 1) / 2
                camera = replace(camera, matrix=matrix, distortion=row[4 : _LENS.stop])
            rotation = Rotation.from_rotvec(row[_TURN]).as_matrix()
            cameras.append(replace(camera, rotation=rotation, translation_m=row[_SHIFT]))
        return cameras

    def misses(self, unknowns: Floats) -> Floats:
        """(corners, 2), in pixels. A corner behind its camera misses by a picture's width."""
        rows, poses = self.split(unknowns)
        turns, misses = Rotation.from_rotvec(poses[:, :3]).as_matrix(), []
        for camera, row, seen in zip(self.cameras_for(rows), rows, self.seen, strict=True):
            points_m = np.einsum("nij,nj->ni", turns[seen.moments], seen.on_board_m) + poses[seen.moments, 3:]
            miss = camera.project(points_m) - seen.pixels - seen.velocities_px_s * row[_LAG]
            misses.append(np.where(np.isfinite(miss), miss, camera.size_px[0]))
        return np.concatenate(misses)

    def slopes(self, unknowns: Floats, misses: Floats) -> "sparse.csc_array[np.float64]":
        """A corner depends on one camera and one pose, so one nudge of all of them gives a slope for each."""
        first_pose = len(self.cameras) * _PER_CAMERA
        of_camera = np.concatenate([np.full(len(s.moments), n * _PER_CAMERA) for n, s in enumerate(self.seen)])
        of_pose = first_pose + 6 * np.concatenate([seen.moments for seen in self.seen])
        columns = np.column_stack([of_camera[:, None] + np.arange(_PER_CAMERA), of_pose[:, None] + np.arange(6)])
        slopes = []
        for column in columns.T:
            nudged = unknowns.copy()
            nudged[column] += _NUDGE
            slopes.append((self.misses(nudged) - misses).ravel() / _NUDGE)
        places = np.repeat(np.arange(misses.size), columns.shape[1]), np.repeat(columns, 2, axis=0).ravel()
        return sparse.csc_array((np.column_stack(slopes).ravel(), places), shape=(misses.size, len(unknowns)))
