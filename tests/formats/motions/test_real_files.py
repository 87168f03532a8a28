"""Other people's files, against a BVH reader that shares no code with ours."""

import re

import numpy as np
import pytest

from formats.motions.reading import read_motion
from formats.x3d.figure import read_figure
from hanim_live import write_motion
from retarget.transfer import Transfer
from tests.rigs import LIMBS

MOTION_BUILDER = "{Left}UpLeg {Left}Leg {Left}Foot {Left}Arm {Left}ForeArm {Left}Hand"
BIOVISION = "{Left}Hip {Left}Knee {Left}Ankle {Left}Shoulder {Left}Elbow {Left}Wrist"
FILES = {
    **dict.fromkeys(["bvh/brekel_kinect", "bvh/pybvh_1", "bvh/pybvh_3", "bvh/sfu_walking"], MOTION_BUILDER),
    **dict.fromkeys(["bvh/metres_131_03", "bvh/perfume_a", "bvh/walk_cycle", "cmu/131_01", "cmu/131_03"], BIOVISION),
    **dict.fromkeys(["cmu/01_01", "cmu/05_20", "cmu/12_01"], MOTION_BUILDER),
    "bvh/daz_05_20": "{l}Thigh {l}Shin {l}Foot {l}Shldr {l}ForeArm {l}Hand",
}
PARTS = "hip", "knee", "talocrural", "shoulder", "elbow", "radiocarpal"


def their_names(name):
    sides = ((side[0].lower(), FILES[name].format(Left=side, l=side[0].lower()).split()) for side in ("Left", "Right"))
    return {f"{side}_{part}": theirs for side, names in sides for part, theirs in zip(PARTS, names, strict=True)}


@pytest.fixture
def truth(shared, read_bvh, tmp_path):
    def positions(name):
        (tmp_path / "spaced.bvh").write_text(
            re.sub("(Frames|Time):", r"\1: ", (shared / f"mocap/{name}.bvh").read_text())
        )
        found = read_bvh(tmp_path / "spaced.bvh").positions
        turn = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]) if "pybvh" in name else np.eye(3)  # Those have Z up.
        return {ours: found[theirs] @ turn for ours, theirs in their_names(name).items()}

    return positions


def errors_deg(motion, expected):
    found, errors = dict(zip(motion.skeleton.names, motion.joint_positions_m().swapaxes(0, 1), strict=True)), []
    for start, end in ((f"{side}_{start}", f"{side}_{end}") for side in "lr" for start, end in LIMBS):
        one, other = found[end] - found[start], (expected[end] - expected[start])[-len(motion) :]
        errors.append(np.arctan2(np.linalg.norm(np.cross(one, other), axis=1), (one * other).sum(axis=1)))
    return np.degrees(errors)


@pytest.mark.parametrize("name", FILES)
def test_limbs_point_as_an_independent_reader_has_them(shared, truth, name):
    motion, expected = read_motion(shared / f"mocap/{name}.bvh").motion, truth(name)
    assert errors_deg(motion, expected).max() < 0.01
    heights_m = motion.joint_positions_m()[..., 1]
    assert abs(np.median(heights_m.min(axis=1))) < 0.1
    assert np.median(heights_m[:, motion.skeleton.names.index("skullbase")]) > 1.1
    # On another figure, legs bend to keep their footprints and arms to keep their touches.
    moved = Transfer(read_figure(shared / "standard/avatars/JinLOA1.x3d").skeleton).apply(motion)
    assert np.median(errors_deg(moved, expected), axis=1).max() < 18


@pytest.mark.parametrize("name", FILES)
def test_the_shape_alone_finds_the_same_limbs_as_the_names(shared, read, name):
    text, numbers = (shared / f"mocap/{name}.bvh").read_text(), {}
    nameless = re.sub(r"(?<=ROOT |OINT )\S+", lambda match: numbers.setdefault(match[0], f"n{len(numbers)}"), text)
    mapping = read(nameless).mapping
    assert {mapping.get(numbers[theirs]): theirs for theirs in their_names(name).values()} == their_names(name)


def test_an_amc_agrees_with_the_bvh_of_the_same_performance(shared, truth):
    assert errors_deg(read_motion(shared / "mocap/asf_amc/01_01.amc").motion, truth("cmu/01_01")).max() < 3


@pytest.mark.parametrize(("name", "unit_m"), [("cmu/12_01", 0.0254 / 0.45), ("bvh/pybvh_3", 0.0254)])
def test_bvh_to_h_anim_motion_to_bvh_keeps_joints_within_a_millimetre(shared, truth, read_bvh, tmp_path, name, unit_m):
    write_motion(read_motion(shared / f"mocap/{name}.bvh").motion, tmp_path / "middle.x3d")
    write_motion(read_motion(tmp_path / "middle.x3d").motion, tmp_path / "last.bvh")
    last = read_bvh(tmp_path / "last.bvh").positions
    errors_m = np.array([last[joint] / 100 - places * unit_m for joint, places in truth(name).items()])
    floor_m = (0, errors_m[..., 1].mean(), 0)
    assert np.linalg.norm(errors_m - floor_m, axis=-1).max() < 0.001
