"""Turn a tracked face and tracked palms into the cost's aims. Both are taken in before the step."""

import math

from humanoid.arrays import Floats
from retarget.compiled import entry, kernel
from retarget.hands.digits import Hand
from retarget.hands.palms import Lens, read_palm
from retarget.live.state import Solver
from retarget.terms.aims import HEAD_AIM, Aim
from retarget.vectors import (
    FORWARD,
    LEFT,
    clamp,
    compose,
    from_rotation_vector,
    normalized,
    put_turn,
    rotate,
    turn_value,
    within,
)

_AIM_LASTS_S = 0.25
_GAZE_MEMORY_S, _LEVEL_GAZE_S = 60.0, 0.25  # A gaze starts with that much evidence of being as it is seen.
_FACE_RAD, _PALM_RAD = 0.015, 0.12  # The errors of a tracked face's and palm's direction.
# Only a hand that is this large in the picture may steer the arm, and say what it touches.
_NEAR_M_PER_PIXEL, _FAR_M_PER_PIXEL = 0.0021, 0.0028


@entry
def aim_head(solvers: list[Solver], turn: Floats) -> None:
    """`turn` is a face's rotation in the sensor's space."""
    s = solvers[0]
    aim, gaze, step_s = s.cost.aims[HEAD_AIM], s.gaze, s.clock.step_s
    if 0.5 < turn[0] ** 2 + turn[1] ** 2 + turn[2] ** 2 + turn[3] ** 2 < 2:
        seen = compose(turn_value(s.stage.sensor_turn), normalized(turn[0], turn[1], turn[2], turn[3]))
        # At a desk a face that looks at a low screen would always droop, so it is taken to look level on average.
        is_seated = s.presence.is_root_held and s.clock.lost_s == 0
        gaze.watched_s = min(gaze.watched_s + step_s, _GAZE_MEMORY_S) if is_seated else 0.0
        pitch_rad = is_seated * math.asin(clamp(rotate(seen, FORWARD).y, -0.5, 0.5))
        gaze.pitch_rad += (pitch_rad - gaze.pitch_rad) * step_s / (gaze.watched_s + _LEVEL_GAZE_S)
        put_turn(aim.turn, compose(from_rotation_vector(LEFT * gaze.pitch_rad), seen))
        aim.weight, aim.trust, aim.age_s = 1 / _FACE_RAD**2, 1.0, 0.0


@entry
def aim_hand(solvers: list[Solver], hands: list[Hand], side: int, seen: Floats, lens: Lens) -> None:
    hand, aim = hands[side], solvers[0].cost.aims[side]
    if not read_palm(hand, side, seen, lens):
        return
    put_turn(aim.turn, compose(turn_value(solvers[0].stage.sensor_turn), turn_value(hand.palm)))
    aim.weight, aim.age_s = 1 / _PALM_RAD**2, 0.0
    aim.trust = within(hand.metres_per_pixel, _NEAR_M_PER_PIXEL, _FAR_M_PER_PIXEL)


@kernel
def age_aims(aims: list[Aim], step_s: float) -> None:
    """A hand or face that is tracked at a lower rate than the body counts until the next look."""
    for aim in aims:
        aim.age_s += step_s
        aim.weight *= aim.age_s < _AIM_LASTS_S
