"""Pose the figure at a key time by moving its hands, feet or pelvis, or by turning a joint."""

from collections.abc import Sequence

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.contacts import OTHER_THAN_SOLES, carried_by
from humanoid.easing import ease
from humanoid.edits.frames import copied, frame_at, picked, step_s
from humanoid.edits.kinds import Key
from humanoid.edits.reaching import has_legs, index_of, placed, reach
from humanoid.errors import HanimLiveError
from humanoid.joints import ARMS, LEGS, Limb
from humanoid.mannequin import mobility
from humanoid.motion import Motion

_LIMBS: dict[str, Limb] = {"left_hand": ARMS[0], "right_hand": ARMS[1], "left_foot": LEGS[0], "right_foot": LEGS[1]}
_LOWEST_PELVIS_M = 0.1
_GENTLE_FADE_S = 0.4


def _influence(motion: Motion, key: Key, other_keys_s: Sequence[float]) -> Floats:
    if key.time_s > motion.times_s[-1] + 1e-3:
        raise HanimLiveError(f"There is no pose at {key.time_s:g} s. Choose 0 to {motion.times_s[-1]:.2f} s.")
    if not (key.start_s or 0) <= key.time_s <= (key.time_s if key.end_s is None else key.end_s):
        raise HanimLiveError(f"The key at {key.time_s:g} s is outside its own range. Start before it and end after it.")
    at, others = frame_at(motion, key.time_s), [frame_at(motion, time_s) for time_s in other_keys_s]
    first = max((n for n in others if n < at), default=0) if key.start_s is None else frame_at(motion, key.start_s)
    last = min((n for n in others if n > at), default=None) if key.end_s is None else frame_at(motion, key.end_s)
    # A key at or near an end of its range would jump there. That side fades past the end, as slowly as the other does.
    longer = max(at - first, len(motion) if last is None else last - at)
    fade = min(longer, round(_GENTLE_FADE_S / step_s(motion)))
    first = first if key.start_s is None else min(first, at - fade)
    last = last if key.end_s is None or last is None else max(last, at + fade)
    frames = np.arange(len(motion))
    rising = 1 - (at - frames) / max(at - first, 1)
    return ease(rising if last is None else np.minimum(rising, 1 - (frames - at) / max(last - at, 1)))


def _limit(motion: Motion, joint: int, before: Floats) -> None:
    """A joint that was already past its limit may stay there."""
    skeleton = motion.skeleton
    low, high = (
        mobility.limits_rad(skeleton.names[joint]) if skeleton.limits_rad is None else skeleton.limits_rad[joint]
    )
    was, now = rotations.as_vector(before), rotations.as_vector(motion.rotations[:, joint])
    motion.rotations[:, joint] = rotations.from_vector(now.clip(np.minimum(low, was), np.maximum(high, was)))


def key_pose(motion: Motion, key: Key, other_keys_s: Sequence[float] = ()) -> Motion:
    """Feet that are not moved stay where they are, and none goes under the floor."""
    influence = _influence(motion, key, other_keys_s)
    frames = np.flatnonzero(influence)
    part, share = picked(motion, frames), influence[frames, None]
    changed = {index_of(part, joint) for joint in key.turn_deg}
    for joint, turn_deg in key.turn_deg.items():
        turn, index = rotations.from_vector(np.radians(share * turn_deg)), index_of(part, joint)
        part.rotations[:, index] = rotations.multiply(part.rotations[:, index], turn)

    moves_m = {_LIMBS[handle]: share * by_m for handle, by_m in key.move_m.items() if handle != "pelvis"}
    if "pelvis" in key.move_m and has_legs(part):
        moves_m = dict.fromkeys(LEGS, np.zeros((len(part), 3))) | moves_m
    targets_m = {}
    for limb, by_m in moves_m.items():
        end = index_of(part, limb[-1])
        was_m, lowest_m = placed(part, end)[0], part.skeleton.centers_m[end, 1] if limb in LEGS else 0.0
        targets_m[limb] = was_m + by_m
        targets_m[limb][:, 1] = np.maximum(targets_m[limb][:, 1], np.minimum(was_m[:, 1], lowest_m))
    if "pelvis" in key.move_m:
        part.contacts[:, OTHER_THAN_SOLES] &= (
            np.linalg.norm(share * key.move_m["pelvis"], axis=1, keepdims=True) < 0.005
        )
        lowest_m = np.minimum(part.translations_m[:, 1], _LOWEST_PELVIS_M - part.skeleton.centers_m[0, 1])
        part.translations_m += share * key.move_m["pelvis"]
        part.translations_m[:, 1] = np.maximum(part.translations_m[:, 1], lowest_m)
    for limb, target_m in targets_m.items():
        reach(part, limb, target_m)
        changed |= {index_of(part, joint) for joint in limb}
        part.contacts[:, carried_by(limb[1:])] &= np.linalg.norm(moves_m[limb], axis=1, keepdims=True) < 0.005
    for index in changed:
        _limit(part, index, motion.rotations[frames, index])

    for leg in set(LEGS) & set(targets_m):  # A knee folds only so far, and then the leg holds the pelvis up.
        ankle = index_of(part, leg[-1])
        lowest_m = np.minimum(targets_m[leg][:, 1], part.skeleton.centers_m[ankle, 1])
        part.translations_m[:, 1] += (lowest_m - placed(part, ankle)[0][:, 1]).clip(min=0)

    result = copied(motion)
    result.translations_m[frames], result.rotations[frames] = part.translations_m, part.rotations
    result.contacts[frames] = part.contacts
    return result
