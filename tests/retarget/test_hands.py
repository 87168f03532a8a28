from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humanoid import rotations
from retarget.transfer import Transfer
from tests.retarget import hands
from tests.retarget import performances as perform
from tests.retarget.conftest import solve_live
from tests.retarget.hands import DIGITS, camera_with_hands, hand_points_m

FINGERS = [f"{side}_{joint}" for side in "lr" for digit in DIGITS for joint in digit]


def apart_deg(one, other):
    return np.degrees(2 * np.arccos(np.abs((one * other).sum(axis=-1)).clip(max=1)))


def local_turns(motion, joints):
    return motion.rotations[:, [motion.skeleton.names.index(joint) for joint in joints]]


def palm_normals(motion, side):
    turns = motion.skeleton.place(motion.translations_m, motion.rotations)[1]
    return rotations.rotate(
        turns[:, motion.skeleton.names.index(f"{side}_radiocarpal")], perform.X * (-1 if side == "l" else 1)
    )


def test_finger_angles_are_within_8_degrees_with_3_mm_of_noise(solve):
    truth = hands.gesturing()
    errors_deg = apart_deg(local_turns(solve(camera_with_hands(truth)), FINGERS), local_turns(truth, FINGERS))
    assert errors_deg.mean() < 8


@pytest.mark.parametrize("side", "lr")
@pytest.mark.parametrize("distance_m", [1.6, 3.5])
def test_palms_turn_down_and_up_and_the_forearm_shares_the_twist(solve, side, distance_m):
    motion = solve(camera_with_hands(hands.turning_palms(), distance_m=distance_m))
    assert palm_normals(motion, side)[75, 1] < -0.9
    assert palm_normals(motion, side)[150, 1] > 0.9
    elbow, wrist = local_turns(motion, [f"{side}_elbow", f"{side}_radiocarpal"])[150]
    assert np.arctan2(elbow[1], elbow[3]) == pytest.approx(np.arctan2(wrist[1], wrist[3]), abs=0.1)


@pytest.mark.parametrize("gap", [np.s_[85:115], np.s_[88:98], np.s_[::2], np.s_[40:170]])
def test_through_dropouts_no_wrist_forearm_or_finger_steps_over_30_degrees(solve, gap):
    observations = camera_with_hands(hands.turning_palms())
    for observation in observations[gap]:
        observation.hands = None, None
    turns = local_turns(solve(observations), [*FINGERS, "l_elbow", "r_elbow", "l_radiocarpal", "r_radiocarpal"])
    assert apart_deg(turns[1:], turns[:-1]).max() < 30


def test_a_lost_fist_relaxes(solve):
    truth = hands.forearms_forward(5)
    hands.own_turn(truth, "l_carpal_proximal_interphalangeal_3", perform.Z, -1.7)
    observations = camera_with_hands(truth)
    for observation in observations[60:]:
        observation.hands = None, None
    curl_deg = apart_deg(
        local_turns(solve(observations), ["l_carpal_proximal_interphalangeal_3"])[:, 0], rotations.identity()
    )
    assert curl_deg[55] > 75
    assert curl_deg[-1] < 30


def test_a_palm_that_is_misread_for_two_frames_does_not_spin_the_wrist(solve):
    observations = camera_with_hands(hands.forearms_forward(3))
    for observation in observations[45:47]:
        observation.hands[0][:, :2] *= -1
    assert palm_normals(solve(observations), "l")[30:, 0].max() < -0.9


def misjudge_depth(observations, side, by_m):
    for observation in observations:
        for point in "wrist", "index", "pinky", "thumb":
            observation.positions_m[observation.layout.points.index(f"{side}_{point}"), 2] += by_m


def gap_m(one, other):
    return np.linalg.norm(one[:, None] - other, axis=-1).min()


def test_hands_that_touch_do_so_although_their_depths_are_misjudged(solve):
    truth = hands.fingertips_together()
    assert gap_m(*(hand_points_m(truth, side)[-1] for side in "lr")) < 0.01
    observations = camera_with_hands(truth)
    misjudge_depth(observations, "l", -0.15)
    motion = solve(observations)
    gaps_m = list(map(gap_m, hand_points_m(motion, "l"), hand_points_m(motion, "r")))
    assert np.median(gaps_m) < 0.03  # Between the middles of the fingers, which are nearly 2 cm thick.
    assert max(gaps_m) < 0.2  # Also in the first frames.


def test_a_finger_on_the_chin_is_there_although_its_depth_is_misjudged(solve):
    truth = hands.finger_on_chin()
    observations = camera_with_hands(truth)
    misjudge_depth(observations, "r", 0.12)
    wanted, got = (
        np.diff(perform.places_m(m, "skullbase", "r_radiocarpal"), axis=1) for m in (truth, solve(observations))
    )
    assert np.linalg.norm(got - wanted, axis=-1)[15:].mean() < 0.055


def test_touches_survive_on_a_figure_with_broad_shoulders():
    figure = replace(perform.SKELETON, centers_m=perform.SKELETON.centers_m * (1.4, 1, 1))
    clasped = Transfer(figure).apply(hands.fingertips_together())
    assert gap_m(*(hand_points_m(clasped, side)[-1] for side in "lr")) < 0.02
    truth = hands.finger_on_chin()
    assert np.allclose(*(hand_points_m(m, "r")[-1, 8] for m in (truth, Transfer(figure).apply(truth))), atol=0.01)


@settings(max_examples=25)
@given(st.slices(21), st.slices(6), st.sampled_from([np.nan, np.inf, 0.0, 1e300, 0.1]))
def test_nonsense_in_a_hand_never_gives_a_pose_that_is_not_finite(points, columns, number):
    observations = camera_with_hands(hands.forearms_forward(1))
    for observation in observations[:2] + observations[10:20]:
        observation.hands[1][points, columns] = number
    assert np.isfinite(solve_live(observations).joint_positions_m()).all()
