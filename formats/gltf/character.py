"""A character's own file, and how its H-Anim figure stands to it."""

from dataclasses import dataclass

from formats.gltf.document import Document
from humanoid.arrays import Floats
from humanoid.expression_names import Mix

Target = tuple[int, int]  # A mesh, and one of its morph targets.


@dataclass(frozen=True, eq=False)
class Character:
    document: Document
    nodes: tuple[int, ...]  # The file's node for each joint of the figure's skeleton.
    rests: Floats  # (joints, 4, 4): from those nodes' spaces to the humanoid's, in the default pose.
    unit_m: float
    modelled: Floats  # (joints, 4): the rotations that put the figure back in the pose in which it was modelled.
    mixes: dict[Target, Mix]
    mapping: dict[str, str]  # Each of the file's joints, with its H-Anim name or "".
