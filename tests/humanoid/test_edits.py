import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from humanoid import rotations
from humanoid.behaviours import BEHAVIOURS, behaviour
from humanoid.edits import apply_edits, edit_from
from humanoid.edits.frames import heading_rad
from humanoid.edits.layers import layered_pose
from humanoid.edits.loop_points import loop_points
from humanoid.errors import HanimLiveError
from tests.retarget import performances as perform
from tests.retarget.hands import gesturing
from tests.retarget.performances import places_m
from tests.retarget.test_hands import palm_normals

BALLS = "l_metatarsophalangeal_2", "r_metatarsophalangeal_2"


def source(name, skeleton, duration_s):
    if name == "elsewhere":  # A walk that starts far off and goes along +X.
        motion = perform.turn(behaviour("walk", 3), "humanoid_root", perform.Y, np.pi / 2)
        motion.translations_m = motion.translations_m[:, ::-1] * (1, 1, -1) + (5, 0, -3)
        return motion
    return gesturing(2) if name == "gestures" else behaviour(name, duration_s)


def edited(motion, *edits):
    return apply_edits(motion, [edit_from(edit) for edit in edits], source)


def planted_speed_m_s(motion):
    speeds = np.linalg.norm(np.diff(places_m(motion, *BALLS), axis=0), axis=-1) * 30
    return speeds[motion.contacts[1:, :2] & motion.contacts[:-1, :2]].max()


def kink_m(motion):
    return np.linalg.norm(np.diff(motion.joint_positions_m(), 2, axis=0), axis=-1).max()


@pytest.mark.parametrize("name", BEHAVIOURS)
def test_a_behaviour_repeats_exactly_with_planted_feet_above_the_floor(name):
    once, long = behaviour(name), behaviour(name, 5)
    assert np.allclose(np.abs((once.rotations[0] * once.rotations[-1]).sum(axis=-1)), 1)
    assert planted_speed_m_s(long) < 0.01
    assert long.joint_positions_m()[..., 1].min() > 0
    assert long.contacts.any(axis=1).all() == (name != "run")


def test_a_walk_swings_each_arm_against_its_leg_and_a_wave_is_above_the_shoulder():
    wrist, ankle, root = places_m(behaviour("walk"), "l_radiocarpal", "l_talocrural", "humanoid_root")[..., 2].T
    assert np.corrcoef(wrist - root, ankle - root)[0, 1] < -0.8
    assert np.diff(places_m(behaviour("wave"), "r_shoulder", "r_radiocarpal")[..., 1]).min() > 0


def test_a_wave_shows_the_palm():
    assert palm_normals(behaviour("wave"), "r")[:, 2].min() > 0.8


def test_trim_keeps_exactly_the_range():
    motion = perform.walk_squat_jump()
    trimmed = edited(motion, {"kind": "trim", "start_s": 2, "end_s": 5})
    assert trimmed.times_s[[0, -1]] == pytest.approx([0, 3])
    assert np.array_equal(trimmed.rotations, motion.rotations[60:151])


def test_a_cut_shortens_by_its_range_and_carries_on_from_the_same_spot():
    motion = perform.walk_squat_jump()
    cut = edited(motion, {"kind": "cut", "start_s": 0.5, "end_s": 4.9})
    assert cut.times_s[-1] == pytest.approx(motion.times_s[-1] - 4.4)
    assert np.ptp(cut.translations_m[:, 2]) < 0.25
    assert np.allclose(cut.rotations[-100:], motion.rotations[-100:])


def test_retiming_keeps_the_rate_and_the_poses():
    motion = behaviour("walk", 4)
    fast = edited(motion, {"kind": "retime", "speed": 2})
    assert np.allclose(fast.times_s, motion.times_s[:61])
    assert np.allclose(fast.joint_positions_m(), motion.joint_positions_m()[::2])


def test_smoothing_removes_shake_and_keeps_feet_planted():
    truth, shaky = behaviour("walk", 4), behaviour("walk", 4)
    perform.turn(shaky, "l_shoulder", perform.X, 0.05 * np.cos(np.pi * np.arange(len(shaky))))
    shaky.rotations[::2] *= -1
    smooth = edited(shaky, {"kind": "smooth"})
    assert np.abs(places_m(smooth, "l_radiocarpal") - places_m(truth, "l_radiocarpal"))[6:-6].max() < 0.02
    assert np.linalg.norm(np.diff(places_m(smooth, "l_radiocarpal")[6:-6], 2, axis=0), axis=-1).max() < 0.01
    assert planted_speed_m_s(smooth) < 0.05


