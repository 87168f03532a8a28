"""What a tracked hand tells the body: which way the palm faces, where the wrist is, and what the hand touches."""

import math

from humanoid.arrays import Floats
from humanoid.observation import HAND_POINTS
from retarget.anatomy import HAND, HEAD, SIDE_STEP
from retarget.compiled import entry, kernel
from retarget.digits import Hand
from retarget.fingers import fit_fingers
from retarget.reading import Lens, ray_through
from retarget.recovery import facing
from retarget.rig import HIDDEN_AFTER_S, Rig
from retarget.sensor_points import SIDE_MARKERS, WRIST
from retarget.vectors import (
    FORWARD,
    TINY,
    UP,
    Vec,
    clamp,
    compose,
    cross,
    inverse,
    length,
    put,
    put_turn,
    rotate,
    rotation_vector,
    turn_between,
    turn_value,
    value,
)

_WRIST, _INDEX, _MIDDLE, _RING, _PINKY = 0, 5, 9, 13, 17
_PALM_RAD = 0.12  # The error of a palm's direction.
_FLIP_RAD, _FLIP_S = 1.3, 0.15  # A palm that turns this far at once is misread, unless it stays so for this long.
_TOUCH_M, _APART_M = 0.015, 0.04  # Gaps in the picture at which a touch is certain and is ruled out.
_SAME_DEPTH_M, _OTHER_DEPTH_M = 0.1, 0.2  # The same for depths, which are far less sure.
_HEAD_MIDDLE, _HEAD_RADIUS_M = Vec(0.0, 0.012, 0.012), 0.11
_TOUCH_WEIGHT = 1 / 0.008**2
# Only a hand that is this large in the picture knows better than the body where the wrist is, and what it touches.
_NEAR_M_PER_PIXEL, _FAR_M_PER_PIXEL = 0.0021, 0.0028
_TOUCH_FADE = 0.6  # Of its weight, a frame, so that one doubtful frame does not part the hands.


@entry
def read_hand(
    rigs: list[Rig], hands: list[Hand], side: int, seen: Floats, lens: Lens, body: Floats, rows: tuple[int, int, int]
) -> None:
    """Take in one hand's points, and put its wrist and knuckles into `body` at `rows`: wrist, index, little finger."""
    rig, hand, mirror = rigs[0], hands[side], -1.0 if side else 1.0
    metres, pixels = 0.0, TINY
    for row in range(HAND_POINTS):
        put(
            hand.points[row],
            Vec(seen[row, 0] - seen[_WRIST, 0], seen[row, 1] - seen[_WRIST, 1], seen[row, 2] - seen[_WRIST, 2]),
        )
        put(hand.pixels[row], Vec(seen[row, 4], seen[row, 5], 0.0))
        if not length(value(hand.points[row])) < 0.4:
            return
        metres += math.hypot(hand.points[row].x, hand.points[row].y)
        pixels += length(hand.pixels[row] - hand.pixels[_WRIST])
    p = hand.points
    to_wrist = (p[_INDEX] + p[_MIDDLE] + p[_RING] + p[_PINKY]) * -0.25
    to_thumb = (p[_INDEX] - p[_PINKY]) * 0.75 + (p[_MIDDLE] - p[_RING]) * 0.25
    if length(cross(to_wrist, to_thumb)) < 0.02**2:
        return
    own = facing(turn_between(UP, to_wrist), cross(to_wrist, to_thumb))
    in_picture = lens[2] > 0 and pixels < math.inf
    ray = ray_through(seen[_MIDDLE, 4], seen[_MIDDLE, 5], lens) if in_picture else FORWARD * -1.0
    palm = compose(turn_between(FORWARD * -1.0, ray), own)
    if hand.unseen_s < _FLIP_S and length(rotation_vector(compose(inverse(turn_value(hand.palm)), palm))) > _FLIP_RAD:
        return
    for row in range(HAND_POINTS):
        local = rotate(inverse(own), value(p[row]))
        put(p[row], Vec(mirror * local.x, local.y, local.z))
    fit_fingers(hand)
    put_turn(hand.palm, palm)
    hand.unseen_s, hand.metres_per_pixel = 0.0, metres / pixels if in_picture else 0.0

    link = rig.links[HAND + side * SIDE_STEP]
    put_turn(link.aim, compose(turn_value(rig.stage.sensor_turn), palm))
    link.aim_weight, link.aim_age_s = 1 / _PALM_RAD**2, 0.0
    link.aim_trust = trust = _within(hand.metres_per_pixel, _NEAR_M_PER_PIXEL, _FAR_M_PER_PIXEL)
    if in_picture and rig.is_hip_centered and trust > 0:
        wrist_depth_m = body[rows[0], 2] - seen[_WRIST, 2]
        for row, own_row in (rows[0], _WRIST), (rows[1], _INDEX), (rows[2], _PINKY):
            for column, closer in (
                (2, wrist_depth_m + seen[own_row, 2]),
                (3, 1.0),
                (4, seen[own_row, 4]),
                (5, seen[own_row, 5]),
            ):
                body[row, column] += trust * (closer - body[row, column])


