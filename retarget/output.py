"""Turn the rig's links into rotations of H-Anim joints."""

import math

from humanoid.arrays import Floats
from retarget.anatomy import FOOT, FOREARM, HAND, ROOT, SIDE_STEP, TOE_LENGTH_M
from retarget.compiled import kernel
from retarget.fit import SOLE_PLAY_M
from retarget.kinematics import angle_of
from retarget.recovery import CATCH_UP_S
from retarget.rig import JOINT_COUNT, TWIST, Rig
from retarget.sensor_points import BALL_OF_FOOT, HEEL, SIDE_MARKERS
from retarget.shape import BALL_JOINTS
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
    turn_value,
)

_WRIST_TWIST_SHARE = 0.5  # A skin wrings if the elbow or the wrist takes all of the forearm's twist.
_MAX_TOE_BEND_RAD = 1.1


@kernel
def store_turn(rotations: Floats, joint: int, q: Quat) -> None:
    rotations[joint, 0], rotations[joint, 1], rotations[joint, 2], rotations[joint, 3] = q.x, q.y, q.z, q.w


@kernel
def write_pose(rig: Rig, translation_m: Floats, rotations: Floats) -> None:
    """Fill (3,) root travel and (joints, 4) rotations. A link that jumped reaches its new place gradually."""
    root = rig.links[ROOT]
    sunk_m = 0.0
    for side in range(2):
        for sole in (BALL_OF_FOOT, HEEL):
            marker = rig.markers[sole + side * SIDE_MARKERS]
            sunk_m = max(sunk_m, marker.floor_height_m - marker.position.y - 2 * SOLE_PLAY_M)
    for index, link in enumerate(rig.links):
        local = turn_value(link.local)
        part = index - SIDE_STEP if index > FOOT else index
        if part in (FOREARM, HAND):
            half = angle_of(rig, index - (part == HAND), TWIST).value * _WRIST_TWIST_SHARE / 2
            twist = Quat(0.0, math.sin(half), 0.0, math.cos(half))
            local = compose(twist, local) if part == HAND else compose(local, inverse(twist))
        share = 1.0
        if link.catch_up_s > rig.step_s:
            before = link.catch_up_s / CATCH_UP_S
            link.catch_up_s -= rig.step_s
            after = link.catch_up_s / CATCH_UP_S
            share = 1 - after * after * (3 - 2 * after) / (before * before * (3 - 2 * before))
            local = blend(turn_value(link.shown), local, share)
        put_turn(link.shown, local)
        if index == ROOT:
            put(
                rig.shown_position,
                rig.shown_position + (root.position + Vec(0.0, sunk_m, 0.0) - rig.shown_position) * share,
            )

    for index in range(JOINT_COUNT):
        joint = rig.joints[index]
        store_turn(rotations, index, turn_value(rig.links[joint.link].shown if joint.is_pivot else joint.idle))
    for side in range(2):  # Toes bend so as not to go through the floor.
        ball = rig.markers[BALL_OF_FOOT + side * SIDE_MARKERS]
        room = clamp((ball.position.y - ball.floor_height_m) / (TOE_LENGTH_M * rig.size), 0.0, 1.0)
        slope = clamp(-rotate(rig.links[ball.link].turn, FORWARD).y, 0.0, 1.0)
        half = clamp(math.asin(slope) - math.asin(room), 0.0, _MAX_TOE_BEND_RAD) / 2
        store_turn(rotations, BALL_JOINTS[side], Quat(-math.sin(half), 0.0, 0.0, math.cos(half)))
    translation_m[0], translation_m[2] = rig.shown_position.x, rig.shown_position.z
    translation_m[1] = rig.shown_position.y - rig.standing_height_m
