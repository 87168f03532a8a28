import re
from pathlib import Path

import pytest

import stream
from formats.x3d.figure import parse_figure
from formats.x3d.scene.vocabulary import KINDS


def figure(shape):
    joint = f"<HAnimJoint name='humanoid_root'><HAnimSegment><Shape>{shape}</Shape></HAnimSegment></HAnimJoint>"
    return parse_figure(f"<X3D><Scene><HAnimHumanoid>{joint}</HAnimHumanoid></Scene></X3D>".encode(), "a", {}.get)


@pytest.mark.parametrize(
    ("kind", "fields", "triangles"),
    [
        ("TriangleStripSet", "stripCount='5 3'", "0 1 2  2 1 3  2 3 4  5 6 7"),
        ("TriangleFanSet", "fanCount='4 2000000000'", "0 1 2  0 2 3  4 5 6  4 6 7"),
        ("QuadSet", "", "0 1 2  0 2 3  4 5 6  4 6 7"),
        ("IndexedTriangleStripSet", "index='0 1 -1 7 6 5 4 -1'", "7 6 5  5 6 4"),
        ("IndexedTriangleFanSet", "index='7 6 5 4 -1 0 1 2 99'", "7 6 5  7 5 4  0 1 2"),
        ("IndexedQuadSet", "index='7 6 5 4 3'", "7 6 5  7 5 4"),
    ],
)
def test_strips_fans_and_quads_become_triangles_that_face_the_same_way(kind, fields, triangles):
    points = " ".join(f"{n % 2} {n / 8} 0" for n in range(8))
    read = figure(f"<{kind} {fields} solid='false'><Coordinate point='{points}'/></{kind}>")
    (mesh,) = read.humanoid.find("IndexedTriangleSet")
    assert mesh.fields == {"solid": "false", "index": " ".join(triangles.split())}


def test_a_figure_keeps_no_node_that_x3dom_lacks_without_saying_so():
    script = (Path(stream.__file__).with_name("web") / "vendor/x3dom.js").read_text("utf-8")
    lacking = KINDS.keys() - set(re.findall(r'registerNodeType\("(\w+)"', script))
    assert "Extrusion" in lacking and "Shape" not in lacking
    for kind in (kind for kind in lacking if not kind.startswith("HAnim")):
        read = figure(f"<Appearance><{kind}/></Appearance>" if "Material" in kind else f"<{kind}/>")
        assert bool(read.humanoid.find(kind)) == any(kind in note for note in read.notes)
