"""Built-in motions on the standard skeleton. Each repeats exactly, so it can last any time."""

from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.contacts import widened
from humanoid.easing import ease
from humanoid.edits.reaching import index_of, reach, set_world_turn
from humanoid.edits.timing import frame_count
from humanoid.joints import BALL, LEGS, SIDES
from humanoid.motion import Motion
from humanoid.skeleton import standard_skeleton

RATE_HZ = 30
X, Y, Z = np.eye(3)


class Gait(NamedTuple):
    """One stride, from the left foot's landing to its next."""

    period_s: float
    stride_m: float
    stance: float  # The share of the stride that a foot is on the floor.
    landing_m: float  # How far ahead of the hips a ball comes down.
    toes_up_rad: float  # At landing.
    heel_up_rad: float  # On leaving the floor.
    lift_m: float
    sink_m: float  # The hips' mean drop from standing,
    bounce_m: float  # and how far above that they are in the middle of a stance.
    lean_rad: float
    arm_swing_rad: float
    elbow_rad: float


_WALK = Gait(1.1, 1.25, 0.6, 0.41, 0.25, 0.85, 0.05, 0.028, 0.016, 0.04, 0.3, 0.3)
_RUN = Gait(0.7, 2.1, 0.32, 0.33, 0.05, 0.95, 0.25, 0.045, -0.03, 0.16, 0.6, 1.5)


def _turn(motion: Motion, joint: str, axis: Floats, angle_rad: Floats | float) -> None:
    """Add a turn about one of the joint's own axes."""
    index = index_of(motion, joint)
    motion.rotations[:, index] = rotations.multiply(motion.rotations[:, index], rotations.about(axis, angle_rad))


def _at_ease(times_s: Floats, curl_rad: float = 0.3) -> Motion:
    skeleton, count = standard_skeleton(), len(times_s)
    turns, contacts = rotations.identity(count, len(skeleton.names)), widened(np.ones((count, 2)))
    motion = Motion(skeleton, times_s, np.zeros((count, 3)), turns, contacts, np.ones(count, bool))
    for side, sign in SIDES.items():
        _turn(motion, f"{side}_shoulder", Z, sign * 0.12)
        for joint in skeleton.names:
            if joint.startswith((f"{side}_metacarpophalangeal", f"{side}_carpal_")) and not joint.endswith("1"):
                _turn(motion, joint, Z, -sign * curl_rad)
    return motion


def _put_foot(motion: Motion, side: int, ball_m: Floats, pitch_rad: Floats) -> None:
    leg, ball = LEGS[side], f"{'lr'[side]}_{BALL}"
    slope, foot_m = rotations.about(X, pitch_rad), motion.skeleton.center_m(ball) - motion.skeleton.center_m(leg[-1])
    reach(motion, leg, ball_m - rotations.rotate(slope, foot_m))
    set_world_turn(motion, index_of(motion, leg[-1]), slope)


def _stand(times_s: Floats) -> Motion:
    motion, breath = _at_ease(times_s), np.sin(2 * np.pi * times_s / 4)
    motion.translations_m[:] = np.outer(np.sin(2 * np.pi * times_s / 4 + 1), 0.008 * X) - 0.004 * Y + 0.02 * Z
    _turn(motion, "vt10", X, -0.012 * breath)
    _turn(motion, "vc4", X, 0.012 * breath)
    for side, (name, sign) in enumerate(SIDES.items()):
        _turn(motion, f"{name}_sternoclavicular", Z, sign * 0.015 * breath)
        _turn(motion, f"{name}_elbow", X, -0.2)
        ball_m = motion.skeleton.center_m(f"{name}_{BALL}") + sign * 0.02 * X
        _put_foot(motion, side, np.tile(ball_m, (len(times_s), 1)), np.zeros(len(times_s)))
    return motion


