"""Find how the cameras' clocks differ: at the right offset, the rays to a moving point meet."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from capture.multiview.view import View
from humanoid.arrays import Floats

_LIMB_POINTS = "shoulder", "elbow", "wrist", "hip", "knee", "ankle"
_SAMPLED_FRAMES = 200
_COARSE_STEP_S, _FINE_STEP_S = 1 / 30, 1 / 480
_LEAST_OVERLAP = 0.5  # Of the shorter sighting.
_WRONG_M = 0.15
# Cameras mostly start together, and a repeated movement fits at each repeat. So an offset must earn its size.
_RELUCTANCE, _LONG_S = 0.25, 2.0


def delays_s(views: Sequence[View], most_s: float) -> Floats:
    """What to add to each view's times. The first's is 0, as is that of a view which gives no clue."""
    limbs = [index for index, name in enumerate(views[0].layout.points) if name.endswith(_LIMB_POINTS)]
    views = [view.only(limbs) for view in views]
    pairs = list(combinations(range(len(views)), 2))
    found = np.array([_offset_s(views[one], views[other], most_s) for one, other in pairs])
    offsets_s, sharpness = found.T
    # Each pair says `other - one = offset`. Those that stand out of the others' agreement are given up.
    says = np.array([np.eye(len(views))[other] - np.eye(len(views))[one] for one, other in pairs])[:, 1:]
    weights = sharpness
    for scale_s in 1.0, 0.3, 0.1, 0.05, 0.05, 0.05:
        delays = np.linalg.lstsq(says * weights[:, None], offsets_s * weights)[0]
        weights = sharpness / np.hypot(1, (says @ delays - offsets_s) / scale_s) ** 2
    return np.array([0.0, *delays])


def _offset_s(one: View, other: View, most_s: float) -> tuple[float, float]:
    """What to add to the other's times, and how clearly, from 0 to 1."""
    seen_s, others_s = (view.times_s[view.sights.weights.any(axis=1)] for view in (one, other))
    if min(len(seen_s), len(others_s)) < 2:
        return 0.0, 0.0
    times_s = seen_s[:: len(seen_s) // _SAMPLED_FRAMES + 1]
    rays, weights, _ = one.at(times_s)
    baseline_m = other.camera.position_m - one.camera.position_m
    least_frames = _LEAST_OVERLAP * len(times_s) * min(np.ptp(others_s) / np.ptp(seen_s), 1.0)

    def gaps_m(offset_s: float) -> tuple[Floats, Floats]:
        """The signed distance between each two rays, and its weight."""
        other_rays, other_weights, _ = other.at(times_s - offset_s)
        normals = np.cross(rays, other_rays)
        apart_m = normals @ baseline_m / np.maximum(np.linalg.norm(normals, axis=-1), 0.05)
        return np.clip(apart_m, -_WRONG_M, _WRONG_M), weights * other_weights

    def discord_m(offset_s: float, about_mean: bool = False) -> float:
        apart_m, both = gaps_m(offset_s)
        if both.any(axis=1).sum() < max(least_frames, 1):
            return _WRONG_M
        if about_mean:  # Each camera puts a landmark a little elsewhere, which no offset mends.
            apart_m = apart_m - (apart_m * both).sum(axis=0) / (both.sum(axis=0) + 1e-9)
        return float((np.abs(apart_m) * both).sum() / both.sum())

    steps = round(most_s / _COARSE_STEP_S)
    coarse_s = np.arange(-steps, steps + 1) * _COARSE_STEP_S
    coarse_m = np.array([discord_m(offset_s) for offset_s in coarse_s])
    rough_s = coarse_s[(coarse_m * (1 + _RELUCTANCE * np.sqrt(np.abs(coarse_s) / _LONG_S))).argmin()]
    fine_s = rough_s + np.arange(-3 * _COARSE_STEP_S, 3 * _COARSE_STEP_S, _FINE_STEP_S)
    # Interpolation averages noise away between frames, which would draw the minimum there. A wide parabola does not.
    fine_m = np.array([discord_m(offset_s, about_mean=True) for offset_s in fine_s])
    is_near = np.abs(fine_s - fine_s[fine_m.argmin()]) <= 1.5 * _COARSE_STEP_S
    bend, slope, _ = np.polyfit(fine_s[is_near] - rough_s, fine_m[is_near] ** 2, 2)
    sharpness = 1 - fine_m.min() / (min(np.percentile(fine_m, 90), _WRONG_M) + 1e-9)
    if bend <= 0 or abs(slope / bend / 2) > 3 * _COARSE_STEP_S:
        return float(rough_s), 0.01
    return float(rough_s - slope / bend / 2), float(max(sharpness, 0.01) * (1 - coarse_m.min() / _WRONG_M))
