"""Simulated sensors: what a Kinect v2 or MediaPipe would report of a motion."""

import numpy as np

from humanoid import rotations
from humanoid.joints import opposite
from humanoid.layouts import KINECT_V2, MEDIAPIPE_POSE
from humanoid.observation import Camera, Observation

# A point rides on a joint, at an offset in the default pose.
_LIMBS = {
    "l_shoulder": ("l_shoulder", (0, 0, 0)),
    "l_elbow": ("l_elbow", (0, 0, 0)),
    "l_wrist": ("l_radiocarpal", (0, 0, 0)),
    "l_hip": ("l_hip", (0, 0, 0)),
    "l_knee": ("l_knee", (0, 0, 0)),
    "l_ankle": ("l_talocrural", (0, 0, 0)),
    "l_thumb": ("l_radiocarpal", (-0.01, -0.06, 0.05)),
}
_KINECT = _LIMBS | {
    "pelvis": ("humanoid_root", (0, 0.01, 0)),
    "spine": ("vl1", (0, 0.04, 0.02)),
    "shoulder_center": ("vt1", (0, -0.03, 0.01)),
    "neck": ("vt1", (0, 0.04, 0.015)),
    "head": ("skullbase", (0, 0.04, 0.01)),
    "l_hand": ("l_radiocarpal", (0, -0.08, 0)),
    "l_hand_tip": ("l_radiocarpal", (0, -0.16, 0)),
    "l_foot": ("l_metatarsophalangeal_2", (0, 0, 0)),
}
_MEDIAPIPE = _LIMBS | {
    "nose": ("skullbase", (0, 0, 0.11)),
    **dict.fromkeys(("l_eye_inner", "l_eye", "l_eye_outer"), ("skullbase", (0.032, 0.035, 0.08))),
    "l_ear": ("skullbase", (0.075, 0.02, 0)),
    "l_mouth": ("skullbase", (0.025, -0.035, 0.09)),
    "l_pinky": ("l_radiocarpal", (0, -0.07, -0.025)),
    "l_index": ("l_radiocarpal", (0, -0.08, 0.02)),
    "l_heel": ("l_talocrural", (0, -0.045, -0.04)),
    "l_toe": ("l_metatarsophalangeal_2", (0, 0, 0.03)),
}
KINECT_JITTER_M = (0.006, 0.006, 0.011)
CAMERA = Camera.from_field_of_view(720, 1280)


def _in_view(motion, layout, table, pitch_deg, roll_deg, distance_m, height_m=1.0):
    """(frames, points, 3) for a sensor that looks at a spot `height_m` above the origin."""
    positions_m, turns = motion.skeleton.place(motion.translations_m, motion.rotations)
    points = []
    for name in layout.points:
        joint, (x, y, z) = table.get(name) or table[opposite(name)]
        index = motion.skeleton.names.index(joint if name in table else opposite(joint))
        offset_m = np.array([x if name in table else -x, y, z])
        points.append(positions_m[:, index] + rotations.rotate(turns[:, index], offset_m))
    pitch, roll = rotations.about((1, 0, 0), np.radians(pitch_deg)), rotations.about((0, 0, 1), np.radians(roll_deg))
    return rotations.rotate(rotations.multiply(roll, pitch), np.stack(points, axis=1) - [0, height_m, 0]) - [
        0,
        0,
        distance_m,
    ]


def kinect(motion, pitch_deg=0, roll_deg=0, distance_m=4.0, seed=0, jitter_m=KINECT_JITTER_M):
    points = _in_view(motion, KINECT_V2, _KINECT, pitch_deg, roll_deg, distance_m)
    points += np.random.default_rng(seed).normal(size=points.shape) * jitter_m
    return [Observation.of(time_s, KINECT_V2, frame) for time_s, frame in zip(motion.times_s, points, strict=True)]


def camera(motion, pitch_deg=0, roll_deg=0, distance_m=4.0, seed=0, height_m=1.0, lens=CAMERA):
    """The jitter is what MediaPipe shows on a person who stands still: a pixel across, a centimetre in depth."""
    points, random = (
        _in_view(motion, MEDIAPIPE_POSE, _MEDIAPIPE, pitch_deg, roll_deg, distance_m, height_m),
        np.random.default_rng(seed),
    )
    pixels = points[..., :2] / points[..., 2:] * [-lens.focal_px, lens.focal_px] + [
        lens.width_px / 2,
        lens.height_px / 2,
    ]
    hips = points[:, [MEDIAPIPE_POSE.points.index(name) for name in ("l_hip", "r_hip")]].mean(axis=1, keepdims=True)
    world = points - hips
    world[..., 2] = -(world * hips).sum(axis=-1) / np.linalg.norm(hips, axis=-1)
    pixels += random.normal(size=pixels.shape)
    world += random.normal(size=world.shape) * [0.004, 0.004, 0.01]
    frames = zip(motion.times_s, world, pixels, strict=True)
    return [Observation.of(time_s, MEDIAPIPE_POSE, position, 1.0, pixel, lens) for time_s, position, pixel in frames]
