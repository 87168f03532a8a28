"""Autodesk's FBX."""

from formats.fbx.blender import needed_blender
from formats.fbx.reading import is_fbx, read_fbx
from formats.fbx.writing import MARK, export_fbx
from formats.format import Reader, Writer

READER = Reader((".fbx",), is_fbx, read_fbx)
WRITER = Writer(".fbx", export_fbx, MARK, ("--t-pose", "--names"), needed_blender)
