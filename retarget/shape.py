"""Lay out the rig's links, joints and markers for the lengths that have been learned."""

import math

from retarget.anatomy import (
    BALL,
    BALL_HEIGHT_M,
    CALF,
    CHEST,
    CLAVICLE,
    FOOT,
    FOOT_LENGTH,
    FOREARM,
    HIP_WIDTH,
    LINK_COUNT,
    SHOULDER_WIDTH,
    SIDE_LENGTHS,
    SIDE_STEP,
    THIGH,
    TORSO_LENGTH,
    UPPER_ARM,
)
from retarget.compiled import kernel
from retarget.rig import JOINT_COUNT, SKELETON, Rig
from retarget.sensor_points import BALL_OF_FOOT, HEEL, SIDE_MARKERS
from retarget.vectors import Vec, put

BALL_JOINTS = tuple(SKELETON.names.index(f"{side}_{BALL}") for side in "lr")


@kernel
def _ratio(rig: Rig, which: int) -> float:
    return rig.lengths[which].value_m / rig.lengths[which].standard_m


@kernel
def reshape(rig: Rig) -> None:
    links, joints = rig.links, rig.joints
    for index in range(LINK_COUNT):
        links[index].scale = _ratio(rig, TORSO_LENGTH) if index <= CHEST else rig.size
    for side in range(2):
        for bone, part in enumerate((UPPER_ARM, FOREARM, THIGH, CALF, FOOT)):
            links[part + side * SIDE_STEP].scale = _ratio(rig, bone + side * SIDE_LENGTHS)
    for index in range(1, LINK_COUNT):
        put(links[index].offset, links[index].standard_offset * links[links[index].parent].scale)
    for index in range(JOINT_COUNT):
        put(joints[index].offset, joints[index].standard_offset * links[joints[index].link].scale)

    # A sensor may put one foot's point higher than the other's. The ankles are taken to be level.
    l_drop_m = rig.feet[0].slope * rig.lengths[FOOT_LENGTH].value_m
    r_drop_m = rig.feet[1].slope * rig.lengths[FOOT_LENGTH + SIDE_LENGTHS].value_m
    ankle_m = max((l_drop_m + r_drop_m) / 2 + BALL_HEIGHT_M * rig.size, l_drop_m + 0.005, r_drop_m + 0.005)
    rig.standing_height_m = ankle_m
    for side in range(2):
        step, drop_m, ball = side * SIDE_STEP, r_drop_m if side else l_drop_m, joints[BALL_JOINTS[side]]
        for part, width in (THIGH, HIP_WIDTH), (CLAVICLE, SHOULDER_WIDTH), (UPPER_ARM, SHOULDER_WIDTH):
            link = links[part + step]
            put(link.offset, Vec(link.standard_offset.x * _ratio(rig, width), link.offset.y, link.offset.z))
        reach_m = math.sqrt(rig.lengths[FOOT_LENGTH + side * SIDE_LENGTHS].value_m ** 2 - drop_m**2)
        for joint in joints:
            if joint.link == FOOT + step:
                own, usual = joint.standard_offset, ball.standard_offset
                put(joint.offset, Vec(own.x, -drop_m * own.y / usual.y, reach_m * own.z / usual.z))
        rig.standing_height_m -= (links[CALF + step].offset.y + links[FOOT + step].offset.y) / 2
        rig.markers[BALL_OF_FOOT + side * SIDE_MARKERS].floor_height_m = ankle_m - drop_m

    for index in range(rig.marker_count):
        marker = rig.markers[index]
        joint = joints[marker.joint]
        place = joint.offset + marker.standard_offset * rig.size + marker.learned_offset
        put(marker.offset, place if joint.link == marker.link else place + links[joint.link].offset)
    for side in range(2):
        heel = rig.markers[HEEL + side * SIDE_MARKERS]
        put(heel.offset, Vec(0.0, -ankle_m, heel.offset.z))
        heel.floor_height_m = 0.0
    rig.shape_version, rig.is_shape_stale = rig.shape_version + 1, False
