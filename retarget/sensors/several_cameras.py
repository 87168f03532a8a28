"""Landmarks that several cameras have triangulated. A landmark wanders over the body as it turns."""

from humanoid.layouts import TRIANGULATED
from retarget.sensors import camera, image_points
from retarget.sensors.sensor import SensorPlan
from retarget.sensors.tuning import ALL_AROUND

_TUNING = ALL_AROUND._replace(jitter_floor_m=0.002, bias_across_m=0.003, bias_along_m=0.003, level_rad=0.12)

PLANS = tuple(SensorPlan(TRIANGULATED[one.layout], _TUNING, one.markers) for one in camera.PLANS + image_points.PLANS)
