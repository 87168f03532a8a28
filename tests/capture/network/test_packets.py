"""Every input, from bytes to frames, with no socket and a clock that the test moves."""

import random
import struct
from itertools import count

import numpy as np
import pytest

from capture.bodies import SensorFrame
from capture.network.address import parse_address
from capture.network.gate import Gate
from capture.network.inbox import Inbox
from capture.network.joints import JsonJoints, OscJoints
from capture.network.mocopi import Mocopi
from capture.network.poser import Poser
from capture.network.vmc import Vmc
from capture.people.places import Cast
from humanoid.errors import HanimLiveError
from humanoid.layouts import AZURE_KINECT, KINECT_V1, KINECT_V2
from humanoid.observation import GUESSED
from retarget.live import Retargeter
from tests import packets
from tests.packets import bone, bundle, json_frame, message, osc_frame, sensor_joints
from tests.sensor_files import person

TOKEN = "a-long-enough-token"
VMC = packets.vmc_frame(bone("Hips", shift=(0.0, 0.9, 0.0)), bone("LeftEye"), bone("Head"), packets.shapes(A=0.5))
INPUTS = {
    "ws": (JsonJoints, json_frame(time_s=1.0)),
    "osc": (lambda: OscJoints(parse_address("osc://")), osc_frame()),
    "vmc": (Vmc, VMC),
    "mocopi": (Mocopi, packets.mocopi_frame()),
}


class Input:
    def __init__(self, decoder):
        self.now_s = 0.0
        self.inbox = Inbox(lambda: self.now_s)
        self.gate = Gate(decoder, self.inbox)
        self.inbox.take(0)

    def send(self, packet, after_s=1 / 30, sender="a"):
        self.now_s += after_s
        self.gate.receive(packet, sender)
        return [arrival.frame for arrival in iter(lambda: self.inbox.take(0), None)]


@pytest.mark.parametrize("layout", [KINECT_V1, KINECT_V2, AZURE_KINECT], ids=lambda layout: layout.name)
@pytest.mark.parametrize(("scheme", "write"), [("ws", json_frame), ("osc", osc_frame)])
def test_each_sensors_bodies_arrive_in_our_axes_and_metres(scheme, write, layout):
    bodies = {1: sensor_joints(layout, x=-1), "72057594037928243": sensor_joints(layout, x=1)}
    (frame,) = Input(INPUTS[scheme][0]()).send(write(bodies, layout))
    assert frame.layout is layout
    assert np.allclose([body.positions_m for body in frame.bodies], [person(layout, x=x) for x in (-1, 1)], atol=1e-6)


def test_a_joint_may_be_inferred_untracked_or_null():
    joints = sensor_joints()
    joints[:4] = [*joints[0], 1], [*joints[1], 0], None, [None] * 3
    (frame,) = Input(JsonJoints()).send(json_frame({1: joints}))
    assert frame.bodies[0].confidence[:5].tolist() == [GUESSED, 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("scheme", "packet", "cause"),
    [
        ("ws", b"\xff\xfe", "not JSON"),
        ("ws", b'{"x":' + b"[" * 30_000, "not JSON"),
        ("ws", b'{"sensor": "kinect_v2"}', "bodies"),
        ("ws", json_frame(sensor="xtion"), "kinect_v1, kinect_v2, azure_kinect"),
        ("ws", json_frame({1: sensor_joints()[:20]}), "25 joints"),
        ("ws", json_frame({1: (1000 * person()).tolist()}), "not in metres"),
        ("ws", json_frame({1: person(AZURE_KINECT).tolist()}, AZURE_KINECT), "not in millimetres"),
        ("ws", json_frame(dict.fromkeys(range(17), ())), "over 16 bodies"),
        ("ws", json_frame(pad="x" * 33_000), "1 oversized"),
        ("osc", osc_frame()[:-8], "not whole"),
        ("osc", message("/joints/kinect_v2", 0.0, 1, 2.0), "100 numbers"),
        ("osc", message("/skeleton", 1), "/joints/kinect_v2"),
        ("osc", bundle() + struct.pack(">i", -4), "not whole"),
        ("osc", b"/joints/kinect_v2\0\0\0,QQ\0", "not whole"),
        ("vmc", bone("Head", (0.0, 0.0, 0.0, 0.0)), "unit quaternion"),
        ("vmc", bone("Head", (float("nan"), 0.0, 0.0, 1.0)), "finite"),
        ("vmc", message("/VMC/Ext/Blend/Val", 1.0), "a name"),
        ("vmc", packets.mocopi_frame(), "not whole OSC"),
        ("mocopi", packets.mocopi_frame()[:-1], "not whole"),
        ("mocopi", packets.mocopi_frame(root=(0, float("inf"), 0)), "27 bones"),
        ("mocopi", VMC, "mocopi (UDP)"),
    ],
    ids=count(),
)
def test_a_bad_packet_is_counted_with_its_cause_and_the_next_is_used(scheme, packet, cause, caplog):
    make, good = INPUTS[scheme]
    listener = Input(make())
    assert not listener.send(packet)
    assert listener.inbox.drops().startswith("Dropped packets: 1 ") and cause in listener.inbox.drops()
    assert len(listener.send(good)) == 1
    assert not caplog.records


