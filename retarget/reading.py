"""Put a sensor's points on the stage, and say how far to trust each."""

import math

from humanoid.arrays import Floats
from humanoid.observation import GUESSED
from retarget.anatomy import HIP_WIDTH
from retarget.compiled import kernel
from retarget.proportions import seen_length_m
from retarget.rig import HIDDEN_AFTER_S, SURE, Rig
from retarget.sensor_points import ANKLE, HIP, KNEE, SIDE_MARKERS
from retarget.vectors import (
    TINY,
    UP,
    Vec,
    clamp,
    dot,
    inverse,
    length,
    put,
    rotate,
    scaled_along,
    turn_value,
    unit,
    value,
)

Lens = tuple[float, float, float]  # Width, height and focal length in pixels; zeros without a camera.

_FARTHEST_M = 100.0
_UNPLACED_DISTANCE_M = 3.0  # Where a body is put when its points are relative to the hips and there is no picture.
_JITTER_MEMORY_S = 2.0
_SLOWEST_JITTER_STEP_S = 0.07  # At lower rates a third difference is mostly real motion.
_STEADY_S = 0.3
# The geometric mean of a point's third difference across the ray, over its jitter, if half of an error lasts a frame.
_THIRD_DIFFERENCE_PER_JITTER = 2.95


@kernel
def ray_through(u: float, v: float, lens: Lens) -> Vec:
    return unit(Vec(u - lens[0] / 2, lens[1] / 2 - v, -lens[2]))


