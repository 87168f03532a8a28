"""A server with --host: each token on every route and message."""

import json
import logging
import ssl
import struct
import sys
from contextlib import closing
from http.client import HTTPSConnection
from typing import get_args

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from hanim_live.live.phones import Phones
from humanoid.errors import HanimLiveError
from stream import guessing, protocol
from stream.access import AccessPolicy
from stream.figures import Figures, ServedFigure
from stream.hosting import hosting_on
from stream.protocol import StartRecording, StopRecording, Topic
from stream.routes import Routes
from stream.server import Server
from stream.tokens import Right, Tokens
from tests.stream.test_every_route import FILES, ROUTES, UPGRADE
from tests.stream.test_server import PATIENCE_S, SKELETON, STRANGER, export, publish_pose, read_figure

PICTURE = struct.pack("<d3f", 0, 0, 1, 0) + b"\xff\xd8\xff"
COMMANDS = {
    "set_mirror": {"on": True},
    "set_layer": {"part": "legs"},
    "start_recording": {},
    "stop_recording": {},
    "set_camera": {"number": 1},
    "list_cameras": {},
    "follow": {"across": 0.5, "down": 0.5},
    "reset_figure": {},
    "revoke": {"right": "control"},
}


@pytest.fixture
def server(tmp_path):
    async def studio(connection):
        await connection.wait_closed()

    figures = Figures(ServedFigure("ours", SKELETON, b"<X3D/>", {"skin.png": b"picture"}), lambda _: lambda pose: pose)
    hosting, routes = hosting_on("127.0.0.1", tmp_path), Routes(figures, export)
    with (
        Server(figures, read_figure, routes, AccessPolicy(), port=0, studio=studio, hosting=hosting) as running,
        Phones([1], running.commands.put) as running.cameras,
    ):
        running.tokens, running.trust = hosting.tokens, ssl.create_default_context(cafile=hosting.authority)
        yield running


def get(server, path, headers=None):
    """The certificate is checked, as a device that has installed it would."""
    with closing(HTTPSConnection("127.0.0.1", server.port, timeout=PATIENCE_S, context=server.trust)) as connection:
        connection.request("GET", path, headers=headers or {})
        response = connection.getresponse()
        return response.status, response.read() if response.status != 101 else b""


def socket_of(server, right, route):
    return connect(f"wss://127.0.0.1:{server.port}/{server.tokens[right]}/{route}", ssl=server.trust, proxy=None)


@pytest.mark.parametrize(
    ("right", "own_files", "own_sockets"),
    [
        (Right.CAMERA, set(), {"/camera/ws"}),
        (Right.WATCH, {"/hanim-live.js", "/figure.x3d", "/skin.png"}, {"/ws", "/ws?topics=pose", "/ws?topics=status"}),
        (
            Right.CONTROL,
            {"/hanim-live.js", "/figure.x3d", "/skin.png", "/takes/walk.bvh", "/links.json"},
            {"/ws", "/upload/figure", "/studio/ws", *(f"/ws?topics={topic}" for topic in Topic)},
        ),
    ],
)
def test_each_token_opens_only_its_own_routes(server, right, own_files, own_sockets):
    token, routes = server.tokens[right], {*ROUTES, *(f"/ws?topics={topic}" for topic in Topic)} - FILES
    answers = {route: get(server, f"/{token}{route}") for route in routes}
    assert {route for route, (code, _) in answers.items() if code == 200} == {
        "/",
        "/studio",
        "/certificate.crt",
    } | own_files
    assert {route for route in routes if get(server, f"/{token}{route}", UPGRADE)[0] == 101} == own_sockets
    told = b"".join(content for _, content in answers.values())
    assert b"PRIVATE KEY" not in told and server.tokens[Right.CONTROL].encode() not in told
    assert (server.tokens[Right.CAMERA].encode() in told) == (right is Right.CONTROL)


def test_no_route_answers_without_a_token_or_to_a_wrong_one(server, monkeypatch, caplog):
    monkeypatch.setattr(guessing, "FREE_MISTAKES", 10**6)
    caplog.set_level(logging.INFO)
    promoted = server.tokens[Right.WATCH].replace("watch", "control")
    for start in "", f"/{promoted}":
        for headers in {"Sec-Fetch-Site": "same-origin"}, UPGRADE:
            assert {get(server, start + route, headers)[0] for route in {*ROUTES} - FILES | {"/index.html"}} == {403}
    assert promoted[8:] not in caplog.text


