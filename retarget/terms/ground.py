"""No part of the body sinks through the floor, and a hand that rests there lies flat.

solid:  Σ weight · max(radius - height, 0)²    over the balls that stand for joints, the head and the hands' edges
flat:   Σ palm_weight · (height - radius)²     over each hand's edges
"""

from typing import Annotated

from humanoid.arrays import Floats
from retarget.body.anatomy import CALF, CHEST, FOREARM, HAND, HEAD, LOWER_BACK, NECK, SIDE_STEP, THIGH, UPPER_ARM
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.terms.equations import Equations, add_along
from retarget.vectors import UP, ZERO, Vec, rotate

# A link, the ball's middle from its joint on the standard figure, and its radius: a little leaner than a person.
_EDGES = (HAND, Vec(0.0, -0.19, 0.0), 0.015), (HAND, Vec(0.0, -0.1, 0.08), 0.012), (HAND, Vec(0.0, -0.1, -0.04), 0.012)
_JOINTS = (HAND, 0.02), (FOREARM, 0.03), (UPPER_ARM, 0.04), (THIGH, 0.05), (CALF, 0.035)
SKULL = HEAD, Vec(0.0, 0.03, 0.015), 0.08
GROUND_BALLS = (
    *((link + side * SIDE_STEP, offset, radius_m) for side in range(2) for link, offset, radius_m in _EDGES),
    *((link + side * SIDE_STEP, ZERO, radius_m) for side in range(2) for link, radius_m in _JOINTS),
    *((link, ZERO, 0.04) for link in (LOWER_BACK, CHEST, NECK)),
    SKULL,
)
HAND_EDGES = len(_EDGES)
_CLEAR_M = 0.25  # No ball of a link whose joint is this high can reach the floor.


class Ground:
    height_m: float
    weight: float
    palm_weights: Annotated[Floats, 2]


@kernel
def middle_of(body: Body, link: int, offset: Vec) -> Vec:
    carrier = body.links[link]
    return carrier.position + rotate(carrier.turn, offset * carrier.scale)


@kernel
def add_ground(equations: Equations, body: Body, ground: Ground) -> None:
    for index, (link, offset, radius_m) in enumerate(GROUND_BALLS):
        flat_weight = ground.palm_weights[index // HAND_EDGES] if index < 2 * HAND_EDGES else 0.0
        if flat_weight > 0 or body.links[link].position.y < ground.height_m + _CLEAR_M:
            at = middle_of(body, link, offset)
            depth_m = ground.height_m + radius_m - at.y
            weight = flat_weight + ground.weight * (depth_m > 0)
            if weight > 0:
                add_along(equations.links[link], at, UP, weight, depth_m)


@kernel
def deepest_m(body: Body, ground: Ground) -> float:
    """How far the middle of any ball is under the floor; 0 if none is."""
    depth_m = 0.0
    for link, offset, _ in GROUND_BALLS:
        if body.links[link].position.y < ground.height_m + _CLEAR_M:
            depth_m = max(depth_m, ground.height_m - middle_of(body, link, offset).y)
    return depth_m
