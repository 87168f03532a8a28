"""Keep the performer on what bears them, by moving the sensor on the stage."""

import math

from retarget.body.anatomy import ROOT, TORSO_LENGTH
from retarget.body.markers import ANKLE, FLESH_M, HELD, HELD_COUNT, HIP, KNEES, SHOULDER, SIDE_MARKERS
from retarget.body.presence import HIDDEN_AFTER_S
from retarget.compiled import kernel
from retarget.live.carrying import carry_sensor
from retarget.live.levels import KNOWN_FLOOR_S, ground_m, planted_height_m, seen_sole_m
from retarget.live.mounting import compose_turns
from retarget.live.state import Solver, Stage
from retarget.live.tilt import learn_tilt, middle, pair_unseen_s
from retarget.terms.soles import NEAR_FLOOR_M
from retarget.vectors import (
    FORWARD,
    IDENTITY,
    LEFT,
    UP,
    ZERO,
    Quat,
    Vec,
    clamp,
    compose,
    from_rotation_vector,
    length,
    put,
    put_turn,
    rotate,
    scaled_along,
    turn_value,
    value,
)

_UNSEEN_FLOOR_S = 0.7
_CARRY_S = 0.15
_QUICK_S, _SETTLING_S = 0.2, 0.5  # Times in which a gap to the floor is closed.
_MOST_DRIFT_M = 0.3
_DEPTH_HASTE = 5.0  # A small lean towards a camera is mostly its doubt about the distance, and is taken out sooner.
_FIRST_FLIGHT_S, _FACING_S = 0.5, 1.0
_LEAN_M = 0.15  # How far the shoulders of someone whose hips are out of view can move before they count as re-seated.


