"""Edits that change every pose and keep the timing."""

from dataclasses import replace

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.contacts import MIRRORED
from humanoid.edits.frames import HORIZONTAL, copied, step_s
from humanoid.edits.reaching import has_legs, index_of, placed, reach, set_world_turn
from humanoid.face import OPPOSITES
from humanoid.joints import LEGS, opposite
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
    for side, leg in enumerate(LEGS if has_legs(motion) else []):
        ankle, planted = index_of(motion, leg[-1]), motion.contacts[:, side].astype(float)
        hold = np.maximum(planted, (2 * ndimage.gaussian_filter1d(planted, frames / 4, mode="nearest")).clip(max=1))
        (was_m, was_turn), (now_m, now_turn) = placed(motion, ankle), placed(result, ankle)
        reach(result, leg, now_m + hold[:, None] * (was_m - now_m))
        set_world_turn(result, ankle, rotations.slerp(now_turn, was_turn, hold))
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
