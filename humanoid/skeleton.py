"""A figure's joints in the default pose, as parallel arrays."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats, Ints
from humanoid.errors import HanimLiveError
from humanoid.joints import JOINTS, STANDARD_HEIGHT_M

DEFAULT_LOA = 2


@dataclass(slots=True, eq=False)
class Skeleton:
    """Joints in depth-first order, the root first. Treat it as immutable."""

    names: tuple[str, ...]  # H-Anim 2 names, where the joint has one.
    parents: tuple[int, ...]  # -1 for the root.
    centers_m: Floats  # (joints, 3) in the humanoid's space, not the parent's.
    limits_rad: Floats | None = None  # (joints, 2, 3): H-Anim's llimit and ulimit about X, Y, Z; infinite if free.
    stiffness: Floats | None = None  # (joints, 3): H-Anim's stiffness, from 0 (free) to 1 (does not turn).

    def center_m(self, name: str) -> Floats:
        center: Floats = self.centers_m[self.names.index(name)]
        return center

    def place(
        self, translation_m: Floats, local_rotations: Floats, joints: Sequence[int] = ()
    ) -> tuple[Floats, Floats]:
        """Forward kinematics of (..., 3) root travel and (..., joints, 4) rotations: world positions and rotations.

        Given `joints`, it gives those alone, and spares the work on the other branches.
        """
        needed, generations, wanted = _lineage(self.parents, tuple(joints))
        centers_m, turns = self.centers_m[needed], local_rotations.take(needed, axis=-2)
        positions = np.zeros((*turns.shape[:-1], 3)) + centers_m + translation_m[..., None, :]
        for own, above in generations:
            outer, bones_m = turns[..., above, :], centers_m[own] - centers_m[above]
            positions[..., own, :] = positions[..., above, :] + rotations.rotate(outer, bones_m)
            turns[..., own, :] = rotations.multiply(outer, turns[..., own, :])
        return positions[..., wanted, :], turns[..., wanted, :]


@lru_cache(maxsize=256)
def _lineage(parents: tuple[int, ...], joints: tuple[int, ...]) -> tuple[list[int], list[Ints], list[int] | slice]:
    """The joints with all that carry them. Then, as places among those: each generation with its parents, and `joints`.

    A generation is placed at once, which makes one pose quick enough for a live frame.
    """

    def line(joint: int) -> list[int]:
        return [*line(parents[joint]), joint] if joint >= 0 else []

    needed = sorted({above for joint in joints or range(len(parents)) for above in line(joint)})
    generations = defaultdict(list)
    for at, joint in enumerate(needed):
        if parents[joint] >= 0:
            generations[len(line(joint))].append((at, needed.index(parents[joint])))
    return needed, [np.transpose(pairs) for pairs in generations.values()], [*map(needed.index, joints)] or slice(None)


def check_loa(loa: int) -> None:
    if loa not in range(5):
        raise HanimLiveError(f"{loa} is not a level of articulation. Give 0 to 4.")


def standard_skeleton(loa: int = DEFAULT_LOA, height_m: float = STANDARD_HEIGHT_M) -> Skeleton:
    """The standard's joints at a level of articulation from 0 to 4, at our own centres."""
    check_loa(loa)
    names = tuple(name for name, joint in JOINTS.items() if joint.loa <= loa)

    def parent_index(name: str) -> int:
        parent = JOINTS[name].parent
        if parent is None:
            return -1
        return names.index(parent) if parent in names else parent_index(parent)

    centers_m = np.array([JOINTS[name].center_m for name in names]) * (height_m / STANDARD_HEIGHT_M)
    return Skeleton(names, tuple(map(parent_index, names)), centers_m)
