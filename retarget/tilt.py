"""Find which way is up, from how the performer balances and where they step."""

import math

from retarget.anatomy import HEAD, ROOT
from retarget.compiled import kernel
from retarget.rig import HIDDEN_AFTER_S, Rig, Stage
from retarget.sensor_points import ANKLE, BALL_OF_FOOT, ELBOW, HIP, KNEE, SHOULDER, SIDE_MARKERS, WRIST
from retarget.tuning import Tuning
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
def seen_place(rig: Rig, index: int) -> Vec:
    """Where a marker was seen, if it was. The fit would only confirm the stage that it was made on."""
    marker = rig.markers[index]
    return (
        marker.seen.position + marker.seen.ray * marker.inherited_m
        if marker.confidence > 0.5
        else value(marker.position)
    )


@kernel
def middle(rig: Rig, marker: int) -> Vec:
    """Halfway between a marker of the left side and its opposite."""
    return (seen_place(rig, marker) + seen_place(rig, marker + SIDE_MARKERS)) * 0.5


@kernel
def pair_unseen_s(rig: Rig, marker: int) -> float:
    return max(rig.markers[marker].unseen_s, rig.markers[marker + SIDE_MARKERS].unseen_s)


@kernel
def _gather_tilt(rig: Rig) -> None:
    """A standing body's mass is over its feet on average, and footprints lie in a plane."""
    stage, step_s, to_sensor = rig.stage, rig.step_s, inverse(turn_value(rig.stage.sensor_turn))
    hips, ankles = middle(rig, HIP), middle(rig, ANKLE)
    trunk, legs = unit(middle(rig, SHOULDER) - hips), hips - ankles
    left, right = seen_place(rig, ANKLE), seen_place(rig, ANKLE + SIDE_MARKERS)
    left = left + (rig.markers[BALL_OF_FOOT].position - rig.markers[ANKLE].position) * _SOLE_SHARE
    right = (
        right
        + (rig.markers[BALL_OF_FOOT + SIDE_MARKERS].position - rig.markers[ANKLE + SIDE_MARKERS].position) * _SOLE_SHARE
    )
    right_share = clamp(0.5 + dot(left - right, trunk) / 0.3, 0.0, 1.0)  # A raised foot bears no weight.
    mass = (left + (right - left) * right_share) * -1.0
    for marker, share in _MASS:
        mass = mass + middle(rig, marker) * share
    stands = (
        pair_unseen_s(rig, ANKLE) == 0 and length(legs) > 0.75 * rig.standing_height_m and dot(unit(legs), trunk) > 0.85
    )
    # Balance shows best between feet that are close together, and in someone who keeps still.
    calm = 1 / (1 + (length(left - right) / _STANCE_M) ** 2 + (length(rig.markers[HIP].velocity) / _STROLL_M_S) ** 2)
    direction, weight = (unit(mass), calm) if stands else (trunk, _TRUNK_WORTH)
    seen = rotate(to_sensor, direction)
    if stands and direction.y < 0.5 and seen.y > 0.8 and length(rig.markers[HIP].velocity) > 0.4:
        stage.walking_sideways_s += step_s  # The take began lying down, which looked like a sensor on its side.
        if stage.walking_sideways_s > 0.5:
            stage.upright_s = stage.steps_s = stage.floor_s = stage.walking_sideways_s = 0.0
    stage.watched_s += step_s
    is_first = stage.watched_s < _FIRST_LOOK_S or stage.upright_s == 0
    if abs(seen.z) < math.sin(_STEEPEST_RAD) and (is_first or direction.y > math.cos(_STEEPEST_RAD)):
        stage.upright_s = min(stage.upright_s + weight * step_s, _MEMORY_S)
        stage.has_stood, stage.has_legs = stage.has_stood or stands, pair_unseen_s(rig, ANKLE) <= HIDDEN_AFTER_S
        put(stage.upright, stage.upright + (seen - stage.upright) * (weight * step_s / stage.upright_s))
    for foot in rig.feet:
        if foot.planted and foot.is_seen:
            stage.steps_s = min(stage.steps_s + step_s, _MEMORY_S)
            share = step_s / stage.steps_s
            apart = rotate(to_sensor, foot.recent - stage.sensor_position) - stage.steps_mean
            put(stage.steps_mean, stage.steps_mean + apart * share)
            for row, part in enumerate(apart):
                put(stage.steps_spread[row], (stage.steps_spread[row] + apart * (share * part)) * (1 - share))


