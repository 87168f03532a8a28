import gzip
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from scipy.spatial.transform import Rotation

from formats.x3d.figure import MAX_BYTES, parse_figure, read_figure
from formats.x3d.figure.rest_pose import surface_points
from formats.x3d.scene.node import Node, numbers
from formats.x3d.scene.transforms import fields_of, matrix_of
from humanoid.errors import HanimLiveError
from humanoid.joints import standard_name

PNG = b"\x89PNG\r\n\x1a\n and so on"
VRML = """#VRML V2.0 utf8
EXTERNPROTO Humanoid [ exposedField MFNode humanoidBody ] "Humanoid.wrl"
PROTO Joint [ exposedField SFVec3f center 0 0 0 exposedField MFNode children [] exposedField SFString name ""
  eventIn MFNode addChildren ] { Transform { center IS center children IS children } }
PROTO Brick [ field SFVec3f size 1 1 1 ] { Shape { geometry Box { size IS size } } }
DEF Bob Humanoid { name "bob" info [ "a=1", "b=\\"2\\"" ] humanoidBody DEF Bob_HumanoidRoot Joint {
  name "HumanoidRoot" center 0 .9 0  # a comment with } in it
  stiffness [ 1 1 1 ]
  children [ DEF Bob_l_ankle Joint { center 0.1, 1e-1, 0 llimit [ -1 0 0 ] ulimit [ 1 0 0 ]
      children Segment { name "l_hindfoot" children [ Brick { size 1 2 3 } Brick { } ] } }
    Joint { name "tail" } ] }
  joints [ USE Bob_HumanoidRoot ] }
DEF Clock TimeSensor { loop TRUE }
DEF Brain Script { eventIn SFTime go field SFNode me USE Brain url "javascript: function go() { }" }
ROUTE Clock.time TO Brain.go
"""
CENTERS_M = {
    "HumanoidRoot": (0, 0.92, 0), "l_hip": (0.09, 0.92, 0), "l_knee": (0.09, 0.5, 0), "l_ankle": (0.09, 0.07, 0),
    "r_hip": (-0.09, 0.92, 0), "l_shoulder": (0.19, 1.43, 0),
}  # fmt: skip


def parsed(text, **beside):
    data = text if isinstance(text, bytes) else text.encode()
    return parse_figure(data, "bob", lambda path: beside.get(path.replace(".", "_")))


def x3d(inside, scene="", prologue=""):
    root = f'<HAnimJoint name="humanoid_root"><HAnimSegment name="sacrum">{inside}</HAnimSegment></HAnimJoint>'
    return f"{prologue}<X3D><Scene>{scene}<HAnimHumanoid>{root}</HAnimHumanoid></Scene></X3D>"


def textured(url):
    return x3d(f"<Shape><Appearance><ImageTexture url='\"{url}\"'/></Appearance><Box/></Shape>")


def person(convert=np.array, fields=None, more=""):
    def joint(name, *inside):
        center = numbers(convert(np.array(CENTERS_M[name], float)), 6)
        return (
            f'<HAnimJoint name="{name}" center="{center}" {(fields or {}).get(name, "")}>{"".join(inside)}</HAnimJoint>'
        )

    leg = joint("l_hip", joint("l_knee", joint("l_ankle")))
    root = joint("HumanoidRoot", leg, joint("r_hip"), joint("l_shoulder"))
    return f"<X3D><Scene><HAnimHumanoid>{root}{more}</HAnimHumanoid></Scene></X3D>"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("HumanoidRoot", "humanoid_root"),
        ("Joe_Smith_L_Ankle", "l_talocrural"),
        ("hanim_r_index1", "r_metacarpophalangeal_2"),
        ("rig:l_carpal_proximal_interphalangeal_5", "l_carpal_proximal_interphalangeal_5"),
        ("tail_hip", None),
        ("l_elbow_twist", None),
    ],
)
def test_joint_names_match_whatever_their_version_prefix_or_case(written, meant):
    assert standard_name(written) == meant


