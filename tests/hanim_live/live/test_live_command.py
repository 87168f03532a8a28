import json
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from websockets.sync.client import connect

from formats.take import read_observations, read_poses
from tests import commands
from tests.rigs import bvh_text

PATIENCE_S = 90


def watch_until(process, time_s):
    """The time of the first pose at or after `time_s`."""
    with connect(f"{process.socket_url}?format=json", proxy=None, close_timeout=0) as client:
        while (reached_s := json.loads(client.recv(PATIENCE_S)).get("time_s", -1)) < time_s:
            pass
    return reached_s


def refusal(tmp_path, *arguments):
    return commands.refusal("live", *arguments, "--no-browser", folder=tmp_path)


def test_a_kill_while_recording_loses_under_a_second_and_the_next_take_gets_another_name(start, waving, tmp_path):
    process = start("live", waving, "--loop", "--record", "walk")
    reached_s = watch_until(process, 2.5)
    process.kill()
    process.wait()
    killed = tmp_path / "recordings/walk.take"
    times_s = [observation.time_s for observation in read_observations(killed)]
    assert times_s[-1] > reached_s - 1
    assert np.allclose(times_s, np.arange(len(times_s)) / 30, atol=0.002)

    content = killed.read_bytes()
    assert start("live", waving, "--record", "walk").wait(PATIENCE_S) == 0
    assert killed.read_bytes() == content
    assert len(list(read_observations(tmp_path / "recordings/walk-2.take"))) == 60


def test_the_take_has_every_frame_unmirrored_beside_a_stalled_viewer(start, waving, tmp_path):
    process = start("live", waving, "--loop", "--record", "--takes", "mine")
    url = f"{process.socket_url}?format=json&topics=pose,sensor,status"
    with connect(url, origin=process.url.rstrip("/"), proxy=None, max_queue=1, close_timeout=0) as stalled:
        stalled.send('{"type": "set_mirror", "on": true}')
        reached_s = watch_until(process, 3)
        with connect(f"{process.socket_url}?topics=status", origin=process.url.rstrip("/"), proxy=None) as client:
            while not json.loads(client.recv(PATIENCE_S)).get("mirror"):
                pass
        process.kill()
        process.wait()
    poses = list(read_poses(*(tmp_path / "mine").glob("*.take")))
    assert poses[-1].time_s > reached_s - 1
    assert np.allclose(np.diff([pose.time_s for pose in poses]), 1 / 30, atol=0.002)
    assert poses[-1].joint_positions_m()[poses[-1].skeleton.names.index("l_radiocarpal"), 1] > 1.5


@pytest.mark.skipif(sys.platform == "win32", reason="Windows sends Ctrl-C to a whole console only")
@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_saves_the_take_and_ends_cleanly(start, waving, tmp_path, interruption):
    process = start("live", waving, "--loop", "--record", "walk")
    reached_s = watch_until(process, 0.5)
    with connect(process.socket_url, proxy=None, max_queue=1, close_timeout=0):
        process.send_signal(interruption)
        assert process.wait(PATIENCE_S) == 0
    assert process.stderr.read().splitlines()[-1].startswith("Saved")
    assert list(read_observations(tmp_path / "recordings/walk.take"))[-1].time_s >= reached_s


def test_a_busy_port_gets_one_line_and_no_take(start, waving, tmp_path):
    port = urlsplit(start("live", waving).url).port
    assert "--port" in refusal(tmp_path, waving, "--port", port, "--record")
    assert not list(tmp_path.iterdir())


def test_a_missing_file_gets_one_line_and_no_take(tmp_path):
    assert "missing.mp4" in refusal(tmp_path, "missing.mp4", "--port", 0, "--record")
    assert not list(tmp_path.iterdir())


def test_a_source_after_record_is_not_taken_for_a_name(waving, tmp_path):
    assert "Put the source first" in refusal(tmp_path, "--record", waving, "--port", 0)


def test_a_motion_file_plays_round_and_round(start, tmp_path):
    (tmp_path / "dance.bvh").write_text(bvh_text())  # It lasts 0.4 s.
    assert watch_until(start("live", "dance.bvh", "--loop"), 1.0) >= 1.0


def test_the_example_that_reads_poses_goes_past_the_systems_proxy(start, monkeypatch):
    url = start("demo").socket_url
    monkeypatch.setenv("ws_proxy", "no proxy that works")
    monkeypatch.setenv("no_proxy", "")
    example = Path(__file__).parents[3] / "examples/read_poses.py"
    printed = subprocess.check_output([sys.executable, example, url], text=True, timeout=90)
    times_s = [float(line.split()[0]) for line in printed.splitlines()]
    assert len(set(times_s)) == 30