@kernel
def _floor_error_m(s: Solver) -> float:
    """How far to lower the performer in this frame."""
    stage, sightings, body, holds, levels, sensor = s.stage, s.sightings, s.body, s.holds, s.levels, s.sensor
    tuning, is_known, step_s = sensor.tuning, stage.floor_s >= KNOWN_FLOOR_S, s.clock.step_s
    height_m = planted_height_m(holds, levels, body)
    if height_m < math.inf:
        stage.aloft_s, stage.floor_s = 0.0, stage.floor_s + step_s
        excess_m = height_m - clamp(height_m, -tuning.floor_play_m, tuning.floor_play_m * tuning.hover_ratio)
        memory_s = tuning.carried_floor_s if sensor.mount.is_moving else tuning.floor_memory_s
        return excess_m * step_s / (min(stage.floor_s, memory_s) + 3 * step_s)
    root = body.links[ROOT]
    if not (holds[0].is_seen or holds[1].is_seen or s.presence.is_down) and rotate(root.turn, UP).y > 0.5:
        # With both legs hidden, the performer is taken to stand.
        is_hidden = min(sightings.of[ANKLE].unseen_s, sightings.of[ANKLE + SIDE_MARKERS].unseen_s) > HIDDEN_AFTER_S
        stage.floor_s *= 1 - is_hidden * step_s
        return is_hidden * (root.position.y - ground_m(levels) - body.standing_height_m) * step_s / _UNSEEN_FLOOR_S
    is_borne, borne_m = False, math.inf  # The second is the height of the lowest part that bears.
    for which in range(HELD_COUNT):
        hold, is_borne = holds[which], is_borne or holds[which].bears
        if hold.is_seen and which < KNEES:
            height_m = min(height_m, seen_sole_m(hold, body, which) - ground_m(levels))
        elif hold.is_seen:
            own_m = hold.recent.y - FLESH_M[which // 2] - levels.lowest_m
            height_m, borne_m = min(height_m, own_m), min(borne_m, own_m if hold.bears else math.inf)
    if height_m == math.inf:
        return 0.0
    stage.aloft_s = 0.0 if height_m < NEAR_FLOOR_M / 2 or (is_borne and is_known) else stage.aloft_s + step_s
    stage.floor_s += step_s * (is_borne and abs(height_m) < NEAR_FLOOR_M / 2)
    play_m = tuning.floor_play_m + 2 * s.jitter.size_m + tuning.bias_across_m
    excess_m, closing_s = height_m - clamp(height_m, -play_m, play_m * tuning.hover_ratio), math.inf
    if excess_m < 0:  # Under a known floor, they may be on their way to a lower one.
        is_lower = levels.under_feet_m < ground_m(levels) or not tuning.drifts
        if is_known and is_lower:
            closing_s, excess_m = tuning.drift_s, max(excess_m, -_MOST_DRIFT_M)
        else:
            closing_s = _QUICK_S
    elif stage.aloft_s > (tuning.flight_s if is_known else _FIRST_FLIGHT_S):
        closing_s = _QUICK_S
    elif is_borne and (borne_m < tuning.bed_m or height_m < min(tuning.bed_m, NEAR_FLOOR_M)):
        closing_s = _SETTLING_S  # Feet that are lifted well off the floor do not bring a seat down with them.
    return excess_m * min(step_s / closing_s, 1.0)


@kernel
def _heading_rad(turn: Quat) -> float:
    left = rotate(turn, LEFT)
    return math.atan2(-left.z, left.x)


@kernel
def _sensor_heading_rad(stage: Stage) -> float:
    """0 for one that looks along -Z, or straight up or down."""
    back = rotate(stage.sensor_turn, FORWARD)
    return math.atan2(back.x, back.z) if abs(back.y) < 0.9 else 0.0


@kernel
def _turn_stage(stage: Stage, pivot: Vec, angle_rad: float) -> None:
    turn = from_rotation_vector(UP * angle_rad)
    put_turn(stage.heading, compose(turn, turn_value(stage.heading)))
    put(stage.sensor_position, pivot + rotate(turn, stage.sensor_position - pivot))
    compose_turns(stage)


@kernel
def _first_shift(s: Solver, turned: Quat, sees_hips: bool) -> Vec:
    """To the origin, or to where the performer was before a cut, with their lowest part on the floor."""
    stage, body = s.stage, s.body
    root, height_m = value(body.links[ROOT].position), body.standing_height_m
    if not sees_hips:  # The second solve will start from the shoulders.
        root = middle(s.sightings, body, SHOULDER) - UP * s.shape.lengths[TORSO_LENGTH].value_m
    if pair_unseen_s(s.sightings, ANKLE) == 0 or s.presence.is_down:
        height_m = 0.0
        for which, index in enumerate(HELD):
            above_m = body.markers[index].floor_height_m + FLESH_M[which // 2]
            if which < KNEES or s.sightings.of[index].confidence > 0:
                height_m = max(height_m, above_m - rotate(turned, body.markers[index].position - root).y)
    if stage.keeps_heading and pair_unseen_s(s.sightings, ANKLE) == 0:
        own = compose(turned, turn_value(body.links[ROOT].turn))
        _turn_stage(stage, root, _heading_rad(turn_value(s.shown.turns[ROOT])) - _heading_rad(own))
    else:
        _turn_stage(stage, root, -_sensor_heading_rad(stage))
    place = value(s.shown.position) if stage.rejoins else root if stage.keeps_place else ZERO
    stage.rejoins = stage.keeps_heading = False
    return Vec(place.x, ground_m(s.levels) + height_m, place.z) - root


@kernel
def learn_stage(s: Solver) -> None:
    """Runs after the fit, and changes only the solver's `stage`. The first call places the performer."""
    stage, sightings, body, step_s = s.stage, s.sightings, s.body, s.clock.step_s
    root, speed_m_s, turned = value(body.links[ROOT].position), length(s.tracks[HIP].velocity), IDENTITY
    if s.sensor.tuning.is_stage_known:
        return
    sees_hips = s.presence.links[ROOT].unseen_s <= HIDDEN_AFTER_S
    if not stage.tilt.is_known:
        turned = learn_tilt(stage, sightings, body, s.holds, s.levels, s.sensor, speed_m_s, step_s)
    if not stage.is_placed:
        shift = _first_shift(s, turned, sees_hips)
    elif not s.presence.is_root_held:
        carry_sensor(stage, sightings, body, s.holds, s.sensor, step_s)
        shift = UP * -_floor_error_m(s)
    elif sees_hips:  # The root is held, so carry the sensor instead, until the hips are at it again.
        shift = (root - middle(sightings, body, HIP)) * min(step_s / _CARRY_S, 1.0)
    else:
        # Likewise, until the shoulders are above it. That is slow, so that a lean shows.
        seen = (sightings.of[SHOULDER].seen.position + sightings.of[SHOULDER + SIDE_MARKERS].seen.position) * 0.5
        lean = root + UP * (s.shape.lengths[TORSO_LENGTH].value_m + body.markers[SHOULDER].standard_offset.y) - seen
        far = max(1 - _LEAN_M / (length(lean) + 1e-9), 0.0)
        lean = scaled_along(lean, value(sightings.of[SHOULDER].seen.ray), 1.0, 1 + (_DEPTH_HASTE - 1) * (far == 0))
        shift = lean * (min(step_s * (0.25 + 6 * far), 1.0) if pair_unseen_s(sightings, SHOULDER) == 0 else 0.0)
    if s.presence.is_root_held:
        stage.floor_s = 0.0
        # At a desk, someone who faces a webcam that was moved should still face the viewer.
        _turn_stage(stage, root, -_sensor_heading_rad(stage) * min(step_s / _FACING_S, 1.0))
    put(stage.sensor_position, stage.sensor_position + shift)
    stage.is_placed = True
