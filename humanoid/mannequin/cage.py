"""A coarse cage of quadrilaterals, built ring by ring from the top down, that subdivides into a smooth surface."""

from collections.abc import Sequence

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats, Ints
from humanoid.mannequin.mesh import UP
from humanoid.mannequin.surface import MIRROR, OPPOSITES, Color, Surface, Weights, weight_rows

_COLOR, _WEIGHTS = slice(3, 6), slice(6, None)


def oval(
    count: int,
    middle_m: Floats | tuple[float, float, float],
    width_m: float,
    depth_m: float,
    *,
    squareness: float = 0.0,
    heading: Floats = -UP,
    phase: float = 0.0,
) -> Floats:
    """A ring from +Z towards +X, across `heading`. It is wide enough to have these radii once it is subdivided."""
    around = (np.arange(count) + phase) * 2 * np.pi / count
    x, z = (
        np.sign(wave) * np.abs(wave) ** (1 - squareness) for wave in (np.sin(around).round(9), np.cos(around).round(9))
    )
    flat = np.column_stack([width_m * x, np.zeros(count), depth_m * z]) / (0.75 + 0.25 * np.cos(2 * np.pi / count))
    return rotations.rotate(rotations.between(-UP, heading), flat) + middle_m


class Cage:
    def __init__(self) -> None:
        self.rows: list[Floats] = []  # A point's place, colour and weights, which all subdivide alike.
        self.quads: list[Sequence[int]] = []

    def ring(self, points_m: Floats, color: Color, weights: Weights) -> list[int]:
        start, count = len(self.rows), len(points_m)
        self.rows.extend(np.hstack([points_m, np.tile(color, (count, 1)), weight_rows(weights, count)]))
        return list(range(start, start + count))

    def bridge(self, upper: Sequence[int], lower: Sequence[int], columns: Sequence[int] | None = None) -> None:
        for at in range(len(upper)) if columns is None else columns:
            beside = (at + 1) % len(upper)
            self.quads.append((lower[at], lower[beside], upper[beside], upper[at]))

    def tube(self, *rings: Sequence[int]) -> None:
        for at in range(len(rings) - 1):
            self.bridge(rings[at], rings[at + 1])

    def mirror(self) -> None:
        """Complete a left half. Points on the midline are shared, and carried by both sides alike."""
        twins = {}
        for point in sorted({point for quad in self.quads for point in quad}):
            row = self.rows[point]
            twin = np.concatenate([row[:3] * MIRROR, row[_COLOR], row[_WEIGHTS][OPPOSITES]])
            if abs(row[0]) < 1e-9:
                self.rows[point], twins[point] = (row + twin) / 2, point
            else:
                twins[point] = len(self.rows)
                self.rows.append(twin)
        self.quads += [[twins[point] for point in reversed(quad)] for quad in self.quads]

    def smoothed(self) -> Surface:
        used, quads = np.unique(self.quads, return_inverse=True)
        rows, quads = _subdivided(np.array(self.rows)[used], quads.reshape(-1, 4))
        return Surface(rows[:, :3], quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), rows[:, _COLOR], rows[:, _WEIGHTS])


def _subdivided(rows: Floats, quads: Ints) -> tuple[Floats, Ints]:
    """One step of Catmull and Clark's subdivision. Open ends, which are all hidden, stay where they are."""
    sides = np.sort(np.stack([quads, np.roll(quads, -1, axis=1)], axis=-1).reshape(-1, 2), axis=1)
    edges, edge_of, uses = np.unique(sides, axis=0, return_inverse=True, return_counts=True)
    edge_of, faces, middles = edge_of.reshape(-1, 4), rows[quads].mean(axis=1), rows[edges].mean(axis=1)
    on_edges = np.where(uses[:, None] == 2, (middles + _means(faces, edge_of)) / 2, middles)
    valence = np.bincount(edges.ravel())[:, None]
    corners = (_means(faces, quads) + 2 * _means(middles, edges) + (valence - 3) * rows) / valence
    corners[edges[uses == 1]] = rows[edges[uses == 1]]
    edge_of = edge_of + len(rows)
    face_of = np.broadcast_to(np.arange(len(quads))[:, None] + len(rows) + len(edges), quads.shape)
    smaller = np.stack([quads, edge_of, face_of, np.roll(edge_of, 1, axis=1)], axis=-1)
    return np.vstack([corners, on_edges, faces]), smaller.reshape(-1, 4)


def _means(rows: Floats, touched: Ints) -> Floats:
    """For each index in `touched`, the mean of the rows that touch it."""
    counts = np.bincount(touched.ravel())
    ordered = rows[np.argsort(touched.ravel()) // touched.shape[1]]
    means: Floats = np.add.reduceat(ordered, np.cumsum(counts) - counts) / counts[:, None]
    return means
