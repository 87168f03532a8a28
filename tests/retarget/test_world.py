"""Floor work, levels, a camera that moves, cuts and a stated up."""

from dataclasses import replace

import numpy as np
import pytest

from humanoid import rotations
from humanoid.contacts import CONTACTS
from humanoid.layouts import MEDIAPIPE_POSE
from humanoid.observation import Camera, Shot
from humanoid.skeleton import standard_skeleton
from retarget.group.shared_space import shifts_m
from retarget.offline import solve_performance
from retarget.transfer import Transfer
from tests.retarget import performances as perform
from tests.retarget.performances import RATE_HZ, RISE_M, Y, places_m
from tests.retarget.sensors import camera, kinect
from tests.retarget.test_motion_quality import either_sensor, sole_heights_m, trunk_lean_deg
from tests.retarget.test_transfer import stocky

WRISTS = "l_radiocarpal", "r_radiocarpal"
WIDE = Camera.from_field_of_view(1280, 720)


def resting(motion, frame):
    return {name for name, flag in zip(CONTACTS, motion.contacts[frame], strict=True) if flag}


def speeds_m_s(motion, *joints):
    return np.linalg.norm(np.diff(places_m(motion, *joints), axis=0), axis=-1) * RATE_HZ


def seen_by(sensor, motion):
    return sensor(motion) if sensor is kinect else sensor(motion, lens=WIDE, distance_m=3.0, height_m=0.6)


@either_sensor
def test_push_ups_are_done_on_the_floor_with_hands_that_stay_put(solve, sensor):
    truth = perform.push_ups()
    motion = solve(seen_by(sensor, truth))
    assert np.abs(trunk_lean_deg(motion) - trunk_lean_deg(truth))[30:].mean() < 6
    assert motion.joint_positions_m()[..., 1].min() > -0.02
    assert places_m(motion, *WRISTS)[60:, :, 1].mean() < 0.07
    assert speeds_m_s(motion, *WRISTS)[30:].mean() < 0.05
    assert motion.contacts[30:, [list(CONTACTS).index(f"{side}_hand") for side in "lr"]].mean() > 0.7


@pytest.mark.parametrize("height_m", [1.2, 2.0])
def test_resting_hands_stay_put_on_other_proportions(height_m):
    figure = stocky(height_m)
    for side in "lr":
        figure.centers_m[figure.names.index(f"{side}_elbow"), 1] -= 0.03 * height_m
    moved = Transfer(figure).apply(perform.push_ups())
    assert speeds_m_s(moved, *WRISTS).max() < 0.05
    assert 0 < places_m(moved, *WRISTS)[..., 1].min() < 0.05


@pytest.mark.parametrize("height_m", [1.2, 2.0])
def test_resting_knees_stay_put_on_other_proportions(height_m):
    truth = perform.standing(3)
    lean = 0.5 * perform.ease(truth.times_s, 0.5, 2.5)
    for side in "lr":
        perform.turn(perform.turn(truth, f"{side}_hip", perform.X, -lean), f"{side}_knee", perform.X, 1.4 + lean)
        perform.turn(truth, f"{side}_talocrural", perform.X, 1.0)
    truth.translations_m -= places_m(truth, "l_knee")[:, 0] * (0, 1, 1) - (0, 0.05, 0)
    moved = Transfer(stocky(height_m)).apply(truth)
    assert speeds_m_s(moved, "l_knee", "r_knee").max() < 0.01
    assert places_m(moved, "l_knee")[..., 1] == pytest.approx(0.05 * height_m / 1.75, abs=0.02)


def test_long_arms_stay_out_of_the_floor_however_they_are_held():
    truth, figure, random = perform.lie_down(), standard_skeleton(2, 2.0), np.random.default_rng(0)
    for side in "lr":
        figure.centers_m[[figure.names.index(f"{side}_{joint}") for joint in ("elbow", "radiocarpal")], 1] -= 0.06
        for joint, axis, most_rad in ("shoulder", perform.X, 0.3), ("shoulder", Y, 1.5), ("shoulder", perform.Z, 1.5):
            perform.turn(truth, f"{side}_{joint}", axis, random.uniform(-most_rad, most_rad, len(truth)))
        perform.turn(truth, f"{side}_elbow", perform.X, random.uniform(-2.3, 0.3, len(truth)))
    is_possible = places_m(truth, "l_elbow", "r_elbow", *WRISTS)[..., 1].min(axis=1) > 0.01
    assert places_m(Transfer(figure).apply(truth), "l_elbow", "r_elbow")[is_possible, :, 1].min() > -0.005