@kernel
def _gather_head_tilt(rig: Rig) -> None:
    """Someone at a desk is taken to look straight ahead on average, wherever their webcam is."""
    stage = rig.stage
    seen = rotate(compose(inverse(turn_value(stage.sensor_turn)), turn_value(rig.links[HEAD].aim)), UP)
    stage.upright_s, stage.has_legs = min(stage.upright_s + _TRUNK_WORTH * rig.step_s, _MEMORY_S), False
    share = max(_TRUNK_WORTH / stage.upright_s, 1 / _MEMORY_S) * rig.step_s
    put(stage.upright, stage.upright + (seen - stage.upright) * share)


@kernel
def _unless_level(angle_rad: float, weight: float, least_rad: float) -> float:
    """Most sensors are level, so a tilt counts only once it stands out from its own uncertainty."""
    share = clamp(
        min((abs(angle_rad) * math.sqrt(weight) - 1.5) / 1.2, abs(angle_rad) / (least_rad + TINY) - 1), 0.0, 1.0
    )
    return angle_rad * share * share * (3 - 2 * share)


@kernel
def _likeliest_turn(stage: Stage, tuning: Tuning) -> Quat:
    """Minimise `balance · |up - upright|² + footprints · up' · spread · up`."""
    sway = _SWAY_RAD**2 / (1 + stage.upright_s / _SWAY_S) if stage.has_stood else _SEATED_RAD**2 * stage.has_legs
    balance, footprints = (
        1 / (tuning.balance_rad**2 + sway),
        min(stage.steps_s / _FOOTPRINT_S, 4.0) / tuning.footprint_m**2,
    )
    a = LEFT * balance + stage.steps_spread[0] * footprints
    b = UP * balance + stage.steps_spread[1] * footprints
    c = FORWARD * balance + stage.steps_spread[2] * footprints
    upright = value(stage.upright)
    up = unit(cross(b, c) * upright.x + cross(c, a) * upright.y + cross(a, b) * upright.z)
    roll = math.atan2(up.x, up.y)
    square = math.floor(roll / (math.pi / 2) + 0.5) * math.pi / 2
    across = max(a.x, b.y)
    # Footprints are believed sooner than balance is.
    roll_least_rad = tuning.level_rad * max(balance / across, _LEVEL_BY_FOOTPRINTS)
    pitch_least_rad = tuning.level_rad * max(balance / c.z, _LEVEL_BY_FOOTPRINTS)
    roll = square + _unless_level(roll - square, (0.5 if stage.has_stood else 0.1) * across, roll_least_rad)
    pitch = _unless_level(-math.asin(clamp(up.z, -1.0, 1.0)), c.z, pitch_least_rad)
    return compose(from_rotation_vector(LEFT * pitch), from_rotation_vector(FORWARD * roll))


@kernel
def learn_tilt(rig: Rig) -> Quat:
    """Turn the sensor towards its likeliest tilt, about the feet, and return by how much."""
    stage = rig.stage
    if pair_unseen_s(rig, HIP) == 0:
        _gather_tilt(rig)
    elif rig.links[ROOT].unseen_s > HIDDEN_AFTER_S and not stage.has_stood and rig.links[HEAD].aim_weight > 0:
        _gather_head_tilt(rig)
    if stage.upright_s == 0:
        return IDENTITY
    share, pivot = 1.0, value(rig.links[ROOT].position)
    if stage.is_placed:
        share = min(rig.step_s / (0.15 + 0.1 * stage.upright_s), 1.0)
        pivot = middle(rig, BALL_OF_FOOT if stage.has_legs else SHOULDER)
    old = turn_value(stage.sensor_turn)
    put_turn(stage.sensor_turn, blend(old, _likeliest_turn(stage, rig.tuning), share))
    turned = compose(turn_value(stage.sensor_turn), inverse(old))
    put(stage.sensor_position, pivot + rotate(turned, stage.sensor_position - pivot))
    return turned
