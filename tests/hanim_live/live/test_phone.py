"""A browser as the camera, from the QR code to the take."""

import os
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

import hanim_live
from capture.calibration.files import read_cameras
from capture.calibration.writing import cameras_toml
from capture.network.phones import Parcel, PhoneClock
from hanim_live.live.phones import Phones
from tests.commands import refusal, run
from tests.hanim_live.live.conftest import PATIENCE_MS
from tests.networks import Relay
from tests.phones import camera_file, phone_with
from tests.sensor_files import empty_room
from tests.webcams import jpegs_in, streaming

cv2 = pytest.importorskip("cv2")

BODY_ONLY = "--no-hands", "--no-face"
# Chromium's made-up camera does not say which way it faces.
BACK_CAMERA = """const { getSettings } = MediaStreamTrack.prototype;
MediaStreamTrack.prototype.getSettings = function () {
  return { ...getSettings.call(this), facingMode: "environment" };
};"""
BEHIND_ANOTHER_TAB = """Object.defineProperty(document, "hidden", { value: true });
HTMLVideoElement.prototype.requestVideoFrameCallback = () => {};"""


def opened(phone, link):
    page = phone.new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.goto(link)
    return page


def scanned(picture):
    return cv2.QRCodeDetector().detectAndDecode(cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR))[0]


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("room")
    return camera_file(empty_room(folder / "room.mp4"), folder / "room.y4m", "fps=5")


@pytest.mark.slow
def test_a_phone_scans_the_code_and_records_a_take_with_its_gravity(start, page, playwright, shared, tmp_path):
    dance = camera_file(shared / "video/demo/demo_dance.mp4", tmp_path / "a.y4m", "scale=640:360,fps=10", "-t", 3)
    server = start("live", "phone", "--host", "127.0.0.1", *BODY_ONLY)
    page.set_viewport_size({"width": 1000, "height": 640})
    page.goto(server.url)
    link = scanned(page.locator("#waiting img").screenshot())
    with phone_with(playwright, dance) as phone:
        phone.add_init_script(BACK_CAMERA)
        camera = opened(phone, link)
        expect(page.locator("#state")).to_have_text("Tracking")
        expect(page.locator("#waiting")).to_be_hidden()
        page.close()
        camera.evaluate("dispatchEvent(new DeviceOrientationEvent('deviceorientation', { beta: 60, gamma: 0 }))")
        expect(camera.locator("#level")).to_have_text("Tilted 30°")
        camera.tap("#record")
        expect(camera.locator("#record")).to_have_text("Cancel")
        expect(camera.locator("#sign")).to_contain_text("REC0:02")
        camera.tap("#record")
        expect(camera.locator("#record")).to_have_text("Record")
    (take,) = tmp_path.glob("recordings/*.take")
    seen = list(hanim_live.observe(take))
    assert np.mean([one.has_person for one in seen]) > 0.8
    assert seen[0].up == pytest.approx((0, 0.866, 0.5), abs=0.001)  # It looks down, so up leans back towards it.
    steps = np.diff([one.time_s for one in seen]) * 10
    assert np.median(np.abs(steps - steps.round())) < 0.1
    server.terminate()
    kept = take.read_bytes() + server.stderr.read().encode()
    assert not any(path.read_bytes()[-32:] in kept for path in Path(os.environ["HANIM_LIVE_KEYS"]).glob("*.token"))


@pytest.mark.slow
def test_a_phone_comes_back_after_losing_its_network_or_its_camera_until_it_is_replaced_or_revoked(
    start, playwright, room
):
    server = start("live", "phone", "--host", "127.0.0.1", *BODY_ONLY)
    token = Path(os.environ["HANIM_LIVE_KEYS"], "camera.token").read_text()
    with closing(Relay(urlsplit(server.url).port)) as wifi, phone_with(playwright, room) as phone:
        link = f"https://127.0.0.1:{wifi.port}/{token}/"
        camera = opened(phone, link)
        expect(camera.locator("#state")).to_have_text("No person")
        wifi.is_down = True
        expect(camera.locator("#state")).to_have_text("Disconnected")
        wifi.is_down = False
        expect(camera.locator("#state")).to_have_text("No person")

        camera.evaluate("picture.srcObject.getTracks()[0].stop()")  # As a phone does when it sleeps.
        expect(camera.locator("#rate")).to_contain_text("Sending 0 ")
        camera.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect(camera.locator("#rate")).not_to_contain_text("Sending 0 ")

        second = opened(phone, link)
        expect(camera.locator("#state")).to_have_text("Replaced")
        run("revoke", "camera")
        expect(second.locator("#state")).to_have_text("Revoked")