@pytest.mark.parametrize(
    "data",
    [
        VRML.encode(),
        VRML.encode("utf-8-sig"),
        VRML.encode("utf-16"),
        VRML.replace("\n", "\r").encode(),
        VRML.replace("comment", "café").encode("latin-1"),
        gzip.compress(VRML.encode(), mtime=0),
    ],
    ids=["plain", "bom", "utf-16", "old mac", "latin-1", "gzip"],
)
def test_vrml97_with_prototypes_becomes_h_anim_2(data):
    figure = parsed(data)
    assert (figure.skeleton.names, figure.unmatched) == (("humanoid_root", "l_talocrural", "tail"), ("tail",))
    assert figure.skeleton.center_m("l_talocrural") == pytest.approx((0.1, 0.1, 0))
    assert figure.skeleton.limits_rad[1].tolist() == [[-1, 0, 0], [1, 0, 0]]
    assert np.isinf(figure.skeleton.limits_rad[0]).all() and not figure.skeleton.stiffness.any()
    document = etree.fromstring(figure.to_x3d())
    assert document.xpath("//HAnimSegment[@name='l_talus']//Box/@size") == ["1 2 3", "1 1 1"]
    assert document.xpath("//HAnimHumanoid/@info") == ['"a=1" "b=\\"2\\""']
    assert tuple(document.xpath("//HAnimJoint/@DEF")) == tuple(f"hanim_{name}" for name in figure.skeleton.names)


@pytest.mark.parametrize(
    "convert",
    [lambda p: 100 * p, lambda p: p / 0.0254, lambda p: p[[0, 2, 1]] * (1, -1, 1), lambda p: p * (-1, 1, -1)],
    ids=["centimetres", "inches", "z up", "facing away"],
)
def test_other_units_and_axes_become_h_anims(convert):
    assert parsed(person(convert)).skeleton.centers_m == pytest.approx(np.array([*CENTERS_M.values()]), abs=1e-5)


def test_a_figure_around_its_hips_is_stood_on_the_floor():
    assert parsed(person(lambda p: p - (3, 0.92, 0))).skeleton.center_m("l_knee") == pytest.approx(
        (0.09, 0.5, 0), abs=0.01
    )


def test_the_pose_that_a_figure_was_saved_in_is_not_its_rest_pose():
    figure = parsed(person(fields={"HumanoidRoot": 'translation="5 1 2"', "l_hip": 'rotation="1 0 0 1"'}))
    assert figure.skeleton.centers_m == pytest.approx(np.array([*CENTERS_M.values()]))
    assert b"rotation" not in figure.to_x3d()


@pytest.mark.parametrize(
    ("root", "shoulder_m"),
    [
        ('translation="0 1 0"', (0.2, 1.5, 0)),
        ('translation="0 1 0" rotation="0 1 0 3.14159265"', (-0.2, 1.5, 0)),
        ('rotation="1 0 0 0.8"', (0.2, 0.5, 0)),  # A bow is a saved pose.
    ],
)
def test_a_figure_without_legs_stays_where_its_root_puts_it(root, shoulder_m):
    joints = f'<HAnimJoint name="humanoid_root" {root}><HAnimJoint name="l_shoulder" center="0.2 0.5 0"/></HAnimJoint>'
    figure = parsed(f"<X3D><Scene><HAnimHumanoid>{joints}</HAnimHumanoid></Scene></X3D>")
    assert figure.skeleton.center_m("l_shoulder") == pytest.approx(shoulder_m, abs=1e-5)


