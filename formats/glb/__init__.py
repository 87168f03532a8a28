"""Writes a figure and its motion as binary glTF 2.0, with skin, animation and expressions."""

import re

from formats.glb.writing import write_glb

__all__ = ["MARK", "write_glb"]

MARK = re.compile(rb'"generator":"hanim-live"')
