"""A motion as a TimeSensor, interpolators and ROUTEs, which every X3D player has."""

import math

import numpy as np

from formats.key_frames import position_keys, rotation_keys
from formats.x3d.expressions import face_curves
from formats.x3d.scene.node import Node, numbers
from formats.x3d.scene.writer import route
from humanoid import rotations
from humanoid.arrays import Floats, Ints
from humanoid.motion import Motion

ROOT_M_PER_DEG = 0.002  # The root may stray this far for each degree that a joint may.


def interpolators(motion: Motion, humanoid: Node, tolerance_deg: float) -> list[Node]:
    """Nodes and routes to put after the humanoid. `motion` is evenly sampled, and has two frames or more."""
    clock = Node("TimeSensor", {"cycleInterval": f"{np.ptp(motion.times_s):.10g}", "loop": "true"}, label="clock")
    joints = {joint.name: joint for joint in humanoid.find("HAnimJoint")}
    nodes, routes = [clock], []

    def add(kind: str, joint: str, field: str, keys: Ints, values: Floats) -> None:
        fields = {"key": numbers(keys / (len(motion) - 1), 8), "keyValue": numbers(values, 5)}
        nodes.append(curve := Node(kind, fields, label=f"{joint}_{field}"))
        routes.append(route(clock, "fraction_changed", curve, "set_fraction"))
        routes.append(route(curve, "value_changed", joints[joint], f"set_{field}"))

    keys = position_keys(motion.translations_m, ROOT_M_PER_DEG * tolerance_deg)
    add("PositionInterpolator", motion.skeleton.names[0], "translation", keys, motion.translations_m[keys])
    for name, turns in zip(motion.skeleton.names, motion.rotations.swapaxes(0, 1), strict=True):
        if turns[:, :3].any():
            keys = (
                rotation_keys(turns, math.radians(tolerance_deg))
                if np.ptp(turns, axis=0).any()
                else np.array([0, len(turns) - 1])
            )
            add("OrientationInterpolator", name, "rotation", keys, _axes_and_angles(turns[keys]))
    curves, face_routes = face_curves(motion, humanoid, clock)
    return [*nodes, *curves, *routes, *face_routes]


def _axes_and_angles(turns: Floats) -> Floats:
    vectors = rotations.as_vector(turns)
    angles_rad = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.hstack([np.where(angles_rad > 0, vectors / angles_rad.clip(min=1e-300), (0, 0, 1)), angles_rad])
