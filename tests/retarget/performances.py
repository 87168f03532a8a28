"""Motions whose truth is known from geometry, at 30 frames a second on the standard skeleton."""

import numpy as np

from humanoid import rotations
from humanoid.contacts import widened
from humanoid.motion import Motion
from humanoid.skeleton import standard_skeleton

RATE_HZ = 30
SKELETON = standard_skeleton()
X, Y, Z = np.eye(3)
BONE_M, HIP_HEIGHT_M, ANKLE_HEIGHT_M = 0.42, 0.915, 0.075
STANDING_M = HIP_HEIGHT_M - 0.005
JUMP_M, RISE_M = 0.3, 0.17
_OVER_MIDFOOT_M = 0.03  # People stand with their hips a little ahead of their ankles.


def times(seconds):
    return np.arange(round(seconds * RATE_HZ)) / RATE_HZ


def ease(times_s, start_s, end_s):
    """0 before `start_s`, 1 after `end_s`, and the minimum-jerk curve between."""
    s = np.clip((times_s - start_s) / (end_s - start_s), 0, 1)
    return s**3 * (10 - 15 * s + 6 * s**2)


def turn(motion, joint, axis, angle_rad):
    """Add a turn about one of the parent's axes."""
    index = motion.skeleton.names.index(joint)
    motion.rotations[:, index] = rotations.multiply(rotations.about(axis, angle_rad), motion.rotations[:, index])
    return motion


def legs(times_s, hips_y=STANDING_M, hips_z=0.0, feet=((0.0, 0.0), (0.0, 0.0)), lean_rad=0.0):
    """Hips and flat feet at given places in the side view. A foot is (height, z)."""
    count, hips_z = len(times_s), hips_z + _OVER_MIDFOOT_M
    travel_m = np.zeros((count, 3))
    travel_m[:, 1], travel_m[:, 2] = hips_y - HIP_HEIGHT_M, hips_z
    turns = rotations.identity(count, len(SKELETON.names))
    motion = Motion(SKELETON, times_s, travel_m, turns, widened(np.zeros((count, 2))), np.ones(count, bool))
    turn(motion, "humanoid_root", X, lean_rad)
    for side, sign, (height_m, z_m) in zip("lr", (1, -1), feet, strict=True):
        down_m, back_m = hips_y - ANKLE_HEIGHT_M - height_m, hips_z - z_m
        bend = np.arccos(np.minimum(np.hypot(down_m, back_m) / (2 * BONE_M), 1))
        swing = np.arctan2(back_m, down_m)
        turn(motion, f"{side}_hip", X, swing - bend - lean_rad)
        turn(motion, f"{side}_knee", X, 2 * bend)
        turn(motion, f"{side}_talocrural", X, -swing - bend)
        turn(motion, f"{side}_shoulder", Z, sign * 0.15)
        turn(motion, f"{side}_elbow", X, -0.3)
    return motion


def standing(seconds):
    return legs(times(seconds))


def walk_squat_jump():
    """Stand, take six steps to 2 m, squat from 5 s to 7 s, and leave the floor at 8 s."""
    t = times(10)
    feet = []
    for steps in ((0, 0.4), (2, 0.8), (4, 0.8)), ((1, 0.8), (3, 0.8), (5, 0.4)):
        shares = [(ease(t, 1 + 0.6 * n, 1.5 + 0.6 * n), stride_m) for n, stride_m in steps]
        feet.append([sum(0.32 * s * (1 - s) for s, _ in shares), sum(s * stride_m for s, stride_m in shares)])
    hips_z = np.interp(t, [1.1, 4.4], [0, 2])
    hips_z = np.convolve(np.pad(hips_z, 7, "edge"), np.hanning(15) / np.hanning(15).sum(), "valid")
    squat = ease(t, 5, 6) - ease(t, 6, 7)
    speed_m_s = np.sqrt(2 * 9.81 * JUMP_M)
    flight_s = 2 * speed_m_s / 9.81
    flight_m = np.maximum(speed_m_s * (t - 8) - 9.81 / 2 * (t - 8) ** 2, 0)
    # The push and the landing are half sines that meet the flight at its speed.
    crouch_m = sum(0.2 * np.sin(np.clip(s * speed_m_s / 0.2, 0, np.pi)) for s in (8 - t, t - 8 - flight_s))
    hips_y = STANDING_M - 0.08 * (ease(t, 0.7, 1.2) - ease(t, 4.3, 4.8)) - 0.4 * squat - crouch_m + flight_m
    for foot in feet:
        foot[0] = foot[0] + flight_m
    motion = legs(t, hips_y, hips_z - 0.18 * squat - 0.3 * crouch_m, feet, 0.7 * squat + 1.5 * crouch_m)
    for side, foot in enumerate(feet):
        motion.contacts[:, side] = foot[0] < 1e-9
        turn(motion, f"{'lr'[side]}_shoulder", X, 1.2 * (foot[1] - hips_z) - 1.6 * squat)
    return motion


def punch():
    """From a guard, the right fist goes out in 0.17 s at 3 s, across the sensor's view, and returns."""
    t = times(5)
    motion, out = legs(t), ease(t, 3, 3.17) - ease(t, 3.5, 3.8)
    turn(motion, "r_elbow", X, -1.9 * (1 - out))
    turn(motion, "r_shoulder", X, -0.2 - 1.3 * out)
    return turn(motion, "humanoid_root", Y, -0.8)


