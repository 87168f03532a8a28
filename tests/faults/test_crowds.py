"""Limits on how many may connect or be named. Some are lowered here, to keep the tests small."""

from contextlib import ExitStack, closing

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from capture.calibration.board import Board
from capture.multiview.pairing import paired
from capture.network.address import parse_address
from capture.network.gate import Gate
from capture.network.inbox import Inbox
from capture.network.joints import JsonJoints
from capture.network.websocket import WebsocketListener
from capture.sources import CameraSet
from capture.tracking import Tracking
from hanim_live.calibration.calibrating import calibrate_sources
from hanim_live.overwriting import Guard
from hanim_live.sources.options import SourceOptions
from hanim_live.studio import relay
from humanoid.errors import HanimLiveError
from stream import server
from stream.access import AccessPolicy
from stream.figures import Figures, ServedFigure
from stream.routes import Routes
from tests.fuzz import seeds
from tests.hanim_live.test_studio_session import Client
from tests.stream.test_server import PATIENCE_S, SKELETON, export, make_server, read_figure, viewer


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


def test_a_sender_of_over_a_megabyte_is_hung_up_on():
    listener = WebsocketListener(parse_address("ws://127.0.0.1:0"), Gate(JsonJoints(), Inbox()))
    with closing(listener), connect(f"ws://127.0.0.1:{listener.port}", proxy=None) as sender:
        sender.send(bytes(1 << 20))
        assert sender.ping().wait(PATIENCE_S)
        with pytest.raises(ConnectionClosed, match="1009"):
            sender.send(bytes((1 << 20) + 1))
            sender.recv(PATIENCE_S)


def test_one_studio_page_too_many_is_told_so(monkeypatch, tmp_path):
    monkeypatch.setattr(relay, "MAX_SOCKETS", 1)
    figures = Figures(ServedFigure("ours", SKELETON, b"<X3D/>"), lambda _: lambda pose: pose)
    studio = relay.Studio(tmp_path, figures, SourceOptions(), lambda: None)
    running = server.Server(
        figures, read_figure, Routes(figures, export), AccessPolicy([]), port=0, studio=studio.serve
    )
    answers = []
    with running, ExitStack() as pages:
        for _ in range(2):
            page = connect(running.url.replace("http", "ws") + "studio/ws", origin=running.url[:-1], proxy=None)
            pages.enter_context(page).send('{"type": "list"}')
            answers.append(page.recv(120))
    assert [b"Too many studio pages" in answer for answer in answers] == [False, True]


def test_an_import_of_101_files_is_refused(tmp_path):
    client = Client(tmp_path)
    for number in range(100):
        client.upload(f"{number}.bvh", b"?")
    assert "100 files" in client.refusal("upload", file_name="last.bvh", size_bytes=1)


def test_65_videos_are_not_calibrated(tmp_path):
    videos = [str(tmp_path / f"{n}.mp4") for n in range(65)]
    with pytest.raises(HanimLiveError, match="at most 64"):
        calibrate_sources(videos, tmp_path / "rig.toml", Board(5, 7, 0.04), [], 10, Guard())


def test_a_seventeenth_camera_is_refused(tmp_path):
    (tmp_path / "rig.toml").write_text(seeds.CALIBRATION)
    with pytest.raises(HanimLiveError, match="2 to 16"):
        paired(CameraSet(tuple(str(tmp_path / f"{n}.mp4") for n in range(17)), tmp_path / "rig.toml"), Tracking())
