import csv
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hanim_live.archive import batch, job
from hanim_live.archive.ledger import Ledger
from hanim_live.export import ExportOptions
from humanoid.errors import HanimLiveError
from tests.hanim_live.archive.stand_in import copying
from tests.sensor_files import v2_csv_text


@pytest.fixture
def convert(make, monkeypatch):
    """In this process, as starting workers takes seconds."""
    monkeypatch.setattr(batch, "on_this_machine", lambda jobs, _: ((each, job.run(each)) for each in jobs))
    return lambda *typed, out="out", suffix=".bvh", **options: batch.convert_archive(
        list(typed), copying(out, **options), suffix, 1, None
    )


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["lab"], {"a.bvh", "day/a.bvh", "day/deep/b.bvh"}),
        (["lab/day", "more"], {"lab/day/a.bvh", "lab/day/deep/b.bvh", "more/a.bvh"}),
        (["lab/**/a.*"], {"a.bvh", "day/a.bvh"}),
        (["lab/a.mp4", "lab/day/../a.mp4", "lab/*.mp4"], {"a.bvh"}),
    ],
)
def test_the_tree_is_kept_below_what_the_inputs_share(make, convert, written, typed, expected):
    make("lab/a.mp4", "lab/day/a.mp4", "lab/day/deep/b.mp4", "more/a.mp4")
    convert(*typed)
    assert written().keys() == expected


def test_no_input_takes_anothers_output_in_this_run_or_a_later_one(make, convert, written):
    make("lab/walk.mp4", "lab/Walk.trc", "lab/run.mp4", "more/run.mp4")
    convert("lab")
    make("lab/run.trc")
    convert("lab")
    convert("more")
    assert written() == {
        "walk.mp4.bvh": "lab/walk.mp4",
        "Walk.trc.bvh": "lab/Walk.trc",
        "run.bvh": "lab/run.mp4",
        "run.trc.bvh": "lab/run.trc",
        "run.mp4.bvh": "more/run.mp4",
    }


def test_strays_are_skipped_but_a_damaged_file_among_its_kind_is_tried(make, convert, statuses):
    make("lab/README", "lab/.DS_Store", "lab/._a.mp4", "lab/.git/b.mp4", "lab/plan.txt", "lab/damaged.csv")
    make("lab/good.csv", text=v2_csv_text([0, 0.03, 0.06]))
    make("lab/openpose/a_000_keypoints.json", "lab/openpose/a_001_keypoints.json", text='{"people": []}')
    convert("lab")
    tried = {name for name, status in statuses().items() if status != "skipped"}
    assert tried == {"lab/good.csv", "lab/damaged.csv", "lab/openpose"}
    assert len(statuses()) == 8


@pytest.mark.parametrize("people", [1, 2])
@pytest.mark.parametrize("out", ["lab", "lab/out"])
def test_outputs_among_the_inputs_are_never_inputs_and_replace_none(make, convert, statuses, out, people):
    make("lab/a.mp4", "lab/b.bvh")
    convert("lab", out="lab/earlier", suffix=".glb")
    convert("lab", out=out, people=people)
    convert("lab", out=out, people=people)
    assert statuses(out) == {"lab/a.mp4": "up to date", "lab/b.bvh": "up to date"}
    assert Path("lab/b.bvh").read_text() == "lab/b.bvh"


def test_only_what_changed_or_went_missing_is_done_again(make, convert, statuses, written):
    make("lab/same.mp4", "lab/changed.mp4", "lab/deleted.mp4")
    convert("lab")
    make("lab/changed.mp4", text="new")
    os.remove("out/deleted.bvh")
    convert("lab")
    assert [name for name, status in statuses().items() if status != "converted"] == ["lab/same.mp4"]
    assert written()["changed.bvh"] == "new"
    convert("lab", exporting=ExportOptions(units="m"))
    assert set(statuses().values()) == {"converted"}


def test_a_result_that_was_edited_by_hand_is_replaced_only_with_overwrite(make, convert, written):
    make("lab/a.mp4")
    convert("lab")
    make("out/a.bvh", text="same size")
    for options in {}, {"exporting": ExportOptions(units="m")}:
        with pytest.raises(HanimLiveError, match="1 of 1"):
            convert("lab", **options)
        assert written() == {"a.bvh": "same size"}
    convert("lab", overwrite=True)
    assert written() == {"a.bvh": "lab/a.mp4"}


