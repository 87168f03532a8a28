"""A planted foot lies flat on the floor, and no sole sinks through it.

resting:  Σ weight · height²                        over each ball and heel
solid:    Σ solid_weight · max(-height - play, 0)²  over the same
level:    Σ level_weight · (up · the foot's X)²     over the feet
"""

from retarget.body.anatomy import CALF, FOOT, SIDE_STEP
from retarget.body.markers import BALL_OF_FOOT, HEEL, SIDE_MARKERS
from retarget.body.presence import HIDDEN_AFTER_S, Presence
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.sensors.tuning import Tuning
from retarget.terms.equations import Equations, add_along, add_square, row_of
from retarget.vectors import LEFT, UP, ZERO, cross, nearness, rotate, value

SOLE_PLAY_M = 0.004  # A sole may sink this far, as a shoe gives.
NEAR_FLOOR_M = 0.08
_LEVEL_RAD = 0.03


class Sole:
    ball_weight: float
    heel_weight: float
    level_weight: float
    solid_weight: float


@kernel
def weigh_sole(sole: Sole, body: Body, presence: Presence, tuning: Tuning, side: int, is_planted: bool) -> None:
    """A planted foot is laid flat as far as it already nearly is. A leg that is not seen must not push the body."""
    ball, heel = body.markers[BALL_OF_FOOT + side * SIDE_MARKERS], body.markers[HEEL + side * SIDE_MARKERS]
    firmness = is_planted * nearness(ball.position.y - ball.floor_height_m, 2 * NEAR_FLOOR_M)
    sole.ball_weight = firmness / tuning.floor_m**2
    sole.heel_weight = firmness * nearness(heel.position.y, NEAR_FLOOR_M) / tuning.heel_m**2
    sole.level_weight = firmness * nearness(heel.position.y, 2 * NEAR_FLOOR_M) / _LEVEL_RAD**2
    sole.solid_weight = (presence.links[CALF + side * SIDE_STEP].unseen_s <= HIDDEN_AFTER_S) / tuning.solid_m**2


@kernel
def add_soles(equations: Equations, body: Body, soles: list[Sole]) -> None:
    for side in range(2):
        sole, foot = soles[side], equations.links[FOOT + side * SIDE_STEP]
        for which, weight in (BALL_OF_FOOT, sole.ball_weight), (HEEL, sole.heel_weight):
            marker = body.markers[which + side * SIDE_MARKERS]
            at, depth_m = value(marker.position), marker.floor_height_m - marker.position.y
            if weight > 0:
                add_along(foot, at, UP, weight, depth_m)
            if depth_m > SOLE_PLAY_M:
                add_along(foot, at, UP, sole.solid_weight, depth_m - SOLE_PLAY_M)
        across = rotate(body.links[FOOT + side * SIDE_STEP].turn, LEFT)
        add_square(foot, row_of(cross(across, UP), ZERO, 0.0), sole.level_weight, -sole.level_weight * across.y)
