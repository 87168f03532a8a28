"""The colours of a person's clothes, by which they are told from others in a picture."""

from itertools import product

import numpy as np

from humanoid.arrays import Floats, Picture
from humanoid.layouts import MEDIAPIPE_POSE

# Bins along the logarithms of brightness, red over green and blue over green. Shade changes only the first.
BINS, LOWEST, HIGHEST = 7, np.array([2.8, -0.6, -0.6]), np.array([5.6, 0.6, 0.6])
BLACK = 16.0  # Added to each channel, since the hue of what is darker is noise.
MIN_SHARE_IN_PICTURE = 0.3


def _weights(corners: str, across: Floats, down: Floats) -> Floats:
    """(samples, points): a grid over four of the body's points, as mixtures of them."""
    weights = np.zeros((len(across) * len(down), len(MEDIAPIPE_POSE.points)))
    columns = [MEDIAPIPE_POSE.points.index(f"{side}_{name}") for name in corners.split() for side in "lr"]
    weights[:, columns] = [np.outer((1 - y, y), (1 - x, x)).ravel() for x in across for y in down]
    return weights


_PARTS = (
    _weights("shoulder hip", np.linspace(0.1, 0.9, 10), np.linspace(0.1, 0.9, 16)),
    _weights("hip knee", np.array([-0.1, 0.0, 0.1, 0.9, 1.0, 1.1]), np.linspace(0.1, 0.9, 16)),
)
_CORNERS = np.array(list(product((0, 1), repeat=3)))


def looks_of(picture: Picture, pixels: Floats) -> Floats:
    """(2, bins): histograms of the trunk and of the thighs that sum to 1, or NaN for a part out of the picture."""
    looks = np.full((len(_PARTS), BINS**3), np.nan)
    for part, weights in enumerate(_PARTS):
        samples = weights @ pixels
        is_inside = ((samples >= 0) & (samples < picture.shape[1::-1])).all(axis=1)
        if is_inside.mean() >= MIN_SHARE_IN_PICTURE:
            across, down = samples[is_inside].astype(int).T
            looks[part] = _histogram(picture[down, across].astype(float) + BLACK)
    return looks


def _histogram(colours: Floats) -> Floats:
    """Each colour is shared between the bins around it, so that a slight change of light is a slight change."""
    blue, green, red = np.log(colours).T
    scaled = (np.column_stack([(blue + green + red) / 3, red - green, blue - green]) - LOWEST) / (HIGHEST - LOWEST)
    cells, shares = np.divmod(scaled.clip(0, 0.999)[:, None] * (BINS - 1), 1)
    weights = np.where(_CORNERS, shares, 1 - shares).prod(axis=-1)
    bins = (cells.astype(int) + _CORNERS) @ (BINS**2, BINS, 1)
    return np.bincount(bins.ravel(), weights.ravel(), BINS**3) / len(colours)
