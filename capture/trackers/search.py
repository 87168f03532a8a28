"""Where to look for people. The detector finds only those who are fairly upright, and fairly large in its square."""

import math
from functools import lru_cache
from itertools import product

import numpy as np

from capture.trackers.inference import UP, Crop
from humanoid.arrays import Floats

MAX_TILES = 4  # Along the picture, of those that are as large as its short side.
SMALLEST_PX = 160  # A smaller square holds too few pixels of a body.
_OTHER_WAYS_UP = np.array([[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0]])


@lru_cache(maxsize=8)
def likely_areas(width_px: int, height_px: int) -> list[Crop]:
    """The whole picture, and squares along it."""
    size_px = np.array([width_px, height_px], float)
    short_px, long_px = sorted(size_px)
    tiles = min(math.ceil(1.5 * long_px / short_px), MAX_TILES)
    middles_px = np.linspace(np.full(2, short_px / 2), size_px - short_px / 2, tiles)
    return [Crop(size_px / 2, long_px, UP), *(Crop(middle_px, short_px, UP) for middle_px in middles_px)]


@lru_cache(maxsize=8)
def unlikely_areas(width_px: int, height_px: int) -> list[Crop]:
    """Those turned, for people who lie or are upside down, and smaller squares, for people who are far off."""
    turned = [area._replace(up=up) for area, up in product(likely_areas(width_px, height_px), _OTHER_WAYS_UP)]
    side_px = max(min(width_px, height_px) / 2, max(width_px, height_px) / MAX_TILES)
    if side_px < SMALLEST_PX:
        return turned
    across, down = (
        np.linspace(side_px / 2, length_px - side_px / 2, max(round(1.6 * length_px / side_px - 0.4), 1))
        for length_px in (width_px, height_px)
    )
    small = [Crop(np.array(middle_px), side_px, UP) for middle_px in product(across, down)]
    return turned + sorted(small, key=lambda area: math.dist(area.middle_px, (width_px / 2, height_px / 2)))


def areas_about(point_px: Floats, short_side_px: float) -> list[Crop]:
    """For somebody who is known to be at that point."""
    return [Crop(point_px, share * short_side_px, up) for up in (UP, *_OTHER_WAYS_UP) for share in (0.9, 0.45)]
