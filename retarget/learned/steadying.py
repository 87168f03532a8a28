"""Steadies a whole take's distances by the network's velocities.

A body that sits down or turns can seem to come nearer, although the network knows that it stays where it is. So the
distances d minimise

    Σ (d - seen)² / doubt + Σ (Δd - velocity · step)² / drift
"""

import numpy as np

from humanoid.arrays import Floats
from retarget.learned.estimates import Estimates
from retarget.learned.features import TRUNK

# With the usual errors, a velocity counts for more than a distance over this time.
_HOLDS_S, _USUAL_DRIFT_M_S, _USUAL_ERROR_M, _USUAL_DISTANCE_M = 2.5, 0.15, 0.05, 4.0
_SLOW_M_S = 0.12  # The network understates speeds, so a velocity of this size counts half.
_LONGEST_STEP_S, _PINNED = 0.25, 1e6


def steadying_m(found: Estimates, times_s: Floats, is_moving: Floats, first_m: float | None) -> tuple[Floats, Floats]:
    """How much farther off each frame's body is, and in which direction. The first frame's may be given."""
    from scipy.linalg import solveh_banded

    hips_m = found.points_m[:, TRUNK[2:]].mean(axis=1)
    seen_m = np.linalg.norm(hips_m, axis=1)
    rays, steps_s = hips_m / seen_m[:, None], np.diff(times_s).clip(1e-3, None)
    if not len(steps_s):
        return np.array([first_m or 0.0]), rays
    speeds_m_s = (found.velocity_m_s * rays).sum(axis=1)
    gains_m = (speeds_m_s[1:] + speeds_m_s[:-1]) / 2 * steps_s - np.diff(seen_m)
    doubts = (found.errors_m.mean(axis=(1, 2)) / _USUAL_ERROR_M * seen_m / _USUAL_DISTANCE_M) ** 2
    springs = _HOLDS_S**2 / steps_s / (found.velocity_error_m_s[1:] / _USUAL_DRIFT_M_S).clip(0.15, None) ** 3
    springs *= (1 - is_moving[1:]) * (steps_s < _LONGEST_STEP_S) / (1 + (speeds_m_s[1:] / _SLOW_M_S) ** 2)
    diagonal = np.median(steps_s) / doubts + np.pad(springs, (0, 1)) + np.pad(springs, (1, 0))
    pulls = -np.diff(np.pad(springs * gains_m, 1))
    if first_m is not None:
        diagonal[0], pulls[0] = diagonal[0] + _PINNED, pulls[0] + _PINNED * first_m
    return solveh_banded(np.array([np.pad(-springs, (1, 0)), diagonal]), pulls, check_finite=False), rays
