"""The studio changes only what its user sees, whatever other tabs and programs do. In real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect

from hanim_live import Take

SOON = {"timeout": 20_000}


@pytest.fixture(scope="module")
def studio(start_for_module, tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes")
    return start_for_module("studio", "--takes", folder).url, folder


@pytest.fixture
def folder(studio):
    """With a walk of 4 s and a wave of 2 s."""
    shutil.rmtree(studio[1])
    studio[1].mkdir()
    Take.create(studio[1] / "walk.take", "walk", 4)
    Take.create(studio[1] / "wave.take", "wave", 2)
    return studio[1]


@pytest.fixture
def tab(browser, studio, folder):
    """Opens the walk in a new tab. If it can hold, then while its `held` is a list, what it sends waits there."""
    pages, errors = [], []

    def opened(*, can_hold=False):
        page = browser.new_page(viewport={"width": 1100, "height": 640})
        pages.append(page)
        page.set_default_timeout(SOON["timeout"])
        page.on("pageerror", lambda error: errors.append(error))
        if can_hold:
            page.add_init_script(HOLDING)
        page.goto(f"{studio[0]}#take=walk")
        expect(page.locator("#frame")).to_have_text("Frame 0 of 120")
        return page

    yield opened
    for page in pages:
        page.close()
    assert not errors


HOLDING = """const { send } = WebSocket.prototype;
WebSocket.prototype.send = function (data) {
  if (window.held) held.push(() => send.call(this, data));
  else send.call(this, data);
};
window.letGo = () => {
  held.forEach((go) => go());
  window.held = null;
};"""


def kinds_in(path):
    return [edit["kind"] for edit in Take(path).edits]


def expect_history(page, *kinds):
    expect(page.locator("#history li:not(.undone) b")).to_have_text(list(kinds), **SOON)
    expect(page.locator("#busy")).to_be_empty()


def choose(page, kind):
    page.get_by_role("button", name=kind, exact=True).click()


def set_range(page, start_s, end_s):
    for field, time_s in ("#range-start", start_s), ("#range-end", end_s):
        page.fill(field, str(time_s))
        page.press(field, "Enter")


def row(page, name):
    return page.locator(f"#library button[title={name}]")


@pytest.mark.slow
def test_every_tab_follows_the_edits_of_other_tabs_and_programs(tab, folder):
    first, second = tab(), tab()
    set_range(first, 1, 3)
    first.click("#apply")
    expect_history(second, "Trim")
    expect(second.locator("#frame")).to_contain_text("of 60")
    Take(folder / "walk.take").edit("mirror")
    for page in first, second:
        expect_history(page, "Trim", "Mirror")
    first.keyboard.press("F2")
    first.fill("#new-name", "stroll")
    first.keyboard.press("Enter")
    expect(second.locator("#take-name")).to_have_text("stroll", **SOON)


@pytest.mark.parametrize("button", ["#apply", "#undo", "#delete"])
def test_a_tab_that_is_behind_changes_nothing_and_catches_up(tab, folder, button):
    page = tab(can_hold=True)
    choose(page, "Mirror")
    page.click("#apply")
    expect_history(page, "Mirror")
    page.evaluate("window.held = []")
    Take(folder / "walk.take").edit("trim", start_s=2)
    page.click(button)
    page.evaluate("letGo()")
    expect(page.locator("#toast")).to_contain_text("nothing was done", **SOON)
    expect_history(page, "Mirror", "Trim")
    assert kinds_in(folder / "walk.take") == ["mirror", "trim"]


def test_an_edit_does_not_land_in_the_take_that_took_a_deleted_ones_name(tab, folder):
    page = tab(can_hold=True)
    choose(page, "Mirror")
    page.evaluate("window.held = []")
    (folder / "wave.take").replace(folder / "walk.take")
    page.click("#apply")
    page.evaluate("letGo()")
    expect(page.locator("#toast")).to_contain_text("another take", **SOON)
    expect(page.locator("#take-name")).to_be_empty()
    assert kinds_in(folder / "walk.take") == []


def test_nothing_is_edited_while_a_take_is_opening(tab, folder):
    page = tab(can_hold=True)
    choose(page, "Mirror")
    apply = page.locator("#apply").bounding_box()
    page.evaluate("window.held = []")
    row(page, "wave").click()
    page.mouse.click(apply["x"] + 20, apply["y"] + 10)
    page.keyboard.press("k")
    page.evaluate("letGo()")
    expect(page.locator("#frame")).to_have_text("Frame 0 of 60")
    expect_history(page)
    assert kinds_in(folder / "walk.take") == kinds_in(folder / "wave.take") == []


def slow_double_click(page, selector, between):
    """The second click comes once the first has had its effect."""
    page.hover(selector)
    for count in 1, 2:
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        between()


@pytest.mark.slow
def test_a_double_click_acts_once_and_two_quick_undos_both_count(tab, folder):
    page = tab()
    choose(page, "Mirror")
    slow_double_click(page, "#apply", lambda: expect_history(page, "Mirror"))
    page.keyboard.press("p")
    slow_double_click(page, "#key", lambda: expect_history(page, "Mirror", "Key"))
    assert kinds_in(folder / "walk.take") == ["mirror", "key"]
    page.dblclick("#undo")
    expect_history(page)
    slow_double_click(page, "#delete", lambda: expect(page.locator("#frame")).to_contain_text("of 60", **SOON))
    page.click("#toast-undo")
    expect(page.locator("#library b")).to_have_count(2, **SOON)


@pytest.mark.slow
def test_deleted_takes_are_restored_from_a_list_after_a_reload(tab, folder):
    page, content = tab(), (folder / "walk.take").read_bytes()
    page.click("#delete")
    expect(page.locator("#frame")).to_contain_text("of 60")
    page.click("#delete")
    expect(page.locator("#welcome")).to_be_visible()
    page.reload()
    page.get_by_text("Deleted takes (2)").click()
    page.get_by_role("button", name="Restore walk").click()
    expect(page.locator("#frame")).to_contain_text("of 120")
    assert [path.name for path in folder.glob("*.take")] == ["walk.take"]
    assert (folder / "walk.take").read_bytes() == content


@pytest.mark.slow
def test_a_bad_file_stops_only_itself_and_a_take_shows_what_was_guessed(tab, folder, waving, tmp_path):
    rows = waving.read_text().splitlines(keepends=True)
    (tmp_path / "bad.take").write_text("Not a take")
    rows[20:45] = [row.partition(",")[0] + ",0" * 100 + ",\n" for row in rows[20:45]]  # Nobody is tracked.
    (tmp_path / "gappy.csv").write_text("".join(rows))
    page = tab()
    page.set_input_files("#files", [tmp_path / "bad.take", tmp_path / "gappy.csv"])
    expect(page.locator("#toast")).to_contain_text("Imported gappy")
    expect(page.locator("#toast")).to_contain_text("bad.take")
    expect(page.locator("#guesses")).to_contain_text("frames were made up", **SOON)


def test_the_best_loop_is_offered_and_a_missing_face_is_refused(tab, folder):
    page = tab()
    choose(page, "Layer")
    page.check("[name=parts][value=face]")
    page.select_option("#source", "wave.take")
    page.click("#apply")
    expect(page.locator("#toast")).to_contain_text("wave.take has no face", **SOON)
    choose(page, "Loop")
    page.locator("#loops button").first.click()
    page.click("#apply")
    expect_history(page, "Loop")
    assert Take(folder / "walk.take").motion().times_s[-1] / 1.1 in map(pytest.approx, (1, 2, 3))
