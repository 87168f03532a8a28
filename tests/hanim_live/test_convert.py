import importlib.util
import os
import subprocess
import sys

import numpy as np
import pytest

from tests.commands import finished
from tests.sensor_files import empty_room, ntu_text, person, v2_csv_text

needs_video = pytest.mark.skipif(not importlib.util.find_spec("mediapipe"), reason="needs MediaPipe")
OWN_PROCESS = "pass"  # For what happens on import, and for lines that FFmpeg or MediaPipe might print.


@pytest.fixture
def run(tmp_path):
    """With `before`, the command gets a process of its own, in which that code runs first."""

    def run(*arguments, before=None):
        if before is None:
            return finished(*arguments, folder=tmp_path)
        command = [sys.executable, "-c", f"{before}\nfrom hanim_live.cli import main\nmain()", *map(str, arguments)]
        environment = {**os.environ, "HANIM_LIVE_DEBUG": ""}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=600)

    return run


@pytest.fixture
def refusal(run, tmp_path):
    """The one line with which a command fails, having written nothing."""

    def refusal(*arguments, before=None):
        files = {path: path.read_bytes() for path in tmp_path.iterdir()}
        done = run(*arguments, before=before)
        assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1), done.stderr
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == files
        return done.stderr

    return refusal


def bvh_timing(path):
    frames, frame_time = (line.split()[-1] for line in path.read_text().splitlines() if line.startswith("Frame"))
    return int(frames), float(frame_time)


@pytest.mark.parametrize(("options", "timing"), [([], (61, 1 / 30)), (["--causal", "--fps", "24"], (49, 1 / 24))])
def test_a_performance_with_dropped_frames_keeps_its_two_seconds(run, tmp_path, options, timing):
    (tmp_path / "in.csv").write_text(v2_csv_text(np.delete(np.arange(61), [3, 4, 5, 20, 41, 42]) / 30))
    assert run("convert", "in.csv", "-o", "OUT.BVH", "--loa", "1", *options).returncode == 0
    assert bvh_timing(tmp_path / "OUT.BVH") == pytest.approx(timing)
    assert (tmp_path / "OUT.BVH").read_text().count("CHANNELS") == 18


def test_a_take_made_from_a_file_converts_in_turn(run, tmp_path):
    (tmp_path / "in.skeleton").write_text(ntu_text([{1: person()}] * 20))
    assert run("convert", "in.skeleton", "-o", "kept.take").returncode == 0
    assert run("convert", "kept.take", "-o", "out.x3d").returncode == 0
    assert "HAnimMotion" in (tmp_path / "out.x3d").read_text()


@pytest.mark.parametrize(
    ("content", "out", "complaint"),
    [
        (None, "out.bvh", "does not exist"),
        (b"", "out.bvh", "is empty"),
        (ntu_text([{1: person()}] * 3).encode()[:-500], "out.bvh", "cut short"),
        (ntu_text([{}] * 3).encode(), "out.bvh", "Nobody was found"),
        (ntu_text([{}] * 3).encode(), "out.take", "Nobody was found"),
        pytest.param(b"Dear diary,\n" * 500, "out.bvh", "is not a video", marks=needs_video),
        pytest.param(bytes(range(256)) * 50, "out.bvh", "is not a video", marks=needs_video),
        (b"1", "out.dae", "ends with .bvh or"),
        (b"1", "missing/out.bvh", "there is no folder"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line(refusal, tmp_path, content, out, complaint):
    if content is not None:
        (tmp_path / "in.txt").write_bytes(content)
    before = OWN_PROCESS if complaint == "is not a video" else None
    assert complaint in refusal("convert", "in.txt", "-o", out, before=before)


def test_converting_never_overwrites_a_take(refusal, tmp_path):
    (tmp_path / "in.csv").write_text(v2_csv_text([0]))
    (tmp_path / "old.take").write_text("a performance")
    assert "never overwritten" in refusal("convert", "in.csv", "-o", "old.take")


@needs_video
def test_a_video_with_nobody_in_it_gets_one_line(refusal, tmp_path):
    assert "Nobody was found" in refusal(
        "convert", empty_room(tmp_path / "room.mp4"), "-o", "out.bvh", before=OWN_PROCESS
    )


@needs_video
def test_a_missing_camera_gets_one_line(refusal):
    assert "Camera 63 gives no picture" in refusal("live", "63", "--no-browser", "--port", "0", before=OWN_PROCESS)


WITHOUT_LIBGLES = """
import ctypes
class Loader(ctypes.CDLL):
    def __init__(self, name, *rest, **options):
        if "libmediapipe" in str(name):
            raise OSError("libGLESv2.so.2: cannot open shared object file: No such file or directory")
        super().__init__(name, *rest, **options)
ctypes.CDLL = Loader
"""
WITHOUT_VIDEO_PACKAGES = "import sys; sys.modules.update(cv2=None, mediapipe=None)"


@needs_video
def test_a_missing_system_library_is_named_with_its_cure(refusal, tmp_path):
    line = refusal("convert", empty_room(tmp_path / "room.mp4"), "-o", "out.bvh", before=WITHOUT_LIBGLES)
    assert "libGLESv2.so.2" in line
    assert "libgles2" in line or sys.platform != "linux"


def test_without_the_video_packages_skeletons_convert_and_a_video_says_why_not(run, refusal, tmp_path):
    (tmp_path / "in.csv").write_text(v2_csv_text(np.arange(10) / 30))
    (tmp_path / "in.mp4").write_bytes(bytes(100))
    assert run("convert", "in.csv", "-o", "out.bvh", before=WITHOUT_VIDEO_PACKAGES).returncode == 0
    assert "cv2" in refusal("convert", "in.mp4", "-o", "out.bvh", before=WITHOUT_VIDEO_PACKAGES)


def test_a_users_own_capture_module_gets_one_line(refusal, tmp_path):
    (tmp_path / "capture.py").write_text("raise RuntimeError('ran')")
    assert "capture.py hides" in refusal("--help", before=OWN_PROCESS)


def test_help_loads_no_heavy_library(run):
    blocked = "import sys; sys.modules.update(dict.fromkeys(['numba', 'scipy', 'cv2', 'mediapipe']))"
    done = run("--help", before=blocked)
    assert done.returncode == 0 and "convert" in done.stdout


@needs_video
def test_a_preview_lasts_as_long_as_the_performance_and_shows_the_left_arm_on_the_left(run, tmp_path):
    import cv2

    (tmp_path / "in.csv").write_text(v2_csv_text(np.delete(np.arange(31), [3, 4, 5]) / 30))
    assert run("convert", "in.csv", "-o", "out.bvh", "--preview", "look.mp4").returncode == 0
    video = cv2.VideoCapture(str(tmp_path / "look.mp4"))
    assert (video.get(cv2.CAP_PROP_FRAME_COUNT), video.get(cv2.CAP_PROP_FPS)) == (31, 30)
    blue, _, red = video.read()[1][:, :540].astype(int).transpose(2, 0, 1)
    # The person holds out their left arm, which a sensor that they face sees on its right.
    assert np.nonzero(red - blue > 150)[1].max() > 270 + 100
    assert 270 - 60 < np.nonzero(blue - red > 80)[1].min() < 270


@pytest.mark.parametrize("preview", ["in.mp4", "look.gif", "nowhere/look.mp4"])
def test_a_preview_that_cannot_be_written_or_would_replace_the_input_is_refused(refusal, tmp_path, preview):
    (tmp_path / "in.mp4").write_bytes(b"a video")
    assert preview in refusal("convert", "in.mp4", "-o", "out.bvh", "--preview", preview)
