"""Every writer is offered every kind of precious file, and nothing is lost."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import hanim_live
from hanim_live import HanimLiveError, Take
from humanoid.behaviours import behaviour
from tests.commands import QUICK_FORMATS, run
from tests.sensor_files import ntu_text, person, v2_csv_text

BOARD = "--squares", "4x5", "--square-size", "5cm"


def command(*words):
    """`OUT` stands for the name."""
    return lambda out, overwrite: run(*(out if word == "OUT" else word for word in words), *["--overwrite"] * overwrite)


# Each has the suffix that it writes, and is called with a name and whether to overwrite.
WRITERS = {
    **{f"convert {suffix}": (suffix, command("convert", "walk.take", "-o", "OUT")) for suffix in QUICK_FORMATS},
    "upgrade": (".x3d", command("convert", "figure.x3d", "-o", "OUT")),
    "preview": (".mp4", command("convert", "kinect.csv", "-o", "beside.bvh", "--preview", "OUT")),
    "save-map": (".map", command("convert", "motion.bvh", "-o", "beside.bvh", "--save-map", "OUT")),
    "figure": (".x3d", command("figure", "--loa", "0", "-o", "OUT")),
    "script": (".js", command("script", "-o", "OUT")),
    "board": (".pdf", command("calibrate", "--print-board", "OUT")),
    "write_motion": (".bvh", lambda out, yes: hanim_live.write_motion(behaviour("wave", 0.1), out, overwrite=yes)),
    "export": (".csv", lambda out, yes: Take("walk.take").export(out, overwrite=yes)),
}
# These are only ever refused here: a take is never replaced, and the videos show no board.
REFUSED = {
    "convert .take": (".take", command("convert", "kinect.csv", "-o", "OUT")),
    "new": (".take", lambda out, _: run("new", out)),
    "calibrate": (".toml", command("calibrate", "a.mp4", "b.mp4", *BOARD, "-o", "OUT")),
}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    Take.create(folder / "walk.take", "walk", 0.1)
    (folder / "kinect.csv").write_text(v2_csv_text(np.arange(5) / 30))
    (folder / "pair").write_text(ntu_text([{1: person(x=-0.5), 2: person(x=1, distance=3.5)}] * 10))
    hanim_live.write_motion(behaviour("wave", 0.1), folder / "motion.bvh")
    run("figure", "--loa", 1, "--segments", "-o", folder / "figure.x3d")
    for name in "a.mp4", "b.mp4", "lenses.toml":
        (folder / name).write_text(f"stands for {name}")
    return folder


@pytest.fixture(autouse=True)
def _among_inputs(prepared, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(prepared, tmp_path / "work"))


def assert_refused(write, name, overwrite, words):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(HanimLiveError, match=words):
        write(name, overwrite)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("writer", WRITERS | REFUSED)
def test_a_take_is_never_replaced_and_a_strangers_file_not_without_overwrite(writer):
    suffix, write = (WRITERS | REFUSED)[writer]
    shutil.copy("walk.take", f"renamed{suffix}")
    assert_refused(write, f"renamed{suffix}", True, "never overwritten")
    for content in Path("kinect.csv").read_bytes(), b"\0\0\0\x18ftypisom" + bytes(99), b"HIERARCHY\nROOT Hips\n{\n":
        Path(f"precious{suffix}").write_bytes(content)
        assert_refused(write, f"precious{suffix}", False, "never overwritten" if suffix == ".take" else "--overwrite")


@pytest.mark.parametrize("writer", WRITERS)
def test_our_own_export_is_replaced_until_somebody_changes_it(writer):
    suffix, write = WRITERS[writer]
    out = Path(f"out{suffix}")
    write(out, False)
    write(out, False)
    edited = out.read_bytes() + b"Hips = vl5\n"
    out.write_bytes(edited)
    assert_refused(write, out, False, "has been changed")
    write(out, True)
    assert out.read_bytes() != edited


@pytest.mark.parametrize("writer", [*(f"convert {suffix}" for suffix in QUICK_FORMATS), "figure", "script", "preview"])
def test_an_export_is_known_by_its_content_where_nothing_is_remembered(writer):
    suffix, write = WRITERS[writer]
    write(f"first{suffix}", False)
    moved = Path(f"first{suffix}").rename(f"moved{suffix}")
    before = moved.stat()
    write(moved, False)
    assert not os.path.samestat(before, moved.stat())


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("kinect.csv", ["convert", "kinect.csv", "-o", "OUT"]),
        ("motion.bvh", ["convert", "motion.bvh", "-o", "OUT"]),
        ("motion.bvh", ["convert", "motion.bvh", "-o", "beside.bvh", "--save-map", "OUT"]),
        ("figure.x3d", ["convert", "figure.x3d", "-o", "OUT"]),
        ("figure.x3d", ["convert", "walk.take", "--avatar", "figure.x3d", "-o", "OUT"]),
        ("a.mp4", ["convert", "a.mp4", "-o", "beside.bvh", "--preview", "OUT"]),
        ("b.mp4", ["convert", "a.mp4", "b.mp4", "--cameras", "rig.toml", "-o", "beside.bvh", "--preview", "OUT"]),
        ("lenses.toml", ["calibrate", "a.mp4", "b.mp4", *BOARD, "--lenses", "lenses.toml", "-o", "OUT"]),
    ],
)
def test_an_input_is_never_replaced_under_any_of_its_names(name, words):
    camera = "size = [640, 480]\nmatrix = [[500, 0, 320], [0, 500, 240], [0, 0, 1]]\ndistortions = [0, 0, 0, 0]\n"
    placed = (f'[cam_{n}]\nname = "{n}"\n{camera}rotation = [0, 0, 0]\ntranslation = [{n}, 0, 3]\n' for n in (1, 2))
    Path("rig.toml").write_text("".join(placed))
    os.link(name, f"link-{name}")
    for spelling in name, Path(name).absolute(), f"link-{name}":
        assert_refused(command(*words), spelling, True, "is an input")


@pytest.mark.parametrize(
    "write",
    [command("convert", "pair.take", "-o", "OUT"), lambda out, yes: Take("pair.take").export(out, overwrite=yes)],
)
def test_a_name_that_was_not_typed_may_hold_only_the_same_export(write):
    run("convert", "pair", "--people", 2, "-o", "pair.take")
    run("convert", "walk.take", "-o", "walk-2.bvh")
    assert_refused(write, "walk.bvh", False, r"walk-2\.bvh.*--overwrite")
    write("walk.bvh", True)
    Take("pair.take").edit("trim", end_s=0.1)
    write("walk.bvh", False)
    assert "Frames: 4\n" in Path("walk-2.bvh").read_text()
