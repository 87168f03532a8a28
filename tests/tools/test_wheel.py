import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tools import npm_packages

ROOT = Path(__file__).parents[2]

READ_THE_DEMO = """
from hanim_live.observing import observe
from hanim_live.sources.opening import DEMO_TAKE
from stream.script import embedding_script
assert embedding_script(is_served=False)
print(DEMO_TAKE)
print(sum(observation.has_person for observation in observe(DEMO_TAKE)))
"""


@pytest.mark.slow
def test_the_wheel_holds_all_that_the_product_needs_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
        names = set(wheel.namelist())
    assert names >= {
        "capture/models/pose_landmarker.task",
        "capture/models/hand_landmarker.task",
        "capture/models/LICENSE.txt",
        "stream/built/hanim-live.js",
        "stream/web/index.html",
        "stream/web/vendor/x3dom.js",
        "stream/web/vendor/LICENSE.txt",
    }
    assert not any(name.endswith((".pyc", ".nbi", ".nbc")) or name.startswith(("tests", "tools")) for name in names)
    demo, frames = subprocess.check_output([sys.executable, "-c", READ_THE_DEMO], cwd=tmp_path, text=True).splitlines()
    assert Path(demo).is_relative_to(tmp_path)
    assert int(frames) > 250


def test_a_package_with_another_hash_is_refused(monkeypatch):
    monkeypatch.setattr(npm_packages.shutil, "which", lambda _: "npm")
    monkeypatch.setattr(npm_packages.subprocess, "call", lambda _, cwd, **__: Path(cwd, "a.tgz").write_bytes(b""))
    with pytest.raises(SystemExit, match="expected hash"):
        npm_packages.download(npm_packages.Package("x3dom@1.8.3", "0" * 64))
