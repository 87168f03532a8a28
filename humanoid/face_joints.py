"""Gaze, eyelids, brows and jaw as turns of H-Anim's face joints, derived from expression weights."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from humanoid import rotations
from humanoid.face import EXPRESSIONS
from humanoid.motion import Motion
from humanoid.pose import Pose
from humanoid.skeleton import Skeleton

_Turns = dict[str, tuple[float, float, float]]  # The rotation vector, in radians, for each expression at full weight.
_Posed = TypeVar("_Posed", Pose, Motion)


def _side(side: str, sign: float) -> dict[str, _Turns]:
    return {
        "eyeball": {
            f"eyeLookUp{side}": (-0.26, 0, 0),
            f"eyeLookDown{side}": (0.3, 0, 0),
            f"eyeLookIn{side}": (0, -0.38 * sign, 0),
            f"eyeLookOut{side}": (0, 0.38 * sign, 0),
        },
        "eyelid": {f"eyeBlink{side}": (0.7, 0, 0), f"eyeWide{side}": (-0.2, 0, 0)},
        "eyebrow": {
            "browInnerUp": (-0.14, 0, -0.2 * sign),
            f"browOuterUp{side}": (-0.11, 0, 0.2 * sign),
            f"browDown{side}": (0.15, 0, 0.2 * sign),
        },
    }


_TURNS: dict[str, _Turns] = {
    "temporomandibular": {"jawOpen": (0.3, 0, 0), "jawLeft": (0, 0.12, 0), "jawRight": (0, -0.12, 0)},
    **{f"l_{part}_joint": turns for part, turns in _side("Left", 1).items()},
    **{f"r_{part}_joint": turns for part, turns in _side("Right", -1).items()},
}
_PER_WEIGHT_RAD = {
    joint: np.array([turns.get(name, (0, 0, 0)) for name in EXPRESSIONS], float) for joint, turns in _TURNS.items()
}
FACE_JOINTS = frozenset(_TURNS)
_EYE_RADIUS_M = 0.026  # That of the eye which the angles above suit.


def shown_by(joints: Iterable[str]) -> set[str]:
    """The expressions that these joints show, and that displacers must therefore leave alone."""
    return {name for joint in joints for name in _TURNS.get(joint, ())}


def with_face_joints(posed: _Posed) -> _Posed:
    """Set whichever face joints the skeleton has, within their limits. Doing it twice changes nothing."""
    skeleton = posed.skeleton
    if posed.expressions is None or FACE_JOINTS.isdisjoint(skeleton.names):
        return posed
    turns = posed.rotations.copy()
    for name in FACE_JOINTS.intersection(skeleton.names):
        joint = skeleton.names.index(name)
        vector_rad = posed.expressions @ _PER_WEIGHT_RAD[name] * _gain(skeleton, name)
        if skeleton.stiffness is not None:
            vector_rad = vector_rad * (1 - skeleton.stiffness[joint])
        if skeleton.limits_rad is not None:
            vector_rad = vector_rad.clip(*skeleton.limits_rad[joint])
        turns[..., joint, :] = rotations.from_vector(vector_rad)
    return replace(posed, rotations=turns)


def _gain(skeleton: Skeleton, joint: str) -> float:
    """A lid that hinges behind its eyeball has a longer lever, and closes in less of a turn."""
    eyeball = joint.replace("eyelid", "eyeball")
    if eyeball not in skeleton.names:
        return 1.0
    behind_m = float(skeleton.center_m(eyeball)[2] - skeleton.center_m(joint)[2])
    return _EYE_RADIUS_M / (_EYE_RADIUS_M + max(behind_m, 0.0))
