"""Hold a knee, hand, elbow, seat or back that is still and rests on something."""

import math

from retarget.body.anatomy import CHEST, ROOT
from retarget.body.markers import ANKLE, BACK, FLESH_M, HANDS, HELD, HELD_COUNT, KNEES, SEAT, SHOULDER, SIDE_MARKERS
from retarget.body.presence import HIDDEN_AFTER_S, Presence
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.live.holding import DWELL_S, check, creep, still_speed_m_s, take, tick, watch
from retarget.live.levels import ground_m, seat_bears
from retarget.live.state import SURE, Hold, Levels, Sightings
from retarget.sensors.sensor import Sensor
from retarget.sensors.tuning import Tuning
from retarget.terms.ground import Ground
from retarget.vectors import FORWARD, UP, put, rotate, value

_SEATED_HEIGHT, _BEHIND_FEET_M = 0.8, 0.22  # Hips lower than this share of standing, and this far from the feet.
_REACH_M = 0.05  # A part that is this near the floor may be on it.
_OFF_FEET_S = 0.3
_LYING_COSINE, _PRONE_SINE = 0.4, 0.7
_PALM_WEIGHT = 1 / 0.015**2


@kernel
def is_hand(which: int) -> bool:
    return which // 2 == HANDS // 2


@kernel
def faces_floor(body: Body) -> bool:
    return rotate(body.links[ROOT].turn, FORWARD).y < -_PRONE_SINE


@kernel
def _is_borne_above_floor(holds: list[Hold], which: int, body: Body, levels: Levels) -> bool:
    """Whether the posture shows a seat, a bed or a bar, which no sensor sees."""
    root, is_off_feet = body.links[ROOT].position, levels.aloft_s > _OFF_FEET_S
    if which >= BACK:
        return seat_bears(holds) and abs(rotate(body.links[CHEST].turn, UP).y) < _LYING_COSINE
    if which >= SEAT:
        feet = root - (body.markers[ANKLE].position + body.markers[ANKLE + SIDE_MARKERS].position) * 0.5
        is_bent = -_BEHIND_FEET_M < feet.y < _SEATED_HEIGHT * body.standing_height_m
        is_propped = holds[KNEES].bears or holds[KNEES + 1].bears
        return is_bent and not is_propped and (is_off_feet or math.hypot(feet.x, feet.z) > _BEHIND_FEET_M)
    if is_hand(which) and is_off_feet and not seat_bears(holds):
        above_m = body.markers[HELD[which]].position.y - body.markers[SHOULDER + which % 2 * SIDE_MARKERS].position.y
        return above_m > 0 and holds[0].is_seen and root.y > body.markers[ANKLE].position.y + 0.3
    return False


@kernel
def is_on_floor(body: Body, which: int, floor_m: float, tuning: Tuning) -> bool:
    return body.markers[HELD[which]].position.y - FLESH_M[which // 2] < floor_m + (
        tuning.hand_reach_m if is_hand(which) else _REACH_M
    )


@kernel
def hold_rests(
    holds: list[Hold],
    sightings: Sightings,
    body: Body,
    presence: Presence,
    levels: Levels,
    sensor: Sensor,
    jitter_m: float,
    step_s: float,
) -> None:
    tuning = sensor.tuning
    for which in range(KNEES, HELD_COUNT):
        hold, own, marker = holds[which], sightings.of[HELD[which]], body.markers[HELD[which]]
        is_down, is_fresh = is_on_floor(body, which, ground_m(levels), tuning), presence.links[marker.link].is_fresh
        is_prone = which >= SEAT and faces_floor(body)
        may_rest = not (presence.is_root_held or is_fresh or is_prone) and (
            is_down or _is_borne_above_floor(holds, which, body, levels)
        )
        hold.is_sure = own.confidence >= SURE and not is_fresh
        if own.confidence > 0 and not is_fresh:
            seen, ray, still_m_s = (
                value(own.seen.position),
                value(own.seen.ray),
                still_speed_m_s(sensor, which, jitter_m),
            )
            watch(hold, seen, ray, still_m_s, tuning, step_s)
            if hold.is_held:
                check(hold, seen - hold.misfit, ray, still_m_s, own.doubt_m, tuning, jitter_m, step_s)
                creep(hold, seen - hold.misfit, tuning, step_s)
                above_m = max(hold.anchor.y - FLESH_M[which // 2] - ground_m(levels), 0.0)
                sunk = UP * (is_down * is_hand(which) * min(above_m, tuning.hand_sink_m_s * step_s))
                put(hold.anchor, hold.anchor - sunk)
                put(hold.misfit, hold.misfit + sunk)
            elif may_rest and hold.still_s >= DWELL_S and hold.is_sure:
                take(hold, value(marker.position))
                put(hold.misfit, seen - marker.position)
        else:
            hold.is_seen = False
        hold.bears = hold.is_held = hold.is_held and may_rest and own.unseen_s <= HIDDEN_AFTER_S
        tick(hold, step_s)


@kernel
def weigh_ground(ground: Ground, body: Body, presence: Presence, tuning: Tuning, hands_rest: tuple[bool, bool]) -> None:
    ground.weight = (not presence.holds_travel) / tuning.padding_m**2
    for side in range(2):
        is_flat = hands_rest[side] and is_on_floor(body, HANDS + side, ground.height_m, tuning)
        ground.palm_weights[side] = is_flat * _PALM_WEIGHT * tuning.drifts
