"""What the network reads: landmarks as a camera would see them that looks straight at the person from 1 m.

Arrays have a leading axis of frames. Training and the product share this code.
"""

import math
from typing import NamedTuple

import numpy as np

from humanoid.arrays import Floats, Ints
from humanoid.joints import opposite
from humanoid.observation import CONFIDENCE, PIXEL
from retarget.compiled import entry, kernel
from retarget.learned.network import Numbers
from retarget.vectors import ZERO, Vec, clamp, length, unit

_PAIRS = "ear", "shoulder", "elbow", "wrist", "pinky", "index", "hip", "knee", "ankle", "heel", "toe"
POINTS = ("nose", *(f"{side}_{point}" for point in _PAIRS for side in "lr"))
TRUNK = [POINTS.index(f"{side}_{point}") for point in ("shoulder", "hip") for side in "lr"]
OPPOSITES = [POINTS.index(opposite(point)) for point in POINTS]
U, V = range(PIXEL.start, PIXEL.stop)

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
_ENDS = np.array([[POINTS.index(point) for point in span[:2]] for span in _SPANS])
_USUAL_SPANS_M = np.array([span[2] for span in _SPANS])
_FARTHEST_OUT = 2.0  # In half pictures from the middle. A tracker's guesses can be anywhere.
_COUNT = len(POINTS)
FEATURE_COUNT = 9 * _COUNT + 10 + len(_ENDS)


class View(NamedTuple):
    """A frame's landmarks, in the space of a camera that is turned to look at them."""

    turn: Floats  # (frames, 3, 3): from that space to the real camera's.
    distance_m: Floats  # (frames,): a rough one.
    slopes: Floats  # (frames, POINTS, 2): x and y over the distance; 0 for a point that is missing.
    rays: Floats  # (frames, POINTS, 3): unit, in the real camera's space; 0 likewise.
    world_m: Floats  # (frames, POINTS, 3): the tracker's own 3D points; 0 if it has none.
    confidence: Floats  # (frames, POINTS)
    is_inside: Floats  # (frames, POINTS): 1 in the picture.


def view_of(points: Floats, lens_px: Floats) -> View:
    """`points` is (frames, POINTS, COLUMNS), and `lens_px` (frames, 3) has the width, height and focal length."""
    shapes = (3, 3), (), (_COUNT, 2), (_COUNT, 3), (_COUNT, 3), (_COUNT,), (_COUNT,)
    view = View(*(np.zeros((len(points), *shape)) for shape in shapes))
    _fill_view(view, np.ascontiguousarray(points, float), np.ascontiguousarray(lens_px, float))
    return view


@kernel
def turned(turns: Floats, at: int, v: Vec) -> Vec:
    """From a view's space to the camera's."""
    return Vec(
        turns[at, 0, 0] * v.x + turns[at, 0, 1] * v.y + turns[at, 0, 2] * v.z,
        turns[at, 1, 0] * v.x + turns[at, 1, 1] * v.y + turns[at, 1, 2] * v.z,
        turns[at, 2, 0] * v.x + turns[at, 2, 1] * v.y + turns[at, 2, 2] * v.z,
    )


@kernel
def _along(turns: Floats, at: int, axis: int, v: Vec) -> float:
    """Of the camera's space, along an axis of the view's."""
    return float(turns[at, 0, axis] * v.x + turns[at, 1, axis] * v.y + turns[at, 2, axis] * v.z)


@kernel
def vector_at(rows: Floats, at: int, point: int) -> Vec:
    return Vec(rows[at, point, 0], rows[at, point, 1], rows[at, point, 2])


@kernel
def _weight(view: View, at: int, point: int) -> float:
    return float(
        (view.rays[at, point, 2] < 0) * (0.02 + view.is_inside[at, point] * (0.1 + view.confidence[at, point]))
    )


@kernel
def _span(rows: Floats, at: int, span: int) -> float:
    """Across the picture."""
    start, end = _ENDS[span, 0], _ENDS[span, 1]
    return math.hypot(rows[at, start, 0] - rows[at, end, 0], rows[at, start, 1] - rows[at, end, 1])


@kernel
def _has_depths(view: View, at: int) -> bool:
    total_m = 0.0
    for point in range(_COUNT):
        total_m += length(vector_at(view.world_m, at, point))
    return total_m > 0


