from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formats.bvh.writing import write_bvh
from hanim_live import solve
from humanoid import rotations
from humanoid.motion import Motion
from humanoid.skeleton import Skeleton, standard_skeleton
from retarget.live import Retargeter
from retarget.transfer import Transfer
from tests.retarget import performances as perform
from tests.retarget.performances import places_m
from tests.retarget.sensors import kinect

BALLS = "l_metatarsophalangeal_2", "r_metatarsophalangeal_2"


def stocky(height_m):
    """Long thighs, short calves, wide hips and big feet, so that copied angles alone would slide."""
    skeleton = standard_skeleton(2, height_m)
    centers_m = skeleton.centers_m * (1.3, 1, 1.4)
    for side in "lr":
        centers_m[skeleton.names.index(f"{side}_knee"), 1] *= 0.8
    return replace(skeleton, centers_m=centers_m)


def t_posed():
    skeleton = standard_skeleton()
    turns = rotations.identity(len(skeleton.names))
    for side, sign in ("l", 1), ("r", -1):
        turns[skeleton.names.index(f"{side}_shoulder")] = rotations.about(perform.Z, sign * np.pi / 2)
    return Skeleton(skeleton.names, skeleton.parents, skeleton.place(np.zeros(3), turns)[0])


def direction(motion, start, end):
    bone = np.diff(places_m(motion, start, end), axis=1)[:, 0]
    return bone / np.linalg.norm(bone, axis=-1, keepdims=True)


@pytest.mark.parametrize("causal", [True, False])
@pytest.mark.parametrize("height_m", [1.2, 2.0])
@pytest.mark.parametrize("build", [lambda height_m: standard_skeleton(2, height_m), stocky], ids=["standard", "stocky"])
def test_planted_feet_stay_put_in_a_file_of_a_figure_of_any_height(tmp_path, read_bvh, build, height_m, causal):
    truth = perform.walk_squat_jump()
    write_bvh(solve(kinect(truth), figure=build(height_m), causal=causal), tmp_path / "walk.bvh")
    written = read_bvh(tmp_path / "walk.bvh")
    balls_cm = np.stack([written.positions[ball] for ball in BALLS], axis=1)
    speeds_cm_s = np.linalg.norm(np.diff(balls_cm, axis=0), axis=-1) * perform.RATE_HZ
    assert speeds_cm_s[truth.contacts[1:, :2] & truth.contacts[:-1, :2]].mean() < 2
    assert np.ptp(balls_cm[..., 2]) == pytest.approx(200 * height_m / 1.75, rel=0.05)
    assert balls_cm[..., 1].min() > 2 * height_m / 1.75 - 1.2


@given(st.floats(0.6, 3.0))
def test_a_still_ball_is_exactly_still_on_other_proportions(height_m):
    truth = perform.walk_squat_jump()
    steps_m = np.linalg.norm(np.diff(places_m(Transfer(stocky(height_m)).apply(truth), *BALLS), axis=0), axis=-1)
    assert steps_m[truth.contacts[1:, :2] & truth.contacts[:-1, :2]].max() < 1e-4


def test_the_same_figure_gets_the_same_motion():
    truth = perform.walk_squat_jump()
    assert (
        np.abs(Transfer(standard_skeleton()).apply(truth).joint_positions_m() - truth.joint_positions_m()).max() < 1e-4
    )


@pytest.mark.parametrize("figure", [t_posed(), *map(standard_skeleton, (1, 3, 4))], ids=["T-pose", "1", "3", "4"])
def test_limbs_and_trunk_point_the_same_way_whatever_the_joints_and_default_pose(figure):
    truth = perform.turn(perform.turn(perform.waving(2), "vl5", perform.X, 0.3), "vl1", perform.Z, 0.3)
    moved = Transfer(figure).apply(truth)
    for bone in (
        ("l_shoulder", "l_elbow"),
        ("l_elbow", "l_radiocarpal"),
        ("r_elbow", "r_radiocarpal"),
        ("r_hip", "r_knee"),
    ):
        assert np.abs(direction(moved, *bone) - direction(truth, *bone)).max() < 1e-3
    assert np.abs(direction(moved, "vl5", "skullbase") - direction(truth, "vl5", "skullbase")).max() < 0.1


def test_a_knee_that_must_bend_does_so_forwards_although_the_source_is_bow_legged():
    truth = perform.legs(perform.times(0.1), perform.HIP_HEIGHT_M + 0.1)
    truth.translations_m[:] = 0
    perform.turn(truth, "r_knee", perform.Z, 0.08)
    figure = standard_skeleton()
    figure.centers_m[[name.startswith("l_") for name in figure.names], 0] += 0.1
    perform.turn(truth, "l_hip", perform.Z, -0.3)
    hip, knee = places_m(Transfer(figure).apply(truth), "r_hip", "r_knee")[0]
    assert knee[2] - hip[2] > 2 * abs(knee[0] - hip[0])


def test_a_figures_limits_and_stiffness_hold():
    figure = standard_skeleton()
    figure.limits_rad = np.tile([[-np.inf], [np.inf]], (len(figure.names), 1, 3))
    figure.stiffness = np.zeros((len(figure.names), 3))
    elbow, shoulder = figure.names.index("l_elbow"), figure.names.index("r_shoulder")
    figure.limits_rad[elbow, 0, 0], figure.stiffness[shoulder] = -1.0, 1.0
    moved = Transfer(figure).apply(perform.waving(3))
    assert 2 * np.arcsin(moved.rotations[:, elbow, 0].min()) == pytest.approx(-1.0, abs=1e-6)
    assert np.allclose(moved.rotations[:, shoulder], (0, 0, 0, 1))


@pytest.mark.parametrize("loa", range(5))
def test_live_poses_come_at_any_level_of_articulation(loa):
    truth, step = perform.walk_squat_jump(), Retargeter(loa=loa).step
    motion = Motion.from_poses([step(observation) for observation in kinect(truth)])
    assert motion.skeleton.names == standard_skeleton(loa).names
    assert np.abs(motion.translations_m - (truth.translations_m - truth.translations_m[0] * (1, 0, 1))).max() < 0.05
