"""Edits that change every pose and keep the timing."""

from dataclasses import replace

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.contacts import MIRRORED, carried_by
from humanoid.edits.frames import HORIZONTAL, copied, step_s
from humanoid.edits.reaching import index_of, placed, reach, set_world_turn
from humanoid.face import OPPOSITES
from humanoid.joints import ARMS, LEGS, opposite
from humanoid.motion import Motion

_STRIDE_S = 1.4  # Travel that lasts longer than this is taken out by `in_place`; quicker sway stays.


def _averaged(curves: Floats, frames: float) -> Floats:
    """A bell about `frames` wide. Each end is continued by its point reflection, so it keeps its value and speed."""
    from scipy import ndimage  # Slow to import, and a live start does without.

    margin = int(frames) + 1
    padded = np.pad(curves, [(margin, margin)] + [(0, 0)] * (curves.ndim - 1), "reflect", reflect_type="odd")
    return ndimage.gaussian_filter1d(padded, frames / 4, axis=0)[margin:-margin]


def smooth(motion: Motion, window_s: float) -> Motion:
    from scipy import ndimage  # Slow to import, and a live start does without.

    frames = window_s / step_s(motion)
    turns = _averaged(rotations.continuous(motion.rotations), frames)
    result = replace(
        motion,
        translations_m=_averaged(motion.translations_m, frames),
        rotations=turns / np.linalg.norm(turns, axis=-1, keepdims=True),
        expressions=None if motion.expressions is None else _averaged(motion.expressions, frames).clip(0, 1),
    )
    for limb in LEGS + ARMS:
        held = motion.contacts[:, carried_by(limb[-1:])].any(axis=1).astype(float)
        if not held.any() or not {*limb} <= {*motion.skeleton.names}:
            continue
        end = index_of(motion, limb[-1])
        hold = np.maximum(held, (2 * ndimage.gaussian_filter1d(held, frames / 4, mode="nearest")).clip(max=1))
        (was_m, was_turn), (now_m, now_turn) = placed(motion, end), placed(result, end)
        reach(result, limb, now_m + hold[:, None] * (was_m - now_m))
        set_world_turn(result, end, rotations.slerp(now_turn, was_turn, hold))
    return result


def mirror(motion: Motion) -> Motion:
    """The skeleton is mirrored too, so that feet stay planted if its sides differ."""
    names, flip = motion.skeleton.names, np.array([-1.0, 1.0, 1.0])
    others = [index_of(motion, opposite(name)) for name in names]
    return replace(
        motion,
        skeleton=replace(motion.skeleton, centers_m=motion.skeleton.centers_m[others] * flip),
        translations_m=motion.translations_m * flip,
        rotations=motion.rotations[:, others] * (1, -1, -1, 1),
        contacts=motion.contacts[:, MIRRORED],
        expressions=None if motion.expressions is None else motion.expressions[:, OPPOSITES],
    )


def in_place(motion: Motion) -> Motion:
    result = copied(motion)
    result.translations_m -= _averaged(motion.translations_m, _STRIDE_S / step_s(motion)) * HORIZONTAL
    return result
