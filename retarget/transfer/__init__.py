"""Move a pose onto a figure with other proportions, joints or default pose.

Bones keep their directions in the world. Travel and footprints are scaled by leg length, so a ball that is still in
the source is still on the figure, and the legs bend to reach it.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from humanoid.arrays import Floats
from humanoid.face_joints import with_face_joints
from humanoid.motion import Motion
from humanoid.pose import Pose
from humanoid.skeleton import Skeleton
from retarget.compiled import entry, kernel
from retarget.transfer.matching import (
    HIP,
    Bone,
    Limbs,
    bones_of,
    leg_length_m,
    limbs_of,
    matched_bones,
)
from retarget.transfer.reaching import STANDARD_LEG_M, floor_under_m, keep_footprints, keep_touches, lower_foot_m
from retarget.transfer.resting import Scaling, body_shift, is_low, keep_rests
from retarget.vectors import (
    IDENTITY,
    Quat,
    Vec,
    blend,
    clamp,
    compose,
    from_rotation_vector,
    inverse,
    put,
    put_turn,
    rotate,
    rotation_vector,
    store_turn,
    turn_value,
)


@kernel
def _place(bones: list[Bone], root: Vec) -> None:
    put(bones[0].position, root)
    for index in range(1, len(bones)):
        bone, parent = bones[index], bones[bones[index].parent]
        put(bone.position, parent.position + rotate(parent.turn, bone.center - parent.center))


@kernel
def _on_the_floor(
    source: list[Bone],
    figure: list[Bone],
    theirs: Limbs,
    ours: Limbs,
    leg_m: float,
    scale: float,
    origin: Vec,
    root: Vec,
) -> Vec:
    """The root's place for floor work, whose limbs it also turns."""
    ahead_m = figure[ours.legs[0, HIP]].center.z - source[theirs.legs[0, HIP]].center.z * scale
    floor_m = floor_under_m(lower_foot_m(source, theirs, leg_m, scale), leg_m)
    scaling = Scaling(origin + Vec(0.0, 0.0, ahead_m), scale, floor_m, leg_m)
    if not is_low(source, theirs, scaling):
        return root
    _place(figure, root)
    shift = body_shift(source, figure, theirs, ours, scaling)
    _place(figure, root + shift)
    keep_rests(source, figure, theirs, ours, scaling, shift)
    return root + shift


@entry
def transfer_frames(
    source: list[Bone],
    figure: list[Bone],
    theirs: list[Limbs],
    ours: list[Limbs],
    leg_m: float,
    scale: float,
    origin_m: Floats,
    translations_m: Floats,
    turns: Floats,
    out_translations_m: Floats,
    out_turns: Floats,
) -> None:
    """Fill (frames, 3) travel and (frames, joints, 4) rotations of the figure from those of the source."""
    origin = Vec(origin_m[0], 0.0, origin_m[2])
    for frame in range(len(turns)):
        for index, bone in enumerate(source):
            local = Quat(turns[frame, index, 0], turns[frame, index, 1], turns[frame, index, 2], turns[frame, index, 3])
            put_turn(bone.turn, compose(turn_value(source[bone.parent].turn), local) if index else local)
        travel = Vec(translations_m[frame, 0], translations_m[frame, 1], translations_m[frame, 2])
        _place(source, source[0].center + travel)
        for bone in figure:
            if bone.first >= 0:
                turn = turn_value(source[bone.first].turn)
                if bone.share > 0:
                    turn = blend(turn, turn_value(source[bone.second].turn), bone.share)
                put_turn(bone.turn, compose(turn, turn_value(bone.correction)))
            else:
                put_turn(bone.turn, turn_value(figure[bone.parent].turn))
        root = figure[0].center + origin + travel * scale
        _place(figure, root)
        if theirs[0].has_arms and ours[0].has_arms:
            keep_touches(source, figure, theirs[0], ours[0], scale, leg_m / scale / STANDARD_LEG_M)
        if theirs[0].has_legs and ours[0].has_legs:
            root = keep_footprints(source, figure, theirs[0], ours[0], leg_m, scale, origin)
            if theirs[0].has_arms and ours[0].has_arms:
                root = _on_the_floor(source, figure, theirs[0], ours[0], leg_m, scale, origin, root)
        out_translations_m[frame, 0], out_translations_m[frame, 1], out_translations_m[frame, 2] = (
            root - figure[0].center
        )

        for index, bone in enumerate(figure):  # What a restricted joint cannot do is left to the next one.
            parent = turn_value(figure[bone.parent].turn) if index else IDENTITY
            local = compose(inverse(parent), turn_value(bone.turn)) if bone.first >= 0 else IDENTITY
            if bone.is_restricted and index:
                v, free, least, most = rotation_vector(local), bone.freedom, bone.least, bone.most
                v = Vec(
                    clamp(v.x * free.x, least.x, most.x),
                    clamp(v.y * free.y, least.y, most.y),
                    clamp(v.z * free.z, least.z, most.z),
                )
                local = from_rotation_vector(v)
            put_turn(bone.turn, compose(parent, local))
            store_turn(out_turns[frame], index, local)


class Transfer:
    """Moves one performer's poses onto `figure`, in order."""

    def __init__(self, figure: Skeleton) -> None:
        self._figure, self._limbs, self._leg_m = figure, limbs_of(figure.names), leg_length_m(figure)
        self._source: Skeleton | None = None
        self._pair: tuple[Any, Any, Any] = None, None, None
        self._scale, self._origin_m = 1.0, np.zeros(3)

    def step(self, pose: Pose) -> Pose:
        translations_m, turns = self._move(pose.skeleton, pose.translation_m[None], pose.rotations[None])
        return with_face_joints(
            replace(pose, skeleton=self._figure, translation_m=translations_m[0], rotations=turns[0])
        )

    def apply(self, motion: Motion) -> Motion:
        translations_m, turns = self._move(motion.skeleton, motion.translations_m, motion.rotations)
        return with_face_joints(replace(motion, skeleton=self._figure, translations_m=translations_m, rotations=turns))

    def _move(self, source: Skeleton, translations_m: Floats, turns: Floats) -> tuple[Floats, Floats]:
        if turns.shape != (len(translations_m), len(source.names), 4):
            raise ValueError(f"{len(source.names)} joints cannot take rotations of the shape {turns.shape[1:]}")
        if source is not self._source:
            scale = self._leg_m / leg_length_m(source)
            if self._source is not None and source.names == self._source.names:
                # Only the lengths have changed. A new scale must not move the figure across the floor.
                self._origin_m, bones = self._origin_m + translations_m[0] * (self._scale - scale), self._pair[1]
            else:
                bones = matched_bones(source, self._figure)
            self._source, self._scale, self._pair = source, scale, (bones_of(source), bones, limbs_of(source.names))
        moved = np.empty((len(turns), 3)), np.empty((len(turns), len(self._figure.names), 4))
        given = np.ascontiguousarray(translations_m, float), np.ascontiguousarray(turns, float)
        transfer_frames(*self._pair, self._limbs, self._leg_m, self._scale, self._origin_m, *given, *moved)
        return moved
