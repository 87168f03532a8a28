"""A motion's expressions as interpolators on a humanoid's displacers, in step with its HAnimMotion."""

import numpy as np

from formats.x3d.figure.face import displacers_of
from formats.x3d.scene.node import Node, numbers
from formats.x3d.scene.writer import route
from humanoid.arrays import Floats
from humanoid.displacers import displacer_weights
from humanoid.motion import Motion

_WEIGHT_DECIMALS = 2  # A hundredth of the largest move is a quarter of a millimetre.


def face_animation(motion: Motion, humanoid: Node, motion_node: Node) -> list[Node]:
    """Nodes and routes to put after the humanoid. `motion` is evenly sampled, and `motion_node` plays it."""
    duration_s = motion.times_s[-1] - motion.times_s[0]
    clock = Node("TimeSensor", {"cycleInterval": f"{duration_s:.10g}", "loop": "true"}, label="face_clock")
    curves, routes = face_curves(motion, humanoid, clock)
    return [clock, *curves, *_ties(motion_node, clock), *routes] if curves else []


def face_curves(motion: Motion, humanoid: Node, clock: Node) -> tuple[list[Node], list[Node]]:
    """The interpolators that a TimeSensor drives, and their routes."""
    if motion.expressions is None:
        return [], []
    mixes, nodes, routes = displacers_of(humanoid).mixes, [], []
    for displacer in humanoid.find("HAnimDisplacer"):
        if displacer.name not in mixes:
            continue
        weights = displacer_weights(mixes[displacer.name], motion.expressions).round(_WEIGHT_DECIMALS)
        if weights.any() or displacer.numbers("weight").any():
            nodes.append(curve := Node("ScalarInterpolator", _keys(weights), label=f"face_{displacer.name}"))
            routes.append(route(clock, "fraction_changed", curve, "set_fraction"))
            routes.append(route(curve, "value_changed", displacer, "weight"))
    return nodes, routes


def _ties(motion: Node, clock: Node) -> list[Node]:
    """An HAnimMotion sends no fraction. So at each of its cycles, both it and the clock start again in one instant."""
    cycle, rewind = (
        Node("BooleanTrigger", label="take_cycle"),
        Node("IntegerTrigger", {"integerKey": "0"}, label="take_rewind"),
    )
    return [
        cycle,
        rewind,
        route(motion, "cycleTime", clock, "stopTime"),
        route(motion, "cycleTime", clock, "startTime"),
        route(motion, "enabled", clock, "enabled"),
        route(motion, "cycleTime", cycle, "set_triggerTime"),
        route(cycle, "triggerTrue", rewind, "set_boolean"),
        route(rewind, "triggerValue", motion, "frameIndex"),
    ]


def _keys(weights: Floats) -> dict[str, str]:
    """Without the frames that lie on a line between their neighbours."""
    frames = np.flatnonzero(np.concatenate([[True], np.abs(np.diff(weights, 2)) > 1e-9, [True]]))
    return {"key": numbers(frames / (len(weights) - 1), 8), "keyValue": numbers(weights[frames], _WEIGHT_DECIMALS)}
