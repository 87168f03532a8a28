"""One instant of a figure."""

from dataclasses import dataclass

import numpy as np

from humanoid.arrays import Floats
from humanoid.contacts import MIRRORED, NO_CONTACTS
from humanoid.face import OPPOSITES
from humanoid.joints import opposite
from humanoid.skeleton import Skeleton


@dataclass(slots=True, eq=False)
class Pose:
    """Treat it as immutable: viewers and the recorder share one."""

    time_s: float
    skeleton: Skeleton
    translation_m: Floats  # (3,): how far the root is from its centre in the default pose.
    rotations: Floats  # (joints, 4): x, y, z, w quaternions, each relative to the parent joint.
    contacts: tuple[bool, ...] = NO_CONTACTS  # For each of `CONTACTS`, whether it is held: a foot that is planted.
    measured: bool = True  # False when nobody was seen and the pose was filled in.
    expressions: Floats | None = None  # (52,) weights in the order of `humanoid.face.EXPRESSIONS`; None without a face.

    def joint_positions_m(self) -> Floats:
        """World positions, (joints, 3)."""
        return self.skeleton.place(self.translation_m, self.rotations)[0]

    def mirrored(self) -> "Pose":
        """The pose that a mirror in the X = 0 plane shows. Every paired joint needs its opposite."""
        names = self.skeleton.names
        index_of = {name: index for index, name in enumerate(names)}
        swapped = self.rotations[[index_of[opposite(name)] for name in names]] * np.array([1.0, -1.0, -1.0, 1.0])
        travel_m = self.translation_m * np.array([-1.0, 1.0, 1.0])
        expressions = None if self.expressions is None else self.expressions[OPPOSITES]
        contacts = tuple(self.contacts[other] for other in MIRRORED)
        return Pose(self.time_s, self.skeleton, travel_m, swapped, contacts, self.measured, expressions)
