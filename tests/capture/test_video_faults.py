"""Damaged videos, folders of pictures, small performers, and addresses with secrets."""

import socket
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from capture.addresses import without_secrets
from hanim_live import HanimLiveError, observe
from hanim_live.archive.inputs import find
from tests.sensor_files import empty_room, ffmpeg

pytest.importorskip("mediapipe")

from capture.video.file import VideoFile

BODY_ONLY = {"hands": False, "face": False}


def times_s(source, **options):
    return [each.time_s for each in observe(source, **BODY_ONLY, **options)]


@pytest.mark.parametrize("lost", [1, 3])
def test_a_video_goes_on_after_damaged_frames(tmp_path, lost, caplog):
    video = empty_room(tmp_path / "room.mp4", "-c:v", "libx264", "-g", "1")
    data = bytearray(video.read_bytes())
    at = data.index(b"mdat") + 4
    pictures = []
    while len(pictures) < 5 + lost:  # Each unit of H.264 follows its length, and those of kind 5 are pictures.
        pictures += [at] * (data[at + 4] & 31 == 5)
        at += 4 + int.from_bytes(data[at : at + 4])
    for at in pictures[5:]:
        data[at : at + 64] = bytes(64)
    video.write_bytes(data)
    assert times_s(video) == pytest.approx(np.arange(20) / 10)
    assert f"{lost} damaged frame" in caplog.text


def test_a_damaged_end_is_mentioned_and_a_trimmed_start_is_not(tmp_path, caplog):
    ffmpeg("-ss", 1, "-i", empty_room(tmp_path / "room.mp4"), "-c", "copy", tmp_path / "trimmed.mp4")
    assert len(times_s(tmp_path / "trimmed.mp4")) == 10 and "sooner" not in caplog.text
    video = empty_room(tmp_path / "damaged.mp4", "-g", "1")
    data = video.read_bytes()
    end = data.rindex(b"moov") - 4
    video.write_bytes(data[: end // 2] + bytes(end - end // 2) + data[end:])
    assert len(times_s(video)) < 15 and "sooner than it says" in caplog.text


def test_a_gap_in_a_video_has_frames_of_nobody(tmp_path, caplog):
    video = empty_room(tmp_path / "gap.mkv", "-vf", "select='lt(n,5)+gt(n,14)'", "-fps_mode", "vfr")
    assert times_s(video) == pytest.approx(np.arange(20) / 10)
    assert "1.0 s of it are missing" in caplog.text and "sooner" not in caplog.text


def test_a_bare_stream_takes_a_rate_and_a_container_refuses_one(tmp_path):
    with closing(VideoFile(empty_room(tmp_path / "raw.h264"), 50)) as video:
        assert list(video.times_s()) == pytest.approx(np.arange(20) / 50)
    with pytest.raises(HanimLiveError, match="times of its own"):
        times_s(empty_room(tmp_path / "room.mp4"), input_fps=50)


def test_a_folder_of_numbered_pictures_is_a_video(tmp_path, caplog):
    (folder := tmp_path / "shot 2").mkdir()
    empty_room(folder / "frame%d.jpg", "-frames:v", "12")
    (folder / "frame4.jpg").unlink()
    (folder / "frame7.jpg").write_bytes(b"damaged")
    assert times_s(folder, input_fps=50) == pytest.approx(np.delete(np.arange(12), 3) / 50)
    assert "1 damaged frame" in caplog.text and "assumed" not in caplog.text
    assert times_s(folder)[-1] == pytest.approx(11 / 30) and "30 frames a second are assumed" in caplog.text
    assert [(each.path, each.is_stray) for each in find([str(tmp_path)], lambda *_: False, has_legend=False)] == [
        (folder, False)
    ]


def test_a_small_grey_performer_is_found_by_default(shared):
    assert all(each.has_person for each in observe(shared / "cases/grey_walk.mp4", **BODY_ONLY))


def test_somebody_who_is_left_out_is_mentioned(shared, tmp_path, caplog):
    one, two = shared / "cases/upright_frontal.mp4", tmp_path / "two.mp4"
    ffmpeg("-i", one, "-filter_complex", "fps=5,split[a][b];[a][b]hstack", two)
    times_s(two)
    assert "--people 2" in caplog.text


SECRETS = [
    "rtsp://admin:hunter2@{}/stream",
    "http://{}/video?key=hunter2",
    "rtmp://{}/live/hunter2",
    "rtsp://{}/user=admin&password=hunter2&channel=1",
    "rtsp://admin:hunter2/x@{}/stream",
    "rtsp://admin:x@hunter2?#@{}/stream",
    "http://{}/video?user=a@hunter2",
    "rtsp:/admin:hunter2@{}/stream?x",
    "admin:hunter2@{}/stream",
    "ws://admin:hunter2@{}",
]


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize("form", SECRETS)
def test_no_secret_of_an_address_is_shown(form):
    assert "hunter2" not in without_secrets(form.format("camera.local:554"))


def test_an_address_keeps_its_host_and_a_file_its_name():
    assert without_secrets("rtsp://admin:p@ss@camera.local:554/a?b") == "rtsp://camera.local:554/..."
    assert without_secrets("C:/takes/me@home.mp4") == "C:/takes/me@home.mp4"


@pytest.mark.parametrize("form", [*SECRETS[:4], *SECRETS[-3:]])
def test_no_secret_is_in_an_error_or_a_log(form, closed_port, capfd):
    with pytest.raises(HanimLiveError) as refusal:
        times_s(form.format(closed_port))
    assert "hunter2" not in f"{refusal.value}{capfd.readouterr()}"


@pytest.mark.parametrize("words", ["convert {} -o out/", "live --no-browser --record {}", "calibrate {} -o rig.toml"])
def test_no_command_prints_or_stores_a_secret(words, closed_port, tmp_path):
    command = [sys.executable, "-m", "hanim_live", *words.format(SECRETS[2].format(closed_port)).split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "hunter2" not in done.stdout + done.stderr and not list(tmp_path.iterdir())
