"""A limit on the size of files stands in for a full disk."""

import json
import subprocess
import sys

import numpy as np
import pytest
from websockets.sync.client import connect

from formats.take import is_interrupted, read_observations
from hanim_live import Take
from hanim_live.live.recorder import Recorder
from tests.commands import QUICK_FORMATS
from tests.faults.caps import full_disk, needs_linux
from tests.formats.test_take import frame
from tests.hanim_live.live.conftest import start, waving  # noqa: F401
from tests.hanim_live.live.test_live_command import PATIENCE_S, watch_until
from tests.hanim_live.test_studio_session import Client

pytestmark = needs_linux


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_full_disk_stops_the_recording_with_a_message_and_the_stream_goes_on(start, waving, tmp_path):  # noqa: F811
    import resource

    process, take = start("live", waving, "--loop", "--record", "walk"), tmp_path / "recordings/walk.take"
    reached_s = watch_until(process, 1.2)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (take.stat().st_size + 20_000,) * 2)
    with connect(f"{process.socket_url}?topics=recorder", origin=process.url.rstrip("/"), proxy=None) as page:
        while not (report := json.loads(page.recv(PATIENCE_S))).get("problem"):
            pass
    assert report["recording"] is None and "Recording stopped" in report["problem"]
    times_s = [seen.time_s for seen in read_observations(take)]
    assert times_s[-1] > reached_s - 1 and np.allclose(np.diff(times_s), 1 / 30, atol=0.002)
    duration_s = round(times_s[-1] - times_s[0], 2)
    # There may have been no room left to mark it as finished.
    assert report["takes"] == [{"name": "walk", "duration_s": duration_s, "is_interrupted": is_interrupted(take)}]

    watch_until(process, watch_until(process, 0) + 1)
    process.terminate()
    assert process.wait(PATIENCE_S) == 0
    said = process.stderr.read()
    assert said.count("Free some space") == 1 and "Traceback" not in said


@pytest.mark.parametrize("free_bytes", [0, 5000, 40_000])
def test_a_recording_that_saves_no_frame_leaves_no_file(free_bytes, tmp_path):
    said = []
    recorder = Recorder(tmp_path, said.append)
    with full_disk(free_bytes):
        recorder.start_after(0)
        recorder.tick()
        observation, pose = frame(0)
        observation.points = np.random.default_rng(0).random((5000, 6))  # More than there is room for.
        recorder.add(observation, pose)
        recorder.stop()
    assert "Free some space" in recorder.report()["problem"] and not recorder.saved
    assert sum("Recording stopped" in line for line in said) == 1 and not contents(tmp_path)


@pytest.mark.parametrize(
    ("command", "named"),
    [
        *((f"convert walk.take -o old{suffix} --overwrite", f"old{suffix}") for suffix in QUICK_FORMATS),
        ("edit walk.take trim --end 1", "walk.take"),
        ("edit walk.take undo", "walk.take"),
        ("new run.take run", "run.take"),
        ("figure -o old.x3d --overwrite", "old.x3d"),
    ],
)
def test_a_command_on_a_full_disk_gives_one_line_and_loses_nothing(command, named, tmp_path):
    import resource

    Take.create(tmp_path / "walk.take", "walk", 2).edit("mirror")
    for suffix in QUICK_FORMATS:
        (tmp_path / f"old{suffix}").write_text("yesterday's")
    before = contents(tmp_path)
    arguments = [sys.executable, "-B", "-m", "hanim_live", *command.split()]
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (6000, 6000))
        lines = process.communicate(timeout=PATIENCE_S)[1].splitlines()
    assert process.returncode == 1 and len(lines) == 1, lines
    assert named in lines[0] and "space" in lines[0]
    assert contents(tmp_path) == before


def test_an_edit_that_fills_the_disk_halfway_is_not_kept_and_works_once_there_is_room(tmp_path):
    client = Client(tmp_path)
    client.ask("create", behaviour="walk", duration_s=1)
    client.ask("create", behaviour="wave", duration_s=4)
    joining = {"name": "walk", "kind": "join", "fields": {"source": "wave.take", "blend_s": 0}}
    client.ask("edit", **joining | {"fields": {"source": "run"}})  # May have to compile.
    client.ask("undo", name="walk")
    before = contents(client.folder)
    with full_disk(len(before[client.folder / "walk.take"]) + 1000):
        refusal = client.refusal("edit", **joining)
    assert "Free some space" in refusal and contents(client.folder) == before
    assert client.ask("open", name="walk")["duration_s"] == pytest.approx(1)
    assert client.ask("edit", **joining)["duration_s"] == pytest.approx(5, abs=0.1)
