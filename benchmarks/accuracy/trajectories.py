"""Where named joints were over time. It shares no code with the product, so that it can judge the product."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

Floats = NDArray[np.float64]

# What each scored joint is called by H-Anim, by CMU's BVH files, by OpenSim's bodies and by MediaPipe.
_NAMES = {
    "hip": ("{s}_hip", "{Side}UpLeg", "femur_{s}"),
    "knee": ("{s}_knee", "{Side}Leg", "tibia_{s}"),
    "ankle": ("{s}_talocrural", "{Side}Foot", "talus_{s}", "{s}_ankle"),
    "ball": ("{s}_metatarsophalangeal_2", "{Side}ToeBase", "toes_{s}", "{s}_toe"),
    "shoulder": ("{s}_shoulder", "{Side}Arm", "humerus_{s}"),
    "elbow": ("{s}_elbow", "{Side}ForeArm", "ulna_{s}"),
    "wrist": ("{s}_radiocarpal", "{Side}Hand", "hand_{s}", "{s}_wrist"),
}
ALIASES = {
    f"{s}_{joint}": [name.format(s=s, Side=side) for name in names]
    for s, side in (("l", "Left"), ("r", "Right"))
    for joint, names in _NAMES.items()
}


@dataclass
class Trajectories:
    """Each joint's place in the world, (frames, 3), and its rotation in the world if that is known. Y is up."""

    times_s: Floats
    positions: dict[str, Floats]
    rotations: dict[str, Rotation] = field(default_factory=dict)

    def name_of(self, joint: str) -> str:
        """This motion's own name for a scored joint, such as `l_wrist`."""
        for name in ALIASES[joint]:
            if name in self.positions:
                return name
        raise SystemExit(f"The motion has no joint named any of {', '.join(ALIASES[joint])}.")

    def points(self, joints: Sequence[str]) -> Floats:
        """(frames, joints, 3)"""
        return np.stack([self.positions[self.name_of(joint)] for joint in joints], axis=1)

    def turns(self, joint: str) -> Rotation:
        return self.rotations[self.name_of(joint)]

    def picked(self, frames: slice | NDArray[np.int_], scale: float = 1.0) -> "Trajectories":
        """Those frames, timed from the first of them."""
        times_s = self.times_s[frames]
        return Trajectories(
            times_s - times_s[0],
            {name: path[frames] * scale for name, path in self.positions.items()},
            {name: turns[frames] for name, turns in self.rotations.items()},
        )

    def interpolated(self, times_s: Floats) -> "Trajectories":
        """The positions at other times."""
        positions = {
            name: np.stack([np.interp(times_s, self.times_s, axis) for axis in path.T], axis=1)
            for name, path in self.positions.items()
        }
        return Trajectories(times_s, positions)
