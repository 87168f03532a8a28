import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from formats.take import TakeWriter, read_observations, read_poses, write_take
from humanoid import rotations
from humanoid.contacts import widened
from humanoid.errors import HanimLiveError
from humanoid.face import Face
from humanoid.layouts import KINECT_V2, MEDIAPIPE_POSE
from humanoid.observation import Camera, Observation, Shot
from humanoid.pose import Pose
from humanoid.skeleton import standard_skeleton

ROOT = Path(__file__).parents[2]


def frame(time_s, height_m=1.7, camera=None):
    random, skeleton = np.random.default_rng(0), standard_skeleton(1, height_m)
    layout = MEDIAPIPE_POSE if camera else KINECT_V2
    points = random.uniform(size=(len(layout.points), 6))
    turns = rotations.about((0.0, 1.0, 0.0), random.uniform(size=len(skeleton.names)))
    pose = Pose(time_s, skeleton, random.uniform(size=3), turns, tuple(widened([True, False]).tolist()), camera is None)
    return Observation(time_s, layout, points, camera), pose


def execute(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


@pytest.fixture
def take(tmp_path):
    write_take([frame(n / 30) for n in range(600)], tmp_path / "a.take")
    return tmp_path / "a.take"


def test_a_take_returns_what_was_recorded_while_camera_and_proportions_change(tmp_path):
    frames = [frame(0), frame(0.1, 1.8, Camera(640, 480, 450)), frame(0.25, 1.7, Camera(1280, 720, 900))]
    frames.append((Observation.of(0.3, KINECT_V2), frame(0.3)[1]))
    with TakeWriter.create(tmp_path / "new folder") as writer:
        for observation, pose in frames:
            writer.add(observation, pose)
    assert list(writer.path.parent.iterdir()) == [writer.path]
    stored = zip(frames, read_observations(writer.path), read_poses(writer.path), strict=True)
    for (observation, pose), its_observation, its_pose in stored:
        assert (its_observation.time_s, its_observation.camera) == (observation.time_s, observation.camera)
        assert its_observation.layout is observation.layout
        np.testing.assert_allclose(its_observation.points, observation.points, atol=1e-6)
        assert (its_pose.time_s, its_pose.contacts, its_pose.measured) == (pose.time_s, pose.contacts, pose.measured)
        np.testing.assert_allclose(its_pose.joint_positions_m(), pose.joint_positions_m(), atol=1e-5)


def test_a_take_keeps_cuts_turns_zoom_up_and_every_contact(tmp_path):
    frames = [frame(n / 30, camera=Camera(640, 480, 400 + 100 * (n > 1) * n)) for n in range(6)]
    for observation, _ in frames[2:4]:
        observation.shot, observation.up = Shot(1, (0.5, 0.5, -0.5, 0.5), True, False), (-1.0, 0.0, 0.0)
    for _, pose in frames[1:4]:
        pose.contacts = (False,) * 4 + (True,) * 7
    write_take(frames, path := tmp_path / "a.take")
    assert [(seen.shot, seen.up, seen.camera) for seen in read_observations(path)] == [
        (seen.shot, seen.up, seen.camera) for seen, _ in frames
    ]
    assert [pose.contacts for pose in read_poses(path)] == [pose.contacts for _, pose in frames]
    assert [pose.contacts[-1] for pose in read_poses(path, gap_s=0.06)] == [False, True, False, False]


def test_no_take_overwrites_another(take):
    content = take.read_bytes()
    with TakeWriter.create(take.parent, "a") as second, TakeWriter.create(take.parent, "a.take") as third:
        assert (second.path.name, third.path.name) == ("a-2.take", "a-3.take")
    assert take.read_bytes() == content


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("../up", "_up"),
        ("a:b?", "a_b_"),
        ("NUL", "_NUL"),
        ("con .x", "_con .x"),
        ("COM¹", "_COM¹"),
        ("..", "take"),
        ("Tänzer 1.5", "Tänzer 1.5"),
    ],
)
def test_a_name_stays_a_name_inside_the_folder(tmp_path, name, stem):
    with TakeWriter.create(tmp_path, name) as writer:
        assert writer.path == tmp_path / f"{stem}.take"


