"""VMC and mocopi. Expected values come from geometry in each protocol's own axes."""

from dataclasses import replace

import numpy as np
import pytest
from pythonosc.osc_packet import OscPacket
from scipy.spatial.transform import Rotation

from capture.network.mocopi import Mocopi
from capture.network.poser import Poser
from capture.network.vmc import Vmc
from humanoid import vrm
from humanoid.behaviours import behaviour
from humanoid.face import EXPRESSIONS
from humanoid.pose import Pose
from humanoid.skeleton import standard_skeleton
from stream.vmc import VmcEncoder
from tests import packets
from tests.packets import about, bone, message, mocopi_frame, shapes, vmc_frame


def poses_of(decoder, sent):
    poser, frames = Poser(), [frame for packet in sent for frame in decoder.read(packet)]
    return [poser.pose(frame._replace(time_s=n / 30)) for n, frame in enumerate([*frames, *decoder.pause()])]


def places(pose):
    return dict(zip(pose.skeleton.names, pose.joint_positions_m(), strict=True))


def direction(pose, start, end):
    at = places(pose)
    return (at[end] - at[start]) / np.linalg.norm(at[end] - at[start])


def face(pose):
    return {name: round(weight, 2) for name, weight in zip(EXPRESSIONS, pose.expressions, strict=True) if weight > 0.01}


def standing(face=None, **turns):
    skeleton = standard_skeleton()
    weights = face and np.array([face.get(name, 0.0) for name in EXPRESSIONS])
    turned = np.array([turns.get(name, packets.STILL) for name in skeleton.names])
    return Pose(0.0, skeleton, np.zeros(3), turned, expressions=weights)


def sent_for(pose, kind="both"):
    """By name, as python-osc reads them."""
    messages = [timed.message for packet in VmcEncoder(kind).packets(pose) for timed in OscPacket(packet).messages]
    return {one.params[0]: one.params[1:] for one in messages if len(one.params) > 1}


@pytest.mark.parametrize("loa", [1, 2, 4])
def test_vmc_out_read_back_turns_every_bone_within_a_tenth_of_a_degree(loa):
    skeleton, dice, encoder = standard_skeleton(loa, 1.6), np.random.default_rng(loa), VmcEncoder()
    for _ in range(5):  # Joints without a bone turn at random too, so their turns must reach the bones below them.
        turns = Rotation.random(len(skeleton.names), rng=dice).as_quat()
        pose = Pose(0.0, skeleton, dice.normal(size=3), turns, expressions=dice.random(52))
        (back,) = poses_of(Vmc(), encoder.packets(pose))
        shared = [name for name in skeleton.names if name in vrm.BONES and name not in vrm.EYES]
        sent, read = (
            Rotation.from_quat(one.skeleton.place(np.zeros(3), one.rotations)[1])[
                [one.skeleton.names.index(name) for name in shared]
            ]
            for one in (pose, back)
        )
        assert len(shared) == (17 if loa == 1 else 52)
        assert np.degrees((sent.inv() * read).magnitude()).max() < 0.1
        assert np.allclose(back.expressions, pose.expressions, atol=1e-6)
        assert np.allclose(back.translation_m[::2], pose.translation_m[::2], atol=1e-5)


def test_a_walk_read_back_has_its_feet_where_they_were():
    walk, encoder = behaviour("walk", 1.0), VmcEncoder()
    back = poses_of(Vmc(), [packet for pose in walk for packet in encoder.packets(pose)])
    assert len(back) == len(walk)
    for sent, read in list(zip(walk, back, strict=True))[::5]:
        assert np.allclose(places(read)["l_talocrural"], places(sent)["l_talocrural"], atol=0.005)


