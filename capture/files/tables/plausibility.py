"""How like a person some points are, and in which units and axes. Points are (bodies, points, 3), NaN where unseen."""

import math
from itertools import permutations
from typing import NamedTuple

import numpy as np

from capture.files.tables.legend import AZURE_AXES, DIRECTIONS, KINECT_AXES, axes_matrix
from humanoid.arrays import Floats
from humanoid.layouts import AZURE_KINECT, Layout

# An adult's distances in metres, and the factor by which sensors and builds commonly differ from them.
_SPANS = """*_shoulder *_elbow 0.27 1.2, *_elbow *_wrist 0.24 1.2, *_hip *_knee 0.42 1.25, *_knee *_ankle 0.38 1.25,
    *_shoulder *_hip 0.48 1.2, l_shoulder r_shoulder 0.34 1.2, l_hip r_hip 0.18 1.35, *_wrist *_hand 0.08 1.5,
    *_ankle *_foot 0.11 1.5, *_wrist *_hand_tip 0.14 1.5, *_wrist *_thumb 0.1 1.5, head *_shoulder 0.32 1.25,
    pelvis *_hip 0.1 1.4, pelvis spine 0.17 1.9, spine *_shoulder 0.34 1.3, shoulder_center *_shoulder 0.19 1.25,
    neck *_shoulder 0.22 1.25, neck head 0.14 1.5, shoulder_center head 0.2 1.3, nose *_ear 0.14 1.4,
    chest *_shoulder 0.25 1.3, *_clavicle *_shoulder 0.15 1.3, nose *_eye 0.05 1.5"""
SPANS = {
    (start, end): (float(length_m), math.log(float(factor)))
    for span in _SPANS.split(",")
    for side in "lr"
    for start, end, length_m, factor in [span.replace("*", side).split()]
}
PLAUSIBLE = 1.8  # The greatest misfit of a person.
NEAREST_M = 0.4  # No depth sensor sees what is nearer.
CLEAR_FRONT_M = 0.02


class Build(NamedTuple):
    misfit: float  # The root mean square of the spans' errors, in their usual spreads. Infinite if none is seen.
    unit_m: float  # The unit in which they would be an adult.


def build_of(points: Floats, layout: Layout) -> Build:
    at, errors, spreads = _by_name(points, layout), [], []
    for (start, end), (length_m, spread) in SPANS.items():
        if start in at and end in at and (length := _median(np.linalg.norm(at[start] - at[end], axis=1))) >= 0:
            errors.append(math.log(length_m / max(length, 1e-12)))
            spreads.append(spread)
    if not errors:
        return Build(math.inf, math.nan)
    scale = float(np.median(errors))
    misfit = math.sqrt(np.mean(((np.array(errors) - scale) / spreads) ** 2))
    is_twisted = _median((_across(at, "shoulder") * _across(at, "hip")).sum(axis=1)) < 0  # The legs' sides swapped.
    return Build(misfit + PLAUSIBLE * is_twisted, math.exp(scale))


def likely_axes(points_m: Floats, layout: Layout) -> list[str]:
    """One answer, or two that are each other's mirror image if the body does not show where its front is."""
    for axes in (AZURE_AXES, KINECT_AXES) if layout is AZURE_KINECT else (KINECT_AXES, AZURE_AXES):
        stance = _stance(points_m @ axes_matrix(axes), layout)
        is_mirrored = stance.left[0] < -0.5 and not stance.front_m > CLEAR_FRONT_M
        if stance.is_in_view and not stance.up[1] < -0.5 and not is_mirrored:
            return [axes]
    every = [" ".join(words) for words in permutations(DIRECTIONS, 3)]
    stances = {axes: _stance(points_m @ m, layout) for axes in every if np.linalg.det(m := axes_matrix(axes))}

    def merit(axes: str) -> float:
        """Upright above all, then before the sensor, then facing it."""
        stance = stances[axes]
        return float(np.nan_to_num(4 * stance.up[1]) + 1.5 * stance.is_in_view + np.nan_to_num(stance.left[0]))

    both = [max((axes for axes in stances if np.linalg.det(axes_matrix(axes)) * way > 0), key=merit) for way in (1, -1)]
    if clear := [axes for axes in both if stances[axes].front_m > CLEAR_FRONT_M]:
        return clear[:1]
    return [axes for axes in both if stances[axes].is_in_view and stances[axes].left[0] > 0.5][:1] or both


def is_in_view(points_m: Floats) -> bool:
    """Whether, in our axes, they are where a sensor at the origin would see them."""
    seen_m = points_m[np.isfinite(points_m).all(axis=-1)]
    if not len(seen_m):
        return True
    x, y, z = np.median(seen_m, axis=0)
    return bool(np.percentile(-seen_m[:, 2], 5) > NEAREST_M and max(abs(x), abs(y)) < -z)


class _Stance(NamedTuple):
    up: Floats  # The mean of unit vectors. NaN if unseen.
    left: Floats
    front_m: float  # How far toes, knees and nose stand out to the front. Negative in a mirror.
    is_in_view: bool


def _stance(points_m: Floats, layout: Layout) -> _Stance:
    at = _by_name(points_m, layout)

    def middle(name: str) -> Floats:
        return (at[f"l_{name}"] + at[f"r_{name}"]) / 2 if f"l_{name}" in at else at.get(name, at["head"] * np.nan)

    ups = [middle(top) - middle(foot) for top, foot in (("shoulder", "hip"), ("head", "shoulder"), ("hip", "knee"))]
    up, left = _direction(ups), _direction([_across(at, "shoulder"), _across(at, "hip")])
    ahead = [middle("foot") - middle("ankle"), middle("nose") - middle("ear")]
    ahead += [middle("knee") - (middle("hip") + middle("ankle")) / 2, (middle("wrist") - middle("elbow")) / 2]
    fronts_m = [_median((offset * np.cross(left, up)).sum(axis=1)) for offset in ahead]
    return _Stance(_mean(up), _mean(left), float(_mean(np.array(fronts_m)[:, None])[0]), is_in_view(points_m))


def _direction(choices: list[Floats]) -> Floats:
    """In each body, along the first of `choices` that is seen."""
    chosen = choices[0]
    for other in choices[1:]:
        chosen = np.where(np.isnan(chosen), other, chosen)
    return np.asarray(chosen / (np.linalg.norm(chosen, axis=1, keepdims=True) + 1e-12))


def _by_name(points: Floats, layout: Layout) -> dict[str, Floats]:
    return dict(zip(layout.points, points.swapaxes(0, 1), strict=True))


def _across(at: dict[str, Floats], name: str) -> Floats:
    return at[f"l_{name}"] - at[f"r_{name}"]


def _mean(rows: Floats) -> Floats:
    seen = rows[np.isfinite(rows).all(axis=1)]
    return np.asarray(seen.mean(axis=0)) if len(seen) else np.full(rows.shape[1], np.nan)


def _median(values: Floats) -> float:
    seen = np.sort(values[np.isfinite(values)])
    return float(seen[len(seen) // 2]) if len(seen) else math.nan
