import json
import shutil
import subprocess

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from formats.bvh.writing import write_bvh
from humanoid import rotations
from humanoid.motion import Motion
from humanoid.skeleton import standard_skeleton

RATE_HZ = 50


def moving(loa, frames, turns=None):
    """A figure that travels while every joint takes arbitrary turns, after a first frame at rest."""
    skeleton, times_s = standard_skeleton(loa), np.arange(frames) / RATE_HZ
    if turns is None:
        turns = Rotation.random(frames * len(skeleton.names), rng=1).as_quat().reshape(frames, -1, 4)
        turns[0] = rotations.identity()
    travel_m = np.outer(times_s, (1.0, 0.5, -2.0))
    return Motion(skeleton, 3 + times_s, travel_m, turns, np.zeros((frames, 2), bool), np.ones(frames, bool))


@pytest.mark.parametrize(("loa", "frames"), [(0, 1), (1, 20), (2, 20), (4, 20)])
def test_an_independent_reader_puts_joints_within_a_millimetre(tmp_path, read_bvh, loa, frames):
    motion = moving(loa, frames)
    write_bvh(motion, tmp_path / "a.bvh")
    found = read_bvh(tmp_path / "a.bvh")
    positions_m = np.stack([found.positions[name] for name in motion.skeleton.names], axis=1) / 100
    assert np.linalg.norm(positions_m - motion.joint_positions_m(), axis=-1).max() < 0.001
    np.testing.assert_allclose(found.times_s, motion.times_s - 3, atol=1e-6)


@pytest.mark.parametrize(("axis", "column"), [((0, 0, 1), 3), ((1, 0, 0), 4), ((0, 1, 0), 5)])
def test_angles_run_on_through_two_whole_turns(tmp_path, axis, column):
    degrees = np.arange(0, 720, 7)
    write_bvh(moving(0, len(degrees), rotations.about(axis, np.radians(degrees))[:, None]), tmp_path / "a.bvh")
    rows = np.loadtxt((tmp_path / "a.bvh").read_text().partition("Frame Time")[2].splitlines()[1:])
    np.testing.assert_allclose(rows[:, column], degrees, atol=1e-3)


IMPORT_INTO_BLENDER = """
import bpy, json, sys
from io_anim_bvh import import_bvh
if bpy.app.version < (3, 5):  # Its importer asks for a file mode that Python 3.11, in Debian 12's build, has dropped.
    import_bvh.open = lambda path, mode: open(path)
bvh, report = sys.argv[-2:]
bpy.ops.import_anim.bvh(filepath=bvh, global_scale=0.01, update_scene_fps=True)
scene, armature = bpy.context.scene, bpy.context.object
first, last = map(round, armature.animation_data.action.frame_range)
frames = []
for frame in range(first, last + 1):
    scene.frame_set(frame)
    frames.append({bone.name: list(armature.matrix_world @ bone.head) for bone in armature.pose.bones})
with open(report, "w") as file:
    json.dump({"rate": scene.render.fps / scene.render.fps_base, "frames": frames}, file)
"""


@pytest.mark.skipif(not shutil.which("blender"), reason="needs Blender")
def test_blender_shows_the_motion_upright_and_at_its_speed(tmp_path):
    motion, bvh, report = moving(2, 10), tmp_path / "a.bvh", tmp_path / "report.json"
    write_bvh(motion, bvh)
    options = ["--background", "--factory-startup", "--python-exit-code", "1", "--python-expr", IMPORT_INTO_BLENDER]
    subprocess.run(["blender", *options, "--", bvh, report], check=True, timeout=300)
    found = json.loads(report.read_text())
    assert found["rate"] == pytest.approx(RATE_HZ, abs=0.01)
    assert found["frames"][0]["skullbase"][2] > 1.5  # Blender's +Z is up.
    x, y, z = np.moveaxis([[frame[name] for name in motion.skeleton.names] for frame in found["frames"]], -1, 0)
    assert np.linalg.norm(np.stack([x, z, -y], axis=-1) - motion.joint_positions_m(), axis=-1).max() < 0.001
