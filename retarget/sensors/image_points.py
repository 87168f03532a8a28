"""Points that were seen only in a picture, as by OpenPose. Their depths are guessed.

The fit trusts them little, and improves on them.

A bone that looks short points towards the camera or away from it. Which it is follows from where the body faces and
from how people usually bend: knees and elbows go forward of hips and shoulders, and ankles behind knees.
"""

import math

import numpy as np

from humanoid.arrays import Floats
from humanoid.joints import SIDES
from humanoid.layouts import OPENPOSE
from humanoid.observation import CONFIDENCE, GUESSED, PIXEL, POSITION, Observation
from retarget.body.markers import on_face
from retarget.sensors import camera
from retarget.sensors.sensor import SensorPlan

_SHOULDERS_M, _HIPS_M, _TRUNK_M = 0.36, 0.19, 0.51
# From the trunk outwards: a bone's ends, its length, and how much it usually points forward and outward.
_BONES = (
    ("shoulder", "elbow", 0.29, 0.5, 0.5),
    ("elbow", "wrist", 0.25, 1.0, 0.0),
    ("hip", "knee", 0.42, 1.0, 0.15),
    ("knee", "ankle", 0.42, -1.0, 0.0),
)
# Points that ride on another: how far forward and outward of it they are.
_RIDERS = (
    ("ankle", "heel", -0.045, 0.0),
    ("ankle", "toe", 0.15, 0.02),
    ("head", "ear", 0.0, 0.075),
    ("head", "eye", 0.08, 0.032),
)
_NOSE_M = 0.11
_FLAT = 0.85  # Points stray, so a bone that shows this much of its length is taken to be flat.
_SURENESS = 0.6  # The sign may be wrong, so only this share of a depth is ventured.
_OWN_LENGTHS = 0.7, 1.25  # Of a standard bone's. Within these, the longest that a bone has looked lately is its length.
_GROWING_S, _SHRINKING_S = 0.15, 8.0
_DECISIVE = 3.0  # How quickly a usual direction decides the sign, as it turns towards the camera.
_YAW_MEMORY_S, _SCALE_MEMORY_S = 0.1, 0.5


class Lifter:
    """Give it one person's frames in order."""

    def __init__(self) -> None:
        self._at = {name: index for index, name in enumerate(OPENPOSE.points)}
        self._time_s, self._facing, self._px_per_m = -math.inf, np.zeros(2), 0.0
        self._lengths_m: dict[str, float] = {}  # By the bone's far end.

    def __call__(self, points: Floats, observation: Observation) -> Floats:
        """A copy of an observation's points, with positions relative to the hips."""
        if observation.camera is None:
            return points
        points, time_s = points.copy(), float(observation.time_s)
        is_seen = (points[:, CONFIDENCE] > GUESSED) & (np.abs(points[:, PIXEL]).sum(axis=1) < 1e6)
        flat = np.where(is_seen[:, None], points[:, PIXEL] * (1, -1), np.nan)
        seen = {name: flat[index] for name, index in self._at.items()}
        step_s, self._time_s = (time_s - self._time_s if time_s > self._time_s else 0.0), time_s
        px_per_m = _px_per_m(seen)
        if not px_per_m > 0:
            points[:, CONFIDENCE] = 0.0
            return points
        self._px_per_m += (px_per_m - self._px_per_m) * (-math.expm1(-step_s / _SCALE_MEMORY_S) or 1.0)
        seen = {name: place / self._px_per_m for name, place in seen.items()}
        self._facing += (_facing(seen) - self._facing) * -math.expm1(-step_s / _YAW_MEMORY_S)
        self._learn_lengths(seen, step_s)
        depths_m = _depths_m(seen, self._lengths_m, math.atan2(self._facing[1], self._facing[0]))
        points[:, POSITION][:, :2] = np.array(list(seen.values())) - np.nanmean(flat, axis=0) / self._px_per_m
        points[:, POSITION][:, 2] = [depths_m[name] for name in self._at]
        return points

    def _learn_lengths(self, seen: dict[str, Floats], step_s: float) -> None:
        bones = [("shoulder", _TRUNK_M, [_trunk(seen)])]
        bones += [(b, usual_m, [_span(seen, f"{s}_{a}", f"{s}_{b}") for s in SIDES]) for a, b, usual_m, *_ in _BONES]
        for end, usual_m, spans_m in bones:
            if shown_m := [length_m for span_m in spans_m if (length_m := math.hypot(*span_m)) > 0]:
                longest_m = min(max(*shown_m, _OWN_LENGTHS[0] * usual_m), _OWN_LENGTHS[1] * usual_m)
                own_m = self._lengths_m.setdefault(end, longest_m)
                memory_s = _GROWING_S if longest_m > own_m else _SHRINKING_S
                self._lengths_m[end] -= (longest_m - own_m) * math.expm1(-step_s / memory_s)


