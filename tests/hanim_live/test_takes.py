import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from typer.testing import CliRunner

from formats.take import read_observations, write_take
from hanim_live import HanimLiveError, Observation, Retargeter, Take
from hanim_live.cli import app
from hanim_live.takes.solved import is_solved
from tests.hanim_live.test_convert import bvh_timing
from tests.retarget import performances as perform
from tests.retarget.performances import places_m
from tests.retarget.sensors import kinect


@pytest.fixture
def recorded(tmp_path):
    step = Retargeter().step
    write_take(((seen, step(seen)) for seen in kinect(perform.waving(4))), tmp_path / "wave.take")
    return tmp_path / "wave.take"


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_edits_are_kept_in_the_take_and_undone_and_redone_later(recorded):
    Take(recorded).edit("trim", start_s=1, end_s=3)
    Take(recorded).edit("retime", speed=2)
    assert Take(recorded).motion().times_s[-1] == pytest.approx(1)
    assert Take(recorded).undo()
    assert Take(recorded).motion().times_s[-1] == pytest.approx(2)
    assert Take(recorded).redo()
    assert [edit["kind"] for edit in Take(recorded).edits] == ["trim", "retime"]
    assert len(list(read_observations(recorded))) == 120


def test_a_new_edit_ends_what_could_be_redone_and_a_refused_one_changes_nothing(recorded):
    take = Take(recorded)
    take.edit("mirror")
    take.undo()
    take.edit("loop")
    before = recorded.read_bytes()
    with pytest.raises(HanimLiveError, match="empty"):
        take.edit("trim", start_s=30)
    assert not take.redo()
    assert recorded.read_bytes() == before
    assert take.edits == [{"kind": "loop", "blend_s": 0.5}]


def test_a_layered_take_outlives_its_file(recorded, tmp_path):
    walker = Take.create(tmp_path / "walk.take", "walk", 3)
    walker.edit("layer", source=recorded, parts=["upper_body"])
    recorded.unlink()
    motion = Take(walker.path).motion()
    assert np.diff(places_m(motion, "l_hip", "l_radiocarpal")[..., 1]).min() > 0.3
    assert motion.translations_m[-1, 2] > 3


def test_opening_a_take_does_not_change_it_and_solves_it_only_once(recorded):
    before = recorded.read_bytes()
    first = Take(recorded).motion()
    assert is_solved(recorded.rename(recorded.with_name("renamed.take")))
    assert np.array_equal(Take(recorded.with_name("renamed.take")).motion().rotations, first.rotations)
    assert recorded.with_name("renamed.take").read_bytes() == before


def test_stored_edits_of_format_1_keep_their_meaning(tmp_path):
    take = Take.create(tmp_path / "old.take", "stand", 4)
    stored = [
        '{"kind":"trim","start_s":0.0,"end_s":3.0}',
        '{"kind":"cut","start_s":1.0,"end_s":2.0,"blend_s":0.3}',
        '{"kind":"retime","speed":0.5}',
        '{"kind":"join","source":"walk","blend_s":0.4,"duration_s":1.4}',
        '{"kind":"layer","source":"wave","parts":["right_arm"],"start_s":0.0,"end_s":null,"blend_s":0.3}',
        '{"kind":"key","time_s":1.0,"move_m":{"pelvis":[0,-0.2,0]},"turn_deg":{},"start_s":null,"end_s":2.0}',
        *(
            '{"kind":"smooth","window_s":0.2}',
            '{"kind":"mirror"}',
            '{"kind":"in_place"}',
            '{"kind":"loop","blend_s":0.5}',
        ),
    ]
    with closing(sqlite3.connect(take.path)) as database, database:
        database.executemany("INSERT INTO edits VALUES (NULL, ?, 0)", zip(stored))
    motion = take.motion()
    assert motion.times_s[-1] == pytest.approx(4.5)
    assert motion.translations_m[15, 1] == pytest.approx(-0.2, abs=0.02)
    assert np.diff(places_m(motion, "l_shoulder", "l_radiocarpal")[..., 1]).min() > 0


def test_a_take_with_a_place_that_nobody_took_is_edited_and_says_so(tmp_path):
    steps, frames = [Retargeter().step for _ in range(2)], []
    for seen in kinect(perform.waving(2)):
        nobody = Observation.of(seen.time_s, seen.layout, person=1)
        frames += [(seen, steps[0](seen)), (nobody, steps[1](nobody))]
    write_take(frames, tmp_path / "lone.take")
    take = Take(tmp_path / "lone.take")
    take.edit("trim", end_s=1)
    assert take.notes == ["Person 2 was never seen."]
    assert list(take.to_export()) == [1]


def test_the_command_line_lists_loop_points_and_loops_the_best(tmp_path):
    take = Take.create(tmp_path / "a.take", "walk", 4)
    _, start_s, _, end_s, *_ = run("edit", take.path, "loop-points").stdout.split()
    run("edit", take.path, "loop", "--best")
    assert take.edits == [{"kind": "loop", "blend_s": 0.5, "start_s": float(start_s), "end_s": float(end_s)}]
    assert take.motion().times_s[-1] == pytest.approx(float(end_s) - float(start_s) - 0.5, abs=1e-3)


def test_the_command_line_animates_from_nothing_and_exports_the_edits(tmp_path, read_bvh):
    take, out = tmp_path / "a.take", tmp_path / "a.bvh"
    run("new", take, "--seconds", 3)
    run("edit", take, "key", 1, "--move", "Left-Hand=0, 0.6,0.3")
    run("edit", take, "trim", "--end", 2)
    run("edit", take, "mirror")
    run("edit", take, "undo")
    assert [json.loads(line)["kind"] for line in run("edit", take, "list").stdout.splitlines()] == ["key", "trim"]
    run("convert", take, "-o", out)
    assert bvh_timing(out) == (61, pytest.approx(1 / 30))
    wrist_cm = read_bvh(out).positions["l_radiocarpal"]
    assert wrist_cm[30] - wrist_cm[0] == pytest.approx((0, 60, 30), abs=1.5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["new", "a.take"], "never overwritten"),
        (["new", "b.take", "skip"], "stand, walk"),
        (["edit", "a.take", "undo"], "no edit"),
        (["edit", "a.take", "key", "1", "--move", "pelvis=1"], "three numbers"),
        (["convert", "a.take", "-o", "a.bvh", "--causal"], "Leave out --causal"),
    ],
)
def test_a_wrong_command_names_its_cause_and_writes_nothing(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    before = Take.create("a.take").path.read_bytes()
    with pytest.raises(HanimLiveError, match=cause):
        run(*arguments)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
