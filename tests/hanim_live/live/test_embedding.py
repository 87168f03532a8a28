"""Other people's X3DOM pages, in real Chromium, served from another origin."""

import os
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.spatial.transform import Rotation

from formats.x3d_figure import figure_x3d
from humanoid.skeleton import standard_skeleton
from tests.sensor_files import facing_pair, ntu_text

ROOT = Path(__file__).parents[3]
USUAL_SERVER = "http://127.0.0.1:8765/"
SAVED_SCRIPT = '<script src="hanim-live.js"></script>'

# Where X3DOM itself puts the centre of the joint with this DEF, in the page or in an Inline.
PLACE = """window.place = (def) => {
  const search = (node) => node._DEF === def ? node : node._childNodes.map(search).find(Boolean);
  const scene = document.querySelector("scene")._x3domNode, joint = scene && search(scene);
  return joint?.getCurrentTransform().multMatrixPnt(joint._vf.center).toGL() ?? [NaN, NaN, NaN];
}"""
# The vertices of a shape as its next frame was drawn with them, read back from WebGL.
DRAWN = """(id) => new Promise((resolve) => {
  const { runtime } = document.querySelector("x3d"), gl = runtime.canvas.gl.ctx3d;
  runtime.exitFrame = () => {
    const { buffers, positions } = document.getElementById(id)._x3domNode._webgl;
    const vertices = new Float32Array(positions[0].length);
    gl.bindBuffer(gl.ARRAY_BUFFER, buffers[x3dom.BUFFER_IDX.POSITION]);
    gl.getBufferSubData(gl.ARRAY_BUFFER, 0, vertices);
    resolve([...vertices.slice(0, 9)]);
  };
  runtime.triggerRedraw();
})"""

# Centimetres, Z up, arms out, H-Anim 1 names in DEFs alone, a tail, and a ROUTE that swings the right arm.
ODD_FIGURE = """<HAnimHumanoid name="odd" translation="3 0 0" rotation="1 0 0 -1.5708" scale="0.01 0.01 0.01">
<HAnimJoint DEF="Odd_HumanoidRoot" center="0 0 50" containerField="skeleton">{legs}
<HAnimJoint DEF="Odd_tail" center="0 9 50"></HAnimJoint>
<HAnimJoint DEF="Odd_vl5" center="0 0 60">{arms}</HAnimJoint></HAnimJoint></HAnimHumanoid>
<TimeSensor DEF="clock" loop="true"></TimeSensor>
<OrientationInterpolator DEF="swing" key="0 1" keyValue="0 1 0 1.4 0 1 0 1.5"></OrientationInterpolator>
<ROUTE fromNode="clock" fromField="fraction_changed" toNode="swing" toField="set_fraction"></ROUTE>
<ROUTE fromNode="swing" fromField="value_changed" toNode="Odd_r_shoulder" toField="set_rotation"></ROUTE>"""


def limbs(**places):
    return "".join(
        "".join(f'<HAnimJoint DEF="Odd_{side}_{name}" center="{sign * x} 0 {z}">' for name, (x, z) in places.items())
        + "</HAnimJoint>" * len(places)
        for side, sign in (("l", 1), ("r", -1))
    )


