"""Runs inside Blender. Turns a character's FBX into a GLB, or an animated GLB into an FBX."""

import importlib
import os
import sys
from pathlib import Path
from typing import Any

bpy: Any = importlib.import_module("bpy")


def to_glb(source: str, out: str) -> None:
    _confine_pictures(Path(source).parent / "pictures")
    _call(bpy.ops.import_scene.fbx, filepath=source, use_image_search=False, use_anim=False)
    for material in bpy.data.materials:
        for node in material.node_tree.nodes if material.node_tree else ():
            if node.type == "BSDF_PRINCIPLED":  # Blender takes FBX's reflection for metal, which it seldom is.
                node.inputs["Metallic"].default_value = 0
                if node.inputs["Alpha"].is_linked:
                    material.blend_method = "BLEND"
    _call(
        bpy.ops.export_scene.gltf, filepath=out, export_format="GLB", export_animations=False, export_morph_normal=False
    )


def to_fbx(source: str, out: str, take_name: str, rate_hz: str, frames: str) -> None:
    scene = bpy.context.scene
    scene.name = take_name  # The animation is named after it.
    scene.render.fps = round(float(rate_hz)) or 1
    scene.render.fps_base = scene.render.fps / float(rate_hz)
    rate, scene.render.fps_base = scene.render.fps_base, 1  # Some importers pass over the base.
    importing = {"bone_heuristic": "BLENDER", "guess_original_bind_pose": False, "disable_bone_shape": True}
    _call(bpy.ops.import_scene.gltf, filepath=source, **importing)
    scene.render.fps_base = rate
    scene.frame_start, scene.frame_end = 0, int(frames) - 1
    for number, image in enumerate(bpy.data.images):  # Only a picture that has a file's name is embedded.
        if image.packed_file:
            data = image.packed_file.data
            image.filepath_raw = str(Path(out).with_name(f"texture-{number}.{'png' if data[1:4] == b'PNG' else 'jpg'}"))
            Path(image.filepath_raw).write_bytes(data)
    for material in bpy.data.materials:
        _make_principled(material)
    baking = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False, "bake_anim_simplify_factor": 0}
    whole = {"add_leaf_bones": False, "use_mesh_modifiers": False, "path_mode": "COPY", "embed_textures": True}
    _call(bpy.ops.export_scene.fbx, filepath=out, apply_scale_options="FBX_SCALE_ALL", **baking, **whole)


def _make_principled(material: Any) -> None:
    """Blender exports only that kind of shader, and imports an unlit or a toon material as another."""
    tree = material.node_tree
    kinds = {node.type: node for node in reversed(tree.nodes)} if tree else {}
    if "EMISSION" in kinds and "BSDF_PRINCIPLED" not in kinds:
        shader = tree.nodes.new("ShaderNodeBsdfPrincipled")
        shader.inputs["Base Color"].default_value = kinds["EMISSION"].inputs["Color"].default_value
        tree.links.new(shader.outputs[0], kinds["OUTPUT_MATERIAL"].inputs["Surface"])
        if "TEX_IMAGE" in kinds:
            tree.links.new(kinds["TEX_IMAGE"].outputs["Color"], shader.inputs["Base Color"])


def _confine_pictures(folder: Path) -> None:
    """An FBX may name a picture anywhere on the disk. Blender gets only the one of that name in `folder`."""
    pictures: Any = importlib.import_module("bpy_extras.image_utils")
    load = pictures.load_image

    def confined(path: str, *_: object, **__: object) -> object:
        name = os.path.basename(path.replace("\\", "/").replace(":", "/")).lower()
        return load(str(folder / (name.strip(".") or "none")), place_holder=True)

    pictures.load_image = confined


def _call(operator: Any, **options: object) -> None:
    """Without the options that this Blender lacks."""
    operator(**{name: value for name, value in options.items() if name in operator.get_rna_type().properties})


if __name__ == "__main__":
    vars(importlib.import_module("numpy")).setdefault(
        "bool", bool
    )  # Debian's Blender needs it, and its NumPy lacks it.
    bpy.ops.wm.read_factory_settings(use_empty=True)
    job, *arguments = sys.argv[sys.argv.index("--") + 1 :]
    (to_glb if job == "to_glb" else to_fbx)(*arguments)
