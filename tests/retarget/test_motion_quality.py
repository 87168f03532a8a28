"""Stillness, quickness, the floor and the vertical."""

import numpy as np
import pytest

from formats.channels import continuous_euler_deg
from humanoid import rotations
from humanoid.edits.frames import chained, picked
from retarget.body.anatomy import HEEL_BACK_M
from tests.retarget import performances as perform
from tests.retarget.performances import places_m
from tests.retarget.sensors import camera, kinect

BALLS = "l_metatarsophalangeal_2", "r_metatarsophalangeal_2"
either_sensor = pytest.mark.parametrize("sensor", [kinect, camera])


def sole_heights_m(motion):
    """Of both balls and heels: the points that are on the floor in the default pose."""
    positions_m, turns = motion.skeleton.place(motion.translations_m, motion.rotations)
    heights = []
    for side, ball in zip("lr", BALLS, strict=True):
        ankle = motion.skeleton.names.index(f"{side}_talocrural")
        heel_m = np.array([0, -motion.skeleton.centers_m[ankle, 1], -HEEL_BACK_M])
        heights.append((positions_m[:, ankle] + rotations.rotate(turns[:, ankle], heel_m))[:, 1])
        heights.append(places_m(motion, ball)[:, 0, 1] - motion.skeleton.center_m(ball)[1])
    return np.stack(heights, axis=1)


def trunk_lean_deg(motion):
    trunk = places_m(motion, "l_shoulder", "r_shoulder").mean(axis=1) - places_m(motion, "l_hip", "r_hip").mean(axis=1)
    return np.degrees(np.arccos(trunk[:, 1] / np.linalg.norm(trunk, axis=-1)))


def test_head_and_wrists_of_someone_standing_still_on_video_neither_shake_nor_wander(solve):
    places = places_m(solve(camera(perform.standing(8))), "skullbase", "l_radiocarpal", "r_radiocarpal")[45:]
    assert np.linalg.norm(np.diff(places, axis=0), axis=-1).mean() < 0.001
    assert np.sqrt(places.var(axis=0).sum(axis=-1)).max() < 0.01  # The learned model's idea of their lean drifts.


@either_sensor
def test_a_fast_punch_lags_under_two_frames(solve, sensor):
    def frames_at_half_and_nine_tenths(motion):
        fist = places_m(motion, "r_radiocarpal")[88:104, 0]
        reach = np.linalg.norm(fist - fist[0], axis=-1)
        return np.interp(np.array([0.5, 0.9]) * reach[-1], np.maximum.accumulate(reach), np.arange(len(reach))), reach[
            -1
        ]

    truth = perform.punch()
    (wanted, wanted_m), (got, got_m) = map(frames_at_half_and_nine_tenths, (truth, solve(sensor(truth))))
    assert got_m == pytest.approx(wanted_m, rel=0.2)
    assert np.abs(got - wanted).max() < 2


@either_sensor
def test_soles_stay_above_the_floor_and_a_jump_leaves_it(solve, sensor):
    motion = solve(sensor(perform.walk_squat_jump(), distance_m=5.5))
    lowest_m = sole_heights_m(motion).min(axis=1)
    assert lowest_m.min() > -0.01
    assert np.median(lowest_m) < 0.01
    assert lowest_m[235:260].max() == pytest.approx(perform.JUMP_M, rel=0.2)
    assert not motion.contacts[244:251].any()
    walked_m = np.linalg.norm(motion.translations_m[-1] - motion.translations_m[0])
    assert walked_m == pytest.approx(2.0, rel=0.02 if sensor is kinect else 0.12)  # A camera understates a far walk.


@either_sensor
@pytest.mark.parametrize(("pitch_deg", "roll_deg"), [(0, 0), (30, 0), (-10, 0), (15, 0), (0, 90), (16, -90), (0, 180)])
def test_a_tilted_sensor_gives_an_upright_person_on_a_level_floor(solve, sensor, pitch_deg, roll_deg):
    motion = solve(sensor(perform.walk_squat_jump(), pitch_deg=pitch_deg, roll_deg=roll_deg, distance_m=5))
    standing = np.r_[24:30, 285:300]  # Before the walk, and 2 m further on.
    if roll_deg and solve.__name__ == "solve_live":
        standing = standing[6:]  # A sensor counts as upright until somebody walks across its view on their side.
    assert trunk_lean_deg(motion)[standing].max() < 7
    assert np.abs(sole_heights_m(motion)[standing].min(axis=1)).max() < (0.03 if sensor is kinect else 0.05)


@pytest.mark.parametrize("pitch_deg", [0, 25])
@pytest.mark.parametrize(("performance", "frame"), [(perform.bow, 200), (perform.sit, -1), (perform.lie_down, -1)])
def test_bowing_sitting_and_lying_down_are_not_taken_for_tilt(solve, performance, frame, pitch_deg):
    truth = performance()
    motion = solve(kinect(truth, pitch_deg=pitch_deg))
    assert trunk_lean_deg(motion)[frame] == pytest.approx(trunk_lean_deg(truth)[frame], abs=6)
    root_m = [places_m(m, "humanoid_root")[frame, 0, 1] for m in (motion, truth)]
    assert root_m[0] == pytest.approx(root_m[1], abs=0.06)


def test_two_full_turns_are_followed_with_continuous_angles(solve):

    motion = solve(kinect(perform.two_turns()))
    left = rotations.rotate(motion.rotations[:, 0], perform.X)
    heading = np.unwrap(np.arctan2(-left[:, 2], left[:, 0]))
    assert heading[-1] - heading[0] == pytest.approx(4 * np.pi, abs=0.15)
    angles_deg = np.hstack([continuous_euler_deg(turns) for turns in motion.rotations.swapaxes(0, 1)])
    assert np.abs(np.diff(angles_deg, axis=0)).max() < 25


def test_a_tall_performers_proportions_are_learned(solve):
    truth = perform.walk_squat_jump()
    observations = kinect(truth)
    for observation in observations:
        observation.positions_m[:] *= 1.15
    learned = solve(observations).skeleton
    for start, end in ("l_hip", "l_knee"), ("r_knee", "r_talocrural"), ("l_elbow", "l_radiocarpal"), ("l_hip", "r_hip"):
        wanted, got = (np.linalg.norm(s.center_m(start) - s.center_m(end)) for s in (truth.skeleton, learned))
        assert got == pytest.approx(1.15 * wanted, abs=0.004)


def test_a_take_that_begins_lying_across_the_view_is_level_throughout(solve):
    lying, walking = perform.lie_down(), perform.walk_squat_jump()
    getting_up = picked(lying, np.arange(220, 30, -1))
    motion = solve(kinect(perform.turned(chained(getting_up, walking), np.pi / 2)))
    assert trunk_lean_deg(motion)[0] == pytest.approx(90, abs=3)
    assert trunk_lean_deg(motion)[-1] < 6
    assert abs(sole_heights_m(motion)[-1].min()) < 0.03


@pytest.mark.parametrize("rate_hz", [10, 60, 120])
def test_other_frame_rates_and_uneven_times_need_no_other_settings(solve, rate_hz):
    times_s = (np.arange(10 * rate_hz) + np.random.default_rng(0).uniform(0, 0.3, 10 * rate_hz)) / rate_hz
    truth = perform.walk_squat_jump().sampled_at(times_s)
    joints = "l_radiocarpal", "r_knee", "humanoid_root", *BALLS
    errors_m = places_m(solve(kinect(truth)), *joints) - places_m(truth, *joints)
    assert np.linalg.norm(errors_m - errors_m.mean(axis=(0, 1)), axis=-1).mean() < 0.02
