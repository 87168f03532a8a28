import json
import queue
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest

from hanim_live import HanimLiveError
from hanim_live.live.pipeline import Pipeline
from hanim_live.live.recorder import Recorder
from hanim_live.sources.opening import DEMO_TAKE, open_live
from hanim_live.sources.options import SourceOptions
from stream.protocol import Topic

pytest.importorskip("mediapipe")

BODY_ONLY = SourceOptions(hands=False, face=False)


@pytest.fixture
def lit(monkeypatch):
    """Stands in for cameras 0 and 1, whose pictures are filled with their number. Holds those that are switched on."""
    switched_on = set()

    class Device:
        def __init__(self, number, _driver):
            self.number = number
            switched_on.add(number)

        def set(self, name, value):
            pass

        def get(self, name):
            return 30

        def grab(self):
            time.sleep(1 / 30)
            return self.number < 2

        def retrieve(self):
            return True, np.full((120, 160 + 40 * self.number, 3), self.number, np.uint8)

        def release(self):
            switched_on.discard(self.number)

    monkeypatch.setattr("cv2.VideoCapture", Device)
    return switched_on


def wait_until(condition):
    deadline_s = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.02)


def test_the_new_camera_takes_over_on_the_same_clock_and_the_old_one_is_released(lit):
    with open_live(0, BODY_ONLY) as frames:
        before = next(filter(None, frames))
        frames.switch_camera(1)
        after = next(filter(None, frames))
        wait_until(lambda: lit == {1})
    assert [(frame.camera_number, frame.picture.max()) for frame in (before, after)] == [(0, 0), (1, 1)]
    assert after.observation.time_s > before.observation.time_s
    wait_until(lambda: not lit)


def test_a_camera_that_fails_leaves_the_old_one_running_and_the_status_says_why(lit, tmp_path):
    status, said = {}, []
    server = SimpleNamespace(
        commands=queue.SimpleQueue(),
        has_audience=lambda _: False,
        publish=lambda topic, message: topic is Topic.STATUS and status.update(json.loads(message)),
    )
    pipeline = Pipeline(server, Recorder(tmp_path, said.append), "Camera 0", said.append)
    with open_live(0, BODY_ONLY) as frames:
        playing = threading.Thread(target=pipeline.play, args=(frames,))
        playing.start()
        wait_until(lambda: status["running"].get("body"))
        pipeline.switch_camera(7)
        wait_until(lambda: status["notes"] and said)
        assert status["notes"] == said and "Camera 7 gives no picture" in said[0]
        assert (status["camera"], lit) == (0, {0})
        pipeline.switch_camera(1)
        wait_until(lambda: (status["camera"], status["source"], status["notes"]) == (1, "Camera 1", []))
    playing.join()


def test_a_file_is_not_swapped_for_a_camera(lit):
    with open_live(DEMO_TAKE) as frames, pytest.raises(HanimLiveError, match="hanim-live live 1"):
        frames.switch_camera(1)
    assert not lit


def test_cameras_are_listed_in_order_and_none_is_switched_on(lit, monkeypatch):
    from capture.video.camera_list import list_cameras

    found = [SimpleNamespace(index=2, name=None), SimpleNamespace(index=0, name="Built-in")]
    monkeypatch.setattr("cv2_enumerate_cameras.enumerate_cameras", lambda _: found)
    assert list_cameras() == [(0, "Built-in"), (2, "Camera 2")]
    assert not lit
