"""Takes go back out on a character's own rig: as GLB, FBX and VRM Animation, and over VMC."""

import json
import socket
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from pythonosc.osc_packet import OscPacket
from scipy.spatial.transform import Rotation

from formats.characters import read_character
from formats.fbx.blender import BLENDER_VARIABLE, find_blender
from formats.x3d.figure import read_figure
from hanim_live import EXPRESSIONS, Take, avatar_skeleton, read_motion, write_motion
from hanim_live.export import FORMATS
from hanim_live.figures import built_in_figure, figure_in_file
from hanim_live.overwriting import Guard
from humanoid.behaviours import behaviour
from retarget.transfer import Transfer
from stream.figures import Figures
from stream.vmc import VmcSender
from tests.characters import BONES, NODES, Gltf, character, picture
from tests.commands import refusal, run
from tests.hanim_live.test_formats_out import VALIDATE

ROOT = Path(__file__).parents[2]
JOINTS = {"hips": "humanoid_root", "head": "skullbase", "leftHand": "l_radiocarpal", "rightFoot": "r_talocrural"}


def talking_walk():
    motion = behaviour("walk", 0.5)
    motion.expressions = np.outer(np.linspace(0, 1, len(motion)), np.isin(EXPRESSIONS, ["jawOpen", "eyeLookOutLeft"]))
    return motion


def places_m(avatar, frame=-1):
    skeleton = avatar_skeleton(avatar)
    joints = [skeleton.names.index(name) for name in JOINTS.values()]
    return Transfer(skeleton).apply(talking_walk()).joint_positions_m()[frame, joints]


def curve(gltf, node, field):
    [animation] = gltf.json["animations"]
    [channel] = (own for own in animation["channels"] if own["target"] == {"node": node, "path": field})
    return gltf.rows(animation["samplers"][channel["sampler"]]["output"])


@pytest.mark.parametrize("vrm", [None, 0, 1])
def test_a_glb_is_the_same_character_with_the_motion_on_its_own_bones(vrm, tmp_path):
    avatar = (source := character(vrm)).save(tmp_path / "in.vrm")
    write_motion(talking_walk(), tmp_path / "stroll.glb", avatar=avatar)
    out = Gltf.read(tmp_path / "stroll.glb")
    for kind in "nodes", "materials", "extensions":
        assert out.json.get(kind) == source.json.get(kind)
    assert out.world_matrices(-1)[[NODES[name] for name in JOINTS], :3, 3] == pytest.approx(places_m(avatar), abs=1e-5)
    assert curve(out, len(BONES), "weights")[[0, -1], 0] == pytest.approx([0, 1])
    assert out.json["animations"][0]["name"] == "stroll" and picture() in out.binary


def test_an_animation_is_named_after_its_take(tmp_path):
    Take.create(tmp_path / "big wave.take", "wave", 0.2)
    run("convert", tmp_path / "big wave.take", "-o", tmp_path / "a.glb")
    assert Gltf.read(tmp_path / "a.glb").json["animations"][0]["name"] == "big wave"


