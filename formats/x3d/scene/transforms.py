"""The 4 x 4 matrices of X3D's Transform, to and from its fields."""

import numpy as np

from formats.x3d.scene.node import Node, numbers
from humanoid import rotations
from humanoid.arrays import Floats

PLACING_FIELDS = "translation", "rotation", "scale", "scaleOrientation", "center"
ORIGIN, NO_TURN = (0.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0)


def turn_matrix(axis_angle: Floats) -> Floats:
    length = np.linalg.norm(axis_angle[:3])
    if not (length and axis_angle[3]):
        return np.eye(3)
    return rotations.rotate(rotations.about(axis_angle[:3] / length, axis_angle[3]), np.eye(3)).T


def affine(linear: Floats, shift: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, shift
    return matrix


def applied(matrix: Floats, points: Floats) -> Floats:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def matrix_of(node: Node) -> Floats:
    if node.kind not in ("Scene", "Transform", "HAnimHumanoid", "HAnimJoint", "HAnimSite"):
        return np.eye(4)
    turn, axes = (turn_matrix(node.vector(name, NO_TURN)) for name in ("rotation", "scaleOrientation"))
    linear, center = turn @ axes * node.vector("scale", (1, 1, 1)) @ axes.T, node.vector("center", ORIGIN)
    return affine(linear, node.vector("translation", ORIGIN) + center - linear @ center)


def fields_of(matrix: Floats) -> dict[str, str]:
    """The fields of a Transform that does what `matrix` does, without those that stay at their defaults."""
    left, scale, right = np.linalg.svd(matrix[:3, :3])
    if np.linalg.det(right) < 0:
        left, right = -left, -right
    if np.linalg.det(left) < 0:
        left, scale = -left, -scale
    fields = {
        "translation": numbers(matrix[:3, 3], 6),
        "rotation": _axis_angle(left @ right),
        "scale": numbers(scale, 9),
    }
    if not np.allclose(scale, scale[0]):
        fields["scaleOrientation"] = _axis_angle(right.T)
    return {name: text for name, text in fields.items() if text not in ("", "1 1 1" if name == "scale" else "0 0 0")}


def _axis_angle(turn: Floats) -> str:
    if np.allclose(turn, np.eye(3), atol=1e-7):
        return ""
    from scipy.spatial.transform import Rotation  # Slow to import, and few figures need it.

    vector = Rotation.from_matrix(turn).as_rotvec()
    angle = np.linalg.norm(vector)
    return numbers(np.append(vector / angle, angle), 7)
