"""Arms stay out of the trunk, the head and each other. The flesh is a few balls, each fixed to a link.

Σ weight · max(radius + other radius - distance, 0)²    over pairs of an arm's ball and another part's
"""

from typing import Annotated

from retarget.body.anatomy import CHEST, FOREARM, HAND, LOWER_BACK, SIDE_STEP, UPPER_BACK
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.terms.equations import Equations, add_between
from retarget.terms.ground import SKULL, middle_of
from retarget.vectors import Vec, length, put, unit, value

# A link, the ball's middle from its joint on the standard figure, and its radius: a little leaner than a person.
_ARM = (FOREARM, 0.0, 0.035), (FOREARM, -0.09, 0.032), (FOREARM, -0.18, 0.028), (HAND, -0.02, 0.02)
BALLS = (
    *((link + side * SIDE_STEP, Vec(0.0, y, 0.0), radius_m) for side in range(2) for link, y, radius_m in _ARM),
    *(
        (link, Vec(x, y, 0.025), 0.085)
        for link, y in ((LOWER_BACK, 0.02), (UPPER_BACK, 0.03), (CHEST, 0.06))
        for x in (-0.045, 0.045)
    ),
    (*SKULL[:2], 0.085),
)
ARM_BALLS = len(_ARM)
_BALL_COUNT = len(BALLS)


class Clearance:
    weight: float
    middles: Annotated[list[Vec], _BALL_COUNT]  # Room to work in.


@kernel
def add_clearance(equations: Equations, body: Body, clearance: Clearance) -> None:
    if clearance.weight == 0:
        return
    middles = clearance.middles
    for index, (link, offset, _) in enumerate(BALLS):
        put(middles[index], middle_of(body, link, offset))
    for first in range(2 * ARM_BALLS):
        for second in range((first // ARM_BALLS + 1) * ARM_BALLS, _BALL_COUNT):
            apart, gap_m = middles[first] - middles[second], BALLS[first][2] + BALLS[second][2]
            if length(apart) < gap_m:
                one, other = equations.links[BALLS[first][0]], equations.links[BALLS[second][0]]
                at = value(middles[second])
                add_between(one, at + apart, other, at, unit(apart), clearance.weight, gap_m)