class Site(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder on a web server of its own, with X3DOM, a figure and the saved script."""
    folder = tmp_path_factory.mktemp("site")
    shutil.copy(ROOT / "stream/web/vendor/x3dom.js", folder)
    (folder / "figure.x3d").write_bytes(figure_x3d(standard_skeleton(1)))
    subprocess.run([sys.executable, "-m", "hanim_live", "script"], cwd=folder, check=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Site, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        server.folder, server.origin = folder, f"http://localhost:{server.server_port}"
        yield server
        server.shutdown()


@pytest.fixture(params=["x3dom.js", "x3dom-full.js"])
def show(request, site, page):
    """Opens a page with this scene, and these tags after and before X3DOM's."""
    if request.param == "x3dom-full.js":
        if "X3DOM_FULL" not in os.environ:
            pytest.skip("npm has no current full build of X3DOM; name a copy of x3dom-full.js in X3DOM_FULL")
        shutil.copy(os.environ["X3DOM_FULL"], site.folder / request.param)

    def shown(scene, tags, *, before="", as_file=False):
        file = site.folder / f"page{len(list(site.folder.iterdir()))}.html"
        file.write_text(
            f'<!doctype html>{before}<script src="{request.param}"></script>{tags}'
            f'<x3d width="80px" height="80px"><scene>{scene}</scene></x3d><script>{PLACE}</script>'
        )
        page.goto(file.as_uri() if as_file else f"{site.origin}/{file.name}")
        page.wait_for_function("document.querySelector('x3d').runtime?.isReady")

    return shown


def test_the_readmes_snippet_alone_makes_every_humanoid_of_a_page_live(start, show, site, page, waving):
    section = (ROOT / "README.md").read_text(encoding="utf-8").partition("Make your own X3DOM page live")[2]
    snippet = re.search(r"```html\n(.*?)```", section, re.DOTALL)[1]
    assert snippet in (ROOT / "docs/embedding.md").read_text(encoding="utf-8")
    server = start("live", waving, "--loop", "--allow-origin", site.origin)
    legs, arms = (
        limbs(hip=(8, 50), knee=(8, 28), ankle=(8, 5)),
        limbs(shoulder=(15, 90), elbow=(35, 90), wrist=(55, 90)),
    )
    warnings = []
    page.on("console", lambda message: warnings.append(message.text))
    scene = '<Inline url="figure.x3d"></Inline>' + ODD_FIGURE.format(legs=legs, arms=arms)
    show(scene, snippet.replace(USUAL_SERVER, server.url))

    waves = "place('hanim_l_radiocarpal')[1] > 1.65 && place('hanim_r_radiocarpal')[1] < 1"
    page.wait_for_function(f"{waves} && place('Odd_l_wrist')[1] > 1.1 && hanimLive.state === 'tracking'")
    for _ in range(10):  # Its own animation would hold the right arm up.
        page.evaluate("new Promise(requestAnimationFrame)")
        left, right, ankle = page.evaluate("['l_wrist', 'r_wrist', 'l_ankle'].map((name) => place('Odd_' + name))")
        assert right[1] == pytest.approx(0.5, abs=0.06)
        assert left[0] > right[0] + 0.3
        assert ankle[1] == pytest.approx(0.05, abs=0.015)
    assert any("did not match" in line and line.endswith("Odd_tail") for line in warnings)

    server.kill()
    page.wait_for_function("hanimLive.state === 'connecting'")
    page.evaluate("""() => {
      window.heard = {};
      for (const type of ["state", "figure", "frame"]) {
        hanimLive.addEventListener(type, ({ detail }) => (heard[type + (detail.name ?? "")] = detail));
      }
    }""")
    start("live", waving, "--loop", "--allow-origin", site.origin, port=urlsplit(server.url).port)
    page.wait_for_function("heard.frameodd?.position('l_radiocarpal').y > 1.1 && heard.state?.state === 'tracking'")
    assert page.evaluate("heard.figureodd.unmatched") == ["Odd_tail"]

    page.evaluate("hanimLive.disconnect()")
    page.wait_for_function("place('Odd_r_wrist')[1] > 1.25 && heard.state.state === 'disconnected'")
    assert page.evaluate("place('Odd_l_wrist')") == pytest.approx([3.55, 0.9, 0], abs=1e-3)

    page.evaluate("hanimLive.connect({ humanoids: ['mannequin'] })")
    page.wait_for_function(waves)
    assert page.evaluate("place('Odd_l_wrist')") == pytest.approx([3.55, 0.9, 0], abs=1e-3)


def test_each_humanoid_follows_the_person_it_is_named_for(start, show, site, page, tmp_path):
    (tmp_path / "two").write_text(ntu_text([dict(enumerate(facing_pair(-1)))] * 30))
    server = start("live", tmp_path / "two", "--people", 2, "--loop", "--allow-origin", site.origin)
    legs, arms = (
        limbs(hip=(8, 50), knee=(8, 28), ankle=(8, 5)),
        limbs(shoulder=(15, 90), elbow=(35, 90), wrist=(55, 90)),
    )
    scene = '<Inline url="figure.x3d"></Inline>' + ODD_FIGURE.format(legs=legs, arms=arms)
    show(scene, f'<script src="{server.url}hanim-live.js" data-people="mannequin, odd"></script>')
    page.wait_for_function("place('hanim_l_radiocarpal')[1] > 1.3 && place('hanim_r_radiocarpal')[1] < 1")
    page.wait_for_function("place('Odd_l_wrist')[1] < 0.6 && Math.abs(place('Odd_r_wrist')[1] - 0.9) < 0.1")


def test_the_example_page_is_live(start, site, page, waving):
    server = start("live", waving, "--loop", "--allow-origin", site.origin)
    example = (ROOT / "examples/scene.html").read_text(encoding="utf-8")
    (site.folder / "example.html").write_text(example.replace(USUAL_SERVER, server.url), encoding="utf-8")
    page.set_viewport_size({"width": 320, "height": 240})
    page.goto(f"{site.origin}/example.html")
    expect(page.locator("#hand")).to_contain_text(re.compile(r"is 1\.[0-3]\d m up"))
    page.get_by_role("button").click()
    expect(page.locator("#state")).to_have_text("disconnected")


MOTION = """<HAnimHumanoid name="arm">
<HAnimJoint DEF="root" name="humanoid_root" center="0 1 0" containerField="skeleton">
<HAnimJoint DEF="tip" name="l_shoulder" center="1 1 0"></HAnimJoint></HAnimJoint>
<HAnimMotion id="motion" containerField="motions" frameDuration="0.1" joints="IGNORED HumanoidRoot"
 channels="3 Zrotation Xrotation Yrotation 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation"
 values="9 9 9 0 0 0 0 0 0, 9 9 9 0 0 1 90 0 0, 9 9 9 1 2 3 30 40 50"></HAnimMotion></HAnimHumanoid>"""


def test_a_motion_plays_from_a_file_with_no_server(show, page):
    sockets = []
    page.on("websocket", lambda socket: sockets.append(socket))
    show(MOTION, "", before=SAVED_SCRIPT, as_file=True)
    page.wait_for_function("motion.getFieldValue('frameIndex') === 2")
    last = np.add([1, 3, 3], Rotation.from_euler("ZXY", [30, 40, 50], degrees=True).apply([1, 0, 0]))
    assert page.evaluate("place('tip')") == pytest.approx(last, abs=1e-4)

    page.evaluate("motion.setFieldValue('enabled', false), motion.setFieldValue('frameIndex', 1)")
    page.wait_for_function("place('root')[0] === 0")
    assert page.evaluate("place('tip')") == pytest.approx([0, 2, 1], abs=1e-4)
    page.evaluate("motion.setFieldValue('loop', true), motion.setFieldValue('enabled', true)")
    page.wait_for_function("motion.getFieldValue('frameIndex') === 0")
    assert not sockets


def test_a_motion_whose_start_follows_its_end_plays_the_frames_between(show, page):
    show(MOTION.replace('id="motion"', 'id="motion" startFrame="2" endFrame="1"'), "", before=SAVED_SCRIPT)
    page.wait_for_function("motion.getFieldValue('frameIndex') === 2")


def test_a_script_that_comes_after_the_page_has_loaded_works_too(show, page):
    show(MOTION, "")
    page.add_script_tag(url="hanim-live.js")
    page.wait_for_function("place('root')[1] === 3")


SKINNED = """<HAnimHumanoid name="limb" {binding}>
<HAnimJoint DEF="root" name="humanoid_root" containerField="skeleton" skinCoordIndex="0 1" skinCoordWeight="1 0.5">
  <HAnimJoint DEF="elbow" id="elbow" name="l_elbow" {place} skinCoordIndex="1 2" skinCoordWeight="0.5 1">
    <HAnimDisplacer id="bulge" containerField="displacers" coordIndex="2" displacements="1 0 0"></HAnimDisplacer>
  </HAnimJoint>
  <HAnimSegment name="sacrum">
    <Coordinate DEF="plate_points" point="0 0 0 1 0 0 0 1 0"></Coordinate>
    <Shape id="plate">
      <IndexedFaceSet coordIndex="0 1 2"><Coordinate USE="plate_points"></Coordinate></IndexedFaceSet>
    </Shape>
    <HAnimDisplacer id="dent" coordIndex="1" displacements="0 0 2"></HAnimDisplacer>
  </HAnimSegment>
</HAnimJoint>
<Coordinate DEF="points" containerField="skinCoord" point="0 0 0 1 1 0 2 0 0"></Coordinate>
<Shape id="skin" containerField="skin">
  <IndexedFaceSet coordIndex="0 1 2" solid="false"><Coordinate USE="points"></Coordinate></IndexedFaceSet>
</Shape>
<HAnimJoint USE="root" containerField="joints"></HAnimJoint>
<HAnimJoint USE="elbow" containerField="joints"></HAnimJoint>
</HAnimHumanoid>"""


@pytest.mark.parametrize(
    ("place", "binding"),
    [('center="1 0 0"', ""), ('translation="1 0 0"', 'jointBindingPositions="0 0 0, -1 0 0"')],
    ids=["centres", "bindings"],
)
def test_skin_and_displacers_show_in_the_very_next_frame(show, page, place, binding):
    show(SKINNED.format(place=place, binding=binding), SAVED_SCRIPT)
    change = """elbow.setFieldValue("rotation", new x3dom.fields.Quaternion(0, 0, Math.SQRT1_2, Math.SQRT1_2));
      bulge.setFieldValue("weight", 0.5), dent.setFieldValue("weight", 0.25);"""
    skin = page.evaluate(f"() => {{ {change} return ({DRAWN})('skin'); }}")
    assert skin == pytest.approx([0, 0, 0, 0.5, 0.5, 0, 1, 1.5, 0], abs=1e-5)
    assert page.evaluate(DRAWN, "plate") == pytest.approx([0, 0, 0, 1, 0, 0.5, 0, 1, 0])
