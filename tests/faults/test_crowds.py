"""Limits on how many may connect or be named. Some are lowered here, to keep the tests small."""

from contextlib import ExitStack, closing

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from capture.network.address import parse_address
from capture.network.gate import Gate
from capture.network.inbox import Inbox
from capture.network.joints import JsonJoints
from capture.network.websocket import WebsocketListener
from capture.tracking import Tracking
from hanim_live.sources.camera_rig.pairing import paired
from hanim_live.sources.kinds import Rig
from humanoid.errors import HanimLiveError
from stream import server
from tests.fuzz import seeds
from tests.stream.test_server import PATIENCE_S, make_server, viewer


def test_one_viewer_too_many_is_turned_away(monkeypatch):
    monkeypatch.setattr(server, "MAX_VIEWERS", 3)
    with make_server() as running, ExitStack() as viewers:
        for _ in range(3):
            viewers.enter_context(viewer(running)).recv(PATIENCE_S)
        with pytest.raises(InvalidStatus, match="503"):
            viewer(running)


def test_a_ninth_sender_is_turned_away():
    inbox = Inbox()
    listener = WebsocketListener(parse_address("ws://127.0.0.1:0"), Gate(JsonJoints(), inbox))
    url = f"ws://127.0.0.1:{listener.port}"
    with closing(listener), ExitStack() as senders:
        for _ in range(8):
            assert senders.enter_context(connect(url, proxy=None)).ping().wait(PATIENCE_S)
        with pytest.raises(InvalidStatus, match="403"):
            connect(url, proxy=None)
    assert "8 senders" in inbox.drops()


def test_a_seventeenth_camera_is_refused(tmp_path):
    (tmp_path / "rig.toml").write_text(seeds.CALIBRATION)
    with pytest.raises(HanimLiveError, match="2 to 16"):
        paired(Rig(tuple(str(tmp_path / f"{n}.mp4") for n in range(17)), tmp_path / "rig.toml"), Tracking())
