"""A filmed clip as it is stored: what the tracker saw, and the truth."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from humanoid.arrays import Floats
from training.staging import Scene

VALIDATION_EVERY = 10  # A clip whose number is a multiple of this shows other people and takes, and is not trained on.
FIRST_TUNING_CLIP = 90_000  # From here they are longer and at a camera's usual rate, for tuning the fit.


class Clip(NamedTuple):
    """In the camera's frame: it looks along -Z, with +Y up in its picture."""

    times_s: Floats  # (frames,)
    seen: Floats  # (frames, 33, 6): the tracker's observations.
    truth_m: Floats  # (frames, POINTS, 3)
    up: Floats  # (3,)
    height_m: Floats  # (): of the camera above the floor.
    lens_px: Floats  # (3,): width, height and focal length.
    is_desk: Floats  # (): 1 if the legs and the floor mean nothing.

    @classmethod
    def of(cls, scene: Scene, seen: Floats) -> "Clip":
        camera, truth_m = scene.camera, (scene.points_m() - scene.camera_m) @ scene.camera_turn
        lens_px = np.array([camera.width_px, camera.height_px, camera.focal_px])
        is_desk = np.array(float(scene.framing == "desk"))
        return cls(scene.times_s, seen, truth_m, scene.camera_turn[1], np.array(scene.camera_m[1]), lens_px, is_desk)

    @classmethod
    def load(cls, path: Path) -> "Clip":
        with np.load(path) as arrays:
            return cls(*arrays.values())
