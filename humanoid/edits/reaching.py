"""Inverse kinematics of an arm or a leg, for all frames at once."""

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion

Limb = tuple[str, str, str]

LEGS: list[Limb] = [(f"{side}_hip", f"{side}_knee", f"{side}_talocrural") for side in "lr"]
ARMS: list[Limb] = [(f"{side}_shoulder", f"{side}_elbow", f"{side}_radiocarpal") for side in "lr"]
_MAX_BEND_RAD = 2.65
_TINY = 1e-12


def index_of(motion: Motion, joint: str) -> int:
    if joint not in motion.skeleton.names:
        raise HanimLiveError(f"The motion has no joint '{joint}'. Use an H-Anim 2 name, such as l_elbow.")
    return motion.skeleton.names.index(joint)


def has_legs(motion: Motion) -> bool:
    return all(joint in motion.skeleton.names for leg in LEGS for joint in leg)


def placed(motion: Motion, joint: int) -> tuple[Floats, Floats]:
    """One joint's (frames, 3) positions and (frames, 4) rotations in the world."""
    centers_m, parent = motion.skeleton.centers_m, motion.skeleton.parents[joint]
    if parent < 0:
        return centers_m[joint] + motion.translations_m, motion.rotations[:, joint]
    position_m, turn = placed(motion, parent)
    return position_m + rotations.rotate(turn, centers_m[joint] - centers_m[parent]), rotations.multiply(
        turn, motion.rotations[:, joint]
    )


def set_world_turn(motion: Motion, joint: int, turn: Floats) -> None:
    parent_turn = placed(motion, motion.skeleton.parents[joint])[1]
    motion.rotations[:, joint] = rotations.multiply(rotations.inverse(parent_turn), turn)


def _dot(a: Floats, b: Floats) -> Floats:
    product: Floats = (a * b).sum(axis=-1)
    return product


def reach(motion: Motion, limb: Limb, targets_m: Floats) -> None:
    """Bend the knee or elbow about its own hinge and swing the limb, in place, as near to the targets as it gets.

    A foot keeps its slope. A hand keeps its angle to the forearm.
    """
    base, hinge, end = (index_of(motion, joint) for joint in limb)
    (base_m, base_turn), (hinge_m, hinge_turn), (end_m, end_turn) = (placed(motion, j) for j in (base, hinge, end))
    upper, lower, wanted = hinge_m - base_m, end_m - hinge_m, targets_m - base_m
    own_axis = rotations.rotate(base_turn, np.array([1.0 if limb in LEGS else -1.0, 0.0, 0.0]))
    axis = rotations.unit(
        np.cross(upper, lower) + 0.1 * _dot(upper, upper)[:, None] * own_axis
    )  # A straight limb shows none.
    cosine = (_dot(wanted, wanted) - _dot(upper, upper) - _dot(lower, lower)) / (
        2 * np.sqrt(_dot(upper, upper) * _dot(lower, lower)) + _TINY
    )
    bent_rad = np.arctan2(_dot(np.cross(upper, lower), axis), _dot(upper, lower))
    bend = rotations.about(
        axis, np.minimum(np.arccos(cosine.clip(-1, 1)), np.maximum(bent_rad, _MAX_BEND_RAD)) - bent_rad
    )
    swing = rotations.between(upper + rotations.rotate(bend, lower), wanted)
    set_world_turn(motion, base, rotations.multiply(swing, base_turn))
    set_world_turn(motion, hinge, rotations.multiply(swing, rotations.multiply(bend, hinge_turn)))
    if limb in LEGS:
        set_world_turn(motion, end, end_turn)
