"""Corners of a chessboard to a fraction of a pixel.

Blurred, a corner is a saddle of brightness. On hazy webcam video, its middle lies half as far from where the geometry
puts it as the corner that OpenCV finds from gradients.
"""

import numpy as np
from scipy.spatial.distance import pdist

from capture.native import loading_native_libraries
from humanoid.arrays import Floats, Picture

with loading_native_libraries():
    import cv2

BLUR_SQUARES = 0.05  # Much more would take in the markers.
BLURS_PX = (1.0, 6.0)
_STEPS = 3


def refined(grey: Picture, corners_px: Floats) -> Floats:
    """(n, 2). NaN for one that has no saddle near it, as under a finger or a glare."""
    blur_px = float(np.clip(BLUR_SQUARES * pdist(corners_px).min(), *BLURS_PX))
    reach = max(round(blur_px / 2), 1)
    margin = round(3 * blur_px)
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    to_quadric = np.linalg.pinv(np.column_stack([x * x, x * y, y * y, x, y, np.ones_like(x)]))

    def surroundings(centre_px: list[float]) -> Floats:
        patch = cv2.getRectSubPix(grey, (2 * (reach + margin) + 1,) * 2, centre_px, patchType=cv2.CV_32F)
        return cv2.GaussianBlur(patch, (2 * margin + 1,) * 2, blur_px)[margin:-margin, margin:-margin].astype(float)

    pixels, is_saddle = corners_px.copy(), np.ones(len(corners_px), bool)
    for _ in range(_STEPS):
        xx, xy, yy, across, down, _ = to_quadric @ np.array([surroundings(at).ravel() for at in pixels.tolist()]).T
        determinant = 4 * xx * yy - xy * xy
        is_saddle &= determinant < 0
        step = np.column_stack([xy * down - 2 * yy * across, xy * across - 2 * xx * down])
        pixels += np.clip(step / np.where(is_saddle, determinant, np.inf)[:, None], -blur_px, blur_px)
    is_saddle &= np.abs(pixels - corners_px).max(axis=1) < 2 * blur_px
    return np.where(is_saddle[:, None], pixels, np.nan)
