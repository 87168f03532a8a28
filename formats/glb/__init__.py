"""Writes a figure and its motion as binary glTF 2.0, with skin, animation and expressions."""

from formats.glb.writing import write_glb

__all__ = ["write_glb"]
