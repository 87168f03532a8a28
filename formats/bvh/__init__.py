"""Biovision BVH."""

from formats.bvh.reading import is_bvh, read_bvh
from formats.bvh.writing import MARK, export_bvh
from formats.format import Reader, Writer

READER = Reader((".bvh",), is_bvh, lambda path, _: read_bvh(path.read_text("utf-8-sig", "replace")))
WRITER = Writer(".bvh", export_bvh, MARK, ("--units", "--t-pose", "--names"))
