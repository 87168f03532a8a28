"""What VMC in and out share: Unity's bone names and axes, the T-pose that bones turn from, and VRM's blend shapes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.face import EXPRESSIONS
from humanoid.face_joints import with_face_joints
from humanoid.motion import Motion
from humanoid.other_rigs import MIXAMO_NAMES, resting_in, t_pose_turns, with_mixamo_names
from humanoid.pose import Pose
from humanoid.skeleton import Skeleton

# A VRM figure faces +Z under +Y as ours does, but Unity is left-handed, so its left is at -X. Each is its own inverse.
UNITY_POSITION = np.array([-1.0, 1.0, 1.0])
UNITY_TURN = np.array([1.0, -1.0, -1.0, 1.0])

# Unity's humanoid has Mixamo's joints under other names.
_UNITY_WORDS = {
    **{"Spine1": "Chest", "Spine2": "UpperChest", "Arm": "UpperArm", "ForeArm": "LowerArm"},
    **{"UpLeg": "UpperLeg", "Leg": "LowerLeg", "ToeBase": "Toes"},
    **{
        f"Hand{finger}{number}": finger.replace("Pinky", "Little") + bone
        for finger in ("Thumb", "Index", "Middle", "Ring", "Pinky")
        for number, bone in enumerate(("Proximal", "Intermediate", "Distal"), 1)
    },
}


def _unity_name(mixamo: str) -> str:
    word = mixamo.removeprefix("Left").removeprefix("Right")
    return mixamo.removesuffix(word) + _UNITY_WORDS.get(word, word)


EYES = "l_eyeball_joint", "r_eyeball_joint"
BONES = {joint: _unity_name(name) for joint, name in MIXAMO_NAMES.items()} | {EYES[0]: "LeftEye", EYES[1]: "RightEye"}


def on_bones(motion: Motion, t_pose: Floats) -> Motion:
    """Only the joints that are VRM's bones, but for the eyes, turning from the pose of these (joints, 4) rotations."""
    folded, names = with_mixamo_names(resting_in(motion, t_pose)), motion.skeleton.names
    kept = ("humanoid_root", *(name for name in names[1:] if name in MIXAMO_NAMES))
    return replace(folded, skeleton=replace(folded.skeleton, names=kept))


class TPose:
    """Restates a skeleton's (joints, 4) rotations as turns from a T-pose in which every bone has the world's axes."""

    def __init__(self, skeleton: Skeleton, raising: Floats | None = None) -> None:
        """`raising` are the rotations that give a character's own T-pose."""
        raising = t_pose_turns(skeleton) if raising is None else raising
        self._lowered = rotations.inverse(skeleton.place(np.zeros(3), raising)[1])
        self._parents = np.maximum(skeleton.parents, 0)
        self._raised, self._parent_lowered = rotations.inverse(self._lowered), self._lowered[self._parents]
        self._parent_raised = self._raised[self._parents]

    def from_default(self, turns: Floats) -> Floats:
        return rotations.multiply(rotations.multiply(self._parent_raised, turns), self._lowered)

    def to_default(self, turns: Floats) -> Floats:
        return rotations.multiply(rotations.multiply(self._parent_lowered, turns), self._raised)

    def centers_m(self, default_m: Floats) -> Floats:
        """Where (joints, 3) centres of the default pose are in the T-pose."""
        centers_m, bones_m = (
            default_m.copy(),
            rotations.rotate(self._parent_raised, default_m - default_m[self._parents]),
        )
        for joint, parent in enumerate(self._parents[1:], 1):
            centers_m[joint] = centers_m[parent] + bones_m[joint]
        return centers_m


def _mix(**gains: float) -> Floats:
    """A name without a side stands for both."""
    return np.array(
        [gains.get(name, gains.get(name.removesuffix("Left").removesuffix("Right"), 0)) for name in EXPRESSIONS]
    )


