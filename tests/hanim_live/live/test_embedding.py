"""Other people's X3DOM pages, in real Chromium, served from another origin."""

import io
import os
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy.spatial.transform import Rotation

from formats.x3d.mannequin import figure_x3d
from formats.x3d.writing import write_x3d
from humanoid.behaviours import behaviour
from humanoid.skeleton import standard_skeleton
from tests.commands import finished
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
    assert finished("script", folder=folder).returncode == 0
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


@pytest.fixture(scope="module")
def server(start_for_module, site, waving):
    return start_for_module("live", waving, "--loop", "--allow-origin", site.origin)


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


@pytest.mark.slow
def test_the_example_page_is_live(server, site, page):
    example = (ROOT / "examples/scene.html").read_text(encoding="utf-8")
    (site.folder / "example.html").write_text(example.replace(USUAL_SERVER, server.url), encoding="utf-8")
    page.set_viewport_size({"width": 320, "height": 240})
    page.goto(f"{site.origin}/example.html")
    expect(page.locator("#hand")).to_contain_text(re.compile(r"is 1\.[0-3]\d m up"))
    page.get_by_role("button").click()
    expect(page.locator("#state")).to_have_text("disconnected")


def figure(name, root="", lift=0.0, knees=""):
    """In metres, with its arms out, and ankles 0.08 above the floor once its root lifts it by `lift`."""

    def chains(**places):
        return "".join(
            "".join(
                f'<HAnimJoint DEF="{name}_{side}_{joint}" name="{side}_{joint}" center="{sign * x} {y - lift} 0" '
                f"{knees if joint == 'knee' else ''}>"
                for joint, (x, y) in places.items()
            )
            + "</HAnimJoint>" * len(places)
            for side, sign in (("l", 1), ("r", -1))
        )

    legs = chains(hip=(0.1, 0.9), knee=(0.1, 0.5), ankle=(0.1, 0.08))
    arms = chains(shoulder=(0.2, 1.4), elbow=(0.5, 1.4), wrist=(0.75, 1.4))
    return (
        f'<HAnimHumanoid name="{name}"><HAnimJoint DEF="{name}_root" name="HumanoidRoot" center="0 {0.95 - lift} 0" '
        f'containerField="skeleton" {root}>{legs}<HAnimJoint name="vl5" center="0 {1.05 - lift} 0">{arms}'
        "</HAnimJoint></HAnimJoint></HAnimHumanoid>"
    )


def tag(server, attributes=""):
    return f'<script src="{server.url}hanim-live.js" {attributes}></script>'


def wait_until_waving(page, name):
    page.wait_for_function(f"place('{name}_l_wrist')[1] > place('{name}_r_wrist')[1] + 0.6", timeout=SOON_MS)


SOON_MS = 30_000
# A large figure may be ready some frames after the others, so it waits for as many as are expected.
DRIVEN = """([options, count]) => new Promise((resolve) => {
  const driven = {};
  hanimLive.addEventListener("figure", ({ detail }) => (driven[detail.name] = detail.person));
  hanimLive.connect(...options);
  let frames = 0;
  const isDone = () => ++frames >= (Object.keys(driven).length < count ? 600 : 10);
  hanimLive.addEventListener("frame", () => isDone() && resolve(driven));
})"""


@pytest.mark.parametrize(
    ("attributes", "options", "driven"),
    [
        ('data-humanoids="Ann" data-people=", Bob"', [], {"Ann": 1, "Bob": 2}),
        ('data-humanoids="Ann"', [{"faceMap": {}}], {"Ann": 1}),
        ('data-people="Ann, Bob"', [{"humanoids": "Cy"}], {"Cy": 1}),
        ('data-humanoids="Ann"', [{"humanoids": None}], {"Ann": 1, "Bob": 1, "Cy": 1, "mannequin": 1}),
        ("", [{"humanoids": "ann, CY", "people": ", Guest"}], {"Ann": 1, "Cy": 1, "mannequin": 2}),
        ('type="module" data-humanoids="guest"', [], {"mannequin": 1}),
    ],
)
def test_the_tag_and_connect_choose_the_figures(server, show, page, attributes, options, driven):
    scene = "".join(map(figure, ["Ann", "Bob", "Cy"])) + '<Inline id="guest" url="figure.x3d"></Inline>'
    show(scene, tag(server, f'data-connect="false" {attributes}'))
    page.wait_for_function("place('hanim_l_hip')[1] > 0")
    page.evaluate("new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))")
    assert page.evaluate("hanimLive.state") == "disconnected"
    assert page.evaluate(DRIVEN, [options, len(driven)]) == driven


