import socket
import subprocess
import sys

import numpy as np
import pytest

from hanim_live.examination import watched
from tests.webcams import jpeg_of, streaming

pytest.importorskip("mediapipe")
NO_CAMERAS = "import capture.video.camera_list\ncapture.video.camera_list.list_cameras = list"


def doctor(folder, *options, before=""):
    command = [
        sys.executable,
        "-c",
        f"{NO_CAMERAS}\n{before}\nfrom hanim_live.cli import main\nmain()",
        "doctor",
        *options,
    ]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    assert not done.stderr
    lines = (line.split(maxsplit=2) for line in done.stdout.splitlines())
    return done.returncode, {topic: f"{verdict}: {text}" for verdict, topic, text in lines}


def test_what_only_limits_the_product_is_a_note_with_its_cure(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, found = doctor(tmp_path, "--port", str(taken.getsockname()[1]), "--models", ".")
    assert (status, list(tmp_path.iterdir())) == (0, [])
    assert all(found[topic].startswith("ok") for topic in ("System", "Solver", "Video"))
    assert "times a second" in found["Speed"]
    for topic, cure in ("Page", "--port"), ("Face", "face_landmarker.task there"), ("Cameras", "Plug one in"):
        assert found[topic].startswith("note") and cure in found[topic]


def test_faults_are_each_named_once_and_fail_the_command(tmp_path):
    (tmp_path / "file").touch()
    status, found = doctor(
        tmp_path, "--port", "0", "--takes", "file/takes", before="import sys\nsys.modules['cv2']=None"
    )
    assert status == 1
    assert [topic for topic, line in found.items() if line.startswith("fault")] == ["Takes", "Video"]
    assert "cv2" in found["Video"]


@pytest.mark.parametrize(("grey", "cure"), [(3, "shutter"), (128, "dim light")])
def test_a_dark_or_slow_camera_is_told_apart(grey, cure):
    with streaming([jpeg_of(np.full((120, 160, 3), grey, np.uint8))], rate_hz=10) as camera:
        verdict, text = watched(camera.url)
    assert verdict == "note"
    assert text.startswith("160 by 120") and cure in text
