"""Keep a figure's knees and hands where the performer's rest on the floor, and the rest of it out of the floor."""

import math
from typing import NamedTuple

from retarget.compiled import kernel
from retarget.transfer.matching import ANKLE, ELBOW, HIP, KNEE, SHOULDER, WRIST, Bone, Limbs
from retarget.transfer.reaching import reach
from retarget.vectors import (
    UP,
    ZERO,
    Vec,
    clamp,
    compose,
    cross,
    dot,
    from_rotation_vector,
    inverse,
    nearness,
    put_turn,
    rotate,
    turn_between,
    turn_value,
    unit,
)

# These are shares of a leg's length.
_RESTING, _RISING = 0.12, 0.15  # A joint this low keeps its place wholly, and one this much higher not at all.
_FLESH = 0.05

_MOST_SWING_RAD = 0.8


class Scaling(NamedTuple):
    """A place of the performer's is `start + place · scale` for the figure."""

    start: Vec
    scale: float
    floor_m: float
    leg_m: float


@kernel
def _scaled(scaling: Scaling, bone: Bone) -> Vec:
    return scaling.start + bone.position * scaling.scale


@kernel
def resting_share(scaling: Scaling, bone: Bone) -> float:
    """From 0 to 1, for a joint of the performer."""
    return nearness((_scaled(scaling, bone).y - scaling.floor_m) / scaling.leg_m - _RESTING, _RISING)


@kernel
def is_low(source: list[Bone], theirs: Limbs, scaling: Scaling) -> bool:
    share = resting_share(scaling, source[theirs.head])
    for side in range(2):
        for joint in (
            theirs.legs[side, HIP],
            theirs.legs[side, KNEE],
            theirs.arms[side, ELBOW],
            theirs.arms[side, WRIST],
        ):
            share += resting_share(scaling, source[joint])
    return share > 0


@kernel
def _sunk_m(scaling: Scaling, theirs: Bone, ours: Bone, rise_m: float) -> float:
    return min(_scaled(scaling, theirs).y, scaling.floor_m + _FLESH * scaling.leg_m) - ours.position.y - rise_m


@kernel
def body_shift(source: list[Bone], figure: list[Bone], theirs: Limbs, ours: Limbs, scaling: Scaling) -> Vec:
    """Onto the knees that rest, and then up until the trunk and the elbows are no deeper than the performer's."""
    shift, total = ZERO, 0.0
    for side in range(2):
        their_knee = source[theirs.legs[side, KNEE]]
        share = resting_share(scaling, their_knee) * (1 - resting_share(scaling, source[theirs.legs[side, HIP]]))
        shift = shift + (_scaled(scaling, their_knee) - figure[ours.legs[side, KNEE]].position) * share
        total += share
    shift = shift * (1 / max(total, 1.0))
    sunk_m = _sunk_m(scaling, source[theirs.head], figure[ours.head], shift.y)
    for side in range(2):
        sunk_m = max(sunk_m, _sunk_m(scaling, source[theirs.legs[side, HIP]], figure[ours.legs[side, HIP]], shift.y))
        for part in SHOULDER, ELBOW:
            sunk_m = max(
                sunk_m, _sunk_m(scaling, source[theirs.arms[side, part]], figure[ours.arms[side, part]], shift.y)
            )
    return shift + UP * max(sunk_m, 0.0)


@kernel
def _swing_elbow_up(shoulder: Bone, elbow: Bone, upper: Vec, wrist: Vec, floor_m: float) -> None:
    """Out of the floor, about the line from the shoulder to the wrist."""
    depth_m, axis = floor_m - shoulder.position.y - upper.y, unit(wrist - shoulder.position)
    if depth_m > 0:
        lever_m = cross(axis, upper).y
        swing = from_rotation_vector(
            axis * clamp(depth_m * lever_m / (lever_m**2 + 1e-3), -_MOST_SWING_RAD, _MOST_SWING_RAD)
        )
        put_turn(shoulder.turn, compose(swing, turn_value(shoulder.turn)))
        put_turn(elbow.turn, compose(swing, turn_value(elbow.turn)))


@kernel
def _lift_elbow(shoulder: Bone, upper: Vec, floor_m: float) -> None:
    """For one that no swing brings out of the floor. Its hand rises with it."""
    rise_m = min(floor_m - shoulder.position.y, 0.0)
    if upper.y < rise_m:
        lifted = unit(Vec(upper.x, 0.0, upper.z)) * math.sqrt(dot(upper, upper) - rise_m**2) + UP * rise_m
        put_turn(shoulder.turn, compose(turn_between(upper, lifted), turn_value(shoulder.turn)))


@kernel
def keep_rests(
    source: list[Bone], figure: list[Bone], theirs: Limbs, ours: Limbs, scaling: Scaling, shift: Vec
) -> None:
    """Turn the limbs of a figure that has been moved by `shift`. A foot whose knee is up goes back to its footprint."""
    for side in range(2):
        hip, knee, ankle = figure[ours.legs[side, HIP]], figure[ours.legs[side, KNEE]], figure[ours.legs[side, ANKLE]]
        their_knee, thigh = source[theirs.legs[side, KNEE]], knee.position - hip.position
        kneels = resting_share(scaling, their_knee)
        reach(hip, knee, ankle, ankle.position - shift * (1 - kneels), 1.0)
        aim = turn_between(thigh, thigh + (_scaled(scaling, their_knee) - knee.position) * kneels)
        put_turn(hip.turn, compose(aim, turn_value(hip.turn)))
        their_wrist, wrist = source[theirs.arms[side, WRIST]], figure[ours.arms[side, WRIST]]
        target = wrist.position + (_scaled(scaling, their_wrist) - wrist.position) * resting_share(scaling, their_wrist)
        shoulder, elbow = figure[ours.arms[side, SHOULDER]], figure[ours.arms[side, ELBOW]]
        upper = rotate(inverse(turn_value(shoulder.turn)), elbow.position - shoulder.position)
        reach(shoulder, elbow, wrist, target, -1.0)
        _swing_elbow_up(shoulder, elbow, rotate(shoulder.turn, upper), target, scaling.floor_m)
        _lift_elbow(shoulder, rotate(shoulder.turn, upper), scaling.floor_m)
