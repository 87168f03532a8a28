"""Turn the fitted body's links into rotations of H-Anim joints."""

import math

from humanoid.arrays import Floats
from retarget.body.anatomy import CLAVICLE, FOOT, FOREARM, HAND, LINK_COUNT, ROOT, SIDE_STEP, TOE_LENGTH_M
from retarget.body.kinematics import angle_of
from retarget.body.markers import BALL_OF_FOOT, HEEL, SIDE_MARKERS
from retarget.body.presence import Presence
from retarget.body.shape import BALL_JOINTS
from retarget.body.state import JOINT_COUNT, TWIST, Body
from retarget.compiled import kernel
from retarget.hands.digits import FINGER_JOINTS
from retarget.live.state import Shown
from retarget.sensors.tuning import Tuning
from retarget.terms import Cost
from retarget.terms.ground import deepest_m
from retarget.terms.soles import SOLE_PLAY_M
from retarget.vectors import (
    FORWARD,
    IDENTITY,
    UP,
    Quat,
    Vec,
    apart_rad,
    blend,
    clamp,
    compose,
    inverse,
    put,
    put_turn,
    rotate,
    store_turn,
    turn_value,
    value,
    within,
)

CATCH_UP_S = 0.35
_WRIST_TWIST_SHARE = 0.5  # A skin wrings if the elbow or the wrist takes all of the forearm's twist.
_MAX_TOE_BEND_RAD = 1.7
_ON_INSTEP_RAD = 1.2  # An overturned foot with less slope lies on its instep,
_TUCKED_TO_RAD = 0.9  # but toes that are tucked under already stay so down to this.
_USUAL_STEPS_S = 1 / 30, 1 / 24  # Of the frames that `snap_rad` is stated for.
_FINGERS, _FINGERS_A_HAND = tuple(FINGER_JOINTS), len(FINGER_JOINTS) // 2
_FLAT_HAND_M, _FREE_HAND_M = 0.07, 0.15  # Heights of a wrist.
_LOWERING_M_S = 0.3  # Of a body that stood on a hidden leg, when that leg turns out to be elsewhere.


@kernel
def ease_jumps(shown: Shown, presence: Presence, has_body_jumped: bool, has_started: bool) -> bool:
    """Let each link that was posed afresh reach its new place gradually. Says whether there is any."""
    has_any = False
    for index in range(LINK_COUNT):
        if presence.links[index].is_fresh or has_body_jumped:
            shown.catch_up_s[index], has_any = CATCH_UP_S * has_started, True
    return has_any


@kernel
def most_turn_rad(tuning: Tuning, step_s: float, has_past: bool) -> float:
    """How far a limb is shown to turn in this frame."""
    return tuning.snap_rad * step_s / clamp(step_s, _USUAL_STEPS_S[0], _USUAL_STEPS_S[1]) if has_past else math.inf


@kernel
def _calm_share(shown: Shown, index: int, parent: int, local: Quat, most_rad: float) -> float:
    """How much of its way to `local` a link may go, both at its joint and in the world. Its parent has moved."""
    above = turn_value(shown.world_turns[parent])
    was, was_in_world = turn_value(shown.turns[index]), turn_value(shown.world_turns[index])
    share, world_rad = most_rad / max(apart_rad(was, local), most_rad), apart_rad(was_in_world, compose(above, local))
    if world_rad > most_rad:
        carried_rad = apart_rad(was_in_world, compose(above, was))
        if carried_rad < world_rad:
            share = min(share, max(most_rad - carried_rad, 0.0) / (world_rad - carried_rad))
    return share


@kernel
def _toe_bend_rad(foot: Quat, room: float, was_rad: float) -> float:
    """Upwards, or downwards for a foot that lies on its instep. `room` is the ball's height in toe lengths.

    Toes that bear on the floor cannot change over, so they keep to their way for as long as they can.
    """
    slope_rad = math.asin(clamp(-rotate(foot, FORWARD).y, 0.0, 1.0))
    needed_rad = max(slope_rad - math.asin(clamp(room, 0.0, 1.0)), 0.0)
    if rotate(foot, UP).y >= 0:
        return min(needed_rad, _MAX_TOE_BEND_RAD)
    if was_rad < 0 or slope_rad < (_TUCKED_TO_RAD if was_rad > 0 else _ON_INSTEP_RAD):
        return -needed_rad
    return min(needed_rad * (math.pi / slope_rad - 1), _MAX_TOE_BEND_RAD)


