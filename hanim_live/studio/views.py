"""A motion in the forms that the studio page draws. No I/O."""

import hashlib
from functools import cached_property

import msgspec
import numpy as np

from formats.x3d.figure.face import displacers_of
from formats.x3d.mannequin import mannequin_node
from formats.x3d.scene.writer import document
from humanoid import rotations
from humanoid.contacts import as_bits
from humanoid.displacers import Displacers
from humanoid.edits.frames import UP, heading_rad, marks_of
from humanoid.face_joints import with_face_joints
from humanoid.followers import with_followers
from humanoid.joints import ARMS, BALL, LEGS
from humanoid.motion import Motion
from humanoid.skeleton import Skeleton
from stream.figures import ServedFigure
from stream.protocol import hello_message

_LIMBS = [
    ["humanoid_root", "vt10", "vt1", "skullbase"],
    *(["vt1", *arm] for arm in ARMS),
    *(["humanoid_root", *leg, leg[0][:2] + BALL] for leg in LEGS),
]
_THUMBNAIL_TURN_RAD = 0.6  # Between front and side, which shows both a stride and spread arms.


class TakeSummary(msgspec.Struct):
    duration_s: float
    lines_m: list[list[list[float]]]  # The middle pose, flat: the spine, left and right arm, left and right leg.


def summary_of(motion: Motion) -> TakeSummary:
    pose, names = motion.pose(len(motion) // 2), motion.skeleton.names
    places_m = pose.joint_positions_m()
    turn = rotations.about(UP, _THUMBNAIL_TURN_RAD - heading_rad(pose.rotations[0]))
    flat_m = rotations.rotate(turn, places_m - places_m[0])[:, :2].round(3).tolist()
    lines_m = [[flat_m[names.index(joint)] for joint in limb if joint in names] for limb in _LIMBS]
    return TakeSummary(float(np.ptp(motion.times_s)), lines_m)


class ShownFigure:
    """What shows a take: the user's figure, or else our mannequin with the take's own proportions."""

    def __init__(self, skeleton: Skeleton, figure: ServedFigure | None) -> None:
        self._skeleton, self._figure = skeleton, figure

    def suits(self, skeleton: Skeleton, figure: ServedFigure | None) -> bool:
        own = self._skeleton
        return (
            figure is self._figure
            and skeleton.names == own.names
            and bool(np.allclose(skeleton.centers_m, own.centers_m))
        )

    @cached_property
    def description(self) -> dict[str, object]:
        """A viewer's greeting, the figure's X3D, the take's joints, and the figure's size over the performer's."""
        if figure := self._figure:
            from retarget.transfer.matching import leg_length_m

            skeleton, x3d, displacers = figure.skeleton, figure.x3d, figure.displacers
            scale = leg_length_m(skeleton) / leg_length_m(self._skeleton)
        else:
            skeleton, scale = self._skeleton, 1.0
            x3d, displacers = _mannequin(skeleton)
        about = {"id": hashlib.sha256(x3d).hexdigest()[:16], "built_in": figure is None}
        hello = msgspec.Raw(hello_message(skeleton, (), displacers, about))
        return {"hello": hello, "x3d": x3d.decode(), "joints": self._skeleton.names, "scale": float(scale)}

    def frames(self, motion: Motion) -> tuple[dict[str, object], bytes]:
        """Turns as 16-bit numbers are within 0.004 degrees, and halve what a long take has to send."""
        if self._figure:
            from retarget.transfer import Transfer

            motion = with_followers(Transfer(self._figure.skeleton).apply(motion), self._figure.followers)
        motion = with_face_joints(motion)
        turns = motion.rotations.astype(np.float32)
        turns *= 32767
        flags = as_bits(np.column_stack([motion.measured, motion.contacts, marks_of(motion)]))
        parts = [motion.translations_m.astype("<f4"), np.rint(turns, out=turns).astype("<i2"), flags.astype("<u2")]
        if motion.expressions is not None:
            parts.append(np.rint(motion.expressions.clip(0, 1) * 255).astype(np.uint8))
        fields = {"frames": len(motion), "joints": turns.shape[1], "duration_s": float(np.ptp(motion.times_s))}
        return fields, b"".join(part.tobytes() for part in parts)


def _mannequin(skeleton: Skeleton) -> tuple[bytes, Displacers]:
    humanoid = mannequin_node(skeleton)
    return document(humanoid), displacers_of(humanoid)
