"""Lay out a figure's joints, mesh, materials and animation in a glTF document."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from formats.atomic import write_bytes
from formats.gltf.container import INDICES, VERTICES, Container
from formats.gltf.materials import Materials, linear, texture_places
from formats.gltf.pieces import Piece, pieces_of
from formats.x3d.figure.face import displacers_of
from formats.x3d.scene.node import Node
from humanoid import rotations
from humanoid.displacers import displacer_weights
from humanoid.face_joints import with_face_joints
from humanoid.motion import Motion

MARK = re.compile(rb'"generator":"hanim-live"')


def write_glb(motion: Motion, path: Path, humanoid: Node) -> None:
    """`humanoid` has the motion's skeleton, and its textures inside it. Joints are nodes 0 onwards, in order."""
    gltf, skeleton = Container(), motion.skeleton
    for joint, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents, strict=True)):
        bone_m = skeleton.centers_m[joint] - (skeleton.centers_m[parent] if parent >= 0 else 0)
        children = [child for child, its_parent in enumerate(skeleton.parents) if its_parent == joint]
        gltf.add("nodes", name=name, translation=bone_m.tolist(), **({"children": children} if children else {}))
    curves = [(0, "translation", skeleton.centers_m[0] + motion.translations_m)]
    for joint, turns in enumerate(with_face_joints(motion).rotations.swapaxes(0, 1)):
        if turns[:, :3].any():
            same = rotations.continuous(turns)  # Some readers blend the four numbers.
            curves.append((joint, "rotation", same / np.linalg.norm(same, axis=1, keepdims=True)))

    roots = [0]
    if pieces := list(pieces_of(humanoid, skeleton.names)):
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
            curves.append((roots[-1], "weights", weights.ravel()))
    gltf.add("scenes", nodes=roots)

    times = gltf.accessor(motion.times_s - motion.times_s[0])
    samplers = [{"input": times, "output": gltf.accessor(values)} for _, _, values in curves]
    channels = [{"sampler": n, "target": {"node": node, "path": field}} for n, (node, field, _) in enumerate(curves)]
    gltf.add("animations", name="take", samplers=samplers, channels=channels)
    write_bytes(path, gltf.to_bytes())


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
