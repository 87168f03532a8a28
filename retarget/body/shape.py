"""The performer's proportions, and the layout of the body's links, joints and markers for them."""

import math
from typing import Annotated

from humanoid.arrays import Floats
from retarget.body.anatomy import (
    BALL,
    BALL_HEIGHT_M,
    CALF,
    CHEST,
    CLAVICLE,
    FOOT,
    FOOT_LENGTH,
    FOREARM,
    HIP_WIDTH,
    LENGTH_COUNT,
    LINK_COUNT,
    SHOULDER_WIDTH,
    SIDE_LENGTHS,
    SIDE_STEP,
    THIGH,
    TORSO_LENGTH,
    UPPER_ARM,
)
from retarget.body.markers import BALL_OF_FOOT, HEEL, MAX_MARKERS, SIDE_MARKERS
from retarget.body.state import JOINT_COUNT, SKELETON, Body
from retarget.compiled import kernel
from retarget.vectors import Vec, put

BALL_JOINTS = tuple(SKELETON.names.index(f"{side}_{BALL}") for side in "lr")


class Length:
    ends: Annotated[list[int], 4]  # Markers. It runs from the middle of the first two to the middle of the last two.
    standard_m: float
    value_m: float
    total_m: float  # The weighted sum of its samples.
    count: float


class Shape:
    lengths: Annotated[list[Length], LENGTH_COUNT]
    size: float  # The performer's height over the standard figure's.
    foot_slopes: Annotated[Floats, 2]  # The sine of the angle from the ankle down to the ball when the foot is flat.
    learned_offsets: Annotated[list[Vec], MAX_MARKERS]
    is_stale: bool  # Whether the body has yet to be laid out for it.


@kernel
def _ratio(shape: Shape, which: int) -> float:
    return shape.lengths[which].value_m / shape.lengths[which].standard_m


@kernel
def reshape(body: Body, shape: Shape) -> None:
    links, joints = body.links, body.joints
    for index in range(LINK_COUNT):
        links[index].scale = _ratio(shape, TORSO_LENGTH) if index <= CHEST else shape.size
    for side in range(2):
        for bone, part in enumerate((UPPER_ARM, FOREARM, THIGH, CALF, FOOT)):
            links[part + side * SIDE_STEP].scale = _ratio(shape, bone + side * SIDE_LENGTHS)
    for index in range(1, LINK_COUNT):
        put(links[index].offset, links[index].standard_offset * links[links[index].parent].scale)
    for index in range(JOINT_COUNT):
        put(joints[index].offset, joints[index].standard_offset * links[joints[index].link].scale)

    # A sensor may put one foot's point higher than the other's. The ankles are taken to be level.
    l_drop_m = shape.foot_slopes[0] * shape.lengths[FOOT_LENGTH].value_m
    r_drop_m = shape.foot_slopes[1] * shape.lengths[FOOT_LENGTH + SIDE_LENGTHS].value_m
    ankle_m = max((l_drop_m + r_drop_m) / 2 + BALL_HEIGHT_M * shape.size, l_drop_m + 0.005, r_drop_m + 0.005)
    body.standing_height_m = ankle_m
    for side in range(2):
        step, drop_m, ball = side * SIDE_STEP, r_drop_m if side else l_drop_m, joints[BALL_JOINTS[side]]
        for part, width in (THIGH, HIP_WIDTH), (CLAVICLE, SHOULDER_WIDTH), (UPPER_ARM, SHOULDER_WIDTH):
            link = links[part + step]
            put(link.offset, Vec(link.standard_offset.x * _ratio(shape, width), link.offset.y, link.offset.z))
        reach_m = math.sqrt(shape.lengths[FOOT_LENGTH + side * SIDE_LENGTHS].value_m ** 2 - drop_m**2)
        for joint in joints:
            if joint.link == FOOT + step:
                own, usual = joint.standard_offset, ball.standard_offset
                put(joint.offset, Vec(own.x, -drop_m * own.y / usual.y, reach_m * own.z / usual.z))
        body.standing_height_m -= (links[CALF + step].offset.y + links[FOOT + step].offset.y) / 2
        body.markers[BALL_OF_FOOT + side * SIDE_MARKERS].floor_height_m = ankle_m - drop_m

    for index in range(body.marker_count):
        marker = body.markers[index]
        joint = joints[marker.joint]
        place = joint.offset + marker.standard_offset * shape.size + shape.learned_offsets[index]
        put(marker.offset, place if joint.link == marker.link else place + links[joint.link].offset)
    for side in range(2):
        heel = body.markers[HEEL + side * SIDE_MARKERS]
        put(heel.offset, Vec(0.0, -ankle_m, heel.offset.z))
    body.shape_version, shape.is_stale = body.shape_version + 1, False
