"""A sender's bones as poses of an H-Anim skeleton that stands on our floor."""

import math

import numpy as np

from capture.network.bones import Bones, SentBone
from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.contacts import NO_CONTACTS, SOLES, in_contact, touching_points_m
from humanoid.joints import JOINTS, LEGS, STANDARD_HEIGHT_M, ancestors
from humanoid.pose import Pose
from humanoid.skeleton import Skeleton, standard_skeleton
from humanoid.vrm import TPose

FLOOR_SLACK_M = 0.01  # Soles this near the floor are left where the sender put them.
LONGEST_JUMP_S = 1.0  # Feet that stay off the floor for longer show that the floor is wrong.
SETTLING_M_S = 0.2
_PLANTED_HEIGHT_M = 0.04
_LEG_BONE_M = 0.05, 2.0  # How far a knee or ankle lies below its parent, if a sender means its positions at all.
_REFIT_M = 0.005

_STANDARD = standard_skeleton()
_INDEX = {name: index for index, name in enumerate(_STANDARD.names)}
# Each leg joint from the one above: (sides, hip knee ankle, 3).
_STANDARD_LEGS_M = np.diff([[JOINTS[name].center_m for name in ("humanoid_root", *leg)] for leg in LEGS], axis=1)


class Poser:
    """For one sender's frames, in order.

    The skeleton has the sender's own legs, so that feet which stand still there stand still here. The rest is ours,
    scaled to suit. A joint that the sender leaves out keeps H-Anim's default pose, so unsent arms hang.
    """

    def __init__(self) -> None:
        self._t_pose = TPose(_STANDARD)
        self._legs_m, self._skeleton = _STANDARD_LEGS_M, _STANDARD
        self._floor_m, self._time_s, self._grounded_s = 0.0, -math.inf, -math.inf
        self._points_m: Floats | None = None

    def pose(self, frame: Bones) -> Pose:
        legs_m = _legs_in(frame.by_joint)
        if np.abs(legs_m - self._legs_m).max() > _REFIT_M:
            self._legs_m, self._skeleton, self._points_m = legs_m, _skeleton_with(legs_m), None
        sent, turns = [_INDEX[name] for name in frame.by_joint], rotations.identity(len(_INDEX))
        turns[sent] = [bone.turn for bone in frame.by_joint.values()]
        turns[sent] = self._t_pose.to_default(turns)[sent]
        root = frame.by_joint["humanoid_root"]
        between_hips_m = root.shift_m + rotations.rotate(root.turn, self._legs_m[:, 0].mean(axis=0))
        travel_m = between_hips_m - self._skeleton.centers_m[0]
        pose = Pose(frame.time_s, self._skeleton, travel_m, turns, NO_CONTACTS, frame.is_tracked, frame.expressions)
        self._stand(pose, has_height=bool(root.shift_m[1]))
        return pose

    def _stand(self, pose: Pose, *, has_height: bool) -> None:
        """Senders' soles and floors differ from ours, and some give no height at all."""
        points_m, step_s = (
            touching_points_m(pose.skeleton, pose.translation_m, pose.rotations),
            pose.time_s - self._time_s,
        )
        lowest_m = float(points_m[SOLES, :, 1].min())
        if not has_height:
            self._floor_m = lowest_m
        elif self._points_m is None or step_s > LONGEST_JUMP_S:
            self._floor_m = lowest_m if abs(lowest_m) > FLOOR_SLACK_M else 0.0
        self._floor_m = min(self._floor_m, lowest_m + FLOOR_SLACK_M)
        if (excess_m := lowest_m - self._floor_m - FLOOR_SLACK_M) <= 0:
            self._grounded_s = pose.time_s
        elif pose.time_s > self._grounded_s + LONGEST_JUMP_S:
            self._floor_m += min(excess_m, SETTLING_M_S * step_s)
        moves_m = points_m - (points_m if self._points_m is None else self._points_m)
        pose.contacts = tuple(in_contact(points_m, moves_m, step_s, self._floor_m + _PLANTED_HEIGHT_M).tolist())
        pose.translation_m[1] -= self._floor_m
        self._points_m, self._time_s = points_m, pose.time_s


def _legs_in(bones: dict[str, SentBone]) -> Floats:
    """Many senders leave positions at zero, and face trackers send no legs."""
    if not all(name in bones for leg in LEGS for name in leg):
        return _STANDARD_LEGS_M
    legs_m = np.array([[bones[name].shift_m for name in leg] for leg in LEGS])
    is_meant = (-legs_m[:, 1:, 1] > _LEG_BONE_M[0]).all() and np.abs(legs_m).max() < _LEG_BONE_M[1]
    return legs_m if is_meant and legs_m[0, 0, 0] > legs_m[1, 0, 0] else _STANDARD_LEGS_M


def _skeleton_with(legs_m: Floats) -> Skeleton:
    scale = float(legs_m[:, 1:, 1].sum() / _STANDARD_LEGS_M[:, 1:, 1].sum())
    centers_m = standard_skeleton(height_m=STANDARD_HEIGHT_M * scale).centers_m
    joints_m = centers_m[0] - legs_m[:, 0].mean(axis=0) + legs_m.cumsum(axis=1)
    for leg, places_m in zip(LEGS, joints_m, strict=True):
        foot = [index for name, index in _INDEX.items() if leg[-1] in ancestors(name)]
        centers_m[foot] += places_m[-1] - centers_m[_INDEX[leg[-1]]]
        centers_m[[_INDEX[name] for name in leg]] = places_m
    return Skeleton(_STANDARD.names, _STANDARD.parents, centers_m)
