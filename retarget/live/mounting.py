"""Follow what is known of how the sensor is held: its turning, its cuts, and the side that it lies on."""

import math

from retarget.compiled import kernel
from retarget.live.state import Clock, Stage
from retarget.sensors.sensor import Sensor
from retarget.vectors import (
    FORWARD,
    IDENTITY,
    LEFT,
    ZERO,
    Quat,
    Vec,
    compose,
    from_rotation_vector,
    length,
    put,
    put_turn,
    rotate,
    turn_value,
    value,
)

_SAME_SIDE_COSINE = 0.35
_FOLLOWS_ON_S = 0.5  # Someone who was in view this shortly before a cut keeps facing the same way.


@kernel
def compose_turns(stage: Stage) -> None:
    level = compose(turn_value(stage.heading), turn_value(stage.level))
    put_turn(stage.sensor_turn, compose(level, turn_value(stage.to_usual)))


@kernel
def _onto_nearest_side(up: Vec) -> Quat:
    if abs(up.z) > max(abs(up.x), abs(up.y)):
        return from_rotation_vector(LEFT * math.copysign(math.pi / 2, -up.z))
    return from_rotation_vector(FORWARD * (math.floor(math.atan2(up.x, up.y) / (math.pi / 2) + 0.5) * math.pi / 2))


@kernel
def _forget_stage(stage: Stage, side: Quat) -> None:
    tilt = stage.tilt
    tilt.upright_s = tilt.steps_s = stage.floor_s = 0.0
    tilt.is_known = tilt.has_stood = stage.is_placed = stage.has_moved = False
    put_turn(stage.side, side)
    put_turn(stage.level, IDENTITY)
    put_turn(stage.heading, IDENTITY)


@kernel
def follow_mount(stage: Stage, sensor: Sensor, clock: Clock) -> bool:
    """Turn the sensor as it has turned. Says whether the stage has to be found afresh."""
    mount, hints, stroll, turn = sensor.mount, sensor.hints, stage.stroll, turn_value(sensor.mount.turn)
    is_cut, stage.shot = mount.shot != stage.shot and clock.has_started, mount.shot
    if is_cut:
        stage.keeps_heading = clock.lost_s < _FOLLOWS_ON_S and not stage.is_shared
        _forget_stage(stage, IDENTITY)
    is_given = length(value(mount.up)) > 0
    up = rotate(turn, value(mount.up) if is_given else value(hints.up) if hints.up_error_rad > 0 else ZERO)
    is_over = length(up) > 0 and rotate(stage.side, up).y < _SAME_SIDE_COSINE and not stage.tilt.is_known
    if is_over or stroll.has_walked:
        _forget_stage(stage, _onto_nearest_side(up if is_over else value(stroll.up)))
        if stroll.has_walked:  # As good as a few seconds of standing.
            put(stage.tilt.upright, rotate(stage.side, stroll.up))
            stage.tilt.upright_s, stage.tilt.has_stood, stage.tilt.has_legs = 0.3, True, True
        is_over, stroll.has_walked = True, False
    stage.rejoins = stage.rejoins or (clock.has_started and (is_cut or is_over))
    stage.has_moved = stage.has_moved or mount.is_moving
    stage.tilt.is_known = stage.tilt.is_known and not mount.is_moving
    put_turn(stage.to_usual, compose(turn_value(stage.side), turn))
    compose_turns(stage)
    return is_cut or is_over
