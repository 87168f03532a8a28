"""What a viewer gets while the solver compiles."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from websockets.sync.client import connect

from capture.live_source import open_sensor
from capture.tracking import Tracking
from formats.take import read_observations
from retarget.group.solver import GroupSolver
from stream.protocol import StartRecording
from tests.stages import dance, live_stage
from tests.webcams import jpeg_of, streaming


def test_the_figure_moves_before_the_solver_is_compiled(start, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "empty"))
    states, places_m = [], set()
    with connect(start("demo").socket_url + "?topics=pose,status&format=json", proxy=None) as viewer:
        while len(places_m) < 3 or not states:
            message = json.loads(viewer.recv(60))
            if message["type"] == "status":
                states.append(message["state"])
            elif message["type"] == "pose" and message["measured"]:
                places_m.add(tuple(message["translation_m"]))
    assert set(states) == {"compiling"}
    assert not list(tmp_path.rglob("step.track*.nbc"))


def test_a_slow_solver_passes_frames_over_and_a_take_waits_until_it_need_not(tmp_path, monkeypatch):
    solved_s, step, compiling = [], GroupSolver.step, [True]

    def slowly(solver, everyone):
        solved_s.append(everyone[0].time_s)
        time.sleep(0.05)
        return step(solver, everyone)

    def frames():
        for number, frame in enumerate(dance(20)):
            compiling[0] = number < 10
            yield frame

    monkeypatch.setattr(GroupSolver, "step", slowly)
    with live_stage(tmp_path, is_compiling=lambda: compiling[0]) as stage:
        stage.server.commands.put(StartRecording())
        stage.play(frames())
    assert 1 <= len(solved_s) - 10 <= 5
    assert np.diff([seen.time_s for seen in read_observations(*stage.recorder.saved)]) == pytest.approx([1 / 30] * 9)


def test_the_cameras_picture_comes_while_a_take_waits_for_the_solver(tmp_path):
    cv2, _ = map(pytest.importorskip, ("cv2", "mediapipe"))
    heard, watching = [], []

    def watch(server_url):
        url = server_url.replace("http", "ws") + "ws?topics=sensor"
        with connect(url, origin=server_url.rstrip("/"), proxy=None) as viewer:
            heard.extend(viewer.recv(30) for _ in range(2))

    with (
        streaming([jpeg_of(np.full((240, 320, 3), 90, np.uint8))]) as camera,
        open_sensor(camera.url, Tracking(hands=False, face=False), print) as frames,
        live_stage(tmp_path, is_compiling=lambda: not (watching and watching[0].done())) as stage,
        ThreadPoolExecutor(1) as thread,
    ):
        watching.append(thread.submit(watch, stage.url))
        stage.pipeline.wait_until_compiled(frames.glimpse)
        assert next(filter(None, frames)).observation.time_s == 0
    end = 8 + int.from_bytes(heard[1][4:8], "little")
    assert json.loads(heard[1][8:end])["frame"] == 0
    picture = cv2.imdecode(np.frombuffer(heard[1][end:], np.uint8), cv2.IMREAD_COLOR)
    assert picture.shape == (240, 320, 3) and picture.mean() == pytest.approx(90, abs=3)