def test_mirroring_reflects_every_joint_even_of_an_uneven_skeleton():
    motion = behaviour("wave")
    motion.skeleton.centers_m[motion.skeleton.names.index("r_elbow"), 1] += 0.03
    mirrored = edited(motion, {"kind": "mirror"})
    assert np.allclose(places_m(mirrored, "l_radiocarpal"), places_m(motion, "r_radiocarpal") * (-1, 1, 1))


def test_walking_in_place_keeps_the_sway_and_loses_the_travel():
    travel_m = edited(behaviour("walk", 6), {"kind": "in_place"}).translations_m
    assert np.abs(travel_m[:, 2]).max() < 0.01
    assert np.ptp(travel_m[:, 0]) > 0.02


@pytest.mark.parametrize("motion", [perform.waving(4), behaviour("walk", 3)], ids=["on the spot", "travelling"])
def test_a_loop_ends_on_its_first_pose_at_its_first_speed(motion):
    looped = edited(motion, {"kind": "loop"})
    positions_m = looped.joint_positions_m()
    relative_m = positions_m - positions_m[:, :1] * (1, 0, 1)
    assert np.allclose(relative_m[0], relative_m[-1])
    assert (
        np.abs(np.diff(positions_m[:2], axis=0) - np.diff(positions_m[-2:], axis=0)).max()
        <= 1.2 * kink_m(looped)
        < 0.15
    )


def skating_m_s(motion):
    """Of a foot that is on the floor, whatever the contacts say."""
    balls_m = places_m(motion, *BALLS)
    is_down = balls_m[..., 1] < 0.022
    return (np.linalg.norm(np.diff(balls_m, axis=0), axis=-1) * 30)[is_down[1:] & is_down[:-1]].max()


@pytest.mark.parametrize("duration_s", [2.2, 2.5, 2.75, 3.0])
@pytest.mark.parametrize(
    ("start", "edit"),
    [
        ("walk", {"kind": "loop"}),
        ("walk", {"kind": "join", "source": "stand"}),
        ("walk", {"kind": "join", "source": "walk", "blend_s": 1}),
        ("stand", {"kind": "join", "source": "elsewhere"}),
        ("walk", {"kind": "cut", "start_s": 1, "end_s": 1.5}),
        ("wave", {"kind": "layer", "source": "walk", "parts": ["legs"], "start_s": 0.5, "end_s": 1.9}),
    ],
)
def test_no_blend_skates_sinks_or_hops(start, edit, duration_s):
    motion = edited(behaviour(start, duration_s), edit)
    assert planted_speed_m_s(motion) < 0.05
    assert skating_m_s(motion) < skating_m_s(behaviour("walk")) + 0.05
    assert places_m(motion, *BALLS)[..., 1].min() > 0.015
    soles_m = places_m(motion, *BALLS, "l_talocrural", "r_talocrural")[..., 1] - (0.02, 0.02, 0.08, 0.08)
    assert soles_m.min(axis=1).max() < 0.02


def test_a_loop_that_has_strayed_closes_on_planted_feet():
    there = edited(behaviour("stand", 1), {"kind": "join", "source": "walk", "duration_s": 0.7})
    strayed = edited(there, {"kind": "join", "source": "stand", "duration_s": 1.5})
    assert 0.2 < strayed.translations_m[-1, 2] < 0.5
    looped = edited(strayed, {"kind": "loop"})
    assert looped.joint_positions_m()[-1] == pytest.approx(looped.joint_positions_m()[0], abs=1e-3)
    assert planted_speed_m_s(looped) < 0.05


@pytest.mark.parametrize("duration_s", [4, 120])
def test_the_best_loop_of_a_walk_is_a_whole_number_of_strides(duration_s):
    walk = behaviour("walk", duration_s)
    best = loop_points(walk)[0]
    looped = edited(walk, {"kind": "loop", "start_s": best.start_s, "end_s": best.end_s})
    strides = looped.times_s[-1] / behaviour("walk").times_s[-1]
    assert strides == pytest.approx(max(round(strides), 1), abs=1e-6)
    assert best.mismatch_m < 1e-3


