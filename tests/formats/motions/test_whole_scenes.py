"""Files with more or less than one plain skeleton: two people, a spine, mirrors, and a player's switches."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from humanoid import rotations
from tests.formats.motions.test_other_formats import TURNS, gltf, h_anim_motion, text
from tests.rigs import FRAMES, bvh_text, depth_first, error_m, true_positions_m

LIMBS = [f"{side}_{joint}" for side in "lr" for joint in ("hip", "knee", "talocrural", "elbow", "radiocarpal")]


def places_m(motion, joints=LIMBS):
    return motion.joint_positions_m()[:, [motion.skeleton.names.index(joint) for joint in joints]]


def two_dancers(prefixes, shift_cm, under_one_root=False):
    hierarchy, _, rest = bvh_text("biovision").removeprefix("HIERARCHY\n").partition("MOTION\n")
    *heading, rows = rest.split("\n", 2)
    first = np.loadtxt(rows.splitlines())
    second = first + np.pad(shift_cm, (0, first.shape[1] - 3))
    both = "".join(hierarchy.replace("ROOT ", f"ROOT {p}").replace("JOINT ", f"JOINT {p}") for p in prefixes)
    if under_one_root:
        both = f"ROOT Scene\n{{\nOFFSET 0 0 0\n{both.replace('ROOT', 'JOINT')}}}\n"
    return "\n".join([f"HIERARCHY\n{both}MOTION", *heading, *map(text, np.hstack([first, second])), ""])


@pytest.mark.parametrize("under_one_root", [False, True])
@pytest.mark.parametrize("prefixes", [("A_", "B_"), ("", ""), ("Kim:", "Lee:")])
def test_two_skeletons_are_two_people_in_one_space(read, prefixes, under_one_root):
    imported = read(two_dancers(prefixes, (150, 40, 0), under_one_root))
    (other,) = imported.others
    assert error_m(imported.motion) < 1e-4 and "shape" not in " ".join(imported.notes)
    assert np.abs(places_m(other) - places_m(imported.motion) - (1.5, 0.4, 0)).max() < 0.021


def test_two_skins_in_gltf_are_two_people(read):
    scene = gltf()
    count, (animation,) = len(scene["nodes"]), scene["animations"]
    scene["nodes"] += [node | {"children": [child + count for child in node["children"]]} for node in scene["nodes"]]
    scene["nodes"][-1]["translation"] = [2, 0, 0]
    scene["skins"].append({"joints": [joint + count for joint in scene["skins"][0]["joints"]]})
    animation["channels"] += [
        each | {"target": each["target"] | {"node": each["target"]["node"] + count}} for each in animation["channels"]
    ]
    imported = read(json.dumps(scene))
    assert np.abs(places_m(imported.others[0]) - places_m(imported.motion) - (2, 0, 0)).max() < 1e-4


def test_each_humanoid_plays_its_own_motion(read):
    one = h_anim_motion().removeprefix("<X3D><Scene>").removesuffix("</Scene></X3D>")
    other = one.replace("DEF='", "DEF='other_").replace("Duration='0.04", "Duration='0.08")
    imported = read(f"<X3D><Scene>{one}<Transform translation='2 0 0'>{other}</Transform></Scene></X3D>")
    assert error_m(imported.motion) < 1e-4 and imported.others[0].times_s[1] == pytest.approx(0.08)
    assert np.abs(places_m(imported.others[0]) - places_m(imported.motion) - (2, 0, 0)).max() < 1e-4


@pytest.mark.parametrize("names", ["Hips Spine Spine1 Neck Head", "pelvis spine_01 spine_02 neck_01 head"])
def test_a_spine_alone_bows_while_the_limbs_rest(read, names):
    root, *rest = names.split()
    turning = "Zrotation Xrotation Yrotation"
    joints = "".join(f"JOINT {name}\n{{\nOFFSET 0 17 0\nCHANNELS 3 {turning}\n" for name in rest)
    rows = "".join(f"0 93 0 0 0 0 0 {bow} 0{' 0' * 9}\n" for bow in (0, 30))
    imported = read(
        f"HIERARCHY\nROOT {root}\n{{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition {turning}\n{joints}"
        f"{'}' * 5}\nMOTION\nFrames: 2\nFrame Time: 0.1\n{rows}"
    )
    head_m, knee_m = np.diff(places_m(imported.motion, ["skullbase", "l_knee"]), axis=0)[0]
    assert head_m[2] == pytest.approx(0.51 / 2, abs=1e-3) and not knee_m.any()
    assert "No joints were found for the legs, so they rest." in imported.notes


@pytest.mark.parametrize("scale", [(-1, 1, 1), (1, 1, -1), (-1, 1, -1), (1.1, 1, 0.95)])
def test_a_scale_above_the_skeleton_acts_as_its_matrix_does(read, scale):
    scene = gltf()
    scene["nodes"].append({"scale": scale, "children": [len(scene["nodes"]) - 1]})
    shown = [{"l": "r", "r": "l"}[joint[0]] + joint[1:] for joint in LIMBS] if np.prod(scale) < 0 else LIMBS
    found_m, true_m = (
        places_m(read(json.dumps(scene)).motion),
        np.stack([true_positions_m()[j] for j in shown], 1) * scale,
    )
    for start in 0, 1, 3, 5, 6, 8:
        bones = (rotations.unit(each[:, start + 1] - each[:, start]) for each in (found_m, true_m))
        assert np.abs(np.subtract(*bones)).max() < 1e-4
    if (
        np.ptp(np.abs(scale)) == 0
    ):  # An uneven scale changes the bones' lengths as they turn, which no skeleton follows.
        assert np.abs(found_m - true_m - (0, found_m[0, 0, 1] - true_m[0, 0, 1], 0)).max() < 1e-4


def test_position_channels_replace_a_joints_translation(read):
    assert error_m(read(h_anim_motion().replace("DEF='root'", "DEF='root' translation='1 0 2'")).motion) < 1e-4


@pytest.mark.parametrize(("fields", "frames"), [("startFrame='3' endFrame='8'", (3, 9)), ("startFrame='5'", (5, None))])
def test_only_the_frames_between_start_and_end_are_played(read, fields, frames):
    whole, part = (read(h_anim_motion().replace("<HAnimMotion", f"<HAnimMotion {f}")).motion for f in ("", fields))
    assert part.times_s[0] == 0 and part.rotations == pytest.approx(whole.rotations[slice(*frames)], abs=1e-6)


@pytest.mark.parametrize("is_per_channel", [False, True])
def test_a_joint_whose_channels_are_off_keeps_its_saved_rotation(read, is_per_channel):
    counts = [(6 if joint == "root" else 3) if is_per_channel else 1 for joint in depth_first()]
    switches = " ".join(np.repeat([str(joint != "l_knee").lower() for joint in depth_first()], counts))
    scene = h_anim_motion().replace("<HAnimMotion", f"<HAnimMotion channelsEnabled='{switches}'")
    motion = read(scene.replace("DEF='l_knee'", "DEF='l_knee' rotation='1 0 0 0.5'")).motion
    left, right = (Rotation.from_quat(motion.rotations[:, motion.skeleton.names.index(f"{s}_knee")]) for s in "lr")
    assert left.magnitude() == pytest.approx(np.full(FRAMES, 0.5))
    assert right.magnitude() == pytest.approx(TURNS["r_knee"].magnitude(), abs=1e-5)
