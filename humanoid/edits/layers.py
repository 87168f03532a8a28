"""Take some parts of the body from one motion and the rest from another."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from humanoid import rotations
from humanoid.arrays import Bools, Floats, Ints
from humanoid.contacts import NO_CONTACTS, carried_by
from humanoid.easing import ease
from humanoid.edits.footing import moved, with_feet_held
from humanoid.edits.frames import HORIZONTAL, aligned, copied, expressions_of, picked, step_s
from humanoid.edits.kinds import Part
from humanoid.edits.timing import frame_range, repeated
from humanoid.motion import Motion
from humanoid.pose import Pose
from humanoid.skeleton import Skeleton

_ARM = "sternoclavicular", "acromioclavicular", "shoulder"
# A part is these joints and all beyond them.
_FIRST_JOINTS: dict[Part, list[str]] = {
    "legs": ["sacroiliac", "l_hip", "r_hip"],
    "upper_body": ["vl5", "vl3", "vl1", "vt10", "vt6", "vt1", "skullbase", "l_shoulder", "r_shoulder"],
    "arms": [f"{side}_{joint}" for side in "lr" for joint in _ARM],
    "left_arm": [f"l_{joint}" for joint in _ARM],
    "right_arm": [f"r_{joint}" for joint in _ARM],
    "hands": ["l_radiocarpal", "r_radiocarpal"],
    "head": ["vc7", "vc4", "vc2", "skullbase"],
    "face": ["temporomandibular", *(f"{s}_{part}_joint" for s in "lr" for part in ("eyelid", "eyeball", "eyebrow"))],
}
_WITH_FACE = {"face", "head", "upper_body"}
_AT_REST = 1e-4  # Of a quaternion's vector part: about a hundredth of a degree.


def joints_of(skeleton: Skeleton, parts: Iterable[Part]) -> Bools:
    first = {joint for part in parts for joint in _FIRST_JOINTS[part]}
    chosen = np.array([name in first for name in skeleton.names])
    for joint, parent in enumerate(skeleton.parents[1:], 1):
        chosen[joint] |= chosen[parent]
    chosen[0] = "sacroiliac" in first
    return chosen


def layer(
    motion: Motion, other: Motion, parts: tuple[Part, ...], start_s: float, end_s: float | None, blend_s: float
) -> Motion:
    """`other` has the same skeleton and rate, and starts at `start_s`."""
    first, last = frame_range(motion, start_s, end_s)
    span, frames, result = slice(first, last + 1), np.arange(last + 1 - first), copied(motion)
    fade = blend_s / step_s(motion) + 1e-9
    share: Floats = np.ones(len(frames))
    if first > 0:
        share *= ease(frames / fade)
    if last < len(motion) - 1:
        share *= ease(frames[::-1] / fade)
    other = aligned(repeated(other, len(frames)), slice(1), motion, slice(first, first + 1))
    joints, column = joints_of(motion.skeleton, parts), share[:, None]
    result.rotations[span, joints] = rotations.slerp(motion.rotations[span, joints], other.rotations[:, joints], column)
    result.contacts[span] &= ~(_carried(motion.skeleton, joints) & (column > 0))
    if "legs" in parts:
        # Speeds are blended rather than places, and what follows carries on from wherever the legs have gone.
        apart_m = other.translations_m - motion.translations_m[span]
        gone_m = np.cumsum(column * np.diff(apart_m, axis=0, prepend=apart_m[:1]), axis=0) * HORIZONTAL
        result.translations_m[span] += gone_m + column * apart_m * (1 - HORIZONTAL)
        result.translations_m[last + 1 :] += gone_m[-1]
        result.contacts[span] = np.where(column > 0.5, other.contacts, motion.contacts[span])
        fading = frames[: int(np.ceil(fade - 1e-6)) + 1]
        fades_in, fades_out = first > 0, last < len(motion) - 1
        if (fades_in + fades_out) * (len(fading) - 1) < len(frames):  # Else the legs never wholly arrive.
            if fades_in:
                _hold_feet(result, first + fading, picked(motion, first + fading), picked(other, fading))
            if fades_out:
                fading = frames[-len(fading) :]
                _hold_feet(result, first + fading, picked(other, fading), picked(motion, first + fading))
    if _WITH_FACE & set(parts) and other.expressions is not None:
        result.expressions = expressions_of(result)
        result.expressions[span] += column * (other.expressions - result.expressions[span])
    return result


def _carried(skeleton: Skeleton, joints: Bools) -> Bools:
    """The contacts that no longer hold once those joints move otherwise."""
    return carried_by({*compress(skeleton.names, joints)})


def _hold_feet(result: Motion, frames: Ints, before: Motion, after: Motion) -> None:
    """In place, over `frames` in which the legs fade from one motion to another, wherever those two are."""
    blend = picked(result, frames)
    before = moved(before, blend.translations_m[0] - before.translations_m[0])
    held = with_feet_held(blend, before, moved(after, blend.translations_m[-1] - after.translations_m[-1]))
    result.translations_m[frames], result.rotations[frames] = held.translations_m, held.rotations
    result.contacts[frames] = held.contacts


def missing_parts(source: Motion, parts: Iterable[Part]) -> list[Part]:
    """Those of which a motion holds nothing: it lacks their joints, or leaves them at rest throughout."""

    def is_held(part: Part) -> bool:
        if part == "face" and source.expressions is not None and source.expressions.any():
            return True
        return bool((np.abs(source.rotations[:, joints_of(source.skeleton, [part]), :3]) > _AT_REST).any())

    return [part for part in parts if not is_held(part)]


def layered_pose(pose: Pose, cycle: Motion, parts: Iterable[Part]) -> Pose:
    """A live pose with parts from a looping motion of the same skeleton. Layered legs stay on the spot."""
    other = cycle.sampled_at(np.array([pose.time_s % cycle.times_s[-1]])).pose(0)
    joints = joints_of(pose.skeleton, parts)
    result = replace(pose, rotations=np.where(joints[:, None], other.rotations, pose.rotations))
    result.contacts = tuple((pose.contacts & ~_carried(pose.skeleton, joints)).tolist())
    if joints[0]:
        result.translation_m = pose.translation_m * HORIZONTAL + other.translation_m * (1 - HORIZONTAL)
        result.contacts = NO_CONTACTS
    return result
