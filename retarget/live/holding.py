"""What feet and other parts share: one that has stopped gets an anchor, and is let go when it is seen to move."""

import math

from retarget.body.markers import KNEES
from retarget.compiled import kernel
from retarget.live.state import Hold
from retarget.sensors.sensor import Sensor
from retarget.sensors.tuning import Tuning
from retarget.vectors import TINY, ZERO, Vec, clamp, length, put, scaled_along, value

_MOST_LEAD = 6.0
DWELL_S = 0.1  # Anything but a foot on a level must stay in one place for this long.
_CREEP_M_S = 0.005  # An anchor drifts to where its part is seen no faster than this, which nobody notices.


@kernel
def still_speed_m_s(sensor: Sensor, which: int, jitter_m: float) -> float:
    """The speed under which a marker of `HELD` may be still."""
    tuning, logits = sensor.tuning, sensor.hints.contact_logits
    # As the legs cross, the tracker drags the standing foot along, but it is still plain which one that is.
    lead = clamp(logits[which] - logits[which ^ 1], 0.0, _MOST_LEAD) * (which < KNEES)
    odds = math.exp(tuning.stated_contact * logits[which] + tuning.stance_lead * lead)
    return (tuning.plant_m_s + tuning.plant_per_jitter * jitter_m) * odds


@kernel
def watch(hold: Hold, seen: Vec, ray: Vec, still_m_s: float, tuning: Tuning, step_s: float) -> None:
    """Measure its speed. A part that has only just come into view has none yet."""
    if not hold.is_seen:
        put(hold.recent, seen)
    stride = (seen - hold.recent) * (1 - math.exp(-step_s / tuning.foot_memory_s))
    put(hold.recent, hold.recent + stride)
    hold.speed_m_s = length(scaled_along(stride, ray, 1.0, tuning.foot_along_weight)) / step_s
    put(hold.velocity, (seen - hold.seen) * (hold.is_seen / step_s))
    put(hold.seen, seen)
    hold.still_s += step_s
    strayed_m = length(scaled_along(hold.recent - hold.stop, ray, 1.0, tuning.foot_along_weight))
    if not hold.is_seen or strayed_m > tuning.rest_share * still_m_s * DWELL_S:
        put(hold.stop, value(hold.recent))
        hold.still_s = 0.0
    hold.is_seen = True


@kernel
def take(hold: Hold, at: Vec) -> None:
    hold.is_held, hold.bears, hold.held_s = True, False, 0.0
    put(hold.anchor, at)
    put(hold.strain, ZERO)


@kernel
def check(
    hold: Hold, target: Vec, ray: Vec, still_m_s: float, doubt_m: float, tuning: Tuning, jitter_m: float, step_s: float
) -> None:
    """Let go of a part that is quick, or whose `target` is too far from its anchor."""
    pull = scaled_along(target - hold.anchor, ray, 1.0, tuning.foot_along_weight)
    put(hold.strain, hold.strain + (pull - hold.strain) * (1 - math.exp(-step_s / tuning.slack_memory_s)))
    is_slack = length(hold.strain) < tuning.slack_m + tuning.slack_per_jitter * jitter_m + 1.5 * doubt_m
    hold.is_held = is_slack and hold.speed_m_s < tuning.lift_ratio * still_m_s + 30 * doubt_m
    hold.held_s += step_s


@kernel
def creep(hold: Hold, target: Vec, tuning: Tuning, step_s: float) -> None:
    pull = (target - hold.anchor) * (step_s / (hold.held_s + 2 * step_s))
    fastest_m_s = _CREEP_M_S + tuning.settle_m_s * math.exp(-hold.held_s / tuning.settle_s)
    put(hold.anchor, hold.anchor + pull * min(fastest_m_s * step_s / (length(pull) + TINY), 1.0))


@kernel
def tick(hold: Hold, step_s: float) -> None:
    hold.bears = hold.bears and hold.is_held
    hold.free_s = 0.0 if hold.bears else hold.free_s + step_s
