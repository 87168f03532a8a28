"""Put a sensor's points on the stage, and say how far to trust each."""

import math

from humanoid.arrays import Floats
from humanoid.observation import GUESSED
from retarget.body.markers import ANKLE, KNEE, SIDE_MARKERS, WRIST
from retarget.body.presence import HIDDEN_AFTER_S
from retarget.body.state import SLIDE, Body
from retarget.compiled import kernel
from retarget.live.state import Clock, Sightings, Stage, Touch
from retarget.sensors.camera import Lens, distance_from_size_m, place_on_ray, ray_to_hips
from retarget.sensors.sensor import Sensor
from retarget.vectors import UP, Vec, dot, inverse, length, put, rotate, turn_value, unit, value

_FARTHEST_M = 100.0
_STEADY_S = 0.3


@kernel
def read_points(
    sightings: Sightings, points: Floats, lens: Lens, sensor: Sensor, body: Body, stage: Stage, clock: Clock
) -> None:
    """Set each marker's seen place, its ray and its confidence."""
    to_hips, up = ray_to_hips(sensor, points, lens), rotate(inverse(turn_value(stage.sensor_turn)), UP)
    if clock.lost_s > HIDDEN_AFTER_S:
        sightings.distance_m = distance_from_size_m(points, lens)
    for index in range(body.marker_count):
        own, point = sightings.of[index], sensor.points[index]
        own.confidence, steady_s, own.steady_s, row = 0.0, own.steady_s, 0.0, point.row
        if row < 0:
            continue
        place, confidence = Vec(points[row, 0], points[row, 1], points[row, 2]), points[row, 3]
        if not (confidence > 0 and 0 < length(place) < _FARTHEST_M):
            continue
        if not sensor.tuning.sees_scale:
            place = place_on_ray(point, points, lens, to_hips, up, sightings.distance_m)
            if length(place) == 0:
                continue
        own.guessed_s = own.guessed_s + clock.step_s if confidence <= GUESSED else 0.0
        own.steady_s = steady_s + clock.step_s if confidence > GUESSED else 0.0
        # Legs at the edge of the view flicker between seen and invented.
        flickers = (
            body.markers[index].is_leg and own.unseen_s > HIDDEN_AFTER_S >= clock.lost_s and own.steady_s < _STEADY_S
        )
        if own.guessed_s > HIDDEN_AFTER_S or flickers:
            own.guessed_s = math.inf
            continue
        away = rotate(stage.sensor_turn, place)
        own.confidence = min(confidence, 1.0)
        put(own.seen.position, stage.sensor_position + away)
        put(own.seen.ray, unit(away))
    for side in range(2):  # A knee is not enough to bring back a hidden leg.
        knee, ankle = sightings.of[KNEE + side * SIDE_MARKERS], sightings.of[ANKLE + side * SIDE_MARKERS]
        if knee.unseen_s > HIDDEN_AFTER_S and ankle.confidence == 0 and knee.steady_s < 5 * _STEADY_S:
            knee.confidence = 0.0


@kernel
def weigh_points(
    sightings: Sightings, body: Body, sensor: Sensor, touches: list[Touch], stage: Stage, jitter_m: float, step_s: float
) -> None:
    """Turn confidences into weights, and take off the depth error that a point shares with the one before it."""
    tuning = sensor.tuning
    across, along = jitter_m**2 + tuning.bias_across_m**2, (tuning.jitter_along_ratio * jitter_m) ** 2
    for index in range(body.marker_count):
        own, seen, point = sightings.of[index], sightings.of[index].seen, sensor.points[index]
        if own.confidence == 0:
            seen.across_weight = seen.along_weight = own.depth_error_m = 0.0
            own.unseen_s += step_s
            continue
        own.doubt_m, own.unseen_s = tuning.guess_m * (1 - own.confidence) ** 2, 0.0
        put(own.accepted, value(seen.position))
        extra = own.doubt_m**2 + point.loose_m**2
        seen.across_weight, seen.along_weight = 1 / (across + extra), 1 / (along + point.bias_along_m**2 + extra)
        if point.after >= 0:
            own.inherited_m = tuning.inherited_depth * sightings.of[point.after].depth_error_m
            put(seen.position, seen.position - seen.ray * own.inherited_m)
    for side in range(2):  # A touch is a second measurement of the wrist's distance.
        touch, seen = touches[side], sightings.of[WRIST + side * SIDE_MARKERS].seen
        if touch.weight > 0 and seen.along_weight > 0:
            seen.along_weight += touch.weight
            farther_m = touch.distance_m - length(seen.position - stage.sensor_position)
            put(seen.position, seen.position + seen.ray * (farther_m * touch.weight / seen.along_weight))


@kernel
def compare_with_fit(sightings: Sightings, body: Body) -> None:
    """Slide the points along their rays as the fit did, and note each one's error in depth."""
    slide_m = body.unknowns[SLIDE].value
    sightings.distance_m = max(sightings.distance_m + slide_m, 0.2)
    for index in range(body.marker_count):
        own, seen = sightings.of[index], sightings.of[index].seen
        put(seen.position, seen.position + seen.ray * slide_m)
        if own.confidence > 0:
            own.depth_error_m = dot(seen.position - body.markers[index].position, value(seen.ray)) + own.inherited_m
