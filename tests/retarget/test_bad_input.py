"""Outliers, swaps, gaps and nonsense."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hanim_live import solve
from humanoid import rotations
from humanoid.errors import HanimLiveError
from humanoid.joints import opposite
from humanoid.layouts import KINECT_V2, LAYOUTS
from humanoid.observation import GUESSED, Observation
from retarget.live import Retargeter
from tests.retarget import performances as perform
from tests.retarget.conftest import solve_live
from tests.retarget.performances import places_m, standing
from tests.retarget.sensors import CAMERA, camera, kinect

BODY = [
    f"{side}_{joint}" for side in "lr" for joint in ("shoulder", "elbow", "radiocarpal", "hip", "knee", "talocrural")
]
LEFT_ARM = "l_elbow", "l_wrist", "l_hand", "l_hand_tip", "l_thumb"
either_sensor = pytest.mark.parametrize("sensor", [kinect, camera])


def rows(observation, *points):
    return [observation.layout.points.index(point) for point in points if point in observation.layout.points]


def farthest_m(motion, other, frames=slice(None)):
    return np.linalg.norm(places_m(motion, *BODY) - places_m(other, *BODY), axis=-1)[frames].max()


def largest_step_deg(motion):
    cosines = np.abs((motion.rotations[1:] * motion.rotations[:-1]).sum(axis=-1))
    return np.degrees(2 * np.arccos(cosines.clip(max=1))).max()


@pytest.mark.parametrize("point", ["l_wrist", "l_elbow", "r_knee", "r_ankle", "l_shoulder", "l_hip", "head"])
@pytest.mark.parametrize("direction", [(1, 0, 0), (0, -1, 0), (0, 0.6, 0.8), (-0.6, 0, -0.8)])
def test_a_point_half_a_metre_off_for_five_frames_does_not_move_the_limb(solve, point, direction):
    clean, spoiled = kinect(perform.waving(3)), kinect(perform.waving(3))
    for observation in spoiled[45:50]:
        observation.positions_m[rows(observation, point)] += 0.5 * np.array(direction)
    assert farthest_m(solve(spoiled), solve(clean)) < 0.05


def test_a_wrist_half_a_metre_off_in_the_picture_does_not_move_the_arm(solve):
    clean, spoiled = camera(perform.waving(3)), camera(perform.waving(3))
    for observation in spoiled[45:50]:
        observation.points[rows(observation, "r_wrist"), [0, 4]] -= 0.5, 0.5 * CAMERA.focal_px / 4
    assert farthest_m(solve(spoiled), solve(clean)) < 0.05


def swap_sides(observation):
    observation.points[:] = observation.points[rows(observation, *map(opposite, observation.layout.points))]


def swap_legs(observation):
    legs = [side + point for side in ("l_", "r_") for point in ("knee", "ankle", "foot", "heel", "toe")]
    observation.points[rows(observation, *legs)] = observation.points[rows(observation, *map(opposite, legs))]


def mirror_depth(observation):
    depths_m = observation.positions_m[:, 2]
    depths_m[:] = 2 * depths_m[rows(observation, "l_hip", "r_hip")].mean() - depths_m


def back_for_front(observation):
    swap_sides(observation)
    mirror_depth(observation)


def turn_round(observation):
    hips = observation.points[rows(observation, "l_hip", "r_hip")].mean(axis=0)
    observation.points[:, [0, 2, 4]] = 2 * hips[[0, 2, 4]] - observation.points[:, [0, 2, 4]]


@either_sensor
@pytest.mark.parametrize("swap", [swap_sides, swap_legs, mirror_depth, back_for_front, turn_round])
@pytest.mark.parametrize("frames", [1, 3])
def test_a_brief_swap_is_ignored(solve, sensor, swap, frames):
    clean, spoiled = sensor(perform.waving(3)), sensor(perform.waving(3))
    for observation in spoiled[45 : 45 + frames]:
        swap(observation)
    assert farthest_m(solve(spoiled), solve(clean)) < 0.05


def test_a_kinect_that_takes_a_back_for_a_front_still_gives_full_turns(solve):
    truth = perform.two_turns()
    observations = kinect(truth)
    for observation, forward in zip(observations, rotations.rotate(truth.rotations[:, 0], perform.Z), strict=True):
        if forward[2] < 0:
            swap_sides(observation)
    assert farthest_m(solve(observations), truth) < 0.15


@either_sensor
@pytest.mark.parametrize("confidence", [0.0, GUESSED])
def test_a_hidden_arm_settles_to_rest_and_returns_without_a_snap(solve, sensor, confidence):
    observations = sensor(perform.waving(8))
    whole = solve(observations)
    for observation in observations[60:180]:
        observation.confidence[rows(observation, *LEFT_ARM, "l_pinky", "l_index")] = confidence
    motion = solve(observations)
    shoulder, wrist = places_m(motion, "l_shoulder", "l_radiocarpal")[150]
    assert shoulder[1] - wrist[1] > 0.5
    assert largest_step_deg(motion) < 15
    assert farthest_m(motion, whole, slice(195, None)) < (0.06 if sensor is kinect else 0.12)  # Mostly in depth.


@either_sensor
def test_someone_who_leaves_and_returns_elsewhere_is_picked_up_within_half_a_second(solve, sensor):
    truth = perform.turn(perform.waving(8), "humanoid_root", perform.Y, np.where(perform.times(8) > 3, 1.0, 0.0))
    truth.translations_m[100:, 0] += 0.8
    observations = sensor(truth)
    observations[60:150] = [Observation.of(o.time_s, o.layout, camera=o.camera) for o in observations[60:150]]
    motion = solve(observations)
    assert motion.measured.tolist() == [True] * 60 + [False] * 90 + [True] * 90
    assert farthest_m(motion, truth, slice(165, None)) < (0.05 if sensor is kinect else 0.25)
    assert farthest_m(motion, motion.sampled_at(motion.times_s + 1 / 30)) < 0.25


NONSENSE = st.sampled_from([np.nan, np.inf, -np.inf, 0.0, 1e300, -1e-300, 1.0, -50.0])
DAMAGE = st.tuples(st.integers(0, 23), st.integers(1, 12), st.slices(33), st.slices(6), NONSENSE)


@settings(max_examples=60)
@given(
    st.sampled_from([kinect, camera]), st.lists(DAMAGE, max_size=4), st.lists(st.tuples(st.integers(0, 23), NONSENSE))
)
def test_no_nonsense_gives_a_pose_that_is_not_finite_or_outlasts_it(sensor, damages, times):
    truth = perform.waving(3)
    observations = sensor(truth)
    for first, count, points, columns, number in damages:
        for observation in observations[first : first + count]:
            observation.points[points, columns] = number
    for frame, time_s in times:
        observations[frame].time_s = time_s
    for motion in solve_live(observations), solve(observations, causal=True), solve(observations):
        assert np.isfinite(motion.joint_positions_m()).all()
        assert np.allclose(np.linalg.norm(motion.rotations, axis=-1), 1)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("place_m", [(0, 0, 0), (0.1, 0.2, -3)])
def test_coincident_points_are_nobody(layout, place_m):
    observations = [Observation.of(n / 30, layout, np.tile(place_m, (len(layout.points), 1))) for n in range(5)]
    motion = solve_live(observations)
    assert not motion.measured.any()
    assert np.abs(motion.translations_m).max() < 0.01
    with pytest.raises(HanimLiveError, match="Nobody"):
        solve(observations)


def test_times_that_repeat_or_run_backwards_are_followed_live_and_dropped_from_a_take():
    truth = perform.waving(3)
    observations = kinect(truth)
    for observation in observations[30:40]:
        observation.time_s = 0.5
    assert farthest_m(solve_live(observations), truth, slice(20, None)) < 0.06
    assert solve(observations).times_s.tolist() == np.delete(truth.times_s, np.s_[30:40]).tolist()


def test_points_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match="shape"):
        Retargeter().step(Observation(0.0, KINECT_V2, np.zeros((20, 6))))


@pytest.mark.parametrize("causal", [True, False])
def test_no_foot_is_called_planted_while_nobody_is_seen(causal):
    seen = kinect(standing(2))
    seen[30:40] = [Observation.of(each.time_s, each.layout) for each in seen[30:40]]
    contacts = solve(seen, causal=causal).contacts
    assert contacts[25, :2].all() and not contacts[30:40].any()
