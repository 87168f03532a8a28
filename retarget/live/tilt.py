"""Find which way is up, from how the performer balances and where they step."""

import math

from retarget.body.anatomy import ROOT
from retarget.body.markers import ANKLE, BALL_OF_FOOT, HANDS, HIP, MASS, SHOULDER, SIDE_MARKERS, WRIST
from retarget.body.presence import HIDDEN_AFTER_S
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.live.mounting import compose_turns
from retarget.live.state import Hold, Levels, Sightings, Stage, Stroll, Tilt
from retarget.sensors.sensor import Sensor
from retarget.sensors.tuning import Tuning
from retarget.vectors import (
    FORWARD,
    IDENTITY,
    LEFT,
    TINY,
    UP,
    ZERO,
    Quat,
    Vec,
    blend,
    clamp,
    compose,
    cross,
    dot,
    from_rotation_vector,
    inverse,
    length,
    put,
    put_turn,
    rotate,
    scaled_along,
    turn_value,
    unit,
    value,
)

_SOLE_SHARE = 0.3  # The weight rests this far from the ankle to the ball.
_SWAY_RAD = 0.15  # How far from upright a standing body may be at any one moment.
_SEATED_RAD = 0.3  # The same for the trunk of someone who does not stand. With no legs in view, it is the only guide.
_FIRST_LOOK = 0.05  # Of a look, so that a runner's first stride is not taken for a tilt.
_STATED_LOOKS = 4.0  # What the first up that a sensor states is worth.
_STANCE_M, _STROLL_M_S = 0.3, 0.5  # A stance this wide, or this speed, halves the worth of a look.
_TRUNK_WORTH = 0.003  # Of a look at a trunk or head alone, relative to one at a standing body.
# A body that is further than these from upright is bending, leaning or lying: on the stage, and for a level sensor.
_STEEPEST_COSINE, _PITCHED_SINE, _ROLLED_SINE = math.cos(math.radians(30)), math.sin(math.radians(40)), 0.45
_AFOOT_S = 0.12
_BRACED_M = 0.3  # A hand this far ahead of its shoulder may be holding on, and a foot this far up may be on a rung.
_STRIDES_M, _STEADY_COSINE = 0.6, 0.94  # A walk goes this far across the body's length, which keeps its direction.
_FOOTPRINT_S = 1.0  # Contact time that counts as one independent footprint.
_STATED_RAD = 0.06  # An up that the sensor states with this error is worth half a look.
_MEMORY_S, _MOVING_MEMORY_S = 60.0, 3.0  # A turn that is worked out from the picture drifts.
_GRAVITY_S = 0.3  # A measured gravity is smoothed over this time.
_LEVEL_BY_FOOTPRINTS = 0.3  # The least tilt that footprints can show, relative to `Tuning.level_rad`.


@kernel
def seen_place(sightings: Sightings, body: Body, index: int) -> Vec:
    """Where a marker was seen, if it was. The fit would only confirm the stage that it was made on."""
    own = sightings.of[index]
    return value(own.seen.position if own.confidence > 0.5 else body.markers[index].position)


@kernel
def middle(sightings: Sightings, body: Body, marker: int) -> Vec:
    """Halfway between a marker of the left side and its opposite."""
    return (seen_place(sightings, body, marker) + seen_place(sightings, body, marker + SIDE_MARKERS)) * 0.5


@kernel
def pair_unseen_s(sightings: Sightings, marker: int) -> float:
    return max(sightings.of[marker].unseen_s, sightings.of[marker + SIDE_MARKERS].unseen_s)


@kernel
def _bearing(sightings: Sightings, body: Body, step: int) -> Vec:
    """Where a foot carries the weight."""
    sole = body.markers[BALL_OF_FOOT + step].position - body.markers[ANKLE + step].position
    return seen_place(sightings, body, ANKLE + step) + sole * _SOLE_SHARE


@kernel
def _from_stage(stage: Stage) -> Quat:
    return inverse(compose(turn_value(stage.heading), turn_value(stage.level)))


@kernel
def _free_hands(sightings: Sightings, body: Body, trunk: Vec) -> int:
    """How many are neither ahead of their shoulders, nor behind or above them, as hands that hold on are."""
    ahead, count = rotate(body.links[ROOT].turn, FORWARD), 0
    for step in 0, SIDE_MARKERS:
        reach = seen_place(sightings, body, WRIST + step) - seen_place(sightings, body, SHOULDER + step)
        count += abs(dot(reach, ahead)) < _BRACED_M and dot(reach, trunk) < _BRACED_M / 3
    return count


