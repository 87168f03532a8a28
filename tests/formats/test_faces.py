"""Faces in figure files and in exports."""

import numpy as np
import pytest
from lxml import etree

from formats.bvh.writing import write_bvh
from formats.x3d.figure import parse_figure, read_figure
from formats.x3d.figure.face import displacers_of
from formats.x3d.writing import write_x3d
from humanoid import rotations
from humanoid.errors import HanimLiveError
from humanoid.face import EXPRESSIONS
from humanoid.motion import Motion
from humanoid.skeleton import standard_skeleton

JAW = [0, 0, 0, 0.5, 1, 0.2, 0.2]
HEAD = b"""<X3D><Scene><HAnimHumanoid name="head"><HAnimJoint name="skullbase" containerField="skeleton">
<HAnimDisplacer DEF="gape" coordIndex="0" displacements="0 -1 0"/>
<HAnimDisplacer name="AU45" coordIndex="0" displacements="0 1 0"/>
<HAnimJoint name="l_eyelid_joint"><HAnimSegment name="l_eyelid"><Shape><Box/></Shape></HAnimSegment></HAnimJoint>
<HAnimJoint name="r_eyelid_joint"/></HAnimJoint></HAnimHumanoid></Scene></X3D>"""


def speaking(skeleton):
    count = len(JAW)
    face = np.outer(JAW, [name in ("jawOpen", "mouthSmileLeft") for name in EXPRESSIONS])
    turns, flags = rotations.identity(count, len(skeleton.names)), np.ones((count, 2), bool)
    return Motion(skeleton, np.arange(count) / 10, np.zeros((count, 3)), turns, flags, flags[:, 0], face)


def curves(path):
    """Each routed displacer's weight at each frame."""
    tree, found = etree.parse(path), {}
    for route in tree.iterfind(".//ROUTE[@toField='weight']"):
        curve, displacer = (tree.find(f".//*[@DEF='{route.get(end)}']") for end in ("fromNode", "toNode"))
        keys, values = (np.array(curve.get(field).split(), float) for field in ("key", "keyValue"))
        found[displacer.get("name")] = np.interp(np.linspace(0, 1, len(JAW)), keys, values).round(4).tolist()
    return found


@pytest.mark.parametrize(("loa", "displaced"), [(2, ["jawOpen", "mouthSmileLeft"]), (3, ["mouthSmileLeft"])])
def test_the_jaw_is_exported_as_a_joint_or_as_a_displacer_but_never_both(tmp_path, loa, displaced):
    write_x3d(speaking(standard_skeleton(loa)), path := tmp_path / "take.x3d")
    assert curves(path) == dict.fromkeys(displaced, JAW)
    assert ("temporomandibular" in etree.parse(path).find(".//HAnimMotion").get("joints")) == (loa == 3)


def test_bvh_has_the_jaw(tmp_path):
    skeleton = standard_skeleton(3)
    write_bvh(speaking(skeleton), tmp_path / "take.bvh")
    rows = np.loadtxt((tmp_path / "take.bvh").read_text().splitlines()[-len(JAW) :])
    assert np.radians(rows[:, 4 + 3 * skeleton.names.index("temporomandibular")]) == pytest.approx(
        0.3 * np.array(JAW), abs=1e-5
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_face_map_beside_the_figure_is_used_and_stays_in_it(tmp_path, encoding):
    (tmp_path / "head.x3d").write_bytes(HEAD)
    assert "gape. Map them in head.face.json" in read_figure(tmp_path / "head.x3d").notes[0]
    (tmp_path / "Head.face.JSON").write_text('{"GAPE": "jawOpen",\r\n"grin": "mouthSmile"}', encoding)
    figure = read_figure(tmp_path / "head.x3d")
    assert figure.notes == ("head.face.json names displacers that the figure lacks: grin.",)
    again = parse_figure(figure.to_x3d(), "other.x3d", lambda _: None)
    # The right lid's joint carries nothing, so that side is left to the displacer.
    assert displacers_of(again.humanoid).mixes == {"gape": {"jawOpen": 1}, "AU45": {"eyeBlinkRight": 0.5}}
    write_x3d(speaking(again.skeleton), tmp_path / "take.x3d", again.self_contained())
    assert curves(tmp_path / "take.x3d") == {"gape": JAW}


@pytest.mark.parametrize("content", [b"", b'{"gape": "jawOpen",}', b'{"gape": "yawn"}', b"\xff\x00\x01"])
def test_a_faulty_face_map_is_named(content):
    with pytest.raises(HanimLiveError, match=r"^head\.face\.json"):
        parse_figure(HEAD, "head.x3d", lambda _: content)


def test_exports_with_a_face_are_valid_x3d_4(shared, tmp_path):
    schema = etree.XMLSchema(file=str(shared / "standard/schema/x3d-4.0.xsd"))
    theirs = parse_figure(HEAD, "head.x3d", lambda _: b'{"gape": "jawOpen"}')
    for skeleton, humanoid in (standard_skeleton(), None), (theirs.skeleton, theirs.self_contained()):
        write_x3d(speaking(skeleton), tmp_path / "take.x3d", humanoid)
        assert schema.validate(etree.parse(tmp_path / "take.x3d")), schema.error_log
