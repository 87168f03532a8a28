"""Forward kinematics of one pose, quick enough for every live frame. `Skeleton.place` is made for many at once."""

import numpy as np

from humanoid.arrays import Floats
from humanoid.pose import Pose


def placed(pose: Pose) -> Floats:
    """Each joint's (joints, 4, 4) matrix from its own space, with its centre as the origin, to the world."""
    from scipy.spatial.transform import Rotation

    parents, centers_m = pose.skeleton.parents, pose.skeleton.centers_m
    matrices = np.tile(np.eye(4), (len(parents), 1, 1))
    matrices[:, :3, :3] = Rotation.from_quat(pose.rotations).as_matrix()
    matrices[:, :3, 3] = centers_m - centers_m[list(parents)]
    matrices[0, :3, 3] = centers_m[0] + pose.translation_m
    for joint, parent in enumerate(parents[1:], 1):
        matrices[joint] = matrices[parent] @ matrices[joint]
    return matrices
