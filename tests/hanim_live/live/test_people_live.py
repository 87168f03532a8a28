"""Two people who cross, through the real command: the sockets, the take, its downloads, the page and the studio."""

import json
import threading
import time
from contextlib import ExitStack, contextmanager
from io import BytesIO
from itertools import count
from urllib.request import ProxyHandler, build_opener
from zipfile import ZipFile

import numpy as np
import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from hanim_live import HanimLiveError, Take
from tests.packets import json_frame
from tests.sensor_files import camera_space, facing_pair, ntu_text

HIDDEN = range(40, 52)  # The frames in which the nearer person hides the farther.

WRISTS_IN_SCENE = """(person) => ["l", "r"].map((side) => {
  const joint = document.querySelector(`#person-${person}[render=true] HAnimJoint[name=${side}_radiocarpal]`);
  const matrix = joint?._x3domNode && document.querySelector("x3d").runtime.getCurrentTransform(joint);
  return matrix?.multMatrixPnt(joint.getFieldValue("center"));
})"""


def crossing():
    """Three seconds in which they change sides. The ids follow the detector's order, which is shuffled."""
    random = np.random.default_rng(7)
    for n in range(90):
        bodies = facing_pair(-1.5 + n / 30)[: 1 if n in HIDDEN else 2]
        yield {
            slot: bodies[who] + random.normal(0, 0.01, (25, 3))
            for slot, who in enumerate(random.permutation(len(bodies)))
        }


def arm_held_out(names, rotations):
    """For each frame. The other shoulder is hardly turned."""
    left, right = (np.abs(rotations[:, names.index(f"{side}_shoulder"), 3]) for side in "lr")
    return set(np.where(left < right, "left", "right"))


@pytest.fixture
def crossing_file(tmp_path):
    (tmp_path / "crossing.skeleton").write_text(ntu_text(list(crossing())))
    return tmp_path / "crossing.skeleton"


@pytest.fixture
def two_take(start, crossing_file, tmp_path):
    assert start("live", crossing_file, "--people", 2, "--record", "two").wait(120) == 0
    return Take(tmp_path / "recordings/two.take")


def listening(start, *options):
    process = start("live", "ws://:0", "--people", 2, *options)
    process.input_url = next(line for line in process.stderr if line.startswith("Listening")).split()[2]
    return process


def message_of(client, kind, wanted=lambda _: True):
    messages = (json.loads(client.recv(90)) for _ in count())
    return next(message for message in messages if message["type"] == kind and wanted(message))