def test_someone_who_lies_rests_on_seat_back_and_head_and_someone_who_stands_on_soles_alone(solve):
    motion = solve(kinect(perform.lie_down()))
    assert resting(motion, 30) == {"l_sole", "r_sole"}
    assert resting(motion, -1) >= {"seat", "back", "head"}
    assert motion.joint_positions_m()[..., 1].min() > -0.02


def test_someone_who_is_first_seen_lying_with_their_feet_out_of_the_picture_is_on_the_floor(solve):
    truth = perform.turned(perform.lie_down(), np.pi / 2)
    truth.translations_m[:, 0] += 1.6
    observations = camera(truth, lens=Camera.from_field_of_view(960, 720), distance_m=1.9, height_m=0.5)[-60:]
    assert not any(seen.pixels[MEDIAPIPE_POSE.points.index("l_ankle"), 0] < 960 for seen in observations)
    assert places_m(solve(observations), "l_hip", "r_hip")[..., 1].max() < 0.35


@either_sensor
def test_somebody_on_a_stool_stays_up_when_they_lift_their_feet(solve, sensor):
    heights_m = solve(sensor(perform.turned(perform.perch(), 0.8))).translations_m[:, 1]
    assert heights_m[-1] == pytest.approx(heights_m[100], abs=0.06)


def test_a_squat_shows_although_the_picture_cuts_off_the_feet(solve):
    truth = perform.sit()
    observations = camera(truth, lens=WIDE, distance_m=2.6, height_m=1.28)
    assert all(seen.pixels[MEDIAPIPE_POSE.points.index("l_ankle"), 1] > 720 for seen in observations[:60])
    heights_m = solve(observations).translations_m[:, 1]
    assert heights_m[45] - heights_m[-1] == pytest.approx(0.41, abs=0.12)


def test_a_chair_is_a_contact_and_a_squat_is_not(solve):
    assert resting(solve(kinect(perform.sit())), -1) == {"l_sole", "r_sole", "seat"}
    assert not solve(kinect(perform.walk_squat_jump())).contacts[:, 2:].any()


@either_sensor
@pytest.mark.parametrize("rise_m", [RISE_M, -RISE_M])
def test_stairs_keep_their_height_for_as_long_as_the_performer_stays(solve, sensor, rise_m):
    truth = perform.turned(perform.stairs(rise_m), 1.2)
    motion = solve(sensor(truth, distance_m=4.5))
    soles_m = sole_heights_m(motion).min(axis=1)
    assert soles_m[[165, -1]] - soles_m[20] == pytest.approx(3 * rise_m, abs=0.08)
    assert motion.contacts[-1, :2].all() and trunk_lean_deg(motion)[-1] < 6
    if solve.__name__ != "solve_live":
        assert soles_m.min() == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("lost_s", [0.5, 3.0])
def test_a_jump_from_a_roof_that_ends_in_a_crouch_goes_down_unless_the_floor_is_long_forgotten(solve, lost_s):
    t = perform.times(9)
    has_landed, squat = t > 3 + lost_s, (t > 3) * (1 - perform.ease(t, 3.6 + lost_s, 4.6 + lost_s))
    truth = perform.legs(t, perform.STANDING_M - 0.45 * squat, -0.2 * squat, lean_rad=0.9 * squat)
    truth.translations_m[:, 1] -= 1.6 * has_landed
    observations = camera(perform.turned(truth, 1.0), distance_m=5.5, height_m=0.2)
    soles_m = sole_heights_m(
        solve([seen.of_nobody(seen.time_s, 0) if 3 < seen.time_s <= 3 + lost_s else seen for seen in observations])
    ).min(axis=1)
    assert np.ptp(soles_m[:85]) < 0.05
    assert soles_m[80] - soles_m[-1] == pytest.approx(1.6 * (lost_s < 2), abs=0.25)


def test_a_figure_keeps_its_footprints_below_the_first_level():
    truth = perform.stairs(-RISE_M)
    moved = Transfer(standard_skeleton(2, 1.2)).apply(truth)
    assert sole_heights_m(moved)[-1].min() == pytest.approx(-3 * RISE_M * 1.2 / 1.75, abs=0.01)


def panned(truth, *, travels):
    """A camera that keeps the walker in the middle of its picture, by turning or by going along."""
    middle_m, seen = truth.translations_m * (1, 0, 1), replace(truth, rotations=truth.rotations.copy())
    yaws = np.zeros(len(truth)) if travels else np.arctan2(-middle_m[:, 0], 4 - middle_m[:, 2])
    seen.translations_m = truth.translations_m - middle_m * travels - (0, 0, 4)
    seen = perform.turned(seen, -yaws)
    seen.translations_m += (0, 0, 4)
    shots = [Shot(0, tuple(turn), True, travels) for turn in rotations.about(Y, yaws)]
    return [replace(observation, shot=shot) for observation, shot in zip(camera(seen), shots, strict=True)]


