"""Rotations as the Euler channels that BVH and HAnimMotion store."""

from typing import Any, cast

import numpy as np

from humanoid.arrays import Floats

_LOCK_DEG = 1e-3
_NEAR_LOCK_DEG, _SWING_DEG = 60.0, 60.0  # Past this middle angle, a step of this size is a jump in either set.
_SIZE_WEIGHT = 0.02  # What a degree in one frame costs, against a degree of jump.


def continuous_euler_deg(rotations: Floats, order: str = "ZXY") -> Floats:
    """One joint's (frames, 4) quaternions as (frames, 3) intrinsic angles, in `order`, with no jumps between frames.

    Every rotation has two sets of angles, (a, b, c) and (a + 180°, 180° - b, c + 180°), and each angle may gain whole
    turns. Each frame takes the set nearest to the frame before it. That leaves a choice at the start, and wherever the
    angles jump in either set. It goes to the smaller angles, so that a knee bent past 90° still reads as a hinge.
    """
    from scipy.spatial.transform import Rotation  # Slow to import, and a live start does without.

    angles: Floats = Rotation.from_quat(rotations).as_euler(cast(Any, order), degrees=True, suppress_warnings=True)
    _hold_last_angle_when_locked(angles, order)
    twins = angles * (1, -1, 1) + 180
    # Twinning both frames keeps their distance, so whether to change sets is decided for all frames at once.
    crossing, staying = _distance_deg(twins[1:], angles[:-1]), _distance_deg(angles[1:], angles[:-1])
    is_twin = (np.concatenate([[0], np.cumsum(crossing < staying)]) % 2 == 1)[:, None]
    smooth, other = np.where(is_twin, twins, angles), np.where(is_twin, angles, twins)
    is_open = (np.minimum(crossing, staying) > _SWING_DEG) & (np.abs(angles[1:, 1]) > _NEAR_LOCK_DEG)
    starts, zero = np.append(0, np.flatnonzero(is_open) + 1), np.zeros(3)
    savings = np.add.reduceat(_distance_deg(smooth, zero) - _distance_deg(other, zero), starts) * _SIZE_WEIGHT
    is_other = _cheapest_choices(savings.tolist(), np.abs(crossing - staying)[is_open].tolist())
    chosen = np.where(np.repeat(is_other, np.diff(starts, append=len(angles)))[:, None], other, smooth)
    unwrapped: Floats = np.unwrap(chosen, period=360, axis=0)
    # An angle that spins starts within half a turn of zero. Any other is mostly there.
    usual = np.where(np.ptp(unwrapped, axis=0) > 360, unwrapped[0], np.median(unwrapped, axis=0))
    unwrapped -= 360 * np.round(usual / 360)
    return unwrapped


def _cheapest_choices(savings: list[float], tolls: list[float]) -> list[bool]:
    """Which stretches to take, if each saves so much, and a change of mind between two costs a toll (Viterbi)."""
    leads = [savings[0]]  # Of the best way that takes a stretch, over the best that does not.
    for saving, toll in zip(savings[1:], tolls, strict=True):
        leads.append(min(max(leads[-1], -toll), toll) + saving)
    choices = [leads[-1] > 1e-6]
    for lead, toll in zip(leads[-2::-1], tolls[::-1], strict=True):
        choices.append(lead > 0 if abs(lead) > toll else choices[-1])
    return choices[::-1]


def _hold_last_angle_when_locked(angles: Floats, order: str) -> None:
    """At b = ±90° only a ± c counts. scipy then gives c = 0; keep the c of the frame before instead."""
    is_locked = np.abs(angles[:, 1]) > 90 - _LOCK_DEG
    last_free = np.maximum.accumulate(np.where(is_locked, 0, np.arange(len(angles))))
    shift = angles[last_free, 2] - angles[:, 2]
    angles[:, 0] -= (1 if order in "XYZXY" else -1) * np.sign(angles[:, 1]) * shift
    angles[:, 2] += shift


def _distance_deg(one: Floats, other: Floats) -> Floats:
    distance: Floats = np.abs((one - other + 180) % 360 - 180).sum(axis=-1)
    return distance
