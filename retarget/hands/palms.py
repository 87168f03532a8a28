"""Which way a tracked hand's palm faces, and its points in the palm's own space."""

import math

from humanoid.arrays import Floats
from humanoid.observation import HAND_POINTS
from retarget.compiled import kernel
from retarget.hands.digits import Hand
from retarget.hands.fingers import fit_fingers
from retarget.vectors import (
    FORWARD,
    TINY,
    UP,
    Vec,
    apart_rad,
    compose,
    cross,
    facing,
    inverse,
    length,
    put,
    put_turn,
    rotate,
    turn_between,
    turn_value,
    unit,
    value,
)

Lens = tuple[float, float, float]  # Width, height and focal length in pixels; zeros without a camera.

WRIST, INDEX, MIDDLE, RING, PINKY = 0, 5, 9, 13, 17
_FLIP_RAD, _FLIP_S = 1.3, 0.15  # A palm that turns this far at once is misread, unless it stays so for this long.


@kernel
def ray_through(u: float, v: float, lens: Lens) -> Vec:
    return unit(Vec(u - lens[0] / 2, lens[1] / 2 - v, -lens[2]))


@kernel
def read_palm(hand: Hand, side: int, seen: Floats, lens: Lens) -> bool:
    """Take in a hand's points and fit its fingers. False if they are not believed."""
    metres, pixels, p = 0.0, TINY, hand.points
    for row in range(HAND_POINTS):
        put(p[row], Vec(seen[row, 0] - seen[WRIST, 0], seen[row, 1] - seen[WRIST, 1], seen[row, 2] - seen[WRIST, 2]))
        put(hand.pixels[row], Vec(seen[row, 4], seen[row, 5], 0.0))
        if not length(value(p[row])) < 0.4:
            return False
        metres += math.hypot(p[row].x, p[row].y)
        pixels += length(hand.pixels[row] - hand.pixels[WRIST])
    to_wrist = (p[INDEX] + p[MIDDLE] + p[RING] + p[PINKY]) * -0.25
    to_thumb = (p[INDEX] - p[PINKY]) * 0.75 + (p[MIDDLE] - p[RING]) * 0.25
    if length(cross(to_wrist, to_thumb)) < 0.02**2:
        return False
    own = facing(turn_between(UP, to_wrist), cross(to_wrist, to_thumb))
    in_picture = lens[2] > 0 and pixels < math.inf
    ray = ray_through(seen[MIDDLE, 4], seen[MIDDLE, 5], lens) if in_picture else FORWARD * -1.0
    palm = compose(turn_between(FORWARD * -1.0, ray), own)
    if hand.unseen_s < _FLIP_S and apart_rad(turn_value(hand.palm), palm) > _FLIP_RAD:
        return False
    for row in range(HAND_POINTS):
        local = rotate(inverse(own), value(p[row]))
        put(p[row], Vec(-local.x if side else local.x, local.y, local.z))
    fit_fingers(hand)
    put_turn(hand.palm, palm)
    hand.unseen_s, hand.metres_per_pixel = 0.0, metres / pixels if in_picture else 0.0
    return True
