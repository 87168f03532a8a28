"""Calibrated cameras around the origin of a room with Z up, and the points that OpenPose would find in them."""

import numpy as np

from capture.calibration.camera import CalibratedCamera
from humanoid.layouts import OPENPOSE
from humanoid.observation import Camera, Observation

TO_ROOM = np.array([[0.0, 1, 0], [0, 0, 1], [1, 0, 0]])  # H-Anim's points times this are the room's.
SIZE_PX, FOCAL_PX = (1920, 1080), 1371.0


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
