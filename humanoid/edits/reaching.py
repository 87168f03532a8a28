"""Reads and sets the places of a motion's joints in the world, for all frames at once."""

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.joints import LEGS, Limb
from humanoid.motion import Motion
from humanoid.two_bones import hinge_bend

_MAX_BEND_RAD = 2.65


def index_of(motion: Motion, joint: str) -> int:
    if joint not in motion.skeleton.names:
        raise HanimLiveError(f"The motion has no joint '{joint}'. Use an H-Anim 2 name, such as l_elbow.")
    return motion.skeleton.names.index(joint)


def has_legs(motion: Motion) -> bool:
    return all(joint in motion.skeleton.names for leg in LEGS for joint in leg)


def placed(motion: Motion, joint: int) -> tuple[Floats, Floats]:
    """One joint's (frames, 3) positions and (frames, 4) rotations in the world."""
    positions_m, turns = motion.skeleton.place(motion.translations_m, motion.rotations, [joint])
    return positions_m[:, 0], turns[:, 0]


def set_world_turn(motion: Motion, joint: int, turn: Floats) -> None:
    parent_turn = placed(motion, motion.skeleton.parents[joint])[1]
    motion.rotations[:, joint] = rotations.multiply(rotations.inverse(parent_turn), turn)


def reach(motion: Motion, limb: Limb, targets_m: Floats) -> None:
    """Bend the knee or elbow about its own hinge and swing the limb, in place, as near to the targets as it gets.

    A foot keeps its slope. A hand keeps its angle to the forearm.
    """
    base, hinge, end = (index_of(motion, joint) for joint in limb)
    (base_m, base_turn), (hinge_m, hinge_turn), (end_m, end_turn) = (placed(motion, j) for j in (base, hinge, end))
    upper, lower, wanted = hinge_m - base_m, end_m - hinge_m, targets_m - base_m
    own_axis = rotations.rotate(base_turn, np.array([1.0 if limb in LEGS else -1.0, 0.0, 0.0]))
    bend = rotations.from_vector(np.transpose(hinge_bend(upper.T, lower.T, wanted.T, own_axis.T, _MAX_BEND_RAD)))
    swing = rotations.between(upper + rotations.rotate(bend, lower), wanted)
    set_world_turn(motion, base, rotations.multiply(swing, base_turn))
    set_world_turn(motion, hinge, rotations.multiply(swing, rotations.multiply(bend, hinge_turn)))
    if limb in LEGS:
        set_world_turn(motion, end, end_turn)
