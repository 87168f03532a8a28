import csv
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from scipy.spatial.transform import Rotation, Slerp

from formats.key_frames import rotation_keys
from hanim_live import write_motion
from hanim_live.export import ExportOptions
from humanoid.behaviours import behaviour
from humanoid.errors import HanimLiveError
from humanoid.face import EXPRESSIONS
from humanoid.other_rigs import MIXAMO_NAMES
from tests.formats.test_x3d import tumbling
from tests.retarget.performances import places_m

ROOT = Path(__file__).parents[2]


def smiling_run():
    motion = behaviour("run", 1)
    motion.expressions = np.outer(np.linspace(0, 1, len(motion)), np.isin(EXPRESSIONS, "mouthSmileLeft"))
    motion.measured[3] = False
    return motion


@pytest.mark.parametrize(("units", "metres"), [("m", 1), ("mm", 0.001), ("in", 0.0254)])
def test_a_bvh_in_a_t_pose_and_any_unit_moves_the_same(tmp_path, read_bvh, units, metres):
    motion = tumbling()
    write_motion(motion, tmp_path / "a.bvh", units=units, t_pose=True)
    found = read_bvh(tmp_path / "a.bvh").positions
    positions_m = np.stack([found[name] for name in motion.skeleton.names], axis=1) * metres
    assert np.abs(positions_m - motion.joint_positions_m()).max() < 0.001
    words = (tmp_path / "a.bvh").read_text().split()
    for joint, side in ("l_elbow", 1), ("r_radiocarpal", -1):
        offset = np.array(words[words.index(joint) + 3 :][:3], float)
        assert offset / np.linalg.norm(offset) == pytest.approx((side, 0, 0), abs=1e-4)


def test_a_bvh_with_mixamos_names_has_its_joints_where_ours_are(tmp_path, read_bvh):
    motion = behaviour("wave")
    write_motion(motion, tmp_path / "a.bvh", names="mixamo", t_pose=True)
    found = read_bvh(tmp_path / "a.bvh").positions
    assert sum(not name.endswith("_end") for name in found) == 52
    assert found["mixamorig:RightHand"][0, 1] > found["mixamorig:LeftHand"][0, 1] + 50
    positions_m = np.stack([found[f"mixamorig:{name}"] for name in MIXAMO_NAMES.values()], axis=1) / 100
    assert np.abs(positions_m - places_m(motion, *MIXAMO_NAMES)).max() < 0.001


@given(st.integers(2, 600), st.floats(0.001, 0.1), st.integers(0, 99))
def test_reduced_keys_stay_within_their_tolerance(count, tolerance_rad, seed):
    turns = Rotation.from_rotvec(np.random.default_rng(seed).normal(0, 0.003, (count, 3)).cumsum(0).cumsum(0) / 10)
    keys = rotation_keys(turns.as_quat(), tolerance_rad)
    assert (Slerp(keys, turns[keys])(np.arange(count)).inv() * turns).magnitude().max() <= tolerance_rad + 1e-9


def played_interpolators(path, motion):
    """Follows the file's own routes, as a player would."""
    tree, turns = etree.parse(path), np.tile([0.0, 0, 0, 1], (*motion.rotations.shape[:2], 1))
    fractions, keys = np.linspace(0, 1, len(motion)), 0
    for route in tree.xpath("//ROUTE[@toField='set_rotation' or @toField='set_translation']"):
        curve, joint = (tree.xpath("//*[@DEF=$name]", name=route.get(end))[0] for end in ("fromNode", "toNode"))
        key, values = (np.array(curve.get(field).split(), float) for field in ("key", "keyValue"))
        values, keys = values.reshape(len(key), -1), keys + len(key)
        if curve.tag == "PositionInterpolator":
            travel_m = np.column_stack([np.interp(fractions, key, column) for column in values.T])
        else:
            between = Slerp(key, Rotation.from_rotvec(values[:, :3] * values[:, 3:]))
            turns[:, motion.skeleton.names.index(joint.get("name"))] = between(fractions).as_quat()
    return motion.skeleton.place(travel_m, turns)[0], keys


def test_interpolators_keep_joints_within_a_millimetre_and_can_drop_keys(tmp_path):
    motion, found = behaviour("walk", 3), {}
    for tolerance_deg in 0, 0.5:
        write_motion(motion, tmp_path / "a.x3d", interpolators=True, tolerance_deg=tolerance_deg)
        positions_m, keys = played_interpolators(tmp_path / "a.x3d", motion)
        found[tolerance_deg] = np.linalg.norm(positions_m - motion.joint_positions_m(), axis=-1).max(), keys
    assert found[0][0] < 0.001
    assert found[0.5][0] < 0.02
    assert found[0.5][1] < 0.6 * found[0][1]