def test_joints_in_their_parents_frames_are_baked_with_their_shapes_and_bound_skin():
    figure = parsed("""<X3D><Scene><HAnimHumanoid jointBindingPositions="0 0 0, 0 -1 0">
      <HAnimJoint DEF="a" name="humanoid_root" translation="0 1 0" rotation="0 0 1 1.5707963">
        <HAnimJoint DEF="b" name="vl5" translation="0.5 0 0" skinCoordIndex="0" skinCoordWeight="1">
          <Shape><TriangleSet><Coordinate point="0.25 0 0"/></TriangleSet></Shape>
      </HAnimJoint></HAnimJoint>
      <Coordinate point="0.1 1 0"/><HAnimJoint USE="a"/><HAnimJoint USE="b"/></HAnimHumanoid></Scene></X3D>""")
    assert figure.skeleton.center_m("vl5") == pytest.approx((0, 1.5, 0), abs=1e-5)
    [points] = surface_points(figure.humanoid.held("skeleton")[0], np.eye(4))
    assert points[0] == pytest.approx((0, 1.75, 0), abs=1e-5)
    assert figure.humanoid.held("skinCoord")[0].numbers("point") == pytest.approx((0, 1.6, 0), abs=1e-5)


def test_arms_that_hang_from_the_skull_are_moved_to_the_trunk():
    arm = '<HAnimJoint name="skullbase"><HAnimJoint name="l_shoulder"/></HAnimJoint>'
    figure = parsed(x3d(arm))
    assert dict(zip(figure.skeleton.names, figure.skeleton.parents, strict=True))["l_shoulder"] == 0
    assert "l_shoulder" in figure.notes[0]


@settings(max_examples=25)
@given(st.integers(0, 1000))
def test_any_matrix_survives_as_the_fields_of_a_transform(seed):
    random, matrix = np.random.default_rng(seed), np.eye(4)
    matrix[:3] = random.normal(size=(3, 4))
    if seed % 2:
        matrix[:3, :3] = Rotation.random(rng=random).as_matrix() * random.choice([-2, 2])
    assert matrix_of(Node("Transform", fields_of(matrix))) == pytest.approx(matrix, abs=1e-5)


def test_nothing_that_runs_reacts_or_fetches_is_kept():
    inside = """<script>alert(1)</script><Script url='"javascript:alert(1)"'/><TouchSensor/><img src="x"/>
      <Inline url='"http://example.invalid/a.x3d"'/><ROUTE fromNode="a"/>
      <Anchor url='"javascript:alert(1)"'><Shape onclick="alert(1)" DEF="&lt;b&gt;" id="x" style="y">
        <Appearance><ImageTexture url='"http://example.invalid/a.png"'/><ComposedShader/></Appearance><Box/>
      </Shape></Anchor>"""
    segment = etree.fromstring(parsed(x3d(inside)).to_x3d()).find(".//HAnimSegment")
    kept = [(node.tag, dict(node.attrib)) for node in segment.iterdescendants()]
    assert kept == [("Transform", {}), ("Group", {}), ("Shape", {"DEF": "_b_"}), ("Appearance", {}), ("Box", {})]


def test_the_doctype_of_early_x3d_editors_is_passed_over():
    doctype = '<!DOCTYPE X3D PUBLIC "x3d" "x3d-compact.dtd" [<!ENTITY % HAnimProfile "INCLUDE">]>'
    assert parsed(x3d("", prologue=doctype)).skeleton.names == ("humanoid_root",)


def test_a_humanoid_in_an_inline_is_found_and_an_inline_of_itself_ends():
    scene = """<X3D><Scene><Inline url='"self.x3d"'/><Inline url='"bob.wrl"'/></Scene></X3D>"""
    assert "tail" in parsed(scene, self_x3d=scene.encode(), bob_wrl=VRML.encode()).skeleton.names


@pytest.mark.parametrize("url", ["images/skin.png", "Images\\\\SKIN.PNG", "http://example.invalid/a/b.png", "./b.png"])
def test_a_texture_is_found_in_the_figures_folder_and_can_be_embedded(tmp_path, url):
    (tmp_path / "images").mkdir()
    for name in "images/skin.png", "b.png":
        (tmp_path / name).write_bytes(PNG)
    (tmp_path / "bob.x3d").write_text(textured(url))
    figure = read_figure(tmp_path / "bob.x3d")
    [texture] = figure.humanoid.find("ImageTexture")
    assert figure.files == {texture.strings("url")[0]: PNG}
    embedded = figure.self_contained().find("ImageTexture")[0].strings("url")[0]
    assert list(parsed(textured(embedded)).files.values()) == [PNG]


