"""The face and the broadcast controls in real Chromium, against a server that the test speaks for."""

import io
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from hanim_live.figures import built_in_figure, uploaded_figure
from humanoid import rotations
from humanoid.contacts import CONTACTS
from humanoid.face import EXPRESSIONS
from humanoid.layouts import MEDIAPIPE_POSE
from humanoid.observation import Camera, Observation
from humanoid.pose import Pose
from retarget.live import Retargeter
from retarget.transfer import Transfer
from stream.access import AccessPolicy
from stream.figures import Figures
from stream.protocol import ListCameras, PoseMessage, SetCamera, SetMirror, Topic, sensor_message, text_message
from stream.routes import Routes
from stream.server import Server
from tests.retarget.performances import stairs
from tests.retarget.sensors import kinect

STATUS = {"state": "tracking", "source": "Camera 0", "mirror": False, "camera": 0, "notes": ["<b>No face</b>"]}
CAMERAS = {"available": [{"number": 0, "name": "Lid"}, {"number": 2, "name": "Desk"}], "is_default": True}
WEIGHT = "document.querySelector('HAnimDisplacer[name={}]')?._x3domNode?._vf.weight"
SHOWN = """async (frame) => {
  const { state } = await import("/page/state.js");
  while (state.pose.frame !== frame) await new Promise(requestAnimationFrame);
}"""
HEIGHTS = """[["#floor", "translation"], ["#viewpoint", "position"]]
  .map(([id, field]) => document.querySelector(id).getFieldValue(field).y)"""
THEIR_PAGE = """<script src="vendor/x3dom.js"></script><script src="hanim-live.js"></script><x3d><scene>
<HAnimHumanoid><HAnimJoint name="skullbase"><HAnimJoint name="l_eyelid_joint"></HAnimJoint>
<HAnimJoint name="temporomandibular"><Shape><Box></Box></Shape></HAnimJoint>
<HAnimSegment name="skull"><Coordinate containerField="coord" point="0 0 0"></Coordinate>
<HAnimDisplacer name="AU45_L"></HAnimDisplacer><HAnimDisplacer name="JawOpen" weight="0.25"></HAnimDisplacer>
<HAnimDisplacer name="ears" weight="0.5"></HAnimDisplacer><HAnimDisplacer name="wink">
<MetadataString containerField="metadata" name="expressions" value='"eyeBlinkLeft=0.5"'></MetadataString>
</HAnimDisplacer></HAnimSegment></HAnimJoint></HAnimHumanoid></scene></x3d>"""


@pytest.fixture
def server():
    figures = Figures(figure := built_in_figure(), lambda skeleton: Transfer(skeleton).step)
    face = np.array([float(name in ("jawOpen", "eyeBlinkLeft")) for name in EXPRESSIONS])
    pose = Pose(0.0, figure.skeleton, np.zeros(3), rotations.identity(len(figure.skeleton.names)), expressions=face)
    with Server(figures, uploaded_figure, Routes(figures, None), AccessPolicy(), port=0) as running:
        running.publish(Topic.POSE, PoseMessage(0, pose, False))
        running.publish(
            Topic.STATUS, text_message("status", STATUS | {"people": [1], "running": {"body": 30, "hands": 15}})
        )
        running.publish(Topic.CAMERAS, text_message("cameras", CAMERAS))
        yield running


def orders(server, count):
    heard = set()
    while len(heard) < count:
        heard |= {server.commands.get(timeout=60)} - {ListCameras()}
    return heard


def picture(page):
    page.wait_for_function(f"() => {WEIGHT.format('jawOpen')} === 1")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return np.array(Image.open(io.BytesIO(page.screenshot(omit_background=True))).convert("RGBA"))


def settled_picture(page):
    """The first pictures can differ from the final view, so wait until two pictures in a row agree."""
    before = picture(page)
    for _ in range(60):
        page.wait_for_timeout(300)
        if np.array_equal(before, now := picture(page)):
            break
        before = now
    return now


def test_a_broadcast_address_shows_the_figure_alone_and_asks_for_no_picture(server, page):
    page.goto(f"{server.url}?clean&framing=face")
    alpha = settled_picture(page)[..., 3]
    assert not alpha[:, :100].any() and not alpha[:, -100:].any() and not alpha[:20].any()
    assert alpha[150:300, 350:450].all()
    assert not server.has_audience(Topic.SENSOR)
    page.goto(f"{server.url}?clean&background=GREEN")
    is_green = (settled_picture(page) == (0, 255, 0, 255)).all(axis=-1)
    assert is_green[:, :300].all() and is_green[-15:].all() and not is_green[200, 400]


