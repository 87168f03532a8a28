"""The steps from a glTF document to an H-Anim figure."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from formats.characters.appearances import Appearances
from formats.characters.default_pose import DefaultPose, default_pose
from formats.characters.face import choose_mixes
from formats.characters.joints import find_joints
from formats.characters.limits import check_counts
from formats.characters.materials import read_paints
from formats.characters.meshes import Piece, read_pieces, target_names
from formats.characters.nodes import add_skin, displacer_node, joint_nodes, part
from formats.characters.rig import Rig
from formats.characters.springs import read_springs
from formats.characters.twist import Following, constraints, find_followers
from formats.gltf.character import Character, Target
from formats.gltf.document import Document
from formats.gltf.vrm import Vrm
from formats.motions.clip import MotionError
from formats.soundness import check_numbers, sound_skeleton
from formats.x3d.figure import Figure
from formats.x3d.figure.face import displacers_of, keep_mix
from formats.x3d.figure.rebuilding import list_parts
from formats.x3d.figure.rigging import rigging_node
from formats.x3d.scene.node import Node, numbers, quoted
from formats.x3d.scene.writer import Names, identifier
from humanoid import rotations
from humanoid.displacers import mapped
from humanoid.errors import listed
from humanoid.expression_names import Mix
from humanoid.face import EXPRESSIONS
from humanoid.followers import Follower
from humanoid.skeleton import Skeleton
from humanoid.vrm import EYES, eye_turns


def figure_of(document: Document, name: str, mapping: Mapping[str, str], face_map: Mapping[str, Mix]) -> Figure:
    """`name` is its file's, without the suffix. The maps are the user's."""
    check_counts(document)
    rig, vrm = Rig(document), Vrm(document)
    if not (pieces := list(read_pieces(rig, read_paints(document)))):
        raise MotionError("It has no mesh, so it is no character. Export it with its mesh and its skin.")
    springs = read_springs(rig)
    needed = {node for piece in pieces for node in np.unique(piece.carriers).tolist()} | springs.nodes()
    needed |= {own for node, (_, fields) in constraints(rig).items() for own in (node, fields["source"])}
    joints = find_joints(rig, needed, vrm.joints(), mapping)
    if not vrm:  # A VRM's nodes stand in a T-pose.
        rig.undo_saved_pose(joints.standard.values())
    pieces = [piece.in_world(rig) for piece in pieces]
    followers = find_followers(rig, joints, pieces)
    pose = default_pose(rig, joints, pieces)
    pieces = [piece.moved(pose.matrices[piece.carriers]) for piece in pieces]
    check_numbers(*(rows for piece in pieces for rows in (piece.points, piece.uvs)))

    nodes, names = joints.in_order(), joints.names(rig)
    rests, place_of = pose.matrices[nodes] @ rig.worlds[nodes], {-1: -1} | {node: at for at, node in enumerate(nodes)}
    parents = [place_of[joints.parents[node]] for node in nodes]
    skeleton = sound_skeleton([names[node] for node in nodes], parents, rests[:, :3, 3].round(6))
    skeleton = _with_gaze_of(vrm, skeleton) if vrm else skeleton
    for node in joints.standard.values():  # What the performer moves does not swing.
        springs.springs.pop(node, None)
    rigging = {
        "modelled": [f"{names[n]} {numbers(q, 6)}" for n, q in pose.modelled.items() if np.abs(q[:3]).max() > 1e-6],
        "followers": [_follower(each, pose, names).text() for each in followers],
        **springs.rows(rig, pose, names),
    }

    humanoid = part("HAnimHumanoid", identifier(name), version="2.0", info=_info(document, vrm, pieces))
    made = dict(zip(nodes, joint_nodes(skeleton), strict=True))
    humanoid.add(rigging_node(rigging), to="metadata").add(made[nodes[0]], to="skeleton")
    appearances = Appearances(document, [piece.paint for piece in pieces])
    add_skin(humanoid, made, pieces, appearances)
    displacers = _add_face(made[joints.standard.get("skullbase", nodes[0])], document, vrm, pieces, face_map)
    list_parts(humanoid)

    face = displacers_of(humanoid)
    notes = [*joints.notes, *appearances.notes]
    if face.unmatched:
        cure = f"Map them in {name}.face.json."
        notes.append(f"These morph targets match no expression: {listed(face.unmatched, 4)}. {cure}")
    if painted := vrm.painted_expressions():
        notes.append(f"These expressions change a material, which is not shown: {listed(painted)}.")
    if pose.unit_m != 1:
        notes.append(f"It was scaled by {pose.unit_m:.4g} to a person's size.")
    mixes = {target: face.mixes.get(own, {}) for target, own in displacers.items()}
    modelled = np.array([pose.modelled[node] for node in nodes])
    character = Character(document, tuple(nodes), rests, pose.unit_m, modelled, mixes, joints.mapping)
    return Figure(skeleton, (), appearances.files, tuple(notes), humanoid, bool(document.all("animations")), character)


def _follower(following: Following, pose: DefaultPose, names: Mapping[int, str]) -> Follower:
    node, leader, share, axis = following
    x, y, z = rotations.unit(pose.matrices[node, :3, :3] @ axis).tolist()
    return Follower(names[node], names[leader], share, (x, y, z))


def _with_gaze_of(vrm: Vrm, skeleton: Skeleton) -> Skeleton:
    """A drawn eye is flat, and its bone may turn only a little. Stiffness makes our widest glance that far."""
    glance = np.isin(EXPRESSIONS, ("eyeLookDownLeft", "eyeLookOutLeft")).astype(float)
    widest_rad = np.abs(rotations.as_vector(eye_turns(glance)[0]))[:2]
    own = np.append(1 - np.nan_to_num(np.array(vrm.gaze_rad()) / widest_rad).clip(0, 1), 0).round(4)
    return replace(skeleton, stiffness=np.outer(np.isin(skeleton.names, EYES), own))


def _add_face(
    skull: Node, document: Document, vrm: Vrm, pieces: Sequence[Piece], face_map: Mapping[str, Mix]
) -> dict[Target, str]:
    """Gives each morph target's displacer. Targets of several meshes share one if they are named and driven alike."""
    targets = dict.fromkeys(target for piece in pieces for target in piece.morphs)
    by_mesh = {mesh: target_names(document.json["meshes"][mesh]) for mesh in {mesh for mesh, _ in targets}}
    names = {(mesh, number): by_mesh[mesh][number][:200] for mesh, number in targets}
    mixes = choose_mixes(names, vrm.expressions())
    chosen = mapped([spelling for name in names.values() for spelling in (name, identifier(name))], face_map)
    groups: dict[tuple[str, str], list[Target]] = {}
    for target, name in names.items():
        if (own := chosen.get(name, chosen.get(identifier(name)))) is not None:
            mixes[target] = own
        groups.setdefault((name, str(mixes.get(target))), []).append(target)
    displacers, taken = dict[Target, str](), Names()
    for (name, _), members in groups.items():
        node = displacer_node(taken.unique(identifier(name)), members, pieces)
        if members[0] in mixes:
            keep_mix(node, mixes[members[0]])
        skull.add(node, to="displacers")
        displacers |= dict.fromkeys(members, node.name)
    return displacers


def _info(document: Document, vrm: Vrm, pieces: Sequence[Piece]) -> str:
    asset = document.json.get("asset", {})
    extras = asset["extras"] if isinstance(asset.get("extras"), dict) else {}  # Where Sketchfab puts a licence.
    facts = {"copyright": asset.get("copyright"), "authorName": extras.get("author")}
    facts |= {"usageRestrictions": extras.get("license"), **vrm.info()}
    facts["height"] = f"{max(piece.points[:, 1].max() for piece in pieces):.3f}"
    texts = (f"{key}={value}" for key, value in facts.items() if value)
    return quoted("".join(letter if letter.isprintable() else " " for letter in text[:2000]) for text in texts)
