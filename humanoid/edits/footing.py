"""Keeps planted feet still while one motion is blended into another.

The body blends evenly, but each foot follows the first motion exactly, crosses to the second in the air, and then
follows that exactly. It crosses while it is swinging anyway if it can, and otherwise takes a small step.
"""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from humanoid import rotations
from humanoid.arrays import Bools, Floats
from humanoid.contacts import SOLES
from humanoid.easing import ease
from humanoid.edits.frames import HORIZONTAL, copied, mixed, step_s
from humanoid.edits.reaching import has_legs, index_of, placed, reach, set_world_turn
from humanoid.joints import LEGS
from humanoid.motion import Motion

_FEWEST_FRAMES = 5  # A shorter blend has no time for a step.
_SAME_PLACE_M = 0.005  # A foot that has less far to go stays planted.
_UNHURRIED_S = 0.2  # A foot that crosses in less makes its knee snap.
_STEP_HEIGHT_M = 0.05
_LANDING_M_S, _LANDING_HEIGHT_M = 1.0, 0.02
_FOOT_LENGTH_M = 0.15  # Makes a turn of the foot a distance.
_FURTHEST_SUPPORT_M = 0.15  # Lining up the planted foot may put the bodies this far apart.
_DEEPEST_DIP_M = 0.15
_CROSSING_TIMES = 17  # How many frames are tried as a crossing's start or end.
# A crossing costs the foot's squared acceleration, in (m/s²)², summed over time. These are in the same measure.
_LIFTING_COST = 100.0
_HURRYING_COST = 1e3
_HOPPING_COST = 1e5


class _Crossings(NamedTuple):
    """The ways in which one foot could cross. Each array starts with (ways, frames)."""

    shares: Floats
    ankles_m: Floats
    is_planted: Bools
    bears_weight: Bools  # Planted, or landing on its heel.
    costs: Floats  # (ways,)


def support_offset_m(first: Motion, second: Motion) -> Floats:
    """The small move on the floor that puts a foot of `second` on that of `first`, where both have it planted."""
    offsets_m = []
    for side, leg in enumerate(LEGS if has_legs(first) else []):
        if (both := first.contacts[:, side] & second.contacts[:, side]).any():
            ours_m, theirs_m = (placed(motion, index_of(motion, leg[-1]))[0][both] for motion in (first, second))
            offset_m = (ours_m - theirs_m).mean(axis=0) * HORIZONTAL
            if (length_m := float(np.linalg.norm(offset_m))) < _FURTHEST_SUPPORT_M:
                offsets_m.append((-both.sum(), length_m, side, offset_m))
    return min(offsets_m)[-1] if offsets_m else np.zeros(3)


def blended(first: Motion, second: Motion) -> Motion:
    """From the first frame of one motion to the last of another, of the same length and in the same place."""
    return with_feet_held(mixed(first, second, ease(np.linspace(0, 1, len(first)))), first, second)


def with_feet_held(blend: Motion, first: Motion, second: Motion) -> Motion:
    """`blend` starts as `first` does and ends as `second` does."""
    if len(blend) < _FEWEST_FRAMES or not has_legs(blend) or not (first.contacts | second.contacts)[:, SOLES].any():
        return blend
    left, right = (_crossings(first, second, side) for side in range(2))
    is_standing = first.contacts[:, SOLES].any(axis=1) & second.contacts[:, SOLES].any(axis=1)
    hopping_s = (~left.bears_weight * is_standing * step_s(blend)) @ ~right.bears_weight.T
    costs = left.costs[:, None] + right.costs + _HOPPING_COST * hopping_s
    chosen = list(zip((left, right), np.unravel_index(costs.argmin(), costs.shape), strict=True))

    result = copied(blend)
    result.contacts[:, SOLES] = np.stack([ways.is_planted[way] for ways, way in chosen], axis=1)
    turns = []
    for leg, (ways, way) in zip(LEGS, chosen, strict=True):
        was, will_be = (placed(motion, index_of(motion, leg[-1]))[1] for motion in (first, second))
        turns.append(rotations.slerp(was, will_be, ways.shares[way]))
    _put_feet(result, [ways.ankles_m[way] for ways, way in chosen], turns)
    return result


def drawn_back(motion: Motion, travel_m: Floats) -> Motion:
    """A motion that ends `travel_m` short of where it did. Each foot loses its share while it is in the air."""
    result, evenly = copied(motion), np.linspace(0, 1, len(motion))
    if not has_legs(motion) or not motion.contacts[:, SOLES].any():
        result.translations_m -= np.outer(evenly, travel_m)
        return result
    feet, shares = [placed(motion, index_of(motion, leg[-1])) for leg in LEGS], []
    for (ankle_m, _), is_planted in zip(feet, motion.contacts.T[SOLES], strict=True):
        swung_m = np.linalg.norm(np.diff(ankle_m, axis=0), axis=1) * ~(is_planted[1:] & is_planted[:-1])
        can_absorb = swung_m.sum() > np.linalg.norm(travel_m) / 2  # On a treadmill, say, a foot may never swing.
        shares.append(np.r_[0, swung_m.cumsum()] / swung_m.sum() if can_absorb else evenly)
    result.translations_m -= np.outer(np.mean(shares, axis=0), travel_m)
    ankles_m = [ankle_m - np.outer(share, travel_m) for (ankle_m, _), share in zip(feet, shares, strict=True)]
    _put_feet(result, ankles_m, [turn for _, turn in feet])
    return result