@kernel
def _store_turn_towards(turns: Floats, at: int, direction: Vec) -> None:
    """The least turn that takes -Z there."""
    x, y, z = unit(direction)
    k = 1 / max(1 - z, 1e-6)
    for index, part in enumerate((1 - k * x * x, -k * x * y, -x, -k * x * y, 1 - k * y * y, -y, x, y, -z)):
        turns[at, index // 3, index % 3] = part


@entry
def _fill_view(view: View, points: Floats, lens_px: Floats) -> None:
    for at in range(len(points)):
        middle, across_px, down_px = ZERO, lens_px[at, 0] / 2, lens_px[at, 1] / 2
        for point in range(_COUNT):
            x, y = points[at, point, U] / across_px - 1, 1 - points[at, point, V] / down_px
            if not (points[at, point, CONFIDENCE] > 0 and math.isfinite(x + y)):
                continue
            view.is_inside[at, point] = max(abs(x), abs(y)) <= 1
            view.confidence[at, point] = min(points[at, point, CONFIDENCE], 1.0)
            x, y = clamp(x, -_FARTHEST_OUT, _FARTHEST_OUT), clamp(y, -_FARTHEST_OUT, _FARTHEST_OUT)
            ray = unit(Vec(x * across_px, y * down_px, -lens_px[at, 2]))
            for axis, part in enumerate(ray):
                view.rays[at, point, axis], own_m = part, points[at, point, axis]
                view.world_m[at, point, axis] = own_m if abs(own_m) < 3 else 0.0
            middle = middle + ray * _weight(view, at, point)
        _store_turn_towards(view.turn, at, middle)
        for point in range(_COUNT):
            ray = vector_at(view.rays, at, point)
            for axis in range(2):
                view.slopes[at, point, axis] = _along(view.turn, at, axis, ray) / max(
                    -_along(view.turn, at, 2, ray), 0.3
                )
        has_depths, spans_m2, spans2 = _has_depths(view, at), 9e-9, 1e-9
        for span in range(len(_ENDS)):
            share = _weight(view, at, _ENDS[span, 0]) * _weight(view, at, _ENDS[span, 1])
            spans_m2 += share * (_span(view.world_m, at, span) if has_depths else _USUAL_SPANS_M[span]) ** 2
            spans2 += share * _span(view.slopes, at, span) ** 2
        view.distance_m[at] = clamp(math.sqrt(spans_m2 / spans2), 0.25, 40.0)


def in_mirror(points: Floats, lens_px: Floats) -> Floats:
    """The landmarks of the mirrored picture. The arguments are as for `view_of`."""
    mirrored = points[:, OPPOSITES] * (-1, 1, 1, 1, -1, 1)
    mirrored[..., U] += lens_px[:, :1]
    return mirrored


def features_of(view: View, frames: Ints, forerunners: Ints, steps_s: Floats, is_moving: Floats) -> Numbers:
    """(len(frames), FEATURE_COUNT). Each frame's forerunner is `steps_s` earlier, or is the frame itself.

    Where the camera `is_moving` (1, else 0), the body's place in the picture means nothing, and only its shape is read.
    """
    features = np.empty((len(frames), FEATURE_COUNT), np.float32)
    _fill_features(features, view, frames, forerunners, np.array(steps_s, float), np.array(is_moving, float))
    return features


@entry
def _fill_features(
    features: Numbers, view: View, frames: Ints, forerunners: Ints, steps_s: Floats, is_moving: Floats
) -> None:
    for row in range(len(frames)):
        now, before, step_s, is_still = (
            frames[row],
            forerunners[row],
            clamp(steps_s[row], 1 / 120, 1.0),
            1 - is_moving[row],
        )
        distance_m, was_m, is_repeated = view.distance_m[now], view.distance_m[before], True
        for point in range(_COUNT):
            first, swing = 9 * point, vector_at(view.rays, now, point) - vector_at(view.rays, before, point)
            is_repeated = is_repeated and length(swing) == 0
            for axis in range(2):
                place_m = view.slopes[now, point, axis] * distance_m
                shift_m = place_m - view.slopes[before, point, axis] * was_m
                shift_m = _along(view.turn, now, axis, swing) * distance_m if is_still == 1 else shift_m
                shift_m *= view.confidence[now, point] * view.confidence[before, point] > 0
                features[row, first + axis] = 2.5 * place_m
                # Neither a shift nor a speed has the same size at every rate, so this is between the two.
                features[row, first + 5 + axis] = math.asinh(2 * shift_m / (step_s + 0.05))
            for axis in range(3):
                features[row, first + 2 + axis] = 2.5 * view.world_m[now, point, axis]
            features[row, first + 7], features[row, first + 8] = view.confidence[now, point], view.is_inside[now, point]
        whole = (
            3 * view.turn[now, 0, 2] * is_still,
            3 * view.turn[now, 1, 2] * is_still,
            is_still / distance_m + is_moving[row] / 3,
            is_still * math.log(distance_m / 3),
            math.log(step_s * 15),
            3 * step_s,
            is_still * math.asinh(20 * math.log(distance_m / was_m)),
            1.0 * _has_depths(view, now),
            1.0 * is_repeated,
            is_moving[row],
        )
        for index, number in enumerate(whole):
            features[row, 9 * _COUNT + index] = number
        for span in range(len(_ENDS)):  # How foreshortened each is.
            share = _span(view.slopes, now, span) * distance_m / _USUAL_SPANS_M[span]
            features[row, 9 * _COUNT + len(whole) + span] = 2 * min(share, 2.0) - 2
