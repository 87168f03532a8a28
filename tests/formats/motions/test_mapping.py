import numpy as np
import pytest

from formats.motions.reading import UnknownSkeletonError, read_mapping, write_mapping
from formats.x3d.figure import parse_figure
from humanoid.errors import HanimLiveError
from humanoid.mapper import Tree, match_joints
from humanoid.skeleton import standard_skeleton
from tests.rigs import STYLES, TREE, bvh_text, error_m, names_in, true_positions_m

OTHERWISE = {
    "root": "humanoid_root", "head": "skullbase", "neck": "vc4", "spine": "vl5", "chest": "vt10",
    **{f"{s}_ball": f"{s}_metatarsophalangeal_2" for s in "lr"},
    **{f"{s}_collar": f"{s}_sternoclavicular" for s in "lr"},
}  # fmt: skip


@pytest.mark.parametrize("style", [*STYLES, "numbers"])
def test_every_joint_of_a_rig_is_found_by_name_or_else_by_shape(read, style):
    imported = read(bvh_text(style))
    assert imported.mapping == {theirs: OTHERWISE.get(joint, joint) for joint, theirs in names_in(style).items()}
    assert any("shape" in note for note in imported.notes) == (style == "numbers")
    assert error_m(imported.motion) < 1e-4


def test_fingers_are_found_by_shape():
    ours = standard_skeleton()
    tree = Tree(tuple(f"n{joint}" for joint in range(len(ours.names))), ours.parents, ours.centers_m[:, None])
    matched, _ = match_joints(tree)
    hands = {name: joint for joint, name in enumerate(ours.names) if "carp" in name}
    assert len(hands) == 40 and hands.items() <= matched.items()


def test_a_mapping_overrules_only_the_joints_that_it_lists(read):
    mapping = read(bvh_text("poser"), {"ABDOMEN": "vl3", "lToe": "", "chest": "vc4", "tail": "vc2"}).whole_mapping
    assert [mapping[name] for name in ("abdomen", "lToe", "chest", "neck", "lShin")] == ["vl3", "", "vc4", "", "l_knee"]


def test_a_skeleton_that_is_no_person_lists_its_joints_and_reads_with_a_mapping(read):
    text = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Yrotation\n}\nMOTION\nFrames: 1\nFrame Time: 1\n90\n"
    with pytest.raises(UnknownSkeletonError, match="--save-map") as raised:
        read(text)
    assert raised.value.joints == ("a",)
    assert read(text, {"a": "HumanoidRoot"}).motion.rotations[0, 0] == pytest.approx([0, 0.5**0.5, 0, 0.5**0.5])


def test_a_saved_mapping_reads_back_whatever_the_names(tmp_path):
    mapping = {"Bip01 L Thigh": "l_hip", "#1": "r_hip", "a = b": "", '"q"': "vl5", "腰": "humanoid_root"}
    write_mapping(mapping, tmp_path / "rig.map")
    assert read_mapping(tmp_path / "rig.map") == mapping


@pytest.mark.parametrize("line", ["Hand=l_wrist", "Hand\tL_Wrist", "Hand, l_radiocarpal", "Hand = l_wrist # a = b, c"])
def test_a_mapping_may_be_typed_in_many_ways(tmp_path, line):
    (tmp_path / "rig.map").write_bytes(f"\ufeff\r\n{line}\r\n".encode())
    assert read_mapping(tmp_path / "rig.map") == {"Hand": "l_radiocarpal"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nArm = l_sholder", "line 2: .* such as l_shoulder"),
        ("a = l_hip\nb = l_hip", "line 2: l_hip is already given to a"),
        ("# hanim-live joint map, version 2", "later hanim-live"),
    ],
)
def test_a_wrong_mapping_is_explained(tmp_path, text, message):
    (tmp_path / "rig.map").write_text(text)
    with pytest.raises(HanimLiveError, match=message):
        read_mapping(tmp_path / "rig.map")


def test_a_figure_with_mixamo_names_gets_h_anim_joints():
    names, rest_m = names_in("mixamo"), {joint: places[0] for joint, places in true_positions_m().items()}

    def element(joint):
        inside = "".join(element(child) for child in TREE if TREE[child][0] == joint)
        return f"<HAnimJoint name='{names[joint]}' center='{' '.join(map(str, rest_m[joint]))}'>{inside}</HAnimJoint>"

    text = f"<X3D><Scene><HAnimHumanoid>{element('root')}</HAnimHumanoid></Scene></X3D>"
    figure = parse_figure(text.encode(), "figure.x3d", lambda _: None)
    assert not figure.unmatched
    assert np.allclose(figure.skeleton.center_m("l_elbow"), rest_m["l_elbow"])
