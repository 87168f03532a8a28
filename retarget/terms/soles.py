"""A planted foot lies flat on its level, and no sole sinks through the floor.

resting:  Σ weight · (height - level)²                      over each ball and heel
solid:    Σ solid_weight · max(floor - height - play, 0)²   over the same
flat:     Σ flat_weight · (up · the foot's X)²              over the feet
"""

from retarget.body.anatomy import CALF, FOOT, SIDE_STEP
from retarget.body.markers import BALL_OF_FOOT, HEEL, SIDE_MARKERS
from retarget.body.presence import HIDDEN_AFTER_S, Presence
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.sensors.tuning import Tuning
from retarget.terms.equations import Equations, add_along, add_square, row_of
from retarget.vectors import FORWARD, LEFT, UP, ZERO, cross, nearness, rotate, value, within

SOLE_PLAY_M = 0.004  # A sole may sink this far, as a shoe gives.
NEAR_FLOOR_M = 0.08
_FLAT_RAD = 0.03
_FLAT_SINE, TOES_UP_SINE = 0.45, 0.7  # A foot that points up this steeply is on its heel, as in lying.


class Sole:
    ball_weight: float
    heel_weight: float
    flat_weight: float
    solid_weight: float
    level_m: float  # The height of what it stands on.
    floor_m: float  # The height that it cannot go below.


@kernel
def toes_up(body: Body, side: int) -> float:
    """The sine of the angle at which a foot points above the horizontal."""
    return rotate(body.links[FOOT + side * SIDE_STEP].turn, FORWARD).y


@kernel
def weigh_sole(sole: Sole, body: Body, presence: Presence, tuning: Tuning, side: int, is_planted: bool) -> None:
    """A planted foot is laid flat as far as it already nearly is. A leg that is not seen must not push the body."""
    ball, heel = body.markers[BALL_OF_FOOT + side * SIDE_MARKERS], body.markers[HEEL + side * SIDE_MARKERS]
    firmness = is_planted * nearness(ball.position.y - ball.floor_height_m - sole.level_m, 2 * NEAR_FLOOR_M)
    firmness, heel_m = firmness * within(toes_up(body, side), _FLAT_SINE, TOES_UP_SINE), heel.position.y - sole.level_m
    sole.ball_weight = firmness / tuning.floor_m**2
    sole.heel_weight = firmness * nearness(heel_m, NEAR_FLOOR_M) / tuning.heel_m**2
    sole.flat_weight = firmness * nearness(heel_m, 2 * NEAR_FLOOR_M) / _FLAT_RAD**2
    sole.solid_weight = (presence.links[CALF + side * SIDE_STEP].unseen_s <= HIDDEN_AFTER_S) / tuning.solid_m**2


@kernel
def add_soles(equations: Equations, body: Body, soles: list[Sole]) -> None:
    for side in range(2):
        sole, foot = soles[side], equations.links[FOOT + side * SIDE_STEP]
        for which, weight in (BALL_OF_FOOT, sole.ball_weight), (HEEL, sole.heel_weight):
            marker = body.markers[which + side * SIDE_MARKERS]
            at, height_m = value(marker.position), marker.position.y - marker.floor_height_m
            if weight > 0:
                add_along(foot, at, UP, weight, sole.level_m - height_m)
            depth_m = sole.floor_m - height_m - SOLE_PLAY_M
            if depth_m > 0:
                add_along(foot, at, UP, sole.solid_weight, depth_m)
        across = rotate(body.links[FOOT + side * SIDE_STEP].turn, LEFT)
        add_square(foot, row_of(cross(across, UP), ZERO, 0.0), sole.flat_weight, -sole.flat_weight * across.y)
