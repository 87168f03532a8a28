import json

import numpy as np
import pytest
from lxml import etree
from typer.testing import CliRunner

from hanim_live.cli import app
from hanim_live.commands.figure import BodyChoice
from humanoid.errors import HanimLiveError
from humanoid.mannequin import PHYSIQUES
from tests.commands import finished, refusal

OLD = """#VRML V2.0 utf8
Humanoid { humanoidBody Joint { name "HumanoidRoot" center 0 1 0 children [
  Segment { name "sacrum" children Shape { appearance Appearance { texture ImageTexture { url "skin.png" } } } }
  Joint { name "l_wrist" center 0.2 0.9 0 } Joint { name "tail\x1b[2J" } ] } }
TimeSensor { }
"""


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def old(tmp_path):
    (tmp_path / "skin.png").write_bytes(b"\x89PNG")
    (tmp_path / "old.WRL").write_text(OLD)
    return tmp_path / "old.WRL"


def test_every_physique_can_be_asked_for():
    assert set(BodyChoice) == set(PHYSIQUES)


def test_a_figure_has_the_height_asked_for_and_passes_check(tmp_path):
    run("figure", "--loa", 3, "--height", 1.3, "--body", "child", "-o", tmp_path / "a.x3d")
    points = etree.parse(tmp_path / "a.x3d").find(".//Coordinate").get("point")
    assert np.array(points.split(), float)[1::3].max() == pytest.approx(1.3, abs=0.002)
    result = run("check", tmp_path / "a.x3d", "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["findings"], report["humanoids"][0]["loa"]) == (0, [], 3)


@pytest.mark.parametrize(
    ("height", "name"), [("175", "a.x3d"), ("nan", "a.x3d"), ("1.7", "a.bvh"), ("1.7", "no/a.x3d")]
)
def test_a_wrong_height_or_name_writes_nothing(tmp_path, height, name):
    with pytest.raises(HanimLiveError):
        run("figure", "--height", height, "-o", tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_check_exits_with_1_on_errors_and_prints_names_as_text(old):
    old.write_text(OLD.replace("l_wrist", "l_wirst"))
    result = run("check", old)
    assert result.exit_code == 1
    assert f"{old}:4: error: l_wirst" in result.stdout and "tail\\x1b[2J" in result.stdout


def test_an_upgrade_has_new_names_and_its_texture_and_says_what_it_left(old, tmp_path):
    said = run("convert", old, "-o", tmp_path / "new.x3d", "--skeleton").stderr
    assert "did not match" in said and "tail\\x1b" in said and "animations" in said
    new = etree.parse(tmp_path / "new.x3d")
    assert new.xpath("//ImageTexture/@url") == ['"data:image/png;base64,iVBORw=="']
    assert {"joint l_radiocarpal", "segment sacrum"} <= set(new.xpath("//TouchSensor/@description"))
    with pytest.raises(HanimLiveError, match="never overwritten"):
        run("convert", tmp_path / "new.x3d", "-o", tmp_path / "new.x3d")


def test_an_avatar_gets_the_motion_as_x3d_and_lends_its_skeleton_to_bvh(old, tmp_path, request):
    take = request.config.rootpath / "recordings/demo.take"
    for name in "out.x3d", "out.bvh":
        run("convert", take, "--avatar", old, "--causal", "--fps", 2, "-o", tmp_path / name)
    moving = etree.parse(tmp_path / "out.x3d")
    assert moving.xpath("//HAnimMotion/@joints") == ["humanoid_root l_radiocarpal"]
    assert moving.xpath("//ImageTexture") and not moving.xpath("//TimeSensor")
    assert "JOINT l_radiocarpal\n\t{\n\t\tOFFSET 20.000000 -10.000000 0.000000" in (tmp_path / "out.bvh").read_text()


def test_a_figure_has_the_look_that_is_asked_for(tmp_path):
    finished("figure", "-o", "a.x3d", "--hair", "Bob", "--skin-color", "#336699", folder=tmp_path)
    text = (tmp_path / "a.x3d").read_text()
    assert "hair=bob" in text and "0.2 0.4 0.6 " in text
    assert "ponytail" in refusal("figure", "-o", "b.x3d", "--hair", "mullet", folder=tmp_path)
    assert "top colour" in refusal("figure", "-o", "b.x3d", "--top-color", "red", folder=tmp_path)