@kernel
def _distance_from_size_m(points: Floats, lens: Lens) -> float:
    """How far away the picture makes the 3D points seem."""
    metres, pixels = 0.0, 0.0
    for a in range(1, len(points)):
        apart_m = math.hypot(points[a, 0] - points[a // 2, 0], points[a, 1] - points[a // 2, 1])
        apart_px = math.hypot(points[a, 4] - points[a // 2, 4], points[a, 5] - points[a // 2, 5])
        if apart_m + apart_px < math.inf:
            metres, pixels = metres + apart_m, pixels + apart_px
    return clamp(lens[2] * metres / (pixels + TINY), 0.3, 30.0)


@kernel
def read_points(rig: Rig, points: Floats, lens: Lens) -> None:
    """Set each marker's `seen` place and its confidence, which is 0 for anything not to be used.

    In a picture a point is on its ray, at the depth that the 3D point has relative to the hips. How far the hips are
    is left to the fit.
    """
    stage, in_picture = rig.stage, rig.is_hip_centered and lens[2] > 0
    left, right = rig.markers[HIP].point, rig.markers[HIP + SIDE_MARKERS].point
    hips_u, hips_v = (points[left, 4] + points[right, 4]) / 2, (points[left, 5] + points[right, 5]) / 2
    if not abs(hips_u + hips_v) < math.inf:
        hips_u, hips_v = lens[0] / 2, lens[1] / 2
    to_hips = ray_through(clamp(hips_u, 0.0, lens[0]), clamp(hips_v, 0.0, lens[1]), lens)
    # The network gets the depths of an upright line right, and understates how far a point is from that line.
    up = rotate(inverse(turn_value(stage.sensor_turn)), UP)
    slope = up * (-dot(up, to_hips) / max(up.x**2 + up.y**2, 0.3))
    if rig.lost_s > HIDDEN_AFTER_S:
        rig.distance_m = _distance_from_size_m(points, lens) if in_picture else _UNPLACED_DISTANCE_M
    for index in range(rig.marker_count):
        marker = rig.markers[index]
        marker.confidence, steady_s, marker.steady_s, row = 0.0, marker.steady_s, 0.0, marker.point
        if row < 0:
            continue
        place, confidence = Vec(points[row, 0], points[row, 1], points[row, 2]), points[row, 3]
        if not (confidence > 0 and 0 < length(place) < _FARTHEST_M):
            continue
        if in_picture:
            u, v = points[row, 4], points[row, 5]
            if not (0 <= u <= lens[0] and 0 <= v <= lens[1]):  # The network invents what is outside.
                continue
            ray = ray_through(u, v, lens)
            upright_m = place.x * slope.x + place.y * slope.y
            depth_m = upright_m + marker.depth_gain * (place.z - upright_m)
            place = ray * (max(rig.distance_m - depth_m, 0.05) / max(dot(ray, to_hips), 0.2))
        elif rig.is_hip_centered:
            place = place - Vec(0.0, 0.0, rig.distance_m)
        marker.guessed_s = marker.guessed_s + rig.step_s if confidence <= GUESSED else 0.0
        marker.steady_s = steady_s + rig.step_s if confidence > GUESSED else 0.0
        # Legs at the edge of the view flicker between seen and invented.
        flickers = marker.is_leg and marker.unseen_s > HIDDEN_AFTER_S >= rig.lost_s and marker.steady_s < _STEADY_S
        if marker.guessed_s > HIDDEN_AFTER_S or flickers:
            marker.guessed_s = math.inf
            continue
        away = rotate(stage.sensor_turn, place)
        marker.confidence = min(confidence, 1.0)
        put(marker.seen.position, stage.sensor_position + away)
        put(marker.seen.ray, unit(away))
    for side in range(2):  # A knee is not enough to bring back a hidden leg.
        knee, ankle = rig.markers[KNEE + side * SIDE_MARKERS], rig.markers[ANKLE + side * SIDE_MARKERS]
        if knee.unseen_s > HIDDEN_AFTER_S and ankle.confidence == 0 and knee.steady_s < 5 * _STEADY_S:
            knee.confidence = 0.0


@kernel
def measure_jitter(rig: Rig) -> None:
    """Estimate the sensor's jitter from the trunk's third differences, and from bones that seem to change length."""
    product, count = 1.0, 0
    for index in range(rig.marker_count):
        marker = rig.markers[index]
        if not marker.is_trunk:
            continue
        now, past = value(marker.seen.position), marker.history
        marker.history_count = marker.history_count + 1 if marker.confidence >= SURE else 0
        if marker.history_count > 3 and rig.step_s < _SLOWEST_JITTER_STEP_S:
            third = now - past[2] + (past[1] - past[0]) * 3.0
            product, count = product * (length(scaled_along(third, value(marker.seen.ray), 1.0, 0.0)) + 1e-5), count + 1
        put(past[2], value(past[1]))
        put(past[1], value(past[0]))
        put(past[0], now)
    sample_m = product ** (1 / count) / _THIRD_DIFFERENCE_PER_JITTER if count else 0.0
    if not rig.is_hip_centered:
        stretch_m, count = 0.0, 0
        for index in range(HIP_WIDTH):
            miss_m = abs(seen_length_m(rig, rig.lengths[index]) - rig.lengths[index].value_m)
            if miss_m < 0.1:
                stretch_m, count = stretch_m + miss_m, count + 1
        sample_m = max(sample_m, 0.45 * stretch_m / max(count, 1))
    if sample_m == 0:
        return
    if rig.jitter_count > 5:
        sample_m = min(sample_m, 3 * rig.jitter_m)
    rig.jitter_count += 1
    gain = clamp(rig.step_s / _JITTER_MEMORY_S, 1 / rig.jitter_count, 1.0)
    rig.jitter_m = clamp(rig.jitter_m + gain * (sample_m - rig.jitter_m), rig.tuning.jitter_floor_m, 0.04)


@kernel
def weigh_points(rig: Rig) -> None:
    """Turn confidences into weights, and take off the depth error that a point shares with the one before it."""
    tuning = rig.tuning
    across = rig.jitter_m**2 + tuning.bias_across_m**2
    along = (tuning.jitter_along_ratio * rig.jitter_m) ** 2
    for index in range(rig.marker_count):
        marker, seen = rig.markers[index], rig.markers[index].seen
        if marker.confidence == 0:
            seen.across_weight = seen.along_weight = marker.depth_error_m = 0.0
            marker.unseen_s += rig.step_s
            continue
        marker.doubt_m, marker.unseen_s = tuning.guess_m * (1 - marker.confidence) ** 2, 0.0
        put(marker.accepted, value(seen.position))
        extra = marker.doubt_m**2 + marker.loose_m**2
        seen.across_weight, seen.along_weight = 1 / (across + extra), 1 / (along + marker.bias_along_m**2 + extra)
        if marker.after >= 0:
            marker.inherited_m = tuning.inherited_depth * rig.markers[marker.after].depth_error_m
            put(seen.position, seen.position - seen.ray * marker.inherited_m)
        if marker.touch_weight > 0:
            seen.along_weight += marker.touch_weight
            farther_m = marker.touch_distance_m - length(seen.position - rig.stage.sensor_position)
            put(seen.position, seen.position + seen.ray * (farther_m * marker.touch_weight / seen.along_weight))
