"""Edits of a motion. Each is a value that can be stored, and applying it gives a new motion."""

from humanoid.edits.applying import apply_edits
from humanoid.edits.kinds import Edit, edit_from

__all__ = ["Edit", "apply_edits", "edit_from"]
