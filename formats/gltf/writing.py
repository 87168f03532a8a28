"""Lay out a figure's joints, mesh, materials and animation in a glTF document."""

from pathlib import Path
from typing import Any

import numpy as np

from formats.atomic import write_bytes
from formats.format import ExportOptions, Subject
from formats.gltf.container import INDICES, VERTICES, Container
from formats.gltf.materials import Materials, linear, texture_places
from formats.gltf.own_rig import animated_character
from formats.gltf.pieces import Piece, pieces_of
from formats.x3d.figure.face import displacers_of
from formats.x3d.scene.node import Node
from humanoid import rotations
from humanoid.arrays import Ints
from humanoid.displacers import displacer_weights
from humanoid.face_joints import with_face_joints
from humanoid.motion import Motion
from humanoid.other_rigs import MIXAMO_NAMES, in_t_pose, t_pose_turns, with_mixamo_names
from humanoid.skeleton import Skeleton


def export_glb(motion: Motion, path: Path, subject: Subject, options: ExportOptions) -> None:
    """A character keeps its own rig, unless another rest pose or other names are asked for."""
    if subject.character and not options.t_pose and options.names == "hanim":
        write_bytes(path, animated_character(motion, subject.character, subject.take_name))
    else:
        write_glb(motion, path, subject.humanoid(), subject.take_name, t_pose=options.t_pose, names=options.names)


def write_glb(
    motion: Motion, path: Path, humanoid: Node, take_name: str = "take", *, t_pose: bool = False, names: str = "hanim"
) -> None:
    """`humanoid` has the motion's skeleton, and its textures inside it. Joints are nodes 0 onwards, in order."""
    motion, pieces = with_face_joints(motion), list(pieces_of(humanoid, motion.skeleton.names))
    if t_pose:
        motion, pieces = in_t_pose(motion), [_raised(piece, motion.skeleton) for piece in pieces]
    if names == "mixamo":
        owners = _mixamo_owners(motion.skeleton)
        motion, pieces = with_mixamo_names(motion), [_handed_over(piece, owners) for piece in pieces]
    gltf, skeleton = Container(), motion.skeleton
    gltf.skeleton(skeleton, skeleton.names)
    curves = [(0, "translation", skeleton.centers_m[0] + motion.translations_m)]
    turning = enumerate(motion.rotations.swapaxes(0, 1))
    curves += [(joint, "rotation", turns) for joint, turns in turning if turns[:, :3].any()]

    roots = [0]
    if pieces:
        targets = list(dict.fromkeys(name for piece in pieces for name in piece.moves))
        materials = Materials(gltf)
        primitives = [_primitive(gltf, piece, targets, materials) for piece in pieces]
        mesh = gltf.add("meshes", name=humanoid.name, primitives=primitives, extras={"targetNames": targets})
        unbind = np.tile(np.eye(4), (len(skeleton.names), 1, 1))
        unbind[:, 3, :3] = -skeleton.centers_m  # glTF stores columns.
        skin = gltf.add("skins", joints=list(range(len(unbind))), skeleton=0, inverseBindMatrices=gltf.accessor(unbind))
        roots.append(gltf.add("nodes", name=humanoid.name, mesh=mesh, skin=skin))
        if targets and motion.expressions is not None:
            mixes = displacers_of(humanoid).mixes
            weights = np.column_stack([displacer_weights(mixes.get(name, {}), motion.expressions) for name in targets])
            curves.append((roots[-1], "weights", weights))
    gltf.add("scenes", nodes=roots)
    gltf.animation(take_name, motion.times_s, curves)
    write_bytes(path, gltf.to_bytes())


def _raised(piece: Piece, skeleton: Skeleton) -> Piece:
    """The shape in a T-pose that skinning turns back into the given one, as the arms are mostly down."""
    raised_m, turns = skeleton.place(np.zeros(3), t_pose_turns(skeleton))
    lowering = rotations.rotate(turns[:, None], np.eye(3))
    shifts_m = skeleton.centers_m - np.matvec(lowering, raised_m)
    raising = np.linalg.inv(np.einsum("pj,pjab->pab", piece.weights, lowering[piece.joints]))
    points_m = np.matvec(raising, piece.triangles.points - np.vecmat(piece.weights, shifts_m[piece.joints]))
    moves = {name: np.matvec(raising, moves_m) for name, moves_m in piece.moves.items()}
    return piece._replace(triangles=piece.triangles._replace(points=points_m), moves=moves)


def _mixamo_owners(skeleton: Skeleton) -> Ints:
    """For each joint, the nearest at or above it that Mixamo has, as a place among those."""
    owners: list[int] = []
    for name, parent in zip(skeleton.names, skeleton.parents, strict=True):
        owners.append(max(owners, default=-1) + 1 if name in MIXAMO_NAMES or parent < 0 else owners[parent])
    return np.array(owners)


def _handed_over(piece: Piece, owners: Ints) -> Piece:
    """glTF lets a point list each joint once."""
    joints = owners[piece.joints]
    firsts = (joints[:, :, None] == joints[:, None, :]).argmax(axis=2)
    weights = np.vecmat(piece.weights, np.eye(joints.shape[1])[firsts])
    return piece._replace(joints=joints * (weights > 0), weights=weights)


def _primitive(gltf: Container, piece: Piece, targets: list[str], materials: Materials) -> dict[str, Any]:
    points_m, corners, colors, uvs = piece.triangles
    # A point becomes several vertices where its corners differ in colour or texture.
    looks = [corners.reshape(-1, 1), *(extra.reshape(corners.size, -1) for extra in (colors, uvs) if extra is not None)]
    _, firsts, indices = np.unique(np.hstack(looks), axis=0, return_index=True, return_inverse=True)
    points = corners.ravel()[firsts]
    a, b, c = points_m[corners].swapaxes(0, 1)
    normals = np.tile([0.0, 1e-15, 0.0], (len(points_m), 1))
    np.add.at(normals, corners, np.cross(b - a, c - a)[:, None])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    columns = {"POSITION": points_m[points], "NORMAL": normals[points], "WEIGHTS_0": piece.weights[points]}
    material = materials.of(piece.shape, has_colors=colors is not None, has_uvs=uvs is not None)
    if colors is not None:
        columns["COLOR_0"] = linear(colors.reshape(-1, 3)[firsts])
    if uvs is not None and "baseColorTexture" in material["pbrMetallicRoughness"]:
        columns["TEXCOORD_0"] = texture_places(piece.shape, uvs.reshape(-1, 2)[firsts])
    attributes = {name: gltf.accessor(rows, target=VERTICES) for name, rows in columns.items()}
    attributes["JOINTS_0"] = gltf.accessor(piece.joints[points], "uint16", VERTICES)
    still = np.zeros_like(points_m)
    moves = [{"POSITION": gltf.sparse_accessor(piece.moves.get(name, still)[points])} for name in targets]
    return {
        "attributes": attributes,
        "indices": gltf.accessor(indices.ravel(), "uint32", INDICES),
        "material": gltf.add("materials", **material),
        **({"targets": moves} if moves else {}),
    }
