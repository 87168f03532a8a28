"""The one table of the formats of motion files."""

from importlib import import_module

from formats.format import Reader, Writer

# Packages of `formats`. The first to recognise a file reads it: an X3D may quote the BVH that it was made from.
_FORMATS = [import_module(f"formats.{name}") for name in ("fbx", "gltf", "x3d", "bvh", "acclaim", "csv", "vrma")]

READERS: list[Reader] = [each.READER for each in _FORMATS if hasattr(each, "READER")]
WRITERS: list[Writer] = sorted(each.WRITER for each in _FORMATS if hasattr(each, "WRITER"))
