"""Finds shapes that were moved to their joint twice: once in their points, and again by a Transform."""

from collections.abc import Iterable, Iterator

import numpy as np

from formats.x3d.figure.rest_pose import surface_points
from formats.x3d.scene.node import Node
from formats.x3d.scene.transforms import ORIGIN
from humanoid.arrays import Floats

# Shares of the joint's distance from the origin.
_SAME, _NEAR, _FAR = 0.05, 0.1, 0.4


def doubly_placed(joints: Iterable[Node]) -> Iterator[tuple[Node, Node]]:
    """Each Transform that is translated by its joint's centre and so takes its shapes away, with that joint."""
    for joint in joints:
        center = joint.vector("center", ORIGIN)
        reach = np.linalg.norm(center)
        for transform in _outer_transforms(joint):
            shift = transform.vector("translation", ORIGIN)
            if np.linalg.norm(shift - center) < _SAME * reach:
                points = np.vstack([np.empty((0, 3)), *surface_points(transform, np.eye(4))])
                if len(points) and _gap(points, center) > _FAR * reach and _gap(points - shift, center) < _NEAR * reach:
                    yield transform, joint


def _outer_transforms(node: Node) -> Iterator[Node]:
    for child in node.held("children"):
        if child.kind == "Transform" and not child.find("HAnimJoint"):
            yield child
        elif child.kind in ("HAnimSegment", "Group"):
            yield from _outer_transforms(child)


def _gap(points: Floats, center: Floats) -> float:
    """From the box around the points."""
    return float(np.linalg.norm(center.clip(points.min(axis=0), points.max(axis=0)) - center))
