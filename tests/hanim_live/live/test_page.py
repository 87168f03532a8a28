"""The page in real Chromium, fed by the real command."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from urllib.parse import urlsplit

import numpy as np
import pytest
from lxml import etree
from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.webcams import jpeg_of, jpegs_in, streaming

# Where X3DOM itself puts a joint's centre.
JOINT_IN_SCENE = """(name) => {
  const joint = document.querySelector(`x3d HAnimHumanoid HAnimJoint[name=${name}]`);
  if (!joint?._x3domNode) return null;
  const matrix = document.querySelector("x3d").runtime.getCurrentTransform(joint);
  return matrix.multMatrixPnt(joint.getFieldValue("center")).toGL();
}"""

# Notes where the arms are in the scene each time that the page has shown a pose.
SAMPLE_ARMS = f"""async () => {{
  const {{ state, watch }} = await import("/page/state.js");
  const names = ["l_shoulder", "l_radiocarpal", "r_shoulder", "r_radiocarpal"];
  window.samples = [];
  watch(["pose"], () => samples.push({{ ...state.pose, scene_m: names.map({JOINT_IN_SCENE}) }}));
}}"""


def wait_for_raised_arm(page, raised, hanging):
    """The left wrist is always at +X. Only which one is overhead changes."""
    page.wait_for_function(
        f"""([raised, hanging]) => {{
          const wrist = (side) => ({JOINT_IN_SCENE})(side + "_radiocarpal");
          const [left, right, up, down] = ["l", "r", raised, hanging].map(wrist);
          return up && up[1] > 1.65 && down[1] < 1 && left[0] > right[0] + 0.4;
        }}""",
        arg=[raised, hanging],
    )


@contextmanager
def sensor_log(process):
    """The shoulders and wrists that the sensor saw, by frame number, heard on a connection of our own."""
    seen, url = {}, f"{process.socket_url}?topics=sensor"
    with connect(url, origin=process.url.rstrip("/"), proxy=None) as client:

        def listen():
            for data in islice(client, 1, None):
                sensor = json.loads(data[8 : 8 + int.from_bytes(data[4:8], "little")])
                points = dict(zip(sensor["names"], sensor["people"][0]["points"], strict=True))
                seen[sensor["frame"]] = [points[name] for name in ("l_shoulder", "l_wrist", "r_shoulder", "r_wrist")]

        threading.Thread(target=listen, daemon=True).start()
        yield seen


def sample_arms(page, process):
    """For at least six seconds of poses: their times, the arms' ends in the scene, and those that the sensor saw."""
    with sensor_log(process) as seen:
        page.goto(process.url)
        page.wait_for_function(f"({JOINT_IN_SCENE})('humanoid_root')")
        expect(page.locator("#state")).to_have_text("Tracking")
        page.evaluate(SAMPLE_ARMS)
        page.wait_for_function("samples.length >= 40 && samples.at(-1).time_s - samples[0].time_s > 6")
        samples = page.evaluate("samples.map(({ frame, time_s, scene_m }) => [frame, time_s, scene_m])")
    rows = [(time_s, scene_m, seen[frame]) for frame, time_s, scene_m in samples if frame in seen]
    return (np.array(column, dtype=float) for column in zip(*rows, strict=True))


def arms(shoulders_and_wrists):
    """From each shoulder to its wrist: (samples, sides, coordinates)."""
    return shoulders_and_wrists[:, 1::2] - shoulders_and_wrists[:, ::2]


def arms_in_picture(seen):
    """With Y up. An arm that looks short points at the camera and has no clear direction, so it is left out."""
    arms_px = arms(seen[..., 4:6]) * (1, -1)
    lengths_px = np.linalg.norm(arms_px, axis=-1, keepdims=True)
    return np.where(lengths_px >= np.nanmedian(lengths_px), arms_px, np.nan)


def mean_angle_deg(one, other):
    cosine = (one * other).sum(axis=-1) / np.linalg.norm(one, axis=-1) / np.linalg.norm(other, axis=-1)
    return np.nanmean(np.degrees(np.arccos(cosine.clip(-1, 1))))