def test_vmc_out_is_a_unity_humanoid_whose_left_is_at_minus_x():
    """Unity's quaternions use the ordinary formula, so chaining them as sent gives Unity's world positions."""
    sent = sent_for(standing(l_shoulder=about("x", -90), r_hip=about("z", -90)))  # Arm forward, leg to the side.

    def end_of(*chain):
        at, turn = np.zeros(3), Rotation.identity()
        for name in chain:
            at, turn = at + turn.apply(sent[name][:3]), turn * Rotation.from_quat(sent[name][3:])
        return at

    trunk = "root", "Hips", "Spine", "Chest", "UpperChest"
    hand = end_of(*trunk, "LeftShoulder", "LeftUpperArm", "LeftLowerArm", "LeftHand")
    assert hand == pytest.approx([-0.19, 1.425, 0.535], abs=1e-3)
    foot = end_of("root", "Hips", "RightUpperLeg", "RightLowerLeg", "RightFoot")
    assert foot == pytest.approx([0.93, 0.915, 0], abs=1e-3)
    assert sent["RightUpperArm"][3:] == pytest.approx(about("z", -90), abs=1e-6)
    assert sent["RightLittleDistal"][0] > 0 and sent["LeftThumbIntermediate"][2] > 0
    assert max(map(len, VmcEncoder().packets(standing({"jawOpen": 1})))) <= 1400


def test_vmc_in_rests_in_a_t_pose_and_follows_unitys_turns():
    left, right = bone("LeftUpperArm", about("y", 90)), bone("RightUpperArm")  # Unity's +Y turns -X to +Z.
    (pose,) = poses_of(Vmc(), [vmc_frame(left, right, bone("LeftUpperLeg", about("x", -90)))])
    assert direction(pose, "l_shoulder", "l_radiocarpal") == pytest.approx([0, 0, 1], abs=1e-6)
    assert direction(pose, "r_shoulder", "r_radiocarpal") == pytest.approx([-1, 0, 0], abs=1e-6)
    assert direction(pose, "l_hip", "l_knee") == pytest.approx([0, 0, 1], abs=1e-6)
    assert direction(pose, "r_metacarpophalangeal_5", "r_metacarpophalangeal_2")[2] > 0.9  # The palm is down.
    assert places(pose)["r_talocrural"][1] == pytest.approx(0.075)


def test_the_root_carries_the_hips():
    root = message("/VMC/Ext/Root/Pos", "root", 1.0, 0.0, 2.0, *about("y", 90), *[1.0] * 6)
    (pose,) = poses_of(Vmc(), [root, bone("Hips", shift=(0.0, 0.915, 0.5))])
    assert places(pose)["humanoid_root"] == pytest.approx([-1.5, 0.915, 2], abs=1e-5)
    assert direction(pose, "r_hip", "l_hip") == pytest.approx([0, 0, 1], abs=1e-6)


def test_a_face_tracker_leaves_the_figure_standing_with_its_arms_down():
    (pose,) = poses_of(Vmc(), [bone("Head", about("y", 20)), shapes(Blink=1)])
    assert direction(pose, "l_shoulder", "l_radiocarpal") == pytest.approx([0, -1, 0])
    assert pose.translation_m == pytest.approx([0, 0, 0]) and pose.contacts[:2] == (True, True)


@pytest.mark.parametrize(
    ("sent", "meant"),
    [
        ([shapes(EyeBlinkLeft=0.5, jawOpen=2, Blink=1, Custom=1)], {"eyeBlinkLeft": 0.5, "jawOpen": 1}),
        ([shapes(JawOpen=0, A=0.5, Blink_R=1)], {"jawOpen": 0.5, "eyeBlinkRight": 1}),
        ([shapes(aa=0.5, blinkLeft=1)], {"jawOpen": 0.5, "eyeBlinkLeft": 1}),
        ([shapes(A=0.5), message("/VMC/Ext/Blend/Val", "A", 1.0)], {"jawOpen": 0.5}),
        ([bone("LeftEye", about("y", -np.degrees(0.19)))], {"eyeLookOutLeft": 0.5}),  # Towards Unity's -X.
    ],
)
def test_blend_shapes_and_eyes_become_expressions(sent, meant):
    assert face(poses_of(Vmc(), sent)[-1]) == meant


