"""Takes the hands or the face out of what has them already."""

from dataclasses import replace

from humanoid.face_joints import FACE_JOINTS
from humanoid.joints import JOINTS, ancestors
from humanoid.motion import Motion
from humanoid.observation import Observation

FINGER_JOINTS = frozenset(name for name in JOINTS if any(above.endswith("radiocarpal") for above in ancestors(name)))


def observation_without(observation: Observation, *, hands: bool, face: bool) -> Observation:
    """A part that is True is left out."""
    if hands:
        observation = replace(observation, hands=(None, None))
    return replace(observation, face=None) if face else observation


def motion_without(motion: Motion, *, hands: bool, face: bool) -> Motion:
    """A part that is True is left out, and its joints rest."""
    left_out = (FINGER_JOINTS if hands else frozenset()) | (FACE_JOINTS if face else frozenset())
    if not left_out:
        return motion
    turns = motion.rotations.copy()
    turns[:, [name in left_out for name in motion.skeleton.names]] = 0.0, 0.0, 0.0, 1.0
    return replace(motion, rotations=turns, expressions=None if face else motion.expressions)
