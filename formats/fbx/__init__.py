"""Autodesk's FBX."""

from formats.fbx.reading import is_fbx, read_fbx
from formats.format import Reader

READER = Reader((".fbx",), is_fbx, read_fbx)
