"""Makes any cleaned humanoid into a regular H-Anim 2 one, which a pose can be written straight into."""

import numpy as np

from formats.x3d.figure.rest_pose import RestPose, height_of, placed, skin_weights, surface_points, unit_m, upright_turn
from formats.x3d.scene.node import Node, numbers
from formats.x3d.scene.transforms import NO_TURN, affine, applied, turn_matrix
from formats.x3d.scene.writer import Names, identifier
from humanoid.arrays import Floats
from humanoid.joints import JOINTS, standard_name, standard_segment_name
from humanoid.sites import standard_site_name
from humanoid.skeleton import Skeleton

DEF_PREFIX = "hanim_"
_OFF_FLOOR = 0.015  # Of the height. Nearer than this, the author's floor and middle are believed.
_OFF_MIDDLE = 0.1
_LISTS = {"HAnimJoint": "joints", "HAnimSegment": "segments", "HAnimSite": "sites"}


def list_parts(humanoid: Node) -> None:
    """Fill the `joints`, `segments` and `sites` of a humanoid from its skeleton."""
    parts = list(Node("").add(*humanoid.held("skeleton")).walk())
    for kind, held_in in _LISTS.items():
        humanoid.add(*(part for part in parts if part.kind == kind), to=held_in)


def rebuilt(rest: RestPose, bindings: dict[Node, Floats]) -> tuple[Node, Skeleton, list[str], float]:
    """The humanoid, its skeleton, the joints that are not H-Anim's, and the scale that made it life-size."""
    old = rest.humanoid
    coord = next(iter(old.held("skinCoord")), None)
    points = coord.numbers("point", 3) if coord else np.empty((0, 3))
    skinning = rest.skin_matrices(len(points), bindings)
    points = np.einsum("nij,nj->ni", skinning[:, :3, :3], points) + skinning[:, :3, 3]
    stage, scale = _staging(rest, points)
    if coord:
        coord.fields["point"] = numbers(applied(stage, points), 6)
    for normal in old.held("skinNormal"):
        vectors = normal.numbers("vector", 3)
        turns = stage[:3, :3] @ (skinning[:, :3, :3] if len(vectors) == len(points) else rest.outer[None, :3, :3])
        vectors = (turns @ vectors[:, :, None])[:, :, 0]
        normal.fields["vector"] = numbers(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12), 4)

    name = identifier(old.name or "humanoid")
    humanoid = Node("HAnimHumanoid", old.fields | {"name": name, "version": "2.0"}, label=DEF_PREFIX + name)
    humanoid.fields.pop("loa", None)
    humanoid.add(*old.held("metadata"), to="metadata")
    joints, unmatched = _joints(rest, stage, len(points))
    roots = [joints[joint] for joint, parent in rest.parents.items() if parent is None]
    root = roots[0] if len(roots) == 1 else _common_root(roots, {joint.name for joint in joints.values()})
    humanoid.add(root, to="skeleton")
    humanoid.add(*(_in_site(placed(node, stage @ matrix)) for node, matrix in rest.content[None]), to="skeleton")
    if coord:
        humanoid.add(coord, to="skinCoord").add(*old.held("skinNormal")[:1], to="skinNormal")
    humanoid.add(*(shape if coord else placed(shape, stage @ rest.outer) for shape in old.held("skin")), to="skin")
    inside = {node for joint in rest.parents for part, _ in rest.content[joint] for node in part.walk()}
    views = (view for view in old.held("viewpoints") if view not in inside)
    humanoid.add(*(placed(_in_site(view), stage @ rest.outer) for view in views), to="viewpoints")
    _rename_parts(humanoid)
    list_parts(humanoid)
    return humanoid, _skeleton(root), unmatched, scale


def _staging(rest: RestPose, skin_points: Floats) -> tuple[Floats, float]:
    centers = {name: rest.center(joint) for name, joint in rest.standard_joints().items()}
    height, span = height_of(centers), float(np.ptp([rest.center(joint) for joint in rest.parents], axis=0).max())
    scale = unit_m(height or max(span, 1.0))  # A small span may be a hand, but a large one is never metres.
    stage = affine(upright_turn(centers) * scale, np.zeros(3))
    if height and {"l_talocrural", "l_hip", "r_hip"} <= centers.keys():
        parts = (part for joint in rest.parents for part in rest.content[joint])
        points = np.vstack([skin_points, *(found for part in parts for found in surface_points(*part))])
        ankle_m, height_m = applied(stage, centers["l_talocrural"])[1], height * scale
        sole_m = applied(stage, points)[:, 1].min(initial=np.inf)
        if not 0 <= ankle_m - sole_m < 0.15 * height_m:  # It has no feet to go by.
            sole_m = 0.0 if 0 <= ankle_m < 0.1 * height_m else ankle_m - 0.04 * height_m
        offset_m = applied(stage, (centers["l_hip"] + centers["r_hip"]) / 2)
        offset_m[1] = sole_m
        stage[:3, 3] = -offset_m * (np.abs(offset_m) > np.array([_OFF_MIDDLE, _OFF_FLOOR, _OFF_MIDDLE]) * height_m)
    return stage, scale


