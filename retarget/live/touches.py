"""A hand that meets the other or the head in the picture, and seems as far away, is given the same depth."""

import math

from humanoid.observation import HAND_POINTS
from retarget.body.anatomy import HAND, HEAD, SIDE_STEP
from retarget.body.markers import SIDE_MARKERS, WRIST
from retarget.body.presence import HIDDEN_AFTER_S
from retarget.body.state import Body
from retarget.compiled import entry, kernel
from retarget.hands.digits import Hand
from retarget.hands.palms import Lens, ray_through
from retarget.live.state import Solver
from retarget.vectors import Vec, cross, length, rotate, value, within

_TOUCH_M, _APART_M = 0.015, 0.04  # Gaps in the picture at which a touch is certain and is ruled out.
_SAME_DEPTH_M, _OTHER_DEPTH_M = 0.1, 0.2  # The same for depths, which are far less sure.
_HEAD_MIDDLE, _HEAD_RADIUS_M = Vec(0.0, 0.012, 0.012), 0.11
_TOUCH_WEIGHT = 1 / 0.008**2
_TOUCH_FADE = 0.6  # Of its weight, a frame, so that one doubtful frame does not part the hands.


@entry
def find_touches(solvers: list[Solver], hands: list[Hand], lens: Lens) -> None:
    """Before the step. It changes only the solver's `touches`."""
    s = solvers[0]
    for side in range(2):
        s.touches[side].weight *= _TOUCH_FADE * (s.touches[side].weight > 1)
        if _is_in_picture(hands[side]):
            _touch_head(s, hands[side], side, lens)
    if _is_in_picture(hands[0]) and _is_in_picture(hands[1]):
        _touch_hands(s, hands[0], hands[1], lens)


@kernel
def _is_in_picture(hand: Hand) -> bool:
    return hand.unseen_s < HIDDEN_AFTER_S / 2 and hand.metres_per_pixel > 0


@kernel
def _on_body(body: Body, hand: Hand, side: int, row: int) -> Vec:
    """Where a point of the hand was in the last pose."""
    link, point = body.links[HAND + side * SIDE_STEP], hand.points[row]
    return link.position + rotate(link.turn, Vec(-point.x if side else point.x, point.y, point.z))


@kernel
def _touch(s: Solver, side: int, farther_m: float, certainty: float) -> None:
    touch, wrist = s.touches[side], WRIST + side * SIDE_MARKERS
    # A touch corrects the last pose, so there must be one, with the hand near its place.
    is_posed = s.clock.lost_s == 0 and s.sightings.of[wrist].unseen_s == 0 and abs(farther_m) < 2 * _OTHER_DEPTH_M
    weight = (certainty * s.cost.aims[side].trust * is_posed) ** 2 * _TOUCH_WEIGHT
    if weight > touch.weight:
        touch.weight = weight
        touch.distance_m = length(s.body.markers[wrist].position - s.stage.sensor_position) + farther_m


@kernel
def _touch_head(s: Solver, hand: Hand, side: int, lens: Lens) -> None:
    sensor, head, wrist = value(s.stage.sensor_position), s.body.links[HEAD], WRIST + side * SIDE_MARKERS
    to_head = head.position + rotate(head.turn, _HEAD_MIDDLE) - sensor
    nearest, miss_m, sideways_m = 0, math.inf, 0.0
    for row in range(HAND_POINTS):
        off = cross(rotate(s.stage.sensor_turn, ray_through(hand.pixels[row].x, hand.pixels[row].y, lens)), to_head)
        if length(off) < miss_m:
            nearest, miss_m, sideways_m = row, length(off), abs(off.y)
    # A head is round from side to side, while the chin and the forehead are nearly as far forward as the nose.
    skin_m = length(to_head) - math.sqrt(max(_HEAD_RADIUS_M**2 - max(sideways_m, 0.6 * miss_m) ** 2, 0.0))
    point_m = length(_on_body(s.body, hand, side, nearest) - sensor)
    by_body_m = (
        length(s.sightings.of[wrist].accepted - sensor) + point_m - length(s.body.markers[wrist].position - sensor)
    )
    apart_m = abs(skin_m - (hand.metres_per_pixel * lens[2] + by_body_m) / 2)
    certainty = within(miss_m - _HEAD_RADIUS_M, _TOUCH_M / 2, _APART_M) * within(apart_m, _SAME_DEPTH_M, _OTHER_DEPTH_M)
    _touch(s, side, skin_m - point_m, certainty)


@kernel
def _touch_hands(s: Solver, left: Hand, right: Hand, lens: Lens) -> None:
    sensor, l_row, r_row, gap_px = value(s.stage.sensor_position), 0, 0, math.inf
    for a in range(HAND_POINTS):
        for b in range(HAND_POINTS):
            if length(left.pixels[a] - right.pixels[b]) < gap_px:
                l_row, r_row, gap_px = a, b, length(left.pixels[a] - right.pixels[b])
    by_size_m = abs(left.metres_per_pixel - right.metres_per_pixel) * lens[2]
    l_wrist, r_wrist = s.sightings.of[WRIST].accepted, s.sightings.of[WRIST + SIDE_MARKERS].accepted
    apart_m = (by_size_m + abs(length(l_wrist - sensor) - length(r_wrist - sensor))) / 2
    certainty = within(gap_px * left.metres_per_pixel, _TOUCH_M, _APART_M) * within(
        apart_m, _SAME_DEPTH_M, _OTHER_DEPTH_M
    )
    behind_m = length(_on_body(s.body, right, 1, r_row) - sensor) - length(_on_body(s.body, left, 0, l_row) - sensor)
    for side in range(2):
        _touch(s, side, behind_m * (0.5 - side), certainty)
