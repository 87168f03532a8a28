"""The fingers and thumb of a left hand: their joints, hinges and ranges. A right hand is solved as its mirror image."""

from functools import cache
from typing import Annotated, Any, NamedTuple

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats, Ints
from humanoid.joints import JOINTS
from humanoid.observation import HAND_POINTS
from retarget.body.state import SKELETON
from retarget.compiled import records
from retarget.vectors import Quat, Vec

DIGITS, BONES, HINGES = 5, 3, 5
THUMB = 0


class HingePlan(NamedTuple):
    bone: int  # It turns this bone and those beyond.
    spreads: bool  # It turns sideways rather than curling.
    low_rad: float
    high_rad: float
    relaxed_rad: float
    spread_rad: float  # How far it usually is from relaxed.


# Curling is positive. So is spreading towards the thumb, or for the thumb, away from the palm.
_FINGER = (
    HingePlan(0, False, -0.4, 1.65, 0.25, 0.9),
    HingePlan(0, True, -0.45, 0.45, 0.0, 0.2),
    HingePlan(1, False, -0.05, 1.95, 0.4, 0.9),
    HingePlan(2, False, -0.1, 1.45, 0.22, 0.7),
    HingePlan(2, True, 0.0, 0.0, 0.0, 0.01),  # A finger has four hinges to the thumb's five.
)
_THUMB = (
    HingePlan(0, False, -0.6, 1.1, 0.2, 0.6),
    HingePlan(0, True, -0.5, 1.0, 0.1, 0.5),
    HingePlan(1, False, -0.4, 1.1, 0.15, 0.5),
    HingePlan(2, False, -0.5, 1.45, 0.2, 0.7),
    HingePlan(1, True, -0.35, 0.35, 0.0, 0.15),
)
MIDDLE_HINGE, LAST_HINGE = 2, 3
# A finger curls towards the palm. The thumb lies turned against the fingers, so it curls across the palm.
_FINGER_CURL, _THUMB_CURL = np.array([-1.0, 0.0, 0.0]), np.array([-0.45, -0.35, -0.8])


class Hinge:
    bone: int
    axis: Vec  # In the default pose.
    low: float
    high: float
    relaxed: float
    spread: float
    fitted: float
    shown: float
    speed: float
    placed_axis: Vec


class Phalanx:
    joints: Annotated[Ints, 2]  # Of the solved skeleton, on the left and the right.
    direction: Vec  # In the default pose.
    length_m: float
    local: Quat
    start: Vec
    end: Vec
    wanted: Vec  # For the end.


class Digit:
    base: Vec
    hinges: Annotated[list[Hinge], HINGES]
    bones: Annotated[list[Phalanx], BONES]


class Hand:
    """Positions are in the palm's space: the wrist at the origin, and the axes of the default pose."""

    digits: Annotated[list[Digit], DIGITS]
    points: Annotated[list[Vec], HAND_POINTS]
    pixels: Annotated[list[Vec], HAND_POINTS]
    normal: Annotated[Floats, HINGES, HINGES + 1]  # The equations of one digit's step.
    palm: Quat  # In the sensor's space.
    metres_per_pixel: float
    count: float
    unseen_s: float
    shown_s: float  # Since it came back into view.


def _joint_names(digit: int) -> list[str]:
    if digit == THUMB:
        return ["carpometacarpal_1", "metacarpophalangeal_1", "carpal_interphalangeal_1"]
    stems = "metacarpophalangeal", "carpal_proximal_interphalangeal", "carpal_distal_interphalangeal"
    return [f"{stem}_{digit + 1}" for stem in stems]


FINGER_JOINTS = [SKELETON.names.index(f"{s}_{name}") for s in "lr" for d in range(DIGITS) for name in _joint_names(d)]


def _unit(vector: Floats) -> Floats:
    return vector / np.linalg.norm(vector)


@cache
def relaxed_hands() -> Any:
    """Two `Hand`s that have seen nothing. Copy them before use."""
    hands = records(Hand, 2)
    hands["unseen_s"] = np.inf
    for number, digit in ((n, hand["digits"][n]) for hand in hands for n in range(DIGITS)):
        centers_m = np.array([JOINTS[f"l_{name}"].center_m for name in _joint_names(number)])
        directions = [_unit(bone) for bone in np.diff(centers_m, axis=0)[[0, 1, 1]]]
        for bone, name, direction in zip(digit["bones"], _joint_names(number), directions, strict=True):
            bone["joints"], bone["direction"] = [SKELETON.names.index(f"{s}_{name}") for s in "lr"], tuple(direction)
        for hinge, plan in zip(digit["hinges"], _THUMB if number == THUMB else _FINGER, strict=True):
            curl = _unit(np.cross(directions[plan.bone], _THUMB_CURL if number == THUMB else _FINGER_CURL))
            sideways = np.cross(curl, directions[plan.bone])
            hinge["bone"], hinge["axis"] = plan.bone, tuple(sideways if plan.spreads else curl)
            hinge["low"], hinge["high"], hinge["spread"] = plan.low_rad, plan.high_rad, plan.spread_rad
            hinge["relaxed"] = hinge["fitted"] = hinge["shown"] = plan.relaxed_rad
    return hands


def relaxed_turns() -> Floats:
    """(joints, 4) rotations of the solved skeleton that curl its fingers a little and turn nothing else."""
    turns = rotations.identity(len(SKELETON.names))
    for digit in relaxed_hands()[0]["digits"]:
        for hinge in digit["hinges"]:
            left, right = digit["bones"][hinge["bone"]]["joints"]
            turns[left] = rotations.multiply(turns[left], rotations.about(hinge["axis"].item(), hinge["relaxed"]))
            turns[right] = turns[left] * (1, -1, -1, 1)
    return turns
