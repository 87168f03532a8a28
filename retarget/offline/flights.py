"""Between two footholds, a body that is clear of the ground follows a parabola."""

import numpy as np
from scipy import ndimage

from humanoid.arrays import Bools, Floats
from retarget.body.markers import MASS, SIDE_MARKERS

_SHORTEST_S, _LONGEST_S = 0.2, 1.2
_EASING_S = 0.06  # Of the correction, so that it leaves no kink at either end.
_LEAST_GRAVITY_M_S2 = 4.0  # Anything gentler is no flight: a lift, a swing or slow motion.
_MARKERS = [marker + step for marker, _ in MASS for step in (0, SIDE_MARKERS)]
_SHARES = np.repeat([share / 2 for _, share in MASS], 2)


def onto_parabolas_m(paths_m: Floats, times_s: Floats, is_aloft: Bools) -> Floats:
    """(frames, 3) shifts that take the centre of mass straight over the ground, and up and down by one parabola."""
    mass_m, shifts_m = _SHARES @ paths_m[:, _MARKERS], np.zeros((len(paths_m), 3))
    for (flight,) in ndimage.find_objects(ndimage.label(is_aloft)[0]):
        duration_s = times_s[flight.stop - 1] - times_s[flight.start]
        if flight.stop - flight.start < 4 or not _SHORTEST_S < duration_s < _LONGEST_S:
            continue
        share = (times_s[flight] - times_s[flight.start]) / duration_s
        bulge_m = (
            mass_m[flight] - mass_m[flight.start] - np.outer(share, mass_m[flight.stop - 1] - mass_m[flight.start])
        )
        arch = share * (1 - share) * duration_s**2 / 2
        if (gravity_m_s2 := arch @ bulge_m[:, 1] / (arch @ arch)) > _LEAST_GRAVITY_M_S2:
            easing = np.clip(np.minimum(share, 1 - share) * duration_s / _EASING_S, 0, 1)[:, None]
            shifts_m[flight] = easing * (np.outer(arch, (0, gravity_m_s2, 0)) - bulge_m)
    return shifts_m
