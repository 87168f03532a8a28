"""Plant a foot that has stopped, hold its ball still, and let go when it is seen to move."""

import math

from retarget.anatomy import FOOT, SIDE_STEP
from retarget.compiled import kernel
from retarget.rig import HIDDEN_AFTER_S, Rig
from retarget.sensor_points import ANKLE, BALL_OF_FOOT, HEEL, SIDE_MARKERS
from retarget.vectors import TINY, UP, ZERO, Vec, length, put, scaled_along, value

NEAR_FLOOR_M = 0.08
_CREEP_M_S = 0.005  # A planted foot drifts to where it is seen no faster than this, which nobody notices.
_REPLANT_S, _DOWN_M_S = 0.1, 0.15
_LEVEL_RAD = 0.03


@kernel
def nearness(height_m: float, reach_m: float) -> float:
    """1 on the floor, falling to 0 at `reach_m` above it."""
    return max(1 - (max(height_m, 0.0) / reach_m) ** 2, 0.0) ** 2


@kernel
def hold_sole(rig: Rig, side: int, planted: bool) -> None:
    """Lay a planted foot flat on the floor, as far as it already nearly is."""
    ball, heel = rig.markers[BALL_OF_FOOT + side * SIDE_MARKERS], rig.markers[HEEL + side * SIDE_MARKERS]
    rig.links[ball.link].is_grounded = rig.links[ball.link - 1].unseen_s <= HIDDEN_AFTER_S
    firmness = planted * nearness(ball.position.y - ball.floor_height_m, 2 * NEAR_FLOOR_M)
    ball.floor_weight = firmness / rig.tuning.floor_m**2
    heel.floor_weight = firmness * nearness(heel.position.y, NEAR_FLOOR_M) / rig.tuning.heel_m**2
    rig.links[FOOT + side * SIDE_STEP].level_weight = (
        firmness * nearness(heel.position.y, 2 * NEAR_FLOOR_M) / _LEVEL_RAD**2
    )


@kernel
def _grounded(rig: Rig, seen: Vec, ray: Vec, floor_height_m: float) -> Vec:
    """The likeliest place for a ball that is on the floor: it moves mostly along the ray, where it is least sure."""
    tuning, height_m = rig.tuning, seen.y - floor_height_m
    across = rig.jitter_m**2 + tuning.bias_across_m**2
    along = (tuning.jitter_along_ratio * rig.jitter_m) ** 2 + tuning.bias_along_m**2
    give = scaled_along(UP, ray, across, along)
    moved = seen - give * (height_m * nearness(height_m, 2 * NEAR_FLOOR_M) / (give.y + tuning.floor_m**2))
    return Vec(moved.x, max(moved.y, floor_height_m - 0.003), moved.z)


@kernel
def plant_feet(rig: Rig) -> None:
    """Runs after the goals are set, while the body is still in the last frame's pose."""
    tuning, step_s = rig.tuning, rig.step_s
    for side in range(2):
        foot, ball = rig.feet[side], rig.markers[BALL_OF_FOOT + side * SIDE_MARKERS]
        ankle = rig.markers[ANKLE + side * SIDE_MARKERS]
        miss, total, doubt = ZERO, TINY, 0.0
        for index in range(rig.marker_count):
            marker = rig.markers[index]
            if marker.ball_share > 0 and (index == ANKLE + side * SIDE_MARKERS or marker.link == ball.link):
                weight = marker.ball_share * marker.seen.across_weight
                miss, total = miss + (marker.seen.position - marker.position) * weight, total + weight
                doubt += weight * marker.doubt_m
        was_seen, foot.is_seen = foot.is_seen, total > TINY and not rig.links[ankle.link].is_fresh
        if foot.is_seen:
            ray, doubt_m = value(ankle.seen.ray), doubt / total
            put(foot.seen, ball.position + miss * (1 / total))
            if not was_seen:
                put(foot.recent, value(foot.seen))
            heed = 1 - math.exp(-step_s / tuning.foot_memory_s)
            stride = (foot.seen - foot.recent) * heed
            put(foot.recent, foot.recent + stride)
            speed_m_s = length(scaled_along(stride, ray, 1.0, tuning.foot_along_weight)) / step_s
            still_m_s = tuning.plant_m_s + tuning.plant_per_jitter * rig.jitter_m
            target = _grounded(rig, value(foot.seen), ray, ball.floor_height_m)
            if foot.planted:
                pull = scaled_along(target - foot.anchor, ray, 1.0, tuning.foot_along_weight)
                put(foot.strain, foot.strain + (pull - foot.strain) * (1 - math.exp(-step_s / tuning.slack_memory_s)))
                slack_m = tuning.slack_m + tuning.slack_per_jitter * rig.jitter_m + 1.5 * doubt_m
                foot.planted = (
                    length(foot.strain) < slack_m and speed_m_s < tuning.lift_ratio * still_m_s + 30 * doubt_m
                )
                foot.planted_s += step_s
            elif (
                was_seen
                and speed_m_s < still_m_s
                and doubt_m < 0.03
                and ball.position.y < NEAR_FLOOR_M + ball.floor_height_m
            ):
                foot.planted, foot.planted_s = True, 0.0
                put(foot.anchor, value(ball.position))
                put(foot.strain, ZERO)
            if foot.planted:
                pull = (target - foot.anchor) * (step_s / (foot.planted_s + 2 * step_s))
                fastest_m_s = _CREEP_M_S + tuning.settle_m_s * math.exp(-foot.planted_s / tuning.settle_s)
                put(foot.anchor, foot.anchor + pull * min(fastest_m_s * step_s / (length(pull) + TINY), 1.0))
        elif ankle.unseen_s > HIDDEN_AFTER_S / 2 or rig.links[ankle.link].is_fresh:
            foot.planted = False
        if foot.planted:
            put(ball.goal, value(foot.anchor))
            ball.goal_across_weight = ball.goal_along_weight = 1 / tuning.anchor_m**2
        foot.free_s = 0.0 if foot.planted else foot.free_s + step_s
        hold_sole(rig, side, foot.planted)


@kernel
def is_down(rig: Rig, side: int) -> bool:
    """What a pose reports. An anchor that is let go and taken again on the spot does not count as a step."""
    ball = rig.markers[BALL_OF_FOOT + side * SIDE_MARKERS]
    return (
        rig.has_started
        and rig.feet[side].free_s < _REPLANT_S
        and length(ball.position - ball.previous) < _DOWN_M_S * rig.step_s
    )
