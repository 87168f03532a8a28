"""Find the camera whose calibration does not fit what the others see."""

from collections.abc import Sequence

import numpy as np

from capture.multiview.triangulation import triangulate, unswapped
from capture.multiview.view import View, all_at, eyes_m
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError

BAD_MISS_M = 0.05  # The median miss of a camera's rays. Good calibrations of real scenes leave about 2 cm.
_SAMPLED_FRAMES = 60
_LEAST_POINTS = 30
_CURE = "Calibrate again, and check that each source is from its camera and shows the same person."


def agreeing(views: Sequence[View]) -> tuple[list[int], list[str]]:
    """The views to use, and a line about each of the others. HanimLiveError if no two agree."""
    times_s, kept, notes = _sampled_times_s(views), list(range(len(views))), []
    while (missed_m := _misses_m(views, kept, times_s)).max() > BAD_MISS_M:
        if len(kept) == 2:
            names = ", ".join(view.camera.name for view in views)
            raise HanimLiveError(f"Cameras {names} disagree by {200 * missed_m.max():.0f} cm about the body. {_CURE}")
        # Among three, the bad one drags the result towards itself, so the test is how well the rest do without it.
        without_m = [_misses_m(views, [view for view in kept if view != bad], times_s).mean() for bad in kept]
        worst = kept.pop(int(np.argmin(without_m)))
        notes.append(f"Camera {views[worst].camera.name} disagrees with the others and is left out. {_CURE}")
    return kept, notes


def typical_miss_m(views: Sequence[View]) -> float:
    return float(_misses_m(views, list(range(len(views))), _sampled_times_s(views)).mean())


def _sampled_times_s(views: Sequence[View]) -> Floats:
    seen_s = np.concatenate([view.times_s[view.sights.weights.any(axis=1)] for view in views])
    return np.sort(seen_s)[:: len(seen_s) // _SAMPLED_FRAMES + 1]


def _misses_m(views: Sequence[View], chosen: list[int], times_s: Floats) -> Floats:
    """0 for a view that shares too little with the others to judge."""
    views = [views[view] for view in chosen]
    sights = unswapped(eyes_m(views), all_at(views, times_s), views[0].layout)
    missed_m = triangulate(eyes_m(views), sights).misses_m
    clear = [
        own_m[np.isfinite(own_m) & (weights > 0.5)] for own_m, weights in zip(missed_m, sights.weights, strict=True)
    ]
    return np.array([np.median(own_m) if len(own_m) >= _LEAST_POINTS else 0.0 for own_m in clear])