def test_the_script_can_be_imported(server, show, page):
    show(figure("Ann"), f'<script type="module">import "{server.url}hanim-live.js";</script>')
    wait_until_waving(page, "Ann")


@pytest.mark.parametrize(
    ("root", "lift", "knees", "left"),
    [
        ('translation="2 0.95 0"', 0.95, "", (1, 0, 0)),
        ('translation="2 0.95 0"', 0.95, 'rotation="1 0 0 0.5"', (1, 0, 0)),
        ('translation="2 -0.3 0" rotation="1 0 0 0.6"', 0, 'rotation="1 0 0 1.5"', (1, 0, 0)),
        ('translation="2 0.95 0" rotation="0 1 0 2.1"', 0.95, "", (np.cos(2.1), 0, -np.sin(2.1))),
    ],
    ids=["lifted", "lifted and posed", "saved in a crouch", "lifted and turned"],
)
def test_a_figure_stands_where_its_root_puts_it(server, show, page, root, lift, knees, left):
    show(figure("Ann", root, lift, knees), tag(server))
    wait_until_waving(page, "Ann")
    names = ["root", "l_ankle", "l_shoulder", "r_shoulder", "l_elbow"]
    center, ankle, *upper = np.array(page.evaluate("(names) => names.map((name) => place('Ann_' + name))", names))
    assert center == pytest.approx([2, 0.95, 0], abs=0.1)
    assert ankle[1] == pytest.approx(0.08, abs=0.02)
    assert (upper[0] - upper[1]) / 0.4 == pytest.approx(left, abs=0.15)
    assert np.cross(upper[2] - upper[0], left)[1] == pytest.approx(0, abs=0.05)  # The arm is raised to its own side.


@pytest.mark.parametrize(
    ("scene", "attributes", "reason"),
    [
        (figure("Ann"), 'data-humanoids="Anne"', 'No figure is named "Anne". The page has "Ann"'),
        (figure("Ann"), 'data-people="Ann, Bob"', 'No figure is named "Bob"'),
        (figure("Ann"), 'data-people=", Ann"', "--people 2"),
        ('<Inline url="lost.x3d"></Inline>', "", "each Inline's url"),
        ('<HAnimHumanoid name="Ann"></HAnimHumanoid>', "", "no HAnimJoint"),
    ],
    ids=["misspelt", "absent", "no second person", "lost file", "no joints"],
)
def test_the_console_says_why_a_figure_does_not_move(server, show, page, scene, attributes, reason):
    with page.expect_console_message(lambda message: reason in message.text, timeout=SOON_MS):
        show(scene, tag(server, attributes))


@pytest.mark.parametrize("space", ["", 'nameSpaceName="guest" mapDEFToID="true"'])
def test_a_script_added_after_an_inline_has_loaded_drives_it(server, show, page, space):
    show(f'<Inline {space} url="figure.x3d" onload="window.isLoaded = true"></Inline>{figure("Ann")}', "")
    page.wait_for_function("window.isLoaded && (window.before = document.querySelector('[name=Ann]'))")
    page.add_script_tag(url=f"{server.url}hanim-live.js")
    page.wait_for_function("place('hanim_l_radiocarpal')[1] > 1.65", timeout=SOON_MS)
    wait_until_waving(page, "Ann")
    assert page.evaluate("before.isConnected")