def test_the_best_loop_is_not_the_part_that_stands_still():
    motion = edited(behaviour("stand", 5), {"kind": "join", "source": "walk", "duration_s": 4})
    assert loop_points(motion)[0].start_s > 4.5


def test_a_join_lines_up_position_and_heading():
    joined = edited(behaviour("stand", 2), {"kind": "join", "source": "elsewhere"})
    assert joined.times_s[-1] == pytest.approx(4.6)
    assert np.abs(heading_rad(joined.rotations[:, 0])).max() < 0.15
    assert np.abs(joined.translations_m[:, 0]).max() < 0.15
    assert joined.translations_m[-1, 2] == pytest.approx(3.15, abs=0.2)
    assert kink_m(joined) < 1.5 * kink_m(behaviour("walk", 3))


def test_layered_hands_repeat_and_leave_the_body_alone():
    motion = perform.waving(5)
    layered = edited(motion, {"kind": "layer", "source": "gestures", "parts": ["hands"]})
    finger = motion.skeleton.names.index("l_metacarpophalangeal_2")
    assert np.allclose(layered.rotations[:40, finger], gesturing(2).rotations[:40, finger])
    assert np.allclose(places_m(layered, "l_radiocarpal", "r_knee"), places_m(motion, "l_radiocarpal", "r_knee"))


def test_walking_legs_carry_a_waving_upper_body_from_a_chosen_time():
    layered = edited(behaviour("wave", 6), {"kind": "layer", "source": "walk", "parts": ["legs"], "start_s": 2})
    assert np.abs(layered.translations_m[:60, 2]).max() < 0.03
    assert layered.translations_m[-1, 2] == pytest.approx(4.4, abs=0.2)
    assert np.diff(places_m(layered, "r_shoulder", "r_radiocarpal")[..., 1]).min() > 0
    assert planted_speed_m_s(edited(layered, {"kind": "trim", "start_s": 2.4})) < 0.02


def test_a_live_pose_gets_walking_legs_on_the_spot():
    waving, walk = behaviour("wave", 3), behaviour("walk")
    pose = layered_pose(waving.pose(43), walk, ["legs"])
    knee, elbow = map(walk.skeleton.names.index, ("l_knee", "r_elbow"))
    assert np.allclose(pose.rotations[knee], walk.rotations[10, knee])
    assert np.array_equal(pose.rotations[elbow], waving.rotations[43, elbow])
    assert abs(pose.translation_m[2]) < 0.03


def key(time_s, **fields):
    return {"kind": "key", "time_s": time_s, **fields}


def test_a_moved_hand_arrives_at_its_key_and_only_within_its_range():
    motion = perform.waving(5)
    posed = edited(motion, key(2, move_m={"right_hand": (0.05, 0.5, 0.3)}, start_s=1, end_s=3))
    moved_m = (places_m(posed, "r_radiocarpal") - places_m(motion, "r_radiocarpal"))[:, 0]
    assert moved_m[60] == pytest.approx((0.05, 0.5, 0.3), abs=1e-4)
    assert not moved_m[np.r_[:31, 90:150]].any()


@pytest.mark.parametrize("time_s", [1, 1.034, 2.967, 3])
def test_a_correction_at_an_end_of_its_range_arrives_without_a_jump(time_s):
    motion = behaviour("stand")
    posed = edited(motion, key(time_s, move_m={"right_hand": (0, 0.12, 0)}, start_s=1, end_s=3))
    raised_m = (places_m(posed, "r_radiocarpal") - places_m(motion, "r_radiocarpal"))[:, 0, 1]
    assert raised_m[round(30 * time_s)] == pytest.approx(0.12, abs=1e-3)
    assert np.abs(np.diff(raised_m)).max() < 0.02


def test_a_correction_of_one_bad_frame_leaves_its_neighbours_alone():
    motion = behaviour("stand")
    posed = edited(motion, key(2, move_m={"right_hand": (0, 0.12, 0)}, start_s=59 / 30, end_s=61 / 30))
    assert np.flatnonzero((posed.rotations != motion.rotations).any(axis=(1, 2))).tolist() == [60]


