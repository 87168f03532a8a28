"""Other people's figures on our page, in real Chromium."""

import base64

import pytest
from playwright.sync_api import expect

from hanim_live.figures import uploaded_figure
from tests.commands import refusal

MARKUP = "<img src=x onerror=window.ran=1>"
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
PLACE = """(name) => {
  const joint = document.querySelector(`HAnimJoint[name=${name}]`)?._x3domNode;
  return joint?.getCurrentTransform().multMatrixPnt(joint._vf.center);
}"""


def chain(*joints):
    opened = (f'<HAnimJoint name="{name}" center="{x} {y} 0">' for name, x, y in joints)
    return "".join(opened) + "</HAnimJoint>" * len(joints)


def child_figure():
    """A metre tall, with H-Anim 1 names, a texture, a site, and a joint whose name is markup."""
    limbs = "".join(
        chain(
            (f"{side}_hip", 0.06 * sign, 0.5), (f"{side}_knee", 0.06 * sign, 0.27), (f"{side}_ankle", 0.06 * sign, 0.04)
        )
        + chain(
            (f"{side}_shoulder", 0.12 * sign, 0.8),
            (f"{side}_elbow", 0.28 * sign, 0.8),
            (f"{side}_wrist", 0.44 * sign, 0.8),
        )
        for side, sign in (("l", 1), ("r", -1))
    )
    return f"""<X3D><Scene><HAnimHumanoid name="child">
<HAnimJoint name="HumanoidRoot" center="0 0.52 0" containerField="skeleton">
<HAnimSegment name="sacrum"><HAnimSite name="navel" translation="0 0.65 0.05"/><Transform translation="0 0.6 0">
<Shape onclick="window.ran=1"><Appearance><ImageTexture url='"images/Shirt.png"'/></Appearance>
<Box size="0.2 0.3 0.1"/></Shape>
</Transform></HAnimSegment>{limbs}{chain((MARKUP.replace("<", "&lt;"), 0, 0.4))}
</HAnimJoint></HAnimHumanoid></Scene></X3D>""".encode()


def wait_for_wave(page, low_m, high_m):
    page.wait_for_function(f"((y) => y > {low_m} && y < {high_m})(({PLACE})('l_radiocarpal')?.y)")


def drop(page, files):
    page.evaluate(
        """(files) => {
          const dataTransfer = new DataTransfer();
          for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        [[name, list(content)] for name, content in files.items()],
    )


@pytest.mark.slow
def test_figures_are_switched_while_live_and_their_names_stay_text(start, page, waving, tmp_path):
    (tmp_path / "child.x3d").write_bytes(child_figure())
    page.on("filechooser", lambda _: None)  # Playwright takes a moment to begin listening for these.
    page.goto(start("live", waving, "--loop", "--avatar", "child.x3d").url)
    wait_for_wave(page, 0.9, 1.2)
    expect(page.locator("#figure-notes")).to_contain_text(f"Joints that did not match: {MARKUP}")
    expect(page.locator("#figure-notes")).to_contain_text("Shirt.png")

    page.get_by_role("button", name="Back to the mannequin").press("Enter")
    wait_for_wave(page, 1.65, 2.1)
    expect(page.locator("#figure-notes")).to_be_hidden()

    with page.expect_file_chooser() as chooser:
        page.keyboard.press("f")
    chooser.value.set_files({"name": "torn.x3d", "mimeType": "text/xml", "buffer": child_figure()[:200]})
    expect(page.locator("#figure-problem")).to_contain_text("torn.x3d")
    expect(page.locator("#figure-name")).to_have_text("Mannequin")

    with page.expect_response("**/Shirt.png?*") as texture:
        drop(page, {"shirt.PNG": PIXEL, f"{MARKUP}.x3d": child_figure()})
    assert texture.value.body() == PIXEL
    wait_for_wave(page, 0.9, 1.2)
    assert page.evaluate(PLACE, "r_talocrural")["y"] == pytest.approx(0.04, abs=0.015)
    expect(page.locator("#figure-name")).to_have_text(f"{MARKUP}.x3d")
    expect(page.locator("#figure-problem")).to_be_hidden()
    assert page.locator("HAnimHumanoid").count() == 1
    assert page.locator("[onclick], [onerror]").count() == 0

    page.select_option("#countdown", "0")
    page.click("#record")
    page.wait_for_function("/^0:(0[1-9]|[1-5])/.test(document.querySelector('#sign-number').textContent)")
    page.click("#record")
    with page.expect_download() as download:
        page.get_by_role("button", name="as X3D").click()
    exported = download.value.path().read_bytes()
    assert b"hanim_child" in exported and b"HAnimMotion" in exported and base64.b64encode(PIXEL) in exported


@pytest.mark.slow
def test_the_mannequins_look_is_chosen_on_the_page_and_outlasts_a_restart(start, page, waving):
    first = start("live", waving)
    page.goto(first.url)
    page.select_option("#look select", "bob")
    expect(page.locator("HAnimHumanoid[info*='hair=bob']")).to_be_attached()
    page.get_by_label("Top", exact=True).fill("#3366ff")
    expect(page.locator("HAnimHumanoid Color[color*='0.2 0.4 1 ']")).to_be_attached()
    first.terminate()
    first.wait()
    page.goto(start("live", waving).url)
    expect(page.get_by_label("Top", exact=True)).to_have_value("#3366ff")
    expect(page.locator("#look select")).to_have_value("bob")


def test_the_skeleton_names_what_is_under_the_pointer(start, page, waving, tmp_path):
    (tmp_path / "child.x3d").write_bytes(child_figure())
    page.goto(start("live", waving, "--avatar", "child.x3d").url)
    expect(page.locator("#state")).to_have_text("Ended")
    wait_for_wave(page, 0.9, 1.2)
    page.keyboard.press("s")
    on_screen = f"""(name) => {{
      const {{ x, y, z }} = ({PLACE})(name);
      const {{ runtime }} = document.querySelector("x3d"), {{ width, height }} = runtime.canvas.canvas;
      const [u, v] = runtime.calcCanvasPos(x, y, z);
      return [u / width * stage.clientWidth, v / height * stage.clientHeight];
    }}"""
    page.mouse.move(*page.evaluate(on_screen, "l_elbow"))
    expect(page.locator("#part")).to_have_text("Joint l_elbow")
    page.mouse.move(1, 1)
    expect(page.locator("#part")).to_be_hidden()
    for name in "Joint humanoid_root", "Site navel", "Segment sacrum":
        page.keyboard.press(".")
        expect(page.locator("#part")).to_contain_text(name)


def test_a_faulty_avatar_stops_the_command_with_one_line(tmp_path):
    (tmp_path / "empty.x3d").write_text("<X3D><Scene/></X3D>")
    assert "empty.x3d" in refusal("demo", "--no-browser", "--port", "0", "--avatar", "empty.x3d", folder=tmp_path)


def test_of_several_dropped_files_the_figure_is_the_one_that_inlines_the_others():
    outer = b"""<X3D><Scene><Inline url='"parts/body.x3d"'/></Scene></X3D>"""
    assert uploaded_figure({"body.x3d": child_figure(), "whole.x3d": outer}).name == "whole.x3d"


def test_a_dropped_figure_gets_no_file_from_the_disk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Shirt.png").write_bytes(PIXEL)
    assert not uploaded_figure({str(tmp_path / "child.x3d"): child_figure()}).textures