def test_a_glb_can_rest_in_a_t_pose_under_mixamos_names(tmp_path):
    motion = talking_walk()
    write_motion(motion, tmp_path / "a.glb", t_pose=True, names="mixamo")
    out = Gltf.read(tmp_path / "a.glb")
    arm, hand = ([node["name"] for node in out.json["nodes"]].index(f"mixamorig:Left{own}") for own in ("Arm", "Hand"))
    rest_m = out.world_matrices()[:, :3, 3]
    assert rest_m[hand] - rest_m[arm] == pytest.approx([0.55, 0, 0], abs=1e-4)
    assert out.rows(out.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"])[:, 0].max() > rest_m[hand, 0]
    wrist_m = motion.joint_positions_m()[-1, motion.skeleton.names.index("l_radiocarpal")]
    assert out.world_matrices(-1)[hand, :3, 3] == pytest.approx(wrist_m, abs=0.01)


def test_a_vrm_animation_has_vrms_bones_expressions_and_gaze(tmp_path):
    avatar = character(0).save(tmp_path / "in.vrm")
    write_motion(talking_walk(), tmp_path / "a.vrma", avatar=avatar)
    out = Gltf.read(tmp_path / "a.vrma")
    told = out.json["extensions"]["VRMC_vrm_animation"]
    nodes = [told["humanoid"]["humanBones"][name]["node"] for name in JOINTS]
    assert out.world_matrices()[nodes, :3, 3] == pytest.approx(np.array([BONES[name][1] for name in JOINTS]), abs=0.002)
    assert out.world_matrices(-1)[nodes, :3, 3] == pytest.approx(places_m(avatar), abs=1e-4)
    assert curve(out, told["expressions"]["preset"]["aa"]["node"], "translation")[-1] == pytest.approx([1, 0, 0])
    assert Rotation.from_quat(curve(out, told["lookAt"]["node"], "rotation")[-1]).apply([0, 0, 1])[0] > 0.1


@pytest.mark.skipif(not (ROOT / "node_modules/gltf-validator").is_dir(), reason="needs `npm install --no-package-lock`")
@pytest.mark.parametrize(("name", "t_pose"), [("a.glb", False), ("a.glb", True), ("a.vrma", False)])
def test_exports_pass_khronos_validator(tmp_path, name, t_pose):
    avatar, names = character(1).save(tmp_path / "in.vrm"), "mixamo" if t_pose else "hanim"
    write_motion(talking_walk(), tmp_path / name, avatar=avatar, t_pose=t_pose, names=names)
    report = json.loads(subprocess.check_output(["node", "-e", VALIDATE, tmp_path / name], cwd=ROOT))
    assert [message for message in report["issues"]["messages"] if message["severity"] < 2] == []


def test_an_animated_character_becomes_itself_in_x3d_unless_ours_is_asked_for(tmp_path):
    write_motion(talking_walk(), tmp_path / "a.glb", avatar=character().save(tmp_path / "in.glb"))
    for options, has_tail, moves in (
        ((), True, True),
        (("--loa", 2), False, True),
        (("--animation", "none"), True, False),
    ):
        run("convert", tmp_path / "a.glb", "-o", tmp_path / "a.x3d", *options)
        figure = read_figure(tmp_path / "a.x3d")
        assert ("tail1" in figure.skeleton.names, figure.is_animated) == (has_tail, moves)


@pytest.mark.skipif(not find_blender(), reason="needs Blender")
def test_an_fbx_holds_the_character_and_its_motion(tmp_path):
    avatar = character(1).save(tmp_path / "in.vrm")
    write_motion(talking_walk(), tmp_path / "a.fbx", avatar=avatar)
    Guard().check((tmp_path / "a.fbx").rename(tmp_path / "b.fbx"), FORMATS[".fbx"].mark)  # It is known as ours.
    own, again = read_character(avatar), read_character((tmp_path / "b.fbx").rename(tmp_path / "a.fbx"))
    for name in JOINTS.values():
        assert again.skeleton.center_m(name) == pytest.approx(own.skeleton.center_m(name), abs=0.002)
    assert len(again.files) == 1 and [node.name for node in again.humanoid.find("HAnimDisplacer")] == ["jawOpen"]
    motion = read_motion(tmp_path / "a.fbx")
    read_m = motion.joint_positions_m()[-1, [motion.skeleton.names.index(name) for name in JOINTS.values()]]
    assert read_m - read_m[0] == pytest.approx(places_m(avatar) - places_m(avatar)[0], abs=0.002)


@pytest.mark.slow
@pytest.mark.skipif(not find_blender(), reason="needs Blender")
def test_an_fbx_gets_pictures_from_its_own_folder_only(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "skin.png").write_bytes(picture())
    script = (
        "import bpy, numpy; numpy.bool = bool; bpy.ops.import_scene.gltf(filepath='in.glb')\n"
        f"skin = bpy.data.images.load({str(tmp_path / 'skin.png')!r})\n"
        "for n in (n for m in bpy.data.materials if m.node_tree for n in m.node_tree.nodes if n.type == 'TEX_IMAGE'):\n"
        "    n.image = skin\n"
        "bpy.ops.export_scene.fbx(filepath='own/a.fbx', path_mode='ABSOLUTE')"
    )
    character().save(tmp_path / "in.glb")
    subprocess.run([find_blender(), "-b", "--factory-startup", "--python-expr", script], cwd=tmp_path, check=True)
    assert not read_character(tmp_path / "own/a.fbx").files
    (tmp_path / "own/skin.png").write_bytes(picture())
    assert read_character(tmp_path / "own/a.fbx").files


def test_fbx_without_blender_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setenv(BLENDER_VARIABLE, "no-such-program")
    Take.create(tmp_path / "a.take", "wave", 0.2)
    assert "takes Blender" in refusal("convert", "a.take", "-o", "a.fbx", folder=tmp_path)


def test_vmc_carries_a_vrms_own_bones_and_says_when_it_has_none(tmp_path):
    figures, said = Figures(built_in_figure(), lambda skeleton: Transfer(skeleton).step), []
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(30)
        with closing(VmcSender(str(receiver.getsockname()[1]), "both", said.append)) as sender:
            sender.follow(figures)
            figures.switch(figure_in_file(character(0).save(tmp_path / "in.vrm"), print))
            sender.send(talking_walk().pose(5))
            messages = []
            while not messages or messages[-1].address != "/VMC/Ext/T":
                messages += [timed.message for timed in OscPacket(receiver.recv(2000)).messages]
            assert not said
            figures.switch(figures.built_in)
            sender.send(talking_walk().pose(6))
    assert len(said) == 1 and "--avatar" in said[0]
    sent = {own.params[0]: own.params[1:4] for own in messages if own.address == "/VMC/Ext/Bone/Pos"}
    assert len(sent) == 23
    for name, shift_m in sent.items():
        parent, place_m = BONES[name[0].lower() + name[1:]]
        assert not parent or shift_m == pytest.approx(np.subtract(place_m, BONES[parent][1]) * (-1, 1, 1), abs=1e-4)
