"""Where each marker is expected, and how firmly: a Kalman filter whose update is the body fit.

The expected acceleration grows with a marker's speed and with its recent surprise, so a still hand is smoothed heavily
and a punch hardly at all.
"""

import math

from retarget.body.anatomy import SIDE_STEP, UPPER_ARM
from retarget.body.markers import HELD, HIP, KNEES, SEAT, SIDE_MARKERS
from retarget.body.presence import HIDDEN_AFTER_S, Presence
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.live.state import Hold, Sightings, Stage, Touch, Track, Variances
from retarget.sensors.sensor import Sensor
from retarget.sensors.tuning import Tuning
from retarget.terms.seen import Evidence
from retarget.vectors import TINY, ZERO, dot, length, put, rotate, scaled_along, value

_UNKNOWN_SPEED_M_S = 1.5
_USUAL_DRIFT_M_S = 0.2  # A stated velocity with this error counts half.
_STILL_M_S = 0.08
_CALM_WEIGHT = 1 / 0.02**2
_TRUNK_PLAY = 4.0  # A trunk rolls on what it rests on, so it is held this much more loosely than a limb.


@kernel
def expect_markers(
    tracks: list[Track], body: Body, sightings: Sightings, sensor: Sensor, stage: Stage, step_s: float
) -> None:
    keep, hints, push = math.exp(-step_s / sensor.tuning.coasting_s), sensor.hints, ZERO
    if hints.velocity_error_m_s > 0 and not sensor.mount.is_moving and sightings.of[HIP].unseen_s == 0:
        miss = (
            rotate(stage.sensor_turn, hints.velocity)
            - (tracks[HIP].velocity + tracks[HIP + SIDE_MARKERS].velocity) * 0.5
        )
        push = miss * (sensor.tuning.stated_velocity / (1 + (hints.velocity_error_m_s / _USUAL_DRIFT_M_S) ** 2))
    for index in range(body.marker_count):
        track = tracks[index]
        put(track.velocity, track.velocity * (keep if sightings.of[index].unseen_s == 0 else keep * keep * keep))
        put(track.velocity, track.velocity + push * (0.0 if body.markers[index].is_leg else 1.0))
        put(track.previous, value(body.markers[index].position))
        put(track.expected, track.previous + track.velocity * step_s)


@kernel
def _advance(v: Variances, step_s: float, acceleration_m_s2: float, noise: float) -> float:
    """Predict and update the variances for a measurement of variance `noise`; return the prediction's variance."""
    kick = (acceleration_m_s2 * step_s) ** 2
    position = v.position + step_s * (2 * v.both + step_s * (v.velocity + kick / 4))
    both = v.both + step_s * (v.velocity + kick / 2)
    left = 1 - position / (position + noise)
    v.velocity_gain = both / position
    v.position, v.both, v.velocity = left * position, left * both, v.velocity + kick - both * both / (position + noise)
    return position


@kernel
def set_goals(
    goals: list[Evidence],
    tracks: list[Track],
    sightings: Sightings,
    body: Body,
    presence: Presence,
    sensor: Sensor,
    jitter_m: float,
    step_s: float,
) -> None:
    """Also advances the variances of `tracks`."""
    tuning = sensor.tuning
    across, along = jitter_m**2, (tuning.jitter_along_ratio * jitter_m) ** 2
    heed = 1 - math.exp(-step_s / tuning.surprise_memory_s)
    shared, total = ZERO, TINY
    for index in range(body.marker_count):
        if body.markers[index].is_trunk:
            seen, track = sightings.of[index].seen, tracks[index]
            shared = shared + (seen.position - track.expected - track.misfit) * seen.across_weight
            total += seen.across_weight
    shared, speed_m_s = shared * (1 / total), length(value(sensor.hints.velocity))
    square, floor_m = dot(shared, shared) + TINY, tuning.shared_floor * jitter_m / (1 + (speed_m_s / _STILL_M_S) ** 2)
    shared = shared * (tuning.shared_motion * square / (square + floor_m**2))

    for index in range(body.marker_count):
        goal, track, own, point = goals[index], tracks[index], sightings.of[index], sensor.points[index]
        put(goal.position, track.expected + shared * (0.0 if point.ball_share > 0 else 1.0))
        put(goal.ray, value(own.seen.ray))
        goal.across_weight = goal.along_weight = 0.0
        if presence.links[body.markers[index].link].is_fresh or own.unseen_s > HIDDEN_AFTER_S:
            put(track.surprise, ZERO)
            put(track.misfit, ZERO)
            for v in (track.across, track.along):
                v.position, v.both, v.velocity, v.velocity_gain = along, 0.0, _UNKNOWN_SPEED_M_S**2, 0.0
            continue
        doubt = own.doubt_m**2 if own.confidence > 0 else 1e4
        miss = own.seen.position - goal.position - track.misfit
        news = scaled_along(miss, value(goal.ray), 1.0, 1 / tuning.jitter_along_ratio)
        put(track.surprise, track.surprise * (1 - heed) + news * (heed * across / (across + doubt)))
        surprise_m = max(length(track.surprise) - tuning.surprise_floor * jitter_m, 0.0)
        acceleration = tuning.calm_m_s2 + tuning.acceleration_per_speed * length(track.velocity)
        acceleration = point.agility * acceleration + tuning.acceleration_per_surprise * surprise_m
        # Bias lowers a point's weight without making it any noisier, so its prediction is discounted alike.
        share = tuning.trust_across * across / (across + own.across_bias_m2)
        goal.across_weight = share / _advance(track.across, step_s, acceleration, across + doubt)
        share = tuning.trust_along * along / (along + own.along_bias_m2)
        goal.along_weight = share / _advance(track.along, step_s, acceleration * tuning.along_agility, along + doubt)


@kernel
def heed_contacts(goals: list[Evidence], body: Body, holds: list[Hold], touches: list[Touch], tuning: Tuning) -> None:
    """A held marker's goal is its anchor. And however still an arm has been, it gives way to a touch."""
    for which, marker in enumerate(HELD):
        if holds[which].is_held:
            play_m = tuning.anchor_m if which < KNEES else tuning.rest_anchor_m * (1 if which < SEAT else _TRUNK_PLAY)
            put(goals[marker].position, value(holds[which].anchor))
            goals[marker].across_weight = goals[marker].along_weight = 1 / play_m**2
    for side in range(2):
        most, first = max(touches[side].weight / 2, _CALM_WEIGHT), UPPER_ARM + side * SIDE_STEP
        for index in range(body.marker_count if touches[side].weight > 0 else 0):
            if first <= body.markers[index].link <= first + 2:
                goals[index].along_weight = min(goals[index].along_weight, most)


@kernel
def follow_fit(
    tracks: list[Track],
    sightings: Sightings,
    body: Body,
    goals: list[Evidence],
    tuning: Tuning,
    step_s: float,
) -> None:
    """Correct each marker's velocity by how far the fit put it from where it was expected."""
    heed = 1 - math.exp(-step_s / tuning.misfit_memory_s)
    for index in range(body.marker_count):
        track, own, marker = tracks[index], sightings.of[index], body.markers[index]
        across, along = track.across.velocity_gain, track.along.velocity_gain
        change = scaled_along(marker.position - track.expected, value(own.seen.ray), across, along)
        put(track.velocity, track.velocity + change if goals[index].across_weight > 0 else ZERO)
        if own.confidence > 0:
            put(track.misfit, track.misfit + (own.seen.position - marker.position - track.misfit) * heed)