def moved(motion: Motion, by_m: Floats) -> Motion:
    return replace(motion, translations_m=motion.translations_m + by_m)


def _crossings(first: Motion, second: Motion, side: int) -> _Crossings:
    ankle, step, frames = index_of(first, LEGS[side][-1]), step_s(first), np.arange(len(first))
    (from_m, from_turn), (to_m, to_turn) = placed(first, ankle), placed(second, ankle)
    was_planted, will_be_planted = first.contacts[:, side], second.contacts[:, side]
    times = np.unique(np.linspace(0, len(first) - 1, _CROSSING_TIMES).round())
    starts, ends = np.array([pair for pair in combinations(times, 2) if pair[1] - pair[0] > 1]).T[..., None]
    progress = ((frames - starts) / (ends - starts)).clip(0, 1)
    shares, is_crossing = ease(progress), (progress > 0) & (progress < 1)

    turned_rad = 2 * np.arccos(np.abs((from_turn * to_turn).sum(axis=-1)).clip(max=1))
    apart_m = np.maximum(np.linalg.norm((to_m - from_m) * HORIZONTAL, axis=1), _FOOT_LENGTH_M * turned_rad)
    distances_m = (apart_m * is_crossing).max(axis=1, keepdims=True)
    on_floor = (1 - shares) * was_planted + shares * will_be_planted
    is_step = distances_m > _SAME_PLACE_M
    is_within = (starts <= frames) & (frames <= ends)
    leaves_floor, meets_floor = ((own & is_within).any(axis=1)[:, None] for own in (was_planted, will_be_planted))
    heights_m = np.minimum(distances_m, _STEP_HEIGHT_M) * is_step * ((1 - shares) * leaves_floor + shares * meets_floor)
    ankles_m = from_m + shares[..., None] * (to_m - from_m)
    ankles_m[..., 1] += heights_m * np.sin(np.pi * progress) ** 1.5  # Softly, for the knee's sake.

    is_lifted = is_crossing & is_step
    accelerations_m_s2 = np.diff(ankles_m, 2, axis=1) / step**2
    costs = ((accelerations_m_s2**2).sum(axis=(1, 2)) + _LIFTING_COST * (on_floor * is_lifted).sum(axis=1)) * step
    costs += _HURRYING_COST * ((1 - (ends - starts) * step / _UNHURRIED_S).clip(min=0) ** 2 * is_step)[:, 0]
    # The blend's own ends must keep their speed too.
    for end, own_m in (slice(2), from_m), (slice(-2, None), to_m):
        costs += (np.diff(ankles_m[:, end] - own_m[end], axis=1) ** 2).sum(axis=(1, 2)) / step**3
    is_planted = (on_floor > 1 - 1e-9) & ~is_lifted
    is_slow = np.linalg.norm(np.gradient(ankles_m, step, axis=1), axis=-1) < _LANDING_M_S
    is_low = ankles_m[..., 1] < first.skeleton.centers_m[ankle, 1] + _LANDING_HEIGHT_M
    return _Crossings(shares, ankles_m, is_planted, is_planted | (is_slow & is_low & ~is_lifted), costs)


def _put_feet(motion: Motion, ankles_m: list[Floats], turns: list[Floats]) -> None:
    """In place. The pelvis dips where a leg would else be too short for its planted foot."""
    from scipy import ndimage  # Slow to import, and a live start does without.

    needed_m = np.zeros(len(motion))
    for leg, ankle_m, is_planted in zip(LEGS, ankles_m, motion.contacts.T[SOLES], strict=True):
        hip_m, knee_m, now_m = (placed(motion, index_of(motion, joint))[0] for joint in leg)
        straight_m = np.linalg.norm(knee_m - hip_m, axis=1) + np.linalg.norm(now_m - knee_m, axis=1)
        # A knee snaps as it locks, so it is straightened no further than nearly, or than it is.
        length_m = np.maximum(0.99 * straight_m, np.linalg.norm(now_m - hip_m, axis=1))
        across_m2 = (((ankle_m - hip_m) * HORIZONTAL) ** 2).sum(axis=1)
        highest_m = ankle_m[:, 1] + np.sqrt((length_m**2 - across_m2).clip(min=0))
        needed_m = np.maximum(needed_m, (hip_m[:, 1] - highest_m).clip(0, _DEEPEST_DIP_M) * is_planted)
    span, frames = max(round(0.1 / step_s(motion)), 1), np.arange(len(motion))
    gradual_m = ndimage.gaussian_filter1d(ndimage.maximum_filter1d(needed_m, 2 * span + 1), span / 2)
    motion.translations_m[:, 1] -= np.maximum(needed_m, gradual_m * ease(np.minimum(frames, frames[::-1]) / span))
    for leg, ankle_m, turn in zip(LEGS, ankles_m, turns, strict=True):
        reach(motion, leg, ankle_m)
        set_world_turn(motion, index_of(motion, leg[-1]), turn)