@kernel
def _watch_stroll(stroll: Stroll, hips: Vec, up: Vec, left: Vec, feet: Vec) -> None:
    """Rolling over turns the body's left, swinging turns its up, and in sliding the feet stay as they are."""
    if dot(up, value(stroll.up)) < _STEADY_COSINE or dot(left, value(stroll.left)) < 0.7:
        put(stroll.start, hips)
        put(stroll.up, up)
        put(stroll.left, left)
        put(stroll.feet, feet)
    way = scaled_along(hips - stroll.start, up, 1.0, 0.0)
    stroll.has_walked = length(way) > _STRIDES_M and abs(dot(feet - stroll.feet, unit(way))) > _STRIDES_M / 3


@kernel
def _gather_tilt(
    stage: Stage, sightings: Sightings, body: Body, levels: Levels, sensor: Sensor, speed_m_s: float, step_s: float
) -> None:
    """A standing body's mass is over its feet on average."""
    tilt, has_legs = stage.tilt, pair_unseen_s(sightings, ANKLE) <= HIDDEN_AFTER_S
    hips, ankles = middle(sightings, body, HIP), middle(sightings, body, ANKLE)
    trunk, legs = unit(middle(sightings, body, SHOULDER) - hips), hips - ankles
    left, right = _bearing(sightings, body, 0), _bearing(sightings, body, SIDE_MARKERS)
    right_share = clamp(0.5 + dot(left - right, trunk) / 0.3, 0.0, 1.0)  # A raised foot bears no weight.
    mass = (left + (right - left) * right_share) * -1.0
    for marker, share in MASS:
        mass = mass + middle(sightings, body, marker) * share
    stands = (
        pair_unseen_s(sightings, ANKLE) == 0
        and length(legs) > 0.75 * body.standing_height_m
        and dot(unit(legs), trunk) > 0.85
    )
    # Balance shows best between feet that are close together, and in someone who keeps still.
    calm = 1 / (1 + (length(left - right) / _STANCE_M) ** 2 + (speed_m_s / _STROLL_M_S) ** 2)
    direction, weight = (unit(mass), calm * sensor.tuning.balance_worth) if stands else (trunk, _TRUNK_WORTH)
    seen, is_near = rotate(_from_stage(stage), direction), direction.y > _STEEPEST_COSINE
    if not tilt.is_stated:
        free = _free_hands(sightings, body, trunk)
        if stands and not is_near and length(value(sensor.mount.up)) == 0:
            back = inverse(turn_value(stage.sensor_turn))
            turned = rotate(back, direction), rotate(back, rotate(body.links[ROOT].turn, LEFT))
            _watch_stroll(
                stage.stroll,
                rotate(back, hips - stage.sensor_position),
                turned[0],
                turned[1],
                rotate(back, left - right),
            )
        else:
            put(stage.stroll.up, ZERO)
        is_usual = seen.y > 0 and abs(seen.z) < _PITCHED_SINE and abs(seen.x) < _ROLLED_SINE
        is_near = is_near or (is_usual and tilt.upright_s < sensor.tuning.sway_s)
        is_afoot = levels.aloft_s < _AFOOT_S or not stage.is_placed
        is_climbing = levels.feet_m[0] != 0 or levels.feet_m[1] != 0
        is_balanced = is_afoot and free > is_climbing and abs(dot(left - right, trunk)) < _BRACED_M
        is_balanced = is_balanced and dot(unit(legs), trunk) > sensor.tuning.straight_cosine
        is_near = is_near and (is_balanced if stands else not has_legs)
    if is_near:
        tilt.upright_s = min(tilt.upright_s + weight * step_s, _MEMORY_S)
        tilt.has_stood, tilt.has_legs = tilt.has_stood or stands, has_legs
        put(tilt.upright, tilt.upright + (seen - tilt.upright) * (weight * step_s / tilt.upright_s))


@kernel
def _gather_prints(stage: Stage, holds: list[Hold], levels: Levels, tuning: Tuning, step_s: float) -> None:
    """Of feet and hands, but only on the first level, where they lie in one plane."""
    tilt = stage.tilt
    for which in 0, 1, HANDS, HANDS + 1:
        hold, is_hand = holds[which], which >= HANDS
        is_down = hold.recent.y < 2 * tuning.hand_reach_m if is_hand else levels.feet_m[which] == 0
        if hold.bears and hold.is_seen and is_down:
            tilt.steps_s = min(tilt.steps_s + step_s, _MEMORY_S)
            share = step_s / tilt.steps_s
            apart = rotate(_from_stage(stage), hold.recent - stage.sensor_position) - tilt.steps_mean
            put(tilt.steps_mean, tilt.steps_mean + apart * share)
            for row, part in enumerate(apart):
                put(tilt.steps_spread[row], (tilt.steps_spread[row] + apart * (share * part)) * (1 - share))


@kernel
def _gather_stated_tilt(tilt: Tilt, up: Vec, error_rad: float, memory_s: float, has_legs: bool, step_s: float) -> None:
    weight_s = step_s / (1 + (error_rad / _STATED_RAD) ** 2)
    tilt.upright_s, tilt.has_legs = min(tilt.upright_s + weight_s, memory_s), has_legs
    tilt.is_stated = tilt.has_stood = True
    put(tilt.upright, tilt.upright + (up - tilt.upright) * (weight_s / tilt.upright_s))


