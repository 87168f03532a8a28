"""Calibrated cameras around the origin of a room with Z up, and the points that OpenPose would find in them."""

import json

import numpy as np

from capture.calibration.camera import CalibratedCamera
from humanoid import rotations
from humanoid.joints import SIDES
from humanoid.layouts import OPENPOSE
from humanoid.observation import Camera, Observation

TO_ROOM = np.array([[0.0, 1, 0], [0, 0, 1], [1, 0, 0]])  # H-Anim's points times this are the room's.
SIZE_PX, FOCAL_PX = (1920, 1080), 1371.0
BODY_25 = """nose neck r_shoulder r_elbow r_wrist l_shoulder l_elbow l_wrist mid_hip r_hip r_knee r_ankle l_hip l_knee
    l_ankle r_eye l_eye r_ear l_ear l_toe l_toe l_heel r_toe r_toe r_heel"""
_RIDERS = {
    "nose": ("skullbase", (0, 0.0, 0.11)),
    "eye": ("skullbase", (0.032, 0.036, 0.082)),
    "ear": ("skullbase", (0.075, 0.018, 0)),
    "wrist": ("{}_radiocarpal", (0, 0, 0)),
    "ankle": ("{}_talocrural", (0, 0, 0)),
    "heel": ("{}_talocrural", (0, -0.045, -0.045)),
    "toe": ("{}_talocrural", (0, -0.055, 0.16)),
}


def ring(count, radius_m=4.5, height_m=1.6):
    """The first faces the performer."""
    cameras = []
    for number in range(count):
        angle = number * 2 * np.pi / max(count, 4) + 0.3 * (number > 0)
        eye_m = np.array([radius_m * np.cos(angle), radius_m * np.sin(angle), height_m + 0.2 * (number % 3)])
        ahead = np.subtract((0, 0, 0.9), eye_m) / np.linalg.norm(np.subtract((0, 0, 0.9), eye_m))
        right = np.cross(ahead, (0, 0, 1)) / np.hypot(*ahead[:2])
        rotation = np.array([right, np.cross(ahead, right), ahead])
        matrix = np.array([[FOCAL_PX, 0, SIZE_PX[0] / 2], [0, FOCAL_PX, SIZE_PX[1] / 2], [0, 0, 1]])
        cameras.append(CalibratedCamera(f"cam{number + 1}", SIZE_PX, matrix, np.zeros(4), rotation, -rotation @ eye_m))
    return cameras


def filmed(camera, times_s, points_m, noise_px=3.0, seed=0):
    """`points_m` are OpenPose's, (frames, points, 3) in H-Anim's axes. The projection is a plain pinhole."""
    seen = points_m @ TO_ROOM @ camera.rotation.T + camera.translation_m
    pixels = seen[..., :2] / seen[..., 2:] * FOCAL_PX + np.divide(SIZE_PX, 2)
    pixels += np.random.default_rng(seed).normal(size=pixels.shape) * noise_px
    lens, confidence = Camera(*SIZE_PX, FOCAL_PX), 1.0 * np.isfinite(pixels[..., 0])
    frames = zip(times_s, confidence, pixels, strict=True)
    return [Observation.of(float(time_s), OPENPOSE, None, sure, pixel, lens) for time_s, sure, pixel in frames]


def keypoints_m(motion):
    """OpenPose's points on a motion of the standard skeleton, (frames, points, 3)."""
    places_m, turns = motion.skeleton.place(motion.translations_m, motion.rotations)
    points_m = []
    for name in OPENPOSE.points:
        side, _, own = name.rpartition("_")
        joint, (x, y, z) = _RIDERS.get(own, ("{}_" + own, (0, 0, 0)))
        at = motion.skeleton.names.index(joint.format(side))
        points_m.append(places_m[:, at] + rotations.rotate(turns[:, at], np.array([SIDES.get(side, 0) * x, y, z])))
    return np.stack(points_m, axis=1)


def write_openpose(folder, *people, order=BODY_25):
    """Each person is a list of observations. A name that they lack is a point that was not found."""
    folder.mkdir(exist_ok=True)
    for number, frame in enumerate(zip(*people, strict=True)):
        found = [dict(zip(OPENPOSE.points, each.pixels.tolist(), strict=True)) for each in frame if each.has_person]
        bodies = [[v for n in order.split() for v in ([*own[n], 0.9] if n in own else [0, 0, 0])] for own in found]
        content = {"version": 1.3, "people": [{"person_id": [-1], "pose_keypoints_2d": body} for body in bodies]}
        (folder / f"take_{number:012}_keypoints.json").write_text(json.dumps(content))
    return folder
