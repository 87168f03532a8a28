"""The listeners, on loopback ports of their own."""

import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import hanim_live
from hanim_live.sources.opening import open_live
from hanim_live.sources.options import SourceOptions
from humanoid.errors import HanimLiveError
from stream.vmc import VmcSender
from tests.packets import json_frame, mocopi_frame, osc_frame, sensor_joints

SENDER = Path(__file__).parents[2] / "examples/send_joints.py"
TOKEN = "a-long-enough-token"


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    for name, value_s in ("POLL_S", 0.05), ("LOST_AFTER_S", 0.1), ("NOTE_INTERVAL_S", 0):
        monkeypatch.setattr(f"capture.network.senders.{name}", value_s)


def arrived(frames):
    return next(filter(None, islice(frames, 1000)))


def note_with(frames, words):
    return next(note for _ in islice(frames, 1000) for note in frames.feed.notes if words in note)


def send_udp(frames, *packets):
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for packet in packets:
            sender.sendto(packet, ("127.0.0.1", frames.feed.address.port))


@contextmanager
def example_sending_to(url):
    with subprocess.Popen([sys.executable, SENDER, url]) as sender:
        try:
            yield
        finally:
            sender.kill()


@pytest.mark.parametrize("scheme", ["ws", "osc"])
def test_the_example_sender_raises_the_left_hand(scheme):
    solver = hanim_live.Retargeter()
    with (
        open_live(f"{scheme}://:0?token={TOKEN}") as frames,
        example_sending_to(f"{frames.feed.address}?token={TOKEN}"),
    ):
        seen = [arrived(frames).observation for _ in range(10)]
    pose = [solver.step(observation) for observation in seen][-1]
    at = dict(zip(pose.skeleton.names, pose.joint_positions_m(), strict=True))
    assert at["l_radiocarpal"][1] > 1.6 > 1.0 > at["r_radiocarpal"][1] and at["l_radiocarpal"][0] > 0.2


def test_observe_yields_what_a_sender_sends():
    with open_live("osc://:0") as frames:
        free = str(frames.feed.address)
    with example_sending_to(free), closing(hanim_live.observe(free)) as observations:
        assert next(observations).positions_m[0] == pytest.approx([0, -0.05, -2.5])


def test_several_bodies_fill_the_places():
    with open_live("osc://:0", SourceOptions(people=2)) as frames:
        send_udp(frames, osc_frame({1: sensor_joints(x=1.5), 2: sensor_joints(x=0)}))
        frame = arrived(frames)
    assert [seen.positions_m[0, 0] for seen in (frame.observation, *frame.others)] == pytest.approx([0, 1.5])


def test_a_silent_sender_is_lost_and_picked_up_again_and_drops_do_not_flood_the_terminal():
    said = []
    with open_live("mocopi://:0", say=said.append) as frames:
        assert "Listening on mocopi://127.0.0.1:" in note_with(frames, "Nothing has come")
        send_udp(frames, mocopi_frame(time_s=9))
        before = arrived(frames)
        for dropped in range(1, 6):
            send_udp(frames, b"noise")
            note_with(frames, f"{dropped} malformed")
        assert next(frames) is None
        send_udp(frames, mocopi_frame(time_s=0))
        assert arrived(frames).pose.time_s > before.pose.time_s + 0.1
    assert [line.split(".")[0] for line in said[1:]] == [f"Dropped packets: {n} malformed" for n in (1, 5)]


def test_only_the_named_senders_are_heard():
    with open_live("mocopi://:0?from=127.0.0.2") as frames:
        send_udp(frames, mocopi_frame())
        assert "127.0.0.1 is not among" in note_with(frames, "1 refused")
        assert next(frames) is None


@pytest.mark.parametrize(
    ("origin", "token", "cause"),
    [("http://localhost:8000", TOKEN, "web page"), ("null", TOKEN, "web page"), (None, "guess", "token")],
)
def test_the_websocket_refuses_web_pages_and_wrong_tokens(origin, token, cause):
    with open_live(f"ws://:0?token={TOKEN}") as frames:
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"{frames.feed.address}?token={token}", origin=origin, proxy=None)
        assert cause in note_with(frames, "1 refused")


def test_the_websocket_wants_the_whole_token_on_every_path():
    with open_live(f"ws://:0?token={TOKEN}") as frames:
        for path in "", "/ws", f"/{TOKEN}", "/?token=", f"/?token={TOKEN[:-1]}", f"/ws?token={TOKEN}x":
            with pytest.raises(InvalidStatus, match="403"):
                connect(f"ws://127.0.0.1:{frames.feed.address.port}{path}", proxy=None)
        with connect(f"ws://127.0.0.1:{frames.feed.address.port}/ws?token={TOKEN}", proxy=None) as sender:
            sender.send(json_frame())
            assert arrived(frames).observation.has_person


def test_a_page_whose_name_resolves_to_us_is_refused_but_a_library_that_names_our_address_is_not():
    with open_live("ws://:0") as frames:
        port = frames.feed.address.port
        with socket.create_connection(("127.0.0.1", port)) as ours, pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://page.test:{port}", sock=ours, origin=f"http://page.test:{port}")
        with connect(f"ws://127.0.0.1:{port}", origin=f"http://127.0.0.1:{port}", proxy=None) as sender:
            sender.send(json_frame())
            assert arrived(frames).observation.has_person


def test_bad_websocket_messages_cost_at_most_their_connection():
    with open_live("ws://:0") as frames:
        with connect(str(frames.feed.address), proxy=None) as sender:
            for text in "{", " " * 40_000, json_frame().decode():
                sender.send(text)
            assert arrived(frames).observation.has_person
            with pytest.raises(ConnectionClosed):
                sender.send(bytes(2 << 20))
                sender.recv(30)
        note_with(frames, "1 malformed, 2 oversized")
        with connect(str(frames.feed.address), proxy=None) as sender:
            sender.send(json_frame({}))
            assert not arrived(frames).observation.has_person


@pytest.mark.parametrize("scheme", ["ws", "vmc"])
def test_a_busy_port_is_named(scheme):
    with open_live(f"{scheme}://:0") as frames, pytest.raises(HanimLiveError, match="name another"):
        open_live(str(frames.feed.address))


@pytest.mark.parametrize("target", ["", "0", "vmc", "99999", "127.0.0.1", "vmc://:1"])
def test_vmc_out_needs_a_port(target):
    with pytest.raises(HanimLiveError, match=r"\[HOST:\]PORT"):
        VmcSender(target, "both", print)


def test_observe_says_why_poses_cannot_be_observed(tmp_path):
    for source in "vmc://:0", "mocopi://:0", hanim_live.Take.create(tmp_path / "wave.take", "wave").path:
        with pytest.raises(HanimLiveError, match="finished poses, not observed points"):
            next(hanim_live.observe(source))
