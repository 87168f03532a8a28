"""Body proportions, and the skeletons that have them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from humanoid.joints import JOINTS, STANDARD_HEIGHT_M
from humanoid.skeleton import Skeleton, standard_skeleton


class Physique(NamedTuple):
    """Each is a factor on our standard figure of the same height."""

    girth: float = 1.0
    shoulders: float = 1.0
    hips: float = 1.0
    legs: float = 1.0
    head: float = 1.0


PHYSIQUES = {
    "average": Physique(),
    "slim": Physique(girth=0.88, shoulders=0.92, hips=0.92, legs=1.02),
    "broad": Physique(girth=1.18, shoulders=1.16, hips=1.1, legs=0.98),
    "curvy": Physique(girth=0.97, shoulders=0.92, hips=1.16, legs=1.01),
    "child": Physique(girth=1.06, shoulders=0.98, legs=0.92, head=1.36),
}


def skeleton_of(physique: Physique, loa: int, height_m: float = STANDARD_HEIGHT_M) -> Skeleton:
    ankle_y, hip_y, skull_y = (JOINTS[name].center_m[1] for name in ("l_talocrural", "l_hip", "skullbase"))
    new_skull_y = STANDARD_HEIGHT_M - physique.head * (STANDARD_HEIGHT_M - skull_y)
    levels = [0.0, ankle_y, hip_y, skull_y], [0.0, ankle_y, hip_y * physique.legs, new_skull_y]
    centers_m = {}
    for name, joint in JOINTS.items():
        x, y, z = joint.center_m
        if joint.parent is None or name.startswith("v") or name.endswith(("sacroiliac", "skullbase")):
            centers_m[name] = np.array([x, np.interp(y, *levels), z])
        elif name.endswith(("hip", "knee", "talocrural")):
            centers_m[name] = np.array([x * physique.hips, np.interp(y, *levels), z])
        elif name.endswith(("clavicular", "shoulder")):
            centers_m[name] = np.array([x * physique.shoulders, np.interp(y, *levels), z])
        else:
            is_arm = name.endswith(("elbow", "radiocarpal"))
            scale = physique.head if joint.parent == "skullbase" else physique.legs if is_arm else 1.0
            centers_m[name] = centers_m[joint.parent] + scale * np.subtract(
                joint.center_m, JOINTS[joint.parent].center_m
            )
    skeleton = standard_skeleton(loa)
    return replace(
        skeleton, centers_m=np.array([centers_m[name] for name in skeleton.names]) * height_m / STANDARD_HEIGHT_M
    )
