"""Writes VRMC_vrm_animation 1.0: VRM's bones from a T-pose, expressions as nodes' X, and the gaze as a node's turn."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from formats.atomic import write_bytes
from formats.format import ExportOptions, Subject
from formats.gltf.character import Character
from formats.gltf.container import Container, Curve
from formats.gltf.document import Json
from formats.gltf.vrm import BONES, PRESETS, Vrm
from humanoid import rotations, vrm
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.face import EXPRESSIONS
from humanoid.joints import ARMS, LEGS, SPINE
from humanoid.motion import Motion
from humanoid.other_rigs import t_pose_turns

_EXTENSION = "VRMC_vrm_animation"
_NEEDED = "humanoid_root", "vl5", "skullbase", *(joint for limb in ARMS + LEGS for joint in limb)


def export_vrma(motion: Motion, path: Path, subject: Subject, _: ExportOptions) -> None:
    character = subject.character if subject.character and Vrm(subject.character.document) else None
    motion = vrm.on_bones(_with_spine(motion), character.modelled if character else t_pose_turns(motion.skeleton))
    gltf, skeleton = Container(), motion.skeleton
    if lacking := [joint for joint in _NEEDED if joint not in skeleton.names]:
        raise HanimLiveError(
            f"{path} needs the joint {lacking[0]}, which the figure lacks. Leave out --avatar and --loa."
        )
    gltf.skeleton(skeleton, [BONES[joint] for joint in skeleton.names])
    curves = [(0, "translation", skeleton.centers_m[0] + motion.translations_m)]
    curves += [(joint, "rotation", turns) for joint, turns in enumerate(motion.rotations.swapaxes(0, 1))]
    bones = {BONES[joint]: {"node": node} for node, joint in enumerate(skeleton.names)}
    told: Json = {"specVersion": "1.0", "humanoid": {"humanBones": bones}}
    if motion.expressions is not None:
        told |= _face(gltf, curves, motion.expressions, character)
    gltf.add("scenes", nodes=[0, *(node for node, _, _ in curves if node >= len(bones))])
    gltf.animation(subject.take_name, motion.times_s, curves)
    write_bytes(path, gltf.to_bytes(extensionsUsed=[_EXTENSION], extensions={_EXTENSION: told}))


def _with_spine(motion: Motion) -> Motion:
    """VRM needs a spine bone, which is the lowest vertebra, whichever that is."""
    names = motion.skeleton.names
    lowest = next((name for name in SPINE if name in names and name.startswith(("vl", "vt"))), None)
    renamed = tuple("vl5" if name == lowest else name for name in names)
    return replace(motion, skeleton=replace(motion.skeleton, names=renamed))


def _face(gltf: Container, curves: list[Curve], expressions: Floats, character: Character | None) -> Json:
    """A character that has ARKit's expressions gets those. With the presets too, its face would move twice over."""
    columns = dict(zip(map(str.lower, EXPRESSIONS), expressions.T, strict=True))
    own = Vrm(character.document).expressions() if character else {}
    kind, weights = "custom", {name: columns[name.lower()] for name in own if name.lower() in columns}
    if "jawopen" not in map(str.lower, weights):
        presets = {
            PRESETS.get(name.lower(), name.lower()): own for name, own in vrm.preset_shapes(expressions.T).items()
        }
        kind, weights = "preset", {name: np.array(own) for name, own in presets.items() if not name.startswith("look")}
    nodes = {name: gltf.add("nodes", name=name) for name in weights}
    curves += [(nodes[name], "translation", np.outer(own.clip(0, 1), (1, 0, 0))) for name, own in weights.items()]
    gaze, (left, right) = gltf.add("nodes", name="lookAt"), vrm.eye_turns(expressions).swapaxes(0, 1)
    curves.append((gaze, "rotation", rotations.slerp(left, right, np.full(len(left), 0.5))))
    return {"expressions": {kind: {name: {"node": node} for name, node in nodes.items()}}, "lookAt": {"node": gaze}}