def _joints(rest: RestPose, stage: Floats, point_count: int) -> tuple[dict[Node, Node], list[str]]:
    joints: dict[Node, Node] = {}
    names, unmatched = Names(), []
    totals = np.zeros(point_count)
    for old in rest.parents:
        np.add.at(totals, *skin_weights(old, point_count))
    for old in rest.parents:
        written = old.name or old.label or "joint"
        name = names.unique(standard_name(written) or standard_name(old.label) or identifier(written))
        if name not in JOINTS:
            unmatched.append(written)
        fields = {"name": name, "center": numbers(applied(stage, rest.center(old)), 6)}
        linear = (stage @ rest.matrices[old])[:3, :3]
        fields |= _restrictions(old, linear)
        indices, weights = skin_weights(old, point_count)
        if len(indices):  # Players disagree about weights that do not add up to one.
            fields |= {"skinCoordIndex": numbers(indices, 0), "skinCoordWeight": numbers(weights / totals[indices], 5)}
        joint = joints[old] = Node("HAnimJoint", fields, label=DEF_PREFIX + name, line=old.line)
        for displacer in old.held("displacers"):
            moves = {"displacements": numbers(displacer.numbers("displacements", 3) @ linear.T, 6)}
            joint.add(Node(displacer.kind, displacer.fields | moves, displacer.links, displacer.label), to="displacers")
        content = [placed(node, stage @ matrix) for node, matrix in rest.content[old]]
        segments = [node for node in content if node.kind == "HAnimSegment"]
        if loose := [node for node in content if node.kind != "HAnimSegment"]:  # X3D 4 wants shapes in a segment.
            own = JOINTS[name].segment if name in JOINTS and not segments else f"{name}_shapes"
            segments.append(Node("HAnimSegment", {"name": own}).add(*loose))
        joint.add(*segments)
    for old, parent in rest.parents.items():
        if parent:
            joints[parent].add(joints[old])
    return joints, unmatched


def _restrictions(joint: Node, linear: Floats) -> dict[str, str]:
    """Limits and stiffness about the humanoid's axes. Those about slanted axes cannot be kept."""
    axes = linear @ turn_matrix(joint.vector("limitOrientation", NO_TURN))
    axes = axes / np.linalg.norm(axes, axis=0).clip(1e-12)
    if not np.allclose(np.abs(axes).max(axis=0), 1, atol=0.02):
        return {}
    axes = axes.round()
    fields: dict[str, str] = {}
    low, high, stiffness = (joint.numbers(name) for name in ("llimit", "ulimit", "stiffness"))
    if {len(low), len(high)} in ({3}, {0, 3}) and (low.any() or high.any()):  # All zeros is X3D's default: no limit.
        low, high = low if len(low) else np.full(3, -np.pi), high if len(high) else np.full(3, np.pi)
        low, high = np.sort([axes @ low, axes @ high], axis=0)
        fields |= {"llimit": numbers(low, 5), "ulimit": numbers(high, 5)}
    if len(stiffness) == 3 and stiffness.any() and not (stiffness == 1).all():  # All ones was H-Anim 1.1's default.
        fields["stiffness"] = numbers(np.abs(axes) @ stiffness.clip(0, 1), 5)
    return fields


def _common_root(roots: list[Node], taken: set[str]) -> Node:
    name = "common_root" if "humanoid_root" in taken else "humanoid_root"
    return Node("HAnimJoint", {"name": name, "center": roots[0].fields["center"]}, label=DEF_PREFIX + name).add(*roots)


def _in_site(node: Node) -> Node:
    """Beside its root joint, a humanoid may only hold sites."""
    name = "outside_view" if node.kind == "Viewpoint" else "scenery_pt"
    return node if node.kind == "HAnimSite" else Node("HAnimSite", {"name": name}).add(node)


def _rename_parts(humanoid: Node) -> None:
    for kind, standard in ("HAnimSegment", standard_segment_name), ("HAnimSite", standard_site_name):
        names = Names()
        for node in humanoid.find(kind):
            written = node.name or node.label or "unnamed"
            stem, ending = (written[:-5], "_view") if written.endswith("_view") else (written, "")
            node.fields["name"] = names.unique(standard(written) or identifier(stem)) + ending
            node.label = DEF_PREFIX + node.name
    for node in humanoid.find("HAnimDisplacer"):
        node.fields["name"] = identifier(node.name or node.label or "displacer")


def _skeleton(root: Node) -> Skeleton:
    joints = root.find("HAnimJoint")
    parents = {child: index for index, joint in enumerate(joints) for child in joint.held("children")}
    free = (-np.inf,) * 3, (np.inf,) * 3
    return Skeleton(
        tuple(joint.name for joint in joints),
        tuple(parents.get(joint, -1) for joint in joints),
        np.array([joint.numbers("center") for joint in joints]),
        np.array([[joint.vector("llimit", free[0]), joint.vector("ulimit", free[1])] for joint in joints]),
        np.array([joint.vector("stiffness", (0, 0, 0)) for joint in joints]),
    )