@pytest.mark.slow
def test_the_terminal_names_the_cure_for_a_refused_page_once(start, show, site, page, waving):
    refusing, sockets = start("live", waving, "--loop"), []
    page.on("websocket", lambda socket: sockets.append(socket))
    show(figure("Ann"), tag(refusing))
    while len(sockets) < 6:
        page.wait_for_event("websocket")
    refusing.kill()
    assert refusing.stderr.read().count(f"--allow-origin {site.origin}\n") == 1


def snippets(language):
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    return [code for one in pages for code in re.findall(rf"(?s)```{language}\n(.*?)```", one.read_text("utf-8"))]


def snippet_with(text):
    (found,) = (code for code in snippets("html") + snippets("js") if text in code)
    return found


def picture_of(canvas):
    return np.array(Image.open(io.BytesIO(canvas.screenshot())).convert("RGB"), float)


def test_every_snippet_for_a_browser_is_tried_here():
    tried = {snippet_with(text) for text in ("ball", "walk.x3d", "new WebSocket")}
    tried |= {snippet_with(text) for text in ("mocap", "data-nats")}  # By test_elsewhere.py.
    assert set(snippets("html") + snippets("js")) - tried == {f'<script src="{USUAL_SERVER}hanim-live.js"></script>\n'}


def test_the_protocols_snippet_prints_an_elbow(server, site, page):
    code = snippet_with("new WebSocket").replace("ws://127.0.0.1:8765/ws", server.socket_url)
    (site.folder / "socket.html").write_text(f"<script>{code}</script>")
    with page.expect_console_message(lambda message: message.type == "log") as printed:
        page.goto(f"{site.origin}/socket.html")
    assert np.linalg.norm(printed.value.args[0].json_value()) == pytest.approx(1, abs=1e-3)


def test_the_ball_snippet_puts_a_ball_in_the_raised_hand(server, site, page):
    (site.folder / "ball.html").write_text(snippet_with("ball").replace(USUAL_SERVER, server.url))
    page.goto(f"{site.origin}/ball.html")
    page.wait_for_function("document.getElementById('ball').getAttribute('translation')?.split(' ')[1] > 1.6")
    picture = picture_of(page.locator("canvas"))
    rows, columns = np.nonzero((picture[..., 0] > 100) & (picture[..., 1:].max(axis=-1) < 10))
    assert len(rows) > 300
    assert rows.mean() < 160 and columns.mean() > 340


@pytest.mark.slow
def test_the_snippet_that_plays_a_take_looks_as_in_x_ite(site, page):
    if not (x_ite := ROOT / "node_modules/x_ite/dist").is_dir():
        pytest.skip("needs `npm install --no-package-lock`")
    write_x3d(behaviour("stand", 0.1), site.folder / "walk.x3d")
    (site.folder / "take.html").write_text(snippet_with("walk.x3d"))
    page.set_viewport_size({"width": 700, "height": 520})
    page.goto(f"{site.origin}/take.html")
    page.wait_for_function("document.querySelector('inline')._x3domNode?._childNodes.length")
    page.wait_for_function("document.querySelector('x3d').runtime.canvas.doc.downloadCount === 0")
    ours = picture_of(page.locator("canvas"))

    page.route("**/x_ite/**", lambda route: route.fulfill(path=x_ite / route.request.url.partition("/x_ite/")[2]))
    (site.folder / "x_ite.html").write_text(
        '<!doctype html><script src="x_ite/x_ite.min.js"></script><x3d-canvas splashScreen="false" '
        f'notifications="false" style="width:{ours.shape[1]}px;height:{ours.shape[0]}px"></x3d-canvas>'
    )
    page.goto(f"{site.origin}/x_ite.html")
    page.evaluate("""async () => {
      const { browser } = document.querySelector("x3d-canvas");
      await browser.loadURL(new X3D.MFString("walk.x3d"));
      for (let frame = 0; frame < 3; frame++) await browser.nextFrame();
    }""")
    theirs = picture_of(page.locator("x3d-canvas"))
    is_sweater = np.ptp(theirs, axis=-1) > 60
    assert is_sweater.sum() > 1000
    assert np.abs(ours - theirs)[is_sweater].mean() < 10
    assert np.abs(ours - theirs).mean() < 4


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
