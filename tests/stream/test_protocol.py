import json
import struct
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from humanoid import rotations
from humanoid.layouts import KINECT_V1
from humanoid.observation import Observation
from humanoid.pose import Pose
from humanoid.skeleton import standard_skeleton
from stream.protocol import (
    Format,
    PoseMessage,
    ProtocolError,
    SetMirror,
    StartRecording,
    StopRecording,
    Subscription,
    Topic,
    parse_request,
    sensor_message,
)


@pytest.fixture
def message():
    turns = rotations.identity(18)
    turns[17] = (0.5, -0.5, 0.5, 0.5)
    contacts = False, True, *[False] * 9
    return PoseMessage(7, Pose(1.25, standard_skeleton(1), np.array([1.0, 2.0, 3.0]), turns, contacts), True)


def test_binary_pose_has_the_documented_layout(message):
    data = message.binary
    assert struct.unpack_from("<BBHId3f", data) == (1, 0b1101, 18, 7, 1.25, 1, 2, 3)
    assert struct.unpack("<4f", data[28 + 16 * 17 :]) == (0.5, -0.5, 0.5, 0.5)


def test_json_pose_has_the_documented_fields(message):
    assert json.loads(message.json) == {
        "type": "pose",
        "frame": 7,
        "time_s": 1.25,
        "measured": True,
        "contacts": [False, True],
        "all_contacts": [False, True] + [False] * 9,
        "mirrored": True,
        "translation_m": [1, 2, 3],
        "rotations": [[0, 0, 0, 1]] * 17 + [[0.5, -0.5, 0.5, 0.5]],
    }


def test_other_contacts_come_last_and_leave_the_rest_as_it_was(message):
    before = message.binary
    message.pose.contacts = False, True, True, *[False] * 7, True
    after = PoseMessage(7, message.pose, True).binary
    assert after == before[:1] + bytes([0b101101]) + before[2:] + struct.pack("<I", 0b10000000110)


def test_expressions_follow_the_rotations_when_there_is_a_face(message):
    message.pose.expressions = np.arange(52) / 64
    assert message.binary[1] == 0b11101
    assert struct.unpack("<52f", message.binary[28 + 16 * 18 :]) == tuple(np.arange(52) / 64)
    assert json.loads(message.json)["expressions"][32] == 0.5


def test_sensor_message_gives_null_for_what_is_not_measured():
    positions_m = np.full((20, 3), 2.0)
    positions_m[0, 0] = np.inf
    data = sensor_message(3, [Observation.of(0.0, KINECT_V1, positions_m)], 99.0, b"picture")
    kind, length = struct.unpack_from("<B3xI", data)
    assert (kind, data[8 + length :]) == (2, b"picture")
    assert json.loads(data[8 : 8 + length])["people"][0]["points"][0] == [None, 2, 2, 1, None, None]


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ('{"type": "set_mirror", "on": true, "later": 1}', SetMirror(True)),
        ('{"type": "start_recording"}', StartRecording(0)),
        ('{"type": "start_recording", "countdown_s": 2.5}', StartRecording(2.5)),
        ('{"type": "stop_recording"}', StopRecording()),
    ],
)
def test_commands_are_read(text, command):
    assert parse_request(text) == command


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        pytest.param("[" * 100_000, id="deep"),
        b"\xff\x00",
        '{"type": "set_mirror", "on": 1}',
        '{"type": "next", "topic": []}',
        *(f'{{"type": "set_camera", "number": {bad}}}' for bad in ("-1", "1.5", '"rtsp://x"', "true", "null")),
        *(f'{{"type": "start_recording", "countdown_s": {bad}}}' for bad in ("NaN", "-1", "61", '"3"', "true")),
    ],
)
def test_malformed_commands_are_refused(text):
    with pytest.raises(ProtocolError):
        parse_request(text)


@given(st.recursive(st.none() | st.floats() | st.integers() | st.text(), st.lists))
def test_an_accepted_countdown_is_always_in_range(countdown):
    with suppress(ProtocolError):
        assert 0 <= parse_request(json.dumps({"type": "start_recording", "countdown_s": countdown})).countdown_s <= 60


def test_queries_choose_topics_and_format_and_unknown_names_are_ignored():
    assert Subscription.from_query("") == Subscription(frozenset({Topic.POSE}), Format.BINARY)
    chosen = Subscription.from_query("format=JSON&topics=status,%20pose&cachebuster=1")
    assert chosen == Subscription(frozenset({Topic.POSE, Topic.STATUS}), Format.JSON)
