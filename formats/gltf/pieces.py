"""The shapes of an HAnimHumanoid at rest, each with the joints that carry its points and its displacers' moves."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from formats.gltf.triangles import Triangles, triangles_of
from formats.x3d.figure.rest_pose import skin_weights
from formats.x3d.scene.node import Node
from formats.x3d.scene.transforms import applied, matrix_of
from humanoid.arrays import Floats, Ints

JOINTS_PER_POINT = 4  # What every glTF reader takes.


class Piece(NamedTuple):
    shape: Node
    triangles: Triangles  # In the humanoid's space.
    joints: Ints  # (points, JOINTS_PER_POINT)
    weights: Floats
    moves: dict[str, Floats]  # (points, 3) by the displacer's name.


def pieces_of(humanoid: Node, names: tuple[str, ...]) -> Iterator[Piece]:
    joints = {joint.name: joint for joint in humanoid.find("HAnimJoint")}
    skin_coords = humanoid.held("skinCoord")
    displacers = {coord: [d for joint in joints.values() for d in joint.held("displacers")] for coord in skin_coords}
    for segment in humanoid.find("HAnimSegment"):
        displacers |= {coord: segment.held("displacers") for coord in segment.held("coord")}
    bound = {
        coord: _skin_binding([joints[name] for name in names], len(coord.numbers("point", 3))) for coord in skin_coords
    }

    for shape, matrix, carrier in _shapes(Node("").add(*humanoid.held("skeleton", "skin")), np.eye(4), names[0]):
        for geometry in shape.held("geometry"):
            if (found := triangles_of(geometry)) is None or not len(found.corners):
                continue
            count, coord = len(found.points), next(iter(geometry.held("coord")), geometry)
            whole = np.tile(np.eye(JOINTS_PER_POINT)[0], (count, 1))
            carriers, weights = bound.get(coord, (whole.astype(int) * names.index(carrier), whole))
            moves = {d.name: _moves(d, count) @ matrix[:3, :3].T for d in displacers.get(coord, [])}
            if np.linalg.det(matrix) < 0:
                found = Triangles(found.points, *(None if a is None else a[:, ::-1] for a in found[1:]))  # type: ignore[arg-type]
            yield Piece(shape, found._replace(points=applied(matrix, found.points)), carriers, weights, moves)


def _shapes(node: Node, outer: Floats, carrier: str) -> Iterator[tuple[Node, Floats, str]]:
    if node.fields.get("visible") == "false":
        return
    matrix, children = outer @ matrix_of(node), node.held("children")
    if node.kind == "Shape":
        yield node, matrix, carrier
    if node.kind == "Switch":
        choice = int(node.vector("whichChoice", (-1,))[0])
        children = children[choice : choice + 1] if choice >= 0 else []
    for child in children:
        yield from _shapes(child, matrix, node.name if node.kind == "HAnimJoint" else carrier)


def _skin_binding(joints: list[Node], count: int) -> tuple[Ints, Floats]:
    """The heaviest joints of each point. A point that has none follows the root."""
    table = np.zeros((count, max(len(joints), JOINTS_PER_POINT)), np.float32)
    for column, joint in enumerate(joints):
        indices, weights = skin_weights(joint, count)
        table[indices, column] = weights
    table[:, 0] += ~table.any(axis=1)
    heaviest = np.argsort(-table, axis=1)[:, :JOINTS_PER_POINT]
    weights = np.take_along_axis(table, heaviest, axis=1).astype(float)
    return heaviest * (weights > 0), weights / weights.sum(axis=1, keepdims=True)


def _moves(displacer: Node, count: int) -> Floats:
    moves, indices, listed = (
        np.zeros((count, 3)),
        displacer.indices("coordIndex"),
        displacer.numbers("displacements", 3),
    )
    indices = indices[: len(listed)]
    is_known = (indices >= 0) & (indices < count)
    moves[indices[is_known]] = listed[: len(indices)][is_known]
    return moves
