"""One camera, through MediaPipe: sharp rays, poor depths relative to the hips, and no scale."""

import math

from humanoid.arrays import Floats
from humanoid.layouts import MEDIAPIPE_POSE
from retarget.body.anatomy import BALL
from retarget.body.markers import ANKLE, CORE, HIP, KNEE, SHOULDER, SIDE_MARKERS, MarkerPlan, on_face, on_hand
from retarget.body.presence import HIDDEN_AFTER_S
from retarget.compiled import kernel
from retarget.sensors.sensor import PointErrors, Sensor, SensorPlan
from retarget.sensors.tuning import Tuning
from retarget.vectors import TINY, ZERO, Vec, clamp, dot, unit

Lens = tuple[float, float, float]  # Width, height and focal length in pixels; zeros without a camera.

_UNPLACED_DISTANCE_M = 3.0  # Where a body is put when there is no picture.

HEEL = MarkerPlan("l_heel", "l_talocrural", (0.0, -0.05, -0.045), 0.01, after="l_ankle", ball_share=0.2)
TOE = MarkerPlan("l_toe", f"l_{BALL}", (0.0, -0.01, 0.028), 0.01, after="l_ankle", ball_share=2.0)
_MARKERS = (
    CORE[SHOULDER]._replace(offset_m=(-0.004, -0.022, 0.0)),
    CORE[HIP]._replace(offset_m=(0.006, -0.006, 0.0)),
    HEEL,
    TOE,
    on_hand("l_pinky", (0.0, -0.07, -0.022), 0.02),
    on_hand("l_index", (0.0, -0.08, 0.018), 0.02),
    CORE[KNEE]._replace(offset_m=(0.0, 0.015, 0.0)),
    CORE[ANKLE]._replace(offset_m=(0.0, 0.012, 0.0)),
    *on_face(0.015),
)

TUNING = Tuning(
    jitter_floor_m=0.004,
    jitter_along_ratio=16.0,
    bias_across_m=0.012,
    bias_along_m=0.02,
    hip_bias_ratio=0.65,
    trunk_bias_ratio=5.0,
    leg_bias_ratio=2.3,
    loose_bias_ratio=0.65,
    guess_m=0.1,
    stretch_jitter=0.0,
    sees_scale=False,
    distance_m=1.0,
    legless_s=HIDDEN_AFTER_S,
    vetted_depth=0.4,
    stuck_depth=0.0,
    first_misfit=1.0,
    inherited_depth=0.7,
    trunk_depth_gain=1.08,
    arm_depth_gain=1.28,
    leg_depth_gain=1.08,
    picture_gain=6.0,
    picture_prior=5.0,
    calm_m_s2=0.02,
    acceleration_per_speed=10.0,
    surprise_floor=0.6,
    surprise_memory_s=0.08,
    misfit_memory_s=0.21,
    limb_agility=1.1,
    end_agility=1.45,
    along_agility=10.0,
    coasting_s=0.26,
    shared_motion=0.02,
    trust_across=12.0,
    trust_along=13.5,
    trunk_spread=0.75,
    limb_spread=0.57,
    trunk_pace=0.92,
    limb_pace=0.85,
    plant_m_s=0.8,
    plant_per_jitter=20.0,
    lift_ratio=5.0,
    slack_m=0.02,
    slack_per_jitter=2.0,
    foot_memory_s=0.042,
    slack_memory_s=0.14,
    foot_along_weight=0.6,
    settle_s=0.035,
    settle_m_s=0.025,
    anchor_m=0.0015,
    floor_m=0.007,
    heel_m=0.08,
    solid_m=0.009,
    floor_play_m=0.002,
    hover_ratio=1.0,
    floor_memory_s=1.7,
    floor_by_size=0.7,
    balance_rad=0.055,
    footprint_m=0.075,
    smooth_m_s2=0.75,
    smooth_per_acceleration=0.8,
    smooth_window_s=0.075,
    smooth_along_ratio=4.0,
    smooth_end_ratio=1.5,
    coupling=1.15,
    ball_coupling=6.0,
    angle_window_s=0.08,
    angle_share=2.0,
    last_angle_share=0.85,
    still_m_s=0.35,
    still_per_jitter=10.0,
    still_along_weight=0.05,
    creep_m_s=0.012,
)

PLANS = (SensorPlan(MEDIAPIPE_POSE, TUNING, _MARKERS),)


@kernel
def ray_through(u: float, v: float, lens: Lens) -> Vec:
    return unit(Vec(u - lens[0] / 2, lens[1] / 2 - v, -lens[2]))


@kernel
def distance_from_size_m(points: Floats, lens: Lens) -> float:
    """How far away the picture makes the 3D points seem."""
    metres, pixels = 0.0, 0.0
    for a in range(1, len(points)):
        apart_m = math.hypot(points[a, 0] - points[a // 2, 0], points[a, 1] - points[a // 2, 1])
        apart_px = math.hypot(points[a, 4] - points[a // 2, 4], points[a, 5] - points[a // 2, 5])
        if apart_m + apart_px < math.inf:
            metres, pixels = metres + apart_m, pixels + apart_px
    return clamp(lens[2] * metres / (pixels + TINY), 0.3, 30.0) if lens[2] > 0 else _UNPLACED_DISTANCE_M


@kernel
def ray_to_hips(sensor: Sensor, points: Floats, lens: Lens) -> Vec:
    left, right = sensor.points[HIP].row, sensor.points[HIP + SIDE_MARKERS].row
    u, v = (points[left, 4] + points[right, 4]) / 2, (points[left, 5] + points[right, 5]) / 2
    if not abs(u + v) < math.inf:
        u, v = lens[0] / 2, lens[1] / 2
    return ray_through(clamp(u, 0.0, lens[0]), clamp(v, 0.0, lens[1]), lens)


@kernel
def place_on_ray(point: PointErrors, points: Floats, lens: Lens, to_hips: Vec, up: Vec, distance_m: float) -> Vec:
    """In the camera's space, at the depth that the 3D point has relative to the hips. Zero if it is not to be used."""
    x, y, z, u, v = (
        points[point.row, 0],
        points[point.row, 1],
        points[point.row, 2],
        points[point.row, 4],
        points[point.row, 5],
    )
    if lens[2] == 0:
        return Vec(x, y, z - distance_m)
    if not (0 <= u <= lens[0] and 0 <= v <= lens[1]):  # The network invents what is outside.
        return ZERO
    # The network gets the depths of an upright line right, and understates how far a point is from that line.
    upright_m = (x * up.x + y * up.y) * -dot(up, to_hips) / max(up.x**2 + up.y**2, 0.3)
    depth_m, ray = upright_m + point.depth_gain * (z - upright_m), ray_through(u, v, lens)
    return ray * (max(distance_m - depth_m, 0.05) / max(dot(ray, to_hips), 0.2))