@contextmanager
def sending(process, bodies):
    """Whatever the list holds at the time."""
    done = threading.Event()

    def send():
        with connect(process.input_url, proxy=None) as sender:
            while not done.wait(0.1):
                sender.send(json_frame({who: camera_space(body).tolist() for who, body in enumerate(bodies)}))

    (thread := threading.Thread(target=send)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.mark.slow
def test_people_who_cross_in_a_shuffled_order_keep_their_sockets_and_their_files(start, tmp_path):
    process = listening(start, "--record", "two")
    with ExitStack() as stack:
        sender, page, *viewers = (
            stack.enter_context(connect(url, origin=origin, proxy=None))
            for url, origin in [
                (process.input_url, None),
                (f"{process.socket_url}?topics=recorder", process.url.rstrip("/")),
                *((f"{process.socket_url}?format=json&person={number}", None) for number in (1, 2)),
            ]
        )
        names = message_of(viewers[0], "hello")["skeleton"]["names"]
        heard = []
        for n, bodies in enumerate(crossing()):  # Each frame is answered before the next, so that none is skipped.
            sender.send(json_frame({who: camera_space(body).tolist() for who, body in bodies.items()}, time_s=n / 30))
            heard.append([message_of(viewer, "pose") for viewer in viewers])
            time.sleep(0.025)
        page.send(json.dumps({"type": "stop_recording"}))
        message_of(page, "recorder", lambda recorder: recorder["takes"])

    first, second = ({key: np.array([pose[key] for pose in own]) for key in own[0]} for own in zip(*heard, strict=True))
    assert list(first["frame"]) == list(second["frame"]) == list(range(90))
    assert arm_held_out(names, first["rotations"][10:]) == {"left"}
    assert arm_held_out(names, second["rotations"][10:][second["measured"][10:]]) == {"right"}
    assert first["measured"].all()
    assert set(HIDDEN) <= set(np.flatnonzero(~second["measured"])) <= {*HIDDEN, HIDDEN.stop}
    apart_m = second["translation_m"] - first["translation_m"]
    np.testing.assert_allclose(apart_m[[10, -1]], [[2.33, 0, -0.5], [-2.93, 0, -0.5]], atol=0.3)

    with build_opener(ProxyHandler({})).open(f"{process.url}takes/two.bvh", timeout=120) as response:
        assert "two.bvh.zip" in response.headers["Content-Disposition"]
        assert ZipFile(BytesIO(response.read())).namelist() == ["two-1.bvh", "two-2.bvh"]


def test_a_take_gives_edits_and_exports_each_person(two_take, tmp_path):
    def arms():
        return [arm_held_out(one.skeleton.names, one.rotations) for one in map(two_take.motion, (1, 2))]

    assert (two_take.people, arms()) == (2, [{"left"}, {"right"}])
    np.testing.assert_allclose(
        two_take.motion(2).translations_m[-1] - two_take.motion(1).translations_m[-1], [-2.93, 0, -0.5], atol=0.1
    )
    two_take.edit("mirror", person=2)
    two_take.edit("trim", start_s=0, end_s=1)
    assert arms() == [{"left"}, {"left"}]
    assert [Take(two_take.path).motion(number).times_s[-1] for number in (1, 2)] == pytest.approx([1, 1], abs=0.04)
    assert two_take.export(tmp_path / "x.csv") == [tmp_path / "x-1.csv", tmp_path / "x-2.csv"]
    assert two_take.export(tmp_path / "y.csv", person=2)[0].read_bytes() == (tmp_path / "x-2.csv").read_bytes()
    for number, complaint in (None, "holds 2 people"), (3, "no person 3"):
        with pytest.raises(HanimLiveError, match=complaint):
            two_take.motion(number)


@pytest.mark.slow
def test_the_page_shows_each_person_mirrors_both_and_drops_one_who_has_left(start, page):
    def wait_for(condition):
        page.wait_for_function(
            f"""() => {{
              const [[left1, right1], [left2, right2]] = [1, 2].map({WRISTS_IN_SCENE});
              return left1 && {condition};
            }}"""
        )

    process, bodies = listening(start), list(facing_pair(-1))
    with sending(process, bodies):
        page.goto(process.url)
        wait_for("left2 && left1.y > right1.y + 0.3 && right2.y > left2.y + 0.3 && right2.x > left1.x + 0.3")
        page.keyboard.press("m")
        wait_for("left2 && right1.y > left1.y + 0.3 && left2.y > right2.y + 0.3 && left2.x < right1.x - 0.3")
        bodies.pop()
        wait_for("!left2")


@pytest.mark.slow
def test_the_studio_shows_the_chosen_person_and_exports_both(start, two_take, page):
    page.goto(f"{start('studio').url}studio#take=two")
    for number, higher in (1, "left.y > right.y"), (2, "right.y > left.y"):
        page.locator("#person").select_option(f"Person {number} of 2")
        page.wait_for_function(
            f"() => {{ const [left, right] = ({WRISTS_IN_SCENE})(1); return left && {higher} + 0.3; }}"
        )
    page.locator("#export").click()
    expect(page.locator("#export-people")).to_be_visible()
    with page.expect_download() as download:
        page.locator("#export-dialog .primary").click()
    assert download.value.suggested_filename == "two.bvh.zip"
    assert ZipFile(download.value.path()).namelist() == ["two-1.bvh", "two-2.bvh"]
