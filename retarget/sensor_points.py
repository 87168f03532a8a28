"""Where each sensor's points sit on the body. A landmark is seldom a joint's centre.

Tables give the left side of the standard figure; the right is its mirror image.
"""

from typing import NamedTuple

from humanoid import layouts
from humanoid.joints import JOINTS, opposite
from humanoid.sites import SITES
from retarget import tuning
from retarget.anatomy import ANKLE_HEIGHT_M, BALL, HEEL_BACK_M, Triple

_NONE: Triple = (0.0, 0.0, 0.0)
_HEIGHT: Triple = (0.0, 1.0, 0.0)
_PROFILE: Triple = (0.0, 1.0, 1.0)


class MarkerPlan(NamedTuple):
    point: str  # A point of the layout. A marker with any other name is never seen, only predicted.
    joint: str
    offset_m: Triple = _NONE  # From the joint, in the default pose.
    loose_m: float = 0.0  # How far it strays from there.
    learns: Triple = _NONE  # 1 on each axis of the offset that differs between people or sensors.
    after: str | None = None  # The point nearer the trunk whose errors it shares.
    ball_share: float = 0.0  # How much it says about the ball of its foot.


# The left side's markers that every sensor's table begins with. The right side's are `SIDE_MARKERS` further on.
SHOULDER, ELBOW, WRIST, HIP, KNEE, ANKLE, BALL_OF_FOOT, HEEL = range(8)
SIDE_MARKERS = 8
MAX_MARKERS = 40

_CORE = (
    MarkerPlan("l_shoulder", "l_shoulder"),
    MarkerPlan("l_elbow", "l_elbow", after="l_shoulder"),
    MarkerPlan("l_wrist", "l_radiocarpal", after="l_elbow"),
    MarkerPlan("l_hip", "l_hip"),
    MarkerPlan("l_knee", "l_knee", after="l_hip"),
    MarkerPlan("l_ankle", "l_talocrural", after="l_knee", ball_share=0.5),
    MarkerPlan("l_foot", f"l_{BALL}", loose_m=0.004, after="l_ankle", ball_share=1.0),
    MarkerPlan("heel_of_l_sole", "l_talocrural", (0.0, -ANKLE_HEIGHT_M, -HEEL_BACK_M)),
)


def _on_hand(point: str, offset_m: Triple, loose_m: float, learns: Triple = _NONE) -> MarkerPlan:
    return MarkerPlan(point, "l_radiocarpal", offset_m, loose_m, learns, after="l_wrist")


def _face(loose_m: float) -> tuple[MarkerPlan, ...]:
    return (
        MarkerPlan("nose", "skullbase", (0.0, 0.0, 0.110), loose_m, after="l_ear"),
        MarkerPlan("l_eye", "skullbase", (0.032, 0.036, 0.082), loose_m, after="l_ear"),
        MarkerPlan("l_ear", "skullbase", (0.075, 0.018, 0.0), loose_m, after="l_shoulder"),
    )


_HEAD = MarkerPlan("head", "skullbase", (0.0, 0.03, 0.01), 0.015, _PROFILE)
_PELVIS = MarkerPlan("pelvis", "humanoid_root", _NONE, 0.004, _PROFILE)
_SHOULDER_CENTER = MarkerPlan("shoulder_center", "vt1", (0.0, -0.045, 0.011), 0.012, _PROFILE)
_HAND = _on_hand("l_hand", (0.0, -0.07, 0.0), 0.01, _HEIGHT)
_FINGERS = (
    _on_hand("l_hand_tip", (0.0, -0.13, 0.0), 0.015, _HEIGHT),
    _on_hand("l_thumb", (-0.01, -0.07, 0.045), 0.015, _PROFILE),
)
_SPINE = MarkerPlan("spine", "vl1", (0.0, 0.0, 0.015), 0.02, _PROFILE)
_NECK = MarkerPlan("neck", "vt1", (0.0, 0.03, 0.015), 0.02, _PROFILE)

_HEEL = MarkerPlan("l_heel", "l_talocrural", (0.0, -0.05, -0.045), 0.01, after="l_ankle", ball_share=0.2)
_TOE = MarkerPlan("l_toe", f"l_{BALL}", (0.0, -0.01, 0.028), 0.01, after="l_ankle", ball_share=2.0)
_MEDIAPIPE = (
    _CORE[SHOULDER]._replace(offset_m=(-0.004, -0.022, 0.0)),
    _CORE[HIP]._replace(offset_m=(0.006, -0.006, 0.0)),
    _HEEL,
    _TOE,
    _on_hand("l_pinky", (0.0, -0.07, -0.022), 0.02),
    _on_hand("l_index", (0.0, -0.08, 0.018), 0.02),
    _CORE[KNEE]._replace(offset_m=(0.0, 0.015, 0.0)),
    _CORE[ANKLE]._replace(offset_m=(0.0, 0.012, 0.0)),
    *_face(0.015),
)
_OPENPOSE = (_HEEL, _TOE._replace(offset_m=(0.0, -0.005, 0.02)), *_face(0.015))


