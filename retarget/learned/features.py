"""What the network reads: landmarks as a camera would see them that looks straight at the person from 1 m.

Arrays have a leading axis of frames. Training and the product share this code.
"""

from typing import NamedTuple

import numpy as np

from humanoid.arrays import Floats
from humanoid.joints import opposite
from humanoid.observation import CONFIDENCE, PIXEL, POSITION

_PAIRS = "ear", "shoulder", "elbow", "wrist", "pinky", "index", "hip", "knee", "ankle", "heel", "toe"
POINTS = ("nose", *(f"{side}_{point}" for point in _PAIRS for side in "lr"))
TRUNK = [POINTS.index(f"{side}_{point}") for point in ("shoulder", "hip") for side in "lr"]
OPPOSITES = [POINTS.index(opposite(point)) for point in POINTS]
FEATURE_COUNT = 9 * len(POINTS) + 10

# Spans whose size in the picture tells the distance, with how long each looks on average, in metres.
_SPANS = [("l_shoulder", "r_shoulder", 0.28), ("l_hip", "r_hip", 0.16), ("l_ear", "r_ear", 0.12)] + [
    (f"{side}_{start}", f"{side}_{end}", length_m)
    for start, end, length_m in (
        ("ear", "shoulder", 0.22),
        ("shoulder", "hip", 0.48),
        ("shoulder", "elbow", 0.25),
        ("elbow", "wrist", 0.2),
        ("hip", "knee", 0.37),
        ("knee", "ankle", 0.37),
    )
    for side in "lr"
]
_STARTS, _ENDS = ([POINTS.index(span[end]) for span in _SPANS] for end in (0, 1))
_USUAL_SPANS_M = np.array([span[2] for span in _SPANS])
_FARTHEST_OUT = 2.0  # In half pictures from the middle. A tracker's guesses can be anywhere.


class View(NamedTuple):
    """A frame's landmarks, in the space of a camera that is turned to look at them."""

    turn: Floats  # (frames, 3, 3): from that space to the real camera's.
    distance_m: Floats  # (frames,): a rough one.
    slopes: Floats  # (frames, POINTS, 2): x and y over the distance; 0 for a point that is missing.
    rays: Floats  # (frames, POINTS, 3): unit, in the real camera's space.
    world_m: Floats  # (frames, POINTS, 3): the tracker's own 3D points; 0 if it has none.
    confidence: Floats  # (frames, POINTS)
    is_inside: Floats  # (frames, POINTS): 1 in the picture.


def view_of(points: Floats, lens_px: Floats) -> View:
    """`points` is (frames, POINTS, COLUMNS), and `lens_px` (frames, 3) has the width, height and focal length."""
    half_px, focal_px = lens_px[:, None, :2] / 2, lens_px[:, None, 2:]
    is_there = (points[..., CONFIDENCE] > 0) & np.isfinite(points[..., PIXEL].sum(axis=-1))
    across = np.where(is_there[..., None], points[..., PIXEL] / half_px - 1, 0.0).clip(-_FARTHEST_OUT, _FARTHEST_OUT)
    is_inside, confidence = (
        is_there & (np.abs(across) <= 1).all(axis=-1),
        np.where(is_there, points[..., CONFIDENCE], 0),
    )
    rays = np.concatenate([across * half_px / focal_px * (1, -1), np.full_like(across[..., :1], -1)], axis=-1)
    rays /= np.sqrt((rays**2).sum(axis=-1, keepdims=True))
    weights = is_there * (0.02 + is_inside * (0.1 + confidence.clip(0, 1)))
    turn = turn_towards((rays * weights[..., None]).sum(axis=1))
    turned = rays @ turn
    slopes = turned[..., :2] / np.maximum(-turned[..., 2:], 0.3) * is_there[..., None]
    world_m = np.where(np.abs(points[..., POSITION]) < 3, points[..., POSITION], 0.0) * is_there[..., None]
    spans_m2 = ((world_m[:, _STARTS, :2] - world_m[:, _ENDS, :2]) ** 2).sum(axis=-1)
    spans_m2 = np.where(world_m.any(axis=(1, 2))[:, None], spans_m2, _USUAL_SPANS_M**2)
    shares, spans2 = (
        weights[:, _STARTS] * weights[:, _ENDS],
        ((slopes[:, _STARTS] - slopes[:, _ENDS]) ** 2).sum(axis=-1),
    )
    distance_m = np.sqrt(((shares * spans_m2).sum(axis=1) + 9e-9) / ((shares * spans2).sum(axis=1) + 1e-9)).clip(
        0.25, 40
    )
    return View(turn, distance_m, slopes, rays, world_m, confidence.clip(0, 1), is_inside * 1.0)


def in_mirror(points: Floats, lens_px: Floats) -> Floats:
    """The landmarks of the mirrored picture. The arguments are as for `view_of`."""
    mirrored = points[:, OPPOSITES] * (-1, 1, 1, 1, -1, 1)
    mirrored[..., PIXEL.start] += lens_px[:, :1]
    return mirrored


def turn_towards(directions: Floats) -> Floats:
    """(frames, 3, 3): the least turns that take -Z to (frames, 3) directions."""
    x, y, z = (directions / (np.sqrt((directions**2).sum(axis=-1, keepdims=True)) + 1e-12)).T
    k = 1 / np.maximum(1 - z, 1e-6)
    return np.stack([1 - k * x * x, -k * x * y, -x, -k * x * y, 1 - k * y * y, -y, x, y, -z], axis=-1).reshape(-1, 3, 3)


def features_of(now: View, before: View, steps_s: Floats, is_moving: Floats) -> Floats:
    """(frames, FEATURE_COUNT). `before` has each frame's forerunner, `steps_s` earlier, or the frame itself.

    Where the camera `is_moving` (1, else 0), the body's place in the picture means nothing, and only its shape is read.
    """
    distance_m, steps_s, is_still = now.distance_m[:, None, None], steps_s.clip(1 / 120, 1.0), 1 - is_moving
    in_both = (now.confidence * before.confidence > 0)[..., None]
    shifts_m = np.where(
        is_moving[:, None, None] > 0,
        now.slopes * distance_m - before.slopes * before.distance_m[:, None, None],
        ((now.rays - before.rays) @ now.turn)[..., :2] * distance_m,
    )
    # Neither a shift nor a speed has the same size at every rate, so this is between the two.
    moved = shifts_m * in_both / (steps_s[:, None, None] + 0.05)
    each = [2.5 * now.slopes * distance_m, 2.5 * now.world_m, np.arcsinh(2 * moved)]
    each += [now.confidence[..., None], now.is_inside[..., None]]
    whole = [
        *(3 * now.turn[:, :2, 2].T * is_still),
        is_still / now.distance_m + is_moving / 3,
        is_still * np.log(now.distance_m / 3),
        np.log(steps_s * 15),
        3 * steps_s,
        is_still * np.arcsinh(20 * np.log(now.distance_m / before.distance_m)),
        now.world_m.any(axis=(1, 2)),
        (now.rays == before.rays).all(axis=(1, 2)),
        is_moving,
    ]
    return np.concatenate([np.concatenate(each, axis=-1).reshape(len(steps_s), -1), np.stack(whole, axis=1)], axis=1)