def assert_arms_follow(shown, true):
    error_deg = mean_angle_deg(shown, true)
    assert error_deg < 30
    assert mean_angle_deg(shown[:, ::-1], true) > 1.3 * error_deg, "the sides could be swapped"
    assert mean_angle_deg(shown * np.r_[-1, np.ones(shown.shape[-1] - 1)], true) > 1.3 * error_deg, (
        "it could be flipped"
    )
    assert mean_angle_deg(np.random.default_rng(0).permutation(shown), true) > 1.3 * error_deg, (
        "it could be out of step"
    )


def assert_figure_follows_the_picture(page, process):
    _, scene_m, seen = sample_arms(page, process)
    assert_arms_follow(arms(scene_m)[..., :2], arms_in_picture(seen))
    covered = """() => {
      const { data } = sensor.getContext("2d").getImageData(0, 0, sensor.width, sensor.height);
      const alphas = data.filter((_, i) => i % 4 == 3);
      return alphas.filter(Boolean).length / alphas.length;
    }"""
    assert page.evaluate(covered) > 0.3, "the picture is missing"


@contextmanager
def http_server(answer):
    handler = type("Handler", (BaseHTTPRequestHandler,), {"do_GET": answer, "log_message": lambda *_: None})
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def webcam(shared):
    pytest.importorskip("mediapipe")
    with streaming(jpegs_in(shared / "video/demo/demo_dance.mp4")) as camera:
        yield camera


@pytest.mark.slow
def test_the_figure_dances_with_a_video(start, page, shared):
    pytest.importorskip("mediapipe")
    assert_figure_follows_the_picture(page, start("live", shared / "video/demo/demo_dance.mp4", "--loop"))


@pytest.mark.slow
def test_the_figure_dances_with_a_stream_and_the_page_tells_its_state(start, page, webcam):
    assert_figure_follows_the_picture(page, start("live", webcam.url))
    expect(page.locator("#source")).to_have_text("Stream from 127.0.0.1")
    dance, empty = webcam.jpegs, [jpeg_of(np.full((720, 1280, 3), 128, np.uint8))]
    steps = (empty, "on", "No person"), (empty, "unplugged", "Source lost"), (dance, "on", "Tracking")
    for webcam.jpegs, webcam.state, shown in steps:
        expect(page.locator("#state")).to_have_text(shown)


@pytest.mark.slow
def test_the_figure_waves_with_a_real_kinect_file(start, page, shared):
    path = shared / "mocap/kinect/v2_wave.csv"
    table = np.loadtxt(path, delimiter=",", usecols=range(101))
    file_times_s = (table[:, 0] - table[0, 0]) / 1e7
    file_m = table[:, 1:].reshape(-1, 25, 4)[:, [4, 6, 8, 10], :3] * (-1, 1, -1)  # The SDK's shoulders and wrists.
    lap_s = file_times_s[-1] + 1 / 30
    times_s, scene_m, _ = sample_arms(page, start("live", path, "--loop"))
    rows = np.abs(file_times_s - times_s[:, None] % lap_s).argmin(axis=1)
    assert_arms_follow(arms(scene_m), arms(file_m[rows]))


def test_the_demo_moves_and_loads_nothing_from_elsewhere(start, page):
    hosts = set()
    page.on("request", lambda request: hosts.add(urlsplit(request.url.removeprefix("blob:")).netloc))
    process = start("demo")
    _, scene_m, seen = sample_arms(page, process)
    assert_arms_follow(arms(scene_m)[..., :2], arms_in_picture(seen))
    expect(page.locator("#rate")).to_contain_text("fps")
    expect(page.locator("#delay")).to_contain_text("ms")
    assert hosts == {urlsplit(process.url).netloc}


@pytest.mark.slow
def test_left_is_left_until_mirrored_and_the_page_outlives_a_restart(start, page, waving):
    first = start("live", waving, "--loop")
    page.goto(first.url)
    wait_for_raised_arm(page, "l", "r")
    page.keyboard.press("m")
    wait_for_raised_arm(page, "r", "l")

    first.kill()
    expect(page.locator("#state")).to_have_text("Disconnected")
    start("live", waving, "--loop", port=urlsplit(first.url).port)
    expect(page.locator("#state")).to_have_text("Tracking")
    expect(page.get_by_role("switch", name="Mirror")).to_be_checked()  # The page remembers it.
    page.keyboard.press("m")
    wait_for_raised_arm(page, "l", "r")
    assert page.locator("HAnimHumanoid").count() == 1


