"""Put a sensor's points on the stage, and say how far to trust each."""

import math

from humanoid.arrays import Floats
from humanoid.observation import GUESSED
from retarget.body.markers import ANKLE, KNEE, MAX_MARKERS, SIDE_MARKERS, WRIST
from retarget.body.presence import HIDDEN_AFTER_S
from retarget.body.state import SLIDE, Body
from retarget.compiled import kernel
from retarget.live.state import Clock, Hold, Sightings, Stage, Touch
from retarget.sensors.sensor import Sensor
from retarget.sensors.tuning import Tuning
from retarget.vectors import Vec, length, put, rotate, unit, value

_FARTHEST_M = 100.0
_STEADY_S = 0.3


@kernel
def read_points(sightings: Sightings, points: Floats, sensor: Sensor, body: Body, stage: Stage, clock: Clock) -> None:
    """Set each marker's seen place, its ray and its confidence."""
    for index in range(body.marker_count):
        own, point = sightings.of[index], sensor.points[index]
        own.confidence, steady_s, own.steady_s, row = 0.0, own.steady_s, 0.0, point.row
        if row < 0:
            continue
        place, confidence = Vec(points[row, 0], points[row, 1], points[row, 2]), points[row, 3]
        if not (confidence > 0 and 0 < length(place) < _FARTHEST_M):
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
        put(own.seen.ray, unit(away))
        put(own.seen.position, stage.sensor_position + away + own.seen.ray * sightings.farther_m)
    for side in range(2):  # A knee is not enough to bring back a hidden leg.
        knee, ankle = sightings.of[KNEE + side * SIDE_MARKERS], sightings.of[ANKLE + side * SIDE_MARKERS]
        if knee.unseen_s > HIDDEN_AFTER_S and ankle.confidence == 0 and knee.steady_s < 5 * _STEADY_S:
            knee.confidence = 0.0


@kernel
def weigh_points(
    sightings: Sightings, body: Body, sensor: Sensor, touches: list[Touch], stage: Stage, jitter_m: float, step_s: float
) -> None:
    """Turn confidences into weights."""
    tuning = sensor.tuning
    across, along = jitter_m**2, (tuning.jitter_along_ratio * jitter_m) ** 2
    for index in range(body.marker_count):
        own, seen, point = sightings.of[index], sightings.of[index].seen, sensor.points[index]
        row = min(max(point.row, 0), MAX_MARKERS - 1)  # A sensor with more rows than that states no errors.
        stated_m = sensor.hints.errors_m[row, 0], sensor.hints.errors_m[row, 1]
        own.across_bias_m2 = tuning.bias_across_m**2 + point.loose_m**2 + (tuning.stated_across * stated_m[0]) ** 2
        own.along_bias_m2 = tuning.bias_along_m**2 + point.loose_m**2 + (tuning.stated_along * stated_m[1]) ** 2
        if own.confidence == 0:
            seen.across_weight = seen.along_weight = 0.0
            own.unseen_s += step_s
            continue
        own.doubt_m, own.unseen_s = tuning.guess_m * (1 - own.confidence) ** 2, 0.0
        put(own.accepted, value(seen.position))
        seen.across_weight = 1 / (across + own.across_bias_m2 + own.doubt_m**2)
        seen.along_weight = 1 / (along + own.along_bias_m2 + own.doubt_m**2)
    for side in range(2):  # A touch is a second measurement of the wrist's distance.
        touch, seen = touches[side], sightings.of[WRIST + side * SIDE_MARKERS].seen
        if touch.weight > 0 and seen.along_weight > 0:
            seen.along_weight += touch.weight
            farther_m = touch.distance_m - length(seen.position - stage.sensor_position)
            put(seen.position, seen.position + seen.ray * (farther_m * touch.weight / seen.along_weight))


@kernel
def slide_points(sightings: Sightings, body: Body, holds: list[Hold], tuning: Tuning, step_s: float) -> None:
    """Move the points along their rays as the fit did, and the next frames' points nearly as far."""
    slide_m = body.unknowns[SLIDE].value
    stands = max(holds[0].bears * holds[0].held_s, holds[1].bears * holds[1].held_s) > _STEADY_S
    memory_s = tuning.stance_memory_s if stands else tuning.distance_memory_s
    sightings.farther_m = (sightings.farther_m + slide_m) * math.exp(-step_s / memory_s)
    for index in range(body.marker_count):
        seen = sightings.of[index].seen
        put(seen.position, seen.position + seen.ray * slide_m)
