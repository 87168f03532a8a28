"""Which reader a motion file needs."""

from collections.abc import Callable
from pathlib import Path

from formats.acclaim.reading import is_amc, is_asf, read_amc, refuse_asf
from formats.bvh.reading import is_bvh, read_bvh
from formats.fbx.reading import is_fbx, read_fbx
from formats.gltf.reading import is_gltf, read_gltf
from formats.motions.clip import MAX_BYTES, Clip, MotionError
from formats.x3d.reading import is_animated_scene, read_x3d

Reader = Callable[[Path, str | None], Clip]  # Takes the file and the name of the animation that is wanted.

_HEAD_BYTES = 1 << 14


def reader_for(path: Path) -> Reader | None:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    text = head.decode("utf-8-sig", "replace").replace("\r", "\n")
    if is_fbx(head):
        return read_fbx
    if is_gltf(head):
        return read_gltf
    if is_animated_scene(head, path):
        return read_x3d
    if is_bvh(text):
        return lambda path, _: read_bvh(path.read_text("utf-8-sig", "replace"))
    return refuse_asf if is_asf(text) else read_amc if is_amc(text) else None


def read_clip(path: Path, animation: str | None = None) -> Clip:
    if not path.is_file():
        raise MotionError("There is no such file. Name a BVH, AMC, X3D, glTF or FBX file.")
    if path.stat().st_size > MAX_BYTES:
        raise MotionError(f"It is larger than {MAX_BYTES >> 20} MB. Export it in parts, or without its meshes.")
    if not path.stat().st_size:
        raise MotionError("It is empty. Copy or export it again.")
    if (read := reader_for(path)) is None:
        raise MotionError("It holds no motion that can be read. Use BVH, AMC, glTF, FBX or an animated X3D figure.")
    return read(path, animation)
