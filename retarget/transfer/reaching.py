"""Bend a figure's limbs so that its feet are on the performer's footprints, and its hands touch what theirs touch."""

import math

from humanoid.two_bones import hinge_bend
from retarget.body.anatomy import BALL_HEIGHT_M, HEEL_BACK_M
from retarget.compiled import kernel
from retarget.transfer.matching import (
    ANKLE,
    BALL_OF_FOOT,
    ELBOW,
    HIP,
    KNEE,
    SHOULDER,
    WRIST,
    Bone,
    Limbs,
)
from retarget.vectors import (
    LEFT,
    UP,
    Vec,
    clamp,
    compose,
    from_rotation_vector,
    inverse,
    length,
    nearness,
    put_turn,
    rotate,
    turn_between,
    turn_value,
    value,
    within,
)

STANDARD_LEG_M = 0.84
_HAND_M, _HEAD_M = 0.17, 0.1  # A hand's length and a head's radius.

# These are shares of a leg's length.
_FOOT = Vec(0.0, -0.065, 0.16)  # From the ankle to the ball, for a skeleton that has no ball.
_STEP_HEIGHT = 0.08  # A foot this far above the lower one follows its footprint wholly,
_KICK_HEIGHT = 0.4  # and one this high not at all.
_MAX_CROUCH = 0.08  # How far the hips may sink or rise to suit the feet.

_SUNKEN, _DOWNSTAIRS = 0.05, 0.12  # Feet this far under the floor are an error, and this far on a lower level.

_hinge_bend = kernel(hinge_bend)


@kernel
def _to_ball(bones: list[Bone], limbs: Limbs, side: int, leg_m: float) -> Vec:
    ball = limbs.legs[side, BALL_OF_FOOT]
    return bones[ball].center - bones[limbs.legs[side, ANKLE]].center if ball >= 0 else _FOOT * leg_m


@kernel
def reach(base: Bone, hinge: Bone, end: Bone, target: Vec, bends: float) -> None:
    """Bend a knee (`bends` 1) or an elbow (-1) until the limb is as long as needed, then swing it to the target."""
    upper, lower, wanted = hinge.position - base.position, end.position - hinge.position, target - base.position
    own_axis = rotate(compose(turn_value(base.turn), inverse(turn_value(base.correction))), LEFT * bends)
    x, y, z = _hinge_bend(upper, lower, wanted, own_axis, math.pi)
    bend = from_rotation_vector(Vec(x, y, z))
    swing = turn_between(upper + rotate(bend, lower), wanted)
    put_turn(base.turn, compose(swing, turn_value(base.turn)))
    put_turn(hinge.turn, compose(swing, compose(bend, turn_value(hinge.turn))))


@kernel
def _ball_height_m(source: list[Bone], theirs: Limbs, side: int, leg_m: float, scale: float) -> float:
    """Scaled, and from where it is in the default pose."""
    ankle, foot = source[theirs.legs[side, ANKLE]], _to_ball(source, theirs, side, leg_m / scale)
    height_m: float = ankle.position.y + rotate(ankle.turn, foot).y - ankle.center.y - foot.y
    return height_m * scale


@kernel
def lower_foot_m(source: list[Bone], theirs: Limbs, leg_m: float, scale: float) -> float:
    return min(_ball_height_m(source, theirs, 0, leg_m, scale), _ball_height_m(source, theirs, 1, leg_m, scale))


@kernel
def floor_under_m(foot_m: float, leg_m: float) -> float:
    """The floor is at 0, unless the lower foot is well below that."""
    return foot_m * (1 - within(-foot_m / leg_m, _SUNKEN, _DOWNSTAIRS))


