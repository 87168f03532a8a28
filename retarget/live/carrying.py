"""Move a camera that is carried, so that the performer travels as their own steps and posture say."""

import math

from retarget.body.markers import HIP
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.live.state import Carriage, Hold, Sightings, Stage
from retarget.live.tilt import middle, pair_unseen_s
from retarget.sensors.sensor import Sensor
from retarget.vectors import UP, ZERO, Vec, dot, length, put, rotate, scaled_along, unit, value, within

_STANCE_SHARPNESS = 2.0
_STANDING_M_S, _WALKING_M_S = 0.05, 0.2


@kernel
def stop_carriage(carriage: Carriage) -> None:
    carriage.has_hips = False
    put(carriage.velocity, ZERO)
    put(carriage.stated, ZERO)
    put(carriage.seen, ZERO)


@kernel
def _stance_velocity(holds: list[Hold], sensor: Sensor) -> Vec:
    """How the foot that is likelier to be standing seems to move."""
    logits = sensor.hints.contact_logits
    right = 0.5 + 0.5 * math.tanh(_STANCE_SHARPNESS * (logits[1] - logits[0]))
    return holds[0].velocity * ((1 - right) * holds[0].is_seen) + holds[1].velocity * (right * holds[1].is_seen)


@kernel
def _likeliest_velocity(stated: Vec, seen: Vec) -> Vec:
    """The camera's, from the performer's as their posture and steps state it and as it is seen from the camera.

    Those are sure of standing still, but understate a speed. So a camera is taken to go along with someone who
    moves, and never against them or across their way.
    """
    wanted, way = stated - seen, unit(stated)
    along = way * max(dot(wanted, way), 0.0)
    return along + (wanted - along) * within(length(stated), _STANDING_M_S, _WALKING_M_S)


@kernel
def carry_sensor(
    stage: Stage, sightings: Sightings, body: Body, holds: list[Hold], sensor: Sensor, step_s: float
) -> None:
    carriage, mount, tuning = stage.carriage, sensor.mount, sensor.tuning
    if not (mount.is_moving and sensor.hints.velocity_error_m_s > 0):
        stop_carriage(carriage)
        return
    hips = middle(sightings, body, HIP) - stage.sensor_position
    had_hips, carriage.has_hips = carriage.has_hips, pair_unseen_s(sightings, HIP) == 0
    if had_hips and carriage.has_hips:
        heed = 1 - math.exp(-step_s * tuning.follow_rate)
        seen = (hips - carriage.hips) * (1 / step_s)
        stated = rotate(stage.sensor_turn, sensor.hints.velocity) * tuning.stated_pace
        stated = stated + (seen + carriage.velocity - _stance_velocity(holds, sensor)) * tuning.stride_pace
        put(carriage.stated, carriage.stated + scaled_along(stated - carriage.stated, UP, heed, 0.0))
        put(carriage.seen, carriage.seen + scaled_along(seen - carriage.seen, UP, heed, 0.0))
    put(carriage.hips, hips)
    put(carriage.velocity, _likeliest_velocity(value(carriage.stated), value(carriage.seen)) * (1.0 * mount.travels))
    heed = 1 - math.exp(-step_s * (tuning.footing_rate if mount.travels else tuning.pan_rate))
    for side in range(2):  # A planted foot that is seen to slip shows that the camera has moved.
        if holds[side].bears:
            put(stage.sensor_position, stage.sensor_position - scaled_along(value(holds[side].strain), UP, heed, 0.0))