@pytest.mark.parametrize("travels", [False, True])
def test_a_walker_whom_the_camera_follows_travels(solve, travels):
    motion = solve(panned(perform.turned(perform.walk_squat_jump(), np.pi / 2), travels=travels))
    assert motion.translations_m[-1] - motion.translations_m[0] == pytest.approx((2, 0, 0), abs=0.4)


def test_a_bumped_camera_moves_nobody(solve):
    truth, bump = perform.standing(4), rotations.about(perform.Z, np.radians(-8))
    after = [replace(seen, shot=Shot(0, tuple(bump), seen.time_s < 3)) for seen in camera(truth, roll_deg=8)[60:]]
    motion = solve(camera(truth)[:60] + after)
    assert np.ptp(places_m(motion, "skullbase", "l_talocrural")[45:], axis=0).max() < 0.13  # Or 22 cm.


@pytest.mark.parametrize(("at_desk", "moved_s"), [(True, 1.0), (False, 0.0)])
def test_whoever_faces_a_camera_that_was_turned_earlier_faces_the_viewer(solve, at_desk, moved_s):
    view = {"distance_m": 0.8, "height_m": 1.55, "lens": WIDE} if at_desk else {}
    shot = Shot(0, tuple(rotations.about(Y, 0.6)))
    observations = camera(perform.standing(6), **view)
    motion = solve([replace(seen, shot=shot) if seen.time_s >= moved_s else seen for seen in observations])
    left_m, right_m = places_m(motion, "l_shoulder", "r_shoulder")[-1]
    assert abs(left_m[2] - right_m[2]) < 0.04


def across_a_cut(shift_m=0.0):
    before, after = perform.waving(6), perform.turned(perform.waving(6), 1.3)
    before.translations_m[:, 0] += shift_m
    after.translations_m[:, 0] += shift_m + 0.5
    return camera(before)[:90] + [replace(seen, shot=Shot(1)) for seen in camera(after, 15, distance_m=5.5)[90:]]


def test_the_motion_goes_on_across_a_cut_from_where_it_stood(solve):
    motion = solve(across_a_cut())
    hips_m = places_m(motion, "l_hip", "r_hip", "skullbase")
    assert np.linalg.norm(hips_m[-1] - hips_m[80], axis=-1).max() < 0.12
    assert speeds_m_s(motion, "l_hip", "skullbase", "l_talocrural", *WRISTS)[60:].max() < 1.2


def test_two_people_stay_side_by_side_across_a_cut():
    solutions = [solve_performance(across_a_cut(shift_m), is_alone=False) for shift_m in (0.0, -1.0)]
    first_m, second_m = (
        one.motion.translations_m + shift_m for one, shift_m in zip(solutions, shifts_m(solutions), strict=True)
    )
    assert (first_m - second_m)[[80, -1], 0] == pytest.approx(1.0, abs=0.15)
    assert np.ptp(first_m, axis=0).max() < 0.15


@either_sensor
@pytest.mark.parametrize(("roll_deg", "up"), [(90, (-1, 0, 0)), (180, (0, -1, 0))])
def test_a_stated_up_stands_somebody_upright_who_never_walks(solve, sensor, roll_deg, up):
    observations = sensor(perform.standing(2), pitch_deg=12, roll_deg=roll_deg, distance_m=5)
    assert trunk_lean_deg(solve(observations))[-1] > 55
    assert trunk_lean_deg(solve([replace(seen, up=up) for seen in observations]))[-1] < 5


def test_a_measured_gravity_is_believed_over_balance(solve):
    truth = perform.turn(perform.standing(2), "humanoid_root", perform.Z, np.radians(10))
    up = tuple(rotations.rotate(rotations.about(perform.X, np.radians(20)), Y))
    motion = solve([replace(seen, up=up) for seen in kinect(truth, pitch_deg=20)])
    assert trunk_lean_deg(motion)[-1] == pytest.approx(trunk_lean_deg(truth)[-1], abs=1)


def test_a_jump_on_video_follows_a_parabola():
    motion = solve_performance(camera(perform.walk_squat_jump(), distance_m=5.5)).motion
    heights_m, times_s = motion.translations_m[243:253, 1], motion.times_s[243:253]
    parabola = np.polyfit(times_s, heights_m, 2)
    assert -2 * parabola[0] == pytest.approx(9.81, rel=0.25)
    assert np.abs(np.polyval(parabola, times_s) - heights_m).max() < 0.008
