"""A figure's joints in the default pose, as parallel arrays."""

from dataclasses import dataclass

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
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

    def place(self, translation_m: Floats, local_rotations: Floats) -> tuple[Floats, Floats]:
        """Forward kinematics of (..., 3) root travel and (..., joints, 4) rotations: world positions and rotations."""
        positions, turns = np.empty((*local_rotations.shape[:-1], 3)), local_rotations.copy()
        for joint, parent in enumerate(self.parents):
            if parent < 0:
                positions[..., joint, :] = self.centers_m[joint] + translation_m
                continue
            bone = self.centers_m[joint] - self.centers_m[parent]
            positions[..., joint, :] = positions[..., parent, :] + rotations.rotate(turns[..., parent, :], bone)
            turns[..., joint, :] = rotations.multiply(turns[..., parent, :], local_rotations[..., joint, :])
        return positions, turns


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