def test_another_days_result_of_the_same_name_is_kept_when_its_input_has_gone(make, convert, written):
    make("monday/walk.mp4", "tuesday/walk.mp4")
    convert("monday")
    shutil.rmtree("monday")
    convert("tuesday")
    assert written() == {"walk.bvh": "monday/walk.mp4", "walk.mp4.bvh": "tuesday/walk.mp4"}


def test_another_recording_on_the_same_card_does_not_cost_the_earlier_result(make, convert, written, capsys):
    make("card/walk.mp4", text="monday")
    convert("card")
    convert("card", exporting=ExportOptions(units="m"))
    assert written() == {"walk.bvh": "monday"}
    make("card/walk.mp4", text="tuesday")
    convert("card")
    (kept,) = written().keys() - {"walk.bvh"}
    assert written() == {"walk.bvh": "tuesday", kept: "monday"}
    assert str(Path("out", kept)) in capsys.readouterr().out


def test_a_ledger_of_the_first_format_still_tells_results_from_edited_files(make, convert, written):
    make("lab/a.mp4", "lab/b.mp4", "out/a.bvh", "out/b.bvh", text="12345")
    with closing(sqlite3.connect("out/.hanim-live-ledger")) as database, database:
        database.execute("CREATE TABLE outputs (name TEXT PRIMARY KEY, entry TEXT)")
        for name, size in ("a", 5), ("b", 99):
            entry = [f"../lab/{name}.mp4", "0" * 32, {f"{name}.bvh": size}, "", 0]
            database.execute("INSERT INTO outputs VALUES (?, ?)", (f'"{name}.bvh"', json.dumps(entry)))
    with pytest.raises(HanimLiveError, match="1 of 2"):
        convert("lab")
    assert written() == {"a.bvh": "12345", "b.bvh": "12345"}


def test_a_file_that_convert_did_not_write_is_kept(make, convert, written):
    make("lab/a.mp4", "lab/b.mp4", "out/a.bvh")
    make("lab/c.mp4", text="fault")
    with pytest.raises(HanimLiveError, match="2 of 3"):
        convert("lab")
    make("out/c.bvh", "lab/c.mp4")
    with pytest.raises(HanimLiveError, match="2 of 3"):
        convert("lab")
    assert written() == {"a.bvh": "out/a.bvh", "b.bvh": "lab/b.mp4", "c.bvh": "out/c.bvh"}


def test_the_terminal_gets_a_few_lines_and_the_table_gets_all_as_text(make, convert, capsys):
    names = [f"={number}+1,[red].mp4" for number in range(30)]
    make(*names, text="fault")
    with pytest.raises(HanimLiveError, match="31 of 31"):
        convert(".", "@gone.mp4")
    assert len(capsys.readouterr().out.splitlines()) < 15
    with open("out/convert-summary.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))[1:]
    assert {Path(row[0]).name for row in rows} == {*names, "@gone.mp4"}
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row)


@pytest.mark.parametrize(
    ("typed", "options", "words"),
    [
        ("lab", {"out": "all.bvh"}, "Name a folder"),
        ("lab", {"suffix": ".dae"}, "not a format"),
        ("lab", {"suffix": ".csv", "exporting": ExportOptions(t_pose=True)}, "--format bvh"),
        ("lab", {"preview": Path("a.mp4")}, "--preview"),
        ("lab/*.avi", {}, "matches no file"),
        ("elsewhere", {}, "does not exist"),
        ("0", {}, "camera"),
    ],
)
def test_a_request_that_cannot_work_is_refused_before_anything_is_made(make, convert, typed, options, words):
    make("lab/a.mp4")
    with pytest.raises(HanimLiveError, match=words):
        convert(typed, **options)
    assert os.listdir() == ["lab"]


def test_two_runs_cannot_share_a_folder(make, convert):
    make("lab/a.mp4")
    convert("lab")
    with closing(Ledger(Path("out"))), pytest.raises(HanimLiveError, match="Another convert"):
        convert("lab")
