import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanim_live import solve
from humanoid.errors import HanimLiveError
from retarget.offline.curves import Smoother
from tests.retarget import performances as perform
from tests.retarget.performances import places_m
from tests.retarget.sensors import camera, kinect


def test_the_same_input_gives_the_same_output(solve):
    first, second = (solve(camera(perform.walk_squat_jump())) for _ in range(2))
    assert np.array_equal(first.rotations, second.rotations)
    assert np.array_equal(first.translations_m, second.translations_m)


def test_a_causal_solution_does_not_change_with_what_happens_later():
    observations = kinect(perform.punch())
    whole, before_the_punch = solve(observations, causal=True), solve(observations[:90], causal=True)
    assert np.abs(whole.joint_positions_m()[:90] - before_the_punch.joint_positions_m()).max() < 0.005


def test_a_long_take_has_no_seams_and_is_closer_to_the_truth_than_live():
    truth = perform.waving(65)
    observations = kinect(truth)
    wanted, whole, live = (
        places_m(m, "l_radiocarpal")[:, 0] for m in (truth, solve(observations), solve(observations, causal=True))
    )
    assert (whole - wanted).std(axis=0).sum() < 0.8 * (live - wanted).std(axis=0).sum()
    kinks_m = np.linalg.norm(np.diff(whole - wanted, 2, axis=0), axis=-1)
    assert kinks_m[np.r_[830:910, 1730:1810]].max() <= kinks_m[30:800].max() * 1.2


@pytest.mark.parametrize("frames", [1, 2, 3, 901])
def test_a_take_of_any_length_keeps_its_frames(frames):
    truth = perform.waving(frames / perform.RATE_HZ)
    motion = solve(kinect(truth))
    assert motion.times_s.tolist() == truth.times_s.tolist()
    assert np.abs(places_m(motion, "l_radiocarpal") - places_m(truth, "l_radiocarpal")).max() < 0.07


def test_a_take_cannot_change_sensors():
    with pytest.raises(HanimLiveError, match="changes from kinect_v2 to mediapipe_pose"):
        solve(kinect(perform.standing(1)) + camera(perform.standing(1)))


@given(st.integers(3, 30), st.integers(0, 1000))
def test_smoothing_solves_its_least_squares_problem(count, seed):
    random = np.random.default_rng(seed)
    steps_s, curve = random.uniform(0.01, 0.1, count - 1), random.normal(size=(count, 1))
    closeness, stillness, smoothness = (random.uniform(0.1, 2, (count - n, 1)) * 1e-3**n for n in range(3))
    speed = np.diff(np.eye(count), axis=0) / steps_s[:, None]
    acceleration = np.diff(speed, axis=0) / ((steps_s[1:] + steps_s[:-1]) / 2)[:, None]
    normal = np.diagflat(closeness) + speed.T @ (stillness * speed) + acceleration.T @ (smoothness * acceleration)
    wanted = np.linalg.solve(normal, closeness * curve)
    assert np.allclose(Smoother(steps_s, closeness, stillness, smoothness)(curve), wanted)


@pytest.mark.parametrize(("landing_s", "left_s"), [(2.1, 0.1), (2.7, 0.07), (3.3, 0.07), (3.3, 0.1)])
def test_a_foot_that_lands_just_before_the_end_stays_put(landing_s, left_s):
    truth = perform.walk_squat_jump()
    motion = solve(camera(truth)[: round((landing_s + left_s) * perform.RATE_HZ)])
    assert motion.contacts[-1, :2].all()
    balls_m = places_m(motion, "l_metatarsophalangeal_2", "r_metatarsophalangeal_2")
    assert np.linalg.norm(balls_m[-1] - balls_m[-2], axis=-1).max() * perform.RATE_HZ < 0.15
