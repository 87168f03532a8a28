"""Between a calibrated camera's pictures and the tracker, which needs people upright."""

from dataclasses import replace

import numpy as np

from capture.calibration.camera import CalibratedCamera
from capture.tracking import Tracking
from humanoid.arrays import Picture
from humanoid.observation import PIXEL, Camera, Observation


def tracking_for(camera: CalibratedCamera, tracking: Tracking) -> Tracking:
    """Only the body is put together from several views."""
    return replace(tracking, hands=False, face=False, is_calibrated=True, quarter_turns=camera.quarter_turns)


def stood_upright(picture: Picture, quarter_turns: int) -> Picture:
    return np.ascontiguousarray(np.rot90(picture, -quarter_turns)) if quarter_turns else picture


def turned_back(observation: Observation, quarter_turns: int) -> Observation:
    """With the pixels of the picture as it was recorded."""
    for _ in range(quarter_turns):
        if (lens := observation.camera) is not None:
            points, (across_px, down_px) = observation.points.copy(), observation.pixels.T
            points[:, PIXEL] = np.column_stack([down_px, lens.width_px - across_px])
            lens = Camera(lens.height_px, lens.width_px, lens.focal_px)
            observation = replace(observation, points=points, camera=lens)
    return observation


def for_pictures(camera: CalibratedCamera, observation: Observation) -> CalibratedCamera:
    lens = observation.camera
    return camera if lens is None else camera.for_picture(lens.width_px, lens.height_px)
