"""Landmarks that several cameras have triangulated. A landmark is beside its joint, and wanders as the body turns."""

from humanoid.layouts import MEDIAPIPE_POSE, OPENPOSE, TRIANGULATED
from retarget.body.anatomy import BALL
from retarget.body.markers import ANKLE, CORE, HIP, KNEE, SHOULDER, MarkerPlan, on_face, on_hand
from retarget.sensors.sensor import SensorPlan
from retarget.sensors.tuning import ALL_AROUND

_HEEL = MarkerPlan("l_heel", "l_talocrural", (0.0, -0.05, -0.045), 0.01, after="l_ankle", ball_share=0.2)
_TOE = MarkerPlan("l_toe", f"l_{BALL}", (0.0, -0.01, 0.028), 0.01, after="l_ankle", ball_share=2.0)
_MEDIAPIPE = (
    CORE[SHOULDER]._replace(offset_m=(-0.004, -0.022, 0.0)),
    CORE[HIP]._replace(offset_m=(0.006, -0.006, 0.0)),
    _HEEL,
    _TOE,
    on_hand("l_pinky", (0.0, -0.07, -0.022), 0.02),
    on_hand("l_index", (0.0, -0.08, 0.018), 0.02),
    CORE[KNEE]._replace(offset_m=(0.0, 0.015, 0.0)),
    CORE[ANKLE]._replace(offset_m=(0.0, 0.012, 0.0)),
    *on_face(0.015),
)
_OPENPOSE = _HEEL, _TOE._replace(offset_m=(0.0, -0.005, 0.02)), *on_face(0.015)
_TUNING = ALL_AROUND._replace(jitter_floor_m=0.002, bias_across_m=0.003, bias_along_m=0.003, level_rad=0.12)

PLANS = (
    SensorPlan(TRIANGULATED[MEDIAPIPE_POSE], _TUNING, _MEDIAPIPE),
    SensorPlan(TRIANGULATED[OPENPOSE], _TUNING, _OPENPOSE),
)
