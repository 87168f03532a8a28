import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from humanoid.errors import HanimLiveError
from tests.rigs import FRAMES, bvh_text, error_m

PLAIN = bvh_text()
LAST_LINE = PLAIN.count("\n")
Z_UP = Rotation.from_euler("x", 90, degrees=True)


@pytest.mark.parametrize(
    "options",
    [
        {"orders": ("XYZ", "ZYX", "YXZ", "XZY", "YZX", "ZXY", "XYZ")},
        *({"per_meter": per_meter} for per_meter in (1, 1000, 1 / 0.0254, 0.45 / 0.0254, 10, 1 / 0.3048)),
        {"world": Z_UP},
        {"moves_all": True},
        {"is_heap": True},
        {"is_heap": True, "world": Z_UP, "style": "numbers"},
    ],
    ids=str,
)
def test_any_order_unit_up_axis_and_rest_pose_give_the_same_motion(read, options):
    motion = read(bvh_text(**options)).motion
    assert error_m(motion) < 1e-4
    assert motion.times_s == pytest.approx(np.arange(FRAMES) / 30)
    # The first frame is a T-pose: in H-Anim, only the shoulders turn, by a quarter.
    turns = dict(zip(motion.skeleton.names, Rotation.from_quat(motion.rotations[0]).as_rotvec(True), strict=True))
    assert turns.pop("l_shoulder") == pytest.approx([0, 0, 90], abs=0.01)
    assert turns.pop("r_shoulder") == pytest.approx([0, 0, -90], abs=0.01)
    assert np.abs(list(turns.values())).max() < 0.01


@pytest.mark.parametrize(
    "change",
    [
        str.upper,
        str.lower,
        lambda text: "\ufeffMy dance\r\n" + text.replace("\n", " \r\n\r\n"),
        lambda text: text.replace("\n", "\r").replace(" ", "\t"),
        lambda text: text.replace(".", ","),
        lambda text: re.sub(r"(\.\d+) ", r"\1, ", text),
        lambda text: re.sub(r"((?:\S+ ){20})", "\\1\n", text),
        lambda text: text.replace("\n{", " {").replace("mixamorig:Hips", "Root").replace("mixamorig:", "My rig:"),
        lambda text: text.rstrip() + "\n\0\0",
    ],
)
def test_ways_of_saving_give_the_same_motion(read, change):
    assert error_m(read(change(PLAIN)).motion) < 1e-4


@pytest.mark.parametrize("count", [0, FRAMES - 1, 10**9])
def test_a_wrong_frame_count_is_noted_and_the_rows_are_believed(read, count):
    imported = read(PLAIN.replace(f"Frames: {FRAMES}", f"Frames: {count}"))
    assert len(imported.motion) == FRAMES
    assert f"line {LAST_LINE}, where {FRAMES} frames were whole" in imported.notes[0]


@given(st.integers(20, len(PLAIN) - 15))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_a_cut_file_names_the_line_and_the_whole_frames(read, size):
    text = PLAIN[:size]
    try:
        message = read(text).notes[0]
    except HanimLiveError as error:
        message = str(error)
    rows = text.partition("Frame Time")[2].split("\n")[1:]
    whole = sum(len(row.split()) == 66 and row[-1] != "-" for row in rows)
    assert re.search(rf"line \d+.* {whole} frames? (was|were) whole", message)


@given(st.integers(0, len(PLAIN)), st.sampled_from(["}", "{", "nan ", "1e300 ", "\n", "JOINT ", "MOTION\n", "x"]))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_a_damaged_file_is_refused_or_gives_finite_numbers(read, place, word):
    with suppress(HanimLiveError):
        assert np.isfinite(read(PLAIN[:place] + word + PLAIN[place:]).motion.joint_positions_m()).all()


def test_a_short_row_in_the_middle_is_named(read):
    lines = PLAIN.split("\n")
    lines[-4] = lines[-4].partition(" ")[2]
    with pytest.raises(HanimLiveError, match=f"line {LAST_LINE - 2}: .* 65 numbers.* 9 frames were whole"):
        read("\n".join(lines))


def test_endless_nesting_is_refused(read):
    with pytest.raises(HanimLiveError, match="nest more than 200 deep"):
        read("HIERARCHY\n" + "ROOT a\n{\n" * 300 + "MOTION\n")


def test_the_floor_is_found_and_a_still_foot_on_it_is_planted(read):
    header, _, rows = PLAIN.partition("0.033333\n")
    standing = rows.split("\n")[0].split()
    heights_cm = [300] * 8 + [310, 330, 340, 345]
    motion = read(header + "0.1\n" + "\n".join(" ".join(["0", str(y), *standing[2:]]) for y in heights_cm)).motion
    assert motion.translations_m[:, 1] == pytest.approx((np.array(heights_cm) - 300) / 100, abs=1e-6)
    assert motion.contacts[:7, :2].all() and not motion.contacts[8:].any()
