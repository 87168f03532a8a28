import threading
import time
from itertools import islice

import numpy as np
import pytest

from hanim_live import HanimLiveError
from hanim_live.sources import kinds
from hanim_live.sources.opening import open_live
from tests.sensor_files import empty_room, v2_csv_text
from tests.webcams import jpeg_of, streaming


@pytest.fixture
def skeletons(tmp_path):
    def write(times_s):
        (tmp_path / "joints.csv").write_text(v2_csv_text(times_s))
        return tmp_path / "joints.csv"

    return write


def test_a_file_plays_no_faster_than_it_was_recorded_and_then_ends(skeletons):
    with open_live(skeletons([0, 0.1, 0.4])) as frames:
        began_at_s = time.monotonic()
        arrivals = [(frame.observation.time_s, time.monotonic() - began_at_s) for frame in frames]
    assert [time_s for time_s, _ in arrivals] == pytest.approx([0, 0.1, 0.4])
    assert all(arrived_s > time_s - 0.02 for time_s, arrived_s in arrivals)


def test_times_keep_rising_through_loops(skeletons):
    with open_live(skeletons([0, 1 / 30, 2 / 30]), loop=True) as frames:
        times_s = [frame.observation.time_s for frame in islice(frames, 8)]
    assert times_s == pytest.approx(np.arange(8) / 30, abs=1e-5)


def test_closing_from_another_thread_ends_a_long_wait(skeletons):
    with open_live(skeletons([*np.arange(10) / 100, 600])) as frames:
        assert len(list(islice(frames, 10))) == 10
        threading.Timer(0.05, frames.close).start()
        assert list(frames) == []


def test_a_bad_source_is_refused_on_opening(tmp_path):
    with pytest.raises(HanimLiveError, match="does not exist"):
        open_live(tmp_path / "missing.mp4")


def test_a_video_skips_frames_for_a_slow_consumer(tmp_path):
    pytest.importorskip("mediapipe")
    with open_live(empty_room(tmp_path / "room.mp4")) as frames:
        assert next(frames).picture.shape == (120, 160, 3)
        time.sleep(1)
        assert max(next(frames).observation.time_s, next(frames).observation.time_s) >= 0.9


def grey(shade):
    return [jpeg_of(np.full((120, 160, 3), shade, np.uint8))]


@pytest.fixture
def webcam():
    pytest.importorskip("mediapipe")
    with streaming(grey(50)) as server:
        yield server


def test_a_stream_gives_its_newest_picture_and_not_a_backlog(webcam):
    with open_live(webcam.url) as frames:
        time.sleep(0.5)
        webcam.jpegs, sent = grey(200), webcam.sent
        while webcam.sent < sent + 45:
            time.sleep(0.05)
        assert next(filter(None, frames)).picture.mean() == pytest.approx(200, abs=5)


def test_a_lost_stream_is_reported_and_picked_up_again(webcam):
    with open_live(webcam.url) as frames:
        before = next(filter(None, islice(frames, 200)))
        webcam.state = "unplugged"
        assert None in islice(frames, 200)
        webcam.state = "on"
        after = next(filter(None, islice(frames, 200)))
    assert after.observation.time_s > before.observation.time_s + 1


def test_a_stream_that_is_down_is_refused_without_showing_its_password(webcam):
    webcam.state = "unplugged"
    with pytest.raises(HanimLiveError, match="No video comes from http://127") as caught:
        open_live(webcam.url.replace("//", "//me:secret@"))
    assert "secret" not in str(caught.value)


def test_a_textured_gltf_is_a_motion_though_it_lists_images_as_coco_does(tmp_path):
    (tmp_path / "walk.gltf").write_text('{"asset": {"version": "2.0"}, "images": [{"uri": "skin.png"}], "nodes": []}')
    assert kinds.kind_of(tmp_path / "walk.gltf") is kinds.MOTION
