"""Exported figures in two players, X3DOM with our script and X_ITE, in real Chromium."""

import io
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image

from formats.x3d.mannequin import mannequin_node
from formats.x3d.scene.node import Node
from formats.x3d.scene.writer import document
from formats.x3d.skeleton_view import show_skeleton
from formats.x3d.writing import write_x3d
from humanoid import rotations
from humanoid.face import EXPRESSIONS
from humanoid.motion import Motion
from humanoid.skeleton import standard_skeleton
from tests.commands import finished
from tests.formats.test_x3d import tumbling

ROOT = Path(__file__).parents[3]
X_ITE = ROOT / "node_modules/x_ite/dist"
SIZE = 240
STYLE = f'style="width:{SIZE}px;height:{SIZE}px;border:0;display:block;background:#000"'
X_ITE_PAGE = f"""<script src="x_ite/x_ite.min.js"></script>
  <x3d-canvas splashScreen="false" notifications="false" {STYLE}></x3d-canvas>"""
X3DOM_PAGE = f"""<script src="x3dom.js"></script><script src="hanim-live.js"></script>
  <x3d width="{SIZE}px" height="{SIZE}px" {STYLE}><scene>
  <viewpoint position="0 1 3.2"></viewpoint>
  <inline url="figure.x3d" onload="window.isLoaded = true"></inline></scene></x3d>"""
LOAD = """async () => {
  window.player = document.querySelector("x3d-canvas").browser;
  await player.loadURL(new X3D.MFString("figure.x3d"));
  for (let frame = 0; frame < 3; frame++) await player.nextFrame();
}"""

pytestmark = pytest.mark.skipif(not X_ITE.is_dir(), reason="needs `npm install --no-package-lock`")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("players")
    assert finished("script", folder=made).returncode == 0
    (made / "x3dom.js").write_bytes((ROOT / "stream/web/vendor/x3dom.js").read_bytes())
    for name, markup in ("x_ite.html", X_ITE_PAGE), ("x3dom.html", X3DOM_PAGE):
        (made / name).write_text(f'<!doctype html><body style="margin:0;background:#000">{markup}')
    return made


@pytest.fixture
def player(page, folder):
    """Every request is answered from the disk."""

    def answer(route):
        path = urlsplit(route.request.url).path[1:]
        file = X_ITE / path.removeprefix("x_ite/") if path.startswith("x_ite/") else folder / path
        return route.fulfill(path=file) if file.is_file() else route.abort()

    page.route("**/*", answer)
    return page


def silhouette(page):
    picture = page.screenshot(clip={"x": 0, "y": 0, "width": SIZE, "height": SIZE})
    return np.array(Image.open(io.BytesIO(picture)).convert("RGB")).max(axis=-1) > 12


@pytest.mark.parametrize("loa", [1, 4])
@pytest.mark.slow
def test_our_figure_takes_the_same_pose_in_both_players(player, folder, loa):
    skeleton, random = standard_skeleton(loa), np.random.default_rng(loa)
    axes = random.normal(size=(len(skeleton.names), 3))
    angles_rad = [
        0.8 if name.endswith(("root", "hip", "knee", "shoulder", "elbow")) else 0.1 for name in skeleton.names
    ]
    turns = np.stack([rotations.about(axes / np.linalg.norm(axes, axis=1, keepdims=True), np.array(angles_rad))] * 2)
    held = Motion(skeleton, np.arange(2.0), np.full((2, 3), 0.15), turns, np.zeros((2, 2), bool), np.ones(2, bool))
    write_x3d(held, folder / "figure.x3d")
    text = (folder / "figure.x3d").read_text()
    humanoid = text[text.index("<HAnimHumanoid") :]
    (folder / "figure.x3d").write_text(text[: text.index("<Viewpoint")] + '<Viewpoint position="0 1 3.2"/>' + humanoid)

    player.goto("http://localhost/x_ite.html")
    player.evaluate(LOAD)
    theirs = silhouette(player)
    player.goto("http://localhost/x3dom.html")
    player.wait_for_function("window.isLoaded")
    for _ in range(20):
        ours = silhouette(player)
        if (overlap := (ours & theirs).sum() / (ours | theirs).sum()) > 0.9:
            break
    assert overlap > 0.9
    x, y, z = (held.joint_positions_m()[0] - (0, 1, 3.2)).T
    rows, columns = (np.rint(SIZE / 2 * (1 + side / -z / np.tan(np.pi / 8))).astype(int) for side in (-y, x))
    assert theirs[rows, columns].mean() > 0.85  # The skin is where the joints are, but for a fingertip's pixel.