def _on_site(site: str, joint: str, loose_m: float, learns: Triple, after: str | None = None) -> MarkerPlan:
    x, y, z = (a - b for a, b in zip(SITES[site].place_m, JOINTS[joint].center_m, strict=True))
    return MarkerPlan(site, joint, (x, y, z), loose_m, learns, after)


_SITES = (
    MarkerPlan("pelvis_front", "humanoid_root", (0.0, 0.0, 0.1), 0.004),
    MarkerPlan("pelvis_back", "humanoid_root", (0.0, 0.0, -0.1), 0.004),
    *(_on_site(site, "vt10", 0.015, _PROFILE) for site in ("cervicale", "suprasternale", "substernale")),
    _on_site("spine_1_middle_back", "vt10", 0.025, _PROFILE),
    *(plan for plan in _face(0.015) if plan.point != "l_eye"),
    _HAND,
    *(_on_site(f"l_{bone}_styloid", "l_radiocarpal", 0.006, _NONE, "l_wrist") for bone in ("radial", "ulnar")),
    _on_site("l_calcaneus_posterior", "l_talocrural", 0.008, _PROFILE, "l_ankle"),
    *(_on_site(f"l_metatarsal_phalanx_{toe}", f"l_{BALL}", 0.015, _PROFILE, "l_ankle") for toe in (1, 5)),
)


class SensorPlan(NamedTuple):
    tuning: tuning.Tuning
    markers: tuple[MarkerPlan, ...]  # Added to the core, or put in the place of its marker for the same point.
    sees_backs: bool = True  # False if it takes everyone to be facing it.


SENSORS = {
    layouts.KINECT_V1.name: SensorPlan(
        tuning.DEPTH_SENSOR,
        (
            _PELVIS._replace(offset_m=(0.0, 0.07, 0.0), loose_m=0.015),
            _SHOULDER_CENTER._replace(offset_m=(0.0, 0.04, 0.011)),
            _SPINE._replace(joint="vl5"),
            _HEAD,
            _HAND,
        ),
        sees_backs=False,
    ),
    layouts.KINECT_V2.name: SensorPlan(
        tuning.DEPTH_SENSOR, (_PELVIS, _SPINE, _SHOULDER_CENTER, _NECK, _HEAD, _HAND, *_FINGERS), sees_backs=False
    ),
    layouts.AZURE_KINECT.name: SensorPlan(
        tuning.DEPTH_SENSOR,
        (
            *(_PELVIS, _SPINE._replace(offset_m=(0.0, -0.05, 0.015)), _NECK, _HAND, *_FINGERS, *_face(0.03)),
            MarkerPlan("chest", "vt10", (0.0, 0.0, 0.025), 0.02, _PROFILE),
        ),
    ),
    layouts.MEDIAPIPE_POSE.name: SensorPlan(tuning.CAMERA, _MEDIAPIPE),
    layouts.OPENPOSE.name: SensorPlan(tuning.PICTURE_ALONE, _OPENPOSE),
    layouts.TRIANGULATED[layouts.MEDIAPIPE_POSE].name: SensorPlan(tuning.SEVERAL_CAMERAS, _MEDIAPIPE),
    layouts.TRIANGULATED[layouts.OPENPOSE].name: SensorPlan(tuning.SEVERAL_CAMERAS, _OPENPOSE),
    layouts.MARKERS.name: SensorPlan(tuning.OPTICAL_MARKERS, _SITES),
}


def _mirrored(plan: MarkerPlan) -> MarkerPlan:
    x, y, z = plan.offset_m
    after = plan.after and opposite(plan.after)
    return plan._replace(point=opposite(plan.point), joint=opposite(plan.joint), offset_m=(-x, y, z), after=after)


def markers_of(sensor: SensorPlan) -> list[MarkerPlan]:
    """Both sides' markers, the core first."""
    left = list({plan.point: plan for plan in (*_CORE, *sensor.markers)}.values())
    core, others = left[:SIDE_MARKERS], left[SIDE_MARKERS:]
    return [*core, *map(_mirrored, core), *others, *(_mirrored(m) for m in others if m.point.startswith("l_"))]
