"""glTF 2, and what is built on it, such as VRM."""

from formats.format import Reader, Writer
from formats.gltf.reading import is_gltf, read_gltf
from formats.gltf.writing import MARK, write_glb

READER = Reader((".gltf", ".glb"), is_gltf, read_gltf)
WRITER = Writer(".glb", lambda motion, out, humanoid, _: write_glb(motion, out, humanoid()), MARK)
