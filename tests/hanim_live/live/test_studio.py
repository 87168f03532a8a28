"""The studio in real Chromium, served by the real commands."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from formats.motions.reading import read_mapping
from hanim_live import Take
from hanim_live.live.layers import parse_layers
from humanoid.errors import HanimLiveError


@pytest.fixture
def page(page):
    page.set_viewport_size({"width": 1100, "height": 600})
    return page


def exported(page, kind):
    page.keyboard.press("x")
    page.check(f"#formats [value={kind}]")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    return download.value.path()


def places_m(csv, joint):
    table = np.genfromtxt(csv, delimiter=",", names=True)
    return np.column_stack([table[f"{joint}_{axis}_m"] for axis in "xyz"])


def expect_edits(page, *kinds):
    expect(page.locator("#history li:not(.undone) b")).to_have_text(list(kinds))
    expect(page.locator("#busy")).to_be_empty()


def drag(page, handle, right_px, down_px):
    ring = page.get_by_role("button", name=handle, exact=True)
    ring.hover()
    before = ring.bounding_box()
    page.mouse.down()
    page.mouse.move(before["x"] + 11 + right_px, before["y"] + 11 + down_px, steps=2)
    # The figure follows before the pointer lets go.
    page.wait_for_function(
        "([ring, y]) => Math.abs(ring.getBoundingClientRect().y - y) < 8",
        arg=[ring.element_handle(), before["y"] + down_px],
    )
    page.mouse.up()


@pytest.mark.slow
def test_a_recorded_take_is_trimmed_posed_and_exported_without_the_undone_edit(start, page, waving, tmp_path):
    page.goto(start("live", waving, "--loop").url)
    expect(page.locator("#state")).to_have_text("Tracking")
    page.select_option("#countdown", "0")
    page.click("#record")
    page.wait_for_function("() => /0:0[3-9]|0:[1-5]/.test(document.querySelector('#sign-number').textContent)")
    page.keyboard.press("r")
    page.locator("#takes a").click()

    expect(page.locator("#frame")).to_contain_text("Frame 0 of")
    (path,) = (tmp_path / "recordings").glob("*.take")
    whole = Take(path).motion()
    for field, time_s in ("#range-start", "0.5"), ("#range-end", "2.5"):
        page.fill(field, time_s)
        page.press(field, "Enter")
    page.click("#apply")
    expect_edits(page, "Trim")
    page.locator("#track").click()
    expect(page.locator("#time")).to_have_text("0:01.00")
    page.keyboard.press("p")
    drag(page, "Right hand", -25, -60)
    expect_edits(page, "Trim", "Key")
    drag(page, "Pelvis", 0, 35)
    expect_edits(page, "Trim", "Key", "Key")
    page.keyboard.press("Control+z")
    expect_edits(page, "Trim", "Key")

    csv = exported(page, "csv")
    was_m = dict(zip(whole.skeleton.names, whole.joint_positions_m()[15:76].swapaxes(0, 1), strict=True))
    for untouched in "humanoid_root", "l_radiocarpal":
        assert places_m(csv, untouched) == pytest.approx(was_m[untouched], abs=1e-3)
    moved_m = places_m(csv, "r_radiocarpal") - was_m["r_radiocarpal"]
    assert moved_m[0] == pytest.approx([0, 0, 0], abs=1e-3)
    assert moved_m[30, 0] < -0.1 and 0.3 < moved_m[30, 1] < 0.6  # The stage shows about 130 pixels a metre.
    assert "Frames: 61" in exported(page, "bvh").read_text()


def test_a_take_is_made_posed_renamed_deleted_and_restored_by_keyboard_alone(start, page, tmp_path):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    def tab_to(selector):
        for _ in range(60):
            press("Tab")
            if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    page.goto(start("studio").url)
    expect(page.locator("#welcome")).to_be_visible()
    press("n", "Tab", "2", "Enter")
    expect(page.locator("#frame")).to_have_text("Frame 0 of 60")
    press(" ")
    expect(page.locator("#frame")).not_to_have_text("Frame 0 of 60")
    press("Home", "Shift+ArrowRight", "i", "End", "Shift+ArrowLeft", "o", *["Shift+ArrowLeft"] * 2, "p")
    expect(page.locator(".left_foot")).to_be_visible()
    tab_to("[name=reach]")
    press("ArrowDown")
    tab_to(".left_foot")
    press("Shift+ArrowUp", "Shift+ArrowUp", "Enter")
    expect_edits(page, "Key")
    tab_to("#turns input")
    press("ArrowRight", "k")
    expect_edits(page, "Key", "Key")
    press("Control+z")
    expect_edits(page, "Key")
    press("Control+Shift+z")
    expect_edits(page, "Key", "Key")

    press("F2")
    page.keyboard.type("<b>step & kick")
    press("Enter")
    expect(page.locator("#library b")).to_have_text("_b_step & kick")
    tab_to("#library button")
    press("Delete")
    expect(page.locator("#welcome")).to_be_visible()
    press("Control+z")
    expect_edits(page, "Key", "Key")

    take = Take(tmp_path / "recordings/_b_step & kick.take")
    assert take.edits[1]["turn_deg"] == {"l_knee": (1, 0, 0)}
    motion = take.motion()
    height_m = motion.joint_positions_m()[:, motion.skeleton.names.index("l_talocrural"), 1]
    assert (height_m - height_m[0])[[10, 30, 50]] == pytest.approx([0, 0.2, 0], abs=0.02)


@pytest.mark.slow
def test_a_dropped_motion_is_mapped_imported_and_given_every_edit(start, page, tmp_path):
    Take.create(tmp_path / "source.take", "walk", 3).export(tmp_path / "stroll.bvh")
    page.goto(start("studio").url)
    expect(page.locator("#welcome")).to_be_visible()
    page.evaluate(
        """(text) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([text], "stroll.bvh"));
          dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }""",
        (tmp_path / "stroll.bvh").read_text(),
    )
    page.select_option("#mapping [name=vc2]", "")
    with page.expect_download() as download:
        page.click("#save-mapping")
    saved = read_mapping(download.value.path())
    assert (saved["vc2"], saved["l_knee"]) == ("", "l_knee")
    page.click("#accept-mapping")
    expect(page.locator("#frame")).to_have_text("Frame 0 of 90")

    done, track = [], page.locator("#track").bounding_box()
    page.keyboard.down("Shift")
    page.mouse.move(track["x"] + track["width"] / 3, track["y"] + 60)
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] * 2 / 3, track["y"] + 60)
    page.mouse.up()
    page.keyboard.up("Shift")
    for kind in "Layer", "Cut", "Retime", "Smooth", "Mirror", "Join", "In place", "Loop":
        page.get_by_role("button", name=kind, exact=True).click()
        if kind == "Join":
            page.select_option("#source", "stroll.take")
        page.click("#apply")
        done.append(kind)
        expect_edits(page, *done)
    layer, cut, retime, _, _, join, *_ = Take(tmp_path / "recordings/stroll.take").edits
    assert [edit[end] for edit in (layer, cut) for end in ("start_s", "end_s")] == pytest.approx([1, 2, 1, 2], abs=0.01)
    assert (layer["source"], layer["parts"], retime["speed"]) == ("walk", ("legs",), 1.5)
    assert join["source"].startswith("stroll.take")


def test_only_our_own_page_may_use_the_studio(start):
    process = start("studio")
    url = process.socket_url.replace("/ws", "/studio/ws")
    for origin in None, "http://localhost:1":
        with pytest.raises(InvalidStatus, match="403"):
            connect(url, origin=origin, proxy=None)
    with connect(url, origin=process.url.rstrip("/"), proxy=None) as own:
        own.send('{"type": "list"}')
        assert json.loads(own.recv(90)[4:])["takes"] == []


def test_every_viewer_sees_walking_legs_under_the_live_arms_until_the_page_ends_it(start, page, waving):
    process = start("live", waving, "--loop", "--layer", "Legs=Walk")

    def watch():
        """How far the knee swings in over a stride, and how little the waving arm is raised, as half-angle sines."""
        with connect(f"{process.socket_url}?format=json", proxy=None) as viewer:
            names, poses = json.loads(viewer.recv(90))["skeleton"]["names"], []
            while len(poses) < 40:
                poses.append(json.loads(viewer.recv(90))["rotations"])
        knee, shoulder = (
            np.linalg.norm(np.array(poses)[:, names.index(j), :3], axis=1) for j in ("l_knee", "l_shoulder")
        )
        return np.ptp(knee), np.median(shoulder)

    swing, raised = watch()
    assert swing > 0.25 and raised > 0.7
    page.goto(process.url)
    expect(page.locator("#layer-behaviour")).to_have_value("walk")
    page.select_option("#layer-behaviour", "")
    expect(page.locator("#layers")).to_be_hidden()
    page.close()
    swing, raised = watch()
    assert swing < 0.1 and raised > 0.7


@pytest.mark.parametrize("typed", ["legs", "tail=walk", "legs=fly", ""])
def test_a_wrong_layer_is_answered_with_the_choices(typed):
    with pytest.raises(HanimLiveError, match=r"upper_body.*stand, walk"):
        parse_layers([typed])
