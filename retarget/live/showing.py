"""Turn the fitted body's links into rotations of H-Anim joints."""

import math

from humanoid.arrays import Floats
from retarget.body.anatomy import FOOT, FOREARM, HAND, LINK_COUNT, ROOT, SIDE_STEP, TOE_LENGTH_M
from retarget.body.kinematics import angle_of
from retarget.body.markers import BALL_OF_FOOT, HEEL, SIDE_MARKERS
from retarget.body.presence import Presence
from retarget.body.shape import BALL_JOINTS
from retarget.body.state import JOINT_COUNT, TWIST, Body
from retarget.compiled import kernel
from retarget.live.state import Shown
from retarget.terms.soles import SOLE_PLAY_M
from retarget.vectors import (
    FORWARD,
    Quat,
    Vec,
    blend,
    clamp,
    compose,
    inverse,
    put,
    put_turn,
    rotate,
    store_turn,
    turn_value,
)

CATCH_UP_S = 0.35
_WRIST_TWIST_SHARE = 0.5  # A skin wrings if the elbow or the wrist takes all of the forearm's twist.
_MAX_TOE_BEND_RAD = 1.1


@kernel
def ease_jumps(shown: Shown, presence: Presence, has_body_jumped: bool, has_started: bool) -> bool:
    """Let each link that was posed afresh reach its new place gradually. Says whether there is any."""
    has_any = False
    for index in range(LINK_COUNT):
        if presence.links[index].is_fresh or has_body_jumped:
            shown.catch_up_s[index], has_any = CATCH_UP_S * has_started, True
    return has_any


@kernel
def write_pose(shown: Shown, translation_m: Floats, rotations: Floats, body: Body, size: float, step_s: float) -> None:
    """Fill (3,) root travel and (joints, 4) rotations."""
    root = body.links[ROOT]
    sunk_m = 0.0
    for side in range(2):
        for sole in (BALL_OF_FOOT, HEEL):
            marker = body.markers[sole + side * SIDE_MARKERS]
            sunk_m = max(sunk_m, marker.floor_height_m - marker.position.y - 2 * SOLE_PLAY_M)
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
            after = shown.catch_up_s[index] / CATCH_UP_S
            share = 1 - after * after * (3 - 2 * after) / (before * before * (3 - 2 * before))
            local = blend(turn_value(shown.turns[index]), local, share)
        put_turn(shown.turns[index], local)
        if index == ROOT:
            put(shown.position, shown.position + (root.position + Vec(0.0, sunk_m, 0.0) - shown.position) * share)

    for index in range(JOINT_COUNT):
        joint = body.joints[index]
        store_turn(rotations, index, turn_value(shown.turns[joint.link] if joint.is_pivot else shown.idle[index]))
    for side in range(2):  # Toes bend so as not to go through the floor.
        ball = body.markers[BALL_OF_FOOT + side * SIDE_MARKERS]
        room = clamp((ball.position.y - ball.floor_height_m) / (TOE_LENGTH_M * size), 0.0, 1.0)
        slope = clamp(-rotate(body.links[ball.link].turn, FORWARD).y, 0.0, 1.0)
        half = clamp(math.asin(slope) - math.asin(room), 0.0, _MAX_TOE_BEND_RAD) / 2
        store_turn(rotations, BALL_JOINTS[side], Quat(-math.sin(half), 0.0, 0.0, math.cos(half)))
    translation_m[0], translation_m[2] = shown.position.x, shown.position.z
    translation_m[1] = shown.position.y - body.standing_height_m
