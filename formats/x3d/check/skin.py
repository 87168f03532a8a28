"""The skin's indices and weights, and displacers."""

from collections.abc import Iterator

import numpy as np

from formats.x3d.check.findings import Finding, Subject, error, some, warning
from formats.x3d.scene.node import Node
from humanoid.arrays import Ints

_WEIGHT_TOLERANCE = 0.02


def _point_count(coords: list[Node]) -> int:
    return len(coords[0].numbers("point", 3)) if coords else 0


def _out_of_range(node: Node, field: str, indices: Ints, count: int, kind: str) -> Iterator[Finding]:
    if len(wrong := indices[(indices < 0) | (indices >= count)]):
        message = f"The {field} of {node.name or node.kind} has {some(wrong.tolist())}, but there are {count} points."
        yield error(node, kind, message, f"Use 0 to {count - 1}." if count else "Give the points that it refers to.")


def check_skin(subject: Subject) -> Iterator[Finding]:
    coords = subject.humanoid.held("skinCoord") or subject.humanoid.held("skinBindingCoords")
    count = _point_count(coords)
    totals, carriers = np.zeros(count), np.zeros(count, int)
    for number, joint in enumerate(subject.joints):
        indices, weights = joint.indices("skinCoordIndex"), joint.numbers("skinCoordWeight")
        yield from _out_of_range(joint, "skinCoordIndex", indices, count, "skin-index")
        if len(np.unique(indices)) < len(indices):
            yield warning(joint, "skin-index", f"{joint.name} lists a point twice.", "List it once, with the sum.")
        if len(indices) != len(weights):
            message = f"{joint.name} has {len(indices)} skin indices and {len(weights)} weights."
            yield error(joint, "skin-weight", message, "Give one weight for each index.")
            weights = np.resize(weights, len(indices))
        if len(wrong := weights[(weights < 0) | (weights > 1.001)]):
            yield error(joint, "skin-weight", f"{joint.name} has the weight {some(wrong.tolist())}.", "Give 0 to 1.")
        is_real = (indices >= 0) & (indices < count)
        np.add.at(totals, indices[is_real], weights[is_real])
        carriers[indices[is_real]] = number
        yield from _displacers(joint, count)

    is_drawn = np.zeros(count, bool)
    for mesh in Node("").add(*subject.humanoid.held("skin")).walk():
        if coords and coords[0] in mesh.held("coord"):
            field = "index" if "index" in mesh.fields else "coordIndex"
            indices = mesh.indices(field)
            yield from _out_of_range(mesh, field, indices[indices != -1], count, "skin-index")
            is_drawn[indices[(indices >= 0) & (indices < count)]] = True
    if len(loose := np.flatnonzero(is_drawn & (totals == 0))):
        message = f"No joint carries the skin's points {some(loose.tolist())}, so they stay behind."
        yield warning(coords[0], "skin-weight", message, "Add them to a joint's skinCoordIndex.")
    if len(uneven := np.flatnonzero((totals != 0) & (np.abs(totals - 1) > _WEIGHT_TOLERANCE))):
        message = (
            f"The weights of points {some(uneven.tolist())} do not add up to 1: the first's is {totals[uneven[0]]:.3g}."
        )
        yield warning(subject.joints[carriers[uneven[0]]], "skin-weight", message, "Divide each by its point's total.")
    for segment in subject.segments:
        # Without a coord of its own, a displacer only marks a feature.
        yield from _displacers(segment, _point_count(segment.held("coord")) or 2**31)


def _displacers(holder: Node, count: int) -> Iterator[Finding]:
    for displacer in holder.held("displacers"):
        indices, moves = displacer.indices("coordIndex"), displacer.numbers("displacements", 3)
        yield from _out_of_range(displacer, "coordIndex", indices, count, "displacer")
        if len(moves) not in (0, len(indices)):
            message = f"{displacer.name} has {len(indices)} indices and {len(moves)} displacements."
            yield error(displacer, "displacer", message, "Give one displacement for each index.")