def test_expressions_go_out_as_perfect_sync_presets_and_eye_bones():
    pose = standing({"jawOpen": 0.5, "eyeBlinkLeft": 1, "eyeLookOutLeft": 1})
    sent = sent_for(pose)
    assert [sent[name] for name in ("JawOpen", "A", "EyeBlinkLeft", "Blink_L", "Blink_R")] == [[0.5]] * 2 + [
        [1],
        [1],
        [0],
    ]
    assert Rotation.from_quat(sent["LeftEye"][3:]).apply([0, 0, 1])[0] < -0.3
    assert "A" not in sent_for(pose, "arkit") and "JawOpen" not in sent_for(pose, "presets")
    assert "A" not in sent_for(replace(pose, expressions=None))


def test_unbundled_vmc_messages_make_one_pose_a_round():
    sent = [one for turn in (10, 20, 30) for one in (bone("Neck", about("x", turn)), bone("Head", about("x", turn)))]
    turns = [pose.skeleton.place(np.zeros(3), pose.rotations)[1] for pose in poses_of(Vmc(), sent)]
    head = standard_skeleton().names.index("skullbase")
    assert np.allclose([one[head] for one in turns], [about("x", turn) for turn in (20, 40, 60)], atol=1e-6)


def test_mocopi_is_right_handed_with_its_left_at_plus_x():
    turns = {1: about("y", 30), 7: about("y", -30), 12: about("z", 90), 23: about("x", -90)}
    (pose,) = poses_of(Mocopi(), [packets.MOCOPI_HEAD + packets.box(b"skdf"), mocopi_frame(turns, root=(1, 0.94, 2))])
    assert direction(pose, "l_shoulder", "l_radiocarpal") == pytest.approx([0, 1, 0], abs=1e-6)
    assert direction(pose, "r_shoulder", "r_radiocarpal") == pytest.approx([-1, 0, 0], abs=1e-6)
    assert direction(pose, "r_hip", "r_knee") == pytest.approx([0, 0, 1], abs=1e-6)
    assert places(pose)["l_talocrural"] == pytest.approx([1.09, 0.075 * 0.8 / 0.84, 1.97], abs=1e-3)
    assert pose.contacts[:2] == (True, False)


def test_a_jump_leaves_the_floor_but_a_raised_floor_is_learned():
    heights_m = [0.94] * 5 + [1.24] * 15 + [0.94] * 5 + [1.04] * 60
    lifts_m = [p.translation_m[1] for p in poses_of(Mocopi(), [mocopi_frame(root=(0, y, 0)) for y in heights_m])]
    assert [lifts_m[frame] for frame in (0, 19, 22, 30, 84)] == pytest.approx([0, 0.3, 0, 0.1, 0], abs=0.011)


def frames_ended(events):
    """Puts ! wherever a frame ends. A letter is a bone, T the time, a comma a brief pause and a stop a long one."""
    sent = {"a": bone("Hips"), "b": bone("Spine"), "c": bone("Head"), "T": message("/VMC/Ext/T", 1.0)}
    decoder, marked = Vmc(), ""
    for event in events:
        frames = decoder.read(sent[event]) if event in sent else decoder.pause(is_brief=event == ",")
        marked += event + "!" * len(list(frames))
    return marked


@pytest.mark.parametrize(
    "marked",
    [
        "a,bcT!,a,bcT!,ab,cT!,abc,T!,abcT!",  # A busy sender stalls inside its frames.
        "abc,a!bc,!a,bc,!ab,c,!",  # The same with no time.
        "Tabc,T!abc,!Ta,bc,!",  # The time comes first.
        "bc,ab!c,!abc,!",  # Joined in the middle of a frame.
        "abc.!bc,ab!c,!abc,!",  # A frame's first packet is lost.
        "abc.!ab,a!b,!ab,!",  # A bone is no longer sent.
        "abcT!,abc,a!bc,!",  # The time is sent only now and then.
    ],
)
def test_a_vmc_frame_is_not_split_by_a_stall_and_is_soon_prompt_again(marked):
    assert frames_ended(marked.replace("!", "")) == marked
