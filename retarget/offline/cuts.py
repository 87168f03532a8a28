"""Lead the pose before each cut into the pose after it."""

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats, Ints
from humanoid.skeleton import Skeleton

_HALF_BLEND_S = 0.2


def blend_cuts(skeleton: Skeleton, translations_m: Floats, turns: Floats, times_s: Floats, shots: Ints) -> None:
    for cut in np.flatnonzero(np.diff(shots)):
        first, last = times_s.searchsorted(times_s[cut] + np.array([-_HALF_BLEND_S, _HALF_BLEND_S]))
        last = min(last, len(times_s) - 1)
        share = ((times_s[first:last] - times_s[first]) / (times_s[last] - times_s[first]))[:, None]
        share = share * share * (3 - 2 * share)
        translations_m[first:last] = translations_m[first] + share * (translations_m[last] - translations_m[first])
        turns[first:last] = rotations.slerp(turns[first], turns[last], share)
        # Between standing and lying, feet would swing through the floor.
        lowest_m = skeleton.place(translations_m[first : last + 1], turns[first : last + 1])[0][..., 1].min(axis=1)
        translations_m[first : last + 1, 1] += np.maximum(min(lowest_m[0], lowest_m[-1]) - lowest_m, 0)
