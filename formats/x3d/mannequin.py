"""Our own figure as an HAnimHumanoid."""

import math
from dataclasses import asdict

import numpy as np

from formats.x3d.figure.rebuilding import DEF_PREFIX, list_parts
from formats.x3d.scene.node import Node, numbers, quoted
from formats.x3d.scene.writer import document
from humanoid.arrays import Floats
from humanoid.joints import JOINTS, SEGMENTS, STANDARD_HEIGHT_M
from humanoid.mannequin import PHYSIQUES, USUAL_LOOK, Fitting, Look, Physique, Surface, build_mannequin, mobility
from humanoid.sites import SITES
from humanoid.skeleton import Skeleton

# A view that a joint carries: its description, its place on the standard figure, its turn about Y, its field of view.
_CARRIED_VIEWS = {
    "first_person": ("skullbase", "First person", (0.0, 1.612, 0.135), math.pi, 1.4),
    "face": ("skullbase", "Face", (0.0, 1.62, 0.7), 0.0, 0.6),
    "follow": ("humanoid_root", "From behind, following", (0.0, 1.1, -2.8), math.pi, 0.8),
}
_FIXED_VIEWS = {"front": ("Front", (0.0, 0.9, 2.8), 0.0), "l_side": ("Left side", (2.8, 0.9, 0.0), math.pi / 2)}


def figure_x3d(skeleton: Skeleton) -> bytes:
    """An X3D file that holds the figure and nothing else."""
    return document(mannequin_node(skeleton))


def mannequin_node(
    skeleton: Skeleton, physique: Physique = PHYSIQUES["average"], look: Look = USUAL_LOOK, *, is_rigid: bool = False
) -> Node:
    fitting = Fitting(skeleton, physique)
    surface = build_mannequin(fitting, skeleton.names, look, is_rigid=is_rigid)
    joints, segments = _skeleton_nodes(skeleton)
    humanoid = _part("HAnimHumanoid", "mannequin", version="2.0", info=_info(fitting, look))
    if (loa := _loa(skeleton)) is not None:
        humanoid.fields["loa"] = str(loa)
    humanoid.add(joints[skeleton.names[0]], to="skeleton")
    if is_rigid:
        _add_pieces(surface, list(segments.values()))
    else:
        _add_skin(surface, humanoid, joints, fitting.owners["skullbase"])
    for site in SITES.values():
        joint = SEGMENTS[site.segment].name
        if fitting.owners[joint] == joint:
            name = site.name + ("_tip" if site.name == site.segment and "phalanx" in site.name else "_pt")
            place_m = fitting.fitted(np.array([site.place_m]), joint)
            segments[joint].add(_part("HAnimSite", name, translation=numbers(place_m, 4)))
    for name, (joint, description, place, turn_rad, field_rad) in _CARRIED_VIEWS.items():
        view = _view(name, description, fitting.fitted(np.array([place]), joint), turn_rad, field_rad)
        segments[fitting.owners[joint]].add(view)
    for name, (description, place, turn_rad) in _FIXED_VIEWS.items():
        humanoid.add(_view(name, description, fitting.size * np.array(place), turn_rad, 0.8), to="viewpoints")
    list_parts(humanoid)
    return humanoid


def _part(kind: str, name: str, **fields: str) -> Node:
    return Node(kind, {"name": name, **fields}, label=DEF_PREFIX + name)


def _loa(skeleton: Skeleton) -> int | None:
    levels = ({name for name, joint in JOINTS.items() if joint.loa <= loa} for loa in range(5))
    return next((loa for loa, names in enumerate(levels) if names == set(skeleton.names)), None)


def _info(fitting: Fitting, look: Look) -> str:
    height_m = fitting.fitted(np.array([[0.0, STANDARD_HEIGHT_M, 0.0]]), "skullbase")[0, 1]
    facts = {
        "authorName": "hanim-live",
        "usageRestrictions": "none",
        "humanoidVersion": "1",
        "height": f"{height_m:.3f}",
        **asdict(look),
    }
    return quoted(f"{key}={value}" for key, value in facts.items())


def _skeleton_nodes(skeleton: Skeleton) -> tuple[dict[str, Node], dict[str, Node]]:
    """Joints and their segments, both by the joint's name."""
    joints: dict[str, Node] = {}
    segments: dict[str, Node] = {}
    for name, parent, center_m in zip(skeleton.names, skeleton.parents, skeleton.centers_m, strict=True):
        low, high, stiffness = (numbers(np.array(v), 4) for v in (*mobility.limits_rad(name), mobility.stiffness(name)))
        joints[name] = _part(
            "HAnimJoint", name, center=numbers(center_m, 6), llimit=low, ulimit=high, stiffness=stiffness
        )
        segments[name] = _part("HAnimSegment", JOINTS[name].segment if name in JOINTS else f"{name}_segment")
        joints[name].add(segments[name])
        if parent >= 0:
            joints[skeleton.names[parent]].add(joints[name])
    return joints, segments


def _add_skin(surface: Surface, humanoid: Node, joints: dict[str, Node], skull: str) -> None:
    coord = Node("Coordinate", {"point": numbers(surface.points_m, 4)}, label=f"{DEF_PREFIX}skin_points")
    humanoid.add(coord, to="skinCoord").add(_shape(surface, coord, _appearance()), to="skin")
    for joint, weights in zip(joints.values(), surface.weights.T, strict=True):
        if len(indices := np.flatnonzero(weights)):
            joint.fields |= {"skinCoordIndex": numbers(indices, 0), "skinCoordWeight": numbers(weights[indices], 4)}
    for name, moves_m in sorted(surface.expressions.items()):
        indices = np.flatnonzero(moves_m.round(4).any(axis=1))
        fields = {"coordIndex": numbers(indices, 0), "displacements": numbers(moves_m[indices], 4)}
        joints[skull].add(_part("HAnimDisplacer", name, **fields), to="displacers")


def _add_pieces(surface: Surface, segments: list[Node]) -> None:
    owners, appearance = surface.weights[surface.triangles].sum(axis=1).argmax(axis=1), _appearance()
    for owner in np.unique(owners):
        piece = surface.only(surface.triangles[owners == owner])
        shape = _shape(piece, Node("Coordinate", {"point": numbers(piece.points_m, 4)}), appearance)
        if segments[owner].name in ("skull", "jaw"):  # An open mouth shows their insides.
            shape.held("geometry")[0].fields["solid"] = "false"
        segments[owner].add(shape)


def _appearance() -> Node:
    finish = {"diffuseColor": "1 1 1", "ambientIntensity": "0.4", "specularColor": "0.07 0.06 0.06", "shininess": "0.2"}
    return Node("Appearance").add(Node("Material", finish), to="material")


def _shape(surface: Surface, coord: Node, appearance: Node) -> Node:
    """Colours are by point, so that a player skins and draws one mesh."""
    mesh = Node("IndexedTriangleSet", {"index": numbers(surface.triangles, 0)})
    mesh.add(coord, to="coord").add(Node("Color", {"color": numbers(surface.colors, 2)}), to="color")
    return Node("Shape").add(appearance, to="appearance").add(mesh, to="geometry")


def _view(name: str, description: str, place_m: Floats, turn_rad: float, field_rad: float) -> Node:
    site = _part("HAnimSite", f"{name}_view", translation=numbers(place_m, 4), rotation=f"0 1 0 {turn_rad:.5f}")
    fields = {"description": description, "position": "0 0 0", "fieldOfView": str(field_rad)}
    return site.add(Node("Viewpoint", fields, label=f"{DEF_PREFIX}{name}_viewpoint"))
