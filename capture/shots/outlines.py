"""The parts of a picture that people cover, and that therefore say nothing about the camera."""

import numpy as np

from humanoid.arrays import Floats
from humanoid.layouts import MEDIAPIPE_POSE

_MARGIN_IN_SHOULDERS, _MARGIN_IN_TRUNKS = 0.5, 0.4  # For flesh, hair, clothes, a chair and what the hands hold.
_AROUND = np.array([[np.cos(angle), np.sin(angle)] for angle in np.arange(8) * np.pi / 4])
_BUST_IN_FACES = np.array([[-0.9, -1.1], [0.9, -1.1], [-1.8, 1.0], [1.8, 1.0], [-1.8, 4.0], [1.8, 4.0]])
_SHOULDERS, _HIPS, _EARS = (
    [MEDIAPIPE_POSE.points.index(f"{side}_{name}") for side in "lr"] for name in ("shoulder", "hip", "ear")
)


def size_px(pixels: Floats) -> float:
    """About 20 cm, whichever way the body is turned."""
    across_px = np.linalg.norm(np.subtract(*pixels[_SHOULDERS]))
    along_px = np.linalg.norm(pixels[_SHOULDERS].mean(axis=0) - pixels[_HIPS].mean(axis=0))
    return float(max(_MARGIN_IN_SHOULDERS * across_px, _MARGIN_IN_TRUNKS * along_px, 1.0))


def outline_px(pixels: Floats) -> Floats:
    """Points whose convex hull covers the body with these landmarks."""
    margins_px = np.full((len(pixels), 1, 1), size_px(pixels))
    margins_px[_EARS] *= 1.3
    return np.asarray(pixels[:, None] + margins_px * _AROUND).reshape(-1, 2)


def bust_outline_px(face_px: Floats) -> Floats:
    """For a face that was found with no body: the head, and the shoulders and chest that must be below it."""
    return np.asarray(face_px.mean(axis=0) + np.ptp(face_px, axis=0).max() * _BUST_IN_FACES)
