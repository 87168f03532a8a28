import json
import re
import socket

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from hanim_live import Take
from tests.commands import run

PATIENCE_S = 90


def left_wrist_height_m(motion, frame):
    return motion.pose(frame).joint_positions_m()[motion.skeleton.names.index("l_radiocarpal"), 1]


def watch_until(process, time_s):
    with connect(f"{process.socket_url}?format=json", proxy=None, close_timeout=0) as client:
        while json.loads(client.recv(PATIENCE_S)).get("time_s", -1) < time_s:
            pass


@pytest.mark.slow
def test_vmc_from_one_hanim_live_is_shown_recorded_edited_exported_and_replayed(start, page, waving, tmp_path):
    receiver = start("live", "vmc://:0", "--record", "sent")
    port = int(re.search(r"vmc://127\.0\.0\.1:(\d+)", receiver.stderr.readline())[1])
    sender = start("live", waving, "--loop", "--vmc-out", port)
    watch_until(receiver, 1.5)
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:
        stranger.sendto(b"noise", ("127.0.0.1", port))
    page.goto(receiver.url)
    expect(page.locator("#state")).to_have_text("Tracking")
    expect(page.locator("#notes")).to_contain_text("1 malformed")
    sender.kill()
    expect(page.locator("#state")).to_have_text("Source lost")
    receiver.kill()
    receiver.wait()
    page.goto("about:blank")

    take = Take(tmp_path / "recordings/sent.take")
    assert left_wrist_height_m(take.motion(), 20) > 1.6
    take.edit("trim", start_s=0.2, end_s=1.2)
    run("convert", take.path, "-o", tmp_path / "sent.bvh")
    exported = Take.create(tmp_path / "back.take", tmp_path / "sent.bvh").motion()
    assert exported.times_s[-1] == pytest.approx(1, abs=0.05) and left_wrist_height_m(exported, 5) > 1.6
    watch_until(start("live", take.path, "--loop"), 1.1)


def test_a_take_of_an_imported_motion_plays_live(start, tmp_path):
    watch_until(start("live", Take.create(tmp_path / "wave.take", "wave", 0.5).path, "--loop"), 0.6)