RECORD_FOR_A_WHILE = """
import pathlib, sys, time
from formats.take import TakeWriter
from tests.formats.test_take import frame
writer = TakeWriter.create(pathlib.Path(sys.argv[1]), "killed")
for n in range(3000):
    writer.add(*frame(n / 30))
    print(n, flush=True)
    time.sleep(1 / 30)
"""


def test_a_killed_recording_loses_under_a_second_of_frames(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", RECORD_FOR_A_WHILE, tmp_path], cwd=ROOT, stdout=subprocess.PIPE
    ) as child:
        added = [child.stdout.readline() for _ in range(70)]
        child.kill()
        added += child.stdout.readlines()
    times_s = [observation.time_s for observation in read_observations(tmp_path / "killed.take")]
    assert len(added) - len(times_s) < 30
    assert times_s == [n / 30 for n in range(len(times_s))]


def test_frames_reach_the_file_itself_though_no_more_follow(tmp_path):
    with TakeWriter.create(tmp_path) as writer:
        writer.add(*frame(0))
        deadline = time.monotonic() + 30
        while not list(read_observations(writer.path)):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        copy = shutil.copy(writer.path, tmp_path / "copy.take")
    assert len(list(read_observations(copy))) == 1


def test_a_failed_write_is_reported_and_the_take_still_opens(tmp_path):
    writer = TakeWriter.create(tmp_path)
    execute(writer.path, "CREATE TRIGGER full BEFORE INSERT ON samples BEGIN SELECT raise(FAIL, 'disk is full'); END")
    writer.add(*frame(0))
    with pytest.raises(HanimLiveError, match=r"disk is full.*Free some space"):
        writer.close()
    execute(writer.path, "DROP TRIGGER full")
    assert list(read_observations(writer.path)) == []


def test_tracks_and_tables_of_a_later_release_are_passed_over(take):
    execute(
        take,
        """CREATE TABLE edits (what TEXT);
        INSERT INTO tracks VALUES (90, 'breath', 0, '{}'), (91, 'body', 1, '{"layout": "new"}');
        INSERT INTO samples VALUES (NULL, 90, 0.5, x'00'), (NULL, 91, 0.5, x'00');""",
    )
    assert len(list(read_observations(take))) == len(list(read_poses(take))) == 600


def test_a_later_format_asks_for_an_upgrade(take):
    execute(take, "PRAGMA user_version = 2")
    with pytest.raises(HanimLiveError, match="Upgrade"):
        list(read_observations(take))


def test_a_truncated_take_is_refused(take):
    take.write_bytes(take.read_bytes()[:-50_000])
    with pytest.raises(HanimLiveError, match="cut short"):
        list(read_observations(take))


def test_hands_faces_and_expressions_stay_with_their_own_frames(tmp_path):
    random, frames = np.random.default_rng(1), [frame(n / 30) for n in range(16)]
    for n, (observation, pose) in enumerate(frames):
        observation.hands = tuple(random.uniform(size=(21, 6)) if n & bit else None for bit in (1, 2))
        observation.face = Face(random.uniform(size=4), random.uniform(size=52)) if n & 4 else None
        pose.expressions = random.uniform(size=52) if n % 3 else None
    write_take(frames, tmp_path / "a.take")

    def parts(observation, pose):
        face = observation.face
        return *observation.hands, face and face.turn, face and face.weights, pose.expressions

    stored = zip(read_observations(tmp_path / "a.take"), read_poses(tmp_path / "a.take"), strict=True)
    for given, kept in zip(frames, stored, strict=True):
        for part, its_part in zip(parts(*given), parts(*kept), strict=True):
            assert its_part is None if part is None else its_part == pytest.approx(part, abs=1e-6)


def test_a_take_from_before_hands_and_faces_opens_whole():
    path = Path(__file__).with_name("body_only.take")  # Three frames of the first demo. Never remake it.
    frames = list(zip(read_observations(path), read_poses(path), strict=True))
    assert [observation.time_s for observation, _ in frames] == pytest.approx(np.arange(3) * 1001 / 30000)
    for observation, pose in frames:
        assert observation.has_person and pose.measured
        assert (observation.hands, observation.face, pose.expressions) == ((None, None), None, None)
