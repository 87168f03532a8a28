"""Find which way is up, from how the performer balances and where they step."""

import math

from retarget.body.anatomy import ROOT
from retarget.body.markers import ANKLE, BALL_OF_FOOT, ELBOW, HIP, KNEE, SHOULDER, SIDE_MARKERS, WRIST
from retarget.body.presence import HIDDEN_AFTER_S, Presence
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.live.state import Foot, Sightings, Stage, Tilt
from retarget.sensors.tuning import Tuning
from retarget.terms.aims import Aim
from retarget.vectors import (
    FORWARD,
    IDENTITY,
    LEFT,
    TINY,
    UP,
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
    turn_value,
    unit,
    value,
)

# Each pair of joints' share of the body's mass, from the usual segment masses; the head's goes to the shoulders.
_MASS = ((SHOULDER, 0.35), (ELBOW, 0.04), (WRIST, 0.025), (HIP, 0.37), (KNEE, 0.15), (ANKLE, 0.065))
_SOLE_SHARE = 0.3  # The weight rests this far from the ankle to the ball.
_SWAY_RAD = 0.15  # How far from upright a standing body may be at any one moment.
_SEATED_RAD = 0.3  # The same for the trunk of someone who does not stand. With no legs in view, it is the only guide.
_SWAY_S = 0.12  # Calm standing that counts as one independent look.
_STANCE_M, _STROLL_M_S = 0.3, 0.5  # A stance this wide, or this speed, halves the worth of a look.
_TRUNK_WORTH = 0.003  # Of a look at a trunk or head alone, relative to one at a standing body.
_STEEPEST_RAD = math.radians(55)  # A body further than this from upright is bending or lying.
_FIRST_LOOK_S = 1.0  # A sensor's first frames are often wild, so no direction is ruled out until then.
_FOOTPRINT_S = 1.0  # Contact time that counts as one independent footprint.
_MEMORY_S = 60.0
_LEVEL_BY_FOOTPRINTS = 0.3  # The least tilt that footprints can show, relative to `Tuning.level_rad`.


@kernel
def seen_place(sightings: Sightings, body: Body, index: int) -> Vec:
    """Where a marker was seen, if it was. The fit would only confirm the stage that it was made on."""
    own = sightings.of[index]
    return (
        own.seen.position + own.seen.ray * own.inherited_m
        if own.confidence > 0.5
        else value(body.markers[index].position)
    )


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
def _gather_tilt(
    stage: Stage, sightings: Sightings, body: Body, feet: list[Foot], speed_m_s: float, step_s: float
) -> None:
    """A standing body's mass is over its feet on average, and footprints lie in a plane."""
    tilt, to_sensor = stage.tilt, inverse(turn_value(stage.sensor_turn))
    hips, ankles = middle(sightings, body, HIP), middle(sightings, body, ANKLE)
    trunk, legs = unit(middle(sightings, body, SHOULDER) - hips), hips - ankles
    left, right = _bearing(sightings, body, 0), _bearing(sightings, body, SIDE_MARKERS)
    right_share = clamp(0.5 + dot(left - right, trunk) / 0.3, 0.0, 1.0)  # A raised foot bears no weight.
    mass = (left + (right - left) * right_share) * -1.0
    for marker, share in _MASS:
        mass = mass + middle(sightings, body, marker) * share
    stands = (
        pair_unseen_s(sightings, ANKLE) == 0
        and length(legs) > 0.75 * body.standing_height_m
        and dot(unit(legs), trunk) > 0.85
    )
    # Balance shows best between feet that are close together, and in someone who keeps still.
    calm = 1 / (1 + (length(left - right) / _STANCE_M) ** 2 + (speed_m_s / _STROLL_M_S) ** 2)
    direction, weight = (unit(mass), calm) if stands else (trunk, _TRUNK_WORTH)
    seen = rotate(to_sensor, direction)
    if stands and direction.y < 0.5 and seen.y > 0.8 and speed_m_s > 0.4:
        tilt.walking_sideways_s += step_s  # The take began lying down, which looked like a sensor on its side.
        if tilt.walking_sideways_s > 0.5:
            tilt.upright_s = tilt.steps_s = stage.floor_s = tilt.walking_sideways_s = 0.0
    tilt.watched_s += step_s
    is_first = tilt.watched_s < _FIRST_LOOK_S or tilt.upright_s == 0
    if abs(seen.z) < math.sin(_STEEPEST_RAD) and (is_first or direction.y > math.cos(_STEEPEST_RAD)):
        tilt.upright_s = min(tilt.upright_s + weight * step_s, _MEMORY_S)
        tilt.has_stood, tilt.has_legs = tilt.has_stood or stands, pair_unseen_s(sightings, ANKLE) <= HIDDEN_AFTER_S
        put(tilt.upright, tilt.upright + (seen - tilt.upright) * (weight * step_s / tilt.upright_s))
    for foot in feet:
        if foot.is_planted and foot.is_seen:
            tilt.steps_s = min(tilt.steps_s + step_s, _MEMORY_S)
            share = step_s / tilt.steps_s
            apart = rotate(to_sensor, foot.recent - stage.sensor_position) - tilt.steps_mean
            put(tilt.steps_mean, tilt.steps_mean + apart * share)
            for row, part in enumerate(apart):
                put(tilt.steps_spread[row], (tilt.steps_spread[row] + apart * (share * part)) * (1 - share))


