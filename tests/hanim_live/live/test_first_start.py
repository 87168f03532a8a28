"""What a viewer gets while the solver compiles."""

import json

import numpy as np
import pytest
from websockets.sync.client import connect

from capture.live_source import open_sensor
from capture.tracking import Tracking
from hanim_live.live import pipeline
from tests.stages import live_stage
from tests.webcams import jpeg_of, streaming


def test_the_cameras_picture_comes_while_the_solver_compiles(tmp_path, monkeypatch):
    cv2, _ = map(pytest.importorskip, ("cv2", "mediapipe"))
    heard = []

    def compile_until_a_picture_is_seen(server_url):
        url = server_url.replace("http", "ws") + "ws?topics=sensor"
        with connect(url, origin=server_url.rstrip("/"), proxy=None) as viewer:
            heard.extend(viewer.recv(30) for _ in range(2))

    monkeypatch.setattr(pipeline, "is_compiled", lambda **_: False)
    with (
        streaming([jpeg_of(np.full((240, 320, 3), 90, np.uint8))]) as camera,
        open_sensor(camera.url, Tracking(hands=False, face=False), print) as frames,
        live_stage(tmp_path, is_warm=False) as stage,
    ):
        monkeypatch.setattr(pipeline, "warm_up", lambda **_: compile_until_a_picture_is_seen(stage.url))
        stage.pipeline.warm_up(frames.glimpse)
        assert next(filter(None, frames)).observation.time_s == 0
    end = 8 + int.from_bytes(heard[1][4:8], "little")
    assert json.loads(heard[1][8:end])["frame"] == 0
    picture = cv2.imdecode(np.frombuffer(heard[1][end:], np.uint8), cv2.IMREAD_COLOR)
    assert picture.shape == (240, 320, 3) and picture.mean() == pytest.approx(90, abs=3)