def test_only_control_gives_commands_and_a_camera_may_only_record(server):
    assert {kind.__struct_config__.tag for kind in get_args(protocol.Command | protocol.ServerCommand)} == set(COMMANDS)
    control = server.tokens[Right.CONTROL]
    with socket_of(server, Right.WATCH, "ws") as watcher, socket_of(server, Right.CAMERA, "camera/ws") as camera:
        watcher.recv(PATIENCE_S)
        for kind, fields in COMMANDS.items():
            for socket in [watcher] if kind.endswith("recording") else [watcher, camera]:
                socket.send(json.dumps({"type": kind, **fields}))
                assert json.loads(socket.recv(PATIENCE_S))["type"] == "error"
        watcher.send(PICTURE)
        assert json.loads(watcher.recv(PATIENCE_S))["type"] == "error"
        assert server.commands.empty() and server.tokens[Right.CONTROL] == control
        for kind, command in ("start_recording", StartRecording()), ("stop_recording", StopRecording()):
            camera.send(json.dumps({"type": kind}))
            assert server.commands.get(timeout=PATIENCE_S) == command
    with socket_of(server, Right.CONTROL, "ws") as page:
        for kind, fields in list(COMMANDS.items())[:-2]:
            page.send(json.dumps({"type": kind, **fields}))
            assert server.commands.get(timeout=PATIENCE_S).__struct_config__.tag == kind


def test_a_camera_hears_nothing_of_the_takes(server):
    recorder = {"recording": {"name": "secret", "duration_s": 2}, "takes": [{"name": "secret"}], "problem": "/secret"}
    server.cameras.reports = {Topic.RECORDER: recorder}
    with socket_of(server, Right.CAMERA, "camera/ws") as camera:
        camera.send(PICTURE)
        assert "secret" not in (news := camera.recv(PATIENCE_S)) and json.loads(news)["recorded_s"] == 2


@pytest.mark.parametrize(
    ("right", "route"), [(Right.WATCH, "ws"), (Right.CAMERA, "camera/ws"), (Right.CONTROL, "studio/ws")]
)
def test_a_revoked_token_is_cut_off_and_refused_while_the_others_go_on(server, tmp_path, right, route):
    old, other = server.tokens[right], Right.CONTROL if right is Right.WATCH else Right.WATCH
    with socket_of(server, right, route) as revoked, socket_of(server, other, "ws?format=json") as kept:
        Tokens(tmp_path).renew(right)
        with pytest.raises(ConnectionClosed, match="4401"):
            while True:
                revoked.recv(PATIENCE_S)
        publish_pose(server, 7)
        assert [json.loads(kept.recv(PATIENCE_S)).get("frame") for _ in range(2)] == [None, 7]
    assert [get(server, f"/{token}/")[0] for token in (old, server.tokens[right])] == [403, 200]


def test_guesses_wait_their_turn_even_if_right_but_a_known_token_does_not():
    door = guessing.Guessing()
    door.note("a", "good", "watch", 0)
    for guess in "123":
        assert door.wait_s("a", guess, 0) == 0
        door.note("a", guess, None, 0)
    assert [door.wait_s("a", guess, 0) for guess in "456789"] == [1, 2, 3, 4, 5, None]
    assert door.wait_s("a", "good", 0) == door.wait_s("b", "4", 0) == door.wait_s("a", "4", 61) == 0


def test_the_server_turns_a_guesser_away(server, monkeypatch):
    monkeypatch.setattr(guessing, "LONGEST_WAIT_S", 0)
    assert [get(server, f"/watch-{guess:032x}/")[0] for guess in range(5)] == [403, 403, 403, 429, 429]


def test_a_proxy_may_leave_its_prefix_on_and_a_watcher_may_come_from_any_page(server):
    watch = server.tokens[Right.WATCH]
    assert get(server, f"/mocap/live/{watch}/figure.x3d", {"Host": "example.test", "Origin": STRANGER}) == (
        200,
        b"<X3D/>",
    )
    assert get(server, f"/mocap/{watch}")[0] == 307
    _, links = get(server, f"/{server.tokens[Right.CONTROL]}/links.json?root=https://example.test/mocap/")
    assert json.loads(links)["watch"]["url"] == f"https://example.test/mocap/{watch}/"


def test_the_keys_are_private_and_last_until_the_names_change(tmp_path):
    def keys(**options):
        hosting_on("127.0.0.1", tmp_path / "keys", **options)
        return {path.name: path.read_bytes() for path in (tmp_path / "keys").iterdir()}

    first = keys()
    assert keys() == first
    assert {name for name, content in keys(public_url="https://a.test").items() if content != first[name]} == {
        "server.pem",
        "authority.crt",
    }
    assert sys.platform == "win32" or not any(path.stat().st_mode & 0o077 for path in tmp_path.rglob("*"))


@pytest.mark.parametrize(
    ("host", "options", "words"),
    [
        ("my laptop", {}, "not an IP address"),
        ("127.0.0.1", {"public_url": "http://a.test"}, "https"),
        ("127.0.0.1", {"certificate": "watch.token"}, "not a certificate"),
        ("127.0.0.1", {"certificate": "none.pem"}, "not a file"),
        ("127.0.0.1", {"key": "server.pem"}, "Add --certificate"),
    ],
)
def test_bad_hosting_is_refused(tmp_path, host, options, words):
    with pytest.raises(HanimLiveError, match=words):
        hosting_on(host, tmp_path, **{key: it if key == "public_url" else tmp_path / it for key, it in options.items()})
