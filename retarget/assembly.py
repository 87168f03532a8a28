"""Fill a `Rig` from the tables of the anatomy and of a sensor."""

import math
from functools import cache
from typing import Any

import numpy as np

from humanoid import rotations
from humanoid.errors import HanimLiveError
from humanoid.joints import JOINTS, opposite
from humanoid.layouts import VIEWPOINT_M, Layout
from retarget import anatomy
from retarget import sensor_points as markers
from retarget.anatomy import CLAVICLE, FOOT, LINKS, SIDE_STEP, THIGH, UPPER_ARM, link_of
from retarget.compiled import records
from retarget.digits import relaxed_turns
from retarget.rig import ANGLES, SKELETON, Rig
from retarget.sensor_points import ANKLE, SIDE_MARKERS, MarkerPlan
from retarget.tuning import Tuning
from retarget.vectors import IDENTITY

_FIRST_JITTER_M = 0.005
_FAR_ABOVE_M = 20.0  # Keeps the floor out of the first fit, which is what finds the floor.


def new_rig(layout: Layout) -> Any:
    """An array of one `Rig`, which is how Python hands a record to compiled code."""
    if layout.name not in markers.SENSORS:
        raise HanimLiveError(
            f"The solver has no table for '{layout.name}' points. Use one of: {', '.join(markers.SENSORS)}."
        )
    return _template(layout).copy()


@cache
def _template(layout: Layout) -> Any:
    sensor, rigs = markers.SENSORS[layout.name], records(Rig, 1)
    rig, plans = rigs[0], markers.markers_of(sensor)
    rig["tuning"], rig["sees_backs"], rig["is_hip_centered"] = sensor.tuning, sensor.sees_backs, layout.is_hip_centered
    rig["size"], rig["step_s"], rig["time_s"], rig["stage"]["sensor_turn"] = 1.0, 1 / 30, math.nan, IDENTITY
    rig["lost_s"], rig["jitter_m"] = math.inf, _FIRST_JITTER_M
    stage, (x_m, y_m, z_m), is_known = rig["stage"], VIEWPOINT_M, sensor.tuning.is_stage_known
    stage["keeps_place"], stage["is_placed"] = layout.is_surveyed, is_known
    stage["sensor_position"] = x_m, y_m if is_known else _FAR_ABOVE_M, z_m * layout.is_surveyed
    _fill_links(rig)
    _fill_unknowns(rig["unknowns"], sensor.tuning)
    _fill_markers(rig, plans, layout, sensor.tuning)
    for joint, name in zip(rig["joints"], SKELETON.names, strict=True):
        pivot = LINKS[link_of(name)].joint
        joint["link"], joint["is_pivot"], joint["standard_offset"] = link_of(name), name == pivot, _bone(pivot, name)
    rig["joints"]["idle"] = list(map(tuple, relaxed_turns()))
    marked_joints = [plan.joint for plan in plans]
    for length, span in zip(rig["lengths"], anatomy.SPANS, strict=True):
        length["ends"] = [marked_joints.index(joint) for joint in span]
        length["standard_m"] = np.linalg.norm(np.add(_bone(span[0], span[2]), _bone(span[1], span[3]))) / 2
    foot_m = rig["lengths"][anatomy.FOOT_LENGTH]["standard_m"]
    rig["feet"]["free_s"] = math.inf
    rig["feet"]["slope"] = rig["feet"]["seen_slope"] = (anatomy.ANKLE_HEIGHT_M - anatomy.BALL_HEIGHT_M) / foot_m
    return rigs


def _bone(start: str, end: str) -> tuple[float, ...]:
    return tuple(np.subtract(JOINTS[end].center_m, JOINTS[start].center_m))


def _fill_links(rig: Any) -> None:
    for link, plan in zip(rig["links"], LINKS, strict=True):
        angle = math.hypot(*plan.neutral)
        link["neutral"] = tuple(rotations.about(np.divide(plan.neutral, angle or 1.0), angle))
        link["parent"], link["shown"], link["unseen_s"] = plan.parent, IDENTITY, math.inf
        link["standard_offset"] = _bone(LINKS[max(plan.parent, 0)].joint, plan.joint)


def _fill_unknowns(unknowns: Any, tuning: Tuning) -> None:
    unknowns["free"][:ANGLES] = True
    unknowns["least"], unknowns["most"] = -math.inf, math.inf
    for index, plan in enumerate(LINKS):
        in_trunk = index < CLAVICLE or plan.joint.endswith("sternoclavicular")
        spread, pace = (tuning.trunk_spread, tuning.trunk_pace) if in_trunk else (tuning.limb_spread, tuning.limb_pace)
        # A mirror keeps turns about X and reverses the others.
        angles = unknowns[ANGLES + 3 * index :][:3]
        for angle, span, sign in zip(angles, plan.ranges, (1.0, plan.side, plan.side), strict=True):
            angle["link"], angle["free"] = index, span is not None
            if span is not None:
                angle["low"], angle["high"] = sorted((sign * span.low, sign * span.high))
                angle["value"] = angle["rest"] = sign * span.rest
                angle["spread"], angle["pace"] = spread * span.spread, pace * span.pace
                angle["top_speed"], angle["top_step"] = span.top_speed, span.top_step


def _fill_markers(rig: Any, plans: list[MarkerPlan], layout: Layout, tuning: Tuning) -> None:
    rig["marker_count"], names = len(plans), [plan.point for plan in plans]
    for index, (marker, plan) in enumerate(zip(rig["markers"], plans, strict=False)):
        link = link_of(plan.joint)
        if index < 2 * SIDE_MARKERS and index % SIDE_MARKERS <= ANKLE:
            link = LINKS[link].parent  # A point at a joint says nothing about how that joint turns.
        part = link - SIDE_STEP if link > FOOT else link
        marker["point"] = layout.points.index(plan.point) if plan.point in layout.points else -1
        in_core = index < 2 * SIDE_MARKERS
        marker["opposite"] = (
            (index + SIDE_MARKERS) % (2 * SIDE_MARKERS) if in_core else names.index(opposite(plan.point))
        )
        marker["after"] = names.index(plan.after) if plan.after else -1
        marker["link"], marker["joint"] = link, SKELETON.names.index(plan.joint)
        marker["is_trunk"], marker["is_leg"] = part <= CLAVICLE, part >= THIGH
        marker["standard_offset"], marker["learns"] = plan.offset_m, plan.learns
        marker["loose_m"], marker["ball_share"] = plan.loose_m * tuning.loose_bias_ratio, plan.ball_share
        bias_ratio, marker["depth_gain"], marker["agility"] = _errors_of(part, tuning)
        marker["bias_along_m"] = bias_ratio * tuning.bias_along_m
        marker["floor_height_m"], marker["unseen_s"], marker["guessed_s"] = -math.inf, math.inf, math.inf


def _errors_of(part: int, tuning: Tuning) -> tuple[float, float, float]:
    """The depth's bias ratio and gain, and the agility, of a marker on a link of the trunk or the left side."""
    if part <= CLAVICLE:
        return tuning.hip_bias_ratio if part == anatomy.ROOT else tuning.trunk_bias_ratio, tuning.trunk_depth_gain, 1.0
    agility = tuning.limb_agility if part in (UPPER_ARM, THIGH) else tuning.end_agility
    if part >= THIGH:
        return tuning.leg_bias_ratio, tuning.leg_depth_gain, agility
    return 1.0, tuning.arm_depth_gain, agility