# Depths are only guessed from how short the bones look. Held loosely, they let a body of other proportions lean to fit.
_TUNING = camera.TUNING._replace(
    jitter_along_ratio=2.0,
    bias_across_m=0.02,
    bias_along_m=0.04,
    trunk_bias_ratio=1.0,
    leg_bias_ratio=1.0,
    trunk_depth_gain=1.0,
    arm_depth_gain=1.0,
    leg_depth_gain=1.0,
    picture_prior=1.0,
)

_MARKERS = camera.HEEL, camera.TOE._replace(offset_m=(0.0, -0.005, 0.02)), *on_face(0.015)

PLANS = (SensorPlan(OPENPOSE, _TUNING, _MARKERS, Lifter),)


def _span(seen: dict[str, Floats], start: str, end: str) -> Floats:
    return seen[end] - seen[start]


def _trunk(seen: dict[str, Floats]) -> Floats:
    return (_span(seen, "l_hip", "l_shoulder") + _span(seen, "r_hip", "r_shoulder")) / 2


def _px_per_m(seen: dict[str, Floats]) -> float:
    """The bones that look longest are those that lie flat in the picture."""
    spans = [(_trunk(seen), _TRUNK_M), (_span(seen, "l_shoulder", "r_shoulder"), _SHOULDERS_M)]
    spans += [(_span(seen, f"{s}_{a}", f"{s}_{b}"), length_m) for a, b, length_m, *_ in _BONES for s in SIDES]
    ratios = sorted(ratio for span, length_m in spans if (ratio := math.hypot(*span) / length_m) > 0)
    longest = ratios[len(ratios) // 2 :]
    return sum(longest) / len(longest) if longest else 0.0


def _facing(seen: dict[str, Floats]) -> Floats:
    """The cosine and sine of the turn from facing the camera to facing the picture's right."""
    trunk = _trunk(seen)
    right = np.array([trunk[1], -trunk[0]]) / size if (size := math.hypot(*trunk)) > 0 else np.array([1.0, 0.0])

    def share(*spans: tuple[str, str, float]) -> float:
        known = [(m, full_m) for a, b, full_m in spans if math.isfinite(m := float(_span(seen, a, b) @ right))]
        return sum(m for m, _ in known) / (sum(full_m for _, full_m in known) or 1.0)

    cosine = share(("r_shoulder", "l_shoulder", _SHOULDERS_M), ("r_hip", "l_hip", _HIPS_M))
    sine = share(*((f"{s}_heel", f"{s}_toe", 0.19) for s in SIDES), *((f"{s}_ear", "nose", _NOSE_M) for s in SIDES))
    return np.array([cosine, sine])


def _depth_m(span_m: Floats, length_m: float, towards_camera: float) -> float:
    shown = math.hypot(*span_m) / (_FLAT * length_m)
    return _SURENESS * length_m * math.sqrt(1 - shown**2) * math.tanh(_DECISIVE * towards_camera) if shown < 1 else 0.0


def _depths_m(seen: dict[str, Floats], lengths_m: dict[str, float], yaw_rad: float) -> dict[str, float]:
    """Towards the camera, from the middle of the hips."""
    forward, left = math.cos(yaw_rad), -math.sin(yaw_rad)
    chest_m = _depth_m(_trunk(seen), lengths_m.get("shoulder", _TRUNK_M), forward)
    depths_m = {"nose": 1.4 * chest_m + _NOSE_M * forward}
    for side, sign in SIDES.items():
        own_m = {
            "hip": sign * left * _HIPS_M / 2,
            "shoulder": chest_m + sign * left * _SHOULDERS_M / 2,
            "head": 1.4 * chest_m,
        }
        for start, end, usual_m, ahead, out in _BONES:
            span_m, length_m = _span(seen, f"{side}_{start}", f"{side}_{end}"), lengths_m.get(end, usual_m)
            own_m[end] = own_m[start] + _depth_m(span_m, length_m, ahead * forward + out * sign * left)
        for carrier, rider, ahead_m, out_m in _RIDERS:
            own_m[rider] = own_m[carrier] + ahead_m * forward + out_m * sign * left
        depths_m |= {f"{side}_{name}": depth_m for name, depth_m in own_m.items()}
    return depths_m
