"""Puts a character's skeleton, skin and morph targets together as an HAnimHumanoid."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np

from formats.characters.appearances import Appearances
from formats.characters.meshes import Piece
from formats.gltf.character import Target
from formats.x3d.figure.rebuilding import DEF_PREFIX
from formats.x3d.scene.node import Node, numbers
from humanoid.arrays import Ints
from humanoid.joints import JOINTS
from humanoid.skeleton import Skeleton

_LEAST_MOVE_M = 5e-5  # Quantised files move most points by less, which is only their rounding.
_WEIGHT_DECIMALS = 4


def part(kind: str, name: str, **fields: str) -> Node:
    return Node(kind, {"name": name, **fields}, label=DEF_PREFIX + name)


def joint_nodes(skeleton: Skeleton) -> list[Node]:
    joints: list[Node] = []
    for index, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents, strict=True)):
        joints.append(joint := part("HAnimJoint", name, center=numbers(skeleton.centers_m[index], 6)))
        if skeleton.stiffness is not None and skeleton.stiffness[index].any():
            joint.fields["stiffness"] = numbers(skeleton.stiffness[index], 4)
        if name in JOINTS:
            joint.add(part("HAnimSegment", JOINTS[name].segment))
        if parent >= 0:
            joints[parent].add(joint)
    return joints


def add_skin(humanoid: Node, joints: Mapping[int, Node], pieces: Sequence[Piece], appearances: Appearances) -> None:
    """`joints` are by their nodes. The shapes share the points, and come in the order in which they are drawn."""
    coord = Node("Coordinate", {"point": numbers(np.vstack([piece.points for piece in pieces]), 5)}, label="points")
    normal = Node("Normal", {"vector": numbers(np.vstack([piece.normals for piece in pieces]), 3)}, label="normals")
    uvs = np.vstack([piece.uvs for piece in pieces]) * (1, -1) + (0, 1)
    places = Node("TextureCoordinate", {"point": numbers(uvs, 5)})
    tints = [
        piece.paint.color[:3] * (1 if piece.colors is None else piece.colors) + 0 * piece.points for piece in pieces
    ]
    has_colors = any(piece.colors is not None for piece in pieces)
    colors = Node("Color", {"color": numbers(np.vstack(tints).clip(0, 1), 3) if has_colors else ""})
    humanoid.add(coord, to="skinCoord").add(normal, to="skinNormal")

    shapes: dict[tuple[int, bool], tuple[Piece, list[Ints]]] = {}
    for piece, first in sorted(zip(pieces, _firsts(pieces), strict=False), key=lambda pair: pair[0].paint.order):
        shapes.setdefault((id(piece.paint), piece.colors is None), (piece, []))[1].append(piece.corners + first)
    for piece, corners in shapes.values():
        fields = {"solid": str(not piece.paint.is_two_sided).lower(), "index": numbers(np.vstack(corners), 0)}
        mesh = Node("IndexedTriangleSet", fields).add(coord, to="coord").add(normal, to="normal")
        mesh.add(*[places] * bool(piece.paint.textures), to="texCoord")
        mesh.add(*[colors] * (piece.colors is not None), to="color")
        appearance = appearances.of(piece.paint, has_colors=piece.colors is not None)
        humanoid.add(Node("Shape").add(appearance, to="appearance").add(mesh, to="geometry"), to="skin")
    if appearances.spares.links:
        humanoid.add(appearances.spares, to="skin")

    carriers, shares = np.vstack([piece.carriers for piece in pieces]), np.vstack([piece.weights for piece in pieces])
    for node in np.unique(carriers).tolist():
        weights = (shares * (carriers == node)).sum(axis=1).round(_WEIGHT_DECIMALS)
        if len(indices := np.flatnonzero(weights)):
            joints[node].fields["skinCoordIndex"] = numbers(indices, 0)
            joints[node].fields["skinCoordWeight"] = numbers(weights[indices], _WEIGHT_DECIMALS)


def displacer_node(name: str, targets: Sequence[Target], pieces: Sequence[Piece]) -> Node:
    found = [
        (piece.morphs[target][0] + first, piece.morphs[target][1])
        for piece, first in zip(pieces, _firsts(pieces), strict=False)
        for target in targets
        if target in piece.morphs
    ]
    indices, moves_m = (np.concatenate(column) for column in zip(*found, strict=True))
    shows = np.abs(moves_m).max(axis=1) >= _LEAST_MOVE_M
    return part("HAnimDisplacer", name, coordIndex=numbers(indices[shows], 0), displacements=numbers(moves_m[shows], 5))


def _firsts(pieces: Sequence[Piece]) -> list[int]:
    """Where each piece's points start in the skin."""
    return list(accumulate((len(piece.points) for piece in pieces), initial=0))
