"""The same motion on a skeleton that other tools expect: at rest in a T-pose, or with Mixamo's joints."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.joints import ARMS, SIDES
from humanoid.motion import Motion
from humanoid.skeleton import Skeleton

_TRUNK = {
    "humanoid_root": "Hips",
    "vl5": "Spine",
    "vl1": "Spine1",
    "vt10": "Spine2",
    "vc4": "Neck",
    "skullbase": "Head",
}
_FINGER = "metacarpophalangeal", "carpal_proximal_interphalangeal", "carpal_distal_interphalangeal"
_SIDE = {
    **{"sternoclavicular": "Shoulder", "shoulder": "Arm", "elbow": "ForeArm", "radiocarpal": "Hand"},
    **{"hip": "UpLeg", "knee": "Leg", "talocrural": "Foot", "metatarsophalangeal_2": "ToeBase"},
    **{
        "carpometacarpal_1": "HandThumb1",
        "metacarpophalangeal_1": "HandThumb2",
        "carpal_interphalangeal_1": "HandThumb3",
    },
    **{
        f"{joint}_{number}": f"Hand{finger}{bone}"
        for number, finger in enumerate(("Index", "Middle", "Ring", "Pinky"), 2)
        for bone, joint in enumerate(_FINGER, 1)
    },
}
MIXAMO_NAMES = _TRUNK | {
    f"{s}_{joint}": side + name for s, side in (("l", "Left"), ("r", "Right")) for joint, name in _SIDE.items()
}


def in_t_pose(motion: Motion) -> Motion:
    """Zero rotations then hold the arms straight out to the sides, palms down. No joint moves differently."""
    return resting_in(motion, t_pose_turns(motion.skeleton))


def t_pose_turns(skeleton: Skeleton) -> Floats:
    """The (joints, 4) rotations that raise the arms."""
    names = skeleton.names
    raised = rotations.identity(len(names))
    for arm, sign in zip(ARMS, SIDES.values(), strict=True):
        for start, end in pairwise(arm):
            if start in names and end in names:
                joint, bone = names.index(start), skeleton.center_m(end) - skeleton.center_m(start)
                outer = skeleton.place(np.zeros(3), raised, [joint])[1][0]
                raised[joint] = rotations.between(
                    bone, rotations.rotate(rotations.inverse(outer), np.array([sign, 0, 0]))
                )
    return raised


def resting_in(motion: Motion, pose: Floats) -> Motion:
    """Zero rotations then give the pose of these (joints, 4) rotations, which must not turn the root."""
    skeleton, names = motion.skeleton, motion.skeleton.names
    centers_m, rest = skeleton.place(np.zeros(3), pose)
    turns = motion.rotations.copy()
    for joint, parent in enumerate(skeleton.parents[1:], 1):
        turns[:, joint] = rotations.multiply(
            rotations.multiply(rest[parent], turns[:, joint]), rotations.inverse(rest[joint])
        )
    return replace(motion, skeleton=Skeleton(names, skeleton.parents, centers_m), rotations=turns)


def with_mixamo_names(motion: Motion) -> Motion:
    """Only the joints that Mixamo has. The turn of one that it lacks is added to the next."""
    skeleton = motion.skeleton
    kept = [joint for joint, name in enumerate(skeleton.names) if name in MIXAMO_NAMES or joint == 0]
    turns, parents = motion.rotations[:, kept], []
    for at, joint in enumerate(kept):
        parent = skeleton.parents[joint]
        while parent >= 0 and parent not in kept:
            turns[:, at], parent = (
                rotations.multiply(motion.rotations[:, parent], turns[:, at]),
                skeleton.parents[parent],
            )
        parents.append(kept.index(parent) if parent >= 0 else -1)
    names = tuple(f"mixamorig:{MIXAMO_NAMES.get(skeleton.names[joint], 'Root')}" for joint in kept)
    return replace(motion, skeleton=Skeleton(names, tuple(parents), skeleton.centers_m[kept]), rotations=turns)
