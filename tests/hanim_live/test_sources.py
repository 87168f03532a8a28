import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import numpy as np
import pytest

from hanim_live import HanimLiveError
from hanim_live.sources.opening import open_live
from tests.sensor_files import empty_room, v2_csv_text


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


class Webcam(ThreadingHTTPServer):
    """An MJPEG stream on loopback, of one shade of grey."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Pictures)
        self.url, self.grey, self.is_plugged_in, self.sent = f"http://127.0.0.1:{self.server_port}/", 50, True, 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.is_plugged_in = False
        self.shutdown()
        self.server_close()


class _Pictures(BaseHTTPRequestHandler):
    def do_GET(self):
        import cv2

        self.send_response(200 if self.server.is_plugged_in else 503)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=next")
        self.end_headers()
        while self.server.is_plugged_in:
            jpeg = cv2.imencode(".jpg", np.full((120, 160, 3), self.server.grey, np.uint8))[1].tobytes()
            try:
                self.wfile.write(
                    b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)
                )
            except ConnectionError:
                return
            self.server.sent += 1
            time.sleep(1 / 30)

    def log_message(self, *_):
        pass


@pytest.fixture
def webcam():
    pytest.importorskip("mediapipe")
    with closing(Webcam()) as server:
        yield server


def test_a_stream_gives_its_newest_picture_and_not_a_backlog(webcam):
    with open_live(webcam.url) as frames:
        time.sleep(0.5)
        webcam.grey, sent = 200, webcam.sent
        while webcam.sent < sent + 45:
            time.sleep(0.05)
        assert next(filter(None, frames)).picture.mean() == pytest.approx(200, abs=5)


def test_a_lost_stream_is_reported_and_picked_up_again(webcam):
    with open_live(webcam.url) as frames:
        before = next(filter(None, islice(frames, 200)))
        webcam.is_plugged_in = False
        assert None in islice(frames, 200)
        webcam.is_plugged_in = True
        after = next(filter(None, islice(frames, 200)))
    assert after.observation.time_s > before.observation.time_s + 1


def test_a_stream_that_is_down_is_refused_without_showing_its_password(webcam):
    webcam.is_plugged_in = False
    with pytest.raises(HanimLiveError, match="No video comes from http://127") as caught:
        open_live(webcam.url.replace("//", "//me:secret@"))
    assert "secret" not in str(caught.value)
