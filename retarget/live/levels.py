"""What the feet stand on: the floor, or a step, a box or a rung above or below it."""

import math

from retarget.body.anatomy import CHEST, FOOT, ROOT, SIDE_STEP
from retarget.body.markers import ANKLE, BALL_OF_FOOT, FLESH_M, HELD_COUNT, KNEES, SEAT, SIDE_MARKERS
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.live.state import Hold, Levels, Sightings, Stage
from retarget.sensors.tuning import Tuning
from retarget.terms import Cost
from retarget.terms.soles import NEAR_FLOOR_M, TOES_UP_SINE, toes_up
from retarget.vectors import (
    UP,
    apart_rad,
    clamp,
    put,
    put_turn,
    rotate,
    turn_value,
    value,
)

KNOWN_FLOOR_S = 0.3  # Until the floor has been in evidence for this long, whatever is stood on is the floor.
GIVES_WAY = 0.7  # The floor begins to yield to a foot at this share of a step's height below it.
_STRIDE_S = 0.25  # A foot that left this lately still shows where its level is.
_SURE_SLOPE, _UNSURE_S = 0.03, 0.4  # How wrong the tilt may always be, and for how long it may be more so.
YIELD_M, _RISING_M_S = 0.04, 0.2  # A floor that gives way goes this much further, and comes back at this speed.
_LONGEST_WAY_M = 2.0
_ASKEW_RAD = 0.06
_UPRIGHT_COSINE, _ON_FEET = 0.8, 0.7
DROP_M = 0.45  # No drift of a still camera puts a foot this far under the floor.
_USUAL_CAMERA_M = 1.3
_STANDS_M = 0.35  # Feet can carry hips that are this far above them.


@kernel
def ground_m(levels: Levels) -> float:
    return float(min(levels.feet_m[0], levels.feet_m[1]))


@kernel
def seat_bears(holds: list[Hold]) -> bool:
    return holds[SEAT].bears or holds[SEAT + 1].bears


@kernel
def seen_sole_m(foot: Hold, body: Body, side: int) -> float:
    return foot.recent.y - body.markers[BALL_OF_FOOT + side * SIDE_MARKERS].floor_height_m


@kernel
def planted_height_m(holds: list[Hold], levels: Levels, body: Body) -> float:
    """How far above their levels the feet that bear weight are seen; infinite if none does."""
    height_m = math.inf
    for side in range(2):
        if holds[side].is_seen and holds[side].bears:
            sole_m = seen_sole_m(holds[side], body, side) - levels.feet_m[side]
            height_m = (height_m + sole_m) / 2 if abs(height_m - sole_m) < 0.05 else min(height_m, sole_m)
    return height_m


@kernel
def nearest_level_m(levels: Levels, height_m: float) -> float:
    nearest_m = 0.0
    for level_m in levels.feet_m[0], levels.feet_m[1], levels.lowest_m:
        nearest_m = level_m if abs(level_m - height_m) < abs(nearest_m - height_m) else nearest_m
    return nearest_m


@kernel
def tilt_doubt_m(levels: Levels, foot: Hold, stage: Stage, tuning: Tuning) -> float:
    """How far a wrong tilt may have raised or lowered a foot on its way from the last footprint."""
    slope = _SURE_SLOPE + (not stage.tilt.is_known) * tuning.unsure_slope / (1 + stage.tilt.upright_s / _UNSURE_S)
    way_m = math.hypot(foot.recent.x - levels.footprint.x, foot.recent.z - levels.footprint.z)
    return slope * min(way_m, _LONGEST_WAY_M) * (not tuning.is_stage_known)


@kernel
def least_step_m(levels: Levels, foot: Hold, stage: Stage, tuning: Tuning) -> float:
    """A foot that is nearer than this to a level is on it."""
    least_m = tuning.step_m if levels.aloft_s < _STRIDE_S else tuning.leap_m
    if tuning.drifts:  # A wrong distance moves a foot along its ray, so the higher the camera, the more it falls.
        least_m *= clamp((stage.sensor_position.y - ground_m(levels)) / _USUAL_CAMERA_M, 1.0, 2.0)
    return least_m + tilt_doubt_m(levels, foot, stage, tuning) if stage.floor_s >= KNOWN_FLOOR_S else math.inf


@kernel
def _has_dropped(levels: Levels, height_m: float, stage: Stage) -> bool:
    return height_m < ground_m(levels) - DROP_M and not stage.has_moved


@kernel
def _may_descend(levels: Levels, foot: Hold, body: Body, stage: Stage, tuning: Tuning) -> bool:
    """A sensor that drifts often sees floor work under the floor, so it is believed only of someone on their feet."""
    if _has_dropped(levels, foot.seen.y, stage):  # Such a jump ends in a crouch.
        return True
    is_upright = rotate(body.links[CHEST].turn, UP).y > _UPRIGHT_COSINE
    is_high = body.links[ROOT].position.y > levels.under_feet_m + _ON_FEET * body.standing_height_m
    return not tuning.drifts or (is_upright and is_high)