@kernel
def _gather_head_tilt(stage: Stage, face: Aim, step_s: float) -> None:
    """Someone at a desk is taken to look straight ahead on average, wherever their webcam is."""
    tilt = stage.tilt
    seen = rotate(compose(inverse(turn_value(stage.sensor_turn)), turn_value(face.turn)), UP)
    tilt.upright_s, tilt.has_legs = min(tilt.upright_s + _TRUNK_WORTH * step_s, _MEMORY_S), False
    share = max(_TRUNK_WORTH / tilt.upright_s, 1 / _MEMORY_S) * step_s
    put(tilt.upright, tilt.upright + (seen - tilt.upright) * share)


@kernel
def _unless_level(angle_rad: float, weight: float, least_rad: float) -> float:
    """Most sensors are level, so a tilt counts only once it stands out from its own uncertainty."""
    share = clamp(
        min((abs(angle_rad) * math.sqrt(weight) - 1.5) / 1.2, abs(angle_rad) / (least_rad + TINY) - 1), 0.0, 1.0
    )
    return angle_rad * share * share * (3 - 2 * share)


@kernel
def _likeliest_turn(tilt: Tilt, tuning: Tuning) -> Quat:
    """Minimise `balance · |up - upright|² + footprints · up' · spread · up`."""
    sway = _SWAY_RAD**2 / (1 + tilt.upright_s / _SWAY_S) if tilt.has_stood else _SEATED_RAD**2 * tilt.has_legs
    balance, footprints = (
        1 / (tuning.balance_rad**2 + sway),
        min(tilt.steps_s / _FOOTPRINT_S, 4.0) / tuning.footprint_m**2,
    )
    a = LEFT * balance + tilt.steps_spread[0] * footprints
    b = UP * balance + tilt.steps_spread[1] * footprints
    c = FORWARD * balance + tilt.steps_spread[2] * footprints
    upright = value(tilt.upright)
    up = unit(cross(b, c) * upright.x + cross(c, a) * upright.y + cross(a, b) * upright.z)
    roll = math.atan2(up.x, up.y)
    square = math.floor(roll / (math.pi / 2) + 0.5) * math.pi / 2
    across = max(a.x, b.y)
    # Footprints are believed sooner than balance is.
    roll_least_rad = tuning.level_rad * max(balance / across, _LEVEL_BY_FOOTPRINTS)
    pitch_least_rad = tuning.level_rad * max(balance / c.z, _LEVEL_BY_FOOTPRINTS)
    roll = square + _unless_level(roll - square, (0.5 if tilt.has_stood else 0.1) * across, roll_least_rad)
    pitch = _unless_level(-math.asin(clamp(up.z, -1.0, 1.0)), c.z, pitch_least_rad)
    return compose(from_rotation_vector(LEFT * pitch), from_rotation_vector(FORWARD * roll))


@kernel
def learn_tilt(
    stage: Stage,
    sightings: Sightings,
    body: Body,
    presence: Presence,
    feet: list[Foot],
    face: Aim,
    tuning: Tuning,
    speed_m_s: float,
    step_s: float,
) -> Quat:
    """Turn the sensor to its likeliest tilt, about the feet, and return by how much. `speed_m_s` is a hip's."""
    tilt = stage.tilt
    if pair_unseen_s(sightings, HIP) == 0:
        _gather_tilt(stage, sightings, body, feet, speed_m_s, step_s)
    elif presence.links[ROOT].unseen_s > HIDDEN_AFTER_S and not tilt.has_stood and face.weight > 0:
        _gather_head_tilt(stage, face, step_s)
    if tilt.upright_s == 0:
        return IDENTITY
    share, pivot = 1.0, value(body.links[ROOT].position)
    if stage.is_placed:
        share = min(step_s / (0.15 + 0.1 * tilt.upright_s), 1.0)
        pivot = middle(sightings, body, BALL_OF_FOOT if tilt.has_legs else SHOULDER)
    old = turn_value(stage.sensor_turn)
    put_turn(stage.sensor_turn, blend(old, _likeliest_turn(tilt, tuning), share))
    turned = compose(turn_value(stage.sensor_turn), inverse(old))
    put(stage.sensor_position, pivot + rotate(turned, stage.sensor_position - pivot))
    return turned
