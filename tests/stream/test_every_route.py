"""The rules of access, on routes that are found in the code, so that a new one is tested unasked."""

import ast
import json
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import stream
from stream.access import AccessPolicy
from stream.figures import Figures, ServedFigure
from stream.protocol import Topic
from stream.routes import Routes
from stream.server import Server
from tests.stream.test_server import FRIEND, PATIENCE_S, SKELETON, STRANGER, export, publish_pose, read_figure, viewer

ROOM = Path(stream.__file__).parent
UPGRADE = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
OTHERS = {"a program": {}, "an allowed page": {"Origin": FRIEND}, "a tag": {"Sec-Fetch-Site": "cross-site"}}


def paths_in_code():
    """Every text in the room's code that starts like a path. One that ends in a slash also gets a take's name."""
    nodes = (node for source in ROOM.glob("*.py") for node in ast.walk(ast.parse(source.read_bytes())))
    texts = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    paths = {text for text in texts if text.startswith("/") and text.isprintable() and " " not in text}
    return paths | {f"{path}walk.bvh" for path in paths if path.endswith("/")}


FILES = {f"/{file.relative_to(ROOM / 'web').as_posix()}" for file in (ROOM / "web").rglob("*") if file.is_file()}
ROUTES = sorted({*paths_in_code(), *FILES, "/skin.png"})


@pytest.fixture(scope="module")
def server():
    async def studio(connection):
        await connection.wait_closed()

    figure = ServedFigure("ours", SKELETON, b"<X3D/>", {"skin.png": b"picture"})
    figures = Figures(figure, lambda _: lambda pose: pose)
    with Server(
        figures, read_figure, Routes(figures, export), AccessPolicy([FRIEND]), port=0, studio=studio
    ) as running:
        running.own_page = {"Origin": running.url.rstrip("/")}
        yield running


def status(server, path, headers):
    """A header may be a list, to send it that many times."""
    address = urlsplit(server.url).netloc
    with closing(HTTPConnection(address, timeout=PATIENCE_S)) as connection:
        connection.putrequest("GET", path, skip_host=True)
        for name, values in {"Host": address, **headers}.items():
            for value in [values] if isinstance(values, str) else values:
                connection.putheader(name, value)
        connection.endheaders()
        return connection.getresponse().status


def answering(server, code, headers, paths=ROUTES):
    return {path for path in paths if status(server, path, headers) == code}


@pytest.mark.parametrize("upgrade", [{}, UPGRADE], ids=["plain", "socket"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "stranger.test"},
        {"Host": "stranger.test", "Sec-Fetch-Site": "same-origin"},
        {"Host": "127.0.0.1.stranger.test", "Origin": "http://127.0.0.1.stranger.test"},
        {"Host": []},
        {"Host": ["127.0.0.1", "stranger.test"]},
        {"Origin": STRANGER},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": [FRIEND, STRANGER]},
    ],
    ids=str,
)
def test_every_route_refuses_other_hosts_and_origins(server, headers, upgrade):
    assert answering(server, 403, headers | upgrade) == set(ROUTES)


@pytest.mark.parametrize("caller", OTHERS)
def test_every_socket_but_that_of_poses_is_for_our_own_page(server, caller):
    assert answering(server, 101, server.own_page | UPGRADE) >= {"/ws", "/upload/figure", "/studio/ws"}
    assert answering(server, 101, OTHERS[caller] | UPGRADE) == {"/ws"}


@pytest.mark.parametrize("caller", ["an allowed page", "a tag"])
def test_other_pages_get_only_the_pages_files_and_the_figure(server, caller):
    assert "/takes/walk.bvh" in answering(server, 200, server.own_page)
    public = {"/", "/studio", "/hanim-live.js", "/figure.x3d", "/skin.png"}
    assert answering(server, 200, OTHERS[caller]) - FILES == public


@pytest.mark.parametrize("step_up", ["../", "%2e%2e/", "..%2f", "..\\", "..%5c"])
def test_no_route_leads_out_of_the_pages_folder(server, step_up):
    starts = {path.rstrip("/") for path in paths_in_code()} | {path.rpartition("/")[0] for path in FILES}
    paths = [f"{start}/{step_up * steps}standalone.py" for start in starts for steps in (1, 2, 3)]
    assert (ROOM / "standalone.py").is_file()
    assert answering(server, 404, server.own_page, paths) == set(paths)


@pytest.mark.parametrize("caller", OTHERS)
@pytest.mark.parametrize("query", ["topics={}", "topics=pose,{}", "topics=pose&topics={}", "TOPICS=%20{}"])
def test_every_topic_but_poses_and_status_is_for_our_own_page(server, caller, query):
    paths = {f"/ws?{query.format(topic)}": topic for topic in Topic}
    assert answering(server, 101, server.own_page | UPGRADE, paths) == set(paths)
    assert {paths[path] for path in answering(server, 101, OTHERS[caller] | UPGRADE, paths)} == {"pose", "status"}


@pytest.mark.parametrize("origin", [FRIEND, None])
def test_a_picture_that_our_page_gets_reaches_nobody_else_who_asks_for_it(server, origin):
    with (
        viewer(server, "?topics=sensor", origin=server.own_page["Origin"]) as own,
        viewer(server, "?format=json&topics=pose,status", origin=origin) as other,
    ):
        own.recv(PATIENCE_S)
        other.send('{"type": "next", "topic": "sensor"}')
        server.publish(Topic.SENSOR, b"the picture")
        assert own.recv(PATIENCE_S) == b"the picture"
        publish_pose(server, last := 1 + bool(origin))
        while json.loads(message := other.recv(PATIENCE_S)).get("frame") != last:
            assert isinstance(message, str)
