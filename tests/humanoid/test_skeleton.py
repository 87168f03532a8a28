import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation, Slerp

from humanoid import rotations
from humanoid.joints import JOINTS, opposite
from humanoid.motion import Motion
from humanoid.pose import Pose
from humanoid.skeleton import standard_skeleton

seeds = st.integers(0, 2**32 - 1)


def random_pose(seed, time_s=0.0):
    skeleton, random = standard_skeleton(), np.random.default_rng(seed)
    return Pose(time_s, skeleton, random.normal(size=3), Rotation.random(len(skeleton.names), rng=random).as_quat())


def test_levels_have_the_standards_joint_counts():
    assert [len(standard_skeleton(loa).names) for loa in range(5)] == [1, 18, 71, 94, 146]


def test_joints_agree_with_the_standards_tables(shared):
    def rows(name):
        return list(csv.DictReader((shared / "standard/tables" / name).read_text().splitlines(), delimiter="\t"))

    ours = [(j.name, j.parent or "", j.loa) for j in JOINTS.values()]
    assert ours == [(row["name"], row["parent"], int(row["loa"])) for row in rows("joints.tsv")]
    assert {j.name: j.segment for j in JOINTS.values()} == {row["parent"]: row["name"] for row in rows("segments.tsv")}


def test_raising_the_left_thigh_puts_the_knee_in_front_of_the_hip():
    skeleton = standard_skeleton(1)
    turns = rotations.identity(len(skeleton.names))
    turns[skeleton.names.index("l_hip")] = rotations.about((1, 0, 0), -np.pi / 2)
    positions = Pose(0, skeleton, np.array([1.0, 0, 0]), turns).joint_positions_m()
    assert positions[skeleton.names.index("l_knee")] == pytest.approx([1.09, 0.915, 0.42])


@given(seeds)
def test_a_mirrored_pose_puts_each_joint_at_its_opposites_reflection(seed):
    pose = random_pose(seed)
    names = pose.skeleton.names
    reflected = pose.joint_positions_m()[[names.index(opposite(n)) for n in names]] * [-1, 1, 1]
    np.testing.assert_allclose(pose.mirrored().joint_positions_m(), reflected, atol=1e-9)


@given(seeds, st.floats(0, 2))
def test_sampling_between_frames_agrees_with_scipy(seed, time_s):
    motion = Motion.from_poses([random_pose(seed), random_pose(seed + 1, 2.0)])
    got = Rotation.from_quat(motion.sampled_at(np.array([time_s])).rotations[0, 5])
    want = Slerp([0, 2], Rotation.from_quat(motion.rotations[:, 5]))(time_s)
    assert (got.inv() * want).magnitude() < 1e-6
