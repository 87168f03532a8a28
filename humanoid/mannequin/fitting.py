"""Takes points of our standard figure to a skeleton of any proportions and level of articulation."""

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.joints import JOINTS
from humanoid.mannequin.mesh import center_m
from humanoid.mannequin.physique import Physique, skeleton_of
from humanoid.mannequin.surface import SPINE
from humanoid.skeleton import Skeleton

_EDGE_M = 0.18  # Half the standard trunk's width, at the hips and at the shoulders alike.
_LIMBS = {"shoulder": "elbow", "elbow": "radiocarpal", "hip": "knee", "knee": "talocrural"}


class Fitting:
    """A skeleton, with a place and a stand-in for each of the standard's joints that it lacks."""

    def __init__(self, skeleton: Skeleton, physique: Physique) -> None:
        known = dict(zip(skeleton.names, skeleton.centers_m, strict=True))
        usual = dict(zip(JOINTS, skeleton_of(physique, 4).centers_m, strict=True))
        # The size against our standard figure: the least-squares ratio of the joints' heights.
        heights = np.array([(center[1], usual[name][1]) for name, center in known.items() if name in JOINTS])
        self.size = float(heights[:, 0] @ heights[:, 1] / (heights[:, 1] @ heights[:, 1])) if len(heights) else 1.0
        self.girth, self.head_size = self.size * physique.girth, self.size * physique.head
        self.owners: dict[str, str] = {}
        self.centers_m: dict[str, Floats] = {}
        for name, joint in JOINTS.items():
            if name in known:
                self.owners[name], self.centers_m[name] = name, known[name]
            elif joint.parent is None:
                self.owners[name], self.centers_m[name] = skeleton.names[0], self.size * usual[name]
            else:
                self.owners[name] = self.owners[joint.parent]
                self.centers_m[name] = self.centers_m[joint.parent] + self.size * (usual[name] - usual[joint.parent])

    def fitted(self, points_m: Floats, carrier: str) -> Floats:
        """Where (points, 3) go if they belong to that joint alone."""
        if carrier in (SPINE, "humanoid_root", "sacroiliac") or carrier[0] == "v" or carrier.endswith("clavicular"):
            return self._along_trunk(points_m)
        if carrier[2:] in _LIMBS:
            return self._along_bone(points_m, carrier, carrier[:2] + _LIMBS[carrier[2:]])
        if "tars" in carrier or "talo" in carrier:
            return self._under_ankle(points_m, side=carrier[0])
        if "skullbase" in (
            carrier,
            JOINTS[carrier].parent,
        ):  # Another rig's eyes may be anywhere, and ours stay in the face.
            return self.centers_m["skullbase"] + self.head_size * (points_m - center_m("skullbase"))
        return self.centers_m[carrier] + self.size * (points_m - center_m(carrier))

    def _along_bone(self, points_m: Floats, joint: str, next_joint: str) -> Floats:
        offsets_m, standard_m = points_m - center_m(joint), center_m(next_joint) - center_m(joint)
        bone_m = self.centers_m[next_joint] - self.centers_m[joint]
        share = (offsets_m @ standard_m / (standard_m @ standard_m)).clip(0.0, 1.0)[:, None]
        across_m = self.girth * (offsets_m - share * standard_m)
        if bone_m.any():
            across_m = rotations.rotate(rotations.between(standard_m, bone_m), across_m)
        along: Floats = self.centers_m[joint] + share * bone_m + across_m
        return along

    def _along_trunk(self, points_m: Floats) -> Floats:
        """Scale as a whole, then shift and widen each level to meet the hips, the shoulders and the skull."""
        levels_m, fits = [], []
        for left, right in ("l_hip", "r_hip"), ("l_shoulder", "r_shoulder"), ("skullbase", "skullbase"):
            left_m, right_m, standard_m = self.centers_m[left], self.centers_m[right], center_m(left)
            # Limbs keep their girth, so the trunk gains what the joints gain, in metres at its edge.
            width = self.girth + (np.linalg.norm(left_m - right_m) / 2 - self.girth * standard_m[0]) / _EDGE_M
            scale = np.array([width, self.size, self.girth])
            levels_m.append(standard_m[1])
            fits.append((points_m - standard_m * (0.0, 1.0, 1.0)) * scale + (left_m + right_m) / 2)
        shares = (np.interp(points_m[:, 1], levels_m, level)[:, None] for level in np.eye(len(levels_m)))
        blended: Floats = np.sum([share * fit for share, fit in zip(shares, fits, strict=True)], axis=0)
        return blended

    def _under_ankle(self, points_m: Floats, side: str) -> Floats:
        ankle, ball = f"{side}_talocrural", f"{side}_metatarsophalangeal_2"
        height = self.centers_m[ankle][1] / center_m(ankle)[1]
        length = (self.centers_m[ball] - self.centers_m[ankle])[2] / (center_m(ball) - center_m(ankle))[2]
        offsets_m: Floats = (points_m - center_m(ankle)) * np.array([self.girth, height, length])
        return self.centers_m[ankle] + offsets_m
