"""Rotations as the Euler channels that BVH and HAnimMotion store."""

from typing import Any, cast

import numpy as np

from humanoid.arrays import Floats

_LOCK_DEG = 1e-3


def continuous_euler_deg(rotations: Floats, order: str = "ZXY") -> Floats:
    """One joint's (frames, 4) quaternions as (frames, 3) intrinsic angles, in `order`, with no jumps between frames.

    Every rotation has two sets of angles, (a, b, c) and (a + 180°, 180° - b, c + 180°), and each angle may gain whole
    turns. Each frame takes the set nearest to the frame before it.
    """
    from scipy.spatial.transform import Rotation  # Slow to import, and a live start does without.

    angles: Floats = Rotation.from_quat(rotations).as_euler(cast(Any, order), degrees=True, suppress_warnings=True)
    _hold_last_angle_when_locked(angles, order)
    twins = angles * (1, -1, 1) + 180
    # Twinning both frames keeps their distance, so whether to change sets is decided for all frames at once.
    changes = _distance_deg(twins[1:], angles[:-1]) < _distance_deg(angles[1:], angles[:-1])
    is_twin = np.concatenate([[0], np.cumsum(changes)]) % 2 == 1
    return np.unwrap(np.where(is_twin[:, None], twins, angles), period=360, axis=0)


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
