"""Plant a foot that has stopped, and let go when it is seen to move."""

import math

from retarget.body.anatomy import CALF, SIDE_STEP
from retarget.body.markers import ANKLE, BALL_OF_FOOT, SIDE_MARKERS
from retarget.body.presence import HIDDEN_AFTER_S, Presence
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.live.holding import DWELL_S, check, creep, still_speed_m_s, take, tick, watch
from retarget.live.levels import ground_m, nearest_level_m, tilt_doubt_m
from retarget.live.state import Hold, Levels, Sightings, Stage
from retarget.sensors.sensor import Sensor
from retarget.sensors.tuning import Tuning
from retarget.terms.soles import NEAR_FLOOR_M
from retarget.vectors import TINY, UP, ZERO, Vec, nearness, scaled_along, value

_APEX_S = 0.25  # A foot stays near the top of a jump for less than this.
_SURE_M = 0.03  # A foot that is more in doubt than this is not planted.


@kernel
def _grounded(seen: Vec, ray: Vec, floor_height_m: float, tuning: Tuning, jitter_m: float) -> Vec:
    """The likeliest place for a ball that is on the floor: it moves mostly along the ray, where it is least sure."""
    height_m, across = seen.y - floor_height_m, jitter_m**2 + tuning.bias_across_m**2
    give = scaled_along(UP, ray, across, (tuning.jitter_along_ratio * jitter_m) ** 2 + tuning.bias_along_m**2)
    moved = seen - give * (height_m * nearness(height_m, 2 * NEAR_FLOOR_M) / (give.y + tuning.floor_m**2))
    return Vec(moved.x, max(moved.y, floor_height_m - 0.003), moved.z)


@kernel
def _seen_ball(sightings: Sightings, body: Body, sensor: Sensor, side: int) -> tuple[Vec, float]:
    """Where the points of one foot put its ball, and their doubt, which is infinite if none is seen."""
    ball, miss, total, doubt = body.markers[BALL_OF_FOOT + side * SIDE_MARKERS], ZERO, TINY, 0.0
    for index in range(body.marker_count):
        if index == ANKLE + side * SIDE_MARKERS or body.markers[index].link == ball.link:
            own = sightings.of[index]
            weight = sensor.points[index].ball_share * own.seen.across_weight
            miss, total = miss + (own.seen.position - body.markers[index].position) * weight, total + weight
            doubt += weight * own.doubt_m
    return ball.position + miss * (1 / total), doubt / total if total > TINY else math.inf


@kernel
def plant_feet(
    holds: list[Hold],
    sightings: Sightings,
    body: Body,
    presence: Presence,
    levels: Levels,
    stage: Stage,
    sensor: Sensor,
    jitter_m: float,
    step_s: float,
) -> None:
    tuning = sensor.tuning
    for side in range(2):
        foot, ball = holds[side], body.markers[BALL_OF_FOOT + side * SIDE_MARKERS]
        ankle, is_fresh = sightings.of[ANKLE + side * SIDE_MARKERS], presence.links[CALF + side * SIDE_STEP].is_fresh
        seen, doubt_m = _seen_ball(sightings, body, sensor, side)
        foot.is_sure = doubt_m < _SURE_M and not is_fresh
        if doubt_m < math.inf and not is_fresh:
            was_seen, ray, still_m_s = foot.is_seen, value(ankle.seen.ray), still_speed_m_s(sensor, side, jitter_m)
            watch(foot, seen, ray, still_m_s, tuning, step_s)
            height_m = ball.position.y - ball.floor_height_m
            level_m = levels.feet_m[side] if foot.bears else nearest_level_m(levels, height_m)
            is_on_level = foot.bears or abs(height_m - level_m) < NEAR_FLOOR_M + tilt_doubt_m(
                levels, foot, stage, tuning
            )
            target = _grounded(seen, ray, level_m + ball.floor_height_m, tuning, jitter_m) if is_on_level else seen
            dwell_s = _APEX_S if levels.aloft_s > DWELL_S else DWELL_S
            dwell_s = 0.0 if is_on_level or height_m < ground_m(levels) else dwell_s
            if foot.is_held:
                check(foot, target, ray, still_m_s, doubt_m, tuning, jitter_m, step_s)
            elif was_seen and foot.is_sure and foot.speed_m_s < still_m_s and foot.still_s >= dwell_s:
                take(foot, value(ball.position))
            if foot.is_held:
                creep(foot, target, tuning, step_s)
        else:
            foot.is_seen = False
            foot.is_held = foot.is_held and ankle.unseen_s <= HIDDEN_AFTER_S / 2 and not is_fresh
        tick(foot, step_s)
