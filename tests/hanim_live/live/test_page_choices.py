"""The live page's keys, and what outlasts a restart, in real Chromium."""

import json
import time

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from hanim_live import Take
from hanim_live.sources.opening import DEMO_TAKE
from tests.commands import run
from tests.hanim_live.live.test_figures import PIXEL, child_figure, drop


def messages(process, topics="pose"):
    with connect(f"{process.socket_url}?format=json&topics={topics}", proxy=None) as socket:
        yield from map(json.loads, socket)


def test_a_key_does_one_thing_and_the_clean_view_obeys_none_of_the_panels(start, waving, page):
    page.goto(start("live", waving, "--loop").url)
    expect(page.locator("#record")).to_be_enabled()
    page.select_option("#background", "green")
    page.focus("#background")
    page.keyboard.press("m")
    expect(page.locator("#mirror")).to_be_checked()
    assert page.input_value("#background") == "green"
    page.select_option("#countdown", "10")
    page.focus("#layer-behaviour")
    for label in "Cancel", "Record":
        page.keyboard.press("r")
        expect(page.locator("#record-label")).to_have_text(label)
        assert page.input_value("#layer-behaviour") == ""

    for key in "s", ".":
        page.locator("#stage").press(key)
    expect(page.locator("#part")).to_be_visible()
    page.keyboard.press("c")
    expect(page.locator("aside")).to_be_hidden()
    assert page.locator("#part").is_hidden() and page.locator("#skeleton").is_hidden()
    for key in "r", "e", "Escape":
        page.keyboard.press(key)
    expect(page.locator("#part")).to_be_visible()
    page.keyboard.press("m")  # Once this is answered, a recording would have been too.
    expect(page.locator("#mirror")).not_to_be_checked()
    assert "studio" not in page.url and page.text_content("#record-label") == "Record"


@pytest.mark.slow
def test_a_restart_keeps_the_figure_the_mirror_the_layers_and_the_takes(start, waving, page, tmp_path):
    first = start("live", waving, "--loop", "--record", "cut off")
    page.goto(first.url)
    page.check("#mirror")
    page.select_option("#layer-behaviour", "walk")
    expect(page.locator("#layers")).to_contain_text("walk")
    drop(page, {"child.x3d": child_figure(), "shirt.png": PIXEL})
    expect(page.locator("#figure-name")).to_have_text("child.x3d")
    expect(page.locator("#sign-number")).not_to_have_text("0:00")
    page.goto("about:blank")  # A broadcast has no page of ours open to put things back.
    while not (tmp_path / "recordings/.live/figure.msgpack").exists():
        time.sleep(0.05)
    first.kill()

    second = start("live", waving, "--loop")
    assert "cut off.take was interrupted" in second.stderr.readline()
    heard = messages(second, "status")
    hello, status = next(heard), next(heard)
    assert (hello["figure"]["name"], status["mirror"], status["layers"]) == ("child.x3d", True, {"legs": "walk"})
    page.goto(second.url)
    expect(page.locator("#takes li")).to_contain_text("interrupted")
    with page.expect_download() as download:
        page.click("#takes button[value=bvh]")
    assert download.value.path().read_text().startswith("HIERARCHY")


def test_live_plays_a_take_as_it_was_edited(start, tmp_path):
    run("convert", DEMO_TAKE, "-o", tmp_path / "trimmed.take")
    Take(tmp_path / "trimmed.take").edit("trim", start_s=1, end_s=1.5)
    process = start("live", "trimmed.take")
    next(message for message in messages(process, "status") if message.get("state") == "ended")
    assert next(message for message in messages(process) if message["type"] == "pose")["time_s"] < 0.52
