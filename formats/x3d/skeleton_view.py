"""Shows a humanoid's joints, segments and sites through its body, each named when the pointer is over it."""

from collections.abc import Iterator

import numpy as np

from formats.x3d.figure.rebuilding import DEF_PREFIX
from formats.x3d.scene.node import Node, numbers, painted
from formats.x3d.scene.transforms import ORIGIN, applied, matrix_of
from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.joints import JOINTS, SEGMENTS
from humanoid.mannequin.mesh import UP

_SEE_THROUGH = "0.7"
_JOINT_RADII_M = 0.004, 0.016  # A joint is drawn as large as its neighbours leave room for, within these.
_SITE_RADIUS_M = 0.005
_CLEAR_OF_BODY_M = 0.22
_TARGET_SPACING_M, _MAX_TARGETS = 0.035, 12  # Along a bone.


def show_skeleton(humanoid: Node) -> None:
    """The humanoid must be a regular one, ours or `read_figure`'s. It is changed in place."""
    for appearance in humanoid.find("Appearance"):
        if not appearance.held("material"):
            appearance.add(Node("Material"), to="material")
        appearance.held("material")[0].fields["transparency"] = _SEE_THROUGH
        appearance.fields.pop("alphaMode", None)
    marker, joints = _Marker(), humanoid.find("HAnimJoint")
    taken = {SEGMENTS[segment.name].name for segment in humanoid.held("segments") if segment.name in SEGMENTS}
    centers_m = np.array([joint.vector("center", ORIGIN) for joint in joints])
    for joint, center_m in zip(joints, centers_m, strict=True):
        if not (segments := [child for child in joint.held("children") if child.kind == "HAnimSegment"]):
            name = JOINTS[joint.name].segment if joint.name in JOINTS.keys() - taken else f"{joint.name}_segment"
            segments = [Node("HAnimSegment", {"name": name}, label=DEF_PREFIX + name)]
            joint.add(*segments)
            humanoid.add(*segments, to="segments")
        gaps_m = np.linalg.norm(centers_m - center_m, axis=1)
        radius_m = float(np.clip(0.3 * gaps_m[gaps_m > 0].min(initial=1.0), *_JOINT_RADII_M))
        marks = [("children", mark) for mark in marker.marks(joint, segments, radius_m)]
        # The schema wants metadata first and displacers last.
        segments[0].links = sorted([*marks, *segments[0].links], key=lambda link: link[0] != "metadata")


class _Marker:
    def __init__(self) -> None:
        self.ball = painted(Node("Sphere"), diffuseColor="1 0.75 0.1", emissiveColor="0.4 0.3 0")
        self.cone = painted(Node("Cone", {"height": "1"}), diffuseColor="0.9 0.9 0.9", emissiveColor="0.4 0.4 0.4")
        self.cube = painted(Node("Box"), diffuseColor="0.2 0.8 1", emissiveColor="0.1 0.3 0.4")
        self.unseen = painted(Node("Box"), transparency="1")

    def marks(self, joint: Node, segments: list[Node], radius_m: float) -> Iterator[Node]:
        center_m = joint.vector("center", ORIGIN)
        yield _named(f"joint {joint.name}", _placed(self.ball, center_m, radius_m), self.target(center_m, radius_m))
        for child in joint.held("children"):
            if child.kind == "HAnimJoint" and (bone_m := child.vector("center", ORIGIN) - center_m).any():
                yield _named(f"segment {segments[0].name}", *self.bone(center_m, bone_m, 0.7 * radius_m))
        for site in (child for segment in segments for child in segment.held("children")):
            if site.kind == "HAnimSite" and not site.find("Viewpoint"):
                place_m = applied(matrix_of(site), site.vector("center", ORIGIN))
                cube = _placed(self.cube, place_m, _SITE_RADIUS_M)
                yield _named(f"site {site.name}", cube, self.target(place_m, _SITE_RADIUS_M))

    def bone(self, start_m: Floats, bone_m: Floats, radius_m: float) -> Iterator[Node]:
        length_m, turn = np.linalg.norm(bone_m), rotations.between(UP, bone_m)
        cone = _placed(self.cone, start_m + bone_m / 2, np.array([radius_m, length_m, radius_m]))
        if sine := np.linalg.norm(turn[:3]):
            cone.fields["rotation"] = numbers(np.append(turn[:3] / sine, 2 * np.arctan2(sine, turn[3])), 5)
        yield cone
        gaps = int(np.clip(length_m / _TARGET_SPACING_M, 2, _MAX_TARGETS))
        yield from (self.target(start_m + bone_m * step / gaps, radius_m) for step in range(1, gaps))

    def target(self, place_m: Floats, radius_m: float) -> Node:
        """The body would catch the pointer first, so an unseen twin floats before it, on the line of sight."""
        twin = _placed(self.unseen, np.array([0.0, 0.0, _CLEAR_OF_BODY_M]), radius_m)
        return _placed(Node("Billboard", {"axisOfRotation": "0 0 0"}).add(twin), place_m, 1.0)


def _placed(node: Node, place_m: Floats, scale: Floats | float) -> Node:
    return Node("Transform", {"translation": numbers(place_m, 5), "scale": numbers(np.ones(3) * scale, 5)}).add(node)


def _named(description: str, *nodes: Node) -> Node:
    return Node("Group").add(Node("TouchSensor", {"description": description}), *nodes)