def _wave(times_s: Floats) -> Motion:
    motion, swing = _stand(times_s), np.sin(2 * np.pi * 1.5 * times_s)
    for joint, name in enumerate(motion.skeleton.names):
        if name.startswith(("r_metacarpo", "r_carpal_")):
            motion.rotations[:, joint] = rotations.identity()
    _turn(motion, "r_sternoclavicular", Z, -0.12)
    _turn(motion, "r_shoulder", Y, 0.35)
    _turn(motion, "r_shoulder", Z, -0.95)
    _turn(motion, "r_shoulder", Y, -1.4)
    _turn(motion, "r_elbow", X, -1.55 - 0.3 * swing)
    _turn(motion, "r_elbow", Y, 0.17)
    _turn(motion, "r_radiocarpal", Y, 0.17)
    _turn(motion, "r_radiocarpal", X, -0.2 * np.sin(2 * np.pi * 1.5 * times_s - 0.7))
    _turn(motion, "skullbase", Z, 0.06)
    return motion


def _stride(times_s: Floats, gait: Gait) -> Motion:
    motion, strides = _at_ease(times_s, 0.3 + 0.4 * gait.elbow_rad), times_s / gait.period_s
    over_left, left_ahead = np.cos(2 * np.pi * (strides - gait.stance / 2)), np.cos(2 * np.pi * strides)
    height_m = gait.bounce_m * np.cos(4 * np.pi * (strides - gait.stance / 2)) - gait.sink_m
    motion.translations_m[:] = np.column_stack([0.015 * over_left, height_m, gait.stride_m * strides])
    _turn(motion, "humanoid_root", X, gait.lean_rad)
    _turn(motion, "humanoid_root", Y, -0.08 * left_ahead)
    for joint in "vl1", "vt10":  # The shoulders turn against the hips, and the head against the shoulders.
        _turn(motion, joint, Y, (0.04 + 0.15 * gait.arm_swing_rad) * left_ahead)
    _turn(motion, "vc4", Y, -0.3 * gait.arm_swing_rad * left_ahead)
    _turn(motion, "vc4", X, -gait.lean_rad)
    for side, (name, sign) in enumerate(SIDES.items()):
        laps, phase = np.divmod(strides + side / 2, 1)
        standing, swinging = (phase / gait.stance).clip(max=1), ((phase - gait.stance) / (1 - gait.stance)).clip(min=0)
        heel_up_rad = (
            gait.heel_up_rad * ((standing - 0.5).clip(min=0) / 0.5) ** 2 * (1 + swinging) * (1 - ease(swinging * 1.15))
        )
        toes_up_rad = gait.toes_up_rad * (1 - ease(standing / 0.15) + ease(2 * swinging - 1))
        ball_m = np.tile(motion.skeleton.center_m(f"{name}_{BALL}") * (0.8, 1, 0), (len(times_s), 1))
        ball_m[:, 2] = gait.stride_m * (laps - side / 2 + ease(swinging)) + gait.landing_m
        # With the toes up, the foot rocks on its heel.
        ball_m[:, 1] += gait.lift_m * np.sin(np.pi * swinging**0.7) ** 2 + 0.175 * np.sin(toes_up_rad)
        _put_foot(motion, side, ball_m, heel_up_rad - toes_up_rad)
        _turn(motion, f"{name}_{BALL}", X, -heel_up_rad * (1 - ease(3 * swinging)))
        motion.contacts[:, side] = (standing >= 0.15) & (swinging == 0)
        _turn(motion, f"{name}_shoulder", X, 0.15 * gait.elbow_rad + sign * gait.arm_swing_rad * left_ahead)
        _turn(motion, f"{name}_elbow", X, -gait.elbow_rad + sign * 0.15 * left_ahead)
    return motion


# Each behaviour's period, and what makes it.
_BEHAVIOURS: dict[str, tuple[float, Callable[[Floats], Motion]]] = {
    "stand": (4.0, _stand),
    "walk": (_WALK.period_s, lambda times_s: _stride(times_s, _WALK)),
    "run": (_RUN.period_s, lambda times_s: _stride(times_s, _RUN)),
    "wave": (4.0, _wave),
}
Behaviour = Literal["stand", "walk", "run", "wave"]
BEHAVIOURS: tuple[str, ...] = get_args(Behaviour)


def behaviour(name: str, duration_s: float | None = None) -> Motion:
    """One of BEHAVIOURS, by default for one period, so that its last pose is its first."""
    period_s, make = _BEHAVIOURS[name]
    return make(np.arange(frame_count(duration_s or period_s, 1 / RATE_HZ)) / RATE_HZ)
