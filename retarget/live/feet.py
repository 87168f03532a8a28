"""Plant a foot that has stopped, and let go when it is seen to move."""

import math

from retarget.body.anatomy import CALF, SIDE_STEP
from retarget.body.markers import ANKLE, BALL_OF_FOOT, SIDE_MARKERS
from retarget.body.presence import HIDDEN_AFTER_S, Presence
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.live.state import Clock, Foot, Sightings, Track
from retarget.sensors.sensor import Sensor
from retarget.sensors.tuning import Tuning
from retarget.terms.soles import NEAR_FLOOR_M
from retarget.vectors import TINY, UP, ZERO, Vec, length, nearness, put, scaled_along, value

_CREEP_M_S = 0.005  # A planted foot drifts to where it is seen no faster than this, which nobody notices.
_REPLANT_S, _DOWN_M_S = 0.1, 0.15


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
    feet: list[Foot],
    sightings: Sightings,
    body: Body,
    presence: Presence,
    sensor: Sensor,
    jitter_m: float,
    step_s: float,
) -> None:
    tuning = sensor.tuning
    for side in range(2):
        foot, ball = feet[side], body.markers[BALL_OF_FOOT + side * SIDE_MARKERS]
        ankle, is_fresh = sightings.of[ANKLE + side * SIDE_MARKERS], presence.links[CALF + side * SIDE_STEP].is_fresh
        seen, doubt_m = _seen_ball(sightings, body, sensor, side)
        was_seen, foot.is_seen = foot.is_seen, doubt_m < math.inf and not is_fresh
        if foot.is_seen:
            ray = value(ankle.seen.ray)
            if not was_seen:
                put(foot.recent, seen)
            stride = (seen - foot.recent) * (1 - math.exp(-step_s / tuning.foot_memory_s))
            put(foot.recent, foot.recent + stride)
            speed_m_s = length(scaled_along(stride, ray, 1.0, tuning.foot_along_weight)) / step_s
            still_m_s = tuning.plant_m_s + tuning.plant_per_jitter * jitter_m
            target = _grounded(seen, ray, ball.floor_height_m, tuning, jitter_m)
            is_low = ball.position.y < NEAR_FLOOR_M + ball.floor_height_m
            if foot.is_planted:
                pull = scaled_along(target - foot.anchor, ray, 1.0, tuning.foot_along_weight)
                put(foot.strain, foot.strain + (pull - foot.strain) * (1 - math.exp(-step_s / tuning.slack_memory_s)))
                is_slack = length(foot.strain) < tuning.slack_m + tuning.slack_per_jitter * jitter_m + 1.5 * doubt_m
                foot.is_planted = is_slack and speed_m_s < tuning.lift_ratio * still_m_s + 30 * doubt_m
                foot.planted_s += step_s
            elif was_seen and speed_m_s < still_m_s and doubt_m < 0.03 and is_low:
                foot.is_planted, foot.planted_s = True, 0.0
                put(foot.anchor, value(ball.position))
                put(foot.strain, ZERO)
            if foot.is_planted:
                pull = (target - foot.anchor) * (step_s / (foot.planted_s + 2 * step_s))
                fastest_m_s = _CREEP_M_S + tuning.settle_m_s * math.exp(-foot.planted_s / tuning.settle_s)
                put(foot.anchor, foot.anchor + pull * min(fastest_m_s * step_s / (length(pull) + TINY), 1.0))
        elif ankle.unseen_s > HIDDEN_AFTER_S / 2 or is_fresh:
            foot.is_planted = False
        foot.free_s = 0.0 if foot.is_planted else foot.free_s + step_s


@kernel
def is_down(feet: list[Foot], body: Body, tracks: list[Track], clock: Clock, side: int) -> bool:
    """What a pose reports. An anchor that is let go and taken again on the spot does not count as a step."""
    ball = BALL_OF_FOOT + side * SIDE_MARKERS
    moved_m = length(body.markers[ball].position - tracks[ball].previous)
    return clock.has_started and feet[side].free_s < _REPLANT_S and moved_m < _DOWN_M_S * clock.step_s