@kernel
def keep_footprints(
    source: list[Bone], figure: list[Bone], theirs: Limbs, ours: Limbs, leg_m: float, scale: float, origin: Vec
) -> Vec:
    """Turn the figure's legs to the scaled footprints, and return where its root must be."""
    their_l, their_r = source[theirs.legs[0, HIP]], source[theirs.legs[1, HIP]]
    our_l, our_r = figure[ours.legs[0, HIP]], figure[ours.legs[1, HIP]]
    their_rest, our_rest = (their_l.center + their_r.center) * 0.5, (our_l.center + our_r.center) * 0.5
    hips = our_rest + origin + ((their_l.position + their_r.position) * 0.5 - their_rest) * scale
    shift, most_m = hips - (our_l.position + our_r.position) * 0.5, _MAX_CROUCH * leg_m
    crouch_m, support, lower_m = -most_m, 0.0, lower_foot_m(source, theirs, leg_m, scale)
    for solving in (False, True):
        for side in range(2):
            hip, knee, ankle = (
                figure[ours.legs[side, HIP]],
                figure[ours.legs[side, KNEE]],
                figure[ours.legs[side, ANKLE]],
            )
            their_ankle = source[theirs.legs[side, ANKLE]]
            their_foot, our_foot = _to_ball(source, theirs, side, leg_m / scale), _to_ball(figure, ours, side, leg_m)
            their_ball = their_ankle.position + rotate(their_ankle.turn, their_foot)
            height_m = _ball_height_m(source, theirs, side, leg_m, scale)
            ball = our_rest + origin + (their_ball - their_rest) * scale
            foot, size = rotate(ankle.turn, our_foot), leg_m / STANDARD_LEG_M
            heel = rotate(ankle.turn, Vec(0.0, our_foot.y - BALL_HEIGHT_M * size, -HEEL_BACK_M * size)) - foot
            height_m = max(height_m, floor_under_m(lower_m, leg_m) - heel.y - BALL_HEIGHT_M * size - 0.005)
            target = Vec(ball.x, ankle.center.y + our_foot.y + height_m, ball.z) - foot - shift
            follows = nearness(height_m - lower_m - _STEP_HEIGHT * leg_m, _KICK_HEIGHT * leg_m)
            if solving:
                reach(hip, knee, ankle, ankle.position + (target + UP * crouch_m - ankle.position) * follows, 1.0)
                continue
            # The hips sink or rise until the straighter knee is as bent as the performer's, so neither snaps straight.
            leg, span_m = hip.position - target, length(hip.position - ankle.position)
            upright = clamp(2 * leg.y / span_m - 0.6, 0.0, 1.0)
            needed_m = leg.y - math.sqrt(max(span_m**2 - leg.x**2 - leg.z**2, 0.0))
            bears = follows * upright
            crouch_m, support = max(crouch_m, clamp(needed_m, -most_m, most_m) + bears * most_m), max(support, bears)
        if not solving:  # A foot that bears less than the other has less say.
            crouch_m = (crouch_m - support * most_m) * support
    root: Vec = figure[0].position + shift - UP * crouch_m
    return root


@kernel
def keep_touches(source: list[Bone], figure: list[Bone], theirs: Limbs, ours: Limbs, scale: float, size: float) -> None:
    """Near each other or the head, hands keep their places relative to it rather than their arms' directions.

    `size` is the source's, relative to the standard figure.
    """
    their_l, their_r = source[theirs.arms[0, WRIST]], source[theirs.arms[1, WRIST]]
    our_l, our_r = figure[ours.arms[0, WRIST]], figure[ours.arms[1, WRIST]]
    their_head, our_head = value(source[theirs.head].position), value(figure[ours.head].position)
    their_middle, our_middle = (their_l.position + their_r.position) * 0.5, (our_l.position + our_r.position) * 0.5
    together = nearness(length(their_l.position - their_r.position) / size - 2 * _HAND_M, _HAND_M)
    for side in range(2):
        theirs_at, wrist = value(source[theirs.arms[side, WRIST]].position), figure[ours.arms[side, WRIST]]
        target = wrist.position + (our_middle + (theirs_at - their_middle) * scale - wrist.position) * together
        at_head = nearness(length(theirs_at - their_head) / size - _HAND_M - _HEAD_M, _HAND_M)
        target = target + (our_head + (theirs_at - their_head) * scale - target) * at_head
        if together + at_head > 0:
            reach(figure[ours.arms[side, SHOULDER]], figure[ours.arms[side, ELBOW]], wrist, target, -1.0)
