"""An exported HTML file, opened from the disk in real Chromium."""

import io

import numpy as np
from PIL import Image

from hanim_live import write_motion
from humanoid.behaviours import behaviour

ELBOW = """() => document.querySelector("inline")._x3domNode?._childNodes[0]
  ?._nameSpace.defMap.hanim_r_elbow?._vf.rotation.x"""


def test_it_plays_with_no_network_and_its_name_stays_text(page, tmp_path):
    path, requests = tmp_path / "a & b's $title.html", []
    write_motion(behaviour("wave"), path)
    page.on("request", lambda request: requests.append(request.url.partition(":")[0]))
    page.goto(path.as_uri())
    first = page.wait_for_function(ELBOW, timeout=60_000).json_value()
    page.wait_for_function(f"() => Math.abs(({ELBOW})() - {first}) > 0.02", timeout=60_000)
    red, _, blue = np.array(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), int).transpose(2, 0, 1)
    assert (red > blue + 30).sum() > 300  # Skin, on a grey stage.
    assert page.title() == "a & b's $title"
    assert requests.count("file") == 1
    assert set(requests) <= {"file", "blob", "data"}
