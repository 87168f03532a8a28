import numpy as np
import pytest
from typer.testing import CliRunner

from capture.files.playback import paced
from formats.motions.reading import read_motion
from hanim_live.cli import app
from hanim_live.takes.take import Take
from humanoid.errors import HanimLiveError
from tests.rigs import FRAMES, RATE_HZ, bvh_text, error_m


def run(*arguments):
    assert CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).exit_code == 0


@pytest.fixture
def dance(tmp_path):
    (tmp_path / "dance.bvh").write_text(bvh_text("poser"))
    return tmp_path / "dance.bvh"


@pytest.mark.parametrize(
    "middle", ["a.x3d", "a.x3d --interpolators --tolerance 0", "a.glb", "a.bvh --t-pose --names mixamo --units in"]
)
def test_a_motion_survives_each_format_that_is_both_written_and_read(dance, tmp_path, middle):
    name, *options = middle.split()
    run("convert", dance, "-o", tmp_path / name, *options)
    run("convert", tmp_path / name, "-o", tmp_path / "last.bvh")
    assert error_m(read_motion(tmp_path / "last.bvh").motion) < 0.001


def test_a_motion_becomes_a_take_or_another_level_of_articulation(dance, tmp_path):
    run("convert", dance, "-o", tmp_path / "dance.take")
    assert error_m(Take(tmp_path / "dance.take").motion()) < 0.001
    run("convert", dance, "-o", tmp_path / "simple.bvh", "--loa", 1)
    assert (tmp_path / "simple.bvh").read_text().count("CHANNELS") == 18


def test_a_saved_map_can_be_edited_and_is_then_not_overwritten(dance, tmp_path):
    out, saved = tmp_path / "out.x3d", tmp_path / "rig.map"
    run("convert", dance, "-o", out, "--save-map", saved)
    assert " l_elbow " in out.read_text().partition("<HAnimMotion")[2]
    saved.write_text(saved.read_text().replace("l_elbow", ""))
    run("convert", dance, "-o", out, "--map", saved)
    assert " l_elbow " not in out.read_text().partition("<HAnimMotion")[2]
    with pytest.raises(HanimLiveError, match="has been changed since"):
        run("convert", dance, "-o", out, "--save-map", saved)


def test_a_motion_plays_in_order_to_its_last_frame(dance):
    times_s = [poses[0].time_s for poses in paced({1: read_motion(dance).motion}, loop=False)]
    assert (np.diff(times_s) > 0).all() and [times_s[0], times_s[-1]] == pytest.approx([0, (FRAMES - 1) / RATE_HZ])
