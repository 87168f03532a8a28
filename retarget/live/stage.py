"""Keep the performer on the floor, by moving the sensor on the stage."""

import math

from retarget.body.anatomy import ROOT, TORSO_LENGTH
from retarget.body.markers import ANKLE, BALL_OF_FOOT, HIP, KNEE, SHOULDER, SIDE_MARKERS
from retarget.body.presence import HIDDEN_AFTER_S, Presence
from retarget.body.shape import Shape
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.live.state import Foot, Sightings, Stage, Track
from retarget.live.tilt import learn_tilt, middle, pair_unseen_s, seen_place
from retarget.sensors.tuning import Tuning
from retarget.terms.aims import HEAD_AIM, Aim
from retarget.terms.soles import NEAR_FLOOR_M
from retarget.vectors import (
    IDENTITY,
    TINY,
    UP,
    Vec,
    clamp,
    length,
    put,
    rotate,
    value,
)

_UNSEEN_FLOOR_S = 0.7
_CARRY_S = 0.15
_LONGEST_FLIGHT_S = 4.0  # Whoever stays above the floor for longer is standing on it.
_LEAN_M = 0.15  # How far the shoulders of someone whose hips are out of view can move before they count as re-seated.


@kernel
def _farther_by_size_m(sightings: Sightings, body: Body, side: int) -> float:
    """How much farther than the fit a camera's own depths and the lengths of one side's bones put the body."""
    step, seen_m, own_m = side * SIDE_MARKERS, TINY, TINY
    for start, end in (SHOULDER, HIP), (HIP, KNEE), (KNEE, ANKLE):
        if sightings.of[end + step].confidence > 0:
            seen_m += length(seen_place(sightings, body, start + step) - seen_place(sightings, body, end + step))
            own_m += length(body.markers[start + step].position - body.markers[end + step].position)
    return sightings.distance_m * clamp(own_m / seen_m - 1, -0.2, 0.2)


@kernel
def _unfitted_drop_m(sightings: Sightings, body: Body, tuning: Tuning, side: int) -> float:
    """How much lower the evidence alone puts an ankle than the fit has accepted.

    One camera's fit can meet a wrong floor by moving the body along the rays and folding it, which hides the error.
    """
    ankle = sightings.of[ANKLE + side * SIDE_MARKERS]
    farther_m = tuning.floor_by_size * _farther_by_size_m(sightings, body, side)
    return -(tuning.inherited_depth * ankle.depth_error_m + farther_m) * ankle.seen.ray.y


@kernel
def _floor_error_m(
    stage: Stage, sightings: Sightings, body: Body, feet: list[Foot], tuning: Tuning, jitter_m: float, step_s: float
) -> float:
    """How far to lower the performer in this frame."""
    height_m, is_planted = math.inf, False
    for side in range(2):
        foot = feet[side]
        if foot.is_seen:
            sole_m = foot.recent.y - body.markers[BALL_OF_FOOT + side * SIDE_MARKERS].floor_height_m
            sole_m -= _unfitted_drop_m(sightings, body, tuning, side)
            if foot.is_planted and is_planted:
                height_m = (height_m + sole_m) / 2 if abs(height_m - sole_m) < 0.05 else min(height_m, sole_m)
            elif foot.is_planted or not is_planted:
                height_m = sole_m if foot.is_planted else min(height_m, sole_m)
            is_planted = is_planted or foot.is_planted
    if height_m == math.inf:  # With both legs hidden, the performer is taken to stand.
        is_hidden = min(sightings.of[ANKLE].unseen_s, sightings.of[ANKLE + SIDE_MARKERS].unseen_s) > HIDDEN_AFTER_S
        stage.floor_s *= 1 - is_hidden * step_s
        return is_hidden * (body.links[ROOT].position.y - body.standing_height_m) * step_s / _UNSEEN_FLOOR_S
    stage.aloft_s = 0.0 if is_planted or height_m < NEAR_FLOOR_M / 2 else stage.aloft_s + step_s
    is_aloft = (
        stage.aloft_s > (_LONGEST_FLIGHT_S if stage.floor_s > 0 else 0.5)
        and body.links[ROOT].position.y > height_m + 0.3
    )
    play_m = tuning.floor_play_m if is_planted else tuning.floor_play_m + 2 * jitter_m + tuning.bias_across_m
    excess_m = height_m - clamp(height_m, -play_m, play_m * tuning.hover_ratio)
    if is_planted:
        stage.floor_s += step_s
        return excess_m * step_s / (min(stage.floor_s, tuning.floor_memory_s) + 3 * step_s)
    return excess_m * min(step_s / 0.2, 1.0) if excess_m < 0 or is_aloft else 0.0


@kernel
def learn_stage(
    stage: Stage,
    sightings: Sightings,
    body: Body,
    shape: Shape,
    presence: Presence,
    feet: list[Foot],
    tracks: list[Track],
    aims: list[Aim],
    tuning: Tuning,
    jitter_m: float,
    step_s: float,
) -> None:
    """Runs after the fit. The first call puts the performer at the origin, upright and on the floor."""
    root, speed_m_s, turned = value(body.links[ROOT].position), length(tracks[HIP].velocity), IDENTITY
    if tuning.is_stage_known:
        return
    sees_hips = presence.links[ROOT].unseen_s <= HIDDEN_AFTER_S
    if not stage.tilt.is_known:
        turned = learn_tilt(stage, sightings, body, presence, feet, aims[HEAD_AIM], tuning, speed_m_s, step_s)
    if not stage.is_placed:
        height_m = body.standing_height_m
        if pair_unseen_s(sightings, ANKLE) == 0:
            height_m = 0.1
            for side in range(2):
                ball = body.markers[BALL_OF_FOOT + side * SIDE_MARKERS]
                height_m = max(height_m, ball.floor_height_m - rotate(turned, ball.position - root).y)
        shift = UP * (height_m - root.y) if stage.keeps_place else Vec(0.0, height_m, 0.0) - root
    elif not presence.is_root_held:
        shift = UP * -_floor_error_m(stage, sightings, body, feet, tuning, jitter_m, step_s)
    elif sees_hips:  # The root is held, so carry the sensor instead, until the hips are at it again.
        farther = sightings.of[HIP].seen.ray * (
            (_farther_by_size_m(sightings, body, 0) + _farther_by_size_m(sightings, body, 1)) / 2
        )
        shift, stage.floor_s = (root - middle(sightings, body, HIP) - farther) * min(step_s / _CARRY_S, 1.0), 0.0
    else:
        # Likewise, until the shoulders are above it. That is slow, so that a lean shows.
        seen = (sightings.of[SHOULDER].seen.position + sightings.of[SHOULDER + SIDE_MARKERS].seen.position) * 0.5
        lean = root + UP * (shape.lengths[TORSO_LENGTH].value_m + body.markers[SHOULDER].standard_offset.y) - seen
        far = max(1 - _LEAN_M / (length(lean) + 1e-9), 0.0)
        shift = lean * (min(step_s * (0.25 + 6 * far), 1.0) if pair_unseen_s(sightings, SHOULDER) == 0 else 0.0)
        stage.floor_s = 0.0
    put(stage.sensor_position, stage.sensor_position + shift)
    stage.is_placed = True
