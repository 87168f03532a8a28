"""Optical motion capture from CMU's library, in its BVH conversions."""

from pathlib import Path

from benchmarks.accuracy.bvh import read_bvh
from benchmarks.accuracy.trajectories import Trajectories

FOLDER = "mocap/cmu"
UNIT_M = 0.0254 / 0.45
RATE_HZ, STRIDE, LONGEST_S = 120, 4, 20
# The conversions name their joints differently, but keep this order.
JOINTS = """Hips LHipJoint LeftUpLeg LeftLeg LeftFoot LeftToeBase LeftToeBase_end
    RHipJoint RightUpLeg RightLeg RightFoot RightToeBase RightToeBase_end
    LowerBack Spine Spine1 Neck Neck1 Head Head_end
    LeftShoulder LeftArm LeftForeArm LeftHand LeftFingerBase LeftHandIndex1 LeftHandIndex1_end LThumb LThumb_end
    RightShoulder RightArm RightForeArm RightHand RightFingerBase RightHandIndex1 RightHandIndex1_end
    RThumb RThumb_end"""


def read_cmu(path: Path) -> Trajectories:
    """In metres at 30 Hz, without the T-pose that the first frame holds."""
    take = read_bvh(path).picked(slice(STRIDE, STRIDE + LONGEST_S * RATE_HZ, STRIDE), UNIT_M)
    names = JOINTS.split()
    return Trajectories(
        take.times_s,
        dict(zip(names, take.positions.values(), strict=True)),
        dict(zip(names, take.rotations.values(), strict=True)),
    )