@pytest.mark.parametrize("scheme", INPUTS)
@pytest.mark.filterwarnings("error")
def test_damaged_packets_never_raise_nor_give_a_pose_that_is_not_finite(scheme, caplog):
    (make, good), dice = INPUTS[scheme], random.Random(7)
    listener, poser, cast, solver, used = Input(make()), Poser(), Cast(1), Retargeter(), 0
    extremes = [struct.pack(order + "f", x) for order in "<>" for x in (np.nan, np.inf, 3e38, 0, -40)]
    pieces = [*extremes, b"\xff\xff\xff\xfc", b"e99,", b"null", b"-", b"9"]
    for _ in range(500):
        packet = bytearray(good)
        for _ in range(dice.randint(1, 3)):
            at, piece = dice.randrange(len(good)), dice.choice([*pieces, dice.randbytes(1)])
            at -= at % 4 * dice.randint(0, 1)
            packet[at : at + dice.choice([len(piece)] * 8 + [0, len(good)])] = piece
        for frame in listener.send(bytes(packet)):
            pose = solver.step(cast.observe(frame)[0]) if isinstance(frame, SensorFrame) else poser.pose(frame)
            face = () if pose.expressions is None else pose.expressions
            assert np.isfinite([pose.time_s, *pose.translation_m, *pose.rotations.flat, *face]).all()
            used += 1
    assert used > 10 and "malformed" in listener.inbox.drops() and not caplog.records
    assert listener.send(good, after_s=1)


def test_a_flood_is_thinned_to_the_stated_rates_and_the_stream_goes_on():
    listener = Input(Mocopi())
    frames = [frame for _ in range(1000) for frame in listener.send(INPUTS["mocopi"][1], after_s=0.001)]
    assert len(frames) == pytest.approx(60 + 250, abs=2)
    assert f"{1000 - len(frames)} too frequent" in listener.inbox.drops()
    assert (np.diff([frame.time_s for frame in frames]) > 0).all()

    listener, other = Input(Vmc()), message("/VMC/Ext/Cam")
    for _ in range(5001):
        listener.send(other, after_s=0)
    assert listener.inbox.drops().startswith("Dropped packets: 1 too frequent")
    assert listener.send(VMC)


def test_the_senders_clock_outweighs_jitter_until_it_is_reset():
    listener = Input(JsonJoints())
    sent = [(50.0, 0), (50.1, 0.18), (50.2, 0.02), (50.15, 0.05), (50.3, 0.05), (0.0, 2.0), (0.1, 0.13)]
    frames = [frame for time_s, after_s in sent for frame in listener.send(json_frame(time_s=time_s), after_s)]
    assert [frame.time_s for frame in frames] == pytest.approx([0, 0.1, 0.2, 0.3, 2.3, 2.4])
    assert "1 out of order" in listener.inbox.drops()


def test_a_second_sender_waits_until_the_first_has_been_silent_for_a_second():
    listener = Input(JsonJoints())
    assert not listener.send(b"noise", sender="b")
    assert listener.send(json_frame(), sender="a")
    assert not listener.send(json_frame(), 0.9, sender="b")
    assert listener.send(json_frame(), 0.2, sender="b")


def test_osc_needs_the_token_in_every_message():
    listener = Input(OscJoints(parse_address(f"osc://?token={TOKEN}")))
    assert [len(listener.send(osc_frame(token=token))) for token in ([], ["wröng"], [TOKEN], [])] == [0, 0, 1, 0]
    assert "3 refused" in listener.inbox.drops()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("ws://", "ws://127.0.0.1:9100"),
        ("OSC://:9000/", "osc://127.0.0.1:9000"),
        ("vmc://", "vmc://127.0.0.1:39539"),
        ("vmc://39540", "vmc://127.0.0.1:39540"),
        ("mocopi://localhost", "mocopi://127.0.0.1:12351"),
        ("ws://[::1]:5", "ws://[::1]:5"),
        (f"ws://0.0.0.0?token={TOKEN}", "ws://0.0.0.0:9100"),
        ("vmc://0.0.0.0?from=192.0.2.0/24, 198.51.100.1", "vmc://0.0.0.0:39539"),
    ],
)
def test_an_address_is_loopback_unless_it_says_otherwise(typed, meant):
    assert str(parse_address(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "cure"),
    [
        ("ws://0.0.0.0:9100", "?token="),
        ("osc://[::]?from=192.0.2.1", "?token="),
        ("ws://?token=", "12 or more"),
        ("vmc://0.0.0.0", "?from="),
        ("mocopi://0.0.0.0?from=", "IP addresses"),
        (f"vmc://0.0.0.0?token={TOKEN}", "only from="),
        (f"ws://:99999?token={TOKEN}", "Give a port"),
        ("ws://phone", "IP address of this computer"),
    ],
)
def test_an_open_or_wrong_address_is_refused_with_its_cure(typed, cure):
    with pytest.raises(HanimLiveError) as refusal:
        parse_address(typed)
    assert cure in str(refusal.value) and TOKEN not in str(refusal.value)