@pytest.mark.slow
def test_without_host_this_computers_browser_can_be_the_camera_even_from_a_hidden_tab(start, playwright, room):
    server = start("live", "phone", *BODY_ONLY)
    with phone_with(playwright, room) as laptop:
        laptop.add_init_script(BEHIND_ANOTHER_TAB)
        camera = opened(laptop, f"{server.url}camera.html")
        expect(camera.locator("#state")).to_have_text("No person")
        expect(opened(laptop, f"{server.url}camera.html?number=2").locator("#state")).to_have_text("Not in use")


@pytest.mark.slow
def test_two_calibrated_phones_give_one_body(start, playwright, shared, tmp_path):
    folder = shared / "video/multiview/balance_4cam"
    (tmp_path / "two.toml").write_text(cameras_toml(read_cameras(folder / "Calib_qualisys.toml")[:2], [0.3] * 2))
    server = start("live", "phone:1", "phone:2", "--cameras", "two.toml")
    with ExitStack() as stack:
        for number in 1, 2:
            still = camera_file(
                folder / f"cam0{number}.mp4", tmp_path / f"{number}.y4m", "scale=540:960,fps=8", "-frames", 1
            )
            camera = opened(
                stack.enter_context(phone_with(playwright, still)), f"{server.url}camera.html?number={number}"
            )
            expect(camera.locator("#state")).to_have_text("Tracking")
        camera.tap("#record")
        expect(camera.locator("#sign")).to_contain_text("REC0:03")
        camera.tap("#record")
        expect(camera.locator("#record")).to_have_text("Record")
    seen = max(hanim_live.observe(next(tmp_path.glob("recordings/*.take"))), key=lambda one: one.confidence.sum())
    at = dict(zip(seen.layout.points, seen.positions_m, strict=True))
    assert seen.layout.is_surveyed and 0.3 < np.linalg.norm(at["l_hip"] - at["l_knee"]) < 0.5


@pytest.mark.slow
def test_a_phone_takes_over_from_a_stream(start, page, playwright, room, tmp_path):
    with streaming(jpegs_in(empty_room(tmp_path / "room.mp4"), 1), 5) as stream, phone_with(playwright, room) as phone:
        page.goto(start("live", stream.url, "--host", "127.0.0.1", *BODY_ONLY).url)
        page.click("#share-camera")
        opened(phone, page.locator("#link-dialog input").input_value())
        expect(page.locator("#camera option:checked")).to_have_text("Phone")


def test_a_phones_damaged_or_huge_picture_is_passed_over_with_a_word():
    from capture.video.phone_feed import PhoneFeed

    good = cv2.imencode(".jpg", np.zeros((48, 64, 3), np.uint8))[1].tobytes()
    huge = good.replace(bytes([0, 48, 0, 64]), bytes([32, 0, 32, 0]), 1)
    with Phones([1]):
        feed = PhoneFeed(1)
        for jpeg in good[:20], huge:
            feed.phone.put(Parcel(jpeg, 0.0, None))
            assert feed.take(0) is None and "damaged" in feed.phone.problem
        for time_s in 1.0, 2.0:
            feed.phone.put(Parcel(good, time_s, None))
        assert feed.take(0).captured_at_s == 2.0 and feed.take(0) is feed.phone.problem is None


def test_capture_times_keep_their_spacing_whenever_the_pictures_arrive():
    clock, late_s = PhoneClock(), [0.02, 0.09, 0.05, 0.3, 0.03]
    ours_s = [clock.ours_s(500 + frame / 30, 7 + frame / 30 + late) for frame, late in enumerate(late_s)]
    assert ours_s == pytest.approx(7.02 + np.arange(5) / 30, abs=0.001)
    assert clock.ours_s(500.2, 60) == 60  # Its clock stood still while it slept.


def test_a_phone_cannot_be_converted_or_observed(tmp_path):
    assert "no end to convert" in refusal("convert", "phone", "-o", "a.bvh", folder=tmp_path)
    with pytest.raises(hanim_live.HanimLiveError, match="live phone --host"):
        next(hanim_live.observe("phone"))
