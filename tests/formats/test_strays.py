import numpy as np
import pytest

from formats.x3d.check import check_figure
from formats.x3d.figure import read_figure
from formats.x3d.figure.rest_pose import surface_points

ARM = """<X3D><Scene><HAnimHumanoid name="arm"><HAnimJoint name="l_elbow" center="0.2 1.1 0" containerField="skeleton">
<HAnimSegment name="l_forearm"><Transform translation="0.2 1.1 0"><Shape><TriangleSet><Coordinate point="{}"/>
</TriangleSet></Shape></Transform></HAnimSegment></HAnimJoint></HAnimHumanoid></Scene></X3D>"""


@pytest.mark.parametrize(
    ("points", "is_stray"), [("0 0 0 0 -0.3 0 0.1 0 0", False), ("0.2 1.1 0 0.2 0.8 0 0.3 1.1 0", True)]
)
def test_a_shape_ends_at_its_joint_whichever_space_its_points_are_in(tmp_path, points, is_stray):
    (path := tmp_path / "arm.x3d").write_text(ARM.format(points))
    figure = read_figure(path)
    (placed,) = surface_points(figure.humanoid.held("skeleton")[0], np.eye(4))
    assert placed[:2] == pytest.approx(np.array([[0.2, 1.1, 0], [0.2, 0.8, 0]]))
    assert any("put back: l_elbow" in note for note in figure.notes) == is_stray
    assert [finding.line for finding in check_figure(path).findings if finding.kind == "placement"] == [2] * is_stray


def test_of_the_published_figures_only_one_nancy_has_strays(shared):
    figures = [*(shared / "standard/avatars").glob("Nancy*.x3d"), *(shared / "standard/avatars").glob("[BD]*.x3d")]
    found = [path.name for path in figures for finding in check_figure(path).findings if finding.kind == "placement"]
    assert found == ["NancyNativeTags.x3d"] * 5
