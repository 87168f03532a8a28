"""Smooth triangle meshes, made by threading rings on a line or from a grid."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats, Ints
from humanoid.joints import JOINTS

UP = np.array([0.0, 1.0, 0.0])

# An ellipse around the Y axis: its height, its half width along X, its half depth along Z, and the Z of its middle.
Ring = tuple[float, float, float, float]


class Mesh(NamedTuple):
    points_m: Floats  # (points, 3)
    triangles: Ints  # (triangles, 3), counter-clockwise from outside.

    def moved(self, by_m: Floats | tuple[float, float, float]) -> "Mesh":
        return Mesh(self.points_m + np.asarray(by_m), self.triangles)

    def turned(self, rotation: Floats) -> "Mesh":
        return Mesh(rotations.rotate(rotation, self.points_m), self.triangles)


def center_m(joint: str) -> Floats:
    return np.array(JOINTS[joint].center_m)


def joined(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(mesh.points_m) for mesh in meshes[:-1])])
    triangles = [mesh.triangles + start for mesh, start in zip(meshes, starts, strict=True)]
    return Mesh(np.concatenate([mesh.points_m for mesh in meshes]), np.concatenate(triangles))


def loft(outline: Sequence[Ring], *, sides: int = 20, squareness: float = 0.0) -> Mesh:
    """A solid with flat ends and rounded corners, through rings given from the bottom up."""
    return _threaded(rounded(outline), sides, squareness)


def sheet(grid_m: Floats, *, is_closed: bool = False) -> Mesh:
    """A (rows, columns, 3) grid as seen from outside: rows go down, and columns to the right or all the way round."""
    index = np.arange(grid_m[..., 0].size).reshape(grid_m.shape[:2])
    index = np.hstack([index, index[:, :1]]) if is_closed else index
    quads = np.stack([index[1:, :-1], index[1:, 1:], index[:-1, 1:], index[:-1, :-1]], axis=-1)
    # Diagonals mirror about the middle column, so that both halves of a face are shaded alike.
    is_left = (np.arange(quads.shape[1]) < (grid_m.shape[1] - 1) // 2)[:, None]
    corners = np.where(is_left, quads[..., [0, 1, 2, 0, 2, 3]], quads[..., [0, 1, 3, 1, 2, 3]])
    return Mesh(grid_m.reshape(-1, 3), corners.reshape(-1, 3))


def ellipsoid(radii_m: float | tuple[float, float, float], *, sides: int = 16) -> Mesh:
    width, height, depth = np.broadcast_to(radii_m, 3)
    latitude = np.linspace(-np.pi / 2, np.pi / 2, sides * 2 // 3 + 1)
    rings = [height * np.sin(latitude), width * np.cos(latitude), depth * np.cos(latitude), np.zeros_like(latitude)]
    return _threaded(np.column_stack(rings), sides, 0.0)


def rod(start_m: Floats, end_m: Floats, start_radius_m: float, end_radius_m: float, *, sides: int = 8) -> Mesh:
    """A tapered rod with a dome beyond each end."""
    dome = np.linspace(0.0, np.pi / 2, sides // 4 + 2)
    length_m = np.linalg.norm(end_m - start_m)
    heights = np.concatenate([-start_radius_m * np.cos(dome), length_m + end_radius_m * np.sin(dome)])
    radii = np.concatenate([start_radius_m * np.sin(dome), end_radius_m * np.cos(dome)])
    upright = _threaded(np.column_stack([heights, radii, radii, np.zeros_like(radii)]), sides, 0.0)
    return upright.turned(rotations.between(UP, end_m - start_m)).moved(start_m)


def rounded(outline: Sequence[Ring], cuts: int = 2) -> Floats:
    """Close both ends, then cut every corner so many times (Chaikin's method)."""
    rings = np.array([outline[0], *outline, outline[-1]])
    rings[[0, -1], 1:3] = 0.0
    for _ in range(cuts):
        pairs = np.stack([0.75 * rings[:-1] + 0.25 * rings[1:], 0.25 * rings[:-1] + 0.75 * rings[1:]], axis=1)
        rings = np.vstack([rings[:1], pairs.reshape(-1, 4)[1:-1], rings[-1:]])
    return rings


def _threaded(rings: Floats, sides: int, squareness: float) -> Mesh:
    """The first and last ring become single points. `squareness` goes from 0 (ellipses) towards 1 (rectangles)."""
    around = np.linspace(0.0, 2 * np.pi, sides, endpoint=False)
    across, forward = (np.sign(wave) * np.abs(wave) ** (1 - squareness) for wave in (np.sin(around), np.cos(around)))
    y, width, depth, z = rings.T[:, :, None]
    grid = np.stack(np.broadcast_arrays(width * across, y, z + depth * forward), axis=-1)
    points_m = np.vstack([grid[0, :1], grid[1:-1].reshape(-1, 3), grid[-1, :1]])

    index = np.clip(np.arange(len(rings) * sides).reshape(-1, sides) - sides + 1, 0, len(points_m) - 1)
    beside = np.roll(index, -1, axis=1)
    lower = np.stack([index[1:-1], beside[1:-1], beside[2:]], axis=-1)
    upper = np.stack([index[:-2], beside[1:-1], index[1:-1]], axis=-1)
    return Mesh(points_m, np.concatenate([lower, upper]).reshape(-1, 3))
