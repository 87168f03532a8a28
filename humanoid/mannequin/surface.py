"""A coloured mesh whose points know which joints carry them and how expressions move them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from humanoid.arrays import Floats, Ints
from humanoid.joints import JOINTS, opposite
from humanoid.mannequin.mesh import Mesh, joined

Color = tuple[float, float, float] | Floats
Weights = Mapping[str, Floats | float]

SPINE = "spine"  # Stands for whichever vertebrae a skeleton has at a point's height.
CARRIERS = (*JOINTS, SPINE)
OPPOSITES = [CARRIERS.index(opposite(name)) for name in CARRIERS]
MIRROR = np.array([-1.0, 1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Surface:
    points_m: Floats  # (points, 3)
    triangles: Ints  # (triangles, 3), counter-clockwise from outside.
    colors: Floats  # (points, 3)
    weights: Floats  # (points, carriers). Each row adds up to one.
    expressions: Mapping[str, Floats] = field(default_factory=dict)  # Moves of (points, 3) at full weight.

    def with_mirror_image(self) -> "Surface":
        """This left part and its right twin. An expression named ...Left becomes ...Right."""
        moves = {name.replace("Left", "Right"): move * MIRROR for name, move in self.expressions.items()}
        twin = Surface(self.points_m * MIRROR, self.triangles[:, ::-1], self.colors, self.weights[:, OPPOSITES], moves)
        return merged([self, twin])

    def only(self, triangles: Ints) -> "Surface":
        """These triangles, without the points and expressions that they do not use."""
        kept, corners = np.unique(triangles, return_inverse=True)
        moves = {name: move[kept] for name, move in self.expressions.items() if move[kept].any()}
        return Surface(self.points_m[kept], corners.reshape(-1, 3), self.colors[kept], self.weights[kept], moves)

    def expressing(self, expressions: Mapping[str, Floats]) -> "Surface":
        return replace(self, expressions=expressions)


def painted(mesh: Mesh, color: Color, weights: Weights) -> Surface:
    colors = np.broadcast_to(color, mesh.points_m.shape)
    return Surface(mesh.points_m, mesh.triangles, colors, weight_rows(weights, len(mesh.points_m)))


def weight_rows(weights: Weights, count: int) -> Floats:
    rows = np.zeros((count, len(CARRIERS)))
    for carrier, weight in weights.items():
        rows[:, CARRIERS.index(carrier)] = weight
    return rows


def merged(surfaces: Sequence[Surface]) -> Surface:
    mesh = joined([Mesh(surface.points_m, surface.triangles) for surface in surfaces])
    moves = {
        name: np.vstack([surface.expressions.get(name, np.zeros_like(surface.points_m)) for surface in surfaces])
        for name in dict.fromkeys(name for surface in surfaces for name in surface.expressions)
    }
    return Surface(*mesh, np.vstack([s.colors for s in surfaces]), np.vstack([s.weights for s in surfaces]), moves)
