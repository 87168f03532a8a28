from contextlib import closing

import numpy as np
import pytest

from formats import take
from hanim_live import Take, observe_people
from hanim_live.conversion import Conversion
from hanim_live.sources.options import SourceOptions
from tests.sensor_files import ffmpeg, ntu_text, person


def convert(source, out, people=None):
    return Conversion(source=source, out=out, reading=SourceOptions(people=people), overwrite=True).run().files


def test_each_person_gets_a_file_in_one_space_directly_and_through_a_take(tmp_path):
    frames = [{1: person(x=-0.5)} | ({2: person(x=1, distance=3.5)} if n >= 10 else {}) for n in range(40)]
    (tmp_path / "in").write_text(ntu_text(frames))
    assert convert(tmp_path / "in", tmp_path / "x.take", 3) == [tmp_path / "x.take"]
    assert take.people_in(tmp_path / "x.take") == [0, 1]
    for source, people in ("in", 3), ("x.take", None):
        written = convert(tmp_path / source, tmp_path / "x.bvh", people)
        assert written == [tmp_path / "x-1.bvh", tmp_path / "x-2.bvh"]
        first, second = (np.loadtxt(path.read_text().partition("Frame Time")[2].splitlines()[1:]) for path in written)
        np.testing.assert_allclose((second - first)[:, :3], [[150, 0, -100]] * 40, atol=5)


@pytest.mark.parametrize("people", [1, 2])
@pytest.mark.slow
def test_in_a_video_a_stranger_does_not_take_the_place_of_a_hidden_performer(shared, tmp_path, people):
    scene = """[0]fps=8,crop=640:720:0:0,pad=1100:720:0:0:gray,
        drawbox=300:60:340:640:gray:fill:enable='between(n,6,13)'[a];
        [1]fps=8,crop=340:760:130:380,scale=250:-2[b];[a][b]overlay=800:100:enable='gte(n,3)'"""
    inputs = "-i", shared / "video/demo/demo_dance.mp4", "-i", shared / "video/marker_truth/squat/video.mp4"
    ffmpeg(*inputs, "-filter_complex", scene, "-frames:v", 19, tmp_path / "in.mp4")
    with closing(observe_people(tmp_path / "in.mp4", people, hands=False, face=False)) as frames:
        across_px = np.array([[seen.pixels[:, 0].mean() for seen in everyone] for everyone in frames])
    assert np.isnan(across_px[6:14, 0]).all()
    assert (across_px[[*range(6), 17, 18], 0] < 640).all()
    assert (across_px[9:, 1:] > 800).all()


def test_an_edited_take_keeps_all_of_its_people(tmp_path):
    (tmp_path / "in").write_text(ntu_text([{1: person(x=-0.5), 2: person(x=1, distance=3.5)}] * 40))
    convert(tmp_path / "in", tmp_path / "x.take", 2)
    Take(tmp_path / "x.take").edit("trim", start_s=0.0, end_s=0.5)
    written = convert(tmp_path / "x.take", tmp_path / "x.bvh")
    assert [path.name for path in written] == ["x-1.bvh", "x-2.bvh"]
    assert all("Frames: 16\n" in path.read_text() for path in written)
