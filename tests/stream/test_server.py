import json
import socket
import struct
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from humanoid import rotations
from humanoid.errors import HanimLiveError
from humanoid.pose import Pose
from humanoid.skeleton import standard_skeleton
from retarget.transfer import Transfer
from stream import upload
from stream.access import AccessPolicy
from stream.figures import Figures, ServedFigure
from stream.protocol import PoseMessage, SetMirror, Topic
from stream.routes import Routes
from stream.server import MAX_MESSAGE_BYTES, Server
from stream.viewer import MAX_MESSAGES_PER_S

PATIENCE_S = 30
SKELETON = standard_skeleton()
FRIEND, STRANGER = "http://friend.test:8000", "http://stranger.test"
LONG_TAKE = bytes(range(256)) * 40_000


async def export(name):
    if name == "empty.bvh":
        raise HanimLiveError("Nobody is in it.")
    content = {"walk.bvh": b"HIERARCHY", 'é "x".bvh': LONG_TAKE}.get(name)
    return content and (name, content)


def read_figure(files):
    if "theirs.x3d" not in files:
        raise HanimLiveError("No figure.")
    return ServedFigure("theirs", standard_skeleton(1), files["theirs.x3d"], {"skin.png": b"picture"}, ("tail",))


def make_server(port=0, origins=(FRIEND,)):
    figures = Figures(ServedFigure("ours", SKELETON, b"<X3D/>"), lambda skeleton: Transfer(skeleton).step)
    return Server(figures, read_figure, Routes(figures, export), AccessPolicy(origins), port=port)


@pytest.fixture
def server():
    with make_server() as running:
        yield running


def get(server, path, headers=None):
    connection = HTTPConnection(urlsplit(server.url).netloc, timeout=PATIENCE_S)
    connection.request("GET", path, headers=headers or {})
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


def viewer(server, query="", **options):
    return connect(f"{server.url.replace('http', 'ws')}ws{query}", proxy=None, open_timeout=PATIENCE_S, **options)


def publish_pose(server, frame):
    pose = Pose(frame / 30, SKELETON, np.zeros(3), rotations.identity(len(SKELETON.names)))
    server.publish(Topic.POSE, PoseMessage(frame, pose, False))


def next_frame(client):
    return struct.unpack_from("<I", client.recv(PATIENCE_S), 4)[0]


def test_a_silent_client_gets_the_skeleton_and_then_one_message_a_frame(server):
    with viewer(server) as client:
        hello = json.loads(client.recv(PATIENCE_S))
        assert (hello["type"], hello["protocol"], len(hello["skeleton"]["names"])) == ("hello", 1, 71)
        for frame in range(20):
            server.publish(Topic.STATUS, "not asked for")
            publish_pose(server, frame)
            assert next_frame(client) == frame


def test_a_late_client_starts_with_the_newest_pose_as_json_on_request(server):
    publish_pose(server, 1)
    publish_pose(server, 2)
    with viewer(server, "?format=json") as client:
        client.recv(PATIENCE_S)
        assert json.loads(client.recv(PATIENCE_S))["frame"] == 2


def test_viewers_that_keep_up_each_get_their_own_format_and_nothing_that_they_did_not_ask_for(server):
    with (
        viewer(server) as binary,
        viewer(server, "?format=json") as text,
        viewer(server, "?format=compact") as compact,
        viewer(server, "?topics=pose,status&person=2") as of_another,
        viewer(server, "?topics=status") as without_poses,
    ):
        for client in binary, text, compact, of_another, without_poses:
            client.recv(PATIENCE_S)
        for frame in range(3):
            publish_pose(server, frame)
            assert next_frame(binary) == json.loads(text.recv(PATIENCE_S))["frame"] == frame
            assert compact.recv(PATIENCE_S)[0] == 3
        server.publish(Topic.STATUS, "news")
        assert of_another.recv(PATIENCE_S) == without_poses.recv(PATIENCE_S) == "news"


def test_a_stalled_viewer_delays_nobody_and_resumes_at_the_newest_pose(server):
    frames = 3000
    link = socket.socket()
    link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    link.connect(("127.0.0.1", urlsplit(server.url).port))
    with viewer(server, sock=link, max_queue=1) as stalled, viewer(server) as keen:
        for client in stalled, keen:
            client.recv(PATIENCE_S)
        for frame in range(frames):
            publish_pose(server, frame)
            assert next_frame(keen) == frame
        backlog = 0
        while next_frame(stalled) < frames - 1:
            backlog += 1
        assert backlog < frames / 4