@kernel
def _unless_level(angle_rad: float, weight: float, least_rad: float) -> float:
    """Most sensors are level, so a tilt counts only once it stands out from its own uncertainty."""
    share = clamp(
        min((abs(angle_rad) * math.sqrt(weight) - 1.5) / 1.2, abs(angle_rad) / (least_rad + TINY) - 1), 0.0, 1.0
    )
    return angle_rad * share * share * (3 - 2 * share)


@kernel
def _likeliest_turn(tilt: Tilt, tuning: Tuning, may_be_level: bool) -> Quat:
    """Minimise `balance · |up - upright|² + footprints · up' · spread · up`."""
    looks = (_STATED_LOOKS if tilt.is_stated else _FIRST_LOOK) + tilt.upright_s / tuning.sway_s
    sway = _SWAY_RAD**2 / looks if tilt.has_stood else _SEATED_RAD**2 * tilt.has_legs
    balance, footprints = (
        1 / (tuning.balance_rad**2 + sway),
        min(tilt.steps_s / _FOOTPRINT_S, 4.0) / tuning.footprint_m**2,
    )
    a = LEFT * balance + tilt.steps_spread[0] * footprints
    b = UP * balance + tilt.steps_spread[1] * footprints
    c = FORWARD * balance + tilt.steps_spread[2] * footprints
    upright = value(tilt.upright)
    up = unit(cross(b, c) * upright.x + cross(c, a) * upright.y + cross(a, b) * upright.z)
    # Footprints that are steeper than balance allows are on steps or a slope.
    if dot(up, unit(upright)) < math.cos(tuning.agree_rad + math.sqrt(sway) / 2) and up.y < unit(upright).y:
        a, b, c, up = LEFT * balance, UP * balance, FORWARD * balance, unit(upright)
    roll, pitch, across = math.atan2(up.x, up.y), -math.asin(clamp(up.z, -1.0, 1.0)), max(a.x, b.y)
    if may_be_level:  # Footprints are believed sooner than balance is.
        roll_least_rad = tuning.level_rad * max(balance / across, _LEVEL_BY_FOOTPRINTS)
        roll = _unless_level(roll, (0.5 if tilt.has_stood else 0.1) * across, roll_least_rad)
        pitch = _unless_level(pitch, c.z, tuning.level_rad * max(balance / c.z, _LEVEL_BY_FOOTPRINTS))
    return compose(from_rotation_vector(LEFT * pitch), from_rotation_vector(FORWARD * roll))


@kernel
def learn_tilt(
    stage: Stage,
    sightings: Sightings,
    body: Body,
    holds: list[Hold],
    levels: Levels,
    sensor: Sensor,
    speed_m_s: float,
    step_s: float,
) -> Quat:
    """Turn the sensor to its likeliest tilt, about the feet, and return by how much. `speed_m_s` is a hip's."""
    tilt, hints, given = stage.tilt, sensor.hints, value(sensor.mount.up)
    has_legs, sees_hips = pair_unseen_s(sightings, ANKLE) <= HIDDEN_AFTER_S, pair_unseen_s(sightings, HIP) == 0
    # An axis of the picture only names the side that is up. Any other direction was measured.
    is_measured = length(given) > 0 and max(abs(given.x), abs(given.y)) < 1
    if is_measured:
        _gather_stated_tilt(tilt, rotate(stage.to_usual, given), 0.0, _GRAVITY_S, has_legs, step_s)
    else:
        if hints.up_error_rad > 0:
            memory_s = _MOVING_MEMORY_S if sensor.mount.is_moving else _MEMORY_S
            _gather_stated_tilt(tilt, rotate(stage.to_usual, hints.up), hints.up_error_rad, memory_s, has_legs, step_s)
        if sees_hips:
            _gather_tilt(stage, sightings, body, levels, sensor, speed_m_s, step_s)
            _gather_prints(stage, holds, levels, sensor.tuning, step_s)
    tilt.steps_s *= not sensor.mount.is_moving
    if tilt.upright_s == 0:
        return IDENTITY
    share, pivot = 1.0, value(body.links[ROOT].position) if sees_hips else middle(sightings, body, SHOULDER)
    if stage.is_placed:
        share = min(step_s / (0.15 + 0.1 * tilt.upright_s), 1.0)
        pivot = middle(sightings, body, BALL_OF_FOOT if tilt.has_legs else SHOULDER)
    old = turn_value(stage.sensor_turn)
    likeliest = _likeliest_turn(tilt, sensor.tuning, not (is_measured or stage.has_moved))
    put_turn(stage.level, blend(turn_value(stage.level), likeliest, share))
    compose_turns(stage)
    turned = compose(turn_value(stage.sensor_turn), inverse(old))
    put(stage.sensor_position, pivot + rotate(turned, stage.sensor_position - pivot))
    return turned