def bow():
    """Bend 70° at the hips from 3 s to 7 s."""
    t = times(9)
    share = ease(t, 2, 3) - ease(t, 7, 8)
    return legs(t, STANDING_M - 0.02 * share, -0.15 * share, lean_rad=np.radians(70) * share)


def sit():
    t = times(12)
    share = ease(t, 2, 3.5)
    return legs(t, STANDING_M - 0.41 * share, -0.42 * share, lean_rad=2 * share * (1 - share) - 0.15 * share)


def perch():
    """Sits back onto a high stool, and then lifts both feet by 25 cm."""
    t = times(7)
    down, up = ease(t, 1.5, 2.5), ease(t, 3.5, 4.0)
    return legs(t, STANDING_M - 0.2 * down, -0.35 * down, ((0.25 * up, 0.0), (0.25 * up, 0.0)))


def lie_down():
    """Sit down on the floor, then lie back, and stay."""
    t = times(14)
    down, back = ease(t, 2, 4), ease(t, 4, 5.5)
    return legs(
        t, STANDING_M - 0.8 * down, -0.55 * down - 0.28 * back, lean_rad=2 * down * (1 - down) - np.pi / 2 * back
    )


def two_turns():
    """Spin twice from 2 s to 6 s, with the left arm forward."""
    t = times(7)
    motion = turn(legs(t), "l_shoulder", X, -1.2)
    return turn(motion, "humanoid_root", Y, 4 * np.pi * ease(t, 2, 6))


def waving(seconds=6):
    """The left arm is up and waves slowly, so that the sides differ."""
    t = times(seconds)
    motion = turn(legs(t, STANDING_M - 0.02, 0.0, ((0.0, 0.15), (0.0, -0.1))), "l_elbow", X, -0.8 - 0.3 * np.sin(3 * t))
    return turn(turn(motion, "l_shoulder", X, -1.0), "l_shoulder", Z, 0.7)


def stairs(rise_m=RISE_M):
    """Stand, go three steps up or down from 1.5 s on, bring the feet together, and stay until 12 s."""
    t, feet = times(12), []
    for steps in ((0, 1), (2, 2)), ((1, 2), (3, 1)):
        spans = [(1.5 + 0.8 * n, 2.1 + 0.8 * n, count) for n, count in steps]
        ahead = sum(count * ease(t, start, end) for start, end, count in spans)
        lift_m = sum(0.5 * (s := ease(t, start, end)) * (1 - s) for start, end, _ in spans)
        feet.append((rise_m * ahead + lift_m, 0.28 * ahead))
    lower_m, middle_m = np.minimum(feet[0][0], feet[1][0]), (feet[0][1] + feet[1][1]) / 2
    hips_y, hips_z = (np.convolve(np.pad(each, 7, "edge"), np.ones(15) / 15, "valid") for each in (lower_m, middle_m))
    return legs(t, STANDING_M + hips_y - 0.12 * (ease(t, 0.9, 1.5) - ease(t, 4.6, 5.2)), hips_z, feet)


def push_ups():
    """Three in 8 s, across the sensor's view, with hands and toes that stay put."""
    t = times(8)
    motion, incline = legs(t), 0.27 - 0.14 * np.sin(np.clip(t - 1, 0, 6) * np.pi / 2) ** 2
    turn(motion, "humanoid_root", X, np.pi / 2 - incline)
    motion.translations_m -= places_m(motion, "l_metatarsophalangeal_2")[:, 0] * (0, 1, 1) - (0, 0.02, -0.8)
    shoulder_m = places_m(motion, "l_shoulder")[:, 0]
    down_m, back_m = shoulder_m[:, 1] - 0.035, shoulder_m[:, 2] - shoulder_m[0, 2] + 0.03
    for side in "lr":
        arm = [f"{side}_{joint}" for joint in ("shoulder", "elbow", "radiocarpal")]
        upper_m, lower_m = np.linalg.norm(np.diff([SKELETON.center_m(joint) for joint in arm], axis=0), axis=1)
        span_m = np.hypot(down_m, back_m)
        out, back = (
            np.arccos(((span_m**2 + a**2 - b**2) / (2 * span_m * a)).clip(max=1))
            for a, b in ((upper_m, lower_m), (lower_m, upper_m))
        )
        swing = np.arctan2(back_m, down_m)
        motion.rotations[:, [SKELETON.names.index(joint) for joint in arm]] = 0, 0, 0, 1
        turn(motion, arm[0], X, swing + out - np.pi / 2 + incline)
        turn(turn(motion, arm[1], Y, -1.5 if side == "l" else 1.5), arm[1], X, -out - back)
        turn(motion, arm[2], Z, (1 if side == "l" else -1) * (np.pi / 2 + swing - back).clip(max=1.3))
    return turned(motion, np.pi / 2)


def turned(motion, angle_rad):
    """About the vertical through the origin."""
    motion.translations_m = rotations.rotate(rotations.about(Y, angle_rad), motion.translations_m)
    return turn(motion, "humanoid_root", Y, angle_rad)


def places_m(motion, *joints):
    """(frames, joints, 3) world positions."""
    return motion.joint_positions_m()[:, [motion.skeleton.names.index(joint) for joint in joints]]
