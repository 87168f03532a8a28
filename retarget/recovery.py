"""Closed-form poses, for the first frame and for any part that comes back into view. No T-pose is needed."""

import math

from retarget.anatomy import FOOT, HEAD, LINK_COUNT, ROOT, SIDE_STEP, THIGH, TORSO_LENGTH, UPPER_ARM
from retarget.compiled import kernel
from retarget.kinematics import angle_of, set_angles
from retarget.priors import is_root_held
from retarget.rig import ABOUT_X, ANGLES, HIDDEN_AFTER_S, TRAVEL, UNKNOWN_COUNT, Rig
from retarget.sensor_points import ELBOW, HIP, KNEE, SHOULDER, SIDE_MARKERS
from retarget.vectors import (
    UP,
    Quat,
    Vec,
    compose,
    cross,
    dot,
    from_rotation_vector,
    inverse,
    length,
    put_turn,
    rotate,
    scaled_along,
    turn_between,
    turn_value,
    unit,
    value,
)

CATCH_UP_S = 0.35
_CLEAR_BEND_RAD = 0.45  # A straighter limb does not show which way its hinge points.
_STUCK_M, _STUCK_S = 0.12, 0.3  # A limb that misses its points by this much for this long is in a false minimum.


@kernel
def facing(turn: Quat, left: Vec) -> Quat:
    """Twist about the turn's own Y until its X is nearest to `left`."""
    local = rotate(inverse(turn), left)
    return compose(turn, from_rotation_vector(UP * math.atan2(-local.z, local.x)))


@kernel
def _start_trunk(rig: Rig) -> None:
    l_shoulder, r_shoulder = rig.markers[SHOULDER].seen.position, rig.markers[SHOULDER + SIDE_MARKERS].seen.position
    l_hip, r_hip = rig.markers[HIP], rig.markers[HIP + SIDE_MARKERS]
    shoulders, left = (l_shoulder + r_shoulder) * 0.5, l_shoulder - r_shoulder
    hips = shoulders - UP * rig.lengths[TORSO_LENGTH].value_m
    if min(l_hip.confidence, r_hip.confidence) > 0:
        hips, left = (
            (l_hip.seen.position + r_hip.seen.position) * 0.5,
            left + (l_hip.seen.position - r_hip.seen.position),
        )
    put_turn(rig.links[ROOT].neutral, facing(turn_between(UP, shoulders - hips), left))
    for axis, coordinate_m in enumerate(hips):
        rig.unknowns[TRAVEL + axis].value = coordinate_m
    for index in range(ANGLES, UNKNOWN_COUNT):
        rig.unknowns[index].value = rig.unknowns[index].rest


@kernel
def _aim_limb(rig: Rig, upper: int, hinge_marker: int) -> None:
    """Point an upper arm or thigh at its hinge, and bend that towards the limb's end."""
    base, hinge, end = rig.markers[hinge_marker - 1], rig.markers[hinge_marker], rig.markers[hinge_marker + 1]
    if min(base.confidence, hinge.confidence) == 0:
        return
    to_local = inverse(turn_value(rig.links[ROOT].neutral))
    first = unit(rotate(to_local, hinge.seen.position - base.seen.position))
    neutral = turn_value(rig.links[upper].neutral)
    turn = compose(neutral, turn_between(UP * -1.0, rotate(inverse(neutral), first)))
    if end.confidence > 0:
        second, bend = (
            unit(rotate(to_local, end.seen.position - hinge.seen.position)),
            angle_of(rig, upper + 1, ABOUT_X),
        )
        axis, sign = cross(first, second), math.copysign(1.0, bend.rest)
        bend_rad = math.atan2(length(axis), dot(first, second))
        bend.value = sign * min(bend_rad, 2.6)
        if bend_rad > _CLEAR_BEND_RAD:
            turn = facing(turn, axis * sign)
    set_angles(rig, upper, turn)


@kernel
def recover(rig: Rig) -> bool:
    """Track how long each link has been unseen, pose those that return, and say whether any did."""
    was_held = is_root_held(rig)
    for link in rig.links:
        link.is_fresh, link.was_hidden, link.unseen_s = False, link.unseen_s > HIDDEN_AFTER_S, math.inf
    if rig.links[HEAD].aim_weight > 0:  # A face may be tracked with no body.
        rig.links[HEAD].unseen_s = 0.0
    for index in range(rig.marker_count):
        link = rig.links[rig.markers[index].link]
        link.unseen_s = min(link.unseen_s, rig.markers[index].unseen_s)
    for index in range(LINK_COUNT - 1, 1, -1):  # Not the lower back: shoulders alone do not show the pelvis.
        link = rig.links[index]
        rig.links[link.parent].unseen_s = min(rig.links[link.parent].unseen_s, link.unseen_s)

    for foot in FOOT, FOOT + SIDE_STEP:  # With the ankle in view, the floor is a better guide to a foot than its rest.
        rig.links[foot].unseen_s = rig.links[foot - 1].unseen_s

    restarts = rig.lost_s > HIDDEN_AFTER_S and rig.markers[SHOULDER].confidence > 0
    if restarts:
        _start_trunk(rig)
    for link in rig.links:
        link.is_fresh = restarts or (link.was_hidden and link.unseen_s == 0)
    for limb in range(4):
        side, is_leg = limb % 2, limb >= 2
        upper, hinge = (
            (THIGH if is_leg else UPPER_ARM) + side * SIDE_STEP,
            (KNEE if is_leg else ELBOW) + side * SIDE_MARKERS,
        )
        end = rig.markers[hinge + 1]
        is_missed = False
        for marker in rig.markers[hinge], end:
            miss = scaled_along(
                marker.seen.position - marker.position, value(marker.seen.ray), 1.0, 0.0 if rig.is_hip_centered else 1.0
            )
            is_missed = is_missed or (
                marker.confidence > 0.5 and length(miss) > _STUCK_M + rig.step_s * length(marker.velocity)
            )
        end.misfit_s = end.misfit_s + rig.step_s if is_missed or end.misfit_s < 0 else 0.0
        if rig.links[upper].is_fresh or rig.links[upper + 1].is_fresh or end.misfit_s > _STUCK_S:
            _aim_limb(rig, upper, hinge)
            rig.links[upper].is_fresh = rig.links[upper + 1].is_fresh = rig.links[upper + 2].is_fresh = True
            end.misfit_s = -4 * _STUCK_S
    any_fresh = False
    for link in rig.links:
        if link.is_fresh or rig.links[ROOT].is_fresh or (was_held and not is_root_held(rig)):
            link.catch_up_s, any_fresh = CATCH_UP_S * rig.has_started, True
    return any_fresh
