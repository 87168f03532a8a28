"""Characters on our pages and in other people's, in real Chromium."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from hanim_live import Take, write_motion
from humanoid.behaviours import behaviour
from tests.characters import Gltf, character
from tests.hanim_live.live.test_figures import drop, wait_for_wave
from tests.hanim_live.live.test_players import LOAD, X_ITE, folder, player, silhouette  # noqa: F401

RED, GREEN, BLUE, WHITE, YELLOW = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1), (1, 1, 0)
# Seen from the figure's left, with the light on its face.
SCENE = """<body style="margin:0;background:#000"><script src="x3dom.js"></script><script src="hanim-live.js"></script>
  <x3d width="300px" height="300px" style="border:0;display:block"><scene>
  <navigationinfo headlight="false"></navigationinfo>
  <directionallight direction="-0.3 0 -1"></directionallight>
  <orthoviewpoint position="3 1.5 0" orientation="0 1 0 1.5708" fieldOfView="-0.3 -0.3 0.3 0.3"></orthoviewpoint>
  <inline url="figure.x3d" nameSpaceName="own" mapDEFToID="true"></inline></scene></x3d>"""
APPLE = "Object.defineProperty(navigator, 'platform', { value: 'MacIntel' })"  # X3DOM then takes WebGL 1.
FRAMES = "async (count) => { while (count--) await new Promise(requestAnimationFrame); }"


def places_m(page, color):
    """The Y and Z of each pixel in which those colours are strong, and the others weak."""
    pixels = np.array(Image.open(io.BytesIO(page.screenshot(clip={"x": 0, "y": 0, "width": 300, "height": 300}))))
    rows, columns = np.nonzero(np.where(color, pixels[..., :3] > 120, pixels[..., :3] < 120).all(axis=-1))
    return np.column_stack([1.8 - rows / 500, 0.3 - columns / 500])


@pytest.mark.parametrize("is_apple", [False, True])
def test_a_vrm_has_its_toon_shade_outline_holes_face_and_swinging_hair(player, folder, is_apple):  # noqa: F811
    stand = behaviour("stand", 0.1)
    stand.rotations[:], stand.translations_m[:] = (0, 0, 0, 1), 0
    write_motion(stand, folder / "figure.x3d", avatar=character(1).save(folder / "in.vrm"), overwrite=True)
    (folder / "figure.x3d").write_text((folder / "figure.x3d").read_text().replace('enabled="true"', 'enabled="false"'))
    (folder / "own.html").write_text(SCENE)
    player.add_init_script(APPLE * is_apple)
    player.goto("http://localhost/own.html")
    player.wait_for_function("window.own__hanim_jawOpen && !x3dom.canvases[0].doc.downloadCount")
    player.evaluate(FRAMES, 5)
    player.wait_for_function("!x3dom.canvases[0].doc.downloadCount")
    player.evaluate(FRAMES, 3)
    assert player.evaluate("'texStorage2D' in x3dom.canvases[0].gl.ctx3d") != is_apple

    head = lambda color: (found := places_m(player, color))[(found[:, 0] > 1.63) & (found[:, 0] < 1.69), 1]  # noqa: E731
    assert head(RED).max() == pytest.approx(0.1, abs=0.01) and head(BLUE).min() == pytest.approx(-0.1, abs=0.01)
    assert places_m(player, WHITE)[:, 0].max() == pytest.approx(1.7 + 0.01 / np.sqrt(3), abs=0.003)
    hair_m, mouth_m = places_m(player, GREEN), places_m(player, YELLOW)[:, 0].min()
    assert hair_m[:, 1].max() == pytest.approx(-0.16, abs=0.005)  # Its front half is cut out.

    player.evaluate("own__hanim_jawOpen.setAttribute('weight', 1)")
    player.evaluate("own__hanim_skullbase.setAttribute('rotation', '1 0 0 0.01')")
    player.evaluate(FRAMES, 3)
    assert mouth_m - places_m(player, YELLOW)[:, 0].min() == pytest.approx(0.03, abs=0.005)

    player.evaluate("own__hanim_humanoid_root.setAttribute('translation', '0 -0.2 0.1')")
    player.evaluate("own__hanim_skullbase.setAttribute('rotation', '1 0 0 1.2')")
    player.evaluate(FRAMES, 90)  # Rigid hair would now lie nearly level. Its weight pulls it down.
    assert np.ptp(places_m(player, GREEN)[:, 0]) > 0.2


@pytest.mark.skipif(not X_ITE.is_dir(), reason="needs `npm install --no-package-lock`")
def test_x_ite_plays_a_converted_character(player, folder):  # noqa: F811
    wave = behaviour("wave", 2.0).sampled_at(np.array([1.0, 1.03]))
    write_motion(wave, folder / "figure.x3d", avatar=character(1).save(folder / "in.vrm"), overwrite=True)
    text = (folder / "figure.x3d").read_text()
    start, humanoid = text.index("<Viewpoint"), text.index("<HAnimHumanoid")
    (folder / "figure.x3d").write_text(text[:start] + '<Viewpoint position="0 1 3.2"/>' + text[humanoid:])
    player.goto("http://localhost/x_ite.html")
    player.evaluate(LOAD)
    rows, columns = np.nonzero(silhouette(player))
    assert np.ptp(rows) > 150 and np.ptp(columns) > 50  # It is 35 pixels wide with its arms down.


@pytest.mark.slow
def test_a_dropped_character_moves_outlasts_a_restart_and_is_exported_as_itself(start, page, waving, tmp_path):
    first = start("live", waving, "--record", "hello")
    first.wait()
    second = start("live", waving, "--loop")
    page.goto(second.url)
    drop(page, {"boxes.vrm": character(1).glb()})
    expect(page.locator("#figure-name")).to_have_text("boxes.vrm")
    wait_for_wave(page, 1.6, 1.9)
    second.terminate()
    second.wait()

    page.goto(start("live", waving, "--loop").url)
    expect(page.locator("#figure-name")).to_have_text("boxes.vrm")
    with page.expect_download() as download:
        page.get_by_role("button", name="as GLB").click()
    exported = Gltf.read(download.value.path())
    assert exported.json["nodes"] == character(1).json["nodes"] and exported.json["animations"][0]["name"] == "hello"


@pytest.mark.slow
def test_the_studio_takes_a_character_and_gives_the_mannequin_back(start, page, tmp_path):
    (tmp_path / "recordings").mkdir()
    Take.create(tmp_path / "recordings/wave.take", "wave", 0.5)
    write_motion(behaviour("walk", 0.2), tmp_path / "walker.glb", avatar=character().save(tmp_path / "still.glb"))
    page.goto(start("studio").url)
    expect(page.locator("HAnimHumanoid")).to_have_attribute("name", "mannequin")
    drop(page, {"still.glb": character().glb()})
    expect(page.locator("HAnimHumanoid")).to_have_attribute("name", "still")
    drop(page, {"walker.glb": (tmp_path / "walker.glb").read_bytes()})
    page.click("#use-figure")
    expect(page.locator("HAnimHumanoid")).to_have_attribute("name", "walker")
    page.click("#reset-figure")
    expect(page.locator("HAnimHumanoid")).to_have_attribute("name", "mannequin")
