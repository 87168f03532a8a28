import inspect
import subprocess
import sys
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest

import hanim_live
from formats.x3d.mannequin import figure_x3d
from humanoid.skeleton import standard_skeleton
from tests import commands
from tests.sensor_files import ntu_text, person, v2_csv_text

ROOT = Path(__file__).parents[2]
# What docs/python.md promises. Arguments and members may be added, but none of these may change.
OBSERVING = "* field_of_view_deg hands face models layout input_fps"
WRITING = "fps avatar units t_pose names interpolators tolerance_deg"
ARGUMENTS = {
    "observe": f"source {OBSERVING} cameras",
    "observe_people": f"source people {OBSERVING}",
    "solve": "observations * causal figure loa",
    "read_motion": "path * map_file animation",
    "write_motion": f"motion path * {WRITING}",
    "avatar_skeleton": "path",
    "Retargeter": "figure * loa",
    "Retargeter.step": "self observation",
    "Observation.of": "time_s layout positions_m confidence",
    "Motion.from_poses": "poses",
    "Motion.sampled_at": "self times_s",
    "Take": "path",
    "Take.create": "path source duration_s",
    "Take.motion": "self person",
    "Take.edit": "self kind * person",
    "Take.export": f"self path * person {WRITING}",
}
MEMBERS = {
    "Observation": "time_s layout positions_m confidence pixels camera hands face has_person",
    "Pose": "time_s skeleton translation_m rotations contacts measured expressions joint_positions_m mirrored",
    "Motion": "skeleton times_s translations_m rotations contacts measured expressions joint_positions_m pose",
    "Skeleton": "names parents centers_m",
    "Take": "edits undo redo",
}


def run(*arguments, folder):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], cwd=folder, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("name", ARGUMENTS)
def test_promised_arguments_stay(name):
    parameters = inspect.signature(attrgetter(name)(hanim_live)).parameters
    in_order, _, by_name = (part.split() for part in ARGUMENTS[name].partition("*"))
    assert [key for key, each in parameters.items() if each.kind is each.POSITIONAL_OR_KEYWORD][
        : len(in_order)
    ] == in_order
    assert set(by_name) <= set(parameters)


def test_promised_members_stay_and_every_public_name_is_documented():
    assert all(hasattr(getattr(hanim_live, owner), name) for owner in MEMBERS for name in MEMBERS[owner].split())
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert [name for name in hanim_live.__all__ if f"`{name}" not in page or not getattr(hanim_live, name)] == []


@pytest.mark.parametrize("avatar", [None, "small.x3d"])
def test_python_gives_what_convert_does(tmp_path, monkeypatch, avatar):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(v2_csv_text(np.arange(40) / 30))
    Path("small.x3d").write_bytes(figure_x3d(standard_skeleton(1, 1.2)))
    options = ["--avatar", avatar] if avatar else []
    commands.run("convert", "in.csv", "-o", "command.bvh", "--units", "m", *options)
    hanim_live.write_motion(hanim_live.solve(hanim_live.observe("in.csv")), "script.bvh", units="m", avatar=avatar)
    assert Path("script.bvh").read_text() == Path("command.bvh").read_text()
    assert len(hanim_live.read_motion("script.bvh")) == 40


def test_each_person_keeps_a_place(tmp_path):
    (tmp_path / "in").write_text(ntu_text([{1: person(x=-0.5), 2: person(x=1)}] * 10))
    tracks = list(zip(*hanim_live.observe_people(tmp_path / "in", 3), strict=True))
    assert [{seen.has_person for seen in track} for track in tracks] == [{True}, {True}, {False}]
    assert abs(tracks[0][-1].positions_m[0, 0] - tracks[1][-1].positions_m[0, 0]) == pytest.approx(1.5)


def test_joints_of_ones_own_drive_a_figure_of_ones_own(tmp_path):
    (tmp_path / "small.x3d").write_bytes(figure_x3d(standard_skeleton(1, 1.2)))
    (tmp_path / "in.csv").write_text(v2_csv_text([0, 0.03]))
    joints_m = next(hanim_live.observe(tmp_path / "in.csv")).positions_m
    retargeter = hanim_live.Retargeter(hanim_live.avatar_skeleton(tmp_path / "small.x3d"))
    pose = retargeter.step(hanim_live.Observation.of(0.0, hanim_live.LAYOUTS["kinect_v2"], joints_m))
    assert pose.measured
    assert pose.joint_positions_m()[pose.skeleton.names.index("skullbase"), 1] == pytest.approx(1.1, abs=0.05)


@pytest.mark.parametrize(
    "call",
    [
        lambda: hanim_live.Retargeter(loa=5),
        lambda: hanim_live.solve([]),
        lambda: hanim_live.read_motion(__file__),
        lambda: next(hanim_live.observe_people("0", 7)),
        lambda: next(hanim_live.observe("json", input_fps=0)),
    ],
)
def test_a_wrong_call_raises_our_error(call):
    with pytest.raises(hanim_live.HanimLiveError):
        call()


def test_the_example_that_converts_a_folder(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.csv").touch()
    (tmp_path / "in/b.csv").write_text(v2_csv_text(np.arange(40) / 30))
    done = run(ROOT / "examples/convert_folder.py", "in", "out", folder=tmp_path)
    assert done.stdout == "b.csv: 40 frames, 100% of them measured\n"
    assert "a.csv is empty" in done.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["b.bvh"]


def test_the_example_that_prints_knee_angles(tmp_path):
    lines = run(ROOT / "examples/knee_angles.py", ROOT / "recordings/demo.take", folder=tmp_path).stdout.splitlines()
    left_deg = [int(line.split()[3]) for line in lines]
    assert 0 <= min(left_deg) < 25 < 45 < max(left_deg) < 160


def test_the_example_that_walks_and_waves(tmp_path):
    run(ROOT / "examples/walk_and_wave.py", "hello.take", "hello.glb", folder=tmp_path)
    motion = hanim_live.read_motion(tmp_path / "hello.glb")
    wrist_m = motion.joint_positions_m()[:, motion.skeleton.names.index("r_radiocarpal"), 1]
    assert wrist_m[0] < 1.1 < 1.4 < wrist_m[len(motion) // 2]
