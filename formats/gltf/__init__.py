"""glTF 2, and what is built on it, such as VRM."""

from formats.format import Reader, Writer
from formats.gltf.container import MARK
from formats.gltf.document import is_gltf
from formats.gltf.reading import read_gltf
from formats.gltf.writing import export_glb

READER = Reader((".gltf", ".glb"), is_gltf, read_gltf)
WRITER = Writer(".glb", export_glb, MARK, ("--t-pose", "--names"))
