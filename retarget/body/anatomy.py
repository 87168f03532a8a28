"""The body that the solver fits: twenty rigid links, their ranges of motion, and the lengths that it learns.

A link turns about an H-Anim joint by `neutral · swing(x, z) · twist(y)`. Bones lie along Y, so the twist is about the
bone, and limits on the three angles describe a human range without a gimbal lock inside it.
"""

import math
from typing import NamedTuple

from humanoid.joints import JOINTS, SIDES

Triple = tuple[float, float, float]


class Range(NamedTuple):
    """One angle, in radians, for the left side."""

    low: float
    high: float
    spread: float  # How far it usually is from `rest`.
    pace: float  # How far it wanders in one second if nothing is known.
    rest: float = 0.0
    top_speed: float = 24.0  # Per second.
    top_step: float = math.inf  # In one frame, however long.


class LinkPlan(NamedTuple):
    joint: str
    parent: int
    ranges: tuple[Range | None, Range | None, Range | None]  # About X, Z and Y; None if it cannot turn that way.
    neutral: Triple = (0.0, 0.0, 0.0)  # A rotation vector.
    side: float = 1.0


ROOT, LOWER_BACK, UPPER_BACK, CHEST, NECK, HEAD = range(6)
# The links of the left side. Those of the right are `SIDE_STEP` further on.
CLAVICLE, UPPER_ARM, FOREARM, HAND, THIGH, CALF, FOOT = range(6, 13)
SIDE_STEP = 7
LINK_COUNT = 20

# The arm swings from the middle of its reach, forward and out, which puts the singular direction behind the back.
_ARM_SWING = math.radians(70) / math.sqrt(2)
_TWIST_SPEED, _PUSH_OFF_SPEED = 12.0, 16.0
_FREE = Range(-math.inf, math.inf, math.inf, 1.0, top_speed=18.0)
_BACK = Range(-0.3, 0.7, 0.14, 0.3), Range(-0.35, 0.35, 0.1, 0.3), Range(-0.5, 0.5, 0.14, 0.4)
_NECK = Range(-0.6, 0.6, 0.25, 0.4), Range(-0.45, 0.45, 0.2, 0.4), Range(-0.75, 0.75, 0.4, 0.6)


def _side(side: str, step: int) -> list[LinkPlan]:
    swing_x, swing_z = Range(-2.4, 2.4, 1.5, 2.0, _ARM_SWING - 0.03), Range(-2.4, 2.4, 1.5, 2.0, 0.12 - _ARM_SWING)
    arm = swing_x, swing_z, Range(-2.2, 2.4, 0.7, 1.2, top_speed=_TWIST_SPEED)
    forearm = Range(-2.7, 0.0, 1.5, 2.5, -0.2), None, Range(-1.9, 1.9, 0.9, 1.0, 0.0, _TWIST_SPEED, 0.45)
    hand = Range(-0.5, 0.7, 0.3, 0.7, top_step=0.25), Range(-1.3, 1.3, 0.6, 0.9, top_step=0.35), None
    hip = Range(-2.5, 0.9, 0.9, 2.0), Range(-0.9, 2.0, 0.6, 1.5, 0.03), Range(-1.1, 1.5, 0.35, 0.7, 0.05, _TWIST_SPEED)
    flexion, roll = Range(-1.1, 1.4, 0.4, 1.2, top_speed=_PUSH_OFF_SPEED), Range(-0.6, 0.6, 0.08, 0.2, top_speed=8.0)
    ankle = flexion, roll, Range(-1.0, 1.0, 0.15, 0.5, top_speed=8.0)
    links = [
        LinkPlan("sternoclavicular", CHEST, (None, Range(-0.3, 0.7, 0.12, 0.3), Range(-0.5, 0.5, 0.1, 0.3))),
        LinkPlan("shoulder", CLAVICLE + step, arm, (-_ARM_SWING, 0.0, SIDES[side] * _ARM_SWING)),
        LinkPlan("elbow", UPPER_ARM + step, forearm),
        LinkPlan("radiocarpal", FOREARM + step, hand),
        LinkPlan("hip", ROOT, hip),
        LinkPlan("knee", THIGH + step, (Range(-0.03, 2.8, 1.5, 2.5, 0.05), None, None)),
        LinkPlan("talocrural", CALF + step, ankle),
    ]
    return [link._replace(joint=f"{side}_{link.joint}", side=SIDES[side]) for link in links]


LINKS = [
    LinkPlan("humanoid_root", -1, (_FREE, _FREE, _FREE)),
    LinkPlan("vl5", ROOT, _BACK),
    LinkPlan("vl1", LOWER_BACK, _BACK),
    LinkPlan("vt10", UPPER_BACK, _BACK),
    LinkPlan("vc4", CHEST, _NECK),
    LinkPlan("skullbase", NECK, _NECK),
    *_side("l", 0),
    *_side("r", SIDE_STEP),
]

BALL = "metatarsophalangeal_2"

# Lengths that are learned. Each side's five come first, the right's `SIDE_LENGTHS` after the left's.
UPPER_ARM_LENGTH, FOREARM_LENGTH, THIGH_LENGTH, CALF_LENGTH, FOOT_LENGTH = range(5)
SIDE_LENGTHS = 5
HIP_WIDTH, SHOULDER_WIDTH, TORSO_LENGTH = range(10, 13)
LENGTH_COUNT = 13

# Each length runs from the middle of its first two joints to the middle of its last two.
_BONES = ("shoulder", "elbow"), ("elbow", "radiocarpal"), ("hip", "knee"), ("knee", "talocrural"), ("talocrural", BALL)
SPANS = [
    *((f"{side}_{start}",) * 2 + (f"{side}_{end}",) * 2 for side in SIDES for start, end in _BONES),
    ("l_hip", "l_hip", "r_hip", "r_hip"),
    ("l_shoulder", "l_shoulder", "r_shoulder", "r_shoulder"),
    ("l_hip", "r_hip", "l_shoulder", "r_shoulder"),
]


def link_of(joint: str) -> int:
    """The link that carries an H-Anim joint, or turns about it."""
    pivots = [link.joint for link in LINKS]
    return pivots.index(joint) if joint in pivots else link_of(JOINTS[joint].parent or pivots[ROOT])


# Heights above the sole and distances from the ankle, on the standard figure.
BALL_HEIGHT_M = JOINTS[f"l_{BALL}"].center_m[1]
ANKLE_HEIGHT_M = JOINTS["l_talocrural"].center_m[1]
HEEL_BACK_M = 0.04
TOE_LENGTH_M = 0.062