def test_interpolators_are_valid_x3d_and_one_clock_drives_the_face_too(shared, tmp_path):
    write_motion(smiling_run(), tmp_path / "a.x3d", interpolators=True)
    tree, schema = etree.parse(tmp_path / "a.x3d"), etree.XMLSchema(file=str(shared / "standard/schema/x3d-4.0.xsd"))
    assert schema.validate(tree), schema.error_log
    assert tree.xpath("//TimeSensor/@cycleInterval | //HAnimMotion") == ["1"]
    assert tree.xpath("//ROUTE[@toField='weight']/@toNode") == ["hanim_mouthSmileLeft"]


def test_a_csv_has_positions_angles_expressions_and_marks_filled_frames(tmp_path):
    motion = smiling_run()
    write_motion(motion, tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert [n for n, row in enumerate(rows) if row["filled"] == "1"] == [3]
    last, knee = {name: float(text) for name, text in rows[-1].items()}, motion.skeleton.names.index("l_knee")
    assert (last["time_s"], last["mouthSmileLeft"]) == (1, 1)
    assert [last[f"l_knee_{axis}_m"] for axis in "xyz"] == pytest.approx(motion.joint_positions_m()[-1, knee], abs=1e-5)
    written = Rotation.from_euler("ZXY", [last[f"l_knee_{axis}_deg"] for axis in "zxy"], degrees=True)
    assert written.approx_equal(Rotation.from_quat(motion.rotations[-1, knee]), 1e-4)


VALIDATE = """require("gltf-validator").validateBytes(new Uint8Array(require("fs").readFileSync(process.argv[1])))
  .then((report) => console.log(JSON.stringify(report)))"""


@pytest.mark.parametrize("avatar", [None, "JoeSkinTexcoordDisplacerKick.x3d", "NancyNativeTags.x3d"])
def test_a_glb_passes_khronos_validator(request, tmp_path, avatar):
    if not (ROOT / "node_modules/gltf-validator").is_dir():
        pytest.skip("needs `npm install --no-package-lock`")
    figure = avatar and next(request.getfixturevalue("shared").rglob(avatar))
    write_motion(smiling_run(), tmp_path / "a.glb", avatar=figure)
    report = json.loads(subprocess.check_output(["node", "-e", VALIDATE, tmp_path / "a.glb"], cwd=ROOT))
    assert [message for message in report["issues"]["messages"] if message["severity"] < 2] == []
    assert (report["info"]["hasSkins"], report["info"]["animationCount"]) == (True, 1)
    assert report["info"]["totalTriangleCount"] > 500


IMPORT_INTO_BLENDER = """
import bpy, json, numpy, sys
numpy.bool = numpy.bool_  # Debian 12's Blender needs this name, which its own NumPy has dropped.
glb, report = sys.argv[-2:]
scene = bpy.context.scene
scene.render.fps = 30
bpy.ops.import_scene.gltf(filepath=glb)
armature = next(thing for thing in scene.objects if thing.type == "ARMATURE")
frames = []
for frame in range(31):
    scene.frame_set(frame)
    frames.append({bone.name: list(armature.matrix_world @ bone.head) for bone in armature.pose.bones})
body = next(thing for thing in scene.objects if thing.type == "MESH" and thing.data.shape_keys)
mesh = body.evaluated_get(bpy.context.evaluated_depsgraph_get())
skin = [list(mesh.matrix_world @ vertex.co) for vertex in mesh.data.vertices]
smile = body.data.shape_keys.key_blocks["mouthSmileLeft"].value
with open(report, "w") as file:
    json.dump({"frames": frames, "skin": skin, "smile": smile}, file)
"""


@pytest.mark.skipif(not shutil.which("blender"), reason="needs Blender")
def test_blender_shows_a_glb_in_the_same_poses_with_its_skin_and_smile(tmp_path):
    motion, glb, report = smiling_run(), tmp_path / "a.glb", tmp_path / "report.json"
    write_motion(motion, glb)
    options = ["--background", "--factory-startup", "--python-exit-code", "1", "--python-expr", IMPORT_INTO_BLENDER]
    subprocess.run(["blender", *options, "--", glb, report], check=True, timeout=300)
    found, to_y_up = json.loads(report.read_text()), np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    joints_m = [[frame[name] for name in motion.skeleton.names] for frame in found["frames"]] @ to_y_up
    assert np.linalg.norm(joints_m - motion.joint_positions_m(), axis=-1).max() < 0.001
    assert np.linalg.norm((found["skin"] @ to_y_up)[:, None] - joints_m[-1], axis=-1).min(axis=1).max() < 0.26
    assert found["smile"] == pytest.approx(1)


@pytest.mark.parametrize("options", [{"units": "feet"}, {"names": "mine"}, {"tolerance_deg": float("nan")}])
def test_an_unknown_option_is_refused(options):
    with pytest.raises(HanimLiveError, match=str(*options.values())):
        ExportOptions(**options)
