"""--start, --end, --up and --follow, and what a conversion says about how it went."""

import csv
import shutil

import numpy as np
import pytest

import hanim_live
from formats.take import read_poses
from hanim_live.sources.marking import Account, Logbook, how_it_went
from humanoid import rotations
from humanoid.behaviours import behaviour
from humanoid.edits import apply_edits, edit_from
from humanoid.layouts import KINECT_V2
from humanoid.marks import CUT, MARK_COUNT
from humanoid.observation import Observation, Shot
from tests.commands import refusal, run
from tests.sensor_files import azure_text, empty_room, ntu_text, person, v2_csv_text

TIMES_S = np.arange(60) / 30


@pytest.fixture
def table(tmp_path):
    (tmp_path / "in.csv").write_text(v2_csv_text(TIMES_S))
    return tmp_path / "in.csv"


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_start_and_end_choose_a_part_of_a_table_a_take_an_edited_take_and_a_motion(table, tmp_path):
    for name in "a.take", "edited.take", "a.bvh":
        run("convert", table, "-o", tmp_path / name)
    hanim_live.Take(tmp_path / "edited.take").edit("trim", start_s=0.9)
    for name, frames in ("in.csv", 31), ("a.take", 31), ("a.bvh", 31), ("edited.take", 18):
        run("convert", tmp_path / name, "-o", tmp_path / "out.csv", "--start", 0.5, "--end", 1.5)
        assert [len(rows := rows_of(tmp_path / "out.csv")), rows[0]["time_s"]] == [frames, "0"]


def test_a_part_of_a_video_keeps_the_videos_times(tmp_path):
    seen = hanim_live.observe(empty_room(tmp_path / "a.mp4"), start_s=0.5, end_s=0.8, up="-x", face=False)
    assert [(round(one.time_s, 3), one.up) for one in seen] == [(time_s, (-1, 0, 0)) for time_s in (0.5, 0.6, 0.7, 0.8)]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--start 3", "ends at 1.97 s"),
        ("--start 1 --end 1", "a later end"),
        ("--start 1.001 --end 1.002", "no frame between"),
        ("--up sideways", "not an axis"),
        ("--follow 3,4", "no place for --follow"),
        ("--follow left --people 2", "Leave one out"),
    ],
)
def test_a_bad_choice_is_refused(table, options, words):
    assert words in refusal("convert", table, "-o", "out.bvh", *options.split(), folder=table.parent)
    assert not table.with_name("out.bvh").exists()


def test_a_live_source_has_no_start(tmp_path):
    assert "--start is not for" in refusal("live", "osc://", "--port", 0, "--start", 1, folder=tmp_path)


def test_a_processor_share_is_only_for_a_camera_or_a_video(tmp_path):
    assert "--processor is not for" in refusal("live", "osc://", "--port", 0, "--processor", 20, folder=tmp_path)


def test_up_names_an_axis_of_the_file_and_is_kept_in_a_take(table, tmp_path):
    (tmp_path / "azure.json").write_text(azure_text(TIMES_S))
    assert next(hanim_live.observe(tmp_path / "azure.json", up="-y")).up == (0, 1, 0)
    run("convert", table, "-o", tmp_path / "a.take", "--up", "x")
    assert next(hanim_live.observe(tmp_path / "a.take")).up == (-1, 0, 0)  # A Kinect's X points to its left.
    assert next(hanim_live.observe(tmp_path / "a.take", up="+Y")).up == (0, 1, 0)


def test_up_overrules_the_guess_for_a_motion_file_and_a_body_that_lies_rests_on_the_floor(tmp_path):
    hanim_live.write_motion(behaviour("stand", 1), tmp_path / "a.bvh")
    lying = hanim_live.read_motion(tmp_path / "a.bvh", up="z")
    assert np.ptp(lying.joint_positions_m()[0, :, 1]) < 0.4
    assert all(lying.contacts[5, list(hanim_live.CONTACTS).index(name)] for name in ("seat", "back", "head"))


def test_an_imported_foot_is_planted_on_a_box_but_not_at_the_top_of_the_jump_onto_it(tmp_path):
    motion = behaviour("stand", 3)
    flight_s = (motion.times_s - 1).clip(0, 0.6)
    motion.translations_m[:, 1] += 3.6 * flight_s - 4.9 * flight_s**2
    hanim_live.write_motion(motion, tmp_path / "a.bvh")
    is_planted = hanim_live.read_motion(tmp_path / "a.bvh").contacts[:, :2]
    assert is_planted[np.abs(motion.times_s - 1.3) > 0.4].all()
    assert not is_planted[np.abs(motion.times_s - 1.3) < 0.25].any()


@pytest.mark.parametrize(("follow", "x_m"), [(None, 0.1), ("left", -1.0)])
def test_follow_chooses_among_a_kinects_bodies(tmp_path, follow, x_m):
    (tmp_path / "two.skeleton").write_text(ntu_text([{1: person(x=-1.0), 2: person(x=0.1)}] * 20))
    assert next(hanim_live.observe(tmp_path / "two.skeleton", follow=follow)).positions_m[0, 0] == pytest.approx(x_m)


def test_cuts_camera_motion_tilt_and_doubt_are_put_into_words():
    logbook, times_s = Logbook(), np.arange(100) / 10
    for frame, time_s in enumerate(times_s):
        seen = Observation.of(time_s, KINECT_V2, person(), 0.2 if 70 <= frame <= 80 or frame == 5 else 1.0)
        seen.shot = Shot(int(frame >= 20) + (frame >= 55), is_moving=30 <= frame <= 45)
        logbook.note(seen)
    marks = logbook.marks(
        times_s, (times_s > 7.5) & (times_s < 8.55), rotations.about((1, 0, 0), np.full(100, np.radians(25)))
    )
    assert how_it_went({1: Account(times_s, np.ones(100, bool), marks)}) == [
        "It has 2 cuts, at 2.0 s, 5.5 s, where the motion was joined.",
        "The camera moved from 3.0 to 4.5 s, so travel is an estimate.",
        "The sensor was taken to be tilted by 25°; --up states which way is up.",
        "Tracking had low confidence from 7.0 to 8.5 s.",
    ]


@pytest.mark.parametrize("speed", [0.5, 3.0])
def test_the_mark_of_a_cut_moves_with_the_edits(speed):
    motion = behaviour("walk", 4)
    motion.marks = np.zeros((len(motion), MARK_COUNT), np.uint8)
    motion.marks[motion.times_s.searchsorted(2.03), CUT] = 1
    edits = [edit_from({"kind": "trim", "start_s": 1}), edit_from({"kind": "retime", "speed": speed})]
    edited = apply_edits(motion, edits, None)
    assert edited.times_s[edited.marks[:, CUT] > 0] == pytest.approx([1.03 / speed], abs=0.07)


@pytest.mark.parametrize("name", ["edited", "two_people", "made"])
def test_the_last_releases_takes_open_whole(shared, tmp_path, name):
    take = hanim_live.Take(shutil.copy(shared / f"released/{name}.take", tmp_path))
    assert take.motion(take.people).contacts.shape[1] == 11
    assert all(len(pose.contacts) == 11 for pose in read_poses(take.path))
