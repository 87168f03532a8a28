"""Finds the bones that follow other joints: by a VRM's constraints, or else by their names and their places."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from formats.characters.joints import Joints
from formats.characters.meshes import Piece
from formats.characters.rig import Rig
from formats.gltf.document import Json, extension
from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.joints import LIMB_BONES

_TWIST_WORDS = re.compile(r"(?i)twist|(?<![a-z])roll|(?-i:Roll)")


class Following(NamedTuple):
    node: int
    leader: int
    share: float
    axis: Floats  # In the file's world. Zero follows the whole turn.


def constraints(rig: Rig) -> dict[int, tuple[str, Json]]:
    """The kind and the fields of each node's VRM constraint."""
    listed = {node: extension(rig.nodes[node], "VRMC_node_constraint").get("constraint", {}) for node in rig.parents}
    kinds = "roll", "aim", "rotation"
    return {node: (kind, own[kind]) for node, own in listed.items() for kind in kinds if kind in own}


def find_followers(rig: Rig, joints: Joints, pieces: Sequence[Piece]) -> list[Following]:
    """It may hang a follower from another parent, so that no standard joint turns with it."""
    found = list(_constrained(rig, joints))
    taken = {*joints.standard.values(), *(each.node for each in found)}
    for start_name, end_name in LIMB_BONES.items():
        if start_name not in joints.standard or end_name not in joints.standard:
            continue
        start, end = joints.standard[start_name], joints.standard[end_name]
        bone = rig.place(end) - rig.place(start)
        between = joints.above(end)[: joints.above(end).index(start)]
        named = (node for node in joints.parents if _TWIST_WORDS.search(rig.names[node]))
        beside = [node for node in named if next((j for j in joints.above(node) if j in taken), None) == start]
        for node in dict.fromkeys(node for node in (*between, *beside) if node not in taken and bone.any()):
            joints.parents[node] = joints.parents[end] = start
            along = float(np.clip((_middle(rig, node, pieces) - rig.place(start)) @ bone / (bone @ bone), 0, 1))
            if not start_name.endswith("knee"):  # The limb's own twist grows along it,
                found.append(Following(node, start, along - 1, bone))
            if end_name not in LIMB_BONES:  # and so does that of the hand or the foot.
                found.append(Following(node, end, along, bone))
    return found


def _constrained(rig: Rig, joints: Joints) -> Iterator[Following]:
    members = {*joints.standard.values()}
    for node, (kind, fields) in constraints(rig).items():
        leader, share = fields["source"], float(np.clip(fields.get("weight", 1), 0, 1))
        if any(node == own or node in joints.above(own) for own in (*members, leader)):
            continue
        if kind == "rotation":
            yield Following(node, leader, share, np.zeros(3))
        elif kind == "roll":
            yield Following(node, leader, share, rig.worlds[node, :3, "XYZ".index(fields["rollAxis"])])
        elif (limb := joints.parents[leader]) >= 0:  # To aim at a bone's end is to go with the bone, less its twist.
            joints.parents[node] = limb
            yield Following(node, limb, -1.0, rotations.unit(rig.place(leader) - rig.place(limb)))


def _middle(rig: Rig, node: int, pieces: Sequence[Piece]) -> Floats:
    """Of the skin that a bone carries."""
    weights = np.concatenate([(piece.weights * (piece.carriers == node)).sum(axis=1) for piece in pieces])
    return weights @ np.vstack([piece.points for piece in pieces]) / weights.sum() if weights.any() else rig.place(node)
