"""Pictures of a made-up room, from a camera whose every move is known."""

from functools import cache

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from humanoid.observation import Camera

LENS = Camera.from_field_of_view(480, 270)
HALF_WIDTH_M, EYE_M, CEILING_M = 6.0, 1.5, 4.0
PAINT_PX_PER_M = 60


@cache
def paint(seed, patches=2500):
    random = np.random.default_rng(seed)
    picture = np.full((1024, 1024, 3), 130, np.uint8)
    for corner in random.integers(1024, size=(patches, 2)):
        tone = (130 + random.normal(0, 35) + random.normal(0, 8, 3)).tolist()
        cv2.rectangle(picture, corner.tolist(), (corner + random.integers(5, 45, 2)).tolist(), tone, -1)
    return cv2.GaussianBlur(picture, (5, 5), 1)


def turned(yaw_deg=0.0, pitch_deg=0.0, roll_deg=0.0):
    return Rotation.from_euler("YXZ", [yaw_deg, pitch_deg, roll_deg], degrees=True)


def room(turn=None, place_m=(0, 0, 0), lens=LENS, seed=0, patches=2500):
    """The camera looks along its -Z, and `turn` goes from its space to the room's."""
    across, down = np.meshgrid(*(np.arange(n, dtype="f4") - (n - 1) / 2 for n in (lens.width_px, lens.height_px)))
    rays = np.stack([across, -down, np.full_like(down, -lens.focal_px)]).reshape(3, -1)
    rays = (turn or turned()).as_matrix().astype("f4") @ rays + np.float32(1e-6)
    eye_m = np.add(place_m, (0, EYE_M, 0)).astype("f4")[:, None]
    low_m, high_m = np.array([[-HALF_WIDTH_M, 0, -HALF_WIDTH_M], [HALF_WIDTH_M, CEILING_M, HALF_WIDTH_M]], "f4")[
        ..., None
    ]
    reach = (np.where(rays > 0, high_m, low_m) - eye_m) / rays
    x, y, z = (eye_m + reach.min(axis=0) * rays) * PAINT_PX_PER_M
    is_level = reach[1] <= reach.min(axis=0)
    places = np.where(is_level, x, x + z), np.where(is_level, z, y) + 500
    maps = (each.reshape(down.shape) for each in places)
    return cv2.remap(paint(seed, patches), *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