# Whether the file plays by itself, and each joint's centre in the world in the frames that are asked for.
X_ITE_JOINTS = """async (frames) => {
  const motions = [], MOVING = ["Transform", "HAnimHumanoid", "HAnimJoint", "HAnimSite"];
  const walk = (nodes, outer, joints) => {
    for (const node of [...nodes].filter(Boolean)) {
      const type = node.getNodeTypeName();
      let world = outer;
      if (MOVING.includes(type)) {
        const local = new X3D.SFMatrix4f();
        local.setTransform(node.translation, node.rotation, node.scale, node.scaleOrientation, node.center);
        world = local.multRight(outer);
      }
      if (type === "HAnimJoint") joints[node.name] ??= [...world.multVecMatrix(node.center)];
      if (type === "HAnimHumanoid") motions.push(...node.motions);
      walk(node.skeleton ?? node.children ?? [], world, joints);
    }
    return joints;
  };
  const pose = () => walk(player.currentScene.rootNodes, new X3D.SFMatrix4f(), {});
  const settle = async () => { for (let count = 0; count < 3; count++) await player.nextFrame(); };
  pose();
  const [motion] = motions, { enabled, loop, frameCount, frameDuration } = motion, poses = [];
  motion.enabled = false; // X_ITE holds a frame only while the clock is stopped.
  await settle();
  for (const frame of frames) {
    motion.frameIndex = frame;
    await settle();
    poses.push(pose());
  }
  return { enabled, loop, frameCount, frameDuration, poses };
}"""


def test_x_ite_plays_a_take_as_opened_with_joints_within_a_millimetre(player, folder):
    motion, frames = tumbling(), [0, 13, 26, 39]
    write_x3d(motion, folder / "figure.x3d")
    player.goto("http://localhost/x_ite.html")
    player.evaluate(LOAD)
    played = player.evaluate(X_ITE_JOINTS, frames)
    assert (played["enabled"], played["loop"], played["frameCount"]) == (True, True, 40)
    assert played["frameDuration"] == pytest.approx(1 / 25)
    theirs_m = [[pose[name] for name in motion.skeleton.names] for pose in played["poses"]]
    assert np.linalg.norm(theirs_m - motion.joint_positions_m()[frames], axis=-1).max() < 0.001


# Each gives the root's X and the jaw's weight, which the take makes equal.
X_ITE_PAIR = """() => {
  const node = (name) => player.currentScene.getNamedNode(name);
  return [node("hanim_humanoid_root").translation.x, node("hanim_jawOpen").weight];
}"""
X3DOM_PAIR = """() => {
  const { defMap } = document.querySelector("inline")._x3domNode._childNodes[0]._nameSpace;
  window.take = defMap.hanim_mannequin._childNodes.find((node) => node._vf.frameDuration)._vf;
  return [defMap.hanim_humanoid_root._vf.translation.x, defMap.hanim_jawOpen._vf.weight];
}"""
SAMPLES = """async (seconds) => {
  const [pairs, end] = [[], performance.now() + 1000 * seconds];
  while (performance.now() < end || pairs.length < 12) {
    await new Promise(requestAnimationFrame);
    pairs.push((%s)());
  }
  return pairs;
}"""


@pytest.mark.slow
def test_the_face_keeps_step_with_the_body_in_both_players_over_several_loops(player, folder):
    skeleton, wave = standard_skeleton(1), 1 - np.abs(np.linspace(-1, 1, 11))
    face, flags = np.outer(wave, [name == "jawOpen" for name in EXPRESSIONS]), np.ones((11, 2), bool)
    turns = rotations.identity(11, len(skeleton.names))
    take = Motion(skeleton, np.arange(11) / 10, np.outer(wave, (1, 0, 0)), turns, flags, flags[:, 0], face)
    write_x3d(take, folder / "figure.x3d")
    player.goto("http://localhost/x_ite.html")
    player.evaluate(LOAD)
    theirs = player.evaluate(SAMPLES % X_ITE_PAIR, 3)
    player.goto("http://localhost/x3dom.html")
    player.wait_for_function("window.isLoaded")
    for pairs in theirs, player.evaluate(SAMPLES % X3DOM_PAIR, 2)[1:]:
        body, jaw = np.array(pairs).T
        assert np.ptp(body) > 0.3
        assert jaw == pytest.approx(body, abs=0.02), np.round(pairs, 2).tolist()
    player.evaluate("Object.assign(take, { enabled: false, frameIndex: take.frameIndex === 4 ? 6 : 4 })")
    player.wait_for_function(f"({X3DOM_PAIR})().every((value) => Math.abs(value - 0.8) < 0.001)", timeout=20_000)


@pytest.mark.slow
def test_the_skeleton_is_named_on_hover_through_the_skin(player, folder):
    humanoid = mannequin_node(standard_skeleton(1))
    show_skeleton(humanoid)
    (folder / "figure.x3d").write_bytes(document(Node("Viewpoint", {"position": "0.09 0.495 0.8"}), humanoid))
    player.goto("http://localhost/x_ite.html")
    player.evaluate(LOAD)
    for above, name in (0, "joint l_knee"), (76, "segment l_thigh"), (15, "site l_suprapatella_pt"):
        player.mouse.move(SIZE / 2, SIZE / 2 - above)
        player.wait_for_function("(name) => player.getDescription() === name", arg=name, timeout=20_000)
