"""Write a motion as X3D 4: a moving figure on a lit stage, playing as soon as it is opened."""

import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from formats.atomic import write_bytes
from formats.channels import continuous_euler_deg
from formats.x3d.expressions import face_animation
from formats.x3d.interpolators import interpolators
from formats.x3d.mannequin import mannequin_node
from formats.x3d.scene.node import Node, numbers, painted
from formats.x3d.scene.writer import document
from humanoid.arrays import Floats
from humanoid.face_joints import with_face_joints
from humanoid.motion import Motion
from humanoid.skeleton import Skeleton

MARK = re.compile(rb'<meta name="generator" content="hanim-live"/>')

_ORDER = "ZXY"
_STILL_FRAME_S = 1 / 30  # A single pose has no rate of its own.
_FIELD_OF_VIEW_RAD = 0.7
_LOOK_DOWN_RAD = 0.2
_FRAMING_POSES = 2000  # Enough to aim the viewpoint, however long the take.
_MARGIN_M = 0.25  # How far the body reaches past its joints.


def write_x3d(motion: Motion, path: Path, humanoid: Node | None = None, tolerance_deg: float | None = None) -> None:
    write_bytes(path, motion_x3d(motion, humanoid, tolerance_deg))


def motion_x3d(motion: Motion, humanoid: Node | None = None, tolerance_deg: float | None = None) -> bytes:
    """`motion` must be evenly sampled. `humanoid` has its skeleton, and is by default our own figure.

    With a tolerance the motion is interpolators, whose keys are reduced within it. Without, it is an HAnimMotion.
    """
    if len(motion) == 1:  # Players interpolate, which takes two frames.
        motion = motion.sampled_at(motion.times_s[0] + np.array([0.0, _STILL_FRAME_S]))
    still = humanoid or mannequin_node(motion.skeleton)
    glimpses = motion.sampled_at(motion.times_s[:: math.ceil(len(motion) / _FRAMING_POSES)])
    if tolerance_deg is None:
        moving = replace(still, fields=still.fields | {"motionsEnabled": "true"}, links=list(still.links))
        moving.add(take := _motion_node(with_face_joints(motion)), to="motions")
        nodes = [moving, *face_animation(motion, moving, take)]
    else:
        nodes = [still, *interpolators(with_face_joints(motion), still, tolerance_deg)]
    return _scene(nodes, glimpses.joint_positions_m().reshape(-1, 3))


def write_figure(humanoid: Node, skeleton: Skeleton, path: Path) -> None:
    """A figure at rest, with a viewpoint that sees it and no stage, so that it can be inlined anywhere."""
    write_bytes(path, _scene([humanoid], skeleton.centers_m, has_stage=False))


def _scene(nodes: list[Node], positions_m: Floats, *, has_stage: bool = True) -> bytes:
    low_m, high_m = positions_m.min(axis=0), positions_m.max(axis=0)
    middle_m, radius_m = (low_m + high_m) / 2, float(np.linalg.norm(high_m - low_m)) / 2 + _MARGIN_M
    viewpoint = _viewpoint("The whole take" if has_stage else "The whole figure", middle_m, radius_m)
    return document(viewpoint, *(_stage(middle_m, radius_m) if has_stage else ()), *nodes)


def _motion_node(motion: Motion) -> Node:
    # Joints that never turn, such as untracked fingers, would be most of the file.
    driven = [
        joint for joint in range(len(motion.skeleton.names)) if joint == 0 or motion.rotations[:, joint, :3].any()
    ]
    angles_deg = (continuous_euler_deg(motion.rotations[:, joint], _ORDER).round(3) for joint in driven)
    rows = np.hstack([motion.translations_m, *angles_deg])
    turning = " ".join(f"{axis}rotation" for axis in _ORDER)
    fields = dict(
        name="take",
        enabled="true",
        loop="true",
        frameDuration=f"{(motion.times_s[-1] - motion.times_s[0]) / (len(motion) - 1):.10g}",
        joints=" ".join(motion.skeleton.names[joint] for joint in driven),
        channels=f"6 Xposition Yposition Zposition {turning}" + f" 3 {turning}" * (len(driven) - 1),
        values=", ".join(numbers(row, 5) for row in rows),
    )
    return Node("HAnimMotion", fields)


def _viewpoint(description: str, middle_m: Floats, radius_m: float) -> Node:
    backwards = np.array([0.0, math.sin(_LOOK_DOWN_RAD), math.cos(_LOOK_DOWN_RAD)])
    fields = {
        "description": description,
        "position": numbers(middle_m + backwards * radius_m / math.sin(_FIELD_OF_VIEW_RAD / 2), 3),
        "orientation": f"1 0 0 {-_LOOK_DOWN_RAD}",
        "centerOfRotation": numbers(middle_m, 3),
        "fieldOfView": str(_FIELD_OF_VIEW_RAD),
    }
    return Node("Viewpoint", fields)


def _stage(middle_m: Floats, radius_m: float) -> list[Node]:
    """Lights and a floor."""
    disc = Node("Cylinder", {"radius": f"{radius_m + 1:.2f}", "height": "0.02"})
    floor = Node("Transform", {"translation": f"{middle_m[0]:.3f} -0.01 {middle_m[2]:.3f}"}, label="floor")
    light = {"global": "true", "direction": "-0.4 -0.85 -0.35", "intensity": "0.25", "ambientIntensity": "0.4"}
    return [
        Node("NavigationInfo", {"headlight": "true"}),
        Node("Background", {"skyColor": "0.11 0.125 0.15"}),
        Node("DirectionalLight", light),
        floor.add(painted(disc, diffuseColor="0.3 0.33 0.38")),
    ]