@kernel
def _on_figure(rig: Rig, hands: list[Hand], side: int, row: int) -> Vec:
    """Where a point of the hand was in the last pose."""
    link, point = rig.links[HAND + side * SIDE_STEP], hands[side].points[row]
    return link.position + rotate(link.turn, Vec(-point.x if side else point.x, point.y, point.z))


@kernel
def _within(gap_m: float, sure_m: float, never_m: float) -> float:
    return clamp((never_m - gap_m) / (never_m - sure_m), 0.0, 1.0)


@kernel
def _touch(rig: Rig, side: int, farther_m: float, certainty: float) -> None:
    wrist = rig.markers[WRIST + side * SIDE_MARKERS]
    # A touch corrects the last pose, so there must be one, with the hand near its place.
    is_posed = rig.lost_s == 0 and wrist.unseen_s == 0 and abs(farther_m) < 2 * _OTHER_DEPTH_M
    certainty *= rig.links[HAND + side * SIDE_STEP].aim_trust * is_posed
    if certainty**2 * _TOUCH_WEIGHT > wrist.touch_weight:
        wrist.touch_weight = certainty**2 * _TOUCH_WEIGHT
        wrist.touch_distance_m = length(wrist.position - rig.stage.sensor_position) + farther_m


@entry
def find_touches(rigs: list[Rig], hands: list[Hand], lens: Lens) -> None:
    """A hand that meets the other or the head in the picture, and seems as far away, is given the same depth."""
    rig, left, right = rigs[0], hands[0], hands[1]
    sensor, head = value(rig.stage.sensor_position), rig.links[HEAD]
    to_head = head.position + rotate(head.turn, _HEAD_MIDDLE) - sensor
    for side in range(2):
        hand, wrist = hands[side], rig.markers[WRIST + side * SIDE_MARKERS]
        wrist.touch_weight *= _TOUCH_FADE * (wrist.touch_weight > 1)
        if hand.unseen_s > HIDDEN_AFTER_S / 2 or hand.metres_per_pixel == 0:
            continue
        nearest, miss_m, sideways_m = 0, math.inf, 0.0
        for row in range(HAND_POINTS):
            ray = rotate(rig.stage.sensor_turn, ray_through(hand.pixels[row].x, hand.pixels[row].y, lens))
            if length(cross(ray, to_head)) < miss_m:
                nearest, miss_m, sideways_m = row, length(cross(ray, to_head)), abs(cross(ray, to_head).y)
        # A head is round from side to side, while the chin and the forehead are nearly as far forward as the nose.
        skin_m = length(to_head) - math.sqrt(max(_HEAD_RADIUS_M**2 - max(sideways_m, 0.6 * miss_m) ** 2, 0.0))
        beyond_wrist_m = length(_on_figure(rig, hands, side, nearest) - sensor) - length(wrist.position - sensor)
        by_size_m = hand.metres_per_pixel * lens[2]
        seems_m = (by_size_m + length(wrist.accepted - sensor) + beyond_wrist_m) / 2
        certainty = _within(miss_m - _HEAD_RADIUS_M, _TOUCH_M / 2, _APART_M) * _within(
            abs(skin_m - seems_m), _SAME_DEPTH_M, _OTHER_DEPTH_M
        )
        _touch(rig, side, skin_m - length(wrist.position - sensor) - beyond_wrist_m, certainty)

    if (
        max(left.unseen_s, right.unseen_s) < HIDDEN_AFTER_S / 2
        and min(left.metres_per_pixel, right.metres_per_pixel) > 0
    ):
        l_row, r_row, gap_px = 0, 0, math.inf
        for a in range(HAND_POINTS):
            for b in range(HAND_POINTS):
                if length(left.pixels[a] - right.pixels[b]) < gap_px:
                    l_row, r_row, gap_px = a, b, length(left.pixels[a] - right.pixels[b])
        by_size_m = abs(left.metres_per_pixel - right.metres_per_pixel) * lens[2]
        by_body_m = abs(
            length(rig.markers[WRIST].accepted - sensor) - length(rig.markers[WRIST + SIDE_MARKERS].accepted - sensor)
        )
        certainty = _within(gap_px * left.metres_per_pixel, _TOUCH_M, _APART_M) * _within(
            (by_size_m + by_body_m) / 2, _SAME_DEPTH_M, _OTHER_DEPTH_M
        )
        behind_m = length(_on_figure(rig, hands, 1, r_row) - sensor) - length(_on_figure(rig, hands, 0, l_row) - sensor)
        for side in range(2):
            _touch(rig, side, behind_m * (0.5 - side), certainty)
