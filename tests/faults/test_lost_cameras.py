"""A camera or stream that drops, stalls or changes size is picked up again."""

import threading
import time
from contextlib import closing
from itertools import groupby
from types import SimpleNamespace

import numpy as np
import pytest

import hanim_live
from formats.take import read_observations
from hanim_live.sources.opening import open_live
from hanim_live.sources.options import SourceOptions
from tests.stages import dance, live_stage
from tests.webcams import jpegs_in, streaming

pytest.importorskip("mediapipe")

import cv2

from capture.video import camera_feed

PATIENCE_S = 90
DANCER = next(dance(1)).observation


def until(condition, things):
    """Passes things on, up to the first that meets the condition."""
    deadline_s = time.monotonic() + PATIENCE_S
    for thing in things:
        yield thing
        if condition(thing):
            return
        assert time.monotonic() < deadline_s
    pytest.fail("The source ended.")


@pytest.fixture
def camera(monkeypatch):
    """Stands in for a local camera. A `fault` befalls the devices that are open, and new ones while it `lasts`."""
    state = SimpleNamespace(width_px=160, fault=None, lasts=False, opened=0, released=0, freed=threading.Event())

    class Device:
        def __init__(self, *_):
            state.opened += 1
            self.is_spared = state.fault is not None and not state.lasts

        def set(self, _property, _value):
            return False

        def get(self, _property):
            return 0

        def suffers(self, fault):
            return state.fault == fault and not self.is_spared

        def grab(self):
            time.sleep(1 / 100)
            if self.suffers("blocks"):
                state.freed.wait()
            return not self.suffers("drops")

        def retrieve(self):
            if self.suffers("raises"):
                raise cv2.error("the size has changed")
            if self.suffers("gives nothing"):
                return False, None
            return True, np.full((120, state.width_px, 3), self.is_spared, np.uint8)

        def release(self):
            state.released += 1

    monkeypatch.setattr("cv2.VideoCapture", Device)
    monkeypatch.setattr(camera_feed, "STUCK_AFTER_S", 1.0)
    yield state
    state.freed.set()


def with_somebody(frame):
    """The stand-in's pictures are blank, and a take with nobody in it is not kept."""
    if frame:
        frame.observation.points[:] = DANCER.points
        frame.observation.pixels[:] *= frame.observation.camera.width_px / DANCER.camera.width_px
    return frame


@pytest.mark.parametrize("fault", ["drops", "blocks", "raises", "gives nothing"])
def test_a_local_camera_is_opened_again_and_the_take_goes_on_at_its_new_size(camera, fault, tmp_path):
    def frames():
        yield from until(bool, source)
        camera.fault, camera.width_px = fault, 200
        yield from until(lambda frame: frame and frame.picture.all(), source)

    with live_stage(tmp_path) as stage, open_live(0, SourceOptions(hands=False, face=False)) as source:
        stage.recorder.start()
        stage.play(map(with_somebody, frames()))
    (take,) = stage.recorder.saved
    first, *_, last = read_observations(take)
    assert (first.camera.width_px, last.camera.width_px) == (160, 200)
    camera.freed.set()
    list(until(lambda _: camera.released == camera.opened, iter(lambda: time.sleep(0.02), 0)))


def test_a_camera_that_stays_stuck_is_tried_less_and_less_often(camera, monkeypatch):
    with closing(camera_feed.CameraFeed(0)) as feed:
        monkeypatch.setattr(camera_feed, "STUCK_AFTER_S", 0.05)
        camera.fault, camera.lasts = "blocks", True
        began_s = time.monotonic()
        list(until(lambda _: camera.opened >= 6, iter(lambda: feed.take(0.01), 0)))
        assert time.monotonic() - began_s > 0.05 * (2 + 4 + 8 + 16)


def test_a_camera_that_is_stuck_from_the_start_is_refused(camera):
    camera.fault, camera.lasts = "blocks", True
    with pytest.raises(hanim_live.HanimLiveError, match="Camera 0 gives no picture"):
        camera_feed.CameraFeed(0)


@pytest.mark.slow
def test_one_take_spans_a_streams_drop_stall_and_changes_of_size_and_converts(shared, tmp_path, monkeypatch):
    monkeypatch.setattr(camera_feed, "STREAM_TIMEOUT_MS", 2000)
    large, small = (jpegs_in(shared / "video/demo/demo_dance.mp4", scale)[:60] for scale in (0.5, 0.25))

    def somebody():
        for _ in range(5):
            yield from until(lambda frame: frame and frame.observation.has_person, source)

    def frames():
        yield from somebody()
        for fault, jpegs in ("unplugged", small), ("stalled", large):
            stream.state = fault
            yield from until(lambda frame: frame is None, source)
            time.sleep(2 if fault == "stalled" else 0)  # Past the timeout of the read.
            stream.jpegs, stream.state = jpegs, "on"
            yield from somebody()
        stream.jpegs, sent = small, stream.sent  # Within one connection OpenCV scales pictures to the first one's size.
        yield from until(lambda _: stream.sent > sent + 15, source)
        yield from somebody()

    with live_stage(tmp_path) as stage, streaming(large) as stream, open_live(stream.url) as source:
        stage.recorder.start()
        stage.play(frames())
    (take,) = stage.recorder.saved
    seen = list(read_observations(take))
    widths_px = [width_px for width_px, _ in groupby(one.camera.width_px for one in seen)]
    assert widths_px[:3] == [widths_px[0], widths_px[0] / 2, widths_px[0]]
    assert np.count_nonzero(np.diff([one.time_s for one in seen]) > 1) >= 2
    hanim_live.Take(take).export(tmp_path / "out.bvh")
    motion = hanim_live.read_motion(tmp_path / "out.bvh")
    assert motion.times_s[-1] == pytest.approx(seen[-1].time_s - seen[0].time_s, abs=0.1)
    assert np.isfinite(motion.rotations).all() and np.ptp(motion.translations_m, axis=0).max() < 3