def test_a_lowered_pelvis_bends_the_knees_over_feet_that_stay():
    motion = behaviour("stand")
    posed = edited(motion, key(1, move_m={"pelvis": (0, -0.4, -0.1)}))
    assert np.allclose(places_m(posed, *BALLS), places_m(motion, *BALLS), atol=1e-4)
    assert places_m(posed, "l_knee")[-1, 0, 2] > 0.2


def test_keys_make_an_animation_and_a_later_one_leaves_earlier_poses_alone():
    up, out = key(1, move_m={"left_hand": (0, 0.6, 0.3)}), key(3, turn_deg={"l_shoulder": (0, 0, 40)})
    two = edited(behaviour("stand"), up, out)
    three = edited(behaviour("stand"), up, out, key(2, move_m={"left_hand": (0, -0.1, 0)}))
    moved_m = places_m(three, "l_radiocarpal") - places_m(two, "l_radiocarpal")
    assert np.allclose(moved_m[[0, 30, 60, 90, 120], 0, 1], (0, 0, -0.1, 0, 0), atol=1e-4)


@given(st.sampled_from(["left_hand", "right_foot", "pelvis"]), st.tuples(*[st.floats(-3, 3)] * 3))
def test_no_drag_bends_a_hinge_backwards_or_sinks_a_foot(handle, by_m):
    posed = edited(behaviour("stand", 0.2), key(0.1, move_m={handle: by_m}))
    elbow, knee = (posed.rotations[:, posed.skeleton.names.index(joint)] for joint in ("l_elbow", "r_knee"))
    assert np.isfinite(posed.joint_positions_m()).all()
    assert (elbow[:, 0] * elbow[:, 3]).max() < 1e-3
    assert (knee[:, 0] * knee[:, 3]).min() > -1e-3
    assert places_m(posed, "l_talocrural", "r_talocrural")[..., 1].min() > 0.07


def test_a_joint_turns_no_further_than_its_limit():
    posed = edited(behaviour("stand"), key(0, turn_deg={"l_elbow": (90, 0, 0)}))
    assert np.allclose(posed.rotations[0, posed.skeleton.names.index("l_elbow")], rotations.about(perform.X, 0.3))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"kind": "trim", "start_s": 9}, "within 0 to 4.00 s"),
        ({"kind": "cut", "start_s": 0, "end_s": 4}, "everything"),
        ({"kind": "retime", "speed": 0}, "speed"),
        ({"kind": "smooth", "window_s": float("nan")}, "window_s"),
        ({"kind": "twirl"}, "twirl"),
        ({"kind": "layer", "source": "walk", "parts": ["tail"]}, "tail"),
        (key(1, turn_deg={"elbow": (1, 2, 3)}), "no joint 'elbow'"),
        (key(5), "no pose at 5 s"),
        (key(1, start_s=2), "outside its own range"),
    ],
)
def test_an_impossible_edit_names_its_cause(edit, cause):
    with pytest.raises(HanimLiveError, match=cause):
        edited(behaviour("stand"), edit)


SECONDS = st.floats(0, 2.5)
ANY_EDIT = st.one_of(
    st.fixed_dictionaries({"kind": st.sampled_from(["trim", "cut"]), "start_s": SECONDS, "end_s": SECONDS}),
    st.fixed_dictionaries({"kind": st.sampled_from(["mirror", "in_place", "smooth", "loop"])}),
    st.fixed_dictionaries({"kind": st.just("retime"), "speed": st.floats(0.5, 20)}),
    st.fixed_dictionaries({"kind": st.just("join"), "source": st.just("run"), "blend_s": SECONDS}),
    st.fixed_dictionaries(
        {"kind": st.just("layer"), "source": st.just("run"), "parts": st.just(["legs"]), "start_s": SECONDS}
    ),
)


@given(st.lists(ANY_EDIT, max_size=4))
def test_any_edits_give_an_even_finite_motion_and_leave_the_original_alone(edits):
    motion = behaviour("walk", 2)
    try:
        result = edited(motion, *edits)
    except HanimLiveError:
        result = motion
    assert np.allclose(result.times_s, np.arange(len(result.rotations)) / 30)
    assert np.allclose(np.linalg.norm(result.rotations, axis=-1), 1)
    assert np.array_equal(motion.joint_positions_m(), behaviour("walk", 2).joint_positions_m())