# VRM 0's presets. What has a gain of 1 is the preset's mark, by which it is told when sending.
_PRESETS = {
    "A": _mix(jawOpen=1),
    "I": _mix(mouthStretch=1, jawOpen=0.15),
    "U": _mix(mouthPucker=1, jawOpen=0.15),
    "E": _mix(mouthLowerDown=1, mouthStretch=0.5, jawOpen=0.35),
    "O": _mix(mouthFunnel=1, jawOpen=0.5),
    "Blink_L": _mix(eyeBlinkLeft=1),
    "Blink_R": _mix(eyeBlinkRight=1),
    "Fun": _mix(mouthSmile=1),
    "Angry": _mix(browDown=1, noseSneer=0.4),
    "Sorrow": _mix(mouthFrown=1, browInnerUp=0.8),
    "LookUp": _mix(eyeLookUp=1),
    "LookDown": _mix(eyeLookDown=1),
    "LookLeft": _mix(eyeLookOutLeft=1, eyeLookInRight=1),
    "LookRight": _mix(eyeLookInLeft=1, eyeLookOutRight=1),
}
# Sent beside the others, these would shut an avatar's eyes or raise its brows twice over.
_ONLY_READ = {
    "Blink": _mix(eyeBlink=1),
    "Joy": _mix(mouthSmile=1, cheekSquint=0.7, eyeSquint=0.6),
    "Surprised": _mix(eyeWide=1, browInnerUp=0.8, browOuterUp=0.8, jawOpen=0.4),
}
_VRM_1_NAMES = {
    **{"aa": "A", "ih": "I", "ou": "U", "ee": "E", "oh": "O", "blinkleft": "Blink_L", "blinkright": "Blink_R"},
    **{"happy": "Joy", "sad": "Sorrow", "relaxed": "Fun"},
}
_MIXES = {name.lower(): mix for name, mix in (_PRESETS | _ONLY_READ).items()}
_MIXES |= {new: _MIXES[old.lower()] for new, old in _VRM_1_NAMES.items()}
_MARKS = np.array([(mix == 1) / (mix == 1).sum() for mix in _PRESETS.values()])
_ARKIT_NAMES = [name.lower() for name in EXPRESSIONS]
BLEND_SHAPES = frozenset({*_MIXES, *_ARKIT_NAMES})  # In lower case.


def perfect_sync_shapes(expressions: Floats) -> dict[str, float]:
    """ARKit's names with a capital, as VRM avatars spell them."""
    return {name[0].upper() + name[1:]: weight for name, weight in zip(EXPRESSIONS, expressions.tolist(), strict=True)}


def preset_shapes(expressions: Floats) -> dict[str, float]:
    return dict(zip(_PRESETS, (_MARKS @ expressions).tolist(), strict=True))


def eye_turns(expressions: Floats) -> Floats:
    """The left and the right eye's, (..., 2, 4), from (..., 52) expressions."""
    eyes = Skeleton(EYES, (-1, -1), np.zeros((2, 3)))
    still = rotations.identity(*expressions.shape[:-1], 2)
    return with_face_joints(Pose(0.0, eyes, np.zeros(3), still, expressions=expressions)).rotations


_GAZE_RAD = np.array([rotations.as_vector(eye_turns(alone)).ravel() for alone in np.eye(len(EXPRESSIONS))])
_IS_GAZE = _GAZE_RAD.any(axis=1)


def expressions_of(shapes: Mapping[str, float], eyes: Floats) -> Floats:
    """From blend shapes by lower-case name, and (2, 4) eye bones.

    Senders list every shape of their avatar, driven or not. So presets count only while ARKit's shapes are all at
    rest, and eye bones only while no shape gives a gaze.
    """
    weights = np.array([shapes.get(name, 0.0) for name in _ARKIT_NAMES]).clip(0, 1)
    if not weights.any():
        weights = sum((_MIXES[name] * max(value, 0) for name, value in shapes.items() if name in _MIXES), weights)
    if not weights[_IS_GAZE].any():
        gaze_rad = _GAZE_RAD[_IS_GAZE]
        weights[_IS_GAZE] = gaze_rad @ rotations.as_vector(eyes).ravel() / (gaze_rad**2).sum(axis=1)
    return weights.clip(0, 1)