@kernel
def _lowest_shown_m(shown: Shown, body: Body, rotations: Floats, size: float) -> float:
    """The lowest joint, ball or toe. Links that are catching up can swing through the floor on their way."""
    put(shown.joints[ROOT], value(shown.position))
    lowest_m = shown.position.y
    for index in range(1, LINK_COUNT):
        parent = body.links[index].parent
        put(shown.joints[index], shown.joints[parent] + rotate(shown.world_turns[parent], body.links[index].offset))
        lowest_m = min(lowest_m, shown.joints[index].y)
    for side in range(2):
        ball = body.markers[BALL_OF_FOOT + side * SIDE_MARKERS]
        toes = Quat(rotations[BALL_JOINTS[side], 0], 0.0, 0.0, rotations[BALL_JOINTS[side], 3])
        for offset in value(ball.offset), ball.offset + rotate(toes, FORWARD) * (TOE_LENGTH_M * size):
            lowest_m = min(lowest_m, shown.joints[ball.link].y + rotate(shown.world_turns[ball.link], offset).y)
    return lowest_m


@kernel
def write_pose(
    shown: Shown,
    translation_m: Floats,
    rotations: Floats,
    body: Body,
    cost: Cost,
    size: float,
    step_s: float,
    most_rad: float,
) -> None:
    """Fill (3,) root travel and (joints, 4) rotations."""
    root = body.links[ROOT]
    sunk_m = deepest_m(body, cost.ground) * (cost.ground.weight > 0)
    for side in range(2):
        for end in (BALL_OF_FOOT, HEEL):
            marker = body.markers[end + side * SIDE_MARKERS]
            sunk_m = max(sunk_m, cost.soles[side].floor_m + marker.floor_height_m - marker.position.y - 2 * SOLE_PLAY_M)
    is_leg_returning = max(shown.catch_up_s[FOOT], shown.catch_up_s[FOOT + SIDE_STEP]) > step_s
    shown.lift_m = sunk_m = max(sunk_m, is_leg_returning * (shown.lift_m - _LOWERING_M_S * step_s))
    is_catching_up = False
    for index, link in enumerate(body.links):
        local = turn_value(link.local)
        part = index - SIDE_STEP if index > FOOT else index
        if part in (FOREARM, HAND):
            half = angle_of(body, index - (part == HAND), TWIST).value * _WRIST_TWIST_SHARE / 2
            twist = Quat(0.0, math.sin(half), 0.0, math.cos(half))
            local = compose(twist, local) if part == HAND else compose(local, inverse(twist))
        share = 1.0
        if shown.catch_up_s[index] > step_s:
            before = shown.catch_up_s[index] / CATCH_UP_S
            shown.catch_up_s[index] -= step_s
            is_catching_up = True
            after = shown.catch_up_s[index] / CATCH_UP_S
            share = 1 - after * after * (3 - 2 * after) / (before * before * (3 - 2 * before))
            local = blend(turn_value(shown.turns[index]), local, share)
        if index >= CLAVICLE and most_rad < math.pi:
            calm_share = _calm_share(shown, index, link.parent, local, most_rad)
            if calm_share < 1:
                local, is_catching_up = blend(turn_value(shown.turns[index]), local, calm_share), True
        put_turn(shown.turns[index], local)
        world = local if index == ROOT else compose(turn_value(shown.world_turns[link.parent]), local)
        put_turn(shown.world_turns[index], world)
        if index == ROOT:
            put(shown.position, shown.position + (root.position + Vec(0.0, sunk_m, 0.0) - shown.position) * share)

    for index in range(JOINT_COUNT):
        joint = body.joints[index]
        store_turn(rotations, index, turn_value(shown.turns[joint.link] if joint.is_pivot else shown.idle[index]))
    for side in range(2):  # Fingers straighten and toes bend, so as not to go through the floor.
        wrist_m = body.links[HAND + side * SIDE_STEP].position.y - cost.ground.height_m
        shown.flatness[side] = within(wrist_m, _FLAT_HAND_M, _FREE_HAND_M)
        for finger in range(side * _FINGERS_A_HAND, (side + 1) * _FINGERS_A_HAND if shown.flatness[side] > 0 else 0):
            curl = turn_value(shown.idle[_FINGERS[finger]])
            store_turn(rotations, _FINGERS[finger], blend(curl, IDENTITY, shown.flatness[side]))
        ball, sole = body.markers[BALL_OF_FOOT + side * SIDE_MARKERS], cost.soles[side]
        height_m = ball.position.y - ball.floor_height_m
        height_m -= sole.level_m if height_m > sole.level_m - TOE_LENGTH_M else sole.floor_m
        foot, room = turn_value(body.links[ball.link].turn), height_m / (TOE_LENGTH_M * size)
        shown.toes_rad[side] = _toe_bend_rad(foot, room, shown.toes_rad[side])
        half = shown.toes_rad[side] / 2
        store_turn(rotations, BALL_JOINTS[side], Quat(-math.sin(half), 0.0, 0.0, math.cos(half)))
    translation_m[0], translation_m[2] = shown.position.x, shown.position.z
    sunk_m = max(cost.ground.height_m - _lowest_shown_m(shown, body, rotations, size), 0.0) if is_catching_up else 0.0
    translation_m[1] = shown.position.y + sunk_m - body.standing_height_m
