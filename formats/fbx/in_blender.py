"""Runs inside Blender. Writes an FBX's bones as report.json, and their world matrices, at rest and then a frame."""

import importlib
import json
import sys
from array import array
from pathlib import Path
from typing import Any


def main(source: str, folder: str, wanted: str, most_frames: str, most_joint_frames: str) -> None:
    bpy: Any = importlib.import_module("bpy")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=source, use_image_search=False)
    scene = bpy.context.scene
    rigs = [thing for thing in scene.objects if thing.type == "ARMATURE" and thing.animation_data]
    rig = max(rigs, key=lambda rig: len(rig.data.bones), default=None)
    actions = [action for action in bpy.data.actions if rig and action.name.startswith(f"{rig.name}|")]
    if rig and not actions and rig.animation_data.action:
        actions = [rig.animation_data.action]
    report: dict[str, object] = {"animations": []}
    if rig and actions:
        names = [action.name.removeprefix(f"{rig.name}|") for action in actions]
        spans = [action.frame_range[1] - action.frame_range[0] for action in actions]
        place = max(
            range(len(names)), key=lambda at: (names[at] == wanted, names[at].lower() == wanted.lower(), spans[at])
        )
        rig.animation_data.action = actions[place]
        if slots := getattr(actions[place], "slots", None):  # From Blender 4.4 on, an action plays through a slot.
            rig.animation_data.action_slot = slots[0]
        first, last = map(round, actions[place].frame_range)
        bones = sorted(rig.pose.bones, key=lambda bone: len(bone.parent_recursive))
        frames = last - first + 1
        if frames <= int(most_frames) and frames * len(bones) <= int(most_joint_frames):
            for mesh in [thing for thing in scene.objects if thing.type == "MESH"]:  # Skinning would slow each frame.
                bpy.data.objects.remove(mesh)
            _write_matrices(scene, rig, bones, range(first, last + 1), Path(folder, "matrices"))
        report = {
            "animations": names,
            "chosen": place,
            "other_rigs": [other.name for other in rigs if other != rig],
            "names": [bone.name for bone in bones],
            "parents": [bones.index(bone.parent) if bone.parent else -1 for bone in bones],
            "frames": frames,
            "rate_hz": scene.render.fps / scene.render.fps_base,
        }
    Path(folder, "report.json").write_text(json.dumps(report), "utf-8")


def _write_matrices(scene: Any, rig: Any, bones: list[Any], frames: range, path: Path) -> None:
    with path.open("wb") as file:
        for frame in None, *frames:
            if frame is not None:
                scene.frame_set(frame)
            matrices = (rig.matrix_world @ (bone.bone.matrix_local if frame is None else bone.matrix) for bone in bones)
            array("f", (value for matrix in matrices for row in matrix for value in row)).tofile(file)


if __name__ == "__main__":
    main(*sys.argv[sys.argv.index("--") + 1 :])