@pytest.mark.slow
def test_a_page_that_was_busy_skips_the_poses_that_it_missed(start, page, waving):
    page.add_init_script("""
      window.frameNumbers = [];
      window.WebSocket = class extends WebSocket {
        constructor(url) {
          super(url);
          this.addEventListener("message", ({ data }) => {
            if (new Uint8Array(data)[0] === 1) frameNumbers.push(new DataView(data).getUint32(4, true));
          });
        }
      };""")
    process = start("live", waving, "--loop")
    page.goto(process.url)
    page.wait_for_function("frameNumbers.length")
    page.evaluate("() => { frameNumbers.length = 0; for (const end = Date.now() + 3000; Date.now() < end; ); }")
    page.wait_for_function("frameNumbers.length > 2")
    first, _, third = page.evaluate("frameNumbers.slice(0, 3)")
    assert third - first > 10


def test_keys_and_dragging_orbit_the_view(start, page, waving):
    page.goto(start("live", waving).url)
    wait_for_raised_arm(page, "l", "r")
    eye_x = "document.querySelector('x3d').runtime.viewMatrix().inverse().e3().x"
    for _ in range(5):
        page.keyboard.press("ArrowRight")
    page.wait_for_function(f"{eye_x} > 1.5")
    page.keyboard.press("0")
    page.wait_for_function(f"Math.abs({eye_x}) < 0.5")
    page.drag_and_drop("#stage", "#stage", source_position={"x": 100, "y": 99}, target_position={"x": 250, "y": 99})
    page.wait_for_function(f"{eye_x} < -1.5")
    expect(page.locator("#state")).to_have_text("Ended")
    expect(page.locator("#record")).to_be_disabled()


@pytest.mark.slow
def test_a_take_is_counted_down_recorded_and_downloaded_by_keyboard(start, page, waving, tmp_path):
    page.goto(start("live", waving, "--loop").url)
    expect(page.locator("#record")).to_be_enabled()
    page.keyboard.press("r")
    expect(page.locator("#record-label")).to_have_text("Cancel")
    expect(page.locator("#sign")).to_be_visible()
    page.wait_for_function("/^0:(0[1-9]|[1-5])/.test(document.querySelector('#sign-number').textContent)")
    page.keyboard.press("r")
    expect(page.locator("#takes li")).to_have_count(1)
    expect(page.locator("#sign")).to_be_hidden()

    (take,) = (tmp_path / "recordings").iterdir()
    downloads = {}
    for suffix in "bvh", "x3d":
        with page.expect_download() as download:
            page.get_by_role("button", name=f"as {suffix}").press("Enter")
        assert download.value.suggested_filename == f"{take.stem}.{suffix}"
        downloads[suffix] = download.value.path()
    frames = int(downloads["bvh"].read_text().partition("Frames:")[2].split()[0])
    assert frames / 30 == pytest.approx(float(page.locator("#takes .duration").inner_text().split()[0]), abs=0.15)
    assert etree.parse(downloads["x3d"]).find(".//HAnimMotion").get("values").count(",") == frames - 1


def test_a_page_from_another_origin_connects_only_if_allowed(start, page, waving):
    def answer(request):
        request.send_response(200)
        request.send_header("Content-Type", "text/html")
        request.end_headers()

    connects = """(url) => new Promise((resolve) => Object.assign(new WebSocket(url), {
      onmessage: () => resolve(true), onclose: () => resolve(false) }))"""
    with http_server(answer) as friend, http_server(answer) as stranger:
        socket_url = start("live", waving, "--loop", "--allow-origin", friend).socket_url
        page.goto(stranger)
        assert not page.evaluate(connects, socket_url)
        page.goto(friend)
        assert page.evaluate(connects, socket_url)
        assert not page.evaluate(connects, f"{socket_url}?topics=sensor")
