"""Takes a character from the pose in which it was modelled to H-Anim's: upright on the floor, with its arms down."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from formats.characters.joints import Joints
from formats.characters.meshes import Piece
from formats.characters.rig import Rig
from formats.motions.rest import corrections, reference_pose
from formats.x3d.figure.rest_pose import height_of, unit_m
from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.joints import ancestors

_FEET = "l_talocrural", "r_talocrural"


class DefaultPose(NamedTuple):
    matrices: Floats  # (nodes, 4, 4): what each node carries goes by these from the file's world to the humanoid's.
    modelled: dict[int, Floats]  # For each joint, the rotation that undoes it.
    unit_m: float


def default_pose(rig: Rig, joints: Joints, pieces: Sequence[Piece]) -> DefaultPose:
    """`pieces` are in the file's world."""
    places = {name: rig.place(node) for name, node in joints.standard.items()}
    turns, scale = _turns(places), unit_m(height_of(places))
    by_node = {joints.standard[name]: turn for name, turn in turns.items()}
    matrices, modelled = np.tile(np.eye(4), (len(rig.worlds), 1, 1)), {}
    for node in joints.in_order():
        parent, place = joints.parents[node], rig.place(node)
        turn = by_node.setdefault(node, by_node.get(parent, rotations.identity()))
        matrices[node, :3, :3] = linear = rotations.rotate(turn, np.eye(3)) * scale  # Its rows invert the turn.
        center = matrices[parent, :3] @ np.append(place, 1) if parent >= 0 else np.zeros(3)
        matrices[node, :3, 3] = center - linear @ place
        modelled[node] = rotations.multiply(rotations.inverse(by_node.get(parent, turn)), turn)
    matrices[:, 1, 3] -= _sole_m(joints, pieces, matrices)
    return DefaultPose(matrices, modelled, scale)


def _turns(places: dict[str, Floats]) -> dict[str, Floats]:
    """For each standard joint, the turn from the default pose to the file's world."""
    _, body = reference_pose({name: place[None] for name, place in places.items()})
    starts = {name: next(above for above in ancestors(name) if above in places) for name in list(places)[1:]}
    knuckles = [(f"{name[:2]}radiocarpal", name) for name in places if "metacarpophalangeal" in name]
    pairs = [*((start, end) for end, start in starts.items()), *knuckles]
    bones = {(start, end): places[end] - places[start] for start, end in pairs if start in places}
    turns = corrections(bones, list(places), body)
    # Feet are modelled flat on the floor, however the legs lean.
    return turns | {name: body for name in places if not {name, *ancestors(name)}.isdisjoint(_FEET)}


def _sole_m(joints: Joints, pieces: Sequence[Piece], matrices: Floats) -> float:
    """A tail or a gown may hang lower than the feet."""
    ankles = {joints.standard.get(name) for name in _FEET}
    feet = [node for node in joints.parents if not ankles.isdisjoint([node, *joints.above(node)])]
    carriers = np.concatenate([piece.carriers[:, 0] for piece in pieces])
    points = np.vstack([piece.points for piece in pieces])
    heights_m = (matrices[carriers, 1, :3] * points).sum(axis=1) + matrices[carriers, 1, 3]
    is_foot = np.isin(carriers, feet)
    return float((heights_m[is_foot] if is_foot.any() else heights_m).min())
