"""Notice which parts come into view, and pose them in closed form. So no T-pose is needed."""

import math

from retarget.body.anatomy import FOOT, HEAD, LINK_COUNT, ROOT, SIDE_STEP, THIGH, TORSO_LENGTH, UPPER_ARM
from retarget.body.kinematics import angle_of, set_angles
from retarget.body.markers import ELBOW, HIP, KNEE, SHOULDER, SIDE_MARKERS
from retarget.body.presence import HIDDEN_AFTER_S, Presence
from retarget.body.shape import Shape
from retarget.body.state import ABOUT_X, ANGLES, TRAVEL, UNKNOWN_COUNT, Body
from retarget.compiled import kernel
from retarget.live.state import Clock, Recovery, Sightings, Track
from retarget.sensors.tuning import Tuning
from retarget.terms.aims import HEAD_AIM, Aim
from retarget.vectors import (
    IDENTITY,
    UP,
    ZERO,
    compose,
    cross,
    dot,
    facing,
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

_UPRIGHT_COSINE, _LYING_COSINE = 0.65, 0.42
_RISEN_SHARE = 0.5  # Of the hips' standing height.
_CLEAR_BEND_RAD = 0.45  # A straighter limb does not show which way its hinge points.
_STUCK_M, _STUCK_S = 0.12, 0.3  # A limb that misses its points by this much for this long is in a false minimum.
# Each limb's first link, and the marker at its hinge.
_LIMBS = (
    (UPPER_ARM, ELBOW),
    (UPPER_ARM + SIDE_STEP, ELBOW + SIDE_MARKERS),
    (THIGH, KNEE),
    (THIGH + SIDE_STEP, KNEE + SIDE_MARKERS),
)


@kernel
def _time_absences(presence: Presence, sightings: Sightings, body: Body, sees_face: bool) -> None:
    """Marks the links that return as fresh."""
    links = presence.links
    for link in links:
        link.is_fresh, link.unseen_s = link.unseen_s > HIDDEN_AFTER_S, math.inf
    if sees_face:
        links[HEAD].unseen_s = 0.0
    for index in range(body.marker_count):
        link = links[body.markers[index].link]
        link.unseen_s = min(link.unseen_s, sightings.of[index].unseen_s)
    for index in range(LINK_COUNT - 1, 1, -1):  # Not the lower back: shoulders alone do not show the pelvis.
        parent = links[body.links[index].parent]
        parent.unseen_s = min(parent.unseen_s, links[index].unseen_s)
    for foot in FOOT, FOOT + SIDE_STEP:  # With the ankle in view, the floor is a better guide to a foot than its rest.
        links[foot].unseen_s = links[foot - 1].unseen_s
    for link in links:
        link.is_fresh = link.is_fresh and link.unseen_s == 0


@kernel
def track_presence(
    presence: Presence,
    recovery: Recovery,
    sightings: Sightings,
    body: Body,
    tracks: list[Track],
    aims: list[Aim],
    tuning: Tuning,
    clock: Clock,
    floor_m: float,
) -> bool:
    """Also changes `recovery`. Says whether the whole body starts afresh. A limb that is stuck does so by itself."""
    links, was_held, is_lost = presence.links, presence.is_root_held, clock.lost_s > HIDDEN_AFTER_S
    _time_absences(presence, sightings, body, aims[HEAD_AIM].weight > 0)
    restarts = is_lost and sightings.of[SHOULDER].confidence > 0
    for link in links:
        link.is_fresh = link.is_fresh or restarts
    for limb, (upper, hinge) in enumerate(_LIMBS):
        is_missed, stuck_s = False, recovery.stuck_s[limb]
        for index in hinge, hinge + 1:
            own = sightings.of[index]
            miss = scaled_along(
                own.seen.position - body.markers[index].position, value(own.seen.ray), 1.0, tuning.stuck_depth
            )
            is_far = length(miss) > _STUCK_M + clock.step_s * length(tracks[index].velocity)
            is_missed = is_missed or (own.confidence > 0.5 and is_far)
        recovery.stuck_s[limb] = stuck_s + clock.step_s if is_missed or stuck_s < 0 else 0.0
        if links[upper].is_fresh or links[upper + 1].is_fresh or recovery.stuck_s[limb] > _STUCK_S:
            links[upper].is_fresh = links[upper + 1].is_fresh = links[upper + 2].is_fresh = True
            recovery.stuck_s[limb] = -4 * _STUCK_S
    thighs_s = min(links[THIGH].unseen_s, links[THIGH + SIDE_STEP].unseen_s)
    trunk, sees_hips = ZERO, links[ROOT].unseen_s <= HIDDEN_AFTER_S
    for step in 0, SIDE_MARKERS:
        trunk = trunk + sightings.of[SHOULDER + step].accepted - sightings.of[HIP + step].accepted
    is_low = body.links[ROOT].position.y < floor_m + _RISEN_SHARE * body.standing_height_m
    is_lying = sees_hips and abs(unit(trunk).y) < _LYING_COSINE and (is_low or is_lost)
    presence.is_down = is_lying or (presence.is_down and sees_hips and is_low and not is_lost)
    presence.is_root_held = not sees_hips or (thighs_s > tuning.legless_s and not presence.is_down)
    presence.holds_pelvis = presence.is_root_held and sees_hips and unit(trunk).y > _UPRIGHT_COSINE
    finds_hips = links[ROOT].is_fresh and is_lost and links[ROOT].unseen_s == 0
    presence.holds_travel = presence.is_root_held and not finds_hips
    recovery.has_body_jumped = links[ROOT].is_fresh or (was_held and not presence.is_root_held)
    return restarts


@kernel
def pose_afresh(body: Body, presence: Presence, sightings: Sightings, shape: Shape, restarts: bool) -> None:
    if restarts:
        _start_trunk(body, sightings, shape.lengths[TORSO_LENGTH].value_m, presence.holds_pelvis)
    for upper, hinge in _LIMBS:
        if presence.links[upper].is_fresh:
            _aim_limb(body, sightings, upper, hinge)


@kernel
def _start_trunk(body: Body, sightings: Sightings, torso_m: float, is_upright: bool) -> None:
    l_shoulder, r_shoulder = sightings.of[SHOULDER].seen.position, sightings.of[SHOULDER + SIDE_MARKERS].seen.position
    l_hip, r_hip = sightings.of[HIP], sightings.of[HIP + SIDE_MARKERS]
    shoulders, left = (l_shoulder + r_shoulder) * 0.5, l_shoulder - r_shoulder
    hips = shoulders - UP * torso_m
    if min(l_hip.confidence, r_hip.confidence) > 0:
        hips = (l_hip.seen.position + r_hip.seen.position) * 0.5
        left = left + (l_hip.seen.position - r_hip.seen.position)
    put_turn(body.links[ROOT].neutral, facing(IDENTITY if is_upright else turn_between(UP, shoulders - hips), left))
    for axis, coordinate_m in enumerate(hips):
        body.unknowns[TRAVEL + axis].value = coordinate_m
    for index in range(ANGLES, UNKNOWN_COUNT):
        body.unknowns[index].value = body.unknowns[index].rest


@kernel
def _aim_limb(body: Body, sightings: Sightings, upper: int, hinge_marker: int) -> None:
    """Point an upper arm or thigh at its hinge, and bend that towards the limb's end."""
    base, hinge, end = sightings.of[hinge_marker - 1], sightings.of[hinge_marker], sightings.of[hinge_marker + 1]
    if min(base.confidence, hinge.confidence) == 0:
        return
    to_local, neutral = inverse(turn_value(body.links[ROOT].neutral)), turn_value(body.links[upper].neutral)
    first = unit(rotate(to_local, hinge.seen.position - base.seen.position))
    turn = compose(neutral, turn_between(UP * -1.0, rotate(inverse(neutral), first)))
    if end.confidence > 0:
        second, bend = (
            unit(rotate(to_local, end.seen.position - hinge.seen.position)),
            angle_of(body, upper + 1, ABOUT_X),
        )
        axis, sign = cross(first, second), math.copysign(1.0, bend.rest)
        bend_rad = math.atan2(length(axis), dot(first, second))
        bend.value = sign * min(bend_rad, 2.6)
        if bend_rad > _CLEAR_BEND_RAD:
            turn = facing(turn, axis * sign)
    set_angles(body, upper, turn)
