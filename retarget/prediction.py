"""Where each marker is expected, and how firmly: a Kalman filter whose update is the body fit.

The expected acceleration grows with a marker's speed and with its recent surprise, so a still hand is smoothed heavily
and a punch hardly at all.
"""

import math

from retarget.anatomy import SIDE_STEP, UPPER_ARM
from retarget.compiled import kernel
from retarget.rig import HIDDEN_AFTER_S, SLIDE, Rig, Variances
from retarget.sensor_points import SIDE_MARKERS, WRIST
from retarget.vectors import TINY, ZERO, dot, length, put, scaled_along, value

_UNKNOWN_SPEED_M_S = 1.5
_CALM_WEIGHT = 1 / 0.02**2


@kernel
def expect_markers(rig: Rig) -> None:
    keep = math.exp(-rig.step_s / rig.tuning.coasting_s)
    for index in range(rig.marker_count):
        marker = rig.markers[index]
        put(marker.velocity, marker.velocity * (keep if marker.unseen_s == 0 else keep * keep * keep))
        put(marker.previous, value(marker.position))
        put(marker.expected, marker.position + marker.velocity * rig.step_s)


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
def set_goals(rig: Rig) -> None:
    tuning, step_s = rig.tuning, rig.step_s
    across, along = rig.jitter_m**2, (tuning.jitter_along_ratio * rig.jitter_m) ** 2
    heed = 1 - math.exp(-step_s / tuning.surprise_memory_s)
    shared, total = ZERO, TINY
    for index in range(rig.marker_count):
        marker = rig.markers[index]
        if marker.is_trunk:
            weight = marker.seen.across_weight
            shared, total = shared + (marker.seen.position - marker.expected - marker.misfit) * weight, total + weight
    shared = shared * (tuning.shared_motion / total)

    for index in range(rig.marker_count):
        marker = rig.markers[index]
        put(marker.goal, marker.expected + shared * (0.0 if marker.ball_share > 0 else 1.0))
        marker.goal_across_weight = marker.goal_along_weight = 0.0
        if rig.links[marker.link].is_fresh or marker.unseen_s > HIDDEN_AFTER_S:
            put(marker.surprise, ZERO)
            put(marker.misfit, ZERO)
            for v in (marker.across, marker.along):
                v.position, v.both, v.velocity, v.velocity_gain = along, 0.0, _UNKNOWN_SPEED_M_S**2, 0.0
            continue
        doubt = marker.doubt_m**2 if marker.confidence > 0 else 1e4
        news = scaled_along(
            marker.seen.position - marker.goal - marker.misfit,
            value(marker.seen.ray),
            1.0,
            1 / tuning.jitter_along_ratio,
        )
        put(marker.surprise, marker.surprise * (1 - heed) + news * (heed * across / (across + doubt)))
        surprise_m = max(length(marker.surprise) - tuning.surprise_floor * rig.jitter_m, 0.0)
        acceleration = tuning.calm_m_s2 + tuning.acceleration_per_speed * length(marker.velocity)
        acceleration = marker.agility * acceleration + tuning.acceleration_per_surprise * surprise_m
        # Bias lowers a point's weight without making it any noisier, so its prediction is discounted alike.
        loose = marker.loose_m**2
        share = tuning.trust_across * across / (across + tuning.bias_across_m**2 + loose)
        marker.goal_across_weight = share / _advance(marker.across, step_s, acceleration, across + doubt)
        share = tuning.trust_along * along / (along + marker.bias_along_m**2 + loose)
        marker.goal_along_weight = share / _advance(
            marker.along, step_s, acceleration * tuning.along_agility, along + doubt
        )
    for side in range(2):  # However still an arm has been, it gives way to a touch.
        most, first = rig.markers[WRIST + side * SIDE_MARKERS].touch_weight / 2, UPPER_ARM + side * SIDE_STEP
        for index in range(rig.marker_count if most > 0 else 0):
            if first <= rig.markers[index].link <= first + 2:
                rig.markers[index].goal_along_weight = min(
                    rig.markers[index].goal_along_weight, max(most, _CALM_WEIGHT)
                )


@kernel
def follow_fit(rig: Rig) -> None:
    """Correct each marker's velocity by how far the fit put it from where it was expected."""
    slide_m = rig.unknowns[SLIDE].value
    rig.distance_m, rig.unknowns[SLIDE].value = max(rig.distance_m + slide_m, 0.2), 0.0
    heed = 1 - math.exp(-rig.step_s / rig.tuning.misfit_memory_s)
    for index in range(rig.marker_count):
        marker = rig.markers[index]
        ray = value(marker.seen.ray)
        put(marker.seen.position, marker.seen.position + ray * slide_m)
        if marker.goal_across_weight > 0:
            change = scaled_along(
                marker.position - marker.expected, ray, marker.across.velocity_gain, marker.along.velocity_gain
            )
            put(marker.velocity, marker.velocity + change)
        else:
            put(marker.velocity, ZERO)
        if marker.confidence > 0:
            miss = marker.seen.position - marker.position
            marker.depth_error_m = dot(miss, ray) + marker.inherited_m
            put(
                marker.misfit,
                marker.misfit
                + (miss - marker.misfit) * (1.0 if rig.links[marker.link].is_fresh and rig.is_hip_centered else heed),
            )
