"""Whether numbers that come out of a file can be computed with. Faults are ValueErrors, for the reader to report."""

import numpy as np

from humanoid.arrays import Floats
from humanoid.face import EXPRESSIONS
from humanoid.joints import LEGS
from humanoid.motion import Motion
from humanoid.skeleton import Skeleton

MAX_JOINTS = 2000
MAX_DEPTH = 200
LARGEST_NUMBER = 1e12
SHORTEST_STEP_S = 1e-9
_LONGEST_BODY_M, _SHORTEST_LEG_M = 1000.0, 0.001


def has_lengths(skeleton: Skeleton) -> bool:
    """Travel is scaled by the legs' length."""
    if not (np.abs(skeleton.centers_m) < _LONGEST_BODY_M).all():
        return False
    bones_m = [np.diff(list(map(skeleton.center_m, leg)), axis=0) for leg in LEGS if {*leg} <= {*skeleton.names}]
    return not bones_m or bool(np.abs(bones_m).max() > _SHORTEST_LEG_M)


def sound_skeleton(names: list[str], parents: list[int], centers_m: Floats) -> Skeleton:
    depths = {-1: 0}
    for joint, (name, parent) in enumerate(zip(names, parents, strict=True)):
        is_in_tree = type(parent) is int and (0 <= parent < joint if joint else parent == -1)
        if not (is_in_tree and type(name) is str and name.isprintable()):
            raise ValueError("its joints are no skeleton")
        depths[joint] = depths[parent] + 1
    if not 0 < len({*names}) == len(names) <= MAX_JOINTS or max(depths.values()) > MAX_DEPTH:
        raise ValueError(f"its joints are not 1 to {MAX_JOINTS} different ones, nested up to {MAX_DEPTH} deep")
    skeleton = Skeleton(tuple(names), tuple(parents), centers_m.reshape(len(names), 3))
    if not has_lengths(skeleton):
        raise ValueError("its bones have no usable lengths")
    return skeleton


def check_numbers(*arrays: Floats) -> None:
    if not all(array.min() > -LARGEST_NUMBER and array.max() < LARGEST_NUMBER for array in arrays):
        raise ValueError("a number is not finite, or is far too large")


def check_turns(turns: Floats) -> None:
    check_numbers(turns)
    if np.abs(np.einsum("...i,...i", turns, turns) - 1).max() > 0.1:
        raise ValueError("a rotation is no unit quaternion")


def check_motion(motion: Motion) -> None:
    check_numbers(motion.times_s, motion.translations_m)
    check_turns(motion.rotations)
    if motion.expressions is not None:
        check_numbers(motion.expressions.reshape(len(motion), len(EXPRESSIONS)))
    if (np.diff(motion.times_s) < SHORTEST_STEP_S).any():
        raise ValueError("its times do not increase")