def test_the_page_tells_what_runs_and_remembers_choices(server, page):
    page.goto(server.url)
    expect(page.locator("#hands-rate")).to_have_text("15 fps")
    expect(page.locator("#notes")).to_have_text("<b>No face</b>")
    page.select_option("#camera", label="Desk")
    page.select_option("#background", "blue")
    for key in "m", "c", "2":
        page.keyboard.press(key)
        page.locator("#stage").focus()
    expect(page.locator("aside")).to_be_hidden()
    page.keyboard.press("Escape")
    expect(page.locator("#clean")).to_be_focused()
    assert orders(server, 2) == {SetCamera(2), SetMirror(True)}
    page.reload()
    expect(page.locator("#address")).to_have_value(f"{server.url}?clean&framing=upper&background=blue")
    assert orders(server, 2) == {SetCamera(2), SetMirror(True)}


def test_an_embedded_face_is_driven_by_joint_or_displacer_and_handed_back(server, page):
    def weights():
        return [page.evaluate(WEIGHT.format(name)) for name in ("AU45_L", "wink", "JawOpen", "ears")]

    page.goto(f"{server.url}missing")  # An empty page of the server's origin.
    page.set_content(THEIR_PAGE)
    page.wait_for_function(f"() => {WEIGHT.format('AU45_L')} === 1", timeout=30_000)
    assert weights() == [1, 0.5, 0, 0.5]
    jaw = page.evaluate("document.querySelector('[name=temporomandibular]')._x3domNode._vf.rotation.x")
    assert jaw == pytest.approx(np.sin(0.15), abs=1e-4)
    page.evaluate("hanimLive.disconnect()")
    assert weights() == [0, 0, 0.25, 0.5]


def test_a_click_on_a_mirrored_picture_names_its_spot_and_resting_parts_are_named(server, page):
    page.goto(server.url)
    status = STATUS | {"people": [1], "running": {}, "mirror": True, "can_follow": True}
    server.publish(Topic.STATUS, text_message("status", status))
    expect(page.locator("#follow-help")).to_be_visible()
    server.publish(
        Topic.SENSOR, sensor_message(0, [Observation.of(0, MEDIAPIPE_POSE, camera=Camera(1280, 720, 900))], 0)
    )
    expect(page.locator("#sensor")).to_have_class(re.compile("mirrored"))
    skeleton, held = built_in_figure().skeleton, tuple(name in ("l_sole", "r_knee", "head") for name in CONTACTS)
    server.publish(
        Topic.POSE,
        PoseMessage(1, Pose(1.0, skeleton, np.zeros(3), rotations.identity(len(skeleton.names)), held), False),
    )
    expect(page.locator("#resting")).to_have_text("Resting: right knee, head")
    box = page.locator("#sensor").bounding_box()
    page.click("#sensor", position={"x": box["width"] / 4, "y": box["height"] / 2 + box["width"] * 9 / 16 / 4})
    (order,) = orders(server, 1)
    assert (order.across, order.down) == pytest.approx((0.75, 0.75), abs=0.02)


def test_the_floor_and_the_view_follow_a_performer_down_the_stairs_and_the_view_up_to_a_roof(server, page):
    poses = list(map(Retargeter().step, kinect(stairs(-0.17))))
    page.goto(server.url)
    picture(page)

    def heights_m(frame, pose):
        """Of the floor and the eye, once the pose has been shown often enough for the view to go most of the way."""
        for repeat in range(frame, frame + 10):
            server.publish(Topic.POSE, PoseMessage(repeat, replace(pose, time_s=repeat / 60), False))
            page.evaluate(SHOWN, repeat)
        return page.evaluate(HEIGHTS)

    (top_m, eye_m), (bottom_m, lower_eye_m) = heights_m(100, poses[30]), heights_m(200, poses[-1])
    assert top_m == 0 and bottom_m == pytest.approx(-3 * 0.17, abs=0.06)
    assert bottom_m < lower_eye_m - eye_m < bottom_m / 2
    assert heights_m(300, poses[30])[0] == 0
    floor_m, roof_eye_m = heights_m(
        400, replace(poses[30], translation_m=poses[30].translation_m + np.array([0, 3, 0]))
    )
    assert floor_m == 0 and 2 < roof_eye_m - eye_m < 3
