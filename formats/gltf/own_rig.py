"""Puts a figure's motion back on the nodes of the character that the figure was made from."""

from collections.abc import Iterator

import numpy as np

from formats.gltf.character import Character
from formats.gltf.container import Container, Curve
from formats.gltf.document import Json, placement, reporting_damage
from formats.gltf.repacking import repacked
from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.displacers import displacer_weights
from humanoid.face_joints import with_face_joints
from humanoid.motion import Motion

_STILL = 1e-5  # A curve that stays this near to its node's own value is left out, in metres or parts of a quaternion.


def animated_character(motion: Motion, character: Character, take_name: str) -> bytes:
    """A GLB. `motion` is on the figure's skeleton, and takes the place of the file's own animations."""
    gltf = Container()
    with reporting_damage():
        rest = repacked(character.document, gltf)
        nodes = rest["nodes"]
        curves = [*_joint_curves(with_face_joints(motion), character, nodes), *_face_curves(motion, character, rest)]
        for node in (nodes[index] for index, _, _ in curves):
            if "matrix" in node:  # Which an animated node may not have.
                node.update(
                    zip(("translation", "rotation", "scale"), map(np.ndarray.tolist, placement(node)), strict=True)
                )
                del node["matrix"]
        gltf.animation(take_name, motion.times_s, curves)
        return gltf.to_bytes(**rest)


def _joint_curves(motion: Motion, character: Character, nodes: list[Json]) -> Iterator[Curve]:
    """Each joint's node goes where the joint takes it in the world, whatever it hangs from in the file."""
    from scipy.spatial.transform import Rotation  # Slow to import.

    skeleton, joint_of = motion.skeleton, {node: joint for joint, node in enumerate(character.nodes)}
    places_m, turns = skeleton.place(motion.translations_m, motion.rotations.astype(float))
    children = {child for node in nodes for child in node.get("children", ())}
    waiting = [(top, np.eye(3), np.zeros(3)) for top in range(len(nodes)) if top not in children]
    while waiting:
        index, outer, origin = waiting.pop()
        shift, turn, scale = placement(nodes[index])
        if (joint := joint_of.get(index)) is not None and scale.all() and np.linalg.det(outer).all():
            inward, rest = np.linalg.inv(outer), character.rests[joint, :3, :3] / character.unit_m
            shifts = np.matvec(inward, places_m[:, joint] / character.unit_m - origin)
            local = inward @ Rotation.from_quat(turns[:, joint]).as_matrix() @ rest / scale
            own = Rotation.from_matrix(local * np.sign(np.linalg.det(local))[:, None, None]).as_quat()
            if not joint or np.abs(np.matvec(outer, shifts - shift)).max() * character.unit_m > _STILL:
                yield index, "translation", (shift := shifts)
            if np.abs(rotations.multiply(rotations.inverse(turn), own)[:, :3]).max() > _STILL:
                yield index, "rotation", (turn := own)
        placed = outer @ (Rotation.from_quat(turn).as_matrix() * scale), origin + np.matvec(outer, shift)
        waiting += [(child, *placed) for child in dict.fromkeys(nodes[index].get("children", ()))]


def _face_curves(motion: Motion, character: Character, document: Json) -> Iterator[Curve]:
    for index, node in enumerate(document["nodes"] if motion.expressions is not None else ()):
        mixes = {number: mix for (mesh, number), mix in character.mixes.items() if mix and mesh == node.get("mesh")}
        if mixes and motion.expressions is not None:
            mesh = document["meshes"][node["mesh"]]
            weights: Floats = np.zeros((len(motion), max(len(own.get("targets", ())) for own in mesh["primitives"])))
            for number, setting in enumerate((node.get("weights") or mesh.get("weights") or [])[: weights.shape[1]]):
                weights[:, number] = setting
            for number, mix in mixes.items():
                weights[:, number] += displacer_weights(mix, motion.expressions)
            yield index, "weights", weights