def test_a_paced_viewer_gets_only_the_newest_pose_each_time_that_it_asks(server):
    with viewer(server, "?paced=true&topics=pose,status") as client:
        client.recv(PATIENCE_S)
        publish_pose(server, 0)
        assert next_frame(client) == 0
        for frame in range(2, 4 * MAX_MESSAGES_PER_S, 2):
            publish_pose(server, frame - 1)
            publish_pose(server, frame)
            server.publish(Topic.STATUS, "both are published")
            assert client.recv(PATIENCE_S) == "both are published"
            client.send('{"type": "next", "topic": "status"}')
            client.send('{"type": "next", "topic": "pose"}')
            assert next_frame(client) == frame


def test_closing_does_not_wait_for_stalled_or_idle_connections():
    with make_server() as server:
        idle = socket.create_connection(("127.0.0.1", urlsplit(server.url).port))
        stalled = viewer(server, max_queue=1, close_timeout=0).__enter__()
        for _ in range(20):
            server.publish(Topic.POSE, bytes(500_000))
            get(server, "/missing")
    with idle, stalled, pytest.raises(ConnectionRefusedError):
        get(server, "/")


def test_an_allowed_page_reads_poses_and_scripts_but_controls_nothing(server):
    assert get(server, "/client/live.js", {"Origin": FRIEND}).headers["Access-Control-Allow-Origin"] == FRIEND
    with viewer(server, origin=FRIEND) as client:
        client.recv(PATIENCE_S)
        client.send('{"type": "start_recording"}')
        assert "own page" in json.loads(client.recv(PATIENCE_S))["message"]
        publish_pose(server, 5)
        assert next_frame(client) == 5
    assert server.commands.empty()


@pytest.mark.parametrize(
    "headers", [{"Origin": FRIEND}, {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}]
)
def test_other_pages_cannot_download_takes(server, headers):
    assert get(server, "/takes/walk.bvh", headers).status == 403


def test_our_own_page_gives_commands_and_survives_a_bad_one(server):
    with viewer(server, "?topics=sensor", origin=server.url.rstrip("/")) as client:
        client.recv(PATIENCE_S)
        assert server.has_audience(Topic.SENSOR)
        client.send("nonsense")
        assert json.loads(client.recv(PATIENCE_S))["type"] == "error"
        client.send('{"type": "set_mirror", "on": true}')
        assert server.commands.get(timeout=PATIENCE_S) == SetMirror(True)


@pytest.mark.parametrize(
    ("messages", "code"),
    [(["x" * (MAX_MESSAGE_BYTES + 1)], 1009), (['{"type": "stop_recording"}'] * 20 * MAX_MESSAGES_PER_S, 1008)],
    ids=["too large", "too many"],
)
def test_a_client_past_the_limits_is_cut_off(server, messages, code):
    options = {"origin": server.url.rstrip("/"), "close_timeout": 1}  # A flooded server is slow to hang up.
    with viewer(server, **options) as client, pytest.raises(ConnectionClosed) as closed:
        client.recv(PATIENCE_S)
        for message in messages:
            client.send(message)
        client.recv(PATIENCE_S)
    assert closed.value.rcvd.code == code


def send_files(server, *messages, origin=None):
    address = f"{server.url.replace('http', 'ws')}upload/figure"
    with connect(address, origin=origin or server.url.rstrip("/"), proxy=None) as client:
        for message in messages:
            client.send(message)
        return json.loads(client.recv(PATIENCE_S))


def next_json(client):
    return json.loads(client.recv(PATIENCE_S))


def test_an_upload_switches_every_viewer_to_the_figure_until_it_is_reset(server):
    publish_pose(server, 7)
    with viewer(server, "?format=json", origin=server.url.rstrip("/")) as client:
        assert next_json(client)["figure"]["built_in"]
        assert len(next_json(client)["rotations"]) == 71
        assert send_files(server, "../other", b"1", "theirs.x3d", b"<X3D", b"></X3D>", "") == {"type": "done"}
        hello, pose = next_json(client), next_json(client)
        assert (hello["figure"]["name"], hello["unmatched"]) == ("theirs", ["tail"])
        assert (pose["frame"], len(pose["rotations"])) == (7, 18)
        assert get(server, "/figure.x3d").body == b"<X3D></X3D>"
        assert get(server, "/skin.png").headers["Content-Type"] == "image/png"

        client.send('{"type": "reset_figure"}')
        assert next_json(client)["figure"]["built_in"]
        assert len(next_json(client)["rotations"]) == 71
        assert get(server, "/skin.png").status == 404


