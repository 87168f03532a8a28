"""Fills a `Body` and its `Shape` from the tables of the anatomy."""

import math
from typing import Any

import numpy as np

from humanoid import rotations
from humanoid.joints import JOINTS, opposite
from retarget.body import anatomy
from retarget.body.anatomy import CLAVICLE, LINKS, THIGH, link_of
from retarget.body.markers import SIDE_MARKERS, MarkerPlan, link_carrying, part_carrying
from retarget.body.state import ANGLES, SKELETON

Scales = tuple[float, float]  # Of the anatomy's spreads and paces.


def build_body(body: Any, shape: Any, plans: list[MarkerPlan], trunk: Scales, limbs: Scales) -> None:
    for link, plan in zip(body["links"], LINKS, strict=True):
        angle = math.hypot(*plan.neutral)
        link["neutral"] = tuple(rotations.about(np.divide(plan.neutral, angle or 1.0), angle))
        link["parent"], link["standard_offset"] = plan.parent, _bone(LINKS[max(plan.parent, 0)].joint, plan.joint)
    for joint, name in zip(body["joints"], SKELETON.names, strict=True):
        pivot = LINKS[link_of(name)].joint
        joint["link"], joint["is_pivot"], joint["standard_offset"] = link_of(name), name == pivot, _bone(pivot, name)
    _fill_unknowns(body["unknowns"], trunk, limbs)
    _fill_markers(body, plans)
    marked_joints = [plan.joint for plan in plans]
    for length, span in zip(shape["lengths"], anatomy.SPANS, strict=True):
        length["ends"] = [marked_joints.index(joint) for joint in span]
        length["standard_m"] = np.linalg.norm(np.add(_bone(span[0], span[2]), _bone(span[1], span[3]))) / 2
    foot_m = shape["lengths"][anatomy.FOOT_LENGTH]["standard_m"]
    shape["size"], shape["foot_slopes"] = 1.0, (anatomy.ANKLE_HEIGHT_M - anatomy.BALL_HEIGHT_M) / foot_m


def _bone(start: str, end: str) -> tuple[float, ...]:
    return tuple(np.subtract(JOINTS[end].center_m, JOINTS[start].center_m))


def _fill_unknowns(unknowns: Any, trunk: Scales, limbs: Scales) -> None:
    unknowns["free"][:ANGLES], unknowns["low"][:ANGLES], unknowns["high"][:ANGLES] = True, -math.inf, math.inf
    for index, plan in enumerate(LINKS):
        spread, pace = trunk if index < CLAVICLE or plan.joint.endswith("sternoclavicular") else limbs
        # A mirror keeps turns about X and reverses the others.
        angles = unknowns[ANGLES + 3 * index :][:3]
        for angle, span, sign in zip(angles, plan.ranges, (1.0, plan.side, plan.side), strict=True):
            angle["link"], angle["free"] = index, span is not None
            if span is not None:
                angle["low"], angle["high"] = sorted((sign * span.low, sign * span.high))
                angle["value"] = angle["rest"] = sign * span.rest
                angle["spread"], angle["pace"] = spread * span.spread, pace * span.pace
                angle["top_speed"], angle["top_step"] = span.top_speed, span.top_step


def _fill_markers(body: Any, plans: list[MarkerPlan]) -> None:
    body["marker_count"], names, core = len(plans), [plan.point for plan in plans], 2 * SIDE_MARKERS
    for index, (marker, plan) in enumerate(zip(body["markers"], plans, strict=False)):
        marker["link"], marker["joint"] = link_carrying(index, plan), SKELETON.names.index(plan.joint)
        marker["opposite"] = (index + SIDE_MARKERS) % core if index < core else names.index(opposite(plan.point))
        part = part_carrying(index, plan)
        marker["is_trunk"], marker["is_leg"], marker["standard_offset"] = part <= CLAVICLE, part >= THIGH, plan.offset_m
