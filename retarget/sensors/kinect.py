"""Depth sensors that report a skeleton: Kinect v1, Kinect v2 and Azure Kinect. `Tuning`'s defaults are theirs."""

from humanoid.layouts import AZURE_KINECT, KINECT_V1, KINECT_V2
from retarget.body.markers import HEIGHT, NONE, PROFILE, MarkerPlan, on_face, on_hand
from retarget.sensors.sensor import SensorPlan
from retarget.sensors.tuning import Tuning

HAND = on_hand("l_hand", (0.0, -0.07, 0.0), 0.01, HEIGHT)
_HEAD = MarkerPlan("head", "skullbase", (0.0, 0.03, 0.01), 0.015, PROFILE)
_PELVIS = MarkerPlan("pelvis", "humanoid_root", NONE, 0.004, PROFILE)
_SHOULDER_CENTER = MarkerPlan("shoulder_center", "vt1", (0.0, -0.045, 0.011), 0.012, PROFILE)
_FINGERS = (
    on_hand("l_hand_tip", (0.0, -0.13, 0.0), 0.015, HEIGHT),
    on_hand("l_thumb", (-0.01, -0.07, 0.045), 0.015, PROFILE),
)
_SPINE = MarkerPlan("spine", "vl1", (0.0, 0.0, 0.015), 0.02, PROFILE)
_NECK = MarkerPlan("neck", "vt1", (0.0, 0.03, 0.015), 0.02, PROFILE)
_CHEST = MarkerPlan("chest", "vt10", (0.0, 0.0, 0.025), 0.02, PROFILE)
_V1_TRUNK = (
    _PELVIS._replace(offset_m=(0.0, 0.07, 0.0), loose_m=0.015),
    _SHOULDER_CENTER._replace(offset_m=(0.0, 0.04, 0.011)),
    _SPINE._replace(joint="vl5"),
)
_AZURE_TRUNK = _PELVIS, _SPINE._replace(offset_m=(0.0, -0.05, 0.015)), _NECK

_TAKES_ALL_TO_FACE_IT = Tuning(back_turned_s=5.0)

PLANS = (
    SensorPlan(KINECT_V1, _TAKES_ALL_TO_FACE_IT, (*_V1_TRUNK, _HEAD, HAND)),
    SensorPlan(KINECT_V2, _TAKES_ALL_TO_FACE_IT, (_PELVIS, _SPINE, _SHOULDER_CENTER, _NECK, _HEAD, HAND, *_FINGERS)),
    SensorPlan(AZURE_KINECT, Tuning(), (*_AZURE_TRUNK, HAND, *_FINGERS, *on_face(0.03), _CHEST)),
)