@pytest.mark.parametrize(
    ("messages", "words"),
    [
        (["notes.txt", b"1", ""], "No figure"),
        ([b"1"], "name must come"),
        (["theirs.x3d", bytes(60), bytes(60)], "more than"),
        (["a"] * 4, "more than"),
    ],
)
def test_a_refused_upload_says_why_and_leaves_the_figure(server, monkeypatch, messages, words):
    monkeypatch.setattr(upload, "MAX_BYTES", 100)
    monkeypatch.setattr(upload, "MAX_FILES", 3)
    assert words in send_files(server, *messages)["message"]
    assert get(server, "/figure.x3d").body == b"<X3D/>"


def test_an_allowed_page_cannot_change_the_figure(server):
    with pytest.raises(InvalidStatus, match="403"):
        send_files(server, "theirs.x3d", b"1", "", origin=FRIEND)
    with viewer(server, origin=FRIEND) as client:
        client.recv(PATIENCE_S)
        client.send('{"type": "reset_figure"}')
        assert "own page" in next_json(client)["message"]


def test_a_viewer_that_describes_its_figure_gets_poses_for_it_whatever_the_server_shows(server):
    small = standard_skeleton(1, height_m=1.75 / 2)
    names = ["Kid_HumanoidRoot", *(name.replace("talocrural", "ankle") for name in small.names[1:]), "tail"]
    skeleton = {"names": names, "parents": [*small.parents, 0], "centers_m": [*small.centers_m.tolist(), [0, 0, 0]]}
    with viewer(server, "?format=json", origin=FRIEND) as client:
        client.recv(PATIENCE_S)
        client.send(json.dumps({"type": "describe_figure", "skeleton": skeleton}))
        hello = next_json(client)
        assert (hello["skeleton"]["names"], hello["unmatched"]) == ([*small.names, "tail"], ["tail"])
        send_files(server, "theirs.x3d", b"1", "")
        pose = Pose(0.0, SKELETON, np.array([0.0, 0.0, 1.0]), rotations.identity(71))
        server.publish(Topic.POSE, PoseMessage(0, pose, False))
        fitted = json.loads(client.recv(4 * PATIENCE_S))
        assert len(fitted["rotations"]) == 19
        assert fitted["translation_m"] == pytest.approx([0, 0, 0.5], abs=0.005)


def test_a_long_download_arrives_whole_under_its_own_name(server):
    response = get(server, "/takes/%C3%A9%20%22x%22.bvh")
    assert response.body == LONG_TAKE
    assert response.headers["Content-Disposition"] == "attachment; filename*=UTF-8''%C3%A9%20%22x%22.bvh"


def test_a_failed_export_says_why(server):
    response = get(server, "/takes/empty.bvh")
    assert (response.status, response.body) == (422, b"Nobody is in it.\n")


@pytest.mark.parametrize("path", ["/../server.py", "/%2e%2e/server.py", "/page/../../server.py", "/takes/other.bvh"])
def test_nothing_but_the_page_and_takes_is_served(server, path):
    assert get(server, path).status == 404


@pytest.mark.parametrize("query", ["format=xml", "topics=everything", "paced=slowly"])
def test_an_unknown_format_or_topic_is_refused_with_the_choices(server, query):
    response = get(server, f"/ws?{query}")
    assert response.status == 400
    assert b"must be" in response.body


def test_a_busy_port_names_the_cure(server):
    port = urlsplit(server.url).port
    with pytest.raises(HanimLiveError, match=f"Port {port} is in use.*--port"):
        make_server(port)


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("HTTP://Friend.test:8000/scene/index.html", FRIEND),
        ("friend.test:8000", FRIEND),
        ("https://friend.test:443/", "https://friend.test"),
        ("http://[::1]:8000", "http://[::1]:8000"),
        ("http://bücher.test", "http://xn--bcher-kva.test"),
        ("null", "null"),
        ("*", STRANGER),
    ],
)
def test_an_origin_is_allowed_however_it_was_typed(typed, sent):
    with make_server(origins=[typed]) as server:
        assert get(server, "/figure.x3d", {"Origin": sent}).status == 200


@pytest.mark.parametrize("typed", ["", "http://", "localhost:port", "*.friend.test", "file:///page.html", "a b"])
def test_what_is_no_origin_is_refused(typed):
    with pytest.raises(HanimLiveError, match="--allow-origin"):
        AccessPolicy([typed])
