"""Reads a character's FBX, by having Blender turn it into glTF."""

import re
import tempfile
from pathlib import Path

from formats.fbx.blender import run_in_blender
from formats.fbx.reading import UNREADABLE, refuse_text
from formats.motions.clip import MAX_BYTES, MotionError
from formats.x3d.scene.graph import Load, local_paths

_MAX_PICTURES = 500
# A picture's address is stored after its field's name, the letter S and its length.
_ADDRESS = re.compile(rb"RelativeFilenameS(..)\0\0", re.DOTALL)


def fbx_as_glb(data: bytes, stem: str, load: Load) -> bytes:
    """`load` gives the pictures beside STEM.fbx. Blender sees copies of those, and no other file."""
    refuse_text(data)
    addresses = {data[own.end() : own.end() + int.from_bytes(own[1], "little")] for own in _ADDRESS.finditer(data)}
    with tempfile.TemporaryDirectory() as folder:
        source, out, pictures, size = Path(folder, "in.fbx"), Path(folder, "out.glb"), Path(folder, "pictures"), 0
        source.write_bytes(data)
        pictures.mkdir()
        for address in sorted(addresses)[:_MAX_PICTURES]:
            if paths := list(local_paths([address.decode(errors="replace")])):
                name = paths[-1].rpartition("/")[2]
                found = filter(None, map(load, (*paths, f"{stem}.fbm/{name}", f"textures/{name}")))
                if (picture := next(found, None)) and (size := size + len(picture)) <= MAX_BYTES:
                    (pictures / name.lower()).write_bytes(picture)
        run_in_blender("converting_in_blender.py", "to_glb", source, out)
        if not out.is_file():
            raise MotionError(UNREADABLE)
        return out.read_bytes()