@kernel
def find_levels(levels: Levels, holds: list[Hold], body: Body, stage: Stage, tuning: Tuning, step_s: float) -> None:
    """Also says which planted feet bear weight. A raised one proves that only when the other leaves or joins it."""
    for side in range(2):
        foot, other = holds[side], holds[1 - side]
        # Only the first level says where a sensor that does not drift is. The others are where it sees them.
        is_measuring = (levels.is_new[side] and foot.held_s < _STRIDE_S) or not tuning.drifts
        if foot.bears and foot.is_sure and is_measuring and levels.feet_m[side] != 0:
            was_lowest = levels.feet_m[side] == levels.lowest_m
            miss_m = seen_sole_m(foot, body, side) - levels.feet_m[side]
            levels.feet_m[side] += miss_m * step_s / (min(foot.held_s, 2.0) / 2 + step_s)
            levels.lowest_m = min(0.0 if was_lowest else levels.lowest_m, ground_m(levels))
        if not foot.is_held or foot.bears or toes_up(body, side) > TOES_UP_SINE:
            continue
        height_m, step_m = seen_sole_m(foot, body, side), least_step_m(levels, foot, stage, tuning)
        level_m = nearest_level_m(levels, height_m - levels.excess_m)
        is_under_body = (
            rotate(body.links[FOOT + side * SIDE_STEP].turn, UP).y > 0.5
            and body.links[ROOT].position.y > height_m + _STANDS_M
        )
        is_seated = seat_bears(holds) and height_m > level_m  # Then raised feet may dangle.
        carries = is_under_body and not is_seated and (not other.bears or height_m < levels.feet_m[1 - side])
        levels.is_new[side] = (
            carries and min(abs(height_m - level_m), abs(height_m - level_m - levels.excess_m)) > step_m
        )
        is_possible = height_m > level_m or _may_descend(levels, foot, body, stage, tuning)
        levels.is_new[side] = levels.is_new[side] and is_possible
        level_m = height_m if levels.is_new[side] else level_m
        if carries or height_m - level_m < NEAR_FLOOR_M:
            foot.bears, levels.feet_m[side], levels.lowest_m = True, level_m, min(levels.lowest_m, level_m)
            put(levels.footprint, value(foot.anchor))
    excess_m = planted_height_m(holds, levels, body)
    if excess_m < math.inf:  # A foot that is lifting is seen too high, so this lags.
        levels.excess_m += (excess_m - levels.excess_m) * step_s / (_STRIDE_S / 2 + step_s)
    levels.aloft_s = 0.0 if holds[0].bears or holds[1].bears else levels.aloft_s + step_s


@kernel
def were_found_askew(levels: Levels, stage: Stage) -> bool:
    """Under a wrong tilt a walk across the floor looks like steps."""
    if levels.feet_m[0] == 0 and levels.feet_m[1] == 0:
        put_turn(levels.tilt, turn_value(stage.level))
    change_rad = apart_rad(turn_value(levels.tilt), turn_value(stage.level))
    return change_rad > _ASKEW_RAD and not stage.has_moved


@kernel
def forget_levels(levels: Levels) -> None:
    levels.feet_m[0] = levels.feet_m[1] = levels.lowest_m = levels.under_feet_m = levels.under_body_m = 0.0
    levels.excess_m = 0.0


@kernel
def _given_way_m(depth_m: float, least_m: float) -> float:
    """Nothing at first, and then quickly more, until the floor is clear of a part that is `depth_m` under it."""
    return clamp((depth_m - GIVES_WAY * least_m) / (1 - GIVES_WAY), 0.0, max(depth_m + YIELD_M, 0.0))


@kernel
def yield_to_drop(levels: Levels, sightings: Sightings, stage: Stage) -> None:
    """Somebody who was lost in a jump is found far below, with no past by which a foot could be sure."""
    for side in range(2):
        ankle = sightings.of[ANKLE + side * SIDE_MARKERS]
        is_sure = ankle.confidence > 0.5 and stage.floor_s >= KNOWN_FLOOR_S
        if is_sure and _has_dropped(levels, ankle.seen.position.y, stage):
            levels.under_feet_m = min(levels.under_feet_m, ankle.seen.position.y - NEAR_FLOOR_M - YIELD_M)


@kernel
def set_floors(
    cost: Cost, levels: Levels, holds: list[Hold], body: Body, stage: Stage, tuning: Tuning, step_s: float
) -> None:
    """The floor is solid, except under a part that is seen well below it, and so is on its way to a lower level."""
    feet_m = min(levels.under_feet_m + _RISING_M_S * step_s, ground_m(levels))
    body_m = min(levels.under_body_m + _RISING_M_S * step_s, levels.lowest_m)
    for which in range(HELD_COUNT):
        hold = holds[which]
        if hold.is_sure and which < KNEES and not hold.bears and _may_descend(levels, hold, body, stage, tuning):
            depth_m = ground_m(levels) - seen_sole_m(hold, body, which) + (hold.recent.y - hold.seen.y)
            feet_m = min(feet_m, ground_m(levels) - _given_way_m(depth_m, least_step_m(levels, hold, stage, tuning)))
        elif hold.is_sure and (which >= SEAT or which // 2 == KNEES // 2) and stage.floor_s >= KNOWN_FLOOR_S:
            depth_m = levels.lowest_m + FLESH_M[which // 2] / 2 - hold.seen.y
            body_m = min(body_m, levels.lowest_m - _given_way_m(depth_m, tuning.sunken_m))
    levels.under_feet_m, levels.under_body_m, cost.ground.height_m = feet_m, body_m, min(feet_m, body_m)
    for side, sole in enumerate(cost.soles):
        sole.level_m, sole.floor_m = levels.feet_m[side], min(feet_m, ground_m(levels) + body_m - levels.lowest_m)