@pytest.mark.parametrize(
    "url", ["../out.png", "%2e%2e/out.png", "..\\\\out.png", "{}", "file://{}", "link.png", "notes.txt"]
)
def test_only_pictures_inside_the_figures_folder_are_read(tmp_path, url):
    (folder := tmp_path / "figure").mkdir()
    (outside := tmp_path / "out.png").write_bytes(PNG)
    (folder / "notes.txt").write_text("private")
    if url == "link.png":
        try:
            (folder / url).symlink_to(outside)
        except OSError:
            pytest.skip("needs the right to make links")
    (folder / "bob.x3d").write_text(textured(url.format(outside.as_posix())))
    figure = read_figure(folder / "bob.x3d")
    assert not figure.files and "texture" in figure.notes[0]


DOUBLINGS = "".join(f'<Group DEF="g{n + 1}"><Group USE="g{n}"/><Group USE="g{n}"/></Group>' for n in range(40))
CHAIN = "".join(f'<Group DEF="g{n + 1}"><Group USE="g{n}"/></Group>' for n in range(400))
REFUSED = {
    "entity": (x3d("&a;", prologue='<!DOCTYPE X3D [<!ENTITY a "b">]>'), "entity"),
    "deep xml": (x3d("<Group>" * 5000 + "</Group>" * 5000), "deep"),
    "deep vrml": ("#VRML V2.0 utf8\n" + "Group { children " * 5000, "deep"),
    "deep prototypes": ("#VRML V2.0 utf8\n" + "PROTO A [ ] { " * 5000, "deep"),
    "deep by use": (x3d("", '<Group DEF="g0"/>' + CHAIN), "deep"),
    "own prototype": ("#VRML V2.0 utf8\nPROTO A [ ] { A { } } A { }", "deep"),
    "doubling uses": (x3d("", '<Group DEF="g0"/>' + DOUBLINGS), "nodes"),
    "large": (gzip.compress(bytes(2**20), mtime=0) * (MAX_BYTES // 2**20 + 1), "larger"),
    "cut gzip": (gzip.compress(VRML.encode())[:-30], "gzip"),
    "cut vrml": (VRML[:600], "ends inside"),
    "cut xml": ("<X3D>\n<Scene>\n<Gro", "line 3"),
    "not a number": (x3d('\n<Transform scale="1 nan 1"/>'), "line 2.*scale"),
    "no figure": ("<X3D><Scene/></X3D>", "no H-Anim joints"),
    "empty": ("", "neither"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_that_is_broken_too_large_or_too_deep_is_refused_with_the_cause(case):
    with pytest.raises(HanimLiveError, match=f"^bob.*{REFUSED[case][1]}"):
        parsed(REFUSED[case][0])


@settings(max_examples=150)
@given(
    st.sampled_from([VRML, person()]), st.integers(0, 700), st.integers(0, 12), st.text('{}[]"<>0 .e-\n', max_size=3)
)
def test_a_slip_anywhere_gives_a_figure_or_a_message(text, at, length, typed):
    try:
        etree.fromstring(parsed(text[:at] + typed + text[at + length :]).to_x3d())
    except HanimLiveError as error:
        assert str(error).startswith("bob")


def test_published_figures_stand_on_the_floor_match_and_become_valid_x3d_4(shared):
    schema = etree.XMLSchema(file=str(shared / "standard/schema/x3d-4.0.xsd"))
    paths = [path for path in Path(shared / "standard/avatars").glob("*.*") if path.suffix != ".png"]
    for path in (path for path in paths if "Morpher" not in path.name and "Hand" not in path.name):
        figure = read_figure(path)
        assert schema.validate(etree.fromstring(figure.to_x3d())), (path, schema.error_log)
        assert len(figure.unmatched) <= (path.name == "JoeKick.x3d"), path
        assert (
            0
            < figure.skeleton.center_m("l_talocrural")[1]
            < 0.12
            < 1.2
            < figure.skeleton.center_m("skullbase")[1]
            < 1.7
        )
